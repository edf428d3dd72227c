//! Turns spans into the file names, lines and columns of the public model.

use std::sync::OnceLock;

use super::Report;
use crate::base::diagnostics::{Diagnostic, FileId, Locator, Span};
use crate::base::options::File;
use crate::base::sort;

/// The start of a span, as a report gives it. All is none for something built in.
#[derive(Default)]
pub(super) struct Place {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

/// A text is indexed only once something in it is located.
pub(super) struct Places<'a> {
    /// The request's own text, then the included files.
    texts: Vec<Text<'a>>,
}

struct Text<'a> {
    included_as: Option<&'a str>,
    content: &'a str,
    locator: OnceLock<Locator<'a>>,
}

impl<'a> Text<'a> {
    fn new(included_as: Option<&'a str>, content: &'a str) -> Self {
        Self { included_as, content, locator: OnceLock::new() }
    }

    fn locator(&self) -> &Locator<'a> {
        self.locator.get_or_init(|| Locator::new(self.content))
    }
}

impl<'a> Places<'a> {
    pub fn new(main_text: &'a str, included: &'a [File]) -> Self {
        let mut texts = vec![Text::new(None, main_text)];
        texts.extend(included.iter().map(|file| Text::new(Some(&file.name), &file.text)));
        Self { texts }
    }

    fn text(&self, file: FileId) -> Option<&Text<'a>> {
        self.texts.get(file.0 as usize)
    }

    pub fn of(&self, span: Span) -> Place {
        let Some(text) = self.text(span.file) else { return Place::default() };
        let position = text.locator().locate(span.start as usize);
        Place {
            file: text.included_as.map(str::to_owned),
            line: Some(position.line),
            column: Some(position.column),
        }
    }

    pub fn locate(&self, diagnostic: &mut Diagnostic) {
        if let Some(text) = self.text(diagnostic.span.file) {
            diagnostic.locate(text.locator(), text.included_as);
        }
    }
}

impl Report {
    /// Locates these diagnostics and adds them, keeping all in the order of the text and dropping repeats.
    pub(crate) fn add_diagnostics(&mut self, mut diagnostics: Vec<Diagnostic>, main_text: &str) {
        let places = Places::new(main_text, &self.files);
        for diagnostic in &mut diagnostics {
            places.locate(diagnostic);
        }
        self.diagnostics.append(&mut diagnostics);
        sort::by_key(&mut self.diagnostics, |diagnostic| {
            [diagnostic.span.file.0.into(), diagnostic.span.start.into(), diagnostic.severity as u64]
        });
        self.diagnostics.dedup();
    }
}
