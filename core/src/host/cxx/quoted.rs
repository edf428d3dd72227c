//! Looks through tokens for kernel source in strings, so that its kernels can be found where no trail leads to it,
//! and for the pointers that `dlsym` binds to the libraries' functions.

use super::Cxx;
use crate::base::limits;
use crate::host::engine::{Cause, Piece, Sort, Text};
use crate::read::cxx::syntax::Tokens;
use crate::read::cxx::token::{Token, TokenKind};
use crate::read::survey::{has_keyword, holds_kernel};

fn is_string(token: &Token<'_>) -> bool {
    token.kind() == TokenKind::String
}

/// How two strings are put together by the tokens between them.
#[derive(PartialEq)]
enum Joint {
    Direct,
    /// With a value between them.
    AroundValue,
}

fn joint(between: &[Token<'_>], is_in_list: bool) -> Option<Joint> {
    let is_operator = |token: &Token<'_>| matches!(token.text(), "+" | "<<");
    let is_glue =
        |token: &Token<'_>| is_operator(token) || matches!(token.text(), "(" | ")" | "std" | "::" | "string");
    match between {
        [comma] if comma.is(",") => is_in_list.then_some(Joint::Direct),
        _ if between.iter().any(|token| matches!(token.text(), ";" | "," | "{" | "}" | "=" | "?" | ":")) => {
            None
        }
        _ if between.iter().all(is_glue) => between.iter().any(is_operator).then_some(Joint::Direct),
        _ => (between.iter().filter(|token| is_operator(token)).count() >= 2).then_some(Joint::AroundValue),
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn look_through_new_tokens(&mut self) {
        for Tokens(tokens) in std::mem::take(&mut self.units.unsearched) {
            let mut start = 0;
            while let Some(found) = tokens[start..].iter().position(is_string) {
                start = self.look_at_strings(tokens, start + found);
            }
        }
    }

    /// Takes the strings that are joined to the one at `start`, and gives the position after them.
    fn look_at_strings(&mut self, tokens: &'a [Token<'a>], start: usize) -> usize {
        self.note_binding(&tokens[..=start]);
        let is_in_list = start > 0 && tokens[start - 1].is("{");
        let mut runs = Vec::new();
        let mut next = Some((start, Joint::Direct));
        let mut end = start;
        while let Some((first, joined)) = next {
            end = first + tokens[first..].iter().take_while(|token| is_string(token)).count();
            runs.push((joined, Tokens(&tokens[first..end])));
            let distance = tokens[end..].iter().take(limits::cxx::TOKENS_BETWEEN_STRINGS).position(is_string);
            next = distance.and_then(|distance| {
                Some((end + distance, joint(&tokens[end..end + distance], is_in_list)?))
            });
        }
        if !tokens[start..end]
            .iter()
            .any(|token| is_string(token) && (has_keyword(token.text()) || token.text().contains("kernel")))
        {
            return end;
        }
        let mut pieces = Vec::new();
        for (joined, run) in runs {
            if joined == Joint::AroundValue {
                pieces.push(Piece::Hole(self.machine.symbol(Cause::Expression, Sort::Any)));
            }
            let text = self.literal_text(run);
            // A directive that is a string of its own is given its line when the source is put together.
            let is_directive = text.exact().is_some_and(|text| text.starts_with('#') && !text.contains('\n'));
            let line_break = is_directive.then(|| Piece::Known { text: "\n".into(), location: None });
            pieces.extend(line_break.iter().chain(text.pieces()).chain(&line_break).cloned());
        }
        let text = Text::of(pieces);
        let whole = text.parts().concat();
        if holds_kernel(&whole) && whole.contains('{') {
            self.machine.quote_source(text);
        }
        end
    }

    /// `launch = (Launch)dlsym(library, "cuLaunchKernel")`, where `tokens` end with the string.
    fn note_binding(&mut self, tokens: &[Token<'a>]) {
        let Some(model) = tokens.last().and_then(|name| self.rows.named(name.text().trim_matches('"')))
        else {
            return;
        };
        let statement = tokens
            .iter()
            .rev()
            .take(limits::cxx::BINDING_TOKENS)
            .take_while(|token| !matches!(token.text(), ";" | "{" | "}"));
        let statement = &tokens[tokens.len() - statement.count()..];
        if statement.iter().any(|token| matches!(token.text(), "dlsym" | "GetProcAddress"))
            && let Some(equals) = statement.iter().position(|token| token.is("="))
            && let Some(pointer) = statement[..equals].iter().rfind(|token| token.is_word())
        {
            self.rows.bind(pointer.text(), model);
        }
    }
}
