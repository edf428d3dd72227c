//! The full build of the engine, as a wasm module of its own. The page fetches it when it is needed.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn answer(question: &[u8]) -> Result<Vec<u8>, String> {
    argscope_web_engine::answer(question)
}

/// The module only answers; it has nothing to start.
fn main() {}
