//! The parameters of functions, from the debug metadata of an IR module (`clang -g -emit-llvm`).
//!
//! LLVM prints each node on a line of its own, so the nodes are indexed by line and decoded only when a type
//! needs them. The fields are in the language reference, "Specialized Metadata Nodes".

use rustc_hash::FxHashMap;

use super::Declared;
use super::entry::{Encoding, Entries, Entry, EntryId, Tag};
use super::shapes::Shaper;
use crate::base::limits;
use crate::base::units::Bits;

/// The parameters of each function that the module defines and describes, by symbol.
pub(in crate::read) fn parameters(text: &str) -> FxHashMap<&str, Vec<Declared>> {
    let module = Module::index(text);
    let mut shaper = Shaper::new(&module);
    let mut found = FxHashMap::default();
    for &id in &module.definitions {
        let Some(function) = module.node(id) else { continue };
        let Some(symbol) = function.text("linkageName").or(function.text("name")) else { continue };
        let signature = function.reference("type").and_then(|id| module.node(id));
        let types = signature.map(|signature| module.list(signature.field("types"))).unwrap_or_default();
        let mut parameters = Vec::new();
        // The first type is the result's.
        for (position, ty) in types.into_iter().enumerate().skip(1).take(limits::PARAMETERS) {
            let name = module.parameter_names.get(&(id, position)).map(|&name| name.to_owned());
            parameters.push(Declared { name, shape: shaper.parameter(ty) });
        }
        super::number_pack_elements(&mut parameters);
        found.insert(symbol, parameters);
    }
    found
}

#[derive(Default)]
struct Module<'a> {
    /// What follows `!N =`, for lists and types.
    nodes: FxHashMap<EntryId, &'a str>,
    /// The `DISubprogram`s that are definitions.
    definitions: Vec<EntryId>,
    /// By subprogram, and position from 1.
    parameter_names: FxHashMap<(EntryId, usize), &'a str>,
}

impl<'a> Module<'a> {
    fn index(text: &'a str) -> Self {
        let mut module = Self::default();
        if memchr::memmem::find(text.as_bytes(), b"!DISubprogram(").is_none() {
            return module;
        }
        for line in text.lines() {
            let line = line.trim();
            let Some((number, value)) = line.strip_prefix('!').and_then(|rest| rest.split_once('=')) else {
                continue;
            };
            let Ok(id) = number.trim_end().parse().map(EntryId) else { continue };
            let value = value.trim_start();
            let is_distinct = value.starts_with("distinct");
            let value = value.trim_start_matches("distinct").trim_start();
            // Locations and blocks are most of a module, and no layout needs them.
            if value.starts_with("!DILocalVariable(") {
                module.note_parameter(value);
            } else if !value.starts_with("!DILocation(") && !value.starts_with("!DILexicalBlock") {
                module.nodes.insert(id, value);
            }
            if is_distinct && value.starts_with("!DISubprogram(") {
                module.definitions.push(id);
            }
        }
        module
    }

    fn note_parameter(&mut self, text: &'a str) {
        if let Some(variable) = Node::parse(text)
            && let Some(position) = variable.number("arg")
            && let Some(function) = variable.reference("scope")
            && let Some(name) = variable.text("name")
        {
            self.parameter_names.insert((function, position as usize), name);
        }
    }

    fn node(&self, id: EntryId) -> Option<Node<'a>> {
        Node::parse(self.nodes.get(&id)?)
    }

    /// The items of the list that a field names. `null` stands for `void`.
    fn list(&self, field: Option<&str>) -> Vec<Option<EntryId>> {
        let text = field.and_then(reference).and_then(|id| self.nodes.get(&id));
        let items = text.and_then(|text| text.strip_prefix("!{")?.split('}').next()).unwrap_or_default();
        items.split(',').map(str::trim).filter(|item| !item.is_empty()).map(reference).collect()
    }
}

