//! Kernel handles, and the arguments that are set on them one by one.
//!
//! A handle is an object whose cell `i` holds argument `i`. So an argument that is set under a condition is a choice
//! like any other, and one that another function sets is a deposit.

use super::programs::Snapshot;
use super::{
    Cell, Dependence, FunctionId, Key, Kind, Machine, ObjectId, Piece, Sent, Symbol, Text, Time, Value,
};
use crate::base::limits;
use crate::model::launch::{self, Argument};
use crate::model::launch::{Api, Location};

/// Holds an unknown once code that is not followed has been given the handle.
pub(super) const ESCAPED: Key = Key::Variable(0);
/// The same, for an object that holds the handle.
pub(super) const HOLDER_ESCAPED: Key = Key::Variable(1);

/// From here on, by a function's number: how many arguments there were when it began to append.
const FIRST_START: u32 = 2;

pub(super) struct Kernel {
    pub object: ObjectId,
    pub api: Api,
    /// A plain text.
    pub name: Text,
    pub programs: Vec<Snapshot>,
    /// The call that the user wrote to make it.
    pub location: Location,
    /// The function that was being run alone.
    pub maker: Option<FunctionId>,
    /// Those that it was following.
    pub made_within: Vec<FunctionId>,
    pub is_launched: bool,
}

impl Machine {
    /// A new handle for each name that `name` may be. `program` is a program, a source text or anything else.
    pub fn new_kernel(&mut self, api: Api, program: &Value, name: &Value) -> Value {
        self.note_effect();
        self.run.progress += 1;
        self.run.outcome.makes = true;
        let programs = self.snapshots(program);
        let location = self.call_after(Time::default(), &self.run.here);
        let name = self.text_at(name);
        let names = self.plain_texts(&name);
        self.map(&names, |machine, name| {
            if name.is_null() {
                return Value::Null;
            }
            let name = machine.text_of(name);
            name.holes().for_each(|symbol| machine.depend_on(symbol));
            let (programs, location) = (programs.clone(), location.clone());
            machine.add_kernel(Kernel {
                object: machine.globals,
                api,
                name,
                programs,
                location,
                maker: machine.run.function,
                made_within: machine.run.calls.iter().skip(1).map(|call| call.function).collect(),
                is_launched: false,
            })
        })
    }

    /// The handle that a kernel's address stands for. `file` is where its name is in scope.
    pub fn kernel_by_address(&mut self, api: Api, name: &Value, file: &str) -> Value {
        self.new_kernel(api, &Value::Text(Text::of([Piece::File(file.into())])), name)
    }

    fn add_kernel(&mut self, kernel: Kernel) -> Value {
        let object = self.new_object(Kind::Kernel(self.kernels.len() as u32), None);
        self.kernels.push(Kernel { object, ..kernel });
        self.run.kernels_made.push(object);
        Value::Object(object)
    }

    pub(super) fn kernel(&self, object: ObjectId) -> Option<&Kernel> {
        match self.kind(object) {
            Kind::Kernel(index) => self.kernels.get(index as usize),
            _ => None,
        }
    }

    pub fn is_kernel(&self, value: &Value) -> bool {
        matches!(value, Value::Object(object) if matches!(self.kind(*object), Kind::Kernel(_)))
    }

    /// The name that a handle was asked for by.
    pub fn name_of(&self, handle: ObjectId) -> Option<Value> {
        let name = &self.kernel(handle)?.name;
        Some(match name.pieces().collect::<Vec<_>>()[..] {
            [&Piece::Hole(symbol)] => Value::Unknown(symbol),
            _ => Value::Text(name.clone()),
        })
    }

    /// Whether a value may be handles with different names.
    pub fn names_several_kernels(&self, value: &Value) -> bool {
        let mut names = value.possibilities().filter_map(|one| match one {
            Value::Object(object) => Some(self.kernel(*object)?.name.parts()),
            _ => None,
        });
        names.next().is_some_and(|first| names.any(|other| other != first))
    }

