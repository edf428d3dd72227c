//! The page's engine: it keeps the analysis of the last inputs, and answers questions about it. The document and
//! the examples that the interface edits are here too, since they need no browser either.
//!
//! It touches no DOM, and runs in wasm instances of its own. The build splits it into parts at the functions that are
//! never inlined, which `xtask/src/site/parts.rs` names. Each module imports only from those above it.

mod messages;
mod utf16;
mod wording;

mod checkout;
mod folder;

mod project;

mod side;

mod functions;
mod launches;
mod trial;

mod comparison;
mod cursor;

mod scene;

mod drawing;
mod export;
mod extract;
mod problems;

pub mod document;

pub mod examples;

use argscope_core::{File, Kind, Language, Request, compare};

pub use messages::*;
use scene::Scene;
use side::{Progress, Side, Unit};

pub struct Engine {
    /// Side A, then side B if there is one.
    sides: Vec<Side>,
    viewport: Viewport,
    progress: Progress,
}

impl Default for Engine {
    fn default() -> Self {
        Self::with_progress(|_, _| ())
    }
}

impl Engine {
    /// `progress` is told how many files of a step are done, and how many it has.
    pub fn with_progress(progress: Progress) -> Self {
        Self { sides: Vec::new(), viewport: Viewport::default(), progress }
    }

    /// A [`Question`] in and an [`Answer`] out, both in postcard's format.
    pub fn exchange(&mut self, question: &[u8]) -> Vec<u8> {
        let question = postcard::from_bytes(question).expect("the page and its engine are of one release");
        postcard::to_allocvec(&self.answer(question)).expect("every answer can be encoded")
    }

    pub fn answer(&mut self, question: Question) -> Answer {
        if question.is_about_last_inputs() && self.sides.is_empty() {
            return Answer::NeedsInputs;
        }
        match question {
            Question::View(inputs, viewport) => {
                if let Some(inputs) = inputs {
                    self.load(*inputs);
                }
                self.viewport = *viewport;
                Answer::View(Box::new(drawing::view(&self.scene())))
            }
            Question::Problems => {
                self.advise();
                Answer::Problems(problems::problems(&self.scene()))
            }
            Question::Export(what) => {
                self.advise();
                let text = export::export(&self.scene(), what);
                Answer::Text(text.ok_or_else(|| "there is nothing of that kind to export".to_owned()))
            }
            Question::Extract => Answer::Extract(extract::launch_on_show(&self.scene())),
            Question::Try(trial) => Answer::Refusal(trial::refusal(&self.sides, &trial)),
            Question::ReadBinary(bytes) => Answer::Text(read_binary(&bytes)),
            Question::Arrange(files) => Answer::Arranged(arrange(files, self.progress)),
            Question::Select(level) => Answer::Selected(folder::select(&level)),
        }
    }

    fn scene(&self) -> Scene<'_> {
        Scene::new(&self.sides, &self.viewport)
    }

    fn load(&mut self, inputs: Inputs) {
        let Inputs { main, other, shares_text } = inputs;
        let mut earlier = std::mem::take(&mut self.sides).into_iter();
        let Some(mut other) = other else {
            let mut side = Side::new(SideId::A, main, self.progress);
            side.read(earlier.next());
            side.find_launches();
            self.sides = vec![side];
            return;
        };
        if shares_text {
            let options = other.options;
            other = main.clone();
            other.options = options;
        }
        let holder_of_b = if shares_text { SideId::A } else { SideId::B };
        let mut sides =
            [Side::new(SideId::A, main, self.progress), Side::new(holder_of_b, other, self.progress)];
        Side::read_pair(&mut sides, [earlier.next(), earlier.next()]);
        for side in &mut sides {
            side.check = side.launches_of(&side.files);
        }
        self.sides = sides.into();
    }

    /// Only the units on show get advice.
    fn advise(&mut self) {
        let shown_units = self.scene().shown_units();
        for (side, unit) in self.sides.iter_mut().zip(shown_units) {
            side.advise(unit);
        }
    }
}

#[inline(never)]
fn read_binary(bytes: &[u8]) -> Result<String, String> {
    Ok(argscope_core::read_binary(bytes)?)
}

/// Files with launches or with instructions stay together. Otherwise, what describes kernels a second time goes to
/// side B: their binary, or their host's prototypes.
#[inline(never)]
fn arrange(files: Vec<File>, progress: Progress) -> Vec<SideId> {
    let mut request = Request::default();
    request.files = files;
    let mut side = Side::new(SideId::A, request, progress);
    side.read(None);

    let mut sides = vec![SideId::A; side.files.len()];
    let (sources, others): (Vec<&Unit>, Vec<&Unit>) = side.units.iter().partition(|unit| {
        let has_kernel = unit.report.functions.iter().any(|function| function.kind == Kind::Kernel);
        has_kernel && !is_second_description(unit.report.language)
    });
    let describes_a_kernel = |unit: &&Unit| {
        let describes_something = !unit.report.functions.is_empty() || !unit.report.records.is_empty();
        if is_second_description(unit.report.language) {
            return describes_something;
        }
        sources.iter().any(|source| declares_kernel_of(&side, unit, source))
    };
    let second: Vec<&Unit> = others.into_iter().filter(describes_a_kernel).collect();
    let can_compare =
        !second.is_empty() && !sources.is_empty() && functions::first_with_code(&side).is_none();
    if can_compare && side.launches_of(&side.files).is_none_or(|check| check.launches.is_empty()) {
        for unit in second {
            sides[unit.file] = SideId::B;
        }
    }
    // The request's own text is blank, and is none of the files.
    sides.split_off(1)
}

/// Whether a file of C or C++ has a launcher's prototype for one of the source's kernels.
fn declares_kernel_of(side: &Side, host: &Unit, source: &Unit) -> bool {
    let mut kernels = source.report.functions.iter().filter(|function| function.kind == Kind::Kernel);
    let text = &side.files[host.file].text;
    let Some(kernel) = kernels.find(|kernel| text.contains(&kernel.name)) else { return false };
    let [left, right] =
        compare::analyze_pair([&side.request(source.file), &side.request(host.file)], &|_, _| None);
    left.function(&kernel.name).is_some() && right.function(&kernel.name).is_some()
}

fn is_second_description(language: Language) -> bool {
    matches!(
        language,
        Language::Ptx | Language::Metadata | Language::Layout | Language::Rust | Language::Python
    )
}
