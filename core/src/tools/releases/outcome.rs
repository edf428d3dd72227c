//! One function lowered again under another release, and how two such outcomes differ.
//!
//! It starts from the IR signature in a report, so the input is not read again.

use std::sync::PoisonError;

use super::facts::{self, Fact, Facts};
use crate::abi;
use crate::abi::rules::{self, Rules};
use crate::base::limits;
use crate::base::options::Release;
use crate::base::target::{Gpu, Target};
use crate::model::ir::Signature;
use crate::report::{Context, Function, Report};

pub(super) struct Outcome {
    pub target: Target,
    pub size: Option<u64>,
    pub approximate: Option<String>,
    /// llc crashes on the signature, or cannot read it.
    pub is_void: bool,
    pub facts: Facts,
}

/// The weightiest way in which two outcomes differ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Difference {
    None,
    Offsets,
    BlockSize(u64),
    Code,
    /// The layouts agree, and the listings cannot be compared.
    Exactness,
}

impl Outcome {
    pub fn difference_from(&self, other: &Self) -> Difference {
        if self.facts.offsets != other.facts.offsets {
            Difference::Offsets
        } else if let Some(size) = self.size
            && self.size != other.size
        {
            Difference::BlockSize(size)
        } else if self.facts.layout != other.facts.layout {
            Difference::Code
        } else if self.approximate != other.approximate {
            Difference::Exactness
        } else if self.approximate.is_none() && self.facts.listing != other.facts.listing {
            Difference::Code
        } else {
            Difference::None
        }
    }

    /// Some of what holds here and not in `other`. A listing that does not hold on both sides is left out.
    pub fn lines_without(&self, other: &Self, function: &Function) -> Vec<String> {
        if self.is_void || other.is_void {
            return Vec::new();
        }
        let mut extra: Vec<&Fact> = facts::without(&self.facts.offsets, &other.facts.offsets);
        extra.extend(facts::without(&self.facts.layout, &other.facts.layout));
        if self.approximate.is_none() && other.approximate.is_none() {
            extra.extend(facts::without(&self.facts.listing, &other.facts.listing));
        }
        let mut lines: Vec<String> =
            extra.iter().take(limits::shown::RELEASE_LINES).map(|fact| fact.describe(function)).collect();
        if extra.len() > limits::shown::RELEASE_LINES {
            lines[limits::shown::RELEASE_LINES - 1] =
                format!("and {} more", extra.len() - (limits::shown::RELEASE_LINES - 1));
        }
        lines
    }
}

pub(super) struct Lowerer<'a> {
    context: &'a Context,
    signature: &'a Signature,
}

impl<'a> Lowerer<'a> {
    /// None for a function that has no whole IR signature.
    pub fn new(report: &'a Report, function: &'a Function) -> Option<Self> {
        let signature = &function.lowered.as_deref()?.signature;
        let context = report.context.as_deref()?;
        (!signature.is_partial).then_some(Self { context, signature })
    }

    /// For the report's GPU, or for a stand-in if the release does not know it.
    pub fn under(&self, release: Release) -> Outcome {
        let reported = self.context.target;
        let gpu = Gpu::named(rules::nearest_gpu(release, reported.gpu.name)).unwrap_or(reported.gpu);
        self.under_rules(Target { llvm: release, gpu, ..reported }, Rules::of(release))
    }

    pub fn under_rules(&self, target: Target, rules: Rules) -> Outcome {
        let layout = rules.data_layout(&target);
        let mut types_by_layout = self.context.types_by_layout.lock().unwrap_or_else(PoisonError::into_inner);
        let types = match types_by_layout.iter().position(|types| types.layout == layout) {
            Some(index) => &mut types_by_layout[index],
            None => types_by_layout.push_mut(self.context.types.with_layout(layout)),
        };
        let lowering = abi::lower_by(rules, types, &target, &mut self.signature.clone());
        Outcome {
            target,
            size: lowering.size,
            approximate: lowering.approximations.reason(),
            is_void: lowering.approximations.voids_listing(),
            facts: Facts::of(&lowering, types),
        }
    }
}
