//! Names and types for compiled code, from DWARF, from an IR module's debug metadata, or from a mangled name.
//!
//! This is the exact route to what no reader of source can lay out, such as a lambda's captures. What is found
//! here only describes: the code's own offsets and sizes stay the authority, and a description that does not
//! fit them is dropped.
//!
//! DWARF and LLVM's metadata are one model in two encodings. Each gives `Entry`s, and `shapes` does the rest.

#[cfg(feature = "binary")]
pub(super) mod dwarf;
pub(crate) mod mangled;
pub(super) mod metadata;

mod entry;
mod shapes;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::shape::Shape;

/// A parameter as the source declared it.
#[derive(Clone)]
pub(super) struct Declared {
    pub name: Option<String>,
    /// It has no extent where the debug information leaves the type out.
    pub shape: Arc<Shape>,
}

/// The elements of a parameter pack share one name. They are told apart as gdb does: `args#0`, `args#1`.
fn number_pack_elements(parameters: &mut [Declared]) {
    let mut positions: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, parameter) in parameters.iter().enumerate() {
        if let Some(name) = &parameter.name {
            positions.entry(name.clone()).or_default().push(position);
        }
    }
    for (name, pack) in positions.iter().filter(|(_, pack)| pack.len() > 1) {
        for (element, &position) in pack.iter().enumerate() {
            parameters[position].name = Some(format!("{name}#{element}"));
        }
    }
}
