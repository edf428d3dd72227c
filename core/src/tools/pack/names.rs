//! Turns the user's text into identifiers and comments that mean nothing else in C, C++, Rust or Python.

use rustc_hash::FxHashSet;

const RESERVED: &str = "False NULL None Self True abstract alignas alignof and and_eq as asm assert async auto await \
    become bitand bitor bool box break case catch char class compl concept const const_cast consteval constexpr constinit \
    continue core crate ctypes decltype def default del delete do double dyn dynamic_cast elif else enum errno except explicit \
    export extern false final finally float fn for friend from gen global goto if impl import in inline int is lambda let \
    linux long loop macro match mod move mut mutable namespace new noexcept nonlocal not not_eq nullptr offsetof operator or \
    or_eq override pass priv private protected pub public raise ref register reinterpret_cast requires restrict return self \
    short signed sizeof static static_assert static_cast struct super switch template this thread_local throw trait true \
    try type typedef typeid typename typeof union unix unsafe unsigned unsized use using virtual void volatile wchar_t \
    where while with xor xor_eq yield u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 usize";

/// The identifiers of one scope.
#[derive(Default)]
pub(super) struct Scope {
    taken: FxHashSet<String>,
}

impl Scope {
    /// A fresh identifier that resembles `name`. `prefix` goes before one that starts badly.
    pub fn fresh(&mut self, name: &str, prefix: &str) -> String {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem: String = words.collect::<Vec<_>>().join("_").chars().take(96).collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert_str(0, prefix);
        }
        if stem.ends_with("_t") || RESERVED.split_ascii_whitespace().any(|word| word == stem) {
            stem.push('_');
        }
        let mut candidate = stem.clone();
        // Constants are written in capitals, so case cannot tell two names apart.
        while !self.taken.insert(candidate.to_ascii_lowercase()) {
            candidate = format!("{stem}_{}", self.taken.len() + candidate.len() - stem.len());
            stem.clone_from(&candidate);
        }
        candidate
    }
}

/// Text that stays within a line comment: no line break, no backslash and no trigraph that makes one.
pub(super) fn comment(text: &str) -> String {
    text.chars().map(|c| if (' '..='~').contains(&c) && c != '\\' && c != '?' { c } else { '_' }).collect()
}
