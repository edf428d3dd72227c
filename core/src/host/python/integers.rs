//! The unknowns that their uses show to be integers, since Python or NumPy would raise for anything else.
//!
//! ```text
//! work = cupy.empty((rows, 2 * k + 1))    # `rows` and `k` are integers
//! n = len(t) - k - 1                      # and so is this
//! ```

use ruff_python_ast::Operator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Python;
use super::natives::Native;
use crate::base::limits::python::INTEGER_OPERATORS;
use crate::host::engine::{Symbol, Value};

#[derive(Default)]
pub(super) struct Integers {
    used: FxHashSet<Symbol>,
    /// Of each result that is an integer exactly if its operands are.
    operands: FxHashMap<Symbol, [Value; 2]>,
}

impl Python<'_> {
    pub(super) fn note_arithmetic(&mut self, result: &Value, operator: Operator, operands: [Value; 2]) {
        let keeps_integers = matches!(
            operator,
            Operator::Add | Operator::Sub | Operator::Mult | Operator::FloorDiv | Operator::Mod
        );
        if let (&Value::Unknown(symbol), true) = (result, keeps_integers) {
            self.run.integers.operands.insert(symbol, operands);
        }
    }

    /// Notes a bound of a `range` or of a slice, or one of the sizes in a shape or a grid.
    pub(super) fn use_as_integer(&mut self, value: &Value) {
        let mut pending = vec![value.clone()];
        while let Some(value) = pending.pop() {
            for one in value.possibilities() {
                if let Value::Unknown(symbol) = *one
                    && self.is_opaque(one)
                    && self.run.integers.used.insert(symbol)
                {
                    pending.extend(self.run.integers.operands.get(&symbol).into_iter().flatten().cloned());
                }
            }
        }
    }

    /// The same for each item of a tuple or a list.
    pub(super) fn use_as_sizes(&mut self, sizes: &Value) {
        for item in self.exact_items(sizes).unwrap_or_default() {
            self.use_as_integer(&item.value);
        }
    }

    /// Whether it is an integer, of Python or of NumPy.
    pub(super) fn is_integral(&self, value: &Value) -> bool {
        self.is_integral_within(value, INTEGER_OPERATORS)
    }

    fn is_integral_within(&self, value: &Value, depth: usize) -> bool {
        let Integers { used, operands } = &self.run.integers;
        match *value {
            _ if self.is_integer(value) => true,
            // NumPy's narrow integers stay narrow beside Python's.
            _ if self.native(value) != Native::Other => false,
            Value::Unknown(symbol) if used.contains(&symbol) => true,
            Value::Unknown(symbol)
                if depth > 0
                    && let Some(operands) = operands.get(&symbol) =>
            {
                operands.iter().all(|operand| self.is_integral_within(operand, depth - 1))
            }
            _ => false,
        }
    }
}
