//! Parses one Python file or notebook.
//!
//! Takes the file's text and gives its syntax tree, with a way back from the tree's offsets to the file's.
//! A statement with a syntax error is reported, and `repair` makes it one of which nothing is known.

use std::borrow::Cow;
use std::ops::Range;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Mod, Stmt};
use ruff_python_parser::{Mode, ParseErrorType, ParseOptions, Parsed, lexer, parse_unchecked};
use ruff_text_size::{Ranged, TextRange};

use super::notebook::{self, Extract};
use super::repair;
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;

pub(crate) struct Script {
    /// The text that was parsed. For a notebook, its cells one after another.
    pub code: String,
    pub body: Vec<Stmt>,
    /// Their spans are in the file.
    pub problems: Vec<Diagnostic>,
    /// The cells of a notebook that hold another language, as `%%writefile` cells do.
    pub foreign_cells: Vec<Extract>,
    anchors: Vec<notebook::Anchor>,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let mut script = Self {
            code: String::new(),
            body: Vec::new(),
            problems: Vec::new(),
            foreign_cells: Vec::new(),
            anchors: Vec::new(),
        };
        if notebook::is_notebook(text) {
            script.join_cells(text);
        } else {
            text.clone_into(&mut script.code);
        }
        if let Some(read) = read(&script.code, &script.anchors, &mut script.problems) {
            script.body = read.body;
        }
        script
    }

    fn join_cells(&mut self, text: &str) {
        let mut joined = Extract::default();
        match notebook::cells(text) {
            Ok(cells) => {
                self.foreign_cells = cells.foreign;
                for cell in cells.python {
                    // An unclosed bracket must not reach the next cell, so each is repaired on its own.
                    if let Some(read) = read(&cell.text, &cell.anchors, &mut self.problems) {
                        joined.append_line(&Extract { text: read.code, ..cell });
                    }
                }
            }
            Err(problem) => self.problems.push(*problem),
        }
        self.code = joined.text;
        self.anchors = joined.anchors;
    }

    /// The bytes of the file that hold this part of the code.
    pub fn in_file(&self, range: TextRange) -> Range<usize> {
        notebook::in_file(&self.anchors, range.into())
    }
}

struct Read {
    /// Without magics and faulty statements, and with everything else where it was.
    code: String,
    body: Vec<Stmt>,
}

/// Adds what is wrong to `problems`, with its place in the file. `None` if that costs all of the code.
fn read(code: &str, anchors: &[notebook::Anchor], problems: &mut Vec<Diagnostic>) -> Option<Read> {
    let mut found = Vec::new();
    let read = parse_code(code, &mut found).map_err(|problem| found = vec![*problem]).ok();
    for mut problem in found {
        problem.span = Span::new(notebook::in_file(anchors, problem.span.range()));
        problems.push(problem);
    }
    read
}

/// Adds the statements that were passed over to `problems`.
fn parse_code(code: &str, problems: &mut Vec<Diagnostic>) -> Result<Read, Box<Diagnostic>> {
    let failure =
        |code, range: Range<usize>, message| Box::new(Diagnostic::error(code, Span::new(range), message));
    if code.len() > limits::PYTHON_BYTES {
        return Err(failure(
            Code::Limit,
            0..0,
            limits::exceeded("the Python code", format_args!("{} MiB", limits::PYTHON_BYTES >> 20)),
        ));
    }
    if deepest_expression(code) > limits::PYTHON_OPERATORS {
        let message = limits::exceeded("a chain of operators, calls or brackets", limits::PYTHON_OPERATORS);
        return Err(failure(Code::Limit, 0..0, message));
    }
    let mut parsed = parse(code);
    let mut code = Cow::Borrowed(code);
    // The parser has a mode for IPython, but in it half-typed code can make it panic.
    if !parsed.errors().is_empty() {
        let plain = without_magics(&code, parsed.tokens());
        if deepest_expression(&plain) <= limits::PYTHON_OPERATORS {
            parsed = parse(&plain);
            code = Cow::Owned(plain);
        }
    }
    for round in 1.. {
        let mut errors = Vec::new();
        for error in parsed.errors() {
            let range: Range<usize> = error.location.into();
            if matches!(error.error, ParseErrorType::RecursionLimitExceeded) {
                return Err(failure(Code::Limit, range, limits::too_deep("Python code")));
            }
            if !is_in_print_statement(&code, range.start) {
                let is_blank = code.get(range.clone()).is_some_and(|text| text == "\u{a0}");
                let message = if is_blank {
                    "Python refuses a no-break space".to_owned()
                } else {
                    error.error.to_string()
                };
                errors.push(*failure(Code::Syntax, range, message));
            }
        }
        let Some(first) = errors.first().cloned() else { break };
        let repaired = repair::without_errors(&code, parsed.tokens(), errors, problems);
        if repaired == code
            || round > limits::PYTHON_REPAIRS
            || deepest_expression(&repaired) > limits::PYTHON_OPERATORS
        {
            return Err(Box::new(
                problems.first().cloned().map_or(first, |problem| Diagnostic { help: None, ..problem }),
            ));
        }
        parsed = parse(&repaired);
        code = Cow::Owned(repaired);
    }
    let body = match parsed.into_syntax() {
        Mod::Module(module) => module.body.into_iter().collect(),
        Mod::Expression(_) => Vec::new(),
    };
    Ok(Read { code: code.into_owned(), body })
}

