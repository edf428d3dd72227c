//! Compares two device functions for an NVIDIA GPU by their `.param` declarations, as nvlink does.
//!
//! A source's types do not decide this: a `bool` travels as `.b32`, and nvcc passes a `__half2` by its address
//! where clang passes its bytes. `tests/recorded/nvlink.txt` holds nvlink's verdicts.

use super::{Cause, Difference, Place};
use crate::abi::plan::{Declaration, Slot};
use crate::base::diagnostics::{Severity, excerpt};
use crate::base::units::{Align, BitRange, Size};
use crate::model::ir::Origin;
use crate::model::linkage::Declared;
use crate::model::unit::Kind;
use crate::report::{Function, Param, Report};

/// One declaration, and the value that it carries.
#[derive(Clone, Copy)]
struct Carrier {
    declared: Declared,
    origin: Origin,
}

struct Declarations<'a> {
    function: &'a Function,
    result: Option<Carrier>,
    params: Vec<Carrier>,
}

pub(super) struct Linked<'a> {
    sides: [Declarations<'a>; 2],
    are_both_sources: bool,
}

impl<'a> Linked<'a> {
    /// None unless these are device functions for NVIDIA, with every declaration known. A host language's
    /// prototype may stand for either.
    pub fn new(reports: [&Report; 2], functions: [&'a Function; 2]) -> Option<Self> {
        let is_device = |side: usize| functions[side].kind == Kind::Device && reports[side].is_nvidia();
        let is_plain_prototype = |side: usize| {
            let function = functions[side];
            function.kind == Kind::Kernel
                && function.lowered.is_none()
                && !reports[side].language.is_compiled()
        };
        let can_link = |side: usize| is_device(side) && (is_device(1 - side) || is_plain_prototype(1 - side));
        if !can_link(0) && !can_link(1) {
            return None;
        }
        Some(Self {
            sides: [Declarations::of(functions[0])?, Declarations::of(functions[1])?],
            are_both_sources: reports.iter().all(|report| !report.language.is_compiled()),
        })
    }

    /// Whether the types of the two can be compared with each other too: both state them, and pass each value alike.
    pub fn has_comparable_types(&self) -> bool {
        let addresses = |side: &Declarations<'_>| -> Vec<Origin> {
            side.params.iter().filter(|carrier| carrier.is_address()).map(|carrier| carrier.origin).collect()
        };
        self.are_both_sources && addresses(&self.sides[0]) == addresses(&self.sides[1])
    }

    /// The first one, since what follows it may only have moved.
    pub fn difference(&self, labels: [&str; 2], is_one_text: bool) -> Option<Difference> {
        let [left, right] = &self.sides;
        let count = left.params.len().max(right.params.len());
        let params = (0..count).map(|index| [left.params.get(index), right.params.get(index)]);
        let refused = [[left.result.as_ref(), right.result.as_ref()]].into_iter().chain(params).find(
            |pair| match pair {
                [Some(left), Some(right)] => !left.declared.links_with(&right.declared),
                [left, right] => left.is_some() != right.is_some(),
            },
        );
        if let Some(carriers) = refused {
            return Some(self.refusal(carriers, labels, is_one_text));
        }
        let mut ends = [Size::ZERO; 2];
        for (left, right) in left.params.iter().zip(&right.params) {
            let aligns = [left.declared.align?, right.declared.align?];
            let starts = [0, 1].map(|side| ends[side].align_to(register_align(aligns[side])));
            if starts[0] != starts[1] {
                return Some(self.displacement([left, right], labels));
            }
            ends = starts.map(|start| start + left.declared.size);
        }
        None
    }

    fn refusal(&self, carriers: [Option<&Carrier>; 2], labels: [&str; 2], is_one_text: bool) -> Difference {
        let subject = self.name(carriers);
        let clause = |side: usize| match carriers[side] {
            Some(Carrier { declared, origin: Origin::AddressOf(_) }) => {
                format!("passed by its address, as `{declared}`, with {}", labels[side])
            }
            Some(Carrier { declared, .. }) => format!("declared `{declared}` with {}", labels[side]),
            None => format!("absent with {}", labels[side]),
        };
        let cause = match carriers {
            [Some(left), Some(right)] if left.declared.size == right.declared.size => Cause::Class,
            [Some(_), Some(_)] => Cause::Width,
            _ => Cause::Trailing,
        };
        let is_by_address = carriers.iter().flatten().any(|carrier| carrier.is_address());
        let fix = if is_one_text && is_by_address {
            format!("Pass {subject} by pointer or by reference, or build both sides with one compiler.")
        } else if is_one_text {
            format!("Give {subject} a type that is the same under both settings.")
        } else {
            "Build both sides from one declaration of the function, with one compiler.".to_owned()
        };
        let outcome = match carriers {
            [Some(left), Some(right)] if left.declared.may_slip_past(&right.declared) => {
                "nvlink lets that pass where the caller has the single byte, and the two then disagree on the value."
            }
            _ => "nvlink refuses to link the two.",
        };
        let message = format!("{subject} is {}, but {}. {outcome}", clause(0), clause(1));
        self.at(carriers, cause, message, fix)
    }

