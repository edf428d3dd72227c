//! The parameters of kernels and the named structs, from the DWARF of a cubin (`nvcc -G`, version 2) or a code object (`-g`, up to 5).
//!
//! It takes the debug sections, already relocated and decompressed. Damaged DWARF describes nothing, and is no
//! error: the file's layout does not depend on it.

use std::sync::Arc;

use gimli::{AttributeValue, DebuggingInformationEntry, EndianSlice, LittleEndian, SectionId, constants};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Declared;
use super::entry::{Encoding, Entries, Entry, EntryId, Tag};
use super::shapes::Shaper;
use crate::base::limits;
use crate::base::units::{Bits, Size};
use crate::model::shape::Shape;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::Unit<Reader<'a>>;
type Die<'a> = DebuggingInformationEntry<Reader<'a>>;

/// The sections that names and types are in, and those that gimli reads to open a unit.
pub(in crate::read) const SECTIONS: [SectionId; 7] = [
    SectionId::DebugAddr,
    SectionId::DebugLine,
    SectionId::DebugInfo,
    SectionId::DebugAbbrev,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
    SectionId::DebugLineStr,
];

#[derive(Default)]
pub(in crate::read) struct Described {
    /// Those of the symbols that were asked for.
    pub parameters: FxHashMap<String, Vec<Declared>>,
    /// The structs that have a name of their own or a typedef's, each name once, up to `limits::DEBUG_RECORDS`.
    pub records: Vec<Arc<Shape>>,
}

pub(in crate::read) fn describe<'a>(
    section: impl Fn(SectionId) -> &'a [u8],
    symbols: &FxHashSet<&str>,
) -> Described {
    let info = Info::load(section);
    let mut shaper = Shaper::new(&info);
    let mut records = Vec::new();
    let mut record_names = FxHashSet::default();
    let mut found = FxHashMap::default();
    for unit in &info.units {
        let mut cursor = unit.entries();
        while let Ok(Some(die)) = cursor.next_dfs() {
            if matches!(tag(die), Tag::Record { .. } | Tag::Typedef)
                && die.has_attr(constants::DW_AT_name)
                && records.len() < limits::DEBUG_RECORDS
            {
                let shape = shaper.parameter(Some(id_of(unit, die.offset())));
                if !shape.members().is_empty() && record_names.insert(shape.name.clone()) {
                    records.push(shape);
                }
            }
            let is_definition =
                die.tag() == constants::DW_TAG_subprogram && !die.has_attr(constants::DW_AT_declaration);
            if is_definition
                && let Some(symbol) = info.symbol(unit, die)
                && symbols.contains(symbol.as_str())
                && !found.contains_key(&symbol)
            {
                let mut parameters = info.parameters(unit, die, &mut shaper);
                super::number_pack_elements(&mut parameters);
                found.insert(symbol, parameters);
            }
        }
    }
    Described { parameters: found, records }
}

struct Info<'a> {
    dwarf: gimli::Dwarf<Reader<'a>>,
    /// In order of offset.
    units: Vec<Unit<'a>>,
}

impl<'a> Info<'a> {
    fn load(section: impl Fn(SectionId) -> &'a [u8]) -> Self {
        let reader = |id| Ok::<_, std::convert::Infallible>(EndianSlice::new(section(id), LittleEndian));
        let Ok(dwarf) = gimli::Dwarf::load(reader);
        let mut units = Vec::new();
        let mut headers = dwarf.units();
        while let Ok(Some(header)) = headers.next() {
            units.extend(dwarf.unit(header));
        }
        Self { dwarf, units }
    }

    fn find(&self, id: EntryId) -> Option<(&Unit<'a>, Die<'a>)> {
        let begun = self.units.partition_point(|unit| unit.header.offset().0 <= id.0);
        let unit = self.units[..begun].last()?;
        let offset = gimli::DebugInfoOffset(id.0).to_unit_offset(&unit.header)?;
        Some((unit, unit.entry(offset).ok()?))
    }

    fn text(&self, unit: &Unit<'a>, die: &Die<'a>, attribute: gimli::DwAt) -> Option<String> {
        let text = self.dwarf.attr_string(unit, die.attr_value(attribute)?).ok()?;
        Some(text.to_string_lossy().into_owned()).filter(|text| !text.is_empty())
    }

