//! An AMDGPU code object: its kernels from the metadata notes, and its GPU from the ELF header.
//!
//! The header decides, because hand-written assembly often leaves `amdhsa.target` out.

use object::read::elf::{ElfFile64, FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashMap;

use super::bytes::{Bytes, Coverage};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::read::binary::error::{BinaryError, Result};
use crate::read::compiled::{EntryRegisters, Image, UserSgprs, metadata};

/// `NT_AMDGPU_METADATA`, and `NT_AMD_HSA_METADATA`, which version 2 has instead.
const METADATA_NOTE: u32 = 32;
const OLD_METADATA_NOTE: u32 = 10;
/// The first byte of `e_flags` is `EF_AMDGPU_MACH`.
const MACHINE_OFFSET: u64 = 48;

/// `EF_AMDGPU_MACH_AMDGCN_*`, each with what follows `gfx` in its name. Measured with clang 23, and 20 for gfx940
/// and gfx941.
const MACHINES: &str = "20=600 21=601 22=700 23=701 24=702 25=703 26=704 28=801 29=802 2a=803 2b=810 2c=900 2d=902 \
    2e=904 2f=906 30=908 31=909 32=90c 33=1010 34=1011 35=1012 36=1030 37=1031 38=1032 39=1033 3a=602 3b=705 3c=805 \
    3d=1035 3e=1034 3f=90a 40=940 41=1100 42=1013 43=1150 44=1103 45=1036 46=1101 47=1102 48=1200 49=1250 4a=1151 \
    4b=941 4c=942 4e=1201 4f=950 50=1310 51=9-generic 52=10-1-generic 53=10-3-generic 54=11-generic 55=1152 57=1154 \
    58=1153 59=12-generic 5a=1251 5b=12-5-generic 5c=1172 5d=1170 5e=1171 5f=9-4-generic 62=11-7-generic \
    63=13-generic";

/// One image for each note. A linked file has one for each of its objects.
pub(super) fn read(file: &ElfFile64<'_, Endianness>) -> Result<Vec<Image>> {
    let endian = file.endian();
    let data = file.data();
    let header = file.elf_header();
    let mut lists = Vec::new();
    for section in header.section_headers(endian, data)? {
        lists.extend(section.notes(endian, data)?);
    }
    // A file that is stripped of its section headers still loads.
    if lists.is_empty() {
        for segment in header.program_headers(endian, data)? {
            lists.extend(segment.notes(endian, data)?);
        }
    }
    let machine = format!("{:02x}", Bytes(data).u8(MACHINE_OFFSET)?);
    let gpu = MACHINES.split(' ').find_map(|entry| entry.strip_prefix(&machine)?.strip_prefix('='));
    let mut coverage = Coverage::of(Bytes(data));
    let mut images = Vec::new();
    for mut notes in lists {
        while let Some(note) = notes.next()? {
            let mut content = coverage.add(Bytes(note.desc()))?.0;
            match (note.name(), note.n_type(endian).0) {
                (b"AMDGPU", METADATA_NOTE) => {
                    let tree = rmpv::decode::read_value_with_max_depth(&mut content, limits::NESTING)
                        .map_err(|error| BinaryError::Malformed(error.to_string()))?;
                    let mut image = metadata::image(&tree, Span::NOWHERE)
                        .map_err(|error| BinaryError::Metadata(error.to_string()))?;
                    let stated = image.gpu.take().unwrap_or_else(|| format!("amdgcn-0x{machine}"));
                    image.gpu = Some(gpu.map_or(stated, |gpu| format!("gfx{gpu}")));
                    images.push(image);
                }
                (b"AMD", OLD_METADATA_NOTE) => return Err(BinaryError::OldCodeObject),
                _ => {}
            }
        }
    }
    let entries = descriptors(file);
    for routine in images.iter_mut().flat_map(|image| &mut image.routines) {
        routine.entry = entries.get(routine.symbol.as_str()).copied();
    }
    Ok(images)
}

/// What each `NAME.kd` says of the kernel's first SGPRs (`AMDGPUUsage`, "Kernel Descriptor").
fn descriptors<'a>(file: &ElfFile64<'a, Endianness>) -> FxHashMap<&'a str, EntryRegisters> {
    const PROPERTIES_OFFSET: u64 = 56;
    const PRELOAD_OFFSET: u64 = 58;
    const PRELOAD_LENGTH_BITS: u32 = 7;
    let symbols = file.symbols().chain(file.dynamic_symbols());
    symbols
        .filter_map(|symbol| {
            let kernel = symbol.name().ok()?.strip_suffix(".kd")?;
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            let descriptor =
                Bytes(section.data().ok()?).skip(symbol.address().checked_sub(section.address())?).ok()?;
            let preload = u32::from(descriptor.u16(PRELOAD_OFFSET).ok()?);
            let sgprs = UserSgprs {
                properties: descriptor.u16(PROPERTIES_OFFSET).ok()?,
                preload_length: preload % (1 << PRELOAD_LENGTH_BITS),
                preload_offset: preload >> PRELOAD_LENGTH_BITS,
            };
            Some((kernel, sgprs.entry_registers()))
        })
        .collect()
}
