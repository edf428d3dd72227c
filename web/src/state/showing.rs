//! Puts the engine's view on the screen, or says that what is there is no longer the answer.

use argscope_core::permalink::{Document, Pin};
use argscope_web_engine::{Drawing, Focus, FunctionList, LaunchList, Problems, Spot, Subject, View};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use super::{Arrival, EditorAction, EditorCommand, Staleness, State, set_if_changed};
use crate::client::READING;
use crate::document;

/// An answer that comes sooner simply takes the place of the last.
const PATIENCE_MS: u32 = 250;
/// How long a syntax error may keep the last drawing in the place of another, or of none.
const HALF_TYPED_MS: u32 = 1200;

impl State {
    pub(super) fn begin_waiting(self) {
        set_if_changed(self.is_busy, true);
        self.session(|session| {
            session.half_typed_hold = None;
            session.patience.get_or_insert_with(|| {
                Timeout::new(PATIENCE_MS, move || self.mark_stale(Staleness::Waiting))
            });
        });
    }

    /// The drawing of an earlier text is dimmed. That of another document goes, with its verdicts.
    pub(super) fn mark_stale(self, staleness: Staleness) {
        set_if_changed(self.staleness, Some(staleness));
        if self.session(|session| matches!(session.arrival, Some(Arrival::Opened | Arrival::Pasted))) {
            self.drawing.set(None);
            self.launches.set(LaunchList::default());
            self.anchors.set(Vec::new());
            self.problems.set(Problems::default());
            self.sides
                .update(|sides| sides.iter_mut().for_each(|side| side.functions = FunctionList::default()));
        }
    }

    /// `version` is that of the inputs which the view is of.
    pub(super) fn receive(self, view: View, version: u32) {
        let (is_arrival, is_overtaken) = self.session(|session| {
            let is_overtaken = session.version != version || session.is_opening_files;
            // The wait for a later version goes on from when it began.
            if !is_overtaken {
                session.patience = None;
            }
            (session.arrival.is_some(), is_overtaken)
        });
        if !is_overtaken {
            set_if_changed(self.activity, READING.to_owned());
        }
        let identity = |drawing: &Option<Drawing>| {
            drawing.as_ref().map(|drawing| (drawing.subject.clone(), drawing.diagram.title.clone()))
        };
        let old = self.drawing.with_untracked(identity);
        let has_lost_subject = old.is_some() && old != identity(&view.drawing) && !view.follows_cursor;
        if is_arrival || !view.is_half_typed || !has_lost_subject {
            return self.show(view, version, is_overtaken);
        }
        set_if_changed(self.staleness, Some(Staleness::HalfTyped));
        self.sides.set(view.sides.clone());
        self.anchors.set(Vec::new());
        if !is_overtaken {
            let hold = Timeout::new(HALF_TYPED_MS, move || self.show(view, version, false));
            self.session(|session| session.half_typed_hold = Some(hold));
        }
    }

    fn show(self, view: View, version: u32, is_overtaken: bool) {
        if !is_overtaken {
            set_if_changed(self.staleness, None);
            self.keep_choice(&view);
        }
        let arrival = self.session(|session| {
            session.drawing_version = Some(version);
            session.arrival.take()
        });
        if let (Some(drawing), Some(arrival)) = (&view.drawing, arrival) {
            self.move_editors_to(drawing, arrival);
        }
        let pin = self.peek(|document| document.pinned.clone());
        set_if_changed(
            self.pinned,
            pin.zip(view.drawing.as_ref()).and_then(|(pin, drawing)| pinned_in(drawing, &pin)),
        );
        set_if_changed(self.sides, view.sides);
        set_if_changed(self.launches, view.launches);
        self.anchors.set(view.anchors);
        self.drawing.set(view.drawing);
    }

    /// What the cursor has led to is chosen from then on. So is the launch on show, which must stay while it is mended.
    fn keep_choice(self, view: &View) {
        let launch = view.drawing.as_ref().and_then(|drawing| match drawing.subject {
            Subject::Launch(index) => Some((index, drawing.spot)),
            Subject::Function(_) => None,
        });
        let had_launch = self.session(|session| {
            session.cursor = None;
            std::mem::replace(&mut session.launch_point, launch.and_then(|(_, spot)| spot).map(Spot::start))
                .is_some()
        });
        if !view.follows_cursor && !had_launch {
            return;
        }
        let function = if view.follows_cursor { view.sides[0].functions.selected.as_ref() } else { None };
        let choice = |document: &Document| {
            (document.launch, document.main.function.clone(), document.main.function_file.clone())
        };
        let chosen = (
            launch.map(|(index, _)| index),
            function.map(|entry| entry.name.clone()),
            function.and_then(|entry| entry.file.clone()),
        );
        if self.peek(choice) != chosen {
            self.work.update(|work| {
                (work.document.launch, work.document.main.function, work.document.main.function_file) = chosen
            });
            if self.session(|session| session.keeper.is_writable()) {
                self.save_soon();
            }
        }
    }

    fn move_editors_to(self, drawing: &Drawing, arrival: Arrival) {
        let is_launch = matches!(drawing.subject, Subject::Launch(_));
        let has_open_file = self.peek(|document| document.main.open_file.is_some());
        let changes_file = match arrival {
            Arrival::Pasted => return,
            Arrival::Opened => is_launch && !has_open_file,
            Arrival::Chosen => true,
        };
        if changes_file && let Some(Spot { file, .. }) = drawing.spot {
            self.work.update(|work| {
                document::set_open_index(document::side_mut(&mut work.document, file.side), file.index)
            });
        }
        // Where one file has both, the editor ends at the launch.
        let reveal = |spot: &Spot| EditorCommand {
            file: spot.file,
            action: EditorAction::Reveal { offset: spot.from, takes_focus: false },
        };
        self.editor_commands.set(drawing.kernel_spot.iter().chain(&drawing.spot).map(reveal).collect());
    }
}

fn pinned_in(drawing: &Drawing, pin: &Pin) -> Option<Focus> {
    let rows = drawing.diagram.sections.iter().flat_map(|section| &section.rows);
    let cells = rows.flat_map(|row| &row.lanes).flat_map(|lane| &lane.cells).map(Focus::of);
    let lines = drawing.code.listings.iter().flat_map(|listing| &listing.lines).filter_map(Focus::of_line);
    cells.chain(lines).find(|focus| focus.link == pin.link && focus.subject == pin.subject)
}
