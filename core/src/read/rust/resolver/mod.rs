//! Works out what a program's syntax means: types here, then associated items, constants and layouts.
//!
//! The four need one another, as `[u8; size_of::<T::Item>()]` shows, so they share one resolver. Everything is
//! done on demand. What cannot be worked out is a [`Type::Unknown`], which holds the reason.

mod associated;
mod compiled;
mod constants;
mod layout;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syn::{GenericArgument, GenericParam, PathSegment};

pub(crate) use associated::Candidate;
pub(super) use compiled::{Compiler, scalar_shape};
pub(super) use layout::Repr;

use super::names::{Absence, Names, Namespace};
use super::problem::{Cause, Problem};
use super::program::{AliasId, DataId, Definition, Function, OwnerId, Program, ScopeId};
use super::syntax::{last_name, name_of};
use super::types::{Primitive, Type, TypeId, Types};
use crate::base::diagnostics::{Span, excerpt};
use crate::base::limits;
use crate::read::assumption;

/// Where a piece of syntax stands.
#[derive(Clone)]
pub(crate) struct Context {
    pub scope: ScopeId,
    /// The generic parameters in sight, and `Self`. A later one hides an earlier.
    pub generics: Vec<(String, TypeId)>,
}

impl Context {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, generics: Vec::new() }
    }

    pub fn generic(&self, name: &str) -> Option<TypeId> {
        self.generics.iter().rev().find(|(other, _)| other == name).map(|(_, ty)| *ty)
    }
}

/// What stands for generic arguments that a path leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Omitted {
    /// In a type, only a default may.
    Defaults,
    /// In an expression they are inferred, so they are unknown.
    Inferred,
}

pub(crate) struct Resolver<'p> {
    pub program: &'p Program<'p>,
    pub names: Names<'p>,
    pub types: Types,
    assumed: &'p [String],
    aliases: FxHashMap<(AliasId, Vec<TypeId>), TypeId>,
    /// By the type and `is_within_pointee`. None while a layout is being worked out.
    layouts: FxHashMap<(TypeId, bool), Option<Rc<layout::Layout>>>,
    constants: constants::Cache,
    impl_patterns: associated::Patterns,
    implemented_traits: FxHashMap<OwnerId, Option<OwnerId>>,
    is_within_pointee: bool,
    depth: usize,
    steps_left: usize,
}

impl<'p> Resolver<'p> {
    pub fn new(program: &'p Program<'p>, assumed: &'p [String], text_bytes: usize) -> Self {
        Self {
            program,
            names: Names::new(program),
            types: Types::default(),
            assumed,
            aliases: FxHashMap::default(),
            layouts: FxHashMap::default(),
            constants: constants::Cache::default(),
            impl_patterns: associated::Patterns::default(),
            implemented_traits: FxHashMap::default(),
            is_within_pointee: false,
            depth: 0,
            steps_left: limits::RUST_TYPE_STEPS + 4 * text_bytes,
        }
    }

    /// For a caller that asks the same many times over, and counts that work itself. Gives the steps since it last did.
    pub fn renew_steps(&mut self) -> usize {
        limits::RUST_TYPE_STEPS
            .saturating_sub(std::mem::replace(&mut self.steps_left, limits::RUST_TYPE_STEPS))
    }

