//! A function with its template arguments: its parameters and result once they are substituted, and the declaration
//! that has its body.

use super::packs::flatten;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::{
    Function, FunctionId, Instance, InstanceId, ParameterList,
};
use crate::read::cxx::sema::expressions::values::Value;
use crate::read::cxx::sema::outcome::{Failure, Memo, Outcome, if_valid, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::resolve::{base_of, has_auto, qualifiers_of};
use crate::read::cxx::sema::types::{Argument, Kind, Signature, Ty};
use crate::read::cxx::syntax::TypeKind;

impl<'a> Sema<'a> {
    pub(crate) fn instance_type(&mut self, instance: InstanceId) -> Outcome<Ty> {
        let Instance { function, list, .. } = self[instance];
        let result = self.result_type(instance)?;
        let signature = Signature {
            result: self.canonical(result),
            parameters: self.signature_parameters(list.slots),
            is_variadic: list.is_variadic,
            qualifiers: qualifiers_of(self[function].declarator.ty.qualifiers),
            reference: self[function].written.reference,
            is_noexcept: self.is_noexcept(self[function].written, list.env)?,
        };
        Ok(self.intern(Kind::Function(self.arena.alloc(signature))))
    }

    /// Its parameters, with `arguments` for its template parameters and then for its `auto`s.
    pub(crate) fn substitute_parameters(
        &mut self,
        function: FunctionId,
        arguments: &[Argument<'a>],
    ) -> Outcome<(Env, ParameterList<'a>)> {
        let parameters = self[function].template_parameters();
        let (named, autos) = arguments.split_at(parameters.len().min(arguments.len()));
        let mut env = self[function].env;
        if !arguments.is_empty() {
            env = self.bind_parameters(parameters, named, env);
        }
        let list = self.parameter_list(self[function].written, env, autos)?;
        if let Some(object) = self.object_type(function) {
            self.bind_this(list.env, object, Value::Runtime);
        }
        Ok((env, list))
    }

    /// Substitutes `arguments`. What is unknown in the signature makes the instance uncertain.
    pub(crate) fn instantiate(
        &mut self,
        function: FunctionId,
        arguments: &[Argument<'a>],
    ) -> Outcome<InstanceId> {
        let known = self.function_instances.get(&function).and_then(|known| known.get(arguments)).copied();
        let (outcome, doubts) = known.unwrap_or_else(|| {
            let arguments = &*self.arena.alloc_slice_copy(arguments);
            let made = self.isolated(|sema| sema.nested(|sema| sema.instantiate_anew(function, arguments)));
            *self.function_instances.entry(function).or_default().entry(arguments).or_insert(made)
        });
        self.doubt(doubts);
        outcome
    }

    fn instantiate_anew(
        &mut self,
        function: FunctionId,
        arguments: &'a [Argument<'a>],
    ) -> Outcome<InstanceId> {
        let mut uncertain = None;
        let mut result = Memo::Pending;
        let mut substituted = None;
        if !arguments.is_empty() || self[function].declarator.requires.is_some() {
            match self.probing(|sema| sema.substitute_signature(function, arguments)) {
                Ok((env, list, stated)) => {
                    substituted = Some((env, list));
                    result = stated.map_or(Memo::Pending, |ty| Memo::Done(Ok(ty), self.doubts));
                }
                Err(Failure::Unknown(unknown)) => uncertain = Some(unknown),
                Err(failure) => return Err(failure),
            }
        }
        let (env, list) = match substituted {
            Some(substituted) => substituted,
            None => {
                let substituted = self.substitute_parameters(function, arguments);
                self.must(substituted, self[function].span)?
            }
        };
        Ok(InstanceId::push(
            self,
            Instance { function, arguments, env, list, uncertain, result, definition: Memo::Pending },
        ))
    }

    /// Also gives the result's type, unless that is deduced.
    fn substitute_signature(
        &mut self,
        function: FunctionId,
        arguments: &'a [Argument<'a>],
    ) -> Outcome<(Env, ParameterList<'a>, Option<Ty>)> {
        const UNSATISFIED: Failure = Failure::Substitution("a function's constraints are not satisfied");
        let Function { header, declarator, env: outer, .. } = self[function];
        if let Some(header) = header
            && !self.satisfies(header, None, &arguments[..header.parameters.len()], outer)?
        {
            return Err(UNSATISFIED);
        }
        let (env, list) = self.substitute_parameters(function, arguments)?;
        for (parameter, argument) in
            self[function].auto_parameters().zip(&arguments[self[function].template_parameters().len()..])
        {
            let TypeKind::Auto { constraint: Some(concept) } = base_of(parameter.ty).kind else { continue };
            for element in flatten(&[*argument]) {
                if !self.concept_holds(concept, element, env)? {
                    return Err(UNSATISFIED);
                }
            }
        }
        if let Some(requires) = declarator.requires
            && !self.is_satisfied(requires, list.env)?
        {
            return Err(UNSATISFIED);
        }
        let written = self[function].written_result();
        let result = if has_auto(written) { None } else { Some(self.resolve_type(written, list.env)?) };
        if result.is_some_and(|result| matches!(self.kind(result), Kind::Array(..) | Kind::Function(_))) {
            return invalid("a function returns an array or a function");
        }
        Ok((env, list, result))
    }

    pub(crate) fn result_type(&mut self, instance: InstanceId) -> Outcome<Ty> {
        self.memoized(
            |sema| &mut sema[instance].result,
            |sema| {
                let Instance { function, list, .. } = sema[instance];
                let written = sema[function].written_result();
                let result = if has_auto(written) {
                    sema.deduce_result(instance, written)
                } else {
                    sema.resolve_type(written, list.env)
                };
                sema.must(result, sema[function].span)
            },
        )
    }

    /// The instance that has the body: an explicit specialisation, itself, or a later declaration.
    pub(crate) fn definition_of(&mut self, instance: InstanceId) -> Outcome<Option<InstanceId>> {
        self.memoized(
            |sema| &mut sema[instance].definition,
            |sema| {
                let function = sema[instance].function;
                let mut found = sema[function].body().map(|_| instance);
                let others = sema
                    .definitions_by_name
                    .get(&(sema[function].home, sema[function].name))
                    .cloned()
                    .unwrap_or_default();
                for other in others.into_iter().filter(|&other| other != function) {
                    sema.spend(1)?;
                    if sema[other].is_specialization() {
                        if sema[other].body().is_some() && sema.specialized_instance(other)? == Some(instance)
                        {
                            return sema.instantiate(other, &[]).map(Some);
                        }
                    } else if found.is_none()
                        || !sema[function].is_template()
                            && sema[other].env != sema[function].env
                            && sema[sema[function].home].is_templated
                    {
                        found = sema.redeclared_instance(instance, other)?.or(found);
                    }
                }
                Ok(found)
            },
        )
    }

    /// The instance of `other` that is the same function as `instance`, if there is one.
    pub(crate) fn redeclared_instance(
        &mut self,
        instance: InstanceId,
        other: FunctionId,
    ) -> Outcome<Option<InstanceId>> {
        let Instance { function, arguments, .. } = self[instance];
        let shape = |function: &Function<'a>| {
            let kinds: Vec<_> = function
                .template_parameters()
                .iter()
                .map(|parameter| (std::mem::discriminant(&parameter.kind), parameter.is_pack))
                .collect();
            (
                function.home,
                function.kind,
                kinds,
                function.auto_parameters().count(),
                function.written.parameters.len(),
                function.declarator.ty.qualifiers,
                function.written.reference,
            )
        };
        if shape(&self[function]) != shape(&self[other]) {
            return Ok(None);
        }
        let Some(twin) = if_valid(self.instantiate(other, arguments))? else {
            return Ok(None);
        };
        let is_same = self.signature_parameters(self[instance].list.slots)
            == self.signature_parameters(self[twin].list.slots);
        Ok((is_same && self.have_same_pattern(function, other)?).then_some(twin))
    }
}
