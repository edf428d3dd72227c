//! Reads and assigns the attributes of any value.

use super::Python;
use super::classes::BASE;
use super::index::ClassId;
use super::natives::Native;
use super::sequences::Arguments;
use crate::base::limits::python::WAYS;
use crate::host::engine::{self, Cell, Value};

/// Holds the attributes that were set under names which are not known.
const ATTRIBUTES: &str = "__dict__";
impl<'a> Python<'a> {
    pub(super) fn attribute(&mut self, receiver: &Value, name: &str) -> Value {
        let value = engine::for_each(self, receiver, &mut |walk, one| walk.attribute_of_one(one, name));
        if value.possibilities().any(|one| *one == Value::Null) && self.index.reassigned.contains(name) {
            let cause = engine::Cause::Stored(self.machine.name(name));
            self.run.placeholder = Some(self.machine.symbol(cause, engine::Sort::Any));
        }
        self.coarsened(value)
    }

    fn attribute_of_one(&mut self, receiver: &Value, name: &str) -> Value {
        if matches!(receiver, Value::Native(_))
            && !matches!(self.native(receiver), Native::Class(_))
            && let Some(patch) = self.patch_of(receiver, name, None)
        {
            return self.bind_method(&patch, receiver);
        }
        match self.native(receiver) {
            _ if *receiver == Value::Null => Value::Never,
            // A list has neither, so Python raises.
            Native::List | Native::Tuple
                if matches!(name, "shape" | "strides") && self.machine.call_depth() > 1 =>
            {
                self.refuse_call();
                Value::Never
            }
            Native::Library(parent) => self.library_member(&parent, name),
            Native::Module(path) => self.module_attribute(&path, name),
            Native::Instance(class) if name == ATTRIBUTES && !self.open_classes.contains(&class) => {
                self.namespace_of(receiver)
            }
            Native::Instance(class) => self.instance_attribute(receiver, class, name),
            Native::Class(class) if name == "__name__" => Value::text(self.index.class_name(class)),
            Native::Function(function) if name == "__name__" => {
                Value::text(self.index.function(function).name)
            }
            Native::Class(class) => self.class_attribute(receiver, class, name),
            Native::Super(class) => self.super_attribute(receiver, class, name),
            _ if self.is_handle(receiver) => self.handle_attribute(receiver, &Value::text(name)),
            _ if self.is_opaque(receiver) => match self.array_attribute_of_unknown(receiver, name) {
                Some(value) => value,
                None => self.attribute_of_unknown(receiver, name),
            },
            _ => self.library_attribute(receiver, name),
        }
    }

    /// Of an object of unknown class, only a handle or its holder is looked for under the attribute's name.
    pub(super) fn attribute_of_unknown(&mut self, receiver: &Value, name: &str) -> Value {
        let Some(object) = self.fields_of(receiver) else { return receiver.clone() };
        let cell = self.field(object, name);
        let value = self.machine.read(cell);
        let is_found = |one: &Value| *one == Value::Null || self.is_opaque(one) || self.is_worth_keeping(one);
        if self.run.stored.contains(&cell) || value.possibilities().all(is_found) {
            return value;
        }
        self.opaque(name, std::slice::from_ref(receiver))
    }

    fn class_attribute(&mut self, receiver: &Value, class: ClassId, name: &str) -> Value {
        match self.member(&self.ancestry(class), name) {
            Some(member) => self.bind_method(&member, receiver),
            None => self.stored_in_class(receiver, class, name),
        }
    }

    fn super_attribute(&mut self, receiver: &Value, class: ClassId, name: &str) -> Value {
        let instance = self.part(receiver, 0);
        let own_class = match self.native(&instance) {
            Native::Instance(own) | Native::Class(own) if self.ancestry(own).contains(&class) => own,
            _ => class,
        };
        let later: Vec<ClassId> =
            self.ancestry(own_class).into_iter().skip_while(|&one| one != class).skip(1).collect();
        if let Some(member) = self.member(&later, name) {
            return self.bind_method(&member, &instance);
        }
        match self.library_base(own_class) {
            Some(base) if name == "__init__" => {
                let (constructor, first) = (self.attribute(&base, name), self.tuple([instance]));
                self.compound(Native::Bound, &[constructor, first])
            }
            Some(_) => {
                let base = self.underlying(&instance);
                self.attribute(&base, name)
            }
            // `object` has it, and it does nothing.
            None if name == "__init__" => self.library("builtins.object"),
            None => self.opaque(name, &[instance]),
        }
    }

    /// What an instance holds under a name, apart from its class's members.
    pub(super) fn instance_field(&mut self, instance: &Value, class: ClassId, name: &str) -> Value {
        match self.own_field(instance, name) {
            Some(value) => value,
            None => self.stored_in_class(instance, class, name),
        }
    }

