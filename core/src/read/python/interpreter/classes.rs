//! Classes and their instances, and the attributes of any object.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::calls::Receiver;
use super::state::{Frame, FrameKind, Owner};
use super::{Interpreter, NamedRecord};
use crate::read::python::library::{self, ctypes, formatting, handles, numpy};
use crate::read::python::modules::Place;
use crate::read::python::object::{Arguments, ClassId, Closure, Instance, Item, Named, Object, find_named};
use crate::read::python::scopes::Mentions;

/// Of a class's ancestors, and of its descendants.
const MAX_RELATIVES: usize = 64;
/// The attribute under which `setattr` stores when the name is not known.
pub(super) const ANY_ATTRIBUTE: &str = "*";

#[derive(Default)]
pub(super) struct Class {
    name: Rc<str>,
    bases: Vec<ClassId>,
    subclasses: Vec<ClassId>,
    members: FxHashMap<Rc<str>, Object>,
    /// For a ctypes structure whose `_fields_` are assigned later.
    record_base: Option<Object>,
}

impl<'a> Interpreter<'a> {
    pub(super) fn define_class(&mut self, definition: &'a ast::StmtClassDef) {
        let bases: Vec<Object> = definition.bases().iter().map(|base| self.evaluate(base)).collect();
        let place = self.place(definition.name.range);
        let id = *self.class_ids.entry(place).or_insert(ClassId(self.classes.len()));
        if id.0 == self.classes.len() {
            self.classes.push(Class { name: definition.name.as_str().into(), ..Class::default() });
        }

        let mut body = Frame::new(self.frame.module, FrameKind::ClassBody);
        if !matches!(self.frame.kind, FrameKind::Module) {
            let mut mentions = Mentions::default();
            mentions.visit_body(&definition.body);
            body.captured = self.capture(&Vec::from_iter(mentions.0));
        }
        self.enter(body);
        self.execute_block(&definition.body);
        let body = self.leave();
        for &method in &body.definitions {
            self.functions[method.0].class.set(Some(id));
        }
        self.frame.definitions.extend(body.definitions);

        let class = &mut self.classes[id.0];
        class.members = body.variables.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        // In a dataclass or a named tuple, an annotated member is only a default.
        if !definition.decorator_list.is_empty()
            || bases.iter().any(|base| matches!(base, Object::Library(_)))
        {
            for field in definition
                .body
                .iter()
                .filter_map(|statement| statement.as_ann_assign_stmt()?.target.as_name_expr())
            {
                class
                    .members
                    .retain(|name, value| **name != *field.id || name.starts_with('_') || value.is_handle());
            }
        }
        class.record_base = bases.iter().find(|base| ctypes::is_record_base(base)).cloned();
        class.bases.clear();
        for base in bases.iter().flat_map(Object::alternatives) {
            if let Object::Class(base) = base {
                self.classes[id.0].bases.push(*base);
                let siblings = &mut self.classes[base.0].subclasses;
                if siblings.len() <= MAX_RELATIVES && !siblings.contains(&id) {
                    siblings.push(id);
                }
            }
        }
        let structure = self.lay_out_structure(id, place);
        self.bind(&definition.name, structure.unwrap_or(Object::Class(id)));
    }

    /// The ctypes type that a class is, once it has fields.
    fn lay_out_structure(&mut self, id: ClassId, place: Place) -> Option<Object> {
        let class = &self.classes[id.0];
        let member = |name: &str| class.members.get(name);
        let base = class.record_base.as_ref()?;
        if member("_fields_").is_none() && !matches!(base, Object::Type(..)) {
            return None;
        }
        let declaration = ctypes::Declaration {
            name: &class.name,
            base,
            fields: member("_fields_"),
            pack: member("_pack_"),
            align: member("_align_"),
            has_other_rules: member("_layout_").is_some() || member("_swappedbytes_").is_some(),
        };
        let structure = declaration.lay_out(self.context());
        if let Object::Type(layout, _) = &structure {
            self.findings.records.push(NamedRecord { place, layout: layout.clone() });
        }
        Some(structure)
    }

    /// `Name._fields_ = fields`. Returns whether that completed a ctypes structure.
    pub(super) fn complete_structure(
        &mut self,
        holder: &'a Expr,
        receiver: &Object,
        fields: &Object,
    ) -> bool {
        let Object::Class(id) = *receiver else {
            // Fields added to a derived structure are not followed.
            if matches!(receiver, Object::Type(..)) {
                self.assign(holder, Object::Unknown);
            }
            return false;
        };
        for setting in ["_pack_", "_align_", "_layout_"] {
            let assigned = self.heap.stored(Owner::Class(id), setting);
            if assigned != Object::Never {
                self.classes[id.0].members.insert(setting.into(), assigned);
            }
        }
        self.classes[id.0].members.insert("_fields_".into(), fields.clone());
        let Some(structure) = self.lay_out_structure(id, self.place(holder.range())) else { return false };
        self.assign(holder, structure);
        true
    }

    /// The class, and those reached from it by `step`, depth first.
    fn relatives(&self, class: ClassId, step: impl Fn(&Class) -> &[ClassId]) -> Vec<ClassId> {
        let mut found = Vec::new();
        let mut pending = vec![class];
        while let Some(next) = pending.pop() {
            if !found.contains(&next) && found.len() < MAX_RELATIVES {
                found.push(next);
                pending.extend(step(&self.classes[next.0]).iter().rev());
            }
        }
        found
    }

    fn ancestry(&self, class: ClassId) -> Vec<ClassId> {
        self.relatives(class, |class| &class.bases)
    }

    fn first_member(&self, classes: &[ClassId], name: &str) -> Object {
        let member = classes.iter().find_map(|class| self.classes[class.0].members.get(name));
        member.cloned().unwrap_or(Object::Never)
    }

