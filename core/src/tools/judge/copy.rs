//! Judges host data that is copied to the start of a variable on the device.
//!
//! A copy may fill a part of a variable, or move raw bytes. Only like is compared with like: a struct against a
//! struct, and numbers against numbers.

use std::sync::Arc;

use super::memory::is_uniform;
use super::{Issue, Judge, Outcome, Problem};
use crate::base::diagnostics::{Severity, Span};
use crate::base::units::{Bits, Size};
use crate::model::diff::{self, Item};
use crate::model::launch::{Api, Argument, Value};
use crate::model::shape::{Class, Form, Shape};

/// What an array, of any rank, is made of.
fn element(mut shape: &Arc<Shape>) -> &Arc<Shape> {
    while let Form::Array { element, .. } = &shape.form {
        shape = element;
    }
    shape
}

impl Judge {
    pub(super) fn copy(&self, argument: &Argument, name: &str, variable: &Item) -> Outcome {
        let shapes: Vec<&Arc<Shape>> = match &argument.value {
            _ if !variable.is_sized() => Vec::new(),
            Value::Allocation { contents } if self.api == Some(Api::OptiX) => {
                contents.iter().map(|copied| &copied.element).collect()
            }
            // OptiX is given the address of the data, and not the data.
            _ if self.api == Some(Api::OptiX) => Vec::new(),
            other => other.shape().into_iter().collect(),
        };
        // A buffer may be used for one type after another, so it is enough that one fits.
        let outcomes =
            shapes.into_iter().map(|shape| self.copy_of(shape, name, argument.stated_size, variable));
        outcomes.min_by_key(Outcome::has_faults).unwrap_or(Outcome::UNDECIDED)
    }

    fn copy_of(&self, shape: &Arc<Shape>, name: &str, stated: Option<Size>, variable: &Item) -> Outcome {
        let sent = Item::root(name, element(shape), Bits::ZERO, Span::NOWHERE);
        let read = Item::root(&variable.path, element(&variable.shape), Bits::ZERO, variable.span);
        let is_single = read.bits.width() == variable.bits.width();
        let is_struct = |item: &Item| !item.shape.members().is_empty();
        let outcome = if !sent.is_sized() {
            Outcome::UNDECIDED
        } else if is_uniform(&sent.shape)
            && is_uniform(&read.shape)
            && !diff::are_namesakes(&sent.shape, &read.shape)
        {
            self.numbers(&sent, &read, is_single && stated.map(Size::to_bits) == Some(read.bits.width()))
        } else if !is_struct(&sent) || !is_struct(&read) || is_first_member(&sent, &read) {
            Outcome::UNDECIDED
        } else if is_single {
            // Nothing follows, so either side may lack the tail padding.
            self.grade(diff::blocks([std::slice::from_ref(&sent), std::slice::from_ref(&read)], [true, true]))
        } else {
            self.value(&sent, &read, false)
        };
        // `cudaMemcpyToSymbol` and `optixLaunch` give an error, and a copy to the address overwrites its neighbours.
        match stated.filter(|stated| stated.to_bits() > variable.bits.width()) {
            Some(stated) if !outcome.is_mismatch() => {
                Outcome::of(Issue::between(Severity::Error, Problem::LongCopy { stated }, &sent, variable))
            }
            _ => outcome,
        }
    }

    /// Vectors and arrays of any length stand for one another.
    fn numbers(&self, sent: &Item, read: &Item, is_prefix_read: bool) -> Outcome {
        let number = |whole: &Item| {
            let first = diff::first_scalar(whole)?;
            Some(Item::root(&whole.path, &first.shape, Bits::ZERO, whole.span))
        };
        let (Some(sent), Some(read)) = (number(sent), number(read)) else { return Outcome::UNDECIDED };
        let outcome = self.value(&sent, &read, is_prefix_read);
        // Unsigned words are how C code moves raw bits.
        let is_raw = sent.class() == Some(Class::Unsigned) || read.class() == Some(Class::Unsigned);
        if outcome.is_mismatch() && is_raw { Outcome::UNDECIDED } else { outcome }
    }
}

/// Whether the struct that is sent is the one that the variable starts with.
fn is_first_member(sent: &Item, read: &Item) -> bool {
    let first = read.shape.members().first().map(|member| element(&member.shape));
    !diff::are_namesakes(&sent.shape, &read.shape)
        && first.is_some_and(|first| diff::are_namesakes(&sent.shape, first))
}
