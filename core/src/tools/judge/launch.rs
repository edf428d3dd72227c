//! Judges one variant of a launch against one kernel.

use super::{Entry, Issue, Judge, List, Outcome, Problem};
use crate::base::diagnostics::Severity;
use crate::base::options::Language;
use crate::model::diff::{Finding, FindingKind};
use crate::model::launch::{Api, Arguments, Count, Variant};
use crate::report::{Function, Report};

/// `kernel` is one of the report's functions.
pub(crate) fn launch(api: Api, variant: &Variant, report: &Report, kernel: &Function) -> Outcome {
    let is_nvidia = report.is_nvidia();
    let judge = Judge {
        transport: Some(variant.transport),
        is_host_known: true,
        is_total_checked: is_nvidia && api != Api::Hip,
        knows_local_memory: !is_nvidia && report.language != Language::Rust,
        api: Some(api),
    };
    let read = List::of(kernel);
    let mut sent = List {
        entries: variant.arguments.as_slice().iter().enumerate().map(Entry::sent).collect(),
        is_open: false,
    };
    match &variant.arguments {
        Arguments::List { count, .. } => {
            sent.is_open = *count == Count::AtLeast;
            judge.lists(&sent, &read)
        }
        Arguments::Block(block) => {
            sent.entries[0].is_placed = true;
            judge.block(&sent, &read, block.stated_size)
        }
        Arguments::Rejected { location, fault } => {
            let problem = Problem::Rejected { location: location.clone(), fault: fault.clone() };
            let finding = Finding {
                kind: FindingKind::Width,
                sides: [None, None],
                alternatives: Vec::new(),
                pointers: None,
            };
            Outcome::of(Issue { severity: Severity::Error, problem, finding })
        }
    }
}
