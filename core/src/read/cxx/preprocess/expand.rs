//! Macro replacement ([cpp.subst] to [cpp.rescan]).
//!
//! A replacement is pushed on a stack and read again from there. Its macro stays disabled until the
//! replacement is used up, and a name that is read meanwhile is painted, so that it never expands.

use super::Preprocessor;
use super::macros::{Macro, Meaning, Piece, PieceKind};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, fail};
use crate::base::limits;
use crate::model::source::Doubts;
use crate::read::cxx::lexer;
use crate::read::cxx::token::{self, GapKind, Symbol, Token, TokenKind};

pub(super) struct Expansions<'a> {
    stack: Vec<Replacement<'a>>,
    /// How many token lists are being expanded on their own, one within another.
    isolation_depth: usize,
    pub is_in_condition: bool,
    /// Those of macros that have just expanded to nothing. The next token takes them.
    vanished: Doubts,
    /// The tokens that may still be copied.
    budget: usize,
    /// How many invocations have been given up for using the whole budget.
    abandoned: usize,
    /// The name of the invocation in the file that all of the stack comes from.
    outermost: Option<Token<'a>>,
}

impl Default for Expansions<'_> {
    fn default() -> Self {
        Self {
            stack: Vec::new(),
            isolation_depth: 0,
            is_in_condition: false,
            vanished: Doubts::NONE,
            budget: limits::MACRO_TOKENS,
            abandoned: 0,
            outermost: None,
        }
    }
}

impl Expansions<'_> {
    fn earn(&mut self, tokens: usize) {
        self.budget = (self.budget + tokens * limits::MACRO_TOKENS_PER_TOKEN).min(limits::MACRO_TOKENS);
    }
}

struct Replacement<'a> {
    tokens: std::vec::IntoIter<Token<'a>>,
    source: Source<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source<'a> {
    Macro(Symbol<'a>),
    /// Tokens that were read and put back.
    Unread,
    /// An argument or a directive's operands. Reading stops at their end.
    Isolated,
}

struct Invocation<'a> {
    name: Token<'a>,
    definition: &'a Macro<'a>,
    arguments: Vec<Argument<'a>>,
    /// Not even an empty argument was given for `...`.
    lacks_variable_arguments: bool,
}

#[derive(Default)]
struct Argument<'a> {
    written: Vec<Token<'a>>,
    expanded: Option<Vec<Token<'a>>>,
}

