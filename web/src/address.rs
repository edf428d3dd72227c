//! Where a document lives between visits: the address, this tab's own copy, and the user's draft.
//!
//! The address follows the text after a pause. The tab's copy is written at once and names the address that
//! it is newer than, so a reload loses nothing. The draft is never written while a link or an example is open.

use argscope_core::permalink::{self, Document};
use gloo::utils::{history, window};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::{examples, host};

const DRAFT: &str = "argscope.draft.v1";
const TAB: &str = "argscope.tab.v1";
const TAB_DOCUMENT: &str = "argscope.tab.document.v1";

#[derive(Serialize, Deserialize)]
struct Tab {
    fragment: String,
    is_visiting: bool,
}

pub struct Opening {
    pub document: Document,
    /// It came from a link or the gallery, and is not the user's draft.
    pub is_visiting: bool,
    pub problem: Option<String>,
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').to_owned()
}

async fn load<T: serde::de::DeserializeOwned>(key: &str, is_per_tab: bool) -> Option<T> {
    serde_json::from_str(&host::load(key, is_per_tab).await.ok()?.as_string()?).ok()
}

pub async fn draft() -> Option<Document> {
    load(DRAFT, false).await
}

pub async fn opening() -> Opening {
    let fragment = fragment();
    if let Some(tab) = load::<Tab>(TAB, true).await.filter(|tab| tab.fragment == fragment)
        && let Some(document) = load(TAB_DOCUMENT, true).await
    {
        return Opening { document, is_visiting: tab.is_visiting, problem: None };
    }
    let draft = draft().await;
    match Some(fragment).filter(|fragment| !fragment.is_empty()).map(|fragment| permalink::decode(&fragment))
    {
        Some(Ok(document)) => {
            Opening { is_visiting: draft.is_some_and(|own| own != document), document, problem: None }
        }
        linked => Opening {
            document: draft.unwrap_or_else(|| examples::ALL[0].document()),
            is_visiting: false,
            problem: linked
                .and_then(Result::err)
                .map(|problem| format!("The link could not be opened: {problem}.")),
        },
    }
}

/// Starts saving at once. The result says whether the browser allowed it.
pub fn save(document: &Document, is_visiting: bool, as_draft: bool) -> impl Future<Output = bool> + use<> {
    let json = serde_json::to_string(document).unwrap_or_default();
    let mut writes = vec![host::save(TAB_DOCUMENT, true, &json), save_tab(is_visiting)];
    writes.extend(as_draft.then(|| host::save(DRAFT, false, &json)));
    let all = wasm_bindgen_futures::JsFuture::from(js_sys::Promise::all(
        &writes.into_iter().collect::<js_sys::Array>(),
    ));
    async { all.await.is_ok() }
}

fn save_tab(is_visiting: bool) -> js_sys::Promise {
    host::save(
        TAB,
        true,
        &serde_json::to_string(&Tab { fragment: fragment(), is_visiting }).unwrap_or_default(),
    )
}

/// With no fragment the address names no document, which is better than naming an old one.
pub async fn replace(fragment: Option<&str>, is_visiting: bool) {
    let address = fragment.map_or_else(
        || window().location().pathname().unwrap_or_default(),
        |fragment| format!("#{fragment}"),
    );
    // Either can be refused, by a rate limit or by blocked storage. `save` reports the latter.
    _ = history().replace_state_with_url(&JsValue::NULL, "", Some(&address));
    _ = wasm_bindgen_futures::JsFuture::from(save_tab(is_visiting)).await;
}
