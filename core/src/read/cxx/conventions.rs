//! What a name suggests about a macro or a header whose text is missing.
//!
//! These are habits of programmers, not rules of the language. They decide whether a number is unknown, assumed or
//! left alone, and never what it is. `docs/accuracy.md` lists those that leave it alone.

use crate::base::text::lists;

/// The parts of a name between underscores, in lower case.
fn words(name: &str) -> Vec<String> {
    name.split('_').filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum PackingEffect {
    Sets,
    Restores,
}

/// Headers such as Windows' `pshpack1.h` and `poppack.h` exist to leave a `#pragma pack` behind them.
pub(super) fn packing_of_header(file_name: &str) -> Option<PackingEffect> {
    let name = file_name.to_ascii_lowercase();
    let stem = name.split('.').next().unwrap_or_default().replace(['_', '-'], "");
    let subject = PACKING_SUBJECTS.into_iter().find(|word| stem.contains(word))?;
    let rest = stem.replace(subject, "").replace("struct", "").replace("pragma", "");
    let verb = rest.trim_end_matches(|last: char| last.is_ascii_digit());
    let has_number = verb.len() < rest.len();
    if matches!(verb, "on" | "set")
        || (verb.is_empty() && has_number)
        || OPENING_VERBS.iter().any(|word| verb.ends_with(word))
    {
        Some(PackingEffect::Sets)
    } else if verb == "off" || CLOSING_VERBS.iter().any(|word| verb.ends_with(word)) {
        Some(PackingEffect::Restores)
    } else {
        None
    }
}

/// `PACK_BEGIN` or `PRAGMA_ALIGN_PUSH(1)` may change every struct up to its partner. A plain `ALIGNED(16)` belongs
/// to one declaration.
pub(super) fn packing_of_macro(name: &str) -> Option<PackingEffect> {
    let words = words(name);
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let speaks_of_packing = has_any(&["pack", "packed", "packing", "pushpack", "poppack"]);
    if !speaks_of_packing && !has_any(&PACKING_SUBJECTS) {
        None
    } else if has_any(&CLOSING_VERBS) || has_any(&["poppack", "off"]) {
        Some(PackingEffect::Restores)
    } else if speaks_of_packing || has_any(&OPENING_VERBS) || has_any(&["pragma", "on", "set"]) {
        Some(PackingEffect::Sets)
    } else {
        None
    }
}

/// In tokens, the most that [`lasting_effect`] looks at: `LAYOUT(push, 1);`
pub(super) const MAX_SETTING_TOKENS: usize = 7;

/// What a macro that stands alone between declarations may do to all that follow. `BEGIN_WIRE(x)`, `WIRE_ON` and
/// `LAYOUT(1)` may set something, and `END_WIRE` ends it. A namespace or a linkage is no layout, and
/// `DECLARE_FLAG(verbose)` is about its argument.
pub(super) fn lasting_effect(invocation: &[&str]) -> Option<PackingEffect> {
    let (name, arguments) = invocation.split_first()?;
    let is_setting =
        |token: &&str| matches!(*token, "(" | ")" | "," | ";" | "push" | "1" | "2" | "4" | "8" | "16");
    let words = words(name);
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    if has_any(&["namespace", "ns", "extern", "decls", "warning", "warnings", "diagnostic"]) {
        None
    } else if has_any(&CLOSING_VERBS) || has_any(&["off"]) {
        Some(PackingEffect::Restores)
    } else {
        (has_any(&OPENING_VERBS) || arguments.iter().all(is_setting)).then_some(PackingEffect::Sets)
    }
}

const PACKING_SUBJECTS: [&str; 5] = ["packing", "packed", "pack", "alignment", "align"];
const OPENING_VERBS: [&str; 5] = ["push", "psh", "begin", "start", "enable"];
const CLOSING_VERBS: [&str; 6] = ["pop", "end", "stop", "disable", "restore", "reset"];

/// What an undefined macro before a method stands for.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum MethodPrefix {
    /// It is called after a specifier, as `CUTLASS_HOST_DEVICE` is. That it is one is assumed without a warning.
    Specifier,
    /// It only hints at one, as `CUDA_CALLABLE_MEMBER` does.
    LikelySpecifier,
    /// It may as well declare members.
    Anything,
}

