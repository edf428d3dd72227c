//! The bindings to `web/host/host.ts`.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = argscopeHost)]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &web_sys::HtmlElement, label: &str, on_change: JsValue, on_point: JsValue) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(editor: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setLanguage)]
    pub fn set_language(editor: &Editor, name: &str);
    #[wasm_bindgen(method)]
    pub fn mark(editor: &Editor, layer: &str, marks: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(editor: &Editor, offset: u32);
    #[wasm_bindgen(method)]
    pub fn edit(editor: &Editor, changes: JsValue);
    #[wasm_bindgen(method)]
    pub fn destroy(editor: &Editor);

    #[derive(Clone)]
    pub type Engine;
    #[wasm_bindgen(constructor)]
    pub fn new(module: JsValue) -> Engine;
    #[wasm_bindgen(method, catch)]
    pub async fn ask(engine: &Engine, question: Uint8Array, has_document: bool) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
    pub fn download(name: &str, content: &str);
    #[wasm_bindgen(catch, js_name = downloadPng)]
    pub async fn download_png(name: &str, svg: &str) -> Result<(), JsValue>;
    pub fn crashed(message: &str);
    pub fn save(key: &str, is_per_tab: bool, value: &str) -> js_sys::Promise;
    #[wasm_bindgen(catch)]
    pub async fn load(key: &str, is_per_tab: bool) -> Result<JsValue, JsValue>;
}

pub fn to_js(value: &impl serde::Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}
