//! Chooses among a class or variable template's specialisations ([temp.spec.partial.match]).
//!
//! A partial specialisation applies if its parameters can be deduced, and its argument list, read again with
//! them, gives the very arguments asked for. That second reading is where `void_t` and `enable_if` fail.

use super::deduce::Deduction;
use super::ordering::Ordered;
use super::packs::flatten;
use super::{Body, Declared, TemplateId, is_definition};
use crate::model::source::UnknownCause;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::Site;
use crate::read::cxx::sema::declarations::classes::{Definition, Origin};
use crate::read::cxx::sema::outcome::{Failure, Memo, Outcome, Unknown, UnknownId, if_valid, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::types::Argument;
use crate::read::cxx::syntax::{Declaration, Name, Record, TemplateArgument, TemplateHeader};

pub(crate) struct Specialization<'a> {
    declared: Declared<'a>,
    written: &'a [TemplateArgument<'a>],
    pattern: Memo<Pattern<'a>>,
}

/// A specialisation's arguments, with placeholders for its parameters.
#[derive(Clone, Copy)]
struct Pattern<'a> {
    id: u32,
    arguments: &'a [Argument<'a>],
}

/// `template <class T> struct A<T>::B {..};`
#[derive(Clone, Copy)]
pub(crate) struct OutOfLineMember<'a> {
    header: &'a TemplateHeader<'a>,
    /// Those of `A`.
    class_arguments: &'a [TemplateArgument<'a>],
    declaration: &'a Declaration<'a>,
    env: Env,
}

pub(crate) struct Chosen<'a> {
    pub declared: Declared<'a>,
    /// With its parameters bound.
    pub env: Env,
    pub is_primary: bool,
}

pub(crate) struct ChosenClass<'a> {
    pub definition: Definition<'a>,
    /// Earlier declarations, whose attributes count.
    pub declarations: Vec<Definition<'a>>,
    pub is_primary: bool,
}

struct Match<'a> {
    index: usize,
    arguments: Vec<Argument<'a>>,
}

