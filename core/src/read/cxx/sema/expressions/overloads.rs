//! Overload resolution ([over.match]), with the deduction of a function template's arguments.
//!
//! If we cannot tell whether a candidate is viable, we cannot tell which is best. The exception is ordinary code
//! with one candidate left: the program is taken to be valid, so that is the one.

use std::cmp::Ordering;

use super::conversions::{Conversion, Rank};
use super::values::{Operand, Value};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::{
    Function, FunctionId, FunctionKind, InstanceId, Pattern, Slot,
};
use crate::read::cxx::sema::outcome::{Failure, Outcome, UnknownId, if_valid, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::templates::deduce::Deduction;
use crate::read::cxx::sema::types::{Argument, Ty};
use crate::read::cxx::syntax::TypeKind;

#[derive(Clone, Copy)]
pub(crate) struct Call<'c, 'a> {
    pub object: Option<Operand<'a>>,
    pub arguments: &'c [Operand<'a>],
    pub template_arguments: Option<&'c [Argument<'a>]>,
    /// A method takes the first argument as its object.
    pub is_operator: bool,
    pub allows_user_conversions: bool,
    /// What a conversion template's arguments are deduced from.
    pub converts_to: Option<Ty>,
}

#[derive(Clone)]
pub(crate) struct Candidate {
    pub instance: InstanceId,
    /// For the object and for each argument. `None` is as good as any.
    pub conversions: Vec<Option<Conversion>>,
    pub uncertain: Option<UnknownId>,
}

/// What a template's arguments are deduced from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'c, 'a> {
    Arguments(&'c [Operand<'a>]),
    /// The parameters of a declaration that names an instance.
    Parameters(&'a [Argument<'a>]),
    Result(Ty),
    Nothing,
}

impl<'c, 'a> Call<'c, 'a> {
    pub fn new(arguments: &'c [Operand<'a>]) -> Self {
        Self {
            object: None,
            arguments,
            template_arguments: None,
            is_operator: false,
            allows_user_conversions: true,
            converts_to: None,
        }
    }

    /// The object and the arguments, as `function` takes them.
    pub fn split(&self, function: &Function<'a>) -> (Option<Operand<'a>>, &'c [Operand<'a>]) {
        match self.arguments.split_first() {
            Some((first, rest)) if self.is_operator && function.class.is_some() => (Some(*first), rest),
            _ => (self.object, self.arguments),
        }
    }
}

const NOT_VIABLE: Failure = Failure::Substitution("no function takes these arguments");

impl<'a> Sema<'a> {
    pub(crate) fn resolve_call(
        &mut self,
        functions: &[FunctionId],
        call: &Call<'_, 'a>,
    ) -> Outcome<InstanceId> {
        Ok(self.best_candidate(functions, call)?.ok_or(NOT_VIABLE)?.instance)
    }

    /// `None` if none is viable.
    pub(crate) fn best_candidate(
        &mut self,
        functions: &[FunctionId],
        call: &Call<'_, 'a>,
    ) -> Outcome<Option<Candidate>> {
        let viable = self.viable_candidates(functions, call)?;
        self.best_viable(viable, call)
    }

    pub(crate) fn viable_candidates(
        &mut self,
        functions: &[FunctionId],
        call: &Call<'_, 'a>,
    ) -> Outcome<Vec<Candidate>> {
        let mut functions = functions.to_vec();
        functions.sort_unstable();
        functions.dedup();
        let mut viable: Vec<Candidate> = Vec::new();
        for function in functions {
            let Some(candidate) = if_valid(self.nested(|sema| sema.candidate(function, call)))? else {
                continue;
            };
            let mut is_redeclaration = false;
            for earlier in &viable {
                is_redeclaration |= self.is_redeclaration(earlier.instance, candidate.instance)?;
            }
            if !is_redeclaration {
                viable.push(candidate);
            }
        }
        Ok(viable)
    }