    fn displacement(&self, carriers: [&Carrier; 2], labels: [&str; 2]) -> Difference {
        let subject = self.name(carriers.map(Some));
        let [left, right] = carriers.map(|carrier| carrier.declared);
        let message = format!(
            "{subject} is declared `{left}` with {}, but `{right}` with {}. nvlink links the two, but the alignment decides the registers, so the callee reads other ones than the caller wrote.",
            labels[0], labels[1]
        );
        let fix = format!("Give the type of {subject} the same alignment on both sides.");
        self.at(carriers.map(Some), Cause::Alignment, message, fix)
    }

    fn at(&self, carriers: [Option<&Carrier>; 2], cause: Cause, message: String, fix: String) -> Difference {
        let [left, right] = [0, 1].map(|side| {
            let (parameter, value) = self.sides[side].value(carriers[side]?)?;
            Some(Place {
                path: value.name.clone(),
                type_name: value.type_name.clone(),
                offset: 0,
                size: value.known_size(),
                parameter,
                bits: BitRange::bytes(0, value.known_size()),
            })
        });
        Difference { byte: 0, cause, severity: Severity::Error, left, right, message, fix }
    }

    /// As a source has it, if either side is one.
    fn name(&self, carriers: [Option<&Carrier>; 2]) -> String {
        let mut values: Vec<_> =
            (0..2).filter_map(|side| Some((side, self.sides[side].value(carriers[side]?)?))).collect();
        values.sort_by_key(|&(side, _)| self.sides[side].function.linkage.prototype.is_some());
        match values.first() {
            Some(&(side, (index, _))) if index == self.sides[side].function.params.len() => {
                "the result".to_owned()
            }
            Some((_, (index, value))) if value.name == index.to_string() => {
                format!("parameter {}", index + 1)
            }
            Some((_, (_, value))) => format!("`{}`", excerpt(&value.name)),
            None => "the variadic part".to_owned(),
        }
    }
}

/// Measured with ptxas 12.9: a value starts at a register whose number is a multiple of its alignment in words.
/// After a `.b32` in R4, bytes that are aligned to 4, 8 and 16 start in R5, R6 and R8.
fn register_align(align: Align) -> Align {
    align.clamp(Align::DWORD, Align::SIXTEEN)
}

impl<'a> Declarations<'a> {
    fn of(function: &'a Function) -> Option<Self> {
        if let Some(lowered) = &function.lowered {
            let lowering = &lowered.lowering;
            let result = lowering.result.as_ref().map(Carrier::of_slot);
            let params = lowering.slots.iter().map(Carrier::of_slot).collect();
            return (!lowered.signature.is_partial).then_some(Self { function, result, params });
        }
        let (result, params) = match &function.linkage.prototype {
            Some(prototype) => (prototype.result, prototype.params.clone()),
            None => {
                let mut values = function.values().map(as_in_c).collect::<Option<Vec<_>>>()?;
                let result = values.split_off(function.params.len()).pop();
                (result, values)
            }
        };
        let carrier = |(index, declared)| Carrier { declared, origin: Origin::Param { index, offset: 0 } };
        Some(Self {
            function,
            result: result.map(|declared| Carrier { declared, origin: Origin::Result }),
            params: params.into_iter().enumerate().map(carrier).collect(),
        })
    }

    /// With its position, where the result comes last.
    fn value(&self, carrier: &Carrier) -> Option<(usize, &'a Param)> {
        match carrier.origin {
            Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => {
                Some((index, self.function.params.get(index)?))
            }
            Origin::Result | Origin::AddressOf(None) => {
                Some((self.function.params.len(), self.function.result.as_ref()?))
            }
            Origin::Variadic => None,
        }
    }
}

impl Carrier {
    fn is_address(&self) -> bool {
        matches!(self.origin, Origin::AddressOf(_))
    }

    fn of_slot(slot: &Slot) -> Self {
        let size = Size::from_bytes(slot.size);
        let declared = match slot.declaration {
            Declaration::Scalar { bits, .. } | Declaration::Pointer { bits, .. } => {
                Declared::scalar(Size::from_bytes(u64::from(bits).div_ceil(8)))
            }
            _ => Declared::bytes(size, Some(slot.align)),
        };
        Self { declared, origin: slot.origin }
    }
}

/// How a value of a plain prototype would be declared.
fn as_in_c(value: &Param) -> Option<Declared> {
    let extent = value.shape.extent?;
    let is_scalar = value.class.is_some() && value.dimensions.is_empty() && extent.size.bytes() <= 8;
    Some(if is_scalar {
        Declared::scalar(extent.size)
    } else {
        Declared::bytes(extent.size, Some(extent.align))
    })
}
