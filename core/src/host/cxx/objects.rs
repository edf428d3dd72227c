//! Objects of class type: how they are made and copied, and their members.

use super::Cxx;
use super::index::{ClassId, VariableId};
use super::names::Meaning;
use super::terms::{Element, Held, Pointee, Term, address};
use super::types::{Kind, Library, Ty};
use crate::host::engine::{Address, Cause, Cell, Guard, Key, Kind as ObjectKind, ObjectId, Tag, Value};
use crate::read::cxx::syntax::{Expr, Initializer, Segment, Tokens, Type};

pub(super) struct Field<'a> {
    pub id: VariableId,
    pub name: &'a str,
    pub ty: Ty,
    /// The class or the base that has it.
    pub owner: Ty,
}

impl<'a> Cxx<'a> {
    /// Its own, after those of its bases.
    pub(super) fn fields_of(&mut self, ty: Ty) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        for owner in self.ancestry(ty).into_iter().rev() {
            let Some(class) = self.types.class(owner) else { continue };
            for id in self.index[class].fields.clone() {
                fields.push(Field {
                    id,
                    name: self.index[id].name,
                    ty: self.variable_type(id, Some(owner)),
                    owner,
                });
            }
        }
        self.machine.spend(fields.len() / 4);
        fields
    }

    pub(super) fn has_constructors(&self, class: ClassId) -> bool {
        self.index[class].constructors.iter().any(|&function| !self.index[function].is_defaulted)
    }

    /// The object that a value is or stands for.
    pub(super) fn as_object(&mut self, value: &Value, ty: Ty) -> Option<ObjectId> {
        let symbol = match *value {
            Value::Object(object) => return Some(object),
            Value::Unknown(symbol) => symbol,
            _ => return None,
        };
        let class = self.types.class(ty).map(|class| self.class_key(class));
        let object = self.machine.object_of(symbol, class);
        if let Kind::Array(element, Some(length)) = self.types.kind(ty)
            && self.types.is_void_pointer(element)
        {
            self.machine.declare(Cell { object, key: Key::Length }, Value::Integer(length.into()));
        }
        Some(object)
    }

    /// The value of a record or a container. One that is a part of another is only now made.
    pub(super) fn object_in(&mut self, term: &Term<'a>) -> Value {
        let value = self.stored(term);
        let Held::Place(Value::Address(Address { cell, .. })) = term.held else { return value };
        if value != Value::Null
            || self.types.pointee(term.ty).is_some_and(|_| !self.types.is_aggregate(term.ty))
        {
            return value;
        }
        // It has been there all along, on every path.
        let path = self.machine.path();
        self.machine.set_path(Guard::ALWAYS);
        let blank = match self.types.class(term.ty) {
            Some(class) if self.has_constructors(class) => self.machine.unknown(Cause::Expression),
            _ => self.blank(term.ty),
        };
        let old = self.machine.read(cell);
        let value =
            self.machine.map(&old, |_, one| if *one == Value::Null { blank.clone() } else { one.clone() });
        self.machine.declare(cell, value);
        self.machine.set_path(path);
        blank
    }

    /// A record or a container to which nothing has been done.
    pub(super) fn blank(&mut self, ty: Ty) -> Value {
        let length = match (self.types.kind(ty), self.types.library(ty)) {
            (_, Some(Library::String | Library::Stream)) => return Value::text(""),
            (_, Some(Library::Map)) => return Value::Object(self.machine.new_object(ObjectKind::Map, None)),
            (Kind::Array(_, length), _) => length,
            (_, Some(Library::List)) => match self.types.kind(self.types.argument(ty, 1)) {
                Kind::Constant(length) => Some(length),
                _ if self.is_named(ty, &["array"]) => None,
                _ => Some(0),
            },
            _ => return Value::Object(self.new_record(ty)),
        };
        let length = length
            .map_or_else(|| self.machine.unknown(Cause::Expression), |length| Value::Integer(length.into()));
        self.list_of_length(length)
    }

    pub(super) fn list_of_length(&mut self, length: Value) -> Value {
        let object = self.machine.new_object(ObjectKind::List, None);
        self.machine.declare(Cell { object, key: Key::Length }, length);
        Value::Object(object)
    }

    /// With the values that its members are declared with.
    pub(super) fn new_record(&mut self, ty: Ty) -> ObjectId {
        let object = self
            .machine
            .new_object(ObjectKind::Record, self.types.class(ty).map(|_| Tag(self.types.bare(ty).0)));
        self.initialize_members(object, ty);
        object
    }

    pub(super) fn initialize_members(&mut self, object: ObjectId, ty: Ty) {
        for field in self.fields_of(ty) {
            let Some(initializer) = self.index[field.id].declarator.initializer else { continue };
            let env = self.env_at(self.index[field.id].site, Some(field.owner));
            let this = self.frame.this.replace(Value::Object(object));
            let value = self.within(env, |walk| walk.initialized(field.ty, initializer));
            self.frame.this = this;
            let key = Key::Field(self.machine.name(field.name));
            self.machine.declare(Cell { object, key }, value);
        }
    }

    pub(super) fn initializer_terms(&mut self, initializer: Initializer<'a>) -> Vec<Term<'a>> {
        match initializer {
            Initializer::Equals(expr) | Initializer::Braced(expr) => vec![self.evaluate(expr)],
            Initializer::Parenthesized(arguments) => self.operands(arguments),
        }
    }

    pub(super) fn initialized(&mut self, ty: Ty, initializer: Initializer<'a>) -> Value {
        let terms = self.initializer_terms(initializer);
        let tokens = terms.first().map(|first| first.written.tokens).unwrap_or_default();
        match (&terms[..], initializer) {
            ([only], _) if self.types.is_reference(ty) => self.field_value(ty, only),
            (_, Initializer::Parenthesized(_)) => self.construct(ty, &terms, tokens),
            _ => self.initial_value(ty, &terms[0]),
        }
    }

    /// `T(operands)`
    pub(super) fn construct(&mut self, ty: Ty, operands: &[Term<'a>], tokens: Tokens<'a>) -> Value {
        let Some(class) = self.types.class(ty) else {
            if let Some(value) =
                self.construct_binding(ty, operands, tokens).or_else(|| self.construct_standard(ty, operands))
            {
                return value;
            }
            return match operands {
                [] if self.scalar(ty).is_some() => Value::Integer(0),
                [] => Value::Null,
                [only] => self.initial_value(ty, only),
                _ => self.call_unseen(&self.spell(ty, false).unwrap_or_default(), None, operands, tokens),
            };
        };
        match operands {
            [only] if self.as_base(only.ty, class).is_some() => return self.copied(only),
            _ if self.has_constructors(class) || self.inherits_constructors(ty) => {}
            [] => return self.blank(ty),
            _ => {
                let elements: Vec<_> =
                    operands.iter().map(|term| Element { designators: &[], term: term.clone() }).collect();
                return self.aggregate(ty, &elements);
            }
        }
        let object = Value::Object(self.new_record(ty));
        let this = self.term(ty, object.clone(), tokens);
        match self.call_constructor(&this, operands, tokens) {
            true => object,
            // It then has what its class's methods are seen to store.
            false => {
                let name = self.machine.name(self.index[class].name);
                let symbol = self.machine.symbol(Cause::Call(name), crate::host::engine::Sort::Any);
                self.made_classes.insert(symbol, ty);
                self.as_object(&Value::Unknown(symbol), ty);
                Value::Unknown(symbol)
            }
        }
    }

    pub(super) fn copied(&mut self, source: &Term<'a>) -> Value {
        match source.held {
            Held::Place(_) => {
                let value = self.stored(source);
                self.copy_of(&value, source.ty)
            }
            _ => self.stored(source),
        }
    }

    fn copy_of(&mut self, value: &Value, ty: Ty) -> Value {
        if !self.types.is_aggregate(ty) || self.is_too_deep() {
            return value.clone();
        }
        let mut alternatives = self.machine.alternatives(value);
        for one in &mut alternatives {
            let Value::Object(original) = one.value else { continue };
            if !matches!(self.machine.kind(original), ObjectKind::Record | ObjectKind::List | ObjectKind::Map)
            {
                continue;
            }
            let object = self.machine.copy(original);
            for field in self
                .fields_of(ty)
                .iter()
                .filter(|field| self.types.is_aggregate(field.ty))
                .collect::<Vec<_>>()
            {
                let cell = Cell { object, key: Key::Field(self.machine.name(field.name)) };
                if let Some(inner) = self.machine.peek(cell).cloned() {
                    let inner = self.copy_of(&inner, field.ty);
                    self.machine.declare(cell, inner);
                }
            }
            one.value = Value::Object(object);
        }
        self.machine.choose(alternatives)
    }

    /// `*pointer = value`, for a class.
    pub(super) fn overwrite_fields(&mut self, target: &Term<'a>, value: &Value) {
        let source = target.with_value(value.clone());
        for field in self.fields_of(target.ty) {
            let [to, from] =
                [target, &source].map(|record| self.field(record, field.name, field.ty, Tokens::default()));
            let value = self.stored(&from);
            self.store(&to, &value);
        }
    }

    pub(super) fn allocate_written(
        &mut self,
        written: &'a Type<'a>,
        initializer: Option<Initializer<'a>>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let ty = self.resolve(written);
        let value = match initializer {
            Some(initializer) => self.initialized(ty, initializer),
            None if self.types.class(ty).is_some() => self.construct(ty, &[], tokens),
            None => Value::Null,
        };
        self.allocated(ty, value, tokens)
    }

    /// A pointer to a value that is put on the heap.
    pub(super) fn allocated(&mut self, ty: Ty, value: Value, tokens: Tokens<'a>) -> Term<'a> {
        if let Kind::Array(..) = self.types.kind(ty) {
            let array = if value == Value::Null { self.blank(ty) } else { value };
            let first = self.load(&self.term(ty, array, tokens));
            let ty = self.types.decayed(ty);
            return self.term(ty, first, tokens);
        }
        let pointer = match self.types.class(ty) {
            Some(class) => {
                if !self.has_constructors(class) {
                    self.note_heap_record(&value);
                }
                value
            }
            None => {
                let pointee =
                    self.pointee_tag(Pointee { ty, written: self.written(tokens), ..Pointee::default() });
                Value::Address(Address { cell: self.temporary(value), pointee })
            }
        };
        let ty = self.types.pointer_to(ty);
        self.term(ty, pointer, tokens)
    }

    pub(super) fn this(&mut self, tokens: Tokens<'a>) -> Term<'a> {
        let ty = self.types.pointer_to(self.frame.env.class.unwrap_or_default());
        match self.frame.this.clone() {
            Some(this) => self.term(ty, this, tokens),
            None => self.unknown_term(ty, Cause::Receiver, tokens),
        }
    }

    pub(super) fn own_object(&mut self, tokens: Tokens<'a>) -> Term<'a> {
        Term { ty: self.frame.env.class.unwrap_or_default(), ..self.this(tokens) }
    }

    /// What stands before `.` or `->`.
    pub(super) fn object_before(&mut self, base: &'a Expr<'a>, is_arrow: bool) -> Term<'a> {
        let term = self.evaluate(base);
        if is_arrow { self.dereference(&term, "->", base.tokens) } else { term }
    }

    /// The part of an object that is a library's class, if it is one or derives from one.
    pub(super) fn as_library(&mut self, object: &Term<'a>) -> Option<Term<'a>> {
        if self.types.library(object.ty).is_some() {
            return Some(object.clone());
        }
        self.types.class(object.ty)?;
        let bases = self.ancestry(object.ty);
        let base = bases
            .into_iter()
            .find(|ty| self.types.library(*ty).is_some_and(|library| library != Library::Other))?;
        Some(self.field(object, "the base", base, object.written.tokens))
    }

    pub(super) fn member_of(
        &mut self,
        object: &Term<'a>,
        member: &'a Segment<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let name = member.identifier().unwrap_or_default();
        let ty = match self.types.library(object.ty) {
            Some(Library::Pair) => self.types.argument(object.ty, usize::from(name == "second")),
            _ if object.ty == Ty::OPEN => Ty::OPEN,
            Some(Library::Other) => self.library_field_type(object.ty, name),
            _ => match self.in_class(object.ty, member, false) {
                Some(Meaning::Variable(id, owner)) if self.index[id].is_field => {
                    return self.declared_field(object, id, owner, tokens);
                }
                Some(Meaning::Variable(id, owner)) => return self.declared_variable(id, owner, tokens),
                _ => Ty::UNKNOWN,
            },
        };
        self.field(object, name, ty, tokens)
    }

    /// Of a number or an array of numbers in a built-in struct, such as `dim3` or `cl_int4`.
    fn library_field_type(&mut self, ty: Ty, name: &str) -> Ty {
        let shape = self.shape_of(ty);
        let Some(member) = shape.members().iter().find(|member| member.name.as_deref() == Some(name)) else {
            return Ty::UNKNOWN;
        };
        let (element, count) = match &member.shape.form {
            crate::model::shape::Form::Array { element, count } => (element, Some(*count as i64)),
            _ => (&member.shape, None),
        };
        let element = self.types.intern(Kind::Library(self.units.interner.word(&element.name).as_str(), &[]));
        if count.is_some() { self.types.intern(Kind::Array(element, count)) } else { element }
    }

    pub(super) fn declared_field(
        &mut self,
        object: &Term<'a>,
        id: VariableId,
        owner: Option<Ty>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let ty = self.variable_type(id, owner);
        let name = self.machine.name(self.index[id].name);
        self.note_declaration(name, self.index[id].declarator.tokens.span().file, ty);
        let mut term = self.field(object, self.index[id].name, ty, tokens);
        term.written.typing =
            super::variables::declared_typing(self.index[id].declarator.ty, self.index[id].is_alone);
        term
    }

    pub(super) fn field(&mut self, object: &Term<'a>, name: &str, ty: Ty, tokens: Tokens<'a>) -> Term<'a> {
        let records = self.object_in(object);
        let key = Key::Field(self.machine.name(name));
        self.move_to(tokens);
        let mut places = self.machine.alternatives(&records);
        for one in &mut places {
            one.value = self
                .as_object(&one.value, object.ty)
                .map_or(Value::Never, |object| address(Cell { object, key }));
        }
        let place = match self.machine.choose(places) {
            Value::Never => self.machine.unknown(Cause::Expression),
            place => place,
        };
        self.place(ty, place, tokens)
    }
}
