//! Finds the rows of `apis` that a call means, and applies them.

use ruff_text_size::Ranged;

use super::Python;
use super::calls::Site;
use super::index::{Binding, Function};
use super::modules::is_distinctive;
use super::natives::{Native, exact};
use super::sequences::{Arguments, Item, Placed, Sequence};
use crate::base::options::Choice;
use crate::host::apis::python::{PACKAGES, Package};
use crate::host::apis::{Effect, Lines, Model, Passing, Slot};
use crate::host::engine::{
    self, Address, ApiCall, Cause, Cell, Key, Kind, Machine, Operand, Sent, Tag, Value, Walk,
};
use crate::model::launch::{Api, Transport};

/// In a program, holds the name of the library that made it. The engine's own cells are below this one.
const LIBRARY: Key = Key::Variable(16);
/// An operand that was not written out.
const NOWHERE: Tag = Tag(u32::MAX);

/// The attributes of a PyOpenCL program that are not its kernels.
const PROGRAM_ATTRIBUTES: [&str; 12] = [
    "all_kernels",
    "get_info",
    "get_build_info",
    "binaries",
    "binary_sizes",
    "kernel_names",
    "num_kernels",
    "num_devices",
    "devices",
    "context",
    "source",
    "int_ptr",
];

/// A call, as a row sees it.
pub(super) struct RowCall<'c, 'a> {
    pub api: Api,
    pub receiver: Option<Value>,
    pub arguments: &'c Arguments,
    pub site: &'c Site<'a>,
}

impl RowCall<'_, '_> {
    pub fn item(&self, slot: Slot) -> Option<Item> {
        match slot {
            Slot::Receiver => self.receiver.clone().map(Item::from),
            Slot::At(position) | Slot::Through(position) => self.arguments.item(position, ""),
            Slot::Named(position, name) => self.arguments.item(position, name),
            Slot::Last => self.arguments.positional.items.last().cloned(),
            Slot::Result => None,
        }
    }
}

fn rows_named<'r>(rows: &'r [Model], name: &'r str) -> impl Iterator<Item = &'r Model> {
    rows.iter().filter(move |row| row.path == name)
}

fn package_of(api: Api) -> Option<&'static Package> {
    PACKAGES.iter().find(|package| package.api == api)
}

impl<'a> Python<'a> {
    /// The library that made a program or a kernel.
    pub(super) fn api_of(&mut self, handle: &Value) -> Option<Api> {
        let Value::Object(object) = *handle else { return None };
        if !self.machine.is_program(handle) {
            return self.machine.api_of(object);
        }
        let name = exact(&self.machine.read(Cell { object, key: LIBRARY }))?;
        PACKAGES.iter().map(|package| package.api).find(|api| api.name() == name)
    }

    pub(super) fn uses(&self, api: Api) -> bool {
        self.modules.packages(self.frame.module).iter().any(|package| package.api == api)
    }

    /// A function of a launching package, under any of its modules.
    pub(super) fn call_package(
        &mut self,
        package: &str,
        name: &str,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        for package in PACKAGES.iter().filter(|candidate| candidate.name == package) {
            let call = RowCall { api: package.api, receiver: None, arguments, site };
            if let Some(row) = rows_named(package.c_functions, name).next() {
                return self.apply_c_row(row, &call);
            }
            if let Some(result) = self.apply_rows(rows_named(package.functions, name), call) {
                return Some(result);
            }
        }
        None
    }

