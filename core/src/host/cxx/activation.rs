//! Runs one function: its parameters, a constructor's initialisers, its body and its result.

use super::names::{Env, Meaning};
use super::overloads::takes_any_type;
use super::resolve::is_read_only;
use super::terms::{Held, Term, Written, address};
use super::types::{Library, Ty};
use super::variables::declared_typing;
use super::{Cxx, Frame};
use crate::base::limits;
use crate::host::engine::{Cause, Cell, FunctionId, Key, Role, Sort, Value};
use crate::read::cxx::syntax::{
    Body, FunctionType, Initializer, MemberInitializer, Parameter, TemplateParameter, Tokens,
};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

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
        if several.is_none()
            && let Some(operands) = activation.operands
            && let Some(rest) = operands.get(parameters.len()..)
            && activation.signature.is_variadic
        {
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
                typing: if is_as_given { operand.written.typing } else { None },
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
                    if let (Initializer::Braced(_), Some(Held::Braces(elements))) =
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
}
