//! Judges memory: whether a pointer, an image or a sampler is given one of its own kind, and what lies behind it.
//!
//! It lists what is known to arrive. A value that may be right, but was not seen to be, is unchecked. The faults
//! are those that PoCL 3.1 refuses or crashes on, and that `cuda.h` rules out.

use super::{Issue, Judge, Outcome, Problem, Unseen};
use crate::base::diagnostics::Severity;
use crate::base::units::{Bits, Size};
use crate::model::diff::{self, Finding, FindingKind, Item};
use crate::model::launch::{Api, Contents, Transport, Value};
use crate::model::shape::{Class, Form, Member, Nature, Resource, Shape};

/// Hosts are 64-bit.
pub(super) const POINTER: Size = Size::from_bytes(8);
/// AMDGPU's data layout has `p3:32:32`, and OpenCL is laid out as for AMD.
const LOCAL_POINTER: Size = Size::from_bytes(4);

/// Whether two structs are alike but for the array that ends them, which is longer in the first. That is harmless
/// in a buffer of one, and how many a buffer holds is not known.
fn has_longer_tail(sent: &Shape, read: &Shape) -> bool {
    let (Some((last, others)), Some((read_last, read_others))) =
        (sent.members().split_last(), read.members().split_last())
    else {
        return false;
    };
    let place = |member: &Member| (member.bit_offset, member.shape.size());
    let is_longer = match (&last.shape.form, &read_last.shape.form) {
        (Form::Array { element, count }, Form::Array { element: read_element, count: read_count }) => {
            count > read_count && element.size() == read_element.size()
        }
        _ => false,
    };
    is_longer
        && last.bit_offset == read_last.bit_offset
        && others.iter().map(place).eq(read_others.iter().map(place))
}

/// One value of a launch, and the parameter that it is for.
#[derive(Clone, Copy)]
pub(super) struct Facing<'a> {
    pub host: &'a Item,
    pub value: &'a Value,
    pub stated: Option<Size>,
    pub kernel: &'a Item,
}

impl Facing<'_> {
    pub fn error(&self, problem: Problem) -> Outcome {
        Outcome::of(Issue::between(Severity::Error, problem, self.host, self.kernel))
    }

    pub fn warning(&self, problem: Problem) -> Outcome {
        Outcome::of(Issue::between(Severity::Warning, problem, self.host, self.kernel))
    }

    pub fn unchecked(&self, unseen: Unseen) -> Outcome {
        Outcome::AGREED.without_seeing(unseen, self.kernel)
    }
}

pub(super) fn is_memory(value: &Value) -> bool {
    matches!(
        value,
        Value::Buffer { .. }
            | Value::Allocation { .. }
            | Value::Image
            | Value::Svm { .. }
            | Value::SvmAsBuffer
    )
}

impl Judge {
    /// None for what is a matter of sizes and bytes.
    pub(super) fn memory(&self, facing: Facing<'_>) -> Option<Outcome> {
        let Facing { value, kernel, stated, .. } = facing;
        let is_opencl = self.transport == Some(Transport::OpenCl);
        let is_pointer = kernel.class() == Some(Class::Pointer);
        if matches!(value, Value::Wrapper { .. }) {
            return Some(facing.error(Problem::WrapperAddress));
        }
        if is_opencl {
            match kernel.shape.resource {
                Some(Resource::Image) => return image(facing),
                Some(Resource::Sampler) => return sampler(facing),
                None => {}
            }
            if !self.knows_local_memory && matches!(value, Value::Null | Value::LocalMemory | Value::Unknown)
            {
                if is_pointer || kernel.class() == Some(Class::Bits) {
                    return Some(Outcome::UNDECIDED);
                }
            } else if is_pointer && kernel.bits.width() == LOCAL_POINTER.to_bits() {
                return Some(self.local_memory(facing));
            }
        }
        if is_opencl && is_pointer && stated.is_some_and(|stated| stated != POINTER) {
            let is_local_size = matches!(value, Value::Null | Value::LocalMemory);
            return is_local_size.then(|| facing.error(Problem::WrongMemory { wants_local: false }));
        }
        if is_pointer { self.pointer(facing) } else { self.by_value(facing) }
    }

    fn local_memory(&self, facing: Facing<'_>) -> Outcome {
        match facing.value {
            Value::Null | Value::LocalMemory if facing.stated == Some(Size::ZERO) => {
                facing.error(Problem::EmptyLocalMemory)
            }
            // PyOpenCL sends `None` as a null buffer, which is a value.
            Value::Null if self.api != Some(Api::PyOpenCl) => Outcome::AGREED,
            Value::LocalMemory => Outcome::AGREED,
            Value::Unknown => facing.unchecked(Unseen::Memory),
            Value::Typed(_) | Value::Pointee(_) if !facing.host.is_sized() => Outcome::UNDECIDED,
            _ => facing.error(Problem::WrongMemory { wants_local: true }),
        }
    }

