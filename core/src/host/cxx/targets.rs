//! Which definitions a call goes to, and whether they are worth following.

use super::Cxx;
use super::calls::Call;
use super::index::Special;
use super::overloads::Callee;
use super::terms::Held;
use super::types::{Kind, Ty};
use crate::base::limits;
use crate::host::engine::{FunctionId, Role, Value};
use crate::read::project::shared_folders;

/// For a declaration and the classes of its parameters: how many bodies of its name were looked at, and its own.
pub(super) type Definitions =
    rustc_hash::FxHashMap<(FunctionId, Vec<super::index::ClassId>), (usize, Vec<FunctionId>)>;

impl<'a> Cxx<'a> {
    pub(super) fn is_virtual(&mut self, ty: Ty, function: FunctionId) -> bool {
        let name = self.index[function].name;
        self.index[function].flags.is_virtual
            || self.ancestry(ty).into_iter().skip(1).any(|base| {
                self.methods_named(base, name)
                    .is_some_and(|all| all.iter().any(|&one| self.index[one].flags.is_virtual))
            })
    }

    /// The definitions that a virtual call on this object is followed into.
    pub(super) fn overriders(
        &mut self,
        callee: Callee<'a>,
        this: &Value,
        call: &Call<'_, 'a>,
    ) -> Vec<Callee<'a>> {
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
    pub(super) fn targets(
        &mut self,
        callee: Callee<'a>,
        this: Option<&Value>,
        call: &Call<'_, 'a>,
    ) -> Vec<Callee<'a>> {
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
            Role::Plain if self.frame.helper_depth >= limits::cxx::HELPER_DEPTH => {
                self.stop_at_limit(&definitions, call, limits::cxx::HELPER_DEPTH_NAME);
                return Vec::new();
            }
            Role::Plain => {
                let may_help = self.may_help(callee, this, call);
                if may_help && definitions.is_empty() {
                    self.read_definitions(callee.function);
                    definitions = self.definitions_of(callee);
                }
                if let Some(limit) = self.limit_on_helper(&definitions, may_help) {
                    self.stop_at_limit(&definitions, call, limit);
                    return Vec::new();
                }
                if callee.arguments.is_empty()
                    && definitions.iter().any(|one| self.frame.functions.contains(one))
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

    /// The limit that keeps a function which calls no library from being followed, if one does.
    fn limit_on_helper(&self, definitions: &[FunctionId], may_help: bool) -> Option<&'static str> {
        let bodies = definitions.iter().map(|&one| self.index[one].body);
        let tokens =
            bodies.map(|body| body.map_or(usize::MAX, |body| body.tokens.0.len())).max().unwrap_or(0);
        if may_help {
            (tokens > limits::cxx::HELPER_TOKENS).then_some(limits::cxx::HELPER_TOKENS_NAME)
        } else if tokens > limits::cxx::TINY_TOKENS {
            Some(limits::cxx::TINY_TOKENS_NAME)
        } else {
            (self.machine.steps() > limits::cxx::OPTIONAL_STEPS).then_some(limits::cxx::OPTIONAL_STEPS_NAME)
        }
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
            // `add<int>` may leave out the later arguments, such as an `enable_if`.
            let spelled = callee.arguments.get(..pattern.len().max(1)).unwrap_or(callee.arguments);
            if let Some(Some(_)) = self.within(env, |walk| walk.match_pattern(&[], pattern, spelled)) {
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
}
