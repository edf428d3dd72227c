//! Variables on the device that a module is asked for by name, and the arrays that are held against them.
//!
//! ```text
//! address, size = module.get_global("taps")                 # PyCUDA
//! cuda.memcpy_htod(address, taps)
//! cupy.ndarray(8, cupy.float32, module.get_global("taps"))  # CuPy
//! ```

use crate::host::engine::{Cause, Given, Guard, LaunchCall, Value, Way};
use crate::host::python::Python;
use crate::host::python::calls::Site;
use crate::host::python::natives::{Array, Native};
use crate::host::python::sequences::{Arguments, Item};
use crate::model::launch::{self, Api, Argument, Transport};

impl Python<'_> {
    /// `module.get_global(name)`. The variable has a handle, as a kernel has.
    pub(in crate::host::python) fn get_global(
        &mut self,
        api: Api,
        module: &Value,
        arguments: &Arguments,
    ) -> Value {
        let variable = self.machine.new_kernel(api, module, &arguments.at(0));
        if api != Api::PyCuda {
            return variable;
        }
        let size = self.machine.unknown(Cause::Expression);
        self.tuple([variable, size])
    }

    /// Holds an array against a variable, if `variable` is one.
    pub(super) fn copy_to_variable(&mut self, variable: &Value, array: &Item, site: &Site<'_>) {
        let (&Value::Object(handle), Native::Array(Array { element: Some(element), count, typing, .. })) =
            (variable, self.native(&array.value))
        else {
            return;
        };
        let Some(api) = self.machine.api_of(handle) else { return };
        let (location, text) = match array.placed {
            Some(placed) => (self.modules.location(placed.place), self.modules.code(placed.place)),
            None => (site.location.clone(), ""),
        };
        // Of an array whose length is not known, the first element stands for the others.
        let shape = count
            .filter(|&count| count > 1)
            .map_or(element.shape.clone(), |count| element.array(count).shape);
        let argument = Argument {
            typing,
            stated_size: count.and(shape.size()),
            ..Argument::new(location, text, launch::Value::Typed(shape))
        };
        let given = Given::Settled(launch::Arguments::Copy(Box::new(argument)));
        let call = LaunchCall {
            api,
            location: site.location.clone(),
            kernel: variable.clone(),
            kernel_location: site.location.clone(),
        };
        self.machine
            .launch(call, vec![Way { guard: Guard::ALWAYS, transport: Transport::PointerArray, given }]);
    }

    /// Looks at a call of a package that gave `result`.
    pub(super) fn note_variable_use(
        &mut self,
        package: &str,
        name: &str,
        arguments: &Arguments,
        result: &Value,
        site: &Site<'_>,
    ) {
        match (package, name, arguments.item(1, "src"), arguments.get(2, "memptr")) {
            ("pycuda", "memcpy_htod" | "memcpy_htod_async", Some(array), _) => {
                self.copy_to_variable(&arguments.at(0), &array, site)
            }
            ("cupy", "ndarray", _, Some(variable)) => {
                self.copy_to_variable(&variable, &result.clone().into(), site)
            }
            _ => {}
        }
    }
}
