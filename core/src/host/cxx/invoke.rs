//! Follows a call into a function's body, where that may matter to a launch.

use super::Cxx;
use super::activation::Activation;
use super::calls::Call;
use super::index::Special;
use super::names::Env;
use super::overloads::Callee;
use super::terms::{Held, Term};
use super::types::Ty;
use crate::host::engine::{Alternative, Guard, Role, Sort, Value, for_each};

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
        let takes_this = callee.owner.is_some() && !self.index[callee.function].flags.is_static;
        let receiver = if takes_this { call.receiver } else { None };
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
}
