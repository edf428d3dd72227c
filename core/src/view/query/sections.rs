//! Decides which rulers a diagram has, and what lies on each.

use super::{Argument, Link};
use crate::abi::plan::{Access, Slot};
use crate::base::diagnostics::Span;
use crate::base::sort;
use crate::base::units::BitRange;
use crate::model::ir::{Origin, Type};
use crate::model::unit::Kind;
use crate::report::{Function, HiddenArgument, Param, Report};
use crate::view::listing::Subject;

/// A device function with more parameters has the rest left out.
pub(super) const MOST: usize = 64;

/// What lies on one ruler.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub title: String,
    pub size: u64,
    /// Each value with its index in the legend and its offset, in order of offset.
    pub values: Vec<(usize, &'a Param, u64)>,
    /// Each IR parameter with its offset, in order of offset.
    pub slots: Vec<(&'a Slot, u64)>,
    pub loads: &'a [Access],
    pub hidden: &'a [HiddenArgument],
    pub is_result: bool,
}

pub(super) struct Sections<'a> {
    pub plans: Vec<Plan<'a>>,
    /// A device function's parameters each have a section; a kernel's share one.
    is_device: bool,
    result_index: usize,
}

pub(super) fn source(span: Span) -> Option<(u32, u32)> {
    (span.is_in_main_file()).then_some((span.start, span.end))
}

impl<'a> Sections<'a> {
    pub fn of(function: &'a Function) -> Self {
        let lowering = function.lowered.as_ref().map(|lowered| &lowered.lowering);
        let slots = lowering.into_iter().flat_map(|lowering| lowering.slots.iter().chain(&lowering.result));
        let mut sections = Self {
            plans: Vec::new(),
            is_device: function.kind == Kind::Device,
            result_index: function.params.len(),
        };
        if sections.is_device {
            let plan = |(index, param): (usize, &'a Param)| {
                let (title, is_result) = (param.name.clone(), index == function.params.len());
                Plan {
                    title,
                    size: param.known_size(),
                    values: vec![(index, param, 0)],
                    is_result,
                    ..Plan::default()
                }
            };
            sections.plans = function.params.iter().chain(&function.result).enumerate().map(plan).collect();
        } else {
            let placed = function
                .params
                .iter()
                .enumerate()
                .filter_map(|(index, param)| Some((index, param, param.offset?)));
            let mut values: Vec<_> = placed.collect();
            sort::by_key(&mut values, |value| [value.2]);
            let end = values.iter().map(|(_, param, offset)| offset + param.known_size()).max();
            let size = function.size.max(end).unwrap_or(0);
            let loads = lowering.map_or(&[][..], |lowering| &lowering.loads);
            sections.plans.push(Plan { size, values, loads, hidden: &function.hidden, ..Plan::default() });
        }
        for slot in slots {
            if let Some((section, offset)) = sections.place(slot.origin, slot.offset) {
                sections.plans[section].slots.push((slot, offset));
            }
        }
        sections
    }

    /// The section and offset of an IR parameter's bytes.
    fn place(&self, origin: Origin, offset: Option<u64>) -> Option<(usize, u64)> {
        let place = match origin {
            _ if !self.is_device => (0, offset?),
            Origin::Param { index, offset } => (index, offset),
            Origin::Result => (self.result_index, 0),
            Origin::AddressOf(_) | Origin::Variadic => return None,
        };
        Some(place).filter(|(section, _)| *section < self.plans.len())
    }

    pub fn link(&self, subject: &Subject) -> Option<Link> {
        let ((section, base), bytes) = match subject {
            Subject::Segment(bytes) => ((0, 0), bytes.clone()),
            Subject::Slot { origin: Origin::AddressOf(index), .. } => {
                let section = index.unwrap_or(self.result_index);
                ((section, 0), 0..self.plans.get(section)?.size)
            }
            Subject::Slot { origin, offset, bytes } => (self.place(*origin, *offset)?, bytes.clone()),
        };
        Some(Link {
            section: section as u32,
            bits: BitRange::bytes(base + bytes.start, bytes.end - bytes.start),
        })
    }

    pub fn legend(&self, report: &Report, function: &Function) -> Vec<Argument> {
        let number = |value: Option<u64>| value.map_or("?".to_owned(), |value| value.to_string());
        let signature = function.lowered.as_ref().map(|lowered| &lowered.signature);
        let amd_types = report
            .context
            .as_ref()
            .filter(|context| !context.target.gpu.is_nvidia())
            .map(|context| &context.types);
        let entry = |(index, param): (usize, &Param)| {
            let (section, offset) = if self.is_device { (index, Some(0)) } else { (0, param.offset) };
            let bits = offset.map(|offset| BitRange::bytes(offset, param.known_size()));
            let own = signature.and_then(|own| {
                own.params.iter().find(|own| own.origin == Origin::Param { index, offset: 0 })
            });
            let pointer = own.filter(|own| {
                self.is_device && amd_types.is_some_and(|types| matches!(types[own.ty], Type::Pointer(_)))
            });
            Argument {
                name: param.name.clone(),
                type_name: param.type_name.clone(),
                place: if self.is_device { runs(&param.registers) } else { number(param.offset) },
                size: number(param.size),
                align: number(param.align),
                passing: param.passing.clone().unwrap_or_default(),
                link: bits.map(|bits| Link { section: section as u32, bits }),
                source: source(param.span),
                can_be_unused: own.is_some(),
                can_be_out: pointer.is_some(),
                lacks_pointee: pointer.is_some_and(|own| own.pointee.is_none()),
            }
        };
        function.params.iter().chain(&function.result).take(8 * MOST).enumerate().map(entry).collect()
    }
}

/// `v0 v1 v2 stack+0` as `v0–v2, stack+0`.
fn runs(registers: &[String]) -> String {
    let file = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let run = |run: &[String]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run.concat(),
    };
    registers.chunk_by(|a, b| file(a) == file(b)).map(run).collect::<Vec<_>>().join(", ")
}
