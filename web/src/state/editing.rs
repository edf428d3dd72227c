//! Changes of the document's files, options and buffer. Each is saved, and none loses text.

use argscope_core::permalink::{Document, Side};
use argscope_core::{File, Request};
use argscope_web_engine::{Edit, FileRef, SideId, Subject};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::{Arrival, EditorAction, Notice, Pane, State};
use crate::keeper::Work;
use crate::settings::{self, Setting};
use crate::{document, examples};

/// Above this many bytes, saving and reading wait for a pause in typing.
const LONG_DOCUMENT: usize = 200_000;
const TYPING_PAUSE_MS: u32 = 400;

impl State {
    /// Takes what an editor reports.
    pub fn edit_text(self, file: FileRef, edits: &[Edit], replaces_all: bool) {
        if replaces_all {
            self.branch();
            self.expect(Arrival::Pasted);
        }
        let subject = self.drawing.read_untracked().as_ref().map(|drawing| drawing.subject.clone());
        let is_settled = !replaces_all && !self.is_busy.get_untracked();
        self.work.update(|work| {
            // A launch stays on show while it is being mended, even if it was shown for being wrong.
            if let Some(Subject::Launch(index)) = subject.filter(|_| is_settled) {
                work.document.launch = Some(index);
            }
            if replaces_all && file.index == 0 {
                forget_old_text(&mut work.document, file.side);
            }
            document::edit_text(&mut work.document, file, edits);
        });
        self.inputs_changed();

        let is_long = self.peek(document::length) > LONG_DOCUMENT;
        if is_long && self.session(|session| session.keeper.is_writable()) {
            let pause = Timeout::new(TYPING_PAUSE_MS, move || self.finish_typing());
            self.session(|session| session.typing_pause = Some(pause));
        } else {
            self.save(true);
            self.request_view();
        }
    }

    /// Does at once what waits for a pause in typing.
    pub fn finish_typing(self) {
        if self.session(|session| session.typing_pause.take()).is_some() {
            self.save(true);
            self.request_view();
        }
    }

    pub fn edit_options(self, change: impl FnOnce(&mut Document)) {
        self.work.update(|work| change(&mut work.document));
        self.inputs_changed();
        self.save(false);
        self.request_view();
    }

    pub fn add_setting(self, setting: Setting, side: SideId, value: &str) {
        self.edit_options(|document| setting.add(document, side, value));
    }

    pub fn remove_setting(self, setting: Setting, side: SideId, value: &str) {
        self.edit_options(|document| setting.remove(document, side, value));
    }

    /// For a change of files that loses no text.
    pub fn edit_files(self, change: impl FnOnce(&mut Document)) {
        self.work.update(|work| {
            change(&mut work.document);
            document::normalize_line_ends(&mut work.document);
        });
        self.file_changes.update(|changes| *changes += 1);
        self.session(|session| session.arrival = Some(Arrival::Pasted));
        self.inputs_changed();
        self.save(true);
        self.request_view();
    }

    /// Puts the side's file of this name in the editor, or else a blank one to paste into.
    pub fn open_tab(self, side: SideId, name: &str) {
        self.pane.set(Pane::Source);
        self.edit_files(|document| {
            let side = document::side_mut(document, document::holder(document, side));
            if !document::file_names(side).iter().any(|existing| existing == name) {
                document::add_file(side, File::new(name, ""));
            }
            side.open_file = Some(name.to_owned());
        });
    }

    /// For a change of files that loses text. `loss` says what, and the notice offers it back.
    pub fn discard_files(self, loss: String, change: impl FnOnce(&mut Document)) {
        self.branch();
        self.edit_files(change);
        self.notice.set(Some(Notice { text: loss, offers_undo: true }));
    }

    /// Gives side B these files in place of its own.
    pub fn compare_with(self, side: Side) {
        let had_text = self
            .work
            .with_untracked(|work| work.document.other.iter().chain(&work.set_aside).any(document::has_text));
        let change = |document: &mut Document| {
            document.other = Some(side);
            document.shares_text = false;
        };
        if had_text {
            // What is still being typed is saved first, with all that Back returns to.
            self.finish_typing();
            self.work.update(|work| work.set_aside = None);
            self.discard_files("Side B was replaced.".to_owned(), change);
        } else {
            self.edit_files(change);
        }
    }

