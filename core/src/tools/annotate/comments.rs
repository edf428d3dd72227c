//! What annotated code says on each line.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::accesses::register_run;
use super::model::AnnotatedFunction;
use super::names::label;
use crate::base::options::Choice;
use crate::base::text::printable;
use crate::base::units::plural;
use crate::code::Form;

pub(crate) fn comment_marker(form: Option<Form>) -> &'static str {
    if form == Some(Form::Llvm) { ";" } else { "//" }
}

/// By line. A name is the user's own text, and must not end its comment.
pub(crate) fn comments<'a>(
    functions: impl IntoIterator<Item = &'a AnnotatedFunction>,
) -> BTreeMap<u32, String> {
    let mut comments: BTreeMap<u32, String> = BTreeMap::new();
    let mut add = |line: u32, clause: &str| {
        let comment = comments.entry(line).or_default();
        if !comment.is_empty() {
            comment.push_str("; ");
        }
        comment.push_str(&printable(clause));
    };
    for function in functions {
        for access in &function.accesses {
            add(access.line, &access.comment);
        }
        for clause in summary(function) {
            add(function.line, &clause);
        }
        for copy in &function.copies {
            let name = label(&copy.param);
            add(copy.line, &format!("starts copying {name} to local memory"));
            if let Some(line) = copy.cause_line {
                add(line, &format!("this is why {name} is copied"));
            }
        }
    }
    comments
}

/// Clauses on a function as a whole.
fn summary(function: &AnnotatedFunction) -> Vec<String> {
    let mut clauses = Vec::new();
    match function.unread.as_deref().zip(function.unread_bytes) {
        Some(([], _)) | None => {}
        Some((paths, bytes)) => {
            let total = function.layout.as_ref().and_then(|layout| layout.explicit_end());
            let amount = total.map_or(plural(bytes, "byte"), |total| format!("{bytes} of {total} bytes"));
            clauses.push(format!("never read ({amount}): {}", counted(paths).join(", ")));
        }
    }
    let mut preloaded = Vec::new();
    for run in function.preloaded.chunk_by(|left, right| left.reads == right.reads) {
        let labels: Vec<String> = run[0].reads.iter().map(|path| label(path)).collect();
        if !labels.is_empty() {
            preloaded.push(format!("{} = {}", register_run(run), labels.join(" and ")));
        }
    }
    if !preloaded.is_empty() {
        clauses.push(format!("preloaded: {}", preloaded.join(", ")));
    }
    for copy in &function.copies {
        let mut clause =
            format!("{} is copied to local memory from line {} on", label(&copy.param), copy.line);
        if let Some((cause, line)) = copy.cause.zip(copy.cause_line) {
            clause += &format!(", because line {line} {}", cause.label());
        }
        clauses.push(clause);
    }
    clauses
}

/// Each name once, since hand-written metadata gives many arguments one name, such as `pad`.
fn counted(paths: &[String]) -> Vec<String> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for path in paths {
        *counts.entry(path).or_default() += 1;
    }
    let entry = |path: &String| match counts.remove(path.as_str())? {
        1 => Some(label(path)),
        count => Some(format!("{} ({count} times)", label(path))),
    };
    paths.iter().filter_map(entry).collect()
}
