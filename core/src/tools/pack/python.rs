//! Writes a module as Python: ctypes structures, or NumPy's structured dtypes.

use std::fmt::Write;

use super::module::{Element, Member, Module, Record};

pub(super) fn write_ctypes(module: &Module) -> String {
    write_module(module, "ctypes", write_structure)
}

pub(super) fn write_numpy(module: &Module) -> String {
    write_module(module, "numpy", write_dtype)
}

fn write_module(module: &Module, library: &str, write_record: fn(&mut String, &Record)) -> String {
    let mut out = module.heading_comment("#");
    _ = writeln!(out, "import {library}");
    for record in &module.records {
        _ = writeln!(out, "\n\n# {}", record.comment);
        write_record(&mut out, record);
    }
    for constant in &module.constants {
        _ = writeln!(out, "\n# {}\n{} = {}", constant.usage, constant.name, constant.size);
    }
    out
}

fn write_structure(out: &mut String, record: &Record) {
    let name = &record.name;
    let base = if record.is_union { "Union" } else { "Structure" };
    _ = writeln!(out, "class {name}(ctypes.{base}):");
    // Python 3.14 wants `_layout_` wherever `_pack_` is set.
    // Without slots, assigning to a name that is no field would make a new attribute, in silence.
    out.push_str("    __slots__ = ()\n    _layout_ = \"ms\"\n    _pack_ = 1\n    _fields_ = [\n");
    for member in &record.members {
        _ = writeln!(
            out,
            "        (\"{}\", {}),{}",
            member.name,
            ctypes_type(member),
            member.trailing_comment("  #")
        );
    }
    _ = writeln!(out, "    ]\n\n\nassert ctypes.sizeof({name}) == {}", record.size);
    for member in record.data_members() {
        _ = writeln!(out, "assert {name}.{}.offset == {}", member.name, member.offset);
    }
}

fn ctypes_type(member: &Member) -> String {
    let element = match &member.element {
        Element::Unsigned(size) => format!("ctypes.c_uint{}", size.to_bits()),
        Element::Signed(size) => format!("ctypes.c_int{}", size.to_bits()),
        Element::Float => "ctypes.c_float".to_owned(),
        Element::Double => "ctypes.c_double".to_owned(),
        Element::Record(name) => name.clone(),
    };
    member.counts.iter().rfold(element, |inner, count| format!("{inner} * {count}"))
}

/// A dtype states its offsets and its size, so it needs no members for padding.
fn write_dtype(out: &mut String, record: &Record) {
    let list = |entry: fn(&Member) -> String| record.data_members().map(entry).collect::<Vec<_>>().join(", ");
    _ = writeln!(out, "{} = numpy.dtype({{", record.name);
    _ = writeln!(out, "    \"names\": [{}],", list(|member| format!("\"{}\"", member.name)));
    out.push_str("    \"formats\": [\n");
    for member in record.data_members() {
        _ = writeln!(out, "        {},{}", numpy_format(member), member.trailing_comment("  #"));
    }
    _ = writeln!(out, "    ],\n    \"offsets\": [{}],", list(|member| member.offset.to_string()));
    _ = writeln!(out, "    \"itemsize\": {},\n}})", record.size);
}

fn numpy_format(member: &Member) -> String {
    let element = match &member.element {
        Element::Unsigned(size) => format!("\"<u{size}\""),
        Element::Signed(size) => format!("\"<i{size}\""),
        Element::Float => "\"<f4\"".to_owned(),
        Element::Double => "\"<f8\"".to_owned(),
        Element::Record(name) => name.clone(),
    };
    match member.counts.as_slice() {
        [] => element,
        [count] => format!("({element}, ({count},))"),
        counts => {
            format!("({element}, ({}))", counts.iter().map(u64::to_string).collect::<Vec<_>>().join(", "))
        }
    }
}