    /// Runs `inner` one level down. None past the limits.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.steps_left == 0 || self.depth >= limits::NESTING {
            return None;
        }
        self.steps_left -= 1;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        Some(result)
    }

    pub fn unknown(&mut self, span: Span, cause: Cause) -> TypeId {
        self.types.intern(Type::Unknown(Problem { span, cause }))
    }

    /// A type that is left to inference.
    pub fn inferred(&mut self) -> TypeId {
        self.unknown(Span::NOWHERE, Cause::Unsupported("_".to_owned()))
    }

    /// The context of a function's signature and body, with its generic parameters standing for themselves.
    pub fn function_context(&mut self, function: &Function) -> Context {
        let mut context = Context::new(function.scope);
        if let Some(owner) = function.owner.map(|id| &self.program[id]) {
            self.add_parameters(&owner.generics, &mut context);
            let self_type = match &owner.self_type {
                Some(ty) => self.lower(ty, &context),
                None => self.types.intern(Type::Parameter { name: "Self".to_owned(), is_sized: true }),
            };
            context.generics.push(("Self".to_owned(), self_type));
        }
        self.add_parameters(&function.signature.generics, &mut context);
        context
    }

    fn add_parameters(&mut self, generics: &syn::Generics, context: &mut Context) {
        for name in parameter_names(generics) {
            let ty = self.assumed_type(&name).unwrap_or_else(|| {
                self.types.intern(Type::Parameter {
                    name: name.clone(),
                    is_sized: !may_be_unsized(generics, &name),
                })
            });
            context.generics.push((name, ty));
        }
    }

    /// The context of the fields of a struct, a union or an enum.
    pub fn data_context(&mut self, id: DataId, arguments: &[TypeId]) -> Context {
        let data = &self.program[id];
        let mut generics: Vec<_> =
            parameter_names(&data.syntax.generics).zip(arguments.iter().copied()).collect();
        generics
            .push(("Self".to_owned(), self.types.intern(Type::Data { id, arguments: arguments.to_vec() })));
        Context { scope: data.scope, generics }
    }

    pub fn lower(&mut self, ty: &syn::Type, context: &Context) -> TypeId {
        self.nested(|resolver| resolver.lower_nested(ty, context))
            .unwrap_or_else(|| self.unknown(self.program.sources.span_of(ty), Cause::TooDeep))
    }

    fn lower_nested(&mut self, ty: &syn::Type, context: &Context) -> TypeId {
        let lowered = match ty {
            syn::Type::Paren(syn::TypeParen { elem, .. }) | syn::Type::Group(syn::TypeGroup { elem, .. }) => {
                return self.lower(elem, context);
            }
            syn::Type::Path(path) => {
                let length = path.path.segments.len();
                return self.lower_path(path.qself.as_ref(), &path.path, length, Omitted::Defaults, context);
            }
            syn::Type::Ptr(pointer) => {
                Type::Pointer { pointee: self.lower(&pointer.elem, context), is_reference: false }
            }
            syn::Type::Reference(pointer) => {
                Type::Pointer { pointee: self.lower(&pointer.elem, context), is_reference: true }
            }
            syn::Type::Array(array) => Type::Array {
                element: self.lower(&array.elem, context),
                length: self.array_length(&array.len, context),
            },
            syn::Type::Slice(slice) => Type::Slice(self.lower(&slice.elem, context)),
            syn::Type::Tuple(tuple) => {
                Type::Tuple(tuple.elems.iter().map(|ty| self.lower(ty, context)).collect())
            }
            syn::Type::BareFn(_) => Type::FunctionPointer,
            syn::Type::TraitObject(_) => Type::TraitObject,
            _ => {
                let span = self.program.sources.span_of(ty);
                return self.unknown(span, Cause::Unsupported(self.program.sources.quote(span)));
            }
        };
        self.types.intern(lowered)
    }

    /// The type that the first `length` segments of a path name.
    pub fn lower_path(
        &mut self,
        qualifier: Option<&syn::QSelf>,
        path: &syn::Path,
        length: usize,
        omitted: Omitted,
        context: &Context,
    ) -> TypeId {
        let first = path.segments.first().map(|segment| name_of(&segment.ident)).unwrap_or_default();
        let start = match qualifier {
            Some(qualifier) => Ok((self.lower(&qualifier.ty, context), qualifier.position)),
            None => match context.generic(&first) {
                Some(ty) if path.leading_colon.is_none() => Ok((ty, 1)),
                _ => self.named_type(path, length, omitted, context),
            },
        };
        let (mut ty, used) = match start {
            Ok(start) => start,
            Err(absence) => return self.missing(path, length, absence),
        };
        let mut of_trait = qualifier.and_then(|qualifier| self.qualifying_trait(qualifier, path, context));
        for segment in path.segments.iter().take(length).skip(used) {
            if self.types.is_unknown(ty) {
                break;
            }
            ty = match self.associated_type(ty, of_trait.take(), segment, context) {
                Some(member) => member,
                None => return self.missing(path, length, Absence::Unseen),
            };
        }
        ty
    }

    /// The type that a path starts with, and how many segments name it.
    fn named_type(
        &mut self,
        path: &syn::Path,
        length: usize,
        omitted: Omitted,
        context: &Context,
    ) -> Result<(TypeId, usize), Absence> {
        let prefix = self.names.resolve_first(context.scope, path, length, Namespace::Type);
        let absence = match prefix.map(|prefix| (prefix.definition, prefix.length)) {
            Ok((Definition::Data(id), used)) => {
                let data = &self.program[id];
                let arguments = self.arguments(
                    &data.syntax.generics,
                    data.scope,
                    &path.segments[used - 1],
                    omitted,
                    context,
                )?;
                return Ok((self.types.intern(Type::Data { id, arguments }), used));
            }
            Ok((Definition::Alias(id), used)) => {
                let alias = &self.program[id];
                let arguments =
                    self.arguments(&alias.generics, alias.scope, &path.segments[used - 1], omitted, context)?;
                return Ok((self.expand_alias(id, arguments), used));
            }
            // A module does not hide the primitive of its name: `use std::f32;`.
            Ok(_) => Absence::Undefined,
            Err(absence) => absence,
        };
        let first = name_of(&path.segments[0].ident);
        let primitive = match Primitive::named(&first) {
            None if self.program.is_built_in(context.scope) => Primitive::built_in(&first),
            named => named,
        };
        match primitive {
            _ if absence == Absence::Ambiguous => Err(absence),
            Some(primitive) => Ok((self.types.intern(Type::Primitive(primitive)), 1)),
            None if first == "str" => Ok((self.types.intern(Type::Str), 1)),
            None => Err(absence),
        }
    }

    fn missing(&mut self, path: &syn::Path, length: usize, absence: Absence) -> TypeId {
        let names: Vec<String> =
            path.segments.iter().take(length).map(|segment| name_of(&segment.ident)).collect();
        let name = names.join("::");
        let assumed = self.assumed_type(&name).or_else(|| self.assumed_type(&last_name(path)));
        assumed.unwrap_or_else(|| {
            self.unknown(self.program.sources.span_of(path), Cause::Missing { name, absence })
        })
    }

    /// What the `assume` option says of a name: a size and an alignment, or a primitive.
    fn assumed_type(&mut self, name: &str) -> Option<TypeId> {
        let given = assumption(self.assumed, name)?;
        let is_valid = given.extent().is_some() || Primitive::named(given.0).is_some();
        is_valid
            .then(|| self.types.intern(Type::Assumed { name: name.to_owned(), value: given.0.to_owned() }))
    }

    fn expand_alias(&mut self, id: AliasId, arguments: Vec<TypeId>) -> TypeId {
        let key = (id, arguments);
        if let Some(known) = self.aliases.get(&key) {
            return *known;
        }
        let alias = &self.program[id];
        let generics = parameter_names(&alias.generics).zip(key.1.iter().copied()).collect();
        let ty = match &alias.ty {
            Some(ty) => self.lower(ty, &Context { scope: alias.scope, generics }),
            None => self.inferred(),
        };
        self.aliases.insert(key, ty);
        ty
    }

    /// One type for each type or const parameter of an item in `scope`.
    pub fn arguments(
        &mut self,
        generics: &syn::Generics,
        scope: ScopeId,
        segment: &PathSegment,
        omitted: Omitted,
        context: &Context,
    ) -> Result<Vec<TypeId>, Absence> {
        let mut given = given_arguments(&segment.arguments);
        // A default may name the parameters before it.
        let mut defaults = Context::new(scope);
        for parameter in &generics.params {
            let (name, ty) = match parameter {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Type(parameter) => {
                    let ty = match (given.next(), &parameter.default) {
                        (Some(GenericArgument::Type(ty)), _) => Some(self.lower(ty, context)),
                        (None, Some(default)) => Some(self.lower(default, &defaults)),
                        _ => None,
                    };
                    (&parameter.ident, ty)
                }
                GenericParam::Const(parameter) => {
                    let expected = self.lower(&parameter.ty, &defaults);
                    let ty = match (given.next(), &parameter.default) {
                        (Some(argument), _) => Some(self.const_argument(argument, expected, context)),
                        (None, Some(default)) => Some(self.constant_as_type(default, expected, &defaults)),
                        (None, None) => None,
                    };
                    (&parameter.ident, ty)
                }
            };
            // `Result<T>` is some crate's alias, whose first argument still says what it holds.
            let may_omit =
                omitted == Omitted::Inferred || (segment.ident == "Result" && !defaults.generics.is_empty());
            let ty = match ty {
                Some(ty) => ty,
                None if may_omit => self.inferred(),
                None => return Err(Absence::Undefined),
            };
            defaults.generics.push((name_of(name), ty));
        }
        Ok(defaults.generics.into_iter().map(|(_, ty)| ty).collect())
    }

    pub fn is_reference(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Pointer { is_reference: true, .. })
    }

    /// The name of a built-in struct, such as `CudaSlice`.
    pub fn built_in_name(&self, ty: TypeId) -> Option<String> {
        let Type::Data { id, .. } = self.types[ty] else { return None };
        let data = &self.program[id];
        self.program.is_built_in(data.scope).then(|| name_of(&data.syntax.ident))
    }

    /// For display.
    pub fn spell(&self, ty: TypeId) -> String {
        let mut text = String::new();
        self.write_type(ty, &mut text);
        excerpt(&text)
    }

    fn write_type(&self, ty: TypeId, text: &mut String) {
        // More than `excerpt` keeps. Each level writes something first, so this bounds the recursion too.
        const ENOUGH_BYTES: usize = 100;
        if text.len() > ENOUGH_BYTES {
            return;
        }
        let (before, separator, after) = match &self.types[ty] {
            Type::Primitive(primitive) => (primitive.name(), "", ""),
            Type::Data { id, arguments } if arguments.is_empty() => {
                (name_of(&self.program[*id].syntax.ident), "", "")
            }
            Type::Data { id, .. } => (name_of(&self.program[*id].syntax.ident) + "<", ", ", ">"),
            Type::Array { .. } | Type::Slice(_) => ("[".to_owned(), "; ", "]"),
            Type::Pointer { is_reference, .. } => {
                (if *is_reference { "&" } else { "*const " }.to_owned(), "", "")
            }
            Type::Tuple(_) => ("(".to_owned(), ", ", ")"),
            Type::Str => ("str".to_owned(), "", ""),
            Type::TraitObject => ("dyn _".to_owned(), "", ""),
            Type::FunctionPointer => ("fn(..)".to_owned(), "", ""),
            Type::Constant(value) => (value.to_string(), "", ""),
            Type::Parameter { name, .. }
            | Type::Variable(name)
            | Type::Assumed { name, .. }
            | Type::Unknown(Problem { cause: Cause::Missing { name, .. }, .. }) => (name.clone(), "", ""),
            Type::Unknown(_) => ("_".to_owned(), "", ""),
        };
        text.push_str(&before);
        for (index, part) in self.types[ty].parts().into_iter().enumerate() {
            text.push_str(if index > 0 { separator } else { "" });
            self.write_type(part, text);
        }
        text.push_str(after);
    }
}

