//! A value as its author sees it: named fields at offsets. Every front end produces these.

use std::sync::{Arc, OnceLock};

use crate::base::diagnostics::Span;
use crate::base::units::{Align, BitRange};
use crate::model::ir::Float;

#[derive(Debug)]
pub(crate) struct Shape {
    /// The type as written.
    pub name: String,
    /// None where it depends on something unknown.
    pub extent: Option<Extent>,
    pub form: Form,
    /// Where `struct` stands in its definition, which is where an alignment can be added.
    pub keyword: Option<Span>,
    data_bits: OnceLock<u64>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: Align,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// `bits` may be fewer than the size holds, as in `i24`.
    Scalar { class: Class, bits: u64 },
    /// Also a vector, whose size may leave room after the last element.
    Array { element: Arc<Shape>, count: u64 },
    /// Members are in order of declaration, and overlap in a union.
    Record { members: Vec<Member>, is_union: bool },
    /// Nothing is known about the inside.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Class {
    Bool,
    Signed,
    Unsigned,
    Float(Float),
    Pointer,
    /// So many bits of something: a binary does not say whether they are an integer.
    Bits,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// None for a base class or an anonymous member, whose own members count as the record's.
    pub name: Option<String>,
    pub shape: Arc<Shape>,
    /// None after a member whose size is not known.
    pub bit_offset: Option<u64>,
    pub bit_width: Option<u64>,
    pub span: Span,
    /// `span` is its whole declaration, which can be moved.
    pub is_movable: bool,
}

impl Member {
    pub fn at(name: impl Into<String>, shape: Arc<Shape>, offset: u64, span: Span) -> Self {
        Self {
            name: Some(name.into()),
            shape,
            bit_offset: Some(offset * 8),
            bit_width: None,
            span,
            is_movable: true,
        }
    }

    /// Its place in a record that starts at bit `base`.
    pub fn bits(&self, base: u64) -> Option<BitRange> {
        let start = base + self.bit_offset?;
        Some(BitRange { start, end: start + self.bit_width.or(self.shape.size().map(|size| size * 8))? })
    }
}

impl Shape {
    pub fn new(name: impl Into<String>, extent: Option<Extent>, form: Form) -> Arc<Self> {
        Self::defined_at(None, name, extent, form)
    }

    pub fn defined_at(
        keyword: Option<Span>,
        name: impl Into<String>,
        extent: Option<Extent>,
        form: Form,
    ) -> Arc<Self> {
        Arc::new(Self { name: name.into(), extent, form, keyword, data_bits: OnceLock::new() })
    }

    pub fn scalar(name: impl Into<String>, class: Class, size: u64) -> Arc<Self> {
        let extent = Extent { size, align: Align::covering(size) };
        Self::new(name, Some(extent), Form::Scalar { class, bits: size * 8 })
    }

    pub fn unknown(name: impl Into<String>) -> Arc<Self> {
        Self::new(name, None, Form::Opaque)
    }

    pub fn size(&self) -> Option<u64> {
        self.extent.map(|extent| extent.size)
    }

    /// The offset in bits and the shape of a member, which may be a base's or an anonymous member's.
    pub fn member(&self, name: &str) -> Option<(u64, Arc<Self>)> {
        let (mut pending, mut budget) = (vec![(0, self)], 0..crate::base::limits::FIELDS);
        while let (Some((base, shape)), Some(_)) = (pending.pop(), budget.next()) {
            for member in if let Form::Record { members, .. } = &shape.form { &members[..] } else { &[] } {
                match member.name.as_deref() {
                    Some(own) if own == name => {
                        return Some((base + member.bit_offset?, member.shape.clone()));
                    }
                    Some(_) => {}
                    None => pending.push((base + member.bit_offset?, &member.shape)),
                }
            }
        }
        None
    }

    /// Its size, or else where the last member whose place is known ends.
    pub fn known_size(&self) -> u64 {
        match (&self.form, self.size()) {
            (_, Some(size)) => size,
            (Form::Record { members, .. }, None) => members
                .iter()
                .filter_map(|member| member.bits(0))
                .map(|bits| bits.end.div_ceil(8))
                .max()
                .unwrap_or(0),
            _ => 0,
        }
    }

    /// The whole bytes that hold no data. In a union, those that its fullest member leaves.
    pub fn padding(&self) -> Option<u64> {
        Some(self.size()?.saturating_sub(self.data_bits().div_ceil(8)))
    }

    fn data_bits(&self) -> u64 {
        *self.data_bits.get_or_init(|| match &self.form {
            Form::Scalar { bits, .. } => bits.next_multiple_of(8),
            Form::Array { element, count } => count.saturating_mul(element.data_bits()),
            Form::Record { members, is_union } => {
                let bits =
                    members.iter().map(|member| member.bit_width.unwrap_or_else(|| member.shape.data_bits()));
                if *is_union { bits.max().unwrap_or(0) } else { bits.fold(0, u64::saturating_add) }
            }
            Form::Opaque => self.size().unwrap_or(0) * 8,
        })
    }
}

/// Something met on a walk through a shape.
pub(crate) struct Node<'a> {
    /// As `offsetof` spells it, with indices: `rows[2].x`.
    pub path: &'a str,
    /// The last step of the path; empty for a base class or an anonymous member.
    pub step: &'a str,
    pub shape: &'a Arc<Shape>,
    pub bits: BitRange,
    pub span: Span,
    pub depth: usize,
}

impl<'a> Node<'a> {
    pub fn root(name: &'a str, shape: &'a Arc<Shape>, bits: BitRange, span: Span) -> Self {
        Self { path: name, step: name, shape, bits, span, depth: 0 }
    }
}

/// Visits, parents first, whatever in `root` overlaps `window`. `visit` says whether to look inside.
///
/// It stops after `budget` visits, since unions within unions put any number of members on one byte.
pub(crate) fn walk(
    root: &Node<'_>,
    window: BitRange,
    budget: &mut usize,
    visit: &mut dyn FnMut(&Node<'_>) -> bool,
) {
    if !root.bits.overlaps(window) || *budget == 0 {
        return;
    }
    *budget -= 1;
    if !visit(root) {
        return;
    }
    let (base, depth) = (root.bits.start, root.depth + 1);
    match &root.shape.form {
        Form::Array { element, count } => {
            let Some(stride) = element.size().map(|size| size * 8).filter(|&bits| bits > 0) else { return };
            let indices =
                window.start.saturating_sub(base) / stride..(window.end - base).div_ceil(stride).min(*count);
            for index in indices {
                let (step, start) = (&format!("[{index}]"), base + index * stride);
                let (path, bits) = (&format!("{}{step}", root.path), BitRange { start, end: start + stride });
                walk(&Node { path, step, shape: element, bits, depth, ..*root }, window, budget, visit);
            }
        }
        Form::Record { members, .. } => {
            for member in members {
                let Some(bits) = member.bits(base).filter(|bits| bits.overlaps(window)) else { continue };
                let step = member.name.as_deref().unwrap_or_default();
                let path = &join(root.path, step);
                let span = if member.span.file == 0 { member.span } else { root.span };
                walk(&Node { path, step, shape: &member.shape, bits, span, depth }, window, budget, visit);
            }
        }
        Form::Scalar { .. } | Form::Opaque => {}
    }
}

pub(crate) fn join(path: &str, step: &str) -> String {
    if path.is_empty() || step.is_empty() { format!("{path}{step}") } else { format!("{path}.{step}") }
}
