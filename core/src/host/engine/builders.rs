//! Builders: objects of a library that gather the parts of a launch, of a kernel or of a program.
//!
//! A builder is a list of [`Value::Sent`] with a few more cells, so it can be kept, passed on and added to under a
//! condition like any other object.

use super::{
    ArgumentList, Cause, Cell, Dependence, Given, Key, Kind, LaunchCall, Machine, ObjectId, Sort, Value, Way,
};
use crate::host::apis::{Part, Product};
use crate::model::launch::Api;

const KERNEL: Key = Key::Variable(0);
const NAME: Key = Key::Variable(1);
const PROGRAM: Key = Key::Variable(2);
const SOURCE: Key = Key::Variable(3);
const OPTIONS: Key = Key::Variable(4);

impl Machine {
    pub(super) fn new_builder(&mut self) -> Value {
        let object = self.new_object(Kind::Builder, None);
        self.declare(Cell { object, key: Key::Length }, Value::Integer(0));
        for key in [SOURCE, OPTIONS] {
            self.declare(Cell { object, key }, Value::text(""));
        }
        Value::Object(object)
    }

    pub fn is_builder(&self, value: &Value) -> bool {
        matches!(value, Value::Object(object) if self.kind(*object) == Kind::Builder)
    }

    /// Does `work` for each builder that a value may be, on the paths on which it is. It is given what is known
    /// instead where the builder was not seen being made; callers are then asked for it.
    fn with_builders(
        &mut self,
        builder: &Value,
        work: &mut dyn FnMut(&mut Self, Result<ObjectId, super::Symbol>) -> Value,
    ) -> Value {
        self.note_effect();
        let outer = self.run.path;
        let mut results = self.live_handles(builder, outer);
        for result in &mut results {
            self.run.path = self.guards.and(outer, result.guard);
            let found = match result.value {
                Value::Object(object) if self.kind(object) == Kind::Builder => Ok(object),
                ref other => {
                    let why =
                        other.first_unknown().unwrap_or_else(|| self.symbol(Cause::Expression, Sort::Any));
                    self.depend_on(why);
                    // No other function's builder can be meant, so there is no field to wait for.
                    if self.dependence(why) == Dependence::Receiver {
                        self.run.outcome.dependence = Dependence::Parameter;
                    }
                    Err(why)
                }
            };
            result.value = work(self, found);
        }
        self.run.path = outer;
        self.choose(results)
    }

    pub(super) fn give_part(&mut self, builder: &Value, part: Part, value: &Value) {
        self.with_builders(builder, &mut |machine, found| {
            let Ok(object) = found else { return Value::Null };
            let cell = |key| Cell { object, key };
            match part {
                Part::Kernel => machine.write(cell(KERNEL), value.clone()),
                Part::Name => machine.write(cell(NAME), value.clone()),
                Part::Program => machine.write(cell(PROGRAM), value.clone()),
                Part::Source => machine.add_text(cell(SOURCE), "\n", value),
                Part::SourceFile => {
                    let contents = machine.file_contents(value);
                    machine.add_text(cell(SOURCE), "\n", &contents);
                }
                Part::Option => machine.add_text(cell(OPTIONS), " ", value),
                Part::MacroName => machine.add_text(cell(OPTIONS), " -D", value),
                Part::MacroValue => machine.add_text(cell(OPTIONS), "=", value),
                Part::Builder => {
                    for key in [SOURCE, OPTIONS] {
                        let text = machine.map(value, |machine, other| match *other {
                            Value::Object(object) => machine.read(Cell { object, key }),
                            _ => other.clone(),
                        });
                        machine.add_text(cell(key), "", &text);
                    }
                }
            }
            Value::Null
        });
    }

    fn add_text(&mut self, cell: Cell, separator: &str, text: &Value) {
        let earlier = self.read(cell);
        let is_first_source = cell.key == SOURCE && earlier == Value::text("");
        let separator = Value::text(if is_first_source { "" } else { separator });
        let whole = self.concatenate(&[earlier, separator, text.clone()]);
        self.write(cell, whole);
    }

    /// `name` is one under which the argument can be set again later.
    pub(super) fn append_to_builder(&mut self, builder: &Value, name: Option<&Value>, argument: &Value) {
        self.with_builders(builder, &mut |machine, found| {
            let Ok(object) = found else { return Value::Null };
            machine.keep_count_open(object);
            if let Some(name) = name {
                let index = machine.length(object);
                machine.store_element(object, name, index);
            }
            machine.push(object, argument.clone());
            Value::Null
        });
    }

