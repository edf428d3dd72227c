//! Whether a description of a function's parameters fits its code, and the one layout that the two make.

use super::names::{self, label};
use crate::base::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::base::units::plural;
use crate::code::{CompiledFunction, Form};
use crate::model::body::{Base, Precision};
use crate::report::{Function, Param};
use crate::tools::compare::Pair;

pub(super) const ON_TRUST: &str = "The code states no sizes, so the source's layout is taken on trust. \
                                   With the binary beside it, that is checked.";

/// A function beside the code that goes by the same name as one in it.
pub(super) struct Candidate<'a> {
    pub file: &'a str,
    pub function: &'a Function,
    pub pair: Option<&'a Pair>,
    pub is_compiled: bool,
    pub request: usize,
}

pub(super) struct SourceMismatch {
    file: String,
    /// A clause.
    cause: String,
    help: &'static str,
}

impl SourceMismatch {
    pub fn new(file: &str, cause: String) -> Self {
        Self {
            file: file.to_owned(),
            cause,
            help: "give the version that was compiled, with the same -D and -I",
        }
    }

    pub fn with_help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub fn diagnostic(&self, span: Span) -> Diagnostic {
        let file = if self.file.is_empty() { "the source" } else { &self.file };
        let message = format!("{file} does not fit this code, so nothing is named from it: {}", self.cause);
        Diagnostic::warning(Code::SourceMismatch, span, message).with_help(self.help)
    }
}

/// `stated` is what is already known of the parameters.
pub(super) fn check(
    compiled: &CompiledFunction,
    stated: Option<&Function>,
    candidate: &Candidate<'_>,
    form: Form,
) -> Result<(), SourceMismatch> {
    let cause = match stated {
        // IR has one type for a whole union, or for a run of bit-fields, so only its sizes count.
        Some(stated) if form == Form::Llvm => other_sizes(stated, candidate.function),
        Some(stated) => other_sizes(stated, candidate.function).or_else(|| other_types(candidate)),
        None => stray_read(compiled, candidate.function),
    };
    cause.map_or(Ok(()), |cause| Err(SourceMismatch::new(candidate.file, cause)))
}

fn other_sizes(stated: &Function, described: &Function) -> Option<String> {
    if stated.params.len() != described.params.len() {
        let count = plural(described.params.len() as u64, "parameter");
        return Some(format!("it has {count}, and the code {}", stated.params.len()));
    }
    for (own, other) in stated.params.iter().zip(&described.params) {
        let name = label(&other.name);
        let differing =
            |own: Option<u64>, other: Option<u64>| own.zip(other).filter(|(own, other)| own != other);
        if let Some((own, other)) = differing(own.size, other.size) {
            return Some(format!("`{name}` takes {} there, and {own} in the code", plural(other, "byte")));
        }
        if let Some((own, other)) = differing(own.offset, other.offset) {
            return Some(format!("`{name}` is at offset {other} there, and at {own} in the code"));
        }
    }
    None
}

fn other_types(candidate: &Candidate<'_>) -> Option<String> {
    let error =
        candidate.pair?.differences.iter().find(|difference| difference.severity == Severity::Error)?;
    Some(error.message.trim_end_matches('.').to_owned())
}

/// Code that states no sizes can only show a mismatch by reading where no parameter is.
fn stray_read(compiled: &CompiledFunction, described: &Function) -> Option<String> {
    let explicit_end = described.explicit_end();
    for read in compiled.body.reads.iter().filter(|read| read.address.precision == Precision::Exact) {
        let Some(bytes) = read.bytes() else { continue };
        match read.address.base {
            Base::Param(index) => {
                let Some(param) = described.params.get(index) else {
                    return Some(format!("the code reads parameter {index}, which it lacks"));
                };
                if param.size.is_some_and(|size| bytes.start >= size) {
                    return Some(format!(
                        "the code reads byte {} of `{}`, which is past its end",
                        bytes.start, param.name
                    ));
                }
            }
            Base::Block => {
                // Which hidden arguments there are is not for a source to say.
                let may_be_hidden = explicit_end
                    .zip(described.size)
                    .is_some_and(|(end, size)| (end..size).contains(&bytes.start));
                if explicit_end.is_some()
                    && !may_be_hidden
                    && names::parts_of_block(described, &bytes).is_empty()
                {
                    return Some(format!("the code reads offset {}, where it has no parameter", bytes.start));
                }
            }
            Base::Hidden | Base::Frame => {}
        }
    }
    None
}

/// The stated places, with the names and members of a description that fits them.
pub(super) fn merged(stated: Option<Function>, described: &Function, remarks: &mut Vec<String>) -> Function {
    remarks.extend(described.assumptions.iter().map(|clause| format!("The names assume that {clause}.")));
    for param in described.params.iter().filter(|param| param.size.is_none()) {
        remarks.push(format!(
            "The source does not give the layout of {}, a `{}`.",
            label(&param.name),
            param.type_name
        ));
    }
    let Some(mut function) = stated else { return described.clone() };
    for (own, other) in function.params.iter_mut().zip(&described.params) {
        let is_nameless = other.name.starts_with(|first: char| first.is_ascii_digit());
        let name = if is_nameless { own.name.clone() } else { other.name.clone() };
        let knows_more = other.size.is_some() && (names::is_opaque(own) || !names::is_opaque(other));
        *own = if knows_more {
            Param { name, offset: own.offset, ..other.clone() }
        } else {
            Param { name, span: other.span, ..own.clone() }
        };
    }
    function.span = described.span;
    function.file.clone_from(&described.file);
    (function.line, function.column) = (described.line, described.column);
    function
}
