//! The value that a variable or a parameter of one type gets from a term of another.

use super::Cxx;
use super::index::Special;
use super::terms::{Element, Held, Pointee, PointerForm, Term};
use super::types::{Kind, Library, Ty};
use crate::host::engine::{Address, Cause, Cell, Key, Kind as ObjectKind, ObjectId, Value};
use crate::model::shape::Class;
use crate::read::cxx::syntax::{Designator, Tokens};

impl<'a> Cxx<'a> {
    /// Its value where a number, a pointer or a handle is needed: a class is converted, if it can be.
    pub(super) fn scalar_value(&mut self, term: &Term<'a>) -> Value {
        match self.converted_by_class(term, None) {
            Some(converted) => self.load(&converted),
            // Without one it is an object, which is neither true nor false.
            None if self.types.class(term.ty).is_some() => {
                let value = self.stored(term);
                self.derived("bool", &[value])
            }
            None => self.load(term),
        }
    }

    /// What `operator T()` gives, for the type that is wanted or else for the first.
    pub(super) fn converted_by_class(&mut self, term: &Term<'a>, wanted: Option<Ty>) -> Option<Term<'a>> {
        self.types.class(term.ty)?;
        let mut chosen = None;
        for owner in self.ancestry(term.ty) {
            let Some(class) = self.types.class(owner) else { continue };
            for function in self.index[class].conversions.clone() {
                let Special::Conversion(written) = self.index[function].role else { continue };
                let env = self.env_at(self.index[function].site, Some(owner));
                let ty = self.within(env, |walk| walk.resolve(written));
                let ty = self.types.referent(ty);
                let fits = wanted.map_or(self.is_handle(ty), |wanted| self.is_same(wanted, ty) == Some(true));
                let may_fit = wanted.is_none_or(|wanted| !self.types.is_aggregate(wanted));
                if fits || (chosen.is_none() && may_fit) {
                    chosen = Some(function);
                }
            }
        }
        let mut converted = self.call_method(term, &[chosen?], &[], &[], term.written.tokens)?;
        converted.written = term.written;
        Some(converted)
    }

    pub(super) fn initial_value(&mut self, ty: Ty, source: &Term<'a>) -> Value {
        let ty = self.types.referent(ty);
        if self.is_too_deep() {
            return Value::Never;
        }
        if let Held::Braces(elements) = &source.held {
            return self.value_of_braces(ty, elements, source.written.tokens);
        }
        if let Some(class) = self.types.class(ty) {
            if self.types.is_unknown(source.ty) || self.as_base(source.ty, class).is_some() {
                return self.copied(source);
            }
            return match self.converted_by_class(source, Some(ty)) {
                Some(converted) => self.copied(&converted),
                None => self.construct(ty, std::slice::from_ref(source), source.written.tokens),
            };
        }
        if self.types.is_unknown(ty) {
            return if self.types.is_aggregate(source.ty) && self.types.pointee(source.ty).is_none() {
                self.copied(source)
            } else {
                self.load(source)
            };
        }
        let source = &self.converted_by_class(source, Some(ty)).unwrap_or_else(|| source.clone());
        match (self.types.kind(ty), self.types.library(ty)) {
            (Kind::Array(element, _), _) => {
                let value = self.copied(source);
                let is_text = self.types.bare(element) == Ty::CHAR && matches!(value, Value::Text(_));
                if is_text { Value::Object(self.machine.new_list(vec![value], None)) } else { value }
            }
            (_, Some(Library::String)) => self.text_value(source),
            (_, Some(Library::List | Library::Map | Library::Pair)) => self.copied(source),
            (Kind::Pointer(pointee), _) => self.pointer_value(pointee, source),
            _ => {
                let value = self.load(source);
                let value = self.as_requested_kernel(ty, value);
                self.number_value(ty, source.ty, value)
            }
        }
    }

    fn number_value(&mut self, ty: Ty, from: Ty, value: Value) -> Value {
        let Some(scalar) = self.scalar(ty) else {
            return if value.is_null() && self.is_handle(ty) { Value::Null } else { self.unerased(&value) };
        };
        if scalar.class == Class::Bool && !matches!(value, Value::Unknown(_)) {
            let value = self.unerased(&value);
            let holds = self.machine.truth(&value);
            return self.machine.boolean(holds);
        }
        if scalar.is_float() && self.scalar(from).is_some_and(|from| !from.is_float()) {
            return self.derived("float", &[value]);
        }
        self.unerased(&value)
    }

    fn pointer_value(&mut self, pointee: Ty, source: &Term<'a>) -> Value {
        let value = self.load(source);
        if value.is_null() {
            return Value::Null;
        }
        if self.types.bare(pointee) != Ty::VOID {
            let value = self.unerased(&value);
            // A call that is given a source is taken to give it back, unless it is seen to give a struct, as a cache does.
            if matches!(value, Value::Text(_))
                && self.types.class(pointee).is_some()
                && source.ty == Ty::UNKNOWN
            {
                let name =
                    self.machine.name(source.written.tokens.0.first().map_or("", |first| first.text()));
                return self.machine.unknown(Cause::Call(name));
            }
            return self.typed_memory(pointee, &value);
        }
        // A pointer that a launch reads through must keep its type, though nothing else is known of it.
        let is_device_address = self.is_named(source.ty, &["CUdeviceptr", "cl_mem"]);
        let is_typed = self.types.pointee(source.ty).is_some_and(|pointee| !self.types.is_unknown(pointee))
            && !self.types.is_void_pointer(source.ty)
            && !self.types.is_textual(source.ty)
            && !self.is_handle(source.ty);
        if !is_device_address && !is_typed {
            return value;
        }
        let pointee =
            self.pointee_tag(Pointee { ty: source.ty, written: source.written, form: PointerForm::Erased });
        let mut alternatives = self.machine.alternatives(&value);
        for one in
            alternatives.iter_mut().filter(|one| matches!(one.value, Value::Unknown(_) | Value::Object(_)))
        {
            one.value = Value::Address(Address { cell: self.temporary(one.value.clone()), pointee });
        }
        self.machine.choose(alternatives)
    }

    fn value_of_braces(&mut self, ty: Ty, elements: &[Element<'a>], tokens: Tokens<'a>) -> Value {
        let terms = || elements.iter().map(|element| element.term.clone()).collect::<Vec<_>>();
        match (self.types.kind(ty), self.types.library(ty)) {
            (Kind::Array(element, length), _) => self.list_of(element, length, elements),
            (_, Some(Library::List)) => {
                let element = self.types.argument(ty, 0);
                match elements {
                    // `std::array` is a struct around an array.
                    [Element { term: Term { held: Held::Braces(inner), .. }, .. }]
                        if self.is_named(ty, &["array"]) =>
                    {
                        self.list_of(element, None, inner)
                    }
                    [only] if self.is_same(only.term.ty, ty) == Some(true) => self.copied(&only.term),
                    [] => self.blank(ty),
                    _ => self.list_of(element, None, elements),
                }
            }
            (_, Some(Library::Map)) => {
                let map = self.machine.new_object(ObjectKind::Map, None);
                elements
                    .iter()
                    .for_each(|element| self.insert_entry(map, ty, std::slice::from_ref(&element.term)));
                Value::Object(map)
            }
            (Kind::Class { class, .. }, _) => {
                let constructors = &self.index[class].constructors;
                let takes_list = |function: &_| {
                    let first =
                        self.index[*function as crate::host::engine::FunctionId].signature.parameters.first();
                    first.is_some_and(|first| first.tokens.0.iter().any(|token| token.is("initializer_list")))
                };
                if constructors.iter().any(takes_list) && !elements.is_empty() {
                    let whole = Term {
                        ty: Ty::UNKNOWN,
                        held: Held::Braces(elements.into()),
                        written: self.written(tokens),
                    };
                    return self.construct(ty, &[whole], tokens);
                }
                let is_copy = matches!(elements, [only] if self.as_base(only.term.ty, class).is_some());
                if is_copy || self.has_constructors(class) {
                    return self.construct(ty, &terms(), tokens);
                }
                self.aggregate(ty, elements)
            }
            (Kind::Unknown | Kind::Open | Kind::Auto, _) => self.list_of(Ty::UNKNOWN, None, elements),
            (_, Some(Library::Other)) if self.scalar(ty).is_none() && !self.is_handle(ty) => {
                self.aggregate(ty, elements)
            }
            _ => self.construct(ty, &terms(), tokens),
        }
    }

    fn list_of(&mut self, element_ty: Ty, length: Option<i64>, elements: &[Element<'a>]) -> Value {
        let list = self.machine.new_object(ObjectKind::List, None);
        let (mut next, mut count) = (0, 0);
        for element in elements {
            if let [Designator::Index(index), ..] = element.designators {
                let index = self.evaluate(index);
                let index = self.load(&index);
                let Some(index) = index.as_integer() else {
                    let value = self.initial_value(element_ty, &element.term);
                    self.machine.store_element(list, &index, value);
                    continue;
                };
                next = index as i64;
            }
            if let Some(why) = self.stands_for_several(element_ty, &element.term) {
                self.machine.set_length(list, why);
                return Value::Object(list);
            }
            let value = self.initial_value(element_ty, &element.term);
            self.machine.declare(Cell { object: list, key: Key::Index(next) }, value);
            next = next.saturating_add(1);
            count = count.max(next);
        }
        self.machine
            .declare(Cell { object: list, key: Key::Length }, Value::Integer(length.unwrap_or(count).into()));
        Value::Object(list)
    }

    /// An open pack does, and among a launch's pointers so may a macro that is not defined.
    fn stands_for_several(&mut self, element_ty: Ty, term: &Term<'a>) -> Option<Value> {
        let is_macro = term
            .written
            .tokens
            .0
            .first()
            .is_some_and(|first| first.is_word() && !first.text().contains(char::is_lowercase));
        match &term.held {
            Held::Several(why) => Some(why.clone()),
            Held::Value(why @ Value::Unknown(_))
                if is_macro && term.ty == Ty::UNKNOWN && self.types.is_void_pointer(element_ty) =>
            {
                Some(why.clone())
            }
            _ => None,
        }
    }

    /// A struct from its members' values. Those of a library's struct are kept by position.
    pub(super) fn aggregate(&mut self, ty: Ty, elements: &[Element<'a>]) -> Value {
        let object = self.new_record(ty);
        let fields = self.fields_of(ty);
        let mut next = 0;
        for element in elements {
            let mut key = Key::Index(next as i64);
            let mut holder: ObjectId = object;
            if let [path @ .., Designator::Field(name)] = element.designators {
                key = Key::Field(self.machine.name(name));
                next = fields
                    .iter()
                    .position(|field| field.name == *name && path.is_empty())
                    .unwrap_or(fields.len());
                for step in path {
                    let Designator::Field(name) = step else { continue };
                    let cell = Cell { object: holder, key: Key::Field(self.machine.name(name)) };
                    let inner = self.object_in(&self.place(
                        Ty::UNKNOWN,
                        super::terms::address(cell),
                        Tokens::default(),
                    ));
                    holder = self.as_object(&inner, Ty::UNKNOWN).unwrap_or(holder);
                }
            }
            let field = fields.get(next);
            let value = match field {
                Some(field) => self.field_value(field.ty, &element.term),
                None if matches!(element.term.held, Held::Braces(_)) && !element.designators.is_empty() => {
                    let Held::Braces(inner) = &element.term.held else { continue };
                    self.aggregate(Ty::UNKNOWN, inner)
                }
                None => self.initial_value(Ty::UNKNOWN, &element.term),
            };
            let key = field.map_or(key, |field| Key::Field(self.machine.name(field.name)));
            // `= {0}` clears the whole, whatever its first member is.
            if elements.len() > 1 || !value.is_null() {
                self.machine.declare(Cell { object: holder, key }, value);
            }
            if matches!(element.term.held, Held::Several(_)) {
                self.machine.leave_open(object, Cause::Expression);
            }
            next += 1;
        }
        Value::Object(object)
    }

    /// A member that is a reference shares the object, and has a copy of anything else.
    pub(super) fn field_value(&mut self, ty: Ty, source: &Term<'a>) -> Value {
        if self.types.is_reference(ty) && self.types.is_aggregate(source.ty) {
            return self.object_in(source);
        }
        self.initial_value(ty, source)
    }
}
