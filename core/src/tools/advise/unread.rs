//! What a body never reads: large members, which every launch still sends, and arguments in IR.

use crate::base::diagnostics::{Code, Diagnostic, excerpt};
use crate::base::limits;
use crate::base::sort;
use crate::model::unit::Kind;
use crate::report::Function;
use crate::report::unread::{Unread, total_bytes};

/// Less is not worth a struct of its own.
const WORTHWHILE_BYTES: u64 = 64;

/// A note for each of a kernel's parameters with much that is never read.
pub(super) fn members(kernel: &Function) -> Vec<Diagnostic> {
    if kernel.kind != Kind::Kernel {
        return Vec::new();
    }
    let of_params = kernel.unread_parts.chunk_by(|left, right| left.param == right.param);
    of_params.filter_map(|parts| large_part(kernel, parts)).collect()
}

fn large_part(kernel: &Function, parts: &[Unread]) -> Option<Diagnostic> {
    let param = &kernel.params[parts[0].param];
    let bytes = total_bytes(parts);
    if bytes < WORTHWHILE_BYTES {
        return None;
    }
    let size = param.size?;
    let mut largest: Vec<&Unread> = parts.iter().collect();
    sort::by_key(&mut largest, |part| [u64::MAX - (part.bytes.end - part.bytes.start)]);
    let mut names: Vec<String> = largest
        .iter()
        .take(limits::shown::UNREAD_PARTS)
        .map(|part| format!("`{}`", excerpt(&part.path)))
        .collect();
    if parts.len() > limits::shown::UNREAD_PARTS {
        names.push(format!("{} more", parts.len() - limits::shown::UNREAD_PARTS));
    }
    let message =
        format!("the body never reads {bytes} of the {size} bytes of `{}`: {}", param.name, names.join(", "));
    let note = Diagnostic::note(Code::UnreadMembers, param.span, message);
    Some(note.with_help("every launch still sends them; pass only what is read").concerning(&kernel.name))
}

/// For IR, where an argument that is dead is easy to miss.
pub(super) fn arguments(function: &Function) -> Option<Diagnostic> {
    let is_whole = |part: &&Unread| part.path == function.params[part.param].name;
    let whole: Vec<&Unread> = function.unread_parts.iter().filter(is_whole).collect();
    let span = function.params[whole.first()?.param].span;
    let names: Vec<String> = whole.iter().map(|part| format!("`%{}`", excerpt(&part.path))).collect();
    let message = format!("the body never reads {}", names.join(", "));
    Some(Diagnostic::note(Code::UnusedArgument, span, message).concerning(&function.name))
}
