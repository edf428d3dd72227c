//! Judges what one argument of a launch sends: a value, memory, a constant, or something unknown.

use std::sync::Arc;

use super::{Entry, Issue, Judge, Outcome, Problem};
use crate::base::diagnostics::{Severity, Span};
use crate::base::units::{BitRange, Bits, Size};
use crate::model::diff::{self, Item};
use crate::model::launch::{Argument, Transport, Value};
use crate::model::shape::{Class, Shape};

/// Hosts are 64-bit.
const POINTER: Size = Size::from_bytes(8);
/// AMDGPU's data layout has `p3:32:32`, and OpenCL is read for AMD.
const LOCAL_POINTER: Size = Size::from_bytes(4);

impl<'a> Entry<'a> {
    pub fn sent((index, argument): (usize, &'a Argument)) -> Self {
        let start = argument.offset.map_or(Bits::ZERO, Size::to_bits);
        let mut item =
            Item::root(last_name(&argument.text), &shape_of(&argument.value), start, Span::NOWHERE);
        item.root_index = index;
        Self { item, is_placed: argument.offset.is_some(), argument: Some(argument) }
    }
}

/// `count` of `&s->count`. An expression that does not end in a name is given whole.
fn last_name(text: &str) -> &str {
    let is_name_part = |character: char| character.is_alphanumeric() || character == '_';
    let is_access = |character: char| is_name_part(character) || "&*.->():_ ".contains(character);
    let is_call = text.match_indices('(').any(|(index, _)| text[..index].ends_with(is_name_part));
    let name = text.trim_end_matches([')', ' ']).rsplit(|character| !is_name_part(character)).next();
    let is_plain = text.chars().all(is_access) && !is_call && !text.contains(" - ") && !text.contains(" * ");
    name.filter(|name| is_plain && name.starts_with(|first: char| !first.is_ascii_digit())).unwrap_or(text)
}

fn shape_of(value: &Value) -> Arc<Shape> {
    let pointer = |name: &str| Shape::scalar(name, Class::Pointer, POINTER.bytes());
    match value {
        Value::Typed(shape) | Value::Integer { shape, .. } | Value::Count(shape) | Value::Pointee(shape) => {
            shape.clone()
        }
        Value::Buffer { element: None } => pointer("device memory"),
        Value::Buffer { element: Some(element) } => {
            let buffer = pointer(&format!("device memory of {}", element.name));
            Arc::new(Arc::unwrap_or_clone(buffer).with_pointee(Some(element.clone())))
        }
        Value::Allocation { .. } => pointer("device memory"),
        Value::Image => pointer("image"),
        Value::Svm { .. } | Value::SvmAsBuffer => pointer("shared virtual memory"),
        Value::HostAddress => pointer("host memory"),
        Value::HostArray { .. } => Shape::unknown("host array"),
        Value::Wrapper { type_name } => pointer(type_name),
        Value::DeviceAddress => pointer("CUdeviceptr"),
        Value::Null => pointer("null"),
        Value::Sampler => pointer("sampler"),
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
        match host.argument {
            Some(argument) => self.argument(&host.item, &argument.value, argument.stated_size, kernel),
            None => {
                self.value(&host.item, kernel, self.transport.is_some_and(|way| way != Transport::OpenCl))
            }
        }
    }

    fn argument(&self, host: &Item, value: &Value, stated: Option<Size>, kernel: &Item) -> Outcome {
        let error = |problem| Outcome::of(Issue::between(Severity::Error, problem, host, kernel));
        match value {
            Value::OneOf(values) => return self.any_of(host, values, stated, kernel),
            Value::Refused { .. } => return error(Problem::Refused),
            Value::Unset => return error(Problem::Unset),
            _ if !kernel.is_sized() => return Outcome::UNDECIDED,
            _ => {}
        }
        if self.transport != Some(Transport::OpenCl) {
            return self.bytes(host, value, kernel, true);
        }
        if let Some(outcome) = self.opencl_memory(host, value, stated, kernel) {
            return outcome;
        }
        let Some(stated) = stated else { return self.bytes(host, value, kernel, false) };
        let is_variable_as_stated = host.is_sized() && host.bits.width() == stated.to_bits();
        if stated.to_bits() != kernel.bits.width() && !is_variable_as_stated {
            return error(Problem::StatedSize { stated });
        }
        if host.is_sized() && host.bits.width() < stated.to_bits() && !matches!(value, Value::Pointee(_)) {
            return error(Problem::OverRead { stated });
        }
        self.bytes(host, value, kernel, !is_variable_as_stated)
    }

    fn any_of(&self, host: &Item, values: &[Value], stated: Option<Size>, kernel: &Item) -> Outcome {
        let judge = |value| {
            let mut item = host.clone();
            item.shape = shape_of(value);
            item.bits = BitRange::new(host.bits.start, item.shape.known_size().to_bits());
            self.argument(&item, value, stated, kernel)
        };
        let mut outcomes: Vec<_> = values.iter().map(judge).collect();
        let right_count = outcomes.iter().filter(|outcome| !outcome.is_mismatch()).count();
        match outcomes.iter().position(Outcome::is_mismatch) {
            Some(wrong) if right_count == 0 => outcomes.swap_remove(wrong),
            Some(wrong) => outcomes.swap_remove(wrong).into_doubt(),
            None => {
                outcomes.into_iter().min_by_key(|outcome| outcome.is_complete).unwrap_or(Outcome::UNDECIDED)
            }
        }
    }

    /// Settles local memory, null values and memory objects. None leaves it to sizes and bytes.
    fn opencl_memory(
        &self,
        host: &Item,
        value: &Value,
        stated: Option<Size>,
        kernel: &Item,
    ) -> Option<Outcome> {
        let error = |problem| Some(Outcome::of(Issue::between(Severity::Error, problem, host, kernel)));
        let is_pointer = kernel.class() == Some(Class::Pointer);
        let is_memory =
            matches!(value, Value::Buffer { .. } | Value::Null | Value::LocalMemory | Value::Sampler);
        if !is_pointer && kernel.class() != Some(Class::Bits) {
            return if is_memory { error(Problem::MemoryForValue) } else { None };
        }
        if !self.knows_local_memory {
            let may_be_local = matches!(value, Value::Null | Value::LocalMemory | Value::Unknown);
            return may_be_local.then_some(Outcome::UNDECIDED);
        }
        let wants_local = is_pointer && kernel.bits.width() == LOCAL_POINTER.to_bits();
        // `sampler_t` in source, and `sampler` in a code object. A typedef of it looks like an image.
        let wants_sampler = matches!(kernel.shape.name.trim_start_matches("const "), "sampler_t" | "sampler");
        let wants_memory = kernel.shape.pointee.is_some() || kernel.shape.name.contains("image");
        match value {
            Value::Buffer { .. } if wants_sampler => error(Problem::WrongHandle),
            Value::Sampler if wants_memory && !wants_sampler => error(Problem::WrongHandle),
            Value::Null | Value::LocalMemory | Value::Unknown if wants_local => Some(Outcome::AGREED),
            _ if wants_local && !host.is_sized() => Some(Outcome::UNDECIDED),
            _ if wants_local => error(Problem::WrongMemory { wants_local }),
            Value::LocalMemory => error(Problem::WrongMemory { wants_local }),
            Value::Null if stated.is_some_and(|stated| stated != POINTER) => {
                error(Problem::WrongMemory { wants_local })
            }
            _ => None,
        }
    }

    fn bytes(&self, host: &Item, value: &Value, kernel: &Item, is_prefix_read: bool) -> Outcome {
        let is_pointer = kernel.class() == Some(Class::Pointer);
        match value {
            Value::Pointee(_) => self.pointee(host, kernel, is_prefix_read),
            Value::DeviceAddress if is_pointer => {
                Outcome::of(Issue::between(Severity::Error, Problem::NoAddressOf, host, kernel))
            }
            Value::DeviceAddress => Outcome::UNDECIDED,
            // Whatever is given for a pointer is most likely one.
            _ if !host.is_sized() && is_pointer => Outcome::AGREED,
            _ if !host.is_sized() && host.shape.members().is_empty() => {
                let note = Issue::between(Severity::Note, Problem::UnknownValue, host, kernel);
                Outcome { issues: vec![note], is_complete: false }
            }
            Value::Integer { value, .. } => self.integer(host, *value, kernel, is_prefix_read),
            Value::Buffer { .. }
                if kernel.is_integer() || matches!(kernel.class(), Some(Class::Float(_))) =>
            {
                // A kernel may take an address as an integer.
                let may_be_address = kernel.is_integer() && kernel.bits.width() == POINTER.to_bits();
                let severity = if may_be_address { Severity::Warning } else { Severity::Error };
                Outcome::of(Issue::between(severity, Problem::MemoryForValue, host, kernel))
            }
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
    fn pointee(&self, host: &Item, kernel: &Item, is_prefix_read: bool) -> Outcome {
        let is_bytes = host.class().is_some() && host.bits.width() == Bits::new(8);
        let is_own_element = kernel.pointee().is_some_and(|element| {
            let diff = diff::items(host, &element);
            diff.is_complete && diff.first_conflict().is_none()
        });
        if kernel.class() == Some(Class::Pointer) && host.class() != Some(Class::Pointer) {
            let may_be_address = host.is_integer() && host.bits.width() == POINTER.to_bits();
            let forgotten = Outcome::of(Issue::between(Severity::Error, Problem::NoAddressOf, host, kernel));
            return match (may_be_address, is_own_element) {
                (true, true) => forgotten.into_doubt(),
                (true, false) => Outcome::AGREED,
                (false, true) => forgotten,
                (false, false) if !host.is_sized() || is_bytes => Outcome::UNDECIDED,
                (false, false) if self.value(host, kernel, is_prefix_read).is_mismatch() => forgotten,
                (false, false) => Outcome::AGREED,
            };
        }
        // The pointer may be to the first of several elements, or to raw bytes.
        let may_be_more = host.bits.width() < kernel.bits.width() && (is_bytes || kernel.class().is_none());
        if !host.is_sized() || may_be_more {
            Outcome::UNDECIDED
        } else {
            self.value(host, kernel, is_prefix_read)
        }
    }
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
            ("np.int32(n)", "np.int32(n)"),
            ("2.0", "2.0"),
            ("rows * cols", "rows * cols"),
        ] {
            assert_eq!(last_name(text), name);
        }
    }
}
