//! Assignments, to names and to the parts of objects.

use ruff_python_ast::{self as ast, Expr, Operator};
use ruff_text_size::Ranged;

use super::layout::Layout;
use super::library::dtypes;
use super::natives::Native;
use super::scopes::last_name;
use super::sequences::{Arguments, Item, Sequence};
use super::{NamedRecord, Python};
use crate::host::engine::{self, Cause, Value};

impl<'a> Python<'a> {
    pub(super) fn execute_assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let Item { mut value, placed } = self.evaluate_item(value);
        let name = last_name(&targets[0]);
        if !name.is_empty() {
            let place = self.place(targets[0].range());
            value = self.map(&value, |walk, one| match walk.native(one) {
                Native::Type(layout, origin) if layout.shape.name == dtypes::UNNAMED => {
                    let layout = layout.named(name);
                    walk.records.push(NamedRecord { place, layout: layout.clone() });
                    walk.constant(Native::Type(layout, origin))
                }
                _ => one.clone(),
            });
        }
        for target in targets {
            // A variable is quoted by its name, and an item of a list by what was put there.
            let placed = if target.is_subscript_expr() { placed } else { None };
            self.assign(target, Item { value: value.clone(), placed });
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, item: Item) {
        match target {
            Expr::Name(name) => {
                if !self.records.is_empty() && item.value.possibilities().any(|one| self.is_opaque(one)) {
                    self.doubt_record(name);
                }
                self.bind(&name.id, item.value);
                if let Some(placed) = item.placed {
                    self.frame.loop_places.insert(&name.id, placed);
                }
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.unpack(elts, &item.value);
            }
            Expr::Attribute(attribute) => {
                let receiver = self.evaluate(&attribute.value);
                self.move_to(target.range());
                self.store_attribute(&receiver, &attribute.attr, &item.value);
                if attribute.attr.as_str() == "dtype" {
                    self.retype_array(&attribute.value, &receiver, item);
                }
            }
            Expr::Subscript(subscript) => {
                let container = self.evaluate(&subscript.value);
                let key = self.evaluate(&subscript.slice);
                self.move_to(target.range());
                engine::for_each(self, &container, &mut |walk, container| {
                    walk.store_item(container, &key, &item, target);
                    Value::Null
                });
            }
            _ => {}
        }
    }

    /// `a.dtype = t` is taken for `a = a.view(t)`, and leaves the elements unknown for whatever else holds the array.
    fn retype_array(&mut self, written: &'a Expr, array: &Value, dtype: Item) {
        let is_array = |walk: &Self, one: &Value| matches!(walk.native(one), Native::Array(_));
        if !array.possibilities().any(|one| is_array(self, one)) {
            return;
        }
        let arguments = Arguments::default().after([dtype]);
        let view = self.map(array, |walk, one| {
            let &Value::Unknown(symbol) = one else { return one.clone() };
            if !is_array(walk, one) {
                return one.clone();
            }
            walk.retyped_arrays.insert(symbol);
            walk.call_library_method(one, "view", &arguments).unwrap_or_else(|| one.clone())
        });
        // Binding a global would make it a local.
        if written.as_name_expr().is_none_or(|name| self.bound_value(&name.id).is_some()) {
            self.assign(written, view.into());
        }
    }

    /// A record's name is bound anew to something unknown, such as the same record packed otherwise.
    fn doubt_record(&mut self, name: &'a ast::ExprName) {
        let Some(Native::Type(layout, _)) = self.bound_value(&name.id).map(|value| self.native(&value))
        else {
            return;
        };
        if layout.is_record() && layout.shape.name == name.id.as_str() {
            for record in self.records.iter_mut().filter(|record| record.layout == layout) {
                record.layout = Layout::unknown(&name.id);
            }
        }
    }

    fn store_item(&mut self, container: &Value, key: &Value, item: &Item, target: &Expr) {
        match (container, self.native(container)) {
            (&Value::Object(dict), Native::Dict) => self.set_entry(dict, key, &item.value),
            (&Value::Object(list), Native::List) if key.possibilities().all(|one| self.is_integer(one)) => {
                if key.as_integer().is_none() {
                    return self.replace_any_item(list, &item.value);
                }
                self.edit(list, key, &|items, position| {
                    if let Some(old) = items.get_mut(position) {
                        *old = item.clone();
                    }
                });
            }
            (&Value::Object(list), Native::List) => self.scramble(list),
            (_, Native::Instance(_)) => {
                let arguments = Arguments::of([key.clone(), item.value.clone()]);
                self.call_special(container, "__setitem__", &arguments, &self.locate(target.range()));
            }
            _ if let Some(instance) = self.owner_of(container) => {
                self.store_attribute_named(&instance, key, &item.value)
            }
            (&Value::Unknown(symbol), _)
                if self.is_opaque(container) && self.is_worth_keeping(&item.value) =>
            {
                let object = self.machine.object_of(symbol, None);
                self.machine.store_element(object, key, item.value.clone());
            }
            _ => {}
        }
    }

