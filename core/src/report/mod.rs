//! The answer: the public, serialisable model, and the driver that builds it from a request.
//!
//! Sizes here are plain numbers of bytes, as in the JSON, and none where they cannot be known. A report also
//! keeps the shapes, signatures and plans that it was made from, so that tools and views need not read again.

mod build;
pub(crate) mod code;
pub(crate) mod driver;
mod fields;
mod function;
mod marks;
pub(crate) mod offsets;
mod param;
mod places;
mod plan;
pub(crate) mod resolve;
pub(crate) mod unread;

use std::fmt;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;
use serde::Serialize;

pub(crate) use function::Lowered;
pub use function::{Function, HiddenArgument};
pub use param::{Field, Param, ScalarClass};
pub use plan::{Access, Piece, Site};

use crate::base::diagnostics::{Diagnostic, FileId, Severity};
use crate::base::options::{Choice, Compiler, File, Host, Language, Release};
use crate::base::target::Target;
use crate::model::ir::Types;

/// Everything that is known about one input under one toolchain. It serialises to the JSON format.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Report {
    /// Of the JSON format.
    pub version: u32,
    /// What the text was read as.
    pub language: Language,
    /// The GPU.
    pub target: String,
    /// For compiled input, the GPUs that it holds code for.
    pub available_targets: Vec<String>,
    /// The back ends' release.
    pub llvm: Release,
    /// Whose layout rules apply.
    pub compiler: Compiler,
    /// The host.
    pub host: Host,
    /// The kernels and device functions, in order.
    pub functions: Vec<Function>,
    /// The structs that the text defines, each as an entry with one parameter.
    pub records: Vec<Function>,
    /// The `__constant__` and `__device__` variables, each like a struct, under the variable's name.
    #[serde(skip)]
    pub(crate) variables: Vec<Function>,
    /// The included files that were not found, as the text names them.
    pub missing_headers: Vec<String>,
    /// The macros that nothing defines, and that change a layout or hide a kernel.
    pub switches: Vec<String>,
    #[serde(skip)]
    pub(crate) hidden_kernels: Vec<crate::model::unit::HiddenKernel>,
    #[serde(skip)]
    pub(crate) host_views: Vec<crate::model::unit::HostView>,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// None if the options name no valid target.
    #[serde(skip)]
    pub(crate) context: Option<Arc<Context>>,
    #[serde(skip)]
    pub(crate) files: Vec<File>,
}

/// What the functions were lowered with.
pub(crate) struct Context {
    pub target: Target,
    pub types: Types,
    /// The same types, once for each data layout that other releases have needed. All the functions share them.
    pub types_by_layout: Mutex<Vec<Types>>,
    /// How many may work on a listing.
    pub threads: usize,
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Context").field("target", &self.target).finish_non_exhaustive()
    }
}

impl Report {
    /// By the name, because compiled code may be for a GPU that is not known.
    pub(crate) fn is_nvidia(&self) -> bool {
        self.target.starts_with("sm_")
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The settings that the answers depend on, in a few words.
    pub(crate) fn toolchain(&self) -> String {
        let language = self.language.label();
        let target = &self.target;
        let llvm = self.llvm.label();
        let host = self.host.label();
        match self.language {
            Language::Llvm | Language::OpenCl => format!("{language}, {target}, {llvm}"),
            Language::Cuda | Language::Hip => {
                format!("{language}, {target}, {}, {host}, {llvm}", self.compiler.label())
            }
            Language::C | Language::Cxx | Language::Python => format!("{language}, {host}"),
            Language::Rust => format!("{language}, {target}, {host}"),
            Language::Ptx | Language::Metadata | Language::Layout => format!("{language}, {target}"),
        }
    }

    /// The function or record that goes by this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        let exact = self.entries().find(|function| function.name == name);
        exact.or_else(|| self.entries().find(|function| function.answers_to(name)))
    }

    /// Like [`Self::function`], or else the variable of this name.
    #[doc(hidden)]
    pub fn function_or_variable(&self, name: &str) -> Option<&Function> {
        self.function(name).or_else(|| self.variables.iter().find(|variable| variable.name == name))
    }

    /// Drops all but the functions and records that go by this name, and what is said about the others.
    pub fn keep_only(&mut self, name: &str) {
        let is_exact = self.entries().any(|function| function.name == name);
        let is_kept =
            |function: &Function| if is_exact { function.name == name } else { function.answers_to(name) };
        self.functions.retain(is_kept);
        self.records.retain(is_kept);
        let kept: FxHashSet<&str> =
            self.functions.iter().chain(&self.records).map(|function| function.name.as_str()).collect();
        self.diagnostics
            .retain(|diagnostic| diagnostic.function.as_deref().is_none_or(|name| kept.contains(name)));
    }

    /// A kernel of compiled code with the names and types of the one kernel here that has its name and its layout.
    #[doc(hidden)]
    pub fn describe(&self, compiled: &Function) -> Option<Function> {
        let same_name = self.functions.iter().filter(|source| source.plain_name() == compiled.plain_name());
        let fitting: Vec<(&Function, Function)> =
            same_name.filter_map(|source| Some((source, compiled.described_by(source)?))).collect();
        // Instances of one template may all fit, and differ in their types.
        let unspaced = |text: &str| text.replace(' ', "");
        let is_instance =
            |source: &Function| unspaced(compiled.title()).contains(&format!("{}(", unspaced(&source.name)));
        let is_alone = fitting.len() == 1 && !fitting[0].0.name.contains('<');
        let mut chosen = fitting.into_iter().filter(|(source, _)| is_alone || is_instance(source));
        let (_, described) = chosen.next()?;
        chosen.next().is_none().then_some(described)
    }

    /// The text of the included file that a diagnostic names.
    pub fn included(&self, name: &str) -> Option<&str> {
        self.files.iter().find(|file| file.name == name).map(|file| file.text.as_str())
    }

    /// The name of an included file. None for the request's own text.
    pub(crate) fn file_name(&self, file: FileId) -> Option<&str> {
        Some(&self.files.get(file.included_index()?)?.name)
    }

    /// The one at this position among the functions, then the records, then the variables.
    #[doc(hidden)]
    pub fn entry(&self, position: usize) -> Option<&Function> {
        self.entries().chain(&self.variables).nth(position)
    }

    /// The functions, then the records.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().chain(&self.records)
    }
}
