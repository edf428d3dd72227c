//! Classes and their instances.
//!
//! An instance that a run made is an object. Any other, such as the `self` of a method that is run alone, is an
//! unknown of its class, whose attributes are those that the class's methods have stored.

use ruff_python_ast::{self as ast, Expr};
use rustc_hash::FxHashMap;

use super::Python;
use super::calls::Site;
use super::index::{ClassId, Function};
use super::layout::Layout;
use super::modules::Place;
use super::natives::Native;
use super::scopes::last_name;
use super::sequences::Arguments;
use crate::base::limits::python::RELATIVES;
use crate::host::engine::{Cause, Cell, Key, Kind, Name, ObjectId, Sort, Value};

pub(super) struct Class<'a> {
    /// Of its name.
    pub place: Place,
    bases: Vec<ClassId>,
    /// Its bases from outside the project, and those that are unknown.
    pub other_bases: Vec<Value>,
    subclasses: Vec<ClassId>,
    pub members: FxHashMap<&'a str, Value>,
    /// Of a dataclass or a named tuple, with their annotations.
    fields: Vec<(&'a str, &'a Expr)>,
    /// Code that is not followed may have given it members.
    pub is_open: bool,
    /// Of a ctypes structure, once it has fields.
    pub layout: Option<Layout>,
}

/// The attribute in which an instance of a library's class holds what that class made.
pub(super) const BASE: &str = "__base__";

impl<'a> Python<'a> {
    pub(super) fn define_class(&mut self, definition: &'a ast::StmtClassDef) {
        let Some(id) = self.index.class_at(self.place(definition.range)) else { return };
        let earlier = self.classes.remove(&id);
        let mut class = Class {
            place: self.place(definition.name.range),
            bases: Vec::new(),
            other_bases: Vec::new(),
            subclasses: earlier.map(|earlier| earlier.subclasses).unwrap_or_default(),
            members: FxHashMap::default(),
            fields: Vec::new(),
            is_open: !definition.keywords().is_empty(),
            layout: None,
        };
        for base in definition.bases() {
            for base in self.evaluate(base).possibilities() {
                match self.native(base) {
                    Native::Class(base) => {
                        self.add_subclass(base, id);
                        class.bases.push(base);
                    }
                    Native::Library(name) if &*name == "builtins.object" => {}
                    _ => class.other_bases.push(base.clone()),
                }
            }
        }
        self.run_class_body(definition, &mut class);

        let decorators = definition.decorator_list.iter().map(|decorator| &decorator.expression);
        let name_of =
            |written: &'a Expr| last_name(written.as_call_expr().map_or(written, |call| &call.func));
        if decorators
            .chain(definition.bases())
            .any(|written| matches!(name_of(written), "dataclass" | "NamedTuple"))
        {
            let annotations = definition.body.iter().filter_map(|statement| statement.as_ann_assign_stmt());
            class.fields = annotations.map(|field| (last_name(&field.target), &*field.annotation)).collect();
        }
        class.is_open |= !definition.decorator_list.is_empty();
        self.classes.insert(id, class);
        self.lay_out_structure(id);
        let value = self.constant(Native::Class(id));
        self.bind(&definition.name, value);
    }

    fn add_subclass(&mut self, base: ClassId, class: ClassId) {
        let (own_name, base_name) = (self.class_name(class), self.class_name(base));
        self.machine.add_base(own_name, base_name);
        if let Some(base) = self.classes.get_mut(&base)
            && base.subclasses.len() < RELATIVES
            && !base.subclasses.contains(&class)
        {
            base.subclasses.push(class);
        }
    }

    fn run_class_body(&mut self, definition: &'a ast::StmtClassDef, class: &mut Class<'a>) {
        let body = self.machine.new_object(Kind::Record, None);
        let outer_body = self.frame.class_body.replace(body);
        let outer_names = self.frame.inner_names.len();
        self.execute_block(&definition.body);
        self.frame.class_body = outer_body;
        for (name, cell) in self.frame.inner_names.split_off(outer_names) {
            let value = self.machine.read(cell);
            self.quote(&value);
            self.run.kept.push(value.clone());
            class.members.insert(name, value);
        }
        class.is_open |= self.may_bind_unseen(&definition.body);
    }

