//! The edits that act on advice. They give equivalent code, or there are none.
//!
//! Moving declarations is safe only if nothing stands between them and nothing else relies on their order. The
//! second cannot be proved without compiling the bodies, so any text that could rely on it rules the edit out.

use std::cell::OnceCell;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostics::{Edit, Span};
use crate::base::options::{Language, Request};
use crate::model::shape::Shape;
use crate::read::cxx::lexer;
use crate::read::cxx::token::{Interner, Token};
use crate::report::{Function, Report};

/// Declarations that follow one another in the request's own text, and a new order for them.
pub(super) struct Reordering {
    spans: Vec<Span>,
    /// For each place, the index of the declaration that goes there.
    order: Vec<usize>,
}

impl Reordering {
    pub fn new(spans: Vec<Span>, order: Vec<usize>) -> Option<Self> {
        let are_apart =
            spans.iter().all(|span| span.is_in_main_file()) && spans.is_sorted_by(|a, b| a.end < b.start);
        are_apart.then_some(Self { spans, order })
    }
}

pub(super) struct Editor<'a> {
    text: &'a str,
    report: &'a Report,
    usage: OnceCell<Usage>,
}

impl<'a> Editor<'a> {
    pub fn new(request: &'a Request, report: &'a Report) -> Self {
        Self { text: &request.text, report, usage: OnceCell::new() }
    }

    fn usage(&self) -> &Usage {
        self.usage.get_or_init(|| Usage::of(self.text, self.report))
    }

    /// A body in IR names fields by number, and repeats the attributes of the functions that it calls.
    fn is_ir_with_bodies(&self) -> bool {
        self.report.language == Language::Llvm && self.usage().count("define") > 0
    }

    pub fn reorder_members(&self, record: &Shape, reordering: &Reordering) -> Vec<Edit> {
        let is_order_free = match self.report.language {
            Language::Llvm => !self.is_ir_with_bodies(),
            // Tuple structs are built by position, and derived comparisons go field by field.
            Language::Rust => record.member_offset("0").is_none() && self.usage().count("PartialOrd") == 0,
            language => language.is_c_family() && !self.usage().may_rely_on_member_order(record),
        };
        if is_order_free { self.permute(reordering) } else { Vec::new() }
    }

    /// Any other mention of the kernel may be a launch or another declaration, which would be left behind.
    pub fn reorder_parameters(&self, kernel: &Function, reordering: &Reordering) -> Vec<Edit> {
        if self.is_ir_with_bodies() || self.usage().count(kernel.plain_name()) != 1 {
            return Vec::new();
        }
        self.permute(reordering)
    }

    pub fn add_alignment(&self, record: &Shape, edit: Edit) -> Vec<Edit> {
        // A keyword that a macro wrote has the place of the macro's name.
        let is_spelled_out =
            |keyword: Span| matches!(self.text.get(keyword.range()), Some("struct" | "class" | "union"));
        if self.is_ir_with_bodies() || !record.keyword.is_none_or(is_spelled_out) {
            return Vec::new();
        }
        vec![edit]
    }

    /// Comments at the ends of lines move with their declarations. Anything else between two rules it out.
    fn permute(&self, reordering: &Reordering) -> Vec<Edit> {
        let with_comments: Option<Vec<Span>> =
            reordering.spans.iter().map(|&span| self.whole_line(span)).collect();
        let spans = with_comments.as_ref().unwrap_or(&reordering.spans);
        if !self.stand_alone(spans) {
            return Vec::new();
        }
        let moved = |(&span, &index): (&Span, &usize)| Edit {
            span,
            replacement: self.text[spans[index].range()].to_owned(),
        };
        spans.iter().zip(&reordering.order).map(moved).collect()
    }

    /// The span up to the end of its line, if its terminator and at most a line comment follow it there.
    fn whole_line(&self, span: Span) -> Option<Span> {
        let rest = self.text.get(span.end as usize..)?.lines().next()?.trim_end();
        let (code, comment) = rest.split_once("//").unwrap_or((rest, ""));
        // Rust's last field may lack its comma, but then it cannot move with its line.
        let terminator = if self.report.language == Language::Rust { "," } else { ";" };
        let is_terminated = code.trim() == terminator
            || (code.trim().is_empty() && self.text[..span.end as usize].ends_with(terminator));
        (is_terminated && !comment.ends_with('\\'))
            .then_some(Span { end: span.end + rest.len() as u32, ..span })
    }

