//! The page's engine: it keeps the analysis of the last inputs, and answers questions about it.
//!
//! It touches no DOM, and runs in wasm instances of its own. It is built twice: lean inside the page's module,
//! and with the `full` feature as a module that is fetched on demand. Each module imports only from those above it.

mod messages;
mod utf16;

mod side;

mod functions;
mod launches;

mod comparison;

mod scene;

mod drawing;
mod export;
mod problems;

use std::cell::RefCell;

use argscope_core::check::Check;
use argscope_core::{File, Kind, Language, Request, compare};

pub use messages::*;
use scene::Scene;
use side::Side;
pub use side::is_header;

const IS_FULL_BUILD: bool = cfg!(feature = "full");

/// The wasm modules' entry point: a [`Question`] in and an [`Answer`] out, both in postcard's format.
pub fn answer(question: &[u8]) -> Result<Vec<u8>, String> {
    thread_local!(static ENGINE: RefCell<Engine> = RefCell::default());
    let question = postcard::from_bytes(question).map_err(|error| error.to_string())?;
    let answer = ENGINE.with_borrow_mut(|engine| engine.answer(question));
    postcard::to_allocvec(&answer).map_err(|error| error.to_string())
}

#[derive(Default)]
pub struct Engine {
    /// Side A, then side B if there is one.
    sides: Vec<Side>,
    /// Side A's launches. A comparison does not look for any.
    check: Option<Check>,
    viewport: Viewport,
}

impl Engine {
    pub fn answer(&mut self, question: Question) -> Answer {
        match question {
            Question::View(inputs, viewport) => {
                if let Some(inputs) = inputs {
                    self.load(*inputs);
                }
                if self.sides.iter().any(lacks_reader) {
                    return Answer::NeedsFullBuild;
                }
                self.viewport = *viewport;
                Answer::View(Box::new(self.scene().map(|scene| drawing::view(&scene)).unwrap_or_default()))
            }
            Question::Problems => {
                self.advise();
                Answer::Problems(self.scene().map(|scene| problems::problems(&scene)).unwrap_or_default())
            }
            Question::Export(what) => {
                self.advise();
                let text = self.scene().and_then(|scene| export::export(&scene, what));
                Answer::Text(text.ok_or_else(|| "there is nothing of that kind to export".to_owned()))
            }
            Question::ReadBinary(_) if !IS_FULL_BUILD => Answer::NeedsFullBuild,
            Question::ReadBinary(bytes) => Answer::Text(argscope_core::read_binary(&bytes)),
            Question::Arrange(files) => arrange(files),
        }
    }

    fn scene(&self) -> Option<Scene<'_>> {
        Scene::new(&self.sides, self.check.as_ref(), &self.viewport)
    }

    fn load(&mut self, inputs: Inputs) {
        let Inputs { main, other, shares_text } = inputs;
        let mut earlier = std::mem::take(&mut self.sides).into_iter();
        let Some(mut other) = other else {
            let mut side = Side::new(SideId::A, main);
            side.read(earlier.next(), None);
            self.check = Some(side.check());
            self.sides = vec![side];
            return;
        };
        if shares_text {
            let options = other.options;
            other = main.clone();
            other.options = options;
        }
        let [report_a, report_b] = compare::analyze_pair([&main, &other], &|_, _| None);
        let mut side_a = Side::new(SideId::A, main);
        let mut side_b = Side::new(if shares_text { SideId::A } else { SideId::B }, other);
        side_a.read(earlier.next(), Some(report_a));
        side_b.read(earlier.next(), Some(report_b));
        self.check = None;
        self.sides = vec![side_a, side_b];
    }

    /// Only the units on show get advice.
    fn advise(&mut self) {
        let shown_units = self.scene().map(|scene| scene.shown_units()).unwrap_or_default();
        for (side, file) in self.sides.iter_mut().zip(shown_units) {
            side.advise(file);
        }
    }
}

fn lacks_reader(side: &Side) -> bool {
    !IS_FULL_BUILD
        && side.units.iter().any(|unit| matches!(unit.report.language, Language::Rust | Language::Python))
}

/// Files with launches stay together. Otherwise, what describes kernels a second time goes to side B: their
/// compiled form, or their host's prototypes.
fn arrange(files: Vec<File>) -> Answer {
    let mut request = Request::default();
    request.files = files;
    let mut side = Side::new(SideId::A, request);
    side.read(None, None);
    if lacks_reader(&side) {
        return Answer::NeedsFullBuild;
    }

    let mut sides = vec![SideId::A; side.files.len()];
    let is_kernel_source = |unit: &side::Unit| {
        let has_kernel = unit.report.functions.iter().any(|function| function.kind == Kind::Kernel);
        has_kernel && !is_second_description(unit.report.language)
    };
    if side.units.iter().any(is_kernel_source) && side.check().launches.is_empty() {
        for unit in &side.units {
            let describes_something = !unit.report.functions.is_empty() || !unit.report.records.is_empty();
            if describes_something && is_second_description(unit.report.language) {
                sides[unit.file] = SideId::B;
            }
        }
    }
    // The request's own text is blank, and is none of the files.
    Answer::Arranged(sides.split_off(1))
}

fn is_second_description(language: Language) -> bool {
    matches!(
        language,
        Language::Ptx | Language::Metadata | Language::Layout | Language::Rust | Language::Python
    )
}
