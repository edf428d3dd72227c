//! The open document, the view that the engine derives from it, and every way to change them.
//!
//! The document is the only thing that decides an answer. Each change is drawn, and after the paint it is saved,
//! and its problems and its address follow.

mod asking;
mod editing;
mod looking;
mod opening;
mod saving;
mod showing;

use std::sync::Arc;

use argscope_core::Options;
use argscope_core::permalink::Document;
use argscope_core::query::Link;
use argscope_web_engine::{
    Anchor, Drawing, Edit, FileRef, Focus, LaunchList, Point, Problems, SideId, SideView,
};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use crate::client::{Client, READING};
use crate::document;
use crate::keeper::{Keeper, Opening, Work};

pub use opening::Intent;

const CONFIRMATION_MS: u32 = 8000;

/// The columns, which are tabs on a narrow screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Source,
    Bytes,
    Code,
}

/// It lasts until the document changes, at most.
#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub offer: Option<Offer>,
}

/// The button of a notice.
#[derive(Clone)]
pub enum Offer {
    /// The document as it was before the change.
    Undo(Arc<Work>),
    /// A recent document that was deleted.
    Reopen(Arc<Work>),
    ShareLaunch,
}

/// Why the drawing is not the answer for the document as it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Staleness {
    /// The answer is taking its time.
    Waiting,
    HalfTyped,
    Failed,
}

/// How an editor has changed its text.
#[derive(Clone, Copy, PartialEq, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    #[default]
    Edit,
    /// All of it, as by a paste.
    Replace,
    /// The undo of that.
    Restore,
}

/// A paste over a whole text, which the editor's undo may take back.
struct Replacement {
    file: FileRef,
    before: Document,
    /// Set where the paste began a new document: the recent one that was left, if it was one.
    left: Option<Option<String>>,
}

/// For whichever editor shows the file.
#[derive(Clone)]
pub struct EditorCommand {
    pub file: FileRef,
    pub action: EditorAction,
}

#[derive(Clone)]
pub enum EditorAction {
    Reveal { offset: u32, takes_focus: bool },
    Edit(Vec<Edit>),
}

#[derive(Clone, Copy)]
pub struct State {
    work: RwSignal<Work>,
    /// Counts the documents that were opened. An editor's history belongs to one.
    pub document_number: RwSignal<u32>,
    /// Counts the times that texts changed outside their editors.
    pub file_changes: RwSignal<u32>,
    pub editor_commands: RwSignal<Vec<EditorCommand>>,
    pub pane: RwSignal<Pane>,
    /// What each side's function list is searched for.
    pub searches: RwSignal<[String; 2]>,

    pub sides: RwSignal<Vec<SideView>>,
    pub launches: RwSignal<LaunchList>,
    /// The last good one.
    pub drawing: RwSignal<Option<Drawing>>,
    pub anchors: RwSignal<Vec<Anchor>>,
    pub problems: RwSignal<Problems>,
    pub staleness: RwSignal<Option<Staleness>>,
    /// What the page is doing, to be said if that takes long.
    pub activity: RwSignal<String>,
    /// The engine has answered or failed for the first time.
    pub has_answered: RwSignal<bool>,
    pub has_editor: RwSignal<bool>,
    /// The view or its problems have yet to catch up with the document.
    pub is_busy: RwSignal<bool>,

    pub hovered: RwSignal<Option<Focus>>,
    pub pinned: RwSignal<Option<Focus>>,
    pub notice: RwSignal<Option<Notice>>,
    /// Each of these two lasts until the next success.
    pub engine_failure: RwSignal<Option<String>>,
    pub is_unsaved: RwSignal<bool>,

    session: StoredValue<Session, LocalStorage>,
}

/// What nothing on the screen depends on.
struct Session {
    client: Client,
    keeper: Keeper,
    opened_folds: Vec<Link>,
    /// Counts the changes of the inputs. The others say which version each party has.
    version: u32,
    engine_version: Option<u32>,
    problems_version: Option<u32>,
    /// The same for the drawing, whose callouts may offer a fix.
    drawing_version: Option<u32>,
    is_view_wanted: bool,
    is_view_in_flight: bool,
    /// Set when the next view is of something else, so that the last drawing cannot stand in for it.
    arrival: Option<Arrival>,
    /// Counts those times. A view that was asked for before the last is not shown.
    arrivals: u32,
    /// Counts what the user has begun. Whatever takes time checks that it is still the last.
    intent: u32,
    is_opening_files: bool,
    /// Where the user has typed or put the cursor since the last view.
    cursor: Option<Point>,
    /// Where the launch on show is. It moves with the text.
    launch_point: Option<Point>,
    replacements: Vec<Replacement>,
    is_kept_for_offline: bool,
    typing_pause: Option<Timeout>,
    pending_save: Option<Timeout>,
    cursor_pause: Option<Timeout>,
    patience: Option<Timeout>,
    half_typed_hold: Option<Timeout>,
    follow_up: Option<Timeout>,
    notice_expiry: Option<Timeout>,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    /// The editor stays where the user has it.
    Pasted,
    Opened,
    Chosen,
}

