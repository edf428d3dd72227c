//! From a Rust type to its shape, where the language promises one (the Reference, "Type layout").
//!
//! `#[repr(C)]`, `transparent` and integer representations are laid out. So are pointers, arrays, and the
//! `Option` of what is never null. Anything else is unknown, with the reason.

use std::rc::Rc;
use std::sync::Arc;

use syn::Field;

use super::{Context, Resolver};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::{Align, Size};
use crate::model::assumption::Assumption;
use crate::model::shape::{Class, Extent, Form, Member, Nature, Shape};
use crate::read::Assumed;
use crate::read::rust::problem::{Cause, Problem};
use crate::read::rust::program::DataId;
use crate::read::rust::syntax::cfg::{self, Configured, Truth};
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

const POINTER_BYTES: u64 = 8;

pub(crate) struct Layout {
    pub shape: Arc<Shape>,
    pub problems: Vec<Problem>,
}

impl Layout {
    fn certain(shape: Arc<Shape>) -> Self {
        Self { shape, problems: Vec::new() }
    }

    fn unknown(name: &str, span: Span, cause: Cause) -> Self {
        Self { shape: Shape::unknown(name), problems: vec![Problem { span, cause }] }
    }
}

#[derive(Default)]
pub(in crate::read::rust) struct Repr {
    pub is_c: bool,
    pub is_transparent: bool,
    pub integer: Option<Integer>,
    pub packed: Option<Align>,
    pub align: Align,
}

impl Repr {
    /// None if it is not valid.
    pub fn of(configured: &Configured) -> Option<Self> {
        let mut repr = Self::default();
        for (meta, _) in configured.attributes.iter().filter(|(meta, _)| meta.path().is_ident("repr")) {
            meta.require_list().ok()?.parse_nested_meta(|hint| repr.add(&hint)).ok()?;
        }
        Some(repr)
    }

    /// A field's alignment, as `packed` lowers it.
    pub fn limit(&self, align: Align) -> Align {
        align.min(self.packed.unwrap_or(align))
    }

    fn add(&mut self, hint: &syn::meta::ParseNestedMeta<'_>) -> syn::Result<()> {
        let alignment = || {
            let inner;
            syn::parenthesized!(inner in hint.input);
            Align::new(inner.parse::<syn::LitInt>()?.base10_parse()?)
                .ok_or_else(|| hint.error("not a power of two"))
        };
        match hint.path.require_ident()?.to_string().as_str() {
            "Rust" => {}
            "C" => self.is_c = true,
            "transparent" => self.is_transparent = true,
            "packed" if hint.input.peek(syn::token::Paren) => self.packed = Some(alignment()?),
            "packed" => self.packed = Some(Align::ONE),
            "align" => self.align = self.align.max(alignment()?),
            word => self.integer = Some(Integer::named(word).ok_or_else(|| hint.error("not an integer"))?),
        }
        Ok(())
    }
}

/// A member that has no offset yet.
#[derive(Clone)]
struct Unplaced {
    name: Option<String>,
    shape: Arc<Shape>,
    span: Span,
}

/// What a pointer carries beside the address.
enum Metadata {
    Nothing,
    Length,
    Vtable,
    /// The pointee ends in this type, which is not in sight.
    Unseen(TypeId),
}

