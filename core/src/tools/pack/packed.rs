//! What `pack` gives: host code, and the same records as data, for a program that builds its own types.

use serde::Serialize;

use super::module::{Element, Member, Record};

/// Host code, with its records as data. It serialises to the JSON of `pack`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Packed {
    /// Of the JSON format.
    pub version: u32,
    /// In the host's language.
    pub code: String,
    /// A sentence on each member that could not keep its name.
    pub renamed: Vec<String>,
    /// The kernels and structs that were written.
    pub entries: Vec<PackedEntry>,
    /// Each comes after those that it holds.
    pub records: Vec<PackedRecord>,
}

/// A kernel or a struct that was written.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PackedEntry {
    /// As in the report.
    pub name: String,
    /// The name of the record for the struct, or for the kernel's explicit arguments.
    pub record: String,
    /// What its offsets take for granted.
    pub assumptions: Vec<String>,
}

/// A struct or a union of the host code.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PackedRecord {
    /// As in the code.
    pub name: String,
    /// In bytes, with all padding.
    pub size: u64,
    /// Without the padding. Bit-fields that share a byte are one member.
    pub members: Vec<PackedMember>,
}

/// A member of a record of the host code.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PackedMember {
    /// As in the code.
    pub name: String,
    /// Within its record.
    pub offset: u64,
    /// `u8` to `u64`, `i8` to `i64`, `f32`, `f64`, or the name of an earlier record. For an array, that of its elements.
    #[serde(rename = "type")]
    pub type_name: String,
    /// An array's lengths, outermost first.
    pub dimensions: Vec<u64>,
}

impl PackedRecord {
    pub(super) fn of(record: &Record) -> Self {
        let members = record.data_members().map(PackedMember::of).collect();
        Self { name: record.name.clone(), size: record.size.bytes(), members }
    }
}

impl PackedMember {
    fn of(member: &Member) -> Self {
        let type_name = match &member.element {
            Element::Unsigned(size) => format!("u{}", size.to_bits()),
            Element::Signed(size) => format!("i{}", size.to_bits()),
            Element::Float => "f32".to_owned(),
            Element::Double => "f64".to_owned(),
            Element::Record(name) => name.clone(),
        };
        Self {
            name: member.name.clone(),
            offset: member.offset.bytes(),
            type_name,
            dimensions: member.counts.clone(),
        }
    }
}
