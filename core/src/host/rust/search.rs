//! Tells the engine which functions to run, and lists what no run came to.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use rustc_hash::FxHashSet;

use super::{Run, Rust, Store};
use crate::base::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::base::limits;
use crate::host::apis::Stage;
use crate::host::engine::{self, Name, Value};
use crate::model::launch::{Api, Arguments, HostCode, Launch, Location, Loss, Lost, Variant};
use crate::read::rust::program::{FunctionId, OwnerId};
use crate::read::rust::syntax::{as_group, for_each_token, is_punct, last_name, name_of};

pub(super) fn engine_id(function: FunctionId) -> engine::FunctionId {
    engine::FunctionId(function.0 as u32)
}

fn own_id(function: engine::FunctionId) -> FunctionId {
    FunctionId(function.0 as usize)
}

/// A call that has the name of a library's launch.
struct LaunchForm {
    api: Api,
    name: Span,
}

impl Rust<'_> {
    fn name_span(&self, function: FunctionId) -> Span {
        self.program.span(&self.program[function].signature.ident)
    }

    /// Of the file that a function is written in.
    pub(super) fn text_around(&self, function: FunctionId) -> &str {
        self.files.get(self.name_span(function).file.0 as usize).map_or("", |file| file.text)
    }

    /// The last name of the type that an `impl` is for, as it is written.
    pub(super) fn self_name(&self, owner: OwnerId) -> Option<String> {
        match self.program[owner].self_type.as_ref()? {
            syn::Type::Path(path) => Some(last_name(&path.path)),
            _ => None,
        }
    }

    /// Those of `functions` that name a type, or that call it `Self`.
    fn naming_type(&self, mut functions: Vec<FunctionId>, type_name: &str) -> Vec<FunctionId> {
        let naming = self.index.mentioning(type_name);
        functions.retain(|function| {
            let owner = self.program[*function].owner;
            naming.binary_search(function).is_ok()
                || owner.and_then(|owner| self.self_name(owner)).is_some_and(|own| own == type_name)
        });
        functions
    }

    fn seed_functions(&self, stage: Stage) -> Vec<FunctionId> {
        let mut seeds = Vec::new();
        for sign in self.rows.signs(stage) {
            let mentioning = self.index.mentioning(sign.word);
            seeds.extend(match sign.beside {
                Some(type_name) => self.naming_type(mentioning, type_name),
                None => mentioning,
            });
        }
        seeds.sort_unstable();
        seeds.dedup();
        seeds
    }

    fn launch_forms(&self, tokens: TokenStream) -> Vec<LaunchForm> {
        let mut forms = Vec::new();
        for_each_token(tokens, |token, next| {
            if let TokenTree::Ident(word) = token
                && (as_group(next, Delimiter::Parenthesis).is_some() || is_punct(next, '!'))
                && let Some(api) = self.rows.launching_api(&name_of(word))
            {
                forms.push(LaunchForm { api, name: self.program.span(word) });
            }
        });
        forms
    }

    fn launch_forms_of(&self, function: FunctionId) -> Vec<LaunchForm> {
        self.launch_forms(self.program[function].body.iter().map(Group::stream).collect())
    }

    /// Reports the code that could not be parsed, and lists as unknown each launch that no run came to.
    pub(super) fn add_what_was_not_read(&mut self, host: &mut HostCode) {
        let mut launching_files = FxHashSet::default();
        let mut listed: FxHashSet<(std::sync::Arc<str>, u32)> = host
            .launches
            .iter()
            .map(|launch| (launch.location.file.clone(), launch.location.start))
            .collect();
        for function in self.seed_functions(Stage::Launching) {
            let span = self.name_span(function);
            if !self.rows.are_named_in(self.text_around(function)) {
                continue;
            }
            launching_files.insert(span.file);
            if self.program[function].block().is_none() {
                let name = name_of(&self.program[function].signature.ident);
                let message = format!(
                    "the body of `{name}` is not valid Rust or nests too deeply, so its launches are not read"
                );
                host.problems.push((self.locate(span), Diagnostic::error(Code::Syntax, span, message)));
                continue;
            }
            for form in self.launch_forms_of(function) {
                let location = self.locate(form.name);
                // ocl's buffers have an `enq` too.
                let is_around = |span: &Span| {
                    span.file == form.name.file && span.range().contains(&form.name.range().start)
                };
                if !self.reached.contains(&form.name)
                    && !self.left_out.iter().any(is_around)
                    && (form.api != Api::Ocl || self.index.mentions(function, "unsafe"))
                    && listed.insert((location.file.clone(), location.start))
                {
                    host.launches.push(unreached_launch(form.api, location));
                }
            }
        }
        for problem in self.program.diagnostics.iter().filter(|found| found.severity == Severity::Error) {
            let Some(file) = self.files.get(problem.span.file.0 as usize) else { continue };
            if launching_files.contains(&problem.span.file) || self.rows.are_named_in(file.text) {
                host.problems.push((self.locate(problem.span), problem.clone()));
            }
        }
    }
}

