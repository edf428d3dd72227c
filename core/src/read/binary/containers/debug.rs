//! Gives the kernels of a cubin or a code object the names and types that its DWARF has for them.

use std::borrow::Cow;

use object::read::elf::{ElfFile64, ElfSection64};
use object::{
    CompressionFormat, Endianness, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bytes::Bytes;
use super::{Compression, Walker};
use crate::read::compiled::{Image, Routine};
use crate::read::debug::{Declared, dwarf};

impl Walker<'_> {
    pub(super) fn describe(&mut self, file: &ElfFile64<'_, Endianness>, images: &mut [Image]) {
        if file.section_by_name(".debug_info").is_none() {
            return;
        }
        let mut sections = FxHashMap::default();
        for id in dwarf::SECTIONS {
            if let Some(content) = self.debug_section(file, id.name()) {
                sections.insert(id, content);
            }
        }
        let routines = images.iter().flat_map(|image| &image.routines);
        let symbols: FxHashSet<&str> = routines.map(|routine| routine.symbol.as_str()).collect();
        let declared = dwarf::describe(|id| sections.get(&id).map_or(&[], |content| &**content), &symbols);
        for routine in images.iter_mut().flat_map(|image| &mut image.routines) {
            if let Some(parameters) = declared.parameters.get(&routine.symbol) {
                describe_arguments(routine, parameters);
            }
        }
        if let Some(image) = images.first_mut() {
            image.records = declared.records;
        }
    }

    /// Decompressed and relocated. None where it is missing or damaged.
    fn debug_section<'a>(&mut self, file: &ElfFile64<'a, Endianness>, name: &str) -> Option<Cow<'a, [u8]>> {
        let section = file.section_by_name(name)?;
        let stored = section.compressed_data().ok()?;
        let mut unpack = |method| self.unpack(method, Bytes(stored.data), stored.uncompressed_size).ok();
        let mut content = match stored.format {
            CompressionFormat::None => Cow::Borrowed(stored.data),
            CompressionFormat::Zlib => Cow::Owned(unpack(Compression::Zlib)?),
            CompressionFormat::Zstandard => Cow::Owned(unpack(Compression::Zstd)?),
            _ => return None,
        };
        relocate(file, &section, &mut content)?;
        Some(content)
    }
}

/// In a code object that is not yet linked, offsets into other debug sections are 0 until this is done, so that
/// every name would be the first. A cubin's DWARF has its strings inline, and relocates only addresses.
fn relocate(
    file: &ElfFile64<'_, Endianness>,
    section: &ElfSection64<'_, '_, Endianness>,
    content: &mut Cow<'_, [u8]>,
) -> Option<()> {
    /// `R_AMDGPU_ABS32`.
    const SECTION_OFFSET: u32 = 6;
    if file.elf_header().e_machine.get(file.endian()).0 != super::AMDGPU_MACHINE {
        return Some(());
    }
    for (offset, relocation) in section.relocations() {
        let is_section_offset =
            matches!(relocation.flags(), RelocationFlags::Elf { r_type } if r_type.0 == SECTION_OFFSET);
        let (true, RelocationTarget::Symbol(symbol)) = (is_section_offset, relocation.target()) else {
            continue;
        };
        let value = file.symbol_by_index(symbol).ok()?.address().wrapping_add_signed(relocation.addend());
        let place = content.to_mut().get_mut(usize::try_from(offset).ok()?..)?.first_chunk_mut()?;
        *place = (value as u32).to_le_bytes();
    }
    Some(())
}

/// The two lists must pair off. A type is taken only where it has the size that the code states.
fn describe_arguments(routine: &mut Routine, parameters: &[Declared]) {
    let explicit: Vec<_> = routine.arguments.iter_mut().filter(|argument| !argument.is_hidden()).collect();
    if explicit.len() != parameters.len() {
        return;
    }
    for (argument, declared) in explicit.into_iter().zip(parameters) {
        if argument.name.is_none() {
            argument.name.clone_from(&declared.name);
        }
        if declared.shape.size() == Some(argument.size) {
            argument.declared_type = Some(declared.shape.clone());
        }
    }
}