    /// The library that made a handle.
    pub fn api_of(&self, handle: ObjectId) -> Option<Api> {
        Some(self.kernel(handle)?.api)
    }

    /// Whether one of these objects is a handle or a program, or has one among its nearest parts. It is quick, and
    /// does not look into what is unknown.
    pub fn holds_handle(&mut self, mut objects: Vec<ObjectId>) -> bool {
        let mut next = 0;
        while let Some(&object) = objects.get(next)
            && next < limits::NEAREST_OBJECTS
        {
            if matches!(self.kind(object), Kind::Kernel(_) | Kind::Program) {
                return true;
            }
            let touched =
                self.run.cells.get(&object).into_iter().flatten().map(|(_, content)| content.value.clone());
            let kept = self
                .object(object)
                .home
                .into_iter()
                .flat_map(|home| self.kept.deposits(home))
                .map(|(_, one)| one.value.clone());
            for value in touched.chain(kept).take(limits::NEAREST_OBJECTS) {
                objects.extend(value.possibilities().filter_map(|one| match one {
                    Value::Object(part) => Some(*part),
                    Value::Address(address) if address.cell.key == Key::Variable(0) => {
                        Some(address.cell.object)
                    }
                    _ => None,
                }));
            }
            next += 1;
        }
        self.spend(next);
        false
    }

    /// Whether this run saw the object being made.
    pub fn is_fresh(&self, object: ObjectId) -> bool {
        self.object(object).run == self.run.id && self.stands_for(object).is_none()
    }

    /// After `for (name : names) kernels[name] = create(name)`, `kernels["blur"]` is the kernel `blur`.
    pub(super) fn kernel_named_by_key(&mut self, key: Key, entry: &Value, wanted: &Value) -> Option<Value> {
        let (Key::Unknown(key), Value::Text(name)) = (key, wanted) else { return None };
        let kernel = entry.possibilities().find_map(|one| match one {
            Value::Object(object) => self.kernel(*object),
            _ => None,
        })?;
        if !kernel.name.pieces().eq([&Piece::Hole(key)]) {
            return None;
        }
        let (programs, location) = (kernel.programs.clone(), kernel.location.clone());
        Some(self.add_kernel(Kernel {
            name: name.clone(),
            programs,
            location,
            made_within: kernel.made_within.clone(),
            ..*kernel
        }))
    }

    /// The object that holds the arguments of one alternative of a handle.
    pub(super) fn slots_of(&mut self, handle: &Value) -> Option<ObjectId> {
        match *handle {
            Value::Object(object) if self.is_kernel(handle) => Some(object),
            Value::Object(object) => Some(object).filter(|&object| self.stands_for(object).is_some()),
            Value::Unknown(symbol) => Some(self.object_of(symbol, None)),
            _ => None,
        }
    }

    /// Does `change` to the slots of each kernel that `handle` may be, on the paths on which it is.
    pub(super) fn change_kernels(&mut self, handle: &Value, change: &mut dyn FnMut(&mut Self, ObjectId)) {
        self.note_effect();
        self.depend_on_handle(handle);
        let outer = self.run.path;
        for alternative in self.alternatives(handle) {
            if let Some(object) = self.slots_of(&alternative.value) {
                self.run.path = self.guards.and(outer, alternative.guard);
                change(self, object);
            }
        }
        self.run.path = outer;
    }

    /// `argument` is a [`Value::Sent`], or a choice of them.
    pub fn set_argument(&mut self, handle: &Value, index: &Value, argument: &Value) {
        let argument = self.placed(argument);
        if let Some(symbol) = index.first_unknown() {
            self.depend_on(symbol);
        }
        let handles = self.live_handles(handle, self.run.path);
        if handles.len() > 1 && handles.iter().all(|one| self.guards.is_supposed(one.guard)) {
            self.spread_setters
                .extend(super::events::sent_in(&argument).map(|sent| sent.argument.location.clone()));
        }
        self.change_kernels(handle, &mut |machine, object| machine.write_slots(object, index, &argument));
    }