pub(super) fn parse(code: &str) -> Parsed<Mod> {
    parse_unchecked(code, ParseOptions::from(Mode::Module).with_max_recursion_depth(limits::NESTING as u16))
}

/// The code with IPython's `%magic`, `!command` and `name?` each turned into a `0`, which moves no offset. A pasted
/// cell may have them too.
fn without_magics(code: &str, tokens: &[Token]) -> String {
    let mut plain = String::with_capacity(code.len());
    let mut statement_start = 0;
    let mut previous = TokenKind::Newline;
    for token in tokens.iter().filter(|token| !token.kind().is_trivia()) {
        let start = token.start().to_usize();
        let starts_statement = matches!(previous, TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent);
        if starts_statement {
            statement_start = start;
        }
        let magic_start = match token.kind() {
            TokenKind::Percent | TokenKind::Exclamation
                if starts_statement || previous == TokenKind::Equal =>
            {
                Some(start)
            }
            TokenKind::Unknown if code.get(start..).is_some_and(|rest| rest.starts_with('?')) => {
                Some(statement_start)
            }
            _ => None,
        };
        previous = token.kind();
        if let Some(magic_start) = magic_start.filter(|&magic_start| magic_start >= plain.len()) {
            plain += &code[plain.len()..magic_start];
            plain.push('0');
            plain.extend(std::iter::repeat_n(' ', end_of_line(code, start) - magic_start - 1));
        }
    }
    let rest = &code[plain.len()..];
    plain + rest
}

/// A backslash at the end of a line continues it.
fn end_of_line(code: &str, start: usize) -> usize {
    let mut breaks = code[start..].match_indices('\n').map(|(distance, _)| start + distance);
    breaks.find(|&end| !code[..end].trim_end_matches('\r').ends_with('\\')).unwrap_or(code.len())
}

/// Python 2's `print` is in many PyCUDA and PyOpenCL scripts. The parser recovers from it as two expressions.
fn is_in_print_statement(code: &str, offset: usize) -> bool {
    let before = code.get(..offset).unwrap_or_default().trim_end_matches(' ');
    before.ends_with("print")
}

/// An upper bound on the depth of the tree. The parser limits its own recursion, but builds `a + b + c` and
/// `a.b().c()` in a loop, and walking or dropping such a tree recurses once for each link.
fn deepest_expression(code: &str) -> usize {
    /// One pair of brackets, or the statement around them.
    #[derive(Default)]
    struct Level {
        /// In the item being read.
        operators: usize,
        deepest_child: usize,
        /// Of the items before it.
        deepest_item: usize,
    }

    impl Level {
        fn depth(&self) -> usize {
            self.deepest_item.max(self.operators + self.deepest_child)
        }
    }

    let mut outer_levels = Vec::new();
    let mut level = Level::default();
    let mut tokens = lexer::lex(code, Mode::Module);
    loop {
        match tokens.next_token() {
            TokenKind::EndOfFile => break,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                level.operators += 1;
                outer_levels.push(std::mem::take(&mut level));
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                if let Some(outer) = outer_levels.pop() {
                    let child = level.depth();
                    level = outer;
                    level.deepest_child = level.deepest_child.max(child);
                }
            }
            // The fields of an f-string stand side by side, as items do.
            TokenKind::Comma | TokenKind::Semi | TokenKind::Newline | TokenKind::FStringMiddle => {
                level = Level { deepest_item: level.depth(), ..Level::default() };
            }
            token if token.is_operator() || token.is_keyword() => level.operators += 1,
            _ => {}
        }
    }
    level.depth() + outer_levels.iter().map(Level::depth).sum::<usize>()
}
