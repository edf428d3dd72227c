//! Finds the kernels in compiled files: cubins, code objects, fatbins, offload bundles, and host files that
//! embed them.

mod bundle;
mod bytes;
mod cubin;
mod fatbin;

use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection};

use super::compiled::{Image, layout, metadata};
use crate::base::limits;
use bytes::Bytes;

const ELF: &[u8] = b"\x7fELF";
const ARCHIVE: &[u8] = b"!<arch>\n";
const BITCODE: &[u8] = b"BC\xc0\xde";
const CUDA_MACHINE: u16 = 190;
const AMDGPU_MACHINE: u16 = 224;
/// A library holds an object, which holds a compressed bundle, which holds a bundle of code objects.
const DEEPEST: usize = 8;

/// Whether these are the bytes of a compiled file, and so are for [`read_binary`].
pub fn is_binary(data: &[u8]) -> bool {
    let is_windows = (data.starts_with(b"MZ") || data.starts_with(b"\x64\x86"))
        && data.iter().take(64).any(|&byte| byte == 0);
    [ELF, ARCHIVE, BITCODE, fatbin::MAGIC, bundle::PLAIN, bundle::COMPRESSED, bundle::OFFLOADING]
        .iter()
        .any(|magic| data.starts_with(magic))
        || is_windows
}

/// The layout of every kernel in a compiled file, as a text to [`analyze`](crate::analyze).
///
/// The error is a sentence on what is wrong with the file.
pub fn read_binary(data: &[u8]) -> Result<String, String> {
    let mut finder = Finder { images: Vec::new(), unpacked_left: UNPACKED_BYTES, has_bitcode: false };
    finder.look_into(data, 0)?;
    finder.images.retain(|image| !image.routines.is_empty());
    match finder.images.is_empty() {
        true if finder.has_bitcode => Err("it holds LLVM bitcode, not machine code; \
            link it first, or turn the bitcode into text with llvm-dis"
            .to_owned()),
        true => Err("it holds no GPU kernel".to_owned()),
        false => Ok(layout::write(&finder.images)),
    }
}

/// What all the compressed parts of a file may unpack to. One part is held at a time.
const UNPACKED_BYTES: usize = 2 * limits::INPUT_BYTES;

struct Finder {
    images: Vec<Image>,
    unpacked_left: usize,
    has_bitcode: bool,
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the file is truncated or corrupt: {error}")
}

impl Finder {
    fn look_into(&mut self, data: &[u8], depth: usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err(limits::exceeded("the nesting of containers", DEEPEST));
        }
        if data.starts_with(BITCODE) {
            self.has_bitcode = true;
        } else if data.starts_with(fatbin::MAGIC) {
            self.fatbins(Bytes(data), depth)?;
        } else if [bundle::PLAIN, bundle::COMPRESSED, bundle::OFFLOADING]
            .iter()
            .any(|magic| data.starts_with(magic))
        {
            self.bundles(Bytes(data), depth)?;
        } else if data.starts_with(ARCHIVE) {
            for member in ArchiveFile::parse(data).map_err(damaged)?.members() {
                self.look_into(member.and_then(|member| member.data(data)).map_err(damaged)?, depth + 1)?;
            }
        } else if is_binary(data) {
            self.object(data, depth)?;
        }
        Ok(())
    }

    fn object(&mut self, data: &[u8], depth: usize) -> Result<(), String> {
        let machine = if data.starts_with(ELF) { Bytes(data).u16(18)? } else { 0 };
        let elf = || ElfFile64::<Endianness>::parse(data).map_err(damaged);
        match machine {
            CUDA_MACHINE => self.images.push(cubin::read(&elf()?)?),
            AMDGPU_MACHINE => self.images.push(code_object(&elf()?)?),
            _ => {
                let mut read = 0;
                for section in object::File::parse(data).map_err(damaged)?.sections() {
                    let name = section.name().unwrap_or_default();
                    // Windows cuts section names to eight characters.
                    if [".nv_fatb", "__nv_rel", ".hip_fat", "__CLANG_OFFLOAD", ".llvm.offloading"]
                        .iter()
                        .any(|start| name.starts_with(start))
                    {
                        let content = section.data().map_err(damaged)?;
                        read += content.len();
                        if read > data.len() {
                            return Err(damaged("its sections overlap"));
                        }
                        self.look_into(content, depth + 1)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Checks that `size` more bytes may be unpacked.
    fn reserve(&mut self, size: u64) -> Result<usize, String> {
        let size =
            usize::try_from(size).ok().filter(|&size| size <= self.unpacked_left.min(limits::INPUT_BYTES));
        let size = size.ok_or_else(|| {
            let (part, whole) = (limits::INPUT_BYTES >> 20, UNPACKED_BYTES >> 20);
            limits::exceeded(
                "what the file unpacks to",
                format_args!("{part} MiB in one part and {whole} MiB in all"),
            )
        })?;
        self.unpacked_left -= size;
        Ok(size)
    }

    fn unpack_zstd(&mut self, packed: &[u8], size: u64) -> Result<Vec<u8>, String> {
        use std::io::Read;
        let (size, mut unpacked) = (self.reserve(size)?, Vec::new());
        let decoder = ruzstd::decoding::StreamingDecoder::new(packed)
            .map_err(|_| damaged("a zstd frame is not valid"))?;
        decoder
            .take(size as u64)
            .read_to_end(&mut unpacked)
            .map_err(|_| damaged("a zstd frame is not valid"))?;
        Ok(unpacked)
    }
}

fn code_object(file: &ElfFile64<'_, Endianness>) -> Result<Image, String> {
    const METADATA_NOTE: u32 = 32;
    let endian = file.endian();
    let mut image = Image::default();
    for section in file.elf_header().section_headers(endian, file.data()).map_err(damaged)? {
        let Some(mut notes) = section.notes(endian, file.data()).map_err(damaged)? else { continue };
        while let Some(note) = notes.next().map_err(damaged)? {
            if note.name() == b"AMDGPU" && note.n_type(endian).0 == METADATA_NOTE {
                let tree = rmpv::decode::read_value_with_max_depth(&mut note.desc(), limits::NESTING)
                    .map_err(damaged)?;
                let Image { gpu, routines, .. } = metadata::image(&tree).map_err(damaged)?;
                image.routines.extend(routines);
                image.gpu = gpu;
            }
        }
    }
    Ok(image)
}
