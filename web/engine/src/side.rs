//! One side of a document: its files, and a report for each file that no other includes.

use std::ops::Range;
use std::rc::Rc;

use argscope_core::annotate::{self, Annotation, Form};
use argscope_core::check::{self, Build, Check, KernelString, is_header};
use argscope_core::compare::{self, Reading};
use argscope_core::{File, Function, Language, Options, Report, Request};

use crate::messages::{FileRef, Point, SideId, Spot};
use crate::project::Project;
use crate::utf16::Utf16Index;

/// With more sources than this, compiled code is held only against those that are called like it.
const MAX_SOURCES_FOR_CODE: usize = 8;

/// Told how many files of a step are done, and how many it has.
pub type Progress = fn(usize, usize);

pub struct Side {
    /// The side whose editor has these files. It is A for a side B that shares A's text.
    holder: SideId,
    /// The request's own text, then its other files.
    pub files: Vec<File>,
    indexes: Vec<Utf16Index>,
    pub options: Options,
    /// The first is that of the first file.
    pub units: Vec<Unit>,
    /// What its `argscope.toml` and its compilation databases say.
    pub project: Option<Project>,
    /// Its launches, if it may have any.
    pub check: Option<Check>,
    progress: Progress,
}

/// A file as it was read, with those that it includes.
pub struct Unit {
    /// Its position among the side's files.
    pub file: usize,
    pub report: Report,
    /// Those that it was read under. A comparison may have inferred its language and its GPU.
    pub options: Options,
    /// Set where compiled code takes the place of its functions' listings.
    pub annotation: Option<Rc<Annotation>>,
    /// The file that lists call it by. Where two files of code share a source, that is the second of them.
    named_after: usize,
    /// Set where it is not the file that was read, but a string in it.
    pub string: Option<InFile>,
    is_advised: bool,
}

/// Where a string is in its host's file.
pub enum InFile {
    /// Its value is spelled out from this byte on.
    Verbatim(usize),
    /// It has escapes or is put together, so all of it counts as being at these bytes.
    Assembled(Range<usize>),
}

impl Unit {
    fn new(file: usize, options: Options, report: Report) -> Self {
        Self { file, report, options, annotation: None, named_after: file, string: None, is_advised: false }
    }
}

impl Side {
    /// A side that has no units until it is read.
    pub fn new(holder: SideId, request: Request, progress: Progress) -> Self {
        let mut files = vec![File::new(request.name, request.text)];
        files.extend(request.files);
        let indexes = files.iter().map(|file| Utf16Index::of(&file.text)).collect();
        let project = Project::of(&files, &request.options);
        let options = project.as_ref().map_or(request.options, |project| project.options.clone());
        Self { holder, files, indexes, options, units: Vec::new(), project, check: None, progress }
    }

    /// Keeps those of `earlier`'s units that no change has touched.
    pub fn read(&mut self, earlier: Option<Self>) {
        let code_files = self.code_files();
        let mut kept = earlier.map(|earlier| self.untouched_units(earlier)).unwrap_or_default();
        // What may be included comes last, so that by then it is known whether it is.
        let mut others: Vec<usize> =
            (1..self.files.len()).filter(|&file| !self.holds_settings(&self.files[file])).collect();
        others.sort_by_key(|&file| reading_order(&self.files[file].name));
        for (done, file) in [0].into_iter().chain(others).enumerate() {
            if self.includer(file).is_some() {
                continue;
            }
            (self.progress)(done, self.files.len());
            let options = self.options_of(file);
            let unit = match kept.iter().position(|unit| unit.file == file && unit.options == options) {
                Some(position) => kept.swap_remove(position),
                None => Unit::new(file, options.clone(), self.analyze(file, &options)),
            };
            self.units.push(unit);
        }
        for &file in &code_files {
            self.overlay(file, &code_files);
        }
    }

    pub fn holds_settings(&self, file: &File) -> bool {
        self.project.as_ref().is_some_and(|project| project.settings_files.contains(&file.name))
    }

