//! Whole modules: the listing in llc's form, and the probe and the commands that make llc print the same.

use std::fmt::Write;

use crate::abi::rules::{self, CodeObjectSwitch, Rule, Rules};
use crate::base::options::{Choice, CodeObject, KernargLowering, Pointers};
use crate::base::target::Target;
use crate::base::threads;
use crate::report::{Context, Function, Lowered, Report};
use crate::view::listing::probe::Probe;
use crate::view::listing::{Detail, Sheet, gcn, metadata, ptx};

/// Of the functions that are listed at a time. Their text stays in the processor's cache.
const BATCH: usize = 32;

fn all_lowered(report: &Report) -> impl Iterator<Item = &Lowered> {
    report.functions.iter().filter_map(|function| function.lowered.as_deref())
}

/// PTX or GCN for every function that has an IR signature.
pub fn assembly(report: &Report) -> String {
    let mut text = String::new();
    assembly_in_parts(report, &mut |part| text.push_str(part));
    text
}

/// Gives the text of [`assembly`] to `take`, some lines at a time, so that a long one need not be held whole.
pub fn assembly_in_parts(report: &Report, take: &mut dyn FnMut(&str)) {
    let Some(context) = report.context.as_deref() else { return };
    let target = &context.target;
    let mark = if target.gpu.is_nvidia() { ptx::COMMENT } else { gcn::COMMENT };
    let release = target.llvm.label();
    let gpu = target.gpu.name;
    take(&format!("{mark} The parameter accesses of {release} for {gpu}, as argscope models them.\n"));
    if target.gpu.is_nvidia() {
        let version = rules::ptx_version(target);
        let address_size = context.types.layout.pointer_bits(0);
        take(&format!("\n.version {version}\n.target {gpu}\n.address_size {address_size}\n"));
    }
    list_each(report, context, mark, &|sheet, function| function_code(sheet, context, function), take);
    if metadata::exists(target) && report.functions.iter().any(|function| whole_kernel(function).is_some()) {
        take("\n\t.amdgpu_metadata\n---\namdhsa.kernels:\n");
        let list_kernel = |sheet: &mut Sheet, function: &Function| {
            if let Some(lowered) = whole_kernel(function) {
                metadata::kernel(sheet, lowered, target, Detail::Whole);
            }
        };
        list_each(report, context, metadata::COMMENT, &list_kernel, take);
        take(&end_of_metadata(target));
    }
}

/// Gives `take` what `list` writes for each function, in order.
fn list_each(
    report: &Report,
    context: &Context,
    comment_mark: &'static str,
    list: &(dyn Fn(&mut Sheet, &Function) + Sync),
    take: &mut dyn FnMut(&str),
) {
    let list_batch = |sheet: &mut Sheet, batch: &[Function]| {
        sheet.text.clear();
        for function in batch {
            list(sheet, function);
            sheet.forget_lines();
        }
    };
    let batches = report.functions.chunks(BATCH);
    let threads = threads::for_functions(context.threads, report.functions.len());
    if threads <= 1 {
        let mut sheet = Sheet::new(comment_mark);
        for batch in batches {
            list_batch(&mut sheet, batch);
            take(&sheet.text);
        }
        return;
    }
    let text_of = |sheet: &mut Sheet, batch: &[Function]| {
        list_batch(sheet, batch);
        sheet.text.clone()
    };
    for text in threads::map(threads, batches, || Sheet::new(comment_mark), text_of) {
        take(&text);
    }
}

fn whole_kernel(function: &Function) -> Option<&Lowered> {
    function.lowered.as_deref().filter(|lowered| lowered.signature.is_kernel && !lowered.signature.is_partial)
}

fn function_code(sheet: &mut Sheet, context: &Context, function: &Function) {
    let Some(lowered) = function.lowered.as_deref() else { return };
    sheet.blank();
    if lowered.signature.is_partial {
        sheet.comment(&format!("{} is left out: a parameter's type is not known", function.name));
        return;
    }
    if let Some(basis) = function.listing_basis() {
        sheet.comment(&basis);
    }
    if let Some(reason) = &function.approximate {
        sheet.comment(&format!("approximate, because {reason}"));
    }
    for assumption in &function.assumptions {
        sheet.comment(&format!("this assumes that {assumption}"));
    }
    if !context.target.gpu.is_nvidia() {
        gcn::code(sheet, function, lowered, &context.types, &context.target, Detail::Whole);
        return;
    }
    ptx::callee(sheet, lowered, Detail::Whole);
    if !lowered.signature.is_kernel {
        ptx::caller(sheet, lowered, &context.types, Detail::Whole);
    }
}

fn end_of_metadata(target: &Target) -> String {
    // LLVM: `AMDGPU::HSAMD::VersionMinorV3` and its successors.
    let minor = match Rules::of(target.llvm).code_object(target) {
        None => 0,
        Some(CodeObject::V4) => 1,
        Some(_) => 2,
    };
    format!(
        "amdhsa.target:   {}--{}\namdhsa.version:\n  - 1\n  - {minor}\n...\n\n\t.end_amdgpu_metadata\n",
        target.triple(),
        target.gpu.name
    )
}

/// The LLVM module that the listing stands for: each function with a body that uses once each leaf that
/// its own body may read, or without one, every leaf.
pub fn probe(report: &Report) -> String {
    probe_of(report, &mut all_lowered(report))
}

/// Like [`probe`], for one function.
pub fn function_probe(report: &Report, function: &Function) -> String {
    probe_of(report, &mut function.lowered.as_deref().into_iter())
}

fn probe_of(report: &Report, functions: &mut dyn Iterator<Item = &Lowered>) -> String {
    let Some(Context { target, types, .. }) = report.context.as_deref() else { return String::new() };
    let mut probe = Probe::new(types, target);
    for lowered in functions {
        probe.add(lowered);
    }
    format!("; {}\n{}", llc_command(report), probe.finish())
}

/// The command that compiles the probe, saved as `probe.ll`, under the report's options.
pub fn llc_command(report: &Report) -> String {
    let Some(Context { target, .. }) = report.context.as_deref() else { return String::new() };
    let release = target.llvm.name();
    let llc = format!(
        "llc-{release} -mtriple={} -mcpu={}{}",
        target.triple(),
        target.gpu.name,
        llc_options(target)
    );
    // llc does not run the pass that rewrites out-arguments.
    if all_lowered(report).any(|lowered| lowered.lowering.rewrite.is_some()) {
        format!(
            "opt-{release} -S -mtriple={} -amdgpu-rewrite-out-arguments probe.ll | {llc} -o -",
            target.triple()
        )
    } else {
        format!("{llc} probe.ll -o -")
    }
}

/// Each after a space.
fn llc_options(target: &Target) -> String {
    let rules = Rules::of(target.llvm);
    let mut options = String::new();
    if target.gpu.is_nvidia() {
        if target.pointers == Pointers::Short {
            options.push_str(" -nvptx-short-ptr");
        }
        return options;
    }
    if target.kernarg_lowering == KernargLowering::Dag {
        options.push_str(" -amdgpu-ir-lower-kernel-arguments=0");
    }
    if target.preload > 0 && rules.has(Rule::Preload) {
        _ = write!(options, " -amdgpu-kernarg-preload-count={}", target.preload);
    }
    if let Some(version) = target.code_object.filter(|version| rules.writes(*version))
        && matches!(rules::code_object_switch(target.llvm), CodeObjectSwitch::Flag)
    {
        _ = write!(options, " -amdhsa-code-object-version={}", version.name());
    }
    options
}
