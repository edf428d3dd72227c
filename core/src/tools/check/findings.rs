//! What `check` answers: the public, serialisable model, and how a judged launch becomes part of it.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::catalogue::Catalogue;
use super::fixes::{self, Fix, Replacement, host_language};
use super::places::Places;
use super::unlaunched::Unlaunched;
use super::verdict::{Judged, Shown};
use crate::base::diagnostics::{Diagnostic, Severity};
use crate::base::options::choices;
use crate::model::launch::{self, Api, Argument, Arguments, Transport};
use crate::report::{Function, Report};
use crate::tools::compare::Verdict;
use crate::tools::judge::words::{Wording, source_language};
use crate::tools::judge::{Cause, HOST, Issue, KERNEL, Unchecked};

/// Every launch that was found, with its verdict. It serialises to the JSON format.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Check {
    /// Of the JSON format.
    pub version: u32,
    /// A mismatch if any launch is, and a match if there are launches, all match, and none can have been skipped.
    pub verdict: Verdict,
    /// By file and line.
    pub launches: Vec<Launch>,
    /// How many more were left out by a comment.
    pub silenced: usize,
    /// The kernels that no launch was traced to.
    pub unlaunched: Vec<Unlaunched>,
    /// The files that were not read, or not to their end. `diagnostics` says why.
    pub skipped: Vec<String>,
    /// What stopped a file from being read, and the errors and warnings of the kernels that are launched.
    pub diagnostics: Vec<Diagnostic>,
    /// The kernels' sources that the host code holds in strings, where the settings ask for them.
    #[doc(hidden)]
    #[serde(skip)]
    pub strings: Vec<super::KernelString>,
}

choices! {
    /// The outcome for one launch.
    LaunchVerdict {
        Match = "match", "The count and every by-value argument are known and agree, and there is no warning";
        Mismatch = "mismatch", "It is wrong for every kernel that it could name";
        Partial = "partial", "What is known agrees, or there is a warning";
        Unknown = "unknown", "Its kernel or its arguments could not be followed";
    }
}

/// One call that launches a kernel.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Launch {
    /// The call as the user wrote it, outside any wrapper. For OpenCL, the enqueue.
    #[serde(flatten)]
    pub place: Place,
    /// The library that it goes through.
    pub api: Api,
    /// The kernel's plain name, unless it could be one of several. For a copy to a variable, that variable's.
    pub kernel: Option<String>,
    /// Whether it sends what the kernel reads.
    pub verdict: LaunchVerdict,
    /// Why it is neither a match nor a mismatch, or which of several kernels the differences are with.
    pub reason: Option<String>,
    /// Errors first.
    pub differences: Vec<Difference>,
    /// What the choice of the kernel, and the numbers of either side, take for granted.
    pub assumptions: Vec<String>,
    /// What lies behind its arguments and could not be seen, such as the type of an array's elements.
    pub unchecked: Vec<String>,
    /// The builds in which it has this verdict, if it has a better one in another.
    pub builds: Vec<String>,
    #[serde(skip)]
    pub(crate) subject: Option<Subject>,
}

/// One disagreement between a launch and its kernel.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LaunchDifference"))]
#[non_exhaustive]
pub struct Difference {
    /// Only an error is a mismatch.
    pub severity: Severity,
    /// Why.
    pub cause: Cause,
    /// The name of the kernel's parameter, if it has one for this.
    pub parameter: Option<String>,
    /// What is wrong, in a sentence.
    pub message: String,
    /// What to do, in a sentence.
    pub fix: String,
    /// Replacements that make that change together. Empty where it is not mechanical.
    #[serde(default)]
    pub edits: Vec<Edit>,
    /// The argument, or the call that sets it; the launch, for one that is missing.
    pub sent: Place,
    /// The parameter or its member; the kernel, for an argument too many.
    pub read: Place,
    /// The text that decides the type that is sent, where it is known.
    #[serde(default)]
    pub decided: Option<Place>,
    /// Its position among the launch's arguments.
    #[serde(skip)]
    pub(super) argument: Option<usize>,
    /// Equal for differences with one parameter that have one cause.
    #[serde(skip)]
    pub(super) sent_type: String,
}

