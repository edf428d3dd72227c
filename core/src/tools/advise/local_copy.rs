//! A kernel's struct that nvcc copies out of the constant bank, and what in the body makes it do so.

use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::options::Compiler;
use crate::base::target::Target;
use crate::base::units::plural;
use crate::model::body::{CopyNeed, FrameUseKind};
use crate::model::ir::Origin;
use crate::model::unit::Kind;
use crate::report::Function;

/// nvcc reads a larger struct in place, even at an index. Measured: `advice indexed_128` and `indexed_132`.
const MAX_BYTES_COPIED_FOR_READING: u64 = 128;
/// `__grid_constant__` needs `cvta.param`. CUDA C++ Programming Guide, "__grid_constant__".
const FIRST_SM_WITH_GRID_CONSTANT: u32 = 70;

pub(super) fn notes(kernel: &Function, target: &Target) -> Vec<Diagnostic> {
    let (Kind::Kernel, Some(body)) = (kernel.kind, kernel.body.as_deref()) else {
        return Vec::new();
    };
    if target.compiler != Compiler::Nvcc {
        return Vec::new();
    }
    let of_params = body.copy_needs.chunk_by(|left, right| left.param == right.param);
    of_params.filter_map(|needs| note(kernel, needs, target)).collect()
}

fn note(kernel: &Function, needs: &[CopyNeed], target: &Target) -> Option<Diagnostic> {
    let index = needs[0].param;
    let param = &kernel.params[index];
    let size = param.size?;
    let mut carriers = kernel.lowered.as_ref()?.signature.params.iter();
    let carrier = carriers.find(|carrier| carrier.origin == Origin::Param { index, offset: 0 })?;
    if carrier.grid_constant || carrier.in_memory().is_none() {
        return None;
    }
    let of_kind = |kind| needs.iter().find(|need| need.kind == kind);
    let read = if size <= MAX_BYTES_COPIED_FOR_READING { of_kind(FrameUseKind::IndexedRead) } else { None };
    let need = of_kind(FrameUseKind::IndexedWrite).or(of_kind(FrameUseKind::Escape)).or(read)?;
    let cause = match need.kind {
        FrameUseKind::IndexedRead => "it is read here at an index that is not constant",
        FrameUseKind::IndexedWrite => "it is written here at an index that is not constant",
        FrameUseKind::Escape => "its address goes to a function that is not inlined",
    };
    let name = &param.name;
    let help = if need.kind == FrameUseKind::IndexedWrite {
        "write to a local that holds only what changes, or use a constant index".to_owned()
    } else if target.gpu.sm() >= FIRST_SM_WITH_GRID_CONSTANT {
        format!(
            "if nothing writes to `{name}`, declare it `const __grid_constant__`, and it is read in place"
        )
    } else {
        format!("from sm_{FIRST_SM_WITH_GRID_CONSTANT} on, `const __grid_constant__` has it read in place")
    };
    let message = format!("nvcc makes each thread copy `{name}` ({}), because {cause}", plural(size, "byte"));
    Some(Diagnostic::note(Code::LocalCopy, need.span, message).with_help(help).concerning(&kernel.name))
}
