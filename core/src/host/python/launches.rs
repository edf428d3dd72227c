//! Each library's ways of launching, and of saying beforehand what a launch will send.

use ruff_text_size::Ranged;

use super::Python;
use super::calls::Site;
use super::natives::Native;
use super::packing::{self, Conversion};
use super::rows::RowCall;
use super::sequences::{Arguments, Item, Sequence};
use crate::host::apis::{Carrier, Slot};
use crate::host::engine::{Alternative, ArgumentList, Cause, Given, Guard, LaunchCall, Sort, Value, Way};
use crate::model::launch::{self, Api, Fault, Transport};

/// The attributes of a handle that hold the types which it was told, as one item of a tuple so that their place is
/// kept, and whether it was told its block too.
const TYPES: &str = "declared types";
const BLOCK: &str = "declared block";

impl<'a> Python<'a> {
    /// The library whose launches have this form, in a module that uses it.
    pub(super) fn form_of_launch(&mut self, arguments: &Arguments) -> Option<Api> {
        if self.modules.packages(self.frame.module).is_empty() {
            return None;
        }
        let items = &arguments.positional.items;
        let has_keyword = |name| arguments.keyword(name).is_some();
        let is_sizes = |walk: &mut Self, item: Option<&Item>| {
            item.is_some_and(|item| item.value.possibilities().any(|one| walk.is_sizes(one)))
        };
        let [first, second, third] = [0, 1, 2].map(|position| is_sizes(self, items.get(position)));
        let is_tuple = |item: &Item| item.value.possibilities().all(|one| self.as_list(one).is_some());
        let are_values = items.len() == 3
            && is_tuple(&items[2])
            && (!third
                || (first
                    && second
                    && self.sequence(&items[2].value).items.iter().any(|item| self.is_opaque(&item.value))));
        let has_values = has_keyword("args") || are_values;
        let is_any = |position: usize| items.get(position).is_some_and(|item| self.is_untraced(&item.value));
        let has_grid = first || has_keyword("grid");
        let has_block = second || has_keyword("block");
        let is_cupy = has_values && ((has_grid && (has_block || is_any(1))) || (has_block && is_any(0)));
        let has_operands = items.len() > 3 || (items.len() == 3 && arguments.positional.rest.is_some());
        let is_pyopencl = has_operands
            && is_any(0)
            && ((second && (third || items[2].value == Value::Null)) || self.waits_like_pyopencl(arguments));
        let is_pycuda =
            has_keyword("block") && (has_keyword("grid") || is_sizes(self, arguments.keyword("block")));
        [(is_cupy, Api::CuPy), (is_pycuda, Api::PyCuda), (is_pyopencl, Api::PyOpenCl)]
            .into_iter()
            .find_map(|(fits, api)| (fits && self.uses(api)).then_some(api))
    }

    /// `(queue, size, None, ..., wait_for=events)` shows a launch whatever the size and the method's name are.
    pub(super) fn waits_like_pyopencl(&self, arguments: &Arguments) -> bool {
        let items = &arguments.positional.items;
        items.len() > 3 && items[2].value == Value::Null && arguments.keyword("wait_for").is_some()
    }

    /// Whether it is a shape, or a tuple of up to three values that may be integers.
    fn is_sizes(&mut self, value: &Value) -> bool {
        let may_be_integer = |walk: &Self, item: &Item| {
            item.value.possibilities().all(|one| walk.is_integer(one) || walk.is_opaque(one))
        };
        match self.exact_items(value) {
            Some(items) => {
                (1..=3).contains(&items.len()) && items.iter().all(|item| may_be_integer(self, item))
            }
            None => matches!(self.native(value), Native::Counts(_)),
        }
    }

    /// A call of something unknown is a launch if it has the unmistakable form of one. Returns whether it is.
    pub(super) fn launch_by_form(&mut self, callee: &Value, arguments: &Arguments, site: &Site<'a>) -> bool {
        let Some(api) = self.form_of_launch(arguments) else { return false };
        self.call_as_kernel(api, callee, arguments, site).is_some()
    }

