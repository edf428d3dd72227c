//! The parameter records in a cubin's `.nv.info.<kernel>` sections.
//!
//! A record is `u8 format, u8 attribute, u16 value`, and may have a payload. The format is not published; this is
//! measured against `cuobjdump -elf`, whose names the attributes have here (`tests/recorded/binaries.txt`).

use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashSet;

use super::bytes::{Bytes, Coverage};
use crate::base::sort;
use crate::base::units::Size;
use crate::read::binary::error::Result;
use crate::read::compiled::{Argument, Format, Image, Routine};

/// In a record of this format, the value is the length of a payload.
const FORMAT_WITH_PAYLOAD: u8 = 4;
const KPARAM_INFO: u8 = 0x17;
/// It replaces every `KPARAM_INFO` once a kernel's parameters pass 4,352 bytes.
const KPARAM_INFO_V2: u8 = 0x45;
const CBANK_PARAM_SIZE: u8 = 0x19;
/// The bit of a symbol's `st_other` that marks a kernel.
const ENTRY_FLAG: u8 = 0x10;
/// The offset of a reference to a texture, a sampler or a surface.
const NO_OFFSET: u16 = 0xffff;

pub(super) fn read(file: &ElfFile64<'_, Endianness>) -> Result<Image> {
    let entries = file.symbols().filter(|symbol| symbol.elf_symbol().st_other().0 & ENTRY_FLAG != 0);
    let mut kernels: FxHashSet<&str> = entries.filter_map(|symbol| symbol.name().ok()).collect();
    let mut coverage = Coverage::of(Bytes(file.data()));
    let mut routines = Vec::new();
    for section in file.sections() {
        if let Some(name) = section.name()?.strip_prefix(".nv.info.")
            && kernels.remove(name)
        {
            routines.push(kernel(name, coverage.add(Bytes(section.data()?))?)?);
        }
    }
    routines.extend(super::symbols::device_functions(file)?);
    let gpu = format!("sm_{}", compute_capability(Bytes(file.data()))?);
    Ok(Image { routines, ..Image::new(Some(gpu), Format::MachineCode) })
}

/// It is the first byte of `e_flags`, and from ABI version 8 the second.
fn compute_capability(header: Bytes<'_>) -> Result<u8> {
    const ABI_VERSION_OFFSET: u64 = 8;
    const FLAGS_OFFSET: u64 = 48;
    header.u8(FLAGS_OFFSET + u64::from(header.u8(ABI_VERSION_OFFSET)? >= 8))
}

fn kernel(name: &str, mut records: Bytes<'_>) -> Result<Routine> {
    let mut size = Size::ZERO;
    let mut numbered = Vec::new();
    while !records.is_empty() {
        let attribute = records.u8(1)?;
        let value = u64::from(records.u16(2)?);
        let payload = records.slice(4, if records.u8(0)? == FORMAT_WITH_PAYLOAD { value } else { 0 })?;
        match attribute {
            CBANK_PARAM_SIZE => size = Size::from_bytes(value),
            KPARAM_INFO | KPARAM_INFO_V2 => numbered.push((payload.u16(4)?, parameter(attribute, payload)?)),
            _ => {}
        }
        records = records.skip(4 + payload.len())?;
    }
    sort::by_key(&mut numbered, |(ordinal, _)| [(*ordinal).into()]);
    let arguments = numbered.into_iter().map(|(_, argument)| argument).collect();
    Ok(Routine { symbol: name.to_owned(), size: Some(size), arguments, ..Routine::default() })
}

/// `u32 index, u16 ordinal, u16 offset`, then a word of bit-fields with the size and the state space.
fn parameter(attribute: u8, payload: Bytes<'_>) -> Result<Argument> {
    let offset = payload.u16(6)?;
    let fields = payload.u32(8)?;
    let (size, space) =
        if attribute == KPARAM_INFO { (fields >> 18, fields >> 8 & 0xf) } else { (fields & 0xffff, 0) };
    let kind = match space {
        0 => "",
        6 => "texref",
        7 => "surfref",
        8 => "samplerref",
        _ => "pointer",
    };
    Ok(Argument {
        offset: (offset != NO_OFFSET).then(|| Size::from_bytes(offset.into())),
        size: Size::from_bytes(size.into()),
        kind: kind.to_owned(),
        ..Argument::default()
    })
}
