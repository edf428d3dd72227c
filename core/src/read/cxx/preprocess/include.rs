//! `#include` ([cpp.include]), and what follows from one that is not found.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Preprocessor;
use super::files::{self, Form, Lookup};
use super::header_macros::HeaderMacros;
use super::headers::{self, Library};
use super::macros::Meaning;
use super::packing::PackAction;
use super::predefined::HeaderSet;
use crate::base::diagnostics::{Code, Fallible, FileId, Span, excerpt, fail};
use crate::base::limits;
use crate::model::source::{Doubt, MissingHeader};
use crate::read::cxx::conventions::{self, PackingEffect};
use crate::read::cxx::lexer;
use crate::read::cxx::token::{self, GapKind, Symbol, Token, TokenKind};

#[derive(Default)]
pub(super) struct Inclusions<'a> {
    /// The files with `#pragma once`, by the length of their text.
    once: FxHashMap<usize, Vec<FileId>>,
    /// The macro whose definition makes a file empty.
    pub guards: FxHashMap<FileId, Symbol<'a>>,
    /// The next value of `__COUNTER__`.
    pub counter: u64,
    bytes_read: usize,
    missing_names: FxHashSet<Rc<str>>,
    /// The latest missing header that is no known library's. One in quotes is the likelier to configure.
    last_missing: Option<MissingHeader>,
    is_last_missing_quoted: bool,
    /// The latest header of the system whose macros were not recorded.
    last_unrecorded: Option<MissingHeader>,
    /// The latest header of the system that was asked for more than was recorded, by a feature test macro.
    last_extended: Option<MissingHeader>,
    last_missing_library: Option<MissingHeader>,
    /// The latest missing header whose name says that it specializes templates.
    last_specializing: Option<MissingHeader>,
    missing_libraries: FxHashMap<Library, MissingHeader>,
    /// How many tokens have been searched for class templates.
    searched_tokens: usize,
    /// By file, those that no missing header has followed yet.
    class_templates: FxHashMap<FileId, Vec<Symbol<'a>>>,
}

impl Inclusions<'_> {
    /// A header that has been missing so far, and could have defined this macro.
    pub fn possible_definer(&self, name: &str) -> Option<&MissingHeader> {
        self.likely_definer(name).or(self.last_missing.as_ref()).or(self.last_unrecorded.as_ref())
    }

    /// A header that has been missing so far, and is known to define such macros.
    pub fn likely_definer(&self, name: &str) -> Option<&MissingHeader> {
        let of_library = Library::of_macro(name).and_then(|library| self.missing_libraries.get(&library));
        let other = if HeaderMacros::is_recorded(name) {
            // A library includes some of the toolchain's headers, and which is not known.
            self.last_missing_library.as_ref().or(self.last_extended.as_ref())
        } else if headers::is_reserved_for_extensions(name) {
            self.last_extended.as_ref()
        } else {
            None
        };
        of_library.or(other)
    }
}

pub(super) struct HeaderName {
    pub name: String,
    is_quoted: bool,
}

impl HeaderName {
    pub fn library(&self) -> Option<Library> {
        if self.is_quoted && headers::is_likelier_a_projects(&self.name) {
            return None;
        }
        Library::of(&self.name)
    }
}

