//! Template declarations, their arguments, and instances.

use rustc_hash::FxHashMap;

use super::Parser;
use super::cursor::Glance;
use super::names::{Entity, Found, ScopeId};
use super::records::{Class, ClassId};
use super::terms::{Term, TermId};
use crate::base::diagnostics::{Fallible, Span, excerpt};
use crate::model::source::{TypeKind, Unknown, UnknownCause};
use crate::read::cxx::expression::{Evaluator, Int};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct TemplateId(pub usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Type(TermId),
    /// With its spelling, for when it is not known.
    Value(Option<i128>, String),
    Template(TemplateId),
}

#[derive(Clone)]
pub(super) struct Parameter<'a> {
    pub name: &'a str,
    pub span: Span,
    pub is_type: bool,
    pub is_pack: bool,
    /// Where its default starts.
    pub default: Option<usize>,
}

/// Tokens to read again with `parameters` bound.
#[derive(Clone)]
pub(super) struct Pattern<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub scope: ScopeId,
    pub at: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Yields {
    Class,
    Alias,
    Value,
}

pub(super) struct Template<'a> {
    pub name: &'a str,
    pub yields: Yields,
    pub primary: Pattern<'a>,
    pub is_defined: bool,
    /// Each with where its arguments start.
    pub specializations: Vec<(Pattern<'a>, usize)>,
    instances: FxHashMap<Vec<Argument>, Entity<'a>>,
}

impl<'a> Parser<'a> {
    pub(super) fn template_declaration(&mut self, glance: Glance) -> Fallible<()> {
        self.take();
        if self.next() != "<" {
            self.note_instance(glance);
            return Ok(());
        }
        let parameters = self.template_parameters()?;
        if self.next() == "requires" {
            self.skip_until(&["struct", "class", "__global__", "__device__"]);
        }
        let pattern = Pattern { parameters, scope: self.scope, at: self.at };
        match self.next() {
            "template" | "friend" => {}
            "struct" | "class" | "union" if !glance.is_kernel && !glance.is_device => {
                self.class_template(pattern)
            }
            "using" => {
                let name = self.peek(1).text;
                self.skip_until(&["="]);
                self.take();
                self.declare_template(name, Yields::Alias, Pattern { at: self.at, ..pattern }, true);
            }
            _ if glance.parameters.is_some() => self.note_function_template(glance, pattern),
            _ => {
                self.skip_until(&["="]);
                match self.tokens[self.at - 1] {
                    name if name.is_word() => self.declare_template(
                        name.text,
                        Yields::Value,
                        Pattern { at: self.at, ..pattern },
                        true,
                    ),
                    // A specialised variable template is not modelled, so its name stops having a value.
                    _ => self.tokens[pattern.at..self.at]
                        .windows(2)
                        .find(|pair| pair[1].text == "<")
                        .map(|pair| pair[0].text)
                        .into_iter()
                        .for_each(|name| _ = self.scopes[self.scope.0].names.remove(name)),
                }
            }
        }
        Ok(())
    }

