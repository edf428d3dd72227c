//! Where does each byte of a GPU function's arguments go, and which instructions move it?
//!
//! This crate answers without running a compiler, and does no I/O.
//!
//! ```
//! use argscope_core::{Request, analyze};
//!
//! let mut request = Request::new("declare ptx_kernel void @k(i32 %n, { i8, double } %pair)");
//! request.options.target = Some("sm_90".into());
//! let report = analyze(&request);
//! let kernel = &report.functions[0];
//! assert_eq!(kernel.size, Some(24));
//! assert_eq!(kernel.params[1].offset, Some(8));
//! ```

// The model keeps what a reader that is left out would use.
#![cfg_attr(
    not(all(feature = "binary", feature = "python", feature = "rust")),
    allow(dead_code, unused_imports)
)]

// In the order of the flow: each imports only from those above it.
mod base;

mod model;

mod abi;

mod read;

mod code;

mod host;

mod report;

mod tools;

mod view;

#[doc(hidden)]
pub use abi::rules::nearest_gpu;
use base::diagnostics::Code;
#[doc(hidden)]
pub use base::diagnostics::Remedy;
pub use base::diagnostics::{Diagnostic, Severity};
pub use base::limits::INPUT_BYTES;
pub use base::options::{
    Choice, CodeObject, Compiler, Depth, File, Host, Includes, KernargLowering, Language, Offsets, Options,
    Os, Pointers, Release, Request, Standard, Toolkit,
};
pub use base::search::Search;
pub use base::target::{is_target, targets};
#[doc(hidden)]
pub use base::text::{is_unprintable, plain_text, printable};
pub use model::unit::{Kind, Reached, Route};
pub use read::binary::{BinaryError, Members, is_binary, read_binary, read_binary_with};
pub use report::{Access, Field, Function, HiddenArgument, Param, Piece, Report, ScalarClass, Site};
#[cfg(feature = "folder")]
#[doc(hidden)]
pub use tools::folder;
pub use tools::{decode, pack};
pub use view::{permalink, query, render};

/// Names each access to a parameter in compiled code: PTX, SASS, AMD assembly or LLVM IR.
///
/// Only what is sure is called unread. [`render::annotated`] gives the code with its comments.
pub mod annotate {
    pub use crate::tools::annotate::{
        AccessKind, AnnotatedFunction, Annotation, CodeAccess, CopyCause, Form, LocalCopy, RegisterContent,
        annotate, form_of,
    };
    #[doc(hidden)]
    pub use crate::tools::annotate::{Overlaid, overlay};
}

/// Finds the launches in host code, and holds what each sends against what its kernel reads.
///
/// A launch is a mismatch only if no kernel that it could name fits. Nothing that is read is ever run.
pub mod check {
    pub use crate::host::apis::{Wrapper, WrapperOperand, WrapperRole};
    #[doc(hidden)]
    pub use crate::read::build_options::{gpu_named, standard_named};
    #[doc(hidden)]
    pub use crate::read::file_kind::{has_known_extension, is_header, is_script, why_not_read};
    pub use crate::read::project::ReadFile;
    #[cfg(feature = "python")]
    #[doc(hidden)]
    pub use crate::read::python::written_files;
    pub use crate::tools::check::{
        Api, Build, Check, Difference, Edit, FileLanguage, FileSettings, Launch, LaunchVerdict, Pairing,
        Place, Settings, Unlaunched, check, check_builds, check_with,
    };
    #[doc(hidden)]
    pub use crate::tools::check::{Finding, KernelString, Site, analyze_files, may_launch};
    pub use crate::tools::compare::Verdict;
    #[doc(hidden)]
    pub use crate::view::query::overlay::launch_diagram as diagram;
}

/// Finds where two descriptions of one argument list disagree.
///
/// Signedness and a pointer against an integer of its size are no disagreement. Nor is an opaque run of bytes
/// against a struct in the same place.
pub mod compare {
    pub use crate::tools::compare::{
        Cause, Comparison, Difference, Input, Pair, Place, ReleaseNote, Settings, Side, Transport, Verdict,
        analyze_pair, compare, compare_with, releases,
    };
    #[doc(hidden)]
    pub use crate::tools::compare::{
        PairOrigin, Position, ReadWith, Reading, ReleaseRun, RuleChange, compare_files, compare_requests,
        read_files, timeline,
    };
    pub use crate::view::query::overlay::comparison_diagram as diagram;
}

/// Answers a request. Whatever is wrong with it is among the report's diagnostics.
pub fn analyze(request: &Request) -> Report {
    analyze_with(request, &|_, _| None)
}

/// Like [`analyze`], and asks `includes` for the included files that the request does not hold.
pub fn analyze_with(request: &Request, includes: Includes<'_>) -> Report {
    let mut report = analyze_without_advice(request, includes);
    advise(request, includes, &mut report);
    report
}

/// Like [`analyze_with`], for the one entry of this name. In the C family that may be any type or constant in sight,
/// such as `Record<HitData>`. It is then added to the request's `instantiate`.
pub fn analyze_named(request: &mut Request, includes: Includes<'_>, name: &str) -> Report {
    let report = analyze_with(request, includes);
    let is_function = report.function(name).is_some_and(|entry| entry.kind != Kind::Record);
    if is_function || !report.language.is_c_family() {
        return report;
    }
    let mut asking = request.clone();
    asking.options.instantiate.push(name.to_owned());
    let asked = analyze_with(&asking, includes);
    let is_refused =
        |report: &Report| report.diagnostics.iter().filter(|found| found.is(Code::BadInstance)).count();
    if asked.function(name).is_none() || is_refused(&asked) > is_refused(&report) {
        return report;
    }
    *request = asking;
    asked
}

/// The first half of [`analyze_with`], which the page paints before it asks for the second.
#[doc(hidden)]
pub fn analyze_without_advice(request: &Request, includes: Includes<'_>) -> Report {
    report::driver::run(request, includes)
}

/// Adds the advice to the report that [`analyze_without_advice`] gave for this request.
#[doc(hidden)]
pub fn advise(request: &Request, includes: Includes<'_>, report: &mut Report) {
    if request.depth == Depth::Offsets {
        return;
    }
    let notes = tools::advise::notes(request, includes, report);
    report.add_diagnostics(notes, &request.text);
}
