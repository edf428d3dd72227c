//! Decides which functions and records the user is shown, and puts them in the source model.
//!
//! A template is listed through its instances: those that the text instantiates or launches, and those that the
//! `instantiate` option names. One that has none, or whose layout is the same for all, is listed as it stands.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sema;
use super::attributes::{has_attribute, unknown_macro};
use super::classes::ClassId;
use super::declare::Site;
use super::functions::{self, FunctionId, InstanceId, Slot};
use super::launched::Use;
use super::names::Meaning;
use super::outcome::{Failure, Outcome};
use super::resolve::is_indirect;
use super::scopes::{Entity, Env, Wanted};
use super::types::{Argument, Kind, Ty};
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::options::Language;
use crate::model::source::{Doubts, Function, FunctionKind, Param, UnknownCause};
use crate::read::cxx::syntax::{
    Declaration, DeclarationKind, Error, ErrorKind, Expr, ExprKind, Name, Simple, TypeKind, TypeOrExpr,
};

/// What the declaring pass notes for this one.
#[derive(Default)]
pub(super) struct Listing<'a> {
    /// The text's own, without the prelude's.
    pub declarations: &'a [Declaration<'a>],
    /// Those that are in no template, and all kernels.
    pub functions: Vec<FunctionId>,
    pub classes: Vec<ClassId>,
    pub explicit_instantiations: Vec<(&'a Declaration<'a>, Env)>,
    /// Of the variables in namespaces, which may be tables of kernels.
    pub initializers: Vec<(&'a Expr<'a>, Env)>,
    pub assertions: Vec<(&'a Expr<'a>, Env)>,
    pub unreadable: Vec<&'a Error<'a>>,
}

/// An instance to list.
struct Entry {
    instance: InstanceId,
    /// As the user spelled it, if they did.
    name: Option<String>,
    doubts: Doubts,
    is_launched_only: bool,
}

