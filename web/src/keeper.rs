//! Keeps the open document, so that neither a reload, nor another tab, nor opening something else loses it.
//!
//! - Each document that a tab opens is an entry of its history, so Back returns to the one before.
//! - A document becomes a recent one when the user first changes its text. Its history entry then names it.
//! - Until then the address holds it. The address follows it afterwards too, so that it can be copied.
//! - A recent document that another tab has open is never written: changes go to a copy.

use argscope_core::permalink::{self, Document, Side};
use gloo::utils::{history, window};
use js_sys::Promise;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::host::{self, Recent};
use crate::{document, examples};

/// Browsers and chat tools cut or refuse longer addresses.
const MAX_FRAGMENT_BYTES: usize = 1 << 20;
/// Compressing more would hold up typing, so only Share does it.
const MAX_BYTES_IN_ADDRESS: usize = 200_000;

/// What is saved of a document.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub document: Document,
    /// Side B's own files while they are not compared. They change no answer, and no link holds them.
    pub set_aside: Option<Side>,
}

impl Work {
    /// An earlier release left side B's files in a document that shares side A's text, and so in its links.
    pub fn set_hidden_files_aside(&mut self) {
        let is_hidden = |other: &&mut Side| self.document.shares_text && document::has_text(other);
        if let Some(other) = self.document.other.as_mut().filter(is_hidden) {
            self.set_aside = Some(document::take_files(other));
        }
    }
}

impl From<Document> for Work {
    fn from(document: Document) -> Self {
        Self { document, set_aside: None }
    }
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RecentEntry {
    pub id: String,
    pub title: String,
    /// In milliseconds since 1970.
    pub saved: f64,
    /// Only this tab has its latest text.
    pub is_unsaved: bool,
}

/// The latest first.
pub fn recent_entries() -> Vec<RecentEntry> {
    host::from_js(host::list_recent())
}

/// A document that is ready to be shown.
pub struct Opening {
    pub work: Work,
    pub keeper: Keeper,
    /// Why this is not quite what was asked for.
    pub problem: Option<String>,
}

impl Opening {
    /// An example, or files that were just read.
    pub fn of(document: Document) -> Self {
        Self { work: document.into(), keeper: Keeper::default(), problem: None }
    }
}

pub async fn first_opening() -> Opening {
    // If storage refuses, the draft stays where it is until the next visit.
    _ = host::migrate_draft().await;
    current_opening().await
}

/// What the current history entry stands for.
pub async fn current_opening() -> Opening {
    let named = history().state().ok().and_then(|state| state.as_string());
    if let Some(id) = named
        && let Some(opening) = recent_opening(&id).await
    {
        return opening;
    }
    let fragment = window().location().hash().unwrap_or_default();
    if fragment.is_empty() {
        return latest_opening().await;
    }
    match permalink::decode(&fragment) {
        Ok(document) => Opening::of(document),
        Err(problem) => {
            let mut opening = latest_opening().await;
            opening.problem = Some(format!("The link could not be opened: {problem}."));
            opening.keeper.leaves_address_alone = true;
            opening
        }
    }
}

async fn latest_opening() -> Opening {
    for entry in recent_entries() {
        if let Some(opening) = recent_opening(&entry.id).await {
            return opening;
        }
    }
    Opening::of(examples::ALL[0].document())
}

pub async fn recent_opening(id: &str) -> Option<Opening> {
    let recent: Recent = Recent::open(id).await.ok().filter(JsValue::is_object)?.unchecked_into();
    let json = recent.json();
    if let Ok(work) = serde_json::from_str(&json) {
        let keeper = Keeper { recent: Some(recent), leaves_address_alone: false };
        return Some(Opening { work, keeper, problem: None });
    }
    // It stays as it is for the release that saved it. What is shown is a copy.
    recent.close();
    let work = serde_json::from_str(&host::without_options(&json).ok()?).ok()?;
    let problem = "This document has options from a newer argscope, so here is a copy without its options.";
    Some(Opening { work, keeper: Keeper::default(), problem: Some(problem.to_owned()) })
}

/// The whole address of a link to the document. The error says why there is none.
pub fn link(document: &Document) -> Result<String, String> {
    let fragment = permalink::encode(document)?;
    if fragment.len() > MAX_FRAGMENT_BYTES {
        return Err(
            "the document is too large for an address; cut it down to the kernel and its types".to_owned()
        );
    }
    Ok(format!("{}#{fragment}", bare_address()))
}

fn bare_address() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().to_owned()
}

