//! Judges one variant of a launch against one kernel.

use std::borrow::Cow;

use super::argument::memory_of;
use super::memory::is_memory;
use super::{Entry, Issue, Judge, List, Outcome, Problem};
use crate::base::diagnostics::Severity;
use crate::base::options::Language;
use crate::base::units::{Align, BitRange, Bits, Size};
use crate::model::launch::{Api, Argument, Arguments, Count, Transport, Value, Variant};
use crate::model::shape::{Class, Form, Nature};
use crate::report::{Function, Report};

/// What a variant sends. One launch may be judged against thousands of kernels, so its list is made once.
pub(crate) struct Sent<'v> {
    api: Api,
    variant: &'v Variant,
    list: List<'v>,
}

fn list_of(arguments: &[Argument]) -> List<'_> {
    List { entries: arguments.iter().enumerate().map(Entry::sent).collect(), is_open: false }
}

impl<'v> Sent<'v> {
    pub fn new(api: Api, variant: &'v Variant) -> Self {
        Self { api, variant, list: list_of(variant.arguments.as_slice()) }
    }

    /// `kernel` is one of the report's functions.
    pub fn judge(&mut self, report: &Report, kernel: &Function) -> Outcome {
        let (api, variant) = (self.api, self.variant);
        let is_nvidia = report.is_nvidia();
        let judge = Judge {
            transport: Some(variant.transport),
            is_host_known: true,
            is_total_checked: is_nvidia && api != Api::Hip,
            knows_local_memory: !is_nvidia && report.language != Language::Rust,
            api: Some(api),
        };
        let mut read = List::of(kernel);
        if report.language.is_compiled() {
            find_pointers(&self.list, &mut read);
        }
        if api == Api::PyCuda && variant.transport == Transport::Packed {
            let mut sent = list_of(variant.arguments.as_slice());
            place_after_unknown_pointers(&mut sent, &read);
            return judge.arguments(&variant.arguments, &mut sent, &read);
        }
        match without_overrun_arrays(variant, kernel) {
            Cow::Owned(arguments) => judge.arguments(&variant.arguments, &mut list_of(&arguments), &read),
            Cow::Borrowed(_) => judge.arguments(&variant.arguments, &mut self.list, &read),
        }
    }
}

impl Judge {
    fn arguments(&self, arguments: &Arguments, sent: &mut List<'_>, read: &List<'_>) -> Outcome {
        match arguments {
            Arguments::List { count, .. } => {
                sent.is_open = match count {
                    Count::Exact => false,
                    Count::AtLeast => true,
                    Count::UnlessTooFew => sent.entries.len() < read.entries.len(),
                };
                self.lists(sent, read)
            }
            Arguments::HostPass(_) => self.lists(sent, read),
            Arguments::Copy(value) => match &read.entries[..] {
                [variable] => self.copy(value, &sent.entries[0].item.path, &variable.item),
                _ => Outcome::UNDECIDED,
            },
            Arguments::Block(block) => {
                sent.entries[0].is_placed = true;
                self.block(sent, read, block.stated_size)
            }
            Arguments::Rejected { location, fault } => {
                let problem = Problem::Rejected { location: location.clone(), fault: fault.clone() };
                Outcome::of(Issue::of_call(Severity::Error, problem))
            }
        }
    }
}

/// PTX declares a pointer as `.u64`, so one that is given memory is taken for a pointer.
fn find_pointers(sent: &List<'_>, read: &mut List<'_>) {
    for (sent, read) in sent.entries.iter().zip(&mut read.entries) {
        let is_untyped = read.item.shape.nature == Nature::UntypedWord;
        if is_untyped && sent.argument.is_some_and(|argument| is_memory(&argument.value)) {
            read.item.shape = memory_of("u64", None);
        }
    }
}

/// A value of unknown type that is given for a pointer takes a pointer's room, which tells where the next ones go.
/// PyCUDA aligns numbers as the host does, and other bytes not at all (`_build_arg_buf`).
fn place_after_unknown_pointers(sent: &mut List<'_>, read: &List<'_>) {
    let mut end = Bits::ZERO;
    for (sent, read) in sent.entries.iter_mut().zip(&read.entries) {
        let Some(argument) = sent.argument else { return };
        let item = &mut sent.item;
        if matches!(argument.value, Value::Unknown) && read.item.class() == Some(Class::Pointer) {
            item.shape = memory_of("unknown", None);
        }
        if !sent.is_placed {
            let Some(extent) = item.shape.extent else { return };
            let is_bytes =
                !item.shape.members().is_empty() || matches!(argument.value, Value::HostArray { .. });
            let start = end.align_to(if is_bytes { Align::ONE } else { extent.align });
            item.bits = BitRange::new(start, extent.size.to_bits());
            sent.is_placed = true;
        }
        end = item.bits.end;
    }
}

/// `clSetKernelArg(k, 0, 8, &numbers[5])` sends two numbers. Where the kernel reads one, the size is what is wrong.
fn without_overrun_arrays<'v>(variant: &'v Variant, kernel: &Function) -> Cow<'v, [Argument]> {
    let mut arguments = Cow::Borrowed(variant.arguments.as_slice());
    if variant.transport != Transport::OpenCl || arguments.len() != kernel.params.len() {
        return arguments;
    }
    for (index, param) in kernel.params.iter().enumerate() {
        if let Value::Typed(shape) = &arguments[index].value
            && let Form::Array { element, count: 2.. } = &shape.form
            && arguments[index].stated_size.is_some()
            && param.size.is_some()
            && element.size().map(Size::bytes) == param.size
        {
            arguments.to_mut()[index].value = Value::Typed(element.clone());
        }
    }
    arguments
}
