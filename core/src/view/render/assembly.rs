//! Whole modules: the listing in llc's form, and the probe that makes llc print the same.

use std::fmt::Write;

use crate::abi::rules::Rules;
use crate::base::options::{Choice, CodeObject, KernargLowering, Pointers};
use crate::report::{Context, Function, Lowered, Report};
use crate::view::listing::probe::Probe;
use crate::view::listing::{Detail, Sheet, gcn, metadata, ptx};

fn lowered(report: &Report) -> impl Iterator<Item = (&Function, &Lowered)> {
    report.functions.iter().filter_map(|function| Some((function, function.lowered.as_deref()?)))
}

/// PTX or GCN for every function that has an IR signature.
pub fn assembly(report: &Report) -> String {
    let Some(Context { target, types }) = report.context.as_deref() else { return String::new() };
    let (rules, is_nvidia) = (Rules::of(target), target.gpu.is_nvidia());
    let mark = if is_nvidia { ptx::COMMENT } else { gcn::COMMENT };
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
    let mut sheet = Sheet::new(mark);
    let whole = || lowered(report).filter(|(_, lowered)| !lowered.signature.is_partial);
    for (function, lowered) in lowered(report) {
        sheet.plain(format_args!(""));
        if lowered.signature.is_partial {
            sheet.comment(&format!("{} is left out: a parameter's type is not known", function.name));
        } else {
            if let Some(reason) = &function.approximate {
                sheet.comment(&format!("approximate, because {reason}"));
            }
            if !is_nvidia {
                gcn::code(&mut sheet, function, lowered, types, target, Detail::Whole);
            } else {
                ptx::callee(&mut sheet, lowered, Detail::Whole);
                if !lowered.signature.is_kernel {
                    ptx::caller(&mut sheet, lowered, types, Detail::Whole);
                }
            }
        }
        sheet.drain_into(&mut text);
    }
    if metadata::exists(target) && whole().any(|(_, lowered)| lowered.signature.is_kernel) {
        text += "\n\t.amdgpu_metadata\n---\namdhsa.kernels:\n";
        for (_, lowered) in whole() {
            metadata::kernel(&mut sheet, lowered, target, Detail::Whole);
            sheet.drain_into(&mut text);
        }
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

/// The LLVM module that the listing stands for: each function with a body that uses every leaf once.
pub fn probe(report: &Report) -> String {
    probe_of(report, lowered(report).map(|(_, lowered)| lowered))
}

/// Like [`probe`], for one function.
pub fn function_probe(report: &Report, function: &Function) -> String {
    probe_of(report, function.lowered.as_deref().into_iter())
}

fn probe_of<'a>(report: &Report, functions: impl Iterator<Item = &'a Lowered>) -> String {
    let Some(Context { target, types }) = report.context.as_deref() else { return String::new() };
    let mut probe = Probe::new(types, target);
    functions.for_each(|lowered| probe.add(&lowered.signature));
    format!("; {}\n{}", llc_command(report), probe.finish())
}

/// The command that compiles the probe, saved as `probe.ll`, under the report's options.
pub fn llc_command(report: &Report) -> String {
    let Some(Context { target, .. }) = report.context.as_deref() else { return String::new() };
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
