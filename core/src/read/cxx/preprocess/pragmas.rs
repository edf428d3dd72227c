//! The pragmas that can change a layout: `pack`, `push_macro`, `pop_macro` and `once`.

use super::Preprocessor;
use super::packing::PackAction;
use crate::base::diagnostics::{Fallible, FileId};
use crate::read::cxx::lexer;
use crate::read::cxx::token::{Token, TokenKind};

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
            ("once", _) => {
                if let Some(file) = self.open_files.last().filter(|file| file.id != FileId::NOWHERE) {
                    self.read_once(file.id);
                }
            }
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
            self.packing.apply(action, doubts, &self.stream.doubts);
        }
        // A last operand that is a name may be an alignment that a missing header defines.
        if let [.., name, _] = operands[..]
            && expands
            && name.is_word()
            && !matches!(name.text(), "push" | "pop" | "show")
            && !operands.iter().any(|token| token.is("pop"))
        {
            let as_macro = self.is_defined(name).doubts;
            self.packing.cast_doubt(as_macro, &self.stream.doubts);
        }
        Ok(())
    }
}

fn unquote<'a>(string: Token<'a>) -> &'a str {
    let text = string.text();
    text.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"')).unwrap_or(text)
}
