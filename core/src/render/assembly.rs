//! Whole modules: the listing in llc's form, and the probe that makes llc print the same.

use std::fmt::Write;

use crate::listing::probe::Probe;
use crate::listing::{Detail, Line, gcn, ptx};
use crate::options::{Choice, CodeObject, KernargLowering, Pointers};
use crate::report::{Context, Function, Lowered, Report};
use crate::rules::Rules;

fn lowered(report: &Report) -> impl Iterator<Item = (&Function, &Lowered)> {
    report.functions.iter().filter_map(|function| Some((function, function.lowered.as_deref()?)))
}

/// PTX or GCN for every function that has an IR signature.
pub fn assembly(report: &Report) -> String {
    let Some(Context { target, types }) = &report.context else { return String::new() };
    let (rules, is_nvidia) = (Rules::of(target), target.gpu.is_nvidia());
    let mark = if is_nvidia { "//" } else { ";" };
    let mut text = format!(
        "{mark} The parameter accesses of {} for {}, as argscope models them.\n",
        target.llvm.label(),
        target.gpu.name
    );
    if is_nvidia {
        let bits = types.layout.pointer_bits(0);
        _ = write!(
            text,
            "\n.version {}\n.target {}\n.address_size {bits}\n",
            rules.ptx.isa_version, target.gpu.name
        );
    }
    let mut metadata = Vec::new();
    for (function, lowered) in lowered(report) {
        let mut lines = vec![Line::default()];
        if lowered.signature.is_partial {
            lines.push(Line::comment(format!(
                "{} is left out: a parameter's type is not known",
                function.name
            )));
            write_lines(&mut text, &lines, mark);
            continue;
        }
        lines.extend(
            function.approximate.iter().map(|reason| Line::comment(format!("approximate, because {reason}"))),
        );
        if is_nvidia {
            lines.extend(ptx::callee(lowered, Detail::Whole));
            lines.extend(
                (!lowered.signature.is_kernel)
                    .then(|| ptx::caller(lowered, types, Detail::Whole))
                    .into_iter()
                    .flatten(),
            );
        } else {
            lines.extend(gcn::code(function, lowered, types, target, Detail::Whole));
            metadata.extend(
                gcn::has_metadata(target)
                    .then(|| gcn::metadata(lowered, target, Detail::Whole))
                    .into_iter()
                    .flatten(),
            );
        }
        write_lines(&mut text, &lines, mark);
    }
    if !metadata.is_empty() {
        text += "\n\t.amdgpu_metadata\n---\namdhsa.kernels:\n";
        write_lines(&mut text, &metadata, mark);
        let minor = match rules.amd.code_object {
            None => 0,
            Some(CodeObject::V4) => 1,
            Some(_) => 2,
        };
        _ = write!(
            text,
            "amdhsa.target:   {}--{}\namdhsa.version:\n  - 1\n  - {minor}\n...\n\n\t.end_amdgpu_metadata\n",
            target.triple(),
            target.gpu.name
        );
    }
    text
}

fn write_lines(text: &mut String, lines: &[Line], mark: &str) {
    for line in lines {
        let comment = if line.comment.is_empty() {
            String::new()
        } else {
            format!("{mark} {}", line.comment.replace(char::is_control, " "))
        };
        let parts =
            [line.head.as_str(), &line.operands, &comment].into_iter().filter(|part| !part.is_empty());
        for (index, part) in parts.enumerate() {
            text.push_str(if index > 0 {
                " "
            } else if line.indent {
                "\t"
            } else {
                ""
            });
            text.push_str(part);
        }
        text.push('\n');
    }
}

/// The LLVM module that the listing stands for: each function with a body that uses every leaf once.
pub fn probe(report: &Report) -> String {
    probe_of(report, lowered(report).map(|(_, lowered)| lowered))
}

/// Like [`probe`], for one function.
pub fn function_probe(report: &Report, function: &Function) -> String {
    probe_of(report, function.lowered.as_deref().into_iter())
}

fn probe_of<'a>(report: &Report, functions: impl Iterator<Item = &'a Lowered>) -> String {
    let Some(Context { target, types }) = &report.context else { return String::new() };
    let mut probe = Probe::new(types, target);
    functions.for_each(|lowered| probe.add(&lowered.signature));
    format!("; {}\n{}", llc_command(report), probe.finish())
}

/// The command that compiles the probe, saved as `probe.ll`, under the report's options.
pub fn llc_command(report: &Report) -> String {
    let Some(Context { target, .. }) = &report.context else { return String::new() };
    let mut command =
        format!("llc-{} -mtriple={} -mcpu={}", target.llvm.name(), target.triple(), target.gpu.name);
    if target.gpu.is_nvidia() {
        command += if target.pointers == Pointers::Short { " -nvptx-short-ptr" } else { "" };
    } else {
        command += if target.kernarg_lowering == KernargLowering::Dag {
            " -amdgpu-ir-lower-kernel-arguments=0"
        } else {
            ""
        };
        if target.preload > 0 && Rules::of(target).amd.has_preload {
            _ = write!(command, " -amdgpu-kernarg-preload-count={}", target.preload);
        }
    }
    command + " probe.ll -o -"
}
