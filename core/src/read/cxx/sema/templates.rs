//! Class, alias and variable templates and concepts: their declarations, their arguments, and naming an instance.
//!
//! Nothing is copied to instantiate a template. Its text is read in a scope that binds its parameters.

use rustc_hash::FxHashMap;

use super::Sema;
use super::classes::Origin;
use super::declare::Site;
use super::functions::FunctionId;
use super::names::Meaning;
use super::outcome::{Context, Failure, Outcome, UnknownId, invalid};
use super::packs::flatten;
use super::resolve::{base_of, has_auto};
use super::scopes::{Entity, Env, ScopeId, ScopeKind, Wanted};
use super::specializations::{OutOfLineMember, Specialization};
use super::types::{Argument, Kind, Placeholder, Ty};
use super::values::{Operand, TypeOrOperand, Value};
use super::variables::{Variable, VariableId};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::source::{Doubts, UnknownCause};
use crate::read::cxx::syntax::{
    Attribute, Declaration, DeclarationKind, Declarator, Expr, ExprKind, Name, Record, Simple,
    TemplateArgument, TemplateHeader, TemplateParameter, TemplateParameterKind, Tokens, Type, TypeKind,
    TypeOrExpr,
};

table!(TemplateId, templates, Template<'a>);

pub(crate) struct Template<'a> {
    pub(super) name: &'a str,
    pub(super) span: Span,
    pub(super) home: ScopeId,
    /// Its definition, or else its first declaration.
    pub(super) primary: Declared<'a>,
    /// Every declaration's header, since each may add defaults.
    headers: Vec<(&'a TemplateHeader<'a>, Env)>,
    pub(super) specializations: Vec<Specialization<'a>>,
    /// How many of those are sorted into `explicit` and `partial`.
    pub(super) sorted: usize,
    pub(super) explicit: FxHashMap<&'a [Argument<'a>], usize>,
    pub(super) partial: Vec<usize>,
    pub(super) out_of_line: Vec<OutOfLineMember<'a>>,
    pub(super) written_guides: Vec<FunctionId>,
    /// Those that its constructors imply, once they are needed.
    pub(super) implicit_guides: Option<Vec<FunctionId>>,
    /// A specialisation that could not be parsed.
    pub(super) unreadable: Option<UnknownId>,
    /// Why it may have specialisations that were not read.
    pub(super) doubts: Doubts,
}

/// One declaration of a template or of a specialisation.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub header: &'a TemplateHeader<'a>,
    pub body: Body<'a>,
    pub env: Env,
    pub tokens: Tokens<'a>,
    pub packing_macro: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Class(&'a Record<'a>),
    Alias(&'a Type<'a>, &'a [Attribute<'a>]),
    Variable(&'a Simple<'a>, &'a Declarator<'a>),
    Concept(&'a Expr<'a>),
    /// `__make_integer_seq`.
    IntegerSequence,
    /// `__type_pack_element`.
    PackElement,
}

/// What one template names for each list of arguments, as written.
pub(super) type Applications<'a> = FxHashMap<&'a [Argument<'a>], (Outcome<Meaning<'a>>, Doubts)>;

pub(super) const NO_PARAMETERS: TemplateHeader<'static> =
    TemplateHeader { parameters: &[], requires: None, tokens: Tokens(&[]) };

impl<'a> Sema<'a> {
    pub(super) fn template_ids(&self) -> impl Iterator<Item = TemplateId> + use<> {
        (0..self.templates.len() as u32).map(TemplateId)
    }

    fn new_template(&mut self, name: &'a str, span: Span, primary: Declared<'a>) -> TemplateId {
        let template = Template {
            name,
            span,
            home: primary.env.scope,
            primary,
            headers: vec![(primary.header, primary.env)],
            specializations: Vec::new(),
            sorted: 0,
            explicit: FxHashMap::default(),
            partial: Vec::new(),
            out_of_line: Vec::new(),
            written_guides: Vec::new(),
            implicit_guides: None,
            unreadable: None,
            doubts: Doubts::NONE,
        };
        TemplateId::push(self, template)
    }