    fn is_redeclaration(&mut self, first: InstanceId, second: InstanceId) -> Outcome<bool> {
        let [first_function, second_function] =
            [first, second].map(|instance| &self[self[instance].function]);
        let is_constrained = |function: &Function<'a>| {
            function.declarator.requires.is_some()
                || function.header.is_some_and(|header| header.requires.is_some())
        };
        let are_both_defined = first_function.definition.is_some() && second_function.definition.is_some();
        if are_both_defined
            || first_function.class.is_some()
            || is_constrained(first_function)
            || is_constrained(second_function)
        {
            return Ok(false);
        }
        Ok(self[first].arguments == self[second].arguments
            && self.redeclared_instance(first, self[second].function)?.is_some())
    }

    pub(crate) fn best_viable(
        &mut self,
        mut viable: Vec<Candidate>,
        call: &Call<'_, 'a>,
    ) -> Outcome<Option<Candidate>> {
        match viable.iter().find_map(|candidate| candidate.uncertain) {
            Some(unknown) if viable.len() > 1 || self.context.is_probing || call.is_operator => {
                return Err(Failure::Unknown(unknown));
            }
            _ if viable.len() < 2 => return Ok(viable.pop()),
            _ => {}
        }
        let indices: Vec<_> = (0..viable.len()).collect();
        match self
            .best_of(&indices, |sema, first, second| sema.is_better(&viable[first], &viable[second], call))?
        {
            Some(best) => Ok(Some(viable.swap_remove(best))),
            // It takes every tie-breaker to be sure, and only those for plain functions are all here.
            None if viable.iter().any(|candidate| !self[candidate.instance].arguments.is_empty()) => {
                self.unsupported("choosing between these overloads")
            }
            None => invalid("a call is ambiguous"),
        }
    }

    /// [over.match.best]
    fn is_better(&mut self, first: &Candidate, second: &Candidate, call: &Call<'_, 'a>) -> Outcome<bool> {
        let mut is_better_somewhere = false;
        for pair in first.conversions.iter().zip(&second.conversions) {
            let (Some(first), Some(second)) = pair else { continue };
            match self.compare_conversions(*first, *second)? {
                Ordering::Greater => return Ok(false),
                order => is_better_somewhere |= order == Ordering::Less,
            }
        }
        let [first, second] = [first, second].map(|candidate| self[candidate.instance].function);
        if is_better_somewhere {
            return Ok(true);
        }
        match (self[first].is_template(), self[second].is_template()) {
            (true, true) if let Some(order) = self.order_templates(first, second, call)? => return Ok(order),
            (is_first, is_second) if is_first != is_second => return Ok(is_second),
            _ => {}
        }
        // A class's own member hides the one of the same parameters that it takes from a base.
        if let (Some(derived), Some(base)) = (self[first].class, self[second].class)
            && derived != base
        {
            return Ok(self.base_path(derived, base)?.is_some());
        }
        // The program's own declaration of a library function takes the prelude's place.
        let is_built_in =
            |function: FunctionId| self[function].span == crate::base::diagnostics::Span::NOWHERE;
        if is_built_in(first) != is_built_in(second) {
            return Ok(is_built_in(second));
        }
        let first = self.function_constraints(first);
        let second = self.function_constraints(second);
        self.is_more_constrained(&first, &second)
    }

    /// Fails if `function` is not viable.
    pub(crate) fn candidate(&mut self, function: FunctionId, call: &Call<'_, 'a>) -> Outcome<Candidate> {
        let (object, arguments) = call.split(&self[function]);
        let written = self[function].written;
        let required = written
            .parameters
            .iter()
            .filter(|parameter| parameter.default.is_none() && !parameter.is_pack)
            .count();
        let has_unreadable =
            written.parameters.iter().any(|parameter| matches!(parameter.ty.kind, TypeKind::Error(_)));
        let takes_any_number = written.is_variadic
            || has_unreadable
            || written.parameters.iter().any(|parameter| parameter.is_pack);
        if (arguments.len() < required && !has_unreadable)
            || (arguments.len() > written.parameters.len() && !takes_any_number)
        {
            return Err(NOT_VIABLE);
        }
        if self[function].has_attribute("enable_if") {
            return self.unsupported("choosing an overload by the `enable_if` attribute");
        }
        let source = call.converts_to.map_or(Source::Arguments(arguments), Source::Result);
        let (instance, mut uncertain) = self.deduce_instance(function, call.template_arguments, source)?;
        let list = self[instance].list;
        let has_default = |slot: &Slot<'a>| slot.written.default.is_some();
        let fits = (arguments.len() <= list.slots.len() || list.is_variadic)
            && list.slots.iter().skip(arguments.len()).all(has_default);
        if !fits && !has_unreadable {
            return Err(NOT_VIABLE);
        }
        let mut conversions = Vec::with_capacity(arguments.len() + 1);
        if !call.is_operator || self[function].class.is_some() {
            conversions.push(self.object_conversion(function, object)?);
        }
        for (index, argument) in arguments.iter().enumerate() {
            let conversion = match list.slots.get(index) {
                Some(slot) => self.conversion(*argument, slot.ty, call.allows_user_conversions),
                None => Ok(Some(Conversion::of_rank(Rank::Ellipsis))),
            };
            conversions.push(match conversion {
                Ok(Some(conversion)) => Some(conversion),
                Ok(None) => return Err(NOT_VIABLE),
                Err(Failure::Unknown(unknown)) => {
                    uncertain = uncertain.or(Some(unknown));
                    None
                }
                Err(failure) => return Err(failure),
            });
        }
        Ok(Candidate { instance, conversions, uncertain })
    }

    fn object_conversion(
        &mut self,
        function: FunctionId,
        object: Option<Operand<'a>>,
    ) -> Outcome<Option<Conversion>> {
        let (Some(object), Some(declared)) = (object, self.object_type(function)) else { return Ok(None) };
        // A method from a base counts as the object's own ([over.match.funcs]).
        let referred = self.qualify(self.bare(object.ty), self.qualifiers(declared));
        self.reference_binding(object, referred, self[function].written.reference, false)?
            .ok_or(NOT_VIABLE)
            .map(Some)
    }

    /// The instance that the arguments lead to, and why we cannot be sure of it.
    pub(crate) fn deduce_instance(
        &mut self,
        function: FunctionId,
        explicit: Option<&[Argument<'a>]>,
        source: Source<'_, 'a>,
    ) -> Outcome<(InstanceId, Option<UnknownId>)> {
        let mut uncertain = None;
        let arguments = match self[function].is_template() {
            false if explicit.is_some() => return Err(NOT_VIABLE),
            false => Vec::new(),
            true => match self
                .probing(|sema| sema.deduce_arguments(function, explicit.unwrap_or_default(), source))
            {
                Err(Failure::Unknown(unknown)) if !self.context.is_probing => {
                    uncertain = Some(unknown);
                    self.within(Default::default(), |sema| {
                        sema.deduce_arguments(function, explicit.unwrap_or_default(), source)
                    })?
                }
                outcome => outcome?,
            },
        };
        let instance = self.instantiate(function, &arguments)?;
        Ok((instance, uncertain.or(self[instance].uncertain)))
    }

    /// For each of its template parameters and `auto`s, whether it is a pack.
    pub(crate) fn pack_flags(&self, function: FunctionId) -> impl Iterator<Item = bool> + use<'a> {
        let named = self[function].template_parameters().iter().map(|parameter| parameter.is_pack);
        named.chain(self[function].auto_parameters().map(|parameter| parameter.is_pack))
    }

    pub(crate) fn function_pattern(&mut self, function: FunctionId) -> Outcome<Pattern<'a>> {
        self.memoized(|sema| &mut sema[function].pattern, |sema| sema.pattern_with(function, &[]))
    }

    /// Its parameters with the `explicit` arguments substituted, and placeholders for the rest.
    fn pattern_with(&mut self, function: FunctionId, explicit: &[Argument<'a>]) -> Outcome<Pattern<'a>> {
        let id = self.new_pattern();
        let mut arguments = self.placeholders(self[function].template_parameters(), id, self[function].env);
        for parameter in self[function].auto_parameters() {
            arguments.push(self.placeholder(id, arguments.len(), true, parameter.is_pack));
        }
        for (argument, given) in arguments.iter_mut().zip(explicit) {
            *argument = match (*argument, *given) {
                // Deduction may add to a pack.
                (Argument::Pack([Argument::Expansion(rest)]), Argument::Pack(given)) => {
                    self.open_pack(given, **rest)
                }
                (_, given) => given,
            };
        }
        let (_, list) = self.substitute_parameters(function, &arguments)?;
        Ok(Pattern { id, list })
    }

    /// One argument for each of the first parameters.
    fn explicit_arguments(
        &mut self,
        function: FunctionId,
        given: &[Argument<'a>],
    ) -> Outcome<Vec<Argument<'a>>> {
        let parameters = self[function].template_parameters();
        let env = self[function].env;
        let mut bound = Vec::new();
        let mut rest = given;
        while let Some(&first) = rest.first() {
            let parameter = parameters.get(bound.len()).ok_or(NOT_VIABLE)?;
            if !parameter.is_pack {
                bound.push(self.coerce(first, parameters, &bound, env)?);
                rest = &rest[1..];
                continue;
            }
            let mut elements = Vec::new();
            for element in std::mem::take(&mut rest) {
                elements.push(self.coerce(*element, parameters, &bound, env)?);
            }
            bound.push(Argument::Pack(self.arena.alloc_slice_copy(&elements)));
        }
        Ok(bound)
    }

    /// [temp.deduct.general]
    fn deduce_arguments(
        &mut self,
        function: FunctionId,
        given: &[Argument<'a>],
        source: Source<'_, 'a>,
    ) -> Outcome<Vec<Argument<'a>>> {
        let explicit = self.explicit_arguments(function, given)?;
        let flags: Vec<_> = self.pack_flags(function).collect();
        if explicit.len() == flags.len() && flags.last() != Some(&true) {
            return Ok(explicit);
        }
        let pattern = match explicit.is_empty() {
            true => self.function_pattern(function)?,
            false => self.within(Default::default(), |sema| sema.pattern_with(function, &explicit))?,
        };
        let mut deduction = Deduction::new(pattern.id, flags.iter().copied());
        self.deduce_from_source(&mut deduction, function, pattern, source)?;
        if self.context.is_probing {
            deduction.require_certain()?;
        }
        let parameters = self[function].template_parameters();
        let env = self[function].env;
        let mut bound = Vec::with_capacity(flags.len());
        for (index, is_pack) in flags.into_iter().enumerate() {
            let argument = match (explicit.get(index).copied(), deduction.result(index)) {
                (Some(Argument::Pack(first)), Some(Argument::Pack(rest))) => {
                    Argument::Pack(self.arena.alloc_slice_copy(&[first, rest].concat()))
                }
                (Some(argument), _) => argument,
                (None, Some(deduced)) if index < parameters.len() => {
                    self.coerce_deduced(deduced, parameters, &bound, env)?
                }
                (None, Some(deduced)) => deduced,
                (None, None) => match (
                    deduction.uncertain(),
                    parameters.get(index).and_then(|parameter| parameter.default),
                ) {
                    (_, Some(default)) => {
                        let scope = self.bind_parameters(parameters, &bound, env);
                        let argument = self.template_argument(default, scope)?;
                        self.coerce(argument, parameters, &bound, env)?
                    }
                    (None, None) if is_pack => Argument::Pack(&[]),
                    (Some(unknown), None) if !is_pack && index < parameters.len() => {
                        self.coerce(Argument::Unknown(unknown), parameters, &bound, env)?
                    }
                    (Some(unknown), None) => return Err(Failure::Unknown(unknown)),
                    (None, None) => return invalid("a template parameter is not deduced"),
                },
            };
            bound.push(argument);
        }
        Ok(bound)
    }

    fn deduce_from_source(
        &mut self,
        deduction: &mut Deduction<'a>,
        function: FunctionId,
        pattern: Pattern<'a>,
        source: Source<'_, 'a>,
    ) -> Outcome<()> {
        let slots = pattern.list.slots;
        let mut operands = match source {
            Source::Arguments(operands) => operands,
            Source::Parameters(parameters) => {
                return self.deduce_list(deduction, self.signature_parameters(slots), parameters);
            }
            Source::Result(ty) if self[function].kind == FunctionKind::Conversion => {
                let result = self.resolve_type(self[function].written_result(), pattern.list.env)?;
                return self.deduce_type(
                    deduction,
                    self.bare(self.without_reference(result)),
                    self.bare(self.without_reference(ty)),
                );
            }
            Source::Result(_) | Source::Nothing => return Ok(()),
        };
        for (index, slot) in slots.iter().enumerate() {
            if slot.is_open && index + 1 == slots.len() {
                let deduce = |sema: &mut Self, deduction: &mut Deduction<'a>, element: usize| {
                    sema.deduce_from_operand(deduction, slot.ty, operands[element]).map(|()| false)
                };
                return self.deduce_pack(deduction, operands.len(), deduce, Argument::Type(slot.ty));
            }
            if let (false, Some((operand, rest))) = (slot.is_open, operands.split_first()) {
                if let Some(unknown) = self.contents(slot.ty).unknown {
                    deduction.doubt(unknown)?;
                }
                self.deduce_from_operand(deduction, slot.ty, *operand)?;
                operands = rest;
            }
        }
        Ok(())
    }

    /// The instance of a template that an explicit specialisation stands for.
    pub(crate) fn specialized_instance(&mut self, specialization: FunctionId) -> Outcome<Option<InstanceId>> {
        if let Some(&known) = self.specialized.get(&specialization) {
            return known;
        }
        let Function { name, env, .. } = self[specialization];
        let (found, _) = self.isolated(|sema| match sema.look_up(name, env, Wanted::Any)? {
            Some(Entity::Functions(functions)) => sema.declared_instance(functions, specialization, env),
            _ => Ok(None),
        });
        self.specialized.insert(specialization, found);
        found
    }

    /// The instance of one of `functions` that `declaration` declares ([temp.deduct.decl]).
    pub(crate) fn declared_instance(
        &mut self,
        functions: &[FunctionId],
        declaration: FunctionId,
        env: Env,
    ) -> Outcome<Option<InstanceId>> {
        let written = self[declaration].declarator.name.and_then(|name| name.last().arguments);
        let explicit = written.map(|written| self.template_arguments(written, env)).transpose()?;
        let declared = self.instantiate(declaration, &[])?;
        let parameters = self.signature_parameters(self[declared].list.slots);
        let mut viable: Vec<Candidate> = Vec::new();
        for &function in functions.iter().rev() {
            let Some((instance, _)) = if_valid(self.deduce_instance(
                function,
                explicit.as_deref(),
                Source::Parameters(parameters),
            ))?
            else {
                continue;
            };
            let is_same =
                self.are_same_arguments(self.signature_parameters(self[instance].list.slots), parameters);
            let mut is_new = is_same != Ok(false);
            for earlier in &viable {
                is_new &= !self.is_redeclaration(earlier.instance, instance)?;
            }
            if is_new {
                viable.push(Candidate { instance, conversions: Vec::new(), uncertain: None });
            }
        }
        let operands: Vec<_> = self[declared]
            .list
            .slots
            .iter()
            .map(|slot| self.operand_of_type(slot.ty, Value::Runtime))
            .collect();
        Ok(self.best_viable(viable, &Call::new(&operands))?.map(|best| best.instance))
    }
}
