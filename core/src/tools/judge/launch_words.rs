//! The sentences for what only a launch can get wrong.

use super::words::{Wording, amount, described, name};
use super::{HOST, Problem, Unseen};
use crate::base::diagnostics::excerpt;
use crate::base::limits;
use crate::base::units::{first_few, plural};
use crate::model::diff::Item;
use crate::model::launch::Fault;

/// "`a`, `b` and `c`"
pub(crate) fn listed(names: &[String]) -> String {
    let quoted = |name: &String| format!("`{}`", excerpt(name));
    match names {
        [rest @ .., last] if (2..=limits::shown::LISTED_NAMES).contains(&names.len()) => {
            format!(
                "{} and {}",
                first_few(rest.iter().map(quoted), limits::shown::LISTED_NAMES),
                quoted(last)
            )
        }
        _ => first_few(names.iter().map(quoted), limits::shown::LISTED_NAMES),
    }
}

impl Unseen {
    /// What was not checked of these parameters, as a noun phrase.
    pub fn phrase(self, parameters: &[String]) -> String {
        let parameters = listed(parameters);
        match self {
            Self::Memory => format!("the kind of memory that is given for {parameters}"),
            Self::Image => format!("whether an image is given for {parameters}"),
            Self::Elements => format!("the type of the elements behind {parameters}"),
            Self::Inside => {
                format!("all but the size of {parameters}, which is all that the compiled code holds")
            }
        }
    }
}

pub(super) fn rejected(fault: &Fault) -> (String, String) {
    match fault {
        Fault::BothForms => (
            "the launch gives both `kernelParams` and `extra`, which the driver refuses.".to_owned(),
            "Pass null for one of them.".to_owned(),
        ),
        Fault::NotTuples => (
            "cuda.bindings takes the values and their types only as tuples.".to_owned(),
            "Write both with round brackets: `((a, b), (None, ctypes.c_int))`.".to_owned(),
        ),
        Fault::TagOrder => (
            "the tags in `extra` are in an order that HIP refuses.".to_owned(),
            "Write `HIP_LAUNCH_PARAM_BUFFER_POINTER`, the buffer, `HIP_LAUNCH_PARAM_BUFFER_SIZE`, the size's address and `HIP_LAUNCH_PARAM_END`.".to_owned(),
        ),
        Fault::NarrowSize { type_name } => (
            format!("the size in `extra` is `{}`, but the driver reads the 8 bytes of a `size_t` there.", excerpt(type_name)),
            "Declare the size as `size_t`.".to_owned(),
        ),
        Fault::TypeCount { types, values } => (
            format!(
                "the library is given {} for {}, and raises an error.",
                plural(*types as u64, "type"),
                plural(*values as u64, "value")
            ),
            "List one type, and pass one value, for each of the kernel's parameters.".to_owned(),
        ),
    }
}

pub(super) fn mangled(name: &str) -> (String, String) {
    (
        format!(
            "the host asks for `{}`, but C++ gives the kernel a mangled name, so it is not found.",
            excerpt(name)
        ),
        "Declare the kernel `extern \"C\"`.".to_owned(),
    )
}

/// `paths` are the values that only `side` has.
pub(super) fn counts(side: usize, counts: [usize; 2], paths: &[String]) -> (String, String) {
    let [sent, read] = counts;
    let start = format!("the launch sends {}, but the kernel reads {read}.", plural(sent as u64, "argument"));
    if side == HOST {
        (
            format!("{start} By names and types, it has no use for {}.", listed(paths)),
            "Remove them from the launch.".to_owned(),
        )
    } else {
        (
            format!("{start} By names and types, the launch lacks {}.", listed(paths)),
            "Add them to the launch.".to_owned(),
        )
    }
}

