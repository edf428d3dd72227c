//! Judges what one argument of a launch sends: a value, memory, a constant, or something unknown.

use std::sync::Arc;

use super::memory::{Facing, POINTER, may_be_address};
use super::{Entry, Issue, Judge, Outcome, Problem, Unseen};
use crate::base::diagnostics::{Severity, Span};
use crate::base::limits;
use crate::base::text::lists;
use crate::base::units::{BitRange, Bits, Size};
use crate::model::diff::{self, Item};
use crate::model::launch::{Api, Argument, Transport, Value};
use crate::model::shape::{Class, Extent, Form, Shape};

impl<'a> Entry<'a> {
    pub fn sent((index, argument): (usize, &'a Argument)) -> Self {
        let start = argument.offset.map_or(Bits::ZERO, Size::to_bits);
        let mut item =
            Item::root(last_name(&argument.text), &shape_of(&argument.value), start, Span::NOWHERE);
        item.root_index = index;
        Self { item, is_placed: argument.offset.is_some(), argument: Some(argument) }
    }
}

/// `count` of `&s->count`, of `np.int32(count)` and of `count as i32`. An expression that does not end in a name
/// is given whole.
pub(super) fn last_name(whole: &str) -> &str {
    let text = without_conversion(whole);
    let is_access = |character: char| is_name_part(character) || "&*.->():_ ".contains(character);
    let is_call = text.match_indices('(').any(|(index, _)| text[..index].ends_with(is_name_part));
    let name = text.trim_end_matches([')', ' ']).rsplit(|character| !is_name_part(character)).next();
    let is_plain = text.chars().all(is_access) && !is_call && !text.contains(" - ") && !text.contains(" * ");
    let is_name = |name: &&str| name.starts_with(|first: char| !first.is_ascii_digit());
    name.filter(|name| is_plain && is_name(name) && !text.starts_with(|first: char| first.is_ascii_digit()))
        .unwrap_or(whole)
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// What is converted, if the text is a conversion to a number's type.
fn without_conversion(text: &str) -> &str {
    const NUMBERS: &str = "int uint long ulong longlong ulonglong short ushort char uchar byte ubyte float double half \
        single bool intc uintc intp uintp size_t";
    if let Some((converted, _)) = text.split_once(" as ") {
        return converted;
    }
    let Some((callee, converted)) = text.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return text;
    };
    let name = callee.rsplit('.').next().unwrap_or(callee);
    let stem = name.trim_start_matches("c_").trim_start_matches("cl_");
    let stem = stem.trim_end_matches(|character: char| character.is_ascii_digit() || character == '_');
    let is_conversion = callee.starts_with("static_cast<") || lists(NUMBERS, stem);
    if is_conversion { converted } else { text }
}

/// A pointer to these elements. `kind` starts its name.
pub(super) fn memory_of(kind: &str, element: Option<&Arc<Shape>>) -> Arc<Shape> {
    let name = element.map_or_else(|| kind.to_owned(), |element| format!("{kind} of {}", element.name));
    let pointer = Arc::unwrap_or_clone(Shape::scalar(name, Class::Pointer, POINTER.bytes()));
    Arc::new(pointer.with_pointee(element.cloned()))
}

/// The bytes of a host array.
fn array_of(element: Option<&Arc<Shape>>, count: Option<u64>) -> Option<Arc<Shape>> {
    let (element, count) = element.zip(count)?;
    if count == 1 {
        return Some(element.clone());
    }
    let extent = element.extent?;
    let bytes = extent.size.bytes().checked_mul(count).filter(|&bytes| bytes <= limits::OBJECT_BYTES)?;
    let extent = Extent { size: Size::from_bytes(bytes), ..extent };
    let name = format!("host array of {count} {}", element.name);
    Some(Shape::new(name, Some(extent), Form::Array { element: element.clone(), count }))
}

fn shape_of(value: &Value) -> Arc<Shape> {
    match value {
        Value::Typed(shape) | Value::Integer { shape, .. } | Value::Count(shape) | Value::Pointee(shape) => {
            shape.clone()
        }
        Value::Buffer { element } => memory_of("device memory", element.as_ref()),
        Value::Allocation { .. } => memory_of("a buffer", None),
        Value::Image => memory_of("an image", None),
        Value::Svm { element } => memory_of("shared virtual memory", element.as_ref()),
        Value::SvmAsBuffer => memory_of("shared virtual memory", None),
        Value::HostAddress => memory_of("host memory", None),
        Value::HostArray { element, count } => {
            array_of(element.as_ref(), *count).unwrap_or_else(|| Shape::unknown("host array"))
        }
        Value::Wrapper { type_name } => memory_of(type_name, None),
        Value::DeviceAddress => memory_of("a device handle", None),
        Value::Null => memory_of("null", None),
        Value::Sampler => memory_of("a sampler", None),
        Value::LocalMemory => Shape::unknown("local memory"),
        Value::Refused { type_name } => Shape::unknown(type_name),
        Value::OneOf(values) => match values.iter().map(shape_of).collect::<Vec<_>>().as_slice() {
            [first, rest @ ..] if rest.iter().all(|other| other.name == first.name) => first.clone(),
            _ => Shape::unknown("one of several types"),
        },
        Value::Unset | Value::Unknown => Shape::unknown("unknown"),
    }
}

impl Judge {
    pub(super) fn entry(&self, host: &Entry<'_>, kernel: &Item) -> Outcome {
        let Some(argument) = host.argument else {
            return self.value(
                &host.item,
                kernel,
                self.transport.is_some_and(|way| way != Transport::OpenCl),
            );
        };
        let outcome = self.argument(Facing {
            host: &host.item,
            value: &argument.value,
            stated: argument.stated_size,
            kernel,
        });
        if kernel.shape.is_only_a_size() { outcome.without_seeing(Unseen::Inside, kernel) } else { outcome }
    }

