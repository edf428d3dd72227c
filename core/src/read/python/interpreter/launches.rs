//! Recognises each library's ways of launching, and notes what the call was given.

use std::rc::Rc;

use ruff_python_ast::ExprCall;
use ruff_text_size::Ranged;

use super::Interpreter;
use super::state::Owner;
use crate::base::limits;
use crate::model::launch::Api;
use crate::read::python::library::handles;
use crate::read::python::object::{Arguments, Dict, Item, Kernel, Object, Sequence, Text};
use crate::read::python::sightings::{Payload, Sighting};

/// The methods whose arguments a handle remembers. The heap holds them under these names.
const PREPARE: &str = "prepare";
/// No method: what `prepare` was given as the block.
const PREPARED_BLOCK: &str = "prepared block";
const SCALAR_TYPES: &str = "set_scalar_arg_dtypes";
const ALL_ARGUMENTS: &str = "set_args";
const ONE_ARGUMENT: &str = "set_arg";

fn owner(handle: Option<&Rc<Kernel>>) -> Owner {
    match handle.filter(|kernel| !kernel.name.is_all_gaps()) {
        Some(kernel) => Owner::Kernel(kernel.module, kernel.name.value.clone()),
        None => Owner::UntracedKernel,
    }
}

fn as_kernel(object: &Object) -> Option<&Rc<Kernel>> {
    match object {
        Object::Kernel(kernel) => Some(kernel),
        _ => None,
    }
}

/// The handles that an argument may be. None stands for one that was not traced.
fn handles_in(object: &Object) -> impl Iterator<Item = Option<&Rc<Kernel>>> {
    object.alternatives().iter().filter(|object| **object != Object::None).map(as_kernel)
}

fn is_dimensions(object: &Object) -> bool {
    object.as_items().is_some_and(|items| (1..=3).contains(&items.len()))
}

impl<'a> Interpreter<'a> {
    fn imports(&self, package: &str) -> bool {
        self.modules.mentions(self.frame.module, package)
    }

    fn sight(&mut self, api: Api, handle: Option<&Rc<Kernel>>, payloads: Vec<Payload>, call: &ExprCall) {
        if self.budget.is_spent() {
            return;
        }
        self.note_gpu_function();
        let mut calls = vec![self.place(call.range())];
        let mut is_conditional = false;
        for frame in self.callers.iter().chain([&self.frame]).rev() {
            let Some(call) = frame.call else { break };
            calls.push(call);
            is_conditional |= frame.open_branches > 0 || frame.is_in_doubt;
        }
        let callee = self.place(call.func.range());
        for payload in payloads {
            self.budget.spend(payload.values.items.len());
            let sighting = Sighting {
                calls: calls.clone(),
                callee,
                is_conditional,
                api,
                handle: handle.cloned(),
                payload,
            };
            self.findings.sightings.push(sighting);
        }
    }

    /// `kernel(...)`.
    pub(super) fn call_kernel(&mut self, kernel: &Rc<Kernel>, arguments: &Arguments, call: &ExprCall) {
        let takes_tuple =
            arguments.keyword("args").is_some() || matches!(arguments.get(2, ""), Some(Object::Sequence(_)));
        let api = match kernel.program.api {
            Some(api) => api,
            None if self.imports("pycuda") && !self.imports("cupy") => Api::PyCuda,
            None if self.imports("cupy") && takes_tuple => Api::CuPy,
            None => {
                self.call_untraced_as(Some(kernel), arguments, call);
                return;
            }
        };
        self.launch_directly(api, Some(kernel), arguments, call);
    }

    fn launch_directly(
        &mut self,
        api: Api,
        handle: Option<&Rc<Kernel>>,
        arguments: &Arguments,
        call: &ExprCall,
    ) {
        let payloads = match api {
            Api::CuPy => {
                let Some(values) = arguments.get(2, "args") else { return };
                values.alternatives().iter().map(|values| Payload::plain(values.iterate())).collect()
            }
            Api::PyCuda if arguments.keyword("block").is_some() => vec![Payload::plain(arguments.from(0))],
            Api::PyOpenCl if arguments.get(2, "").is_some() => {
                self.heap.store(owner(handle), ALL_ARGUMENTS, arguments.from(3).into());
                self.with_scalar_types(handle, &arguments.from(3))
            }
            _ => return,
        };
        self.sight(api, handle, payloads, call);
    }

    /// A call of something unknown is a launch if it has the unmistakable form of one. Returns whether it is.
    pub(super) fn call_untraced(&mut self, arguments: &Arguments, call: &ExprCall) -> bool {
        self.call_untraced_as(None, arguments, call)
    }

