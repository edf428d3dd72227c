//! The argscope page. This wasm module draws, and asks the engine, which is another, for every answer.
//!
//! Each module imports only from those above it.

mod host;

mod settings;

mod replacing;

mod client;
mod keeper;

mod state;

mod reading;

mod files;
mod sharing;

mod ui;

use argscope_web_engine::{document, examples};

fn main() {
    let Some(placeholder) = gloo::utils::document().get_element_by_id("loading") else { return };
    std::panic::set_hook(Box::new(|panic| host::crashed(&panic.to_string())));
    wasm_bindgen_futures::spawn_local(async move {
        let opening = keeper::first_opening().await;
        leptos::mount::mount_to_body(move || ui::app(opening));
        placeholder.remove();
    });
}
