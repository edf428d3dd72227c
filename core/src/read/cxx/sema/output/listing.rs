//! Decides which functions and records the user is shown, and puts them in the source model.
//!
//! A template is listed through its instances: those that the text instantiates or launches, and those that the
//! `instantiate` option names. One that has none, or whose layout is the same for all, is listed as it stands.

use rustc_hash::{FxHashMap, FxHashSet};

use super::explicit_instances::{Entry, spelled_instance};
use super::findings::mentions_kernel;
use super::implicit_instances::Use;
use crate::abi::layout::Obstacle;
use crate::base::options::Language;
use crate::model::source::{Function, FunctionKind, UnknownCause, Variable};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::classes::ClassId;
use crate::read::cxx::sema::declarations::functions::{self, FunctionId};
use crate::read::cxx::sema::declarations::variables::{AliasId, VariableId};
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::scopes::{Env, ScopeId};
use crate::read::cxx::sema::templates::Body;
use crate::read::cxx::sema::templates::packs::flatten;
use crate::read::cxx::sema::types::{Argument, Kind};
use crate::read::cxx::syntax::{Declaration, Error, Expr, TemplateParameter};

/// What the declaring pass notes for this one.
#[derive(Default)]
pub(crate) struct Listing<'a> {
    /// The text's own, without the prelude's.
    pub declarations: &'a [Declaration<'a>],
    /// Those that are in no template, and all kernels.
    pub functions: Vec<FunctionId>,
    pub classes: Vec<ClassId>,
    /// Those in device memory, in order.
    pub variables: Vec<VariableId>,
    /// The typedefs in the namespaces of the request's own text.
    pub aliases: Vec<AliasId>,
    /// The names that some `extern "C"` declares.
    pub with_c_linkage: FxHashSet<&'a str>,
    pub explicit_instantiations: Vec<(&'a Declaration<'a>, Env)>,
    /// Of the variables in namespaces, which may be tables of kernels.
    pub initializers: Vec<(&'a Expr<'a>, Env)>,
    pub assertions: Vec<(&'a Declaration<'a>, Env)>,
    pub unreadable: Vec<&'a Error<'a>>,
}

impl<'a> Sema<'a> {
    pub(crate) fn list_everything(&mut self) {
        self.open_declared_classes();
        let mut entries = self.explicit_instances();
        entries.extend(self.asked_instances());
        let explicit: Vec<_> = entries.iter().map(|entry| entry.instance).collect();
        let launched = self.launched_instances(&explicit);
        entries.extend(launched.into_iter().map(|Use { instance, doubts, span }| Entry {
            instance,
            name: None,
            doubts,
            launch: Some(span),
        }));
        self.open_kernel_holders();
        self.list_functions(entries);
        self.list_variables();
        self.list_records();
        self.check_assertions();
        self.report_unreadable();
    }

    /// Declares the members of the user's own classes, and of any that has a kernel.
    pub(crate) fn open_declared_classes(&mut self) {
        let mut next = 0;
        while let Some(&class) = self.listing.classes.get(next) {
            next += 1;
            let has_kernel =
                self[class].definition.is_some_and(|definition| mentions_kernel(definition.record.tokens));
            if self[class].span.is_in_main_file() || has_kernel {
                self.renew_steps();
                _ = self.isolated(|sema| sema.open_class(class));
            }
        }
    }

    /// A class template that has a kernel and no instance is opened with its arguments unknown.
    fn open_kernel_holders(&mut self) {
        for template in self.template_ids() {
            let primary = self[template].primary;
            let Body::Class(record) = primary.body else { continue };
            let is_instance = |&function: &FunctionId| {
                self[function]
                    .class
                    .and_then(|class| self[class].origin)
                    .is_some_and(|origin| origin.template == template)
            };
            if !self[template].span.is_in_main_file()
                || !mentions_kernel(record.tokens)
                || self.listing.functions.iter().any(is_instance)
            {
                continue;
            }
            self.renew_steps();
            _ = self.isolated(|sema| {
                let arguments = flatten(&sema.open_parameters(primary.header.parameters, primary.env));
                match sema.apply_template(template, &arguments)? {
                    Meaning::Type(ty) if let Some(class) = sema.as_class(ty) => {
                        sema.open_class(class).map(drop)
                    }
                    _ => Ok(()),
                }
            });
        }
    }