impl State {
    pub fn new(opening: Opening) -> Self {
        let activity = RwSignal::new(READING.to_owned());
        let session = Session {
            client: Client::new(move |words| activity.set(words)),
            keeper: Keeper::default(),
            opened_folds: Vec::new(),
            version: 0,
            engine_version: None,
            problems_version: None,
            drawing_version: None,
            is_view_wanted: false,
            is_view_in_flight: false,
            arrival: None,
            arrivals: 0,
            intent: 0,
            is_opening_files: false,
            cursor: None,
            launch_point: None,
            replacements: Vec::new(),
            pending_save: None,
            cursor_pause: None,
            patience: None,
            half_typed_hold: None,
            is_kept_for_offline: false,
            typing_pause: None,
            follow_up: None,
            notice_expiry: None,
        };
        let state = Self {
            work: RwSignal::default(),
            document_number: RwSignal::default(),
            file_changes: RwSignal::default(),
            editor_commands: RwSignal::default(),
            pane: RwSignal::new(Pane::Bytes),
            searches: RwSignal::default(),
            sides: RwSignal::default(),
            launches: RwSignal::default(),
            drawing: RwSignal::default(),
            anchors: RwSignal::default(),
            problems: RwSignal::default(),
            staleness: RwSignal::default(),
            activity,
            has_answered: RwSignal::default(),
            has_editor: RwSignal::default(),
            is_busy: RwSignal::default(),
            hovered: RwSignal::default(),
            pinned: RwSignal::default(),
            notice: RwSignal::default(),
            engine_failure: RwSignal::default(),
            is_unsaved: RwSignal::default(),
            session: StoredValue::new_local(session),
        };
        state.install(opening);
        state
    }

    fn session<T>(self, change: impl FnOnce(&mut Session) -> T) -> T {
        change(&mut self.session.write_value())
    }

    /// Reads the document without subscribing to it.
    pub fn peek<T>(self, read: impl FnOnce(&Document) -> T) -> T {
        read(&self.work.read_untracked().document)
    }

    /// A part of the document, which changes only when that part does.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&Document) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| part(&self.work.read().document))
    }

    pub fn options(self, side: SideId) -> Memo<Options> {
        self.watch(move |document| document::side(document, side).request.options.clone())
    }

    /// A part of one side's view, which changes only when that part does.
    pub fn side_view<T: PartialEq + Send + Sync + 'static>(
        self,
        side: SideId,
        part: fn(&SideView) -> T,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| self.sides.read().get(side as usize).map(part))
    }

    /// A part of the drawing, which changes only when that part does.
    pub fn drawn<T: PartialEq + Default + Send + Sync + 'static>(self, part: fn(&Drawing) -> T) -> Memo<T> {
        Memo::new(move |_| self.drawing.read().as_ref().map(part).unwrap_or_default())
    }

    pub fn focus(self) -> Option<Focus> {
        self.hovered.get().or_else(|| self.pinned.get())
    }

    pub fn recent_id(self) -> Option<String> {
        self.session(|session| session.keeper.id())
    }

    /// Says what went wrong.
    pub fn notify(self, text: impl Into<String>) {
        self.notify_with(text.into(), None);
    }

    pub fn notify_with(self, text: String, offer: Option<Offer>) {
        self.session(|session| session.notice_expiry = None);
        self.notice.set(Some(Notice { text, offer }));
    }

    /// Says what was done, for a short while.
    pub fn confirm(self, text: impl Into<String>) {
        self.notify(text);
        let expiry = Timeout::new(CONFIRMATION_MS, move || self.notice.set(None));
        self.session(|session| session.notice_expiry = Some(expiry));
    }
}

/// Tells those that follow a signal only if its value changes.
fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}
