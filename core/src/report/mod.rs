//! The answer: the public, serialisable model.

mod build;
pub(crate) mod driver;
mod fields;
mod resolve;

use std::sync::Arc;

use serde::Serialize;

pub(crate) use build::build;

use crate::abi::plan::Lowering;
use crate::base::diagnostics::{Diagnostic, Severity, Span};
use crate::base::options::{Choice, Compiler, File, Host, Language, Release};
use crate::base::target::Target;
use crate::base::units::BitRange;
use crate::model::ir::{Signature, Types};
use crate::model::shape::{Node, Shape};
use crate::model::unit::Kind;

/// Everything that is known about one input under one toolchain. It serialises to the JSON format.
#[derive(Serialize)]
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
    /// The included files that were not found, as the text names them.
    pub missing_headers: Vec<String>,
    /// The macros that nothing defines, and that change a layout or hide a kernel.
    pub switches: Vec<String>,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// None if the options name no valid target.
    #[serde(skip)]
    pub(crate) context: Option<Context>,
    #[serde(skip)]
    pub(crate) files: Vec<File>,
}

pub(crate) struct Context {
    pub target: Target,
    pub types: Types,
}

impl Report {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The settings that the answers depend on, in a few words.
    pub(crate) fn toolchain(&self) -> String {
        let (language, target, llvm, host) =
            (self.language.label(), &self.target, self.llvm.label(), self.host.label());
        match self.language {
            Language::Llvm | Language::OpenCl => format!("{language}, {target}, {llvm}"),
            Language::Cuda | Language::Hip => {
                format!("{language}, {target}, {}, {host}, {llvm}", self.compiler.label())
            }
            Language::Rust => format!("{language}, {target}, {host}"),
            Language::Ptx | Language::Metadata | Language::Layout => format!("{language}, {target}"),
        }
    }

    /// The function or record that goes by this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        let exact = self.entries().find(|function| function.name == name);
        exact.or_else(|| self.entries().find(|function| function.answers_to(name)))
    }

    /// Drops all but the functions and records that go by this name, and what is said about the others.
    pub fn keep_only(&mut self, name: &str) {
        let is_exact = self.entries().any(|function| function.name == name);
        let is_kept =
            |function: &Function| if is_exact { function.name == name } else { function.answers_to(name) };
        self.functions.retain(is_kept);
        self.records.retain(is_kept);
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        diagnostics.retain(|found| {
            found.function.as_ref().is_none_or(|own| self.entries().any(|kept| kept.name == *own))
        });
        self.diagnostics = diagnostics;
    }

    /// The text of the included file that a diagnostic names.
    pub fn included(&self, name: &str) -> Option<&str> {
        self.files.iter().find(|file| file.name == name).map(|file| file.text.as_str())
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().chain(&self.records)
    }
}

/// A kernel, a device function or a struct. Sizes are bytes, and none where they cannot be known.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Function {
    /// As written; the symbol, for IR and binaries.
    pub name: String,
    /// A mangled name in readable form.
    pub demangled: Option<String>,
    /// What it is.
    pub kind: Kind,
    /// What a launcher passes: up to the last parameter's end on NVIDIA, the kernarg segment on AMD.
    pub size: Option<u64>,
    /// The alignment of that block.
    pub align: Option<u64>,
    /// On AMD, the segment's size if the kernel needs no hidden argument.
    pub size_without_hidden: Option<u64>,
    /// The parameters as written.
    pub params: Vec<Param>,
    /// The result, unless it is void.
    pub result: Option<Param>,
    /// The arguments that the launcher appends.
    pub hidden: Vec<HiddenArgument>,
    /// The LLVM signature that it lowers to.
    pub signature: Option<String>,
    /// The struct that out-argument rewriting returns, as LLVM spells it.
    pub rewritten_return: Option<String>,
    /// How many register-sized pieces the callee receives.
    pub piece_count: Option<u64>,
    /// How many loads read them.
    pub load_count: Option<u64>,
    /// Why llc's instructions may differ from the listing. Offsets and sizes hold regardless.
    pub approximate: Option<String>,
    /// Sentences on how far the answer can be taken.
    pub remarks: Vec<String>,
    /// What its numbers take for granted. They are certain where this is empty.
    pub assumptions: Vec<String>,
    #[serde(skip)]
    pub(crate) span: Span,
    #[serde(skip)]
    pub(crate) lowered: Option<Box<Lowered>>,
}

