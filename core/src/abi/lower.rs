//! The one entry to the back ends.
//!
//! It takes an IR signature and a target, and gives the [`Lowering`]: where each parameter lies, and the
//! instructions that move it in the probe. The types must have been laid out by the target's data layout.
//!
//! ```text
//! signature -adopt-> in the vendor's spelling -place-> offsets, diagnostics -plan-> pieces, accesses
//! ```
//!
//! Only [`adopt`] adds types, so that many functions can then be lowered side by side.

use super::plan::{Approximation, Lowering};
use super::rules::{Rule, Rules};
use super::{amdgpu, nvptx};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::options::Depth;
use crate::base::target::Target;
use crate::model::ir::{Param, Passing, Signature, Types};

/// Adopts one signature, and lowers it in full.
pub(crate) fn lower(types: &mut Types, target: &Target, signature: &mut Signature) -> Lowering {
    lower_by(Rules::of(target.llvm), types, target, signature)
}

/// Like [`lower`], under rules that need not be those of any one release.
pub(crate) fn lower_by(
    rules: Rules,
    types: &mut Types,
    target: &Target,
    signature: &mut Signature,
) -> Lowering {
    adopt(rules, types, target, signature);
    BackEnd::new(rules, types, target, Depth::Instructions).lower(signature)
}

/// Respells a kernel's in-memory parameters the way the target's vendor writes them, and adds the types that lowering
/// the signature needs.
pub(crate) fn adopt(rules: Rules, types: &mut Types, target: &Target, signature: &mut Signature) {
    if target.gpu.is_nvidia() {
        nvptx::adopt(types, signature);
    } else {
        amdgpu::adopt(types, rules, signature);
    }
}

/// Lowers signatures that have been adopted, and plans equal parameters once.
pub(crate) struct BackEnd<'a> {
    rules: Rules,
    types: &'a Types,
    target: &'a Target,
    depth: Depth,
    nvptx_plans: nvptx::Plans,
    amdgpu_pieces: amdgpu::KernelPieces,
}

impl<'a> BackEnd<'a> {
    pub fn new(rules: Rules, types: &'a Types, target: &'a Target, depth: Depth) -> Self {
        Self {
            rules,
            types,
            target,
            depth,
            nvptx_plans: nvptx::Plans::default(),
            amdgpu_pieces: amdgpu::KernelPieces::default(),
        }
    }

    pub fn lower(&mut self, signature: &Signature) -> Lowering {
        let Self { rules, types, target, depth, .. } = *self;
        let mut lowering = if target.gpu.is_nvidia() {
            nvptx::lower(types, target, rules, depth, signature, &mut self.nvptx_plans)
        } else {
            amdgpu::lower(types, target, rules, depth, signature, &mut self.amdgpu_pieces)
        };
        if signature.is_kernel && (signature.result.is_some() || signature.variadic.is_some()) {
            let message = "a kernel returns void and takes a fixed list of arguments";
            lowering.diagnostics.push(Diagnostic::error(Code::BadKernel, signature.span, message));
        }
        for param in signature.params.iter().chain(&signature.result) {
            if let Some(keyword) = unsupported_keyword(types, rules, param) {
                let message =
                    format!("this release has no `{keyword}`, so its llc cannot compile the signature");
                lowering.diagnostics.push(Diagnostic::warning(Code::TooNew, param.span, message));
                lowering.approximations.add(Approximation::Unreadable);
                break;
            }
        }
        lowering
    }
}

/// A word in the parameter's IR that is newer than the release.
fn unsupported_keyword(types: &Types, rules: Rules, param: &Param) -> Option<&'static str> {
    if !rules.has(Rule::ByRef) && matches!(param.passing, Passing::ByRef(_)) {
        Some("byref")
    } else if !rules.has(Rule::Bfloat) && types.holds_bfloat(param.value_type()) {
        Some("bfloat")
    } else {
        None
    }
}