    fn call_untraced_as(
        &mut self,
        handle: Option<&Rc<Kernel>>,
        arguments: &Arguments,
        call: &ExprCall,
    ) -> bool {
        let written = |position: usize| {
            call.arguments
                .args
                .get(position)
                .map_or("", |argument| self.modules.code(self.place(argument.range())))
        };
        let has_keyword = |name: &str| call.arguments.find_keyword(name).is_some();
        let is_size = |position: usize, name: &str| {
            has_keyword(name)
                || is_dimensions(arguments.required(position, ""))
                || written(position).contains(name)
        };
        let is_cupy = is_size(0, "grid")
            && is_size(1, "block")
            && (has_keyword("args")
                || (call.arguments.args.len() == 3 && call.arguments.args[2].is_tuple_expr()))
            && self.imports("cupy");
        let is_pycuda = has_keyword("block")
            && (has_keyword("grid") || arguments.keyword("block").is_some_and(is_dimensions))
            && self.imports("pycuda");
        let is_pyopencl = written(0).ends_with("queue")
            && (written(2) == "None" || is_dimensions(arguments.required(2, "")))
            && (written(1).ends_with(".shape") || is_dimensions(arguments.required(1, "")))
            && call.arguments.args.len() > 3
            && self.imports("pyopencl");

        if is_cupy || is_pycuda {
            self.launch_directly(if is_cupy { Api::CuPy } else { Api::PyCuda }, handle, arguments, call);
        } else if is_pyopencl {
            // In `program.name(...)`, the attribute is the kernel's name.
            let named = call.func.as_attribute_expr().map(|attribute| {
                let name = Text::new(&attribute.attr, None);
                Rc::new(Kernel {
                    program: handles::untraced(Some(Api::PyOpenCl)),
                    name,
                    module: self.frame.module,
                })
            });
            self.launch_directly(Api::PyOpenCl, named.as_ref(), arguments, call);
        }
        is_cupy || is_pycuda || is_pyopencl
    }

    /// The methods of a handle that launch, or that prepare a launch.
    pub(super) fn call_handle_method(
        &mut self,
        receiver: &Object,
        name: &str,
        arguments: &Arguments,
        call: &ExprCall,
    ) -> Option<Object> {
        if !matches!(receiver, Object::Kernel(_) | Object::Unknown) {
            return None;
        }
        let handle = as_kernel(receiver);
        match name {
            PREPARE => {
                self.heap.store(owner(handle), PREPARE, arguments.required(0, "arg_types").clone());
                let block = arguments.required(1, "block");
                if block.as_items().is_some_and(|sizes| sizes.len() == 3) {
                    self.heap.store(owner(handle), PREPARED_BLOCK, block.clone());
                }
                return Some(receiver.clone());
            }
            SCALAR_TYPES | "set_arg_types" => {
                self.heap.store(owner(handle), SCALAR_TYPES, arguments.first().clone())
            }
            ALL_ARGUMENTS => self.heap.store(owner(handle), ALL_ARGUMENTS, arguments.from(0).into()),
            ONE_ARGUMENT => {
                let setting = Dict::maybe(Object::Int(arguments.first().integer()), arguments.from(1).into());
                self.heap.store(owner(handle), ONE_ARGUMENT, setting.into());
            }
            "prepared_call" | "prepared_timed_call" | "prepared_async_call" => {
                // Old releases took the block in `prepare`, so that the values follow the grid.
                let lacks_block = match arguments.required(1, "") {
                    Object::Buffer(_) | Object::Int(_) | Object::Scalar(_) => true,
                    Object::Sequence(_) => false,
                    _ => self.remembered(handle, PREPARED_BLOCK).is_some(),
                };
                let values = arguments
                    .from(usize::from(name == "prepared_async_call") + if lacks_block { 1 } else { 2 });
                let formats = self.remembered(handle, PREPARE).unwrap_or_default();
                self.sight(Api::PyCuda, handle, Payload::converted(&values, &formats), call);
            }
            _ => return None,
        }
        Some(Object::Unknown)
    }

    /// What a method of this handle was given. Where the handle is not traced, nothing is known of that.
    fn remembered(&self, handle: Option<&Rc<Kernel>>, method: &str) -> Option<Object> {
        let stored = self.previous_heap.stored(owner(handle), method);
        (stored != Object::Never && owner(handle) != Owner::UntracedKernel).then_some(stored)
    }

    fn was_called_untraced(&self, method: &str) -> bool {
        self.previous_heap.stored(Owner::UntracedKernel, method) != Object::Never
    }

