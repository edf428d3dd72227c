//! A wasm module that was linked with `--emit-relocs`, as a graph of its functions and its pieces of data.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, KnownCustom, Linking, Name, Operator,
    Parser, Payload, RelocationEntry, RelocationType, SymbolInfo, TypeRef,
};

/// The opcode, and the five bytes that the linker leaves for an index that it has relocated.
pub const CALL_BYTES: usize = 6;

#[derive(Default)]
pub struct Linked<'a> {
    /// The content of the type section.
    pub types: &'a [u8],
    pub table_size: u64,
    pub memory_pages: u64,
    /// The first value of each global. They are all `i32`, and the first is the stack pointer.
    pub globals: Vec<Global>,
    /// The functions in the order of their indices, then the pieces of data.
    pub nodes: Vec<Node<'a>>,
    pub exports: Vec<(&'a str, usize)>,
    /// The function in each slot of the table that has one.
    pub slots: Vec<(u32, usize)>,
    pub segments: Vec<Segment<'a>>,
}

pub struct Global {
    pub is_mutable: bool,
    pub value: i32,
}

pub struct Segment<'a> {
    pub address: usize,
    pub bytes: &'a [u8],
    pub is_read_only: bool,
    /// Of its bytes, in the data section.
    position: usize,
}

pub struct Node<'a> {
    pub kind: NodeKind<'a>,
    /// In the order of their places in it.
    pub references: Vec<Reference>,
}

impl Node<'_> {
    /// Whether it is the function of this path, or one in the module of this path.
    pub fn is_in(&self, module: &str) -> bool {
        let NodeKind::Function { path, .. } = &self.kind else { return false };
        path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    }
}

pub enum NodeKind<'a> {
    Import { module: &'a str, name: &'a str, ty: u32 },
    Function { path: String, ty: u32, body: Cow<'a, [u8]> },
    Data { segment: usize, bytes: Range<usize> },
}

pub struct Reference {
    pub target: usize,
    /// For a direct call, where its instruction is in the caller's body.
    pub call_at: Option<usize>,
}

/// What is only needed until the graph is made.
#[derive(Default)]
struct Sections<'a> {
    function_types: Vec<u32>,
    code_start: usize,
    /// Of each function that has a body: its node, and its bytes in the code section.
    bodies: Vec<(usize, Range<usize>)>,
    symbols: Vec<SymbolInfo<'a>>,
    code_relocations: Vec<RelocationEntry>,
    data_relocations: Vec<RelocationEntry>,
}

fn constant(expression: &ConstExpr<'_>) -> Result<i32> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value),
        other => bail!("expected a constant, found {other:?}"),
    }
}

/// `a::Type::f` for a method beside its type, and `a::b::f` for one that the module `a::b` adds to it.
fn plain_path(symbol: &str) -> String {
    let mut path = format!("{:#}", rustc_demangle::demangle(symbol));
    if let (Some(start), Some(end)) = (path.find("::<impl "), path.rfind(">::"))
        && start < end
    {
        path.replace_range(start..=end, "");
    }
    path.replace(['<', '>'], "")
}

impl<'a> Linked<'a> {
    pub fn read(wasm: &'a [u8]) -> Result<Self> {
        let mut linked = Self::default();
        let mut sections = Sections::default();
        for payload in Parser::new(0).parse_all(wasm) {
            linked.add(wasm, payload?, &mut sections)?;
        }
        ensure!(!sections.code_relocations.is_empty(), "the engine was linked without --emit-relocs");
        linked.connect(&sections)?;
        Ok(linked)
    }