/// Of the type and const parameters, in order.
pub(crate) fn parameter_names(generics: &syn::Generics) -> impl Iterator<Item = String> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => Some(name_of(ident)),
        GenericParam::Lifetime(_) => None,
    })
}

/// The type and const arguments, in order.
pub(crate) fn given_arguments(arguments: &syn::PathArguments) -> impl Iterator<Item = &GenericArgument> {
    let list = if let syn::PathArguments::AngleBracketed(list) = arguments { Some(&list.args) } else { None };
    list.into_iter()
        .flatten()
        .filter(|argument| matches!(argument, GenericArgument::Type(_) | GenericArgument::Const(_)))
}

fn where_bounds(generics: &syn::Generics) -> impl Iterator<Item = &syn::TypeParamBound> {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let bounds = predicates.filter_map(|predicate| match predicate {
        syn::WherePredicate::Type(predicate) => Some(&predicate.bounds),
        _ => None,
    });
    bounds.flatten()
}

/// Whether a parameter is bound by `?Sized`. A `where` clause that has one counts for all parameters.
fn may_be_unsized(generics: &syn::Generics, name: &str) -> bool {
    let direct = generics
        .type_params()
        .filter(|parameter| parameter.ident == name)
        .flat_map(|parameter| &parameter.bounds);
    direct.chain(where_bounds(generics)).any(|bound| {
        matches!(bound, syn::TypeParamBound::Trait(bound) if matches!(bound.modifier, syn::TraitBoundModifier::Maybe(_)))
    })
}
