//! Finds the row of a library that a call is of, and gives the engine its operands.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::calls::Call;
use super::types::is_among;
use super::values::{Native, Origin, UNIT};
use super::{Rust, Typed};
use crate::base::limits;
use crate::host::apis::Stage;
use crate::host::apis::{C_LIBRARIES, Carrier, Effect, Lines, Model, Part, RUST_CRATES, Slot};
use crate::host::engine::{self, Alternative, ApiCall, Cell, Dependence, Guard, Key, Kind, Operand, Value};
use crate::model::launch::Api;
use crate::read::rust::collect::SourceFile;
use crate::read::rust::program::Definition;
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Type, TypeId};

/// Words of rows that other code uses too, so that they count only beside the name of their type.
const COMMON_WORDS: &str = "bo build builder cmd create from_file from_str get name new program source src";
/// Methods whose names are enough, for a receiver whose type is not known.
const TELLING_METHODS: &str = "enqueue_nd_range enqueue_nd_range_kernel get_func get_function kernel_builder \
    launch_builder launch_on_stream load_function load_module load_ptx";

#[derive(Clone, Copy)]
pub(super) struct Row<'p> {
    model: &'p Model,
    /// The names of its crate. A C library's row has none, and so has one of the project's own.
    crates: &'static [&'static str],
}

/// What a function must mention to call a row.
pub(super) struct Sign<'p> {
    pub word: &'p str,
    pub beside: Option<&'p str>,
}

/// The rows of the libraries that the project uses.
pub(super) struct Rows<'p> {
    by_word: FxHashMap<&'p str, Vec<Row<'p>>>,
    own: &'p [Model],
    /// A file that has one of these uses a library.
    signs: Vec<&'p str>,
    pub has_c_calls: bool,
}

/// Whether a text has a path that starts with this crate, or imports it whole.
fn names_crate(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        let is_start = !text[..start].ends_with(|before: char| before.is_alphanumeric() || before == '_');
        is_start && text[start + name.len()..].starts_with([':', ';'])
    })
}

/// A word that shows a library in a file which gets it through another crate, or in a paste without its `use`.
fn telling_word(api: Api) -> Option<&'static str> {
    match api {
        Api::Cudarc => Some("launch_builder"),
        Api::Cust => Some("<<<"),
        Api::Ocl => Some("kernel_builder"),
        Api::OpenCl3 => Some("ExecuteKernel"),
        _ => None,
    }
}

impl<'p> Row<'p> {
    fn word(self) -> &'p str {
        self.model.word().trim_end_matches('!')
    }

    fn type_name(self) -> Option<&'p str> {
        self.model.path.rsplit([':', '.']).filter(|part| !part.is_empty()).nth(1)
    }
}

impl<'p> Rows<'p> {
    pub fn new(files: &[SourceFile<'_>], own: &'p [Model]) -> Self {
        let mut rows = Self { by_word: FxHashMap::default(), own, signs: Vec::new(), has_c_calls: false };
        let is_used = |word: &str| files.iter().any(|file| file.text.contains(word));
        for library in &RUST_CRATES {
            let word = telling_word(library.models[0].api)
                .filter(|word| is_used(word) && (*word != "<<<" || is_used("launch!")));
            if word.is_some()
                || library.names.iter().any(|name| files.iter().any(|file| names_crate(file.text, name)))
            {
                rows.signs.extend(word);
                rows.add(library.models, library.names);
            }
        }
        for models in C_LIBRARIES {
            let acting = models.iter().filter(|model| model.effect.stage() == Stage::Launching);
            let used: Vec<&str> = acting.map(Model::word).filter(|word| is_used(word)).collect();
            if !used.is_empty() {
                rows.has_c_calls = true;
                rows.signs.extend(used);
                rows.add(models, &[]);
            }
        }
        rows.signs.extend(own.iter().map(Model::word));
        rows
    }

    fn add(&mut self, models: &'p [Model], crates: &'static [&'static str]) {
        for model in models {
            let row = Row { model, crates };
            self.by_word.entry(row.word()).or_default().push(row);
        }
    }

    fn with_word(&self, word: &str) -> impl Iterator<Item = Row<'p>> {
        self.by_word.get(word).into_iter().flatten().copied()
    }

    pub fn with_path(&self, path: &str) -> Option<Row<'p>> {
        self.by_word.values().flatten().copied().find(|row| row.model.path == path)
    }

    pub fn are_named_in(&self, text: &str) -> bool {
        let is_used =
            |library: &&crate::host::apis::Crate| self.with_word(library.models[0].word()).next().is_some();
        self.signs.iter().any(|sign| text.contains(sign))
            || RUST_CRATES
                .iter()
                .filter(is_used)
                .flat_map(|library| library.names)
                .any(|name| names_crate(text, name))
    }