/// A replacement of some text in a file.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LaunchEdit"))]
#[non_exhaustive]
pub struct Edit {
    /// What is replaced.
    #[serde(flatten)]
    pub place: Place,
    /// The text that is there now.
    pub original: String,
    /// The text to put there.
    pub replacement: String,
}

/// A part of a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SourcePlace"))]
#[non_exhaustive]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// Of its first character.
    pub line: u32,
    /// Of its first character.
    pub column: u32,
    /// The line that it ends on.
    pub end_line: u32,
    /// The column just after its last character.
    pub end_column: u32,
    #[serde(skip)]
    pub(crate) bytes: Range<usize>,
}

impl Place {
    /// Its bytes in the file.
    pub fn byte_range(&self) -> Range<usize> {
        self.bytes.clone()
    }
}

/// The arguments and the kernel that a launch's differences are between, kept for drawing.
#[derive(Clone)]
pub(crate) struct Subject {
    launch: Arc<launch::Launch>,
    variant: usize,
    pub report: Arc<Report>,
    /// The file that was read for the report.
    source_file: Arc<str>,
    function: usize,
    pub issues: Vec<Issue>,
    /// Of each argument, and of each parameter.
    pub places: [Vec<Place>; 2],
}

impl std::fmt::Debug for Subject {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Subject").field("kernel", &self.kernel().name).finish_non_exhaustive()
    }
}

impl Subject {
    pub fn kernel(&self) -> &Function {
        &self.report.functions[self.function]
    }

    pub fn variant(&self) -> &launch::Variant {
        &self.launch.variants[self.variant]
    }

    pub fn arguments(&self) -> &[Argument] {
        self.variant().arguments.as_slice()
    }
}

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
            names.next().filter(|&first| judged.are_all_found && names.all(|other| other == first));
        let mut found = Self {
            place: places.place(&launch.location),
            api: launch.api,
            kernel: first_name.cloned(),
            verdict: judged.verdict,
            reason: judged.reason.map(|reason| reason.describe(places)),
            differences: Vec::new(),
            assumptions: judged.presumptions.iter().map(ToString::to_string).collect(),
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
        mut shown: Shown,
    ) {
        let source = catalogue.source(shown.kernel);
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
                decided: typing.filter(|_| issue.is_of_types()).map(|typing| places.place(&typing.location)),
                read: places.in_source(source, read.map_or(kernel.span, |item| item.span)),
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
        let read_places = kernel.params.iter().map(|param| places.in_source(source, param.span)).collect();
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

    /// Whether it has an error or a warning.
    pub(super) fn has_faults(&self) -> bool {
        self.differences.iter().any(|difference| difference.severity != Severity::Note)
    }

    /// Those that its call, its arguments and its kernel are in.
    pub(super) fn files(&self) -> impl Iterator<Item = &str> {
        let of_subject = self.subject.iter().flat_map(|subject| {
            let places = subject.places.iter().flatten().map(|place| place.file.as_str());
            places.chain([&*subject.source_file])
        });
        of_subject.chain([self.place.file.as_str()])
    }

    /// Whether it copies data to a variable on the device, and launches nothing.
    #[doc(hidden)]
    pub fn is_copy(&self) -> bool {
        self.subject.as_ref().is_some_and(|subject| matches!(subject.variant().arguments, Arguments::Copy(_)))
    }

    /// The kernel that the differences are with, and the report of its source.
    #[doc(hidden)]
    pub fn shown_kernel(&self) -> Option<(&Report, &Function)> {
        self.subject.as_ref().map(|subject| (&*subject.report, subject.kernel()))
    }
}