    /// Whether only separators stand between the declarations, with no comment, attribute or default value
    /// attached to the first or the last.
    fn stand_alone(&self, spans: &[Span]) -> bool {
        let is_separator = |character: char| character.is_whitespace() || matches!(character, ',' | ';');
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return false };
        let before = self.text.get(..first.start as usize).unwrap_or_default().trim_end();
        let after = self.text.get(last.end as usize..).unwrap_or_default().trim_start_matches(is_separator);
        if !before.ends_with(['{', '(', ';', ':']) || after.starts_with(['=', '/']) {
            return false;
        }
        let has_only_separators = |pair: &[Span]| {
            self.text
                .get(pair[0].end as usize..pair[1].start as usize)
                .is_some_and(|gap| gap.chars().all(is_separator))
        };
        // A default value, a directive, or a type that is defined or computed there ties a declaration to its place.
        let is_plain = |span: &Span| {
            let Some(text) = self.text.get(span.range()) else { return false };
            let code = text.split("//").next().unwrap_or(text);
            let defines_type = code.contains('{') && self.report.language != Language::Llvm;
            !defines_type
                && !["=", "#", "decltype", "sizeof", "typeof"].iter().any(|mark| code.contains(mark))
        };
        spans.windows(2).all(has_only_separators) && spans.iter().all(is_plain)
    }
}

/// What the text and its included files do with names, as far as their tokens tell.
#[derive(Default)]
struct Usage {
    word_counts: FxHashMap<String, usize>,
    /// The words that stand before a `(`: constructors and functional casts among them.
    called: FxHashSet<String>,
    /// A braced initialiser or a structured binding, either of which takes members by position.
    has_positional_use: bool,
}

impl Usage {
    fn of(main_text: &str, report: &Report) -> Self {
        let arena = Bump::new();
        let interner = Interner::new(&arena);
        let mut usage = Self::default();
        for text in report.files.iter().map(|file| file.text.as_str()).chain([main_text]) {
            usage.add(&lexer::lex(text, &interner));
        }
        usage
    }

    fn add(&mut self, tokens: &[Token<'_>]) {
        let mut statement_start = 0;
        for (index, token) in tokens.iter().enumerate() {
            let is_before = |text| tokens.get(index + 1).is_some_and(|next| next.is(text));
            if token.is_word() {
                *self.word_counts.entry(token.text().to_owned()).or_default() += 1;
                if is_before("(") {
                    self.called.insert(token.text().to_owned());
                }
            }
            let binds = (token.is("auto") || token.is("&") || token.is("&&")) && is_before("[");
            if binds || (token.is("{") && !is_before("}") && !opens_block(&tokens[statement_start..index])) {
                self.has_positional_use = true;
            }
            if token.is("{") || token.is("}") || token.is(";") {
                statement_start = index + 1;
            }
        }
    }

    fn count(&self, word: &str) -> usize {
        self.word_counts.get(word).copied().unwrap_or(0)
    }

    fn may_rely_on_member_order(&self, record: &Shape) -> bool {
        let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
        let mut names = record.name.split(|character| !is_in_name(character));
        self.has_positional_use || names.any(|name| self.called.contains(name))
    }
}

/// Whether a `{` after these tokens opens a definition or a block, and not an initialiser.
fn opens_block(head: &[Token<'_>]) -> bool {
    let Some(last) = head.last() else { return true };
    let has = |words: &[&str]| head.iter().any(|token| words.contains(&token.text()));
    if has(&["return"]) {
        return false;
    }
    // `(struct S){1, 2}` also has a `)` before its brace, but only within an expression.
    let is_in_expression =
        has(&["="]) && !has(&["template", "void"]) || head.first().is_some_and(|first| first.is("("));
    let is_nested =
        head.iter().filter(|token| token.is("(")).count() > head.iter().filter(|token| token.is(")")).count();
    if is_in_expression || is_nested {
        return false;
    }
    if [")", "else", "do", "try", "const", "noexcept"].contains(&last.text()) {
        return true;
    }
    // `struct S s{1, 2}` names a type and then a variable, where a definition has one name, or bases after a colon.
    let ends_in_two_names = matches!(head, [.., keyword, name, _] if keyword.is("struct") && name.is_word());
    has(&["struct", "class", "union", "enum", "namespace", "extern"]) && !ends_in_two_names
}