    pub fn signs(&self, stage: Stage) -> Vec<Sign<'p>> {
        let own = self.own.iter().map(|model| Row { model, crates: &[] });
        let rows = self.by_word.values().flatten().copied().chain(own);
        let sign = |row: Row<'p>| Sign {
            word: row.word(),
            beside: if is_among(row.word(), COMMON_WORDS) { row.type_name() } else { None },
        };
        rows.filter(|row| row.model.effect.stage() == stage).map(sign).collect()
    }

    /// The library that has a launch of this name.
    pub fn launching_api(&self, word: &str) -> Option<Api> {
        self.with_word(word).find(|row| row.model.effect.launches()).map(|row| row.model.api)
    }
}

impl<'p> Rust<'p> {
    /// A call that the project's settings describe.
    pub(super) fn own_row(
        &mut self,
        receiver: Option<&Typed>,
        owner: TypeId,
        call: &Call<'_>,
    ) -> Option<Typed> {
        let mut rows = self
            .rows
            .own
            .iter()
            .map(|model| Row { model, crates: &[] })
            .filter(|row| row.word() == call.name);
        let row = rows.find(|row| {
            let spelled = self.resolver.spell(owner);
            let own_name = spelled.split('<').next().and_then(|path| path.rsplit(':').next());
            row.type_name().is_none_or(|name| own_name == Some(name) || own_name == Some("_"))
        })?;
        self.library_call(row, receiver, call)
    }

    /// A function of a C library, however the project has bound it.
    pub(super) fn c_call(&mut self, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.strip_suffix("_v2").unwrap_or(&call.name);
        let row = self.rows.with_word(name).find(|row| row.crates.is_empty())?;
        self.library_call(row, None, call)
    }

