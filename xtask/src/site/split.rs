//! Splits the engine into modules that share one memory and one table, so that the page fetches only what it calls.
//!
//! A function or a piece of constant data goes to the nearest common ancestor of the parts that can reach it without
//! passing a gate. So all that a part refers to is in the part or in an ancestor, but for gates. A call to another
//! module is an import from the module of that part's name, which `web/host/instance.ts` binds. The first part owns
//! the memory, the table and the globals.
//!
//! A call to a gate goes through a slot of the table. The caller's part puts its import there, which throws if the
//! gate's part is missing, and the gate's part puts the function itself there. So once both have come, no JavaScript
//! lies between them, which would be slow and would use up the stack.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType, ExportKind, ExportSection,
    FunctionSection, GlobalSection, GlobalType, ImportSection, InstructionSink, MemorySection, MemoryType,
    Module, RawSection, RefType, SectionId, TableSection, TableType, ValType,
};

use super::linked::{CALL_BYTES, Linked, Node, NodeKind};
use super::parts::Part;

const BASE: usize = 0;

struct Splitter<'a> {
    linked: &'a Linked<'a>,
    parts: &'a [Part],
    /// The part of each node. None for what nothing refers to.
    owners: Vec<Option<usize>>,
    /// For each part, the functions of the others that it calls.
    imports: Vec<BTreeSet<usize>>,
    ancestry: Ancestry,
    /// For each function that is called by a part that can be there without it.
    gate_slots: BTreeMap<usize, u32>,
}

/// A module for each of `parts`.
pub fn split(linked: &Linked<'_>, parts: &[Part]) -> Result<Vec<Vec<u8>>> {
    let ancestry = Ancestry::of(parts);
    let owners = owners(linked, parts, &ancestry)?;
    let mut gate_slots = BTreeMap::new();
    let mut imports = vec![BTreeSet::new(); parts.len()];
    for (node, &owner) in linked.nodes.iter().zip(&owners) {
        let Some(part) = owner else { continue };
        for call in node.references.iter().filter(|reference| reference.call_at.is_some()) {
            if owners[call.target] != owner
                || matches!(linked.nodes[call.target].kind, NodeKind::Import { .. })
            {
                imports[part].insert(call.target);
            }
            if owners[call.target].is_some_and(|callee| !ancestry.needs(part, callee)) {
                let next_slot = linked.table_size as u32 + gate_slots.len() as u32;
                gate_slots.entry(call.target).or_insert(next_slot);
            }
        }
    }
    let splitter = Splitter { linked, parts, owners, imports, ancestry, gate_slots };
    (0..parts.len()).map(|part| splitter.module(part)).collect()
}

/// For each part, a bit for itself and for each that it needs, directly or not.
struct Ancestry(Vec<u64>);

impl Ancestry {
    fn of(parts: &[Part]) -> Self {
        let mut sets: Vec<u64> = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let needed = parts.iter().zip(&sets).filter(|(earlier, _)| part.needs.contains(&earlier.name));
            sets.push(needed.fold(1 << index | 1 << BASE, |all, (_, set)| all | set));
        }
        Self(sets)
    }

    fn needs(&self, part: usize, other: usize) -> bool {
        self.0[part] & 1 << other != 0
    }

    /// Where something goes that `user` needs too.
    fn share(&self, owner: Option<usize>, user: usize) -> usize {
        (self.0[owner.unwrap_or(user)] & self.0[user]).ilog2() as usize
    }
}

/// The part of each function in a cold module. One whose address is taken cannot be a gate.
fn cold_functions(linked: &Linked<'_>, parts: &[Part]) -> HashMap<usize, usize> {
    let references = linked.nodes.iter().flat_map(|node| &node.references);
    let addressed: HashSet<usize> = references
        .filter(|reference| reference.call_at.is_none())
        .map(|reference| reference.target)
        .collect();
    let mut cold = HashMap::new();
    for (index, node) in linked.nodes.iter().enumerate() {
        let is_its_part = |part: &Part| part.cold.iter().any(|module| node.is_in(module));
        if let Some(part) = parts.iter().position(is_its_part).filter(|_| !addressed.contains(&index)) {
            cold.insert(index, part);
        }
    }
    cold
}

