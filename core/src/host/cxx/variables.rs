//! Declarations in bodies, and the variables that live outside them.

use super::Cxx;
use super::index::{Entity, EnumId, VariableId};
use super::names::Meaning;
use super::resolve::is_read_only;
use super::terms::{Held, Term, Written, address};
use super::types::{Kind, Library, Ty};
use crate::base::limits;
use crate::host::engine::{self, Cause, Cell, Key, Kind as ObjectKind, Sort, Value};
use crate::model::launch::TypingKind;
use crate::read::cxx::syntax::{
    Declaration, DeclarationKind, Declarator, Enum, Flags, Initializer, Record, Segment, SegmentKind, Simple,
    Tokens, Type, TypeKind,
};
use crate::read::cxx::token::TokenKind;

/// By the variable and the instance of its class. None if its initial value tells nothing.
pub(super) type Globals = rustc_hash::FxHashMap<(VariableId, Option<Ty>), Option<(Value, Ty)>>;

/// The words of a declaration's type, where replacing them changes that variable alone.
pub(super) fn declared_typing<'a>(ty: &'a Type<'a>, is_alone: bool) -> Option<(Tokens<'a>, TypingKind)> {
    let ty = if let TypeKind::LvalueReference(inner) = ty.kind { inner } else { ty };
    let mut tokens = ty.tokens.0;
    let is_other = |text| {
        matches!(text, "const" | "static" | "constexpr" | "volatile" | "mutable" | "extern" | "register")
    };
    while let [first, rest @ ..] = tokens
        && is_other(first.text())
    {
        tokens = rest;
    }
    while let [rest @ .., last] = tokens
        && is_other(last.text())
    {
        tokens = rest;
    }
    (is_alone && matches!(ty.kind, TypeKind::Builtin(_) | TypeKind::Named(_)))
        .then_some((Tokens(tokens), TypingKind::Declaration))
}

impl<'a> Cxx<'a> {
    /// A new variable of the function at hand.
    pub(super) fn new_variable(&mut self, ty: Ty, value: Value, written: Written<'a>) -> Term<'a> {
        let cell = match self.frame.variables {
            Some(object) => {
                self.frame.variable_count += 1;
                let cell = Cell { object, key: Key::Variable(self.frame.variable_count) };
                self.machine.declare(cell, value);
                cell
            }
            None => self.temporary(value),
        };
        Term { ty: self.types.referent(ty), held: Held::Place(address(cell)), written }
    }

    pub(super) fn declare(&mut self, declaration: &'a Declaration<'a>) {
        self.declare_for_value(declaration);
    }

    /// Gives the last variable that it declares.
    pub(super) fn declare_for_value(&mut self, declaration: &'a Declaration<'a>) -> Term<'a> {
        self.move_to(declaration.tokens);
        match declaration.kind {
            DeclarationKind::Simple(simple) => return self.declare_simple(simple),
            DeclarationKind::Alias { name, ty, .. } => {
                let ty = self.resolve(ty);
                self.frame.env.bind(name.text(), Meaning::Type(ty));
            }
            DeclarationKind::Using(names) => {
                for using in names {
                    let meaning = self.meaning(using.name);
                    self.frame.env.bind(using.name.last().identifier().unwrap_or_default(), meaning);
                }
            }
            DeclarationKind::NamespaceAlias { name, target } => {
                let meaning = self.meaning(target);
                self.frame.env.bind(name.text(), meaning);
            }
            DeclarationKind::UsingNamespace(name) => {
                let meaning = self.meaning(name);
                self.frame.env.bind_directive(meaning);
            }
            DeclarationKind::Bindings { initializer: Some(initializer), .. } => {
                let whole = self.initializer_terms(initializer).pop().unwrap_or_default();
                self.declare_as(declaration, whole);
            }
            DeclarationKind::Error(error) => self.pass_over(error),
            _ => {}
        }
        Term::default()
    }

    /// Declares the variable of a range `for`, or the names of a structured binding.
    pub(super) fn declare_as(&mut self, declaration: &'a Declaration<'a>, source: Term<'a>) {
        match declaration.kind {
            DeclarationKind::Simple(simple @ Simple { declarators: [declarator], .. }) => {
                let ty = self.resolve(declarator.ty);
                let variable = self.variable_from(ty, &source);
                self.bind_variable(simple, declarator, variable);
            }
            DeclarationKind::Bindings { names, .. } => {
                let fields = self.fields_of(source.ty);
                for (position, name) in names.iter().enumerate() {
                    let tokens = Tokens(std::slice::from_ref(*name));
                    let part = match fields.get(position) {
                        Some(field) => self.field(&source, field.name, field.ty, tokens),
                        None => self.tuple_element(&source, position, tokens),
                    };
                    self.frame.env.bind(name.text(), Meaning::Term(part));
                }
            }
            _ => {}
        }
    }

