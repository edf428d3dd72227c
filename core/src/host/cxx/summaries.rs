//! Finds out, once, what the methods of a class do that holds a kernel and gathers its arguments in lists of its own.
//!
//! ```text
//! void Kernel::add(Array &a) { arrays.push_back(&a); }
//! void Kernel::run() { for (int i = 0; i < arrays.size(); i++) kernel.setArg(i, arrays[i]->buffer); .. }
//! ```
//!
//! Following those at each of a thousand calls is slow, and one `add` that is missed moves every later argument. So each
//! method is rehearsed on a new object, and what the launch then sends shows its role. From there on it is a row.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::calls::Call;
use super::index::{ClassId, Special};
use super::overloads::{Callee, takes_any_type};
use super::terms::{Held, Term};
use super::types::{Kind, Library, Ty};
use super::{Cxx, Frame};
use crate::host::apis::{Carrier, Effect, Model, Passing, Slot};
use crate::host::engine::{self, Cause, Cell, FunctionId, Key, Name, Value, for_each};
use crate::model::launch::{Api, Arguments, Count};
use crate::read::cxx::syntax::{Builtin, Tokens};

#[derive(Clone, Copy, PartialEq, Debug)]
enum Method {
    /// `add(value)`, or `add()` to keep a place.
    Appends,
    /// `set(index, value)`
    Sets,
    Launches,
}

#[derive(Default)]
pub(super) struct Summaries<'a> {
    /// By the class that declares the method, which may be a base, and by its name.
    methods: FxHashMap<(Name, &'a str), Method>,
    /// Each class that was tried, and the field that holds its kernel if it is summarised.
    handle_fields: FxHashMap<Name, Option<Name>>,
    /// The classes that are summarised, and their bases.
    pub classes: Vec<ClassId>,
    /// Classes are summarised only while kernels are being made, so that the calls of their methods are all sought.
    pub is_closed: bool,
    is_rehearsing: bool,
}

impl<'a> Summaries<'a> {
    pub fn words(&self) -> Vec<&'a str> {
        let mut words: Vec<&str> = self.methods.keys().map(|&(_, word)| word).collect();
        words.sort_unstable();
        words.dedup();
        words
    }
}

/// What one rehearsal launched with.
struct Launched {
    /// In bytes, where they are known.
    sizes: Vec<Option<u64>>,
    handle_field: Name,
}

/// One call of a rehearsal. A parameter that takes any type is given a `value_type`, and an integer `index`.
#[derive(Clone, Copy)]
struct Step {
    method: FunctionId,
    value_type: Builtin,
    index: Option<i128>,
}

impl Step {
    fn of(method: FunctionId) -> Self {
        Self { method, value_type: Builtin::Float, index: None }
    }
}

/// How an object is made that has a kernel.
#[derive(Clone, Copy)]
struct Making<'a> {
    ty: Ty,
    constructor: Callee<'a>,
    tokens: Tokens<'a>,
}

impl<'a> Cxx<'a> {
    /// Called where a constructor is about to be followed.
    pub(super) fn consider_summary(&mut self, ty: Ty, constructor: Callee<'a>, tokens: Tokens<'a>) {
        if self.summaries.is_closed || self.summaries.is_rehearsing {
            return;
        }
        let Some(class) = self.types.class(ty) else {
            return;
        };
        let key = self.class_key(class);
        if self.summaries.handle_fields.contains_key(&key)
            || !self
                .parameter_types(constructor)
                .into_iter()
                .any(|one| self.is_handle(self.types.referent(one)))
        {
            return;
        }
        self.summaries.handle_fields.insert(key, None);
        if self.fields_of(ty).iter().any(|field| self.types.library(field.ty) == Some(Library::List)) {
            self.summaries.is_rehearsing = true;
            let handle_field = self.summarise(Making { ty, constructor, tokens });
            self.summaries.handle_fields.insert(key, handle_field);
            self.summaries.is_rehearsing = false;
        }
    }

