//! Where ptxas puts a kernel's parameters in the constant bank. PTX itself holds no offsets.

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::units::Align;

/// What fits before the parameters move to the large form, which needs sm_70 and PTX 8.1.
const SMALL_LIMIT: u64 = 4352;
const LARGE_LIMIT: u64 = 32764;
/// nvcc's own check before sm_70 is stricter than ptxas's.
const NVCC_SMALL_LIMIT: u64 = 4096;

/// The offset of each `(size, align)`, and the end of the last.
pub(crate) fn place(sm: u32, params: &[(u64, Align)]) -> (Vec<u64>, u64) {
    // ptxas aligns the bank address on these GPUs, and the offset on the others.
    let base = match sm {
        70..=89 if packed_size(params) <= SMALL_LIMIT => 0x160,
        90 => 0x210,
        _ => 0,
    };
    let mut end = base;
    let place_one = |&(size, align): &(u64, Align)| {
        end = align.align_up(end) + size;
        end - size - base
    };
    (params.iter().map(place_one).collect(), end - base)
}

/// How many of these leading parameters have the same offset whatever follows them.
pub(crate) fn settled(sm: u32, params: &[(u64, Align)]) -> usize {
    let with_large_tail = place(sm, &[params, &[(SMALL_LIMIT + 1, Align::ONE)]].concat()).0;
    place(sm, params).0.iter().zip(with_large_tail).take_while(|(alone, followed)| *alone == followed).count()
}

/// The size that the limits apply to: before any padding for the bank address.
fn packed_size(params: &[(u64, Align)]) -> u64 {
    params.iter().fold(0, |end, &(size, align)| align.align_up(end) + size)
}

pub(crate) fn check_size(sm: u32, by_nvcc: bool, params: &[(u64, Align)], span: Span) -> Option<Diagnostic> {
    let size = packed_size(params);
    let limit = match sm {
        70.. => LARGE_LIMIT,
        _ if by_nvcc => NVCC_SMALL_LIMIT,
        _ => SMALL_LIMIT,
    };
    if size > limit {
        let tool = if by_nvcc { "nvcc" } else { "ptxas" };
        let message = format!("the parameters take {size} bytes, and {tool} allows {limit} on sm_{sm}");
        return Some(Diagnostic::error(Code::ParameterLimit, span, message));
    }
    let message = || {
        format!(
            "{size} bytes of parameters need PTX 8.1 (CUDA 12.1) or later; before it the limit is {SMALL_LIMIT}"
        )
    };
    (size > SMALL_LIMIT).then(|| Diagnostic::note(Code::LargeParameters, span, message()))
}
