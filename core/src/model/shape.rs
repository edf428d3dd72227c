//! A value as its author sees it: named fields at offsets.
//!
//! Every reader ends in shapes, so the diagram and the tools work for all inputs. Shapes are shared and
//! immutable, and an array is its element and a count, so a shape's cost follows its text.
//! [`walk`] visits the part of one that lies within a range of bits.

use std::fmt;
use std::sync::Arc;

use super::assumption::{self, Assumption};
use super::ir::Float;
use super::launch::HOLE;
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::{Align, BitRange, Bits, Size};

#[derive(Clone)]
pub(crate) struct Shape {
    /// The type as written. It is for display only.
    pub name: String,
    /// What a record is declared as, without any scope: its own identifier, and those of the typedefs that lead to it.
    identifiers: Vec<Arc<str>>,
    /// None where it depends on something unknown.
    pub extent: Option<Extent>,
    pub form: Form,
    pub nature: Nature,
    /// Where `struct` stands in its definition, which is where an alignment can be added.
    pub keyword: Option<Span>,
    /// What a pointer points to, where the reader knows.
    pub pointee: Option<Arc<Shape>>,
    /// Set for an OpenCL handle, which is laid out as a pointer but takes no buffer.
    pub resource: Option<Resource>,
    /// What its layout takes for granted, including what its members' and elements' layouts do.
    pub assumptions: Vec<Assumption>,
    /// The bits that are not padding.
    data: Bits,
    /// It, or a part of it, is known only by its size.
    holds_opaque: bool,
    /// The levels of arrays, records and pointees in it.
    depth: usize,
}

/// Members are left out: shapes are shared, so spelling them all out can take exponential time.
impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Shape")
            .field("name", &self.name)
            .field("extent", &self.extent)
            .finish_non_exhaustive()
    }
}

