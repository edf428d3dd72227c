//! Ruff's parser looks up the name in a Python `"\N{...}"` escape. The real crate's table is three quarters
//! of that parser's size in wasm, and no launch depends on which character such an escape means.

/// The replacement character, whatever the name.
pub fn character(_name: &str) -> Option<char> {
    Some(char::REPLACEMENT_CHARACTER)
}
