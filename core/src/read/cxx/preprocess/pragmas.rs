//! The pragmas that can change a layout: `pack`, `push_macro`, `pop_macro` and `once`.

use super::Preprocessor;
use crate::base::diagnostics::Fallible;
use crate::model::source::{DoubtTable, Doubts};
use crate::read::cxx::lexer;
use crate::read::cxx::token::{Symbol, Token, TokenKind};

/// The state of `#pragma pack`.
#[derive(Default)]
pub(super) struct Packing<'a> {
    current: Pack,
    saved: Vec<SavedPack<'a>>,
    /// Why text that was not read may have set another.
    pub unseen: Doubts,
}

#[derive(Clone, Copy, Default)]
struct Pack {
    bytes: Option<u8>,
    doubts: Doubts,
}

struct SavedPack<'a> {
    label: Option<Symbol<'a>>,
    pack: Pack,
}

/// The operands of one `#pragma pack`.
#[derive(Clone, Copy)]
pub(super) struct PackAction<'a> {
    verb: PackVerb,
    label: Option<Symbol<'a>>,
    /// 0 stands for the default.
    bytes: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum PackVerb {
    Set,
    Push,
    Pop,
}

impl<'a> PackAction<'a> {
    /// `None` for what the compilers ignore: `show`, and any alignment but 1, 2, 4, 8 and 16.
    pub fn parse(operands: &[Token<'a>]) -> Option<Self> {
        let mut action = Self { verb: PackVerb::Set, label: None, bytes: None };
        for token in operands {
            match (token.kind(), token.text()) {
                (TokenKind::Word, "push") => action.verb = PackVerb::Push,
                (TokenKind::Word, "pop") => action.verb = PackVerb::Pop,
                (TokenKind::Word, _) if action.verb == PackVerb::Set => return None,
                (TokenKind::Word, _) => action.label = Some(token.symbol),
                (TokenKind::Number, number) => action.bytes = Some(alignment(number)?),
                _ => {}
            }
        }
        Some(action)
    }

    /// It goes back to an earlier state, or to the default.
    pub fn restores(self) -> bool {
        self.verb != PackVerb::Push && self.bytes.is_none()
    }
}

fn alignment(number: &str) -> Option<u8> {
    let number = number.trim_end_matches(['u', 'U', 'l', 'L']);
    let bytes = match number.strip_prefix("0x") {
        Some(digits) => u8::from_str_radix(digits, 16),
        None => number.parse(),
    };
    bytes.ok().filter(|bytes| matches!(bytes, 0 | 1 | 2 | 4 | 8 | 16))
}

impl<'a> Packing<'a> {
    pub fn bytes(&self) -> Option<u8> {
        self.current.bytes
    }

    pub fn doubts(&self, table: &DoubtTable) -> Doubts {
        table.union(self.current.doubts, self.unseen)
    }

    /// clang's `Sema::PragmaStack::Act`.
    fn apply(&mut self, action: PackAction<'a>, doubts: Doubts) {
        match action.verb {
            PackVerb::Set => self.current = Pack::default(),
            PackVerb::Push => self.saved.push(SavedPack { label: action.label, pack: self.current }),
            PackVerb::Pop => {
                /// How far back a label is looked for, so that each pragma takes constant time.
                const DEEPEST_LABEL: usize = 1024;
                let is_wanted = |saved: &SavedPack<'a>| action.label.is_none() || saved.label == action.label;
                if let Some(depth) = self.saved.iter().rev().take(DEEPEST_LABEL).position(is_wanted) {
                    let index = self.saved.len() - 1 - depth;
                    self.current = self.saved[index].pack;
                    self.saved.truncate(index);
                }
            }
        }
        if let Some(bytes) = action.bytes {
            self.current = Pack { bytes: (bytes > 0).then_some(bytes), doubts };
        }
    }
}

impl<'a> Preprocessor<'a, '_, '_> {
    /// `_Pragma("...")`, or Microsoft's `__pragma(...)`.
    pub(super) fn pragma_operator(&mut self, operator: Token<'a>) -> Fallible<()> {
        if !self.is_parenthesis_next() {
            return Ok(());
        }
        let written = self.read_parenthesized()?.inside().to_vec();
        let mut operands = self.expand_all(written)?;
        if let [string] = operands[..]
            && string.kind() == TokenKind::String
        {
            operands = lexer::lex(&unquote(string).replace("\\\"", "\""), self.interner);
        }
        let doubted: Vec<_> =
            operands.iter().map(|token| self.with_more_doubts(*token, operator.doubts())).collect();
        self.pragma(&doubted)
    }

    pub(super) fn pragma(&mut self, tokens: &[Token<'a>]) -> Fallible<()> {
        let Some((name, operands)) = tokens.split_first() else { return Ok(()) };
        match (name.text(), operands) {
            ("once", _) => self.inclusions.once.extend(self.open_files.last().map(|file| file.id)),
            ("push_macro", [_, quoted, _]) => self.macros.push(self.interner.word(unquote(*quoted))),
            ("pop_macro", [_, quoted, _]) => self.macros.pop(self.interner.word(unquote(*quoted))),
            ("pack", _) => self.pack(operands)?,
            _ => {}
        }
        Ok(())
    }

    fn pack(&mut self, operands: &[Token<'a>]) -> Fallible<()> {
        // GCC's preprocessor, which nvcc runs on Linux, expands no macro here (measured: `macros.cu`).
        let expands = !self.dialect.is_gcc();
        let operands = if expands { self.expand_all(operands.to_vec())? } else { operands.to_vec() };
        let doubts =
            operands.iter().fold(self.region_doubts(), |doubts, token| self.union(doubts, token.doubts()));
        if let Some(action) = PackAction::parse(&operands) {
            self.packing.apply(action, doubts);
        }
        // A last operand that is a name may be an alignment that a missing header defines.
        if let [.., name, _] = operands[..]
            && expands
            && name.is_word()
            && !matches!(name.text(), "push" | "pop" | "show")
            && !operands.iter().any(|token| token.is("pop"))
        {
            let as_macro = self.is_defined(name).doubts;
            self.packing.current.doubts = self.union(self.packing.current.doubts, as_macro);
        }
        Ok(())
    }
}

fn unquote<'a>(string: Token<'a>) -> &'a str {
    let text = string.text();
    text.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"')).unwrap_or(text)
}