pub(super) fn method_prefix(name: &str, has_arguments: bool) -> MethodPrefix {
    const SPECIFIERS: &str = "host device hostdevice hd inline forceinline noinline constexpr static explicit \
        nodiscard noexcept nothrow deprecated func function callable";
    const HINTS: [&str; 11] =
        ["host", "device", "inline", "api", "export", "func", "call", "cuda", "hip", "gpu", "const"];
    let words = words(name);
    let is_specifier = |word: &String| lists(SPECIFIERS, word);
    if words.iter().any(|word| word == "virtual") {
        MethodPrefix::Anything
    } else if has_arguments {
        let takes_message = words.iter().any(|word| word == "deprecated" || word == "nodiscard");
        if takes_message { MethodPrefix::Specifier } else { MethodPrefix::Anything }
    } else if words.last().is_some_and(is_specifier) {
        MethodPrefix::Specifier
    } else if words.iter().any(|word| is_specifier(word) || HINTS.iter().any(|hint| word.contains(hint))) {
        MethodPrefix::LikelySpecifier
    } else {
        MethodPrefix::Anything
    }
}

/// `traits.h` or `vec_fwd.hpp` may specialize a template that its includer defines later.
pub(super) fn may_specialize(file_name: &str) -> bool {
    let stem = file_name.split('.').next().unwrap_or_default();
    words(stem).iter().any(|word| word == "traits" || word == "fwd" || word.starts_with("speciali"))
}

/// `WIDE`, but neither `Wide` nor `N`.
pub(super) fn is_in_capitals(name: &str) -> bool {
    name.len() > 2 && !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// `PACKED_T` or `attr_wire`. A packet is no packing.
pub(super) fn speaks_of_layout(name: &str) -> bool {
    words(name).iter().any(|word| {
        matches!(word.as_str(), "aligned" | "attr" | "attribute") || PACKING_SUBJECTS.contains(&word.as_str())
    })
}

/// `OPS` or `OPCODE_LIST` among enumerators may be a macro that lists many.
pub(super) fn may_be_list(name: &str) -> bool {
    let is_plural = |word: &str| word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us");
    is_in_capitals(name)
        && words(name).last().is_some_and(|last| is_plural(last) || last == "list" || last == "table")
}

/// `lds_float` may be a typedef with an address space, whose pointers are smaller on AMD.
pub(super) fn may_have_address_space(type_name: &str) -> bool {
    const SPACES: [&str; 8] = ["lds", "smem", "local", "private", "scratch", "addrspace", "as3", "as5"];
    words(type_name).iter().any(|word| SPACES.contains(&word.as_str()))
}

/// `VECTOR_H_` or `VECTOR_INCLUDED`. Whatever else defines it has read the same header.
pub(super) fn is_include_guard(name: &str) -> bool {
    let is_telling = |word: &String| {
        matches!(word.as_str(), "h" | "hh" | "hpp" | "hxx" | "cuh" | "cl" | "inl" | "included" | "guard")
    };
    let words = words(name);
    words.len() > 1 && (words.last().is_some_and(is_telling) || words[0] == "included")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing() {
        for name in ["PACK_BEGIN", "BEGIN_PACKED_STRUCT", "PRAGMA_ALIGN_PUSH"] {
            assert_eq!(packing_of_macro(name), Some(PackingEffect::Sets), "{name}");
        }
        for name in ["PACK_END", "PRAGMA_ALIGN_POP"] {
            assert_eq!(packing_of_macro(name), Some(PackingEffect::Restores), "{name}");
        }
        for name in ["ALIGN", "PACKET_BEGIN", "NAMESPACE_END"] {
            assert_eq!(packing_of_macro(name), None, "{name}");
        }
    }

    #[test]
    fn method_prefixes() {
        assert_eq!(method_prefix("KOKKOS_INLINE_FUNCTION", false), MethodPrefix::Specifier);
        assert_eq!(method_prefix("LIB_DEPRECATED", true), MethodPrefix::Specifier);
        assert_eq!(method_prefix("CUDA_FIELDS", false), MethodPrefix::LikelySpecifier);
        assert_eq!(method_prefix("CUDA_FIELDS", true), MethodPrefix::Anything);
        assert_eq!(method_prefix("FIELDS", false), MethodPrefix::Anything);
    }
}