    /// The files of PTX, SASS, AMD assembly or IR with bodies, but for one that the language picker calls source.
    fn code_files(&self) -> Vec<usize> {
        let is_code = |&file: &usize| {
            let is_source = self.options_of(file).lang.is_some_and(|language| !may_be_code(language));
            !is_source && annotate::form_of(&self.files[file].name, &self.files[file].text).is_some()
        };
        (0..self.files.len()).filter(is_code).collect()
    }

    /// Shows a file's compiled code in place of the listings of the functions that it has.
    fn overlay(&mut self, file: usize, code_files: &[usize]) {
        let Some(position) = self.units.iter().position(|unit| unit.file == file) else { return };
        let sources = self.sources_for(file, code_files);
        let is_ir = self.units[position].report.language == Language::Llvm
            && annotate::form_of("", &self.files[file].text) == Some(Form::Llvm);
        if !is_ir || !sources.is_empty() {
            self.annotate(position, sources, is_ir);
        }
    }

    #[inline(never)]
    fn annotate(&mut self, position: usize, sources: Vec<usize>, is_ir: bool) {
        let file = self.units[position].file;
        let beside: Vec<Request> = sources.iter().map(|&source| self.request(source)).collect();
        let overlaid = annotate::overlay(&self.lone_request(file), &beside, &|_, _| None);
        if overlaid.annotation.functions.is_empty() && !self.units[position].report.has_errors() {
            return;
        }
        let annotation = Some(Rc::new(overlaid.annotation));
        // IR has listings of its own, which say more than it does without names.
        if !is_ir {
            let own = Unit::new(file, self.options_of(file), overlaid.own);
            self.units[position] = Unit { annotation: annotation.clone(), is_advised: true, ..own };
        }
        for (source, report) in sources.into_iter().zip(overlaid.beside) {
            let Some(report) = report else { continue };
            let mut options = self.options_of(source);
            options.target = Some(report.target.clone());
            let mut unit = Unit { annotation: annotation.clone(), ..Unit::new(source, options, report) };
            match self.units.iter_mut().find(|plain| plain.file == source && plain.annotation.is_none()) {
                Some(plain) => *plain = unit,
                None => {
                    unit.report.functions.retain(Function::has_code);
                    unit.report.records.clear();
                    self.units.push(Unit { named_after: file, ..unit });
                }
            }
        }
    }

    /// The files that may name what a file of code reads.
    fn sources_for(&self, code: usize, code_files: &[usize]) -> Vec<usize> {
        let stem = |file: usize| self.files[file].name.rsplit(['/', '\\']).next()?.split('.').next();
        let mut sources = Vec::new();
        for unit in self.units.iter().filter(|unit| unit.named_after == unit.file) {
            if !code_files.contains(&unit.file) && !self.files[unit.file].text.trim().is_empty() {
                sources.push(unit.file);
            }
        }
        if sources.len() > MAX_SOURCES_FOR_CODE {
            sources.retain(|&source| stem(source) == stem(code));
        }
        sources
    }

    /// Reads the two sides of a comparison, where what a file is read as depends on the other side.
    #[inline(never)]
    pub fn read_pair(sides: &mut [Self; 2], earlier: [Option<Self>; 2]) {
        let mut kept = [Vec::new(), Vec::new()];
        for (side, earlier) in earlier.into_iter().enumerate() {
            kept[side].extend(earlier.into_iter().flat_map(|earlier| sides[side].untouched_units(earlier)));
        }
        let kept_unit = |side: usize, file: usize, options: &Options| {
            kept[side].iter().find(|unit| unit.file == file && unit.options == *options)
        };
        let read = |side: compare::Side, file: usize, options: &Options| match kept_unit(
            side as usize,
            file,
            options,
        ) {
            Some(unit) => unit.report.clone(),
            None => sides[side as usize].analyze(file, options),
        };
        let requests = sides
            .each_ref()
            .map(|side| Vec::from_iter((0..side.files.len()).map(|file| side.lone_request(file))));
        let readings = compare::read_files([&requests[0], &requests[1]], &read);
        for (side, readings) in readings.into_iter().enumerate() {
            for Reading { file, options, report } in readings {
                let is_advised = kept_unit(side, file, &options).is_some_and(|unit| unit.is_advised);
                sides[side].units.push(Unit { is_advised, ..Unit::new(file, options, report) });
            }
        }
    }

