//! Walks two argument lists side by side.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Cause;
use crate::base::sort;
use crate::base::units::BitRange;
use crate::base::units::{Bits, Size};
use crate::model::shape::{Class, Form, Shape, join};
use crate::model::unit::Kind;
use crate::report::{Function, Param};

const MOST_FINDINGS: usize = 16;
const MOST_STEPS: usize = 1 << 18;

/// A parameter, or something within one.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub path: String,
    pub shape: &'a Arc<Shape>,
    pub bits: BitRange,
    pub section: u32,
    /// What it is placed at, for a parameter.
    pub align: Option<u64>,
    is_bit_field: bool,
    /// For an array, the elements that have been dealt with.
    taken: u64,
}

pub(super) struct Finding<'a> {
    pub cause: Cause,
    pub sides: [Option<Item<'a>>; 2],
}

impl<'a> Item<'a> {
    fn of(param: &'a Param, offset: u64, section: usize) -> Self {
        let (path, bits) = (param.name.clone(), BitRange::bytes(offset, param.known_size()));
        Self {
            path,
            shape: &param.shape,
            bits,
            section: section as u32,
            align: param.align,
            is_bit_field: false,
            taken: 0,
        }
    }

    fn within(&self, path: String, shape: &'a Arc<Shape>, bits: BitRange) -> Self {
        Self { path, shape, bits, section: self.section, align: None, is_bit_field: false, taken: 0 }
    }

    /// Bytes that may stand for anything.
    fn is_opaque(&self) -> bool {
        is_opaque(self.shape)
    }

    fn is_filler(&self) -> bool {
        let name = self.path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let is_bytes = self.is_opaque() && matches!(self.shape.form, Form::Array { .. });
        is_bytes || ["_", "pad", "reserved", "unused"].iter().any(|prefix| name.starts_with(prefix))
    }

    /// What it consists of, in order. An array gives its next element and the rest.
    fn parts(&self) -> Option<Vec<Self>> {
        match &self.shape.form {
            _ if self.is_opaque() => None,
            Form::Record { members, .. } => {
                let part = |member: &'a crate::model::shape::Member| {
                    let path = join(&self.path, member.name.as_deref().unwrap_or_default());
                    let item =
                        self.within(path, &member.shape, member.bits(Bits::new(self.bits.start.count()))?);
                    Some(Self { is_bit_field: member.bit_width.map(Bits::count).is_some(), ..item })
                };
                let mut parts: Vec<_> = members.iter().filter_map(part).collect();
                sort::by_key(&mut parts, |part| [part.bits.start.count()]);
                Some(parts)
            }
            Form::Array { element, count } if self.taken < *count => {
                let end = self.bits.start.count() + element.size().map(Size::bytes)? * 8;
                let first = self.within(
                    format!("{}[{}]", self.path, self.taken),
                    element,
                    BitRange { end: Bits::new(end), ..self.bits },
                );
                Some(vec![
                    first,
                    Self {
                        bits: BitRange { start: Bits::new(end), ..self.bits },
                        taken: self.taken + 1,
                        ..self.clone()
                    },
                ])
            }
            Form::Array { .. } => Some(Vec::new()),
            _ => None,
        }
    }

    /// For an array: its element's size, and how many are left.
    fn run(&self) -> Option<(u64, u64)> {
        let Form::Array { element, count } = &self.shape.form else { return None };
        Some((element.size().map(Size::bytes)?, count - self.taken))
    }
}

