//! The edits that act on advice. They give equivalent code, or there are none.
//!
//! An edit is offered only where every mention of what it changes, in every file, is of a kind that is known to be
//! safe. `c`, `rust` and `llvm` list those kinds. Otherwise the note names the first mention that is not.

mod c;
mod llvm;
mod rust;
mod tokens;

use std::cell::OnceCell;

use bumpalo::Bump;

use crate::base::diagnostics::{Diagnostic, Edit, Span, excerpt};
use crate::base::options::{File, Language, Request};
use crate::model::shape::Shape;
use crate::report::{Function, Report};
use crate::tools::check::may_launch;
use tokens::Tokens;

/// A place that may rely on what an edit would change.
#[derive(Clone, Copy)]
struct Mention {
    /// Among the editor's texts.
    text: usize,
    offset: usize,
}

type Safety = Result<(), Mention>;

#[derive(Clone, Copy)]
struct Text<'a> {
    name: &'a str,
    content: &'a str,
}

/// Where the word stands by itself in a text, comments and strings included.
fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_whole = move |&start: &usize| {
        !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word)
    };
    text.match_indices(word).map(|(start, _)| start).filter(is_whole)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) enum Offer {
    Edits(Vec<Edit>),
    /// With a clause that says by what.
    Stopped(String),
}

impl Offer {
    pub fn add_to(self, note: Diagnostic) -> Diagnostic {
        match self {
            Self::Edits(edits) => note.with_edits(edits),
            Self::Stopped(reason) => {
                let help: Vec<String> = note.help.iter().cloned().chain([reason]).collect();
                note.with_help(help.join("; "))
            }
        }
    }
}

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
    /// The request's own text, then every other file that is in sight.
    texts: Vec<Text<'a>>,
    report: &'a Report,
    arena: &'a Bump,
    tokens: OnceCell<Tokens<'a>>,
}

impl<'a> Editor<'a> {
    pub fn new(request: &'a Request, report: &'a Report, arena: &'a Bump) -> Self {
        let mut texts = vec![Text { name: &request.name, content: &request.text }];
        for file in report.files.iter().chain(&request.files) {
            if texts.iter().all(|text| text.name != file.name) {
                texts.push(Text { name: &file.name, content: &file.text });
            }
        }
        Self { text: &request.text, texts, report, arena, tokens: OnceCell::new() }
    }

    fn tokens(&self) -> &Tokens<'a> {
        self.tokens.get_or_init(|| Tokens::new(&self.texts, self.arena))
    }

    pub fn reorder_members(&self, record: &Shape, reordering: &Reordering) -> Offer {
        self.offer(self.permute(reordering), || match self.report.language {
            Language::Llvm => llvm::has_only_declarations(&self.texts, self.report),
            Language::Rust => rust::is_order_free(&self.texts, record),
            _ => c::is_layout_free(self.tokens(), record, reordering.spans[0]),
        })
    }

    pub fn reorder_parameters(&self, kernel: &Function, reordering: &Reordering) -> Offer {
        self.offer(self.permute(reordering), || match self.report.language {
            Language::Llvm => llvm::has_only_declarations(&self.texts, self.report),
            Language::Rust => rust::is_named_once(&self.texts, kernel.plain_name()),
            _ => c::are_parameters_free(self.tokens(), kernel, &reordering.spans),
        })
    }

    pub fn add_alignment(&self, record: &Shape, edit: Edit) -> Offer {
        let place = edit.span;
        self.offer(vec![edit], || match self.report.language {
            Language::Llvm => llvm::has_only_declarations(&self.texts, self.report),
            Language::Rust => Err(Mention { text: 0, offset: place.start as usize }),
            _ => c::is_layout_free(self.tokens(), record, place),
        })
    }

    fn offer(&self, edits: Vec<Edit>, safety: impl FnOnce() -> Safety) -> Offer {
        if edits.is_empty() {
            return Offer::Edits(edits);
        }
        if let Err(mention) = safety() {
            return Offer::Stopped(self.describe(mention));
        }
        // A launch through an API may put its kernel's name together, and so needs to mention nothing.
        let is_own_rust = |index: usize| index == 0 && self.report.language == Language::Rust;
        let may_launch = |text: &Text<'_>| may_launch(&[File::new(text.name, text.content)], None);
        match self.texts.iter().enumerate().find(|&(index, text)| !is_own_rust(index) && may_launch(text)) {
            Some((0, _)) => {
                Offer::Stopped("change it by hand, as this file may launch kernels by name".to_owned())
            }
            Some((_, text)) => {
                Offer::Stopped(format!("change it by hand, as {} may launch kernels by name", text.name))
            }
            None => Offer::Edits(edits),
        }
    }

    fn describe(&self, mention: Mention) -> String {
        let Text { name, content } = self.texts[mention.text];
        let before = &content[..mention.offset];
        let line_start = before.rfind('\n').map_or(0, |index| index + 1);
        let code = content[line_start..].lines().next().unwrap_or_default().trim().replace('`', "'");
        let file = if mention.text == 0 { String::new() } else { format!(" of {name}") };
        let line = before.matches('\n').count() + 1;
        format!("change it by hand, as line {line}{file} may rely on how it is now: `{}`", excerpt(&code))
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
