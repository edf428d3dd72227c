//! A Python module that needs only ctypes.

use std::fmt::Write;

use super::model::{Element, Module};

pub(super) fn write(module: &Module) -> String {
    let mut out: String = module.heading.iter().map(|line| format!("# {line}\n")).collect();
    out += "import ctypes\n";
    for record in &module.records {
        let (name, base) = (&record.name, if record.is_union { "Union" } else { "Structure" });
        _ = writeln!(out, "\n\n# {}\nclass {name}(ctypes.{base}):", record.comment);
        // Python 3.14 wants `_layout_` wherever `_pack_` is set.
        out += "    _layout_ = \"ms\"\n    _pack_ = 1\n    _fields_ = [\n";
        for member in &record.members {
            let element = match &member.element {
                Element::Number('f', bits) => {
                    if *bits == 32 { "ctypes.c_float" } else { "ctypes.c_double" }.to_owned()
                }
                Element::Number(class, bits) => {
                    format!("ctypes.c_{}int{bits}", if *class == 'u' { "u" } else { "" })
                }
                Element::Record(name) => name.clone(),
            };
            let ty = member.counts.iter().rfold(element, |ty, count| format!("{ty} * {count}"));
            let comment = if member.is_padding { String::new() } else { format!("  # {}", member.comment) };
            _ = writeln!(out, "        (\"{}\", {ty}),{comment}", member.name);
        }
        _ = writeln!(out, "    ]\n\n\nassert ctypes.sizeof({name}) == {}", record.size);
        for member in record.members.iter().filter(|member| !member.is_padding) {
            _ = writeln!(out, "assert {name}.{}.offset == {}", member.name, member.offset);
        }
    }
    module
        .constants
        .iter()
        .for_each(|(name, bytes, usage)| _ = writeln!(out, "\n# {usage}\n{name} = {bytes}"));
    out
}
