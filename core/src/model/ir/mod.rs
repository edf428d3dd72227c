//! LLVM types and function signatures: what every front end produces and both back ends read.

mod signature;
mod spelling;
mod types;

pub(crate) use signature::{Extend, Origin, OutUse, Param, Passing, Signature};
pub(crate) use types::{Float, Ty, Type, Types};

/// A name as LLVM prints it after `%` or `@`.
pub(crate) fn quote(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte);
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    if !name.is_empty() && name.bytes().all(is_plain) && (is_number || !name.as_bytes()[0].is_ascii_digit()) {
        return name.to_owned();
    }
    format!("\"{}\"", escape(name))
}

/// Text as LLVM prints it between quotes.
pub(crate) fn escape(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}
