//! Fixes in Rust, for cudarc, cust, ocl and opencl3.

use super::{Fault, Fix, is_float};
use crate::base::diagnostics::excerpt;
use crate::model::launch::TypingKind;
use crate::model::shape::Class;
use crate::tools::judge::Problem;
use crate::tools::judge::spelling::Vocabulary;

pub(super) fn fix(fault: &Fault<'_>) -> Option<Fix> {
    let Fault { argument, kernel, places, .. } = *fault;
    let text = excerpt(&argument.text);
    let is_reference_to_reference = matches!(fault.problem, Problem::WrapperAddress | Problem::HostMemory)
        || (fault.host.class() == Some(Class::Pointer) && kernel.class() != Some(Class::Pointer));
    if is_reference_to_reference && let Some(reference) = text.strip_prefix('&') {
        return Some(Fix::words(format!("If `{reference}` is a reference already, pass it without `&`.")));
    }
    if !fault.is_of_number_types() {
        return None;
    }
    let wanted = Vocabulary::Rust.spell(&kernel.shape)?;
    // `as` gives no `bool`, and the 16-bit floats are no primitives.
    if matches!(wanted, "bool" | "f16" | "bf16") {
        return None;
    }
    let typing = argument.typing.as_ref()?;
    let old = places.text(&typing.location)?;
    match typing.kind {
        TypingKind::Cast => Fix::replacing(places, &typing.location, wanted.to_owned()),
        TypingKind::Literal if !fault.loses_fraction() => {
            Fix::replacing(places, &typing.location, with_suffix(old, wanted, is_float(kernel))?)
        }
        // Other uses of the variable would no longer compile.
        _ => Some(Fix::words(format!("Convert `{}` with `as {wanted}`.", text.trim_start_matches('&')))),
    }
}

fn with_suffix(literal: &str, suffix: &str, is_float: bool) -> Option<String> {
    let is_decimal = !["0x", "0o", "0b"].iter().any(|prefix| literal.starts_with(prefix));
    let suffix_starts: &[char] = if is_decimal { &['i', 'u', 'f'] } else { &['i', 'u'] };
    let digits = literal.split(suffix_starts).next()?;
    let is_number = digits.starts_with(|first: char| first.is_ascii_digit());
    // `2.f32` would be a field of 2.
    let zero = if digits.ends_with('.') { "0" } else { "" };
    (is_number && (is_decimal || !is_float)).then(|| format!("{digits}{zero}{suffix}"))
}
