//! Writes a module as Rust items, for `include!` or a module of their own, with every offset asserted.

use std::fmt::Write;

use super::module::{Element, Member, Module, Record};
use super::names::in_rust;

pub(super) fn write(module: &Module) -> String {
    let mut out = module.heading_comment("//");
    for record in &module.records {
        write_record(&mut out, record);
    }
    for constant in &module.constants {
        _ = writeln!(
            out,
            "\n/// {}\npub const {}: usize = {};",
            constant.usage, constant.name, constant.size
        );
    }
    out
}

fn write_record(out: &mut String, record: &Record) {
    let name = &record.name;
    let keyword = if record.is_union { "union" } else { "struct" };
    _ = writeln!(out, "\n// {}\n#[repr(C, packed)]\n#[derive(Clone, Copy)]", record.comment);
    _ = writeln!(out, "#[allow(non_camel_case_types, non_snake_case)]\npub {keyword} {name} {{");
    for member in &record.members {
        _ = writeln!(
            out,
            "    pub {}: {},{}",
            in_rust(&member.name),
            type_of(member),
            member.trailing_comment(" //")
        );
    }
    _ = writeln!(
        out,
        "}}\nconst _: () = {{\n    assert!(core::mem::size_of::<{name}>() == {});",
        record.size
    );
    for member in record.data_members() {
        _ = writeln!(
            out,
            "    assert!(core::mem::offset_of!({name}, {}) == {});",
            in_rust(&member.name),
            member.offset
        );
    }
    out.push_str("};\n");
}

fn type_of(member: &Member) -> String {
    let element = match &member.element {
        Element::Unsigned(size) => format!("u{}", size.to_bits()),
        Element::Signed(size) => format!("i{}", size.to_bits()),
        Element::Float => "f32".to_owned(),
        Element::Double => "f64".to_owned(),
        Element::Record(name) => name.clone(),
    };
    member.counts.iter().rfold(element, |inner, count| format!("[{inner}; {count}]"))
}
