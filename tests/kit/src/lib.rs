//! What the tests share with `cargo xtask record` and `cargo xtask bench`. It does not depend on
//! core, so the same reader judges a compiler's listing and ours.

pub mod bodies;
pub mod drawn;
pub mod gcn;
pub mod hierarchies;
pub mod ir;
pub mod launches;
pub mod links;
pub mod ptx;
pub mod recording;
pub mod replay;
pub mod signatures;
pub mod sources;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// What is known about one function, as named one-line values.
pub type Facts = BTreeMap<String, String>;

/// The facts of each function in a listing, by symbol.
pub type Functions = BTreeMap<String, Facts>;

/// Joins the items of a fact that is a list. Failing tests show such facts item by item.
pub const SEPARATOR: &str = "; ";

/// The top folder of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tests/kit")
}

/// Options from flags such as `--target sm_90 --unused 0`, by way of their JSON. A flag with no value takes `true`.
pub fn options<Options: Default + Serialize + DeserializeOwned>(flags: &str) -> Options {
    let mut options = serde_json::to_value(Options::default()).expect("options are JSON");
    for flag in format!(" {flags}").split(" --").skip(1) {
        let (key, value) = flag.trim().split_once(' ').unwrap_or((flag.trim(), "true"));
        match &mut options[key.replace('-', "_")] {
            serde_json::Value::Array(list) => list.push(value.trim().into()),
            slot if slot.is_number() || slot.is_boolean() => {
                *slot = value.parse().expect("a number or a boolean")
            }
            slot => *slot = value.trim().into(),
        }
    }
    serde_json::from_value(options).unwrap_or_else(|error| panic!("{flags}: {error}"))
}

/// Builds facts from pairs.
pub fn facts<K: ToString, V: ToString>(pairs: impl IntoIterator<Item = (K, V)>) -> Facts {
    pairs.into_iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

/// A `layout` in the order given, and a `sequence` whose order is the scheduler's business.
fn layout_and_sequence(layout: &[String], mut sequence: Vec<String>) -> Facts {
    sequence.sort();
    facts([("layout", layout.join(SEPARATOR)), ("sequence", sequence.join(SEPARATOR))])
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