    fn declare_simple(&mut self, simple: &'a Simple<'a>) -> Term<'a> {
        self.define_local_type(simple);
        let mut last = Term::default();
        for declarator in simple.declarators {
            let Some(name) = declarator.name.and_then(|name| name.as_identifier()) else { continue };
            let ty = self.resolve(declarator.ty);
            if simple.specifiers.flags.is_typedef {
                self.frame.env.bind(name, Meaning::Type(ty));
            } else if simple.specifiers.flags.is_extern {
                let name = self.machine.name(name);
                let place = address(self.machine.global(name));
                last = self.bind_variable(simple, declarator, self.place(ty, place, declarator.tokens));
            } else if !matches!(declarator.ty.kind, TypeKind::Function(_)) {
                let variable = self.local_variable(ty, simple.specifiers.flags, declarator);
                last = self.bind_variable(simple, declarator, variable);
            }
        }
        last
    }

    fn bind_variable(
        &mut self,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        mut variable: Term<'a>,
    ) -> Term<'a> {
        if !matches!(super::resolve::base_of(declarator.ty).kind, TypeKind::Auto { .. }) {
            variable.written.typing = declared_typing(declarator.ty, simple.declarators.len() == 1);
        }
        variable.written.is_constant =
            declarator.ty.qualifiers.is_const || simple.specifiers.flags.is_constexpr;
        if let Some(name) = declarator.name.and_then(|name| name.as_identifier()) {
            self.frame.env.bind(name, Meaning::Term(variable.clone()));
        }
        variable
    }

    fn local_variable(&mut self, ty: Ty, flags: Flags, declarator: &'a Declarator<'a>) -> Term<'a> {
        let tokens = declarator.tokens;
        let is_number = self.scalar(ty).is_some();
        // An earlier call may have changed it. A handle is null in the first call, which is the one that makes it.
        let is_kept_number =
            flags.is_static && is_number && !flags.is_constexpr && !is_read_only(declarator.ty);
        let value = match declarator.initializer {
            _ if is_kept_number => self.machine.unknown(Cause::Expression),
            Some(Initializer::Equals(expr) | Initializer::Braced(expr)) => {
                // `T *p = malloc(sizeof *p)` names the variable before it has a value.
                if let (Some(name), Kind::Pointer(_)) =
                    (declarator.name.and_then(|name| name.as_identifier()), self.types.kind(ty))
                {
                    self.frame.env.bind(name, Meaning::Term(self.term(ty, Value::Null, tokens)));
                }
                let source = self.evaluate(expr);
                return self.variable_from(ty, &source);
            }
            Some(Initializer::Parenthesized(arguments)) => {
                let operands = self.operands(arguments);
                match &operands[..] {
                    [only] if self.types.is_reference(ty) || ty == Ty::AUTO => {
                        return self.variable_from(ty, only);
                    }
                    _ => self.construct(ty, &operands, tokens),
                }
            }
            None if self.types.class(ty).is_some() => self.construct(ty, &[], tokens),
            None if self.types.is_aggregate(ty)
                || self.types.is_textual(ty) && self.types.pointee(ty).is_none() =>
            {
                self.blank(ty)
            }
            None if self.types.is_unknown(ty) || self.is_named(ty, &["CUdeviceptr", "cl_mem"]) => {
                self.machine.unknown(Cause::Expression)
            }
            None => Value::Null,
        };
        self.new_variable(ty, value, self.written(tokens))
    }

    /// `declared` with what `auto` stands for.
    pub(super) fn deduced(&mut self, declared: Ty, source: Ty) -> Ty {
        match self.types.kind(declared) {
            Kind::Auto => self.types.decayed(source),
            Kind::Pointer(inner) if self.types.bare(inner) == Ty::AUTO => self.types.decayed(source),
            Kind::Reference(inner) if self.types.bare(inner) == Ty::AUTO => {
                self.types.intern(Kind::Reference(source))
            }
            _ => declared,
        }
    }

    /// A variable or a parameter of this type that is initialised with `source`.
    pub(super) fn variable_from(&mut self, declared: Ty, source: &Term<'a>) -> Term<'a> {
        let mut ty = self.deduced(declared, source.ty);
        let written = self.written(source.written.tokens);
        if self.types.is_reference(ty) && !matches!(source.held, Held::Braces(_)) {
            let referent = self.types.referent(ty);
            let is_base =
                self.types.class(referent).is_some_and(|class| self.as_base(source.ty, class).is_some());
            if is_base || self.is_same(referent, source.ty) != Some(false) {
                let written = Written {
                    typing: source.written.typing,
                    is_element: source.written.is_element,
                    ..written
                };
                return Term { ty: referent, held: Held::Place(self.place_of(source)), written };
            }
        }
        let value = self.initial_value(ty, source);
        match (self.types.kind(ty), &value) {
            (Kind::Array(element, None), &Value::Object(list)) if matches!(source.held, Held::Braces(_)) => {
                let length =
                    self.machine.length(list).as_integer().and_then(|length| i64::try_from(length).ok());
                ty = self.types.intern(Kind::Array(element, length));
            }
            // `std::vector args{&a, &b}`
            (Kind::Library(name, []), _)
                if let Held::Braces(elements) = &source.held
                    && self.types.library(ty) == Some(Library::List) =>
            {
                let first = elements.first().map_or(Ty::UNKNOWN, |first| self.types.decayed(first.term.ty));
                ty = self.types.intern(Kind::Library(name, self.arena.alloc_slice_copy(&[first])));
            }
            _ => {}
        }
        self.new_variable(ty, value, written)
    }

    fn define_local_type(&mut self, simple: &'a Simple<'a>) {
        let ty = simple.specifiers.ty;
        let (tag, tokens, enumerators) = match ty.kind {
            TypeKind::Record(Record { name, members: Some(_), tokens, .. }) => (name, *tokens, &[][..]),
            TypeKind::Enum(Enum { name, enumerators: Some(enumerators), tokens, .. }) => {
                (name, *tokens, *enumerators)
            }
            _ => return,
        };
        let text = self.standalone_text(tokens);
        let key = (std::ptr::from_ref(ty).cast(), text.clone());
        let scope = match self.lookups.local_classes.get(&key) {
            Some(&(scope, class)) => {
                if let (TypeKind::Record(record), Some(class)) = (ty.kind, class) {
                    self.index.records.insert(record, class);
                }
                scope
            }
            None => {
                let scope = self.index.add_local(self.frame.env.site, ty, None);
                let class = if let TypeKind::Record(record) = ty.kind {
                    self.index.records.get(&(record as *const _)).copied()
                } else {
                    None
                };
                if let Some(class) = class {
                    self.lookups.local_envs.insert(class, self.frame.env.clone());
                    self.shapes.local_texts.insert(class, text);
                }
                self.lookups.local_classes.insert(key, (scope, class));
                scope
            }
        };
        let names = tag
            .and_then(|name| name.as_identifier())
            .into_iter()
            .chain(enumerators.iter().map(|one| one.name.text()));
        for name in names {
            let entities: Vec<Entity<'a>> =
                self.index.declared(self.index[self.frame.env.site.origin], scope, name);
            let segment = self.arena.alloc(Segment { kind: SegmentKind::Identifier(name), arguments: None });
            if let Some(meaning) = self.pick(&entities, segment, None, false) {
                self.frame.env.bind(name, meaning);
            }
        }
    }

    /// Works out code that stands outside any function.
    fn apart<T: Default>(
        &mut self,
        env: super::names::Env<'a>,
        tokens: Tokens<'a>,
        work: impl FnOnce(&mut Self) -> (Value, T),
    ) -> (Value, T) {
        let outer = std::mem::replace(&mut self.frame, super::Frame { env, ..super::Frame::default() });
        let mut more = T::default();
        let value = engine::initially(self, self.locate(tokens), |walk| {
            let value;
            (value, more) = work(walk);
            value
        });
        self.frame = outer;
        (value, more)
    }

    pub(super) fn enumerator(&mut self, id: EnumId, position: usize) -> Value {
        let syntax = self.index[id].syntax;
        let enumerators = syntax.enumerators.unwrap_or_default();
        if let std::collections::hash_map::Entry::Vacant(values) = self.lookups.enumerators.entry(id) {
            values.insert(Vec::new());
            let mut env = self.env_at(self.index[id].site, None);
            let mut next = Some(0);
            for (position, enumerator) in enumerators.iter().enumerate() {
                if let Some(written) = enumerator.value {
                    next = self
                        .apart(env.clone(), written.tokens, |walk| (Value::Null, walk.constant(written)))
                        .1;
                }
                self.lookups.enumerators.entry(id).or_default().push(next);
                next = next.and_then(|value| value.checked_add(1));
                if syntax.is_scoped {
                    env.bind(enumerator.name.text(), Meaning::Enumerator(id, position));
                }
            }
        }
        match self.lookups.enumerators[&id].get(position).copied().flatten() {
            Some(value) => Value::Integer(value.into()),
            None => self.machine.derive(enumerators[position].name.text(), &[], None, Sort::Any),
        }
    }

    /// A field of `this`, a global or a static member.
    pub(super) fn declared_variable(
        &mut self,
        id: VariableId,
        owner: Option<Ty>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        if self.index[id].is_field {
            let this = self.own_object(tokens);
            return self.declared_field(&this, id, owner, tokens);
        }
        let mut ty = self.variable_type(id, owner);
        let variable = &self.index[id];
        let (declarator, file) = (variable.declarator, variable.declarator.tokens.span().file);
        let is_constant = variable.flags.is_constexpr
            || declarator.ty.qualifiers.is_const
            || (matches!(declarator.ty.kind, TypeKind::Array { .. }) && is_read_only(declarator.ty));
        let typing = declared_typing(declarator.ty, variable.is_alone);
        let name = match (variable.flags.is_static, self.types.class(ty)) {
            (true, _) => self.machine.private_name(variable.name, self.units.file_name(file)),
            // Each program of a project may have a global of one name, with a struct of its own.
            (false, Some(class)) => {
                let defining = self.index[class].record.tokens.span().file;
                self.machine.private_name(variable.name, self.units.file_name(defining))
            }
            (false, None) => self.machine.name(variable.name),
        };
        self.note_declaration(name, file, ty);
        self.move_to(tokens);
        let place = match self.initial_place(id, owner, is_constant) {
            Some((place, defined_ty)) => {
                ty = defined_ty;
                if !is_constant && self.types.is_textual(ty) {
                    self.machine.want_stores_in(name);
                }
                place
            }
            None => address(self.machine.global(name)),
        };
        let mut term =
            self.place(if self.types.bare(ty) == Ty::AUTO { Ty::UNKNOWN } else { ty }, place, tokens);
        (term.written.typing, term.written.is_constant) = (typing, is_constant);
        term
    }

    /// Where a global is kept whose initial value counts, and its type as it is defined.
    fn initial_place(&mut self, id: VariableId, owner: Option<Ty>, is_constant: bool) -> Option<(Value, Ty)> {
        let key = (id, owner);
        if let Some(known) = self.globals.get(&key) {
            return known.clone();
        }
        self.globals.insert(key, None);
        let declared = self.variable_type(id, owner);
        if !is_constant
            && !self.types.is_textual(declared)
            && !self.types.is_aggregate(declared)
            && declared != Ty::AUTO
        {
            return None;
        }
        let definition = self.definition_of_variable(id)?;
        let declarator = self.index[definition].declarator;
        let initializer = declarator.initializer?;
        let tokens = match initializer {
            Initializer::Equals(expr) | Initializer::Braced(expr) => expr.tokens,
            Initializer::Parenthesized(list) => list.first()?.tokens,
        };
        // Any function may change a variable, so only the names and the addresses in it are worth having.
        if !is_constant && !tokens.0.iter().any(|token| token.kind() == TokenKind::String || token.is("&")) {
            return None;
        }
        let ty = self.variable_type(definition, owner);
        let env = self.env_at(self.index[definition].site, owner);
        let (place, ty) = self.apart(env, tokens, |walk| {
            let variable = walk.local_variable(ty, Flags::default(), declarator);
            let value = walk.stored(&variable);
            if !is_constant {
                walk.forget_numbers(&value, limits::FIELD_PATH);
            }
            let object = walk.machine.new_object(ObjectKind::Record, None);
            let cell = Cell { object, key: Key::Field(walk.machine.name(walk.index[id].name)) };
            walk.machine.declare(cell, value);
            (address(cell), variable.ty)
        });
        self.globals.insert(key, Some((place.clone(), ty)));
        Some((place, ty))
    }

    /// Makes unknown the numbers in a record or a list, and in those within it.
    pub(super) fn forget_numbers(&mut self, value: &Value, depth: usize) {
        for one in value.possibilities() {
            let (Value::Object(object), 1..) = (one, depth) else { continue };
            if !matches!(self.machine.kind(*object), ObjectKind::Record | ObjectKind::List) {
                continue;
            }
            let is_table = self.machine.kind(*object) == ObjectKind::List;
            for key in self.machine.keys(*object).into_iter().filter(|key| *key != Key::Length) {
                let cell = Cell { object: *object, key };
                let held = self.machine.read(cell);
                // The null that ends a table is its length.
                if held.possibilities().all(|one| one.as_integer().is_some()) && !(is_table && held.is_null())
                {
                    let unknown = self.machine.unknown(Cause::Expression);
                    self.machine.write(cell, unknown);
                }
                self.forget_numbers(&held, depth - 1);
            }
        }
    }
}
