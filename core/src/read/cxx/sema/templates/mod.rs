//! Class, alias and variable templates and concepts: their declarations, and naming an instance.
//!
//! Nothing is copied to instantiate a template. Its text is read in a scope that binds its parameters.

mod arguments;
mod constraints;
pub(super) mod deduce;
mod guides;
mod instances;
mod ordering;
pub(super) mod packs;
mod specializations;

use rustc_hash::FxHashMap;

use super::Sema;
use super::declarations::Site;
use super::declarations::attributes::layout_attribute;
use super::declarations::classes::{MacrosBefore, Origin};
use super::declarations::functions::FunctionId;
use super::declarations::variables::{Variable, VariableId};
use super::expressions::values::Value;
use super::names::Meaning;
use super::outcome::{Context, Failure, Outcome, UnknownId, invalid};
use super::scopes::{Entity, Env, ScopeId, ScopeKind, Wanted};
use super::types::{Argument, Kind, Ty};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::source::Doubts;
use crate::read::cxx::syntax::{
    Attribute, Declaration, DeclarationKind, Declarator, Expr, Name, Record, Simple, TemplateHeader, Tokens,
    Type,
};
use packs::flatten;
use specializations::{OutOfLineMember, Specialization};

table!(TemplateId, templates, Template<'a>);

pub(crate) struct Template<'a> {
    pub(super) name: &'a str,
    pub(super) span: Span,
    pub(super) home: ScopeId,
    /// Its definition, or else its first declaration.
    pub(super) primary: Declared<'a>,
    /// Every declaration's header, since each may add defaults.
    pub(super) headers: Vec<(&'a TemplateHeader<'a>, Env)>,
    /// The declarations of a class template that define nothing, and have attributes.
    pub(super) attributed: Vec<Declared<'a>>,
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
pub(crate) struct Declared<'a> {
    pub header: &'a TemplateHeader<'a>,
    pub body: Body<'a>,
    pub env: Env,
    pub tokens: Tokens<'a>,
    pub macros_before: MacrosBefore<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Body<'a> {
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
pub(crate) type Applications<'a> = FxHashMap<&'a [Argument<'a>], (Outcome<Meaning<'a>>, Doubts)>;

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
            attributed: Vec::new(),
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
            macros_before: self.macros_before(site),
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
        let earlier =
            earlier.filter(|&earlier| !is_definition(body) || !is_definition(self[earlier].primary.body));
        match earlier {
            Some(template) => {
                let declared = self.declared(body, site);
                let first = self[template].primary;
                if is_definition(body) && has_only_attributes(first.body) {
                    self[template].attributed.push(first);
                } else if has_only_attributes(body) && !is_definition(first.body) {
                    self[template].attributed.push(declared);
                }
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
                    // clang drops it, and GCC keeps it.
                    Kind::Alias { align: Some(_), .. } => {
                        return self.unsupported("an alignment on an alias template");
                    }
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

/// Whether it declares a class without defining it, and says something of its layout.
fn has_only_attributes(body: Body<'_>) -> bool {
    matches!(body, Body::Class(record) if record.members.is_none() && layout_attribute(record.attributes).is_some())
}

pub(super) fn is_definition(body: Body<'_>) -> bool {
    match body {
        Body::Class(record) => record.members.is_some(),
        Body::Variable(_, declarator) => declarator.initializer.is_some(),
        _ => true,
    }
}
