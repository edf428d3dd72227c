//! Changes of the document's files, options and buffer. Each is saved, and none loses text.

use std::sync::Arc;

use argscope_core::permalink::{Document, Side};
use argscope_core::{File, Request};
use argscope_web_engine::{Answer, Edit, FileRef, Point, Question, SideId, Trial};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use super::{Arrival, Change, EditorAction, Offer, Pane, Replacement, State};
use crate::keeper::Work;
use crate::settings::{self, Setting};
use crate::{document, replacing};

/// Above this many bytes, saving and reading wait for a pause in typing.
const LONG_DOCUMENT: usize = 200_000;
const TYPING_PAUSE_MS: u32 = 400;

impl State {
    /// Takes what an editor reports.
    pub fn edit_text(self, cursor: Point, edits: &[Edit], change: Change) {
        let file = cursor.file;
        match change {
            Change::Edit => self.session(|session| {
                session.cursor = Some(cursor);
                session.cursor_pause = None;
                if let Some(point) = session.launch_point.as_mut().filter(|point| point.file == file) {
                    document::move_point(point, edits);
                }
            }),
            Change::Replace => self.prepare_replacement(file),
            Change::Restore => self.expect(Arrival::Pasted),
        }
        self.work.update(|work| document::edit_text(&mut work.document, file, edits));
        self.inputs_changed();
        if change == Change::Restore {
            return self.take_back_replacement(file);
        }

        if !self.session(|session| session.keeper.is_writable()) || change == Change::Replace {
            self.save(true);
        } else if self.peek(document::length) > LONG_DOCUMENT {
            let pause = Timeout::new(TYPING_PAUSE_MS, move || self.finish_typing());
            return self.session(|session| session.typing_pause = Some(pause));
        } else {
            self.save_soon();
        }
        self.request_view();
    }

    fn prepare_replacement(self, file: FileRef) {
        let before = self.peek(Document::clone);
        let left = replacing::is_whole_document(&before, file).then(|| self.recent_id());
        if left.is_some() {
            self.branch();
        } else if document::text(&before, file).is_some_and(|text| !text.trim().is_empty()) {
            self.leave_copy();
        }
        self.expect(Arrival::Pasted);
        self.work.update(|work| replacing::forget_old_text(&mut work.document, file));
        self.session(|session| session.replacements.push(Replacement { file, before, left }));
    }

    /// The editor has put the old text back.
    fn take_back_replacement(self, file: FileRef) {
        let replacement = self.session(|session| {
            let position = session.replacements.iter().rposition(|replacement| replacement.file == file)?;
            Some(session.replacements.remove(position))
        });
        if let Some(replacement) = &replacement {
            self.work.update(|work| replacing::restore(&mut work.document, &replacement.before, file));
        }
        match replacement {
            Some(Replacement { before, left: Some(left), .. })
                if self.peek(|now| replacing::has_same_content(now, &before)) =>
            {
                self.return_to(left);
            }
            _ => self.save(true),
        }
        self.request_view();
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

    /// For a value that was typed. The error is a sentence to show at its field.
    pub async fn enter_setting(self, setting: Setting, side: SideId, value: String) -> Result<(), String> {
        setting.check(&value)?;
        if setting.names_types() {
            let mut document = self.peek(Document::clone);
            setting.add(&mut document, side, &value);
            let options = document::side(&document, side).request.options.clone();
            self.begin_waiting();
            let answer = self
                .ask_about_document(&Question::Try(Box::new(Trial { side, options, value: value.clone() })))
                .await;
            if let Ok(Answer::Refusal(Some(reason))) = answer {
                self.request_view();
                return Err(reason);
            }
        }
        self.add_setting(setting, side, &value);
        Ok(())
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
        self.files_changed();
    }

    fn files_changed(self) {
        self.file_changes.update(|changes| *changes += 1);
        self.session(|session| {
            session.arrival = Some(Arrival::Pasted);
            session.arrivals += 1;
            session.patience = None;
            // The files may have changed places.
            session.launch_point = None;
            session.cursor = None;
        });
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
        self.discard(loss, |work| change(&mut work.document));
    }

    fn discard(self, loss: String, change: impl FnOnce(&mut Work)) {
        self.leave_copy();
        let before = Arc::new(self.work.get_untracked());
        self.work.update(change);
        self.edit_files(|_| ());
        self.notify_with(loss, Some(Offer::Undo(before)));
    }

    /// Nothing else has changed, as the notice that offers this would have gone.
    pub fn undo_discard(self, before: &Work) {
        self.work.set(before.clone());
        self.files_changed();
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
            self.discard("Side B was replaced.".to_owned(), |work| {
                work.set_aside = None;
                change(&mut work.document);
            });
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
        self.begin();
        self.session(|session| {
            session.version += 1;
            session.follow_up = None;
            session.client.supersede();
        });
        self.begin_waiting();
        self.clear_focus();
        self.notice.maybe_update(|notice| notice.take().is_some());
    }

    pub(super) fn clear_focus(self) {
        self.work.maybe_update(|work| work.document.pinned.take().is_some());
        for focus in [self.pinned, self.hovered] {
            focus.maybe_update(|focus| focus.take().is_some());
        }
    }
}