impl<'a> Sema<'a> {
    pub(super) fn list_everything(&mut self) {
        self.open_declared_classes();
        let mut entries = self.explicit_instances();
        entries.extend(self.asked_instances());
        let explicit: Vec<_> = entries.iter().map(|entry| entry.instance).collect();
        let launched = self.launched_instances(&explicit);
        entries.extend(launched.into_iter().map(|Use { instance, doubts }| Entry {
            instance,
            name: None,
            doubts,
            is_launched_only: true,
        }));
        self.open_kernel_holders();
        self.list_functions(entries);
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
            let super::templates::Body::Class(record) = primary.body else { continue };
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
                let arguments =
                    super::packs::flatten(&sema.open_parameters(primary.header.parameters, primary.env));
                match sema.apply_template(template, &arguments)? {
                    Meaning::Type(ty) if let Some(class) = sema.as_class(ty) => {
                        sema.open_class(class).map(drop)
                    }
                    _ => Ok(()),
                }
            });
        }
    }

    fn explicit_instances(&mut self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut defined_elsewhere = Vec::new();
        for (whole, env) in std::mem::take(&mut self.listing.explicit_instantiations) {
            let DeclarationKind::Instantiation { is_extern, declaration } = whole.kind else { continue };
            let DeclarationKind::Simple(simple) = declaration.kind else { continue };
            self.renew_steps();
            let (found, doubts) = self.isolated(|sema| {
                sema.doubt(sema.stream.doubts_in(declaration.tokens.0));
                sema.explicit_instantiation(simple, Site::new(env, declaration.tokens))
            });
            let name =
                simple.declarators.first().and_then(|declarator| declarator.name).and_then(spelled_instance);
            for instance in found.unwrap_or_default() {
                let list = if is_extern { &mut defined_elsewhere } else { &mut entries };
                list.push(Entry { instance, name: name.clone(), doubts, is_launched_only: false });
            }
        }
        // `extern template` makes no kernel here, but it is all that a header may have to go by.
        let defined: FxHashSet<_> = entries.iter().map(|entry| self[entry.instance].function).collect();
        defined_elsewhere.retain(|entry| !defined.contains(&self[entry.instance].function));
        entries.append(&mut defined_elsewhere);
        entries
    }

    /// `template void k<int>(int);` gives that instance, and `template struct A<int>;` its methods.
    fn explicit_instantiation(&mut self, simple: &'a Simple<'a>, site: Site<'a>) -> Outcome<Vec<InstanceId>> {
        let Some(declarator) = simple.declarators.first() else {
            let TypeKind::Record(&crate::read::cxx::syntax::Record { name: Some(name), .. }) =
                simple.specifiers.ty.kind
            else {
                return Ok(Vec::new());
            };
            let ty = self.named_type(name, site.env, None)?;
            let Some(class) = self.as_class(ty) else { return Ok(Vec::new()) };
            self.open_class(class)?;
            let methods: Vec<_> =
                self[class].methods.iter().copied().filter(|&method| !self[method].is_template()).collect();
            return Ok(methods.into_iter().filter_map(|method| self.instantiate(method, &[]).ok()).collect());
        };
        let (TypeKind::Function(written), Some(name)) = (declarator.ty.kind, declarator.name) else {
            return Ok(Vec::new());
        };
        let functions = match self.find_name(name, site.env, Wanted::Any) {
            Ok(Entity::Functions(functions)) => functions,
            _ => &[],
        };
        // After a qualified name, the parameters are looked up in its scope.
        let home = functions
            .first()
            .filter(|_| !name.qualifier().is_empty())
            .map_or(site.env.scope, |&function| self[function].home);
        let declaration = self.new_function(
            &simple.specifiers,
            declarator,
            written,
            Site { env: Env { scope: home, ..site.env }, ..site },
        );
        match self.declared_instance(functions, declaration, site.env) {
            Ok(Some(instance)) => Ok(vec![instance]),
            // Its template is in a header that we lack, and it says enough itself.
            _ if self[declaration].is_kernel => Ok(vec![self.instantiate(declaration, &[])?]),
            _ => Ok(Vec::new()),
        }
    }

    fn asked_instances(&mut self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for text in &self.options.instantiate {
            self.renew_steps();
            let (found, doubts) = self.isolated(|sema| sema.asked_instance(text));
            if found.is_empty() {
                let message = format!(
                    "`{}` names no template kernel or device function with valid arguments",
                    excerpt(text)
                );
                self.diagnostics.push(Diagnostic::error(Code::BadInstance, Span::NOWHERE, message));
            }
            entries.extend(found.into_iter().map(|(instance, name)| Entry {
                instance,
                name,
                doubts,
                is_launched_only: false,
            }));
        }
        entries
    }

    /// The name is read as if at the end of the text. Failing that, it is read in each template's own namespace.
    fn asked_instance(&mut self, text: &str) -> Vec<(InstanceId, Option<String>)> {
        let name = match self.parse_option(text) {
            TypeOrExpr::Expr(Expr { kind: ExprKind::Name(name), .. })
            | TypeOrExpr::Either(_, Expr { kind: ExprKind::Name(name), .. }) => *name,
            TypeOrExpr::Type(ty) if let TypeKind::Named(name) = ty.kind => name,
            _ => return Vec::new(),
        };
        let named = self
            .listing
            .functions
            .iter()
            .filter(|&&function| name.last().identifier() == Some(self[function].name));
        let mut places = vec![Env::GLOBAL];
        places.extend(named.map(|&function| Env { scope: self[function].home, ..Env::GLOBAL }));
        let mut instances = Vec::new();
        let mut fallback = Vec::new();
        for env in places {
            let Ok(Meaning::Functions(functions)) = self.resolve_name(name, env) else { continue };
            for instance in self.named_instances(functions, name, env).unwrap_or_default() {
                let function = self[instance].function;
                let is_new = instances.iter().all(|&earlier: &InstanceId| self[earlier].function != function);
                if is_new && (self[function].is_template() || self[self[function].home].is_templated) {
                    let is_known = self.contents_of(self[instance].arguments).unknown.is_none();
                    if is_known { instances.push(instance) } else { fallback.push(instance) }
                }
            }
        }
        if instances.is_empty() {
            instances.extend(fallback.first());
        }
        instances.into_iter().map(|instance| (instance, spelled_instance(name))).collect()
    }

    fn listed_kind(&self, function: FunctionId) -> Option<FunctionKind> {
        let function = &self[function];
        let is_named = function.kind == functions::FunctionKind::Plain;
        let is_device =
            function.has_attribute("device") || (self.dialect.is_opencl() && function.body().is_some());
        let is_prototype =
            matches!(self.dialect.language, Language::C | Language::Cxx) && function.class.is_none();
        match function.span.is_in_main_file() && is_named {
            _ if function.is_kernel => Some(FunctionKind::Kernel),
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
                entries.push(Entry {
                    instance,
                    name,
                    doubts: self[function].doubts,
                    is_launched_only: false,
                });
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
    fn template_key(&self, function: FunctionId) -> (super::scopes::ScopeId, &'a str, usize, usize) {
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
        let mut listed = Vec::new();
        self.renew_steps();
        let (arguments, assumed) = self.isolated(|sema| sema.open_arguments(function));
        let generic = match self.isolated(|sema| sema.instantiate(function, &arguments)).0 {
            Ok(instance) => Some(self.describe(instance, assumed)),
            Err(failure) => {
                self.report_unlisted(function, failure);
                None
            }
        };
        let mut entries: Vec<_> = entries.iter().collect();
        if !self[function].is_template() {
            let name = entries
                .iter()
                .find(|entry| self[entry.instance].function == function)
                .and_then(|entry| entry.name.clone());
            return generic
                .map(|generic| Function { name: name.unwrap_or(generic.name), ..generic })
                .into_iter()
                .collect();
        }
        let is_sized = |sema: &Self, function: &Function| {
            function.params.iter().all(|param| sema.layouts[param.ty].extent.is_some())
        };
        let holds_for_all =
            assumed.is_empty() && generic.as_ref().is_some_and(|generic| is_sized(self, generic));
        // Many launches of one layout would say the same thing many times.
        entries.retain(|entry| !(entry.is_launched_only && holds_for_all));
        let mut is_answered = false;
        let mut signatures = FxHashSet::default();
        for entry in entries {
            let declared = self[entry.instance].function;
            let is_redeclared = declared != function
                && self
                    .isolated(|sema| sema.redeclared_instance(entry.instance, function))
                    .0
                    .is_ok_and(|twin| twin.is_some());
            if declared != function {
                is_answered |= is_redeclared
                    && (!entry.is_launched_only
                        || self.contents_of(self[entry.instance].arguments).unknown.is_none());
                continue;
            }
            self.renew_steps();
            let defined = self.isolated(|sema| sema.definition_of(entry.instance)).0.ok().flatten();
            let defined = defined.filter(|&defined| !self[self[defined].function].is_specialization());
            let mut instance = self.describe(defined.unwrap_or(entry.instance), entry.doubts);
            let has_unknown_argument = self.contents_of(self[entry.instance].arguments).unknown.is_some();
            if entry.is_launched_only && has_unknown_argument && !is_sized(self, &instance) {
                continue;
            }
            if let Some(name) = entry.name.clone().filter(|name| {
                name.matches(',').count() >= instance.name.matches(',').count()
                    || instance.name.len() > 2 * name.len()
            }) {
                instance.name = name;
            }
            is_answered = true;
            if signatures.insert(instance.signature.clone()) {
                listed.push(instance);
            }
        }
        if let Some(generic) = generic.filter(|generic| !is_answered || is_sized(self, generic)) {
            let note = match assumed.is_empty() {
                true => {
                    "This holds for every instance: the layout does not depend on the template's arguments."
                }
                false => "This holds for the template arguments that were assumed.",
            };
            let parameters: Vec<_> = self[function]
                .template_parameters()
                .iter()
                .map(|parameter| parameter.tokens.spell())
                .collect();
            listed.push(Function {
                name: self[function].name.to_owned(),
                is_generic: true,
                template_note: is_sized(self, &generic).then(|| note.to_owned()),
                template_parameters: Some(parameters.join(", ")),
                signature: self.generic_signature(function),
                ..generic
            });
        }
        listed
    }

    /// The same for each declaration of a template, whatever it calls its parameters.
    fn generic_signature(&mut self, function: FunctionId) -> String {
        let parameters = self[function].template_parameters();
        let mut types = Vec::new();
        for written in self[function].written.parameters {
            let is_name = |token: &&crate::read::cxx::token::Token<'a>| {
                written.name.is_some_and(|name| std::ptr::eq(name, *token))
            };
            let words = written
                .tokens
                .0
                .iter()
                .take_while(|token| !token.is("="))
                .filter(|token| !is_name(token) && !token.text().contains("restrict"));
            let words = words.map(|token| {
                match parameters
                    .iter()
                    .position(|parameter| parameter.name.is_some_and(|name| name.symbol == token.symbol))
                {
                    Some(index) => format!("T{index}"),
                    None => token.text().to_owned(),
                }
            });
            types.push(words.collect::<Vec<_>>().join(" "));
        }
        let parameters: Vec<_> = (0..parameters.len()).map(|index| format!("T{index}")).collect();
        format!(
            "{}{}<{}>({})",
            self.scope_prefix(self[function].home),
            self[function].name,
            parameters.join(", "),
            types.join(", ")
        )
    }

    /// A kernel is never dropped in silence.
    fn report_unlisted(&mut self, function: FunctionId, failure: Failure) {
        if self[function].is_kernel {
            let unknown = self.harden(failure, self[function].span);
            let code = if matches!(self[unknown].cause, UnknownCause::Limit(_)) {
                Code::Limit
            } else {
                Code::UnknownLayout
            };
            let message = format!(
                "the parameters of `{}` are not known, because {}",
                self[function].name, self[unknown].cause
            );
            self.diagnostics.push(Diagnostic::error(code, self[function].span, message));
        }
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

    pub(super) fn open_parameters(
        &mut self,
        parameters: &'a [crate::read::cxx::syntax::TemplateParameter<'a>],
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

    /// `doubts` are those of its template arguments.
    fn describe(&mut self, instance: InstanceId, doubts: Doubts) -> Function {
        let functions::Instance { function, arguments, list, .. } = self[instance];
        let kind = self.listed_kind(function).unwrap_or(FunctionKind::Kernel);
        let ((params, result), doubts) = self.isolated(|sema| {
            let params: Vec<_> = list.slots.iter().map(|slot| sema.describe_parameter(*slot, kind)).collect();
            if list.slots.iter().any(|slot| !is_indirect(slot.written.ty)) {
                sema.doubt(doubts);
            }
            sema.doubt_parameter_list(function);
            let result = if kind == FunctionKind::Kernel {
                Ok(sema.builtin(crate::read::cxx::syntax::Builtin::Void))
            } else {
                sema.result_type(instance)
            };
            let result = sema.or_unknown(result, sema[function].written.result.tokens);
            (params, sema.lower(result))
        });
        let params = self.with_missing_parameters(function, params);
        let mut name = self[function].name.to_owned();
        if !arguments.is_empty() {
            name += &self.arguments_name(arguments);
        }
        let scope = self.scope_prefix(self[function].home);
        let types: Vec<_> = list.slots.iter().map(|slot| self.full_type_name(self.bare(slot.ty))).collect();
        let this = self.object_type(function).map(|class| self.intern(Kind::Pointer(self.bare(class))));
        let is_const = self.object_type(function).is_some_and(|class| self.qualifiers(class).is_const);
        let open_class = self[function].class.and_then(|class| self.contents(self[class].ty).unknown);
        Function {
            signature: format!("{scope}{name}({}){}", types.join(", "), if is_const { " const" } else { "" }),
            name,
            scope,
            kind,
            span: self[function].span,
            this: this.map(|this| self.lower(this)),
            params,
            result,
            variadic: list.is_variadic,
            is_generic: open_class.is_some(),
            has_open_pack: list.slots.iter().any(|slot| slot.is_open),
            template_note: None,
            template_parameters: None,
            doubts,
        }
    }

    /// Takes on the doubts of parameters that an `#if` adds or removes, but not those that the whole kernel is in.
    fn doubt_parameter_list(&mut self, function: FunctionId) {
        let stream = self.stream;
        let functions::Function { declarator, written, doubts: around, .. } = self[function];
        for gap in stream.gaps_in(declarator.tokens.0) {
            if let crate::read::cxx::token::GapKind::Skipped(doubts) = gap.kind {
                self.doubt(doubts);
            }
        }
        for parameter in written.parameters {
            let deciding = if is_indirect(parameter.ty) { parameter.ty.tokens } else { parameter.tokens };
            for token in deciding.0.iter().filter(|token| token.doubts() != around) {
                self.doubt(token.doubts());
            }
        }
        if self[function].is_kernel {
            self.doubt(around);
        }
    }

    /// A missing header within the parameter list may hold any number of them.
    fn with_missing_parameters(&mut self, function: FunctionId, mut params: Vec<Param>) -> Vec<Param> {
        let tokens = self[function].declarator.tokens;
        if let (Err(failure), _) = self.isolated(|sema| sema.depend_on(tokens)) {
            let ty = self.or_unknown(Err(failure), tokens);
            let ty = self.lower(ty);
            let span = self.model.span_of(ty);
            let position = params.partition_point(|param| param.span.start < span.start);
            params.insert(
                position,
                Param { name: None, ty, span, grid_constant: false, is_restrict: false, is_const: false },
            );
        }
        params
    }

    fn describe_parameter(&mut self, slot: Slot<'a>, kind: FunctionKind) -> Param {
        let written = slot.written;
        let ty = self.parameter_type(slot);
        if !is_indirect(written.ty) && !matches!(written.ty.kind, TypeKind::Array { .. }) {
            self.doubt(slot.doubts);
        }
        // A struct behind a kernel's pointer can be compared with the host's.
        if let (Kind::Pointer(pointee), FunctionKind::Kernel) = (self.kind(ty), kind)
            && self.as_class(pointee).is_some_and(|class| self[class].origin.is_none() || self.is_open(class))
        {
            _ = self.isolated(|sema| sema.lower(pointee));
        }
        let name = written.name.map(|name| match slot.pack_index.filter(|_| !slot.is_open) {
            Some(index) => format!("{}{index}", name.text()),
            None => name.text().to_owned(),
        });
        let before_default = written.tokens.0.split(|token| token.is("=")).next().unwrap_or_default();
        Param {
            name,
            ty: self.lower(ty),
            span: crate::read::cxx::syntax::Tokens(if written.default.is_some() {
                before_default
            } else {
                written.tokens.0
            })
            .span(),
            grid_constant: has_attribute(written.attributes, "grid_constant"),
            is_restrict: written.ty.qualifiers.is_restrict,
            is_const: self.qualifiers(ty).is_const,
        }
    }

    fn parameter_type(&mut self, slot: Slot<'a>) -> Ty {
        let written = slot.written;
        let after_name = unknown_macro(written.attributes).filter(|marker| {
            written.name.is_some_and(|name| marker.tokens.0.as_ptr() > std::ptr::from_ref(name))
        });
        // `unsigned INT64 n` has a macro for part of its type.
        let is_in_type = |marker: &&crate::read::cxx::syntax::Attribute<'a>| {
            marker.tokens.0.as_ptr() > written.ty.tokens.0.as_ptr() && !is_indirect(written.ty)
        };
        let cause =
            match (after_name.or(unknown_macro(written.attributes).filter(is_in_type)), written.ty.kind) {
                _ if slot.is_open => UnknownCause::TemplateParameter,
                (Some(marker), _) => UnknownCause::UndefinedName(marker.name.to_owned()),
                // `TENSOR(x)` reads as a function that takes an `x`, and is a macro.
                (None, TypeKind::Function(function))
                    if written.name.is_none() && self.contents(slot.ty).unknown.is_some() =>
                {
                    UnknownCause::UndefinedName(function.result.tokens.spell())
                }
                _ => return slot.ty,
            };
        let name =
            if slot.is_open { format!("{}...", self.type_name(slot.ty)) } else { written.tokens.spell() };
        let unknown = self.new_unknown(&name, written.tokens.span(), cause);
        self.intern(Kind::Unknown(unknown))
    }

    /// The user's own records, and without functions those of the headers too.
    fn list_records(&mut self) {
        let wants_all = self.model.functions.is_empty();
        for class in self.listing.classes.clone() {
            let Some(definition) = self[class].definition else { continue };
            let is_named = definition.record.name.is_some() || self[class].typedef.is_some();
            let was_needed = !matches!(self[class].lowered, super::outcome::Memo::Pending);
            if !is_named || !(self[class].span.is_in_main_file() || wants_all || was_needed) {
                continue;
            }
            self.renew_steps();
            let ty =
                self[class].typedef.and_then(|alias| self.isolated(|sema| sema.alias_type(alias)).0.ok());
            let (id, _) = self.isolated(|sema| sema.lower(ty.unwrap_or(sema[class].ty)));
            self.model.viewable.push(id);
        }
    }

    fn check_assertions(&mut self) {
        for (condition, env) in std::mem::take(&mut self.listing.assertions) {
            if !condition.tokens.span().is_in_main_file() {
                continue;
            }
            self.renew_steps();
            if self.isolated(|sema| sema.boolean_constant(condition, env)).0 == Ok(false) {
                let message =
                    format!("`{}` does not hold for this toolchain", excerpt(&condition.tokens.spell()));
                self.diagnostics.push(Diagnostic::warning(
                    Code::StaticAssert,
                    condition.tokens.span(),
                    message,
                ));
            }
        }
    }

    /// Text that was not understood matters to the user if it may be, or hide, a kernel.
    fn report_unreadable(&mut self) {
        for error in std::mem::take(&mut self.listing.unreadable) {
            let is_alone = self.model.functions.is_empty() && self.missing_headers.is_empty();
            let is_kernel = mentions_kernel(error.tokens);
            match error.kind {
                ErrorKind::UnknownMacro => self.report_macro(error.tokens),
                ErrorKind::TooDeep if error.span.is_in_main_file() => {
                    self.diagnostics.push(Diagnostic::error(Code::Limit, error.span, error.to_string()))
                }
                _ if is_kernel || (error.span.is_in_main_file() && is_alone) => {
                    self.diagnostics.push(Diagnostic::error(Code::Syntax, error.span, error.to_string()))
                }
                _ if error.span.is_in_main_file() => {
                    self.diagnostics.push(Diagnostic::note(Code::Syntax, error.span, error.to_string()))
                }
                _ => {}
            }
        }
        for function in self.listing.functions.clone() {
            let function = &self[function];
            let returns_void = matches!(
                function.written.result.kind,
                TypeKind::Builtin(crate::read::cxx::syntax::Builtin::Void)
            );
            let has_space =
                function.is_kernel || function.has_attribute("device") || function.has_attribute("host");
            let marker = unknown_macro(function.specifiers.attributes).filter(|marker| {
                let name = marker.name.to_ascii_lowercase();
                name.contains("kernel") || name.contains("global")
            });
            if let (Some(marker), true) =
                (marker, returns_void && !has_space && function.span.is_in_main_file())
            {
                let message = format!(
                    "`{}` may be a kernel: the macro `{}` is not defined",
                    function.name, marker.name
                );
                self.diagnostics.push(hidden_kernel(marker.tokens.span(), message, true));
            }
        }
    }

    /// A macro that is given a name and a type, as `DEFINE(fill_f32, float)` is, is likely to define a kernel.
    fn report_macro(&mut self, tokens: crate::read::cxx::syntax::Tokens<'a>) {
        let [name, _, arguments @ .., _] = tokens.0 else { return };
        if !name.span.is_in_main_file() || self.missing_headers.is_empty() {
            return;
        }
        let is_type = |token: &crate::read::cxx::token::Token<'a>| {
            matches!(token.text(), "float" | "double" | "half" | "__half" | "int")
        };
        let is_declared = |token: &crate::read::cxx::token::Token<'a>| {
            self.bindings_of(super::scopes::ScopeId::GLOBAL, token.text()).next().is_some()
        };
        let is_likely = arguments.iter().any(is_type)
            && arguments
                .first()
                .is_some_and(|first| first.is_word() && !is_type(first) && !is_declared(first));
        let message = format!("the macro `{}` is not defined, and may define a kernel", name.text());
        self.diagnostics.push(hidden_kernel(name.span, message, is_likely));
    }
}

fn hidden_kernel(span: Span, message: String, is_likely: bool) -> Diagnostic {
    let diagnostic = if is_likely {
        Diagnostic::warning(Code::DoubtfulMacro, span, message)
    } else {
        Diagnostic::note(Code::DoubtfulMacro, span, message)
    };
    diagnostic.with_help("supply the header that defines it, or define it with -D")
}

fn mentions_kernel(tokens: crate::read::cxx::syntax::Tokens<'_>) -> bool {
    tokens.0.iter().any(|token| matches!(token.text(), "__global__" | "__kernel"))
}

/// The last segment as written, if it has template arguments.
fn spelled_instance(name: &Name<'_>) -> Option<String> {
    let identifier = name.last().identifier().filter(|_| name.last().arguments.is_some())?;
    let start = name.tokens.0.windows(2).position(|pair| pair[0].is(identifier) && pair[1].is("<"))?;
    Some(crate::read::cxx::token::spell(&name.tokens.0[start..]))
}
