//! Turns the user's text into identifiers and comments that mean nothing else in the host's language.
//!
//! A record or a constant gets one name for all languages. A member keeps its own wherever the language allows that.

use rustc_hash::FxHashSet;

use super::HostLanguage;
use crate::base::text::lists;

/// Keywords and predefined macros of C and C++, and those of the headers that the generated code includes.
const OF_C: &str = "NDEBUG NULL alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t \
    char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    contract_assert decltype default delete do double dynamic_cast else enum errno explicit export extern false float for \
    friend goto if inline int int16_t int32_t int64_t int8_t linux long mutable namespace new noexcept not not_eq nullptr \
    offsetof operator or or_eq private protected public register reinterpret_cast requires restrict return short signed \
    sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual uint16_t uint32_t uint64_t uint8_t union unix unreachable unsigned using virtual void volatile \
    wchar_t while xor xor_eq";
const OF_RUST: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for \
    gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof \
    unsafe unsized use virtual where while yield";
/// Rust has no raw form of these.
const OF_RUST_PATHS: &str = "Self _ crate self super";
const OF_PYTHON: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";
/// The types and modules that the generated code names.
const OF_OUTPUT: &str = "core ctypes f32 f64 i16 i32 i64 i8 numpy u16 u32 u64 u8 usize";

/// Longer names are cut, and then told apart by a number.
const MAX_NAME_BYTES: usize = 96;

fn is_reserved(name: &str) -> bool {
    name.ends_with("_t")
        || is_stdint_macro(name)
        || [OF_C, OF_RUST, OF_RUST_PATHS, OF_PYTHON, OF_OUTPUT].iter().any(|names| lists(names, name))
}

/// Whether a member may have this very name in `language`.
pub(super) fn is_allowed(name: &str, language: HostLanguage) -> bool {
    let is_identifier = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name
            .chars()
            .all(|character| character.is_alphabetic() || character.is_ascii_digit() || character == '_');
    // Compilers' macros are called so, as `__linux__` is, and ctypes' own attributes, as `_fields_`.
    let is_wrapped = name.starts_with('_') && name.ends_with('_');
    is_identifier
        && match language {
            HostLanguage::C => {
                let is_compilers = is_wrapped
                    || name.strip_prefix('_').is_some_and(|rest| !rest.contains(char::is_lowercase));
                !lists(OF_C, name) && !is_stdint_macro(name) && !is_compilers
            }
            HostLanguage::Rust => !lists(OF_RUST_PATHS, name),
            HostLanguage::Python => !lists(OF_PYTHON, name) && !is_wrapped && name != "_objects",
            HostLanguage::NumPy => true,
        }
}

/// How Rust writes a member's name.
pub(super) fn in_rust(name: &str) -> String {
    if lists(OF_RUST, name) { format!("r#{name}") } else { name.to_owned() }
}

/// The limits that `<stdint.h>` defines, such as `SIZE_MAX` and `UINT_FAST8_WIDTH`: C17 7.20.2 and 7.20.3.
fn is_stdint_macro(name: &str) -> bool {
    let types = ["INT", "UINT", "PTRDIFF_", "SIG_ATOMIC_", "SIZE_", "RSIZE_", "WCHAR_", "WINT_"];
    let limits = ["_MIN", "_MAX", "_WIDTH"];
    types.iter().any(|prefix| name.starts_with(prefix)) && limits.iter().any(|suffix| name.ends_with(suffix))
}

/// The identifiers of one scope.
#[derive(Default)]
pub(super) struct Scope {
    /// In lower case: constants are written in capitals, so case cannot tell two names apart.
    taken: FxHashSet<String>,
}

impl Scope {
    /// Keeps later identifiers apart from this one.
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_ascii_lowercase());
    }

    /// A fresh identifier that resembles `name`. `prefix` goes before one that starts with no letter.
    pub fn fresh(&mut self, name: &str, prefix: &str) -> String {
        let words = name.split(|character: char| !character.is_ascii_alphanumeric());
        let mut identifier = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        identifier.truncate(MAX_NAME_BYTES);
        if !identifier.starts_with(|first: char| first.is_ascii_alphabetic()) {
            identifier.insert_str(0, prefix);
        }
        if is_reserved(&identifier) {
            identifier.push('_');
        }
        while !self.taken.insert(identifier.to_ascii_lowercase()) {
            identifier = format!("{identifier}_{}", self.taken.len());
        }
        identifier
    }
}

/// Text that stays within a line comment: no line break, no backslash and no trigraph that makes one.
pub(super) fn comment(text: &str) -> String {
    let is_safe = |character| (' '..='~').contains(&character) && !matches!(character, '\\' | '?');
    text.chars().map(|character| if is_safe(character) { character } else { '_' }).collect()
}