    /// What a PyOpenCL kernel sends for these values.
    fn with_scalar_types(&self, handle: Option<&Rc<Kernel>>, values: &Sequence) -> Vec<Payload> {
        match self.remembered(handle, SCALAR_TYPES) {
            Some(types) => Payload::converted(values, &types),
            None => {
                let may_convert =
                    owner(handle) == Owner::UntracedKernel || self.was_called_untraced(SCALAR_TYPES);
                if may_convert {
                    Payload::converted(values, &Object::Unknown)
                } else {
                    vec![Payload::plain(values.clone())]
                }
            }
        }
    }

    /// The arguments that a PyOpenCL kernel may hold when it is enqueued. They persist, so order is ignored.
    fn set_arguments(&self, handle: Option<&Rc<Kernel>>) -> Vec<Sequence> {
        let unknown = || vec![Sequence::repeating(Object::Unknown)];
        let mut lists: Vec<Sequence> = match self.remembered(handle, ALL_ARGUMENTS) {
            Some(lists) => lists.alternatives().iter().map(Object::iterate).collect(),
            None => vec![Sequence::default()],
        };
        let singles = match self.remembered(handle, ONE_ARGUMENT) {
            Some(Object::Dict(singles)) => singles.entries.clone(),
            Some(_) => return unknown(),
            None => Vec::new(),
        };
        let has_untraced_setter =
            self.was_called_untraced(ONE_ARGUMENT) || self.was_called_untraced(ALL_ARGUMENTS);
        for list in &mut lists {
            let mut slots: Vec<Option<Item>> = list.items.drain(..).map(Some).collect();
            let is_partly_set = slots.is_empty() && (singles.is_empty() || has_untraced_setter);
            for setting in &singles {
                let Some(index) = setting.key.count().filter(|&index| index < limits::PARAMETERS as u64)
                else {
                    return unknown();
                };
                let index = index as usize;
                let mut item = setting.value.iterate().items.into_iter().next().unwrap_or_default();
                slots.resize(slots.len().max(index + 1), None);
                if let Some(other) = slots[index].take() {
                    item.object = item.object.join(other.object);
                }
                slots[index] = Some(item);
            }
            list.items = slots.into_iter().map(Option::unwrap_or_default).collect();
            if is_partly_set {
                list.rest = Some(Object::Unknown);
            }
        }
        lists
    }

    /// The functions that take a handle and launch it. Returns whether this is one.
    pub(super) fn call_launcher(
        &mut self,
        dotted_name: &str,
        arguments: &Arguments,
        call: &ExprCall,
    ) -> bool {
        let package = dotted_name.split('.').next().unwrap_or_default();
        let name = dotted_name.rsplit('.').next().unwrap_or_default();
        match (package, name) {
            ("pyopencl", "enqueue_nd_range_kernel") => {
                for handle in handles_in(arguments.required(1, "kernel")) {
                    let lists = self.set_arguments(handle);
                    let payloads =
                        lists.iter().flat_map(|values| self.with_scalar_types(handle, values)).collect();
                    self.sight(Api::PyOpenCl, handle, payloads, call);
                }
            }
            ("cuda", "launch") => {
                for handle in handles_in(arguments.required(2, "kernel")) {
                    self.sight(Api::CudaCore, handle, vec![Payload::plain(arguments.from(3))], call);
                }
            }
            ("cuda", "cuLaunchKernel" | "cuLaunchCooperativeKernel" | "cuLaunchKernelEx") => {
                let is_extended = name == "cuLaunchKernelEx";
                let parameters = arguments.required(if is_extended { 2 } else { 9 }, "kernelParams");
                for handle in handles_in(arguments.required(usize::from(is_extended), "f")) {
                    let payloads = parameters.alternatives().iter().flat_map(driver_payloads).collect();
                    self.sight(Api::CudaBindings, handle, payloads, call);
                }
            }
            _ => return false,
        }
        true
    }
}

/// cuda.bindings' `kernelParams`: a pair of values and types, or a table of addresses, or that table's address.
fn driver_payloads(parameters: &Object) -> Vec<Payload> {
    let table = match parameters {
        Object::Address(table) => table,
        _ => parameters,
    };
    match table {
        Object::Sequence(addresses) if addresses.is_list => vec![Payload::plain(Sequence::clone(addresses))],
        _ => match table.as_items() {
            Some([values, types]) if !matches!(values.object, Object::Address(_)) => {
                Payload::converted(&values.object.iterate(), &types.object)
            }
            _ => vec![Payload::plain(table.iterate())],
        },
    }
}
