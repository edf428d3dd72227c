//! The parser's state, and how it moves: looking ahead, entering brackets, and trying a reading.
//!
//! Brackets are matched before anything is read. Within a pair the input seems to end at the closer, so
//! a mistake inside cannot run past it.

use rustc_hash::FxHashMap;

use super::Syntax;
use super::ast::{ErrorKind, Expr, ExprKind, Qualifiers, Tokens, Type, TypeKind, TypeOrExpr};
use super::names::{Entry, Locals, Meaning};
use super::words::Class;
use crate::base::limits;
use crate::read::cxx::token::Token;

#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub kind: ErrorKind,
    pub position: usize,
}

pub(super) type Parsed<T> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context<'a> {
    Namespace,
    Class { name: Option<&'a str> },
    Block,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mode {
    /// A `>` closes template arguments.
    pub is_in_angles: bool,
    /// Another reading may follow, so an error fails this one rather than becoming a node.
    pub is_tentative: bool,
    /// Template arguments did not close, so this time `<` after an undeclared name is taken for "less".
    pub prefers_less: bool,
    /// What is being declared is a template.
    pub is_template: bool,
}

/// A type or an expression that was read at some position, and where it ended.
pub(super) type Remembered<'a> = Parsed<(TypeOrExpr<'a>, usize)>;

pub(super) struct Parser<'s, 'a> {
    pub syntax: &'s Syntax<'a>,
    pub tokens: &'a [Token<'a>],
    classes: Vec<Class>,
    /// For an opening bracket, the position of its closer; else 0.
    closers: Vec<u32>,
    pub position: usize,
    /// Where the innermost brackets close.
    pub end: usize,
    pub context: Context<'a>,
    pub locals: Locals<'a>,
    pub mode: Mode,
    /// By position and `prefers_less`. Without it, nested template arguments take exponential time.
    pub remembered: FxHashMap<(usize, bool), Remembered<'a>>,
    /// A declaration was kept although its `;` is missing; the error comes after it.
    pub missing_semicolon: Option<Failure>,
    depth: usize,
    steps_left: usize,
}

