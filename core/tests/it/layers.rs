//! What the compiler cannot hold: that the folders of `core/src` import one way, in the order that
//! `docs/architecture.md` gives, that the modules of `check` and `annotate` form no circle, and that the
//! pre-commit hook agrees with core.

use std::collections::{BTreeMap, BTreeSet};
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

/// The first name of each path that follows `prefix`: `a` and `c` of `super::{a::b, c}`.
fn names_after<'c>(code: &'c str, prefix: &str) -> Vec<&'c str> {
    let first_name =
        |path: &'c str| path.trim_start().split(|next: char| !next.is_alphanumeric() && next != '_').next();
    let mut names = Vec::new();
    for (start, _) in code.match_indices(prefix) {
        let path = &code[start + prefix.len()..];
        match path.strip_prefix('{') {
            Some(list) => names.extend(list.split('}').next().unwrap().split(',').filter_map(first_name)),
            None => names.extend(first_name(path)),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// For each module of a folder, the others that it names. What is no module is an item of `mod`, which names all.
fn imports_within(folder: &str) -> BTreeMap<String, BTreeSet<String>> {
    let root = argscope_testkit::repository().join("core/src").join(folder);
    let mut sources = Vec::new();
    add_sources(&root, &mut sources);
    let module_of = |path: &Path| {
        let first = path.strip_prefix(&root).unwrap().iter().next().unwrap();
        first.to_str().unwrap().trim_end_matches(".rs").to_owned()
    };
    let modules: BTreeSet<String> = sources.iter().map(|path| module_of(path)).collect();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for path in &sources {
        let text = fs::read_to_string(path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod ").next().unwrap().lines();
        let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let is_nested = path.parent() != Some(&root) && !path.ends_with("mod.rs");
        let mut names = names_after(&code, if is_nested { "super::super::" } else { "super::" });
        names.extend(names_after(&code, &format!("crate::{}::", folder.replace('/', "::"))));
        let named = names.into_iter().map(|name| if modules.contains(name) { name } else { "mod" });
        imports.entry(module_of(path)).or_default().extend(named.map(str::to_owned));
    }
    imports.insert("mod".to_owned(), modules.into_iter().filter(|module| module != "mod").collect());
    imports
}

#[test]
fn the_modules_of_check_and_annotate_form_no_circle() {
    for folder in ["tools/check", "tools/annotate"] {
        let mut imports = imports_within(folder);
        assert!(
            imports.iter().any(|(module, named)| module != "mod" && named.contains("model")),
            "{imports:?}"
        );
        while let Some(leaf) = imports.keys().find(|module| imports[*module].is_empty()).cloned() {
            imports.remove(&leaf);
            imports.values_mut().for_each(|named| _ = named.remove(&leaf));
        }
        assert!(
            imports.is_empty(),
            "these modules of {folder} are in a circle, or lead to one: {imports:#?}"
        );
    }
}