    fn declared(&self, body: Body<'a>, site: Site<'a>) -> Declared<'a> {
        let header = site.header.unwrap_or(&NO_PARAMETERS);
        Declared {
            header,
            body,
            env: self.here(site.env),
            tokens: site.tokens,
            packing_macro: self.packing_macro_at(site),
        }
    }

    /// The templates that clang builds in.
    pub(super) fn intrinsic(&mut self, name: &'a str) -> Option<Entity<'a>> {
        let body = match name {
            "__make_integer_seq" => Body::IntegerSequence,
            "__type_pack_element" => Body::PackElement,
            _ => return None,
        };
        let declared = self.declared(body, Site::new(Env::GLOBAL, Tokens::default()));
        let existing = self.bindings_of(ScopeId::GLOBAL, name).next().map(|binding| binding.entity);
        Some(existing.unwrap_or_else(|| {
            let entity = Entity::Template(self.new_template(name, Span::NOWHERE, declared));
            self.bind(ScopeId::GLOBAL, name, entity);
            entity
        }))
    }

    pub(super) fn declare_alias_or_concept(
        &mut self,
        name: &'a str,
        declaration: &'a Declaration<'a>,
        site: Site<'a>,
    ) {
        let body = match declaration.kind {
            DeclarationKind::Alias { attributes, ty, .. } => Body::Alias(ty, attributes),
            DeclarationKind::Concept { value, .. } => Body::Concept(value),
            _ => return,
        };
        let template = self.new_template(name, site.tokens.span(), self.declared(body, site));
        self.bind_at(site, name, Entity::Template(template));
    }

    pub(super) fn declare_class_template(&mut self, record: &'a Record<'a>, site: Site<'a>) {
        if let Some(name) = record.name {
            self.declare_specializable(name, Body::Class(record), site);
        }
    }

    pub(super) fn declare_variable_template(
        &mut self,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        site: Site<'a>,
    ) {
        if let Some(name) = declarator.name {
            self.declare_specializable(name, Body::Variable(simple, declarator), site);
        }
    }

    fn declare_specializable(&mut self, name: &'a Name<'a>, body: Body<'a>, site: Site<'a>) {
        let Some(identifier) = name.last().identifier() else { return };
        if let Some(arguments) = name.last().arguments {
            let (found, _) = self.isolated(|sema| sema.look_up(identifier, site.env, Wanted::Any));
            if let Ok(Some(Entity::Template(template))) = found {
                let specialization = Specialization::new(self.declared(body, site), arguments);
                self[template].specializations.push(specialization);
            }
            return;
        }
        let home = match self[site.env.scope].kind {
            ScopeKind::Template { .. } => self[site.env.scope].parent.unwrap_or(site.env.scope),
            _ => site.env.scope,
        };
        let earlier = self.bindings_of(home, identifier).find_map(|binding| match binding.entity {
            Entity::Template(template) => Some(template),
            _ => None,
        });
        match earlier.filter(|&earlier| !is_definition(body) || !is_definition(self[earlier].primary.body)) {
            Some(template) => {
                let declared = self.declared(body, site);
                if self[template].span != Span::NOWHERE || site.is_built_in() {
                    self[template].headers.push((declared.header, declared.env));
                }
                if is_definition(body) {
                    self[template].primary = declared;
                    self[template].span = name.tokens.span();
                }
            }
            None => {
                let template = self.new_template(identifier, name.tokens.span(), self.declared(body, site));
                self.bind_at(site, identifier, Entity::Template(template));
                // Its own name is in sight of its body.
                self[template].primary.env = self.here(site.env);
            }
        }
    }

    pub(super) fn is_type_template(&self, template: TemplateId) -> bool {
        !matches!(self[template].primary.body, Body::Variable(..) | Body::Concept(_))
    }

    /// The point from which a template's text is read with these arguments, one for each parameter.
    pub(super) fn bind_parameters(
        &mut self,
        parameters: &'a [TemplateParameter<'a>],
        arguments: &[Argument<'a>],
        env: Env,
    ) -> Env {
        let arguments = self.arena.alloc_slice_copy(arguments);
        self.enter(ScopeKind::Template { parameters, arguments }, env)
    }

    /// One argument for each parameter, from a flat list.
    pub(super) fn group(
        &self,
        parameters: &[TemplateParameter<'a>],
        flat: &'a [Argument<'a>],
    ) -> Vec<Argument<'a>> {
        let grouped = parameters.iter().enumerate().map_while(|(index, parameter)| match parameter.is_pack {
            true => flat.get(index..).map(Argument::Pack),
            false => flat.get(index).copied(),
        });
        grouped.collect()
    }

    /// A list as written, with its packs expanded. Values are not yet converted to their parameters' types.
    pub(super) fn template_arguments(
        &mut self,
        written: &'a [TemplateArgument<'a>],
        env: Env,
    ) -> Outcome<Vec<Argument<'a>>> {
        let mut arguments = Vec::with_capacity(written.len());
        for argument in written {
            if argument.is_expansion {
                self.expand_argument(argument.value, env, &mut arguments)?;
            } else {
                arguments.push(self.template_argument(argument.value, env)?);
            }
        }
        Ok(arguments)
    }

    fn expand_argument(
        &mut self,
        pattern: TypeOrExpr<'a>,
        env: Env,
        arguments: &mut Vec<Argument<'a>>,
    ) -> Outcome<()> {
        let tokens = match pattern {
            TypeOrExpr::Type(ty) => base_of(ty).tokens,
            TypeOrExpr::Expr(expr) | TypeOrExpr::Either(_, expr) => expr.tokens,
        };
        for expanded in self.expand(tokens, env, |sema| sema.template_argument(pattern, env))? {
            arguments.push(match expanded.is_open {
                true => Argument::Expansion(self.arena.alloc(expanded.item)),
                false => expanded.item,
            });
        }
        Ok(())
    }

    pub(super) fn template_argument(&mut self, written: TypeOrExpr<'a>, env: Env) -> Outcome<Argument<'a>> {
        match self.evaluating(true, |sema| sema.read_argument(written, env)) {
            Err(Failure::Dependent) => Ok(Argument::Dependent),
            Err(Failure::Unknown(unknown)) if !self.context.is_probing => Ok(Argument::Unknown(unknown)),
            outcome => outcome,
        }
    }

    fn read_argument(&mut self, written: TypeOrExpr<'a>, env: Env) -> Outcome<Argument<'a>> {
        let (name, ty) = match written {
            TypeOrExpr::Expr(Expr { kind: ExprKind::Name(name), .. }) => (Some(*name), None),
            TypeOrExpr::Either(ty, Expr { kind: ExprKind::Name(name), .. }) => (Some(*name), Some(ty)),
            TypeOrExpr::Type(ty @ Type { kind: TypeKind::Named(name), attributes: [], .. })
                if ty.qualifiers == Default::default() && name.last().arguments.is_none() =>
            {
                (Some(*name), Some(ty))
            }
            _ => (None, None),
        };
        let read = match name.map(|name| (name, self.resolve_name(name, env))) {
            None => self.type_or_operand(written, env)?,
            Some((_, Ok(Meaning::Type(ty)))) => TypeOrOperand::Type(ty),
            Some((_, Ok(Meaning::Template(template)))) => return Ok(Argument::Template(template)),
            Some((_, Ok(Meaning::Argument(argument)))) => return Ok(argument),
            Some((_, Ok(_))) if matches!(written, TypeOrExpr::Type(_)) => {
                return invalid("a name that must be a type is none");
            }
            Some((name, Ok(meaning))) => TypeOrOperand::Operand(self.operand_of(meaning, name, env)?),
            Some((_, Err(failure))) => {
                TypeOrOperand::Type(self.assumed_instead(failure, ty.ok_or(failure)?, env)?)
            }
        };
        match read {
            TypeOrOperand::Type(ty) => Ok(Argument::Type(self.canonical(ty))),
            TypeOrOperand::Operand(operand) => {
                let operand = self.load(operand)?;
                Ok(self.value_argument(operand.ty, operand.value))
            }
        }
    }

    pub(super) fn value_argument(&mut self, ty: Ty, value: Value<'a>) -> Argument<'a> {
        Argument::Value(self.bare(ty), self.arena.alloc(value))
    }

    /// The placeholder that `expr` names, if it is no more than that.
    pub(super) fn as_placeholder(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<Option<Placeholder>> {
        let ExprKind::Name(name) = expr.kind else { return Ok(None) };
        let Some(identifier) = name.as_identifier().filter(|_| self[env.scope].is_templated) else {
            return Ok(None);
        };
        let Ok(Some(Entity::Argument(argument))) = self.look_up(identifier, env, Wanted::Any) else {
            return Ok(None);
        };
        Ok(match self.element_of(argument)? {
            Argument::Placeholder(placeholder) => Some(placeholder),
            _ => None,
        })
    }

    /// The concept in `template <Concept T>`.
    pub(super) fn constraint_of(
        &mut self,
        parameter: &TemplateParameter<'a>,
        env: Env,
    ) -> Option<&'a Name<'a>> {
        let TemplateParameterKind::Value(Type { kind: TypeKind::Named(name), .. }) = parameter.kind else {
            return None;
        };
        if name.qualifier().iter().any(|segment| segment.arguments.is_some()) {
            return None;
        }
        match self.isolated(|sema| sema.find_name(name, env, Wanted::Any)).0 {
            Ok(Entity::Template(template)) if matches!(self[template].primary.body, Body::Concept(_)) => {
                Some(name)
            }
            _ => None,
        }
    }

    pub(super) fn is_type_parameter(&mut self, parameter: &TemplateParameter<'a>, env: Env) -> bool {
        matches!(parameter.kind, TemplateParameterKind::Type) || self.constraint_of(parameter, env).is_some()
    }

    /// Makes `argument` fit `parameter` ([temp.arg]). `earlier` are the arguments of the parameters before it.
    pub(super) fn coerce(
        &mut self,
        argument: Argument<'a>,
        parameters: &'a [TemplateParameter<'a>],
        earlier: &[Argument<'a>],
        env: Env,
    ) -> Outcome<Argument<'a>> {
        let parameter = &parameters[earlier.len()];
        let is_type = self.is_type_parameter(parameter, env);
        match (parameter.kind, argument) {
            (_, Argument::Expansion(_)) => Ok(argument),
            (_, Argument::Unknown(unknown)) if is_type => {
                Ok(Argument::Type(self.intern(Kind::Unknown(unknown))))
            }
            (_, Argument::Dependent) if is_type => Ok(Argument::Type(self.intern(Kind::Dependent))),
            (_, Argument::Unknown(_) | Argument::Dependent | Argument::Placeholder(_)) => Ok(argument),
            (_, Argument::Type(_)) if is_type => Ok(argument),
            (TemplateParameterKind::Template, Argument::Template(_)) => Ok(argument),
            (TemplateParameterKind::Template, Argument::Type(ty))
                if let Some(origin) = self.as_class(ty).and_then(|class| self[class].origin) =>
            {
                Ok(Argument::Template(origin.template))
            }
            (_, Argument::Type(ty)) if let Kind::Unknown(unknown) = self.kind(ty) => {
                Ok(Argument::Unknown(unknown))
            }
            (_, Argument::Type(ty)) if self.kind(ty) == Kind::Dependent => Ok(Argument::Dependent),
            // A concept that we lack, as in `template <std::integral T>`.
            (TemplateParameterKind::Value(written), Argument::Type(_)) => {
                let env = self.bind_parameters(parameters, earlier, env);
                let ty = self.resolve_type(written, env)?;
                if self.contents(ty).unknown.is_some() {
                    Ok(argument)
                } else {
                    invalid("a type is given for a value")
                }
            }
            (TemplateParameterKind::Value(written), Argument::Value(ty, value)) if !is_type => {
                let needs_scope = !matches!(written.kind, TypeKind::Builtin(_));
                let env = if needs_scope { self.bind_parameters(parameters, earlier, env) } else { env };
                match self
                    .evaluating(true, |sema| sema.coerce_value(Operand::prvalue(ty, *value), written, env))
                {
                    Err(Failure::Dependent) => Ok(argument),
                    Err(Failure::Unknown(unknown)) if !self.context.is_probing => {
                        Ok(Argument::Unknown(unknown))
                    }
                    outcome => outcome,
                }
            }
            _ => invalid("a template argument is of the wrong kind"),
        }
    }

    fn coerce_value(
        &mut self,
        operand: Operand<'a>,
        written: &'a Type<'a>,
        env: Env,
    ) -> Outcome<Argument<'a>> {
        let ty = if has_auto(written) {
            self.deduce_auto_from(written, operand, env)?
        } else {
            self.resolve_type(written, env)?
        };
        if matches!(self.kind(ty), Kind::Reference(..)) {
            return self.unsupported("a reference as a template argument");
        }
        let ty = self.decayed(ty);
        self.require_concrete(&[Argument::Type(ty)])?;
        let converted = self.convert(operand, ty)?;
        match (operand.value, converted.value) {
            (_, value) if !value.is_constant() => {
                self.unknown(written.tokens, UnknownCause::Unsupported("this template argument"))
            }
            (Value::Integer(before), Value::Integer(after)) if before != after && self.context.is_probing => {
                invalid("a template argument is narrowed")
            }
            (_, value) => Ok(self.value_argument(ty, value)),
        }
    }

    /// One argument for each parameter: those given, converted, and then the defaults.
    pub(super) fn complete_arguments(
        &mut self,
        template: TemplateId,
        given: &[Argument<'a>],
    ) -> Outcome<Vec<Argument<'a>>> {
        let Declared { header, env, .. } = self[template].primary;
        let mut given = given.iter().copied().peekable();
        let mut bound = Vec::with_capacity(header.parameters.len());
        for parameter in header.parameters {
            let argument = match given.peek() {
                _ if parameter.is_pack => {
                    let mut elements = Vec::new();
                    for element in given.by_ref() {
                        elements.push(self.coerce(element, header.parameters, &bound, env)?);
                    }
                    bound.push(Argument::Pack(self.arena.alloc_slice_copy(&elements)));
                    continue;
                }
                // Which parameters it stands for is not known.
                Some(Argument::Expansion(_)) => break,
                Some(&argument) => argument,
                None => self.default_argument(template, &bound)?,
            };
            given.next();
            bound.push(self.coerce(argument, header.parameters, &bound, env)?);
        }
        if given.peek().is_some_and(|extra| !matches!(extra, Argument::Expansion(_))) {
            return invalid("there are too many template arguments");
        }
        bound.extend(given);
        Ok(bound)
    }

    fn default_argument(&mut self, template: TemplateId, earlier: &[Argument<'a>]) -> Outcome<Argument<'a>> {
        let default = self[template].headers.iter().find_map(|&(header, env)| {
            let parameter = header.parameters.get(earlier.len())?;
            Some((header, env, parameter.default?, parameter.tokens))
        });
        let Some((header, env, default, tokens)) = default else {
            return invalid("there are too few template arguments");
        };
        self.depend_on(tokens)?;
        let env = self.bind_parameters(header.parameters, earlier, env);
        self.template_argument(default, env)
    }

    /// What `template<arguments>` names.
    pub(super) fn apply_template(
        &mut self,
        template: TemplateId,
        arguments: &[Argument<'a>],
    ) -> Outcome<Meaning<'a>> {
        let is_probing = self.context.is_probing;
        let known = self.applications.get(&(template, is_probing)).and_then(|known| known.get(arguments));
        if let Some(&(outcome, doubts)) = known {
            self.doubt(doubts);
            return outcome;
        }
        let arguments = &*self.arena.alloc_slice_copy(arguments);
        let (outcome, doubts) = self.isolated(|sema| {
            sema.within(Context { is_probing, ..Context::default() }, |sema| {
                sema.nested(|sema| sema.apply_anew(template, arguments))
            })
        });
        self.applications.entry((template, is_probing)).or_default().insert(arguments, (outcome, doubts));
        self.doubt(doubts);
        outcome
    }

    fn apply_anew(&mut self, template: TemplateId, given: &'a [Argument<'a>]) -> Outcome<Meaning<'a>> {
        self.spend(given.len())?;
        let Declared { header, body, env, tokens, .. } = self[template].primary;
        match body {
            Body::IntegerSequence => return self.integer_sequence(given),
            Body::PackElement => return self.pack_element(given),
            _ => {}
        }
        let bound = self.complete_arguments(template, given)?;
        let contents = self.contents_of(&bound);
        if self.context.is_probing && !contents.is_pattern && !self.satisfies(header, None, &bound, env)? {
            return invalid("a template's constraints are not satisfied");
        }
        match body {
            Body::Class(_) => Ok(Meaning::Type(self.class_instance(template, &bound))),
            _ if bound.iter().any(|argument| matches!(argument, Argument::Expansion(_))) => {
                Err(Failure::Dependent)
            }
            Body::Alias(written, attributes) => {
                let env = self.bind_parameters(header.parameters, &bound, env);
                // A library's aliases are too many to spell, and say less than what they stand for.
                let mut name = "";
                if self[template].span.is_in_main_file() && !self.context.is_probing && !contents.is_pattern {
                    name = self.arena.alloc_str(&self.instance_name(self[template].name, &bound));
                }
                let ty = self.aliased_type(name, written, [attributes, &[]], tokens, env)?;
                Ok(Meaning::Type(match self.written(ty) {
                    Kind::Alias { name: "", target, align: None } => target,
                    _ => ty,
                }))
            }
            _ if contents.is_pattern => Err(Failure::Dependent),
            Body::Concept(value) => {
                let env = self.bind_parameters(header.parameters, &bound, env);
                let holds = self.is_satisfied(value, env)?;
                let operand = self.boolean(holds);
                Ok(Meaning::Argument(self.value_argument(operand.ty, operand.value)))
            }
            _ => self.variable_instance(template, &bound).map(Meaning::Variable),
        }
    }

    fn class_instance(&mut self, template: TemplateId, bound: &[Argument<'a>]) -> Ty {
        let arguments = &*self.arena.alloc_slice_copy(&flatten(bound));
        if let Some(&class) = self.class_instances.get(&(template, arguments)) {
            return self[class].ty;
        }
        let Template { name, span, home, .. } = self[template];
        let class = self.new_class(name, span, home, Some(Origin { template, arguments }));
        self.class_instances.insert((template, arguments), class);
        self[class].ty
    }

    fn variable_instance(&mut self, template: TemplateId, bound: &[Argument<'a>]) -> Outcome<VariableId> {
        let arguments = self.arena.alloc_slice_copy(&flatten(bound));
        let chosen = self
            .within(Context::default(), |sema| sema.choose_specialization(Origin { template, arguments }));
        let chosen = self.must(chosen, self[template].span)?;
        let Body::Variable(simple, declarator) = chosen.declared.body else {
            return self.unsupported("a variable template that is specialised as something else");
        };
        let name = self[template].name;
        Ok(VariableId::push(
            self,
            Variable::new(name, &simple.specifiers, Some(declarator), chosen.declared.tokens, chosen.env),
        ))
    }

    /// `__make_integer_seq<Sequence, T, N>` is `Sequence<T, 0, .., N - 1>`.
    fn integer_sequence(&mut self, arguments: &[Argument<'a>]) -> Outcome<Meaning<'a>> {
        self.require_concrete(arguments)?;
        let &[
            Argument::Template(sequence),
            Argument::Type(ty),
            Argument::Value(_, &Value::Integer(count @ 0..)),
        ] = arguments
        else {
            return invalid("`__make_integer_seq` has the wrong arguments");
        };
        if count > limits::PARAMETERS as i128 {
            return self.over_limit("the length of a pack", limits::PARAMETERS);
        }
        let mut list = vec![Argument::Type(ty)];
        list.extend((0..count).map(|index| self.value_argument(ty, Value::Integer(index))));
        self.apply_template(sequence, &list)
    }

    /// `__type_pack_element<N, Types...>`.
    fn pack_element(&mut self, arguments: &[Argument<'a>]) -> Outcome<Meaning<'a>> {
        self.require_concrete(arguments)?;
        let element = match arguments.split_first() {
            Some((Argument::Value(_, Value::Integer(index)), types)) => {
                usize::try_from(*index).ok().and_then(|index| types.get(index))
            }
            _ => None,
        };
        match element {
            Some(&Argument::Type(ty)) => Ok(Meaning::Type(ty)),
            _ => invalid("a pack has no such element"),
        }
    }
}

pub(super) fn is_definition(body: Body<'_>) -> bool {
    match body {
        Body::Class(record) => record.members.is_some(),
        Body::Variable(_, declarator) => declarator.initializer.is_some(),
        _ => true,
    }
}