    fn replace_any_item(&mut self, list: engine::ObjectId, value: &Value) {
        let mut sequence = self.sequence(&Value::Object(list));
        for item in &mut sequence.items {
            let either = self.machine.any_of(vec![item.value.clone(), value.clone()]);
            item.value = self.coarsened(either);
        }
        if let Some(rest) = &mut sequence.rest {
            rest.item = self.machine.any_of(vec![rest.item.clone(), value.clone()]);
        }
        self.refill(list, sequence);
    }

    /// Whether it is a handle or an object of the project, which may hold one.
    pub(super) fn is_worth_keeping(&self, value: &Value) -> bool {
        value
            .possibilities()
            .any(|one| self.is_handle(one) || matches!(self.native(one), Native::Instance(_)))
    }

    pub(super) fn delete(&mut self, target: &'a Expr) {
        let Expr::Subscript(subscript) = target else { return };
        let container = self.evaluate(&subscript.value);
        let key = self.evaluate(&subscript.slice);
        self.map(&container, |walk, container| {
            match (container, walk.native(container)) {
                (&Value::Object(dict), Native::Dict) => walk.remove_entry(dict, &key),
                (&Value::Object(list), Native::List) => walk.remove(list, &key),
                _ => {}
            }
            Value::Null
        });
    }

    /// The items of a value that must have so many.
    pub(super) fn unpacked(&mut self, value: &Value, count: usize) -> Vec<Item> {
        let mut ways = self.ways(value);
        if ways.iter().any(|way| way.sequence.items.len() == count) {
            ways.retain(|way| way.sequence.exact().is_none_or(|items| items.len() == count));
        }
        for way in &mut ways {
            let rest = self.as_rest(Sequence { items: Vec::new(), rest: way.sequence.rest.take() });
            for index in way.sequence.items.len()..count {
                let index = Value::Integer(index as i128);
                let item = match self.native(value) {
                    Native::Counts(_) => self.subscript(value, &index),
                    _ => self.another(&rest.item, &index),
                };
                way.sequence.items.push(item.into());
            }
        }
        self.merged(ways).items
    }

    fn unpack(&mut self, targets: &'a [Expr], value: &Value) {
        let Some(star) = targets.iter().position(Expr::is_starred_expr) else {
            for (target, item) in targets.iter().zip(self.unpacked(value, targets.len())) {
                self.assign(target, item);
            }
            return;
        };
        let bound = |index: usize| Value::Integer(index as i128);
        let after = (targets.len() - star - 1) as i128;
        let ways = self.ways(value);
        let list = self.new_sequences(&Native::List, ways);
        for (index, target) in targets.iter().enumerate() {
            let (target, value) = match target {
                Expr::Starred(starred) => {
                    let end = if after == 0 { Value::Null } else { Value::Integer(-after) };
                    (&*starred.value, self.slice(&list, &[bound(star), end, Value::Null]))
                }
                _ if index < star => (target, self.subscript(&list, &bound(index))),
                _ => (target, self.subscript(&list, &Value::Integer(index as i128 - targets.len() as i128))),
            };
            self.assign(target, value.into());
        }
    }

    pub(super) fn execute_augmented(&mut self, statement: &'a ast::StmtAugAssign) {
        let old = self.evaluate(&statement.target);
        let operand = self.evaluate(&statement.value);
        let is_changed_in_place = |one: &Value| match self.native(one) {
            Native::List => statement.op == Operator::Add,
            // An array keeps its type.
            Native::Array(_) => true,
            _ => false,
        };
        if old.possibilities().all(is_changed_in_place) {
            self.map(&old, |walk, old| {
                walk.as_list(old).into_iter().for_each(|list| walk.extend(list, &operand));
                Value::Null
            });
            return;
        }
        let mut new = self.binary(&old, statement.op, &operand);
        if new == Value::Never {
            new = self.machine.unknown(Cause::Expression);
        }
        self.assign(&statement.target, new.into());
    }
}