    /// None if the instance was seen to be made, and not to be given this attribute.
    fn own_field(&mut self, instance: &Value, name: &str) -> Option<Value> {
        let object = self.fields_of(instance)?;
        let cell = self.field(object, name);
        let value = self.machine.read(cell);
        (value != Value::Null || self.machine.peek(cell).is_some()).then_some(value)
    }

    /// The cell that an unknown was read from, because nothing had been stored there.
    fn found_in(&self, value: &Value) -> Option<Cell> {
        if let Value::Unknown(symbol) = *value { self.machine.found_in(symbol) } else { None }
    }

    fn instance_attribute(&mut self, instance: &Value, class: ClassId, name: &str) -> Value {
        if name == "__class__" {
            return self.constant(Native::Class(class));
        }
        let is_exact = matches!(instance, Value::Object(_));
        let ancestry = self.ancestry(class);
        let descendants = if is_exact { Vec::new() } else { self.descendants(class) };
        let is_assigned =
            ancestry.iter().chain(&descendants).any(|&class| self.index.class_stores(class, name));
        let annotation = self.is_field(class, name);
        let members = self.members(instance, &ancestry, &descendants, name);
        let own = self.own_field(instance, name);
        let is_unseen = |walk: &Self, value: &Value| walk.found_in(value).is_some() && walk.is_opaque(value);
        let is_written = self.fields_of(instance).is_some_and(|object| {
            let cell = self.field(object, name);
            self.run.stored.contains(&cell)
        });
        let value = match (own, members) {
            (Some(own), _) if is_exact => own,
            (None, Some(member)) if member != Value::Null => member,
            (Some(own), Some(member)) if member != Value::Null && annotation.is_none() => {
                if is_unseen(self, &own) && !is_assigned {
                    member
                } else if is_written {
                    own
                } else {
                    self.machine.any_of(vec![own, member])
                }
            }
            (Some(own), _) if !is_unseen(self, &own) || is_assigned || annotation.is_some() => own,
            (None, Some(none))
                if !is_assigned
                    || self.fields_of(instance).is_some_and(|object| self.machine.is_fresh(object)) =>
            {
                none
            }
            _ if !is_assigned && let Some(value) = self.fallback(instance, class, &ancestry, name) => value,
            (own, _) => own.unwrap_or_else(|| self.stored_in_class(instance, class, name)),
        };
        if is_written {
            value
        } else {
            self.with_unnamed_stores(value, &[ancestry, descendants].concat(), name)
        }
    }

    /// The member of the instance's class, and those that replace it in the subclasses that the instance may be of.
    fn members(
        &mut self,
        instance: &Value,
        ancestry: &[ClassId],
        descendants: &[ClassId],
        name: &str,
    ) -> Option<Value> {
        let mut found = Vec::new();
        let own = self.member(ancestry, name);
        for &subclass in descendants {
            if found.len() < WAYS
                && let Some(member) = self.member(&[subclass], name)
            {
                // A subclass's method runs only on that subclass.
                let narrowed = self.as_instance(instance, subclass);
                found.push(self.bind_method(&member, &narrowed));
            }
        }
        let is_placeholder = |walk: &Self, member: &Value| match walk.native(member) {
            Native::Function(function) => walk.index.function(function).is_stub(),
            _ => *member == Value::Null,
        };
        if let Some(own) = own.filter(|own| found.is_empty() || !is_placeholder(self, own)) {
            found.insert(0, self.bind_method(&own, instance));
        }
        (!found.is_empty()).then(|| self.machine.any_of(found))
    }

    /// An attribute that neither the instance nor its classes in the project have.
    fn fallback(
        &mut self,
        instance: &Value,
        class: ClassId,
        ancestry: &[ClassId],
        name: &str,
    ) -> Option<Value> {
        let is_special = name.starts_with("__");
        if !is_special && self.open_classes.contains(&class) {
            let attributes = self.instance_field(instance, class, ATTRIBUTES);
            let found = self.subscript(&attributes, &Value::text(name));
            if self.is_worth_keeping(&found) {
                return Some(found);
            }
        }
        if !is_special && let Some(hook) = self.member(ancestry, "__getattr__") {
            let arguments = Arguments::of([instance.clone(), Value::text(name)]);
            return Some(self.call(&hook, &arguments, &super::calls::Site::implicit(&self.machine.here())));
        }
        if name == BASE || self.library_base(class).is_none() {
            return None;
        }
        let base = self.underlying(instance);
        if let Some(symbol) = base.first_unknown() {
            self.machine.want_stores_of(symbol);
        }
        let is_known = |one: &Value| self.is_handle(one) || self.native(one) == Native::Dict;
        base.possibilities().any(is_known).then(|| self.attribute(&base, name))
    }