    /// After a loop of unknown count, the paths on which it may not have run are not told apart. With a dozen such
    /// loops, each later argument would have hundreds of places.
    pub fn keep_count_open(&mut self, list: ObjectId) {
        let length = self.length(list);
        let Some(open) = length.first_unknown() else { return };
        let lengths = self.alternatives(&length);
        let is_open = |one: &super::Alternative| {
            matches!(one.value, Value::Unknown(_)) || self.guards.is_supposed(one.guard)
        };
        if lengths.len() > 1 && lengths.iter().all(is_open) {
            self.set_length(list, Value::Unknown(open));
        }
    }

    /// Code that is not followed may have added any number of arguments.
    pub(super) fn lose_count(&mut self, builder: ObjectId, cause: Cause) {
        let length = self.unknown(cause);
        self.set_length(builder, length);
    }

    /// The lists that a builder may hold. A loop of unknown count is taken to add to it at least once.
    fn gathered(&mut self, builder: ObjectId) -> Vec<(super::Guard, ArgumentList)> {
        let mut lists = self.argument_lists(builder);
        if lists.iter().any(|(_, list)| list.more.is_some()) {
            lists.retain(|(guard, list)| list.more.is_some() || !self.guards.is_supposed(*guard));
        }
        lists
    }

    pub(super) fn finish_builder(&mut self, builder: &Value, api: Api, product: Product) -> Value {
        self.with_builders(builder, &mut |machine, found| match (found, product) {
            (Err(why), _) => Value::Unknown(why),
            (Ok(object), Product::Program) => {
                let [source, options] = [SOURCE, OPTIONS].map(|key| machine.read(Cell { object, key }));
                let program = machine.new_program(&source);
                machine.build_program(&program, &options);
                program
            }
            (Ok(object), Product::Kernel) => machine.finish_kernel(object, api),
        })
    }

    fn finish_kernel(&mut self, builder: ObjectId, api: Api) -> Value {
        let [program, name] = [PROGRAM, NAME].map(|key| self.read(Cell { object: builder, key }));
        let name = if name == Value::Null { self.unknown(Cause::Expression) } else { name };
        let kernel = self.new_kernel(api, &program, &name);
        let outer = self.run.path;
        for key in self.keys(builder).into_iter().filter(|key| matches!(key, Key::Text(_))) {
            let index = self.read(Cell { object: builder, key });
            self.change_kernels(&kernel, &mut |machine, object| {
                machine.write(Cell { object, key }, index.clone())
            });
        }
        for (guard, list) in self.gathered(builder) {
            self.run.path = self.guards.and(outer, guard);
            list.slots.iter().flat_map(super::events::sent_in).for_each(|sent| self.depend_on_type(&sent));
            self.change_kernels(&kernel, &mut |machine, object| {
                for (index, slot) in (0..).zip(&list.slots) {
                    machine.write_slot(Cell { object, key: Key::Index(index) }, slot.clone());
                }
                if let Some(why) = list.more {
                    machine.write_slot(Cell { object, key: super::kernels::ESCAPED }, Value::Unknown(why));
                }
            });
        }
        self.run.path = outer;
        kernel
    }

    /// Launches what `call.kernel`, which is a builder, has gathered.
    pub(super) fn launch_builder(&mut self, call: &LaunchCall, is_emptied: bool) {
        let transport = call.api.usual_transport();
        self.with_builders(&call.kernel, &mut |machine, found| {
            let object = match found {
                Ok(object) => object,
                Err(why) => {
                    let call = LaunchCall { kernel: Value::Unknown(why), ..call.clone() };
                    machine.launch(call, vec![Way::unknown(transport, why)]);
                    return Value::Null;
                }
            };
            let way = |(guard, list)| Way { guard, transport, given: Given::List(list) };
            let ways = machine.gathered(object).into_iter().map(way).collect();
            let kernel = machine.read(Cell { object, key: KERNEL });
            machine.launch(LaunchCall { kernel, ..call.clone() }, ways);
            if is_emptied {
                for key in machine.keys(object).into_iter().filter(|key| key.is_element()) {
                    machine.write(Cell { object, key }, Value::Null);
                }
                machine.set_length(object, Value::Integer(0));
            }
            Value::Null
        });
    }
}