    pub fn toggle_comparison(self) {
        self.change_side_b(|Work { document, set_aside }| {
            if let Some(other) = document.other.take() {
                *set_aside = Some(other).filter(document::has_text).or(set_aside.take());
                document.shares_text = false;
            } else if let Some(other) = set_aside.take() {
                document.other = Some(other);
            } else {
                let mut twin = Request::default();
                twin.options = document.main.request.options.clone();
                document.other = Some(Side::new(twin, None));
                document.shares_text = true;
            }
        });
    }

    pub fn toggle_same_text(self) {
        self.change_side_b(|Work { document, set_aside }| {
            let Some(other) = &mut document.other else { return };
            document.shares_text = !document.shares_text;
            if document.shares_text {
                *set_aside = Some(document::take_files(other)).filter(document::has_text);
                settings::share_text_settings(document);
            } else if let Some(earlier) = set_aside.take() {
                *other = earlier;
            } else {
                other.request.options.lang = None;
            }
        });
    }

    fn change_side_b(self, change: impl FnOnce(&mut Work)) {
        self.work.update(change);
        self.file_changes.update(|changes| *changes += 1);
        self.inputs_changed();
        // The address cannot hold what is set aside.
        self.save(self.work.with_untracked(|work| work.set_aside.is_some()));
        self.request_view();
    }

    pub fn set_buffer(self, dump: String) {
        self.work.update(|work| work.document.buffer = dump);
        self.notice.set(None);
        self.save(true);
        self.request_view();
    }

    /// Applies advice through the editor, so that it can be undone. Advice on an older text is ignored.
    pub fn apply(self, file: FileRef, edits: Vec<Edit>) {
        let is_current = self.session(|session| session.problems_version.take() == Some(session.version));
        if is_current {
            self.command(file, EditorAction::Edit(edits));
        }
    }

    /// The same for the fix of a launch, which comes with the drawing.
    pub fn apply_fix(self, file: FileRef, edits: Vec<Edit>) {
        if self.session(|session| session.drawing_version.take() == Some(session.version)) {
            self.command(file, EditorAction::Edit(edits));
        }
    }

    pub(super) fn inputs_changed(self) {
        self.session(|session| {
            session.version += 1;
            session.follow_up = None;
        });
        self.is_busy.set(true);
        self.clear_focus();
        self.notice.maybe_update(|notice| notice.take().is_some());
    }

    pub(super) fn clear_focus(self) {
        for focus in [self.pinned, self.hovered] {
            focus.maybe_update(|focus| focus.take().is_some());
        }
    }

    pub(super) fn save(self, has_new_text: bool) {
        let saving = self.session(|session| session.keeper.save(&self.work.read_untracked(), has_new_text));
        let Some(saving) = saving else { return };
        spawn_local(async move {
            let has_failed = JsFuture::from(saving).await.is_err();
            if self.is_unsaved.get_untracked() != has_failed {
                self.is_unsaved.set(has_failed);
            }
        });
    }

    pub(super) fn update_address(self) {
        self.session(|session| self.peek(|document| session.keeper.update_address(document)));
    }
}

/// What named the old text or its parameters says nothing about a new one, and nor does an example's set-up.
fn forget_old_text(document: &mut Document, side: SideId) {
    if let Some(example) = examples::behind(document).filter(|_| side == SideId::A) {
        for setting in Setting::ALL {
            for value in setting.values(&example.main.request.options) {
                setting.remove(document, side, &value);
            }
        }
        if document.buffer == example.buffer {
            document.buffer.clear();
        }
        document.main.request.files.retain(|file| !example.main.request.files.contains(file));
    }
    for setting in [Setting::Instantiate, Setting::Unused, Setting::Out] {
        setting.clear(document, side);
    }
    document.launch = None;
    if let Some(other) = &mut document.other {
        other.function = None;
    }
    let side = document::side_mut(document, side);
    side.request.name.clear();
    side.function = None;
    side.function_file = None;
}
