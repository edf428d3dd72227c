//! Makes each of the engine's panics a trap on the spot, and drops its message and its place.
//!
//! The engine has nowhere to print them, so the page sees the same trap either way. Cargo's `panic = "immediate-abort"`
//! does this too, but only in a nightly Rust.

use wasm_encoder::InstructionSink;

use super::linked::{CALL_BYTES, Linked, Node, NodeKind};

/// None of their functions returns.
const PANICKING: [&str; 9] = [
    "alloc::alloc::handle_alloc_error",
    "alloc::raw_vec::capacity_overflow",
    "alloc::raw_vec::handle_error",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::panicking",
    "core::result::unwrap_failed",
    "core::slice::index::slice_index_fail",
    "core::str::slice_error_fail",
];

/// A `core::panic::Location`: the address and the length of a file's name, a line and a column.
const LOCATION_BYTES: usize = 16;

pub fn make_traps(linked: &mut Linked<'_>) {
    let panics: Vec<bool> =
        linked.nodes.iter().map(|node| PANICKING.iter().any(|path| node.is_in(path))).collect();
    let locations: Vec<bool> = linked.nodes.iter().map(|node| is_location(linked, node)).collect();
    let mut trap = Vec::new();
    for _ in 0..CALL_BYTES {
        InstructionSink::new(&mut trap).unreachable();
    }
    for Node { kind, references } in &mut linked.nodes {
        let NodeKind::Function { body, .. } = kind else { continue };
        references.retain(|reference| match reference.call_at {
            Some(position) if panics[reference.target] => {
                body.to_mut()[position..position + CALL_BYTES].copy_from_slice(&trap);
                false
            }
            _ => !locations[reference.target],
        });
    }
}

fn is_location(linked: &Linked<'_>, node: &Node<'_>) -> bool {
    let [file] = &node.references[..] else { return false };
    linked.data(node).len() == LOCATION_BYTES && linked.data(&linked.nodes[file.target]).ends_with(b".rs\0")
}
