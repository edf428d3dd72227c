//! The C and C++ preprocessor ([cpp]), for text whose headers may be missing.
//!
//! It takes the request's text, the files that it can find, and one compiler pass. It gives the tokens that
//! the compiler would parse, and says where they could be otherwise:
//!
//! - A condition that tests a macro which nothing defines is in *doubt*. The doubt passes to the tokens of the
//!   group that was taken, to the macros that either group defines, and from those to their expansions.
//! - A missing `#include` and a group that was skipped in doubt each leave a gap between two tokens.
//!
//! ```text
//! #include "config.h"      // missing
//! #ifdef USE_DOUBLE
//! typedef double real;     // a gap
//! #else
//! typedef float real;      // four tokens, each with the doubt "config.h may define USE_DOUBLE"
//! #endif
//! ```
//!
//! The compiler's and the standard library's headers are not missed: their macros are recorded.
//! Tokens are pulled: `expand` asks `input` for the next one, and `input` runs the directives on the way.

mod conditionals;
mod declared;
mod expand;
mod expression;
mod files;
mod header_macros;
mod headers;
mod include;
mod input;
mod macros;
mod packing;
mod pragmas;
mod predefined;
mod prelude;
mod queries;
mod shared;
mod skipped;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

pub(super) use files::Files;
pub(crate) use shared::Shared;

use super::lexer;
use super::token::{Gap, GapKind, Interner, Token, TokenStream};
use crate::abi::layout::Dialect;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, FileId, Span, fail};
use crate::base::limits;
use crate::base::options::Options;
use crate::model::source::{Doubts, MissingHeader};
use conditionals::Conditional;
use declared::Nesting;
use expand::Expansions;
use headers::Library;
use include::Inclusions;
use input::OpenFile;
use macros::MacroTable;
use packing::Packing;
use pragmas::LayoutPragmas;

#[derive(Default)]
pub(super) struct Preprocessed<'a> {
    pub stream: TokenStream<'a>,
    pub findings: Findings,
}

/// What the preprocessor learns besides the tokens.
#[derive(Default)]
pub(super) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// Each once, in order. The compiler's and the standard library's own are built in, and not among them.
    pub missing_headers: Vec<MissingHeader>,
    /// The libraries of which a real header was read.
    supplied_libraries: FxHashSet<Library>,
    /// Those headers.
    pub library_files: FxHashSet<FileId>,
    /// The libraries of which a header was included and not found.
    absent_libraries: FxHashSet<Library>,
    pub skipped_kernels: Vec<SkippedKernel>,
    /// From where on each file is read under which conditions.
    pub regions: Vec<Region>,
    /// The text names a macro that the host pass and the device pass define differently.
    pub depends_on_pass: bool,
}

impl Findings {
    /// A text that gets the same prelude as the host file which gave these.
    pub fn stand_in(&self, dialect: &Dialect) -> &'static str {
        if self.absent_libraries.contains(&Library::HipRuntime) || !dialect.target.gpu.is_nvidia() {
            "#include <hip/hip_runtime.h>\n"
        } else if self.absent_libraries.contains(&Library::CudaRuntime) || dialect.is_single_source() {
            "#include <cuda_runtime.h>\n"
        } else if self.missing_headers.is_empty() {
            ""
        } else {
            "#include \"a header that is missing\"\n"
        }
    }
}

/// A kernel in a group that was not taken.
pub(super) struct SkippedKernel {
    pub name: String,
    pub span: Span,
    /// Empty if the toolchain and the text settle that it is skipped.
    pub doubts: Doubts,
}

#[derive(Clone, Copy)]
pub(super) struct Region {
    pub file: FileId,
    pub start: u32,
    /// Those of the enclosing conditions.
    pub doubts: Doubts,
}

/// Tokens live for `'a`, the files' texts for `'f`, and this pass for `'p`.
struct Preprocessor<'a, 'p, 'f> {
    interner: &'p Interner<'a>,
    files: &'p mut Files<'f>,
    dialect: Dialect,
    macros: MacroTable<'a, 'p>,
    /// The innermost is last.
    open_files: Vec<OpenFile<'a, 'p>>,
    /// The open `#if`s of all open files. The innermost is last.
    conditionals: Vec<Conditional>,
    expansions: Expansions<'a>,
    inclusions: Inclusions<'a>,
    packing: Packing<'a>,
    layout_pragmas: LayoutPragmas,
    nesting: Nesting,
    stream: TokenStream<'a>,
    findings: Findings,
}

/// Preprocesses the request's text, and adds the prelude that it needs. Only passing a limit is a failure.
pub(super) fn run<'a>(
    files: &mut Files<'_>,
    interner: &Interner<'a>,
    dialect: Dialect,
    options: &Options,
) -> Fallible<Preprocessed<'a>> {
    let mut done = without_prelude(files, interner, None, dialect, options)?;
    let prelude = prelude::text_for(&done.stream.list, &done.findings, &dialect, options);
    done.stream.prelude = run_built_in(&prelude, files, interner, dialect)?;
    Ok(done)
}

