//! Assignments, and changes to lists and dicts in place.
//!
//! Objects are immutable, so a change in place assigns a new object to the expression that named the old one.
//! Any other variable that holds the old one no longer knows its items.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::state::Owner;
use super::{Interpreter, NamedRecord};
use crate::read::python::library::{builtins, dtypes, operators};
use crate::read::python::object::{Arguments, Dict, Item, Object, Sequence};

impl<'a> Interpreter<'a> {
    pub(super) fn execute_assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let mut object = self.evaluate(value);
        let name = match &targets[0] {
            Expr::Name(name) => Some(name.id.as_str()),
            Expr::Attribute(attribute) => Some(attribute.attr.as_str()),
            _ => None,
        };
        if let (Some(name), Object::Type(layout, origin)) = (name, &object)
            && layout.shape.name == dtypes::UNNAMED
        {
            self.budget.spend(layout.shape.members().len());
            let layout = layout.named(name);
            self.findings
                .records
                .push(NamedRecord { place: self.place(targets[0].range()), layout: layout.clone() });
            object = Object::Type(layout, *origin);
        }
        for target in targets {
            self.assign(target, object.clone());
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Object) {
        match target {
            Expr::Name(name) => self.bind(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.unpack(elts, &value)
            }
            Expr::Attribute(attribute) => {
                let receiver = self.evaluate(&attribute.value);
                if attribute.attr.as_str() == "_fields_"
                    && self.complete_structure(&attribute.value, &receiver, &value)
                {
                    return;
                }
                self.store_attribute(&receiver, &attribute.attr, &value);
                self.set_shortcut(attribute, value);
            }
            Expr::Subscript(subscript) => {
                let container = self.evaluate(&subscript.value);
                let key = self.evaluate(&subscript.slice);
                let changed = container.map(|container| with_item(container, &key, &value));
                self.change_in_place(&subscript.value, &container, changed, Dict::maybe(key, value).into());
            }
            _ => {}
        }
    }

    /// Deleting an item of a list moves those after it.
    pub(super) fn delete(&mut self, target: &'a Expr) {
        self.assign(target, Object::Unknown);
        let Expr::Subscript(subscript) = target else { return };
        let container = self.evaluate(&subscript.value);
        let changed = container.map(|container| match container {
            Object::Sequence(_) => container.after_unknown_change(),
            _ => container.clone(),
        });
        self.change_in_place(&subscript.value, &container, changed, Dict::default().into());
    }

    fn unpack(&mut self, targets: &'a [Expr], value: &Object) {
        let sequence = value.iterate();
        let star = targets.iter().position(Expr::is_starred_expr);
        let length = sequence.exact().map(<[_]>::len).filter(|&length| length + 1 >= targets.len());
        for (index, target) in targets.iter().enumerate() {
            let from_end = targets.len() - index;
            match (target, star, length) {
                (Expr::Starred(starred), _, Some(length)) => {
                    let mut middle = Sequence::default().into_list();
                    middle.items = sequence.items[index..length + 1 - from_end].to_vec();
                    self.assign(&starred.value, middle.into());
                }
                (Expr::Starred(starred), _, None) => {
                    self.assign(&starred.value, Sequence::repeating(Object::Unknown).into_list().into());
                }
                (_, Some(star), _) if index > star => {
                    let item = length.and_then(|length| sequence.items.get(length.checked_sub(from_end)?));
                    self.assign(target, item.map(|item| item.object.clone()).unwrap_or_default());
                }
                _ => {
                    let known = sequence.items.get(index).map(|item| &item.object).or(sequence.rest.as_ref());
                    self.assign(target, known.cloned().unwrap_or_default());
                }
            }
        }
    }

    fn owners_of(&self, receiver: &Object) -> Vec<Owner> {
        let owner = |receiver: &Object| match receiver {
            Object::Instance(instance) => Some(Owner::Class(instance.class)),
            Object::Class(class) => Some(Owner::Class(*class)),
            Object::Module(path) => self.modules.at(path).map(Owner::Module),
            Object::Unknown => Some(Owner::Untraced),
            _ => None,
        };
        receiver.alternatives().iter().filter_map(owner).chain([Owner::All]).collect()
    }

    pub(super) fn store_attribute(&mut self, receiver: &Object, name: &str, value: &Object) {
        self.pay_for(value);
        for owner in self.owners_of(receiver) {
            self.heap.store(owner, name, value.clone());
        }
        // Another variable may hold the same receiver.
        self.budget.spend(self.frame.variables.count() / 16);
        self.frame.variables.forget_shortcuts(|_, attribute| attribute == name);
    }

    fn set_shortcut(&mut self, attribute: &ast::ExprAttribute, value: Object) {
        if let Some(shortcut) = shortcut(attribute) {
            self.frame.variables.set(shortcut.into(), value);
        }
    }

