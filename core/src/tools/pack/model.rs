//! The structs to write, in no particular language. Each is packed, so its members say everything.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::{Scope, comment};
use crate::base::sort;
use crate::base::units::Bits;
use crate::model::ir::Float;
use crate::model::shape::{self, Class, Form, Shape};
use crate::report::{Function, Report};

pub(super) struct Module {
    pub heading: Vec<String>,
    /// Each after those that it holds.
    pub records: Vec<Record>,
    /// A name, a number of bytes, and what to do with it.
    pub constants: Vec<(String, u64, &'static str)>,
    is_nvidia: bool,
    scope: Scope,
    known: FxHashMap<*const Shape, String>,
}

pub(super) struct Record {
    pub name: String,
    pub comment: String,
    pub is_union: bool,
    pub size: u64,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub name: String,
    pub offset: u64,
    pub element: Element,
    /// Outermost first.
    pub counts: Vec<u64>,
    pub comment: String,
    pub is_padding: bool,
}

pub(super) enum Element {
    /// `u`, `i` or `f`, and a width in bits.
    Number(char, u64),
    Record(String),
}

/// A member before it has an identifier.
struct Draft {
    name: String,
    bytes: std::ops::Range<u64>,
    /// None for bytes that hold bit-fields.
    shape: Option<Arc<Shape>>,
    comment: String,
}

impl Draft {
    fn new(name: &str, offset: u64, shape: &Arc<Shape>) -> Self {
        let bytes = offset..offset + shape.known_size().bytes();
        Self { name: name.to_owned(), bytes, shape: Some(shape.clone()), comment: shape.name.clone() }
    }
}

impl Module {
    pub fn new(report: &Report) -> Self {
        let heading = vec![
            comment(&format!("Kernel argument blocks, written by argscope for {}.", report.toolchain())),
            "The offsets hold for that target alone. Pointers are device addresses.".to_owned(),
        ];
        let (records, constants, scope, known) = Default::default();
        Self { heading, records, constants, is_nvidia: report.target.starts_with("sm_"), scope, known }
    }

    pub fn add(&mut self, kernel: &Function) {
        let explicit = || {
            kernel
                .params
                .iter()
                .filter_map(|param| Some(Draft::new(&param.name, param.offset?, &param.shape)))
        };
        let (end, title) =
            (kernel.explicit_end().unwrap_or(0), kernel.demangled.as_deref().unwrap_or(&kernel.name));
        let stem = if kernel.demangled.is_some() { kernel.plain_name() } else { &kernel.name };
        let name = self.record(
            &format!("{stem}_args"),
            &format!("The arguments of {title}."),
            false,
            end,
            explicit().collect(),
            "arg",
        );
        let usage = if self.is_nvidia {
            "For cuLaunchKernel's CU_LAUNCH_PARAM_BUFFER_SIZE."
        } else {
            "For hipModuleLaunchKernel's HIP_LAUNCH_PARAM_BUFFER_SIZE."
        };
        self.constant(&name, end, usage);
        if let Some(size) = kernel.size.filter(|_| !kernel.hidden.is_empty()) {
            let hidden = kernel.hidden.iter().map(|hidden| {
                let shape = Shape::scalar(hidden.meaning(), Class::Unsigned, hidden.size);
                Draft::new(&hidden.kind, hidden.offset, &shape)
            });
            // Some code objects list hidden arguments past the end of a segment that an attribute shortened.
            let drafts = explicit().chain(hidden).filter(|draft| draft.bytes.end <= size).collect();
            let about = format!(
                "The whole kernarg segment of {title}, for a raw HSA dispatch. Align it to {}.",
                kernel.align.unwrap_or(0).max(16)
            );
            let name = self.record(&format!("{stem}_kernarg"), &about, false, size, drafts, "arg");
            self.constant(&name, size, "The bytes to allocate for the dispatch packet's kernarg_address.");
        }
    }

    fn constant(&mut self, record: &str, bytes: u64, usage: &'static str) {
        self.constants.push((
            self.scope.fresh(&format!("{record}_size"), "").to_ascii_uppercase(),
            bytes,
            usage,
        ));
    }

