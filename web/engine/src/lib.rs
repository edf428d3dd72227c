//! The page's engine: it keeps the analysis of the last inputs, and answers questions about it.
//!
//! It touches no DOM, and runs in wasm instances of its own. It is built twice: lean inside the page's module,
//! and with the `full` feature as a module that is fetched on demand. Each module imports only from those above it.

mod builds;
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
use argscope_core::{File, Kind, Language, Request};

use builds::NeedsFullBuild;
pub use messages::*;
use scene::Scene;
use side::{Side, Unit};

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
    /// Side A's launches, if it may have any. A comparison does not look for them.
    check: Option<Check>,
    viewport: Viewport,
}

impl Engine {
    pub fn answer(&mut self, question: Question) -> Answer {
        self.try_answer(question).unwrap_or(Answer::NeedsFullBuild)
    }

    fn try_answer(&mut self, question: Question) -> Result<Answer, NeedsFullBuild> {
        if question.is_about_last_inputs() && self.sides.is_empty() {
            return Ok(Answer::NeedsInputs);
        }
        Ok(match question {
            Question::View(inputs, viewport) => {
                if let Some(inputs) = inputs {
                    self.load(*inputs)?;
                }
                self.viewport = *viewport;
                Answer::View(Box::new(drawing::view(&self.scene()?)?))
            }
            Question::Problems => {
                self.advise()?;
                Answer::Problems(problems::problems(&self.scene()?))
            }
            Question::Export(what) => {
                builds::require_full()?;
                self.advise()?;
                let text = export::export(&self.scene()?, what);
                Answer::Text(text.ok_or_else(|| "there is nothing of that kind to export".to_owned()))
            }
            Question::ReadBinary(bytes) => {
                builds::require_full()?;
                Answer::Text(argscope_core::read_binary(&bytes))
            }
            Question::Arrange(files) => Answer::Arranged(arrange(files)?),
        })
    }

    fn scene(&self) -> Result<Scene<'_>, NeedsFullBuild> {
        Scene::new(&self.sides, self.check.as_ref(), &self.viewport)
    }

    fn load(&mut self, inputs: Inputs) -> Result<(), NeedsFullBuild> {
        let Inputs { main, other, shares_text } = inputs;
        let mut earlier = std::mem::take(&mut self.sides).into_iter();
        let Some(mut other) = other else {
            let mut side = Side::new(SideId::A, main);
            self.check = side.check()?;
            side.read(earlier.next())?;
            self.sides = vec![side];
            return Ok(());
        };
        builds::require_full()?;
        if shares_text {
            let options = other.options;
            other = main.clone();
            other.options = options;
        }
        let holder_of_b = if shares_text { SideId::A } else { SideId::B };
        let mut sides = [Side::new(SideId::A, main), Side::new(holder_of_b, other)];
        Side::read_pair(&mut sides, [earlier.next(), earlier.next()]);
        self.check = None;
        self.sides = sides.into();
        Ok(())
    }

    /// Only the units on show get advice.
    fn advise(&mut self) -> Result<(), NeedsFullBuild> {
        let shown_units = self.scene()?.shown_units();
        for (side, unit) in self.sides.iter_mut().zip(shown_units) {
            side.advise(unit);
        }
        Ok(())
    }
}

/// Files with launches or with instructions stay together. Otherwise, what describes kernels a second time goes to
/// side B: their binary, or their host's prototypes.
fn arrange(files: Vec<File>) -> Result<Vec<SideId>, NeedsFullBuild> {
    let mut request = Request::default();
    request.files = files;
    let mut side = Side::new(SideId::A, request);
    side.read(None)?;

    let mut sides = vec![SideId::A; side.files.len()];
    let is_kernel_source = |unit: &Unit| {
        let has_kernel = unit.report.functions.iter().any(|function| function.kind == Kind::Kernel);
        has_kernel && !is_second_description(unit.report.language)
    };
    let has_source_alone =
        side.units.iter().any(is_kernel_source) && functions::first_with_code(&side).is_none();
    if has_source_alone && side.check()?.is_none_or(|check| check.launches.is_empty()) {
        for unit in &side.units {
            let describes_something = !unit.report.functions.is_empty() || !unit.report.records.is_empty();
            if describes_something && is_second_description(unit.report.language) {
                sides[unit.file] = SideId::B;
            }
        }
    }
    // The request's own text is blank, and is none of the files.
    Ok(sides.split_off(1))
}

fn is_second_description(language: Language) -> bool {
    matches!(
        language,
        Language::Ptx | Language::Metadata | Language::Layout | Language::Rust | Language::Python
    )
}