    /// The row for a function or a method of a library's type.
    pub(super) fn row_of_type(&self, ty: TypeId, name: &str) -> Option<Row<'p>> {
        self.rows.by_word.get(name)?;
        let type_name = self.resolver.built_in_name(ty)?;
        let Type::Data { id, .. } = self.resolver.types[ty] else { return None };
        let library = self.program[self.program[id].scope].prefix.split(':').next()?;
        self.rows
            .with_word(name)
            .find(|row| row.crates.contains(&library) && row.type_name() == Some(&type_name))
    }

    /// A library's function whose path does not lead to a built-in type.
    pub(super) fn function_row(
        &mut self,
        owner: Option<TypeId>,
        path: &syn::Path,
        call: &Call<'_>,
    ) -> Option<Typed> {
        self.rows.by_word.get(call.name.as_str())?;
        let row = match owner {
            Some(owner) => self.row_of_type(owner, &call.name)?,
            None => {
                let written = path.segments.iter().nth_back(1).map(|segment| name_of(&segment.ident));
                let type_name = written.filter(|name| name.starts_with(char::is_uppercase));
                let rows: Vec<Row<'p>> = self
                    .rows
                    .with_word(&call.name)
                    .filter(|row| row.type_name() == type_name.as_deref() && !row.model.path.ends_with('!'))
                    .collect();
                let text = self.frame.function.map_or("", |function| self.text_around(function));
                let named = rows.iter().find(|row| row.crates.iter().any(|name| names_crate(text, name)));
                *named.or(rows
                    .first()
                    .filter(|row| !row.model.effect.launches() && !is_among(&call.name, "load_data")))?
            }
        };
        self.library_call(row, None, call)
    }

    /// A library's method, for a receiver whose type is not known.
    pub(super) fn row_by_name(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        if let Some(result) = self.c_call(call) {
            return Some(result);
        }
        let is_open = self.is_unknown(receiver.ty) || self.is_abstract(receiver.ty);
        // The project's own type may lead to a library's by a `Deref` that is derived.
        let is_telling =
            is_among(&call.name, TELLING_METHODS) && (is_open || self.own_data(receiver.ty).is_some());
        let mentions = |word| self.frame.function.is_some_and(|function| self.index.mentions(function, word));
        let type_name = match (call.name.as_str(), &call.arguments[..]) {
            _ if is_telling => None,
            ("launch" | "launch_cooperative", [_, list])
                if is_open && matches!(list.value, Value::Object(_)) =>
            {
                Some("CudaFunction")
            }
            ("launch" | "launch_cooperative", [_]) if is_open && mentions("unsafe") && mentions("arg") => {
                Some("LaunchArgs")
            }
            _ => return None,
        };
        let fits = |row: &Row<'p>| {
            row.type_name().is_some() && (type_name.is_none() || row.type_name() == type_name)
        };
        let row = self.rows.with_word(&call.name).find(fits)?;
        self.library_call(row, Some(receiver), call)
    }

    /// None if the call does not fit the row.
    pub(super) fn library_call(
        &mut self,
        row: Row<'p>,
        receiver: Option<&Typed>,
        call: &Call<'_>,
    ) -> Option<Typed> {
        let model = row.model;
        if let (Effect::Append { .. }, Api::Cudarc, [argument]) =
            (model.effect, model.api, &call.arguments[..])
            && let Some(own) = self.own_push(argument.ty)
        {
            self.call_function(own, receiver.cloned(), call);
            return receiver.cloned();
        }
        let mut arguments = Vec::new();
        for position in 0..call.arguments.len() {
            arguments.push(self.operand_at(model, receiver, call, position));
        }
        let made = receiver.and_then(|builder| self.origin_of_builder(&builder.value));
        let receiver_operand = receiver.map(|receiver| {
            let span = call.receiver_syntax.map_or(call.span, |syntax| self.argument_span(syntax));
            let typed = Typed {
                origin: made.or(Some(Origin { span, time: self.machine.now() })),
                ..receiver.clone()
            };
            let typed = self.converted(model, Slot::Receiver, typed);
            self.operand(typed)
        });
        if let Effect::Append { .. } = model.effect {
            self.run.oldest_grown = self.run.oldest_grown.into_iter().chain(made.map(|made| made.time)).min();
        }
        let location = self.locate(call.span);
        let value = engine::apply(
            self,
            model,
            &ApiCall { location, receiver: receiver_operand, arguments, keywords: Vec::new() },
        )?;
        Some(self.result_of(row, receiver, value, call))
    }

    fn result_of(&mut self, row: Row<'p>, receiver: Option<&Typed>, value: Value, call: &Call<'_>) -> Typed {
        match (row.model.effect, receiver) {
            (Effect::Give { .. } | Effect::Append { .. }, Some(receiver)) => return receiver.clone(),
            // A C function gives a status, and a Rust one is taken to succeed.
            _ if value == Value::Never => {
                return if row.crates.is_empty() { self.unknown() } else { self.untyped(UNIT) };
            }
            _ => {}
        }
        let ty = self.result_type(row);
        for made in value.possibilities() {
            let Value::Object(object) = *made else { continue };
            if !self.is_unknown(ty) {
                self.object_types.entry(object).or_insert(ty);
            }
            if self.machine.kind(object) == Kind::Builder {
                let span = call.syntax.first().map_or(call.span, |kernel| self.argument_span(kernel));
                self.run.builders.entry(object).or_insert(Origin { span, time: self.machine.now() });
            }
        }
        Typed::new(value, ty)
    }

    /// As the built-in library declares it. A function that it leaves out is a constructor.
    fn result_type(&mut self, row: Row<'p>) -> TypeId {
        let (Some(library), Some(type_name)) = (row.crates.first(), row.type_name()) else {
            return self.types.unknown;
        };
        let owner = self.library_type(&[library, type_name], Vec::new());
        match self.member(owner, row.word()) {
            Some(found) if let Definition::Function(id) = found.definition => {
                self.return_type(id, &found.context)
            }
            _ => owner,
        }
    }

    fn operand(&mut self, typed: Typed) -> Operand {
        let location = typed.origin.map_or(self.machine.here(), |origin| self.locate(origin.span));
        let value = typed.value.clone();
        Operand { value, location, tag: self.natives.add(Native::Operand(Rc::new(typed))) }
    }

    fn operand_at(
        &mut self,
        model: &Model,
        receiver: Option<&Typed>,
        call: &Call<'_>,
        position: usize,
    ) -> Operand {
        let mut typed = self.placed_argument(call, position);
        if let Effect::Append { .. } | Effect::SetArgument { .. } = model.effect
            && position + 1 == call.arguments.len()
        {
            // `arg::<f32, _>(1.0)` states the type of a literal, and `set_arg::<T>(&&t)` sheds a reference.
            if let Some(&stated) = call.type_arguments.first().filter(|&&ty| !self.is_unknown(ty)) {
                typed.references = 0;
                if self.is_literal(typed.ty) {
                    typed = self.coerced(typed, stated);
                }
            }
            if call.arguments[position].origin.is_none() {
                typed.origin =
                    receiver.and_then(|builder| self.call_that_adds_to(&builder.value)).or(typed.origin);
            }
        }
        let typed = self.converted(model, Slot::At(position), typed);
        self.operand(typed)
    }

    fn origin_of_builder(&self, builder: &Value) -> Option<Origin> {
        let Value::Object(builder) = builder else { return None };
        self.run.builders.get(builder).copied()
    }

    /// Where a builder is older than the calls that are under way, the outermost of them is what the user wrote.
    fn call_that_adds_to(&self, builder: &Value) -> Option<Origin> {
        let made = self.origin_of_builder(builder)?.time;
        let own =
            self.run.calls.iter().rposition(|call| call.subject.is_none()).map_or(0, |closure| closure + 1);
        let call = self.run.calls[own..].iter().find(|call| call.time > made)?;
        Some(Origin { span: call.subject?, time: made })
    }

    /// An operand in the form that the engine expects in its slot.
    fn converted(&mut self, model: &Model, slot: Slot, typed: Typed) -> Typed {
        let is_slot = |other: Slot| match (other, slot) {
            (Slot::Through(own), Slot::At(position)) => own == position,
            _ => other == slot,
        };
        let is_in = |parts: &[(Part, Slot)], wanted: fn(Part) -> bool| {
            parts.iter().any(|&(part, own)| wanted(part) && is_slot(own))
        };
        match model.effect {
            Effect::Launch { kernel, .. } | Effect::SetArgument { kernel, .. } if is_slot(kernel) => {
                self.handle_in(typed)
            }
            Effect::Begin { parts } if is_in(parts, |part| matches!(part, Part::Kernel)) => {
                self.handle_in(typed)
            }
            Effect::GetKernel { program: Some(program), .. } if is_slot(program) => self.program_in(typed),
            Effect::Begin { parts } | Effect::Give { parts }
                if is_in(parts, |part| matches!(part, Part::Program)) =>
            {
                self.program_in(typed)
            }
            Effect::Compile { options: Some(Lines { text, .. }), .. } if is_slot(text) => {
                self.options_in(typed)
            }
            Effect::Launch { arguments: Carrier::Pointers { parameters, .. }, .. } if is_slot(parameters) => {
                self.pointers_in(typed)
            }
            // A reference becomes a pointer where a C function takes one.
            Effect::Compile { program: out @ Slot::Through(_), .. }
            | Effect::Load { program: out @ Slot::Through(_), .. }
            | Effect::GetKernel { kernel: out @ Slot::Through(_), .. }
            | Effect::Same { to: out @ Slot::Through(_), .. }
                if is_slot(out) && typed.references > 0 =>
            {
                self.address_of(typed)
            }
            Effect::SetArgument { value, size: Some(_), .. } if is_slot(value) && typed.references > 0 => {
                self.address_of(typed)
            }
            _ => {
                let value = self.payload(&typed).value;
                Typed { value, ..typed }
            }
        }
    }

    /// The handle that a value is, or that the project's own struct derefs to.
    fn handle_in(&mut self, typed: Typed) -> Typed {
        let origin = typed.origin;
        let mut typed = self.with_object_type(typed);
        for _ in 0..limits::rust::TYPE_LEVELS {
            if self.deref_target(typed.ty).is_some() {
                typed = self.dereferenced(typed);
            }
        }
        Typed { origin, ..self.payload(&typed) }
    }

    /// A module that lies in a field of a parameter is the same for any caller, so they are not asked for it.
    fn program_in(&mut self, typed: Typed) -> Typed {
        let mut typed = self.handle_in(typed);
        typed.value = self.map(&typed.value.clone(), |walk, one| match *one {
            Value::Unknown(symbol)
                if walk.machine.found_in(symbol).is_some()
                    && walk.machine.dependence(symbol) != Dependence::None =>
            {
                walk.machine.want_stores_of(symbol);
                walk.severed(symbol)
            }
            _ => one.clone(),
        });
        typed
    }

    /// cudarc's `CompileOptions` has them in a list.
    fn options_in(&mut self, typed: Typed) -> Typed {
        let key = Key::Field(self.machine.name("options"));
        let value = self.map(&typed.value, |walk, one| match *one {
            Value::Object(object) if walk.machine.kind(object) == Kind::Record => {
                walk.machine.read(Cell { object, key })
            }
            _ => one.clone(),
        });
        Typed { value, ..typed }
    }

    /// Each element of cudarc 0.13's tuple is one parameter.
    fn pointers_in(&mut self, typed: Typed) -> Typed {
        let typed = self.with_object_type(typed);
        let Type::Tuple(elements) = &self.resolver.types[typed.ty] else { return typed };
        let mut pointers = Vec::new();
        for position in 0..elements.len() {
            let element = self.field(&typed, &position.to_string());
            let element = Typed { origin: element.origin.or(typed.origin), references: 0, ..element };
            // A generic parameter has another type for each `impl` that it picks.
            let instances = self
                .run
                .instances
                .get(&element.ty)
                .cloned()
                .unwrap_or_else(|| vec![(Guard::ALWAYS, element.ty)]);
            let mut addresses = Vec::new();
            for (guard, ty) in instances {
                addresses.push(Alternative {
                    guard,
                    value: self.address_of(Typed { ty, ..element.clone() }).value,
                });
            }
            pointers.push(self.machine.choose(addresses));
        }
        Typed { value: Value::Object(self.machine.new_list(pointers, None)), ..typed }
    }
}
