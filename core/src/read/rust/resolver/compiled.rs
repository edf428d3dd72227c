//! A type as rustc compiles it for a GPU: the layout that `rustc` works out, and a shape that names its parts.
//!
//! Only kernels ask for this. Where Rust promises a layout the shape is the promised one; any other is marked
//! as assumed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::Repr;
use super::{Context, Resolver};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::Size;
use crate::model::assumption::Assumption;
use crate::model::ir::Float;
use crate::model::shape::{Class, Form, Member, Shape};
use crate::read::rust::program::DataId;
use crate::read::rust::rustc::{self, Layout, Machine, Placed, Scalar, Tail, Variant};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

const POINTER: Size = Size::from_bytes(8);

#[derive(Clone)]
pub(in crate::read::rust) struct Compiled {
    pub layout: Layout,
    pub shape: Arc<Shape>,
    /// The shape is the one that the type has on a host.
    pub is_as_on_host: bool,
}

struct Field {
    name: String,
    span: Span,
    compiled: Compiled,
}

pub(in crate::read::rust) struct Compiler {
    machine: Machine,
    /// None while a type is being worked out, and where that fails.
    known: FxHashMap<TypeId, Option<Compiled>>,
}

impl Compiler {
    pub fn new(machine: Machine) -> Self {
        Self { machine, known: FxHashMap::default() }
    }

    /// None for a type that is unknown, has no values, or is of a library whose fields are not built in.
    pub fn compile(&mut self, resolver: &mut Resolver<'_>, ty: TypeId) -> Option<Compiled> {
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        self.known.insert(ty, None);
        let compiled = resolver.nested(|resolver| self.compile_anew(resolver, ty))??;
        if compiled.layout.extent.size.bytes() > limits::OBJECT_BYTES {
            return None;
        }
        self.known.insert(ty, Some(compiled.clone()));
        Some(compiled)
    }

    fn compile_anew(&mut self, resolver: &mut Resolver<'_>, ty: TypeId) -> Option<Compiled> {
        let host = resolver.layout(ty).shape.clone();
        let layout = match resolver.types[ty].clone() {
            Type::Primitive(primitive) => Layout::of_scalar(self.primitive(primitive)),
            Type::FunctionPointer => Layout::of_scalar(self.address()).never_null(),
            Type::Pointer { pointee, is_reference } => self.pointer(resolver, &host, pointee, is_reference),
            Type::Array { element, length } => {
                let Type::Constant(count) = resolver.types[length] else { return None };
                let count = u64::try_from(count).ok()?;
                let element = self.compile(resolver, element)?;
                let layout = Layout::of_array(element.layout, count);
                let form = Form::Array { element: element.shape, count };
                return Some(finish(host, layout, form, element.is_as_on_host));
            }
            Type::Tuple(elements) => {
                let mut fields = Vec::new();
                for element in elements {
                    let compiled = self.compile(resolver, element)?;
                    fields.push(Field { name: fields.len().to_string(), span: Span::NOWHERE, compiled });
                }
                let placed = rustc::structure(&layouts(&fields), &Repr::default(), Tail::Fixed);
                return Some(record(host, placed, &fields, false));
            }
            Type::Data { id, arguments } => return self.data(resolver, host, id, &arguments),
            _ => return None,
        };
        let form = host.form.clone();
        Some(finish(host, layout, form, true))
    }

    fn address(&self) -> Scalar {
        self.machine.scalar(rustc::Primitive::Pointer, POINTER)
    }

    fn primitive(&self, primitive: Primitive) -> Scalar {
        let kind = match primitive {
            Primitive::Half => rustc::Primitive::Float(Float::Half),
            Primitive::Single => rustc::Primitive::Float(Float::Single),
            Primitive::Double => rustc::Primitive::Float(Float::Double),
            // The small floats of crates wrap integers.
            _ => rustc::Primitive::Integer { is_signed: primitive.class() == Class::Signed },
        };
        let scalar = self.machine.scalar(kind, primitive.size());
        match primitive {
            Primitive::Bool => Scalar { spare: 254, is_zero_or_one: true, ..scalar },
            Primitive::Char => Scalar { spare: (u32::MAX - u32::from(char::MAX)).into(), ..scalar },
            _ => scalar,
        }
    }