    /// A method of a value that is a program or a kernel on some path, and on the others one that was not traced.
    pub(super) fn call_handle_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        let first = receiver.possibilities().find(|one| self.is_handle(one))?;
        let api = self.api_of(first)?;
        for one in receiver.possibilities() {
            if *one != Value::Null && !self.is_opaque(one) && self.api_of(one) != Some(api) {
                return None;
            }
        }
        let is_kernel = self.machine.is_kernel(first);
        // Both libraries have a `get_function`, so the form of the call says whose a module from elsewhere is.
        let has_block = arguments.keyword("block").is_some() && arguments.keyword("args").is_none();
        let api =
            if api == Api::CuPy && is_kernel && (name != "__call__" || has_block) && self.uses(Api::PyCuda) {
                Api::PyCuda
            } else {
                api
            };
        if name == "get_global" && !is_kernel {
            return Some(self.get_global(api, receiver, arguments));
        }
        let package = package_of(api)?;
        let rows = if is_kernel { package.kernel_methods } else { package.program_methods };
        let receiver = self.without_missing(receiver);
        self.apply_rows(rows_named(rows, name), RowCall { api, receiver: Some(receiver), arguments, site })
    }

    /// Calls a value that was not traced as a kernel of this library.
    pub(super) fn call_as_kernel(
        &mut self,
        api: Api,
        callee: &Value,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        let rows = rows_named(package_of(api)?.kernel_methods, "__call__");
        self.apply_rows(rows, RowCall { api, receiver: Some(callee.clone()), arguments, site })
    }

    /// Beside a handle that is stored in a cache, what the cache held before is the same. So is an optional parameter
    /// beside the handle that is made in its place, until a caller shows otherwise.
    pub(super) fn without_missing(&mut self, handle: &Value) -> Value {
        if !handle.possibilities().any(|one| self.is_handle(one)) {
            return handle.clone();
        }
        self.map(handle, |walk, one| match *one {
            _ if walk.native(one) == Native::Missing => Value::Never,
            Value::Unknown(symbol) if walk.machine.comes_from(symbol, &walk.run.optional_parameters) => {
                walk.machine.depend_on(symbol);
                Value::Never
            }
            _ => one.clone(),
        })
    }

    /// A method of an object whose class is not known, in a module that uses a library which has such a method.
    pub(super) fn call_untraced_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        let is_given_a_kernel =
            arguments.values().iter().flat_map(Value::possibilities).any(|one| self.machine.is_kernel(one));
        let is_own_name = self.index.method_names.contains(name);
        for package in self.modules.packages(self.frame.module) {
            let methods = package.program_methods.iter().chain(package.kernel_methods);
            let is_plausible = |row: &&Model| {
                is_distinctive(name) || (!is_own_name && matches!(row.effect, Effect::DeclareTypes { .. }))
            };
            let others = if is_given_a_kernel { package.other_methods } else { &[] };
            let rows = methods.filter(is_plausible).chain(others).filter(|row| row.path == name);
            let call = RowCall { api: package.api, receiver: Some(receiver.clone()), arguments, site };
            if let Some(result) = self.apply_rows(rows, call) {
                return Some(result);
            }
        }
        // In `program.name(...)`, the attribute is the kernel's name.
        if self.form_of_launch(arguments) == Some(Api::PyOpenCl)
            && (!is_own_name || self.waits_like_pyopencl(arguments))
            && self.index.storers(name).is_empty()
        {
            let kernel = self.machine.new_kernel(Api::PyOpenCl, receiver, &Value::text(name));
            return self.call_handle_method(&kernel, "__call__", arguments, site);
        }
        None
    }

    /// `handle.name`, where that is not called at once.
    pub(super) fn handle_attribute(&mut self, handle: &Value, name: &Value) -> Value {
        let package = self.api_of(handle).and_then(package_of);
        let is_kernel = self.machine.is_kernel(handle);
        if let (&Value::Object(kernel), Some("function_name")) = (handle, exact(name).as_deref())
            && let Some(name) = self.machine.name_of(kernel)
        {
            return name;
        }
        let rows =
            package.map_or(
                &[][..],
                |package| if is_kernel { package.kernel_methods } else { package.program_methods },
            );
        let known = exact(name).unwrap_or_default();
        if rows_named(rows, &known).next().is_some() || (!is_kernel && known == "all_kernels") {
            return self.compound(Native::Method(known.into()), std::slice::from_ref(handle));
        }
        if !PROGRAM_ATTRIBUTES.contains(&known.as_str()) && !known.starts_with("__") {
            let (arguments, site) = (Arguments::of([name.clone()]), Site::implicit(&self.machine.here()));
            if let Some(kernel) = self.call_handle_method(handle, "__getattr__", &arguments, &site) {
                return kernel;
            }
        }
        // The compiled code of a program stands for it.
        if !is_kernel && matches!(known.as_str(), "code" | "ctypes" | "data" | "handle") {
            return handle.clone();
        }
        self.unknown_result(&known, std::slice::from_ref(handle))
    }

    /// `program.all_kernels()`.
    pub(super) fn all_kernels(&mut self, program: &Value) -> Value {
        let name = self.unknown_result("all_kernels", std::slice::from_ref(program));
        let kernel = self.machine.new_kernel(Api::PyOpenCl, program, &name);
        self.new_sequence(Native::List, Sequence::open(kernel, name))
    }

    /// A function that the project's settings describe.
    pub(super) fn call_own_row(
        &mut self,
        function: &Function<'a>,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        if self.own_rows.is_empty() {
            return None;
        }
        let Some(class) = function.class else {
            return self.call_own_row_named(function.name, None, arguments, site);
        };
        let path = format!("{}.{}", self.index.class_name(class), function.name);
        if function.binding == Binding::Nothing {
            return self.call_own_row_named(&path, None, arguments, site);
        }
        let others = Arguments { positional: arguments.positional.skipping(1), ..arguments.clone() };
        self.call_own_row_named(&path, Some(arguments.at(0)), &others, site)
    }

    pub(super) fn call_own_row_named(
        &mut self,
        path: &str,
        receiver: Option<Value>,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        let api = rows_named(self.own_rows, path).next()?.api;
        self.apply_rows(rows_named(self.own_rows, path), RowCall { api, receiver, arguments, site })
    }

    /// Gives what the last row made, or else the receiver. None if no row fits.
    fn apply_rows<'r>(
        &mut self,
        rows: impl Iterator<Item = &'r Model>,
        mut call: RowCall<'_, 'a>,
    ) -> Option<Value> {
        let mut result = None;
        for row in rows {
            let is_made =
                result.is_some() && matches!(row.effect, Effect::Compile { .. } | Effect::Load { .. });
            if let Some(made) = (!is_made).then(|| self.apply_row(row, &call)).flatten() {
                if made != Value::Never {
                    call.receiver = Some(made);
                }
                let is_handle = !row.effect.launches();
                result = Some(match &call.receiver {
                    Some(handle) if is_handle => handle.clone(),
                    _ => self.machine.unknown(Cause::Expression),
                });
            }
        }
        result
    }

    /// A C function's outputs are no operands in Python, and are returned after the status.
    fn apply_c_row(&mut self, row: &Model, call: &RowCall<'_, 'a>) -> Option<Value> {
        let status = self.machine.unknown(Cause::Expression);
        let output = match row.effect {
            Effect::Compile { program: slot, .. }
            | Effect::Load { program: slot, .. }
            | Effect::GetKernel { kernel: slot, .. }
            | Effect::Same { to: slot, .. } => slot,
            _ => Slot::Result,
        };
        let Slot::Through(position) = output else {
            self.apply_row(row, call)?;
            return Some(self.tuple([status]));
        };
        let cell = Cell { object: self.machine.new_object(Kind::Record, None), key: Key::Index(0) };
        let pointer = Item::from(Value::Address(Address { cell, pointee: NOWHERE }));
        let mut arguments = call.arguments.clone();
        let items = &mut arguments.positional.items;
        // A buffer that the caller has made is filled in place.
        let buffer = call
            .site
            .written
            .and_then(|written| if position > 0 { written.arguments.args.get(position) } else { None });
        items.splice(
            position.min(items.len())..(position + usize::from(buffer.is_some())).min(items.len()),
            [pointer],
        );
        self.apply_row(row, &RowCall { arguments: &arguments, receiver: None, ..*call })?;
        let made = self.machine.read(cell);
        self.mark_programs(&made, call.api);
        match buffer {
            Some(buffer) => {
                self.assign(buffer, made.into());
                Some(self.tuple([status]))
            }
            None => Some(self.tuple([status, made])),
        }
    }

    /// A function that cannot be seen, given a status and a handle, is taken to check the one and return the other.
    pub(super) fn without_status(&mut self, arguments: &Arguments) -> Option<Value> {
        let [argument] = arguments.positional.exact()? else { return None };
        let [status, result] = &self.exact_items(&argument.value)?[..] else { return None };
        let is_made = |one: &Value| self.is_handle(one) || matches!(self.native(one), Native::Resource(_));
        (self.is_opaque(&status.value) && result.value.possibilities().any(is_made))
            .then(|| result.value.clone())
    }

    fn apply_row(&mut self, row: &Model, call: &RowCall<'_, 'a>) -> Option<Value> {
        self.machine.move_to(call.site.location.clone());
        let result = match row.effect {
            Effect::Launch { kernel, arguments } => {
                self.launch(call, kernel, arguments).map(|()| Value::Never)
            }
            Effect::Node { node, .. } => self.launch_node(call, node).map(|()| Value::Never),
            Effect::SetArguments { kernel, first } => {
                self.set_arguments(call, kernel, first).map(|()| Value::Never)
            }
            Effect::DeclareTypes { kernel, types } => {
                self.declare_types(call, kernel, types).map(|()| Value::Never)
            }
            Effect::NameInstance { program, name } if call.receiver.is_some() => {
                let program = call.item(program)?.value;
                let names = call.item(name).map_or(Value::Null, |item| item.value);
                for name in if names == Value::Null { Vec::new() } else { self.sequence(&names).items } {
                    self.machine.name_instance(&program, &name.value);
                }
                Some(Value::Never)
            }
            _ => self.apply_in_engine(row, call),
        };
        if result.is_some() {
            self.machine.note_row(row);
        }
        result
    }

    fn apply_in_engine(&mut self, row: &Model, call: &RowCall<'_, 'a>) -> Option<Value> {
        let mut arguments = call.arguments.clone();
        // What `*` and `**` may hide is unknown, and not absent.
        for slot in slots_of(&row.effect) {
            let (Slot::At(position) | Slot::Named(position, _)) = slot else { continue };
            let name = if let Slot::Named(_, name) = slot { name } else { "" };
            let given =
                call.arguments.positional.items.get(position).or_else(|| call.arguments.keyword(name));
            if given.is_none() && name.is_empty() {
                continue;
            }
            let Some(mut item) = call.item(slot) else { continue };
            item.value = self.prepared_operand(&item.value, row, slot, call.api);
            arguments.keywords.retain(|(keyword, _)| keyword != name);
            match arguments.positional.items.get_mut(position) {
                Some(operand) => *operand = item,
                None => arguments.keywords.push((name.to_owned(), item)),
            }
        }
        if let Effect::Compile { source: Lines { text: slot, .. }, .. } | Effect::Load { path: slot, .. } =
            row.effect
            && call.item(slot)?.value == Value::Null
        {
            return None;
        }
        let mut operand = |item: &Item| self.operand(item, call.site);
        let mut api_call = ApiCall {
            location: call.site.location.clone(),
            receiver: call.receiver.clone().map(|receiver| operand(&receiver.into())),
            arguments: arguments.positional.items.iter().map(&mut operand).collect(),
            keywords: arguments.keywords.iter().map(|(name, item)| (name.clone(), operand(item))).collect(),
        };
        if let Effect::Compile { source, .. } = row.effect
            && let Some(source) = api_call.operand(source.text).map(|operand| operand.value.clone())
        {
            self.quote(&source);
        }
        if let Some(receiver) = &mut api_call.receiver {
            receiver.value = self.without_missing(&receiver.value);
        }
        let made = engine::apply(self, &Model { api: call.api, ..row.clone() }, &api_call)?;
        self.mark_programs(&made, call.api);
        if let Effect::Compile { options: Some(options), .. } = row.effect
            && api_call.operand(options.text).is_none()
        {
            self.machine.build_program(&made, &Value::Null);
        }
        // CuPy hands the source to nvcc on request, which does not define NVRTC's own macro.
        let backend = call.arguments.keyword("backend").and_then(|backend| exact(&backend.value));
        if matches!(row.effect, Effect::Compile { .. }) && backend.as_deref() == Some("nvcc") {
            self.machine.add_option(&made, "-U__CUDACC_RTC__");
        }
        let is_generic = match row.effect {
            Effect::GetKernel { name, .. } => {
                api_call.operand(name).is_some_and(|name| name.value.first_unknown().is_some())
            }
            _ => false,
        };
        self.note_habit(|habits| {
            habits.makes = true;
            habits.is_generic |= is_generic;
        });
        Some(made)
    }

    /// An operand as the engine takes it.
    fn prepared_operand(&mut self, value: &Value, row: &Model, slot: Slot, api: Api) -> Value {
        match row.effect {
            // PyOpenCL joins a list of options into one line.
            Effect::Build { options, .. } if options.text == slot && api == Api::PyOpenCl => {
                self.map(value, |walk, one| match walk.as_list(one) {
                    Some(_) => walk.join(&Value::text(" "), one),
                    None => one.clone(),
                })
            }
            // cuda.core takes either compiled code or its path.
            Effect::Compile { source, options: None, .. } if source.text == slot && api == Api::CudaCore => {
                let is_path = matches!(value, Value::Text(text) if !text.parts().concat().contains('\n'));
                if is_path { self.machine.file_contents(value) } else { value.clone() }
            }
            Effect::GetKernel { name, .. } if name == slot => self.printed(value),
            _ => self.underlying(value),
        }
    }

    fn mark_programs(&mut self, made: &Value, api: Api) {
        for one in made.possibilities() {
            if let (&Value::Object(object), true) = (one, self.machine.is_program(one))
                && self.machine.is_fresh(object)
            {
                self.machine.declare(Cell { object, key: LIBRARY }, Value::text(api.name()));
            }
        }
    }

    fn operand(&mut self, item: &Item, site: &Site<'a>) -> Operand {
        let Some(placed) = item.placed else {
            let location = site.written.map_or(site.location.clone(), |call| self.locate(call.func.range()));
            return Operand { value: item.value.clone(), location, tag: NOWHERE };
        };
        let tag = Tag(self.places.add(placed) as u32);
        Operand { value: item.value.clone(), location: self.modules.location(placed.place), tag }
    }

    fn item_of(&self, operand: &Operand, value: &Value) -> Item {
        let placed: Option<Placed> = self.places.get(operand.tag.0 as usize);
        Item { value: value.clone(), placed }
    }
}

/// The operands of a row that make a program or a handle.
fn slots_of(effect: &Effect) -> Vec<Slot> {
    match *effect {
        Effect::Compile { source, options, .. } => {
            [Some(source), options].into_iter().flatten().map(|lines| lines.text).collect()
        }
        Effect::Load { path, .. } => vec![path],
        Effect::Build { options, .. } => vec![options.text],
        Effect::GetKernel { program, name, .. } => program.into_iter().chain([name]).collect(),
        _ => Vec::new(),
    }
}

impl Walk for Python<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn pointee(
        &mut self,
        pointer: &Value,
        operand: &Operand,
        _: Transport,
        _: Option<crate::base::units::Size>,
    ) -> Sent {
        let item = self.item_of(operand, pointer);
        self.send_one(&item, Api::CudaBindings, &super::packing::Conversion::Pointee)
    }

    fn by_value(&mut self, operand: &Operand, api: Api, _: Passing) -> Value {
        let item = self.item_of(operand, &operand.value);
        self.send(&item, api, &super::packing::Conversion::Nothing)
    }
}