    /// A member function's symbol is on its declaration, and an `extern "C"` function has only its name.
    fn symbol(&self, unit: &Unit<'a>, die: &Die<'a>) -> Option<String> {
        let symbol_on = |unit, die: &Die<'a>| {
            let attributes =
                [constants::DW_AT_linkage_name, constants::DW_AT_MIPS_linkage_name, constants::DW_AT_name];
            attributes.into_iter().find_map(|attribute| self.text(unit, die, attribute))
        };
        symbol_on(unit, die).or_else(|| {
            let (unit, declaration) = self.find(reference(unit, die, constants::DW_AT_specification)?)?;
            symbol_on(unit, &declaration)
        })
    }

    fn parameters(&self, unit: &Unit<'a>, function: &Die<'a>, shaper: &mut Shaper<'_>) -> Vec<Declared> {
        let mut dies = Vec::new();
        for child in children(unit, function) {
            match child.tag() {
                constants::DW_TAG_GNU_formal_parameter_pack => dies.extend(children(unit, &child)),
                _ => dies.push(child),
            }
        }
        let mut parameters = Vec::new();
        for die in dies.into_iter().filter(|die| die.tag() == constants::DW_TAG_formal_parameter) {
            let origin = reference(unit, &die, constants::DW_AT_abstract_origin).and_then(|id| self.find(id));
            let (unit, die) = origin.unwrap_or((unit, die));
            parameters.push(Declared {
                name: self.text(unit, &die, constants::DW_AT_name),
                shape: shaper.parameter(reference(unit, &die, constants::DW_AT_type)),
            });
        }
        parameters
    }
}

impl Entries for Info<'_> {
    fn get(&self, id: EntryId) -> Option<Entry> {
        let (unit, die) = self.find(id)?;
        let tag = tag(&die);
        let mut size =
            number(&die, constants::DW_AT_byte_size).map(|bytes| Size::from_bytes(bytes).to_bits());
        if matches!(tag, Tag::Pointer { .. }) {
            size = size.or(Some(pointer_size(unit, &die).to_bits()));
        }
        let children = match tag {
            Tag::Array | Tag::Record { .. } => children(unit, &die),
            _ => Vec::new(),
        };
        Some(Entry {
            tag,
            name: self.text(unit, &die, constants::DW_AT_name),
            size,
            base: reference(unit, &die, constants::DW_AT_type),
            children: children.iter().map(|child| id_of(unit, child.offset())).collect(),
        })
    }
}

/// clang gives no size for a pointer, not even for AMD's 32-bit ones. Their DWARF address spaces are in
/// AMDGPUUsage, "Address Space Identifier". nvcc's use other numbers and DWARF 2, and are all 64 bits.
fn pointer_size(unit: &Unit<'_>, die: &Die<'_>) -> Size {
    const REGION: u64 = 2;
    const LOCAL: u64 = 3;
    const PRIVATE: u64 = 5;
    match number(die, constants::DW_AT_address_class) {
        Some(REGION | LOCAL | PRIVATE) if unit.header.version() > 2 => Size::from_bytes(4),
        _ => Size::from_bytes(unit.header.address_size().into()),
    }
}

fn id_of(unit: &Unit<'_>, offset: gimli::UnitOffset) -> EntryId {
    EntryId(unit.header.offset().0.saturating_add(offset.0))
}

fn reference(unit: &Unit<'_>, die: &Die<'_>, attribute: gimli::DwAt) -> Option<EntryId> {
    match die.attr_value(attribute)? {
        AttributeValue::UnitRef(offset) => Some(id_of(unit, offset)),
        AttributeValue::DebugInfoRef(offset) => Some(EntryId(offset.0)),
        _ => None,
    }
}

fn number(die: &Die<'_>, attribute: gimli::DwAt) -> Option<u64> {
    die.attr(attribute)?.udata_value()
}

fn children<'a>(unit: &Unit<'a>, parent: &Die<'a>) -> Vec<Die<'a>> {
    let mut found = Vec::new();
    if let Ok(mut tree) = unit.entries_tree(Some(parent.offset()))
        && let Ok(root) = tree.root()
    {
        let mut children = root.children();
        while let Ok(Some(child)) = children.next() {
            found.push(child.entry().clone());
        }
    }
    found
}