    /// `host` says whether a length or a vtable goes with the address.
    fn pointer(
        &mut self,
        resolver: &mut Resolver<'_>,
        host: &Shape,
        pointee: TypeId,
        is_reference: bool,
    ) -> Layout {
        let mut address = self.address();
        if is_reference {
            let referent = match resolver.types[pointee] {
                Type::Slice(element) => element,
                _ => pointee,
            };
            // From the host's layout, because a list's node can refer to the type that is being compiled.
            let align = resolver.layout(referent).shape.extent.map(|extent| extent.align);
            let compiled = self.compile(resolver, referent).map(|compiled| compiled.layout.extent.align);
            address.pointee_align = compiled.or(align);
            address.spare = 1;
        }
        match host.members().last().map(|metadata| &metadata.shape.form) {
            None => Layout::of_scalar(address),
            Some(Form::Scalar { class: Class::Pointer, .. }) => {
                Layout::of_pair(address, Scalar { spare: 1, ..self.address() })
            }
            Some(_) => Layout::of_pair(address, self.primitive(Primitive::Integer(Integer::USIZE))),
        }
    }

    fn data(
        &mut self,
        resolver: &mut Resolver<'_>,
        host: Arc<Shape>,
        id: DataId,
        arguments: &[TypeId],
    ) -> Option<Compiled> {
        let program = resolver.program;
        let data = &program[id];
        let repr = Repr::of(&data.configured)?;
        if data.configured.attributes.iter().any(|(_, applies)| *applies == Truth::Maybe) {
            return None;
        }
        let is_built_in = program.is_built_in(data.scope);
        let context = resolver.data_context(id, arguments);
        match &data.syntax.data {
            syn::Data::Struct(syntax) if is_built_in && repr.is_transparent => {
                let inner = self.fields(resolver, &syntax.fields, &context)?.pop()?.compiled;
                let layout = match data.syntax.ident.to_string().as_str() {
                    "Cell" | "UnsafeCell" => inner.layout.without_niche(),
                    "MaybeUninit" => inner.layout.unconstrained(),
                    _ if data.configured.find("never_null").is_some() => inner.layout.never_null(),
                    _ => inner.layout,
                };
                Some(finish(host, layout, inner.shape.form.clone(), inner.is_as_on_host))
            }
            // The library has only the names of these.
            syn::Data::Struct(_) if is_built_in && !repr.is_c => None,
            syn::Data::Struct(_) if may_be_unsized(&data.syntax.generics) && !repr.is_c => None,
            syn::Data::Struct(syntax) => {
                let fields = self.fields(resolver, &syntax.fields, &context)?;
                Some(record(host, rustc::structure(&layouts(&fields), &repr, Tail::Movable), &fields, false))
            }
            syn::Data::Union(syntax) => {
                let fields = self.fields(resolver, &syntax.fields.named, &context)?;
                Some(record(host, rustc::union(&layouts(&fields), &repr), &fields, true))
            }
            syn::Data::Enum(syntax) => {
                let integer = repr.integer.unwrap_or(Integer::ISIZE);
                let discriminants = resolver.discriminants(id, integer, syntax.variants.len())?;
                let mut variants = Vec::new();
                for (variant, discriminant) in syntax.variants.iter().zip(discriminants) {
                    let Some(discriminant) = discriminant else { continue };
                    let fields = self.fields(resolver, &variant.fields, &context)?;
                    variants.push(NamedVariant { name: name_of(&variant.ident), discriminant, fields });
                }
                self.enumeration(host, &variants, &repr)
            }
        }
    }