pub(super) fn without_prelude<'a>(
    files: &mut Files<'_>,
    interner: &Interner<'a>,
    shared: Option<&Shared<'a>>,
    dialect: Dialect,
    options: &Options,
) -> Fallible<Preprocessed<'a>> {
    let mut preprocessor = Preprocessor::new(files, interner, dialect);
    preprocessor.macros.shared = shared;
    preprocessor.apply_macro_options(options);
    preprocessor.open(FileId::MAIN, Span::NOWHERE)?;
    // The file that is opened last is read first.
    for name in options.include.iter().rev() {
        preprocessor.include_forced(name)?;
    }
    preprocessor.finish()
}

/// Preprocesses built-in text, which sees the toolchain's macros and none of the user's.
fn run_built_in<'a>(
    text: &str,
    files: &mut Files<'_>,
    interner: &Interner<'a>,
    dialect: Dialect,
) -> Fallible<Vec<Token<'a>>> {
    let mut preprocessor = Preprocessor::new(files, interner, dialect);
    preprocessor.macros.reveal_all_headers();
    preprocessor.open_text(text, FileId::NOWHERE);
    let tokens = preprocessor.finish()?.stream.list;
    Ok(tokens.into_iter().map(|token| token.with_doubts(Doubts::NONE)).collect())
}

impl<'a, 'p, 'f> Preprocessor<'a, 'p, 'f> {
    fn new(files: &'p mut Files<'f>, interner: &'p Interner<'a>, dialect: Dialect) -> Self {
        Self {
            interner,
            files,
            dialect,
            macros: MacroTable::new(&dialect, interner),
            open_files: Vec::new(),
            conditionals: Vec::new(),
            expansions: Expansions::default(),
            inclusions: Inclusions::default(),
            packing: Packing::default(),
            layout_pragmas: LayoutPragmas::default(),
            nesting: Nesting::default(),
            stream: TokenStream::default(),
            findings: Findings::default(),
        }
    }

    /// `-D`, and then `-U`.
    fn apply_macro_options(&mut self, options: &Options) {
        for definition in &options.defines {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            let tokens = lexer::lex(&format!("{name} {value}"), self.interner);
            self.macros.define(&tokens, Doubts::NONE);
        }
        for name in &options.undefines {
            self.macros.undefine(self.interner.word(name.trim()), Doubts::NONE);
        }
    }

    fn finish(mut self) -> Fallible<Preprocessed<'a>> {
        while let Some(token) = self.next_expanded()? {
            match token.text() {
                "_Pragma" | "__pragma" => self.pragma_operator(token)?,
                _ => self.emit(token)?,
            }
        }
        self.stream.list.shrink_to_fit();
        self.findings.depends_on_pass = self.macros.depends_on_pass;
        Ok(Preprocessed { stream: self.stream, findings: self.findings })
    }

    fn emit(&mut self, token: Token<'a>) -> Fallible<()> {
        let mut token = self.as_operator(token).with_pack(self.packing.bytes());
        if matches!(token.text(), "struct" | "class" | "union") {
            token = self.with_more_doubts(token, self.packing.doubts());
            token = self.with_more_doubts(token, self.layout_pragmas.doubts(&self.stream.doubts));
        }
        self.doubt_later_class_template(token);
        let list = &self.stream.list;
        if list.len() == limits::SOURCE_TOKENS {
            let limit = format_args!("{} million tokens", limits::SOURCE_TOKENS / 1_000_000);
            return fail(Code::Limit, token.span, limits::exceeded("the preprocessed text", limit));
        }
        if list.len() == list.capacity() {
            self.make_room();
        }
        self.stream.list.push(token);
        Ok(())
    }

    /// Growing copies the list, and for a very large text that copy is the peak of memory. So it grows to what the
    /// rest of the main file will need at the rate so far, within bounds.
    fn make_room(&mut self) {
        let count = self.stream.list.len();
        let expected = self.open_files.first().map_or(0, |main| {
            let tokens_per_byte = count as f64 / main.lexer.position().max(1) as f64;
            (1.05 * tokens_per_byte * main.lexer.rest().len() as f64) as usize
        });
        let more = expected.clamp(count / 4, count * 4).min(limits::SOURCE_TOKENS - count);
        self.stream.list.reserve_exact(more.max(1024));
    }

    /// In C++ some words are other spellings of operators ([lex.digraph]).
    fn as_operator(&self, token: Token<'a>) -> Token<'a> {
        let operator = match token.text() {
            "and" => "&&",
            "or" => "||",
            "not" => "!",
            "not_eq" => "!=",
            "bitand" => "&",
            "bitor" => "|",
            "xor" => "^",
            "compl" => "~",
            "and_eq" => "&=",
            "or_eq" => "|=",
            "xor_eq" => "^=",
            _ => return token,
        };
        if self.dialect.is_cxx() { token.respelled(self.interner.punctuator(operator)) } else { token }
    }

    fn union(&self, left: Doubts, right: Doubts) -> Doubts {
        self.stream.doubts.union(left, right)
    }

    fn with_more_doubts(&self, token: Token<'a>, doubts: Doubts) -> Token<'a> {
        token.with_doubts(self.union(token.doubts(), doubts))
    }

    fn leave_gap(&mut self, kind: GapKind) {
        self.stream.gaps.push(Gap { before: self.stream.list.len(), kind });
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.findings.diagnostics.len() < limits::PREPROCESSOR_DIAGNOSTICS {
            self.findings.diagnostics.push(diagnostic);
        }
    }
}
