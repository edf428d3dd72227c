//! The stack of open files. It gives the next token of text, and runs the directives that come before it.

use std::rc::Rc;

use super::Preprocessor;
use super::shared::LexedHeader;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, FileId, Span, excerpt};
use crate::read::cxx::lexer::Lexer;
use crate::read::cxx::token::{self, Symbol, Token};

pub(super) struct OpenFile<'a, 'p> {
    pub id: FileId,
    pub lexer: Lexer<'a, 'p>,
    /// How many `#if`s were open when it was opened.
    pub outer_conditionals: usize,
    pub guard: Guard<'a>,
    /// It is a toolchain's header, or one that such a header includes.
    pub is_toolchains: bool,
    /// What `#line` adds to the number of a line, modulo 2^64.
    pub line_shift: u64,
    is_within_line: bool,
    /// What other units have made of its text.
    pub lexed: Option<Rc<LexedHeader<'a>>>,
    /// The tokens from there that are being read, and how many of them have been.
    text: Rc<[Token<'a>]>,
    taken: usize,
}

/// How far a file has been found to be one `#ifndef` and nothing else, which need not be read twice.
#[derive(Clone, Copy)]
pub(super) enum Guard<'a> {
    /// Nothing has been read.
    Possible,
    Open(Symbol<'a>),
    Closed(Symbol<'a>),
    None,
}

impl<'a, 'p> Preprocessor<'a, 'p, '_> {
    pub(super) fn open_text(&mut self, text: &'p str, id: FileId) {
        self.open_files.push(OpenFile {
            id,
            lexer: Lexer::new(text, id, self.interner),
            outer_conditionals: self.conditionals.len(),
            guard: Guard::Possible,
            is_toolchains: self.macros.is_in_real_header,
            line_shift: 0,
            is_within_line: false,
            lexed: None,
            text: Rc::default(),
            taken: 0,
        });
        self.start_region();
    }

    /// The file whose directive is being run.
    pub(super) fn file(&mut self) -> &mut OpenFile<'a, 'p> {
        self.open_files.last_mut().expect("a directive is run only while its file is open")
    }

    /// The rest of the directive.
    pub(super) fn operands(&mut self) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        self.file().lexer.rest_of_line(&mut tokens);
        tokens
    }

    pub(super) fn next_from_files(&mut self) -> Fallible<Option<Token<'a>>> {
        while let Some(file) = self.open_files.last_mut() {
            if let Some(&token) = file.text.get(file.taken) {
                file.taken += 1;
                file.lexer.move_to(token.span.end as usize);
                let token = token.placed_at(Span { file: file.id, ..token.span });
                return Ok(Some(token.with_doubts(self.region_doubts())));
            }
            if file.is_within_line {
                if let Some(token) = file.lexer.next_in_line() {
                    return Ok(Some(token.with_doubts(self.region_doubts())));
                }
                file.is_within_line = false;
            }
            if !file.lexer.start_line() {
                self.close_file();
                continue;
            }
            let is_directive = file.lexer.is_at_directive();
            file.guard = match file.guard {
                Guard::Possible if is_directive => Guard::Possible,
                Guard::Open(name) => Guard::Open(name),
                Guard::Possible | Guard::Closed(_) | Guard::None => Guard::None,
            };
            if is_directive {
                self.directive()?;
            } else {
                file.is_within_line = true;
                if let Some(lexed) = &file.lexed {
                    (file.text, file.taken) = (lexed.text_from(&file.lexer), 0);
                }
            }
        }
        Ok(None)
    }

    /// Whether the file's next token is `(`. As in GCC, a directive or the end of the file comes between.
    pub(super) fn is_parenthesis_next_in_file(&self) -> bool {
        self.open_files.last().is_some_and(|file| file.lexer.is_parenthesis_next())
    }

    fn close_file(&mut self) {
        let Some(file) = self.open_files.pop() else { return };
        self.macros.is_in_real_header = self.open_files.last().is_some_and(|outer| outer.is_toolchains);
        if let Some(span) = file.lexer.unterminated {
            self.report(Diagnostic::error(Code::Syntax, span, "this comment or raw string is never closed"));
        }
        if let Some(open) = self.conditionals.get(file.outer_conditionals) {
            self.report(Diagnostic::error(Code::Syntax, open.span, "this `#if` has no `#endif`"));
        }
        self.conditionals.truncate(file.outer_conditionals);
        if let Guard::Closed(name) = file.guard {
            self.inclusions.guards.insert(file.id, name);
        }
    }

    fn directive(&mut self) -> Fallible<()> {
        let file = self.file();
        let hash = file.lexer.next_in_line();
        let Some(keyword) = file.lexer.next_in_line() else { return Ok(()) };
        let is_first = matches!(file.guard, Guard::Possible);
        if is_first {
            file.guard = Guard::None;
        }
        match keyword.text() {
            "if" | "ifdef" | "ifndef" => self.open_conditional(keyword, is_first)?,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.end_taken_group(keyword)?,
            "include" | "include_next" | "import" => {
                self.include(hash.map_or(keyword.span, |hash| hash.span), keyword.text())?;
            }
            "define" => {
                let tokens = self.operands();
                self.macros.define(&tokens, self.region_doubts());
            }
            "undef" => {
                if let Some(name) = self.operands().first() {
                    self.macros.undefine(name.symbol, self.region_doubts());
                }
            }
            "pragma" => {
                let tokens = self.operands();
                self.pragma(&tokens)?;
            }
            "line" => {
                let operands = self.operands();
                let expanded = self.expand_all(operands)?;
                self.renumber(expanded.first().map_or("", |number| number.text()));
            }
            "error" => self.error_directive(keyword.span),
            // GCC writes `# 40 "file"` for `#line`.
            other => {
                self.file().lexer.skip_line();
                self.renumber(other);
            }
        }
        Ok(())
    }

    /// Gives the next line this number, if it is one.
    fn renumber(&mut self, number: &str) {
        let file = self.file();
        if let Ok(next) = number.parse::<u32>() {
            file.line_shift = u64::from(next).wrapping_sub(file.lexer.line() + 1);
        }
    }

    fn error_directive(&mut self, span: Span) {
        let message = format!("#error {}", excerpt(&token::spell(&self.operands())));
        let warning = Diagnostic::warning(Code::ErrorDirective, span, message);
        self.report(warning.with_help("a macro that the build defines may be missing"));
    }
}