    fn fields<'f>(
        &mut self,
        resolver: &mut Resolver<'_>,
        written: impl IntoIterator<Item = &'f syn::Field>,
        context: &Context,
    ) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for field in written {
            match resolver.program.config.exists(&field.attrs) {
                Truth::No => continue,
                Truth::Maybe => return None,
                Truth::Yes => {}
            }
            let ty = resolver.lower(&field.ty, context);
            fields.push(Field {
                name: field.ident.as_ref().map_or_else(|| fields.len().to_string(), name_of),
                span: resolver.program.sources.span_of(field),
                compiled: self.compile(resolver, ty)?,
            });
        }
        Some(fields)
    }

    /// It is shown as a union of the tag and of the variants that have fields.
    fn enumeration(&self, host: Arc<Shape>, variants: &[NamedVariant], repr: &Repr) -> Option<Compiled> {
        let plain: Vec<Variant> = variants
            .iter()
            .map(|variant| Variant { fields: layouts(&variant.fields), discriminant: variant.discriminant })
            .collect();
        let placed = rustc::enumeration(&plain, repr, self.machine)?;
        let mut members = Vec::new();
        for (variant, offsets) in variants.iter().zip(&placed.offsets) {
            if variant.fields.is_empty() {
                continue;
            }
            let tag = placed.tag.map(|tag| Member::new("tag", scalar_shape(tag), Size::ZERO, Span::NOWHERE));
            let parts = tag.into_iter().chain(members_at(&variant.fields, offsets)).collect();
            let form = Form::Record { members: parts, is_union: false };
            let shape = Shape::new(&variant.name, Some(placed.layout.extent), form);
            members.push(Member::new(&variant.name, shape, Size::ZERO, Span::NOWHERE));
        }
        let form = match placed.tag {
            Some(tag) if members.is_empty() && tag.extent == placed.layout.extent => {
                scalar_shape(tag).form.clone()
            }
            Some(tag) if members.is_empty() => {
                let tag = Member::new("tag", scalar_shape(tag), Size::ZERO, Span::NOWHERE);
                Form::Record { members: vec![tag], is_union: false }
            }
            _ => Form::Record { members, is_union: true },
        };
        let mut fields = variants.iter().flat_map(|variant| &variant.fields);
        Some(finish(host, placed.layout, form, fields.all(|field| field.compiled.is_as_on_host)))
    }
}

struct NamedVariant {
    name: String,
    discriminant: i128,
    fields: Vec<Field>,
}

fn may_be_unsized(generics: &syn::Generics) -> bool {
    let is_relaxed = |bound: &syn::TypeParamBound| matches!(bound, syn::TypeParamBound::Trait(bound) if !matches!(bound.modifier, syn::TraitBoundModifier::None));
    let mut stated_later = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    generics.type_params().any(|parameter| parameter.bounds.iter().any(is_relaxed))
        || stated_later.any(|predicate| matches!(predicate, syn::WherePredicate::Type(typed) if typed.bounds.iter().any(is_relaxed)))
}

fn layouts(fields: &[Field]) -> Vec<Layout> {
    fields.iter().map(|field| field.compiled.layout).collect()
}

fn members_at(fields: &[Field], offsets: &[Size]) -> Vec<Member> {
    let mut members = Vec::new();
    for (field, &offset) in fields.iter().zip(offsets) {
        let member = Member::new(&field.name, field.compiled.shape.clone(), offset, field.span);
        members.push(Member { is_movable: false, ..member });
    }
    members
}

fn record(host: Arc<Shape>, placed: Placed, fields: &[Field], is_union: bool) -> Compiled {
    let form = Form::Record { members: members_at(fields, &placed.offsets), is_union };
    finish(host, placed.layout, form, fields.iter().all(|field| field.compiled.is_as_on_host))
}

/// Keeps the host's shape if that holds on the GPU, since it has the names as they are written.
fn finish(host: Arc<Shape>, layout: Layout, form: Form, are_parts_as_on_host: bool) -> Compiled {
    if are_parts_as_on_host && host.extent == Some(layout.extent) {
        return Compiled { layout, shape: host, is_as_on_host: true };
    }
    let mut shape = Shape::unshared(&host.name, Some(layout.extent), form)
        .with_identifiers_of(&host)
        .with_assumptions(&host.assumptions);
    if host.extent.is_none() {
        shape = shape.with_assumptions(&[Assumption::RustcLayout]);
    }
    Compiled { layout, shape: Arc::new(shape), is_as_on_host: false }
}

/// For a scalar that the source does not name, such as a tag.
pub(in crate::read::rust) fn scalar_shape(scalar: Scalar) -> Arc<Shape> {
    let bits = scalar.extent.size.to_bits().count();
    let (name, class) = match scalar.primitive {
        rustc::Primitive::Integer { is_signed: true } => (format!("i{bits}"), Class::Signed),
        rustc::Primitive::Integer { is_signed: false } => (format!("u{bits}"), Class::Unsigned),
        rustc::Primitive::Float(float) => (format!("f{bits}"), Class::Float(float)),
        rustc::Primitive::Pointer => ("*const _".to_owned(), Class::Pointer),
    };
    Shape::new(name, Some(scalar.extent), Form::Scalar { class, bits })
}
