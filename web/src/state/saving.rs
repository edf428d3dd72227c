//! When the document is written to the browser's storage.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::{State, set_if_changed};
use crate::host;

/// Long enough for a keystroke to be painted first.
const SAVE_DELAY_MS: u32 = 60;

impl State {
    pub(super) fn save(self, has_new_text: bool) {
        let saving = self.session(|session| {
            session.pending_save = None;
            session.keeper.save(&self.work.read_untracked(), has_new_text)
        });
        let Some(saving) = saving else { return };
        spawn_local(async move {
            _ = JsFuture::from(saving).await;
            set_if_changed(self.is_unsaved, host::has_unsaved());
        });
    }

    /// For a document that is among the recent ones already. Typing on does not put it off.
    pub(super) fn save_soon(self) {
        self.session(|session| {
            session.pending_save.get_or_insert_with(|| Timeout::new(SAVE_DELAY_MS, move || self.save(true)));
        });
    }

    /// Does at once what waits for a paint, or for a pause in typing.
    pub fn finish_typing(self) {
        let is_paused = self.session(|session| session.typing_pause.take()).is_some();
        if is_paused || self.session(|session| session.pending_save.is_some()) {
            self.save(true);
        }
        if is_paused {
            self.request_view();
        }
    }

    pub(super) fn update_address(self) {
        self.session(|session| self.peek(|document| session.keeper.update_address(document)));
    }
}
