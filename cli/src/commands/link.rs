//! `argscope link`: a permalink that holds the input and the files that it includes, within `Bounds`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use argscope_core::permalink::{self, Document, Side};
use argscope_core::{File, Report, analyze};

use super::{Outcome, require};
use crate::bounds::Bounds;
use crate::flags::Toolchain;
use crate::{Failure, input, messages, output, tree};

/// Firefox opens no longer address (`network.standard-url.max-length`), so the page makes none.
const MAX_FRAGMENT_BYTES: usize = 1 << 20;

pub fn run(path: &Path, site: &str, toolchain: &Toolchain) -> Outcome {
    let mut request = input::request(path)?;
    toolchain.apply(&mut request.options);
    let folders = toolchain.include_folders();
    let bounds = Bounds::new(&[path.to_owned()], folders.iter().map(PathBuf::as_path));
    // In the order in which they are found, which `#include_next` goes by on the page.
    let included: RefCell<Vec<File>> = RefCell::default();
    let seen = RefCell::new(HashSet::new());
    let includes = |from: &str, name: &str| {
        let file =
            input::include(&folders, from, name).filter(|file| bounds.admits(Path::new(&file.name)))?;
        if seen.borrow_mut().insert(absolute(Path::new(&file.name))) {
            included.borrow_mut().push(file.clone());
        }
        Some(file)
    };
    let report = super::analyze(&mut request, &includes, toolchain);
    if let Some(name) = &toolchain.function {
        require(&request, &report, name)?;
    }
    messages::problems(&request, &report);

    // Names keep the folders that tell the files apart. Those above are nobody else's business.
    let included = included.into_inner();
    messages::note(&format!("the link holds {}", messages::shown_name(&request.name)));
    for file in &included {
        messages::note(&format!("the link holds {}", file.name));
    }
    bounds.report();
    let paths = seen.into_inner();
    let main_path = absolute(path);
    let is_common = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let common = main_path.ancestors().skip(1).find(is_common).unwrap_or(Path::new(""));
    let name = |path: &Path| tree::name(path.strip_prefix(common).unwrap_or(path));
    request.files = included
        .into_iter()
        .map(|file| File::new(name(&absolute(Path::new(&file.name))), file.text))
        .collect();
    if !request.name.is_empty() {
        request.name = name(&main_path);
    }
    if !request.files.is_empty() && placements(&analyze(&request)) != placements(&report) {
        messages::warning(
            "the page has no -I, and takes another of two headers with one name, so it shows other offsets",
        );
    }

    let mut document = Document::default();
    document.main = Side::new(request, toolchain.function.clone());
    let fragment = permalink::encode(&document).map_err(|error| Failure::Input(error.to_string()))?;
    if fragment.len() > MAX_FRAGMENT_BYTES {
        let length = fragment.len();
        messages::warning(&format!(
            "the link has {length} characters, and a browser may open no more than {MAX_FRAGMENT_BYTES}"
        ));
    }
    output::plain(&format!("{}#{fragment}\n", site.split('#').next().unwrap_or(site)))?;
    Ok(!report.has_errors())
}

fn absolute(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// The offset and size of every parameter.
fn placements(report: &Report) -> Vec<[Option<u64>; 2]> {
    let params = report.functions.iter().chain(&report.records).flat_map(|function| &function.params);
    params.map(|param| [param.offset, param.size]).collect()
}