    fn kernel_in(&mut self, call: &RowCall<'_, 'a>, slot: Slot) -> Option<LaunchCall> {
        let item = call.item(slot)?;
        let callee = call.site.written.map(|written| match (&*written.func, call.receiver.is_some()) {
            (ruff_python_ast::Expr::Attribute(method), true) if method.attr.starts_with("prepared_") => {
                method.value.range()
            }
            (callee, _) => callee.range(),
        });
        let kernel_location = match (item.placed, callee) {
            (Some(placed), _) => self.modules.location(placed.place),
            (None, Some(callee)) => self.locate(callee),
            (None, None) => call.site.location.clone(),
        };
        let kernel = self.underlying(&item.value);
        let kernel = self.without_missing(&kernel);
        // A project's own wrapper may take the kernel's name.
        let kernel = self.machine.map(&kernel, |machine, one| match one {
            Value::Text(_) => machine.new_kernel(call.api, &Value::Null, one),
            _ => one.clone(),
        });
        Some(LaunchCall { api: call.api, location: call.site.location.clone(), kernel, kernel_location })
    }

    pub(super) fn launch(&mut self, call: &RowCall<'_, 'a>, kernel: Slot, carrier: Carrier) -> Option<()> {
        let launch = self.kernel_in(call, kernel)?;
        let positional = &call.arguments.positional;
        let ways = match carrier {
            Carrier::Set => {
                self.note_launch(&launch, &[]);
                self.machine.enqueue(launch);
                return Some(());
            }
            Carrier::Sequence { values } => {
                // CuPy takes only integers for the grid and the block.
                if call.api == Api::CuPy && call.receiver.is_some() {
                    for (position, name) in [(0, "grid"), (1, "block")] {
                        self.use_as_sizes(&call.arguments.get(position, name).unwrap_or_default());
                    }
                }
                let values = call.item(values)?.value;
                self.ways_of_values(&values, call.api, Transport::PointerArray, &Value::Null)
            }
            Carrier::Values { first, transport } => {
                let types = if call.api == Api::PyOpenCl {
                    self.declared(&launch.kernel, TYPES)
                } else {
                    Value::Null
                };
                self.converted_ways(&positional.skipping(first), call.api, transport, &types)
            }
            Carrier::Prepared { first } => {
                // Old releases took the block in `prepare`, so that the values follow the grid.
                let second = call.arguments.at(1);
                let lacks_block = match self.native(&second) {
                    Native::Tuple | Native::List => false,
                    Native::Resource(_) | Native::Scalar(_) => true,
                    _ => {
                        self.is_integer(&second) || self.declared(&launch.kernel, BLOCK) == Value::text(BLOCK)
                    }
                };
                let mut types = self.declared(&launch.kernel, TYPES);
                if types == Value::Null {
                    let cause = Cause::Stored(self.machine.name("prepare"));
                    types = self.machine.unknown(cause);
                }
                self.converted_ways(
                    &positional.skipping(first - usize::from(lacks_block)),
                    call.api,
                    Transport::Packed,
                    &types,
                )
            }
            Carrier::Pointers { parameters, extra } => {
                let keyword = |name| call.arguments.keyword(name).cloned();
                let parameters = keyword("kernelParams").or_else(|| call.item(parameters))?.value;
                let extra = keyword("extra").or_else(|| call.item(extra?)).unwrap_or_default().value;
                self.pointer_ways(&parameters, &extra, call.api)
            }
            Carrier::Block { .. } | Carrier::Builder { .. } => return None,
        };
        self.note_launch(&launch, &ways);
        self.machine.move_to(call.site.location.clone());
        self.machine.launch(launch, ways);
        Some(())
    }

    /// A graph's kernel node, whose parameters are the attributes of one object.
    pub(super) fn launch_node(&mut self, call: &RowCall<'_, 'a>, node: Slot) -> Option<()> {
        let node = call.item(node)?;
        let mut record = node.value.clone();
        let is_stored = |walk: &mut Self, record: &Value, name: &str| {
            walk.fields_of(record).is_some_and(|object| {
                let cell = walk.field(object, name);
                walk.run.stored.contains(&cell)
            })
        };
        if !is_stored(self, &record, "func") {
            record = self.attribute(&record, "kernel");
        }
        is_stored(self, &record, "func").then_some(())?;
        let kernel = self.attribute(&record, "func");
        let parameters = self.attribute(&record, "kernelParams");
        let arguments = Arguments {
            positional: Sequence {
                items: vec![Item { value: kernel, ..node }, parameters.into()],
                rest: None,
            },
            ..Arguments::default()
        };
        let carrier = Carrier::Pointers { parameters: Slot::At(1), extra: None };
        self.launch(&RowCall { arguments: &arguments, receiver: None, ..*call }, Slot::At(0), carrier)
    }

