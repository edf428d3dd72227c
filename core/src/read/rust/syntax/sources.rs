//! Turns texts into tokens, and tokens' spans back into places in those texts.
//!
//! A macro can mix the tokens of several files, so a place is always found from the token itself.

use proc_macro2::TokenStream;
use rustc_hash::FxHashMap;
use syn::spanned::Spanned;

use crate::base::diagnostics::{Code, Fallible, FileId, Span, excerpt, fail};

#[derive(Default)]
pub(crate) struct Sources<'a> {
    /// By the name that proc-macro2 gives each text that it has lexed.
    files: FxHashMap<String, FileId>,
    texts: FxHashMap<FileId, &'a str>,
}

impl<'a> Sources<'a> {
    pub fn lex(&mut self, file: FileId, text: &'a str) -> Fallible<TokenStream> {
        // Replacements of the same length keep every span true.
        let mut plain = text.replace('\u{feff}', "   ").replace('\u{a0}', "  ").replace('\u{200b}', "   ");
        if plain.starts_with("#!/") {
            plain.replace_range(..2, "//");
        }
        let tokens: TokenStream = plain.parse().or_else(|error: proc_macro2::LexError| {
            let span = Span { file, ..Span::new(error.span().byte_range()) };
            fail(Code::Syntax, span, "a bracket, quote or comment is not closed, or a character is not Rust")
        })?;
        if let Some(first) = tokens.clone().into_iter().next() {
            self.files.insert(first.span().file(), file);
            self.texts.insert(file, text);
        }
        Ok(tokens)
    }

    pub fn locate(&self, span: proc_macro2::Span) -> Span {
        match self.files.get(&span.file()) {
            Some(&file) if file != FileId::NOWHERE => Span { file, ..Span::new(span.byte_range()) },
            _ => Span::NOWHERE,
        }
    }

    pub fn span_of(&self, node: &impl Spanned) -> Span {
        self.locate(node.span())
    }

    /// What is written there, on one line and cut short. Empty for what is built in.
    pub fn quote(&self, span: Span) -> String {
        const ENOUGH_WORDS: usize = 80;
        let text = self.texts.get(&span.file).and_then(|text| text.get(span.range())).unwrap_or_default();
        excerpt(&text.split_whitespace().take(ENOUGH_WORDS).collect::<Vec<_>>().join(" "))
    }
}

impl Drop for Sources<'_> {
    /// Spans index a table of every text that this thread has lexed, which would otherwise only grow.
    fn drop(&mut self) {
        proc_macro2::extra::invalidate_current_thread_spans();
    }
}
