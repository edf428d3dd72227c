//! The buffers, images and other resources that the launching libraries make, and what is copied to them.

use crate::host::engine::{Cause, Value};
use crate::host::python::Python;
use crate::host::python::natives::{Array, Memory, Native, Resource};
use crate::host::python::sequences::{Arguments, Item, Sequence};
use crate::model::launch::Contents;

impl Python<'_> {
    /// `PACKAGE.NAME(...)`, under any of the package's modules.
    pub(super) fn call_on_memory(
        &mut self,
        package: &str,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (first, second) = (arguments.at(0), arguments.at(1));
        let resource = match (package, name) {
            ("pycuda", "In" | "Out" | "InOut") => {
                return Some(self.map(&first, |walk, array| {
                    let (element, typing) = match walk.native(array) {
                        Native::Array(array) => (array.element, array.typing),
                        _ => (None, None),
                    };
                    walk.typed(Native::Resource(Resource::Buffer { element, typing }))
                }));
            }
            ("pycuda", "managed_empty" | "managed_zeros" | "managed_empty_like" | "managed_zeros_like") => {
                Resource::Buffer { element: None, typing: None }
            }
            ("pycuda", "mem_alloc" | "mem_alloc_like") => Resource::Allocation,
            ("pycuda", "to_device") => return Some(self.filled_allocation(&first)),
            ("pyopencl", "Buffer") => {
                return Some(self.filled_allocation(&arguments.get(3, "hostbuf").unwrap_or_default()));
            }
            ("pycuda", "memcpy_htod" | "memcpy_htod_async" | "memcpy_dtoh" | "memcpy_dtoh_async") => {
                return Some(self.copy_between(&first, &second));
            }
            ("pyopencl", "enqueue_copy")
                if !arguments.keywords.iter().any(|(name, _)| name.contains("offset")) =>
            {
                return Some(self.copy_between(&second, &arguments.at(2)));
            }
            ("pyopencl", "GLBuffer") => Resource::Buffer { element: None, typing: None },
            ("pyopencl", "Image" | "create_image" | "image_from_array" | "GLTexture") => Resource::Image,
            ("pyopencl", "SVM") => Resource::Svm { element: self.element_of(&first) },
            ("pyopencl", "LocalMemory") => Resource::LocalMemory { bytes: self.count(&first) },
            ("pyopencl", "Sampler") => Resource::Sampler,
            ("cuda", "cuMemAlloc" | "cuMemAllocManaged" | "cuMemAllocAsync") => {
                let parts = [
                    self.machine.unknown(Cause::Expression),
                    self.typed(Native::Resource(Resource::DevicePointer)),
                ];
                return Some(self.tuple(parts));
            }
            ("cuda", "ProgramOptions") => return Some(self.program_options(arguments)),
            _ => return None,
        };
        Some(self.typed(Native::Resource(resource)))
    }

    fn filled_allocation(&mut self, host: &Value) -> Value {
        let allocation = self.typed(Native::Resource(Resource::Allocation));
        self.copy_between(&allocation, host);
        allocation
    }

    /// Notes the type of a host array that is copied to or from an allocation.
    fn copy_between(&mut self, first: &Value, second: &Value) -> Value {
        for (device, host) in [(first, second), (second, first)] {
            if let (&Value::Unknown(symbol), Native::Resource(Resource::Allocation)) =
                (device, self.native(device))
                && let Native::Array(Array { memory: Memory::Host, element: Some(element), .. }) =
                    self.native(host)
            {
                let location = self.machine.here();
                let contents = self.contents.entry(symbol).or_default();
                if contents.iter().all(|earlier| earlier.location != location) {
                    contents.push(Contents { element: element.shape, location });
                }
            }
        }
        self.machine.unknown(Cause::Expression)
    }

    /// cuda.core's options as a list of NVRTC's. A macro is a name or a `(name, value)` tuple, and a list holds several.
    fn program_options(&mut self, arguments: &Arguments) -> Value {
        let mut options: Vec<Value> = arguments.unknown_keywords.iter().cloned().collect();
        if let Some(standard) = arguments.keyword("std") {
            options.push(self.machine.concatenate(&[Value::text("-std="), standard.value.clone()]));
        }
        let macros = arguments.keyword("define_macro").map_or(Value::Null, |item| item.value.clone());
        let definitions = match self.native(&macros) {
            Native::List => self.sequence(&macros),
            _ => Sequence::of((macros != Value::Null).then_some(macros)),
        };
        options.extend(definitions.rest.map(|rest| rest.why));
        for Item { value, .. } in definitions.items {
            let definition =
                if self.as_list(&value).is_some() { self.join(&Value::text("="), &value) } else { value };
            options.push(self.machine.concatenate(&[Value::text("-D"), definition]));
        }
        self.tuple(options)
    }
}
