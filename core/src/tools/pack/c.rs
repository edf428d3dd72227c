//! Writes a module as a header for C11 and C++11, with static assertions of every offset.

use std::fmt::Write;

use super::module::{Element, Module, Record};
use crate::base::units::Size;

pub(super) fn write(module: &Module) -> String {
    let mut out = module.heading_comment("//");
    out += "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\n#pragma pack(push, 1)\n";
    // C has no struct without members.
    for record in module.records.iter().filter(|record| record.size > Size::ZERO) {
        write_record(&mut out, record);
    }
    out += "\n#pragma pack(pop)\n";
    for constant in &module.constants {
        _ = writeln!(out, "\n// {}\n#define {} {}", constant.usage, constant.name, constant.size);
    }
    out
}

fn write_record(out: &mut String, record: &Record) {
    let name = &record.name;
    let keyword = if record.is_union { "union" } else { "struct" };
    _ = writeln!(out, "\n// {}\ntypedef {keyword} {name} {{", record.comment);
    for member in &record.members {
        let counts: String = member.counts.iter().map(|count| format!("[{count}]")).collect();
        let comment = member.trailing_comment(" //");
        _ = writeln!(out, "    {} {}{counts};{comment}", type_name(&member.element), member.name);
    }
    _ = writeln!(out, "}} {name};\nstatic_assert(sizeof({name}) == {}, \"size\");", record.size);
    for member in record.data_members() {
        _ = writeln!(
            out,
            "static_assert(offsetof({name}, {}) == {}, \"offset\");",
            member.name, member.offset
        );
    }
}

fn type_name(element: &Element) -> String {
    match element {
        Element::Unsigned(size) => format!("uint{}_t", size.to_bits()),
        Element::Signed(size) => format!("int{}_t", size.to_bits()),
        Element::Float => "float".to_owned(),
        Element::Double => "double".to_owned(),
        Element::Record(name) => name.clone(),
    }
}
