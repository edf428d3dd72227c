//! Warns where the host and the device lay out one kernel's arguments differently.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parse::Parsed;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::sort;
use crate::base::units::Bits;
use crate::model::shape::{Form, Member, Shape, join};
use crate::model::source::FunctionKind;

pub(super) fn differences(device: &Parsed, host: &Parsed) -> Vec<Diagnostic> {
    let twins: FxHashMap<_, _> =
        host.model.functions.iter().map(|function| ((function.span, &function.name), function)).collect();
    let mut found = Vec::new();
    for kernel in device.model.functions.iter().filter(|function| function.kind == FunctionKind::Kernel) {
        let Some(twin) = twins.get(&(kernel.span, &kernel.name)) else { continue };
        let mut warn = |span, message: String| {
            let help = "the launch copies the host's bytes, so the kernel reads garbage; make the type the same in both passes";
            found.push(Diagnostic {
                function: Some(kernel.name.clone()),
                ..Diagnostic::warning(Code::HostDeviceMismatch, span, message).with_help(help)
            });
        };
        if twin.params.len() != kernel.params.len() {
            warn(
                kernel.span,
                format!(
                    "it has {} parameters on the device, but {} on the host",
                    kernel.params.len(),
                    twin.params.len()
                ),
            );
            continue;
        }
        for (index, (own, other)) in kernel.params.iter().zip(&twin.params).enumerate() {
            let path = own.name.clone().unwrap_or_else(|| index.to_string());
            let sides = [&*device.layouts[own.ty].shape, &*host.layouts[other.ty].shape];
            first_difference(&path, sides, [0, 0], &mut FxHashSet::default())
                .into_iter()
                .for_each(|message| warn(own.span, message));
        }
    }
    found
}

/// `bases` are the offsets in bits within the parameter, the device's first.
fn first_difference(
    path: &str,
    [device, host]: [&Shape; 2],
    bases: [u64; 2],
    seen: &mut FxHashSet<*const Shape>,
) -> Option<String> {
    let (own, other) = (device.extent?, host.extent?);
    if bases[0] != bases[1] {
        let place = |bits: u64| {
            if bits.is_multiple_of(8) { format!("offset {}", bits / 8) } else { format!("bit {bits}") }
        };
        return Some(format!(
            "`{path}` is at {} on the device, but at {} on the host",
            place(bases[0]),
            place(bases[1])
        ));
    }
    let inside = match (&device.form, &host.form) {
        _ if !seen.insert(device) => None,
        (Form::Array { element: a, .. }, Form::Array { element: b, .. }) => {
            first_difference(&format!("{path}[0]"), [a, b], bases, seen)
        }
        (Form::Record { members: a, .. }, Form::Record { members: b, .. }) => {
            members(path, [a, b], bases, seen)
        }
        _ => None,
    };
    inside.or_else(|| {
        let extent = |extent: crate::model::shape::Extent| {
            format!("{} bytes aligned to {}", extent.size.bytes(), extent.align.bytes())
        };
        (own.size.bytes() != other.size.bytes())
            .then(|| format!("`{path}` is {} on the device, but {} on the host", extent(own), extent(other)))
    })
}

/// A member that has moved says more than one that has only changed, so it is looked for first.
fn members(
    path: &str,
    [device, host]: [&[Member]; 2],
    bases: [u64; 2],
    seen: &mut FxHashSet<*const Shape>,
) -> Option<String> {
    let key = |member: &Member| (member.name.clone(), member.name.is_none().then_some(member.span));
    let twins: FxHashMap<_, _> = host.iter().map(|member| (key(member), member)).collect();
    let mut pairs: Vec<_> =
        device.iter().filter_map(|member| Some((member, *twins.get(&key(member))?))).collect();
    sort::by_key(&mut pairs, |(own, other)| {
        [(own.bit_offset.map(Bits::count) == other.bit_offset.map(Bits::count)).into()]
    });
    pairs.into_iter().find_map(|(own, other)| {
        let path = join(path, own.name.as_deref().unwrap_or_default());
        first_difference(
            &path,
            [&own.shape, &other.shape],
            [bases[0] + own.bit_offset.map(Bits::count)?, bases[1] + other.bit_offset.map(Bits::count)?],
            seen,
        )
    })
}
