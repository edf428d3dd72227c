//! Turns kernels into a `Module`: a record for each argument block, and for each struct within one.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::HostLanguage;
use super::drafts::{self, Draft};
use super::module::{Constant, Element, Member, Module, Record};
use super::names::{self, Scope, comment};
use crate::base::options::Choice;
use crate::base::units::Size;
use crate::model::ir::Float;
use crate::model::shape::{Class, Form, Shape};
use crate::report::{Function, Report};

/// The least alignment of a kernarg segment: "Kernel Dispatch" in LLVM's AMDGPUUsage.
const KERNARG_ALIGNMENT: u64 = 16;

pub(super) struct Builder {
    module: Module,
    language: HostLanguage,
    is_nvidia: bool,
    /// The names of records and constants.
    scope: Scope,
    /// The record that was written for a shape. One whose tail padding is reused has a shorter one too.
    written: FxHashMap<(*const Shape, Size), String>,
}

/// A record before its members have identifiers and host types.
struct Outline {
    name: String,
    comment: String,
    is_union: bool,
    size: Size,
    drafts: Vec<Draft>,
    /// Goes before a member's name that is a number.
    member_prefix: &'static str,
}

impl Builder {
    pub fn new(report: &Report, language: HostLanguage) -> Self {
        let heading = vec![
            comment(&format!("Kernel argument blocks, written by argscope for {}.", report.toolchain())),
            "The offsets hold for that target alone. Pointers are device addresses.".to_owned(),
        ];
        Self {
            module: Module { heading, records: Vec::new(), constants: Vec::new() },
            language,
            is_nvidia: report.is_nvidia(),
            scope: Scope::default(),
            written: FxHashMap::default(),
        }
    }

    pub fn add_to_heading(&mut self, sentence: &str) {
        self.module.heading.push(comment(sentence));
    }

    /// The kernel's layout must be known whole. Returns the name of the record of its explicit arguments.
    pub fn add_kernel(&mut self, kernel: &Function) -> String {
        let title = kernel.title();
        let stem = if kernel.demangled.is_some() { kernel.plain_name() } else { &kernel.name };
        for assumption in &kernel.assumptions {
            self.add_to_heading(&format!("The layout of {title} assumes that {assumption}."));
        }
        let arguments = Outline {
            name: format!("{stem}_args"),
            comment: format!("The arguments of {title}."),
            is_union: false,
            size: Size::from_bytes(kernel.explicit_end().unwrap_or(0)),
            drafts: explicit_arguments(kernel),
            member_prefix: "arg",
        };
        let usage = if self.is_nvidia {
            "For cuLaunchKernel's CU_LAUNCH_PARAM_BUFFER_SIZE."
        } else {
            "For hipModuleLaunchKernel's HIP_LAUNCH_PARAM_BUFFER_SIZE."
        };
        let record_name = self.add_block(arguments, usage);
        if !kernel.hidden.is_empty()
            && let Some(end) = kernel.block_end()
        {
            self.add_kernarg_segment(kernel, stem, end);
        }
        record_name
    }

    fn add_kernarg_segment(&mut self, kernel: &Function, stem: &str, end: u64) {
        let title = kernel.title();
        let mut drafts = explicit_arguments(kernel);
        // Some code objects list hidden arguments past the end of a segment that an attribute shortened.
        for hidden in kernel.hidden.iter().filter(|hidden| hidden.offset + hidden.size <= end) {
            let shape = Shape::scalar(hidden.meaning(), Class::Unsigned, hidden.size);
            drafts.push(Draft::new(&hidden.kind, Size::from_bytes(hidden.offset), &shape));
        }
        let align = kernel.align.unwrap_or(0).max(KERNARG_ALIGNMENT);
        let segment = Outline {
            name: format!("{stem}_kernarg"),
            comment: format!(
                "The whole kernarg segment of {title}, for a raw HSA dispatch. Align it to {align}."
            ),
            is_union: false,
            size: Size::from_bytes(end),
            drafts,
            member_prefix: "arg",
        };
        self.add_block(segment, "The bytes to allocate for the dispatch packet's kernarg_address.");
    }

    /// A struct on its own, whose size must be known. Returns the name of its record.
    pub fn add_struct(&mut self, entry: &Function) -> Option<String> {
        for assumption in &entry.assumptions {
            self.add_to_heading(&format!("The layout of {} assumes that {assumption}.", entry.name));
        }
        let shape = &entry.params.first()?.shape;
        Some(match shape.form {
            Form::Record { is_union, .. } => self.record_for(shape, is_union, shape.known_size()),
            _ => self.add_record(Outline {
                name: format!("{}_abi", shape.name),
                comment: shape.name.clone(),
                is_union: false,
                size: shape.known_size(),
                drafts: vec![Draft::new("value", Size::ZERO, shape)],
                member_prefix: "f",
            }),
        })
    }

    /// Also gives a sentence on each member that could not keep its name.
    pub fn finish(mut self) -> (Module, Vec<String>) {
        // In C a member cannot share a name with a macro, nor in C++ with a type that its struct uses. Those names
        // are all known only now.
        let records = self.module.records.iter().map(|record| record.name.clone());
        let constants = self.module.constants.iter().map(|constant| constant.name.clone());
        let global_names: FxHashSet<String> = records.chain(constants).collect();
        let mut renamed = Vec::new();
        for record in &mut self.module.records {
            let mut taken: FxHashSet<String> =
                record.members.iter().map(|member| member.name.clone()).collect();
            for member in &mut record.members {
                if self.language == HostLanguage::C && global_names.contains(&member.name) {
                    while global_names.contains(&member.name) || !taken.insert(member.name.clone()) {
                        member.name.push('_');
                    }
                }
                if let Some(source_name) = member.source_name.as_ref().filter(|name| **name != member.name) {
                    let (source_name, language) = (comment(source_name), self.language.label());
                    renamed.push(format!(
                        "`{source_name}` is `{}` in {}: {language} does not allow that name there.",
                        member.name, record.name
                    ));
                }
            }
        }
        self.module.heading.extend(renamed.iter().cloned());
        (self.module, renamed)
    }

