//! Follows a call into a function's body, where that may matter to a launch.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::calls::Call;
use super::index::Special;
use super::names::{Env, Meaning};
use super::overloads::{Callee, takes_any_type};
use super::resolve::is_read_only;
use super::terms::{Held, Native, Term, Written, address};
use super::types::{Kind, Library, Ty};
use super::variables::declared_typing;
use super::{Cxx, Frame};
use crate::base::limits;
use crate::host::engine::{
    Alternative, Cause, Cell, FunctionId, Guard, Key, Role, Sort, Tag, Value, branch, for_each,
};
use crate::read::cxx::syntax::{Body, FunctionType, MemberInitializer, Parameter, TemplateParameter, Tokens};
use crate::read::project::shared_folders;

/// For a declaration and the classes of its parameters: how many bodies of its name were looked at, and its own.
pub(super) type Definitions =
    rustc_hash::FxHashMap<(FunctionId, Vec<super::index::ClassId>), (usize, Vec<FunctionId>)>;

/// A function or a lambda that is about to run.
pub(super) struct Activation<'c, 'a> {
    pub function: FunctionId,
    pub env: Env<'a>,
    pub this: Option<Value>,
    pub signature: &'a FunctionType<'a>,
    pub template: &'a [TemplateParameter<'a>],
    pub body: Body<'a>,
    pub result: Ty,
    /// None where it is run alone.
    pub operands: Option<&'c [Term<'a>]>,
    pub tokens: Tokens<'a>,
}

