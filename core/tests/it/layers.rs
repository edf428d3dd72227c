//! What the compiler cannot hold: that the folders of `core/src` import one way, in the order that
//! `docs/architecture.md` gives, and that the pre-commit hook agrees with core.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: &[&str] = &["base", "model", "abi", "read", "code", "host", "report", "tools", "view"];

/// Unit tests may reach further, to set up what they test.
fn add_sources(folder: &Path, sources: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_sources(&path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            sources.push(path);
        }
    }
}

#[test]
fn the_hook_reads_the_same_files_as_a_folder_does() {
    let extensions: Vec<&str> = argscope_core::check::folder_extensions().collect();
    let pattern = format!("({})(\\.in)?", extensions.join("|").replace('+', "\\+"));
    let hooks = include_str!("../../../.pre-commit-hooks.yaml");
    assert!(hooks.contains(&pattern), "the pattern should hold {pattern}");
}

#[test]
fn no_folder_imports_from_a_later_one() {
    let mut violations = Vec::new();
    for (position, layer) in LAYERS.iter().enumerate() {
        let mut sources = Vec::new();
        add_sources(&argscope_testkit::repository().join("core/src").join(layer), &mut sources);
        for path in sources {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod ").next().unwrap();
            for later in
                LAYERS[position + 1..].iter().filter(|later| code.contains(&format!("crate::{later}::")))
            {
                violations.push(format!("{} imports from {later}", path.display()));
            }
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}