    fn argument(&self, facing: Facing<'_>) -> Outcome {
        let Facing { host, value, stated, kernel } = facing;
        match value {
            Value::OneOf(values) => return self.any_of(facing, values),
            Value::Refused { .. } => return facing.error(Problem::Refused),
            Value::Unset => return facing.error(Problem::Unset),
            _ if !kernel.is_sized() => return Outcome::UNDECIDED,
            _ => {}
        }
        if let Some(outcome) = self.memory(facing) {
            return outcome;
        }
        if self.transport != Some(Transport::OpenCl) {
            return self.bytes(facing, true);
        }
        let Some(stated) = stated else { return self.bytes(facing, false) };
        let is_variable_as_stated = host.is_sized() && host.bits.width() == stated.to_bits();
        if stated.to_bits() != kernel.bits.width() && !is_variable_as_stated {
            return facing.error(Problem::StatedSize { stated });
        }
        if host.is_sized() && host.bits.width() < stated.to_bits() && !matches!(value, Value::Pointee(_)) {
            return facing.error(Problem::OverRead { stated });
        }
        self.bytes(facing, !is_variable_as_stated)
    }

    fn any_of(&self, facing: Facing<'_>, values: &[Value]) -> Outcome {
        let judge = |value| {
            let mut host = facing.host.clone();
            host.shape = shape_of(value);
            host.bits = BitRange::new(host.bits.start, host.shape.known_size().to_bits());
            self.argument(Facing { host: &host, value, ..facing })
        };
        let mut outcomes: Vec<_> = values.iter().map(judge).collect();
        let right_count = outcomes.iter().filter(|outcome| !outcome.is_mismatch()).count();
        match outcomes.iter().position(Outcome::is_mismatch) {
            Some(wrong) if right_count == 0 => outcomes.swap_remove(wrong),
            Some(wrong) => outcomes.swap_remove(wrong).into_doubt(),
            None => {
                let certainty = |outcome: &Outcome| {
                    (!outcome.has_faults(), outcome.is_complete, outcome.unchecked.is_empty())
                };
                outcomes.into_iter().min_by_key(certainty).unwrap_or(Outcome::UNDECIDED)
            }
        }
    }

    fn bytes(&self, facing: Facing<'_>, is_prefix_read: bool) -> Outcome {
        let Facing { host, kernel, .. } = facing;
        match facing.value {
            Value::Pointee(_) => self.pointee(facing, is_prefix_read),
            Value::DeviceAddress if kernel.class() == Some(Class::Pointer) => {
                facing.error(Problem::NoAddressOf { is_the_pointer: true })
            }
            Value::DeviceAddress => Outcome::UNDECIDED,
            // CuPy takes a host array only if it has one element.
            Value::HostArray { count: Some(0 | 2..), .. } if self.api == Some(Api::CuPy) => {
                facing.error(Problem::Refused)
            }
            _ if !host.is_sized() && host.shape.members().is_empty() => Outcome::with(
                vec![Issue::between(Severity::Note, Problem::UnknownValue, host, kernel)],
                false,
            ),
            _ if self.api == Some(Api::Ocl) && differ_only_in_sign(host, kernel) => {
                facing.warning(Problem::Signedness)
            }
            Value::Integer { value, .. } => self.integer(host, *value, kernel, is_prefix_read),
            _ => self.value(host, kernel, is_prefix_read),
        }
    }

