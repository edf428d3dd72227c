//! Reads translation units when they are first needed.
//!
//! Most of a unit is headers that other units have too. So its tokens are cut where the file changes, and each
//! distinct stretch is parsed and indexed once. A unit is then only the set of declarations that it sees.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::index::{Index, OriginId, UnitId};
use super::rows::is_khronos_header;
use super::switches::{ConditionalStruct, conditional_lines, conditional_structs};
use crate::base::diagnostics::{Diagnostic, FileId, Span};
use crate::base::limits;
use crate::base::options::{File, Request};
use crate::base::search::Search;
use crate::model::launch::Location;
use crate::model::shape::Shape;
use crate::model::source::DoubtTable;
use crate::read::cxx::host_pass::{self, Question};
use crate::read::cxx::syntax::{Grammar, Syntax, Tokens};
use crate::read::cxx::token::{Interner, Token};
use crate::read::file_kind::is_header;
use crate::read::project::Project;
use crate::read::survey::{FileIndex, Survey, words};

pub(super) struct Unit<'a> {
    pub file: &'a File,
    /// The file whose place decides which header of a name is meant.
    pub anchor: &'a File,
    /// The macros that are defined besides the file's own options.
    pub switches: Vec<&'a str>,
    pub is_cxx: bool,
    pub doubts: DoubtTable,
    pub stand_in: &'static str,
}

/// What has been read of one file.
#[derive(Default)]
struct Reading<'a> {
    configurations: usize,
    switches: Vec<&'a str>,
    /// Where the tokens start that any unit has from it.
    token_starts: Vec<u32>,
    is_included: bool,
    sought: FxHashSet<(&'a str, Reach)>,
}

/// Which conditions are worth switching on to see a word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// Those around whole functions. An argument that is set under `#ifdef` has its parameter under one too.
    Functions,
    Statements,
}

pub(super) struct Units<'a> {
    project: &'a Project<'a>,
    survey: &'a Survey<'a>,
    pub interner: &'a Interner<'a>,
    shared: host_pass::Shared<'a>,
    c: Syntax<'a>,
    cxx: Syntax<'a>,
    units: Vec<Unit<'a>>,
    /// By the `FileId`s that tokens have here, which hold for the whole project.
    file_names: Vec<Arc<str>>,
    file_ids: FxHashMap<Arc<str>, FileId>,
    readings: FxHashMap<FileId, Reading<'a>>,
    anchored: FxHashMap<(UnitId, &'a str), Option<UnitId>>,
    stretches: FxHashMap<u64, Rc<[OriginId]>>,
    /// The files that name a call of the libraries, and those that include one.
    api_files: FxHashSet<FileIndex>,
    api_includers: FxHashSet<FileIndex>,
    conditional_structs: FxHashMap<FileIndex, Vec<ConditionalStruct<'a>>>,
    /// Stretches that nobody has looked through for kernel source.
    pub unsearched: Vec<Tokens<'a>>,
    pub problems: Vec<(Location, Diagnostic)>,
}

impl<'a> std::ops::Index<UnitId> for Units<'a> {
    type Output = Unit<'a>;

    fn index(&self, unit: UnitId) -> &Unit<'a> {
        &self.units[unit.0 as usize]
    }
}

