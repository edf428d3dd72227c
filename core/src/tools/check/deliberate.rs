//! What looks wrong in one launch, and is shown by the others to be meant.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::catalogue::KernelId;
use super::comparison::Comparison;
use super::verdict::Judged;
use crate::base::limits;
use crate::model::diff::{self, FindingKind};
use crate::model::launch::{Argument, Arguments, Launch, Location, Value};
use crate::read::project::Project;
use crate::read::survey;
use crate::tools::judge::{HOST, Issue, KERNEL};

/// Drops the warning for two arguments that have changed places, where another branch has just those two in order.
///
/// ```text
/// if row_major: add(x, rows, cols)
/// else:         add(x, cols, rows)     # the transpose
/// ```
pub(super) fn allow_transposes(project: &Project<'_>, launches: &[Launch], judged: &mut [Judged]) {
    for (position, launch) in launches.iter().enumerate() {
        let Some(shown) = &judged[position].shown else { continue };
        let Some(swap) = shown.outcome.issues.iter().position(|issue| swapped(issue).is_some()) else {
            continue;
        };
        let mut in_order = texts(launch, shown);
        let Some([first, second]) = swapped(&shown.outcome.issues[swap]) else { continue };
        if first.max(second) >= in_order.len() {
            continue;
        }
        in_order.swap(first, second);

        let is_near = |other: &usize| between(project, launch, &launches[*other]).is_some();
        let before = (0..position).rev().take_while(is_near);
        let after = (position + 1..launches.len()).take_while(is_near);
        let is_meant = before.chain(after).any(|other| {
            let is_other_branch = between(project, launch, &launches[other])
                .is_some_and(|text| survey::words(text).any(|word| matches!(word, "else" | "elif")));
            is_other_branch && sends(&launches[other], &judged[other], shown.kernel, &in_order)
        });
        if is_meant && let Some(shown) = &mut judged[position].shown {
            shown.outcome.issues.remove(swap);
        }
    }
}

/// The positions of two whole arguments that have changed places.
fn swapped(issue: &Issue) -> Option<[usize; 2]> {
    match &issue.finding.sides {
        [Some(sent), Some(read)]
            if issue.finding.kind == FindingKind::Swapped
                && sent.is_root
                && issue.finding.pointers.is_none() =>
        {
            Some([sent.root_index, read.root_index])
        }
        _ => None,
    }
}

fn texts<'l>(launch: &'l Launch, shown: &Comparison) -> Vec<&'l str> {
    launch.variants[shown.variant]
        .arguments
        .as_slice()
        .iter()
        .map(|argument| argument.text.as_str())
        .collect()
}

fn sends(launch: &Launch, judged: &Judged, kernel: KernelId, arguments: &[&str]) -> bool {
    judged.kernels.contains(&kernel)
        && judged.shown.as_ref().is_some_and(|shown| texts(launch, shown) == arguments)
}

/// The text from one launch to another, if they are near enough to be in one `if`.
fn between<'p>(project: &Project<'p>, first: &Launch, second: &Launch) -> Option<&'p str> {
    let (first, second) = (&first.location, &second.location);
    let range = first.start.min(second.start) as usize..first.start.max(second.start) as usize;
    if first.file != second.file || range.len() > limits::BRANCH_BYTES {
        return None;
    }
    project.file(&first.file)?.text.get(range)
}

/// A buffer is known by how it is written, and by the first copy to or from it.
fn buffer(argument: &Argument) -> Option<(String, Location)> {
    let Value::Allocation { contents } = &argument.value else { return None };
    Some((argument.text.clone(), contents.first()?.location.clone()))
}

/// Forgets the element type of each buffer that kernels read as two or more other types: it is scratch memory.
/// Gives the positions of the launches that this changes.
///
/// A benchmark that runs `short`, `int` and `float` kernels on one buffer, and copies it to a `double *`, is right.
pub(super) fn untype_scratch_buffers(launches: &mut [Launch], judged: &[Judged]) -> BTreeSet<usize> {
    let mut other_types: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (launch, judged) in launches.iter().zip(judged) {
        let Some(shown) = &judged.shown else { continue };
        let arguments = launch.variants[shown.variant].arguments.as_slice();
        for issue in shown.outcome.issues.iter().filter(|issue| issue.finding.kind == FindingKind::Pointee) {
            if let Some(buffer) =
                issue.on_ruler(HOST).and_then(|sent| buffer(arguments.get(sent.root_index)?))
                && let Some(element) =
                    issue.on_ruler(KERNEL).and_then(|read| diff::first_scalar(&read.pointee()?))
            {
                let types = other_types.entry(buffer).or_default();
                let number = (element.class(), element.bits.width());
                if !types.contains(&number) {
                    types.push(number);
                }
            }
        }
    }
    other_types.retain(|_, types| types.len() > 1);

    let mut changed = BTreeSet::new();
    if other_types.is_empty() {
        return changed;
    }
    for (position, launch) in launches.iter_mut().enumerate() {
        for variant in &mut launch.variants {
            let Arguments::List { entries, .. } = &mut variant.arguments else { continue };
            for argument in entries {
                if buffer(argument).is_some_and(|buffer| other_types.contains_key(&buffer)) {
                    argument.value = Value::Allocation { contents: Vec::new() };
                    changed.insert(position);
                }
            }
        }
    }
    changed
}
