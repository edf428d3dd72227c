//! Says what is missing where all that is known of a launch and its kernel agrees.

use super::model::LaunchVerdict;
use super::reasons::Reason;
use crate::model::launch::{Argument, Arguments, Count, Value, Variant};
use crate::model::shape::{Class, Form};
use crate::report::{Function, Param};
use crate::tools::judge::List;

pub(super) fn explain(variant: &Variant, kernel: &Function) -> (LaunchVerdict, Reason) {
    let read = List::of(kernel);
    let params = &kernel.params[..read.entries.len().min(kernel.params.len())];
    let lost = variant.lost_arguments.clone();
    let (entries, count) = match &variant.arguments {
        Arguments::List { entries, count } if entries.is_empty() && *count != Count::Exact => {
            return (LaunchVerdict::Unknown, Reason::UnknownArguments { lost });
        }
        Arguments::Block(block)
            if block.value.shape().is_none_or(|shape| shape.known_size().bytes() == 0) =>
        {
            return (LaunchVerdict::Unknown, Reason::UnknownArguments { lost: block.lost.clone() });
        }
        Arguments::List { entries, count } => (&entries[..], *count),
        other => (other.as_slice(), Count::Exact),
    };
    let names = |params: &[&Param]| params.iter().map(|param| param.name.clone()).collect();
    let unsized_params: Vec<&Param> = params.iter().filter(|param| param.size.is_none()).collect();
    let (unknown, unknown_params): (Vec<&Argument>, Vec<&Param>) =
        entries.iter().zip(params).filter(|(argument, param)| is_unknown_for(&argument.value, param)).unzip();
    let known = entries.len().min(params.len());
    let reason = if let Some(first) = unsized_params.first() {
        let type_name = first.type_name.trim_start_matches("const ").to_owned();
        Reason::UnknownParameters { parameters: names(&unsized_params), type_name }
    } else if !unknown.is_empty() {
        let lost = unknown.iter().find_map(|argument| argument.lost.clone());
        Reason::UnknownValues { parameters: names(&unknown_params), lost }
    } else if read.is_open {
        Reason::OpenParameters { known }
    } else if matches!(variant.arguments, Arguments::List { .. })
        && let Some(surplus) = entries.get(params.len())
    {
        Reason::Surplus { argument: surplus.text.clone() }
    } else if count != Count::Exact {
        Reason::UnknownCount { known, lost }
    } else {
        let is_pointee = |(argument, _): &(&Argument, &Param)| {
            !matches!(argument.value, Value::Typed(_) | Value::Integer { .. })
        };
        let doubtful: Vec<&Param> =
            entries.iter().zip(params).filter(is_pointee).map(|(_, param)| param).collect();
        Reason::UnknownValues { parameters: names(&doubtful), lost }
    };
    (LaunchVerdict::Partial, reason)
}

/// Whether a value leaves a parameter undecided.
fn is_unknown_for(value: &Value, param: &Param) -> bool {
    let is_pointer = matches!(param.shape.form, Form::Scalar { class: Class::Pointer, .. });
    match value {
        Value::Unknown => !is_pointer,
        Value::Pointee(shape) => shape.size().is_none_or(|size| Some(size.bytes()) != param.size),
        Value::Typed(shape) => shape.size().is_none() && !is_pointer,
        Value::OneOf(values) => values.iter().any(|value| is_unknown_for(value, param)),
        _ => false,
    }
}