    fn template_parameters(&mut self) -> Fallible<Vec<Parameter<'a>>> {
        let mut parameters = Vec::new();
        self.expect("<")?;
        while !self.eat(">") {
            let (start, first) = (self.at, self.next());
            self.skip_until(&[",", ">", "="]);
            let words = &self.tokens[start..self.at];
            let Some(last) = words.last().copied() else { return self.unexpected("a template parameter") };
            let is_qualified = words.iter().any(|token| token.text == "::");
            let is_type = matches!(first, "typename" | "class" | "template") && !is_qualified;
            let is_pack = words.iter().any(|token| token.text == "...");
            let name = if words.len() > 1 { last.text } else { "" };
            let default = self.eat("=").then_some(self.at);
            self.skip_until(&[",", ">"]);
            parameters.push(Parameter { name, span: last.span, is_type, is_pack, default });
            if self.next() != ">" {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }

    fn class_template(&mut self, pattern: Pattern<'a>) {
        self.record_head();
        let Some(mut name) = self.take_word() else { return };
        let start = self.at - 1;
        while self.next() == "::" && self.peek(1).is_word() {
            self.take();
            name = self.take();
        }
        if self.next() != "<" {
            return self.declare_template(name.text, Yields::Class, pattern, self.next() != ";");
        }
        // Look the name up without its arguments.
        let arguments = self.at;
        let bare = self.append(self.tokens[start..arguments].to_vec());
        self.skip_arguments();
        if let (Some(Found::Entity(Entity::Template(id))), true) =
            (self.revisit(bare, self.scope, Self::qualified_name), matches!(self.next(), "{" | ":" | "final"))
        {
            self.templates[id.0].specializations.push((pattern, arguments));
        }
    }

    fn declare_template(
        &mut self,
        name: &'a str,
        yields: Yields,
        mut primary: Pattern<'a>,
        is_defined: bool,
    ) {
        if let Some(&Entity::Template(id)) = self.scopes[self.scope.0].names.get(name) {
            let old = &mut self.templates[id.0];
            for (new, old) in primary.parameters.iter_mut().zip(&old.primary.parameters) {
                new.default = new.default.or(old.default);
            }
            if is_defined {
                (old.primary, old.is_defined) = (primary, true);
            }
            return;
        }
        self.templates.push(Template {
            name,
            yields,
            primary,
            is_defined,
            specializations: Vec::new(),
            instances: FxHashMap::default(),
        });
        self.declare(name, Entity::Template(TemplateId(self.templates.len() - 1)));
    }

    pub(super) fn template_of(&self, term: TermId) -> Option<TemplateId> {
        let Term::Class(class) = self.terms[term] else { return None };
        self.classes[class.0].origin.as_ref().map(|origin| origin.0)
    }

    pub(super) fn is_open_argument(&self, argument: &Argument) -> bool {
        match argument {
            Argument::Type(term) => self.terms.is_dependent(*term),
            Argument::Value(value, _) => value.is_none(),
            Argument::Template(_) => false,
        }
    }

    /// Reads `<...>`, and adds the defaults. None if it is not a valid list for these parameters.
    pub(super) fn arguments(&mut self, pattern: &Pattern<'a>) -> Option<Vec<Argument>> {
        let (parameters, mut arguments) = (&pattern.parameters, Vec::new());
        self.require("<").ok()?;
        while !self.eat(">") {
            let parameter =
                parameters.get(arguments.len()).or(parameters.last().filter(|last| last.is_pack))?;
            if self.peek(1).text == "..."
                && let Some(Entity::Pack(pack)) = self.look_up(self.next())
            {
                self.budget = self.budget.saturating_sub(pack.len());
                arguments.extend(pack);
                self.advance(2);
            } else {
                arguments.push(self.nested(|this| this.argument(parameter.is_type))?);
            }
            (self.eat(",") || self.next() == ">").then_some(())?;
        }
        for parameter in parameters.iter().skip(arguments.len()).filter(|parameter| !parameter.is_pack) {
            let scope = self.bind(pattern, &arguments);
            arguments.push(self.revisit(parameter.default?, scope, |this| this.argument(parameter.is_type))?);
        }
        Some(arguments)
    }

    fn argument(&mut self, is_type: bool) -> Argument {
        let start = self.at;
        if is_type {
            if matches!(self.peek(1).text, "," | ">")
                && !self.is_type_keyword()
                && let Some(Entity::Template(template)) = self.look_up(self.next())
            {
                self.take();
                return Argument::Template(template);
            }
            let term = self.type_or_unknown();
            return Argument::Type(self.terms.canonical(term));
        }
        // While a specialisation is matched, its value parameters stand for placeholders too.
        if matches!(self.peek(1).text, "," | ">")
            && self.peek(0).is_word()
            && let Some(Entity::Type(term)) = self.look_up(self.next())
        {
            self.take();
            return Argument::Type(term);
        }
        let value = self.constant(&[",", ">"]).map(|int| int.value);
        Argument::Value(value, if value.is_some() { String::new() } else { self.spelled_from(start) })
    }

    /// A scope in which each parameter names its argument.
    pub(super) fn bind(&mut self, pattern: &Pattern<'a>, arguments: &[Argument]) -> ScopeId {
        let scope = self.new_scope(pattern.scope, None);
        for (index, parameter) in pattern.parameters.iter().enumerate() {
            let entity = match arguments.get(index) {
                _ if parameter.is_pack => Entity::Pack(arguments.get(index..).unwrap_or_default().to_vec()),
                Some(argument) => argument.entity(),
                None => continue,
            };
            self.scopes[scope.0].names.insert(parameter.name, entity);
        }
        scope
    }

    pub(super) fn spell_instance(&self, name: &str, arguments: &[Argument]) -> String {
        let spell = |argument: &Argument| match argument {
            Argument::Type(term) => self.terms.name(*term).to_owned(),
            Argument::Value(value, text) => value.map_or_else(|| text.clone(), |value| value.to_string()),
            Argument::Template(template) => self.templates[template.0].name.to_owned(),
        };
        excerpt(&format!("{name}<{}>", arguments.iter().take(40).map(spell).collect::<Vec<_>>().join(", ")))
    }

    /// Reads the arguments that follow a template's name. A class is only named here, not yet instantiated.
    pub(super) fn apply_template(&mut self, id: TemplateId, span: Span) -> Entity<'a> {
        let Template { name, yields, ref primary, .. } = self.templates[id.0];
        let (start, primary) = (self.at, primary.clone());
        let Some(arguments) = self.arguments(&primary) else {
            self.at = start;
            self.skip_arguments();
            return Entity::Type(self.not_understood(
                name,
                span,
                format!("the arguments of `{name}` are not understood"),
            ));
        };
        if let Some(known) = self.templates[id.0].instances.get(&arguments) {
            return known.clone();
        }
        let spelled = self.spell_instance(name, &arguments);
        let scope = (yields != Yields::Class).then(|| self.bind(&primary, &arguments));
        let entity = match scope {
            Some(scope) if yields == Yields::Value => {
                Entity::Value(self.revisit(primary.at, scope, Self::initializer).flatten())
            }
            Some(scope) => {
                let target = self.revisit(primary.at, scope, Self::type_or_unknown);
                let target = target
                    .unwrap_or_else(|| self.not_understood(name, span, "instantiating it passes a limit"));
                Entity::Type(self.alias(&spelled, target, None))
            }
            None => {
                let is_dependent = arguments.iter().any(|argument| self.is_open_argument(argument));
                let origin = Some((id, arguments.clone()));
                Entity::Type(
                    self.new_class(Class {
                        name: spelled,
                        plain_name: name,
                        span,
                        origin,
                        is_dependent,
                        ..Class::default()
                    })
                    .1,
                )
            }
        };
        self.templates[id.0].instances.insert(arguments, entity.clone());
        entity
    }