impl Entries for Module<'_> {
    fn get(&self, id: EntryId) -> Option<Entry> {
        let node = self.node(id)?;
        let tag = tag(&node);
        // An empty C struct has no `size`, and neither has a class that is only declared.
        let is_declaration = node.has_flag("DIFlagFwdDecl");
        let size = node.number("size").or(matches!(tag, Tag::Record { .. }).then_some(0));
        Some(Entry {
            tag,
            name: node.text("name").map(str::to_owned),
            size: if is_declaration { None } else { size.map(Bits::new) },
            base: node.reference("baseType"),
            children: self.list(node.field("elements")).into_iter().flatten().collect(),
        })
    }
}

fn tag(node: &Node<'_>) -> Tag {
    match (node.kind, node.field("tag").unwrap_or_default()) {
        ("DIBasicType", "" | "DW_TAG_base_type") => Tag::Base(encoding(node)),
        ("DISubrange", _) => Tag::Dimension { count: node.number("count") },
        (_, "DW_TAG_enumeration_type") => Tag::Enumeration,
        (_, "DW_TAG_pointer_type") => Tag::Pointer { symbol: "*" },
        (_, "DW_TAG_reference_type") => Tag::Pointer { symbol: "&" },
        (_, "DW_TAG_rvalue_reference_type") => Tag::Pointer { symbol: "&&" },
        (_, "DW_TAG_typedef") => Tag::Typedef,
        (_, "DW_TAG_const_type") => Tag::Const,
        (_, "DW_TAG_volatile_type" | "DW_TAG_restrict_type") => Tag::OtherQualifier,
        (_, "DW_TAG_array_type") => Tag::Array,
        (_, "DW_TAG_structure_type" | "DW_TAG_class_type") => Tag::Record { is_union: false },
        (_, "DW_TAG_union_type") => Tag::Record { is_union: true },
        (_, "DW_TAG_member") if node.has_flag("DIFlagStaticMember") => Tag::Other,
        (_, tag @ ("DW_TAG_member" | "DW_TAG_inheritance")) => Tag::Member {
            is_base: tag == "DW_TAG_inheritance",
            // A virtual base's `offset` is that of an entry in the vtable.
            offset: (!node.has_flag("DIFlagVirtual")).then(|| Bits::new(node.number("offset").unwrap_or(0))),
            bit_width: if node.has_flag("DIFlagBitField") {
                node.number("size").map(Bits::new)
            } else {
                None
            },
        },
        // A Rust enum's variants, which have no one layout.
        (_, "DW_TAG_variant_part") => Tag::Member { is_base: false, offset: None, bit_width: None },
        _ => Tag::Other,
    }
}

fn encoding(node: &Node<'_>) -> Encoding {
    match node.field("encoding").unwrap_or_default() {
        "DW_ATE_boolean" => Encoding::Boolean,
        "DW_ATE_signed" | "DW_ATE_signed_char" => Encoding::Signed,
        "DW_ATE_unsigned" | "DW_ATE_unsigned_char" | "DW_ATE_UTF" => Encoding::Unsigned,
        "DW_ATE_float" => Encoding::Float,
        _ => Encoding::Other,
    }
}

/// `!Kind(key: value, ...)`.
struct Node<'a> {
    kind: &'a str,
    /// Each as `key: value`.
    fields: Vec<&'a str>,
}

impl<'a> Node<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (kind, rest) = text.strip_prefix('!')?.split_once('(')?;
        let list = &rest[..rest.rfind(')')?];
        // A quote within a string is written `\22`, so quotes simply alternate.
        let mut is_in_string = false;
        let is_separator = |character| {
            is_in_string ^= character == '"';
            character == ',' && !is_in_string
        };
        Some(Self { kind, fields: list.split(is_separator).map(str::trim).collect() })
    }

    fn field(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().find_map(|field| Some(field.strip_prefix(key)?.strip_prefix(':')?.trim_start()))
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        Some(self.field(key)?.trim_matches('"')).filter(|text| !text.is_empty())
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.field(key)?.parse().ok()
    }

    fn reference(&self, key: &str) -> Option<EntryId> {
        reference(self.field(key)?)
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.field("flags").is_some_and(|flags| flags.split('|').any(|set| set.trim() == flag))
    }
}

fn reference(text: &str) -> Option<EntryId> {
    text.strip_prefix('!')?.parse().ok().map(EntryId)
}
