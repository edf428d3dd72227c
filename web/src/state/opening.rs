//! Going from one document to another. The one that is left stays in the tab's history.

use argscope_core::permalink::Document;
use argscope_web_engine::Problems;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Arrival, State};
use crate::document;
use crate::keeper::{self, Opening};

impl State {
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

    /// Follows Back, Forward, or a link that was put in this tab's address.
    pub fn follow_history(self) {
        self.finish_typing();
        self.session(|session| {
            session.follow_up = None;
            // The address is the next document's by now.
            session.keeper.abandon();
        });
        spawn_local(async move { self.install(keeper::current_opening().await) });
    }

    /// Leaves the document as it is now in its history entry, and among the recent ones if it is there.
    fn leave_entry(self) {
        self.finish_typing();
        self.update_address();
        self.session(|session| session.keeper.close());
    }

    /// For a change that discards text: it is made to a copy, and Back returns to the original.
    pub(super) fn branch(self) {
        self.leave_entry();
        self.session(|session| session.keeper.begin_entry());
    }

    pub(super) fn install(self, opening: Opening) {
        let Opening { mut work, keeper, problem } = opening;
        document::normalize_line_ends(&mut work.document);
        work.set_hidden_files_aside();
        self.work.set(work);
        self.session(|session| session.keeper = keeper);
        self.document_number.update(|number| *number += 1);
        self.editor_commands.set(Vec::new());
        self.problems.set(Problems::default());
        self.is_unsaved.set(false);
        self.expect(Arrival::Opened);
        self.inputs_changed();
        self.request_view();
        if let Some(problem) = problem {
            self.notify(problem);
        }
    }

    pub(super) fn expect(self, arrival: Arrival) {
        self.searches.set(Default::default());
        self.session(|session| {
            session.arrival = Some(arrival);
            session.opened_folds.clear();
        });
    }
}
