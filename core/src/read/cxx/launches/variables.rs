//! Declarations, and the places that names, fields and subscripts stand for.

use std::sync::Arc;

use super::outline::{self, Field, plain_name};
use super::state::State;
use super::tracer::{Binding, Tracer, Variable};
use super::values::{Aggregate, Key, Owner, Place, Slot, Value};
use crate::model::shape::{Form, Shape};
use crate::read::cxx::syntax::{
    Declaration, DeclarationKind, Declarator, Expr, ExprKind, Initializer, Name, Type, TypeKind,
    UnaryOperator,
};

pub(super) fn is_reference(ty: &Type<'_>) -> bool {
    matches!(ty.kind, TypeKind::LvalueReference(_) | TypeKind::RvalueReference(_))
}

fn is_array(ty: &Type<'_>) -> bool {
    matches!(ty.kind, TypeKind::Array { .. })
}

/// Without parentheses and casts, and without `std::move` and the like.
pub(super) fn stripped<'a>(mut value: &'a Expr<'a>) -> &'a Expr<'a> {
    loop {
        value = match value.kind {
            ExprKind::Cast { operand, .. } => operand,
            _ if !std::ptr::eq(forwarded(value), value) => forwarded(value),
            _ => return value,
        };
    }
}

/// The same, but casts stay: it has the type that `value` has.
pub(super) fn forwarded<'a>(mut value: &'a Expr<'a>) -> &'a Expr<'a> {
    loop {
        value = match value.kind {
            ExprKind::Paren(inner) => inner,
            ExprKind::Call { callee: Expr { kind: ExprKind::Name(name), .. }, arguments: [only] }
                if matches!(name.last().identifier(), Some("move" | "forward" | "as_const")) =>
            {
                only
            }
            _ => return value,
        };
    }
}

/// `value`, with the items of each braced struct in it under their fields' names.
fn with_field_names(value: &Value, shape: &Shape) -> Value {
    let Value::Aggregate(aggregate) = value else { return value.clone() };
    // A container's items are not its fields.
    if shape.name.contains('<') {
        return value.clone();
    }
    let mut named = Aggregate::clone(aggregate);
    for (key, item) in &mut named.items {
        match (&shape.form, &*key) {
            (Form::Array { element, .. }, _) => *item = with_field_names(item, element),
            (Form::Record { members, .. }, &Key::Index(position)) => {
                let Some(member) = usize::try_from(position).ok().and_then(|position| members.get(position))
                else {
                    continue;
                };
                *item = with_field_names(item, &member.shape);
                *key = member.name.as_deref().map_or(Key::Any, |name| Key::Name(name.into()));
            }
            _ => {}
        }
    }
    named.into_value()
}

impl Variable {
    pub(super) fn at(place: Place) -> Self {
        Self { place, is_array: false, is_constant: false, deduced: None }
    }
}

