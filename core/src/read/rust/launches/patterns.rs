//! Variables, fields and elements: binding patterns, reading members, and what assignments do to them.

use proc_macro2::{Group, TokenTree};
use rustc_hash::FxHashMap;
use syn::{Expr, Pat};

use super::interpreter::{Interpreter, Place};
use super::value::{Content, Value, Variable};
use crate::read::rust::names::Namespace;
use crate::read::rust::program::{DataId, Definition};
use crate::read::rust::resolver::parameter_names;
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::{for_each_token, is_word, last_name, name_of};
use crate::read::rust::types::{Primitive, Type, TypeId};

/// The types that are a kernel, or that kernels are loaded from.
const HANDLE_TYPES: [&str; 9] =
    ["CudaFunction", "CudaModule", "Ptx", "LaunchArgs", "Function", "Module", "Kernel", "Program", "ProQue"];
/// How many structs deep a handle is looked for.
const DEEPEST_HANDLE: usize = 4;

impl Interpreter<'_> {
    pub(super) fn bind(&mut self, pattern: &Pat, value: Value) {
        match pattern {
            Pat::Ident(variable) => {
                if let Some((_, inner)) = &variable.subpat {
                    self.bind(inner, value.clone());
                }
                self.add_variable(name_of(&variable.ident), variable.mutability.is_some(), value);
            }
            Pat::Type(typed) => {
                let context = self.frame.context.clone();
                let ty = self.written_type(&typed.ty, &context);
                let value = self.with_declared_type(value, ty);
                self.bind(&typed.pat, value);
            }
            Pat::Reference(syn::PatReference { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.bind(pat, value)
            }
            Pat::Or(cases) => {
                // Each case binds the same names at the same types, though not to the same fields.
                if let Some(first) = cases.cases.first() {
                    self.bind(first, Value::of_type(value.ty));
                }
            }
            Pat::Slice(slice) => {
                for element in &slice.elems {
                    let is_rest = matches!(element, Pat::Ident(variable) if variable.subpat.is_some());
                    let inner = if is_rest { value.clone() } else { self.element_of(&value) };
                    self.bind(element, inner);
                }
            }
            Pat::Tuple(tuple) => self.bind_positions(tuple.elems.iter(), &value, None),
            Pat::TupleStruct(constructor) => match last_name(&constructor.path).as_str() {
                "Some" | "Ok" => constructor.elems.iter().for_each(|inner| self.bind(inner, value.clone())),
                "Err" => constructor.elems.iter().for_each(|inner| self.bind(inner, Value::UNKNOWN)),
                _ => self.bind_positions(constructor.elems.iter(), &value, Some(&constructor.path)),
            },
            Pat::Struct(constructor) => {
                for field in &constructor.fields {
                    let inner =
                        self.destructured(&value, Some(&constructor.path), &member_name(&field.member));
                    self.bind(&field.pat, inner);
                }
            }
            _ => {}
        }
    }

    fn bind_positions<'s>(
        &mut self,
        patterns: impl Iterator<Item = &'s Pat>,
        value: &Value,
        constructor: Option<&syn::Path>,
    ) {
        let mut is_after_rest = false;
        for (position, pattern) in patterns.enumerate() {
            is_after_rest |= matches!(pattern, Pat::Rest(_));
            let inner = if is_after_rest {
                Value::UNKNOWN
            } else {
                self.destructured(value, constructor, &position.to_string())
            };
            self.bind(pattern, inner);
        }
    }

    /// The field `name` of a value that a pattern takes apart. The pattern's path may say what its type does not.
    fn destructured(&mut self, value: &Value, constructor: Option<&syn::Path>, name: &str) -> Value {
        let Some(path) = constructor else { return self.field_of(value, name) };
        let context = self.frame.context.clone();
        let named = match self
            .resolver
            .names
            .resolve(context.scope, path, Namespace::Type)
            .map(|prefix| prefix.definition)
        {
            Ok(Definition::Data(id) | Definition::Variant(id, _)) => Some(id),
            _ => None,
        };
        let (id, arguments) = match (value.ty.map(|ty| self.resolver.types[ty].clone()), named) {
            (Some(Type::Data { id, arguments }), _) => (id, arguments),
            (_, Some(id)) => (id, self.inferred_arguments(id)),
            _ => return Value::UNKNOWN,
        };
        let syn::Data::Enum(syntax) = &self.program[id].syntax.data else {
            let ty = self.resolver.types.intern(Type::Data { id, arguments });
            return self.field_of(&Value { ty: Some(ty), content: value.content.clone() }, name);
        };
        let variant = syntax.variants.iter().find(|variant| variant.ident == last_name(path));
        Value::of_type(variant.and_then(|variant| self.field_type(id, &arguments, &variant.fields, name)))
    }

    pub(super) fn inferred_arguments(&mut self, id: DataId) -> Vec<TypeId> {
        vec![self.resolver.inferred(); parameter_names(&self.program[id].syntax.generics).count()]
    }

    pub(super) fn add_variable(&mut self, name: String, is_mutable: bool, mut value: Value) {
        let is_constant = matches!(value.content, Content::Bool(_) | Content::Integer(_));
        match &mut value.content {
            Content::Literal { .. } if self.may_be_typed_by_a_use(&name) => value.content = Content::Unknown,
            Content::Literal { integer, .. } if is_mutable => *integer = None,
            _ if is_constant && is_mutable => value.content = Content::Unknown,
            Content::Diverges | Content::Error => value.content = Content::Unknown,
            _ => {}
        }
        self.frame.variables.push(Variable { name, value, is_mutable, stands_for: None });
    }

    /// In `let n = 5;` the uses decide the type. With one use, apart from casts, it is that use which is followed.
    fn may_be_typed_by_a_use(&mut self, name: &str) -> bool {
        let Some(id) = self.frame.function else { return true };
        let counts = self.mention_counts.entry(id).or_insert_with(|| {
            let mut counts = FxHashMap::default();
            for_each_token(self.program[id].body.iter().map(Group::stream).collect(), |token, next| {
                if let TokenTree::Ident(word) = token
                    && !is_word(next, "as")
                {
                    *counts.entry(name_of(word)).or_default() += 1;
                }
            });
            counts
        });
        counts.get(name).is_some_and(|&count| count > 2)
    }

    /// A declared type is better than an inferred one, and settles a literal's.
    pub(super) fn with_declared_type(&self, value: Value, declared: Option<TypeId>) -> Value {
        let is_integer =
            |ty: TypeId| matches!(self.resolver.types[ty], Type::Primitive(Primitive::Integer(_)));
        let content = match value.content {
            Content::Literal { integer: Some(number), .. } if declared.is_some_and(is_integer) => {
                Content::Integer(number)
            }
            Content::Literal { .. } => Content::Unknown,
            Content::Fields(fields) => {
                let settle = |(name, inner): &(String, Value)| {
                    (name.clone(), self.with_declared_type(inner.clone(), None))
                };
                Content::fields(fields.values.iter().map(settle).collect())
            }
            other => other,
        };
        // `CudaSlice<_>` says less than the initialiser may.
        let is_partial = |ty: TypeId| {
            self.resolver.types[ty].parts().iter().any(|&part| self.resolver.types.is_unknown(part))
        };
        Value { ty: declared.filter(|&ty| !is_partial(ty)).or(value.ty).or(declared), content }
    }

    fn field_type(
        &mut self,
        id: DataId,
        arguments: &[TypeId],
        fields: &syn::Fields,
        name: &str,
    ) -> Option<TypeId> {
        let program = self.program;
        let present = fields.iter().filter(|field| program.config.exists(&field.attrs) != Truth::No);
        let mut named = present.enumerate().filter(|(position, field)| {
            field.ident.as_ref().map_or_else(|| position.to_string(), name_of) == name
        });
        let (Some((_, field)), None) = (named.next(), named.next()) else { return None };
        let context = self.resolver.data_context(id, arguments);
        self.written_type(&field.ty, &context)
    }

    /// The type of a struct's or a tuple's field, and for a struct, where it is kept.
    pub(super) fn declared_field(&mut self, owner: TypeId, name: &str) -> (Option<TypeId>, Option<Place>) {
        match self.resolver.types[owner].clone() {
            Type::Tuple(elements) => {
                let element = name.parse().ok().and_then(|position: usize| elements.get(position).copied());
                (element.and_then(|ty| self.seen_through(ty)), None)
            }
            Type::Data { id, arguments } if let syn::Data::Struct(syntax) = &self.program[id].syntax.data => {
                let ty = self.field_type(id, &arguments, &syntax.fields, name);
                (ty, ty.filter(|&ty| self.holds_handle(ty)).map(|_| Place::Field(id, name.to_owned())))
            }
            _ => (None, None),
        }
    }

    pub(super) fn field_of(&mut self, owner: &Value, name: &str) -> Value {
        let (mut ty, mut place) = owner.ty.map_or((None, None), |owner| self.declared_field(owner, name));
        if ty.is_none()
            && let Some(target) = owner.ty.and_then(|owner| self.deref_target(owner))
        {
            (ty, place) = self.declared_field(target, name);
        }
        if let Content::Fields(fields) = &owner.content
            && let Some(value) =
                fields.get(name).filter(|value| !matches!(value.content, Content::Unknown | Content::Absent))
        {
            return Value { ty: ty.or(value.ty), content: value.content.clone() };
        }
        if let (None, Content::Fields(fields)) = (ty, &owner.content) {
            ty = fields.get(name).and_then(|value| value.ty);
        }
        let content = match place.and_then(|place| self.kept.get(&place)) {
            Some(kept) if !matches!(kept, Content::Absent) => kept.clone(),
            _ if matches!(owner.content, Content::FromCaller) => Content::FromCaller,
            _ => Content::Unknown,
        };
        Value { ty, content }
    }

    pub(super) fn element_of(&mut self, collection: &Value) -> Value {
        let ty = collection.ty.and_then(|ty| match &self.resolver.types[ty] {
            Type::Array { element, .. } | Type::Slice(element) => Some(*element),
            Type::Data { arguments, .. } if self.is_built_in(ty, &["Vec"]) => arguments.first().copied(),
            _ => None,
        });
        let content = match &collection.content {
            // The pairs of a map are not followed, and the rest are not elements.
            _ if self.has_type(collection, &["HashMap", "BTreeMap"]) => Content::Unknown,
            Content::Absent | Content::Literal { .. } | Content::Builder(_) => Content::Unknown,
            other => other.flattened(),
        };
        Value { ty: ty.and_then(|ty| self.seen_through(ty)), content }
    }

    /// Whether a handle may be found within a value of this type.
    pub(super) fn holds_handle(&mut self, ty: TypeId) -> bool {
        self.holds_handle_within(ty, DEEPEST_HANDLE)
    }

    fn holds_handle_within(&mut self, ty: TypeId, levels: usize) -> bool {
        if self.is_built_in(ty, &HANDLE_TYPES) {
            return true;
        }
        if let Some(known) = self.may_hold_handle.get(&(ty, levels)) {
            return *known;
        }
        let mut inner = self.resolver.types[ty].parts();
        if let Type::Data { id, arguments } = self.resolver.types[ty].clone() {
            inner.extend(self.resolver.field_types(id, &arguments));
        }
        let inner: Vec<TypeId> = inner.into_iter().filter_map(|ty| self.seen_through(ty)).collect();
        let holds = levels > 0 && inner.into_iter().any(|inner| self.holds_handle_within(inner, levels - 1));
        self.may_hold_handle.insert((ty, levels), holds);
        holds
    }

    /// The names of the fields, tuple structs and statics that can hold a handle.
    pub(super) fn places_that_keep_handles(&mut self) -> Vec<String> {
        let program = self.program;
        let mut names = Vec::new();
        for (index, data) in
            program.data.iter().enumerate().filter(|(_, data)| !program.is_built_in(data.scope))
        {
            let syn::Data::Struct(syntax) = &data.syntax.data else { continue };
            let arguments = self.inferred_arguments(DataId(index));
            let context = self.resolver.data_context(DataId(index), &arguments);
            for field in &syntax.fields {
                if self.written_type(&field.ty, &context).is_some_and(|ty| self.holds_handle(ty)) {
                    names.push(name_of(field.ident.as_ref().unwrap_or(&data.syntax.ident)));
                }
            }
        }
        for constant in program.constants.iter().filter(|constant| constant.is_static) {
            let context = crate::read::rust::resolver::Context::new(constant.scope);
            if self.written_type(&constant.ty, &context).is_some_and(|ty| self.holds_handle(ty)) {
                names.push(constant.name.clone());
            }
        }
        names
    }

    /// Adds to what a field or a static may hold. What a caller gives is added when that caller is run.
    pub(super) fn keep(&mut self, place: Place, content: &Content) {
        if content.any(&Content::is_from_caller) {
            self.is_wrapper = true;
            return;
        }
        let mut content = content.clone();
        if let Content::Kernel(kernel) = &mut content {
            std::rc::Rc::make_mut(kernel).is_fresh = false;
        }
        let earlier = self.kept.remove(&place).unwrap_or(Content::Absent);
        self.kept.insert(place, earlier.join(content));
    }

    /// Lets the variable, field, static or element that `target` names also be `value`.
    pub(super) fn assign(&mut self, target: &Expr, value: Value) {
        match target {
            Expr::Path(path) => {
                if let Some(variable) = path.path.get_ident().and_then(|name| self.frame.variable(&name_of(name))) {
                    let content = std::mem::replace(&mut variable.value.content, Content::Unknown).join(value.content);
                    variable.value.content = content;
                } else if let Some(found) = self.resolver.value_named(path, &self.frame.context.clone())
                    && let Definition::Constant(id) = found.definition
                {
                    self.keep(Place::Static(id), &value.content);
                }
            }
            Expr::Field(field) => {
                let owner = self.evaluate(&field.base);
                if let Some((_, Some(place))) = owner.ty.map(|ty| self.declared_field(ty, &member_name(&field.member))) {
                    self.keep(place, &value.content);
                }
                self.forget(&field.base);
            }
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            // Such as `lock()`.
            | Expr::MethodCall(syn::ExprMethodCall { receiver: expr, .. }) => {
                self.nested(|interpreter| {
                    interpreter.assign(expr, value);
                    Value::UNKNOWN
                });
            }
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|element| self.assign(element, Value::UNKNOWN)),
            _ => {}
        }
    }

    /// Something that is not followed may have changed the variable that `target` starts with.
    pub(super) fn forget(&mut self, mut target: &Expr) {
        while let Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. }) = target
        {
            target = inner;
        }
        if let Expr::Path(path) = target
            && let Some(variable) = path.path.get_ident().and_then(|name| self.frame.variable(&name_of(name)))
            && variable.is_mutable
            && matches!(
                variable.value.content,
                Content::Text(_) | Content::Fields(_) | Content::Absent | Content::Literal { .. }
            )
            && !variable.value.content.any(&|content| matches!(content, Content::Builder(_)))
        {
            variable.value.content = Content::Unknown;
        }
    }
}

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}
