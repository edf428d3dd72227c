//! Reads the files of a comparison, each as what it is when it stands opposite the others.
//!
//! Two things about a file depend on the other side. C and C++ with no device code is the host's, so it is read
//! without `__CUDACC__`, and its plain prototypes count. And a source that names no GPU takes its binary's, as a
//! binary for several takes its source's.

use rustc_hash::FxHashSet;

use super::Side;
use super::pairing::{self, is_incidental};
use super::sides::host_rank;
use crate::base::diagnostics::Severity;
use crate::base::options::{Language, Options, Request};
use crate::model::unit::Kind;
use crate::read;
use crate::read::file_kind::{self, FileKind};
use crate::report::{Function, Report};

/// Analyses one of a side's files, given by its position, under these options.
pub type ReadWith<'a> = &'a dyn Fn(Side, usize, &Options) -> Report;

/// A file as it was read, with those that it includes.
#[derive(Clone)]
pub struct Reading {
    /// Its position among its side's files.
    pub file: usize,
    /// The file's own, with the language and the GPU that were inferred.
    pub options: Options,
    /// Its analysis, without advice.
    pub report: Report,
}

const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// Each side's readings, in the order of its files. A header that another file includes has none, unless it is the
/// first file. A source whose binaries are for several GPUs has one for each.
pub fn read_files(files: [&[Request]; 2], read: ReadWith<'_>) -> [Vec<Reading>; 2] {
    let mut reader = Reader { files, read, readings: Default::default() };
    let mut waiting = Vec::new();
    for (side, requests) in files.iter().enumerate() {
        for (file, request) in requests.iter().enumerate() {
            let language = request.options.lang.unwrap_or_else(|| read::detect(&request.name, &request.text));
            waiting.push(Waiting { side, file, language });
        }
    }
    // A file follows those of a lower rank. Headers come last, so that it is known which of them are included.
    waiting.sort_by_key(|next| (host_rank(next.language), file_kind::is_header(&reader.request(next).name)));
    let (device_files, host_files): (Vec<_>, Vec<_>) =
        waiting.into_iter().partition(|next| host_rank(next.language) < host_rank(Language::C));
    for next in device_files {
        reader.add(&next);
    }
    reader.reread_host_code();
    for next in host_files {
        reader.add(&next);
    }
    for readings in &mut reader.readings {
        readings.sort_by_key(|reading| reading.file);
        readings.iter_mut().for_each(|reading| play_down_incidental(&mut reading.report));
    }
    reader.readings
}

struct Waiting {
    side: usize,
    file: usize,
    language: Language,
}

struct Reader<'a> {
    files: [&'a [Request]; 2],
    read: ReadWith<'a>,
    readings: [Vec<Reading>; 2],
}