impl<'a> Tracer<'_, 'a> {
    /// Notes what each global that can change starts as.
    pub(super) fn initialize_globals(&mut self) {
        self.trace.state = Some(State::default());
        let globals = self.units[0].outline.globals.values().flatten();
        let mut changing: Vec<_> = globals
            .filter(|global| !global.is_constant && global.declarator.initializer.is_some())
            .map(|global| (global.declarator, global.surroundings.clone()))
            .collect();
        changing.sort_by_key(|(declarator, _)| declarator.tokens.0.as_ptr());
        for (declarator, surroundings) in changing {
            let frame = self.frame_in(0, &surroundings);
            self.in_frame(frame, |tracer| {
                let place = tracer.global_place(plain_name(declarator.name).unwrap_or_default());
                tracer.initialize(&place, declarator.ty, declarator.initializer);
            });
        }
    }

    /// Gives the value of the last variable that it declares.
    pub(super) fn declare(&mut self, declaration: &'a Declaration<'a>) -> Value {
        let env = self.frame.env;
        self.unit().sema.declare_in_body(declaration, env);
        let mut last = Value::Unknown;
        match declaration.kind {
            DeclarationKind::Simple(simple) => {
                self.unit().outline.add_class(simple);
                let flags = simple.specifiers.flags;
                for declarator in simple.declarators {
                    if !flags.is_typedef
                        && !flags.is_extern
                        && !matches!(declarator.ty.kind, TypeKind::Function(_))
                    {
                        last = self.declare_variable(declarator, flags.is_static, flags.is_constexpr);
                    }
                }
            }
            DeclarationKind::Bindings { names, initializer, .. } => {
                let whole = match initializer {
                    Some(Initializer::Equals(value)) => self.place(value),
                    _ => Place::NOWHERE,
                };
                self.bind_parts(names.iter().map(|name| name.text()), &whole);
            }
            _ => {}
        }
        last
    }

    fn bind_parts(&mut self, names: impl Iterator<Item = &'a str>, whole: &Place) {
        for (index, name) in (0..).zip(names) {
            let place = Place { slot: None, ..whole.clone() }.element(Key::Index(index));
            self.frame.bindings.add(name, Binding::Variable(Variable::at(place)));
        }
    }

    /// Declares the variable of a range `for`.
    pub(super) fn declare_element(&mut self, declaration: &'a Declaration<'a>, element: Place) {
        let env = self.frame.env;
        self.unit().sema.declare_in_body(declaration, env);
        match declaration.kind {
            DeclarationKind::Simple(simple) => {
                for declarator in simple.declarators {
                    let place = if is_reference(declarator.ty) {
                        element.clone()
                    } else {
                        self.new_variable(self.read(&element))
                    };
                    self.frame.bindings.add(
                        plain_name(declarator.name).unwrap_or_default(),
                        Binding::Variable(Variable::at(place)),
                    );
                }
            }
            DeclarationKind::Bindings { names, .. } => {
                self.bind_parts(names.iter().map(|name| name.text()), &element)
            }
            _ => {}
        }
    }

    fn declare_variable(
        &mut self,
        declarator: &'a Declarator<'a>,
        is_static: bool,
        is_constexpr: bool,
    ) -> Value {
        let name = plain_name(declarator.name).unwrap_or_default();
        let is_constant = is_constexpr || outline::is_constant(declarator);
        let mut variable =
            Variable { is_array: is_array(declarator.ty), is_constant, ..Variable::at(Place::NOWHERE) };
        match declarator.initializer {
            Some(Initializer::Equals(value)) if is_reference(declarator.ty) => {
                variable.place = self.place(value)
            }
            initializer if is_static && !is_constant => {
                let location = self.locate(declarator.tokens);
                let owner = Owner::Private(format!("{}:{}", location.file, location.start).into());
                variable.place = self.place_of_slot(Slot::new(owner, name));
                self.initialize(&variable.place, declarator.ty, initializer);
                // An earlier call may have changed it since. A list of arguments is filled anew for each launch.
                if !variable.is_array {
                    self.forget(&variable.place);
                }
            }
            initializer => {
                variable.place = self.new_variable(Value::Uninitialized);
                self.initialize(&variable.place, declarator.ty, initializer);
            }
        }
        let value = self.read(&variable.place);
        self.frame.bindings.add(name, Binding::Variable(variable));
        value
    }

    pub(super) fn initialize(
        &mut self,
        place: &Place,
        ty: &'a Type<'a>,
        initializer: Option<Initializer<'a>>,
    ) {
        let value = match initializer {
            Some(Initializer::Equals(Expr { kind: ExprKind::Braced(items), tokens }))
            | Some(Initializer::Braced(Expr { kind: ExprKind::Braced(items), tokens })) => {
                self.construct(ty, items, true, *tokens)
            }
            Some(Initializer::Equals(value) | Initializer::Braced(value)) => self.evaluate(value),
            Some(Initializer::Parenthesized(arguments)) => self.construct(ty, arguments, false, ty.tokens),
            None => self.construct(ty, &[], false, ty.tokens),
        };
        let shape = if matches!(value, Value::Aggregate(_)) { self.shape_of_type(ty) } else { None };
        self.write(place, shape.map_or(value.clone(), |shape| with_field_names(&value, &shape)));
    }

    pub(super) fn local(&self, value: &'a Expr<'a>) -> Option<&Variable> {
        let ExprKind::Name(name) = forwarded(value).kind else { return None };
        match self.frame.bindings.find(name.as_identifier()?)? {
            Binding::Variable(variable) => Some(variable),
            Binding::Pack(elements) => elements.get(self.frame.pack_index?),
            Binding::Type(_) => None,
        }
    }

    fn global_place(&mut self, name: &str) -> Place {
        let unit = &self.units[self.frame.unit];
        let is_static =
            unit.outline.globals.get(name).is_some_and(|all| all.iter().any(|global| global.is_static));
        let owner = if is_static { Owner::Private(unit.name()) } else { Owner::Program };
        let is_undeclared = !unit.outline.globals.contains_key(name);
        self.place_of_slot(Slot { is_undeclared, ..Slot::new(owner, name) })
    }

    /// The initialiser of a global that never changes.
    fn constant_global(&mut self, name: &'a str) -> Option<Value> {
        let unit = self.frame.unit;
        if let Some(known) = self.constants.get(&(unit, name)) {
            return Some(known.clone());
        }
        let [global] = &self.units[unit].outline.globals.get(name)?[..] else { return None };
        let declarator = global.declarator;
        if !global.is_constant || declarator.initializer.is_none() {
            return None;
        }
        self.constants.insert((unit, name), Value::Unknown);
        let frame = self.frame_in(unit, &global.surroundings.clone());
        let outer_state = self.trace.state.replace(State::default());
        let value = self.in_frame(frame, |tracer| tracer.declare_variable(declarator, false, true));
        self.trace.state = outer_state;
        self.constants.insert((unit, name), value.clone());
        Some(value)
    }

    pub(super) fn own_field(&self, name: &str) -> Option<Field<'a>> {
        self.units[self.frame.unit].outline.field(self.frame.class?, name)
    }

    fn place_of_name(&mut self, name: &'a Name<'a>) -> Place {
        let Some(word) = name.last().identifier() else { return Place::NOWHERE };
        if let Some(field) = self.own_field(word) {
            return self.field_of(self.frame.this.clone(), word, Some(field));
        }
        match self.constant_global(word) {
            Some(value) => self.new_variable(value),
            None => self.global_place(word),
        }
    }

    pub(super) fn is_array(&self, value: &'a Expr<'a>) -> bool {
        if let Some(variable) = self.local(value) {
            return variable.is_array;
        }
        let ExprKind::Name(name) = value.kind else { return false };
        let Some(word) = name.last().identifier() else { return false };
        let global = || Some(self.units[self.frame.unit].outline.globals.get(word)?.first()?.declarator);
        self.own_field(word)
            .map(|field| field.declarator)
            .or_else(global)
            .is_some_and(|declarator| is_array(declarator.ty))
    }

    /// Where the value of an expression is. One that is no lvalue gets a variable of its own.
    pub(super) fn place(&mut self, value: &'a Expr<'a>) -> Place {
        self.nested(|tracer| tracer.find_place(forwarded(value))).unwrap_or(Place::NOWHERE)
    }

    fn find_place(&mut self, value: &'a Expr<'a>) -> Place {
        if let Some(variable) = self.local(value) {
            return variable.place.clone();
        }
        match value.kind {
            ExprKind::Name(name) => self.place_of_name(name),
            ExprKind::Unary { operator: UnaryOperator::Dereference, operand } => self.pointee(operand),
            ExprKind::Member { base, is_arrow, member } => {
                let Some(name) = member.last().identifier() else { return Place::NOWHERE };
                let object = if is_arrow { self.pointee(base) } else { self.place(base) };
                let field = self.class_of(base).and_then(|class| self.unit().outline.field(class, name));
                self.field_of(object, name, field)
            }
            ExprKind::Index { base, index } => {
                let array = self.place(base);
                let key = self.evaluate(index).as_key();
                self.element_of(array, key)
            }
            _ => {
                self.trace.referred = None;
                let result = self.evaluate(value);
                let referred =
                    self.trace.referred.take().filter(|_| matches!(value.kind, ExprKind::Call { .. }));
                referred.unwrap_or_else(|| self.new_variable(result))
            }
        }
    }

    pub(super) fn element_of(&mut self, array: Place, key: Key) -> Place {
        match self.read(&array) {
            Value::Address(pointer) => {
                pointer.place.clone().map_or(Place::NOWHERE, |first| first.offset(&key))
            }
            Value::Stored(slot) => Place { slot: Some(slot), ..array }.element(key),
            Value::Parameter => self.new_variable(Value::Parameter),
            _ => array.element(key),
        }
    }

    pub(super) fn pointee(&mut self, pointer: &'a Expr<'a>) -> Place {
        if matches!(pointer.kind, ExprKind::This) {
            return self.frame.this.clone();
        }
        let place = self.place(stripped(pointer));
        match self.read(&place) {
            Value::Address(pointer) => pointer.place.clone().unwrap_or(Place::NOWHERE),
            Value::Stored(slot) => Place { slot: Some(slot), ..place },
            // It may point at any of them, so none is known afterwards.
            Value::AnyOf(all) if all.iter().any(|value| matches!(value, Value::Address(_))) => {
                let pointees = self.pointees(&Value::AnyOf(all));
                self.new_variable(pointees)
            }
            _ => place,
        }
    }

    /// What each pointer points at. Any other value stands for itself.
    pub(super) fn pointees(&self, pointers: &Value) -> Value {
        pointers.map(|value| match value {
            Value::Address(pointer) => {
                pointer.place.as_ref().map_or(Value::Unknown, |place| self.read(place))
            }
            other => other.clone(),
        })
    }

    pub(super) fn field_of(&mut self, mut object: Place, name: &str, field: Option<Field<'a>>) -> Place {
        let value = self.read(&object);
        let owner = field.map_or(Owner::UnknownClass, |field| Owner::Class(field.owner.into()));
        let kept_in = if let Value::Stored(slot) = &value { Some(slot) } else { object.slot.as_ref() };
        let is_of_parameter = value == Value::Parameter || kept_in.is_some_and(|slot| slot.is_of_parameter);
        let slot = Slot { is_of_parameter, ..Slot::field(owner, name, kept_in) };

        let by_name = Key::Name(name.into());
        let position = match name {
            "first" if field.is_none() => Some(0),
            "second" if field.is_none() => Some(1),
            _ => field.and_then(|field| field.position),
        };
        let is_listed_by = |key: &Key| {
            value
                .alternatives()
                .iter()
                .any(|value| matches!(value, Value::Aggregate(all) if all.item(key).is_some()))
        };
        let by_position = position
            .map(|position| Key::Index(position as i128))
            .filter(|key| is_listed_by(key) && !is_listed_by(&by_name));
        object.path.push(by_position.unwrap_or(by_name));
        Place { slot: Some(Arc::new(slot)), ..object }
    }
}
