//! The argscope page. One instance of the wasm module draws, and others analyse.

mod address;
pub mod engine;
mod examples;
mod files;
mod host;
mod state;
mod ui;

use wasm_bindgen::prelude::*;

/// Runs in every instance. Only the first one in the real page finds the placeholder.
#[wasm_bindgen(start)]
fn start() {
    let loading = web_sys::window().and_then(|window| window.document()?.get_element_by_id("loading"));
    if let Some(loading) = loading {
        std::panic::set_hook(Box::new(|panic| host::crashed(&panic.to_string())));
        wasm_bindgen_futures::spawn_local(async move {
            let opening = address::opening().await;
            leptos::mount::mount_to_body(move || ui::app(opening));
            loading.remove();
        });
    }
}

/// The engine's entry point: a [`engine::Question`] in, an [`engine::Answer`] out, both in postcard's format.
#[wasm_bindgen]
pub fn answer(question: &[u8]) -> Result<Vec<u8>, JsError> {
    thread_local!(static ENGINE: std::cell::RefCell<engine::Engine> = Default::default());
    let question = postcard::from_bytes(question).map_err(|error| JsError::new(&error.to_string()))?;
    let answer = ENGINE.with_borrow_mut(|engine| engine.answer(question));
    postcard::to_allocvec(&answer).map_err(|error| JsError::new(&error.to_string()))
}
