//! What a GPU object's symbols give beside its kernels: its variables, and a relocatable cubin's device functions.

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, SymbolIndex};

use super::bytes::Bytes;
use crate::base::limits;
use crate::base::units::Size;
use crate::read::binary::error::{BinaryError, Result};
use crate::read::compiled::{Argument, Routine};

/// `STT_OBJECT`, and what a relocatable cubin has in its place.
const VARIABLE_TYPES: [u8; 2] = [1, 13];

pub(super) fn variables(file: &ElfFile64<'_, Endianness>) -> Vec<Argument> {
    let mut variables = Vec::new();
    for symbol in file.symbols() {
        let name = symbol.name().unwrap_or_default();
        // String literals, shared memory, kernel descriptors and the like have names that no source can write.
        let is_identifier = !name.is_empty() && !name.contains(['$', '.']) && !name.starts_with("__hip_cuid");
        let is_variable = VARIABLE_TYPES.contains(&symbol.elf_symbol().st_type().0) && !symbol.is_undefined();
        if is_identifier && is_variable && (1..=limits::OBJECT_BYTES).contains(&symbol.size()) {
            let size = Size::from_bytes(symbol.size());
            variables.push(Argument { name: Some(name.to_owned()), size, ..Argument::default() });
        }
    }
    variables
}

/// Those that the cubin defines or calls. `.nv.prototype` holds pairs of a symbol's index and a string's offset,
/// for nvlink to compare. The format is not published; this is measured against `cuobjdump -elf`.
pub(super) fn device_functions(file: &ElfFile64<'_, Endianness>) -> Result<Vec<Routine>> {
    let sections = file.section_by_name(".nv.prototype").zip(file.section_by_name(".strtab"));
    let (Some((prototypes, strings)), ObjectKind::Relocatable) = (sections, file.kind()) else {
        return Ok(Vec::new());
    };
    let strings = Bytes(strings.data()?);
    let mut bytes_left = limits::PROTOTYPE_BYTES;
    let mut routines = Vec::new();
    for entry in prototypes.data()?.chunks_exact(8).map(Bytes) {
        let symbol = file.symbol_by_index(SymbolIndex(entry.u32(0)? as usize))?.name()?;
        let text = strings.skip(entry.u32(4)?.into())?.0;
        let length = memchr::memchr(0, text).ok_or(BinaryError::PastTheEnd)?;
        bytes_left = bytes_left.checked_sub(length + symbol.len()).ok_or(BinaryError::TooManyPrototypes)?;
        // ptxas brings its own routines for division and the like.
        if !symbol.starts_with("__cuda_") {
            routines.extend(routine(symbol, &String::from_utf8_lossy(&text[..length])));
        }
    }
    Ok(routines)
}

/// A prototype is `#`, the result, then the parameters: `#iib8` for `int f(int, int2)`. None for any other form.
fn routine(symbol: &str, prototype: &str) -> Option<Routine> {
    let mut rest = prototype.strip_prefix('#')?;
    let result = match rest.strip_prefix('v') {
        Some(parameters) => {
            rest = parameters;
            None
        }
        None => Some(take_value(&mut rest)?),
    };
    let mut arguments = Vec::new();
    while !rest.is_empty() {
        arguments.push(take_value(&mut rest)?);
    }
    Some(Routine { symbol: symbol.to_owned(), is_device: true, arguments, result, ..Routine::default() })
}

/// A letter for the type, then a count if it is an array.
fn take_value(text: &mut &str) -> Option<Argument> {
    let (letter, rest) = text.split_at_checked(1)?;
    let (name, bytes) = match letter {
        "b" => ("b8", 1),
        "h" => ("b16", 2),
        "i" => ("b32", 4),
        "l" => ("b64", 8),
        "x" => ("b128", 16),
        "f" => ("f32", 4),
        "d" => ("f64", 8),
        _ => return None,
    };
    *text = rest.trim_start_matches(|character: char| character.is_ascii_digit());
    let digits = &rest[..rest.len() - text.len()];
    if digits.is_empty() {
        return Some(Argument {
            size: Size::from_bytes(bytes),
            kind: name.to_owned(),
            ..Argument::default()
        });
    }
    let size = Size::from_bytes(bytes * u64::from(digits.parse::<u32>().ok()?));
    Some(Argument { size, kind: Argument::array_kind(name), ..Argument::default() })
}