impl<'a> Cxx<'a> {
    pub(super) fn call_function(
        &mut self,
        callee: Callee<'a>,
        is_virtual: bool,
        call: &Call<'_, 'a>,
    ) -> Term<'a> {
        self.follow(callee, is_virtual, call).unwrap_or_else(|| self.pass_by(callee, call))
    }

    /// None if it is not worth following.
    pub(super) fn follow(
        &mut self,
        callee: Callee<'a>,
        is_virtual: bool,
        call: &Call<'_, 'a>,
    ) -> Option<Term<'a>> {
        if !self.machine.is_reachable() || self.index[callee.function].is_kernel {
            return None;
        }
        let receiver =
            call.receiver.filter(|_| callee.owner.is_some() && !self.index[callee.function].flags.is_static);
        let this = receiver.map(|receiver| self.object_in(receiver));
        let is_dispatched =
            is_virtual && receiver.is_some_and(|receiver| self.is_virtual(receiver.ty, callee.function));
        let (Some(this), true) = (&this, is_dispatched) else {
            let targets = self.targets(callee, this.as_ref(), call);
            let build = self.machine.derive("the build", &[], None, Sort::Any);
            return self.enter_one_of(&targets, &build, this.as_ref(), call);
        };
        let mut result: Option<Term<'a>> = None;
        let value = for_each(self, this, &mut |walk, this| {
            if this.is_null() {
                return Value::Never;
            }
            let targets = walk.overriders(callee, this, call);
            let class = walk.derived("the class", std::slice::from_ref(this));
            let term = walk
                .enter_one_of(&targets, &class, Some(this), call)
                .unwrap_or_else(|| walk.pass_by(callee, call));
            let value = match (&term.held, walk.result_type(callee)) {
                (_, ty) if walk.types.is_reference(ty) => walk.place_of(&term),
                _ => walk.stored(&term),
            };
            result = Some(term);
            value
        });
        let ty = self.result_type(callee);
        let held = if self.types.is_reference(ty) { Held::Place(value) } else { Held::Value(value) };
        Some(Term { held, ..result? })
    }

    fn is_virtual(&mut self, ty: Ty, function: FunctionId) -> bool {
        let name = self.index[function].name;
        self.index[function].flags.is_virtual
            || self.ancestry(ty).into_iter().skip(1).any(|base| {
                self.methods_named(base, name)
                    .is_some_and(|all| all.iter().any(|&one| self.index[one].flags.is_virtual))
            })
    }

    /// The definitions that a virtual call on this object is followed into.
    fn overriders(&mut self, callee: Callee<'a>, this: &Value, call: &Call<'_, 'a>) -> Vec<Callee<'a>> {
        let name = self.index[callee.function].name;
        let class = match *this {
            Value::Object(object) => self.machine.tag(object).map(|tag| Ty(tag.0)),
            Value::Unknown(symbol) => self.made_classes.get(&symbol).copied(),
            _ => None,
        };
        if let Some(class) = class {
            for owner in self.ancestry(class) {
                let functions = self.methods_named(owner, name).unwrap_or_default();
                if let Some(&function) = functions.iter().find(|&&one| self.has_same_parameters(callee, one))
                {
                    let owner = self.index[self.index[function].site.scope]
                        .class
                        .and_then(|own| self.as_base(class, own));
                    return self.targets(Callee { function, owner, ..callee }, Some(this), call);
                }
            }
        }
        // Of an object whose class is not known, only the overriders that need their callers say anything, and those
        // that give a name, if all are in sight.
        let result = self.result_type(callee);
        let gives_name = self.types.is_textual(result)
            && self.survey.defining(name).iter().all(|&file| self.units.is_read(file));
        let Some(base) = call.receiver.and_then(|receiver| self.types.class(receiver.ty)) else {
            return Vec::new();
        };
        let mut found: Vec<Callee<'a>> = Vec::new();
        for function in self.index.bodies.get(name).cloned().unwrap_or_default() {
            let Some(class) = self.index[self.index[function].site.scope].class else { continue };
            let is_tiny =
                self.index[function].body.is_some_and(|body| body.tokens.0.len() <= limits::cxx::TINY_TOKENS);
            if gives_name && !is_tiny && self.machine.role(function) != Role::Wrapper {
                return Vec::new();
            }
            if !(gives_name || self.machine.role(function) == Role::Wrapper)
                || found.iter().any(|one| self.is_same_text(one.function, function))
            {
                continue;
            }
            let inherited = callee.owner.filter(|&owner| {
                self.types.class(owner).map(|own| self.class_key(own)) == Some(self.class_key(class))
            });
            let owner = inherited.unwrap_or_else(|| self.open_instance(class));
            if (inherited.is_some() || self.as_base(owner, base).is_some())
                && self.has_same_parameters(callee, function)
            {
                found.push(Callee { function, owner: Some(owner), ..callee });
            }
        }
        if found.len() > limits::cxx::OVERRIDERS { Vec::new() } else { found }
    }

    /// Two readings of one definition, under different macros.
    fn is_same_text(&self, first: FunctionId, second: FunctionId) -> bool {
        self.index[first].tokens.span() == self.index[second].tokens.span()
    }

    /// The definitions of a function that are worth following for this call. Several are for different builds.
    fn targets(&mut self, callee: Callee<'a>, this: Option<&Value>, call: &Call<'_, 'a>) -> Vec<Callee<'a>> {
        let mut definitions = self.definitions_of(callee);
        if self.is_gatherer(callee.owner) && !matches!(self.index[callee.function].role, Special::Constructor)
        {
            definitions.retain(|function| self.search.launchers.contains(function));
            if definitions.is_empty() {
                return Vec::new();
            }
        }
        let role_of = |walk: &Self, wanted| definitions.iter().any(|&one| walk.machine.role(one) == wanted);
        let role =
            [Role::Wrapper, Role::Root].into_iter().find(|&role| role_of(self, role)).unwrap_or_default();
        match role {
            Role::Wrapper => definitions
                .retain(|&one| self.machine.role(one) == role && !self.search.costly.contains(&one)),
            Role::Root if self.is_given_handle(this, call, true) || self.is_made_holder(this) => {
                definitions.retain(|&one| self.machine.role(one) == role)
            }
            Role::Root => return Vec::new(),
            Role::Plain if self.frame.helper_depth >= limits::cxx::HELPER_DEPTH => return Vec::new(),
            Role::Plain => {
                let may_help = self.may_help(callee, this, call);
                if may_help && definitions.is_empty() {
                    self.read_definitions(callee.function);
                    definitions = self.definitions_of(callee);
                }
                if !may_help && self.machine.steps() > limits::cxx::OPTIONAL_STEPS {
                    return Vec::new();
                }
                let most = if may_help { limits::cxx::HELPER_TOKENS } else { limits::cxx::TINY_TOKENS };
                let fits =
                    |one: &FunctionId| self.index[*one].body.is_some_and(|body| body.tokens.0.len() <= most);
                if !definitions.iter().all(fits)
                    || definitions
                        .iter()
                        .any(|one| self.frame.functions.contains(one) && callee.arguments.is_empty())
                {
                    return Vec::new();
                }
            }
        }
        if role == Role::Wrapper {
            definitions =
                definitions.into_iter().map(|definition| self.reading_for_root(callee, definition)).collect();
        }
        let nearest = definitions.iter().map(|&one| self.closeness(one)).max();
        let mut targets: Vec<Callee<'a>> = Vec::new();
        for function in definitions {
            if Some(self.closeness(function)) == nearest
                && targets.iter().all(|one| !self.is_same_text(one.function, function))
            {
                targets.push(Callee { function, ..callee });
            }
        }
        if targets.len() > limits::cxx::OVERRIDERS { Vec::new() } else { targets }
    }

    /// A definition as it is with the macros that this run's own function was read with, since one build has both.
    fn reading_for_root(&mut self, callee: Callee<'a>, definition: FunctionId) -> FunctionId {
        if !self.read_as_root_is(definition) {
            return definition;
        }
        let mut best = definition;
        for reading in self.definitions_of(callee) {
            if self.is_same_text(reading, definition)
                && self.shared_switches(reading) > self.shared_switches(best)
            {
                best = reading;
            }
        }
        if best != definition {
            self.machine.stand_in(best, definition);
        }
        best
    }

    /// Many programs of one project may each define a function of one name.
    pub(super) fn closeness(&self, function: FunctionId) -> usize {
        let unit = self.frame.env.unit;
        if self.index.sees(unit, self.index[function].site.origin) {
            return usize::MAX;
        }
        let file = self.units.file_name(self.index[function].tokens.span().file);
        let own = &self.units[unit].anchor.name;
        2 * shared_folders(own, file)
            + usize::from(
                own.rsplit_once('/').map(|(folder, _)| folder)
                    == file.rsplit_once('/').map(|(folder, _)| folder),
            )
    }

    /// Those among the units that were read.
    fn definitions_of(&mut self, callee: Callee<'a>) -> Vec<FunctionId> {
        let name = self.index[callee.function].name;
        let count = self.index.bodies.get(name).map_or(0, Vec::len);
        // One declaration in a shared header may have another parameter's class in each back end.
        let mut classes = Vec::new();
        if count > 1 && callee.owner.is_none() && self.index[callee.function].body.is_none() {
            classes.extend(
                self.parameter_types(callee)
                    .into_iter()
                    .filter_map(|ty| self.types.class(self.types.referent(ty))),
            );
        }
        let key = (callee.function, classes);
        let (checked, mut found) = self.definitions.remove(&key).unwrap_or_default();
        for position in checked..count {
            let other = self.index.bodies[name][position];
            if self.is_definition_of(callee, other) {
                found.push(other);
            }
        }
        self.definitions.insert(key, (count, found.clone()));
        let mut special = Vec::new();
        for &function in &found {
            let Some(pattern) = self.index[function].pattern else { continue };
            let env = self.env_at(self.index[function].site, callee.owner);
            if let Some(Some(_)) = self.within(env, |walk| walk.match_pattern(&[], pattern, callee.arguments))
            {
                special.push(function);
            }
        }
        found.retain(|&function| self.index[function].pattern.is_none());
        if special.is_empty() { found } else { special }
    }

    fn is_definition_of(&mut self, callee: Callee<'a>, other: FunctionId) -> bool {
        let [declared, defined] = [callee.function, other].map(|function| &self.index[function]);
        if other == callee.function {
            return true;
        }
        let is_specialisation = defined.pattern.is_some() && !declared.parameters.is_empty();
        let is_other_kind = defined.parameters.len() != declared.parameters.len()
            || std::mem::discriminant(&declared.role) != std::mem::discriminant(&defined.role);
        if !is_specialisation && (declared.body.is_some() || is_other_kind) {
            return false;
        }
        let is_private = declared.flags.is_static || defined.flags.is_static;
        let is_in_c = !self.units[self.index[defined.site.origin]].is_cxx;
        let is_together = self.index.sees(self.index[defined.site.origin], declared.site.origin);
        let (own_scope, scope) = (declared.site.scope, defined.site.scope);
        let is_in_scope = match (self.index[own_scope].class, self.index[scope].class) {
            (Some(own), Some(class)) => self.class_key(own) == self.class_key(class),
            _ => own_scope == scope && (!is_private || is_together),
        };
        is_in_scope
            && (is_specialisation
                || is_in_c
                || self.has_same_parameters(Callee { arguments: &[], ..callee }, other))
    }

    /// Whether a method's object was seen being made, by any run, and holds a handle. The method alone sees another.
    fn is_made_holder(&mut self, this: Option<&Value>) -> bool {
        let objects = this.into_iter().flat_map(Value::possibilities).filter_map(|one| match *one {
            Value::Object(object) if self.machine.stands_for(object).is_none() => Some(object),
            _ => None,
        });
        let objects = objects.collect();
        self.machine.holds_handle(objects)
    }

    /// With `must_be_fresh`, only an object counts that this run made: others are known to every function.
    fn is_given_handle(&mut self, this: Option<&Value>, call: &Call<'_, 'a>, must_be_fresh: bool) -> bool {
        let mut objects = Vec::new();
        let mut values: Vec<Value> = this.into_iter().cloned().collect();
        for operand in call.operands.iter().filter(|operand| !matches!(operand.held, Held::Braces(_))) {
            if !matches!(self.types.kind(operand.ty), Kind::Builtin(_) | Kind::Enum(_)) {
                values.push(self.stored(operand));
            }
        }
        for value in values {
            let value = self.machine.map(&value, |machine, one| match one {
                Value::Address(address) => machine.peek(address.cell).cloned().unwrap_or_default(),
                other => other.clone(),
            });
            for one in value.possibilities() {
                if let Value::Object(object) = *one
                    && (!must_be_fresh || self.machine.is_fresh(object))
                {
                    objects.push(object);
                }
            }
        }
        self.machine.holds_handle(objects)
    }

    /// Whether a function that calls no library may yet give or keep a name, a source, a handle or an argument.
    fn may_help(&mut self, callee: Callee<'a>, this: Option<&Value>, call: &Call<'_, 'a>) -> bool {
        let result = self.result_type(callee);
        let result = self.types.referent(result);
        let target = self.types.pointee(result).unwrap_or(result);
        if self.types.is_textual(result) || self.is_handle(target) || result == Ty::AUTO {
            return true;
        }
        let is_constructor = matches!(self.index[callee.function].role, Special::Constructor);
        let gives_object = is_constructor || self.types.is_aggregate(target);
        let is_template = !callee.arguments.is_empty() && this.is_some();
        for (operand, ty) in call.operands.iter().zip(self.parameter_types(callee)) {
            let is_text = self.types.is_textual(operand.ty) || matches!(operand.held, Held::Braces(_));
            let fills_text = is_text && !self.types.is_textual(operand.ty);
            let is_argument = self.types.is_void_pointer(ty) && operand.written.is_forwarded;
            if ((is_text || fills_text) && gives_object)
                || is_argument
                || self.is_handle(self.types.referent(ty)) && gives_object
            {
                return true;
            }
        }
        is_template && self.index[callee.function].body.is_some_and(|body| self.may_launch(body.tokens))
            || self.is_given_handle(this, call, false)
    }

    /// Runs the one of several definitions that `key` picks, which is the same for each call with that key.
    fn enter_one_of(
        &mut self,
        targets: &[Callee<'a>],
        key: &Value,
        this: Option<&Value>,
        call: &Call<'_, 'a>,
    ) -> Option<Term<'a>> {
        if let [only] = targets {
            return self.enter(*only, this, call);
        }
        let mut rest = Guard::ALWAYS;
        let mut alternatives = Vec::new();
        for (position, target) in targets.iter().enumerate() {
            let owner = target.owner.and_then(|owner| self.types.class(owner));
            let file = self.index[target.function].tokens.span().file;
            let identity = owner.map_or(-1 - i128::from(file.0), |class| class.0.into());
            let is_picked = if position + 1 == targets.len() {
                Guard::ALWAYS
            } else {
                self.machine.is_picked(key, &Value::Integer(identity))
            };
            alternatives.push(Alternative {
                guard: self.machine.guards.and(rest, is_picked),
                value: Value::Integer(position as i128 + 1),
            });
            rest = self.machine.guards.and_not(rest, is_picked);
        }
        let picked = self.machine.choose(alternatives);
        let mut result: Option<Term<'a>> = None;
        let value = for_each(self, &picked, &mut |walk, position| {
            let target = targets[position.as_integer().unwrap_or(1) as usize - 1];
            let term = walk.enter(target, this, call).unwrap_or_else(|| walk.pass_by(target, call));
            let value = if let Held::Place(place) = &term.held { place.clone() } else { walk.stored(&term) };
            result = Some(term);
            value
        });
        let result = result?;
        Some(Term {
            held: if matches!(result.held, Held::Place(_)) { Held::Place(value) } else { Held::Value(value) },
            ..result
        })
    }

    fn enter(&mut self, callee: Callee<'a>, this: Option<&Value>, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let function = &self.index[callee.function];
        let (signature, template, body, flags) =
            (function.signature, function.parameters, function.body?, function.flags);
        let has_open_pack = call.operands.iter().any(|operand| matches!(operand.held, Held::Several(_)));
        if has_open_pack && self.frame.functions.contains(&callee.function) {
            return Some(self.unseen_result(call));
        }
        if let (Some(Value::Unknown(_)), Some(owner)) = (this, callee.owner) {
            self.as_object(this?, owner);
        }
        let operands = self.with_defaults(callee, call);
        let (env, result) = self.env_for_caller(callee);
        let (function, this, tokens) = (callee.function, this.cloned(), call.tokens);
        let mut term = self.activate(Activation {
            function,
            env,
            this,
            signature,
            template,
            body,
            result,
            operands: Some(&operands),
            tokens,
        });
        // A function that gives a fixed answer is often a stub for the builds that lack a GPU.
        let is_stub = callee.owner.is_none()
            && template.is_empty()
            && !flags.is_constexpr
            && self.machine.role(function) == Role::Plain;
        if let (true, Held::Value(value)) =
            (is_stub && (operands.is_empty() || self.types.bare(term.ty) == Ty::BOOL), &term.held)
            && value.as_integer().is_some()
        {
            term.held = Held::Value(self.call_harmless(call));
        }
        Some(term)
    }

    /// Where a definition is read, and its result. If its own unit has not the class that the caller's declaration
    /// gives, its file is one that each back end compiles with headers of its own.
    fn env_for_caller(&mut self, callee: Callee<'a>) -> (Env<'a>, Ty) {
        let (mut env, result) = (self.callee_env(callee), self.result_type(callee));
        let (caller, function) = (self.frame.env.unit, &self.index[callee.function]);
        if env.unit == caller || callee.owner.is_some() {
            return (env, result);
        }
        let declarations = self.index.functions_in(caller, function.site.scope, function.name);
        let count = function.signature.parameters.len();
        let Some(declared) =
            declarations.into_iter().find(|&one| self.index[one].signature.parameters.len() == count)
        else {
            return (env, result);
        };
        let wanted = self.result_type(Callee { function: declared, ..callee });
        let is_other = self.types.class(wanted).is_some()
            && (self.types.class(result).is_none() || self.is_same(wanted, result) != Some(true));
        match is_other.then(|| self.units.read_like(&mut self.index, env.unit, caller)).flatten() {
            Some(unit) => {
                env.unit = unit;
                (env, wanted)
            }
            None => (env, result),
        }
    }

    /// The operands, and the defaults that any declaration has for the rest.
    fn with_defaults(&mut self, callee: Callee<'a>, call: &Call<'_, 'a>) -> Vec<Term<'a>> {
        let mut operands = call.operands.to_vec();
        let function = &self.index[callee.function];
        let count = function.signature.parameters.len();
        if operands.len() >= count {
            return operands;
        }
        let mut declarations = vec![callee.function];
        let entities = match function.role {
            Special::Constructor => self.index[function.site.scope]
                .class
                .map(|class| self.index[class].constructors.clone())
                .unwrap_or_default(),
            _ => self.index.functions_in(self.frame.env.unit, function.site.scope, function.name),
        };
        declarations.extend(entities.into_iter().filter(|&other| self.has_same_parameters(callee, other)));
        let env = self.callee_env(callee);
        while operands.len() < count {
            let default = declarations
                .iter()
                .find_map(|&one| self.index[one].signature.parameters[operands.len()].default);
            let Some(default) = default else { break };
            operands.push(self.within(env.clone(), |walk| walk.evaluate(default)));
        }
        operands
    }

    pub(super) fn activate(&mut self, activation: Activation<'_, 'a>) -> Term<'a> {
        let Activation { function, body, result, tokens, .. } = activation;
        let variables = match self.machine.enter(function, self.locate(tokens)) {
            Ok(variables) => variables,
            Err(cause) => return self.unknown_term(result, cause, tokens),
        };
        let mut chain = FxHasher::default();
        (self.frame.chain, tokens.span()).hash(&mut chain);
        let is_helper = activation.operands.is_some() && self.machine.role(function) == Role::Plain;
        let is_gathering = self.is_gatherer(activation.env.class) && activation.operands.is_some();
        let frame = Frame {
            is_gathering: is_gathering || self.frame.is_gathering,
            env: activation.env.clone(),
            functions: [&self.frame.functions[..], &[function]].concat(),
            chain: chain.finish(),
            this: activation.this.clone(),
            variables: Some(variables),
            result,
            helper_depth: self.frame.helper_depth + usize::from(is_helper),
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        let (entry, mark) = (self.machine.path(), self.machine.mark_path());
        self.bind_parameters(&activation);
        self.initialize_object(&body);
        let statements = self.statements_of(&body);
        self.run_block(statements);
        self.run_idle_lambdas(entry);
        let mut value = self.machine.leave(Value::Null);
        // A long function that exits on every path is likelier to be misread than to be meant to.
        if !self.machine.is_reachable() && body.tokens.0.len() > limits::cxx::TINY_TOKENS {
            self.machine.resume(mark);
            value = self.machine.unknown(Cause::Expression);
        }
        let frame = std::mem::replace(&mut self.frame, outer);
        let held =
            if self.types.is_reference(frame.result) { Held::Place(value) } else { Held::Value(value) };
        let ty = if frame.result == Ty::AUTO { Ty::UNKNOWN } else { self.types.referent(frame.result) };
        Term { ty, held, written: frame.returned.unwrap_or_else(|| self.written(tokens)) }
    }

    pub(super) fn return_term(&mut self, term: Option<Term<'a>>) {
        let Some(term) = term else { return self.machine.return_with(Value::Null) };
        self.frame.result = self.deduced(self.frame.result, term.ty);
        let result = self.frame.result;
        if term.written.is_forwarded && self.is_same(self.types.referent(result), term.ty) == Some(true) {
            self.frame.returned = Some(term.written);
        }
        let value = match self.types.is_reference(result) {
            true => {
                let variable = self.variable_from(result, &term);
                self.place_of(&variable)
            }
            false => self.initial_value(result, &term),
        };
        self.machine.return_with(value);
    }

    fn bind_parameters(&mut self, activation: &Activation<'_, 'a>) {
        let parameters = activation.signature.parameters;
        let several = activation
            .operands
            .and_then(|operands| operands.last())
            .filter(|last| matches!(last.held, Held::Several(_)));
        for (position, parameter) in parameters.iter().enumerate() {
            let given = activation.operands.map(|operands| operands.get(position..).unwrap_or_default());
            let name = parameter.name.map_or("", |name| name.text());
            let meaning = match (given, parameter.is_pack) {
                (Some(given), true) if several.is_none() => {
                    let mut operands = given.iter();
                    let bind = |walk: &mut Self| {
                        operands.next().map(|operand| walk.bound(parameter, activation.template, operand))
                    };
                    Meaning::Pack(self.for_pack(given.len(), bind).into_iter().flatten().collect())
                }
                (_, true) => {
                    self.move_to(parameter.tokens);
                    let why = several.map(|term| self.stored(term)).unwrap_or_else(|| self.open_value(name));
                    Meaning::Pack(Rc::new([Term {
                        ty: Ty::OPEN,
                        held: Held::Several(why),
                        written: self.written(parameter.tokens),
                    }]))
                }
                (Some([operand, ..]), _) if !matches!(operand.held, Held::Several(_)) => {
                    Meaning::Term(self.bound(parameter, activation.template, operand))
                }
                _ => Meaning::Term(self.unknown_parameter(parameter, name, activation)),
            };
            self.frame.env.bind(name, meaning);
        }
        let rest = activation
            .operands
            .filter(|_| several.is_none())
            .and_then(|operands| operands.get(parameters.len()..));
        if let Some(rest) = rest.filter(|_| activation.signature.is_variadic) {
            self.frame.variadic = Some(
                rest.iter()
                    .map(|term| Term {
                        ty: self.types.decayed(term.ty),
                        held: Held::Value(self.load(term)),
                        ..*term
                    })
                    .collect(),
            );
        }
    }

    fn bound(
        &mut self,
        parameter: &'a Parameter<'a>,
        template: &[TemplateParameter<'a>],
        operand: &Term<'a>,
    ) -> Term<'a> {
        let ty = self.parameter_type(parameter);
        let mut variable = self.variable_from(ty, operand);
        let is_as_given = self.is_same(variable.ty, operand.ty) != Some(false);
        let of_class = self
            .frame
            .env
            .class
            .and_then(|ty| self.types.class(ty))
            .map_or(&[][..], |class| self.index[class].parameters);
        if ((takes_any_type(parameter.ty, template) || takes_any_type(parameter.ty, of_class)) && is_as_given)
            || parameter.is_pack
        {
            variable.written = Written {
                is_forwarded: true,
                typing: operand.written.typing.filter(|_| is_as_given),
                ..operand.written
            };
        } else {
            variable.written.typing = declared_typing(parameter.ty, true);
        }
        variable
    }

    fn unknown_parameter(
        &mut self,
        parameter: &'a Parameter<'a>,
        name: &'a str,
        activation: &Activation<'_, 'a>,
    ) -> Term<'a> {
        let ty = self.parameter_type(parameter);
        let ty = self.deduced(ty, Ty::OPEN);
        self.move_to(parameter.tokens);
        let name = self.machine.name(name);
        // Nobody is known to call a lambda, so nobody can be asked.
        let cause = if activation.function == FunctionId::CLOSURE {
            Cause::Stored(name)
        } else {
            Cause::Parameter(name)
        };
        let symbol = self.machine.symbol(cause, Sort::Any);
        let written =
            Written { typing: declared_typing(parameter.ty, true), ..self.written(parameter.tokens) };
        let referent = self.types.referent(ty);
        if self.types.is_reference(ty) && !is_read_only(parameter.ty) && self.types.class(referent).is_none()
        {
            let cell = Cell { object: self.machine.object_of(symbol, None), key: Key::Index(0) };
            return Term { ty: referent, held: Held::Place(address(cell)), written };
        }
        self.new_variable(ty, Value::Unknown(symbol), written)
    }

    /// A constructor's initialisers.
    fn initialize_object(&mut self, body: &Body<'a>) {
        if body.initializers.0.is_empty() {
            return;
        }
        let syntax = self.units.syntax(self.frame.env.unit);
        let parse = || syntax.member_initializers(body).unwrap_or_default();
        let initializers: &'a [MemberInitializer<'a>] =
            self.initializers.entry(body.tokens.0.as_ptr()).or_insert_with(parse);
        for MemberInitializer { name, initializer, .. } in initializers {
            let this = self.own_object(name.tokens);
            let meaning = match name.segments {
                [only] => self.in_class(this.ty, only, false).unwrap_or_else(|| self.meaning(name)),
                _ => self.meaning(name),
            };
            match meaning {
                Meaning::Variable(id, owner) => {
                    let ty = self.variable_type(id, owner);
                    let value = self.initialized(ty, *initializer);
                    let field = self.declared_field(&this, id, owner, name.tokens);
                    self.store(&field, &value);
                }
                Meaning::Type(ty) if self.types.class(ty).is_some() => {
                    let mut operands = self.initializer_terms(*initializer);
                    if let (crate::read::cxx::syntax::Initializer::Braced(_), Some(Held::Braces(elements))) =
                        (initializer, operands.first().map(|first| first.held.clone()))
                    {
                        operands = elements.iter().map(|element| element.term.clone()).collect();
                    }
                    let base = Term { ty, ..this };
                    if !self.call_constructor(&base, &operands, name.tokens) {
                        let value = self.stored(&base);
                        self.leave_open(&value, Cause::Expression);
                    }
                }
                _ => match self
                    .as_library(&this)
                    .filter(|base| self.types.library(base.ty) != Some(Library::Other))
                {
                    Some(base) => {
                        let value = self.initialized(base.ty, *initializer);
                        self.store(&base, &value);
                    }
                    None => _ = self.initializer_terms(*initializer),
                },
            }
        }
    }

    /// Without operands, its parameters are unknown.
    pub(super) fn call_lambda(
        &mut self,
        tag: Tag,
        operands: Option<&[Term<'a>]>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let Native::Lambda { lambda, mut env, this } = self.natives[tag.0 as usize].clone() else {
            return Term::default();
        };
        let is_helper = !self.may_launch(lambda.body.tokens);
        let depth = self.frame.functions.iter().filter(|&&function| function == FunctionId::CLOSURE).count();
        if !self.machine.is_reachable() || (is_helper && depth >= limits::cxx::HELPER_DEPTH) {
            return self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens);
        }
        self.called_lambdas.insert(tag);
        let template = lambda.header.map_or(&[][..], |header| header.parameters);
        env.bind_parameters(template, &[]);
        let (signature, body) = (lambda.function, *lambda.body);
        let result = self.within(env.clone(), |walk| walk.resolve(signature.result));
        self.activate(Activation {
            function: FunctionId::CLOSURE,
            env,
            this,
            signature,
            template,
            body,
            result,
            operands,
            tokens,
        })
    }

    /// Runs a lambda that code out of sight may call.
    pub(super) fn maybe_call_lambda(&mut self, tag: Tag) {
        let Native::Lambda { lambda, .. } = self.natives[tag.0 as usize] else { return };
        if lambda.body.tokens.0.len() <= limits::cxx::TINY_TOKENS || self.may_launch(lambda.body.tokens) {
            let is_called = self.machine.undecided();
            let run = |walk: &mut Self| {
                walk.call_lambda(tag, None, lambda.body.tokens);
                Value::Null
            };
            branch(self, is_called, run, |_| Value::Null);
        }
    }

    /// A lambda that is only stored still has its launches listed.
    fn run_idle_lambdas(&mut self, entry: Guard) {
        let end = self.machine.path();
        for tag in std::mem::take(&mut self.frame.idle_lambdas) {
            let Native::Lambda { lambda, .. } = self.natives[tag.0 as usize] else { continue };
            if !self.called_lambdas.contains(&tag)
                && self.machine.call_depth() == 1
                && self.may_launch(lambda.body.tokens)
            {
                self.machine.set_path(entry);
                self.maybe_call_lambda(tag);
                self.machine.set_path(end);
            }
        }
    }
}
