//! Names each access to a parameter in compiled code: PTX, SASS, AMD assembly or LLVM IR.
//!
//! `code` finds the accesses as offsets. `sources` finds, for each function, a description of its parameters that
//! fits, and `accesses` compares the one with the other. Only what is sure is called unread.

mod accesses;
pub(crate) mod comments;
mod copies;
mod describe;
mod fit;
mod model;
mod names;
mod shown;
mod sources;
mod triton;

pub use model::{
    AccessKind, AnnotatedFunction, Annotation, CodeAccess, CopyCause, LocalCopy, RegisterContent,
};
pub use shown::{Overlaid, overlay};

use crate::base::options::{Includes, Language, Request};
pub use crate::code::Form;
use crate::read;

/// What kind of compiled code a file holds. None for source, and for anything else.
pub fn form_of(name: &str, text: &str) -> Option<Form> {
    let is_source_by_name = !matches!(read::detect(name, ""), Language::Llvm | Language::Ptx);
    if is_source_by_name { None } else { Form::of(text) }
}

/// Names the accesses in `code`, from the sources, or the layouts of binaries, that are `beside` it.
///
/// `function` keeps only the function of that name. It also says which kernel a piece without a name is.
pub fn annotate(
    code: &Request,
    beside: &[Request],
    function: Option<&str>,
    includes: Includes<'_>,
) -> Annotation {
    describe::annotate_with_reports(code, beside, function, includes).0
}
