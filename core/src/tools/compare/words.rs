//! Puts a finding in words that a newcomer understands.

use super::walk::{Finding, Item};
use super::{Cause, Difference, Input, Place};
use crate::base::options::Choice;
use crate::base::units::plural;
use crate::report::{Function, Report};
use crate::view::query::Link;

/// What tells the sides apart: their files, else their settings, else their functions.
pub(super) fn labels(left: Input<'_>, right: Input<'_>) -> [String; 2] {
    let settings = |Input { report, .. }: Input<'_>| {
        let gpu = report.target.as_str();
        [gpu, report.compiler.label(), report.host.label(), report.llvm.label(), report.language.label()]
            .map(str::to_owned)
    };
    let file = |side: Input<'_>| side.name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let differing = settings(left).into_iter().zip(settings(right)).find(|(a, b)| a != b);
    match (differing, left.function.zip(right.function)) {
        _ if file(left) != file(right) && !left.name.is_empty() && !right.name.is_empty() => {
            [file(left), file(right)]
        }
        _ if left.report.language != right.report.language => {
            [left, right].map(|side| side.report.language.label().to_owned())
        }
        (Some((a, b)), _) => [a, b],
        (None, Some((a, b))) if a != b => [a.to_owned(), b.to_owned()],
        _ => ["the left side".to_owned(), "the right side".to_owned()],
    }
}

pub(super) struct Sides<'a> {
    labels: &'a [String; 2],
    reports: [&'a Report; 2],
    functions: [&'a Function; 2],
}

fn amount(bits: u64) -> String {
    if bits.is_multiple_of(8) { plural(bits / 8, "byte") } else { plural(bits, "bit") }
}

fn position(bit: u64) -> String {
    if bit.is_multiple_of(8) {
        format!("byte {}", bit / 8)
    } else {
        format!("bit {} of byte {}", bit % 8, bit / 8)
    }
}

impl<'a> Sides<'a> {
    pub fn new(labels: &'a [String; 2], reports: [&'a Report; 2], functions: [&'a Function; 2]) -> Self {
        Self { labels, reports, functions }
    }

    pub fn describe(&self, finding: Finding<'_>) -> Difference {
        let (message, fix) = match &finding.sides {
            [Some(left), Some(right)] => self.two_sided(finding.cause, left, right),
            [Some(only), _] => self.one_sided(finding.cause, only, 0),
            [_, only] => only.as_ref().map(|only| self.one_sided(finding.cause, only, 1)).unwrap_or_default(),
        };
        let place = |item: Item<'_>| Place {
            type_name: item.shape.name.clone(),
            offset: item.bits.start.count() / 8,
            size: item.bits.width().count().div_ceil(8),
            link: Some(Link::new(item.section, item.bits)),
            path: item.path,
        };
        let [left, right] = finding.sides.map(|side| side.map(place));
        let byte = left.iter().chain(&right).map(|place| place.offset).min().unwrap_or(0);
        Difference { byte, cause: finding.cause, left, right, message, fix }
    }

    fn one_sided(&self, cause: Cause, item: &Item<'_>, side: usize) -> (String, String) {
        let (own, other, path) = (&self.labels[side], &self.labels[1 - side], &item.path);
        let what = format!(
            "{own} has `{path}` ({}, {}) at {}",
            item.shape.name,
            amount(item.bits.width().count()),
            position(item.bits.start.count())
        );
        match cause {
            Cause::Missing => (
                format!("{what}, and {other} does not, so everything after it is read from the wrong place."),
                format!("Add `{path}` in {other}, or remove it in {own}."),
            ),
            _ => (
                format!(
                    "{what}, after {other} has ended. If {other} is the launcher, the kernel reads bytes that were never written."
                ),
                format!(
                    "Pass `{path}` too, or remove it. Compilers such as Triton append arguments that the source does not show."
                ),
            ),
        }
    }

    fn two_sided(&self, cause: Cause, left: &Item<'_>, right: &Item<'_>) -> (String, String) {
        let [a, b] = self.labels;
        let subject = format!("`{}` ({})", left.path, left.shape.name);
        let object = match (left.path == right.path, left.shape.name == right.shape.name) {
            (true, true) => "it".to_owned(),
            _ => format!("`{}` ({})", right.path, right.shape.name),
        };
        match cause {
            Cause::Alignment => {
                let starts = format!("With {a}, {subject} starts at {}; with {b}, {object} starts at {}.", position(left.bits.start.count()), position(right.bits.start.count()));
                let (reason, fix) = self.alignment(left, right);
                (format!("{starts} {reason}"), fix)
            }
            Cause::Width => (
                format!("With {a}, {subject} takes {}; with {b}, {object} takes {}. What follows can move as well.", amount(left.bits.width().count()), amount(right.bits.width().count())),
                match object.as_str() {
                    "it" => "Its size depends on the toolchain. Use fixed-width types such as int64_t, and no bit-fields.".to_owned(),
                    _ => "Give both sides the same type. A launcher often passes a 64-bit number unless told otherwise.".to_owned(),
                },
            ),
            _ => (
                format!("With {a}, {} is {subject}; with {b}, it is {object}. The sizes match, but the same bits mean different numbers.", position(left.bits.start.count())),
                "Convert the value on the host, and declare it with the kernel's type.".to_owned(),
            ),
        }
    }

    fn alignment(&self, left: &Item<'_>, right: &Item<'_>) -> (String, String) {
        let [a, b] = self.labels;
        let align = |item: &Item<'_>| item.align.or(item.shape.extent.map(|extent| extent.align.bytes()));
        let is_stated =
            |side: usize| self.functions[side].lowered.is_none() && self.functions[side].align.is_none();
        let is_bank = left.align.max(right.align) > Some(16)
            && self.reports.iter().any(|report| report.target.starts_with("sm_"));
        match align(left).zip(align(right)).filter(|_| !is_stated(0) && !is_stated(1)) {
            Some((first, second)) if first != second => (
                format!("A value starts at a multiple of its alignment, which is {first} with {a} and {second} with {b}."),
                format!("Align its type to {} on both sides, put it first, or write out the padding before it.", first.max(second)),
            ),
            _ if is_bank => (
                "ptxas aligns the address in the constant bank, not the offset, and the bank starts at a different address on each GPU.".to_owned(),
                "Pass a list of pointers (kernelParams), not a packed buffer; or pack for each GPU with `argscope pack`.".to_owned(),
            ),
            _ => (
                "The two sides leave different padding before it.".to_owned(),
                "Use the same packing and alignment on both sides, or write the padding out; `argscope pack` does.".to_owned(),
            ),
        }
    }
}
