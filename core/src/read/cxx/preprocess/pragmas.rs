//! Pragmas. Each is followed, or is listed as one that changes no layout, or makes the classes after it unknown.

use super::Preprocessor;
use super::packing::PackAction;
use crate::base::diagnostics::{Fallible, FileId, Span, excerpt};
use crate::base::options::Compiler;
use crate::base::text::lists;
use crate::model::source::{Doubt, DoubtTable, Doubts, MissingHeader};
use crate::read::cxx::lexer;
use crate::read::cxx::token::{self, Token, TokenKind};

/// The first words of the pragmas of GCC, clang, MSVC and nvcc that leave layouts alone.
const HARMLESS: &str = "OPENCL STDC acc alloc_text auto_inline bss_seg check_stack code_seg comment component conform \
    const_seg data_seg deprecated detect_mismatch diag_default diag_error diag_once diag_remark diag_suppress \
    diag_warning endregion execution_character_set export fenv_access float_control fp_contract function hd_warning_disable \
    hdrstop implementation include_alias init_seg inline_depth inline_recursion interface intrinsic ivdep loop managed \
    mark message nofusion nounroll nounroll_and_jam novector omp optimize prefast promote_to_registers redefine_extname \
    region runtime_checks section setlocale simd strict_gs_check system_header unmanaged unroll unroll_and_jam vector \
    warn warning weak";
/// The same for the word after `GCC` or `clang`.
const HARMLESS_OF_VENDORS: &str = "arc_cf_code_audited assume_nonnull dependency deprecated diagnostic error final \
    force_cuda_host_device fp ivdep loop max_tokens_here max_tokens_total module novector optimize poison pop_options \
    push_options reset_options restrict_expansion section system_header target unroll unsafe_buffer_usage visibility warning";

/// The pragmas in force that are not modelled, by what ends them. Each is a [`Doubt::Pragma`].
#[derive(Default)]
pub(super) struct LayoutPragmas {
    ms_struct: Doubts,
    /// One for each `clang attribute push`, with those around it.
    attributes: Vec<Doubts>,
    /// Nothing that we know of ends these.
    others: Doubts,
}

impl LayoutPragmas {
    /// `header` is built in, and was included under a `#pragma pack` that its real classes would take.
    pub fn note_packed_header(&mut self, header: &MissingHeader, table: &DoubtTable) {
        let text = format!("pack, around <{}>", header.name);
        self.others = table.single(Doubt::Pragma { text, span: header.span });
    }

    pub fn doubts(&self, table: &DoubtTable) -> Doubts {
        let attributes = self.attributes.last().copied().unwrap_or_default();
        table.union(table.union(self.ms_struct, attributes), self.others)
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
            ("once", _) => {
                if let Some(file) = self.open_files.last().filter(|file| file.id != FileId::NOWHERE) {
                    self.read_once(file.id);
                }
            }
            ("push_macro", [_, quoted, _]) => self.macros.push(self.interner.word(unquote(*quoted))),
            ("pop_macro", [_, quoted, _]) => self.macros.pop(self.interner.word(unquote(*quoted))),
            ("pack", _) => self.pack(tokens)?,
            _ => self.other_pragma(tokens),
        }
        Ok(())
    }

    fn other_pragma(&mut self, tokens: &[Token<'a>]) {
        let words: Vec<&str> = tokens.iter().map(|token| token.text()).collect();
        let table = &self.stream.doubts;
        let span = if tokens[0].span == Span::NOWHERE {
            Span::NOWHERE
        } else {
            tokens[0].span.to(tokens[tokens.len() - 1].span)
        };
        let doubt = || table.single(Doubt::Pragma { text: excerpt(&token::spell(tokens)), span });
        // As in `GCC optimize("pack-struct")` and `clang attribute push(__attribute__((packed)), ..)`.
        let speaks_of_layout = words
            .iter()
            .any(|word| ["pack", "align", "short-", "_struct", "abi"].iter().any(|part| word.contains(part)));
        let is_clang = self.dialect.target.compiler == Compiler::Clang && !self.dialect.is_gcc();
        let in_force = &mut self.layout_pragmas;
        match words[..] {
            // clang's `Sema::ActOnPragmaOptionsAlign` uses the stack of `pack`.
            ["options", "align", "=", mode] | ["align", "=", mode]
                if is_clang && let Some(action) = PackAction::of_mode(mode) =>
            {
                self.packing.apply(action, self.region_doubts(), table);
            }
            ["ms_struct", "off" | "reset"] => in_force.ms_struct = Doubts::NONE,
            ["ms_struct", ..] => in_force.ms_struct = doubt(),
            ["clang", "attribute", ..] => {
                let outer = in_force.attributes.last().copied().unwrap_or_default();
                if !words.contains(&"push") {
                    in_force.attributes.pop();
                }
                if !words.contains(&"pop") {
                    in_force.attributes.push(if speaks_of_layout {
                        table.union(outer, doubt())
                    } else {
                        outer
                    });
                }
            }
            ["GCC", "optimize", ..]
                if speaks_of_layout && !words.iter().any(|word| word.contains("align-")) =>
            {
                in_force.others = doubt();
            }
            ["GCC" | "clang", verb, ..] if lists(HARMLESS_OF_VENDORS, verb) => {}
            [first, ..] if lists(HARMLESS, first) || first.starts_with("nv_") => {}
            // In a function, it is about the next statement.
            _ if !speaks_of_layout && !self.nesting.is_between_declarations(&self.stream.list) => {}
            _ => in_force.others = doubt(),
        }
    }

    fn pack(&mut self, tokens: &[Token<'a>]) -> Fallible<()> {
        let operands = &tokens[1..];
        // GCC's preprocessor, which nvcc runs on Linux, expands no macro here (measured: `macros.cu`).
        let expands = !self.dialect.is_gcc();
        let operands = if expands { self.expand_all(operands.to_vec())? } else { operands.to_vec() };
        if !PackAction::is_regular(&operands) {
            self.other_pragma(tokens);
            return Ok(());
        }
        let doubts =
            operands.iter().fold(self.region_doubts(), |doubts, token| self.union(doubts, token.doubts()));
        if let Some(mut action) = PackAction::parse(&operands) {
            // For a label that nothing pushed, GCC pops one all the same (`pop_alignment` in `c-pragma.cc`).
            if self.dialect.is_gcc() && self.packing.pops_unknown_label(action) {
                action = PackAction::POP;
            }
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