    pub(crate) fn listed_kind(&self, function: FunctionId) -> Option<FunctionKind> {
        let function = &self[function];
        let is_named = function.kind == functions::FunctionKind::Plain;
        let is_device =
            function.has_attribute("device") || (self.dialect.is_opencl() && function.body().is_some());
        let is_prototype =
            matches!(self.dialect.language, Language::C | Language::Cxx) && function.class.is_none();
        match function.span.is_in_main_file() && is_named {
            _ if function.is_kernel => Some(FunctionKind::Kernel),
            // Host code declares its launchers in headers.
            false if is_prototype && is_named && function.body().is_none() && !function.is_template() => {
                Some(FunctionKind::Kernel)
            }
            // An included file's helpers would bury the few functions that the user came for.
            false => None,
            true if is_device => Some(FunctionKind::Device),
            // A host function's parameters are laid out as the launch buffer that it stands for.
            true => (is_prototype && function.name != "main").then_some(FunctionKind::Kernel),
        }
    }

    fn list_functions(&mut self, mut entries: Vec<Entry>) {
        let mut functions = self.listing.functions.clone();
        for &function in &functions {
            let is_host = !self[function].is_kernel && !self[function].has_attribute("device");
            if !self[function].is_specialization() || is_host {
                continue;
            }
            self.renew_steps();
            let name = self[function].declarator.name.and_then(spelled_instance);
            if let Ok(Some(instance)) = self
                .specialized_instance(function)
                .map(|found| found.or_else(|| self.instantiate(function, &[]).ok()))
            {
                entries.push(Entry { instance, name, doubts: self[function].doubts, launch: None });
            }
        }
        functions.retain(|&function| !self[function].is_specialization());
        functions.extend(entries.iter().map(|entry| self[entry.instance].function));
        functions.retain(|&function| self.listed_kind(function).is_some());
        functions.sort_by_key(|&function| (self[function].declarator.tokens.0.as_ptr(), function));
        functions.dedup();
        let mut by_template: FxHashMap<_, Vec<Entry>> = FxHashMap::default();
        for entry in entries {
            let key = self.template_key(self[entry.instance].function);
            by_template.entry(key).or_default().push(entry);
        }
        let mut positions = FxHashMap::default();
        for function in functions {
            let key = self.template_key(function);
            let entries = by_template.get(&key).map_or(&[][..], Vec::as_slice);
            for listed in self.functions_to_list(function, entries) {
                // A prototype and its definition are one function, and the later one has the better names.
                let next = self.model.functions.len();
                match *positions.entry(listed.signature.clone()).or_insert(next) {
                    position if position == next => self.model.functions.push(listed),
                    position if listed.params.iter().any(|param| param.name.is_some()) => {
                        self.model.functions[position] = listed
                    }
                    _ => {}
                }
            }
        }
    }

    /// What a template's declarations have in common.
    fn template_key(&self, function: FunctionId) -> (ScopeId, &'a str, usize, usize) {
        let function = &self[function];
        (
            function.home,
            function.name,
            function.template_parameters().len(),
            function.written.parameters.len(),
        )
    }

    /// `entries` are the instances of `function` and of its other declarations.
    fn functions_to_list(&mut self, function: FunctionId, entries: &[Entry]) -> Vec<Function> {
        self.renew_steps();
        let (arguments, assumed) = self.isolated(|sema| sema.open_arguments(function));
        let generic = match self.isolated(|sema| sema.instantiate(function, &arguments)).0 {
            Ok(instance) => Some(self.lower_function(instance, assumed)),
            Err(failure) => {
                self.report_unlisted(function, failure);
                None
            }
        };
        if !self[function].is_template() {
            let entry = entries.iter().find(|entry| self[entry.instance].function == function);
            let name = entry.and_then(|entry| entry.name.clone());
            return Vec::from_iter(
                generic.map(|generic| Function { name: name.unwrap_or(generic.name), ..generic }),
            );
        }
        let is_sized = generic.as_ref().is_some_and(|generic| self.first_obstacle(generic).is_none());
        // Many launches of one layout would say the same thing many times.
        let is_wanted = |entry: &&Entry| entry.launch.is_none() || !is_sized || !assumed.is_empty();
        let (own, others): (Vec<_>, Vec<_>) =
            entries.iter().filter(is_wanted).partition(|entry| self[entry.instance].function == function);
        let mut listed = self.instances_to_list(&own);
        let is_answered = !listed.is_empty() || others.iter().any(|entry| self.answers_for(entry, function));
        if let Some(generic) = generic
            && (!is_answered || is_sized)
        {
            let note = match assumed.is_empty() {
                true => {
                    "This holds for every instance: the layout does not depend on the template's arguments."
                }
                false => "This holds for the template arguments that were assumed.",
            };
            let parameters =
                self[function].template_parameters().iter().map(|parameter| parameter.tokens.spell());
            listed.push(Function {
                name: self[function].name.to_owned(),
                is_generic: true,
                template_note: is_sized.then(|| note.to_owned()),
                template_parameters: Some(parameters.collect::<Vec<_>>().join(", ")),
                signature: self.generic_signature(function),
                ..generic
            });
        }
        listed
    }