impl<'a> Preprocessor<'a, '_, '_> {
    pub(super) fn next_unexpanded(&mut self) -> Fallible<Option<Token<'a>>> {
        self.drop_spent_replacements();
        let Some(replacement) = self.expansions.stack.last_mut() else {
            self.expansions.earn(1);
            return self.next_from_files();
        };
        let Some(token) = replacement.tokens.next() else { return Ok(None) };
        let is_disabled = token.is_word() && self.macros.entry(token.symbol).is_being_expanded;
        Ok(Some(if is_disabled { token.painted() } else { token }))
    }

    fn drop_spent_replacements(&mut self) {
        let is_spent = |top: &mut Replacement<'a>| top.tokens.len() == 0 && top.source != Source::Isolated;
        while let Some(spent) = self.expansions.stack.pop_if(is_spent) {
            self.enable(spent.source);
        }
    }

    fn enable(&mut self, source: Source<'a>) {
        if let Source::Macro(name) = source {
            self.macros.entry(name).is_being_expanded = false;
        }
    }

    fn push(&mut self, tokens: Vec<Token<'a>>, source: Source<'a>) {
        self.expansions.stack.push(Replacement { tokens: tokens.into_iter(), source });
    }

    pub(super) fn is_parenthesis_next(&mut self) -> bool {
        self.drop_spent_replacements();
        match self.expansions.stack.last() {
            Some(replacement) => replacement.tokens.as_slice().first().is_some_and(|next| next.is("(")),
            None => self.is_parenthesis_next_in_file(),
        }
    }

    pub(super) fn next_expanded(&mut self) -> Fallible<Option<Token<'a>>> {
        while let Some(mut token) = self.next_unexpanded()? {
            if token.is_word()
                && !token.is_painted()
                && (self.expansions.is_in_condition || !self.macros.entry(token.symbol).is_plain())
            {
                match self.replace(token) {
                    Ok(Some(kept)) => token = kept,
                    Ok(None) => continue,
                    Err(error) => token = self.abandon_invocation(error)?,
                }
            }
            let vanished = std::mem::take(&mut self.expansions.vanished);
            return Ok(Some(self.with_more_doubts(token, vanished)));
        }
        Ok(None)
    }

    /// An invocation that grows past the limit most often stands in a function's body, where it changes no
    /// layout. So it is reported and left as an unknown macro, and the rest of the text is still read.
    fn abandon_invocation(&mut self, error: Box<Diagnostic>) -> Fallible<Token<'a>> {
        let expansions = &mut self.expansions;
        let can_go_on = expansions.budget == 0
            && expansions.isolation_depth == 0
            && expansions.abandoned < limits::ABANDONED_MACROS;
        if !can_go_on {
            return Err(error);
        }
        let Some(name) = expansions.outermost else { return Err(error) };
        expansions.abandoned += 1;
        expansions.budget = limits::MACRO_TOKENS;
        while let Some(replacement) = self.expansions.stack.pop() {
            self.enable(replacement.source);
        }
        while self.stream.list.pop_if(|last| last.span == name.span).is_some() {}
        let length = self.stream.list.len();
        for gap in self.stream.gaps.iter_mut().rev().take_while(|gap| gap.before > length) {
            gap.before = length;
        }
        self.report(*error);
        let parentheses = ["(", ")"].map(|text| name.respelled(self.interner.punctuator(text)));
        self.push(parentheses.to_vec(), Source::Unread);
        Ok(name.painted())
    }

    /// Runs `read` on `tokens` as if they were the whole text.
    pub(super) fn isolated<T>(
        &mut self,
        tokens: Vec<Token<'a>>,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        if self.expansions.isolation_depth == limits::NESTING {
            let span = tokens.first().map_or(Span::NOWHERE, |first| first.span);
            return fail(Code::Limit, span, limits::too_deep("macro arguments"));
        }
        let outer_length = self.expansions.stack.len();
        if outer_length == 0 && self.expansions.is_in_condition {
            self.expansions.earn(tokens.len());
        }
        self.push(tokens, Source::Isolated);
        self.expansions.isolation_depth += 1;
        let result = read(self);
        self.expansions.isolation_depth -= 1;
        for replacement in self.expansions.stack.split_off(outer_length) {
            self.enable(replacement.source);
        }
        result
    }

    pub(super) fn expand_all(&mut self, tokens: Vec<Token<'a>>) -> Fallible<Vec<Token<'a>>> {
        self.isolated(tokens, |preprocessor| {
            let mut expanded = Vec::new();
            while let Some(token) = preprocessor.next_expanded()? {
                expanded.push(token);
            }
            Ok(expanded)
        })
    }

    /// Whether the next token of the text can only be the name that is being declared.
    fn is_after_type(&self) -> bool {
        let is_type = |word: &str| {
            word.ends_with("_t")
                || matches!(
                    word,
                    "bool" | "char" | "short" | "int" | "long" | "unsigned" | "float" | "double"
                )
        };
        let is_in_text = self.expansions.stack.is_empty() && !self.expansions.is_in_condition;
        is_in_text && self.stream.list.last().is_some_and(|last| is_type(last.text()))
    }

    /// Pushes the replacement of the word `name`, or else gives the token that stands for it.
    fn replace(&mut self, name: Token<'a>) -> Fallible<Option<Token<'a>>> {
        if self.macros.is_unincluded_constant(name.symbol) && self.is_after_type() {
            self.macros.undefine(name.symbol, Doubts::NONE);
        }
        let entry = *self.macros.entry(name.symbol);
        let is_in_condition = self.expansions.is_in_condition;
        let meaning = if is_in_condition {
            self.macros.meaning_in_condition(name.symbol)
        } else {
            self.macros.meaning_in_text(name.symbol)
        };
        let definition = match meaning {
            Meaning::Macro(definition) => definition,
            Meaning::Query => return self.answer_query(name).map(Some),
            _ if is_in_condition && name.is("defined") => return self.answer_defined(name).map(Some),
            _ => return Ok(Some(self.with_more_doubts(name, entry.doubts))),
        };
        if self.expansions.stack.is_empty() {
            self.expansions.outermost = Some(name);
        }
        let mut doubts = self.union(name.doubts(), entry.doubts_of_expansion(definition));
        let mut invocation =
            Invocation { name, definition, arguments: Vec::new(), lacks_variable_arguments: false };
        if let Some(parameter_count) = definition.parameter_count {
            let earlier_gaps = self.stream.gaps.len();
            if !self.is_parenthesis_next() {
                return Ok(Some(name));
            }
            if !self.read_arguments(&mut invocation, parameter_count)? {
                return Ok(Some(name.painted()));
            }
            // A group that was skipped among the arguments may have changed any part of the result.
            for gap in self.stream.gaps.iter().skip(earlier_gaps) {
                if let GapKind::Skipped(skipped) = gap.kind {
                    doubts = self.union(doubts, skipped);
                }
            }
        }
        let mut tokens = Vec::with_capacity(definition.body.len());
        self.substitute(definition.body, &mut invocation, &mut tokens)?;
        self.push_replacement(name, tokens, doubts);
        Ok(None)
    }

    fn push_replacement(&mut self, name: Token<'a>, mut tokens: Vec<Token<'a>>, doubts: Doubts) {
        let Some(first) = tokens.first_mut() else { return self.vanish(doubts) };
        *first = first.with_space(name.follows_space());
        if !doubts.is_empty() {
            for token in &mut tokens {
                *token = self.with_more_doubts(*token, doubts);
            }
        }
        self.macros.entry(name.symbol).is_being_expanded = true;
        self.push(tokens, Source::Macro(name.symbol));
    }

    /// In another build the macro may be an attribute of what stands on either side of it.
    fn vanish(&mut self, doubts: Doubts) {
        self.expansions.vanished = self.union(self.expansions.vanished, doubts);
        if self.expansions.isolation_depth == 0
            && let Some(previous) = self.stream.list.pop_if(|previous| !previous.is(";"))
        {
            self.stream.list.push(self.with_more_doubts(previous, doubts));
        }
    }

    /// The tokens from the `(` that is next to its `)`, or to the end of the text.
    pub(super) fn read_parenthesized(&mut self) -> Fallible<Parenthesized<'a>> {
        let mut tokens = Vec::new();
        let mut depth = 0_usize;
        while let Some(token) = self.next_unexpanded()? {
            self.spend(1, token.span)?;
            tokens.push(token);
            match token.text() {
                "(" => depth += 1,
                ")" if depth <= 1 => return Ok(Parenthesized { tokens, is_closed: true }),
                ")" => depth -= 1,
                _ => {}
            }
        }
        Ok(Parenthesized { tokens, is_closed: false })
    }

    /// False, with the tokens put back, if they are not arguments for this macro.
    fn read_arguments(&mut self, invocation: &mut Invocation<'a>, parameter_count: usize) -> Fallible<bool> {
        let list = self.read_parenthesized()?;
        let name = invocation.name;
        let is_variadic = invocation.definition.is_variadic;
        let most_arguments = if is_variadic { parameter_count } else { usize::MAX };
        let mut arguments = split_arguments(list.inside(), most_arguments);
        if parameter_count == 0 && list.inside().is_empty() {
            arguments.clear();
        }
        if is_variadic && arguments.len() + 1 == parameter_count {
            arguments.push(Argument::default());
            invocation.lacks_variable_arguments = true;
        }
        if list.is_closed && arguments.len() == parameter_count {
            invocation.arguments = arguments;
            return Ok(true);
        }
        // A macro from a missing header could have supplied the commas, so a wrong count is no error.
        self.report(if list.is_closed {
            let message = format!(
                "the macro `{}` is given {} of {parameter_count} arguments",
                name.text(),
                arguments.len()
            );
            Diagnostic::note(Code::Syntax, name.span, message)
        } else {
            Diagnostic::error(
                Code::Syntax,
                name.span,
                format!("the arguments of `{}` have no `)`", name.text()),
            )
        });
        self.push(list.tokens, Source::Unread);
        Ok(false)
    }

    fn substitute(
        &mut self,
        mut pieces: &[Piece<'a>],
        invocation: &mut Invocation<'a>,
        output: &mut Vec<Token<'a>>,
    ) -> Fallible<()> {
        // Where the tokens start that a `##` would extend. If there are none, that is a placemarker.
        let mut left_start = output.len();
        let mut follows_comma = false;
        while let Some((piece, rest)) = pieces.split_first() {
            let content_length = if let PieceKind::Optional(length) = piece.kind { length } else { 0 };
            let (content, rest) = rest.split_at(content_length);
            let is_operand =
                piece.is_pasted || piece.is_stringized || rest.first().is_some_and(|next| next.is_pasted);
            let start = output.len();
            match piece.kind {
                PieceKind::Token => output.push(piece.token.placed_at(invocation.name.span)),
                PieceKind::Parameter(index) if is_operand => {
                    output.extend(&invocation.arguments[index].written)
                }
                PieceKind::Parameter(index) => output.extend(self.expanded_argument(invocation, index)?),
                PieceKind::Optional(_) => {
                    if !self.expanded_argument(invocation, invocation.arguments.len() - 1)?.is_empty() {
                        self.substitute(content, invocation, output)?;
                    }
                }
            }
            self.spend(output.len() - start + 1, invocation.name.span)?;
            if piece.is_stringized {
                let string = self.stringize(&output.split_off(start), invocation.name.span)?;
                output.push(string);
            }
            if let Some(first) = output.get_mut(start) {
                *first = first.with_space(piece.token.follows_space());
            }
            if !piece.is_pasted {
                left_start = start;
            } else if follows_comma && invocation.is_variable_part(piece) {
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there is nothing after it.
                if invocation.drops_comma() {
                    output.pop();
                }
            } else if left_start < start && start < output.len() {
                let pasted = self.paste(output[start - 1], output[start], invocation.name.span)?;
                output.splice(start - 1..=start, pasted);
            }
            follows_comma = piece.token.is(",");
            pieces = rest;
        }
        Ok(())
    }

    fn expanded_argument<'i>(
        &mut self,
        invocation: &'i mut Invocation<'a>,
        index: usize,
    ) -> Fallible<&'i [Token<'a>]> {
        let argument = &mut invocation.arguments[index];
        if argument.expanded.is_none() {
            argument.expanded = Some(self.expand_all(argument.written.clone())?);
        }
        Ok(argument.expanded.as_deref().unwrap_or_default())
    }

    fn stringize(&mut self, tokens: &[Token<'a>], span: Span) -> Fallible<Token<'a>> {
        self.spend(tokens.iter().map(|token| token.text().len()).sum::<usize>() / 4, span)?;
        let escaped = token::spell(tokens).replace('\\', "\\\\").replace('"', "\\\"");
        let string = Token::new(self.interner.intern(&format!("\"{escaped}\""), TokenKind::String), span);
        Ok(tokens.iter().fold(string, |string, token| self.with_more_doubts(string, token.doubts())))
    }

    /// One token, unless the two make none, or make one of those with `>` that are kept apart.
    fn paste(&mut self, left: Token<'a>, right: Token<'a>, span: Span) -> Fallible<Vec<Token<'a>>> {
        let text = format!("{}{}", left.text(), right.text());
        self.spend(text.len() / 4, span)?;
        let doubts = self.union(left.doubts(), right.doubts());
        let mut tokens = lexer::lex(&text, self.interner);
        for (index, token) in tokens.iter_mut().enumerate() {
            *token = token.placed_at(span).with_doubts(doubts).with_space(index == 0 && left.follows_space());
        }
        Ok(tokens)
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Fallible<()> {
        self.expansions.budget = self.expansions.budget.saturating_sub(tokens);
        if self.expansions.budget > 0 {
            return Ok(());
        }
        let limit = format_args!("{} tokens", limits::MACRO_TOKENS);
        fail(Code::Limit, span, limits::exceeded("the macro expansion", limit))
    }
}

impl Invocation<'_> {
    fn is_variable_part(&self, piece: &Piece<'_>) -> bool {
        self.definition.is_variadic && piece.kind == PieceKind::Parameter(self.arguments.len() - 1)
    }

    fn drops_comma(&self) -> bool {
        self.lacks_variable_arguments || matches!(&self.arguments[..], [only] if only.written.is_empty())
    }
}

pub(super) struct Parenthesized<'a> {
    tokens: Vec<Token<'a>>,
    is_closed: bool,
}

impl<'a> Parenthesized<'a> {
    pub fn inside(&self) -> &[Token<'a>] {
        self.tokens.get(1..self.tokens.len() - usize::from(self.is_closed)).unwrap_or_default()
    }
}

/// Splits at the commas outside parentheses, into at most `most` arguments.
fn split_arguments<'a>(tokens: &[Token<'a>], most: usize) -> Vec<Argument<'a>> {
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match token.text() {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            "," if depth == 0 && arguments.len() + 1 < most => {
                arguments.push(Argument { written: tokens[start..index].to_vec(), expanded: None });
                start = index + 1;
            }
            _ => {}
        }
    }
    arguments.push(Argument { written: tokens[start..].to_vec(), expanded: None });
    arguments
}
