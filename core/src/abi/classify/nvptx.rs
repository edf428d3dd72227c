//! Passing modes on NVPTX (clang's `NVPTXABIInfo`). Kernels and device functions share them.

use super::Classifier;
use super::mode::{Indirect, Memory, Mode};
use crate::model::source::TypeId;

const GENERIC: u32 = 0;

impl Classifier<'_> {
    /// `classifyArgumentType`, which copies even a class whose copying runs code. nvcc does so only for a kernel
    /// (measured with `__half2`).
    pub(super) fn nvptx_parameter(&self, ty: TypeId, is_kernel: bool) -> Mode {
        if !self.is_aggregate(ty) {
            Mode::Direct
        } else if self.layouts[ty].facts.is_non_trivial && !is_kernel && self.dialect.is_nvcc_device() {
            Mode::Address { space: GENERIC, why: Indirect::NonTrivialUnderNvcc }
        } else {
            Mode::InMemory(Memory::ParameterSpace)
        }
    }

    /// `classifyReturnType`, after `ItaniumCXXABI::classifyReturnType`.
    pub(super) fn nvptx_result(&self, ty: TypeId) -> Mode {
        if self.layouts[ty].facts.is_non_trivial {
            Mode::Address { space: GENERIC, why: Indirect::NonTrivialResult }
        } else {
            Mode::Direct
        }
    }
}
