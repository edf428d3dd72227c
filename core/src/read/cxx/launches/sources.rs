//! Finds kernel source, and paths to it, in the host's strings.

use std::sync::Arc;

use super::values::{Source, Text, Value};
use crate::base::diagnostics::Span;
use crate::model::launch::{EmbeddedSource, HOLE, Location, Origin};
use crate::read::cxx::syntax::{Tokens, string_value};
use crate::read::cxx::token::{Token, TokenKind};
use crate::read::project::extension;

const CODE_EXTENSIONS: [&str; 10] =
    ["cl", "cu", "cuh", "hip", "ptx", "cubin", "fatbin", "co", "hsaco", "ocl"];

pub(super) fn holds_kernel(text: &str) -> bool {
    let is_source = ["__global__", "__kernel", "kernel void"].iter().any(|word| text.contains(word))
        && text.contains("void");
    (is_source || text.contains(".entry")) && text.contains('(') && text.contains('{')
}

/// The strings of one file.
#[derive(Default)]
pub(super) struct Strings {
    /// The `-D` options among them, which its programs are taken to be built with.
    defines: Vec<String>,
    pub origins: Vec<Origin>,
}

impl Strings {
    pub fn new(tokens: &[Token<'_>], locate: impl Fn(Span) -> Location) -> Self {
        let mut texts = Vec::new();
        let mut start = 0;
        while start < tokens.len() {
            let end = end_of_strings(tokens, start);
            let run = &tokens[start..end];
            start = end.max(start + 1);
            let pieces = run.split(|token| token.is(",")).filter_map(|piece| string_value(Tokens(piece)));
            if let Some(location) = run.first().map(|_| locate(Tokens(run).span())) {
                let pieces: Vec<String> = pieces.collect();
                let whole = pieces.concat();
                let parts = if holds_kernel(&whole) { vec![whole] } else { pieces };
                texts.extend(
                    parts
                        .into_iter()
                        .map(|part| Text { parts: vec![part], location: Some(location.clone()) }),
                );
            }
        }
        let mut strings = Self::default();
        for text in texts.iter().filter(|text| !holds_kernel(&text.parts[0])) {
            strings.add_defines(&text.parts[0]);
        }
        strings.origins = texts.iter().filter_map(|text| strings.origin(text)).collect();
        strings
    }

    /// A macro that is given two values, or one that is filled in later, has an unknown one.
    fn add_defines(&mut self, options: &str) {
        let joined = options.replace("-D ", "-D");
        for definition in joined.split_whitespace().filter_map(|word| word.strip_prefix("-D")) {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            if name.is_empty()
                || !name.chars().all(|character| character.is_alphanumeric() || character == '_')
            {
                continue;
            }
            let is_known = !value.is_empty() && !value.contains(['%', '{']);
            let new = format!("{name}={}", if is_known { value } else { HOLE });
            match self.defines.iter_mut().find(|old| old.split('=').next() == Some(name)) {
                Some(old) if *old != new => *old = format!("{name}={HOLE}"),
                Some(_) => {}
                None => self.defines.push(new),
            }
        }
    }

    fn origin(&self, text: &Text) -> Option<Origin> {
        let last = text.parts.last()?;
        let is_path = !last.contains(char::is_whitespace)
            && !last.contains('%')
            && CODE_EXTENSIONS.contains(&extension(last));
        if is_path {
            let has_stem = text.parts.len() == 1 || last.contains('/');
            return (has_stem && !last.starts_with('.') || last.contains('/'))
                .then(|| Origin::File(last.clone()));
        }
        if !text
            .parts
            .iter()
            .any(|part| part.contains("kernel") || part.contains("__global__") || part.contains(".entry"))
        {
            return None;
        }
        let whole = text.parts.join(HOLE);
        let location = text.location.clone().filter(|_| holds_kernel(&whole))?;
        let defines = self.defines.clone();
        Some(Origin::Embedded(Arc::new(EmbeddedSource {
            location,
            text: whole,
            language: None,
            defines,
            instantiate: Vec::new(),
        })))
    }

    /// The code that a value stands for, if it does.
    pub fn sources_in(&self, value: &Value, into: &mut Vec<Source>) {
        for value in value.alternatives() {
            let found = match value {
                Value::Text(text) => self.origin(text).map(Source).into_iter().collect(),
                Value::Code(sources) => sources.to_vec(),
                _ => Vec::new(),
            };
            for source in found {
                if !into.contains(&source) {
                    into.push(source);
                }
            }
        }
    }
}

/// Adjacent literals are one string, and so are the lines of `{"a\n", "b\n"}`.
fn end_of_strings(tokens: &[Token<'_>], start: usize) -> usize {
    let is_string =
        |position: usize| tokens.get(position).is_some_and(|token| token.kind() == TokenKind::String);
    let is_list = start > 0 && tokens[start - 1].is("{");
    let mut end = start;
    while is_string(end) || (is_list && end > start && is_string(end + 1) && tokens[end].is(",")) {
        end += 1;
    }
    end
}
