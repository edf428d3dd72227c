//! The types of a kernel's parameters, from the readable form of its mangled name.
//!
//! A symbol names each type, but says nothing of a struct's inside. So built-in types and pointers become
//! scalars, and anything else keeps only its name.

use std::sync::Arc;

use crate::base::diagnostics::excerpt;
use crate::base::options::Host;
use crate::base::units::{Align, Size};
use crate::model::ir::Float;
use crate::model::shape::{Class, Shape};
use crate::read::compiled::Argument;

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
    let spellings = parameter_list(demangled)?.spellings;
    if spellings.len() != sizes.len() {
        return None;
    }
    spellings.into_iter().zip(sizes).map(|(spelling, &size)| mangled_type(spelling, size)).collect()
}

/// The arguments of a kernel that takes only built-in types and pointers, which its name alone gives sizes to.
pub(crate) fn arguments(demangled: &str, host: Host) -> Option<Vec<Argument>> {
    let argument = |spelling: &str| {
        let bytes = match built_in(spelling) {
            // Only `long` has two sizes, and the smaller is that of Windows.
            Some(BuiltIn { sizes, .. }) => {
                *if host == Host::Windows { sizes.first()? } else { sizes.last()? }
            }
            // `AS3` and the like are address spaces, whose pointers may be short.
            None if spelling.ends_with(['*', '&']) && !spelling.contains(" AS") => 8,
            None => return None,
        };
        Some(Argument {
            size: Size::from_bytes(bytes),
            align: Some(Align::covering(bytes)),
            ..Argument::default()
        })
    };
    parameter_list(demangled)?.spellings.into_iter().map(argument).collect()
}

/// `ns::scale<float>` of `void ns::scale<float>(float*)`. None unless it is an instance of a template.
pub(crate) fn instance_name(demangled: &str) -> Option<&str> {
    Some(parameter_list(demangled)?.name.trim_start_matches("void ")).filter(|name| name.ends_with('>'))
}

struct ParameterList<'a> {
    /// All that comes before it.
    name: &'a str,
    spellings: Vec<&'a str>,
}

/// What stands between the last pair of brackets, cut at its own commas.
fn parameter_list(demangled: &str) -> Option<ParameterList<'_>> {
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
                    return Some(ParameterList { name: &demangled[..position], spellings: parameters });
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
