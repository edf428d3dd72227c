//! Classes that keep a kernel's arguments in lists of their own, and set them all when it is launched.
//!
//! ```text
//! void Kernel::add(Array &a) { arrays.push_back(&a); }
//! void Kernel::run() { for (int i = 0; i < arrays.size(); i++) kernel.setArg(i, arrays[i]->buffer); .. }
//! ```
//!
//! One `add` that is missed moves every later argument. A long run passes over code and drops conditions, so once
//! such a list is filled in one, the class's launches have unknown arguments.

use super::Cxx;
use super::calls::Call;
use super::types::Ty;
use crate::base::limits;
use crate::host::apis::{Effect, Model, Slot};
use crate::host::engine::{Cause, FunctionId, LaunchCall, Sort, Value, Way};

impl<'a> Cxx<'a> {
    /// Called where a list grows.
    pub(super) fn note_gathering(&mut self) {
        if self.machine.steps() > limits::cxx::UNSKIMMED_STEPS
            && let Some(Value::Object(this)) = self.frame.this
            && let Some(class) = self.frame.env.class.and_then(|ty| self.types.class(ty))
            && let Some(&function) =
                self.frame.functions.last().filter(|&&function| function != FunctionId::CLOSURE)
            && self.index[function].body.is_some_and(|body| body.tokens.0.len() <= limits::cxx::TINY_TOKENS)
            && self.machine.holds_handle(vec![this])
        {
            let key = self.class_key(class);
            self.search.gatherers.insert(key);
        }
    }

    pub(super) fn is_gatherer(&mut self, ty: Option<Ty>) -> bool {
        if self.search.gatherers.is_empty() {
            return false;
        }
        let Some(class) = ty.and_then(|ty| self.types.class(ty)) else {
            return false;
        };
        let key = self.class_key(class);
        self.search.gatherers.contains(&key)
    }

    /// Stands for a call that sets an argument or launches, within a method of such a class. False for any other.
    pub(super) fn call_unsure(&mut self, model: &Model, call: &Call<'_, 'a>) -> bool {
        let slot = match model.effect {
            _ if !self.frame.is_gathering => return false,
            Effect::SetArgument { .. } => return true,
            Effect::Launch { kernel, .. } => kernel,
            _ => return false,
        };
        let handle = if let Slot::At(position) = slot { call.operands.get(position) } else { call.receiver };
        let Some(handle) = handle else { return false };
        let (kernel, location) = (self.scalar_value(handle), self.locate(call.tokens));
        let why = self.machine.symbol(Cause::Limit(limits::cxx::GATHERING_NAME), Sort::Any);
        let launch = LaunchCall {
            api: model.api,
            location,
            kernel,
            kernel_location: self.locate(handle.written.tokens),
        };
        self.machine.launch(launch, vec![Way::unknown(model.api.usual_transport(), why)]);
        true
    }
}