    fn note_launch(&mut self, launch: &LaunchCall, ways: &[Way]) {
        let is_open = ways.iter().any(|way| matches!(&way.given, Given::List(list) if list.more.is_some()));
        let is_generic = is_open || launch.kernel.first_unknown().is_some();
        self.note_habit(|habits| habits.is_generic |= is_generic);
        if self.run.needs_callers {
            let name = self.machine.name("");
            let from_callers = self.machine.symbol(Cause::Parameter(name), Sort::Any);
            self.machine.depend_on(from_callers);
        }
    }

    /// cuda.bindings' `kernelParams`: a pair of values and types, or a table of addresses, or that table's address.
    fn pointer_ways(&mut self, parameters: &Value, extra: &Value, api: Api) -> Vec<Way> {
        let transport = Transport::PointerArray;
        let mut ways = Vec::new();
        for Alternative { guard, value } in self.machine.alternatives(parameters) {
            let found = self.under(guard, |walk| {
                let table =
                    if walk.native(&value) == Native::Address { walk.part(&value, 0) } else { value.clone() };
                match walk.exact_items(&table).as_deref() {
                    // HIP's bindings pack the ctypes values of `extra` as a struct would hold them.
                    _ if table.is_null() && walk.as_list(extra).is_some() => {
                        walk.ways_of_values(extra, api, transport, &Value::Null)
                    }
                    _ if table.is_null() && extra.is_null() => {
                        vec![Way::list(transport, ArgumentList::default())]
                    }
                    Some([values, types])
                        if walk.native(&table) == Native::Tuple
                            && walk.native(&values.value) != Native::Address =>
                    {
                        // `_HelperKernelParams` in cuda.bindings' `utils.pxi` tests for tuples.
                        if api == Api::CudaBindings
                            && [values, types].iter().any(|item| walk.native(&item.value) == Native::List)
                        {
                            let rejected = launch::Arguments::Rejected {
                                location: walk.machine.here(),
                                fault: Fault::NotTuples,
                            };
                            return vec![Way {
                                guard: Guard::ALWAYS,
                                transport,
                                given: Given::Settled(rejected),
                            }];
                        }
                        let types = walk
                            .new_sequence(Native::Tuple, Sequence { items: vec![types.clone()], rest: None });
                        walk.ways_of_values(&values.value, api, transport, &types)
                    }
                    _ => {
                        let table = if table.is_null() { extra } else { &table };
                        let sequence = walk.sequence(table);
                        vec![walk.way(&sequence, api, transport, &|_| Conversion::Pointee)]
                    }
                }
            });
            ways.extend(
                found.into_iter().map(|way| Way { guard: self.machine.guards.and(guard, way.guard), ..way }),
            );
        }
        ways
    }

    fn ways_of_values(&mut self, values: &Value, api: Api, transport: Transport, types: &Value) -> Vec<Way> {
        let mut ways = Vec::new();
        for one in self.ways(values) {
            let found =
                self.under(one.guard, |walk| walk.converted_ways(&one.sequence, api, transport, types));
            ways.extend(
                found
                    .into_iter()
                    .map(|way| Way { guard: self.machine.guards.and(one.guard, way.guard), ..way }),
            );
        }
        ways
    }

    /// One way for each list of types that the library may have been told. Null is none.
    fn converted_ways(
        &mut self,
        values: &Sequence,
        api: Api,
        transport: Transport,
        types: &Value,
    ) -> Vec<Way> {
        let mut ways = Vec::new();
        for (guard, declared) in self.conversions(types, api) {
            let way = self.under(guard, |walk| {
                let Some(declared) = declared else {
                    return walk.way(values, api, transport, &|_| Conversion::Nothing);
                };
                let mut values = values.clone();
                if let Some(count) = declared.count() {
                    // The library checks the number of values against that of the types.
                    if let Some(rest) = values.rest.take() {
                        values.items.resize(count.max(values.items.len()), rest.item.into());
                    }
                    if values.items.len() != count {
                        let fault = Fault::TypeCount { types: count, values: values.items.len() };
                        let rejected = launch::Arguments::Rejected { location: walk.machine.here(), fault };
                        return Way { guard: Guard::ALWAYS, transport, given: Given::Settled(rejected) };
                    }
                }
                walk.way(&values, api, transport, &|index| declared.at(index))
            });
            ways.push(Way { guard, ..way });
        }
        ways
    }

