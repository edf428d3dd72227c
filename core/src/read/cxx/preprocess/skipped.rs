//! Groups that are not taken.
//!
//! One that is skipped in doubt is looked through for what it would have changed: macros, packing,
//! specializations of templates, and any text at all. Kernels are noted in every skipped group.

use super::pragmas::PackAction;
use super::{Preprocessor, SkippedKernel};
use crate::model::source::Doubts;
use crate::read::cxx::lexer::Lexer;
use crate::read::cxx::token::{GapKind, Token};

impl<'a, 'p> Preprocessor<'a, 'p, '_> {
    /// Gives the keyword of the directive that ends the group, or `None` if the file ends first.
    pub(super) fn skip_group(&mut self, doubts: Doubts) -> Option<Token<'a>> {
        let lexer = &mut self.file().lexer;
        let start = lexer.position();
        let mut end = start;
        let mut depth = 0_usize;
        let mut closer = None;
        while closer.is_none() && lexer.start_line() {
            if lexer.is_at_directive() {
                lexer.next_in_line();
                let keyword = lexer.next_in_line();
                match keyword.map_or("", Token::text) {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "endif" if depth > 0 => depth -= 1,
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => closer = keyword,
                    _ => {}
                }
            }
            if closer.is_none() {
                lexer.skip_line();
                end = lexer.position();
            }
        }
        let group = lexer.part(start..end);
        let marker = if self.dialect.is_opencl() { "kernel" } else { "__global__" };
        if !doubts.is_empty() || group.rest().contains(marker) {
            self.look_through(group, doubts);
        }
        closer
    }

    fn look_through(&mut self, mut group: Lexer<'a, 'p>, doubts: Doubts) {
        let mut text = Vec::new();
        let mut includes = false;
        while group.start_line() {
            if !group.is_at_directive() {
                group.rest_of_line(&mut text);
                continue;
            }
            let mut directive = Vec::new();
            group.rest_of_line(&mut directive);
            if let [_, keyword, operands @ ..] = &directive[..]
                && !doubts.is_empty()
            {
                includes |= keyword.is("include");
                self.note_skipped_directive(keyword.text(), operands, doubts);
            }
        }
        self.note_kernels(&text, doubts);
        if doubts.is_empty() {
            return;
        }
        for window in text.windows(3) {
            if matches!(window[0].text(), "struct" | "class" | "union") && window[2].is("<") {
                self.macros.cast_doubt(window[1].symbol, doubts, &self.stream.doubts);
            }
        }
        if includes || !text.is_empty() {
            self.leave_gap(GapKind::Skipped(doubts));
        }
    }

    fn note_skipped_directive(&mut self, keyword: &str, operands: &[Token<'a>], doubts: Doubts) {
        let Some(name) = operands.first() else { return };
        match keyword {
            "define" => self.macros.note_alternative(operands, doubts, &self.stream.doubts),
            "undef" => self.macros.cast_doubt(name.symbol, doubts, &self.stream.doubts),
            "pragma" if name.is("pack") => {
                let restores = PackAction::parse(&operands[1..]).is_some_and(PackAction::restores);
                self.packing.unseen = if restores { Doubts::NONE } else { doubts };
            }
            _ => {}
        }
    }

    fn note_kernels(&mut self, text: &[Token<'a>], doubts: Doubts) {
        let markers: &[&str] =
            if self.dialect.is_opencl() { &["kernel", "__kernel"] } else { &["__global__"] };
        for declaration in text.split(|token| matches!(token.text(), ";" | "{" | "}")) {
            let Some(marker) = declaration.iter().position(|token| markers.contains(&token.text())) else {
                continue;
            };
            if let Some(name) = kernel_name(&declaration[marker + 1..]) {
                let kernel = SkippedKernel { name: name.text().to_owned(), span: name.span, doubts };
                self.findings.skipped_kernels.push(kernel);
            }
        }
    }
}

/// The word before the last parenthesis that is in no other. Attributes and their macros come earlier.
fn kernel_name<'a>(declaration: &[Token<'a>]) -> Option<Token<'a>> {
    let mut depth = 0_usize;
    let mut name = None;
    for pair in declaration.windows(2) {
        match pair[1].text() {
            "(" => {
                if depth == 0 && pair[0].is_word() && !pair[0].is("__attribute__") {
                    name = Some(pair[0]);
                }
                depth += 1;
            }
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    name
}
