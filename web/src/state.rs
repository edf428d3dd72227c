//! One document, and the view that the engine derives from it.

use argscope_core::Options;
use argscope_core::permalink::{Document, Side};
use argscope_core::query::Link;
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::address::{self, Opening};
use crate::engine::{Answer, Drawing, Question, SideView, Viewport};
use crate::host;

const ADDRESS_PAUSE_MS: u32 = 250;
/// Browsers and chat tools cut or refuse longer addresses.
const LONGEST_FRAGMENT: usize = 1 << 20;
const MOST_OPENED: usize = 3;

/// What is hovered or pinned.
#[derive(Clone, PartialEq)]
pub struct Focus {
    pub link: Link,
    pub explanation: String,
}

#[derive(Clone, Copy)]
pub struct State {
    pub document: RwSignal<Document>,
    /// Counts the times that the text was replaced from outside its editor.
    pub loads: RwSignal<u32>,
    pub viewport: RwSignal<Viewport>,
    pub sides: RwSignal<Vec<SideView>>,
    /// The last good one.
    pub drawing: RwSignal<Option<Drawing>>,
    pub is_stale: RwSignal<bool>,
    pub is_busy: RwSignal<bool>,
    pub is_visiting: RwSignal<bool>,
    pub notice: RwSignal<Option<String>>,
    pub hovered: RwSignal<Option<Focus>>,
    pub pinned: RwSignal<Option<Focus>>,
    inner: StoredValue<Inner, LocalStorage>,
}

struct Inner {
    engine: host::Engine,
    /// The engine has yet to see the document, or the viewport.
    is_document_new: bool,
    is_view_wanted: bool,
    /// A link or an example was just opened, so the last drawing is not this text's.
    is_fresh: bool,
    address_timer: Option<Timeout>,
}

pub fn side_of(document: &Document, side: usize) -> &Side {
    document.other.as_ref().filter(|_| side == 1).unwrap_or(&document.main)
}

fn side_mut(document: &mut Document, side: usize) -> &mut Side {
    document.other.as_mut().filter(|_| side == 1).unwrap_or(&mut document.main)
}

/// The editor has only `\n`, and its offsets must match the document's.
fn normalize(side: &mut Side) {
    if side.request.text.contains('\r') {
        side.request.text = side.request.text.replace("\r\n", "\n").replace('\r', "\n");
    }
}

impl State {
    pub fn new(opening: Opening) -> Self {
        let engine = host::Engine::new(wasm_bindgen::module());
        let inner = Inner {
            engine,
            is_document_new: false,
            is_view_wanted: false,
            is_fresh: true,
            address_timer: None,
        };
        let (document, loads, viewport, sides, drawing, is_stale) = Default::default();
        let (is_busy, is_visiting, notice, hovered, pinned) = Default::default();
        let inner = StoredValue::new_local(inner);
        let state = Self {
            document,
            loads,
            viewport,
            sides,
            drawing,
            is_stale,
            is_busy,
            is_visiting,
            notice,
            hovered,
            pinned,
            inner,
        };
        state.open(opening);
        state
    }

    /// Shows another document, without making it the draft.
    pub fn open(self, Opening { mut document, is_visiting, problem }: Opening) {
        [&mut document.main].into_iter().chain(&mut document.other).for_each(normalize);
        self.is_visiting.set(is_visiting);
        self.notice.set(problem);
        self.document.set(document);
        self.loaded();
        self.changed(false);
    }

    pub fn open_draft(self) {
        spawn_local(async move {
            match address::draft().await {
                Some(document) => self.open(Opening { document, is_visiting: false, problem: None }),
                None => self.notify("You have no draft yet."),
            }
        });
    }

    fn loaded(self) {
        self.inner.update_value(|inner| inner.is_fresh = true);
        self.viewport
            .update(|viewport| *viewport = Viewport { panel: viewport.panel, ..Viewport::default() });
        self.loads.update(|loads| *loads += 1);
    }

    pub fn edit(self, change: impl FnOnce(&mut Document)) {
        self.document.update(change);
        self.changed(!self.is_visiting.get_untracked());
    }

    pub fn edit_side(self, side: usize, change: impl FnOnce(&mut Side)) {
        self.edit(|document| change(side_mut(document, side)));
    }

    pub fn edit_options(self, side: usize, change: impl FnOnce(&mut Options)) {
        self.edit_side(side, |own| change(&mut own.request.options));
    }

    /// Like `edit_side`, for a change to the text that did not come from its editor.
    pub fn replace_side(self, side: usize, change: impl FnOnce(&mut Side)) {
        self.loaded();
        self.edit(|document| {
            document.shares_text &= side == 0;
            change(side_mut(document, side));
            normalize(side_mut(document, side));
        });
    }

    pub fn options(self, side: usize) -> Memo<Options> {
        Memo::new(move |_| self.document.with(|document| side_of(document, side).request.options.clone()))
    }