    fn integer(&self, host: &Item, value: i128, kernel: &Item, is_prefix_read: bool) -> Outcome {
        let width = kernel.bits.width();
        let is_all_read = host.bits.width() == width || (is_prefix_read && host.bits.width() > width);
        if !is_all_read {
            return self.value(host, kernel, is_prefix_read);
        }
        // In a buffer, a wider value that fits may still move what follows.
        let fits = if self.is_packed() && host.bits.width() > width {
            Outcome::of(Issue::between(Severity::Note, Problem::WiderInteger, host, kernel))
        } else {
            Outcome::AGREED
        };
        if value == 0 {
            return fits;
        }
        if kernel.class() == Some(Class::Pointer) && self.transport != Some(Transport::OpenCl) {
            return Outcome::of(Issue::between(Severity::Warning, Problem::IntegerForPointer, host, kernel));
        }
        if !kernel.is_integer() || host.bits.width() == width {
            return self.value(host, kernel, is_prefix_read);
        }
        let range = match kernel.class() {
            Some(Class::Bool) => 0..2,
            _ => -(1_i128 << (width.count().clamp(1, 126) - 1))..1 << width.count().min(126),
        };
        if range.contains(&value) {
            fits
        } else {
            Outcome::of(Issue::between(Severity::Error, Problem::OutOfRange { value }, host, kernel))
        }
    }

    /// `host` is what a pointer variable points at. That is right for a by-value parameter, and for a pointer
    /// to a pointer.
    fn pointee(&self, facing: Facing<'_>, is_prefix_read: bool) -> Outcome {
        let Facing { host, kernel, .. } = facing;
        let is_bytes = host.class().is_some() && host.bits.width() == Bits::new(8);
        let is_own_element = kernel.pointee().is_some_and(|element| {
            let diff = diff::items(host, &element);
            diff.is_complete && diff.first_conflict().is_none()
        });
        if kernel.class() == Some(Class::Pointer) && host.class() != Some(Class::Pointer) {
            let forgotten = facing.error(Problem::NoAddressOf { is_the_pointer: is_own_element });
            return match (may_be_address(&host.shape), is_own_element) {
                (true, true) => forgotten.into_doubt(),
                (true, false) => facing.unchecked(Unseen::Memory),
                (false, true) => forgotten,
                (false, false) if !host.is_sized() || is_bytes => Outcome::UNDECIDED,
                (false, false) if self.value(host, kernel, is_prefix_read).is_mismatch() => forgotten,
                (false, false) => facing.unchecked(Unseen::Memory),
            };
        }
        // The pointer may be to the first of several elements, or to raw bytes.
        let may_be_more = host.bits.width() < kernel.bits.width() && (is_bytes || kernel.class().is_none());
        if !host.is_sized() || may_be_more {
            Outcome::UNDECIDED
        } else if kernel.class() == Some(Class::Pointer)
            && (host.pointee().is_none() || kernel.pointee().is_none())
        {
            self.value(host, kernel, is_prefix_read).without_seeing(Unseen::Elements, kernel)
        } else {
            self.value(host, kernel, is_prefix_read)
        }
    }
}

fn differ_only_in_sign(host: &Item, kernel: &Item) -> bool {
    let classes = [host.class(), kernel.class()];
    host.bits.width() == kernel.bits.width()
        && classes.contains(&Some(Class::Signed))
        && classes.contains(&Some(Class::Unsigned))
}

#[cfg(test)]
mod tests {
    use super::last_name;

    #[test]
    fn an_argument_goes_by_its_last_name() {
        for (text, name) in [
            ("&s->count", "count"),
            ("(void *)&(level.width)", "width"),
            ("self.dt", "dt"),
            ("np.int32(self.n)", "n"),
            ("&(n as i32)", "n"),
            ("np.float32(2.0)", "np.float32(2.0)"),
            ("len(n)", "len(n)"),
            ("2.0", "2.0"),
            ("rows * cols", "rows * cols"),
        ] {
            assert_eq!(last_name(text), name);
        }
    }
}
