//! One side of a document: its files, and a report for each file that no other includes.

use std::ops::Range;
use std::rc::Rc;

use argscope_core::annotate::{self, Annotation, Form};
use argscope_core::check::{self, Check, is_header};
use argscope_core::compare::{self, Reading};
use argscope_core::{File, Function, Language, Options, Report, Request};

use crate::builds::{self, NeedsFullBuild};
use crate::messages::{FileRef, SideId, Spot};
use crate::utf16::Utf16Index;

/// With more sources than this, compiled code is held only against those that are called like it.
const MOST_SOURCES_FOR_CODE: usize = 8;

pub struct Side {
    /// The side whose editor has these files. It is A for a side B that shares A's text.
    holder: SideId,
    /// The request's own text, then its other files.
    pub files: Vec<File>,
    indexes: Vec<Utf16Index>,
    pub options: Options,
    /// The first is that of the first file.
    pub units: Vec<Unit>,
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
    is_advised: bool,
}

impl Unit {
    fn new(file: usize, options: Options, report: Report) -> Self {
        Self { file, report, options, annotation: None, named_after: file, is_advised: false }
    }

    fn read(file: usize, request: &Request) -> Result<Self, NeedsFullBuild> {
        let report = match builds::require_full() {
            Ok(()) => argscope_core::analyze_without_advice(request, &|_, _| None),
            Err(lack) => argscope_core::analyze_c_family(request, &|_, _| None).ok_or(lack)?,
        };
        Ok(Self::new(file, request.options.clone(), report))
    }
}

impl Side {
    /// A side that has no units until it is read.
    pub fn new(holder: SideId, request: Request) -> Self {
        let mut files = vec![File::new(request.name, request.text)];
        files.extend(request.files);
        let indexes = files.iter().map(|file| Utf16Index::of(&file.text)).collect();
        Self { holder, files, indexes, options: request.options, units: Vec::new() }
    }

    /// Keeps those of `earlier`'s units that no change has touched.
    pub fn read(&mut self, earlier: Option<Self>) -> Result<(), NeedsFullBuild> {
        let code_files = self.code_files();
        let mut kept = earlier.map(|earlier| self.untouched_units(earlier)).unwrap_or_default();
        // Headers come last, so that by then it is known which of them are included.
        let (headers, sources): (Vec<usize>, Vec<usize>) =
            (1..self.files.len()).partition(|&file| is_header(&self.files[file].name));
        for file in [0].into_iter().chain(sources).chain(headers) {
            if self.includer(file).is_some() {
                continue;
            }
            let unit =
                match kept.iter().position(|unit| unit.file == file && unit.options == self.options_of(file))
                {
                    Some(position) => kept.swap_remove(position),
                    None => Unit::read(file, &self.request(file))?,
                };
            self.units.push(unit);
        }
        if !code_files.is_empty() {
            builds::require_full()?;
            for &file in &code_files {
                self.overlay(file, &code_files);
            }
        }
        Ok(())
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
        if is_ir && sources.is_empty() {
            return;
        }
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
        if sources.len() > MOST_SOURCES_FOR_CODE {
            sources.retain(|&source| stem(source) == stem(code));
        }
        sources
    }

    /// Reads the two sides of a comparison, where what a file is read as depends on the other side.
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
        units.retain(|unit| unit.annotation.is_none());
        units.retain(|unit| !changed.iter().any(|&file| file == unit.file || self.includes(unit, file)));
        units
    }

    fn includes(&self, unit: &Unit, file: usize) -> bool {
        unit.report.included(&self.files[file].name).is_some()
    }

    fn includer(&self, file: usize) -> Option<&Unit> {
        self.units.iter().find(|unit| self.includes(unit, file))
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
        let mut options = self.options.clone();
        if file != 0 {
            // The picker is for the first file. The others have names to go by.
            options.lang = None;
        }
        options
    }

    /// The launches of all the files. The language picker is for the first file, so it counts only for an only file.
    pub fn check(&self) -> Result<Option<Check>, NeedsFullBuild> {
        if !check::may_launch(&self.files) {
            return Ok(None);
        }
        builds::require_full()?;
        let mut options = self.options.clone();
        options.lang = options.lang.filter(|_| self.files.len() == 1);
        let mut check = check::check(&self.files, &options);
        // Copies that are right would take the place of the kernels, which is what such a text is opened for.
        if check
            .launches
            .iter()
            .all(|launch| launch.is_copy() && launch.verdict == check::LaunchVerdict::Match)
        {
            check.launches.clear();
        }
        Ok(Some(check))
    }

    /// `position` is among its units.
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
        let units = &self.indexes[index];
        Some(Spot { file: self.file_ref(index), from: units.units(bytes.start), to: units.units(bytes.end) })
    }

    /// A line of a file, in a few characters.
    pub fn place_label(&self, spot: Spot, line: u32) -> String {
        let name = &self.files[spot.file.index].name;
        if self.files.len() == 1 || name.is_empty() {
            return format!("line {line}");
        }
        format!("{}:{line}", name.rsplit(['/', '\\']).next().unwrap_or(name))
    }
}

pub fn may_be_code(language: Language) -> bool {
    matches!(language, Language::Llvm | Language::Ptx | Language::Metadata)
}