impl<'a, 'p, 'f: 'p> Preprocessor<'a, 'p, 'f> {
    /// `start` is the place of the `#`.
    pub(super) fn include(&mut self, start: Span, keyword: &str) -> Fallible<()> {
        let lexer = &mut self.file().lexer;
        let angled = lexer.angled_header().map(|name| HeaderName { name: name.to_owned(), is_quoted: false });
        let mut span = lexer.span_from(start.start as usize);
        let operands = self.operands();
        span = operands.last().map_or(span, |last| span.to(last.span));
        let written = excerpt(&token::spell(&operands));
        let header = if angled.is_some() { angled } else { self.header_name(operands)? };
        let header = header.unwrap_or(HeaderName { name: written, is_quoted: true });
        self.include_header(&header, span, keyword == "include_next")?;
        if keyword == "import"
            && let Some(file) = self.find(&header, false)
        {
            self.read_once(file);
        }
        Ok(())
    }

    pub(super) fn include_forced(&mut self, name: &str) -> Fallible<()> {
        self.include_header(&HeaderName { name: name.to_owned(), is_quoted: true }, Span::NOWHERE, false)
    }

    /// `None` if the operands do not expand to a header's name.
    pub(super) fn header_name(&mut self, mut operands: Vec<Token<'a>>) -> Fallible<Option<HeaderName>> {
        if operands.first().is_some_and(|first| first.is_word()) {
            operands = self.expand_all(operands)?;
        }
        Ok(match &operands[..] {
            [string, ..] if string.kind() == TokenKind::String => {
                Some(HeaderName { name: string.text().trim_matches('"').to_owned(), is_quoted: true })
            }
            [open, name @ .., close] if open.is("<") && close.is(">") => {
                Some(HeaderName { name: token::spell(name), is_quoted: false })
            }
            _ => None,
        })
    }

    pub(super) fn find(&mut self, header: &HeaderName, is_next: bool) -> Option<FileId> {
        let from = self.open_files.last().map_or(FileId::MAIN, |file| file.id);
        let form = if is_next {
            Form::Next
        } else if header.is_quoted {
            Form::Quoted
        } else if Library::of(&header.name).is_some_and(|library| {
            library.is_systems() || (library.is_built_in() && !header.name.contains('/'))
        }) {
            // A project's `math.h` is not `<math.h>`, but its `thrust/pair.h` is `<thrust/pair.h>`.
            Form::Toolchain
        } else {
            Form::Angled
        };
        self.files.find(Lookup { name: header.name.clone(), form, from })
    }

    /// `#pragma once`.
    pub(super) fn read_once(&mut self, file: FileId) {
        let length = self.files.text(file).map_or(0, str::len);
        let listed = self.inclusions.once.entry(length).or_default();
        if !listed.contains(&file) {
            listed.push(file);
        }
    }

    fn was_read_once(&mut self, file: FileId) -> bool {
        let length = self.files.text(file).map_or(0, str::len);
        let Some(listed) = self.inclusions.once.get(&length) else { return false };
        listed.contains(&file) || listed.iter().any(|&earlier| self.files.is_same_file(earlier, file))
    }

    fn include_header(&mut self, header: &HeaderName, span: Span, is_next: bool) -> Fallible<()> {
        let library = header.library();
        let Some(file) = self.find(header, is_next) else {
            self.note_absent(header, library, span);
            return Ok(());
        };
        // A project's own "math.h" or "hip/util.h" does not replace a library.
        if let Some(library) = library.filter(|library| !header.is_quoted || !library.is_built_in()) {
            self.findings.supplied_libraries.insert(library);
            self.findings.library_files.insert(file);
        }
        let guard = self.inclusions.guards.get(&file).copied();
        let is_guarded =
            guard.is_some_and(|name| matches!(self.macros.entry(name).meaning, Meaning::Macro(_)));
        if is_guarded || self.was_read_once(file) {
            return Ok(());
        }
        self.macros.is_in_real_header |= library.is_some_and(Library::is_built_in);
        self.open(file, span)
    }

    pub(super) fn open(&mut self, file: FileId, included_at: Span) -> Fallible<()> {
        if self.open_files.len() > limits::NESTING {
            let name = excerpt(self.files.name(file));
            let message = format!("{}: does `{name}` include itself?", limits::too_deep("includes"));
            return fail(Code::Limit, included_at, message);
        }
        let text = self.files.text(file);
        self.inclusions.bytes_read += text.map_or(0, str::len).max(limits::BYTES_PER_INCLUDE);
        let is_within_limit = self.inclusions.bytes_read <= limits::SOURCE_BYTES;
        let (Some(text), true) = (text, is_within_limit) else {
            let limit = format_args!("{} MiB", limits::SOURCE_BYTES >> 20);
            return fail(Code::Limit, included_at, limits::exceeded("the text with all it includes", limit));
        };
        let replaced = if self.dialect.has_trigraphs() { lexer::without_trigraphs(text) } else { None };
        let is_as_others_read_it = file != FileId::MAIN && replaced.is_none();
        self.open_text(replaced.map_or(text, |replaced| self.interner.arena().alloc_str(&replaced)), file);
        if is_as_others_read_it && let Some(shared) = self.macros.shared {
            self.file().lexed = shared.header(self.files.name(file));
        }
        Ok(())
    }

    fn note_absent(&mut self, header: &HeaderName, library: Option<Library>, span: Span) {
        for set in HeaderSet::ALL.into_iter().filter(|&set| headers::may_include(&header.name, set)) {
            self.macros.reveal(set);
        }
        self.findings.absent_libraries.extend(library);
        let missing = MissingHeader { name: header.name.as_str().into(), span };
        if library.is_some_and(Library::is_built_in) {
            if self.packing.bytes().is_some() && headers::has_built_in_classes(&header.name) {
                self.layout_pragmas.note_packed_header(&missing, &self.stream.doubts);
            }
            let is_recorded = self.macros.of_headers.include(&header.name);
            if self.macros.asks_for_extensions && library.is_some_and(Library::is_systems) {
                self.inclusions.last_extended = Some(missing.clone());
            }
            // These folders have hundreds of headers, and no list of names says that they define nothing else.
            if !is_recorded && library == Some(Library::Platform) && header.name.contains('/') {
                self.inclusions.last_unrecorded = Some(missing);
            }
            return;
        }
        if self.inclusions.missing_names.insert(Rc::clone(&missing.name)) {
            self.findings.missing_headers.push(missing.clone());
        }
        self.leave_gap(GapKind::MissingHeader(missing.clone()));
        if let Some(library) = library {
            self.inclusions.last_missing_library = Some(missing.clone());
            self.inclusions.missing_libraries.insert(library, missing);
            return;
        }
        if let Some(effect) = conventions::packing_of_header(files::last_part(&header.name)) {
            let action = if effect == PackingEffect::Sets { PackAction::PUSH } else { PackAction::POP };
            let doubts = self.stream.doubts.single(Doubt::Packing { header: missing.clone() });
            self.packing.apply_unseen(action, doubts, &self.stream.doubts);
        }
        if header.is_quoted {
            self.doubt_class_templates(&missing);
            if conventions::may_specialize(files::last_part(&header.name)) {
                self.inclusions.last_specializing = Some(missing.clone());
            }
        }
        if header.is_quoted || !self.inclusions.is_last_missing_quoted {
            self.inclusions.last_missing = Some(missing);
            self.inclusions.is_last_missing_quoted = header.is_quoted;
        }
    }

    /// A header that a file includes after its own class templates may be there to specialize them.
    fn doubt_class_templates(&mut self, header: &MissingHeader) {
        let inclusions = &mut self.inclusions;
        for window in self.stream.list.get(inclusions.searched_tokens..).unwrap_or_default().windows(4) {
            let [close, keyword, name, next] = *window else { continue };
            if close.is(">") && matches!(keyword.text(), "struct" | "class" | "union") && !next.is("<") {
                inclusions.class_templates.entry(name.span.file).or_default().push(name.symbol);
            }
        }
        inclusions.searched_tokens = self.stream.list.len();
        for name in inclusions.class_templates.remove(&header.span.file).unwrap_or_default() {
            self.doubt_class_template(name, header.clone());
        }
    }

    /// A header of traits may declare a class template and specialize it, and leave the definition to its includer.
    pub(super) fn doubt_later_class_template(&mut self, name: Token<'a>) {
        if let Some(header) = &self.inclusions.last_specializing
            && let [.., close, keyword] = self.stream.list[..]
            && close.is(">")
            && matches!(keyword.text(), "struct" | "class" | "union")
            && name.is_word()
            && name.span.file == header.span.file
        {
            self.doubt_class_template(name.symbol, header.clone());
        }
    }

    fn doubt_class_template(&mut self, name: Symbol<'a>, header: MissingHeader) {
        let doubt = Doubt::Specialization { template: name.to_string(), header };
        self.macros.cast_doubt(name, self.stream.doubts.single(doubt), &self.stream.doubts);
    }
}