impl Resolver<'_> {
    /// The shape of a field or a parameter, under the name that it is written with.
    pub fn written_shape(
        &mut self,
        ty: &syn::Type,
        context: &Context,
        problems: &mut Vec<Problem>,
    ) -> Arc<Shape> {
        let span = self.program.sources.span_of(ty);
        let lowered = self.lower(ty, context);
        let layout = self.layout(lowered);
        for problem in &layout.problems {
            let problem = problem.clone().or_at(span);
            if problems.len() < limits::shown::RUST_PROBLEMS && !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        let written = self.program.sources.quote(span);
        let is_user_record =
            matches!(self.types[lowered], Type::Data { .. }) && self.built_in_name(lowered).is_none();
        if is_user_record || written.is_empty() || written == layout.shape.name {
            return layout.shape.clone();
        }
        let mut renamed = Shape::clone(&layout.shape);
        renamed.name = written;
        Arc::new(renamed)
    }

    pub fn layout(&mut self, ty: TypeId) -> Rc<Layout> {
        let name = self.spell(ty);
        match self.layouts.get(&(ty, self.is_within_pointee)) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                return Rc::new(Layout::unknown(&name, Span::NOWHERE, Cause::Recursive(name.clone())));
            }
            None => self.layouts.insert((ty, self.is_within_pointee), None),
        };
        let layout = match self.nested(|resolver| resolver.lay_out(ty, &name)) {
            Some(layout) if layout.shape.size() > Some(Size::from_bytes(limits::OBJECT_BYTES)) => {
                Layout::unknown(&name, Span::NOWHERE, Cause::TooLarge)
            }
            Some(layout) => layout,
            None => Layout::unknown(&name, Span::NOWHERE, Cause::TooDeep),
        };
        let layout = Rc::new(layout);
        self.layouts.insert((ty, self.is_within_pointee), Some(layout.clone()));
        layout
    }

    fn lay_out(&mut self, ty: TypeId, name: &str) -> Layout {
        let unknown = |cause| Layout::unknown(name, Span::NOWHERE, cause);
        match self.types[ty].clone() {
            Type::Primitive(primitive) => {
                let shape = Shape::scalar(name, primitive.class(), primitive.size().bytes());
                let nature = if primitive == Primitive::Integer(Integer::USIZE) {
                    Nature::Length
                } else {
                    Nature::Plain
                };
                Layout::certain(Arc::new(Arc::unwrap_or_clone(shape).with_nature(nature)))
            }
            Type::FunctionPointer => Layout::certain(Shape::scalar(name, Class::Pointer, POINTER_BYTES)),
            Type::Pointer { pointee, .. } => self.pointer(pointee, name),
            Type::Array { element, length } => self.array(element, length, name),
            Type::Data { id, arguments } => self.data(id, &arguments, name),
            Type::Tuple(elements) if elements.is_empty() => {
                Layout::certain(record(name, Vec::new(), &Repr::default(), false))
            }
            Type::Tuple(_) => unknown(Cause::Unspecified(name.to_owned())),
            Type::Slice(_) | Type::Str | Type::TraitObject => unknown(Cause::Unsized(name.to_owned())),
            Type::Parameter { name, .. } | Type::Variable(name) => unknown(Cause::GenericParameter(name)),
            Type::Constant(_) => unknown(Cause::Unsupported(name.to_owned())),
            Type::Assumed { name, value } => {
                let shape = match Primitive::named(&value) {
                    Some(primitive) => Arc::unwrap_or_clone(Shape::scalar(
                        &name,
                        primitive.class(),
                        primitive.size().bytes(),
                    )),
                    None => Shape::unshared(&name, Assumed(&value).extent(), Form::Opaque),
                };
                Layout::certain(Arc::new(shape.with_assumptions(&[Assumption::GivenType { name, value }])))
            }
            Type::Unknown(problem) => Layout::unknown(name, problem.span, problem.cause),
        }
    }

    fn array(&mut self, element: TypeId, length: TypeId, name: &str) -> Layout {
        let count = match self.types[length] {
            Type::Constant(count) => u64::try_from(count).unwrap_or(u64::MAX),
            _ => {
                return Layout {
                    shape: Shape::unknown(name),
                    problems: self.layout(length).problems.clone(),
                };
            }
        };
        let element = self.layout(element);
        let extent = element.shape.extent.map(|extent| Extent { size: extent.size * count, ..extent });
        let form = Form::Array { element: element.shape.clone(), count };
        Layout { shape: Shape::new(name, extent, form), problems: element.problems.clone() }
    }

    fn pointer(&mut self, pointee: TypeId, name: &str) -> Layout {
        let address = Shape::scalar(name, Class::Pointer, POINTER_BYTES);
        let (second, class) = match self.metadata(pointee) {
            Metadata::Length => ("length", Class::Unsigned),
            Metadata::Vtable => ("vtable", Class::Pointer),
            Metadata::Nothing => {
                let shape = Arc::unwrap_or_clone(address).with_pointee(self.pointee_shape(pointee));
                return Layout::certain(Arc::new(shape));
            }
            Metadata::Unseen(tail) => {
                let tail = self.spell(tail);
                let assumption = Assumption::SizedPointee { name: tail.clone() };
                return Layout {
                    shape: Arc::new(Arc::unwrap_or_clone(address).with_assumptions(&[assumption])),
                    problems: vec![Problem { span: Span::NOWHERE, cause: Cause::PointeeTakenAsSized(tail) }],
                };
            }
        };
        let word = |name: &str, class| Unplaced {
            name: Some(name.to_owned()),
            shape: Shape::scalar(
                if class == Class::Pointer { "*const _" } else { "usize" },
                class,
                POINTER_BYTES,
            ),
            span: Span::NOWHERE,
        };
        Layout {
            shape: record(
                name,
                vec![word("address", Class::Pointer), word(second, class)],
                &Repr::default(),
                false,
            ),
            problems: vec![Problem { span: Span::NOWHERE, cause: Cause::FatPointer(name.to_owned()) }],
        }
    }

    /// Pointers within a pointee have none, so that a list's node can point to its own type.
    fn pointee_shape(&mut self, pointee: TypeId) -> Option<Arc<Shape>> {
        if self.is_within_pointee {
            return None;
        }
        self.is_within_pointee = true;
        let shape = self.layout(pointee).shape.clone();
        self.is_within_pointee = false;
        shape.extent.is_some().then_some(shape)
    }

    /// A struct or a tuple is unsized if its last field is.
    fn metadata(&mut self, pointee: TypeId) -> Metadata {
        let mut tail = pointee;
        for _ in 0..limits::NESTING {
            let last = match self.types[tail].clone() {
                Type::Slice(_) | Type::Str => return Metadata::Length,
                Type::TraitObject => return Metadata::Vtable,
                Type::Unknown(_) | Type::Parameter { is_sized: false, .. } => break,
                Type::Tuple(elements) => elements.last().copied(),
                Type::Data { id, arguments } => self.field_types(id, &arguments).pop(),
                _ => None,
            };
            match last {
                Some(last) => tail = last,
                None => return Metadata::Nothing,
            }
        }
        Metadata::Unseen(tail)
    }

    /// Of a struct. Empty for a union or an enum.
    pub fn field_types(&mut self, id: DataId, arguments: &[TypeId]) -> Vec<TypeId> {
        let program = self.program;
        let syn::Data::Struct(syntax) = &program[id].syntax.data else { return Vec::new() };
        let context = self.data_context(id, arguments);
        let present = syntax.fields.iter().filter(|field| program.config.exists(&field.attrs) != Truth::No);
        present.map(|field| self.lower(&field.ty, &context)).collect()
    }

    /// Whether `Option` of it is promised to have its layout (`std::option`, "Representation").
    fn is_never_null(&mut self, ty: TypeId) -> bool {
        let Type::Data { id, arguments } = self.types[ty].clone() else {
            return matches!(
                self.types[ty],
                Type::Pointer { is_reference: true, .. } | Type::FunctionPointer
            );
        };
        let data = &self.program[id];
        if self.program.is_built_in(data.scope) {
            return data.configured.find("never_null").is_some();
        }
        Repr::of(&data.configured).is_some_and(|repr| repr.is_transparent)
            && self
                .field_types(id, &arguments)
                .into_iter()
                .any(|field| self.nested(|resolver| resolver.is_never_null(field)).unwrap_or(false))
    }

    pub(super) fn discriminant_type(&self, id: DataId) -> Option<Integer> {
        Some(Repr::of(&self.program[id].configured)?.integer.unwrap_or(Integer::ISIZE))
    }

    fn data(&mut self, id: DataId, arguments: &[TypeId], name: &str) -> Layout {
        let program = self.program;
        let data = &program[id];
        let span = program.span(&data.syntax.ident);
        let unknown = |cause: fn(String) -> Cause| Layout::unknown(name, span, cause(name.to_owned()));
        let Some(repr) = Repr::of(&data.configured) else { return unknown(Cause::InvalidRepr) };
        if data.configured.attributes.iter().any(|(_, applies)| *applies == Truth::Maybe) {
            return unknown(Cause::Conditional);
        }
        if program.is_built_in(data.scope) {
            let inner = match arguments {
                _ if repr.is_transparent => self.field_types(id, arguments).pop(),
                [inner] if data.syntax.ident == "Option" && self.is_never_null(*inner) => Some(*inner),
                _ => None,
            };
            if let Some(inner) = inner {
                let inner = self.layout(inner);
                let mut shape = Shape::clone(&inner.shape);
                shape.name = name.to_owned();
                return Layout { shape: Arc::new(shape), problems: inner.problems.clone() };
            }
        }
        let context = self.data_context(id, arguments);
        let mut problems = Vec::new();
        let mut shape = match &data.syntax.data {
            _ if !repr.is_c && !repr.is_transparent && repr.integer.is_none() => {
                return unknown(Cause::Unspecified);
            }
            syn::Data::Struct(syntax) => {
                record(name, self.fields(&syntax.fields, &context, &mut problems), &repr, false)
            }
            syn::Data::Union(syntax) => {
                record(name, self.fields(&syntax.fields.named, &context, &mut problems), &repr, true)
            }
            syn::Data::Enum(syntax) => {
                let Some(tag) = self.tag(id, syntax, &repr) else {
                    return Layout::unknown(name, span, Cause::UnknownConstant);
                };
                self.enumeration(syntax, tag, &repr, name, &context, &mut problems)
            }
        };
        if let Some(feature) = data.configured.find("assumes_off").and_then(cfg::string_value)
            && !program.config.is_given(&format!("feature={feature}"))
        {
            let assumption = Assumption::FeatureOff { name: feature.clone() };
            shape = Arc::new(Arc::unwrap_or_clone(shape).with_assumptions(&[assumption]));
            problems
                .push(Problem { span, cause: Cause::FeatureTakenAsOff { feature, name: name.to_owned() } });
        }
        if let Some(attribute) = data.attribute_macro.clone() {
            let assumption =
                Assumption::HarmlessMacro { name: attribute.clone(), changed: Some(name.to_owned()) };
            shape = Arc::new(Arc::unwrap_or_clone(shape).with_assumptions(&[assumption]));
            problems
                .push(Problem { span, cause: Cause::AttributeMacro { attribute, name: name.to_owned() } });
        }
        Layout { shape, problems }
    }

    fn fields<'f>(
        &mut self,
        fields: impl IntoIterator<Item = &'f Field>,
        context: &Context,
        problems: &mut Vec<Problem>,
    ) -> Vec<Unplaced> {
        let mut members = Vec::new();
        for field in fields {
            let name = field.ident.as_ref().map_or_else(|| members.len().to_string(), name_of);
            let span = self.program.sources.span_of(field);
            let shape = match self.program.config.exists(&field.attrs) {
                Truth::No => continue,
                Truth::Yes => self.written_shape(&field.ty, context, problems),
                Truth::Maybe => {
                    problems.push(Problem { span, cause: Cause::Conditional(name.clone()) });
                    Shape::unknown(&name)
                }
            };
            members.push(Unplaced { name: Some(name), shape, span });
        }
        members
    }

    /// For `repr(C)`: C's `int`, or what holds the values if that does not (rustc's `Integer::repr_discr`).
    fn tag(&mut self, id: DataId, syntax: &syn::DataEnum, repr: &Repr) -> Option<Integer> {
        if repr.integer.is_some() {
            return repr.integer;
        }
        let values = self.discriminants(id, Integer::ISIZE, syntax.variants.len())?;
        let fits = |integer: Integer| values.iter().flatten().all(|&value| integer.holds(value));
        [Integer::I32, Integer::U32, Integer::new(64, true)].into_iter().find(|&integer| fits(integer))
    }

    fn enumeration(
        &mut self,
        syntax: &syn::DataEnum,
        tag: Integer,
        repr: &Repr,
        name: &str,
        context: &Context,
        problems: &mut Vec<Problem>,
    ) -> Arc<Shape> {
        let tag = Primitive::Integer(tag);
        let tag_member = Unplaced {
            name: Some("tag".to_owned()),
            shape: Shape::scalar(tag.name(), tag.class(), tag.size().bytes()),
            span: Span::NOWHERE,
        };
        let mut variants = Vec::new();
        let mut has_fields = false;
        for variant in &syntax.variants {
            let span = self.program.span(&variant.ident);
            match self.program.config.exists(&variant.attrs) {
                Truth::No => continue,
                Truth::Maybe if !variant.fields.is_empty() => {
                    problems.push(Problem { span, cause: Cause::Conditional(name.to_owned()) });
                    return Shape::unknown(name);
                }
                _ => {}
            }
            let mut fields = self.fields(&variant.fields, context, problems);
            has_fields |= !fields.is_empty();
            if repr.is_transparent {
                return record(name, fields, repr, false);
            }
            // With `C` the tag comes before a union of the variants; without it, each variant starts with the tag.
            if !repr.is_c {
                fields.insert(0, tag_member.clone());
            }
            let variant_name = name_of(&variant.ident);
            let shape = record(&variant_name, fields, &Repr::default(), false);
            variants.push(Unplaced { name: Some(variant_name), shape, span });
        }
        match (has_fields, repr.is_c) {
            (false, _) if repr.align == Align::ONE => Shape::scalar(name, tag.class(), tag.size().bytes()),
            (false, _) => record(name, vec![tag_member], repr, false),
            (true, false) => record(name, variants, repr, true),
            (true, true) => {
                let union = record(name, variants, &Repr::default(), true);
                record(
                    name,
                    vec![tag_member, Unplaced { name: None, shape: union, span: Span::NOWHERE }],
                    repr,
                    false,
                )
            }
        }
    }
}

/// Nothing after a field of unknown size has an offset.
fn record(name: &str, fields: Vec<Unplaced>, repr: &Repr, is_union: bool) -> Arc<Shape> {
    let mut end = Some(Size::ZERO);
    let mut record_align = repr.align;
    let mut members = Vec::with_capacity(fields.len());
    for Unplaced { name, shape, span } in fields {
        let mut offset = is_union.then_some(Size::ZERO);
        match end.zip(shape.extent) {
            Some((previous_end, extent)) => {
                let align = repr.limit(extent.align);
                let start = *offset.get_or_insert(previous_end.align_to(align));
                end = Some(previous_end.max(start + extent.size));
                record_align = record_align.max(align);
            }
            None => end = None,
        }
        let bit_offset = offset.filter(|offset| offset.bytes() <= limits::OBJECT_BYTES).map(Size::to_bits);
        members.push(Member {
            name,
            shape,
            bit_offset,
            bit_width: None,
            span,
            is_movable: span != Span::NOWHERE,
        });
    }
    let extent = end.map(|end| Extent { size: end.align_to(record_align), align: record_align });
    Arc::new(Shape::unshared(name, extent, Form::Record { members, is_union }).declared_as(Some(name)))
}
