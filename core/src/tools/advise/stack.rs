//! A device function's struct that misses the registers, and so goes through the caller's stack.
//!
//! A compiler inlines a function whose body it sees, or picks a convention of its own for it. So this is said only
//! of one that has no body here, and is called through the ABI.

use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::target::Target;
use crate::model::ir::{Origin, Passing};
use crate::model::shape::Form;
use crate::model::unit::Kind;
use crate::report::Function;

/// R4 to R15. Measured: `advice twelve_floats` and `thirteen_floats`.
const NVIDIA_REGISTER_BYTES: u64 = 48;
const REGISTER_BYTES: u64 = 4;

/// The positions of the structs that surely go through the stack.
pub(super) fn stack_structs(function: &Function, target: &Target) -> Vec<usize> {
    let Some(lowered) = function.lowered.as_deref() else { return Vec::new() };
    if function.kind != Kind::Device || function.body.is_some() || lowered.signature.is_local {
        return Vec::new();
    }
    let mut positions = Vec::new();
    let mut taken = 0;
    for (carrier, slot) in lowered.signature.params.iter().zip(&lowered.lowering.slots) {
        let size = slot.size.next_multiple_of(REGISTER_BYTES);
        match carrier.origin {
            Origin::Param { index, .. } if target.gpu.is_nvidia() && taken + size > NVIDIA_REGISTER_BYTES => {
                positions.push(index);
            }
            Origin::AddressOf(Some(index)) if matches!(carrier.passing, Passing::ByRef(_)) => {
                positions.push(index)
            }
            _ => taken += size,
        }
    }
    positions.retain(|&index| !matches!(function.params[index].shape.form, Form::Scalar { .. }));
    positions
}

pub(super) fn notes(function: &Function, target: &Target) -> Vec<Diagnostic> {
    let room = if target.gpu.is_nvidia() { "48 bytes of registers" } else { "16 registers" };
    // Only the first: by the second, there may be no register left to win.
    let first = stack_structs(function, target).first().map(|&index| &function.params[index]);
    let note = first.filter(|param| matches!(param.shape.form, Form::Record { .. })).map(|param| {
        let message = format!(
            "`{}` does not fit in what is left of the {room} for arguments, so all of it goes through the stack",
            param.name
        );
        Diagnostic::note(Code::StackArgument, param.span, message)
            .with_help("pass its members as arguments of their own, and those that fit travel in registers")
            .concerning(&function.name)
    });
    Vec::from_iter(note)
}