pub(crate) struct Lowered {
    pub signature: Signature,
    pub lowering: Lowering,
}

impl Function {
    /// Its name without parameters, template arguments or scope.
    pub(crate) fn plain_name(&self) -> &str {
        let full = self.demangled.as_deref().unwrap_or(&self.name).trim_start_matches("void ");
        let anonymous =
            full.split_once("(anonymous namespace)::").filter(|(before, _)| !before.contains(['<', '(']));
        let full = anonymous.map_or(full, |(_, rest)| rest);
        let scoped = full.split(['<', '(']).next().unwrap_or(full);
        scoped.rsplit("::").next().unwrap_or(scoped)
    }

    /// Where its last parameter ends.
    pub(crate) fn explicit_end(&self) -> Option<u64> {
        self.params.iter().try_fold(0, |end, param| Some((param.offset? + param.size?).max(end)))
    }

    /// The bytes between and within its parameters that hold no data.
    pub(crate) fn padding(&self) -> Option<u64> {
        let sum = |part: fn(&Param) -> Option<u64>| self.params.iter().map(part).sum::<Option<u64>>();
        let between = if self.kind == Kind::Device {
            0
        } else {
            self.explicit_end()?.saturating_sub(sum(|param| param.size)?)
        };
        Some(between + sum(|param| param.padding)?)
    }

    fn answers_to(&self, name: &str) -> bool {
        self.demangled.as_deref() == Some(name) || self.plain_name() == name
    }
}

/// A parameter or a result.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Param {
    /// As written, or else its position from 0.
    pub name: String,
    /// As written.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Within a kernel's argument block.
    pub offset: Option<u64>,
    /// The bytes that it takes.
    pub size: Option<u64>,
    /// The alignment that it is passed at, which need not be its type's.
    pub align: Option<u64>,
    /// The bytes within it that hold no data.
    pub padding: Option<u64>,
    /// How it travels, in words.
    pub passing: Option<String>,
    /// On AMD, the registers and stack slots that carry it: `v0`, `s4`, `stack+8`.
    pub registers: Vec<String>,
    /// Its members at every depth. An array is one entry.
    pub fields: Arc<[Field]>,
    /// There are more members than `fields` lists.
    pub fields_truncated: bool,
    #[serde(skip)]
    pub(crate) span: Span,
    #[serde(skip)]
    pub(crate) shape: Arc<Shape>,
}

impl Param {
    pub(crate) fn known_size(&self) -> u64 {
        self.size.unwrap_or_else(|| self.shape.known_size().bytes())
    }

    /// Where a walk through it starts, if it lies at `offset`.
    pub(crate) fn node(&self, offset: u64) -> Node<'_> {
        Node::root(&self.name, &self.shape, BitRange::bytes(offset, self.known_size()), self.span)
    }
}

/// A member of a parameter.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Field {
    /// What `offsetof` accepts.
    pub path: String,
    /// As written.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Within the parameter. For a bit-field, of the byte that holds its first bit.
    pub offset: Option<u64>,
    /// For a bit-field, the bytes that it touches.
    pub size: Option<u64>,
    /// For a bit-field, its first bit within the byte at `offset`.
    pub bit_offset: Option<u64>,
    /// For a bit-field, its width.
    pub bit_width: Option<u64>,
}

/// An argument that the launcher adds on AMD.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HiddenArgument {
    /// As the code object's metadata names it.
    pub kind: String,
    /// Within the kernarg segment.
    pub offset: u64,
    /// The bytes that it takes.
    pub size: u64,
}

impl HiddenArgument {
    /// What the launcher must put in it.
    pub fn meaning(&self) -> String {
        crate::abi::amdgpu::hidden::meaning(&self.kind)
    }
}
