//! What `check` answers: the public, serialisable model.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::diagnostics::{Diagnostic, Severity};
use crate::base::options::choices;
use crate::model::launch::{self, Api, Argument, Arguments};
use crate::report::{Function, Report};
use crate::tools::compare::Verdict;
use crate::tools::judge::{Cause, Issue};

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
    pub strings: Vec<KernelString>,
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
    pub(super) launch: Arc<launch::Launch>,
    pub(super) variant: usize,
    pub report: Arc<Report>,
    /// The file that was read for the report.
    pub(super) source_file: Arc<str>,
    pub(super) function: usize,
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

impl Launch {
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

/// One string, as it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelString {
    /// Where the string is.
    pub place: Place,
    /// Its value, which the report's own spans count in.
    pub text: String,
    /// Its kernels and structs.
    pub report: Report,
}