    /// Empty for a function.
    pub fn data(&self, node: &Node<'_>) -> &'a [u8] {
        match &node.kind {
            NodeKind::Data { segment, bytes } => &self.segments[*segment].bytes[bytes.clone()],
            _ => &[],
        }
    }

    fn push(&mut self, kind: NodeKind<'a>) -> usize {
        self.nodes.push(Node { kind, references: Vec::new() });
        self.nodes.len() - 1
    }

    fn add(&mut self, wasm: &'a [u8], payload: Payload<'a>, sections: &mut Sections<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => self.types = &wasm[types.range()],
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    let TypeRef::Func(ty) = import.ty else { bail!("`{}` is no function", import.name) };
                    self.push(NodeKind::Import { module: import.module, name: import.name, ty });
                }
            }
            Payload::FunctionSection(types) => {
                sections.function_types = types.into_iter().collect::<Result<_, _>>()?
            }
            Payload::TableSection(tables) => {
                self.table_size = tables.into_iter().next().context("no table")??.ty.initial
            }
            Payload::MemorySection(memories) => {
                self.memory_pages = memories.into_iter().next().context("no memory")??.initial
            }
            Payload::GlobalSection(globals) => {
                for global in globals {
                    let global = global?;
                    self.globals
                        .push(Global { is_mutable: global.ty.mutable, value: constant(&global.init_expr)? });
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if export.kind == ExternalKind::Func {
                        self.exports.push((export.name, export.index as usize));
                    }
                }
            }
            Payload::StartSection { .. } => bail!("the engine has a start function"),
            Payload::ElementSection(elements) => {
                for element in elements {
                    let element = element?;
                    let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(functions)) =
                        (element.kind, element.items)
                    else {
                        bail!("the table is not filled in the linker's usual way");
                    };
                    for (slot, function) in (constant(&offset_expr)? as u32..).zip(functions) {
                        self.slots.push((slot, function? as usize));
                    }
                }
            }
            Payload::CodeSectionStart { range, .. } => sections.code_start = range.start,
            Payload::CodeSectionEntry(body) => {
                let Range { start, end } = body.range();
                let ty = sections.function_types[sections.bodies.len()];
                let node =
                    self.push(NodeKind::Function { path: String::new(), ty, body: wasm[start..end].into() });
                sections.bodies.push((node, start - sections.code_start..end - sections.code_start));
            }
            Payload::DataSection(segments) => {
                let section_start = segments.range().start;
                for segment in segments {
                    let segment = segment?;
                    let DataKind::Active { offset_expr, .. } = &segment.kind else {
                        bail!("a segment is passive")
                    };
                    self.segments.push(Segment {
                        address: constant(offset_expr)? as usize,
                        bytes: segment.data,
                        is_read_only: false,
                        position: segment.range.end - segment.data.len() - section_start,
                    });
                }
            }
            Payload::CustomSection(section) => {
                self.add_custom(section.name(), section.as_known(), sections)?
            }
            _ => {}
        }
        Ok(())
    }

    fn add_custom(
        &mut self,
        name: &str,
        section: KnownCustom<'a>,
        sections: &mut Sections<'a>,
    ) -> Result<()> {
        match section {
            KnownCustom::Linking(linking) => {
                for subsection in linking {
                    if let Linking::SymbolTable(symbols) = subsection? {
                        sections.symbols = symbols.into_iter().collect::<Result<_, _>>()?;
                    }
                }
            }
            KnownCustom::Reloc(relocations) if name == "reloc.CODE" => {
                sections.code_relocations = relocations.entries().into_iter().collect::<Result<_, _>>()?;
            }
            KnownCustom::Reloc(relocations) if name == "reloc.DATA" => {
                sections.data_relocations = relocations.entries().into_iter().collect::<Result<_, _>>()?;
            }
            KnownCustom::Name(subsections) => {
                for subsection in subsections {
                    let Name::Data(names) = subsection? else { continue };
                    for naming in names {
                        let naming = naming?;
                        if let Some(segment) = self.segments.get_mut(naming.index as usize) {
                            segment.is_read_only = naming.name == ".rodata";
                        }
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn connect(&mut self, sections: &Sections<'a>) -> Result<()> {
        let mut node_of_symbol = HashMap::new();
        let mut pieces = Vec::new();
        for (position, symbol) in (0..).zip(&sections.symbols) {
            match symbol {
                SymbolInfo::Func { index, name, .. } => {
                    if let (NodeKind::Function { path, .. }, Some(name)) =
                        (&mut self.nodes[*index as usize].kind, name)
                    {
                        *path = plain_path(name);
                    }
                    node_of_symbol.insert(position, *index as usize);
                }
                // Data that starts as zeros has no segment, and refers to nothing.
                SymbolInfo::Data { symbol: Some(data), .. }
                    if (data.index as usize) < self.segments.len() =>
                {
                    let segment = data.index as usize;
                    let bytes = data.offset as usize..(data.offset + data.size) as usize;
                    // The linker's own symbols, such as the start of the heap, are addresses and no data.
                    if bytes.is_empty() || bytes.end > self.segments[segment].bytes.len() {
                        continue;
                    }
                    let start = self.segments[segment].position;
                    let in_section = start + bytes.start..start + bytes.end;
                    let node = self.push(NodeKind::Data { segment, bytes });
                    pieces.push((node, in_section));
                    node_of_symbol.insert(position, node);
                }
                _ => {}
            }
        }
        for (relocations, holders) in
            [(&sections.code_relocations, &sections.bodies), (&sections.data_relocations, &pieces)]
        {
            // The index of a type is the one that names no symbol.
            let mut relocations: Vec<_> =
                relocations.iter().filter(|entry| entry.ty != RelocationType::TypeIndexLeb).collect();
            relocations.sort_by_key(|entry| entry.offset);
            let mut is_held = vec![false; relocations.len()];
            for (node, bytes) in holders {
                let [first, end] = [bytes.start, bytes.end]
                    .map(|at| relocations.partition_point(|entry| (entry.offset as usize) < at));
                is_held[first..end].fill(true);
                for entry in &relocations[first..end] {
                    let Some(&target) = node_of_symbol.get(&entry.index) else { continue };
                    let call_at = (entry.ty == RelocationType::FunctionIndexLeb)
                        .then(|| entry.offset as usize - bytes.start - 1);
                    self.nodes[*node].references.push(Reference { target, call_at });
                }
            }
            ensure!(!is_held.contains(&false), "a reference lies in nothing that has a symbol");
        }
        Ok(())
    }
}