    /// Gives the field that holds the kernel, if the class has a method that appends and one that launches.
    fn summarise(&mut self, making: Making<'a>) -> Option<Name> {
        let methods = self.changing_methods(making.ty);
        let sends = |walk: &mut Self, steps: &[Step], count: usize| {
            walk.rehearse_steps(making, steps).filter(|launched| launched.sizes.len() == count)
        };

        // An empty list of pointers may be given as anything, so a launch is known by what it sends after an append.
        let mut pair = None;
        for &append in methods.iter().filter(|&&one| self.is_generic_in(one, 1)).collect::<Vec<_>>() {
            pair = pair.or_else(|| {
                methods.iter().find_map(|&launch| {
                    Some((append, launch, sends(self, &[Step::of(append), Step::of(launch)], 1)?))
                })
            });
        }
        let (append, launch, first) = pair?;
        let (append, launch) = (Step::of(append), Step::of(launch));

        let mut roles: FxHashMap<&'a str, Option<Method>> = FxHashMap::default();
        for &method in &methods {
            let step = Step::of(method);
            let role = match self.index[method].signature.parameters.len() {
                _ if sends(self, &[append, step], 1).is_some() => Some(Method::Launches),
                0 | 1
                    if sends(self, &[append, step, step, append, launch], 4)
                        .is_some_and(|launched| launched.sizes[3] == Some(4)) =>
                {
                    Some(Method::Appends)
                }
                2 => {
                    let set = Step { method, value_type: Builtin::Double, index: Some(1) };
                    let launched = sends(self, &[append, append, append, set, launch], 3);
                    launched.filter(|launched| matches!(launched.sizes[..], [Some(4), second, Some(4)] if second != Some(4))).map(|_| Method::Sets)
                }
                _ => None,
            };
            // A row is by name, so all of a name's overloads must agree.
            roles
                .entry(self.index[method].name)
                .and_modify(|known| {
                    if *known != role {
                        *known = None;
                    }
                })
                .or_insert(role);
        }
        if roles[self.index[append.method].name] != Some(Method::Appends)
            || roles[self.index[launch.method].name] != Some(Method::Launches)
        {
            return None;
        }
        for class in self
            .ancestry(making.ty)
            .into_iter()
            .filter_map(|owner| self.types.class(owner))
            .collect::<Vec<_>>()
        {
            let key = self.class_key(class);
            self.summaries.classes.push(class);
            for (&word, role) in &roles {
                self.summaries.methods.extend(role.map(|role| ((key, word), role)));
            }
        }
        self.search.add_api_words(self.summaries.words());
        Some(first.handle_field)
    }

    /// Those of a class and its bases that may change it. An overrider stands for what it overrides.
    fn changing_methods(&mut self, ty: Ty) -> Vec<FunctionId> {
        let mut methods: Vec<FunctionId> = Vec::new();
        for class in
            self.ancestry(ty).into_iter().filter_map(|owner| self.types.class(owner)).collect::<Vec<_>>()
        {
            let inherited_before = methods.len();
            for token in self.index[class].record.tokens.0.iter().filter(|token| token.is_word()) {
                for id in
                    self.index.functions_in(self.frame.env.unit, self.index[class].members, token.text())
                {
                    let function = &self.index[id];
                    let is_overridden = methods[..inherited_before]
                        .iter()
                        .any(|&other| self.index[other].name == function.name);
                    if matches!(function.role, Special::Ordinary)
                        && !function.is_const
                        && !function.flags.is_static
                        && !is_overridden
                        && !methods.contains(&id)
                    {
                        methods.push(id);
                    }
                }
            }
        }
        methods
    }

    /// Whether it has so many parameters, and the last takes any type.
    fn is_generic_in(&self, method: FunctionId, count: usize) -> bool {
        let function = &self.index[method];
        let parameters = function.signature.parameters;
        parameters.len() == count
            && parameters.last().is_some_and(|last| takes_any_type(last.ty, function.parameters))
    }

    /// None unless the steps launch the object's kernel with one list of arguments.
    fn rehearse_steps(&mut self, making: Making<'a>, steps: &[Step]) -> Option<Launched> {
        let env = self.frame.env.clone();
        let outer = std::mem::replace(&mut self.frame, Frame { env, ..Frame::default() });
        let mut kernel = Value::Null;
        let mut handle_field = None;
        let launches = engine::rehearse(self, self.locate(making.tokens), |walk| {
            kernel = walk.machine.new_kernel(Api::OpenCl, &Value::Null, &Value::text("rehearsal"));
            let object = walk.new_record(making.ty);
            let this = walk.term(making.ty, Value::Object(object), making.tokens);
            let mut operands = Vec::new();
            for ty in walk.parameter_types(making.constructor) {
                let unknown = walk.unknown_term(ty, Cause::Expression, making.tokens);
                operands.push(if walk.is_handle(unknown.ty) {
                    unknown.with_value(kernel.clone())
                } else {
                    unknown
                });
            }
            walk.call_constructor(&this, &operands, making.tokens);
            for field in walk.fields_of(making.ty) {
                let name = walk.machine.name(field.name);
                if walk.machine.peek(Cell { object, key: Key::Field(name) }) == Some(&kernel) {
                    handle_field = Some(name);
                }
            }
            for &step in steps {
                let operands = walk.operands_for(step, making);
                walk.call_method(&this, &[step.method], &[], &operands, making.tokens);
            }
        });
        self.frame = outer;

        let mut lists = launches.iter().map(|launch| match &launch.arguments {
            Arguments::List { entries, count: Count::Exact } if launch.kernel == kernel => Some(
                entries.iter().map(|entry| Some(entry.value.shape()?.size()?.bytes())).collect::<Vec<_>>(),
            ),
            _ => None,
        });
        let sizes = lists.next()??;
        lists
            .all(|other| other.is_some_and(|other| other.len() == sizes.len()))
            .then_some(Launched { sizes, handle_field: handle_field? })
    }

