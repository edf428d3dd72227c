//! Rust items, for `include!` or a module of their own.

use std::fmt::Write;

use super::model::{Element, Module};

pub(super) fn write(module: &Module) -> String {
    let mut out: String = module.heading.iter().map(|line| format!("// {line}\n")).collect();
    for record in &module.records {
        let (name, keyword) = (&record.name, if record.is_union { "union" } else { "struct" });
        _ = writeln!(out, "\n// {}\n#[repr(C, packed)]\n#[derive(Clone, Copy)]", record.comment);
        _ = writeln!(out, "#[allow(non_camel_case_types, non_snake_case)]\npub {keyword} {name} {{");
        for member in &record.members {
            let element = match &member.element {
                Element::Number(class, bits) => format!("{class}{bits}"),
                Element::Record(name) => name.clone(),
            };
            let ty = member.counts.iter().rfold(element, |ty, count| format!("[{ty}; {count}]"));
            let comment = if member.is_padding { String::new() } else { format!(" // {}", member.comment) };
            _ = writeln!(out, "    pub {}: {ty},{comment}", member.name);
        }
        _ = writeln!(
            out,
            "}}\nconst _: () = {{\n    assert!(core::mem::size_of::<{name}>() == {});",
            record.size
        );
        for member in record.members.iter().filter(|member| !member.is_padding) {
            _ = writeln!(
                out,
                "    assert!(core::mem::offset_of!({name}, {}) == {});",
                member.name, member.offset
            );
        }
        out += "};\n";
    }
    module.constants.iter().for_each(|(name, bytes, usage)| {
        _ = writeln!(out, "\n/// {usage}\npub const {name}: usize = {bytes};")
    });
    out
}
