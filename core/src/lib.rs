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

mod advise;
mod amdgpu;
mod classify;
pub mod compare;
mod datalayout;
pub mod decode;
mod diag;
mod driver;
mod flatten;
mod folded;
mod front;
mod ir;
mod layout;
mod limits;
mod listing;
mod nvptx;
mod options;
pub mod pack;
pub mod permalink;
mod plan;
pub mod query;
pub mod render;
mod report;
mod resolve;
mod rules;
mod shape;
mod sort;
mod source;
mod target;
mod unit;
mod units;

pub use diag::{Diagnostic, Severity};
pub use front::binary::{is_binary, read_binary};
pub use limits::INPUT_BYTES;
pub use options::{
    Choice, CodeObject, Compiler, File, Host, Includes, KernargLowering, Language, Options, Os, Pointers,
    Release, Request, Toolkit,
};
pub use report::{Field, Function, HiddenArgument, Param, Report};
pub use target::{is_target, targets};
pub use unit::Kind;

/// Answers a request. Whatever is wrong with it is among the report's diagnostics.
pub fn analyze(request: &Request) -> Report {
    analyze_with(request, &|_, _| None)
}

/// Like [`analyze`], and asks `includes` for the included files that the request does not hold.
pub fn analyze_with(request: &Request, includes: Includes<'_>) -> Report {
    let mut report = driver::run(request, includes);
    let notes = advise::notes(request, includes, &report);
    report.diagnostics.extend(notes);
    driver::locate(&mut report, &request.text);
    report
}
