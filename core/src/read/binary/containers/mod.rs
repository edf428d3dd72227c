//! Walks from a file down through its containers, and gathers an image from each piece of GPU code.
//!
//! ```text
//! archive -> host object -> section -> fatbin, bundle or offload binary -> cubin, code object or PTX
//! ```

mod bundle;
mod bytes;
mod code_object;
mod cubin;
mod debug;
mod fatbin;
mod symbols;

use std::io::Read;

use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

use super::Members;
use super::error::{BinaryError, Result};
use super::magic::Kind;
use crate::base::limits;
use crate::read::compiled::{Image, ptx};
use bytes::{Bytes, Coverage};

/// The place of `e_machine` in an ELF header, and its values `EM_CUDA` and `EM_AMDGPU`.
const ELF_MACHINE_OFFSET: u64 = 18;
const CUDA_MACHINE: u16 = 190;
const AMDGPU_MACHINE: u16 = 224;

/// How the host's sections with GPU code start. A Windows program cuts their names to eight characters.
const GPU_SECTIONS: [&str; 5] = [".nv_fatb", "__nv_rel", ".hip_fat", "__CLANG_OFFLOAD", ".llvm.of"];

/// The images that hold functions. There is at least one.
pub(super) fn images(data: &[u8], members: Members<'_>) -> Result<Vec<Image>> {
    let mut walker = Walker {
        images: Vec::new(),
        members,
        unpacked_left: limits::UNPACKED_BYTES,
        has_bitcode: false,
        depth: 0,
    };
    walker.visit(Bytes(data))?;
    walker.images.retain(|image| !image.routines.is_empty());
    if walker.images.is_empty() {
        return Err(if walker.has_bitcode { BinaryError::OnlyBitcode } else { BinaryError::NoKernel });
    }
    Ok(walker.images)
}

struct Walker<'a> {
    images: Vec<Image>,
    members: Members<'a>,
    unpacked_left: usize,
    has_bitcode: bool,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Compression {
    Lz4Block,
    Zlib,
    Zstd,
}

impl Walker<'_> {
    /// What is of no known kind, such as a bundle's empty entry for the host, holds no kernel.
    fn visit(&mut self, data: Bytes<'_>) -> Result<()> {
        if self.depth > limits::CONTAINER_DEPTH {
            return Err(BinaryError::TooDeep);
        }
        self.depth += 1;
        match Kind::of(data.0) {
            Some(Kind::Bitcode) => self.has_bitcode = true,
            Some(Kind::Fatbin) => self.fatbins(data)?,
            Some(Kind::Bundle | Kind::CompressedBundle | Kind::OffloadBinary) => self.bundles(data)?,
            Some(Kind::Archive) => self.archive(data)?,
            Some(Kind::Elf) => match data.u16(ELF_MACHINE_OFFSET)? {
                machine @ (CUDA_MACHINE | AMDGPU_MACHINE) => self.gpu_object(data, machine)?,
                _ => self.host_object(data)?,
            },
            Some(Kind::Coff) => self.host_object(data)?,
            None if looks_like_ptx(data) => self.ptx(data)?,
            None => {}
        }
        self.depth -= 1;
        Ok(())
    }

    fn gpu_object(&mut self, data: Bytes<'_>, machine: u16) -> Result<()> {
        let file = ElfFile64::parse(data.0)?;
        let mut images =
            if machine == CUDA_MACHINE { vec![cubin::read(&file)?] } else { code_object::read(&file)? };
        self.describe(&file, &mut images);
        if let Some(image) = images.first_mut() {
            image.variables = symbols::variables(&file);
        }
        self.images.append(&mut images);
        Ok(())
    }

    fn archive(&mut self, data: Bytes<'_>) -> Result<()> {
        for member in ArchiveFile::parse(data.0)?.members() {
            let member = member?;
            if member.is_thin() {
                let path = String::from_utf8_lossy(member.name());
                let content =
                    (self.members)(&path).ok_or_else(|| BinaryError::MissingMember(path.into_owned()))?;
                self.reserve(content.len() as u64)?;
                self.visit(Bytes(&content))?;
            } else {
                self.visit(Bytes(member.data(data.0)?))?;
            }
        }
        Ok(())
    }

    fn host_object(&mut self, data: Bytes<'_>) -> Result<()> {
        let mut coverage = Coverage::of(data);
        for section in object::File::parse(data.0)?.sections() {
            let name = section.name().unwrap_or_default();
            if GPU_SECTIONS.iter().any(|start| name.starts_with(start)) {
                self.visit(coverage.add(Bytes(section.data()?))?)?;
            }
        }
        Ok(())
    }

    fn ptx(&mut self, data: Bytes<'_>) -> Result<()> {
        let parsed = ptx::parse(String::from_utf8_lossy(data.0).trim_end_matches('\0'));
        if let Some(error) = parsed.diagnostics.into_iter().next() {
            return Err(BinaryError::Ptx(error.message));
        }
        for mut image in parsed.images {
            // Beside kernels, PTX does not say whether its device functions are there to be linked.
            if image.routines.iter().any(|routine| !routine.is_device) {
                image.routines.retain(|routine| !routine.is_device);
            }
            self.images.push(image);
        }
        Ok(())
    }

    /// Checks that `size` more bytes may be unpacked.
    fn reserve(&mut self, size: u64) -> Result<usize> {
        let size = usize::try_from(size).map_err(|_| BinaryError::UnpacksTooLarge)?;
        if size > self.unpacked_left.min(limits::INPUT_BYTES) {
            return Err(BinaryError::UnpacksTooLarge);
        }
        self.unpacked_left -= size;
        Ok(size)
    }

    /// `size` is what the container says that it unpacks to. No more is taken.
    fn unpack(&mut self, method: Compression, packed: Bytes<'_>, size: u64) -> Result<Vec<u8>> {
        let limit = self.reserve(size)?;
        match method {
            Compression::Lz4Block => {
                lz4_flex::block::decompress(packed.0, limit).map_err(|_| BinaryError::Compression("LZ4"))
            }
            Compression::Zlib => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed.0, limit)
                .map_err(|_| BinaryError::Compression("zlib")),
            Compression::Zstd => {
                let decoder = ruzstd::decoding::StreamingDecoder::new(packed.0)
                    .map_err(|_| BinaryError::Compression("zstd"))?;
                let mut unpacked = Vec::new();
                decoder
                    .take(size)
                    .read_to_end(&mut unpacked)
                    .map_err(|_| BinaryError::Compression("zstd"))?;
                Ok(unpacked)
            }
        }
    }
}

/// PTX has no signature, but after its opening comments come `.version` and `.target`.
fn looks_like_ptx(data: Bytes<'_>) -> bool {
    let opening = &data.0[..data.0.len().min(4096)];
    [".version", ".target"]
        .iter()
        .all(|directive| memchr::memmem::find(opening, directive.as_bytes()).is_some())
}
