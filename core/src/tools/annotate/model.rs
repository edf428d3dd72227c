//! What `annotate` answers: the public, serialisable model.

use serde::Serialize;

use super::names::Part;
use crate::base::diagnostics::Diagnostic;
use crate::base::options::choices;
use crate::code::{BlindSpot, Form};
use crate::report;
use crate::report::unread::Unread;

/// What compiled code reads of its parameters. It serialises to the JSON format.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Annotation {
    /// Of the JSON format.
    pub version: u32,
    /// What the code was read as; none if it is no code.
    pub form: Option<Form>,
    /// In the order of the code.
    pub functions: Vec<AnnotatedFunction>,
    /// Their places are in the code.
    pub diagnostics: Vec<Diagnostic>,
}

/// One function of the code.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AnnotatedFunction {
    /// Its symbol, or for code that was pasted without one, its name in the source.
    pub name: String,
    /// A mangled name in readable form.
    pub demangled: Option<String>,
    /// Where it starts in the code, counted from 1.
    pub line: u32,
    /// The GPU, where the code or the options name it.
    pub target: Option<String>,
    /// In SASS, the address of the argument block in constant bank 0.
    pub bank_base: Option<u64>,
    /// The file that the names come from; none if they come from the code itself.
    pub source: Option<String>,
    /// The parameters and fields of which no byte can be read; none where that cannot be known.
    pub unread: Option<Vec<String>>,
    /// The bytes that they take.
    pub unread_bytes: Option<u64>,
    /// In the order of the code.
    pub accesses: Vec<CodeAccess>,
    /// On AMD, the arguments that are in SGPRs when the kernel starts.
    pub preloaded: Vec<RegisterContent>,
    /// The parameters that it copies to local memory.
    pub copies: Vec<LocalCopy>,
    /// Sentences on how far the answer can be taken.
    pub remarks: Vec<String>,
    /// Its parameters, as the code and the source together describe them.
    #[serde(skip)]
    pub(crate) layout: Option<report::Function>,
    /// Which of the requests beside the code describes it.
    #[serde(skip)]
    pub(crate) described_by: Option<usize>,
    #[serde(skip)]
    pub(crate) last_line: u32,
    #[serde(skip)]
    pub(crate) blind_spot: Option<BlindSpot>,
    #[serde(skip)]
    pub(crate) unread_parts: Vec<Unread>,
}

choices! {
    /// How much is known of an access.
    AccessKind {
        Exact = "exact", "It reads these bytes";
        Possible = "possible", "It reads these bytes on some paths, and no argument on the others";
        Indexed = "indexed", "An index that is not known decides which bytes it reads";
        Escape = "escape", "An address goes where it is not followed";
        Launch = "launch", "It reads what the driver puts below the arguments, such as blockDim.x";
    }
}

/// One instruction that reads, or may read, a parameter.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CodeAccess {
    /// In the code, counted from 1.
    pub line: u32,
    /// How much is known of it.
    pub kind: AccessKind,
    /// Within a kernel's argument block; none unless it is exact.
    pub offset: Option<u64>,
    /// The bytes that it moves; none for an escape.
    pub size: Option<u64>,
    /// What it reads, or where `offset` is none, all that it may read.
    pub reads: Vec<String>,
    /// For an index, the array that the rest of the address points into.
    pub likely: Option<String>,
    /// For a load of several registers, what each gets.
    pub registers: Vec<RegisterContent>,
    /// All this in a few words, as the annotated code has it.
    pub comment: String,
    #[serde(skip)]
    pub(crate) parts: Vec<Part>,
}

/// The arguments in one register.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RegisterContent {
    /// As the code names it.
    pub register: String,
    /// Empty for padding.
    pub reads: Vec<String>,
}

choices! {
    /// What makes a compiler keep a parameter in local memory.
    CopyCause {
        IndexedRead = "indexed-read", "reads it at an index that is not constant";
        IndexedWrite = "indexed-write", "writes it at an index that is not constant";
        Address = "address", "passes its address on";
    }
}

/// A parameter that is copied to local memory.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LocalCopy {
    /// Its name.
    pub param: String,
    /// How many of its bytes were followed into local memory.
    pub size: u64,
    /// Of the first store.
    pub line: u32,
    /// None where the code shows no cause, as without optimisation.
    pub cause: Option<CopyCause>,
    /// The line that needs the copy.
    pub cause_line: Option<u32>,
}
