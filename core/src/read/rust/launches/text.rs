//! Strings as far as they are known: kernels' names, and kernels' sources.

use std::sync::Arc;

use crate::base::diagnostics::Span;
use crate::model::launch::{HOLE, KernelName};
use crate::read::build_options;

/// Of the strings that one expression may be. Past this, a part of them counts as unknown.
pub(super) const MOST_ALTERNATIVES: usize = 256;
/// Of one string. A longer one is unknown, so that formatting cannot double it without end.
const LONGEST: usize = 1 << 22;

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Text {
    /// With something unknown between each and the next. There is at least one.
    parts: Vec<Arc<str>>,
    /// An unknown part is one that the function's caller gives.
    pub is_from_caller: bool,
    /// The longest literal in it.
    pub span: Span,
    /// It is the content of the file at this path.
    pub file: Option<String>,
    /// The macros that it is compiled with, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

impl Text {
    pub fn known(text: &str, span: Span) -> Self {
        Self { parts: vec![text.into()], is_from_caller: false, span, file: None, defines: Vec::new() }
    }

    pub fn unknown(is_from_caller: bool) -> Self {
        Self { parts: vec!["".into(), "".into()], is_from_caller, ..Self::known("", Span::NOWHERE) }
    }

    pub fn exact(&self) -> Option<&str> {
        if let [only] = self.parts.as_slice() { Some(only) } else { None }
    }

    /// What is known after the last unknown part.
    pub fn ending(&self) -> &str {
        self.parts.last().map_or("", |last| last)
    }

    pub fn length(&self) -> usize {
        self.parts.iter().map(|part| part.len() + 1).sum()
    }

    pub fn followed_by(&self, next: &Self) -> Self {
        let is_from_caller = self.is_from_caller || next.is_from_caller;
        if self.length() + next.length() > LONGEST {
            return Self::unknown(is_from_caller);
        }
        let mut parts = self.parts[..self.parts.len() - 1].to_vec();
        parts.push(format!("{}{}", self.ending(), next.parts[0]).into());
        parts.extend_from_slice(&next.parts[1..]);
        let longer = if next.span.range().len() > self.span.range().len() { next } else { self };
        Self { parts, is_from_caller, ..Self::known("", longer.span) }
    }

    /// None if nothing of it is known.
    pub fn kernel_name(&self) -> Option<KernelName> {
        match self.exact() {
            Some(name) => Some(KernelName::Exact(name.trim_end_matches('\0').to_owned())),
            None if self.parts.iter().all(|part| part.is_empty()) => None,
            None => Some(KernelName::Pattern(self.parts.iter().map(|part| part.to_string()).collect())),
        }
    }

    pub fn with_holes(&self) -> String {
        self.parts.join(HOLE)
    }

    /// The macros in a compiler's options, such as `-DT=float -D N=4`.
    pub fn defines_among_options(&self) -> Vec<String> {
        build_options::defines(&self.with_holes())
    }
}

/// Whether a string looks like CUDA, HIP, OpenCL or PTX with a kernel in it.
pub(super) fn holds_kernels(text: &str) -> bool {
    text.contains('(')
        && ["__global__", "__kernel", "kernel void", ".entry "].iter().any(|sign| text.contains(sign))
}

/// Every string that is one of `firsts` followed by one of `seconds`.
pub(super) fn concatenate(firsts: &[Text], seconds: &[Text]) -> Vec<Text> {
    let total = |texts: &[Text]| texts.iter().map(Text::length).sum::<usize>();
    let bytes = total(firsts)
        .saturating_mul(seconds.len())
        .saturating_add(total(seconds).saturating_mul(firsts.len()));
    let vague = [Text::unknown(seconds.iter().any(|text| text.is_from_caller))];
    let is_too_much =
        seconds.len() > 1 && (firsts.len() * seconds.len() > MOST_ALTERNATIVES || bytes > LONGEST);
    let seconds = if is_too_much { &vague } else { seconds };
    firsts.iter().flat_map(|first| seconds.iter().map(|second| first.followed_by(second))).collect()
}

/// A piece of a format string.
#[derive(PartialEq, Debug)]
pub(super) enum Piece {
    Literal(String),
    /// The argument's name or position, which is empty for the next one. `is_plain` is false with a `:` format.
    Placeholder {
        argument: String,
        is_plain: bool,
    },
}

pub(super) fn format_pieces(format: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut literal = String::new();
    let mut characters = format.chars().peekable();
    while let Some(character) = characters.next() {
        let is_doubled = matches!(character, '{' | '}') && characters.next_if_eq(&character).is_some();
        if character != '{' || is_doubled {
            literal.push(character);
            continue;
        }
        let inside: String = characters.by_ref().take_while(|&character| character != '}').collect();
        let argument = inside.split(':').next().unwrap_or_default().trim().to_owned();
        pieces.push(Piece::Literal(std::mem::take(&mut literal)));
        pieces.push(Piece::Placeholder { argument, is_plain: !inside.contains(':') });
    }
    pieces.push(Piece::Literal(literal));
    pieces
}