/// What a type is under its typedefs, where that matters and its form does not tell.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub(crate) enum Nature {
    #[default]
    Plain,
    /// `long`, `long double` or `wchar_t`, whose sizes follow the host.
    HostSized,
    /// `size_t`, `ssize_t` or `usize`.
    Length,
    /// PTX's `.u64`, which is also how it declares a pointer.
    UntypedWord,
    /// A class whose members are placed by their types alone: it has no packing, no virtual base, and no member with an
    /// attribute.
    RegularClass,
    /// A type of Python's ctypes, and not of NumPy.
    Ctypes,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Extent {
    pub size: Size,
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

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Resource {
    Image,
    Sampler,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// None for a base class or an anonymous member, whose members count as the record's.
    pub name: Option<String>,
    pub shape: Arc<Shape>,
    /// None after a member whose size is not known.
    pub bit_offset: Option<Bits>,
    /// Set for a bit-field.
    pub bit_width: Option<Bits>,
    pub span: Span,
    /// `span` is its whole declaration, which can be moved.
    pub is_movable: bool,
}

impl Member {
    /// A named member that starts at a whole byte.
    pub fn new(name: impl Into<String>, shape: Arc<Shape>, offset: Size, span: Span) -> Self {
        Self {
            name: Some(name.into()),
            shape,
            bit_offset: Some(offset.to_bits()),
            bit_width: None,
            span,
            is_movable: true,
        }
    }

    /// Its place in a record that starts at `base`.
    pub fn bits(&self, base: Bits) -> Option<BitRange> {
        let width = self.bit_width.or(self.shape.size().map(Size::to_bits))?;
        Some(BitRange::new(base + self.bit_offset?, width))
    }
}

impl Shape {
    /// A shape that the `with_` functions can still add to, before it is shared.
    pub fn unshared(name: impl Into<String>, extent: Option<Extent>, form: Form) -> Self {
        let mut assumptions = Vec::new();
        let data = match &form {
            Form::Scalar { bits, .. } => Bits::new(*bits).ceil_bytes().to_bits(),
            Form::Array { element, count } => {
                assumption::merge(&mut assumptions, &element.assumptions);
                element.data * *count
            }
            Form::Record { members, is_union } => {
                let inherited = members.iter().flat_map(|member| &member.shape.assumptions);
                assumption::merge(&mut assumptions, inherited);
                let data = members.iter().map(|member| member.bit_width.unwrap_or(member.shape.data));
                if *is_union { data.max().unwrap_or_default() } else { data.sum() }
            }
            Form::Opaque => extent.map_or(Bits::ZERO, |extent| extent.size.to_bits()),
        };
        let depth = match &form {
            Form::Scalar { .. } | Form::Opaque => 0,
            Form::Array { element, .. } => 1 + element.depth,
            Form::Record { members, .. } => {
                1 + members.iter().map(|member| member.shape.depth).max().unwrap_or(0)
            }
        };
        let holds_opaque = match &form {
            Form::Scalar { .. } => false,
            Form::Array { element, .. } => element.holds_opaque,
            Form::Record { members, .. } => members.iter().any(|member| member.shape.holds_opaque),
            Form::Opaque => true,
        };
        let name: String = name.into();
        Self {
            name: if name.contains(HOLE) { name.replace(HOLE, "…") } else { name },
            identifiers: Vec::new(),
            extent,
            form,
            nature: Nature::Plain,
            keyword: None,
            pointee: None,
            resource: None,
            assumptions,
            data,
            holds_opaque,
            depth,
        }
    }

    pub fn with_nature(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    /// Adds what a record is declared as. `path` may have scopes, as `geo::Point` does.
    pub fn declared_as(mut self, path: Option<&str>) -> Self {
        let identifier = path.filter(|path| !path.contains('<')).and_then(|path| path.rsplit("::").next());
        if let (Some(identifier), Form::Record { .. }) = (identifier, &self.form) {
            self.identifiers.truncate(limits::TYPEDEF_NAMES - 1);
            self.identifiers.push(identifier.into());
        }
        self
    }

    /// For another name of `target`, which is still what that was declared as.
    pub fn with_identifiers_of(self, target: &Self) -> Self {
        Self { identifiers: target.identifiers.clone(), ..self }
    }

    pub fn is_declared_as(&self, identifier: &str) -> bool {
        self.identifiers.iter().any(|own| **own == *identifier)
    }

    pub fn shares_identifier_with(&self, other: &Self) -> bool {
        other.identifiers.iter().any(|identifier| self.is_declared_as(identifier))
    }

    pub fn with_keyword(self, keyword: Option<Span>) -> Self {
        Self { keyword, ..self }
    }

    pub fn with_resource(self, resource: Option<Resource>) -> Self {
        Self { resource, ..self }
    }

    pub fn with_pointee(self, pointee: Option<Arc<Self>>) -> Self {
        let depth = self.depth.max(pointee.as_ref().map_or(0, |pointee| pointee.depth + 1));
        Self { pointee, depth, ..self }
    }

    pub fn with_assumptions<'a>(mut self, assumptions: impl IntoIterator<Item = &'a Assumption>) -> Self {
        assumption::merge(&mut self.assumptions, assumptions);
        self
    }

    pub fn new(name: impl Into<String>, extent: Option<Extent>, form: Form) -> Arc<Self> {
        Arc::new(Self::unshared(name, extent, form))
    }

    /// A scalar of so many bytes, aligned to its size.
    pub fn scalar(name: impl Into<String>, class: Class, bytes: u64) -> Arc<Self> {
        let size = Size::from_bytes(bytes);
        let extent = Extent { size, align: Align::covering(bytes) };
        Self::new(name, Some(extent), Form::Scalar { class, bits: size.to_bits().count() })
    }

    pub fn unknown(name: impl Into<String>) -> Arc<Self> {
        Self::new(name, None, Form::Opaque)
    }

    pub fn size(&self) -> Option<Size> {
        self.extent.map(|extent| extent.size)
    }

    /// Whether nothing is known of its bytes, as in compiled code without debug information.
    pub fn is_only_a_size(&self) -> bool {
        self.extent.is_some() && matches!(self.form, Form::Opaque | Form::Scalar { class: Class::Bits, .. })
    }

    /// A reader of untrusted types checks this against `limits::NESTING`, since walks over shapes recurse.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether a part of it was given as a bare size, so that nobody knows which members would be loaded.
    pub fn has_assumed_inside(&self) -> bool {
        let is_given = |assumption: &Assumption| matches!(assumption, Assumption::GivenType { .. });
        self.holds_opaque && self.assumptions.iter().any(is_given)
    }

    /// Empty unless it is a record.
    pub fn members(&self) -> &[Member] {
        match &self.form {
            Form::Record { members, .. } => members,
            _ => &[],
        }
    }

    /// Of the member of this name, which may be a base's or an anonymous member's.
    pub fn member_offset(&self, name: &str) -> Option<Bits> {
        Some(self.member(name)?.0)
    }

    /// That member, with its offset.
    pub fn member(&self, name: &str) -> Option<(Bits, &Member)> {
        let mut pending = vec![(Bits::ZERO, self)];
        for _ in 0..limits::FIELDS {
            let (base, shape) = pending.pop()?;
            for member in shape.members() {
                match member.name.as_deref() {
                    Some(member_name) if member_name == name => {
                        return Some((base + member.bit_offset?, member));
                    }
                    Some(_) => {}
                    None => pending.push((base + member.bit_offset?, &member.shape)),
                }
            }
        }
        None
    }

    /// Its size, or else where the last member whose place is known ends.
    pub fn known_size(&self) -> Size {
        self.size().unwrap_or_else(|| {
            let placed = self.members().iter().filter_map(|member| member.bits(Bits::ZERO));
            placed.map(|bits| bits.end.ceil_bytes()).max().unwrap_or_default()
        })
    }

    /// The whole bytes that hold no data. In a union, those that its fullest member leaves.
    pub fn padding(&self) -> Option<Size> {
        Some(self.size()? - self.data.ceil_bytes())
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
    /// Its declaration, or that of the nearest parent which the request's own text declares.
    pub span: Span,
    /// Its declaration in whichever file that is, or the nearest parent's if it is built in.
    pub declaration: Span,
    pub depth: usize,
}

impl<'a> Node<'a> {
    pub fn root(name: &'a str, shape: &'a Arc<Shape>, bits: BitRange, span: Span) -> Self {
        Self { path: name, step: name, shape, bits, span, declaration: span, depth: 0 }
    }
}

/// Visits, parents first, whatever in `parent` overlaps `window`. `visit` says whether to look inside.
///
/// It stops after `budget` visits, since unions within unions put any number of members on one byte.
pub(crate) fn walk(
    parent: &Node<'_>,
    window: BitRange,
    budget: &mut usize,
    visit: &mut dyn FnMut(&Node<'_>) -> bool,
) {
    if !parent.bits.overlaps(window) || *budget == 0 {
        return;
    }
    *budget -= 1;
    if !visit(parent) {
        return;
    }
    let base = parent.bits.start;
    let depth = parent.depth + 1;
    if let Form::Array { element, count } = &parent.shape.form {
        let stride = element.size().unwrap_or_default().to_bits();
        if stride == Bits::ZERO {
            return;
        }
        let first = (window.start - base).count() / stride.count();
        let end = (window.end - base).count().div_ceil(stride.count()).min(*count);
        for index in first..end {
            if *budget == 0 {
                return;
            }
            let step = &format!("[{index}]");
            let path = &format!("{}{step}", parent.path);
            let bits = BitRange::new(base + stride * index, stride);
            walk(&Node { path, step, shape: element, bits, depth, ..*parent }, window, budget, visit);
        }
    }
    for member in parent.shape.members() {
        let Some(bits) = member.bits(base).filter(|bits| bits.overlaps(window)) else { continue };
        let step = member.name.as_deref().unwrap_or_default();
        let path = &join(parent.path, step);
        let span = if member.span.is_in_main_file() { member.span } else { parent.span };
        let is_built_in = member.span.file == Span::NOWHERE.file;
        let declaration = if is_built_in { parent.declaration } else { member.span };
        let node = Node { path, step, shape: &member.shape, bits, span, declaration, depth };
        walk(&node, window, budget, visit);
    }
}

/// The bits of a record that no member covers, at any depth, in order. An array counts as full, as it does to pahole.
pub(crate) fn holes(record: &Shape) -> Vec<BitRange> {
    let mut covered = Vec::new();
    let mut pending = vec![(Bits::ZERO, record)];
    let mut opened = 0;
    while let Some((base, shape)) = pending.pop() {
        for member in shape.members() {
            let Some(bits) = member.bits(base) else { continue };
            // Records within records can double at each level, so past a limit they count as full too.
            if matches!(member.shape.form, Form::Record { .. }) && opened < limits::PARAMETERS {
                opened += 1;
                pending.push((bits.start, &member.shape));
            } else {
                covered.push(bits);
            }
        }
    }
    if covered.is_empty() {
        return Vec::new();
    }
    covered.push(BitRange::new(record.known_size().to_bits(), Bits::ZERO));
    crate::base::sort::by_key(&mut covered, |bits| [bits.start.count()]);
    let mut holes = Vec::new();
    let mut end = Bits::ZERO;
    for bits in covered {
        if bits.start > end {
            holes.push(BitRange::new(end, bits.start - end));
        }
        end = end.max(bits.end);
    }
    holes
}

/// A path with one more member. Either part may be empty.
pub(crate) fn join(path: &str, step: &str) -> String {
    if path.is_empty() || step.is_empty() { format!("{path}{step}") } else { format!("{path}.{step}") }
}

/// The libraries' 16-bit floats are classes around an integer. Their bits are floats all the same. `class_name` is
/// the class's own, and no typedef's.
pub(crate) fn hold_float(class_name: &str, members: &mut [Member]) {
    let float = match class_name.rsplit("::").next() {
        Some("__half" | "half_t" | "Half") => Float::Half,
        Some("__nv_bfloat16" | "__hip_bfloat16" | "hip_bfloat16" | "bfloat16_t" | "BFloat16") => Float::Brain,
        _ => return,
    };
    if let [bits] = members
        && matches!(bits.shape.form, Form::Scalar { class: Class::Unsigned, bits: 16 })
        && bits.bit_width.is_none()
    {
        bits.shape = Shape::scalar(&bits.shape.name, Class::Float(float), 2);
    }
}
