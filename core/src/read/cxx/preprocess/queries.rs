//! The questions that text asks the preprocessor: `defined`, `__has_include`, `__has_attribute`, `__LINE__`
//! and their like. Each answer is a token that carries its doubts.

use super::Preprocessor;
use super::expression::Truth;
use super::header_macros::HeaderMacro;
use super::macros::Meaning;
use crate::base::diagnostics::{Fallible, excerpt};
use crate::model::source::{Doubt, Doubts};
use crate::read::cxx::token::{self, Token, TokenKind};

impl<'a> Preprocessor<'a, '_, '_> {
    /// The operands of an `#if`, with macros expanded and each remaining name made a number.
    pub(super) fn expand_condition(&mut self, operands: Vec<Token<'a>>) -> Fallible<Vec<Token<'a>>> {
        self.expansions.is_in_condition = true;
        let tokens = self.isolated(operands, |preprocessor| {
            let mut tokens = Vec::new();
            while let Some(token) = preprocessor.next_expanded()? {
                let token = preprocessor.as_operator(token);
                tokens.push(if token.is_word() { preprocessor.value_of_name(token)? } else { token });
            }
            Ok(tokens)
        });
        self.expansions.is_in_condition = false;
        tokens
    }

    fn value_of_name(&mut self, name: Token<'a>) -> Fallible<Token<'a>> {
        if matches!(name.text(), "true" | "false") {
            return Ok(self.number(name, u64::from(name.is("true")), Doubts::NONE));
        }
        let Truth { holds: is_defined, mut doubts } = self.is_defined(name);
        // A compiler would refuse the call of an undefined macro. So a missing header defines it, or by its name it is
        // a question of the compiler's own that was not recorded, such as `__is_identifier`.
        if self.is_parenthesis_next() {
            self.read_parenthesized()?;
            if name.text().starts_with("__") && !is_defined {
                let question = format!("{}(..)", name.text());
                doubts =
                    self.stream.doubts.single(Doubt::Undecided { question, span: name.span, header: None });
            }
        }
        // A header defines it as something that was not recorded.
        if is_defined && matches!(self.macros.meaning_in_condition(name.symbol), Meaning::Keyword) {
            doubts = self.union(doubts, self.unanswered(name.text().to_owned(), name));
        }
        Ok(self.number(name, 0, doubts))
    }

    fn unanswered(&self, question: String, at: Token<'a>) -> Doubts {
        self.stream.doubts.single(Doubt::UnknownFeature { question, span: at.span })
    }

    fn number(&self, question: Token<'a>, value: u64, doubts: Doubts) -> Token<'a> {
        let symbol = self.interner.intern(itoa::Buffer::new().format(value), TokenKind::Number);
        self.with_more_doubts(question.respelled(symbol), doubts)
    }

    pub(super) fn is_defined(&mut self, name: Token<'a>) -> Truth {
        let doubts = self.macros.entry(name.symbol).doubts;
        match self.macros.meaning_in_condition(name.symbol) {
            Meaning::Macro(_) | Meaning::Query | Meaning::Keyword => Truth { holds: true, doubts },
            Meaning::Open
                if matches!(self.macros.header_macro(name.symbol), Some(HeaderMacro::Unrecorded)) =>
            {
                let unanswered = self.unanswered(format!("defined({})", name.text()), name);
                Truth { holds: false, doubts: self.union(doubts, unanswered) }
            }
            Meaning::Open if !self.macros.predefined.belongs_to_other_toolchain(name.text()) => {
                let (text, span) = (name.text().to_owned(), name.span);
                let doubt = match self.inclusions.likely_definer(&text).cloned() {
                    Some(header) => Doubt::Undecided { question: text, span, header: Some(header) },
                    None => {
                        let header = self.inclusions.possible_definer(&text).cloned();
                        Doubt::UndefinedMacro { name: text, span, header }
                    }
                };
                Truth { holds: false, doubts: self.union(doubts, self.stream.doubts.single(doubt)) }
            }
            Meaning::Open | Meaning::Undefined => Truth { holds: false, doubts },
        }
    }

    pub(super) fn answer_defined(&mut self, operator: Token<'a>) -> Fallible<Token<'a>> {
        let operand = if self.is_parenthesis_next() {
            self.read_parenthesized()?.inside().first().copied()
        } else {
            self.next_unexpanded()?
        };
        let Some(name) = operand.filter(|name| name.is_word()) else {
            // No expression can hold this, so the condition is reported as not understood.
            return Ok(operator.respelled(self.interner.punctuator("#")));
        };
        let truth = self.is_defined(name);
        Ok(self.number(operator, truth.holds.into(), truth.doubts))
    }

    pub(super) fn answer_query(&mut self, name: Token<'a>) -> Fallible<Token<'a>> {
        match name.text() {
            "__COUNTER__" => {
                self.inclusions.counter += 1;
                Ok(self.number(name, self.inclusions.counter - 1, Doubts::NONE))
            }
            "__LINE__" => {
                let line = self
                    .open_files
                    .last_mut()
                    .map_or(1, |file| file.lexer.line().wrapping_add(file.line_shift));
                Ok(self.number(name, line, Doubts::NONE))
            }
            "__INCLUDE_LEVEL__" => {
                Ok(self.number(name, self.open_files.len().saturating_sub(1) as u64, Doubts::NONE))
            }
            _ if self.is_parenthesis_next() => self.answer_feature_test(name),
            _ => Ok(name.painted()),
        }
    }

    fn answer_feature_test(&mut self, operator: Token<'a>) -> Fallible<Token<'a>> {
        let operands = self.read_parenthesized()?.inside().to_vec();
        let answer = if operator.text().starts_with("__has_include") {
            self.header_name(operands.clone())?.and_then(|header| {
                let is_found = self.find(&header, operator.is("__has_include_next")).is_some();
                let is_installed = header.library().map(|library| library.is_installed(&self.dialect));
                if is_found { Some(1) } else { is_installed.flatten().map(u64::from) }
            })
        } else {
            let feature: String =
                self.expand_all(operands.clone())?.iter().map(|token| token.text()).collect();
            let of_target =
                operator.is("__has_builtin").then(|| self.macros.of_headers.has_builtin(&feature));
            self.macros.predefined.feature(operator.text(), &feature).or(of_target.flatten().map(u64::from))
        };
        let doubts = match answer {
            Some(_) => Doubts::NONE,
            None => self
                .unanswered(excerpt(&format!("{}({})", operator.text(), token::spell(&operands))), operator),
        };
        Ok(self.number(operator, answer.unwrap_or(0), doubts))
    }
}
