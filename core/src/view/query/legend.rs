//! The list of a function's parameters that stands beside its diagram.

use super::model::{Argument, Declaration, Link, bytes_in_main_file};
use crate::base::limits;
use crate::base::units::BitRange;
use crate::model::ir::{self, Origin, Type};
use crate::model::unit::Kind;
use crate::report::{Function, Param, Report};

/// The parameters, then the result.
pub(super) fn arguments(report: &Report, function: &Function) -> Vec<Argument> {
    let listed = function.values().take(limits::shown::ARGUMENTS).enumerate();
    listed.map(|(index, param)| argument(report, function, index, param)).collect()
}

fn argument(report: &Report, function: &Function, index: usize, param: &Param) -> Argument {
    let is_device = function.kind == Kind::Device;
    let link = if is_device {
        Some(Link::new(index as u32, BitRange::bytes(0, param.known_size())))
    } else {
        param.offset.map(|offset| Link::new(0, BitRange::bytes(offset, param.known_size())))
    };
    let carrier = first_carrier(function, index);
    let out_candidate = carrier.filter(|carrier| is_device && is_amd_pointer(report, carrier));
    Argument {
        name: param.name.clone(),
        type_name: param.type_name.clone(),
        place: if is_device {
            register_runs(&param.registers)
        } else {
            function.offset_style.spell(param.offset)
        },
        size: number(param.size),
        align: number(param.align),
        passing: param.passing.clone().unwrap_or_default(),
        link,
        source: bytes_in_main_file(param.span),
        declaration: Declaration::of(param.span, report),
        can_be_unused: carrier.is_some(),
        can_be_out: out_candidate.is_some(),
        lacks_pointee: out_candidate.is_some_and(|pointer| pointer.pointee.is_none()),
    }
}

/// A number as views show it, with `?` where it is not known.
pub(in crate::view) fn number(value: Option<u64>) -> String {
    value.map_or("?".to_owned(), |value| value.to_string())
}

/// The IR parameter that carries the first bytes of a parameter.
fn first_carrier(function: &Function, index: usize) -> Option<&ir::Param> {
    let params = &function.lowered.as_ref()?.signature.params;
    params.iter().find(|param| param.origin == Origin::Param { index, offset: 0 })
}

/// Only AMDGPU rewrites out-arguments.
fn is_amd_pointer(report: &Report, param: &ir::Param) -> bool {
    let Some(context) = &report.context else { return false };
    !context.target.gpu.is_nvidia() && matches!(context.types[param.ty], Type::Pointer(_))
}

/// `v0 v1 v2 stack+0` as `v0–v2, stack+0`.
fn register_runs(registers: &[String]) -> String {
    fn register_file(name: &str) -> &str {
        name.trim_end_matches(|character: char| character.is_ascii_digit())
    }
    let mut runs = Vec::new();
    for run in registers.chunk_by(|a, b| register_file(a) == register_file(b)) {
        runs.push(match run {
            [first, .., last] => format!("{first}–{last}"),
            _ => run.concat(),
        });
    }
    runs.join(", ")
}
