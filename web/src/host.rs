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
    pub fn new(parent: &web_sys::HtmlElement, label: &str, on_change: JsValue, on_point: JsValue) -> Editor;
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

    #[derive(Clone)]
    pub type Engine;
    #[wasm_bindgen(constructor)]
    pub fn new(module: JsValue) -> Engine;
    #[wasm_bindgen(method, catch)]
    pub async fn ask(engine: &Engine, question: Uint8Array, topic: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = useFullBuild)]
    pub async fn use_full_build(engine: &Engine) -> Result<(), JsValue>;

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
    pub fn save(recent: &Recent, title: &str, json: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn forget(recent: &Recent) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(recent: &Recent);
    #[wasm_bindgen(js_name = listRecent)]
    pub fn list_recent() -> JsValue;
    #[wasm_bindgen(catch, js_name = migrateDraft)]
    pub async fn migrate_draft() -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = withoutOptions)]
    pub fn without_options(json: &str) -> Result<String, JsValue>;

    #[wasm_bindgen(js_name = droppedFiles)]
    pub fn dropped_files(transfer: &web_sys::DataTransfer) -> Promise;
    #[wasm_bindgen(js_name = chosenFiles)]
    pub fn chosen_files(input: &web_sys::HtmlInputElement) -> Promise;

    #[wasm_bindgen(catch)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
    pub fn download(name: &str, content: &str);
    #[wasm_bindgen(catch, js_name = downloadPng)]
    pub async fn download_png(name: &str, svg: &str) -> Result<(), JsValue>;
    pub fn crashed(message: &str);
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
    #[wasm_bindgen(js_name = offsetUnderRuler)]
    pub fn offset_under_ruler(tick: &web_sys::Element) -> Option<f64>;
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

pub fn from_js<T: DeserializeOwned + Default>(value: JsValue) -> T {
    serde_wasm_bindgen::from_value(value).unwrap_or_default()
}