    /// Sets the argument after the last that was appended.
    pub fn append_argument(&mut self, handle: &Value, argument: &Value) {
        let argument = self.placed(argument);
        self.change_kernels(handle, &mut |machine, object| {
            machine.rewind_appends(object);
            let count = machine.length(object);
            let count =
                machine.map(&count, |_, one| if one.is_null() { Value::Integer(0) } else { one.clone() });
            machine.write_slots(object, &count, &argument);
            let count = machine.offset(&count, 1);
            machine.set_length(object, count);
            machine.run.outcome.grows_kept_list |= !machine.is_fresh(object);
        });
    }

    /// Keeps a place for an argument that is set later.
    pub fn reserve_argument(&mut self, handle: &Value) {
        let reserved = self.reserved();
        self.append_argument(handle, &reserved);
    }

    /// What stands in a place that is kept.
    pub fn reserved(&mut self) -> Value {
        let argument = Argument::new(self.here(), "", launch::Value::Unknown);
        let lost = Some(self.symbol(super::Cause::Expression, super::Sort::Any));
        Sent { argument, time: self.now(), lost }.into()
    }

    /// One function's appends are seen when it is run alone and again through each caller, and happen once.
    fn rewind_appends(&mut self, object: ObjectId) {
        let length = Cell { object, key: Key::Length };
        if self.is_fresh(object) || self.written_keys(object).contains(&Key::Length) {
            return;
        }
        let functions = self
            .run
            .calls
            .iter()
            .map(|call| call.function)
            .filter(|&function| function != FunctionId::CLOSURE);
        let starts: Vec<Cell> =
            functions.map(|function| Cell { object, key: Key::Variable(FIRST_START + function.0) }).collect();
        let mut count = self.content(length);
        if let Some(earlier) = starts
            .iter()
            .map(|&start| self.content(start))
            .find(|start| matches!(start, Value::Integer(_) | Value::Choice(_)))
        {
            count = earlier;
            self.declare(length, count.clone());
        }
        let count = if count == Value::Null { Value::Integer(0) } else { count };
        for start in starts {
            self.declare(start, count.clone());
        }
    }

    /// Moves an argument to the call that the user wrote to set it.
    fn placed(&mut self, argument: &Value) -> Value {
        self.map(argument, |machine, one| {
            let Value::Sent(sent) = one else { return one.clone() };
            let mut sent = Sent::clone(sent);
            machine.depend_on_type(&sent);
            sent.argument.location = machine.call_after(sent.time, &machine.run.here);
            sent.into()
        })
    }

    fn write_slots(&mut self, object: ObjectId, index: &Value, argument: &Value) {
        let outer = self.run.path;
        for alternative in self.alternatives(index) {
            self.run.path = self.guards.and(outer, alternative.guard);
            let key = match self.key(&alternative.value) {
                Key::Index(index) if !(0..limits::PARAMETERS as i64).contains(&index) => continue,
                // ocl's `arg_named` has left the index under the name.
                key @ Key::Text(_) => match self.read(Cell { object, key }) {
                    Value::Integer(index) => Key::Index(index as i64),
                    _ => continue,
                },
                key => key,
            };
            let cell = Cell { object, key };
            let argument = self.with_replaced_setter(cell, argument);
            self.write_slot(cell, argument);
        }
        self.run.path = outer;
    }