    /// The engine's name for a class.
    fn class_name(&mut self, class: ClassId) -> Name {
        self.machine.name(&format!("{} {}", self.index.class_name(class), class.0))
    }

    /// The class and its ancestors, each before its own bases.
    pub(super) fn ancestry(&self, class: ClassId) -> Vec<ClassId> {
        let mut found = Vec::new();
        let mut pending = vec![class];
        for _ in 0..RELATIVES {
            let Some(next) = pending.pop() else { break };
            // A base that two classes share comes after both.
            found.retain(|&earlier| earlier != next);
            found.push(next);
            pending.extend(self.classes.get(&next).into_iter().flat_map(|class| class.bases.iter().rev()));
        }
        found
    }

    pub(super) fn descendants(&self, class: ClassId) -> Vec<ClassId> {
        let mut found = vec![class];
        let mut next = 0;
        while found.len() < RELATIVES
            && let Some(current) = found.get(next)
        {
            let subclasses = self.classes.get(current).map_or(&[][..], |class| &class.subclasses);
            let new: Vec<ClassId> =
                subclasses.iter().copied().filter(|class| !found.contains(class)).collect();
            found.extend(new);
            next += 1;
        }
        found.split_off(1)
    }

    /// Of the first of these classes that has it.
    pub(super) fn member(&mut self, classes: &[ClassId], name: &str) -> Option<Value> {
        classes.iter().find_map(|&class| {
            let written = self.classes.get(&class)?.members.get(name).cloned();
            let owner = self.constant(Native::Class(class));
            let member = self.patch_of(&owner, name, written.as_ref()).or(written)?;
            Some(self.machine.narrowed(member))
        })
    }

    /// The first base from outside the project.
    pub(super) fn library_base(&self, class: ClassId) -> Option<Value> {
        let ancestry = self.ancestry(class);
        let mut bases =
            ancestry.iter().filter_map(|class| self.classes.get(class)).flat_map(|class| &class.other_bases);
        bases.find(|base| matches!(self.native(base), Native::Library(_))).cloned()
    }

    pub(super) fn any_receiver(&mut self, class: ClassId) -> Value {
        let sort = Sort::Native(self.tag(Native::Instance(class)));
        Value::Unknown(self.machine.symbol(Cause::Receiver, sort))
    }

    /// A value, taken for any instance of a class.
    pub(super) fn as_instance(&mut self, value: &Value, class: ClassId) -> Value {
        self.derived("as", std::slice::from_ref(value), Native::Instance(class))
    }

    /// The object that holds an instance's attributes.
    pub(super) fn fields_of(&mut self, instance: &Value) -> Option<ObjectId> {
        match (instance, self.native(instance)) {
            (&Value::Object(object), _) => Some(object),
            (&Value::Unknown(symbol), Native::Instance(class)) => {
                let name = self.class_name(class);
                Some(self.machine.object_of(symbol, Some(name)))
            }
            (&Value::Unknown(symbol), _) => Some(self.machine.object_of(symbol, None)),
            _ => None,
        }
    }

    pub(super) fn field(&mut self, object: ObjectId, name: &str) -> Cell {
        Cell { object, key: Key::Field(self.machine.name(name)) }
    }

    /// What any instance of its class has in an attribute that this one was not seen to be given.
    pub(super) fn stored_in_class(&mut self, instance: &Value, class: ClassId, name: &str) -> Value {
        let cause = Cause::Stored(self.machine.name(name));
        let sort = Sort::Native(self.tag(Native::Instance(class)));
        let any = self.machine.derive("any", std::slice::from_ref(instance), Some(cause), sort);
        let Some(object) = self.fields_of(&any) else { return any };
        let cell = self.field(object, name);
        self.machine.read(cell)
    }

