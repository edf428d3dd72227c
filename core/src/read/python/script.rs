//! Parses one Python file or notebook.
//!
//! Takes the file's text and gives its syntax tree, with a way back from the tree's offsets to the file's.
//! Code with a syntax error would not run, so it is reported and not read: a whole script, or one cell.

use std::ops::Range;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Mod, Stmt};
use ruff_python_parser::{Mode, ParseErrorType, ParseOptions, lexer, parse_unchecked};
use ruff_text_size::{Ranged, TextRange};

use super::notebook::{self, Extract};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;

pub(super) struct Script {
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
        match parse_code(&script.code) {
            Ok(body) => script.body = body,
            Err(mut problem) => {
                problem.span = Span::new(notebook::in_file(&script.anchors, problem.span.range()));
                script.problems.push(*problem);
            }
        }
        script
    }

    fn join_cells(&mut self, text: &str) {
        let mut joined = Extract::default();
        match notebook::cells(text) {
            Ok(cells) => {
                self.foreign_cells = cells.foreign;
                for cell in cells.python {
                    match parse_code(&cell.text) {
                        Ok(_) => joined.append_line(&cell),
                        Err(mut problem) => {
                            problem.span = Span::new(notebook::in_file(&cell.anchors, problem.span.range()));
                            self.problems.push(*problem);
                        }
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

fn parse_code(code: &str) -> Result<Vec<Stmt>, Box<Diagnostic>> {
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
    let options = ParseOptions::from(Mode::Module).with_max_recursion_depth(limits::NESTING as u16);
    let mut parsed = parse_unchecked(code, options.clone());
    // The parser has a mode for IPython, but in it half-typed code can make it panic.
    if !parsed.errors().is_empty() {
        let plain = without_magics(code, parsed.tokens());
        if deepest_expression(&plain) <= limits::PYTHON_OPERATORS {
            parsed = parse_unchecked(&plain, options);
        }
    }
    for error in parsed.errors() {
        let range: Range<usize> = error.location.into();
        if matches!(error.error, ParseErrorType::RecursionLimitExceeded) {
            return Err(failure(Code::Limit, range, limits::too_deep("Python code")));
        }
        if !is_in_print_statement(code, range.start) {
            let is_blank = code.get(range.clone()).is_some_and(|text| text == "\u{a0}");
            let message =
                if is_blank { "Python refuses a no-break space".to_owned() } else { error.error.to_string() };
            return Err(failure(Code::Syntax, range, message));
        }
    }
    match parsed.into_syntax() {
        Mod::Module(module) => Ok(module.body.into_iter().collect()),
        Mod::Expression(_) => Ok(Vec::new()),
    }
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