fn owners(linked: &Linked<'_>, parts: &[Part], ancestry: &Ancestry) -> Result<Vec<Option<usize>>> {
    let mut gates = HashMap::new();
    for (part, &gate) in
        parts.iter().enumerate().flat_map(|(part, listed)| listed.gates.iter().map(move |gate| (part, gate)))
    {
        let is_gate = |kind: &NodeKind<'_>| matches!(kind, NodeKind::Function { path, .. } if path == gate);
        let node = linked.nodes.iter().position(|node| is_gate(&node.kind));
        gates.insert(
            node.with_context(|| format!("the engine has no function `{gate}`, or it was inlined"))?,
            part,
        );
    }
    let mut pending: Vec<(usize, usize)> = gates.iter().map(|(&node, &part)| (node, part)).collect();
    pending.extend(linked.exports.iter().map(|&(_, node)| (node, BASE)));
    // Data that can be written is never set again by a later part, so it is all there from the start.
    for (index, node) in linked.nodes.iter().enumerate() {
        if matches!(node.kind, NodeKind::Data { segment, .. } if !linked.segments[segment].is_read_only) {
            pending.push((index, BASE));
        }
    }
    let cold = cold_functions(linked, parts);
    let mut owners: Vec<Option<usize>> = vec![None; linked.nodes.len()];
    while let Some((node, user)) = pending.pop() {
        let owner = ancestry.share(owners[node], user);
        if owners[node].replace(owner) == Some(owner) {
            continue;
        }
        for reference in &linked.nodes[node].references {
            if gates.contains_key(&reference.target) {
                ensure!(reference.call_at.is_some(), "the address of a gate is taken");
            } else {
                let cold_part = cold.get(&reference.target).filter(|&&part| !ancestry.needs(owner, part));
                pending.push((reference.target, cold_part.copied().unwrap_or(owner)));
            }
        }
    }
    Ok(owners)
}

