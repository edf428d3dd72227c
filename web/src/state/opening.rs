//! Going from one document to another. The one that is left stays in the tab's history.

use std::sync::Arc;

use argscope_core::permalink::Document;
use argscope_web_engine::Problems;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Arrival, Offer, State, set_if_changed};
use crate::keeper::{self, Opening, RecentEntry};
use crate::{document, host};

/// Stands for something that the user has begun, until they begin something else.
#[derive(Clone, Copy)]
pub struct Intent(u32);

impl State {
    pub(super) fn begin(self) -> Intent {
        self.session(|session| {
            session.intent += 1;
            session.is_opening_files = false;
            Intent(session.intent)
        })
    }

    pub fn is_last(self, intent: Intent) -> bool {
        self.session(|session| session.intent == intent.0)
    }

    /// Says that files are being read, in place of whatever the page was doing.
    pub fn begin_reading(self) -> Intent {
        let intent = self.begin();
        self.session(|session| {
            session.is_opening_files = true;
            session.client.supersede();
        });
        self.activity.set("Opening the files…".to_owned());
        self.begin_waiting();
        intent
    }

    pub fn end_reading(self, intent: Intent) {
        if self.is_last(intent) {
            self.begin();
            self.request_view();
        }
    }

    /// Shows another document. Back returns to this one.
    pub fn open(self, mut opening: Opening) {
        self.leave_entry();
        opening.keeper.begin_entry();
        self.install(opening);
    }

    /// Shows files that were just read. They are saved at once, as they may be too long for the address.
    pub fn open_files(self, document: Document) {
        self.open(Opening::of(document));
        self.save(true);
    }

    pub async fn open_recent(self, id: String) {
        let intent = self.begin();
        match keeper::recent_opening(&id).await {
            Some(opening) if self.is_last(intent) => self.open(opening),
            Some(mut overtaken) => overtaken.keeper.close(),
            None => {
                self.request_view();
                self.notify("That document could not be read from the browser's storage.");
            }
        }
    }

    /// The open document gives way to a blank one, in its history entry too.
    pub async fn delete_recent(self, entry: RecentEntry) {
        let work = if self.recent_id().as_ref() == Some(&entry.id) {
            self.finish_typing();
            let work = self.work.get_untracked();
            self.session(|session| session.keeper.retract(None));
            self.install(Opening::of(Document::default()));
            Some(work)
        } else {
            keeper::recent_opening(&entry.id).await.map(|mut opening| {
                opening.keeper.close();
                opening.work
            })
        };
        match host::delete_recent(&entry.id).await {
            Ok(()) => self.notify_with(
                format!("`{}` was deleted.", entry.title),
                work.map(Arc::new).map(Offer::Reopen),
            ),
            Err(_) => self.notify("The browser would not delete it."),
        }
        set_if_changed(self.is_unsaved, host::has_unsaved());
    }

    pub fn reopen(self, work: &keeper::Work) {
        self.open(Opening { work: work.clone(), ..Opening::of(Document::default()) });
        self.save(true);
    }

    /// Follows Back, Forward, or a link that was put in this tab's address.
    pub fn follow_history(self) {
        self.finish_typing();
        let intent = self.begin();
        self.is_busy.set(true);
        self.session(|session| {
            session.follow_up = None;
            // The address is the next document's by now.
            session.keeper.abandon();
        });
        spawn_local(async move {
            let mut opening = keeper::current_opening().await;
            if self.is_last(intent) { self.install(opening) } else { opening.keeper.close() }
        });
    }

    /// Leaves the document as it is now in its history entry, and among the recent ones if it is there.
    fn leave_entry(self) {
        self.finish_typing();
        self.update_address();
        self.session(|session| session.keeper.close());
    }

    /// For a change that makes another document of this one. Back returns to the original.
    pub(super) fn branch(self) {
        self.leave_entry();
        self.session(|session| session.keeper.begin_entry());
    }

    /// For a change that discards some of the document's text. Back returns to a copy that has it.
    pub(super) fn leave_copy(self) {
        self.finish_typing();
        self.update_address();
        self.session(|session| session.keeper.leave_copy(&self.work.read_untracked()));
    }

    /// The document is again what it was before a paste made another of it, so that other one is taken back.
    pub(super) fn return_to(self, recent_id: Option<String>) {
        self.session(|session| {
            session.pending_save = None;
            session.typing_pause = None;
            session.keeper.retract(recent_id.as_deref());
        });
        let Some(id) = recent_id else { return self.save(false) };
        let intent = self.begin();
        spawn_local(async move {
            match keeper::recent_opening(&id).await {
                Some(opening) if self.is_last(intent) => {
                    opening.keeper.touch();
                    self.session(|session| session.keeper = opening.keeper);
                    self.update_address();
                }
                Some(mut overtaken) => overtaken.keeper.close(),
                None if self.is_last(intent) => self.save(true),
                None => {}
            }
        });
    }

    pub(super) fn install(self, opening: Opening) {
        let Opening { mut work, keeper, problem } = opening;
        document::normalize_line_ends(&mut work.document);
        work.set_hidden_files_aside();
        keeper.touch();
        self.session(|session| {
            std::mem::replace(&mut session.keeper, keeper).close();
            session.replacements.clear();
        });
        self.expect(Arrival::Opened);
        self.inputs_changed();
        self.work.set(work);
        self.document_number.update(|number| *number += 1);
        self.editor_commands.set(Vec::new());
        self.problems.set(Problems::default());
        set_if_changed(self.is_unsaved, host::has_unsaved());
        self.request_view();
        if let Some(problem) = problem {
            self.notify(problem);
        }
    }

    pub(super) fn expect(self, arrival: Arrival) {
        self.searches.set(Default::default());
        self.session(|session| {
            session.arrival = Some(arrival);
            session.arrivals += 1;
            // A wait that has already run out was for something else.
            session.patience = None;
            session.opened_folds.clear();
            session.cursor = None;
            session.cursor_pause = None;
            session.launch_point = None;
        });
    }
}