fn tag(die: &Die<'_>) -> Tag {
    match die.tag() {
        constants::DW_TAG_base_type => Tag::Base(encoding(die)),
        constants::DW_TAG_enumeration_type => Tag::Enumeration,
        constants::DW_TAG_pointer_type => Tag::Pointer { symbol: "*" },
        constants::DW_TAG_reference_type => Tag::Pointer { symbol: "&" },
        constants::DW_TAG_rvalue_reference_type => Tag::Pointer { symbol: "&&" },
        constants::DW_TAG_typedef => Tag::Typedef,
        constants::DW_TAG_const_type => Tag::Const,
        constants::DW_TAG_volatile_type | constants::DW_TAG_restrict_type => Tag::OtherQualifier,
        constants::DW_TAG_array_type => Tag::Array,
        constants::DW_TAG_subrange_type => {
            let from_bound = || number(die, constants::DW_AT_upper_bound)?.checked_add(1);
            Tag::Dimension { count: number(die, constants::DW_AT_count).or_else(from_bound) }
        }
        constants::DW_TAG_structure_type | constants::DW_TAG_class_type => Tag::Record { is_union: false },
        constants::DW_TAG_union_type => Tag::Record { is_union: true },
        // Before DWARF 5, a static member is a member that is only declared.
        constants::DW_TAG_member if die.has_attr(constants::DW_AT_declaration) => Tag::Other,
        constants::DW_TAG_member | constants::DW_TAG_inheritance => Tag::Member {
            is_base: die.tag() == constants::DW_TAG_inheritance,
            offset: member_offset(die),
            bit_width: number(die, constants::DW_AT_bit_size).map(Bits::new),
        },
        // A Rust enum's variants, which have no one layout.
        constants::DW_TAG_variant_part => Tag::Member { is_base: false, offset: None, bit_width: None },
        _ => Tag::Other,
    }
}

fn encoding(die: &Die<'_>) -> Encoding {
    let Some(AttributeValue::Encoding(encoding)) = die.attr_value(constants::DW_AT_encoding) else {
        return Encoding::Other;
    };
    match encoding {
        constants::DW_ATE_boolean => Encoding::Boolean,
        constants::DW_ATE_signed | constants::DW_ATE_signed_char => Encoding::Signed,
        constants::DW_ATE_unsigned | constants::DW_ATE_unsigned_char | constants::DW_ATE_UTF => {
            Encoding::Unsigned
        }
        constants::DW_ATE_float => Encoding::Float,
        _ => Encoding::Other,
    }
}

fn member_offset(die: &Die<'_>) -> Option<Bits> {
    if let Some(bits) = number(die, constants::DW_AT_data_bit_offset) {
        return Some(Bits::new(bits));
    }
    let bytes = match die.attr(constants::DW_AT_data_member_location) {
        // The members of a union need not say that they start at 0.
        None => 0,
        Some(location) => location.udata_value().or_else(|| added_constant(location.exprloc_value()?))?,
    };
    let storage = Size::from_bytes(bytes).to_bits();
    let Some(from_top) = die.attr(constants::DW_AT_bit_offset) else { return Some(storage) };
    // DWARF 2 counts from the storage unit's most significant bit. In a packed struct that can be negative.
    let from_top = from_top.udata_value().map(u64::cast_signed).or(from_top.sdata_value())?;
    let storage_end = storage + Size::from_bytes(number(die, constants::DW_AT_byte_size)?).to_bits();
    let field_end = storage_end.count().checked_sub_signed(from_top)?;
    Some(Bits::new(field_end.checked_sub(number(die, constants::DW_AT_bit_size)?)?))
}

/// DWARF 2 gives an offset as the expression `DW_OP_plus_uconst N`.
fn added_constant(expression: gimli::Expression<Reader<'_>>) -> Option<u64> {
    let (&operation, operand) = expression.0.slice().split_first()?;
    let mut reader = EndianSlice::new(operand, LittleEndian);
    let constant = gimli::leb128::read::unsigned(&mut reader).ok()?;
    (operation == constants::DW_OP_plus_uconst.0 && reader.is_empty()).then_some(constant)
}
