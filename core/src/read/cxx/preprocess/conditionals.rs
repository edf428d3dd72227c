//! `#if` and its relatives ([cpp.cond]): which group is taken, and in what doubt.

use super::expression::{self, Failure, Truth};
use super::input::Guard;
use super::{Preprocessor, Region};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::model::source::{Doubt, Doubts};
use crate::read::cxx::conventions;
use crate::read::cxx::token::{self, Symbol, Token};

/// An `#if` of which one group is being read.
pub(super) struct Conditional {
    pub span: Span,
    /// Those of this group's condition. If it has none, no later group could have been taken.
    own_doubts: Doubts,
    /// Those of this and the earlier conditions, and of the enclosing `#if`s.
    all_doubts: Doubts,
}

impl<'a> Preprocessor<'a, '_, '_> {
    /// The doubts of whatever is read now.
    pub(super) fn region_doubts(&self) -> Doubts {
        self.conditionals.last().map_or(Doubts::NONE, |conditional| conditional.all_doubts)
    }

    pub(super) fn start_region(&mut self) {
        let doubts = self.region_doubts();
        if !self.stream.doubts.is_empty() {
            let file = self.file();
            let region = Region { file: file.id, start: file.lexer.position() as u32, doubts };
            self.findings.regions.push(region);
        }
    }

    /// Skips groups until one is taken, or until the `#endif`.
    pub(super) fn open_conditional(&mut self, opener: Token<'a>, is_first_in_file: bool) -> Fallible<()> {
        let mut operands = self.operands();
        let tested = tested_for_absence(opener, &operands);
        let is_guard = tested.is_some_and(|name| self.is_definition_of_guard_next(name, is_first_in_file));
        if let Some(name) = tested
            && is_first_in_file
        {
            self.file().guard = Guard::Open(name);
        }
        let mut keyword = opener;
        let mut earlier_doubts = self.region_doubts();
        loop {
            let mut truth = self.test(keyword, operands)?;
            if is_guard && keyword.span == opener.span {
                truth.doubts = Doubts::NONE;
            }
            let all_doubts = self.union(earlier_doubts, truth.doubts);
            if truth.holds {
                self.conditionals.push(Conditional {
                    span: opener.span,
                    own_doubts: truth.doubts,
                    all_doubts,
                });
                self.start_region();
                return Ok(());
            }
            earlier_doubts = all_doubts;
            let Some(next) = self.skip_to_next_group(opener.span, truth.doubts) else { return Ok(()) };
            keyword = next;
            operands = self.operands();
        }
    }

    /// At the `#else`, `#elif` or `#endif` after a group that was taken.
    pub(super) fn end_taken_group(&mut self, keyword: Token<'a>) -> Fallible<()> {
        let is_open = self.conditionals.len() > self.file().outer_conditionals;
        let Some(conditional) = self.conditionals.pop_if(|_| is_open) else {
            self.file().lexer.skip_line();
            let message = format!("this `#{}` has no `#if`", keyword.text());
            self.report(Diagnostic::error(Code::Syntax, keyword.span, message));
            return Ok(());
        };
        let mut next = self.pass_group_end(keyword);
        while next.is_some() {
            self.file().lexer.skip_line();
            next = self.skip_to_next_group(conditional.span, conditional.own_doubts);
        }
        self.start_region();
        Ok(())
    }

    /// Skips one group. Gives the `elif` or `else` that ends it, or `None` at the end of the `#if`.
    fn skip_to_next_group(&mut self, opener: Span, doubts: Doubts) -> Option<Token<'a>> {
        let Some(keyword) = self.skip_group(doubts) else {
            self.report(Diagnostic::error(Code::Syntax, opener, "this `#if` has no `#endif`"));
            return None;
        };
        self.pass_group_end(keyword)
    }

    fn pass_group_end(&mut self, keyword: Token<'a>) -> Option<Token<'a>> {
        let depth = self.conditionals.len();
        let file = self.file();
        let is_end = keyword.is("endif");
        if let Guard::Open(name) = file.guard
            && depth == file.outer_conditionals
        {
            file.guard = if is_end { Guard::Closed(name) } else { Guard::None };
        }
        if is_end {
            file.lexer.skip_line();
        }
        (!is_end).then_some(keyword)
    }

    /// An include guard is no choice that a build makes. It opens a file, or is called after one, defines its macro
    /// at once, to nothing or to 1, and goes on. Otherwise the same lines give something its default.
    fn is_definition_of_guard_next(&mut self, name: Symbol<'a>, is_first_in_file: bool) -> bool {
        // In the middle of a file, it may guard a stand-in for what a missing header declares otherwise.
        let is_told_by_name = conventions::is_include_guard(name.as_str())
            && self.inclusions.possible_definer(name.as_str()).is_none();
        if !is_first_in_file && !is_told_by_name {
            return false;
        }
        let mut lexer = self.file().lexer.clone();
        let mut line = Vec::new();
        lexer.start_line();
        lexer.rest_of_line(&mut line);
        let is_definition = match line[..] {
            [_, keyword, defined] => keyword.is("define") && defined.symbol == name,
            [_, keyword, defined, value] => keyword.is("define") && defined.symbol == name && value.is("1"),
            _ => false,
        };
        lexer.start_line();
        let is_directive = lexer.is_at_directive();
        lexer.next_in_line();
        let keyword = lexer.next_in_line().map_or("", Token::text);
        let ends_there = is_directive && matches!(keyword, "endif" | "else" | "elif");
        is_definition && !ends_there
    }

    fn test(&mut self, keyword: Token<'a>, operands: Vec<Token<'a>>) -> Fallible<Truth> {
        let wants_definition = match keyword.text() {
            "else" => return Ok(Truth { holds: true, doubts: Doubts::NONE }),
            "if" | "elif" => return self.evaluate(keyword, operands),
            spelling => !spelling.ends_with("ndef"),
        };
        let Some(&name) = operands.first().filter(|name| name.is_word()) else {
            return Ok(self.not_understood(keyword, &operands));
        };
        let truth = self.is_defined(name);
        Ok(Truth { holds: truth.holds == wants_definition, ..truth })
    }

    fn evaluate(&mut self, keyword: Token<'a>, operands: Vec<Token<'a>>) -> Fallible<Truth> {
        let tokens = self.expand_condition(operands.clone())?;
        match expression::evaluate(&tokens, &self.dialect, &self.stream.doubts) {
            Ok(truth) => Ok(truth),
            Err(Failure::TooDeep) => fail(Code::Limit, keyword.span, limits::too_deep("this condition")),
            Err(Failure::Invalid) => Ok(self.not_understood(keyword, &operands)),
        }
    }

    fn not_understood(&mut self, keyword: Token<'a>, operands: &[Token<'a>]) -> Truth {
        let message = "this condition is not understood, and is taken as false";
        self.report(Diagnostic::warning(Code::BadCondition, keyword.span, message));
        let doubt =
            Doubt::Undecided { question: excerpt(&token::spell(operands)), span: keyword.span, header: None };
        Truth { holds: false, doubts: self.stream.doubts.single(doubt) }
    }
}

/// The `NAME` of `#ifndef NAME` or `#if !defined(NAME)`.
fn tested_for_absence<'a>(keyword: Token<'a>, operands: &[Token<'a>]) -> Option<Symbol<'a>> {
    match *operands {
        [name] if keyword.is("ifndef") => Some(name.symbol),
        [not, defined, name] | [not, defined, _, name, _] if not.is("!") && defined.is("defined") => {
            Some(name.symbol)
        }
        _ => None,
    }
}
