//! `argscope link`: a permalink that holds the input and the files that it includes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use argscope_core::permalink::{self, Document, Side};
use argscope_core::{File, Report, analyze, analyze_with};

use super::{Outcome, require};
use crate::flags::Toolchain;
use crate::{Failure, input, messages, output, tree};

/// Firefox opens no longer address (`network.standard-url.max-length`), so the page makes none.
const LONGEST_FRAGMENT: usize = 1 << 20;

pub fn run(path: &Path, site: &str, toolchain: &Toolchain) -> Outcome {
    let mut request = input::request(path)?;
    toolchain.apply(&mut request.options);
    let folders = toolchain.include_folders();
    let included = RefCell::new(BTreeMap::new());
    let report = analyze_with(&request, &|from, name| {
        let file = input::include(&folders, from, name)?;
        included.borrow_mut().insert(absolute(Path::new(&file.name)), file.text.clone());
        Some(file)
    });
    if let Some(name) = &toolchain.function {
        require(&request, &report, name)?;
    }
    messages::problems(&request, &report);

    // Names keep the folders that tell the files apart. Those above are nobody else's business.
    let included = included.into_inner();
    let main_path = absolute(path);
    let is_common = |folder: &&Path| included.keys().all(|path| path.starts_with(folder));
    let common = main_path.ancestors().skip(1).find(is_common).unwrap_or(Path::new(""));
    let name = |path: &Path| tree::name(path.strip_prefix(common).unwrap_or(path));
    request.files = included.iter().map(|(path, text)| File::new(name(path), text)).collect();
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
    let fragment = permalink::encode(&document).map_err(Failure::Input)?;
    if fragment.len() > LONGEST_FRAGMENT {
        let length = fragment.len();
        messages::warning(&format!(
            "the link has {length} characters, and a browser may open no more than {LONGEST_FRAGMENT}"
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
