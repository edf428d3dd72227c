//! Warns where the host and the device lay out one kernel's arguments differently.
//!
//! It takes both passes over one text. A launch copies the host's bytes, so any conflict that `model::diff`
//! finds between a parameter's two shapes reaches the kernel as garbage.

use rustc_hash::FxHashMap;

use super::sema::Analysis;
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::units::{Bits, plural};
use crate::model::diff::{self, Finding, FindingKind, Item};
use crate::model::source::{Function, FunctionKind};
use crate::model::unit::{HostParam, HostView, Unit};

const SIDES: [&str; 2] = ["device", "host"];

/// `names` are those under which the device's functions are listed.
pub(super) fn add_differences(unit: &mut Unit, device: &Analysis, names: &[String], host: &Analysis) {
    let mut twins: FxHashMap<(Span, &str), Vec<&Function>> = FxHashMap::default();
    for function in host.model.functions.iter().rev() {
        twins.entry((function.span, &function.name)).or_default().push(function);
    }
    for (kernel, name) in device.model.functions.iter().zip(names) {
        // One macro can declare overloads in one place. Both passes list them in the same order.
        let twin = twins.get_mut(&(kernel.span, kernel.name.as_str())).and_then(Vec::pop);
        let Some(twin) = twin else { continue };
        if kernel.kind != FunctionKind::Kernel {
            continue;
        }
        let mut params = Vec::new();
        for (index, param) in twin.params.iter().enumerate() {
            let name = param.name.clone().unwrap_or_else(|| index.to_string());
            params.push(HostParam { name, shape: host.layouts[param.ty].shape.clone() });
        }
        let warnings = differences(device, kernel, &params);
        if !warnings.is_empty() {
            unit.diagnostics.extend(warnings.into_iter().map(|warning| warning.concerning(name)));
            unit.host_views.push(HostView { kernel: name.clone(), params });
        }
    }
}

fn differences(device: &Analysis, kernel: &Function, on_host: &[HostParam]) -> Vec<Diagnostic> {
    if on_host.len() != kernel.params.len() {
        let count = plural(kernel.params.len() as u64, "parameter");
        let message = format!("it has {count} on the device, but {} on the host", on_host.len());
        return vec![warning(kernel.span, message)];
    }
    let mut warnings = Vec::new();
    for (param, twin) in kernel.params.iter().zip(on_host) {
        let shapes = [&device.layouts[param.ty].shape, &twin.shape];
        let diff = diff::values(&twin.name, shapes[0], shapes[1]);
        // A type that is not known whole may well have what it seems to lack.
        let are_whole = shapes.iter().all(|shape| shape.extent.is_some());
        let conflict = diff.first_conflict().filter(|found| are_whole || found.lone_item().is_none());
        let message = conflict.and_then(describe);
        warnings.extend(message.map(|message| warning(param.span, message)));
    }
    warnings
}

fn warning(span: Span, message: String) -> Diagnostic {
    let help = "the launch copies the host's bytes, so the kernel reads garbage; make the type the same in both passes";
    Diagnostic::warning(Code::HostDeviceMismatch, span, message).with_help(help)
}

fn describe(finding: &Finding) -> Option<String> {
    if let Some((side, item)) = finding.lone_item() {
        let place = place(item.bits.start);
        return Some(format!(
            "`{}` is at {place} on the {}, but the {} lacks it",
            item.path,
            SIDES[side],
            SIDES[1 - side]
        ));
    }
    let [Some(device), Some(host)] = &finding.sides else { return None };
    let aspect = |item: &Item| match finding.kind {
        FindingKind::Moved => format!("at {}", place(item.bits.start)),
        FindingKind::Width => width(item.bits.width()),
        _ => format!("`{}`", item.shape.name),
    };
    if aspect(device) == aspect(host) {
        return Some(format!(
            "`{}` holds one kind of number on the device, but another on the host",
            device.path
        ));
    }
    Some(format!("`{}` is {} on the device, but {} on the host", device.path, aspect(device), aspect(host)))
}

fn place(offset: Bits) -> String {
    if offset.is_whole_bytes() { format!("offset {}", offset.floor_bytes()) } else { format!("bit {offset}") }
}

fn width(bits: Bits) -> String {
    if bits.is_whole_bytes() {
        plural(bits.floor_bytes().bytes(), "byte")
    } else {
        plural(bits.count(), "bit")
    }
}