    /// A method that is not followed may have assigned attributes of its instance.
    pub(super) fn forget_fields(&mut self, instance: &Value, method: &Function<'a>) {
        let (&Value::Object(object), Native::Instance(class)) = (instance, self.native(instance)) else {
            return;
        };
        for key in self.machine.keys(object) {
            let Key::Field(name) = key else { continue };
            let name = self.machine.spelling(name).to_owned();
            let cell = Cell { object, key };
            let is_unset =
                self.machine.read(cell) == Value::Null && self.index.reassigned.contains(name.as_str());
            if is_unset || method.scope.stored_attributes.contains(name.as_str()) {
                let value = self.stored_in_class(instance, class, &name);
                self.machine.write(cell, value);
            }
        }
    }

    pub(super) fn is_field(&self, class: ClassId, name: &str) -> Option<&'a Expr> {
        let ancestry = self.ancestry(class);
        let mut fields =
            ancestry.iter().filter_map(|class| self.classes.get(class)).flat_map(|class| &class.fields);
        fields.find(|(field, _)| *field == name).map(|(_, annotation)| *annotation)
    }

    pub(super) fn instantiate(&mut self, class: ClassId, arguments: &Arguments, site: &Site<'a>) -> Value {
        let callee = self.constant(Native::Class(class));
        if let Some((layout, origin)) = self.type_of(&callee) {
            return self.construct(&layout, origin, arguments, site);
        }
        if let Some(result) = self.call_own_row_named(self.index.class_name(class), None, arguments, site) {
            return result;
        }
        let instance = self.compound(Native::Instance(class), &[]);
        let ancestry = self.ancestry(class);
        let Some(constructor) = self.member(&ancestry, "__init__") else {
            self.fill_fields(&instance, &ancestry, arguments);
            if let Some(base) = self.library_base(class) {
                self.initialize_base(&instance, &base, arguments, site);
            }
            return instance;
        };
        let with_instance = arguments.after([instance.clone().into()]);
        let Native::Function(id) = self.native(&constructor) else {
            self.call(&constructor, &with_instance, site);
            return instance;
        };
        let enclosing = self.part(&constructor, 0);
        if self.follow(id, enclosing, &with_instance, site).is_some() {
            return instance;
        }
        let unknown = self.pass_over(self.index.class_name(class), &callee, arguments);
        self.as_instance(&unknown, class)
    }

    /// What the constructor of a dataclass or a named tuple does.
    fn fill_fields(&mut self, instance: &Value, ancestry: &[ClassId], arguments: &Arguments) {
        let classes = ancestry.iter().rev().filter_map(|class| self.classes.get(class));
        let names: Vec<&str> = classes.flat_map(|class| &class.fields).map(|(name, _)| *name).collect();
        for (position, name) in names.iter().enumerate() {
            if let Some(value) = arguments.get(position, name) {
                self.store_attribute(instance, name, &value);
            }
        }
        if !names.is_empty() && self.member(ancestry, "__post_init__").is_some() {
            self.call_special(instance, "__post_init__", &Arguments::default(), &self.machine.here());
        }
    }

    /// `super().__init__(...)`, where that is a library's.
    pub(super) fn initialize_base(
        &mut self,
        instance: &Value,
        base: &Value,
        arguments: &Arguments,
        site: &Site<'a>,
    ) {
        let made = self.call(base, arguments, site);
        if made.possibilities().any(|one| self.is_handle(one) || self.native(one) == Native::Dict) {
            self.store_attribute(instance, BASE, &made);
        }
    }

    /// The handle that an instance of a library's class is, and any other value as it is.
    pub(super) fn underlying(&mut self, value: &Value) -> Value {
        self.map(value, |walk, one| match walk.native(one) {
            Native::Instance(class) if walk.library_base(class).is_some() => {
                walk.instance_field(one, class, BASE)
            }
            _ => one.clone(),
        })
    }
}
