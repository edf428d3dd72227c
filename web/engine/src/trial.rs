//! Tries a value that was typed for an option, so that a bad one is refused at its field.

use argscope_core::{Diagnostic, Severity};

use crate::messages::{Trial, sentence};
use crate::side::{Side, Unit};

/// Why the value is of no use. It is taken if any one file has no quarrel with it.
pub fn refusal(sides: &[Side], trial: &Trial) -> Option<String> {
    let side = sides.get(trial.side as usize)?;
    let mut first_refusal = None;
    for unit in side.units.iter().filter(|unit| unit.string.is_none() && unit.report.language.is_c_family()) {
        let mut options = unit.options.clone();
        options.instantiate.clone_from(&trial.options.instantiate);
        options.assume.extend_from_slice(&trial.options.assume);
        let report = side.analyze(unit.file, &options);
        let objection = report.diagnostics.iter().find(|found| is_objection(found, unit, &trial.value))?;
        first_refusal.get_or_insert_with(|| sentence(&objection.message));
    }
    first_refusal
}

/// An error that is new, and is about the value or a name in it. Others were only hidden until now.
fn is_objection(found: &Diagnostic, before: &Unit, value: &str) -> bool {
    let is_new = before.report.diagnostics.iter().all(|old| old.message != found.message);
    let operands = value.split_once(['<', '=']).map_or("", |(_, operands)| operands);
    let mut names = operands.split(|character: char| !character.is_alphanumeric() && character != '_');
    let is_about_value = found.is_bad_value()
        || names.any(|name| !name.is_empty() && found.message.starts_with(&format!("`{name}`")));
    found.severity == Severity::Error && is_new && is_about_value
}
