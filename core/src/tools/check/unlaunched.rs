//! The kernels that no launch was traced to, so that the totals say how much was not checked.

use rustc_hash::FxHashSet;

use super::catalogue::Catalogue;
use super::chevrons;
use super::model::{Place, Unlaunched};
use super::places::Places;
use super::verdict::Judged;
use crate::base::diagnostics::Span;
use crate::model::launch::HOLE;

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
    let with_chevrons = chevrons::launching_files(catalogue.survey);
    let mut is_new = |name: &str| {
        !name.contains(HOLE)
            && !catalogue.survey.mentioning(name).iter().any(|file| with_chevrons.contains(file))
            && seen.insert(name.to_owned())
    };
    let mut found = Vec::new();
    let mut add = |kernel: &str, place: Place| {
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
        (0..catalogue.readings.len()).filter(|&source| !catalogue.readings[source].request.lists_variables);
    for kernel in sources.flat_map(|source| catalogue.kernels_of(source)) {
        let name = &catalogue.identity(kernel).plain;
        if is_new(name) {
            add(name, catalogue.reading(kernel).place(places, catalogue.function(kernel).span));
        }
    }
    found.sort_unstable();
    found
}