impl<'a> Specialization<'a> {
    pub fn new(declared: Declared<'a>, written: &'a [TemplateArgument<'a>]) -> Self {
        Self { declared, written, pattern: Memo::Pending }
    }
}

impl<'a> Sema<'a> {
    /// `None` if what applies is only declared.
    pub(crate) fn choose_class_definition(&mut self, origin: Origin<'a>) -> Outcome<Option<ChosenClass<'a>>> {
        let Chosen { declared, env, is_primary } = self.choose_specialization(origin)?;
        let Body::Class(record @ Record { members: Some(_), .. }) = declared.body else { return Ok(None) };
        let mut declarations = Vec::new();
        if is_primary {
            for Declared { header, body, env, macros_before, .. } in self[origin.template].attributed.clone()
            {
                let Body::Class(record) = body else { continue };
                let arguments = self.group(header.parameters, origin.arguments);
                let env = self.bind_parameters(header.parameters, &arguments, env);
                declarations.push(Definition { record, env, macros_before });
            }
        }
        let definition = Definition { record, env, macros_before: declared.macros_before };
        Ok(Some(ChosenClass { definition, declarations, is_primary }))
    }

    pub(crate) fn choose_specialization(&mut self, origin: Origin<'a>) -> Outcome<Chosen<'a>> {
        let Origin { template, arguments } = origin;
        let contents = self.contents_of(arguments);
        if contents.is_pattern {
            return Err(contents.unknown.map_or(Failure::Dependent, Failure::Unknown));
        }
        if let Some(unknown) = self[template].unreadable {
            return Err(Failure::Unknown(unknown));
        }
        self.sort_specializations(template);
        if let Some(&index) = self[template].explicit.get(arguments) {
            self.pattern_of(template, index)?;
            return self.chosen(self[template].specializations[index].declared, &[], false);
        }
        self.doubt(self[template].doubts);
        // Unknown arguments may be those of any explicit specialisation.
        let candidates = match contents.unknown {
            Some(_) => (0..self[template].specializations.len()).collect(),
            None => self[template].partial.clone(),
        };
        let mut matches = Vec::new();
        for index in candidates {
            matches.extend(self.match_specialization(origin, index)?);
        }
        if let Some(best) = self.most_specialized(template, matches)? {
            return self.chosen(self[template].specializations[best.index].declared, &best.arguments, false);
        }
        let primary = self[template].primary;
        self.chosen(primary, &self.group(primary.header.parameters, arguments), true)
    }

    fn chosen(
        &mut self,
        declared: Declared<'a>,
        arguments: &[Argument<'a>],
        is_primary: bool,
    ) -> Outcome<Chosen<'a>> {
        self.depend_on(declared.header.tokens)?;
        let env = match declared.header.parameters {
            [] => declared.env,
            parameters => self.bind_parameters(parameters, arguments, declared.env),
        };
        Ok(Chosen { declared, env, is_primary })
    }

    /// Indexes the explicit specialisations, so that many of them cost no more than one.
    fn sort_specializations(&mut self, template: TemplateId) {
        while self[template].sorted < self[template].specializations.len() {
            let index = self[template].sorted;
            self[template].sorted += 1;
            let declared = self[template].specializations[index].declared;
            let pattern = declared
                .header
                .parameters
                .is_empty()
                .then(|| self.isolated(|sema| sema.pattern_of(template, index)).0);
            match pattern {
                Some(Ok(pattern)) if self.contents_of(pattern.arguments).unknown.is_none() => {
                    if is_definition(declared.body)
                        || !self[template].explicit.contains_key(pattern.arguments)
                    {
                        self[template].explicit.insert(pattern.arguments, index);
                    }
                }
                _ => self[template].partial.push(index),
            }
        }
    }

    fn pattern_of(&mut self, template: TemplateId, index: usize) -> Outcome<Pattern<'a>> {
        self.memoized(
            |sema| &mut sema[template].specializations[index].pattern,
            |sema| {
                let declared = sema[template].specializations[index].declared;
                let id = sema.new_pattern();
                let placeholders = sema.placeholders(declared.header.parameters, id, declared.env);
                let arguments = sema.specialization_arguments(template, index, &placeholders);
                let arguments = sema.must(arguments, declared.tokens.span())?;
                Ok(Pattern { id, arguments: sema.arena.alloc_slice_copy(&arguments) })
            },
        )
    }

    /// Its argument list, with its parameters bound to `bound`.
    fn specialization_arguments(
        &mut self,
        template: TemplateId,
        index: usize,
        bound: &[Argument<'a>],
    ) -> Outcome<Vec<Argument<'a>>> {
        let Specialization { declared, written, .. } = self[template].specializations[index];
        let env = self.bind_parameters(declared.header.parameters, bound, declared.env);
        let given = self.template_arguments(written, env)?;
        Ok(flatten(&self.complete_arguments(template, &given)?))
    }

    fn match_specialization(&mut self, origin: Origin<'a>, index: usize) -> Outcome<Option<Match<'a>>> {
        let Origin { template, arguments } = origin;
        // Its own argument list has led here, and it is not declared until that ends.
        if matches!(self[template].specializations[index].pattern, Memo::Running) {
            return Ok(None);
        }
        let Declared { header, env, .. } = self[template].specializations[index].declared;
        let pattern = self.pattern_of(template, index)?;
        let Some(deduced) = if_valid(self.deduce_specialization(header, pattern, arguments, env))? else {
            return Ok(None);
        };
        if self.contents_of(pattern.arguments).has_undeducible || self.has_discarded_argument(template, index)
        {
            let again = self.probing(|sema| sema.specialization_arguments(template, index, &deduced));
            let Some(again) = if_valid(again)? else { return Ok(None) };
            if !self.are_same_arguments(&again, arguments)? {
                return Ok(None);
            }
        }
        Ok(self.satisfies(header, None, &deduced, env)?.then_some(Match { index, arguments: deduced }))
    }

    /// Whether an alias such as `void_t` may have dropped part of the argument list from the pattern.
    fn has_discarded_argument(&self, template: TemplateId, index: usize) -> bool {
        let specialization = &self[template].specializations[index];
        let is_plain = |argument: &TemplateArgument<'a>| match argument.value {
            crate::read::cxx::syntax::TypeOrExpr::Either(_, expr) => expr.tokens.0.len() == 1,
            _ => false,
        };
        !specialization.declared.header.parameters.is_empty() && !specialization.written.iter().all(is_plain)
    }

    fn deduce_specialization(
        &mut self,
        header: &'a TemplateHeader<'a>,
        pattern: Pattern<'a>,
        arguments: &[Argument<'a>],
        env: Env,
    ) -> Outcome<Vec<Argument<'a>>> {
        let mut deduction =
            Deduction::new(pattern.id, header.parameters.iter().map(|parameter| parameter.is_pack));
        self.deduce_list(&mut deduction, pattern.arguments, arguments)?;
        // Only `std::vector<T>` itself matches `std::vector<T>`, and that would be unknown here too.
        let is_undeduced = |index| deduction.result(index).is_none();
        let names_unseen_template =
            deduction.uncertain().is_some_and(|unknown| self.is_standard_template(unknown));
        if names_unseen_template
            && (header.parameters.is_empty() || (0..header.parameters.len()).any(is_undeduced))
            && self.contents_of(arguments).unknown.is_none()
        {
            return invalid("a template parameter is not deduced");
        }
        deduction.require_certain()?;
        let mut deduced = Vec::new();
        for (index, parameter) in header.parameters.iter().enumerate() {
            let argument = match deduction.result(index) {
                Some(argument) => argument,
                None if parameter.is_pack => Argument::Pack(&[]),
                None => return invalid("a template parameter is not deduced"),
            };
            deduced
                .push(self.probing(|sema| sema.coerce_deduced(argument, header.parameters, &deduced, env))?);
        }
        Ok(deduced)
    }

    /// Whether it is an instance of a class template of the standard library that the prelude lacks.
    fn is_standard_template(&self, unknown: UnknownId) -> bool {
        let Unknown { name, cause, .. } = &self[unknown];
        let (namespace, member) = name.trim_start_matches("::").split_once("::").unwrap_or_default();
        *cause == UnknownCause::Undefined
            && matches!(namespace, "std" | "__gnu_cxx")
            && ((name.ends_with('>') && !name.contains("_t<"))
                || matches!(member, "string" | "wstring" | "string_view" | "u16string" | "u32string"))
    }

    fn most_specialized(
        &mut self,
        template: TemplateId,
        mut matches: Vec<Match<'a>>,
    ) -> Outcome<Option<Match<'a>>> {
        // A declaration and its definition are one specialisation.
        let is_defined = |sema: &Self, found: &Match<'a>| {
            is_definition(sema[template].specializations[found.index].declared.body)
        };
        let spelled = |sema: &Self, found: &Match<'a>| {
            let specialization = &sema[template].specializations[found.index];
            (specialization.written.len(), found.arguments.clone())
        };
        let defined: Vec<_> = matches
            .iter()
            .filter(|found| is_defined(self, found))
            .map(|found| spelled(self, found))
            .collect();
        matches.retain(|found| is_defined(self, found) || !defined.contains(&spelled(self, found)));
        let indices: Vec<_> = matches.iter().map(|found| found.index).collect();
        if indices.len() < 2 {
            return Ok(matches.pop());
        }
        match self
            .best_of(&indices, |sema, first, second| sema.is_more_specialized(template, first, second))?
        {
            Some(best) => Ok(matches.into_iter().find(|found| found.index == best)),
            None => {
                let cause =
                    UnknownCause::Unsupported("choosing between partial specialisations that both apply");
                Err(Failure::Unknown(self.new_unknown(self[template].name, self[template].span, cause)))
            }
        }
    }

    /// [temp.spec.partial.order]
    fn is_more_specialized(&mut self, template: TemplateId, first: usize, second: usize) -> Outcome<bool> {
        let forward = self.is_at_least_as_specialized(template, first, second)?;
        let backward = self.is_at_least_as_specialized(template, second, first)?;
        if forward == Ordered::No || backward == Ordered::No || forward != backward {
            return Ok(forward > backward);
        }
        let [first, second] = [first, second].map(|index| self[template].specializations[index].declared);
        let first = self.constraints(first.header, None, first.env);
        let second = self.constraints(second.header, None, second.env);
        self.is_more_constrained(&first, &second)
    }

    fn is_at_least_as_specialized(
        &mut self,
        template: TemplateId,
        first: usize,
        second: usize,
    ) -> Outcome<Ordered> {
        let arguments = self.pattern_of(template, first)?.arguments;
        let pattern = self.pattern_of(template, second)?;
        let Declared { header, env, .. } = self[template].specializations[second].declared;
        let Some(deduced) = if_valid(self.deduce_specialization(header, pattern, arguments, env))? else {
            return Ok(Ordered::No);
        };
        if !self.contents_of(pattern.arguments).has_undeducible {
            // `<A>` is deduced from `<A, Rest...>` too, but does not give it back, and so wins the tie.
            let again = self.probing(|sema| sema.specialization_arguments(template, second, &deduced));
            return Ok(if again.is_ok_and(|again| again != arguments) {
                Ordered::Perhaps
            } else {
                Ordered::Yes
            });
        }
        let again = self.probing(|sema| sema.specialization_arguments(template, second, &deduced));
        Ok(match if_valid(again)? {
            Some(again) if again != arguments => Ordered::No,
            Some(_) if self.contents_of(arguments).has_undeducible => Ordered::Perhaps,
            Some(_) => Ordered::Yes,
            None => Ordered::No,
        })
    }

    pub(crate) fn add_out_of_line_member(
        &mut self,
        header: &'a TemplateHeader<'a>,
        declaration: &'a Declaration<'a>,
        name: &'a Name<'a>,
        env: Env,
    ) {
        let Some((class, scopes)) = name.qualifier().split_last() else { return };
        let (Some(class_arguments), true) =
            (class.arguments, scopes.iter().all(|scope| scope.arguments.is_none()))
        else {
            return;
        };
        let class_name = self.arena.alloc(Name { segments: name.qualifier(), ..*name });
        if let (Ok(Entity::Template(template)), _) =
            self.isolated(|sema| sema.find_name(class_name, env, Wanted::Any))
        {
            self[template].out_of_line.push(OutOfLineMember { header, class_arguments, declaration, env });
        }
    }

    /// Gives an instance of the primary template the members that are defined outside it.
    pub(crate) fn declare_out_of_line_members(&mut self, origin: Origin<'a>, is_primary: bool, inside: Env) {
        let parameter_count = self[origin.template].primary.header.parameters.len();
        for member in self[origin.template].out_of_line.clone() {
            let parameters = member.header.parameters;
            let names_parameter = |(argument, parameter): (
                &TemplateArgument<'a>,
                &crate::read::cxx::syntax::TemplateParameter<'a>,
            )| {
                let tokens = match argument.value {
                    crate::read::cxx::syntax::TypeOrExpr::Type(ty) => ty.tokens,
                    crate::read::cxx::syntax::TypeOrExpr::Expr(expr)
                    | crate::read::cxx::syntax::TypeOrExpr::Either(_, expr) => expr.tokens,
                };
                matches!((tokens.0, parameter.name), ([only], Some(name)) if only.symbol == name.symbol)
            };
            if is_primary
                && parameters.len() == parameter_count
                && member.class_arguments.iter().zip(parameters).all(names_parameter)
            {
                let env = Env { namespace_horizon: member.env.namespace_horizon, ..inside };
                let env = self.bind_parameters(parameters, &self.group(parameters, origin.arguments), env);
                self.declare_member_elsewhere(
                    member.declaration,
                    Site::new(env, member.declaration.tokens),
                    false,
                );
            }
        }
    }
}