impl Wording<'_> {
    pub(super) fn argument(&self, problem: &Problem, host: &Item, kernel: &Item) -> (String, String) {
        let [host_label, kernel_label] = self.labels;
        let contrast = self.contrast(host, kernel);
        let subject = name(host);
        let sent = format!("{subject} ({})", excerpt(&host.shape.name));
        let parameter = described(kernel);
        let wanted = name(kernel);
        let retype = self.retype(host, kernel);
        match problem {
            Problem::Layout | Problem::BlockSize { .. } | Problem::Counts { .. } => {
                (format!("{contrast}."), retype)
            }
            Problem::Rejected { fault, .. } => rejected(fault),
            Problem::Mangled { name } => mangled(name),
            Problem::WiderInteger => (format!("{contrast}. That is harmless while the value fits."), retype),
            Problem::LongerStruct => {
                (format!("{contrast}. The rest is not read."), "Use one definition on both sides.".to_owned())
            }
            Problem::ShortTail => (
                format!("{contrast}. Only padding is missing, but the driver reads past the value's end."),
                retype,
            ),
            Problem::PackedWord => (
                format!(
                    "{contrast}. All the bytes arrive, which is right if the integer holds the lanes packed, the first in its lowest bits."
                ),
                format!(
                    "Otherwise give {subject} the type `{}` in {host_label}.",
                    excerpt(&kernel.shape.name)
                ),
            ),
            Problem::Signedness => (
                format!(
                    "{contrast}. The library raises an error for the other signedness, where the driver names the type."
                ),
                retype,
            ),
            Problem::OutOfRange { value } => (
                format!("{host_label} sends {value}, which does not fit {parameter}."),
                format!("Widen {wanted} in {kernel_label}."),
            ),
            Problem::NoAddressOf { is_the_pointer } => (
                format!(
                    "the entry for {wanted} lacks `&`, so the runtime copies what {subject} points at, and {kernel_label} takes that for a pointer."
                ),
                if *is_the_pointer {
                    format!("Pass the address of {subject}.")
                } else {
                    "Pass the address of the variable or member that holds the device pointer.".to_owned()
                },
            ),
            Problem::StatedSize { stated } => (
                format!(
                    "{host_label} states {} for {subject}, but {kernel_label} reads {parameter}.",
                    amount(stated.to_bits())
                ),
                format!("State {}, and pass a value of that size.", amount(kernel.bits.width())),
            ),
            Problem::OverRead { stated } => (
                format!(
                    "{host_label} states {} for {parameter}, but passes {}, so what lies after that is sent too.",
                    amount(stated.to_bits()),
                    described(host)
                ),
                retype,
            ),
            Problem::LongCopy { stated } => (
                format!("{host_label} is of {}, but goes to {parameter}.", amount(stated.to_bits())),
                format!("Copy at most {}, or make {wanted} larger.", amount(kernel.bits.width())),
            ),
            Problem::IntegerForPointer => {
                (format!("{contrast}, which is a pointer."), format!("Pass device memory for {wanted}."))
            }
            Problem::CountForPointer => (
                format!(
                    "{host_label} sends {subject}, which is a count, but {kernel_label} takes {wanted} for an address."
                ),
                format!("Pass device memory for {wanted}."),
            ),
            Problem::HostMemory => (
                format!(
                    "{host_label} sends {sent}, which is not a buffer on the device, but {kernel_label} reads {wanted} there."
                ),
                "Copy the data to a buffer on the device, and pass that.".to_owned(),
            ),
            Problem::WrapperAddress => (
                format!(
                    "{host_label} sends {sent} in a way that makes it a host address, but {kernel_label} reads {parameter}."
                ),
                "Pass the buffer itself, in the form that the library takes.".to_owned(),
            ),
            Problem::Descriptor => (
                format!(
                    "{host_label} sends the struct {sent}, which starts with a size, and {kernel_label} takes that for the pointer {wanted}."
                ),
                "Pass the member that holds the device's address.".to_owned(),
            ),
            Problem::SvmAsBuffer => (
                format!(
                    "{host_label} sends {subject}, which is shared virtual memory, as if it were a `cl_mem` for {wanted}."
                ),
                "Set it with `clSetKernelArgSVMPointer`.".to_owned(),
            ),
            Problem::MemoryForValue => (
                format!("{host_label} sends {sent}, but {kernel_label} reads {parameter} by value."),
                format!("Pass a value for {wanted}, or make it a pointer in {kernel_label}."),
            ),
            Problem::WrongHandle => (
                format!(
                    "{host_label} sends {sent}, but {kernel_label} reads {wanted} ({}).",
                    excerpt(&kernel.shape.name)
                ),
                format!("Pass what {wanted} is declared as."),
            ),
            Problem::WrongMemory { wants_local: true } => (
                format!("{host_label} sends {sent}, but {wanted} points at local memory."),
                "Pass the size of the local memory, and no value.".to_owned(),
            ),
            Problem::WrongMemory { wants_local: false } => (
                format!("{host_label} sends a size of local memory, but {kernel_label} reads {parameter}."),
                format!("Pass a buffer, or declare {wanted} `local` in {kernel_label}."),
            ),
            Problem::EmptyLocalMemory => (
                format!("{host_label} gives {wanted} 0 bytes of local memory, which OpenCL refuses."),
                "Give it at least 1 byte.".to_owned(),
            ),
            Problem::Misplaced { to, parameters } => (
                format!(
                    "the types that {host_label} sends do not fit {}. They would if {subject} were argument {}, not {}.",
                    listed(parameters),
                    to + 1,
                    host.root_index + 1
                ),
                format!("Use the order of {kernel_label}."),
            ),
            Problem::StaleIndex { setter, meant } => (
                format!(
                    "the index {}, which is {wanted}, is set again with `{}`. That is named like the parameter at index {meant}, and is set there too.",
                    kernel.root_index,
                    excerpt(&setter.text)
                ),
                format!("If it is meant to replace that, use the index {meant}."),
            ),
            Problem::Refused => {
                (format!("the library raises an error for {sent}, which is given for {parameter}."), retype)
            }
            Problem::Unset => (
                format!("{kernel_label} reads {parameter}, which nothing sets, so the launch fails."),
                format!("Set the argument with index {}.", kernel.root_index),
            ),
            Problem::UnknownValue => (
                format!("the type of {subject} is not known, and {kernel_label} reads {parameter}."),
                match self.spell_for(host, kernel) {
                    Some(spelled) => format!("See that it is `{spelled}`."),
                    None => format!("See that it is laid out as `{}`.", excerpt(&kernel.shape.name)),
                },
            ),
        }
    }
}
