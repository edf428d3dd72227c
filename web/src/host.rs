//! The bindings to `web/host/host.ts`, which has what is better done in JavaScript.

use js_sys::{Promise, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = argscopeHost)]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &web_sys::HtmlElement,
        label: &str,
        on_change: JsValue,
        on_point: JsValue,
        on_move: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method)]
    pub fn show(editor: &Editor, document: u32, file: &str, text: &str);
    #[wasm_bindgen(method, js_name = setLanguage)]
    pub fn set_language(editor: &Editor, name: &str);
    #[wasm_bindgen(method)]
    pub fn mark(editor: &Editor, layer: &str, marks: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(editor: &Editor, offset: u32, takes_focus: bool);
    #[wasm_bindgen(method)]
    pub fn edit(editor: &Editor, edits: JsValue);
    #[wasm_bindgen(method)]
    pub fn destroy(editor: &Editor);
    #[wasm_bindgen(catch, js_name = loadEditor)]
    pub async fn load_editor() -> Result<(), JsValue>;

    #[derive(Clone)]
    pub type Engine;
    #[wasm_bindgen(constructor)]
    pub fn new(on_activity: JsValue) -> Engine;
    #[wasm_bindgen(method, catch)]
    pub async fn ask(engine: &Engine, question: Uint8Array, topic: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub fn supersede(engine: &Engine);

    #[derive(Clone)]
    pub type Recent;
    #[wasm_bindgen(static_method_of = Recent)]
    pub fn create() -> Recent;
    #[wasm_bindgen(static_method_of = Recent, catch)]
    pub async fn open(id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub fn id(recent: &Recent) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn json(recent: &Recent) -> String;
    #[wasm_bindgen(method, getter, js_name = isWritable)]
    pub fn is_writable(recent: &Recent) -> bool;
    #[wasm_bindgen(method)]
    pub fn save(recent: &Recent, title: &str, json: &str, is_scratch: bool) -> Promise;
    #[wasm_bindgen(method)]
    pub fn touch(recent: &Recent);
    #[wasm_bindgen(method)]
    pub fn forget(recent: &Recent) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(recent: &Recent);
    #[wasm_bindgen(js_name = listRecent)]
    pub fn list_recent() -> JsValue;
    #[wasm_bindgen(js_name = renameRecent)]
    pub fn rename_recent(id: &str, name: &str) -> bool;
    #[wasm_bindgen(catch, js_name = deleteRecent)]
    pub async fn delete_recent(id: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = hasUnsaved)]
    pub fn has_unsaved() -> bool;
    #[wasm_bindgen(catch, js_name = migrateDraft)]
    pub async fn migrate_draft() -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = withoutOptions)]
    pub fn without_options(json: &str) -> Result<String, JsValue>;

    pub type Entry;
    #[wasm_bindgen(method, getter)]
    pub fn path(entry: &Entry) -> String;
    #[wasm_bindgen(method, getter, js_name = isFolder)]
    pub fn is_folder(entry: &Entry) -> bool;
    #[wasm_bindgen(method, catch)]
    pub async fn children(entry: &Entry) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn file(entry: &Entry) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = droppedEntries)]
    pub fn dropped_entries(transfer: &web_sys::DataTransfer) -> Vec<Entry>;
    #[wasm_bindgen(js_name = chosenEntries)]
    pub fn chosen_entries(input: &web_sys::HtmlInputElement) -> Vec<Entry>;

    #[wasm_bindgen(catch)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
    pub fn download(name: &str, content: &str);
    #[wasm_bindgen(catch, js_name = downloadPng)]
    pub async fn download_png(name: &str, svg: &str) -> Result<(), JsValue>;
    pub fn crashed(message: &str);
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
    #[wasm_bindgen(js_name = revealLit)]
    pub fn reveal_lit();
    #[wasm_bindgen(js_name = offsetUnderRuler)]
    pub fn offset_under_ruler(tick: &web_sys::Element) -> Option<f64>;
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

pub fn from_js<T: DeserializeOwned + Default>(value: JsValue) -> T {
    serde_wasm_bindgen::from_value(value).unwrap_or_default()
}