impl<'a> Reader<'a> {
    fn request(&self, next: &Waiting) -> &'a Request {
        &self.files[next.side][next.file]
    }

    fn add(&mut self, next: &Waiting) {
        let request = self.request(next);
        let includes_it = |reading: &Reading| reading.report.included(&request.name).is_some();
        if next.file == 0 || !self.readings[next.side].iter().any(includes_it) {
            let readings = self.read_for_partners(next, request.options.clone());
            self.readings[next.side].extend(readings);
        }
    }

    fn read_for_partners(&self, next: &Waiting, options: Options) -> Vec<Reading> {
        let read = |target: Option<&String>| {
            let options = Options { target: target.cloned(), ..options.clone() };
            Reading { file: next.file, report: (self.read)(SIDES[next.side], next.file, &options), options }
        };
        let others = self.readings[1 - next.side].iter().map(|reading| &reading.report);
        let leaders: Vec<&Report> = others
            .filter(|other| host_rank(other.language) < host_rank(next.language) && other.context.is_some())
            .collect();
        let (Some(first), None) = (leaders.first(), &options.target) else {
            let own = read(options.target.as_ref());
            let mut named_opposite =
                self.files[1 - next.side].iter().filter_map(|other| other.options.target.as_ref());
            let held = named_opposite.find(|target| own.report.available_targets.contains(target));
            return match held {
                Some(target) if options.target.is_none() => vec![read(Some(target))],
                _ => vec![own],
            };
        };
        if leaders.iter().all(|leader| leader.target == first.target) {
            return vec![read(Some(&first.target))];
        }
        let own = read(None);
        let names: FxHashSet<String> = pairing::plain_names(&own.report).collect();
        let mut targets: Vec<&String> = leaders
            .iter()
            .filter(|leader| pairing::plain_names(leader).any(|name| names.contains(&name)))
            .map(|leader| &leader.target)
            .collect();
        targets.sort();
        targets.dedup();
        if targets.is_empty() {
            vec![own]
        } else {
            targets.into_iter().map(|target| read(Some(target))).collect()
        }
    }

    /// Only reading a file as CUDA shows whether it has a kernel, since a macro may hide the keywords.
    fn reread_host_code(&mut self) {
        let host_languages = [0, 1].map(|side| {
            let language = |reading: &Reading| self.host_language(side, reading);
            self.readings[side].iter().map(language).collect::<Vec<_>>()
        });
        let has_device_code = host_languages.each_ref().map(|languages| languages.contains(&None));
        let mut as_host = Vec::new();
        for (side, languages) in host_languages.into_iter().enumerate() {
            for (reading, language) in self.readings[side].iter().zip(languages) {
                let Some(language) = language else { continue };
                let next = Waiting { side, file: reading.file, language };
                let request = self.request(&next);
                let options = Options { lang: Some(language), ..request.options.clone() };
                let readings = self.read_for_partners(&next, options);
                let report = &readings[0].report;
                // Two headers of structs may both be a kernel's.
                let is_host_code = matches!(FileKind::of_name(&request.name), FileKind::C | FileKind::Cxx)
                    || has_device_code[1 - side]
                    || report.functions.iter().any(|function| !is_incidental(report, function));
                // A file that only includes kernels under `__CUDACC__` is not meant for the host's compiler.
                let is_emptied = report.entries().next().is_none() && !reading.report.functions.is_empty();
                if is_host_code && !is_emptied {
                    as_host.push((next, readings));
                }
            }
        }
        for (next, readings) in as_host {
            self.readings[next.side].retain(|reading| reading.file != next.file);
            self.readings[next.side].extend(readings);
        }
    }

    /// What a file that was taken for a GPU's would be as host code. None if it has to stay what it is.
    fn host_language(&self, side: usize, reading: &Reading) -> Option<Language> {
        let request = &self.files[side][reading.file];
        let report = &reading.report;
        let kind = FileKind::of_name(&request.name);
        let is_guessed = request.options.lang.is_none()
            && matches!(report.language, Language::Cuda | Language::Hip | Language::OpenCl)
            && !kind.is_gpu_source()
            && !kind.is_gpu_header();
        let is_own_kernel = |entry: &Function| entry.kind == Kind::Kernel && entry.span.is_in_main_file();
        let has_device_code =
            || report.functions.iter().any(is_own_kernel) || read::has_device_syntax(&request.text);
        // One text under two toolchains is a question about the GPU's compilers.
        let is_on_both_sides = self.files[1 - side].iter().any(|other| {
            other.name == request.name && other.text == request.text && other.options.lang.is_none()
        });
        let language = if kind == FileKind::C { Language::C } else { Language::Cxx };
        (is_guessed && !has_device_code() && !is_on_both_sides).then_some(language)
    }
}

/// Host code is full of functions that launch nothing. A type that one of them lacks is no fault of the comparison;
/// where such a function is paired after all, the pair's verdict says so.
fn play_down_incidental(report: &mut Report) {
    let incidental = report.functions.iter().filter(|function| is_incidental(report, function));
    let names: FxHashSet<String> = incidental.map(|function| function.name.clone()).collect();
    for diagnostic in &mut report.diagnostics {
        if diagnostic.function.as_ref().is_some_and(|name| names.contains(name)) {
            diagnostic.severity = Severity::Note;
        }
    }
}