fn unreached_launch(api: Api, location: Location) -> Launch {
    let lost = Some(Lost { location: location.clone(), loss: Loss::Unreached });
    let unknown = Variant::new(Vec::new(), api.usual_transport(), Arguments::unknown());
    let variant = Variant { lost_kernel: lost.clone(), lost_arguments: lost, ..unknown };
    Launch { variants: vec![variant], ..Launch::new(location, api) }
}

impl engine::Codebase for Rust<'_> {
    /// Constants are worked out in each run, so nothing is kept that the engine empties.
    fn start(&mut self) {}

    fn seeds(&mut self, stage: Stage) -> Vec<engine::FunctionId> {
        self.seed_functions(stage).into_iter().map(engine_id).collect()
    }

    fn callers(&mut self, function: engine::FunctionId) -> Vec<engine::FunctionId> {
        // A source is only good to know, so the search for one does not go on through the whole project.
        let distance = match self.generic.contains(&own_id(function)) {
            true => 0,
            false => self.distances.get(&own_id(function)).map_or(1, |distance| distance + 1),
        };
        let callee = &self.program[own_id(function)];
        let mut callers = self.index.mentioning(&name_of(&callee.signature.ident));
        if distance > limits::rust::SOURCE_CALLERS {
            if callers.iter().any(|&caller| caller != own_id(function)) {
                let location = self.location(function);
                self.machine.note_unasked_callers(function, location, limits::rust::SOURCE_CALLERS_NAME);
            }
            return Vec::new();
        }
        let type_name = callee.owner.and_then(|owner| self.self_name(owner));
        let is_inherent = callee.owner.is_some_and(|owner| self.program[owner].implemented.is_none());
        if is_inherent
            && callee.signature.receiver().is_none()
            && let Some(type_name) = &type_name
        {
            callers = self.naming_type(callers, type_name);
        } else if callers.len() > limits::rust::CALLERS {
            let mut is_near = rustc_hash::FxHashMap::default();
            callers.retain(|&caller| {
                *is_near.entry(self.name_span(caller).file).or_insert_with(|| {
                    let text = self.text_around(caller);
                    type_name.as_ref().is_none_or(|name| text.contains(name)) || self.rows.are_named_in(text)
                })
            });
        }
        for &caller in &callers {
            self.distances
                .entry(caller)
                .and_modify(|known| *known = distance.min(*known))
                .or_insert(distance);
        }
        callers.into_iter().map(engine_id).collect()
    }

    fn storers(&mut self, name: Name, _reader: engine::FunctionId) -> Vec<engine::FunctionId> {
        self.wanted.insert(name);
        let storers = match self.stores.get(&name) {
            Some(Store::Static(id)) => self.index.mentioning(&self.program[*id].name),
            Some(Store::Field { of, name, holds_handle }) => {
                let type_name = name_of(&self.program[*of].syntax.ident);
                let mentioning = self.index.mentioning(name);
                if name.starts_with(|first: char| first.is_ascii_digit()) {
                    let constructing = [self.index.mentioning("Self"), self.index.mentioning(&type_name)];
                    self.naming_type(constructing.concat(), &type_name)
                } else if *holds_handle && mentioning.len() <= 4 * limits::rust::CALLERS {
                    mentioning
                } else {
                    let mut assigning = self.index.assigning(name).to_vec();
                    assigning.retain(|&function| self.text_around(function).contains(&type_name));
                    [self.naming_type(mentioning, &type_name), assigning].concat()
                }
            }
            None => Vec::new(),
        };
        storers.into_iter().map(engine_id).collect()
    }

    fn run_alone(&mut self, function: engine::FunctionId) -> Value {
        let function = own_id(function);
        self.run = Run::default();
        self.run.macro_budget.set(limits::MACRO_TOKENS);
        self.natives.forget_closures();
        let result = self.run_for_any_caller(function);
        if self.machine.needs_callers() {
            self.generic.insert(function);
        }
        result
    }

    fn location(&mut self, function: engine::FunctionId) -> Location {
        self.locate(self.name_span(own_id(function)))
    }

    fn launch_calls(&mut self, function: engine::FunctionId) -> Vec<(Api, Location)> {
        let forms = self.launch_forms_of(own_id(function));
        forms.into_iter().map(|form| (form.api, self.locate(form.name))).collect()
    }
}
