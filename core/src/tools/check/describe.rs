//! Puts a judged launch into words and places.

use std::sync::Arc;

use super::catalogue::Catalogue;
use super::comparison::Comparison;
use super::fixes::{self, Fix, Replacement, host_language};
use super::model::{Difference, Edit, Launch, LaunchVerdict, Subject};
use super::places::Places;
use super::verdict::Judged;
use crate::model::launch::{self, Arguments, Transport};
use crate::report::Function;
use crate::tools::judge::words::{Wording, source_language};
use crate::tools::judge::{HOST, KERNEL, Unchecked};

/// One phrase for each kind of thing that was not seen.
fn unchecked(mut all: Vec<Unchecked>, kernel: &Function) -> Vec<String> {
    all.sort_unstable();
    all.dedup();
    let phrase = |of_a_kind: &[Unchecked]| {
        let params = of_a_kind.iter().filter_map(|one| kernel.params.get(one.parameter));
        of_a_kind[0].unseen.phrase(&params.map(|param| param.name.clone()).collect::<Vec<_>>())
    };
    all.chunk_by(|first, second| first.unseen == second.unseen).map(phrase).collect()
}

impl Launch {
    pub(super) fn new(
        catalogue: &Catalogue<'_>,
        places: &mut Places<'_>,
        launch: Arc<launch::Launch>,
        judged: Judged,
    ) -> Self {
        let mut names = judged.kernels.iter().map(|&kernel| &catalogue.identity(kernel).plain);
        let first_name =
            names.next().filter(|&first| judged.not_found.is_empty() && names.all(|other| other == first));
        let mut found = Self {
            place: places.place(&launch.location),
            api: launch.api,
            kernel: first_name.cloned(),
            verdict: judged.verdict,
            reason: judged.reason.map(|reason| reason.describe(places)),
            differences: Vec::new(),
            assumptions: judged.assumptions.iter().map(ToString::to_string).collect(),
            unchecked: Vec::new(),
            builds: Vec::new(),
            subject: None,
        };
        if let Some(shown) = judged.shown {
            found.describe(catalogue, places, launch, shown);
        }
        found
    }

    fn describe(
        &mut self,
        catalogue: &Catalogue<'_>,
        places: &mut Places<'_>,
        launch: Arc<launch::Launch>,
        mut shown: Comparison,
    ) {
        let source = catalogue.reading(shown.kernel);
        let kernel = catalogue.function(shown.kernel);
        let variant = &launch.variants[shown.variant];
        let arguments = variant.arguments.as_slice();
        let wording = Wording {
            labels: match variant.arguments {
                Arguments::HostPass(_) => ["the host pass", "the device pass"],
                Arguments::Copy(_) => ["the copy", "the device"],
                _ => ["the launch", "the kernel"],
            },
            languages: [Some(host_language(launch.api)), source_language(source.report.language)],
            is_host_known: true,
            is_one_text: matches!(variant.arguments, Arguments::HostPass(_)),
            is_packed: variant.transport == Transport::Packed,
            is_block: matches!(variant.arguments, Arguments::Block(_)),
            has_constant_bank: source.report.is_nvidia(),
        };
        let sent_places: Vec<_> = arguments.iter().map(|argument| places.place(&argument.location)).collect();
        shown.outcome.sort();
        // Where the counts differ, or the kernel is one of several, which type an argument should have is a guess.
        let is_lined_up = self.kernel.is_some() && arguments.len() == kernel.params.len();
        for issue in &shown.outcome.issues {
            let sentences = wording.describe(issue);
            let sent = issue.on_ruler(HOST);
            let read = issue.on_ruler(KERNEL);
            let argument = sent.map(|item| item.root_index);
            let typing = argument.and_then(|index| arguments.get(index)?.typing.as_ref());
            let proposed = match variant.arguments {
                Arguments::HostPass(_) | Arguments::Copy(_) => None,
                _ => fixes::propose(launch.api, issue, arguments, places),
            };
            let mut fix = proposed.unwrap_or(Fix::words(sentences.fix));
            // A value that is named after another parameter is more likely out of place than of the wrong type.
            let is_named_otherwise = sent.is_some_and(|item| {
                let position = kernel.params.iter().position(|param| param.name == item.path);
                position.is_some_and(|position| position != item.root_index)
            });
            if !is_lined_up || is_named_otherwise {
                fix.replacements.clear();
            }
            let edit = |Replacement { location, text }| Edit {
                original: places.text(&location).unwrap_or_default().to_owned(),
                place: places.place(&location),
                replacement: text,
            };
            let edits = fix.replacements.into_iter().map(edit).collect();
            self.differences.push(Difference {
                severity: issue.severity,
                cause: issue.cause(),
                parameter: read
                    .and_then(|item| kernel.params.get(item.root_index))
                    .map(|param| param.name.clone()),
                message: sentences.message,
                fix: fix.sentence,
                edits,
                sent: match issue.own_location() {
                    Some(location) => places.place(location),
                    None => argument.and_then(|index| sent_places.get(index)).unwrap_or(&self.place).clone(),
                },
                decided: match typing {
                    Some(typing) if issue.is_of_types() => Some(places.place(&typing.location)),
                    _ => None,
                },
                read: source.place(places, read.map_or(kernel.span, |item| item.span)),
                argument,
                sent_type: issue.sent_type(),
            });
        }
        self.unchecked = unchecked(shown.outcome.unchecked, kernel);
        if self.verdict == LaunchVerdict::Match && self.has_faults() {
            self.verdict = LaunchVerdict::Partial;
            let about = self.differences[0]
                .parameter
                .as_ref()
                .map(|name| format!(" for `{name}`"))
                .unwrap_or_default();
            self.reason = Some(format!("the sizes agree, but there is a warning{about}"));
        }

        self.assumptions.extend_from_slice(&kernel.assumptions);
        for assumption in arguments
            .iter()
            .filter_map(|argument| argument.value.shape())
            .flat_map(|shape| &shape.assumptions)
        {
            let assumption = assumption.to_string();
            if !self.assumptions.contains(&assumption) {
                self.assumptions.push(assumption);
            }
        }
        let read_places = kernel.params.iter().map(|param| source.place(places, param.span)).collect();
        self.subject = Some(Subject {
            variant: shown.variant,
            report: source.report.clone(),
            source_file: source.file.clone(),
            function: shown.kernel.function,
            issues: shown.outcome.issues,
            places: [sent_places, read_places],
            launch,
        });
    }
}