    fn way(
        &mut self,
        values: &Sequence,
        api: Api,
        transport: Transport,
        conversion: &dyn Fn(usize) -> Conversion,
    ) -> Way {
        let slots = values
            .items
            .iter()
            .enumerate()
            .map(|(index, item)| self.send(item, api, &conversion(index)))
            .collect();
        let more = values.rest.as_ref().map(|rest| match rest.why.first_unknown() {
            Some(why) => why,
            None => self.machine.symbol(Cause::Loop, Sort::Any),
        });
        let pack = (api == Api::PyCuda).then_some(packing::pack_as_pycuda as fn(&mut [launch::Argument]));
        Way::list(transport, ArgumentList { slots, more, is_kept: false, pack })
    }

    /// What each kernel that a handle may be holds in an attribute. Null where it was told nothing.
    fn declared(&mut self, handle: &Value, name: &str) -> Value {
        let wanted = self.machine.name(name);
        self.machine.want_stores_in(wanted);
        let declared = self.map(handle, |walk, one| match walk.fields_of(one) {
            Some(object) => {
                let cell = walk.field(object, name);
                match walk.machine.is_kernel(one) || walk.run.stored.contains(&cell) {
                    true => walk.machine.read(cell),
                    false => walk.opaque(name, std::slice::from_ref(one)),
                }
            }
            None => Value::Never,
        });
        // The paths that tell a handle nothing are those on which an earlier call has.
        let is_told = declared.possibilities().any(|one| *one != Value::Null);
        let is_one_kernel = handle.possibilities().filter(|one| **one != Value::Null).count() == 1;
        self.machine.map(&declared, |_, one| {
            if is_told && is_one_kernel && *one == Value::Null { Value::Never } else { one.clone() }
        })
    }

    pub(super) fn declare_types(&mut self, call: &RowCall<'_, 'a>, kernel: Slot, types: Slot) -> Option<()> {
        let kernel = call.item(kernel)?.value;
        let types = self.new_sequence(Native::Tuple, Sequence { items: vec![call.item(types)?], rest: None });
        let has_block = self
            .exact_items(&call.arguments.get(1, "block").unwrap_or_default())
            .is_some_and(|sizes| sizes.len() == 3);
        self.machine.note_effect();
        self.machine.depend_softly(&kernel);
        self.note_habit(|habits| habits.makes = true);
        self.map(&kernel, |walk, kernel| {
            let Some(object) = walk.fields_of(kernel) else { return Value::Null };
            let [types_cell, block_cell] = [TYPES, BLOCK].map(|name| walk.field(object, name));
            walk.run.stored.insert(types_cell);
            walk.machine.write(types_cell, types.clone());
            if has_block {
                walk.machine.write(block_cell, Value::text(BLOCK));
            }
            Value::Null
        });
        Some(())
    }

    /// `kernel.set_args(...)`, which converts as a call of the kernel does.
    pub(super) fn set_arguments(&mut self, call: &RowCall<'_, 'a>, kernel: Slot, first: usize) -> Option<()> {
        let kernel = call.item(kernel)?.value;
        let types = self.declared(&kernel, TYPES);
        self.note_habit(|habits| habits.makes = true);
        for way in self.converted_ways(
            &call.arguments.positional.skipping(first),
            call.api,
            Transport::OpenCl,
            &types,
        ) {
            self.under(way.guard, |walk| match way.given {
                Given::List(list) => {
                    for (index, slot) in (0..).zip(&list.slots) {
                        walk.machine.set_argument(&kernel, &Value::Integer(index), slot);
                    }
                    if let Some(more) = list.more {
                        walk.note_habit(|habits| habits.is_generic = true);
                        walk.machine.set_argument(&kernel, &Value::Unknown(more), &Value::Unknown(more));
                    }
                }
                // It raises here, and not at the enqueue.
                given => {
                    if let Some(launch) = walk.kernel_in(call, Slot::Receiver) {
                        walk.machine.launch(launch, vec![Way { given, ..way }]);
                    }
                }
            });
        }
        Some(())
    }
}
