//! Cuts a module into its top-level items without reading them, so that a mistake stays within its item.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Cursor, Kind};

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// From `define`, `declare` or a bare signature's first word to the next item.
    pub functions: Vec<Range<usize>>,
    /// What follows `%name = type`.
    pub types: FxHashMap<std::borrow::Cow<'a, str>, Range<usize>>,
    /// What follows `attributes #n =`.
    pub groups: FxHashMap<&'a str, Range<usize>>,
    pub globals: Vec<Range<usize>>,
    /// Metadata nodes that mention a global, or that may be a module flag.
    pub metadata: Vec<Range<usize>>,
}

const IGNORED: [&str; 5] = ["target", "source_filename", "module", "uselistorder", "uselistorder_bb"];

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut outline = Self::default();
        let (mut start, mut at) = (0, 0);
        let mut item = Item::default();
        for line in text.split_inclusive('\n') {
            let code =
                line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
            if !code.is_empty() && !code.starts_with(';') {
                if item.is_ended_by(code) {
                    outline.add(text, start..at);
                    (start, item) = (at + line.len() - code.len(), Item::starting(code));
                }
                item.follow(code, code.len() < line.len());
            }
            at += line.len();
        }
        outline.add(text, start..at);
        outline
    }

    fn add(&mut self, text: &'a str, range: Range<usize>) {
        let item = &text[range.clone()];
        // Debug information is most of a large module, and none of it matters here.
        if item.starts_with(['!', '$', '^']) {
            let value = item.split_once('=').map_or("", |(_, value)| value.trim_start());
            if value.starts_with("!{") && (value.contains('@') || value.contains("code_object_version")) {
                self.metadata.push(range);
            }
            return;
        }
        let mut cursor = Cursor::new(text, range.clone());
        let first = cursor.take();
        match first.kind {
            Kind::End => {}
            Kind::Global => self.globals.push(range),
            Kind::Local if cursor.eat("=") && cursor.eat("type") => {
                self.types.insert(first.name(), cursor.last.end as usize..range.end);
            }
            _ if first.text == "attributes" => {
                let name = cursor.take();
                self.groups.insert(name.text, name.span.end as usize..range.end);
            }
            _ if IGNORED.contains(&first.text) => {}
            _ => self.functions.push(range),
        }
    }
}

/// What is known about the item being read.
#[derive(Default)]
struct Item {
    open_brackets: i32,
    awaits_more: bool,
    is_definition: bool,
    in_body: bool,
    is_one_line: bool,
}

impl Item {
    fn starting(code: &str) -> Self {
        Self {
            is_definition: code.starts_with("define"),
            is_one_line: code.starts_with('!'),
            ..Self::default()
        }
    }

    fn is_ended_by(&self, code: &str) -> bool {
        let keyword =
            |word| code.strip_prefix(word).is_some_and(|rest: &str| rest.starts_with(char::is_whitespace));
        if keyword("define") || keyword("declare") || keyword("attributes") {
            return true;
        }
        if self.in_body {
            return false;
        }
        let defines_type = || code.starts_with('%') && code.contains("= type");
        let opens_body = self.is_definition && code.starts_with(['{', '#']);
        (self.open_brackets <= 0 && !self.awaits_more && !opens_body) || defines_type()
    }

    fn follow(&mut self, code: &str, is_indented: bool) {
        // Brackets within an instruction balance, so most lines of a body need no look.
        if self.is_one_line
            || (self.in_body && is_indented && memchr::memchr(b'}', code.as_bytes()).is_none())
        {
            return;
        }
        let (mut in_string, mut last) = (false, b' ');
        for byte in code.bytes() {
            match byte {
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b';' => break,
                b'(' | b'[' if !self.in_body => self.open_brackets += 1,
                b')' | b']' if !self.in_body => self.open_brackets -= 1,
                b'{' => self.open_brackets += 1,
                b'}' => self.open_brackets -= 1,
                _ => {}
            }
            last = if byte.is_ascii_whitespace() { last } else { byte };
        }
        self.in_body = self.is_definition && self.open_brackets == 1 && (self.in_body || last == b'{');
        self.awaits_more =
            matches!(code.trim_end(), "define" | "declare") || code.trim_end().ends_with("= type");
    }
}