impl<'s, 'a> Parser<'s, 'a> {
    pub fn new(
        syntax: &'s Syntax<'a>,
        tokens: &'a [Token<'a>],
        locals: Locals<'a>,
        context: Context<'a>,
    ) -> Self {
        let classes: Vec<Class> = tokens.iter().map(|token| syntax.keywords.classify(token)).collect();
        Self {
            syntax,
            tokens,
            closers: match_brackets(tokens, &classes),
            classes,
            position: 0,
            end: tokens.len(),
            context,
            locals,
            mode: Mode::default(),
            remembered: FxHashMap::default(),
            missing_semicolon: None,
            depth: 0,
            steps_left: (tokens.len() + limits::NESTING).saturating_mul(limits::PARSE_STEPS_PER_TOKEN),
        }
    }

    pub fn is_cxx(&self) -> bool {
        self.syntax.keywords.is_cxx
    }

    pub fn text_at(&self, position: usize) -> &'a str {
        if position < self.end { self.tokens[position].text() } else { "" }
    }

    pub fn class_at(&self, position: usize) -> Class {
        if position < self.end { self.classes[position] } else { Class::End }
    }

    pub fn text(&self) -> &'a str {
        self.text_at(self.position)
    }

    pub fn peek(&self, distance: usize) -> &'a str {
        self.text_at(self.position + distance)
    }

    pub fn class(&self) -> Class {
        self.class_at(self.position)
    }

    pub fn is_identifier_at(&self, position: usize) -> bool {
        self.class_at(position) == Class::Identifier
    }

    /// Whether `keyword` is next, and is a keyword in this language.
    pub fn is_keyword(&self, keyword: &str) -> bool {
        self.text() == keyword && self.class() != Class::Identifier
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.end
    }

    pub fn advance(&mut self) {
        self.position += 1;
        self.steps_left = self.steps_left.saturating_sub(1);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.is_keyword(keyword) && self.eat(keyword)
    }

    pub fn eat_identifier(&mut self) -> Option<&'a Token<'a>> {
        if self.class() != Class::Identifier {
            return None;
        }
        self.advance();
        Some(&self.tokens[self.position - 1])
    }

    pub fn fail<T>(&self, kind: ErrorKind) -> Parsed<T> {
        Err(Failure { kind, position: self.position })
    }

    pub fn expect(&mut self, text: &'static str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.fail(ErrorKind::ExpectedToken(text)) }
    }

    pub fn expect_identifier(&mut self) -> Parsed<&'a Token<'a>> {
        self.eat_identifier().map_or_else(|| self.fail(ErrorKind::ExpectedName), Ok)
    }

    pub fn expect_end(&self, closer: &'static str) -> Parsed<()> {
        if self.is_at_end() { Ok(()) } else { self.fail(ErrorKind::ExpectedToken(closer)) }
    }

    /// Where the bracket at `position` closes, if one opens there and does.
    pub fn closer_of(&self, position: usize) -> Option<usize> {
        if position >= self.end {
            return None;
        }
        Some(self.closers[position] as usize).filter(|&closer| closer != 0 && closer < self.end)
    }

    /// The position after one token, or after a whole pair of brackets.
    pub fn after(&self, position: usize) -> usize {
        self.closer_of(position).unwrap_or(position) + 1
    }

    /// Passes over a pair of brackets whose content has no bearing on the tree.
    pub fn skip_brackets(&mut self, opener: &'static str) -> Parsed<()> {
        self.position = self.expect_brackets(opener)? + 1;
        Ok(())
    }

    fn expect_brackets(&self, opener: &'static str) -> Parsed<usize> {
        if self.text() != opener {
            return self.fail(ErrorKind::ExpectedToken(opener));
        }
        self.closer_of(self.position).map_or_else(|| self.fail(ErrorKind::Unclosed), Ok)
    }

    /// Reads all that is in the brackets that are next.
    pub fn within<T>(
        &mut self,
        opener: &'static str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let closer = self.expect_brackets(opener)?;
        let closer_text = match opener {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        self.advance();
        let value = self.up_to(closer, closer_text, read)?;
        self.advance();
        Ok(value)
    }

    /// Reads all that is before `end`, where `closer` stands.
    pub fn up_to<T>(
        &mut self,
        end: usize,
        closer: &'static str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer_end = std::mem::replace(&mut self.end, end);
        let mode = Mode { is_in_angles: false, is_template: false, ..self.mode };
        let result = self.in_mode(mode, read).and_then(|value| self.expect_end(closer).map(|()| value));
        self.end = outer_end;
        result
    }

    pub fn in_mode<T>(&mut self, mode: Mode, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = read(self);
        self.mode = outer;
        result
    }

    /// Forgets afterwards the names that were declared locally.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let locals = self.locals;
        let context = self.context;
        let result = read(self);
        self.locals = locals;
        self.context = context;
        result
    }

    /// Every cycle in the grammar passes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return self.fail(ErrorKind::TooDeep);
        }
        if self.steps_left == 0 {
            return self.fail(ErrorKind::TooAmbiguous);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Tries a reading, and goes back if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.position;
        let locals = self.locals;
        let result = self.in_mode(Mode { is_tentative: true, ..self.mode }, read);
        if result.is_err() {
            self.position = start;
            self.locals = locals;
        }
        result
    }

    /// Tries a reading at `position`, and goes back in any case.
    pub fn look_at<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = std::mem::replace(&mut self.position, position);
        let result = self.scoped(|parser| parser.attempt(read));
        self.position = start;
        result.ok()
    }

    /// Items with commas between them, and perhaps after them, up to the end of the brackets.
    pub fn comma_separated<T: Copy>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        let mut items = Vec::new();
        while !self.is_at_end() {
            items.push(read(self)?);
            if !self.is_at_end() {
                self.expect(",")?;
            }
        }
        Ok(self.slice(&items))
    }

    pub fn declare(&mut self, name: &'a str, entry: Entry) {
        if self.context == Context::Block {
            self.declare_local(name, entry.meaning);
        } else {
            self.syntax.names.borrow_mut().declare(self.locals.scope, name, entry);
        }
    }

    pub fn declare_local(&mut self, name: &'a str, meaning: Meaning) {
        self.locals.add(name, meaning, self.syntax.arena);
    }

    pub fn find(&self, name: &'a str) -> Option<Entry> {
        self.syntax.names.borrow().find(self.locals, name)
    }

    pub fn since(&self, start: usize) -> Tokens<'a> {
        Tokens(&self.tokens[start..self.position])
    }

    pub fn alloc<T: Copy>(&self, node: T) -> &'a T {
        self.syntax.arena.alloc(node)
    }

    pub fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        self.syntax.arena.alloc_slice_copy(nodes)
    }

    pub fn expr(&self, start: usize, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.alloc(Expr { kind, tokens: self.since(start) })
    }

    pub fn plain_type(&self, start: usize, kind: TypeKind<'a>) -> &'a Type<'a> {
        self.alloc(Type {
            kind,
            qualifiers: Qualifiers::default(),
            attributes: &[],
            tokens: self.since(start),
        })
    }
}

/// Braces win over the other brackets: a `(` that is left open ends with its block.
fn match_brackets(tokens: &[Token<'_>], classes: &[Class]) -> Vec<u32> {
    let mut closers = vec![0; tokens.len()];
    let mut open: Vec<usize> = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        if classes[position] != Class::Punctuation {
            continue;
        }
        let opener = match token.text().as_bytes() {
            b"(" | b"[" | b"{" => {
                open.push(position);
                continue;
            }
            b")" => "(",
            b"]" => "[",
            b"}" => "{",
            _ => continue,
        };
        while let Some(&innermost) = open.last() {
            let text = tokens[innermost].text();
            if text != opener && (text == "{" || opener == "[") {
                break;
            }
            open.pop();
            if text == opener {
                closers[innermost] = position as u32;
                break;
            }
        }
    }
    closers
}