/// The findings, and whether all of both sides could be looked at.
pub(super) fn differences<'a>(left: &'a Function, right: &'a Function) -> (Vec<Finding<'a>>, bool) {
    let is_in_block = left.kind != Kind::Device && right.kind != Kind::Device;
    let items = |function: &'a Function| {
        let item = |(index, param): (usize, &'a Param)| match is_in_block {
            true => param.size.and(param.offset).map(|offset| Item::of(param, offset, 0)),
            false => param.size.map(|_| Item::of(param, 0, index)),
        };
        function.params.iter().enumerate().map_while(item).collect::<Vec<_>>()
    };
    let (mut a, mut b) = (items(left), items(right));
    let is_whole = a.len() == left.params.len() && b.len() == right.params.len();
    let mut walker = Walker { steps: MOST_STEPS, seen: FxHashSet::default(), findings: Vec::new() };
    if !is_whole {
        let known = a.len().min(b.len());
        a.truncate(known);
        b.truncate(known);
    }
    if left.kind == Kind::Record || right.kind == Kind::Record {
        // A host struct may stand for the whole block, so only bytes can be compared.
        let finding = walker.inside(a, b);
        walker.findings.extend(finding.filter(|finding| is_whole || finding.cause != Cause::Trailing));
    } else {
        walker.by_position(&a, &b);
        let result = |function: &'a Function| {
            function.result.as_ref().map(|result| Item::of(result, 0, function.params.len()))
        };
        if is_whole {
            walker.by_position(result(left).as_slice(), result(right).as_slice());
        }
    }
    (walker.findings, is_whole && walker.steps > 0)
}

struct Walker<'a> {
    steps: usize,
    /// Pairs of types that have met at one offset before. The walk ends at a difference, so they agree.
    seen: FxHashSet<(*const Shape, *const Shape)>,
    findings: Vec<Finding<'a>>,
}

fn finding<'a>(cause: Cause, a: Option<&Item<'a>>, b: Option<&Item<'a>>) -> Finding<'a> {
    Finding { cause, sides: [a.cloned(), b.cloned()] }
}

impl<'a> Walker<'a> {
    /// Launchers pass a list of pointers, one for each parameter, so parameters must correspond one to one.
    fn by_position(&mut self, a: &[Item<'a>], b: &[Item<'a>]) {
        let sizes =
            |items: &[Item<'_>]| items.iter().map(|item| item.bits.width().count()).collect::<Vec<_>>();
        let (longer, shorter) = if a.len() > b.len() { (a, b) } else { (b, a) };
        let extra = longer.len() - shorter.len();
        let one_sided = |cause, item| {
            if a.len() > b.len() {
                finding(cause, Some(item), None)
            } else {
                finding(cause, None, Some(item))
            }
        };
        for (index, (left, right)) in a.iter().zip(b).enumerate() {
            let Some(found) = self.parameter(left, right) else { continue };
            if extra > 0 && sizes(&longer[index + extra..]) == sizes(&shorter[index..]) {
                return self.findings.push(one_sided(Cause::Missing, &longer[index]));
            }
            self.findings.push(found);
            if self.findings.len() == MOST_FINDINGS {
                return;
            }
        }
        self.findings.extend(
            longer[shorter.len()..].iter().take(MOST_FINDINGS).map(|item| one_sided(Cause::Trailing, item)),
        );
    }

    fn parameter(&mut self, left: &Item<'a>, right: &Item<'a>) -> Option<Finding<'a>> {
        let is_moved = left.bits.start.count() != right.bits.start.count();
        if is_moved && self.findings.is_empty() && left.bits.width().count() == right.bits.width().count() {
            return Some(finding(Cause::Alignment, Some(left), Some(right)));
        }
        // Look inside as if both were in one place, then put the right one back.
        let shift = |bits: BitRange, from: u64, to: u64| BitRange {
            start: Bits::new(bits.start.count() - from + to),
            end: Bits::new(bits.end.count() - from + to),
        };
        let moved = Item {
            bits: shift(right.bits, right.bits.start.count(), left.bits.start.count()),
            ..right.clone()
        };
        self.seen.clear();
        let mut found = self.inside(vec![left.clone()], vec![moved]);
        found
            .iter_mut()
            .flat_map(|found| &mut found.sides[1])
            .for_each(|item| item.bits = shift(item.bits, left.bits.start.count(), right.bits.start.count()));
        found.or_else(|| {
            (left.bits.width().count() != right.bits.width().count())
                .then(|| finding(Cause::Width, Some(left), Some(right)))
        })
    }

