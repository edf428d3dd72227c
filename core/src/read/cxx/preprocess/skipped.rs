//! Groups that are not taken.
//!
//! One that is skipped in doubt is looked through for what it would have changed: macros, packing, the
//! names that it declares, and any text at all. Kernels are noted in every skipped group.

use super::declared;
use super::packing::PackAction;
use super::{Preprocessor, SkippedKernel};
use crate::model::source::Doubts;
use crate::read::cxx::lexer::Lexer;
use crate::read::cxx::token::{GapKind, Token};

impl<'a, 'p> Preprocessor<'a, 'p, '_> {
    /// Gives the keyword of the directive that ends the group, or `None` if the file ends first.
    pub(super) fn skip_group(&mut self, doubts: Doubts) -> Option<Token<'a>> {
        let has_elifdef = self.dialect.has_elifdef();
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
                    "elif" | "else" | "endif" if depth == 0 => closer = keyword,
                    "elifdef" | "elifndef" if depth == 0 && has_elifdef => closer = keyword,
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
        let is_between_declarations = self.nesting.is_between_declarations(&self.stream.list);
        for declaration in declared::declarations(&text) {
            // What stands in a class already puts the class in doubt, and a function's locals matter to nothing.
            if is_between_declarations || declaration.is_template {
                self.macros.cast_doubt(declaration.name, doubts, &self.stream.doubts);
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
                if let Some(action) = PackAction::parse(&operands[1..]) {
                    self.packing.apply_unseen(action, doubts, &self.stream.doubts);
                }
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
