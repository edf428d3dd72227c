//! Passing modes on NVPTX.

use super::{Classifier, Mode};
use crate::model::source::TypeId;

impl Classifier<'_> {
    pub(super) fn nvptx_parameter(&self, ty: TypeId, is_kernel: bool) -> Mode {
        if !self.is_aggregate(ty) {
            Mode::Direct
        } else if self.layouts[ty].facts.is_non_trivial && !is_kernel && self.dialect.is_nvcc_device() {
            Mode::Address(
                0,
                "Copying it runs code, so nvcc passes the address of a copy. clang passes the bytes.",
            )
        } else {
            Mode::InMemory {
                by_reference: false,
                space: 0,
                words: "Its bytes are copied into parameter space (byval).",
            }
        }
    }

    pub(super) fn nvptx_result(&self, ty: TypeId) -> Mode {
        match self.layouts[ty].facts.is_non_trivial {
            true => Mode::Address(
                0,
                "Copying it runs code, so it is stored through a hidden first argument (sret).",
            ),
            false => Mode::Direct,
        }
    }
}
