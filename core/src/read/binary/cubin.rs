//! The parameter records in a cubin's `.nv.info.<kernel>` sections.

use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashSet;

use super::bytes::Bytes;
use super::damaged;
use crate::base::sort;
use crate::read::compiled::{Argument, Image, Routine};

/// A record of this format has a payload; the others hold their value in the header.
const WITH_PAYLOAD: u8 = 4;
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;
const TOTAL_SIZE: u8 = 0x19;
/// The bit of a symbol's `st_other` that marks a kernel.
const ENTRY: u8 = 0x10;

pub(super) fn read(file: &ElfFile64<'_, Endianness>) -> Result<Image, String> {
    let header = Bytes(file.data());
    let (abi_version, flags) = (header.u16(8)? & 0xff, header.u32(48)?);
    let sm = if abi_version >= 8 { flags >> 8 } else { flags } & 0xff;
    let entries = file.symbols().filter(|symbol| symbol.elf_symbol().st_other().0 & ENTRY != 0);
    let mut kernels: FxHashSet<&str> = entries.filter_map(|symbol| symbol.name().ok()).collect();
    let (mut routines, mut read) = (Vec::new(), 0);
    for section in file.sections() {
        if let Some(name) =
            section.name().map_err(damaged)?.strip_prefix(".nv.info.").filter(|name| kernels.remove(name))
        {
            let records = Bytes(section.data().map_err(damaged)?);
            read += records.len();
            if read > header.len() {
                return Err(damaged("its sections overlap"));
            }
            routines.push(kernel(name, records)?);
        }
    }
    Ok(Image { gpu: format!("sm_{sm}"), is_ptx: false, routines })
}

fn kernel(name: &str, mut records: Bytes<'_>) -> Result<Routine, String> {
    let (mut size, mut arguments) = (0, Vec::new());
    while records.len() > 0 {
        let ([format, attribute], value) = (records.u16(0)?.to_le_bytes(), records.u16(2)?);
        let payload = records.slice(4, if format == WITH_PAYLOAD { value.into() } else { 0 })?;
        match attribute {
            TOTAL_SIZE => size = value.into(),
            PARAMETER | LARGE_PARAMETER => {
                let word = payload.u32(8)?;
                let (size, is_pointer) = if attribute == PARAMETER {
                    (word >> 18, word >> 8 & 0xf != 0)
                } else {
                    (word & 0xffff, false)
                };
                let (offset, kind) =
                    (Some(payload.u16(6)?.into()), if is_pointer { "pointer" } else { "" }.to_owned());
                arguments.push((
                    payload.u16(4)?,
                    Argument { offset, size: size.into(), kind, ..Argument::default() },
                ));
            }
            _ => {}
        }
        records = records.from(4 + payload.len())?;
    }
    sort::by_key(&mut arguments, |(ordinal, _)| [(*ordinal).into()]);
    let arguments = arguments.into_iter().map(|(_, argument)| argument).collect();
    Ok(Routine { symbol: name.to_owned(), size: Some(size), arguments, ..Routine::default() })
}