    pub fn analyze(&self, file: usize, options: &Options) -> Report {
        let mut request = self.request(file);
        request.options = options.clone();
        argscope_core::analyze_without_advice(&request, &|_, _| None)
    }

    fn untouched_units(&self, earlier: Self) -> Vec<Unit> {
        let has_same_names =
            self.files.iter().map(|file| &file.name).eq(earlier.files.iter().map(|file| &file.name));
        if !has_same_names || self.options != earlier.options {
            return Vec::new();
        }
        let changed: Vec<usize> =
            (0..self.files.len()).filter(|&file| self.files[file].text != earlier.files[file].text).collect();
        let mut units = earlier.units;
        // Code is laid over what is read afresh, since it depends on two files.
        units.retain(|unit| unit.annotation.is_none() && unit.string.is_none());
        units.retain(|unit| !changed.iter().any(|&file| file == unit.file || self.includes(unit, file)));
        units
    }

    fn includes(&self, unit: &Unit, file: usize) -> bool {
        unit.report.included(&self.files[file].name).is_some()
    }

    fn includer(&self, file: usize) -> Option<&Unit> {
        self.units.iter().find(|unit| unit.string.is_none() && self.includes(unit, file))
    }

    /// Asks about one file, which may include the others.
    pub fn request(&self, file: usize) -> Request {
        let mut request = self.lone_request(file);
        request.files = [&self.files[..file], &self.files[file + 1..]].concat();
        request
    }

    fn lone_request(&self, file: usize) -> Request {
        let mut request = Request::new(self.files[file].text.clone());
        request.name.clone_from(&self.files[file].name);
        request.options = self.options_of(file);
        request
    }

    fn options_of(&self, file: usize) -> Options {
        let of_project = self.project.as_ref().map(|project| project.options_of(&self.files[file].name));
        let mut options = of_project.unwrap_or(&self.options).clone();
        if file != 0 {
            // The picker is for the first file. The others have names to go by.
            options.lang = None;
        }
        options
    }

    /// Finds the launches, and with them the kernels that the host code holds in strings.
    pub fn find_launches(&mut self) {
        let first = &self.units[0];
        let is_detected =
            self.files[0].name.is_empty() && first.options.lang.is_none() && first.annotation.is_none();
        let detected = is_detected.then_some(first.report.language);
        self.check = check::may_launch(&self.files, detected).then(|| self.check(&self.files));
        let strings = self.check.as_mut().map(|check| std::mem::take(&mut check.strings));
        for KernelString { place, text, report, .. } in strings.unwrap_or_default() {
            let Some(file) = self.files.iter().position(|file| file.name == place.file) else { continue };
            let host_text = &self.files[file].text;
            let start = host_text.get(place.byte_range().start..).and_then(|rest| rest.find(&text));
            // A file that the host reads whole has a unit of its own.
            if text.len() == host_text.len() {
                continue;
            }
            let string = match start {
                Some(start) => InFile::Verbatim(place.byte_range().start + start),
                None => InFile::Assembled(place.byte_range()),
            };
            self.units.push(Unit {
                string: Some(string),
                is_advised: true,
                ..Unit::new(file, self.options_of(file), report)
            });
        }
    }

    /// The launches of these files under this side's settings. None if they can have none.
    pub fn launches_of(&self, files: &[File]) -> Option<Check> {
        check::may_launch(files, None).then(|| self.check(files))
    }