pub(super) fn fingerprint(tokens: &[Token<'_>], is_cxx: bool) -> u64 {
    let mut hasher = FxHasher::default();
    is_cxx.hash(&mut hasher);
    for token in tokens {
        (token.symbol.index(), token.span.file, token.span.start, token.pack().is_some()).hash(&mut hasher);
    }
    hasher.finish()
}

impl<'a> Units<'a> {
    pub fn new(
        project: &'a Project<'a>,
        survey: &'a Survey<'a>,
        interner: &'a Interner<'a>,
        api_files: FxHashSet<FileIndex>,
    ) -> Self {
        Self {
            project,
            survey,
            interner,
            shared: host_pass::Shared::default(),
            c: Syntax::new(interner.arena(), Grammar::C),
            cxx: Syntax::new(interner.arena(), Grammar::Cxx),
            units: Vec::new(),
            file_names: Vec::new(),
            file_ids: FxHashMap::default(),
            readings: FxHashMap::default(),
            anchored: FxHashMap::default(),
            stretches: FxHashMap::default(),
            api_includers: survey.with_includers(api_files.iter().copied()),
            api_files,
            conditional_structs: FxHashMap::default(),
            unsearched: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn syntax(&self, unit: UnitId) -> &Syntax<'a> {
        if self[unit].is_cxx { &self.cxx } else { &self.c }
    }

    pub fn file_id(&mut self, name: &str) -> FileId {
        if let Some(&id) = self.file_ids.get(name) {
            return id;
        }
        let id = FileId(self.file_names.len() as u32);
        self.file_names.push(name.into());
        self.file_ids.insert(name.into(), id);
        id
    }

    pub fn file_name(&self, file: FileId) -> &Arc<str> {
        self.file_names.get(file.0 as usize).unwrap_or(&self.file_names[0])
    }

    pub fn locate(&self, span: Span) -> Location {
        Location::new(self.file_name(span.file).clone(), span.range())
    }

    pub fn is_read(&self, file: FileIndex) -> bool {
        let id = self.file_ids.get(self.survey[file].file.name.as_str());
        id.and_then(|id| self.readings.get(id)).is_some_and(|reading| reading.is_included)
    }

    /// Reads a file, and again with the macros that hide any of these words in it.
    pub fn read_for(&mut self, index: &mut Index<'a>, file: FileIndex, wanted: &[&'a str], reach: Reach) {
        let surveyed = &self.survey[file];
        let id = self.file_id(&surveyed.file.name);
        let reading = self.readings.entry(id).or_default();
        let wanted: Vec<&str> =
            wanted.iter().copied().filter(|word| reading.sought.insert((word, reach))).collect();
        if wanted.is_empty() {
            return;
        }
        let main = self.main_file_for(file);
        if !self.is_read(file)
            || (main == file && !is_header(&surveyed.file.name) && self.readings[&id].configurations == 0)
        {
            self.read(index, main, id);
        }
        let mut lines =
            conditional_lines(&surveyed.file.text, |line| words(line).any(|word| wanted.contains(&word)));
        lines.retain(|line| reach == Reach::Statements || !surveyed.outline.is_in_body(line.condition_start));
        loop {
            let starts = &mut self.readings.entry(id).or_default().token_starts;
            starts.sort_unstable();
            lines.retain(|line| {
                let next = starts.get(starts.partition_point(|&start| (start as usize) < line.range.start));
                next.is_none_or(|&start| start as usize >= line.range.end)
            });
            let macros: Vec<&str> = lines.iter().flat_map(|line| line.macros.iter().copied()).collect();
            if !self.switch_on(main, id, &macros) {
                return;
            }
            self.read(index, main, id);
        }
    }

    /// Reads a file again with these macros too, unless it has been.
    pub fn read_with(&mut self, index: &mut Index<'a>, file: FileIndex, macros: &[&'a str]) {
        let id = self.file_id(&self.survey[file].file.name);
        if self.switch_on(file, id, macros) {
            self.read(index, file, id);
        }
    }

    /// A header that includes nothing may rely on what comes before it, so it is read through a file that uses it.
    fn main_file_for(&self, file: FileIndex) -> FileIndex {
        let surveyed = &self.survey[file];
        let stands_alone = !is_header(&surveyed.file.name) || !surveyed.outline.includes.is_empty();
        let includes_it = |includer: &FileIndex| {
            let from = &self.survey[*includer].file.name;
            self.survey[*includer].outline.includes.iter().any(|include| {
                surveyed.file.name.ends_with(include.name.trim_start_matches(['.', '/']))
                    && self
                        .project
                        .find(from, include.name)
                        .is_some_and(|found| found.name == surveyed.file.name)
            })
        };
        let is_tried = self.file_ids.get(surveyed.file.name.as_str()).and_then(|id| self.readings.get(id));
        if stands_alone || is_tried.is_some_and(|reading| reading.configurations > 0 && !reading.is_included)
        {
            return file;
        }
        self.survey.includers(file).iter().copied().find(includes_it).unwrap_or(file)
    }

    /// Whether that makes a configuration which has not been read.
    fn switch_on(&mut self, main: FileIndex, id: FileId, macros: &[&'a str]) -> bool {
        let name = &self.survey[main].file.name;
        let reading = self.readings.entry(id).or_default();
        // A compile line says what is defined, and leaves nothing to try.
        if self.project.compile_lines.contains_key(name)
            || reading.configurations >= limits::cxx::CONFIGURATIONS
        {
            return false;
        }
        let options = self.project.options(name);
        let before = reading.switches.len();
        for name in macros {
            let mut given = options.defines.iter().chain(&options.undefines);
            if !given.any(|given| given.split('=').next() == Some(name)) && !reading.switches.contains(name) {
                reading.switches.push(name);
            }
        }
        reading.switches.len() > before
    }

    fn request(&self, file: &File, switches: &[&str]) -> Request {
        let mut options = self.project.options(&file.name).clone();
        options.defines.extend(switches.iter().map(|name| (*name).to_owned()));
        Request { text: file.text.clone(), name: file.name.clone(), options, ..Request::default() }
    }

    fn include(&self, unit: &File, from: &str, name: &str) -> Option<File> {
        self.project.include(&unit.name, from, name).filter(|found| !is_khronos_header(found))
    }

    /// The layouts of types, as this unit has them.
    pub fn shapes(&self, unit: UnitId, questions: &[Question<'_>]) -> Vec<Arc<Shape>> {
        let Unit { file, anchor, switches, .. } = &self[unit];
        host_pass::shapes(
            self.request(file, switches),
            &|from, name| self.include(anchor, from, name),
            questions,
        )
    }

    /// Reads `main` with the switches that were chosen for the file `id`.
    fn read(&mut self, index: &mut Index<'a>, main: FileIndex, id: FileId) {
        let file = self.survey[main].file;
        let reading = self.readings.entry(id).or_default();
        reading.configurations += 1;
        let switches = reading.switches.clone();
        let request = self.request(file, &switches);
        let read = match host_pass::tokens(
            &request,
            &|from, name| self.include(file, from, name),
            self.interner,
            &self.shared,
        ) {
            Ok(read) => read,
            Err(problem) => {
                return self.problems.push((Location::new(file.name.as_str(), 0..0), *problem));
            }
        };
        if let Some(macros) =
            self.macros_hiding_api(file, &read.file_names).or_else(|| self.macros_hiding_types(main, &read))
            && self.switch_on(main, id, &macros)
        {
            return self.read(index, main, id);
        }
        self.add_unit(index, file, file, switches, read);
    }

    /// The same unit with the headers of another's folder: a file that several back ends each compile for themselves.
    pub fn read_like(&mut self, index: &mut Index<'a>, unit: UnitId, like: UnitId) -> Option<UnitId> {
        let (file, anchor, switches) = (self[unit].file, self[like].anchor, self[unit].switches.clone());
        let folder = anchor.name.rsplit_once('/').map_or("", |(folder, _)| folder);
        if let Some(&known) = self.anchored.get(&(unit, folder)) {
            return known;
        }
        let read = host_pass::tokens(
            &self.request(file, &switches),
            &|from, name| self.include(anchor, from, name),
            self.interner,
            &self.shared,
        );
        let added = read.ok().map(|read| self.add_unit(index, file, anchor, switches, read));
        self.anchored.insert((unit, folder), added);
        added
    }

    fn add_unit(
        &mut self,
        index: &mut Index<'a>,
        file: &'a File,
        anchor: &'a File,
        switches: Vec<&'a str>,
        read: host_pass::HostTokens<'a>,
    ) -> UnitId {
        let ids: Vec<FileId> = read.file_names.iter().map(|name| self.file_id(name)).collect();
        for id in &ids {
            self.readings.entry(*id).or_default().is_included = true;
        }
        let mut tokens = read.stream.list;
        for token in &mut tokens {
            let file = ids.get(token.span.file.0 as usize).unwrap_or(&ids[0]);
            *token = token.placed_at(Span { file: *file, ..token.span });
        }
        let unit = index.add_unit();
        let (is_cxx, stand_in) = (read.is_cxx, read.stand_in);
        self.units.push(Unit { file, anchor, switches, is_cxx, doubts: read.stream.doubts, stand_in });
        for stretch in stretches(&tokens) {
            self.add_stretch(index, unit, stretch);
        }
        unit
    }

    /// Where a unit reaches the libraries only through an `#include` that is switched off, the macros around that.
    fn macros_hiding_api(&self, unit: &File, file_names: &[String]) -> Option<Vec<&'a str>> {
        let files: Vec<FileIndex> = file_names.iter().filter_map(|name| self.survey.index_of(name)).collect();
        if files.iter().any(|file| self.api_files.contains(file)) {
            return None;
        }
        for file in files.into_iter().filter(|file| self.api_includers.contains(file)) {
            let includer = self.survey[file].file;
            for line in conditional_lines(&includer.text, |line| line.contains("include")) {
                let Some(include) = line.include() else { continue };
                let from = includer.name.as_str();
                let search =
                    if include.is_quoted { Search::Quoted { from } } else { Search::Angled { from } };
                let found = self.project.include(&unit.name, &search.to_includer(), include.name);
                let found = found.and_then(|found| self.survey.index_of(&found.name));
                if found.is_some_and(|found| self.api_includers.contains(&found)) {
                    return Some(line.macros);
                }
            }
        }
        None
    }

    /// A file that calls the libraries compiles only with the structs that it names. Where a header has one under a
    /// condition and the unit has it nowhere, the macros around it.
    fn macros_hiding_types(
        &mut self,
        main: FileIndex,
        read: &host_pass::HostTokens<'a>,
    ) -> Option<Vec<&'a str>> {
        if !self.api_files.contains(&main) {
            return None;
        }
        let survey = self.survey;
        for header in read.file_names.iter().skip(1).filter_map(|name| survey.index_of(name)) {
            let structs = self
                .conditional_structs
                .entry(header)
                .or_insert_with(|| conditional_structs(&survey[header].file.text));
            for ConditionalStruct { name, macros } in structs.iter() {
                let defines_it =
                    |pair: &[Token<'_>]| pair[0].is(name) && matches!(pair[1].text(), "{" | ";" | ":");
                if survey.mentioning(name).binary_search(&main).is_ok()
                    && !read.stream.list.windows(2).any(defines_it)
                {
                    return Some(macros.clone());
                }
            }
        }
        None
    }

    fn add_stretch(&mut self, index: &mut Index<'a>, unit: UnitId, tokens: &[Token<'a>]) {
        let is_cxx = self[unit].is_cxx;
        let key = fingerprint(tokens, is_cxx);
        if let Some(origins) = self.stretches.get(&key) {
            return index.show(unit, origins);
        }
        let tokens = &*self.interner.arena().alloc_slice_copy(tokens);
        for run in tokens.chunk_by(|left, right| left.span.file == right.span.file) {
            let starts = &mut self.readings.entry(run[0].span.file).or_default().token_starts;
            starts.extend(run.iter().map(|token| token.span.start));
        }
        let declarations = if is_cxx { self.cxx.parse(tokens) } else { self.c.parse(tokens) };
        self.stretches.insert(key, index.add(unit, is_cxx, declarations).into());
        self.unsearched.push(Tokens(tokens));
    }
}

/// Cuts between declarations at the top level, where the file changes.
fn stretches<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut stretches = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (position, pair) in tokens.windows(2).enumerate() {
        let text = pair[0].text();
        match text {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0
            && pair[0].span.file != pair[1].span.file
            && matches!(text, ";" | "}")
            && !pair[1].is(";")
        {
            stretches.push(&tokens[start..=position]);
            start = position + 1;
        }
    }
    stretches.push(&tokens[start..]);
    stretches
}