impl Splitter<'_> {
    fn module(&self, part: usize) -> Result<Vec<u8>> {
        let linked = self.linked;
        let is_own = |&node: &usize| {
            self.owners[node] == Some(part) && matches!(linked.nodes[node].kind, NodeKind::Function { .. })
        };
        let mut own: Vec<usize> = (0..linked.nodes.len()).filter(is_own).collect();
        // Functions with like names have like code, which then compresses better.
        own.sort_by_key(|&node| match &linked.nodes[node].kind {
            NodeKind::Function { path, .. } => path.as_str(),
            _ => "",
        });
        let indices: HashMap<usize, u32> = self.imports[part].iter().chain(&own).copied().zip(0..).collect();

        let mut functions = FunctionSection::new();
        let mut code = CodeSection::new();
        for node in own.iter().map(|&node| &linked.nodes[node]) {
            let NodeKind::Function { ty, body, .. } = &node.kind else { continue };
            functions.function(*ty);
            code.raw(&self.with_calls_bound(part, node, body, &indices));
        }

        let mut module = Module::new();
        module.section(&RawSection { id: SectionId::Type.into(), data: linked.types });
        module.section(&self.import_section(part)?).section(&functions);
        if part == BASE {
            let mut globals = GlobalSection::new();
            for global in &linked.globals {
                globals.global(global_type(global.is_mutable), &ConstExpr::i32_const(global.value));
            }
            module.section(TableSection::new().table(self.table()));
            module.section(MemorySection::new().memory(self.memory())).section(&globals);
        }
        module.section(&self.export_section(part, &indices)).section(&self.element_section(part, &indices));
        module.section(&code).section(&self.data_section(part));
        Ok(module.finish())
    }

    fn with_calls_bound(
        &self,
        part: usize,
        caller: &Node<'_>,
        body: &[u8],
        indices: &HashMap<usize, u32>,
    ) -> Vec<u8> {
        let mut bound = Vec::new();
        let mut copied = 0;
        for reference in &caller.references {
            let Some(position) = reference.call_at else { continue };
            bound.extend(&body[copied..position]);
            copied = position + CALL_BYTES;
            let mut instructions = InstructionSink::new(&mut bound);
            match self.linked.nodes[reference.target].kind {
                NodeKind::Function { ty, .. } if self.is_gate_for(part, reference.target) => {
                    instructions.i32_const(self.gate_slots[&reference.target] as i32).call_indirect(0, ty)
                }
                _ => instructions.call(indices[&reference.target]),
            };
        }
        bound.extend(&body[copied..]);
        bound
    }

    fn is_gate_for(&self, part: usize, node: usize) -> bool {
        self.owners[node].is_some_and(|owner| !self.ancestry.needs(part, owner))
    }

    fn table(&self) -> TableType {
        TableType {
            element_type: RefType::FUNCREF,
            table64: false,
            minimum: self.linked.table_size + self.gate_slots.len() as u64,
            maximum: None,
            shared: false,
        }
    }

    fn memory(&self) -> MemoryType {
        MemoryType {
            minimum: self.linked.memory_pages,
            maximum: None,
            memory64: false,
            shared: false,
            page_size_log2: None,
        }
    }

    fn import_section(&self, part: usize) -> Result<ImportSection> {
        let mut imports = ImportSection::new();
        for &node in &self.imports[part] {
            match self.linked.nodes[node].kind {
                NodeKind::Import { module, name, ty } => {
                    imports.import(module, name, EntityType::Function(ty))
                }
                NodeKind::Function { ty, .. } => {
                    let owner = self.owners[node].context("a function that is called has no part")?;
                    imports.import(self.parts[owner].name, &node.to_string(), EntityType::Function(ty))
                }
                NodeKind::Data { .. } => anyhow::bail!("data is called"),
            };
        }
        if part != BASE {
            let base = self.parts[BASE].name;
            imports.import(base, "table", self.table()).import(base, "memory", self.memory());
            for (index, global) in self.linked.globals.iter().enumerate() {
                imports.import(base, &format!("global{index}"), global_type(global.is_mutable));
            }
        }
        Ok(imports)
    }

    fn export_section(&self, part: usize, indices: &HashMap<usize, u32>) -> ExportSection {
        let mut exports = ExportSection::new();
        let wanted: BTreeSet<usize> = self.imports.iter().flatten().copied().collect();
        for node in wanted.into_iter().filter(|&node| self.owners[node] == Some(part)) {
            if matches!(self.linked.nodes[node].kind, NodeKind::Function { .. }) {
                exports.export(&node.to_string(), ExportKind::Func, indices[&node]);
            }
        }
        if part == BASE {
            exports.export("table", ExportKind::Table, 0).export("memory", ExportKind::Memory, 0);
            for index in 0..self.linked.globals.len() as u32 {
                exports.export(&format!("global{index}"), ExportKind::Global, index);
            }
            for (name, node) in &self.linked.exports {
                exports.export(name, ExportKind::Func, indices[node]);
            }
        }
        exports
    }

    fn element_section(&self, part: usize, indices: &HashMap<usize, u32>) -> ElementSection {
        let mut own = self.linked.slots.clone();
        own.retain(|&(_, node)| self.owners[node] == Some(part));
        for (&node, &slot) in &self.gate_slots {
            let is_called_gate = self.imports[part].contains(&node) && self.is_gate_for(part, node);
            if is_called_gate || self.owners[node] == Some(part) {
                own.push((slot, node));
            }
        }
        own.sort_unstable();
        let mut elements = ElementSection::new();
        for run in own.chunk_by(|first, second| first.0 + 1 == second.0) {
            let functions: Vec<u32> = run.iter().map(|(_, node)| indices[node]).collect();
            elements.active(
                None,
                &ConstExpr::i32_const(run[0].0 as i32),
                Elements::Functions(Cow::Owned(functions)),
            );
        }
        elements
    }

    /// Strings can share bytes, so each byte is placed by itself. One that no symbol covers is padding, or is kept to be safe.
    fn data_section(&self, part: usize) -> DataSection {
        let mut data = DataSection::new();
        for (index, segment) in self.linked.segments.iter().enumerate() {
            let mut owners: Vec<Option<usize>> = vec![None; segment.bytes.len()];
            let mut is_in_symbol = vec![false; segment.bytes.len()];
            for (node, owner) in self.linked.nodes.iter().zip(&self.owners) {
                let NodeKind::Data { segment, bytes } = &node.kind else { continue };
                if *segment != index {
                    continue;
                }
                is_in_symbol[bytes.clone()].fill(true);
                let Some(user) = *owner else { continue };
                for byte in &mut owners[bytes.clone()] {
                    *byte = Some(self.ancestry.share(*byte, user));
                }
            }
            // What nothing refers to becomes padding. That goes with what comes before it, which makes for fewer runs.
            let mut bytes = segment.bytes.to_vec();
            let mut last = BASE;
            for ((owner, byte), is_in_symbol) in owners.iter_mut().zip(&mut bytes).zip(is_in_symbol) {
                if is_in_symbol && owner.is_none() {
                    *byte = 0;
                }
                last = *owner.get_or_insert(if *byte == 0 && segment.is_read_only { last } else { BASE });
            }
            let mut start = 0;
            for run in owners.chunk_by(|first, second| first == second) {
                if run[0] == Some(part) {
                    let address = ConstExpr::i32_const((segment.address + start) as i32);
                    data.active(0, &address, bytes[start..start + run.len()].iter().copied());
                }
                start += run.len();
            }
        }
        data
    }
}

fn global_type(is_mutable: bool) -> GlobalType {
    GlobalType { val_type: ValType::I32, mutable: is_mutable, shared: false }
}
