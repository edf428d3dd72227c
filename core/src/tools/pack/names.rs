//! Turns the user's text into identifiers and comments that mean nothing else in C, C++, Rust or Python.

use rustc_hash::FxHashSet;

/// Keywords, predefined macros, and the names that the generated code itself uses.
const RESERVED: &str = "False NULL None Self True abstract alignas alignof and and_eq as asm assert async auto await \
    become bitand bitor bool box break case catch char class compl concept const const_cast consteval constexpr constinit \
    continue core crate ctypes decltype def default del delete do double dyn dynamic_cast elif else enum errno except explicit \
    export extern false final finally float fn for friend from gen global goto if impl import in inline int is lambda let \
    linux long loop macro match mod move mut mutable namespace new noexcept nonlocal not not_eq nullptr offsetof operator or \
    or_eq override pass priv private protected pub public raise ref register reinterpret_cast requires restrict return self \
    short signed sizeof static static_assert static_cast struct super switch template this thread_local throw trait true \
    try type typedef typeid typename typeof union unix unsafe unsigned unsized use using virtual void volatile wchar_t \
    where while with xor xor_eq yield u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 usize \
    co_await co_return co_yield contract_assert typeof_unqual unreachable numpy NDEBUG";

/// Longer names are cut, and then told apart by a number.
const LONGEST_NAME: usize = 96;

fn is_reserved(name: &str) -> bool {
    name.ends_with("_t")
        || is_stdint_macro(name)
        || RESERVED.split_ascii_whitespace().any(|word| word == name)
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
    /// A fresh identifier that resembles `name`. `prefix` goes before one that starts with no letter.
    pub fn fresh(&mut self, name: &str, prefix: &str) -> String {
        let words = name.split(|character: char| !character.is_ascii_alphanumeric());
        let mut identifier = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        identifier.truncate(LONGEST_NAME);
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