    /// Whether `entry`, an instance of another declaration, is listed as one of `function` too.
    fn answers_for(&mut self, entry: &Entry, function: FunctionId) -> bool {
        let is_listed =
            entry.launch.is_none() || self.contents_of(self[entry.instance].arguments).unknown.is_none();
        is_listed
            && matches!(
                self.isolated(|sema| sema.redeclared_instance(entry.instance, function)).0,
                Ok(Some(_))
            )
    }

    /// Why a parameter has no size, if one has none.
    fn first_obstacle(&self, function: &Function) -> Option<&Obstacle> {
        function.params.iter().find_map(|param| self.layouts[param.ty].obstacle.as_ref())
    }

    fn instances_to_list(&mut self, entries: &[&Entry]) -> Vec<Function> {
        let mut listed = Vec::new();
        let mut seen = FxHashSet::default();
        let mut homonyms: FxHashMap<String, usize> = FxHashMap::default();
        let mut unlisted = None;
        for entry in entries.iter().filter(|entry| seen.insert(entry.instance)) {
            self.renew_steps();
            // The definition has the better names for the parameters.
            let defined = self.isolated(|sema| sema.definition_of(entry.instance)).0.ok().flatten();
            let defined = defined.filter(|&defined| !self[self[defined].function].is_specialization());
            let mut instance = self.lower_function(defined.unwrap_or(entry.instance), entry.doubts);
            let unknown = self.contents_of(self[entry.instance].arguments).unknown;
            if let (Some(launch), Some(unknown), Some(_)) =
                (entry.launch, unknown, self.first_obstacle(&instance))
            {
                unlisted = unlisted.or(Some((launch, entry.instance, unknown)));
                continue;
            }
            // Local classes and lambdas of different functions may be spelled alike.
            let count = homonyms.entry(instance.signature.clone()).or_default();
            *count += 1;
            if *count > 1 {
                instance.name += &format!(" #{count}");
                instance.signature += &format!(" #{count}");
            } else if let Some(name) = entry.name.clone().filter(|name| !name.ends_with("<>")) {
                instance.name = name;
            }
            listed.push(instance);
        }
        // With no other instance, the template itself is listed, and says what it lacks.
        if let (Some((launch, instance, unknown)), false) = (unlisted, listed.is_empty()) {
            self.report_unlisted_launch(launch, self[instance].function, unknown);
        }
        listed
    }

    /// An unknown argument for each of its template parameters, or what the `assume` option gives.
    pub(crate) fn open_arguments(&mut self, function: FunctionId) -> Vec<Argument<'a>> {
        let mut arguments = self.open_parameters(self[function].template_parameters(), self[function].env);
        for parameter in self[function].auto_parameters() {
            let unknown = self.new_unknown("auto", parameter.tokens.span(), UnknownCause::TemplateParameter);
            let argument = Argument::Type(self.intern(Kind::Unknown(unknown)));
            arguments.push(if parameter.is_pack { self.open_pack(&[], argument) } else { argument });
        }
        arguments
    }

    pub(crate) fn open_parameters(
        &mut self,
        parameters: &'a [TemplateParameter<'a>],
        env: Env,
    ) -> Vec<Argument<'a>> {
        let mut arguments = Vec::new();
        for parameter in parameters {
            let name = parameter.name.map_or("", |name| name.text());
            let unknown = self.new_unknown(name, parameter.tokens.span(), UnknownCause::TemplateParameter);
            let argument = match self.is_type_parameter(parameter, env) {
                true if let Some(assumed) = self.assumed(name, env) => {
                    Argument::Type(self.canonical(assumed))
                }
                true => Argument::Type(self.intern(Kind::Unknown(unknown))),
                false => Argument::Unknown(unknown),
            };
            arguments.push(if parameter.is_pack { self.open_pack(&[], argument) } else { argument });
        }
        arguments
    }

    fn list_variables(&mut self) {
        for variable in self.listing.variables.clone() {
            self.renew_steps();
            let (ty, _) = self.isolated(|sema| {
                let ty = sema.variable_type(variable);
                let ty = sema.or_unknown(ty, sema[variable].tokens);
                sema.lower(ty)
            });
            let listed = Variable {
                name: self[variable].name.to_owned(),
                scope: self.scope_prefix(self[variable].env.scope),
                ty,
                span: self[variable].span(),
            };
            self.model.variables.push(listed);
        }
    }
}