    /// The parameter points at global or constant memory.
    fn pointer(&self, facing: Facing<'_>) -> Option<Outcome> {
        let Facing { host, kernel, .. } = facing;
        let is_opencl = self.transport == Some(Transport::OpenCl);
        Some(match facing.value {
            Value::Buffer { .. } | Value::Svm { .. } => self.elements(facing),
            Value::Allocation { contents } => self.contents(facing, contents),
            Value::Null => Outcome::AGREED,
            Value::LocalMemory => facing.error(Problem::WrongMemory { wants_local: false }),
            Value::Image | Value::Sampler => facing.error(Problem::WrongHandle),
            Value::SvmAsBuffer => facing.error(Problem::SvmAsBuffer),
            Value::HostAddress => facing.error(Problem::HostMemory),
            Value::HostArray { element, count } => {
                // An array of one address, as `np.array([pointer], np.uint64)`, sends that address.
                let may_hold_address = count.is_none_or(|count| count == 1)
                    && element.as_ref().is_some_and(|element| may_be_address(element));
                let is_what_is_read = kernel.shape.pointee.as_ref().is_some_and(|read| may_be_address(read));
                if !is_opencl && may_hold_address && (count.is_some() || !is_what_is_read) {
                    facing.unchecked(Unseen::Memory)
                } else {
                    facing.error(Problem::HostMemory)
                }
            }
            Value::Count(_) => facing.error(Problem::CountForPointer),
            Value::Typed(_) if host.class() == Some(Class::Pointer) => {
                // Level Zero sets arguments as OpenCL does, but its memory is plain pointers.
                if !is_opencl || self.api == Some(Api::LevelZero) {
                    self.elements(facing)
                } else if host.pointee().is_some_and(|element| element.shape.known_size() != Size::ZERO) {
                    // A `cl_mem` points at a struct that is never defined, or in Rust at one of no size, as `c_void` is.
                    facing.error(Problem::HostMemory)
                } else {
                    facing.unchecked(Unseen::Memory)
                }
            }
            Value::Typed(shape) if may_be_address(shape) && !is_opencl => facing.unchecked(Unseen::Memory),
            Value::Typed(_) if !host.is_sized() => facing.unchecked(Unseen::Memory),
            Value::Typed(_) | Value::Pointee(_) if starts_with_size(host) => {
                facing.error(Problem::Descriptor)
            }
            Value::Unknown => facing.unchecked(Unseen::Memory),
            _ => return None,
        })
    }

    fn by_value(&self, facing: Facing<'_>) -> Option<Outcome> {
        let Facing { value, kernel, .. } = facing;
        let is_opencl = self.transport == Some(Transport::OpenCl);
        let is_handle = is_memory(value)
            || (is_opencl
                && matches!(value, Value::Null | Value::LocalMemory | Value::Sampler | Value::HostAddress));
        if !is_handle || kernel.class() == Some(Class::Bits) {
            return None;
        }
        if is_opencl {
            return Some(facing.error(Problem::MemoryForValue));
        }
        if kernel.class().is_some() {
            // A kernel may take an address as an integer.
            return Some(if may_be_address(&kernel.shape) {
                facing.warning(Problem::MemoryForValue)
            } else {
                facing.error(Problem::MemoryForValue)
            });
        }
        // CuPy's entry for an array points at its `CArray`: the address, then the size, the shape and the strides.
        let members = kernel.parts().unwrap_or_default();
        let starts_with_address = members.first().is_some_and(|first| first.class() == Some(Class::Pointer));
        let may_be_array_view = self.api == Some(Api::CuPy)
            && starts_with_address
            && members.len() > 1
            && members[1..].iter().all(|member| member.bits.width().count() % POINTER.to_bits().count() == 0);
        may_be_array_view.then(|| {
            let note = Issue::between(Severity::Note, Problem::UnknownValue, facing.host, kernel);
            Outcome { is_complete: false, ..Outcome::of(note) }
        })
    }

    /// Two pointers, of which the host's may say what it points at.
    fn elements(&self, facing: Facing<'_>) -> Outcome {
        let Facing { host, kernel, .. } = facing;
        let outcome = self.value(host, kernel, false);
        // Bytes may stand for anything.
        let is_bytes = |element: &Item| element.class().is_some() && element.bits.width() == Bits::new(8);
        let is_seen = host
            .pointee()
            .zip(kernel.pointee())
            .is_some_and(|(sent, read)| is_bytes(&sent) == is_bytes(&read));
        if is_seen { outcome } else { outcome.without_seeing(Unseen::Elements, kernel) }
    }

