//! Turns the types of debug information into shapes.
//!
//! Entries come from a file and are not trusted: they may form cycles, or place a member outside its record.
//! Debug information seldom states alignments, so a shape gets the natural one that its size allows. It is used
//! for nothing that a report shows.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::entry::{Encoding, Entries, Entry, EntryId, Tag};
use crate::base::diagnostics::{Span, excerpt};
use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::ir::Float;
use crate::model::shape::{self, Class, Extent, Form, Member, Shape};
use crate::read::demangle;

pub(super) struct Shaper<'a> {
    entries: &'a dyn Entries,
    /// What is being built is here as an unknown, which ends a cycle.
    shapes: FxHashMap<EntryId, Arc<Shape>>,
    depth: usize,
}

impl<'a> Shaper<'a> {
    pub fn new(entries: &'a dyn Entries) -> Self {
        Self { entries, shapes: FxHashMap::default(), depth: 0 }
    }

    /// The shape of a parameter. Only here does a pointer get its pointee, so that lists and trees end.
    pub fn parameter(&mut self, id: Option<EntryId>) -> Arc<Shape> {
        let shape = self.shape(id);
        match id.and_then(|id| self.pointee(id)) {
            Some(pointee) => Arc::new(Shape::clone(&shape).with_pointee(Some(self.shape(Some(pointee))))),
            None => shape,
        }
    }

    fn pointee(&self, mut id: EntryId) -> Option<EntryId> {
        for _ in 0..limits::NESTING {
            let entry = self.entries.get(id)?;
            match entry.tag {
                Tag::Pointer { .. } => return entry.base,
                Tag::Typedef | Tag::Const | Tag::OtherQualifier => id = entry.base?,
                _ => break,
            }
        }
        None
    }

    fn shape(&mut self, id: Option<EntryId>) -> Arc<Shape> {
        let Some(id) = id else { return Shape::unknown("void") };
        if let Some(shape) = self.shapes.get(&id) {
            return shape.clone();
        }
        if self.depth >= limits::NESTING {
            return Shape::unknown("?");
        }
        let Some(entry) = self.entries.get(id) else {
            return Shape::unknown("?");
        };
        self.shapes.insert(id, Shape::unknown(self.name(&entry)));
        self.depth += 1;
        let built = self.build(&entry).filter(is_within_limits);
        self.depth -= 1;
        if let Some(shape) = built {
            self.shapes.insert(id, shape);
        }
        self.shapes[&id].clone()
    }

    /// None where the size is not stated.
    fn build(&mut self, entry: &Entry) -> Option<Arc<Shape>> {
        let name = self.name(entry);
        let size = entry.size.map(Bits::ceil_bytes);
        Some(match entry.tag {
            Tag::Base(encoding) => scalar(&name, class(encoding, &name, size?), size?),
            Tag::Pointer { .. } => scalar(&name, Class::Pointer, size?),
            Tag::Enumeration => match self.shape(entry.base).form {
                Form::Scalar { class, bits } => {
                    scalar(&name, class, size.unwrap_or(Bits::new(bits).ceil_bytes()))
                }
                // nvcc does not say whether an enum is signed.
                _ => scalar(&name, Class::Bits, size?),
            },
            Tag::Typedef | Tag::Const | Tag::OtherQualifier => {
                let target = self.shape(entry.base);
                let shape =
                    Shape::unshared(name, target.extent, target.form.clone()).with_identifiers_of(&target);
                Arc::new(shape.declared_as(declared_name(entry).as_deref()))
            }
            Tag::Array => self.array(entry, size)?,
            Tag::Record { is_union } => self.record(entry, name, size?, is_union),
            Tag::Dimension { .. } | Tag::Member { .. } | Tag::Other => opaque(name, size?),
        })
    }

    /// As C spells it, but for the brackets that a pointer to an array or a function would need.
    fn name(&self, entry: &Entry) -> String {
        let mut suffix = String::new();
        let mut is_const = false;
        let mut inner;
        let mut current = entry;
        for _ in 0..limits::NESTING {
            match current.tag {
                Tag::Pointer { symbol } => {
                    suffix.insert_str(0, symbol);
                    // What was const so far was the pointer itself.
                    is_const = false;
                }
                Tag::Const => is_const = true,
                Tag::OtherQualifier => {}
                _ => break,
            }
            inner = current.base.and_then(|base| self.entries.get(base));
            match &inner {
                Some(base) => current = base,
                None => return qualified_name("void", is_const, &suffix),
            }
        }
        let name = match (declared_name(current), current.tag) {
            (Some(name), _) => name,
            (None, Tag::Record { is_union: true }) => "union".to_owned(),
            (None, Tag::Record { is_union: false }) => "struct".to_owned(),
            (None, _) => "?".to_owned(),
        };
        qualified_name(&excerpt(&name), is_const, &suffix)
    }

