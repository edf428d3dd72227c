//! Parameters whose members are so placed that AMDGPU cannot read them with scalar loads.

use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::units::plural;
use crate::report::Function;

pub(super) fn notes(function: &Function) -> Vec<Diagnostic> {
    let loads = function.lowered.iter().flat_map(|lowered| &lowered.lowering.loads);
    let vector_loads: Vec<_> = loads.filter(|load| load.op.is_vector_memory()).collect();
    let first_from = |offset| vector_loads.partition_point(|load| load.offset < offset);
    let mut notes = Vec::new();
    for param in &function.params {
        let Some(bytes) = param.bytes() else { continue };
        let of_param = &vector_loads[first_from(bytes.start)..first_from(bytes.end)];
        let Some(first) = of_param.first() else { continue };
        let message = format!(
            "`{}` forces {}, from `{}` at offset {} on, where scalar loads would do",
            param.name,
            plural(of_param.len() as u64, "vector load"),
            first.op,
            first.offset
        );
        let help = "align the struct to 4 and start each member at a multiple of 4, \
                    or pass small members as arguments of their own";
        let note = Diagnostic::note(Code::VectorMemory, param.span, message);
        notes.push(note.with_help(help).concerning(&function.name));
    }
    notes
}
