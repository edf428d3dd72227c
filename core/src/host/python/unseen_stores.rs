//! What a function in sight may store over, where its call is not followed.
//!
//! ```text
//! factor = float32(1)
//! configure()          # too long to follow, and calls one with `global factor`: it is now unknown
//! ```

use super::Python;
use super::index::Function;
use super::natives::Native;
use super::sequences::Arguments;
use crate::host::engine::{Cause, Cell, FunctionId, Key, Value};

impl<'a> Python<'a> {
    /// Forgets what this run has put where the function or one that it calls stores: in globals, in the attributes of its
    /// arguments, and in the variables of the function that it is written in.
    pub(super) fn forget_stores_of(&mut self, id: FunctionId, enclosing: &Value, arguments: &Arguments) {
        // If it turns out to touch a kernel, it is run again.
        if self.is_scouting() {
            return;
        }
        let function = self.index.function(id);
        let cause = Cause::Call(self.machine.name(function.name));
        // A method's own instance has what its class stores.
        let attributes = self.written_attributes(&arguments.values(), usize::from(function.class.is_some()));
        let mut cells = Vec::new();
        for &callee in self.index.with_callees(id).iter() {
            let callee = self.index.function(callee);
            for name in callee.scope.globals.iter().filter(|name| callee.scope.binds(name)) {
                cells.extend(self.shared_cell(callee.place.module, name));
            }
            for &cell in &attributes {
                if let Key::Field(name) = cell.key
                    && callee.scope.stored_attributes.contains(self.machine.spelling(name))
                {
                    cells.push(cell);
                }
            }
            if callee.parent == function.parent {
                self.forget_captured(&callee, enclosing, cause, &mut cells);
            }
        }
        for cell in cells {
            let held = self.machine.peek(cell).cloned().unwrap_or_default();
            if held.possibilities().any(|one| *one != Value::Null && !self.is_opaque(one))
                && self.machine.written_keys(cell.object).contains(&cell.key)
            {
                let unknown = self.machine.unknown(cause);
                self.machine.write(cell, unknown);
            }
        }
    }

    /// Of the values from the position `first` on.
    fn written_attributes(&mut self, values: &[Value], first: usize) -> Vec<Cell> {
        let mut cells = Vec::new();
        for value in values.iter().skip(first) {
            for one in value.possibilities() {
                let Value::Object(object) = *one else { continue };
                cells.extend(self.machine.written_keys(object).into_iter().map(|key| Cell { object, key }));
            }
        }
        cells
    }

    /// Forgets the items of the outer lists and dicts that it changes, and adds the outer variables that it assigns.
    fn forget_captured(
        &mut self,
        function: &Function<'a>,
        enclosing: &Value,
        cause: Cause,
        assigned: &mut Vec<Cell>,
    ) {
        let Value::Object(object) = *enclosing else { return };
        let scope = &function.scope;
        for &name in scope.changed.iter().filter(|name| !scope.is_local(name)) {
            let cell = Cell { object, key: self.index.variable(name) };
            let held = self.machine.peek(cell).cloned().unwrap_or_default();
            held.possibilities().for_each(|one| self.forget_contents(one, cause));
        }
        for name in scope.nonlocals.iter().filter(|name| scope.binds(name)) {
            assigned.push(Cell { object, key: self.index.variable(name) });
        }
    }

    /// Of a list or a dict that this run has made.
    pub(super) fn forget_contents(&mut self, value: &Value, cause: Cause) {
        match (value, self.native(value)) {
            (&Value::Object(list), Native::List) if self.machine.is_fresh(list) => {
                self.forget_items(list, cause)
            }
            (&Value::Object(dict), Native::Dict) if self.machine.is_fresh(dict) => {
                self.forget_entries(dict, cause)
            }
            _ => {}
        }
    }
}