    /// A record, and a constant for its size. Returns the record's name.
    fn add_block(&mut self, outline: Outline, usage: &'static str) -> String {
        let size = outline.size;
        let record_name = self.add_record(outline);
        let name = self.scope.fresh(&format!("{record_name}_size"), "").to_ascii_uppercase();
        self.module.constants.push(Constant { name, size, usage });
        record_name
    }

    /// Returns the name that the record was given.
    fn add_record(&mut self, outline: Outline) -> String {
        let Outline { is_union, size, mut drafts, .. } = outline;
        if is_union {
            drafts.retain(|draft| draft.bytes.start == Size::ZERO && !draft.bytes.is_empty());
        } else {
            drafts::make_disjoint(&mut drafts, size);
        }
        let mut scope = Scope::default();
        // The names that can be kept come first, so that none is given to another member.
        let mut kept: FxHashSet<String> = drafts.iter().map(|draft| draft.name.clone()).collect();
        kept.retain(|name| names::is_allowed(name, self.language));
        let taken = kept.clone();
        taken.iter().for_each(|name| scope.reserve(name));
        let mut members = Vec::new();
        let mut end = Size::ZERO;
        for draft in drafts {
            members.extend(padding(end..draft.bytes.start, &taken));
            let mut counts = Vec::new();
            let element =
                self.element(draft.shape.as_ref(), draft.bytes.end - draft.bytes.start, &mut counts);
            members.push(Member {
                name: kept
                    .take(&draft.name)
                    .unwrap_or_else(|| scope.fresh(&draft.name, outline.member_prefix)),
                // A number stands for the position of what has no name.
                source_name: Some(draft.name)
                    .filter(|name| name.parse::<u64>().is_err() && name != drafts::ANONYMOUS),
                offset: draft.bytes.start,
                element,
                counts,
                comment: Some(comment(&draft.comment)),
            });
            end = end.max(draft.bytes.end);
        }
        if end < size {
            // A union reaches its size through one more member, which starts where all do.
            members.extend(padding(if is_union { Size::ZERO } else { end }..size, &taken));
        }
        let name = self.scope.fresh(&outline.name, "t");
        let comment = comment(&outline.comment);
        self.module.records.push(Record { name: name.clone(), comment, is_union, size, members });
        name
    }

    /// The host type for `size` bytes of a shape, or of bit-fields. An array's counts are added to `counts`.
    fn element(&mut self, shape: Option<&Arc<Shape>>, size: Size, counts: &mut Vec<u64>) -> Element {
        let is_integer_size = matches!(size.bytes(), 1 | 2 | 4 | 8);
        match shape.map(|shape| (shape, &shape.form)) {
            Some((_, Form::Scalar { class: Class::Float(Float::Single), .. })) if size.bytes() == 4 => {
                Element::Float
            }
            Some((_, Form::Scalar { class: Class::Float(Float::Double), .. })) if size.bytes() == 8 => {
                Element::Double
            }
            Some((_, Form::Scalar { class: Class::Signed, .. })) if is_integer_size => Element::Signed(size),
            Some((_, Form::Scalar { .. })) | None if is_integer_size => Element::Unsigned(size),
            // A vector's tail padding becomes one more lane.
            Some((_, Form::Array { element, .. }))
                if size.bytes().is_multiple_of(element.known_size().bytes()) =>
            {
                counts.push(size.bytes() / element.known_size().bytes());
                self.element(Some(element), element.known_size(), counts)
            }
            Some((shape, Form::Record { is_union, .. })) => {
                Element::Record(self.record_for(shape, *is_union, size))
            }
            _ => {
                counts.push(size.bytes());
                Element::BYTE
            }
        }
    }

    fn record_for(&mut self, shape: &Arc<Shape>, is_union: bool, size: Size) -> String {
        let key = (Arc::as_ptr(shape), size);
        if let Some(name) = self.written.get(&key) {
            return name.clone();
        }
        let stem = shape.name.trim_start_matches("const ").trim_start_matches("struct ");
        let name = self.add_record(Outline {
            // The suffix keeps the name apart from the original, which the host may also include.
            name: format!("{stem}_abi"),
            comment: shape.name.clone(),
            is_union,
            size,
            drafts: drafts::of_members(shape.members(), is_union),
            member_prefix: "f",
        });
        self.written.insert(key, name.clone());
        name
    }
}

fn explicit_arguments(kernel: &Function) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for param in &kernel.params {
        if let Some(offset) = param.offset {
            drafts.push(Draft::new(&param.name, Size::from_bytes(offset), &param.shape));
        }
    }
    drafts
}

fn padding(bytes: Range<Size>, taken: &FxHashSet<String>) -> Option<Member> {
    let mut name = format!("_pad{}", bytes.start);
    while taken.contains(&name) {
        name.push('x');
    }
    (!bytes.is_empty()).then(|| Member {
        name,
        source_name: None,
        offset: bytes.start,
        element: Element::BYTE,
        counts: vec![(bytes.end - bytes.start).bytes()],
        comment: None,
    })
}
