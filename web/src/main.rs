//! The argscope page. One instance of this wasm module draws, and others run the lean build of the engine.
//!
//! Each module imports only from those above it.

mod host;

mod document;
mod examples;
mod settings;

mod client;
mod keeper;

mod state;

mod files;

mod ui;

use wasm_bindgen::prelude::*;

/// Runs in every instance. Only the first one in the real page finds the placeholder.
fn main() {
    let placeholder = web_sys::window().and_then(|window| window.document()?.get_element_by_id("loading"));
    let Some(placeholder) = placeholder else { return };
    std::panic::set_hook(Box::new(|panic| host::crashed(&panic.to_string())));
    wasm_bindgen_futures::spawn_local(async move {
        let opening = keeper::first_opening().await;
        leptos::mount::mount_to_body(move || ui::app(opening));
        placeholder.remove();
    });
}

#[wasm_bindgen]
pub fn answer(question: &[u8]) -> Result<Vec<u8>, String> {
    argscope_web_engine::answer(question)
}