    /// An argument that is replaced before any launch could use it was probably meant for another index.
    fn with_replaced_setter(&self, cell: Cell, argument: &Value) -> Value {
        let (Some(Value::Sent(old)), Value::Sent(new)) = (self.peek(cell), argument) else {
            return argument.clone();
        };
        if self.run.outcome.launches
            || old.is_reserved()
            || self.run.calls.len() > 1
            || old.argument.location == new.argument.location
        {
            return argument.clone();
        }
        let mut sent = Sent::clone(new);
        sent.argument.other_setters = old.argument.setters();
        sent.into()
    }

    /// What other functions set stays out of the cell, so that a launch can tell its own arguments from theirs.
    pub(super) fn write_slot(&mut self, cell: Cell, value: Value) {
        if self.peek(cell).is_none() {
            self.declare(cell, Value::Null);
            self.run.progress += usize::from(matches!(cell.key, Key::Index(_)));
        }
        self.write(cell, value);
    }

    /// Gives values to code that is not in sight, which may set arguments of the handles among and within them.
    pub fn escape(&mut self, values: &[Value], cause: super::Cause) {
        for object in self.reachable(values) {
            if self.kind(object) == Kind::Builder {
                self.lose_count(object, cause);
            }
            if matches!(self.kind(object), Kind::Kernel(_)) {
                let is_given =
                    values.iter().flat_map(Value::possibilities).any(|one| *one == Value::Object(object));
                let unknown = self.unknown(cause);
                self.write_slot(
                    Cell { object, key: if is_given { ESCAPED } else { HOLDER_ESCAPED } },
                    unknown,
                );
            }
        }
    }

    pub fn note_effect(&mut self) {
        self.run.effects += 1;
        self.run.outcome.has_effect = true;
    }

    /// Whether this run has touched a program, a handle or an argument.
    pub fn has_effect(&self) -> bool {
        self.run.outcome.has_effect
    }

    /// A launch cannot be judged without this value, so whoever can say more of it is asked.
    pub fn depend_on(&mut self, symbol: Symbol) {
        self.want_stores_of(symbol);
        self.run.outcome.dependence = self.run.outcome.dependence.max(self.dependence(symbol));
    }

    pub(super) fn depend_on_type(&mut self, sent: &Sent) {
        if let Some(symbol) = sent.lost {
            self.want_stores_of(symbol);
            if self.dependence(symbol) == Dependence::Parameter {
                self.depend_on(symbol);
            }
        }
    }

    pub(super) fn depend_on_handle(&mut self, handle: &Value) {
        for alternative in self.live_handles(handle, self.run.path) {
            let symbols: Vec<Symbol> = match alternative.value {
                Value::Unknown(symbol) => vec![symbol],
                Value::Object(object) => match self.kernel(object) {
                    Some(kernel) => kernel.name.holes().collect(),
                    None => self.stands_for(object).into_iter().collect(),
                },
                _ => Vec::new(),
            };
            symbols.into_iter().for_each(|symbol| self.depend_on(symbol));
        }
    }

    /// The alternatives of a handle, less those that are null or only what a cache already held.
    pub(super) fn live_handles(&mut self, handle: &Value, path: super::Guard) -> Vec<super::Alternative> {
        let mut handles = self.alternatives_under(path, handle);
        if handles.iter().any(|one| !one.value.is_null()) {
            handles.retain(|one| !one.value.is_null());
        }
        if handles.iter().any(|one| self.is_kernel(&one.value)) {
            handles.retain(|one| !matches!(one.value, Value::Unknown(symbol) if self.is_cached(symbol)));
        }
        handles
    }

    /// Asks for the functions that store a field or a global of this name.
    pub fn want_stores_in(&mut self, name: super::Name) {
        self.run.outcome.wanted.push(name);
    }

    /// Asks for the functions that store the fields and globals which an unknown was read through.
    pub fn want_stores_of(&mut self, symbol: Symbol) {
        for ancestor in self.symbols.ancestry(symbol) {
            if let Some(Cell { key: Key::Field(name), .. }) = self.symbols[ancestor].read_from {
                self.run.outcome.wanted.push(name);
            }
        }
    }
}
