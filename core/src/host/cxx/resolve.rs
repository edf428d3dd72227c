//! From a type as it is written to the walk's, with the instances of templates and the traits that pick overloads.

use super::Cxx;
use super::index::{AliasId, ClassId, VariableId};
use super::names::Meaning;
use super::terms::Held;
use super::types::{Kind, Library, Ty, last_part};
use crate::host::engine::{Guard, Value};
use crate::model::shape::Class;
use crate::read::cxx::syntax::{
    Enum, Expr, Name, Record, Segment, TemplateArgument, TemplateParameter, Tokens, Type, TypeKind,
    TypeOrExpr,
};

/// How many elements the packs in a pattern have.
pub(super) enum PackSize {
    Known(usize),
    Open(Value),
}

impl<'a> Cxx<'a> {
    pub(super) fn resolve(&mut self, written: &'a Type<'a>) -> Ty {
        let wrap = |walk: &mut Self, inner: &'a Type<'a>, make: &dyn Fn(Ty) -> Kind<'a>| {
            let inner = walk.resolve(inner);
            if inner == Ty::INVALID { inner } else { walk.types.intern(make(walk.types.referent(inner))) }
        };
        let base = match written.kind {
            TypeKind::Pointer(inner) => return wrap(self, inner, &Kind::Pointer),
            TypeKind::LvalueReference(inner) | TypeKind::RvalueReference(inner) => {
                return wrap(self, inner, &Kind::Reference);
            }
            TypeKind::Array { element, length } => {
                let length = length.and_then(|length| self.constant(length));
                return wrap(self, element, &|element| Kind::Array(element, length));
            }
            TypeKind::Function(_) => return Ty::FUNCTION,
            TypeKind::Auto { .. } | TypeKind::DecltypeAuto => return Ty::AUTO,
            TypeKind::Absent => return Ty::VOID,
            TypeKind::Builtin(builtin) => self.types.intern(Kind::Builtin(builtin)),
            TypeKind::Named(name) => self.named_type(name, false),
            TypeKind::Record(record @ Record { members: Some(_), .. }) => {
                match self.index.records.get(&(record as *const _)) {
                    Some(&class) => {
                        let is_nested = self.index[self.index[class].site.scope].class.is_some();
                        let outer = if is_nested { self.frame.env.class } else { None };
                        self.types.intern(Kind::Class { class, arguments: &[], outer })
                    }
                    None => Ty::UNKNOWN,
                }
            }
            TypeKind::Enum(syntax @ Enum { enumerators: Some(_), .. }) => {
                let id = self.index.enumerations.get(&(syntax as *const _)).copied();
                id.map_or(Ty::UNKNOWN, |id| self.types.intern(Kind::Enum(id)))
            }
            TypeKind::Record(Record { name: Some(name), .. })
            | TypeKind::Enum(Enum { name: Some(name), .. }) => self.named_type(name, true),
            TypeKind::Decltype(operand) => self.type_of(operand),
            TypeKind::Typeof(operand) => self.type_of_either(operand),
            _ => Ty::UNKNOWN,
        };
        self.with_doubts(base, written.tokens)
    }

    fn named_type(&mut self, name: &'a Name<'a>, is_tag: bool) -> Ty {
        let meaning = match name.segments {
            [only] if !name.is_global && is_tag => return self.tag_type(only),
            _ => self.meaning(name),
        };
        match meaning {
            Meaning::Type(ty) | Meaning::Dependent(ty) => ty,
            Meaning::Undeclared(qualified) => self.library_type(qualified, name.last()),
            // `struct stat` beside `stat()`, or a field that is named like its type.
            _ => match (name.segments, self.lookups.depth) {
                ([only], _) => self.tag_type(only),
                _ => Ty::UNKNOWN,
            },
        }
    }

    /// `struct S`, which `typedef struct S S` must not find again.
    fn tag_type(&mut self, segment: &'a Segment<'a>) -> Ty {
        match self.unqualified(segment, true) {
            Meaning::Type(ty) if ty != Ty::UNKNOWN => ty,
            _ => self.library_type(segment.identifier().unwrap_or_default(), segment),
        }
    }

    /// The type of an operand that is not evaluated.
    pub(super) fn type_of(&mut self, operand: &'a Expr<'a>) -> Ty {
        let path = self.machine.path();
        self.machine.set_path(Guard::NEVER);
        let ty = self.evaluate(operand).ty;
        self.machine.set_path(path);
        ty
    }

    /// Whether the leading name of something that may be a type or an expression is a type.
    fn is_type(&mut self, written: &'a Type<'a>) -> bool {
        match written.kind {
            TypeKind::Array { element: inner, .. } | TypeKind::Pointer(inner) => self.is_type(inner),
            TypeKind::Function(function) => self.is_type(function.result),
            TypeKind::Named(name) => matches!(
                self.meaning(name),
                Meaning::Type(_) | Meaning::Dependent(_) | Meaning::Undeclared(_)
            ),
            _ => true,
        }
    }

    pub(super) fn type_of_either(&mut self, operand: TypeOrExpr<'a>) -> Ty {
        match operand {
            TypeOrExpr::Either(written, _) if self.is_type(written) => self.resolve(written),
            TypeOrExpr::Type(written) => self.resolve(written),
            TypeOrExpr::Expr(operand) | TypeOrExpr::Either(_, operand) => self.type_of(operand),
        }
    }

    pub(super) fn constant(&mut self, written: &'a Expr<'a>) -> Option<i64> {
        let term = self.evaluate(written);
        i64::try_from(self.load(&term).as_integer()?).ok()
    }

    pub(super) fn template_argument(&mut self, written: TypeOrExpr<'a>) -> Ty {
        let operand = match written {
            TypeOrExpr::Either(written, _) if self.is_type(written) => return self.resolve(written),
            TypeOrExpr::Type(written) => return self.resolve(written),
            TypeOrExpr::Expr(operand) | TypeOrExpr::Either(_, operand) => operand,
        };
        self.constant(operand).map_or(Ty::UNKNOWN, |value| self.types.intern(Kind::Constant(value)))
    }

    pub(super) fn template_arguments(&mut self, written: Option<&'a [TemplateArgument<'a>]>) -> Vec<Ty> {
        let mut arguments = Vec::new();
        for argument in written.unwrap_or_default() {
            if !argument.is_expansion {
                arguments.push(self.template_argument(argument.value));
                continue;
            }
            let tokens = match argument.value {
                TypeOrExpr::Type(written) | TypeOrExpr::Either(written, _) => base_of(written).tokens,
                TypeOrExpr::Expr(operand) => operand.tokens,
            };
            match self.pack_size(tokens) {
                PackSize::Known(size) => {
                    arguments.extend(self.for_pack(size, |walk| walk.template_argument(argument.value)));
                }
                PackSize::Open(_) => arguments.push(Ty::OPEN),
            }
        }
        arguments
    }

    pub(super) fn pack_size(&mut self, pattern: Tokens<'a>) -> PackSize {
        let mut open = None;
        for token in pattern.0.iter().filter(|token| token.is_word()) {
            match self.frame.env.local(token.text()) {
                Some(Meaning::Pack(terms)) => match terms.last().map(|term| &term.held) {
                    Some(Held::Several(why)) => open = Some(why.clone()),
                    _ => return PackSize::Known(terms.len()),
                },
                Some(&Meaning::Type(ty)) if let Kind::Pack(types) = self.types.kind(ty) => {
                    return PackSize::Known(types.len());
                }
                _ => {}
            }
        }
        PackSize::Open(open.unwrap_or_else(|| self.open_value("...")))
    }

    pub(super) fn for_pack<T>(&mut self, size: usize, mut work: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let outer = self.frame.pack_index;
        let mut results = Vec::new();
        for index in 0..size {
            self.frame.pack_index = Some(index);
            results.push(work(self));
        }
        self.frame.pack_index = outer;
        results
    }

    /// One argument for each parameter: a pack takes the rest, and defaults fill in.
    fn fitted(
        &mut self,
        parameters: &'a [TemplateParameter<'a>],
        given: &[Ty],
        mut env: super::names::Env<'a>,
    ) -> &'a [Ty] {
        let mut arguments = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let rest = given.get(position..).unwrap_or_default();
            let argument = match (rest.first(), parameter.default) {
                _ if parameter.is_pack && !rest.contains(&Ty::OPEN) => {
                    self.types.intern(Kind::Pack(self.arena.alloc_slice_copy(rest)))
                }
                (Some(&ty), _) if !parameter.is_pack => ty,
                (None, Some(default)) => self.within(env.clone(), |walk| walk.template_argument(default)),
                _ => Ty::OPEN,
            };
            env.bind_parameters(std::slice::from_ref(parameter), &[argument]);
            arguments.push(argument);
        }
        self.arena.alloc_slice_copy(&arguments)
    }

    /// `classes` are a class, or a template and its specialisations.
    pub(super) fn instance(
        &mut self,
        classes: &[ClassId],
        segment: &'a Segment<'a>,
        outer: Option<Ty>,
    ) -> Ty {
        let primary = classes.iter().copied().find(|&class| self.index[class].pattern().is_none());
        if segment.arguments.is_none() {
            return self.types.intern(Kind::Class {
                class: primary.unwrap_or(classes[0]),
                arguments: &[],
                outer,
            });
        }
        let given = self.template_arguments(segment.arguments);
        let mut best: Option<(usize, Ty)> = None;
        for &class in classes {
            let Some(pattern) = self.index[class].pattern() else { continue };
            let (site, parameters) = (self.index[class].site, self.index[class].parameters);
            let env = self.env_at(site, outer);
            match self.within(env, |walk| walk.match_pattern(parameters, pattern, &given)) {
                // Which specialisation it is cannot be told.
                None if given.contains(&Ty::OPEN) => {}
                None => return Ty::UNKNOWN,
                Some(None) => {}
                Some(Some(arguments)) if best.is_none_or(|(fewest, _)| parameters.len() < fewest) => {
                    best =
                        Some((parameters.len(), self.types.intern(Kind::Class { class, arguments, outer })));
                }
                Some(Some(_)) => {}
            }
        }
        match (best, primary) {
            (Some((_, ty)), _) => ty,
            (None, Some(class)) => {
                let env = self.env_at(self.index[class].site, outer);
                let arguments = self.fitted(self.index[class].parameters, &given, env);
                self.types.intern(Kind::Class { class, arguments, outer })
            }
            (None, None) => Ty::UNKNOWN,
        }
    }

    pub(super) fn alias_type(&mut self, id: AliasId, segment: &'a Segment<'a>, owner: Option<Ty>) -> Ty {
        let (site, written, parameters) = (self.index[id].site, self.index[id].ty, self.index[id].parameters);
        if !parameters.is_empty() {
            let given = self.template_arguments(segment.arguments);
            let mut env = self.env_at(site, owner);
            let arguments = self.fitted(parameters, &given, env.clone());
            env.bind_parameters(parameters, arguments);
            return self.within(env, |walk| walk.resolve(written));
        }
        let key = (self.unit_for(site.origin), id, owner);
        if let Some(&known) = self.lookups.aliases.get(&key) {
            return known;
        }
        self.lookups.aliases.insert(key, Ty::UNKNOWN);
        let env = self.env_at(site, owner);
        let target = self.within(env, |walk| walk.resolve(written));
        let ty =
            if self.types.is_unknown(target) { target } else { self.types.intern(Kind::Alias(id, target)) };
        self.lookups.aliases.insert(key, ty);
        ty
    }

    /// As it is declared, so perhaps a reference or `auto`.
    pub(super) fn variable_type(&mut self, id: VariableId, owner: Option<Ty>) -> Ty {
        let (site, written) = (self.index[id].site, self.index[id].declarator.ty);
        let key = (self.unit_for(site.origin), id, owner);
        if let Some(&known) = self.lookups.variables.get(&key) {
            return known;
        }
        self.lookups.variables.insert(key, Ty::UNKNOWN);
        let env = self.env_at(site, owner);
        let ty = self.within(env, |walk| walk.resolve(written));
        self.lookups.variables.insert(key, ty);
        ty
    }

    /// A type that nothing in sight declares. The traits that end in `_t` and `_v` are worked out.
    pub(super) fn library_type(&mut self, name: &'a str, segment: &'a Segment<'a>) -> Ty {
        let arguments = self.template_arguments(segment.arguments);
        let arguments = &*self.arena.alloc_slice_copy(&arguments);
        for (suffix, member) in [("_t", "type"), ("_v", "value")] {
            if let Some(stem) = name.strip_suffix(suffix)
                && !arguments.is_empty()
            {
                let ty = self.types.intern(Kind::Library(stem, arguments));
                return self.library_member(ty, member);
            }
        }
        self.types.intern(Kind::Library(name, arguments))
    }

    /// `T::member`, for a template of the standard library.
    pub(super) fn library_member(&mut self, ty: Ty, member: &str) -> Ty {
        let Kind::Library(name, arguments) = self.types.kind(ty) else { return Ty::UNKNOWN };
        let first = self.types.argument(ty, 0);
        match (last_part(name), member, self.types.kind(first)) {
            (_, "size_type", _) => Ty::SIZE,
            (_, "value_type" | "element_type", _) => self.element_type(ty),
            (_, "iterator" | "const_iterator", _) => {
                let element = self.element_type(ty);
                self.types.pointer_to(element)
            }
            ("enable_if", _, Kind::Constant(0)) => Ty::INVALID,
            ("enable_if", ..) => arguments.get(1).copied().unwrap_or(Ty::VOID),
            ("conditional", _, Kind::Constant(holds)) => {
                self.types.argument(ty, if holds == 0 { 2 } else { 1 })
            }
            ("decay", ..) => self.types.decayed(self.types.referent(first)),
            ("remove_reference" | "remove_cvref", ..) => self.types.referent(first),
            ("remove_const" | "remove_cv" | "add_const" | "type_identity", ..) => first,
            ("remove_pointer", _, Kind::Pointer(pointee)) => pointee,
            (name, "value", _) => match self.has_trait(name, first, self.types.argument(ty, 1)) {
                Some(holds) => self.types.intern(Kind::Constant(holds.into())),
                None if arguments.contains(&Ty::OPEN) => Ty::OPEN,
                None => Ty::UNKNOWN,
            },
            _ if arguments.contains(&Ty::OPEN) => Ty::OPEN,
            _ => Ty::UNKNOWN,
        }
    }

    /// Of a list, a map or a smart pointer.
    pub(super) fn element_type(&mut self, container: Ty) -> Ty {
        match self.types.library(container) {
            Some(Library::Map) => {
                self.types.intern(Kind::Library("std::pair", self.types.arguments(container)))
            }
            Some(Library::String) => Ty::CHAR,
            _ => self.types.pointee(container).unwrap_or(self.types.argument(container, 0)),
        }
    }

    /// None if the trait is not modelled, or cannot be told.
    fn has_trait(&mut self, name: &str, first: Ty, second: Ty) -> Option<bool> {
        let (kind, scalar) = (self.types.kind(first), self.scalar(first));
        let is_number = scalar.is_some() && !matches!(kind, Kind::Enum(_));
        let is_opaque = self.types.library(first) == Some(Library::Other) && scalar.is_none();
        match name {
            _ if self.types.is_unknown(first) => None,
            "is_same" => self.is_same(first, second),
            "is_base_of" if !self.types.is_unknown(second) => {
                Some(self.ancestry(second).into_iter().any(|base| self.is_same(base, first) == Some(true)))
            }
            "is_arithmetic" => Some(is_number),
            "is_integral" => Some(is_number && !scalar?.is_float()),
            "is_floating_point" => Some(is_number && scalar?.is_float()),
            "is_unsigned" => Some(is_number && scalar?.class == Class::Unsigned),
            "is_enum" => Some(matches!(kind, Kind::Enum(_))),
            "is_array" => Some(matches!(kind, Kind::Array(..))),
            _ if is_opaque => None,
            "is_pointer" => Some(matches!(kind, Kind::Pointer(_))),
            "is_class" => Some(matches!(kind, Kind::Class { .. } | Kind::Library(..)) && scalar.is_none()),
            "is_trivially_copyable" | "is_trivial" | "is_pod" => Some(self.is_plain_data(first)),
            _ => None,
        }
    }

    /// It has no virtual function, and holds no container of the standard library.
    pub(super) fn is_plain_data(&mut self, ty: Ty) -> bool {
        for ancestor in self.ancestry(ty) {
            let Some(class) = self.types.class(ancestor) else {
                return self.types.library(ancestor).is_none_or(|library| library == Library::Other);
            };
            let members = self.index[class].record.tokens.0;
            if members.iter().any(|token| matches!(token.text(), "virtual" | "~" | "override")) {
                return false;
            }
            for field in self.index[class].fields.clone() {
                let field = self.variable_type(field, Some(ancestor));
                if self.types.library(field).is_some_and(|library| library != Library::Other) {
                    return false;
                }
            }
        }
        true
    }
}

/// The type that a declarator is built on.
pub(super) fn base_of<'a>(mut written: &'a Type<'a>) -> &'a Type<'a> {
    while let TypeKind::Pointer(inner)
    | TypeKind::LvalueReference(inner)
    | TypeKind::RvalueReference(inner)
    | TypeKind::Array { element: inner, .. } = written.kind
    {
        written = inner;
    }
    written
}

/// Whether nothing can be changed through a pointer or a reference of this type, or in a variable of it.
pub(super) fn is_read_only(written: &Type<'_>) -> bool {
    match written.kind {
        TypeKind::LvalueReference(inner)
        | TypeKind::Pointer(inner)
        | TypeKind::Array { element: inner, .. } => {
            inner.qualifiers.is_const || (matches!(inner.kind, TypeKind::Array { .. }) && is_read_only(inner))
        }
        _ => written.qualifiers.is_const,
    }
}