    /// A part of one side's view, which changes only when that part does.
    pub fn side<T: PartialEq + Send + Sync + 'static>(
        self,
        side: usize,
        part: fn(&SideView) -> T,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| self.sides.with(|sides| sides.get(side).map(part)))
    }

    pub fn look(self, change: impl FnOnce(&mut Viewport)) {
        self.viewport.update(change);
        self.refresh();
    }

    /// Only the last few stay open, which bounds the size of the page.
    pub fn open_fold(self, link: Link) {
        self.look(|viewport| {
            viewport.opened.insert(0, link);
            viewport.opened.truncate(MOST_OPENED);
        });
    }

    pub fn choose(self, side: usize, function: String) {
        self.viewport.update(|viewport| viewport.opened.clear());
        self.inner.update_value(|inner| inner.is_fresh = true);
        self.edit_side(side, |own| own.function = Some(function));
    }

    pub fn focus(self) -> Option<Focus> {
        self.hovered.get().or_else(|| self.pinned.get())
    }

    pub fn notify(self, message: impl Into<String>) {
        self.notice.set(Some(message.into()));
    }

    fn changed(self, as_draft: bool) {
        let saved = self
            .document
            .with_untracked(|document| address::save(document, self.is_visiting.get_untracked(), as_draft));
        spawn_local(async move {
            if !saved.await {
                self.notify("The browser would not store your text, so keep the link or a copy.");
            }
        });
        for focus in [self.pinned, self.hovered] {
            focus.maybe_update(|focus| focus.take().is_some());
        }
        self.inner.update_value(|inner| (inner.is_document_new, inner.address_timer) = (true, None));
        self.refresh();
    }

    /// Keeps one question in flight, so that fast typing skips versions instead of queueing them.
    fn refresh(self) {
        self.inner.update_value(|inner| inner.is_view_wanted = true);
        if self.is_busy.get_untracked() {
            return;
        }
        self.is_busy.set(true);
        spawn_local(async move {
            let take = |inner: &mut Inner| {
                (std::mem::take(&mut inner.is_view_wanted), std::mem::take(&mut inner.is_document_new))
            };
            while let Some((true, is_new)) = self.inner.try_update_value(take) {
                let document = is_new.then(|| Box::new(self.document.get_untracked()));
                match self.ask(Question::View(document, self.viewport.get_untracked())).await {
                    Ok(Answer::View(view)) => self.show(*view),
                    Ok(Answer::Text(_)) => {}
                    Err(problem) => {
                        self.is_stale.set(true);
                        self.notify(format!(
                            "argscope hit a bug on this input ({problem}). \
                            Your text is safe; please report it."
                        ));
                    }
                }
            }
            self.is_busy.set(false);
            let timer = Timeout::new(ADDRESS_PAUSE_MS, move || {
                spawn_local(async move { _ = self.update_address().await })
            });
            self.inner.update_value(|inner| inner.address_timer = Some(timer));
        });
    }

    fn show(self, view: crate::engine::View) {
        let is_fresh = self.inner.try_update_value(|inner| {
            let stays_fresh = inner.is_fresh && inner.is_document_new;
            std::mem::replace(&mut inner.is_fresh, stays_fresh)
        });
        let name = |drawing: &Option<Drawing>| drawing.as_ref().map(|drawing| drawing.name.clone());
        let old = self.drawing.with_untracked(name);
        let is_stale =
            view.is_half_typed && is_fresh == Some(false) && old.is_some() && old != name(&view.drawing);
        self.is_stale.set(is_stale);
        self.sides.set(view.sides);
        if !is_stale {
            self.drawing.set(view.drawing);
        }
    }

    /// Puts the document in the address. The error says why it does not fit.
    pub async fn update_address(self) -> Result<(), String> {
        let too_long =
            || "the document is too large for an address; cut it down to the kernel and its types".to_owned();
        let fragment = self
            .ask_text(Question::Fragment)
            .await
            .and_then(|text| if text.len() > LONGEST_FRAGMENT { Err(too_long()) } else { Ok(text) });
        address::replace(fragment.as_deref().ok(), self.is_visiting.get_untracked()).await;
        fragment.map(drop)
    }

    async fn ask(self, question: Question) -> Result<Answer, String> {
        let bytes = postcard::to_allocvec(&question).map_err(|error| error.to_string())?;
        let engine = self.inner.with_value(|inner| inner.engine.clone());
        match engine.ask(bytes.as_slice().into(), matches!(question, Question::View(Some(_), _))).await {
            Ok(reply) => postcard::from_bytes(&js_sys::Uint8Array::from(reply).to_vec())
                .map_err(|error| error.to_string()),
            Err(error) => {
                // The next instance starts with nothing.
                self.inner.update_value(|inner| inner.is_document_new = true);
                Err(error.as_string().unwrap_or_default())
            }
        }
    }

    /// Asks about the document as it is now.
    pub async fn ask_text(self, question: Question) -> Result<String, String> {
        if !matches!(question, Question::ReadBinary(_))
            && self.inner.with_value(|inner| inner.is_document_new)
        {
            self.ask(Question::View(
                Some(Box::new(self.document.get_untracked())),
                self.viewport.get_untracked(),
            ))
            .await?;
        }
        match self.ask(question).await? {
            Answer::Text(text) => text,
            Answer::View(_) => Err("the engine gave the wrong kind of answer".to_owned()),
        }
    }
}
