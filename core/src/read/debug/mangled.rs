//! The types of a kernel's parameters, from the readable form of its mangled name.
//!
//! A symbol names each type, but says nothing of a struct's inside. So built-in types and pointers become
//! scalars, and anything else keeps only its name.

use std::sync::Arc;

use crate::base::diagnostics::excerpt;
use crate::base::units::Size;
use crate::model::ir::Float;
use crate::model::shape::{Class, Shape};

/// A parameter's type as the symbol gives it.
pub(in crate::read) struct MangledType {
    pub name: String,
    /// None for a class, an enum, or a type whose meaning depends on the host.
    pub class: Option<Class>,
    pub pointee: Option<Arc<Shape>>,
}

/// One for each of `sizes`. None unless the symbol's list fits them, which it does not where the compiler added
/// or split a parameter, or where a pack was not spelled out.
pub(in crate::read) fn parameter_types(demangled: &str, sizes: &[Size]) -> Option<Vec<MangledType>> {
    let spellings = parameter_list(demangled)?;
    if spellings.len() != sizes.len() {
        return None;
    }
    spellings.into_iter().zip(sizes).map(|(spelling, &size)| mangled_type(spelling, size)).collect()
}

/// What stands between the last pair of brackets, cut at its own commas.
fn parameter_list(demangled: &str) -> Option<Vec<&str>> {
    let before_close = demangled.strip_suffix(')')?;
    let mut parameters = Vec::new();
    let mut end = before_close.len();
    let mut depth: usize = 0;
    for (position, character) in before_close.char_indices().rev() {
        match character {
            ')' | '>' | ']' | '}' => depth += 1,
            '(' | '<' | '[' | '{' if depth > 0 => depth -= 1,
            ',' | '(' if depth == 0 => {
                let parameter = before_close[position + 1..end].trim();
                // An empty pack leaves an empty place in the list.
                if !parameter.is_empty() {
                    parameters.push(parameter);
                }
                end = position;
                if character == '(' {
                    parameters.reverse();
                    return Some(parameters);
                }
            }
            _ => {}
        }
    }
    None
}

/// None if a value of this type cannot have this size.
fn mangled_type(spelling: &str, size: Size) -> Option<MangledType> {
    let name = excerpt(spelling);
    if let Some(target) = spelling.strip_suffix(['*', '&']) {
        let target = target.trim_end_matches(" const");
        let pointee = match built_in(target) {
            Some(BuiltIn { class, sizes: &[bytes] }) => Some(Shape::scalar(target, class, bytes)),
            _ => None,
        };
        return matches!(size.bytes(), 4 | 8).then_some(MangledType {
            name,
            class: Some(Class::Pointer),
            pointee,
        });
    }
    match built_in(spelling) {
        Some(built_in) if !built_in.sizes.contains(&size.bytes()) => None,
        built_in => Some(MangledType { name, class: built_in.map(|built_in| built_in.class), pointee: None }),
    }
}

struct BuiltIn {
    class: Class,
    /// In bytes, on any host.
    sizes: &'static [u64],
}

fn built_in(name: &str) -> Option<BuiltIn> {
    let (class, sizes): (Class, &[u64]) = match name {
        "bool" => (Class::Bool, &[1]),
        "signed char" => (Class::Signed, &[1]),
        "unsigned char" => (Class::Unsigned, &[1]),
        "short" => (Class::Signed, &[2]),
        "unsigned short" => (Class::Unsigned, &[2]),
        "int" => (Class::Signed, &[4]),
        "unsigned int" => (Class::Unsigned, &[4]),
        "long" => (Class::Signed, &[4, 8]),
        "unsigned long" => (Class::Unsigned, &[4, 8]),
        "long long" => (Class::Signed, &[8]),
        "unsigned long long" => (Class::Unsigned, &[8]),
        "__half" | "_Float16" | "half" => (Class::Float(Float::Half), &[2]),
        "__nv_bfloat16" | "__hip_bfloat16" | "hip_bfloat16" => (Class::Float(Float::Brain), &[2]),
        "float" => (Class::Float(Float::Single), &[4]),
        "double" => (Class::Float(Float::Double), &[8]),
        _ => return None,
    };
    Some(BuiltIn { class, sizes })
}
