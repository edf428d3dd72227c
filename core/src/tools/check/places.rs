//! Turns the readers' locations, and the spans of a kernel's source, into lines and columns of the user's files.

use rustc_hash::FxHashMap;

use super::model::Place;
use crate::base::diagnostics::{Diagnostic, Locator, Span};
use crate::model::launch::{EmbeddedSource, Location};
use crate::read::file_kind::is_c_host;
use crate::read::project::Project;

/// More bytes than the prefix and the quotes of a string take, as in `rb"""`.
const MAX_OPENING_BYTES: usize = 8;

pub(super) struct Places<'a> {
    project: &'a Project<'a>,
    /// The name that was made up for a text without one.
    paste_name: Option<&'a str>,
    locators: FxHashMap<&'a str, Locator<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(project: &'a Project<'a>, paste_name: Option<&'a str>) -> Self {
        Self { project, paste_name, locators: FxHashMap::default() }
    }

    pub fn place(&mut self, location: &Location) -> Place {
        let locate = |locator: &Locator<'_>| {
            [location.start, location.end].map(|offset| locator.locate(offset as usize))
        };
        let [start, end] = match self.project.file(&location.file) {
            Some(file) => locate(self.locators.entry(&file.name).or_insert_with(|| Locator::new(&file.text))),
            None => locate(&Locator::new(&(self.project.outside)(&location.file).unwrap_or_default())),
        };
        let is_paste = self.paste_name == Some(&*location.file);
        Place {
            file: if is_paste { String::new() } else { location.file.to_string() },
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            bytes: location.range(),
        }
    }

    fn whole_text(&self, location: &Location) -> &'a str {
        self.project.file(&location.file).map_or("", |file| &file.text)
    }

    /// None outside the project, where nothing is edited.
    pub fn text(&self, location: &Location) -> Option<&'a str> {
        self.whole_text(location).get(location.range()).filter(|text| !text.is_empty())
    }

    /// Its file's text up to it.
    pub fn before(&self, location: &Location) -> &'a str {
        self.whole_text(location).get(..location.start as usize).unwrap_or_default()
    }

    /// Its file's text from its end on.
    pub fn after(&self, location: &Location) -> &'a str {
        self.whole_text(location).get(location.end as usize..).unwrap_or_default()
    }

    /// Whether a function may be declared anywhere but just before `location`: earlier in its file, or in another.
    pub fn is_named_elsewhere(&self, function: &str, location: &Location) -> bool {
        let is_name_part = |character: char| character.is_alphanumeric() || character == '_';
        let count = |text: &str| {
            let is_whole = |&start: &usize| {
                !text[..start].ends_with(is_name_part)
                    && text[start + function.len()..].trim_start().starts_with('(')
            };
            memchr::memmem::find_iter(text.as_bytes(), function).filter(is_whole).count()
        };
        let mut others = self.project.files().iter().filter(|file| *file.name != *location.file);
        count(self.before(location)) > 1 || others.any(|file| is_c_host(&file.name) && count(&file.text) > 0)
    }

    /// Of a span of a file, or of a string in it.
    pub fn in_text(&self, file: &str, embedded: Option<&EmbeddedSource>, span: Span) -> Location {
        let Some(embedded) = embedded else { return Location::new(file, span.range()) };
        let next = embedded.parts.partition_point(|part| part.range.end <= span.start as usize);
        let Some(part) = embedded.parts.get(next).filter(|part| part.range.contains(&(span.start as usize)))
        else {
            return self.in_string(&embedded.text, &embedded.location, span);
        };
        let within =
            span.start as usize - part.range.start..part.range.end.min(span.end as usize) - part.range.start;
        self.in_string(&embedded.text[part.range.clone()], &part.location, Span::new(within))
    }

    /// Finds a part of a string's value in the host's text, by the line around it. Escapes or formatting
    /// within that line leave the part itself to go by, and failing that the whole string.
    fn in_string(&self, value: &str, location: &Location, span: Span) -> Location {
        let find = || {
            let host_text = &self.project.file(&location.file)?.text;
            let part = value.get(span.range()).filter(|part| !part.is_empty())?;
            let line_start = value[..span.start as usize].rfind('\n').map_or(0, |index| index + 1);
            let line = &value[line_start..span.end as usize];
            let string_start = location.start as usize;
            let string = host_text.get(location.range())?;
            let is_verbatim =
                |start: &usize| string.get(start + line_start..).is_some_and(|rest| rest.starts_with(line));
            let with_escapes = || {
                let line = line.replace('"', "\\\"");
                let end = string.find(&line)? + line.len();
                line.ends_with(part).then_some(string_start + end)
            };
            let end = (0..MAX_OPENING_BYTES)
                .find(is_verbatim)
                .map(|start| string_start + start + span.end as usize)
                .or_else(|| Some(string_start + string.find(line)? + line.len()))
                .or_else(with_escapes)
                .or_else(|| Some(host_text.find(line)? + line.len()))
                .or_else(|| Some(string_start + string.find(part)? + part.len()))?;
            Some(Location::new(location.file.clone(), end - part.len()..end))
        };
        find().unwrap_or_else(|| location.clone())
    }

    /// Moves a diagnostic to a place in the project.
    pub fn diagnostic(&mut self, mut diagnostic: Diagnostic, location: &Location) -> Diagnostic {
        let place = self.place(location);
        diagnostic.span = Span::new(location.range());
        diagnostic.edits.clear();
        diagnostic.file = Some(place.file).filter(|file| !file.is_empty());
        diagnostic.line = Some(place.line);
        diagnostic.column = Some(place.column);
        diagnostic.end_line = Some(place.end_line);
        diagnostic.end_column = Some(place.end_column);
        diagnostic
    }
}