#[derive(Default)]
pub struct Keeper {
    /// The recent document that the open one is.
    recent: Option<Recent>,
    /// The address is not this document's. A link that could not be opened stays, so that a reload can try again.
    leaves_address_alone: bool,
}

impl Keeper {
    pub fn id(&self) -> Option<String> {
        self.recent.as_ref().map(Recent::id)
    }

    pub fn is_writable(&self) -> bool {
        self.recent.as_ref().is_some_and(Recent::is_writable)
    }

    /// Gives the document a history entry of its own, after the current one.
    pub fn begin_entry(&mut self) {
        self.leaves_address_alone = false;
        // History can refuse, by a rate limit. The document is still saved.
        _ = history().push_state_with_url(&self.history_state(), "", Some(&bare_address()));
    }

    /// Saves a change. The writing starts at once, and the promise says whether the browser allowed it.
    ///
    /// A change of options or of view does not make a new recent document where the address can hold it.
    pub fn save(&mut self, work: &Work, has_new_text: bool) -> Option<Promise> {
        if self.leaves_address_alone {
            self.begin_entry();
        }
        if !self.is_writable() {
            self.close();
            let needs_storage = has_new_text || document::length(&work.document) > MAX_BYTES_IN_ADDRESS;
            self.recent = needs_storage.then(Recent::create);
            self.update_address(&work.document);
        }
        let recent = self.recent.as_ref()?;
        let document = &work.document;
        let mut sides = [&document.main].into_iter().chain(&document.other).chain(&work.set_aside);
        if !sides.any(document::has_text) && document.buffer.is_empty() {
            return Some(recent.forget());
        }
        let is_scratch = document::is_scratch(document) && work.set_aside.is_none();
        Some(recent.save(&document::title(document), &serde_json::to_string(work).ok()?, is_scratch))
    }

    /// Leaves a copy of the document as it is in the current history entry, and goes on with it in a new one.
    pub fn leave_copy(&mut self, work: &Work) {
        if self.is_writable() {
            let mut copy = Self { recent: Some(Recent::create()), leaves_address_alone: false };
            let title = format!("{}, earlier", document::title(&work.document));
            if let (Some(recent), Ok(json)) = (&copy.recent, serde_json::to_string(work)) {
                // The copy that cannot be written stays in memory, and the next save says so.
                let saving = JsFuture::from(recent.save(&title, &json, true));
                wasm_bindgen_futures::spawn_local(async { _ = saving.await });
            }
            copy.update_address(&work.document);
            copy.close();
        }
        self.begin_entry();
    }

    /// Makes its document the one that the next visit opens.
    pub fn touch(&self) {
        if let Some(recent) = &self.recent {
            recent.touch();
        }
    }

    /// Takes the document out of the recent ones, and points the history entry at another, if any.
    pub fn retract(&mut self, earlier_id: Option<&str>) {
        if let Some(recent) = self.recent.as_ref().filter(|recent| recent.is_writable()) {
            let forgetting = JsFuture::from(recent.forget());
            wasm_bindgen_futures::spawn_local(async { _ = forgetting.await });
        }
        self.close();
        _ = history().replace_state_with_url(
            &earlier_id.map_or(JsValue::NULL, JsValue::from),
            "",
            Some(&bare_address()),
        );
    }

    /// An address that cannot hold the document names none, which is better than naming an old version.
    pub fn update_address(&self, document: &Document) {
        if self.leaves_address_alone {
            return;
        }
        let is_short = document::length(document) <= MAX_BYTES_IN_ADDRESS;
        if !is_short && self.recent.is_none() {
            // It came from the address, and has not changed.
            return;
        }
        let address = if is_short { link(document).ok() } else { None };
        _ = history().replace_state_with_url(
            &self.history_state(),
            "",
            Some(&address.unwrap_or_else(bare_address)),
        );
    }

    /// Lets other tabs write to the recent document. Later changes here go to a new one.
    pub fn close(&mut self) {
        if let Some(recent) = self.recent.take() {
            recent.close();
        }
    }

    /// For when the tab has already gone to another history entry.
    pub fn abandon(&mut self) {
        self.close();
        self.leaves_address_alone = true;
    }

    fn history_state(&self) -> JsValue {
        self.id().map_or(JsValue::NULL, JsValue::from)
    }
}