    /// The first difference between two runs of items.
    fn inside(&mut self, mut a: Vec<Item<'a>>, mut b: Vec<Item<'a>>) -> Option<Finding<'a>> {
        a.reverse();
        b.reverse();
        while self.steps > 0 {
            self.steps -= 1;
            let (left, right) = (a.last().cloned(), b.last().cloned());
            let (left, right) = match (left, right) {
                (None, None) => return None,
                (Some(left), Some(right)) => (left, right),
                (left, right) if left.as_ref().or(right.as_ref()).is_some_and(Item::is_filler) => {
                    a.pop().or_else(|| b.pop());
                    continue;
                }
                _ if expand(&mut a) || expand(&mut b) => continue,
                (left, right) => return Some(finding(Cause::Trailing, left.as_ref(), right.as_ref())),
            };
            if let Some(cause) = self.step(&mut a, &mut b, &left, &right) {
                return Some(finding(cause, Some(&left), Some(&right)));
            }
        }
        None
    }

    /// Deals with the two items on top, unless they differ.
    fn step(
        &mut self,
        a: &mut Vec<Item<'a>>,
        b: &mut Vec<Item<'a>>,
        left: &Item<'a>,
        right: &Item<'a>,
    ) -> Option<Cause> {
        let is_same_place = left.bits == right.bits;
        let is_whole = (left.taken, right.taken) == (0, 0);
        let mut is_known =
            || is_whole && !self.seen.insert((Arc::as_ptr(left.shape), Arc::as_ptr(right.shape)));
        let is_settled = is_same_place && (left.is_opaque() || right.is_opaque() || is_known());
        if is_settled {
            a.pop();
            b.pop();
        } else if is_same_place && left.run().is_some_and(|run| run.1 > 1) && left.run() == right.run() {
            for stack in [a, b] {
                expand(stack);
                stack.remove(stack.len() - 2);
            }
        } else if !(skip(a, b) || skip(b, a)) {
            let (larger, smaller) = if left.bits.width().count() >= right.bits.width().count() {
                (&mut *a, &mut *b)
            } else {
                (&mut *b, &mut *a)
            };
            let is_expanded = expand(larger) || expand(smaller);
            match (is_expanded, left.bits.start.count() == right.bits.start.count()) {
                (true, _) => {}
                (false, _) if left.bits.width().count() != right.bits.width().count() => {
                    return Some(Cause::Width);
                }
                (false, false) => return Some(Cause::Alignment),
                (false, true) if clash(left, right) => return Some(Cause::Class),
                (false, true) => _ = (a.pop(), b.pop()),
            }
        }
        None
    }
}

fn expand(stack: &mut Vec<Item<'_>>) -> bool {
    let Some(parts) = stack.last().and_then(Item::parts) else { return false };
    stack.pop();
    stack.extend(parts.into_iter().rev());
    true
}

/// Drops `own`'s top if it is nothing, explicit padding, or storage for the other side's bit-fields.
fn skip(own: &mut Vec<Item<'_>>, other: &mut Vec<Item<'_>>) -> bool {
    let (Some(top), Some(facing)) = (own.last(), other.last()) else { return false };
    let bits = top.bits;
    let is_storage = facing.is_bit_field
        && !top.is_bit_field
        && top.parts().is_none()
        && bits.clip(facing.bits) == facing.bits;
    let is_dropped = is_storage
        || bits.width().count() == 0
        || (top.is_filler() && bits.end.count() <= facing.bits.start.count());
    while is_storage
        && other.pop_if(|item| item.is_bit_field && item.bits.end.count() <= bits.end.count()).is_some()
    {}
    is_dropped && own.pop().is_some()
}

fn clash(left: &Item<'_>, right: &Item<'_>) -> bool {
    let float = |item: &Item<'_>| match item.shape.form {
        Form::Scalar { class: Class::Float(float), .. } => Some(float),
        _ => None,
    };
    match (float(left), float(right)) {
        // Hosts keep 16-bit floats in integers.
        (Some(float), None) | (None, Some(float)) => float.bits() > 16,
        (a, b) => a != b,
    }
}

fn is_opaque(shape: &Shape) -> bool {
    match &shape.form {
        Form::Scalar { class, .. } => *class == Class::Bits,
        Form::Array { element, .. } => {
            element.size().map(Size::bytes) == Some(1) && matches!(element.form, Form::Scalar { .. })
        }
        Form::Record { members, .. } if let [only] = &members[..] => {
            only.shape.size().map(Size::bytes) == shape.size().map(Size::bytes) && is_opaque(&only.shape)
        }
        Form::Record { is_union, .. } => *is_union,
        Form::Opaque => true,
    }
}