    fn operands_for(&mut self, step: Step, making: Making<'a>) -> Vec<Term<'a>> {
        let function = &self.index[step.method];
        let (parameters, template) = (function.signature.parameters, function.parameters);
        let owner = self.index[function.site.scope].class.and_then(|class| self.as_base(making.ty, class));
        let types = self.parameter_types(Callee { function: step.method, owner, arguments: &[] });
        let mut operands = Vec::new();
        for (position, (parameter, ty)) in parameters.iter().zip(types).enumerate() {
            let ty = if takes_any_type(parameter.ty, template) {
                self.types.intern(Kind::Builtin(step.value_type))
            } else {
                ty
            };
            let unknown = self.unknown_term(ty, Cause::Expression, making.tokens);
            operands.push(match step.index {
                Some(index) if position == 0 => unknown.with_value(Value::Integer(index)),
                _ => unknown,
            });
        }
        operands
    }

    /// Whether a function is a method of a class that is summarised, and so is neither run nor followed.
    pub(super) fn is_summarised(&mut self, function: FunctionId) -> bool {
        let function = &self.index[function];
        if matches!(function.role, Special::Constructor) {
            return false;
        }
        let class = self.index[function.site.scope].class;
        class.is_some_and(|class| self.has_summary(class))
    }

    fn has_summary(&mut self, class: ClassId) -> bool {
        if self.summaries.is_rehearsing || self.summaries.classes.is_empty() {
            return false;
        }
        let key = self.class_key(class);
        self.summaries.classes.clone().into_iter().any(|other| self.class_key(other) == key)
    }

    /// A call of one of `functions` on an object. None unless its class is summarised.
    pub(super) fn call_summarised(
        &mut self,
        functions: &[FunctionId],
        call: &Call<'_, 'a>,
    ) -> Option<Term<'a>> {
        let object = call.receiver?;
        let class = self.types.class(object.ty).filter(|&class| self.has_summary(class))?;
        if functions.iter().all(|&function| self.index[function].is_const) {
            return None;
        }
        let objects = self.object_in(object);
        let handle = self.kernel_in(&objects);
        let key = self.class_key(class);
        let kernel = Slot::Receiver;
        let setter = |index, value| Effect::SetArgument {
            kernel,
            index,
            size: None,
            value: Slot::At(value),
            passing: Passing::Value,
        };
        let effect = match self.summaries.methods.get(&(key, call.word)) {
            Some(Method::Appends) => setter(None, 0),
            Some(Method::Sets) => setter(Some(Slot::At(0)), 1),
            Some(Method::Launches) => Effect::Launch { kernel, arguments: Carrier::Set },
            None => {
                let cause = Cause::Call(self.machine.name(call.word));
                self.move_to(call.tokens);
                self.machine.escape(&[handle], cause);
                return Some(self.unknown_term(Ty::UNKNOWN, cause, call.tokens));
            }
        };
        let operands: Vec<Term<'a>> = call.operands.iter().map(|operand| self.as_gathered(operand)).collect();
        let apply = |walk: &mut Self, api: Api, handle: &Value| {
            let receiver = object.with_value(handle.clone());
            let model = Model { path: Cow::Borrowed("::"), api, effect };
            walk.call_row(&model, &Call { receiver: Some(&receiver), operands: &operands, ..*call });
            Value::Null
        };
        if effect.launches() {
            // Behind an interface, each back end has made a kernel of its own.
            for_each(self, &handle, &mut |walk, one| match *one {
                Value::Object(object) if let Some(api) = walk.machine.api_of(object) => apply(walk, api, one),
                _ if handle.possibilities().any(|other| walk.machine.is_kernel(other)) => Value::Null,
                _ => apply(walk, Api::CudaDriver, one),
            });
        } else {
            // The class copies the bytes of whatever it is given, as CUDA's driver does.
            apply(self, Api::CudaDriver, &handle);
        }
        Some(self.unknown_term(Ty::UNKNOWN, Cause::Expression, call.tokens))
    }

    /// The kernel that each of these objects holds. One that was not seen being made stands for its kernel.
    fn kernel_in(&mut self, objects: &Value) -> Value {
        let mut alternatives = self.machine.alternatives(objects);
        for one in &mut alternatives {
            let Value::Object(object) = one.value else { continue };
            let key = self
                .machine
                .tag(object)
                .and_then(|tag| self.types.class(Ty(tag.0)))
                .map(|class| self.class_key(class));
            one.value = match key.and_then(|key| *self.summaries.handle_fields.get(&key)?) {
                Some(field) => self.machine.read(Cell { object, key: Key::Field(field) }),
                None => self.machine.unknown(Cause::Expression),
            };
        }
        self.machine.choose(alternatives)
    }

    /// An object that cannot be copied byte by byte is turned into its memory by the method that takes it.
    fn as_gathered(&mut self, operand: &Term<'a>) -> Term<'a> {
        if self.types.class(operand.ty).is_none() || self.is_plain_data(operand.ty) {
            return operand.clone();
        }
        let ty = self.types.intern(Kind::Library("cl::Buffer", &[]));
        Term { ty, held: Held::Value(self.machine.unknown(Cause::Expression)), written: operand.written }
    }
}
