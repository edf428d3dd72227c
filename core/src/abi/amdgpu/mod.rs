//! The AMDGPU back end: the kernarg segment and its loads, and the registers of device functions.
//!
//! It takes an IR signature. For a kernel it gives the segment (`kernel`, `hidden`, `preload`) and the probe's
//! loads from it (`loads`). For a device function it gives each part's register or stack slot (`registers`), and
//! what out-argument rewriting would return (`out_arguments`).

pub(crate) mod chip;
mod device_function;
pub(crate) mod hidden;
mod kernel;
mod load;
mod loads;
mod merge;
mod out_arguments;
mod parts;
mod preload;
mod registers;
mod select;
mod vectorize;

use crate::abi::plan::Lowering;
use crate::abi::rules::Rules;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::options::Depth;
use crate::base::target::{Arch, Target};
use crate::model::ir::{Passing, Signature, Type, Types};
pub(super) use kernel::KernelPieces;

/// The numbers of LLVM's `AMDGPUAS`.
mod address_space {
    pub const REGION: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
}

/// Adds the types that lowering needs. In an AMD kernel `byval` is no way to pass anything, but it is
/// what IR written for NVIDIA says.
pub(super) fn adopt(types: &mut Types, rules: Rules, signature: &mut Signature) {
    if !signature.is_kernel {
        device_function::add_types(types, rules, signature);
        return;
    }
    for param in &mut signature.params {
        if let Some(ty) = param.in_memory() {
            param.ty = types.add(Type::Pointer(address_space::CONSTANT));
            param.passing = Passing::ByRef(ty);
        }
    }
}

#[inline(never)]
pub(super) fn lower(
    types: &Types,
    target: &Target,
    rules: Rules,
    depth: Depth,
    signature: &Signature,
    known_pieces: &mut KernelPieces,
) -> Lowering {
    if signature.is_kernel {
        kernel::lower(types, target, rules, depth, signature, known_pieces)
    } else if target.gpu.arch == Arch::R600 {
        let message = "R600 has no calls, so only kernels have arguments";
        let error = Diagnostic::error(Code::Unsupported, signature.span, message);
        Lowering { diagnostics: vec![error], ..Lowering::default() }
    } else {
        device_function::lower(types, target, rules, signature)
    }
}