    /// Defines an instance of a class template, unless that has begun or the template is only declared.
    pub(super) fn instantiate(&mut self, class: ClassId) {
        let Some((id, arguments)) =
            self.classes[class.0].origin.clone().filter(|_| !self.classes[class.0].is_begun)
        else {
            return;
        };
        self.classes[class.0].is_begun = true;
        let failure = match self.choose_pattern(id, &arguments) {
            Ok(None) => return self.classes[class.0].is_begun = false,
            Ok(Some((at, scope))) => {
                self.functions.instantiating += 1;
                let read = self.revisit(at, scope, |this| {
                    let (keyword, attributes) = this.record_head();
                    this.skip_until(&["{", ":", "final"]);
                    this.record_body(class, keyword, attributes)
                });
                self.functions.instantiating -= 1;
                match read {
                    Some(Ok(())) => return,
                    Some(Err(_)) => "its template is not understood".to_owned(),
                    None => "instantiating it passes a limit".to_owned(),
                }
            }
            Err(reason) => reason,
        };
        let (name, span) = (self.classes[class.0].name.clone(), self.classes[class.0].span);
        let kind = match self.assumed(&name) {
            Some(assumed) => TypeKind::Alias { target: self.complete(assumed), align: None },
            None => TypeKind::Unknown(Unknown { cause: UnknownCause::Other(failure), span }),
        };
        self.define_class(class, kind);
    }
}

impl Argument {
    pub fn entity<'a>(&self) -> Entity<'a> {
        match self {
            Self::Type(term) => Entity::Type(*term),
            Self::Value(value, _) => Entity::Value(value.map(Int::fitted)),
            Self::Template(template) => Entity::Template(*template),
        }
    }
}
