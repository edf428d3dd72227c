//! Decides what is on show. The view, the problems and the exports all start from here, so they agree.

use argscope_core::check::{self, Check, Launch, LaunchVerdict};
use argscope_core::query::{self, Diagram, LaneKind, Overlay};
use argscope_core::{Function, Kind, Language, Report, decode};

use crate::comparison::{self, Compared};
use crate::functions::{self, Found};
use crate::messages::{Callout, SideId, Tone, Viewport};
use crate::side::{Side, Unit};
use crate::{cursor, launches};

pub struct Scene<'a> {
    /// Side A, then side B if there is one.
    pub sides: &'a [Side],
    /// Side A's launches. A comparison lists none.
    pub check: Option<&'a Check>,
    pub viewport: &'a Viewport,
    pub shown: Shown<'a>,
    /// What is on show is at the cursor.
    pub follows_cursor: bool,
}

pub enum Shown<'a> {
    Nothing,
    Function(Found<'a>),
    Comparison(Box<Compared<'a>>),
    /// A function of side B that has no partner.
    OnlyOnB(Found<'a>),
    Launch {
        index: usize,
        launch: &'a Launch,
    },
}

/// A function that code can be listed or written for.
#[derive(Clone)]
pub struct Owner<'a> {
    pub side: SideId,
    pub report: &'a Report,
    pub function: &'a Function,
    /// Which it is, where two are on show.
    pub description: Option<String>,
}

impl<'a> Owner<'a> {
    fn of(side: SideId, found: Found<'a>, description: Option<String>) -> Self {
        Self { side, report: &found.unit.report, function: found.function, description }
    }
}

impl<'a> Scene<'a> {
    /// There is at least one side.
    pub fn new(sides: &'a [Side], viewport: &'a Viewport) -> Self {
        let side_a = &sides[0];
        let at_cursor = function_at_cursor(side_a, viewport);
        if let [_, side_b] = sides {
            let chooser = &viewport.choosers[1];
            let alone = if chooser.is_alone { functions::chosen(side_b, chooser) } else { None };
            // A partner that was chosen by hand was chosen for one function, which therefore stays.
            let at_cursor = if chooser.function.is_none() { at_cursor } else { None };
            let shown = match alone {
                Some(found) => Shown::OnlyOnB(found),
                None => comparison::compare([side_a, side_b], &viewport.choosers, at_cursor)
                    .map_or(Shown::Nothing, |compared| Shown::Comparison(Box::new(compared))),
            };
            return Self { sides, check: None, viewport, shown, follows_cursor: at_cursor.is_some() };
        }
        let check = side_a.check.as_ref();
        let launches = check.map_or(&[][..], |check| &check.launches);
        let chosen = choose(side_a, launches, viewport);
        let launch_at_cursor = viewport.cursor.and_then(|point| cursor::launch_at(side_a, launches, point));
        let followed = match (launch_at_cursor, &chosen) {
            (Some(index), _) => Some(Shown::Launch { index, launch: &launches[index] }),
            // Whoever types in a kernel while a launch is on show is mending that launch.
            (None, Shown::Launch { .. }) => None,
            (None, _) => at_cursor.map(Shown::Function),
        };
        Self { sides, check, viewport, follows_cursor: followed.is_some(), shown: followed.unwrap_or(chosen) }
    }

    pub fn function(&self, side: SideId) -> Option<Found<'a>> {
        match (&self.shown, side) {
            (Shown::Function(found), SideId::A) | (Shown::OnlyOnB(found), SideId::B) => Some(*found),
            (Shown::Comparison(compared), SideId::A) => Some(compared.left),
            (Shown::Comparison(compared), SideId::B) => compared.right,
            _ => None,
        }
    }

    /// The unit of the side's function on show, or else its first.
    pub fn unit(&self, side: SideId) -> &'a Unit {
        self.function(side).map_or(&self.sides[side as usize].units[0], |found| found.unit)
    }

    pub fn side_ids(&self) -> impl Iterator<Item = SideId> {
        [SideId::A, SideId::B].into_iter().take(self.sides.len())
    }

    /// For each side, the position of its unit on show.
    pub fn shown_units(&self) -> Vec<usize> {
        self.side_ids().map(|side| self.sides[side as usize].position(self.unit(side))).collect()
    }

    /// What a buffer is packed for and decoded by: the kernel, never its launcher.
    pub fn kernel(&self) -> Option<Owner<'a>> {
        match &self.shown {
            Shown::Nothing => None,
            Shown::Function(found) => Some(Owner::of(SideId::A, *found, None)),
            Shown::OnlyOnB(found) => Some(Owner::of(SideId::B, *found, Some("side B".to_owned()))),
            Shown::Comparison(compared) => {
                let (side, found) = compared.kernel_side();
                Some(Owner::of(side, found, Some(compared.describe(side))))
            }
            Shown::Launch { launch, .. } => {
                let (report, function) = launch.shown_kernel()?;
                Some(Owner {
                    side: SideId::A,
                    report,
                    function,
                    description: Some(format!("the kernel, `{}`", function.name)),
                })
            }
        }
    }

    /// A kernel of compiled code, with the names and types that a source of the document has for it.
    pub fn described(&self, kernel: &Owner<'a>) -> Option<Function> {
        let is_compiled = |report: &Report| {
            matches!(report.language, Language::Layout | Language::Ptx | Language::Metadata)
        };
        let is_source =
            |report: &&Report| matches!(report.language, Language::Cuda | Language::Hip | Language::OpenCl);
        if !is_compiled(kernel.report) {
            return None;
        }
        let reports = self.sides.iter().flat_map(|side| &side.units).map(|unit| &unit.report);
        reports.filter(is_source).find_map(|source| source.describe(kernel.function))
    }

    /// What instructions are listed for: the kernel, or in a comparison whichever side has any.
    pub fn listed(&self) -> Option<Owner<'a>> {
        let kernel = self.kernel()?;
        let Shown::Comparison(compared) = &self.shown else { return Some(kernel) };
        let sides = self
            .side_ids()
            .filter_map(|side| Some(Owner::of(side, self.function(side)?, Some(compared.describe(side)))));
        let with_listing =
            [kernel.clone()].into_iter().chain(sides).find(|owner| owner.function.signature.is_some());
        Some(with_listing.unwrap_or(kernel))
    }

    /// The bytes of the dump, if there is one.
    pub fn buffer(&self) -> Option<Result<Vec<u8>, String>> {
        let dump = &self.viewport.buffer;
        (!dump.trim().is_empty()).then(|| decode::parse_dump(dump).map_err(String::from))
    }

    pub fn diagram(&self) -> Option<Diagram> {
        match self.shown {
            Shown::Function(found) if self.viewport.buffer.trim().is_empty() => {
                Some(self.diagram_of(found, None))
            }
            Shown::Nothing => None,
            _ => self.layered_diagram(),
        }
    }

    /// With a buffer's values, another side or a launch laid over a function.
    #[inline(never)]
    fn layered_diagram(&self) -> Option<Diagram> {
        let opened = &self.viewport.opened_folds;
        let buffer = self.buffer().and_then(Result::ok);
        let (mut overlay, kernel_lanes) = match &self.shown {
            Shown::Nothing => return None,
            Shown::Function(found) | Shown::OnlyOnB(found) => {
                return Some(self.diagram_of(*found, buffer.as_deref()));
            }
            Shown::Comparison(compared) => {
                let Some(overlay) = compared.diagram(opened) else {
                    return Some(self.diagram_of(compared.left, buffer.as_deref()));
                };
                let is_left = compared.kernel_side().0 == SideId::A;
                (overlay, if is_left { LaneKind::Left } else { LaneKind::Right })
            }
            Shown::Launch { index, launch } => {
                let overlay = check::diagram(self.check?, *index, opened).unwrap_or_else(|| {
                    let mut blank = Diagram::default();
                    blank.title = launches::kernel_name(launch).to_owned();
                    blank
                });
                (overlay, LaneKind::Read)
            }
        };
        let kernel = self.kernel().filter(|kernel| kernel.function.kind != Kind::Device);
        if let (Some(kernel), Some(buffer)) = (kernel, buffer) {
            query::add_values(&mut overlay, kernel_lanes, kernel.report, kernel.function, &buffer);
        }
        Some(overlay)
    }

    fn diagram_of(&self, found: Found<'_>, buffer: Option<&[u8]>) -> Diagram {
        let mut overlay = Overlay::default();
        overlay.opened = &self.viewport.opened_folds;
        if found.function.kind != Kind::Device {
            overlay.buffer = buffer;
        }
        query::diagram(&found.unit.report, found.function, overlay)
    }

    /// The verdict of a comparison or a launch, with its reasons. It is green only if it holds for the whole document.
    #[inline(never)]
    pub fn verdict(&self) -> Vec<Callout> {
        let mut callouts = match &self.shown {
            Shown::Nothing | Shown::Function(_) => return Vec::new(),
            Shown::OnlyOnB(found) => {
                let sentence = format!("Nothing on side A goes with `{}`.", found.function.name);
                vec![Callout::new(Tone::Warning, "Only on side B", sentence)]
            }
            Shown::Comparison(compared) => compared.callouts(),
            Shown::Launch { launch, .. } => launches::callouts(&self.sides[0], launch),
        };
        let doubts = self.doubts_of_launches();
        if let Some(green) =
            callouts.iter_mut().find(|callout| callout.tone == Tone::Good && !doubts.is_empty())
        {
            green.tone = Tone::Note;
            callouts.extend(doubts);
        }
        callouts
    }

    fn doubts_of_launches(&self) -> Vec<Callout> {
        let titles: &[&str] = match self.sides {
            [_] => &["Not all launches match"],
            _ => &["Not all launches of side A match", "Not all launches of side B match"],
        };
        self.sides
            .iter()
            .zip(titles)
            .filter_map(|(side, title)| launches::doubts(side.check.as_ref()?, title))
            .collect()
    }

    /// The verdict of every pair and every launch in the document, one to a line.
    pub fn all_verdicts(&self) -> Vec<String> {
        let mut lines = match &self.shown {
            Shown::Comparison(compared) => compared.lines(self.sides),
            Shown::OnlyOnB(_) => {
                let compared =
                    comparison::compare([&self.sides[0], &self.sides[1]], &self.viewport.choosers, None);
                compared.map(|compared| compared.lines(self.sides)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        for side in self.sides {
            lines.extend(side.check.iter().flat_map(|check| launches::lines(side, check)));
        }
        lines
    }

    pub fn assumptions(&self) -> Option<Callout> {
        let clauses = match &self.shown {
            Shown::Nothing => &[],
            Shown::Function(found) | Shown::OnlyOnB(found) => &found.function.assumptions[..],
            Shown::Comparison(compared) => compared.assumptions(),
            Shown::Launch { launch, .. } => &launch.assumptions[..],
        };
        let sentences: Vec<String> =
            clauses.iter().map(|clause| format!("This assumes that {clause}.")).collect();
        let callout = Callout { sentences, ..Callout::new(Tone::Warning, "Assumed", "") };
        (!clauses.is_empty()).then_some(callout)
    }
}

/// Of several instances of one template, the chosen one stays.
fn function_at_cursor<'a>(side: &'a Side, viewport: &Viewport) -> Option<Found<'a>> {
    let there = cursor::functions_at(side, viewport.cursor?);
    let chosen = there.iter().find(|found| Some(found.key()) == viewport.choosers[0].function.as_deref());
    chosen.or(there.first()).copied()
}

/// What the user has chosen. Failing that, what most needs to be seen: a launch that is wrong, then the user's
/// own code, then a launch that can be drawn, then a kernel.
fn choose<'a>(side: &'a Side, launches: &'a [Launch], viewport: &Viewport) -> Shown<'a> {
    let launch_at = |index: usize| Some(Shown::Launch { index, launch: launches.get(index)? });
    let first_launch =
        |is_wanted: fn(&Launch) -> bool| launches.iter().position(is_wanted).and_then(launch_at);
    let chosen = match viewport.launch_point {
        Some(point) => cursor::launch_at(side, launches, point),
        None => viewport.launch,
    };
    chosen
        .and_then(launch_at)
        .or_else(|| functions::chosen(side, &viewport.choosers[0]).map(Shown::Function))
        .or_else(|| first_launch(|launch| launch.verdict == LaunchVerdict::Mismatch))
        .or_else(|| functions::first_with_code(side).map(Shown::Function))
        .or_else(|| first_launch(|launch| launch.shown_kernel().is_some()))
        .or_else(|| functions::first_kernel(side).map(Shown::Function))
        .or_else(|| launch_at(0))
        .or_else(|| functions::most_likely(side).map(Shown::Function))
        .unwrap_or(Shown::Nothing)
}