    /// The container that `holder` names turns from `old` into `new`. `insertions` is a dict of what was put in.
    pub(super) fn change_in_place(
        &mut self,
        holder: &'a Expr,
        old: &Object,
        new: Object,
        insertions: Object,
    ) {
        if matches!(old, Object::Array(_)) {
            return;
        }
        self.pay_for(&new);
        self.forget_items_of(old);
        match holder {
            Expr::Name(name) if self.is_variable(&name.id) => self.bind(&name.id, new),
            Expr::Name(name) => {
                let owner = self.home_of_global(&name.id);
                self.heap.insert(owner, &name.id, insertions);
                self.frame.variables.set(format!(".{}", name.id).into(), new);
            }
            Expr::Attribute(attribute) => {
                let receiver = self.evaluate(&attribute.value);
                for owner in self.owners_of(&receiver) {
                    self.heap.insert(owner, &attribute.attr, insertions.clone());
                }
                self.set_shortcut(attribute, new);
            }
            Expr::Subscript(subscript) => {
                let outer = self.evaluate(&subscript.value);
                let key = self.evaluate(&subscript.slice);
                let changed = outer.map(|outer| with_item(outer, &key, &new));
                self.change_in_place(&subscript.value, &outer, changed, Dict::maybe(key, insertions).into());
            }
            _ => {}
        }
    }

    /// Something changed this list or dict, so no variable that holds it knows its items.
    pub(super) fn forget_items_of(&mut self, changed: &Object) {
        let is_container = |object: &&Object| matches!(object, Object::Sequence(_) | Object::Dict(_));
        for container in changed.alternatives().iter().filter(is_container) {
            self.budget.spend(self.frame.variables.count() / 16);
            for value in self.frame.variables.values_mut() {
                if value.alternatives().iter().any(|held| held.is_identical(container)) {
                    *value = value.after_unknown_change();
                }
            }
            if self.frame.call.is_some() {
                self.frame.changed.push(container.clone());
            }
        }
    }

    /// Applies `holder.method(arguments)`, where the method is one of `scopes::MUTATORS`.
    pub(super) fn mutate(
        &mut self,
        holder: &'a Expr,
        receiver: &Object,
        method: &str,
        arguments: &Arguments,
    ) {
        let mut additions = Dict::default();
        match method {
            "update" => {
                if let Some(source) = arguments.get(0, "") {
                    builtins::update(&mut additions, source);
                }
                builtins::update(&mut additions, &arguments.keyword_dict().into());
            }
            "setdefault" => additions.insert(arguments.first().clone(), arguments.required(1, "").clone()),
            _ => {}
        }
        let changed = receiver.map(|container| match container {
            Object::Sequence(list) => changed_list(list, method, arguments)
                .map_or_else(|| container.after_unknown_change(), Object::from),
            Object::Dict(dict) => {
                let mut changed = Dict::clone(dict);
                if method == "update" {
                    builtins::update(&mut changed, &additions.clone().into());
                } else {
                    changed = changed.merged(&additions);
                    changed.is_approximate = true;
                }
                changed.into()
            }
            _ => container.clone(),
        });
        additions.is_approximate = true;
        self.change_in_place(holder, receiver, changed, additions.into());
    }
}

/// The name under which a frame remembers `name.attribute`.
pub(super) fn shortcut(attribute: &ast::ExprAttribute) -> Option<String> {
    attribute.value.as_name_expr().map(|owner| format!("{}.{}", owner.id, attribute.attr))
}

fn changed_list(list: &Sequence, method: &str, arguments: &Arguments) -> Option<Sequence> {
    let mut changed = list.clone();
    match (method, arguments.positional.exact()?) {
        ("append", [item]) => changed.push(item.clone()),
        ("extend", [items]) => changed.extend(&items.object.iterate()),
        ("insert", [index, item]) => {
            let position = operators::position(index.object.integer()?, list.exact()?.len())?;
            changed.items.insert(position, item.clone());
        }
        ("pop", []) => changed.items.truncate(list.exact()?.len().checked_sub(1)?),
        _ => return None,
    }
    Some(changed)
}

/// The container after `container[key] = value`.
fn with_item(container: &Object, key: &Object, value: &Object) -> Object {
    match container {
        Object::Dict(dict) => {
            let mut changed = Dict::clone(dict);
            changed.insert(key.clone(), value.clone());
            changed.into()
        }
        Object::Sequence(list) => {
            let length = list.exact().map(<[_]>::len);
            let Some(position) =
                key.integer().zip(length).and_then(|(index, length)| operators::position(index, length))
            else {
                return container.after_unknown_change();
            };
            let mut changed = Sequence::clone(list);
            changed.items[position] = Item::from(value.clone());
            changed.into()
        }
        _ => container.clone(),
    }
}