    /// A buffer may be used for one type after another, so it is enough that one copy fits.
    fn contents(&self, facing: Facing<'_>, contents: &[Contents]) -> Outcome {
        let mut first_fault = None;
        // C's way of deriving: a struct may be read as the struct that it starts with.
        let first_members = contents.iter().filter_map(|copied| copied.element.members().first());
        let bases = first_members.map(|first| &first.shape).filter(|shape| !shape.members().is_empty());
        for element in contents.iter().map(|copied| &copied.element).chain(bases) {
            if facing.kernel.pointee().is_some_and(|read| has_longer_tail(element, &read.shape)) {
                return facing.unchecked(Unseen::Elements);
            }
            let mut host = facing.host.clone();
            host.shape = super::argument::memory_of("a buffer", Some(element));
            let outcome = self.copied(Facing { host: &host, ..facing });
            if !outcome.has_faults() {
                return outcome;
            }
            first_fault.get_or_insert(outcome);
        }
        first_fault.unwrap_or_else(|| facing.unchecked(Unseen::Elements))
    }

    fn copied(&self, facing: Facing<'_>) -> Outcome {
        let Facing { host, kernel, .. } = facing;
        let (Some(sent), Some(read)) = (host.pointee(), kernel.pointee()) else {
            return facing.unchecked(Unseen::Elements);
        };
        let is_struct = |item: &Item| !item.shape.members().is_empty();
        if is_struct(&sent) && is_struct(&read) && !diff::are_namesakes(&sent.shape, &read.shape) {
            let mut conflict = diff::items(&sent, &read).findings.into_iter().find(Finding::is_conflict);
            // Vectors of any length may be read from one array.
            conflict.take_if(|found| {
                found.kind != FindingKind::Class && is_uniform(&sent.shape) && is_uniform(&read.shape)
            });
            if let Some(mut finding) = conflict {
                finding.pointers = Some(Box::new([host.clone(), kernel.clone()]));
                return Outcome::of(Issue { severity: Severity::Warning, problem: Problem::Layout, finding });
            }
        }
        // Unsigned words are how C code moves raw bits, and a struct may be read as an array of them.
        let is_raw = |item: &Item| {
            diff::first_scalar(item).is_some_and(|first| first.class() == Some(Class::Unsigned))
        };
        let outcome = self.elements(facing);
        let is_of_elements = outcome.issues.iter().any(|issue| issue.finding.kind == FindingKind::Pointee);
        let is_c = matches!(self.api, Some(Api::OpenCl | Api::CudaDriver | Api::CudaRuntime | Api::Hip));
        if is_of_elements && is_c && (is_raw(&sent) || is_raw(&read)) {
            return facing.unchecked(Unseen::Elements);
        }
        outcome
    }
}

fn image(facing: Facing<'_>) -> Option<Outcome> {
    match facing.value {
        Value::Image => Some(Outcome::AGREED),
        Value::Buffer { element: None } | Value::Unknown => Some(facing.unchecked(Unseen::Image)),
        _ => other_than_handle(facing),
    }
}

fn sampler(facing: Facing<'_>) -> Option<Outcome> {
    match facing.value {
        Value::Sampler => Some(Outcome::AGREED),
        Value::Unknown => Some(facing.unchecked(Unseen::Memory)),
        _ => other_than_handle(facing),
    }
}

/// A value of a C type may hold any handle, so it is left to its bytes.
fn other_than_handle(facing: Facing<'_>) -> Option<Outcome> {
    match facing.value {
        Value::Typed(_) if facing.host.class() == Some(Class::Pointer) || !facing.host.is_sized() => {
            Some(facing.unchecked(Unseen::Memory))
        }
        Value::Typed(_) | Value::Pointee(_) | Value::DeviceAddress => None,
        _ => Some(facing.error(Problem::WrongHandle)),
    }
}

/// Whether it is a struct whose first bytes are a size, as in `{ size_t bytes; CUdeviceptr address; }`.
fn starts_with_size(value: &Item) -> bool {
    let is_size = |first: Item| first.shape.nature == Nature::Length;
    value.shape.members().len() > 1 && diff::first_scalar(value).is_some_and(is_size)
}

pub(super) fn may_be_address(shape: &Shape) -> bool {
    matches!(shape.form, Form::Scalar { class: Class::Signed | Class::Unsigned, .. })
        && shape.size() == Some(POINTER)
}

/// Whether it is numbers of one kind and nothing else, as a vector is.
pub(super) fn is_uniform(shape: &Shape) -> bool {
    fn is_all(shape: &Shape, wanted: &mut Option<(Class, Bits)>) -> bool {
        match &shape.form {
            Form::Scalar { class, bits } => {
                let own = (*class, Bits::new(*bits));
                *wanted.get_or_insert(own) == own
            }
            Form::Array { element, .. } => is_all(element, wanted),
            Form::Record { members, .. } => members.iter().all(|member| is_all(&member.shape, wanted)),
            Form::Opaque => false,
        }
    }
    // A vector is at most a union of structs of arrays, and a deeper walk could take exponential time.
    shape.depth() <= 3 && is_all(shape, &mut None)
}
