//! Changes of what is on show: the function or launch, the file, the tab and the folds.

use argscope_core::permalink::{Document, Pin};
use argscope_core::query::Link;
use argscope_web_engine::{FileRef, Focus, FunctionEntry, Panel, Point, SideId, Spot};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use super::{Arrival, EditorAction, EditorCommand, Pane, State};
use crate::document;

/// Only the last few folds stay open, which bounds the size of the page.
const MAX_OPENED_FOLDS: usize = 3;
/// A cursor that is passing through chooses nothing.
const CURSOR_PAUSE_MS: u32 = 150;

impl State {
    /// For the choices that a link keeps, but that need nothing to be read again.
    fn look(self, change: impl FnOnce(&mut Document)) {
        self.work.update(|work| change(&mut work.document));
        self.save(false);
        self.request_view();
    }

    /// On side B, the function is paired with side A's.
    pub fn choose_function(self, side: SideId, function: Option<&FunctionEntry>) {
        self.choose(side, function, false);
    }

    /// On side B, the function is shown by itself.
    pub fn choose_alone(self, side: SideId, function: &FunctionEntry) {
        self.choose(side, Some(function), side == SideId::B);
    }

    fn choose(self, side: SideId, function: Option<&FunctionEntry>, is_alone: bool) {
        self.expect(Arrival::Chosen);
        self.clear_focus();
        self.look(|document| {
            // A partner that was chosen by hand was chosen for another function.
            if let Some(other) = &mut document.other {
                other.function = None;
                other.function_file = None;
                other.is_alone = is_alone;
            }
            document.launch = None;
            let side = document::side_mut(document, side);
            side.function = function.map(|function| function.name.clone());
            side.function_file = function.and_then(|function| function.file.clone());
        });
    }

    pub fn choose_launch(self, index: usize) {
        self.expect(Arrival::Chosen);
        self.clear_focus();
        self.look(|document| {
            document.launch = Some(index);
            document.main.function = None;
            document.main.function_file = None;
        });
    }

    pub fn move_cursor(self, cursor: Point) {
        let follow = move || {
            // In a long text, the view waits for the pause in typing.
            let is_typing = self.session(|session| {
                session.cursor = Some(cursor);
                session.typing_pause.is_some()
            });
            if !is_typing {
                self.request_view();
            }
        };
        self.session(|session| session.cursor_pause = Some(Timeout::new(CURSOR_PAUSE_MS, follow)));
    }

    pub fn pin(self, focus: Option<Focus>) {
        if *self.pinned.read_untracked() == focus {
            return;
        }
        self.work.update(|work| {
            work.document.pinned = focus.as_ref().map(|focus| Pin::new(focus.link, focus.subject.clone()))
        });
        self.pinned.set(focus);
        self.save(false);
        self.update_address();
    }

    pub fn choose_panel(self, panel: &Panel) {
        self.look(|document| document.tab = panel.name());
    }

    pub fn choose_file(self, file: FileRef) {
        if self.peek(|document| document::open_index(document::side(document, file.side))) != file.index {
            self.look(|document| {
                document::set_open_index(document::side_mut(document, file.side), file.index)
            });
        }
    }

    pub fn search(self, side: SideId, text: String) {
        self.searches.update(|searches| searches[side as usize] = text);
        self.request_view();
    }

    pub fn open_fold(self, link: Link) {
        self.session(|session| {
            session.opened_folds.insert(0, link);
            session.opened_folds.truncate(MAX_OPENED_FOLDS);
        });
        self.request_view();
    }

    /// Puts the cursor there.
    pub fn go_to(self, spot: Spot) {
        self.command(spot.file, EditorAction::Reveal { offset: spot.from, takes_focus: true });
    }

    pub(super) fn command(self, file: FileRef, action: EditorAction) {
        self.pane.set(Pane::Source);
        let kernel_spot = self.drawing.read_untracked().as_ref().and_then(|drawing| drawing.kernel_spot);
        let is_in_kernel_editor = kernel_spot.is_some_and(|spot| spot.file == file);
        if !is_in_kernel_editor {
            self.choose_file(file);
        }
        self.editor_commands.update(|commands| commands.push(EditorCommand { file, action }));
    }
}