    /// `getattr(receiver, name)`, where the name need not be known.
    pub(super) fn attribute_named(&mut self, receiver: &Value, name: &Value) -> Value {
        let name = self.few_texts(name);
        engine::for_each(self, &name, &mut |walk, name| {
            if let Some(name) = super::natives::exact(name) {
                return walk.attribute(receiver, &name);
            }
            walk.map(receiver, |walk, receiver| {
                if let Native::Instance(class) = walk.native(receiver)
                    && let Some(hook) = walk.member(&walk.ancestry(class), "__getattr__")
                {
                    let arguments = Arguments::of([receiver.clone(), name.clone()]);
                    return walk.call(&hook, &arguments, &super::calls::Site::implicit(&walk.machine.here()));
                }
                let holder = walk.underlying(receiver);
                walk.map(&holder, |walk, holder| match holder {
                    _ if walk.is_handle(holder) => walk.handle_attribute(holder, name),
                    Value::Null => Value::Never,
                    _ => {
                        holder
                            .first_unknown()
                            .into_iter()
                            .for_each(|symbol| walk.machine.want_stores_of(symbol));
                        walk.opaque("getattr", &[holder.clone(), name.clone()])
                    }
                })
            })
        })
    }

    /// The engine's global for an attribute of a class, a module or a function.
    fn patch_cell(&mut self, owner: &Value, name: &str) -> Option<(engine::Name, Cell)> {
        let owner = match self.native(owner) {
            Native::Class(class) => format!("{} {}", self.index.class_name(class), class.0),
            Native::Function(function) => format!("{} {}", self.index.function(function).name, function.0),
            Native::Module(path) => path.replace('/', "."),
            Native::Library(path) => path.to_string(),
            _ => return None,
        };
        let name = self.machine.name(&format!("{owner}.{name}"));
        Some((name, self.machine.global(name)))
    }

    /// What code has assigned to that attribute, beside what its definition wrote.
    pub(super) fn patch_of(&mut self, owner: &Value, name: &str, written: Option<&Value>) -> Option<Value> {
        if !self.index.reassigned.contains(name) && self.index.storers(name).is_empty() {
            return None;
        }
        let (global, cell) =
            self.patch_cell(owner, name).filter(|(global, _)| self.patched.contains(global))?;
        self.machine.want_stores_in(global);
        let value = self.machine.read(cell);
        let is_unseen = |walk: &Self, one: &Value| walk.found_in(one) == Some(cell);
        match written {
            Some(written) if is_unseen(self, &value) && *written != Value::Null => {
                Some(self.machine.any_of(vec![written.clone(), value]))
            }
            None if is_unseen(self, &value)
                && matches!(self.native(owner), Native::Module(_) | Native::Library(_)) =>
            {
                None
            }
            _ => Some(value),
        }
    }

    /// A global of this frame's module, or what another module has assigned to it, as in `settings.GAIN = 2.0`.
    pub(super) fn with_outside_stores(&mut self, name: &str, own: Value) -> Value {
        if self.frame.function.is_none() || !self.index.reassigned.contains(name) {
            return own;
        }
        let path = super::modules::import_path(&self.modules.file(self.frame.module).name);
        let module = self.constant(Native::Module(path.into()));
        match self.patch_of(&module, name, None) {
            Some(patch) if self.is_opaque(&own) => patch,
            Some(patch) if patch != own => self.machine.any_of(vec![own, patch]),
            _ => own,
        }
    }

    /// `setattr(instance, kernel.function_name, kernel)`, after which each kernel is found by its name.
    pub(super) fn store_under_unknown_name(&mut self, instance: &Value, name: &Value, value: &Value) {
        if let Native::Instance(class) = self.native(instance) {
            let attributes = self.new_dict(true);
            self.set_entry(attributes, name, value);
            self.open_classes.insert(class);
            self.store_attribute(instance, ATTRIBUTES, &Value::Object(attributes));
        }
    }

    pub(super) fn store_attribute(&mut self, receiver: &Value, name: &str, value: &Value) {
        self.map(receiver, |walk, receiver| {
            if let Native::Class(class) = walk.native(receiver)
                && walk.set_structure_attribute(class, name, value)
            {
                return Value::Null;
            }
            let is_holder = matches!(walk.native(receiver), Native::Instance(_)) || walk.is_opaque(receiver);
            if let Some((global, cell)) = walk.patch_cell(receiver, name) {
                walk.patched.insert(global);
                walk.machine.write(cell, value.clone());
            } else if is_holder && let Some(object) = walk.fields_of(receiver) {
                let cell = walk.field(object, name);
                walk.run.stored.insert(cell);
                walk.machine.write(cell, value.clone());
            }
            Value::Null
        });
    }
}
