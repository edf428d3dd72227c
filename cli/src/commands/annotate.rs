//! `argscope annotate`: compiled code, with each access to a parameter named.

use argscope_core::annotate::annotate;
use argscope_core::{Language, Severity, render};

use super::Outcome;
use crate::flags::{AnnotateFlags, Output};
use crate::{Failure, input, messages, output};

pub fn run(flags: &AnnotateFlags) -> Outcome {
    let toolchain = &flags.toolchain;
    let mut code = input::request(&flags.code)?;
    if code.options.lang == Some(Language::Layout) {
        let message = format!(
            "{} is a binary: give what `cuobjdump -sass` or `llvm-objdump -d` prints for it, and then the binary",
            flags.code.display()
        );
        return Err(Failure::Usage(message));
    }
    toolchain.apply(&mut code.options);
    let mut beside = Vec::new();
    for path in &flags.beside {
        let mut request = input::request(path)?;
        toolchain.apply(&mut request.options);
        beside.push(request);
    }
    let folders = toolchain.include_folders();
    let includes = |from: &str, name: &str| input::include(&folders, from, name);
    let annotation = annotate(&code, &beside, toolchain.function.as_deref(), &includes);

    match flags.format {
        Output::Json => output::json(&annotation)?,
        Output::Text => {
            if !annotation.functions.is_empty() {
                output::plain(&render::annotated(&code.text, &annotation))?;
            }
            for found in annotation.diagnostics.iter().take(messages::SHOWN_PROBLEMS) {
                messages::diagnostic(found, &code.name, &code.text);
            }
            messages::left_out(annotation.diagnostics.len().saturating_sub(messages::SHOWN_PROBLEMS));
            let mut remarks: Vec<&String> =
                annotation.functions.iter().flat_map(|function| &function.remarks).collect();
            remarks.sort_unstable();
            remarks.dedup();
            remarks.iter().take(messages::SHOWN_NOTES).for_each(|remark| messages::note(remark));
            messages::left_out(remarks.len().saturating_sub(messages::SHOWN_NOTES));
        }
    }
    let mildest = if flags.strict { Severity::Warning } else { Severity::Error };
    Ok(annotation.diagnostics.iter().all(|found| found.severity > mildest))
}