    /// A vector states its size, which may leave room after its last lane.
    fn array(&mut self, entry: &Entry, stated_size: Option<Size>) -> Option<Arc<Shape>> {
        let scalar = self.shape(entry.base);
        let mut shape = scalar.clone();
        let mut brackets = String::new();
        if entry.children.len() > limits::NESTING {
            return None;
        }
        for (position, &dimension) in entry.children.iter().enumerate().rev() {
            let Tag::Dimension { count } = self.entries.get(dimension)?.tag else { return None };
            let count = count.unwrap_or(0);
            let element = shape.extent?;
            let is_outermost = position == 0;
            let mut size = element.size * count;
            if is_outermost {
                size = size.max(stated_size.unwrap_or_default());
            }
            brackets.insert_str(0, &format!("[{count}]"));
            let name = format!("{}{brackets}", scalar.name);
            shape = Shape::new(name, Some(Extent { size, ..element }), Form::Array { element: shape, count });
        }
        Some(shape)
    }

    /// It is opaque unless all of its members can be placed, since a member left out would look like padding.
    fn record(&mut self, entry: &Entry, name: String, size: Size, is_union: bool) -> Arc<Shape> {
        let Some(mut members) = self.members(entry) else { return opaque(name, size) };
        fill_undescribed(&mut members, size);
        let is_inside =
            |member: &Member| member.bits(Bits::ZERO).is_some_and(|bits| bits.end <= size.to_bits());
        if !members.iter().all(is_inside) {
            return opaque(name, size);
        }
        shape::hold_float(&name, &mut members);
        let aligns = members.iter().filter_map(|member| Some(member.shape.extent?.align));
        let align = aligns.max().unwrap_or(Align::ONE).restrict_for_offset(size.bytes());
        let shape = Shape::unshared(name, Some(Extent { size, align }), Form::Record { members, is_union });
        Arc::new(shape.declared_as(declared_name(entry).as_deref()))
    }

    fn members(&mut self, record: &Entry) -> Option<Vec<Member>> {
        let mut members = Vec::new();
        for &child in &record.children {
            let entry = self.entries.get(child)?;
            let Tag::Member { is_base, offset, bit_width } = entry.tag else { continue };
            let shape = self.shape(entry.base);
            // nvcc writes a base as a member that is named after it.
            let is_base = is_base || entry.name.as_ref().is_some_and(|name| name.starts_with("__b_"));
            let is_empty = matches!(&shape.form, Form::Record { members, .. } if members.is_empty());
            let is_filler = bit_width.is_some() && entry.name.is_none();
            if (is_base && is_empty) || is_filler {
                continue;
            }
            let name = if is_base { None } else { entry.name };
            let bit_offset = Some(offset?);
            members.push(Member {
                name,
                shape,
                bit_offset,
                bit_width,
                span: Span::NOWHERE,
                is_movable: false,
            });
        }
        Some(members)
    }
}

/// Without `-fstandalone-debug`, clang only declares a class whose constructor is defined elsewhere. Such a member
/// is taken to reach the next one.
fn fill_undescribed(members: &mut [Member], record_size: Size) {
    let mut next_start = record_size;
    for member in members.iter_mut().rev() {
        let start = member.bit_offset.unwrap_or_default().floor_bytes();
        if member.shape.extent.is_none() && member.bit_width.is_none() {
            let end = if next_start > start { next_start } else { record_size };
            member.shape = opaque(format!("{} (not described)", member.shape.name), end - start);
        }
        next_start = start;
    }
}

fn is_within_limits(shape: &Arc<Shape>) -> bool {
    shape.known_size().bytes() <= limits::OBJECT_BYTES && shape.depth() <= limits::NESTING
}

fn qualified_name(name: &str, is_const: bool, pointers: &str) -> String {
    let qualifier = if is_const { "const " } else { "" };
    format!("{qualifier}{name} {pointers}").trim_end().to_owned()
}

fn class(encoding: Encoding, name: &str, size: Size) -> Class {
    match (encoding, size.bytes()) {
        (Encoding::Boolean, _) => Class::Bool,
        (Encoding::Signed, _) => Class::Signed,
        (Encoding::Unsigned, _) => Class::Unsigned,
        (Encoding::Float, 2) if name == "__bf16" => Class::Float(Float::Brain),
        (Encoding::Float, 2) => Class::Float(Float::Half),
        (Encoding::Float, 4) => Class::Float(Float::Single),
        (Encoding::Float, 8) => Class::Float(Float::Double),
        (Encoding::Float | Encoding::Other, _) => Class::Bits,
    }
}

fn scalar(name: &str, class: Class, size: Size) -> Arc<Shape> {
    Shape::scalar(name, class, size.bytes())
}

fn opaque(name: String, size: Size) -> Arc<Shape> {
    Shape::new(name, Some(Extent { size, align: Align::ONE }), Form::Opaque)
}

/// nvcc mangles the names of templates and of types within namespaces.
fn declared_name(entry: &Entry) -> Option<String> {
    let name = entry.name.as_ref()?;
    Some(demangle(name).unwrap_or_else(|| name.clone()))
}
