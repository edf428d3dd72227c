//! LLVM types and function signatures: what every front end produces and both back ends read.
//!
//! Types are interned in one `Types` for a unit, which lays each out by the target's data layout.

mod signature;
mod spelling;
mod types;

pub(crate) use signature::{
    BodyFacts, Extend, HiddenUse, Origin, OtherUse, OutUse, Param, Passing, Signature,
};
pub(crate) use spelling::Syntax;
pub(crate) use types::{Float, Ty, Type, Types};

/// A name as LLVM prints it after `%` or `@`.
pub(crate) fn quote(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte);
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_identifier = name.bytes().all(is_plain) && !name.starts_with(|c: char| c.is_ascii_digit());
    if !name.is_empty() && (is_number || is_identifier) {
        name.to_owned()
    } else {
        format!("\"{}\"", escape(name))
    }
}

/// Text as LLVM prints it between quotes.
pub(crate) fn escape(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}
