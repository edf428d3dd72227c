//! The kernels that no launch was traced to, so that the totals say how much was not checked.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::catalogue::Catalogue;
use super::places::Places;
use super::verdict::Judged;
use crate::base::diagnostics::Span;
use crate::model::launch::HOLE;

/// A kernel that no listed launch may name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Unlaunched {
    /// Where it is defined.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Its plain name.
    pub kernel: String,
}

/// Each name once. Those that `<<< >>>` may launch are left out, as the compiler checks them. A text that no launch
/// needed is not read for this, so a kernel that a macro makes there is not listed.
pub(super) fn unlaunched(
    catalogue: &Catalogue<'_>,
    judged: &[Judged],
    places: &mut Places<'_>,
) -> Vec<Unlaunched> {
    let launched = judged.iter().flat_map(|judged| &judged.kernels);
    let mut seen: FxHashSet<String> =
        launched.map(|&kernel| catalogue.identity(kernel).plain.clone()).collect();
    let typed = catalogue.texts.files_with_typed_launches();
    let mut is_new = |name: &str| {
        !name.contains(HOLE)
            && !catalogue.texts.has_typed_launch(name, &typed)
            && seen.insert(name.to_owned())
    };
    let mut found = Vec::new();
    let mut add = |kernel: &str, place: super::Place| {
        found.push(Unlaunched { file: place.file, line: place.line, kernel: kernel.to_owned() });
    };
    for text in catalogue.texts.ids().filter(|&text| !catalogue.texts.is_compiled(text)) {
        for head in catalogue.texts.heads(text).iter().filter(|head| is_new(&head.name)) {
            let span = Span::new(head.offset..head.offset + head.name.len());
            let text = &catalogue.texts[text];
            add(&head.name, places.place(&places.in_text(&text.file, text.embedded.as_deref(), span)));
        }
    }
    let sources =
        (0..catalogue.sources.len()).filter(|&source| !catalogue.sources[source].job.lists_variables);
    for kernel in sources.flat_map(|source| catalogue.kernels_of(source)) {
        let name = &catalogue.identity(kernel).plain;
        if is_new(name) {
            add(name, places.in_source(catalogue.source(kernel), catalogue.function(kernel).span));
        }
    }
    found.sort_unstable();
    found
}