    fn record(
        &mut self,
        name: &str,
        about: &str,
        is_union: bool,
        size: u64,
        mut drafts: Vec<Draft>,
        prefix: &str,
    ) -> String {
        drafts.retain(|draft| !draft.bytes.is_empty());
        sort::by_key(&mut drafts, |draft| [draft.bytes.start]);
        let (mut members, mut scope, mut end) = (Vec::new(), Scope::default(), 0);
        let pad = |bytes: std::ops::Range<u64>| {
            let (name, element, counts) = (
                format!("_pad{}", bytes.start),
                Element::Number('u', 8),
                vec![bytes.end.saturating_sub(bytes.start)],
            );
            (!bytes.is_empty()).then(|| Member {
                name,
                offset: bytes.start,
                element,
                counts,
                comment: String::new(),
                is_padding: true,
            })
        };
        for draft in drafts.into_iter().filter(|draft| !is_union || draft.bytes.start == 0) {
            if is_union || draft.bytes.start >= end {
                members.extend(pad(end..draft.bytes.start));
                let mut counts = Vec::new();
                let element =
                    self.element(draft.shape.as_ref(), draft.bytes.end - draft.bytes.start, &mut counts);
                let (name, offset) = (scope.fresh(&draft.name, prefix), draft.bytes.start);
                members.push(Member {
                    name,
                    offset,
                    element,
                    counts,
                    comment: comment(&draft.comment),
                    is_padding: false,
                });
                end = end.max(draft.bytes.end);
            }
        }
        members.extend(pad(if is_union && end < size { 0 } else { end }..size));
        let name = self.scope.fresh(name, "t");
        self.records.push(Record { name: name.clone(), comment: comment(about), is_union, size, members });
        name
    }

    fn element(&mut self, shape: Option<&Arc<Shape>>, size: u64, counts: &mut Vec<u64>) -> Element {
        let is_word = matches!(size, 1 | 2 | 4 | 8);
        match shape.map(|shape| (shape, &shape.form)) {
            Some((_, Form::Scalar { class: Class::Float(Float::Single | Float::Double), .. })) => {
                Element::Number('f', size * 8)
            }
            Some((_, Form::Scalar { class: Class::Signed, .. })) if is_word => Element::Number('i', size * 8),
            Some((_, Form::Scalar { .. })) | None if is_word => Element::Number('u', size * 8),
            // A vector's tail padding becomes one more lane.
            Some((_, Form::Array { element, .. }))
                if element.known_size().bytes() > 0 && size.is_multiple_of(element.known_size().bytes()) =>
            {
                counts.push(size / element.known_size().bytes());
                self.element(Some(element), element.known_size().bytes(), counts)
            }
            Some((shape, Form::Record { members, is_union })) => {
                if !self.known.contains_key(&Arc::as_ptr(shape)) {
                    let mut drafts = Vec::new();
                    flatten(members, 0, *is_union, &mut drafts);
                    // A suffix keeps the name apart from the original, which the host may also include.
                    let name = format!(
                        "{}_abi",
                        shape.name.trim_start_matches("const ").trim_start_matches("struct ")
                    );
                    let name = self.record(&name, &shape.name, *is_union, size, drafts, "f");
                    self.known.insert(Arc::as_ptr(shape), name);
                }
                Element::Record(self.known[&Arc::as_ptr(shape)].clone())
            }
            _ => {
                counts.push(size);
                Element::Number('u', 8)
            }
        }
    }
}

/// Lifts the members of bases and anonymous structs into their record, and gathers bit-fields into bytes.
fn flatten(members: &[shape::Member], base: u64, is_union: bool, drafts: &mut Vec<Draft>) {
    for member in members {
        let Some(bits) = member.bits(Bits::new(base)) else { continue };
        let (name, bytes) = (member.name.as_deref(), bits.start.count() / 8..bits.end.count().div_ceil(8));
        match (&member.shape.form, name) {
            _ if member.bit_width.map(Bits::count).is_some() => {
                if !drafts.last().is_some_and(|last| last.shape.is_none() && last.bytes.end > bytes.start) {
                    let name = format!("{}_bits", name.unwrap_or_default());
                    drafts.push(Draft {
                        name,
                        bytes: bytes.clone(),
                        shape: None,
                        comment: "bit-fields:".to_owned(),
                    });
                }
                if let Some(last) = drafts.last_mut() {
                    last.bytes.end = last.bytes.end.max(bytes.end);
                    last.comment += &format!(
                        " {} (bits {}..{})",
                        name.unwrap_or_default(),
                        bits.start.count() - last.bytes.start * 8,
                        bits.end.count() - last.bytes.start * 8
                    );
                }
            }
            (Form::Record { members, .. }, _) if members.is_empty() => {}
            (Form::Record { members, is_union: false }, None)
                if !is_union && drafts.len() < crate::base::limits::PARAMETERS =>
            {
                flatten(members, bits.start.count(), false, drafts)
            }
            _ => drafts.push(Draft::new(name.unwrap_or("anonymous"), bytes.start, &member.shape)),
        }
    }
}
