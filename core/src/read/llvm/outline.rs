//! Cuts a module into its top-level items without reading them, so that a mistake stays within its item.
//!
//! It goes line by line. An item starts a line, and ends once its brackets are closed, or at the latest where a
//! line starts with `define`, `declare` or `attributes`.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Cursor, TokenKind};

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// From `define`, `declare` or a bare signature's first word to the next item.
    pub functions: Vec<Range<usize>>,
    /// What follows `%name = type`.
    pub types: FxHashMap<Cow<'a, str>, Range<usize>>,
    /// What follows `attributes #n`.
    pub attribute_groups: FxHashMap<&'a str, Range<usize>>,
    pub globals: Vec<Range<usize>>,
    /// The metadata nodes that mention a global.
    pub metadata: Vec<Range<usize>>,
    pub has_printf_formats: bool,
    pub data_layout: Option<&'a str>,
}

const IGNORED_ITEMS: [&str; 5] = ["target", "source_filename", "module", "uselistorder", "uselistorder_bb"];

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let is_blank =
            |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}');
        let mut outline = Self::default();
        let mut item = OpenItem::default();
        let mut line_start = 0;
        for line_end in
            memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1).chain([text.len()])
        {
            let line = &text[line_start..line_end];
            let code = line.trim_ascii_start().trim_start_matches(is_blank);
            let indentation = line.len() - code.len();
            if !code.is_empty() && !code.starts_with(';') {
                if item.ends_before(code) {
                    outline.add(text, item.start..line_start);
                    item = OpenItem::new(line_start + indentation, code);
                }
                item.add_line(code, indentation > 0);
            }
            line_start = line_end;
        }
        outline.add(text, item.start..line_start);
        outline
    }

    fn add(&mut self, text: &'a str, range: Range<usize>) {
        let item = &text[range.clone()];
        // Metadata, comdats and summaries. Debug information is most of a large module, so it is not even lexed.
        if item.starts_with(['!', '$', '^']) {
            self.has_printf_formats |= item.starts_with("!llvm.printf.fmts");
            let value = item.split_once('=').map_or("", |(_, value)| value.trim_start());
            if value.starts_with("!{") && value.contains('@') {
                self.metadata.push(range);
            }
            return;
        }
        let mut cursor = Cursor::new(text, range.clone());
        let first = cursor.advance();
        match first.kind {
            TokenKind::End => {}
            TokenKind::Global => self.globals.push(range),
            TokenKind::Local if cursor.eat("=") && cursor.eat("type") => {
                self.types.insert(first.name(), cursor.previous_span.end as usize..range.end);
            }
            _ if first.text == "attributes" => {
                let name = cursor.advance();
                self.attribute_groups.insert(name.text, name.span.end as usize..range.end);
            }
            _ if first.text == "target" && cursor.eat("datalayout") && cursor.eat("=") => {
                self.data_layout = Some(cursor.next.text.trim_matches('"'));
            }
            _ if IGNORED_ITEMS.contains(&first.text) => {}
            _ => self.functions.push(range),
        }
    }
}

/// The item whose lines are being read.
#[derive(Default)]
struct OpenItem {
    start: usize,
    /// Within a body, only braces are counted.
    open_brackets: i32,
    /// Its last line ends with a word that something must follow.
    is_unfinished: bool,
    is_definition: bool,
    is_in_body: bool,
    is_metadata: bool,
}

impl OpenItem {
    fn new(start: usize, code: &str) -> Self {
        Self {
            start,
            is_definition: code.starts_with("define"),
            is_metadata: code.starts_with('!'),
            ..Self::default()
        }
    }

    fn ends_before(&self, code: &str) -> bool {
        // Most lines of a module are these.
        if self.is_in_body && code.starts_with('%') {
            return false;
        }
        let starts_with =
            |word| code.strip_prefix(word).is_some_and(|rest: &str| rest.starts_with(char::is_whitespace));
        if starts_with("define") || starts_with("declare") || starts_with("attributes") {
            return true;
        }
        if self.is_in_body {
            return false;
        }
        let continues_header = self.is_definition && code.starts_with(['{', '#']);
        let is_complete = self.open_brackets <= 0 && !self.is_unfinished && !continues_header;
        is_complete || (code.starts_with('%') && code.contains("= type"))
    }

    fn add_line(&mut self, code: &str, is_indented: bool) {
        // Metadata takes one line. Brackets within an instruction balance, so most lines of a body need no look.
        let is_plain_instruction =
            || self.is_in_body && is_indented && memchr::memchr(b'}', code.as_bytes()).is_none();
        if self.is_metadata || is_plain_instruction() {
            return;
        }
        let mut last_byte = None;
        for stretch in outside_strings(code.as_bytes()) {
            self.open_brackets += balance(stretch, self.is_in_body);
            last_byte = stretch.trim_ascii_end().last().copied();
        }
        self.is_in_body =
            self.is_definition && self.open_brackets == 1 && (self.is_in_body || last_byte == Some(b'{'));
        let code = code.trim_end();
        self.is_unfinished = matches!(code, "define" | "declare") || code.ends_with("= type");
    }
}

/// The stretches of a line before, between and after its strings, up to its comment.
fn outside_strings(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let (stretch, after) = text.split_at(memchr::memchr2(b'"', b';', text).unwrap_or(text.len()));
        if let [b'"', string @ ..] = after {
            rest = Some(memchr::memchr(b'"', string).map_or(&[][..], |length| &string[length + 1..]));
        }
        Some(stretch)
    })
}

/// How many more brackets are opened than closed.
fn balance(code: &[u8], counts_only_braces: bool) -> i32 {
    let step = |byte: u8| {
        let opens = (byte == b'{') | (!counts_only_braces & ((byte == b'(') | (byte == b'[')));
        let closes = (byte == b'}') | (!counts_only_braces & ((byte == b')') | (byte == b']')));
        i8::from(opens) - i8::from(closes)
    };
    // A sum that fits a byte, with no branch, compiles to vector code.
    code.chunks(96).map(|chunk| i32::from(chunk.iter().map(|&byte| step(byte)).sum::<i8>())).sum()
}
