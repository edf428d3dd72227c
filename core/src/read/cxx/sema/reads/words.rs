//! Questions about a body's tokens that need no lookup.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::limits;
use crate::base::text::lists;
use crate::read::cxx::syntax::FunctionType;
use crate::read::cxx::token::{Symbol, Token, TokenKind};

/// After these an operand starts, so they end none.
const OPERATOR_WORDS: [&str; 8] = ["return", "else", "do", "case", "throw", "new", "delete", "co_return"];

/// What differs between the threads of a launch.
const THREAD_WORDS: [&str; 6] =
    ["threadIdx", "blockIdx", "get_global_id", "get_local_id", "get_group_id", "hipThreadIdx_x"];

/// The words that need no declaration, besides those that start like one of `BUILT_IN_PREFIXES`.
const BUILT_IN_WORDS: &str = "alignas alignof asm auto bool break case char class const const_cast constexpr continue \
    decltype default do double else enum extern false float for goto if inline int long nullptr operator register \
    reinterpret_cast restrict return short signed sizeof static static_assert static_cast struct switch template this \
    true typedef typename union unsigned using void volatile while global local constant private half \
    threadIdx blockIdx blockDim gridDim warpSize printf assert memcpy memset barrier mem_fence NULL INFINITY NAN \
    abs min max clamp mad mix select dot cross length normalize mul24 mad24 std";
/// Of `<math.h>`, each with or without an `f` after it.
const MATH_WORDS: &str = "sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 \
    sinh cosh tanh sincos erf erfc fabs fmin fmax fma fmod floor ceil round rint trunc copysign hypot isnan isinf";
const BUILT_IN_PREFIXES: [&str; 12] = [
    "__", "atomic", "make_", "get_", "native_", "convert_", "as_", "vload", "vstore", "CLK_", "FLT_", "INT_",
];

/// For each of the names, where it stands among the tokens.
pub(super) fn positions<'a: 't, 't>(
    tokens: &[Token<'a>],
    names: impl Iterator<Item = &'t Token<'a>>,
) -> FxHashMap<Symbol<'a>, Vec<usize>> {
    let mut found: FxHashMap<Symbol<'a>, Vec<usize>> = names.map(|name| (name.symbol, Vec::new())).collect();
    for (position, token) in tokens.iter().enumerate() {
        if let Some(positions) = found.get_mut(&token.symbol) {
            positions.push(position);
        }
    }
    found.retain(|_, positions| !positions.is_empty());
    found
}

pub(super) fn is_operand_end(token: Token<'_>) -> bool {
    match token.kind() {
        TokenKind::Word => !OPERATOR_WORDS.contains(&token.text()),
        TokenKind::Punctuator => token.is("]"),
        _ => true,
    }
}

/// How a token changes the depth of brackets.
pub(super) fn nesting(token: &Token<'_>) -> i32 {
    i32::from(matches!(token.text(), "(" | "[" | "{")) - i32::from(matches!(token.text(), ")" | "]" | "}"))
}

/// The position of the bracket that closes the one at `open`, if that is near.
pub(super) fn closer(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).take(limits::BRACKET_TOKENS).find(|&position| {
        depth += nesting(&tokens[position]);
        depth == 0
    })
}

/// The position of the bracket that the one at `close` closes, if that is near.
pub(super) fn opener(tokens: &[Token<'_>], close: usize) -> Option<usize> {
    let mut depth = 0;
    (0..=close).rev().take(limits::BRACKET_TOKENS).find(|&position| {
        depth += nesting(&tokens[position]);
        depth == 0
    })
}

/// Whether a body has a word that nothing declares, and that may be a macro. In a text that lacks no header it must
/// also look like one, since a pasted kernel often calls functions that were not pasted with it.
pub(super) fn may_hold_macro(
    body: &[Token<'_>],
    signature: &[&[Token<'_>]],
    declared: &FxHashSet<&str>,
    lacks_header: bool,
) -> bool {
    let mut known: FxHashSet<&str> = FxHashSet::default();
    let mut unknown = Vec::new();
    for (position, token) in body.iter().enumerate().skip(1).filter(|(_, token)| token.is_word()) {
        let word = token.text();
        if (!lacks_header && word.bytes().any(|byte| byte.is_ascii_lowercase())) || declared.contains(word) {
            continue;
        }
        let previous = body[position - 1];
        let next = body.get(position + 1).map_or("", |next| next.text());
        let follows_type = previous.is_word() && is_operand_end(previous) && !previous.is("const");
        let is_declared_here = (follows_type && next != "(")
            || (matches!(previous.text(), "*" | "&" | ">" | ",") && next == "=");
        // One that another name follows is a type, which names no parameter.
        let is_type = body.get(position + 1).is_some_and(|next| next.is_word()) || next == "::";
        if is_declared_here {
            known.insert(word);
        } else if !matches!(previous.text(), "." | "->" | "::") && !is_type {
            unknown.push(word);
        }
    }
    if unknown.is_empty() {
        return false;
    }
    known.extend(signature.iter().flat_map(|tokens| tokens.iter()).map(|token| token.text()));
    known.extend(BUILT_IN_WORDS.split(' ').chain(MATH_WORDS.split(' ')));
    unknown.into_iter().any(|word| {
        let is_math = word.strip_suffix('f').is_some_and(|stem| lists(MATH_WORDS, stem));
        !known.contains(word) && !is_math && !BUILT_IN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
    })
}

/// Whether an index surely is no constant, even once loops are unrolled: it rests on the thread, or on an argument
/// of the kernel, directly or through the local that it names. `kernel` is none in a helper.
pub(super) fn varies_at_run_time(
    tokens: &[Token<'_>],
    index: Range<usize>,
    kernel: Option<&FunctionType<'_>>,
) -> bool {
    let is_argument = |token: &Token<'_>| {
        let parameters = kernel.map_or(&[][..], |kernel| kernel.parameters);
        parameters.iter().any(|parameter| parameter.name.is_some_and(|name| name.symbol == token.symbol))
    };
    let varies = |part: &[Token<'_>]| {
        let is_unevaluated = part.iter().any(|token| token.is("sizeof"));
        !is_unevaluated && part.iter().any(|token| THREAD_WORDS.contains(&token.text()) || is_argument(token))
    };
    let start = index.start.saturating_sub(limits::BRACKET_TOKENS);
    let earlier = &tokens[start..index.start];
    // The nearest statement that sets the local, or bounds it as a loop's counter. `i < 4 && i < n` still unrolls.
    let local_varies = |local: &Token<'_>| {
        let is_set =
            |pair: &[Token<'_>]| pair[0].symbol == local.symbol && (pair[1].is("=") || pair[1].is("<"));
        let Some(position) = earlier.windows(2).rposition(is_set) else { return false };
        let rest = &earlier[position + 2..];
        let Some(length) = rest.iter().position(|token| token.is(";") || token.is("{")) else { return false };
        let is_bound = earlier[position + 1].is("<");
        let is_loop_test = position > 0 && earlier[position - 1].is(";");
        (!is_bound || is_loop_test)
            && !rest[..length].iter().any(|token| token.is("&&"))
            && varies(&rest[..length])
    };
    let index = &tokens[index];
    varies(index) || index.iter().filter(|token| token.is_word()).any(local_varies)
}