    pub(super) fn instantiate(&mut self, class: ClassId, arguments: &Arguments, place: Place) -> Object {
        let mut instance = Instance { class, is_exact: true, fields: Vec::new() };
        let blank = Object::Instance(Rc::new(instance.clone()));
        let Object::Function(constructor) = self.first_member(&self.ancestry(class), "__init__") else {
            return blank;
        };
        let constructor = Closure { bound: vec![blank.into()], ..Closure::clone(&constructor) };
        let self_name = self.functions[constructor.function.0].first_parameter();
        let at_return = self.follow_call(&constructor, arguments, place).and_then(|frame| frame.at_return);
        for (shortcut, value) in at_return.iter().flat_map(|variables| variables.iter()) {
            if let Some((owner, name)) = shortcut.split_once('.')
                && Some(owner) == self_name
                && !self.attributes.reassigned.contains(name)
            {
                instance.fields.push(Named { name: name.into(), item: Item::from(value.clone()) });
            }
        }
        instance.fields.sort_by(|first, second| first.name.cmp(&second.name));
        Object::Instance(Rc::new(instance)).bounded()
    }

    /// `receiver.name`, for one alternative of the receiver.
    pub(super) fn attribute(&mut self, receiver: &Object, name: &str) -> Object {
        match receiver {
            Object::None => Object::Never,
            Object::Library(parent) => library::member(parent, name, self.context()),
            Object::Module(path) => self.module_attribute(path, name),
            Object::Instance(instance) => match find_named(&instance.fields, name) {
                Some(field) => field.object.clone(),
                None => self.class_attribute(instance.class, instance.is_exact, receiver, name),
            },
            Object::Class(class) => self.class_attribute(*class, true, receiver, name),
            Object::Super(class, instance) => {
                let member = self.first_member(&self.ancestry(*class)[1..], name);
                self.bind_method(&member, &Object::Instance(instance.clone())).unwrap_or_default()
            }
            Object::Program(program) => {
                handles::program_attribute(program, &Object::text(name), self.context())
            }
            Object::Text(path) if name == "parent" => formatting::parent(path).into(),
            Object::Unknown => self.attribute_of_unknown(name),
            _ => numpy::attribute(receiver, name),
        }
    }

    /// An attribute that the project never defines is taken for an array's. One in which it only ever stores
    /// handles is any of those.
    fn attribute_of_unknown(&self, name: &str) -> Object {
        if self.attributes.defined.contains(name) {
            return Object::Unknown;
        }
        let stored = self.previous_heap.stored(Owner::All, name);
        if stored == Object::Never {
            return numpy::attribute(&Object::Unknown, name);
        }
        let mut present = stored.alternatives().iter().filter(|object| **object != Object::None).peekable();
        let are_handles = present.peek().is_some() && present.all(Object::is_handle);
        if are_handles { stored } else { Object::Unknown }
    }

    fn class_attribute(&mut self, class: ClassId, is_exact: bool, receiver: &Object, name: &str) -> Object {
        let mut family = self.ancestry(class);
        let mut member = self.bound_member(&family, name, receiver);
        if !is_exact {
            for subclass in self.relatives(class, |class| &class.subclasses).into_iter().skip(1) {
                // A subclass's method runs only on that subclass.
                let narrowed =
                    Object::Instance(Rc::new(Instance { class: subclass, is_exact, fields: Vec::new() }));
                member = member.join(self.bound_member(&[subclass], name, &narrowed));
                family.push(subclass);
            }
        }
        self.budget.spend(family.len());
        let owners: Vec<Owner> = family.into_iter().map(Owner::Class).chain([Owner::Untraced]).collect();

        let mut value = self.previous_heap.load(&owners, name, member);
        // `setattr` with an unknown name is taken to replace data, and not methods or handles.
        if !value
            .alternatives()
            .iter()
            .any(|object| object.is_handle() || matches!(object, Object::Function(_)))
        {
            value = value.join(self.previous_heap.load(
                &owners[..owners.len() - 1],
                ANY_ATTRIBUTE,
                Object::Never,
            ));
        }
        // An attribute that is only ever None waits for a value from code that was not seen.
        if matches!(value, Object::Never | Object::None) { Object::Unknown } else { value }
    }

    fn bound_member(&mut self, classes: &[ClassId], name: &str, receiver: &Object) -> Object {
        let member = self.first_member(classes, name);
        member.map(|member| self.bind_method(member, receiver).unwrap_or_else(|| member.clone()))
    }

    /// What a function among a class's members gives when read through an instance or the class.
    fn bind_method(&mut self, member: &Object, receiver: &Object) -> Option<Object> {
        let Object::Function(closure) = member else { return None };
        let function = self.functions[closure.function.0].clone();
        let bound = match (function.receiver, receiver) {
            (Receiver::Class, Object::Instance(instance)) => Object::Class(instance.class),
            (Receiver::Class, _) | (Receiver::Instance | Receiver::Property, Object::Instance(_)) => {
                receiver.clone()
            }
            _ => return Some(member.clone()),
        };
        let method = Closure { bound: vec![bound.into()], ..Closure::clone(closure) };
        if function.receiver == Receiver::Property {
            return Some(self.call_closure(&method, &Arguments::default(), function.place));
        }
        Some(Object::Function(Rc::new(method)).bounded())
    }

    /// Calls a method such as `__getitem__` with one argument.
    pub(super) fn call_special(
        &mut self,
        receiver: &Object,
        name: &str,
        argument: Object,
        place: Place,
    ) -> Object {
        match self.attribute(receiver, name) {
            Object::Function(method) => self.call_closure(&method, &Arguments::of([argument]), place),
            _ => Object::Unknown,
        }
    }
}
