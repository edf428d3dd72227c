//! A header for C11 and C++11.

use std::fmt::Write;

use super::model::{Element, Module};

pub(super) fn write(module: &Module) -> String {
    let mut out: String = module.heading.iter().map(|line| format!("// {line}\n")).collect();
    out += "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\n#pragma pack(push, 1)\n";
    for record in module.records.iter().filter(|record| record.size > 0) {
        let (name, keyword) = (&record.name, if record.is_union { "union" } else { "struct" });
        _ = writeln!(out, "\n// {}\ntypedef {keyword} {name} {{", record.comment);
        for member in &record.members {
            let ty = match &member.element {
                Element::Number('f', bits) => if *bits == 32 { "float" } else { "double" }.to_owned(),
                Element::Number(class, bits) => {
                    format!("{}int{bits}_t", if *class == 'u' { "u" } else { "" })
                }
                Element::Record(name) => name.clone(),
            };
            let counts: String = member.counts.iter().map(|count| format!("[{count}]")).collect();
            let comment = if member.is_padding { String::new() } else { format!(" // {}", member.comment) };
            _ = writeln!(out, "    {ty} {}{counts};{comment}", member.name);
        }
        _ = writeln!(out, "}} {name};\nstatic_assert(sizeof({name}) == {}, \"size\");", record.size);
        for member in record.members.iter().filter(|member| !member.is_padding) {
            _ = writeln!(
                out,
                "static_assert(offsetof({name}, {}) == {}, \"offset\");",
                member.name, member.offset
            );
        }
    }
    out += "\n#pragma pack(pop)\n";
    module
        .constants
        .iter()
        .for_each(|(name, bytes, usage)| _ = writeln!(out, "\n// {usage}\n#define {name} {bytes}"));
    out
}