    #[inline(never)]
    fn check(&self, files: &[File]) -> Check {
        let is_checked =
            |file: &&File| self.project.as_ref().is_none_or(|project| project.checks(&file.name));
        let checked: Vec<File> = files.iter().filter(is_checked).cloned().collect();
        let read_unchecked = |name: &str| Some(files.iter().find(|file| file.name == name)?.text.clone());
        let mut builds = match &self.project {
            Some(project) => project.builds.clone(),
            None => {
                let mut only = Build::default();
                only.settings.options = self.options.clone();
                vec![only]
            }
        };
        for Build { settings, .. } in &mut builds {
            // The language picker is for the first file, so it counts only for an only file.
            if self.files.len() != 1 {
                settings.options.lang = None;
            }
            for line in &mut settings.compile_lines {
                line.options.lang = None;
            }
            settings.read_outside = Some(&read_unchecked);
            settings.lists_strings = true;
            settings.progress = Some(&self.progress);
        }
        let mut check = check::check_builds(&checked, &builds);
        for unread in self.project.iter().flat_map(|project| &project.unread) {
            check.add_unread_file(&unread.name, "its settings are not in force");
        }
        // Copies that are right would take the place of the kernels, which is what such a text is opened for.
        if check
            .launches
            .iter()
            .all(|launch| launch.is_copy() && launch.verdict == check::LaunchVerdict::Match)
        {
            check.launches.clear();
        }
        check
    }

    /// `position` is among its units.
    #[inline(never)]
    pub fn advise(&mut self, position: usize) {
        if self.units[position].is_advised {
            return;
        }
        let mut request = self.request(self.units[position].file);
        let unit = &mut self.units[position];
        request.options = unit.options.clone();
        argscope_core::advise(&request, &|_, _| None, &mut unit.report);
        unit.is_advised = true;
    }

    pub fn languages(&self) -> Vec<Language> {
        let language = |file: usize| {
            let reader = self.units.iter().find(|unit| unit.file == file).or_else(|| self.includer(file));
            reader.unwrap_or(&self.units[0]).report.language
        };
        (0..self.files.len()).map(language).collect()
    }

    pub fn position(&self, unit: &Unit) -> usize {
        self.units.iter().position(|own| std::ptr::eq(own, unit)).unwrap_or_default()
    }

    pub fn name(&self, unit: &Unit) -> &str {
        &self.files[unit.named_after].name
    }

    pub fn file_ref(&self, index: usize) -> FileRef {
        FileRef { side: self.holder, index }
    }

    /// Bytes of the named file, or without a name of the unit's own text. None for a file that is built in.
    pub fn spot(&self, unit: &Unit, name: Option<&str>, bytes: Range<usize>) -> Option<Spot> {
        let index = match name {
            Some(name) => self.files.iter().position(|file| file.name == name)?,
            None => unit.file,
        };
        let bytes = match &unit.string {
            _ if name.is_some() => bytes,
            Some(InFile::Verbatim(start)) => start + bytes.start..start + bytes.end,
            Some(InFile::Assembled(whole)) => whole.clone(),
            None => bytes,
        };
        let units = &self.indexes[index];
        Some(Spot { file: self.file_ref(index), from: units.units(bytes.start), to: units.units(bytes.end) })
    }

    /// None if the point is in no file of this side.
    pub fn byte_at(&self, point: Point) -> Option<usize> {
        if point.file.side != self.holder {
            return None;
        }
        let index = self.indexes.get(point.file.index)?;
        Some(index.byte(point.offset))
            .filter(|&byte| self.files[point.file.index].text.is_char_boundary(byte))
    }

    /// The line of a file that a spot begins on, in a few characters.
    pub fn place_label(&self, spot: Spot) -> String {
        let File { name, text, .. } = &self.files[spot.file.index];
        let before = &text.as_bytes()[..self.byte_at(spot.start()).unwrap_or_default()];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        if self.files.len() == 1 || name.is_empty() {
            return format!("line {line}");
        }
        format!("{}:{line}", name.rsplit(['/', '\\']).next().unwrap_or(name))
    }
}

/// Headers and a crate's modules come after the files that may name them.
fn reading_order(name: &str) -> (bool, bool, usize) {
    let last_part = name.rsplit('/').next().unwrap_or(name);
    let is_module = name.ends_with(".rs") && !matches!(last_part, "lib.rs" | "main.rs");
    (is_header(name), is_module, if is_module { name.matches('/').count() } else { 0 })
}

pub fn may_be_code(language: Language) -> bool {
    matches!(language, Language::Llvm | Language::Ptx | Language::Metadata)
}
