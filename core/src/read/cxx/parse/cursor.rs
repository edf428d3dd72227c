//! Moving through the tokens: brackets, skipping, and reading a stretch again.

use super::Parser;
use super::names::ScopeId;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::read::cxx::expression::Evaluator;
use crate::read::cxx::old_token::{self as token, Kind, Token};

/// Words whose parentheses are not a function's parameters.
pub(super) const WITH_OPERAND: [&str; 16] = [
    "__attribute__",
    "__attribute",
    "__declspec",
    "alignas",
    "_Alignas",
    "decltype",
    "sizeof",
    "alignof",
    "noexcept",
    "explicit",
    "__launch_bounds__",
    "__cluster_dims__",
    "__maxnreg__",
    "requires",
    "typeof",
    "__typeof__",
];

/// What a declaration looks like before any name in it is looked up.
#[derive(Clone, Copy, Default)]
pub(super) struct Glance {
    pub end: usize,
    /// The `(` of a function's parameters.
    pub parameters: Option<usize>,
    pub is_kernel: bool,
    pub is_device: bool,
}

impl<'a> Parser<'a> {
    /// Adds a run of tokens with an end mark, and returns where it starts.
    pub(super) fn append(&mut self, mut tokens: Vec<Token<'a>>) -> usize {
        let start = self.tokens.len();
        let last = tokens.last().map_or(Span::NOWHERE, |last| Span { start: last.span.end, ..last.span });
        tokens.push(Token::new(Kind::End, "", last));
        if start == 0 {
            self.tokens = tokens
        } else {
            self.tokens.append(&mut tokens)
        }
        let end = self.tokens.len() - 1;
        self.partners.resize(end + 1, 0);
        let (mut open, mut unclosed) = (Vec::new(), None);
        for index in start..=end {
            let text = self.tokens[index].text;
            let opener =
                [("(", ")"), ("[", "]"), ("{", "}")].iter().find(|pair| pair.1 == text).map(|pair| pair.0);
            // A brace or the end also closes what was left open within it, just before itself.
            let closes_others =
                |top: &mut usize| index == end || (matches!(text, "}") && self.tokens[*top].text != "{");
            while let Some(top) = open.pop_if(closes_others) {
                self.partners[top] = index as u32 - 1;
                unclosed.get_or_insert(top);
            }
            if matches!(text, "(" | "[" | "{") {
                open.push(index);
            } else if let Some(top) = open.pop_if(|top| opener == Some(self.tokens[*top].text)) {
                self.partners[top] = index as u32;
            }
        }
        let error = |token: Token<'_>| {
            Diagnostic::error(Code::Syntax, token.span, format!("this `{}` is never closed", token.text))
        };
        self.diagnostics.extend(unclosed.map(|index| error(self.tokens[index])));
        start
    }

    /// Like `append`, for text that is in no file.
    pub(super) fn append_text(&mut self, text: &str) -> usize {
        self.append(token::unplaced(self.arena.alloc_str(text)))
    }

    pub(super) fn next(&self) -> &'a str {
        self.tokens[self.at].text
    }

    pub(super) fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// From token `start` to the last one taken.
    pub(super) fn span_from(&self, start: usize) -> Span {
        self.tokens[start].span.to(self.tokens[self.at.saturating_sub(1).max(start)].span)
    }

    pub(super) fn spelled_from(&self, start: usize) -> String {
        excerpt(&token::spell(&self.tokens[start..self.at.clamp(start, start + 100)]))
    }

    pub(super) fn take(&mut self) -> Token<'a> {
        let token = self.tokens[self.at];
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub(super) fn take_word(&mut self) -> Option<Token<'a>> {
        self.peek(0).is_word().then(|| self.take())
    }

    pub(super) fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    pub(super) fn unexpected<T>(&self, wanted: &str) -> Fallible<T> {
        let found = if self.next().is_empty() {
            "nothing more".to_owned()
        } else {
            format!("`{}`", excerpt(self.next()))
        };
        fail(Code::Syntax, self.span(), format!("expected {wanted}, found {found}"))
    }

    /// The index after the token at `index`, or after the bracket that it opens.
    pub(super) fn after(&self, index: usize) -> usize {
        match self.tokens[index] {
            Token { kind: Kind::End, .. } => index,
            _ => index.max(self.partners[index] as usize) + 1,
        }
    }

    pub(super) fn skip(&mut self) {
        self.at = self.after(self.at);
    }

    pub(super) fn is_at_close(&self) -> bool {
        matches!(self.next(), "" | "}" | ")" | "]")
    }

    /// Skips to one of `stops`, a `;` or a closing bracket. Commas between angle brackets do not count.
    pub(super) fn skip_until(&mut self, stops: &[&str]) {
        let mut angles = 0u32;
        while !self.is_at_close() && self.next() != ";" && !(angles == 0 && stops.contains(&self.next())) {
            match self.next() {
                "<" if self.at > 0 && self.opens_arguments(self.at) => angles += 1,
                ">" => angles = angles.saturating_sub(1),
                _ => {}
            }
            self.skip();
        }
    }

    /// Whether the `<` at `index` follows a name that is not known to be a value.
    fn opens_arguments(&self, index: usize) -> bool {
        let before = self.tokens[index - 1];
        before.is_word() && before.text != "operator" && !self.is_known_value(before.text)
    }

    pub(super) fn glance(&self) -> Glance {
        let (mut glance, mut index) = (Glance::default(), self.at);
        let (mut angles, mut has_value, mut is_operator) = (0u32, false, false);
        loop {
            let (token, next) = (self.tokens[index], self.after(index));
            let is_open = glance.parameters.is_none() && !has_value && !is_operator;
            match token.text {
                "" | "}" => return Glance { end: index, ..glance },
                ";" => return Glance { end: next, ..glance },
                // In a constructor's initialisers, more follows a brace.
                "{" if glance.parameters.is_some() && !matches!(self.tokens[next].text, "," | "{") => {
                    return Glance { end: next, ..glance };
                }
                "__global__" => glance.is_kernel = true,
                "__kernel" | "kernel" if self.is_opencl() => glance.is_kernel = true,
                "__device__" => glance.is_device = true,
                "__attribute__" => {
                    let words = || self.tokens[next..self.after(next)].iter().map(|token| token.text);
                    glance.is_kernel |= words().any(|word| word == "global");
                    glance.is_device |= words().any(|word| word == "device");
                }
                "operator" => is_operator = true,
                "<" if is_open && index > self.at && self.tokens[index - 1].is_word() => angles += 1,
                ">" => angles = angles.saturating_sub(1),
                "=" | "{" | ":" if is_open && angles == 0 => has_value = true,
                "(" if (is_open || is_operator)
                    && glance.parameters.is_none()
                    && angles == 0
                    && self.opens_parameters(index) =>
                {
                    glance.parameters = Some(index)
                }
                _ => {}
            }
            index = next;
        }
    }

    fn opens_parameters(&self, index: usize) -> bool {
        let Some(before) = index.checked_sub(1).filter(|_| index > self.at).map(|before| self.tokens[before])
        else {
            return false;
        };
        let (inside, after) = (&self.tokens[index + 1..self.after(index)], self.tokens[self.after(index)]);
        let is_pointer = inside.first().is_some_and(|first| matches!(first.text, "*" | "&"))
            || inside.windows(2).take(8).any(|pair| (pair[0].text, pair[1].text) == ("::", "*"));
        // `LAUNCH_BOUNDS(256) name(...)`: a macro that is not defined here.
        let is_macro = looks_like_macro(before.text)
            && after.is_word()
            && !matches!(after.text, "const" | "noexcept" | "override" | "final");
        let is_after_pointer =
            before.text == ")" && self.tokens[self.at..index].iter().all(|token| token.text != "operator");
        !is_pointer && !is_macro && !is_after_pointer && !WITH_OPERAND.contains(&before.text)
    }

    /// Whether the `(` at `open` is a macro's, as in `struct S {} ALIGNED(16);`, and not a function's.
    pub(super) fn is_macro_in_head(&self, open: usize) -> bool {
        matches!(self.next(), "struct" | "class" | "union" | "enum")
            && looks_like_macro(self.tokens[open - 1].text)
    }

    pub(super) fn is_opencl(&self) -> bool {
        self.dialect.language == crate::base::options::Language::OpenCl
    }

    /// Runs `inner` one level down. None past a limit, which is reported once.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= limits::NESTING || self.budget == 0 {
            let message = match self.budget {
                0 => limits::exceeded(
                    "template instantiation",
                    format_args!("{} tokens", limits::TEMPLATE_TOKENS),
                ),
                _ => limits::too_deep("declarations, templates and expressions"),
            };
            if !std::mem::replace(&mut self.has_hit_limit, true) {
                self.diagnostics.push(Diagnostic::error(Code::Limit, self.span(), message));
            }
            // Each further attempt at the same depth is paid for, so that branching cannot go on for long.
            self.budget = self.budget.saturating_sub(limits::TEMPLATE_TOKENS / 64);
            return None;
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        Some(result)
    }

    /// Reads from another place, in another scope, and comes back.
    pub(super) fn revisit<T>(
        &mut self,
        at: usize,
        scope: ScopeId,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        /// What a visit costs beyond its tokens.
        const OVERHEAD: usize = 16;
        let outer = (self.at, self.scope);
        let result = self.nested(|this| {
            (this.at, this.scope) = (at, scope);
            inner(this)
        });
        self.budget = self.budget.saturating_sub(if result.is_some() {
            self.at.saturating_sub(at).min(1 << 12) + OVERHEAD
        } else {
            0
        });
        (self.at, self.scope) = outer;
        result
    }
}

/// By convention, a name that is not a variable's.
pub(super) fn looks_like_macro(name: &str) -> bool {
    name.starts_with("__")
        || (name.len() > 2
            && name.contains(|c: char| c.is_ascii_uppercase())
            && !name.contains(|c: char| c.is_ascii_lowercase()))
}
