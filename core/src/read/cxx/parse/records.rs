//! Structs, classes and unions: their heads, and when they count as defined.

use super::Parser;
use super::attributes::Attributes;
use super::cursor::looks_like_macro;
use super::names::{Entity, Found, ScopeId};
use super::templates::{Argument, TemplateId};
use super::terms::{Term, TermId};
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;
use crate::model::source::{Base, Field, Record, RecordKind, TypeId, TypeKind, Unknown, UnknownCause};
use crate::read::cxx::expression::Evaluator;
use crate::read::cxx::old_token::Token;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct ClassId(pub usize);

/// A struct, class, union or enum, declared or defined.
#[derive(Default)]
pub(super) struct Class<'a> {
    pub name: String,
    /// What its constructors are called.
    pub plain_name: &'a str,
    pub span: Span,
    pub scope: Option<ScopeId>,
    pub origin: Option<(TemplateId, Vec<Argument>)>,
    /// It is an instance with an argument that is not known.
    pub is_dependent: bool,
    pub is_begun: bool,
    pub definition: Option<TypeId>,
}

impl Class<'_> {
    pub fn is_defined(&self) -> bool {
        self.definition.is_some()
    }
}

impl<'a> Parser<'a> {
    pub(super) fn new_class(&mut self, class: Class<'a>) -> (ClassId, TermId) {
        let id = ClassId(self.classes.len());
        self.classes.push(class);
        (id, self.term(Term::Class(id)))
    }

    /// The class of this name that is declared here and not yet defined, or else a new one.
    pub(super) fn class_to_define(&mut self, name: Option<Token<'a>>, keyword: &str) -> (ClassId, TermId) {
        let Some(name) = name else {
            return self.new_class(Class {
                name: format!("unnamed {keyword}"),
                span: self.span(),
                ..Class::default()
            });
        };
        if let Some(&term) = self.scopes[self.scope.0].tags.get(name.text)
            && let Term::Class(class) = self.terms[term]
            && !self.classes[class.0].is_begun
        {
            self.classes[class.0].span = name.span;
            return (class, term);
        }
        let (class, term) = self.new_class(Class {
            name: name.text.to_owned(),
            plain_name: name.text,
            span: name.span,
            ..Class::default()
        });
        self.scopes[self.scope.0].tags.insert(name.text, term);
        self.declare(name.text, Entity::Type(term));
        (class, term)
    }

    pub(super) fn define_class(&mut self, class: ClassId, kind: TypeKind) -> TypeId {
        let id = self.model.add(self.classes[class.0].name.clone(), kind);
        (self.classes[class.0].definition, self.classes[class.0].is_begun) = (Some(id), true);
        id
    }

    /// Its members' scope, once its definition has at least begun.
    pub(super) fn scope_of(&mut self, class: ClassId) -> Option<ScopeId> {
        self.instantiate(class);
        self.classes[class.0].scope
    }

    pub(super) fn complete_class(&mut self, class: ClassId) -> TypeId {
        self.instantiate(class);
        let Class { ref name, span, is_begun, definition, .. } = self.classes[class.0];
        let name = name.clone();
        definition.or_else(|| self.assumed(&name).map(|assumed| self.complete(assumed))).unwrap_or_else(
            || {
                let cause = if is_begun {
                    UnknownCause::Other(format!("`{name}` contains itself"))
                } else {
                    UnknownCause::Undefined
                };
                self.model.add(name, TypeKind::Unknown(Unknown { cause, span }))
            },
        )
    }

    /// The name after `struct` or `enum`, where nothing is defined.
    pub(super) fn tagged_type(&mut self) -> TermId {
        let (start, name) = (self.at, self.peek(0));
        if matches!(self.peek(1).text, "::" | "<") || !name.is_word() {
            return self.named_type();
        }
        let scopes = self.enclosing().take(if self.peek(1).text == ";" { 1 } else { usize::MAX });
        let tagged = scopes
            .collect::<Vec<_>>()
            .into_iter()
            .find_map(|scope| self.scopes[scope.0].tags.get(name.text).copied());
        if let (None, false, Found::Entity(Entity::Type(term))) =
            (tagged, self.peek(1).text == ";", self.qualified_name())
        {
            return term;
        }
        self.at = start + 1;
        // `struct Node *next;` within a struct declares the name outside it.
        let is_namespace = |scope: &ScopeId| {
            self.classes.iter().rev().take(limits::NESTING).all(|class| class.scope != Some(*scope))
        };
        let home = self
            .enclosing()
            .find(|scope| self.next() == ";" || is_namespace(scope))
            .unwrap_or(ScopeId::GLOBAL);
        let outer = std::mem::replace(&mut self.scope, home);
        let term = tagged.unwrap_or_else(|| self.class_to_define(Some(name), "").1);
        self.scope = outer;
        term
    }

    /// From `struct` to the name, which is left to read.
    pub(super) fn record_head(&mut self) -> (Token<'a>, Attributes) {
        let (keyword, mut attributes) = (self.take(), Attributes::default());
        loop {
            let (word, after) = (
                self.peek(0),
                if self.peek(1).text == "(" { self.after(self.at + 1) } else { self.after(self.at) },
            );
            let is_before_name = self.tokens[after].is_word()
                && matches!(self.tokens[after + 1].text, "{" | ":" | "final")
                && self.tokens[after].text != "final";
            if self.attributes(&mut attributes) {
                continue;
            }
            if !word.is_word()
                || !(is_before_name || (looks_like_macro(word.text) && self.peek(1).text == "("))
            {
                return (keyword, attributes);
            }
            attributes.doubt = Some(format!("the macro `{}` is not defined", word.text));
            self.at = after;
        }
    }

    pub(super) fn record_specifier(&mut self, is_nameless: &mut bool) -> Fallible<TermId> {
        let (keyword, attributes) = self.record_head();
        let start = self.at;
        while self.take_word().is_some() && self.eat("::") {}
        let is_qualified = self.at > start + 1;
        if !matches!(self.next(), "{" | ":" | "final") {
            self.at = start;
            return Ok(self.tagged_type());
        }
        let name = (self.at > start).then(|| self.tokens[self.at - 1]);
        *is_nameless = name.is_none();
        let declared = is_qualified.then(|| self.revisit(start, self.scope, Self::named_type)).flatten();
        let (class, term) = match declared.map(|term| (self.terms[term].clone(), term)) {
            Some((Term::Class(class), term)) if !self.classes[class.0].is_begun => (class, term),
            _ => self.class_to_define(name, keyword.text),
        };
        self.nested(|this| this.record_body(class, keyword, attributes))
            .unwrap_or_else(|| fail(Code::Limit, keyword.span, limits::too_deep("structs")))?;
        if let (Some(id), true) =
            (self.classes[class.0].definition, name.is_some() && self.is_viewable(keyword.span))
        {
            self.model.viewable.push(id);
        }
        Ok(term)
    }

    /// Built-in structs, and those within templates, are not listed on their own.
    pub(super) fn is_viewable(&self, span: Span) -> bool {
        span.file != Span::NOWHERE.file && self.functions.instantiating == 0
    }

    /// From after the name to after the closing brace and its attributes.
    pub(super) fn record_body(
        &mut self,
        class: ClassId,
        keyword: Token<'a>,
        mut attributes: Attributes,
    ) -> Fallible<()> {
        let kind = [("class", RecordKind::Class), ("union", RecordKind::Union)]
            .iter()
            .find(|own| own.0 == keyword.text)
            .map_or(RecordKind::Struct, |own| own.1);
        let mut record =
            Record { kind, span: self.classes[class.0].span, keyword: keyword.span, ..Record::default() };
        let (outer, plain_name) = (self.scope, self.classes[class.0].plain_name);
        let scope = self.new_scope(outer, Some(plain_name));
        (self.classes[class.0].scope, self.classes[class.0].is_begun) = (Some(scope), true);
        self.eat("final");
        if self.eat(":") {
            self.bases(scope, &mut record);
        }
        let (end, pack) = (self.after(self.at), self.peek(0).pack);
        self.expect("{")?;
        self.scope = scope;
        let own = self.term(Term::Class(class));
        self.declare(plain_name, Entity::Type(own));
        self.members(class, &mut record);
        (self.at, self.scope) = (end, outer);
        self.attributes(&mut attributes);
        // `} PACKED;` is a macro that is not defined here, rather than a variable.
        let (word, after) = (self.next(), self.peek(1));
        if looks_like_macro(word)
            && !self.is_specifier_keyword()
            && (after.text == "(" || after.is_word() || word.to_ascii_lowercase().contains("pack"))
            && after.text != "__attribute__"
        {
            attributes.doubt = Some(format!("the macro `{word}` is not defined"));
            self.at = if after.text == "(" { self.after(self.at + 1) } else { self.at + 1 };
        }
        if let Some(doubt) = attributes.doubt {
            let name = self.classes[class.0].name.clone();
            let unknown =
                self.assumed(&name).unwrap_or_else(|| self.not_understood(&name, record.span, doubt));
            let target = self.complete(unknown);
            self.define_class(class, TypeKind::Alias { target, align: None });
            return Ok(());
        }
        (record.align, record.packed, record.pack) =
            (attributes.align, attributes.packed, (pack > 0).then_some(pack.into()));
        (record.empty_bases, record.trivial_abi) = (attributes.empty_bases, attributes.trivial_abi);
        let id = self.define_class(class, TypeKind::Record(Box::new(record)));
        self.stand_in_if_unknown(class, id);
        Ok(())
    }

    /// The user may give the size of a struct that has a member we could not read.
    fn stand_in_if_unknown(&mut self, class: ClassId, id: TypeId) {
        if !self.options.assume.is_empty() {
            self.layouts.catch_up(&self.model);
            let name = self.classes[class.0].name.clone();
            if let Some(assumed) = self.layouts[id].extent.is_none().then(|| self.assumed(&name)).flatten() {
                self.classes[class.0].definition = Some(self.complete(assumed));
            }
        }
    }

    fn bases(&mut self, scope: ScopeId, record: &mut Record) {
        loop {
            let (start, mut is_virtual) = (self.at, false);
            while matches!(self.next(), "public" | "private" | "protected" | "virtual") {
                is_virtual |= self.take().text == "virtual";
            }
            let mut term = self.named_type();
            let (name, span) = (self.terms.name(term).to_owned(), self.span_from(start));
            if is_virtual || !matches!(self.next(), "," | "{") {
                self.skip_until(&[",", "{"]);
                term = self.not_understood(
                    &name,
                    span,
                    if is_virtual { "virtual bases are not modelled" } else { "a base is not understood" },
                );
            }
            let ty = self.complete(term);
            match if let Term::Class(base) = *self.terms.bare(term) {
                self.classes[base.0].scope
            } else {
                None
            } {
                Some(seen) => self.scopes[scope.0].sees.push(seen),
                None => self.scopes[scope.0].is_open = true,
            }
            record.bases.push(Base { ty, span, is_virtual: false });
            if !self.eat(",") {
                return;
            }
        }
    }

    /// A stand-in for something in a struct that could be members.
    pub(super) fn unread_member(&mut self, start: usize, reason: String) -> Field {
        let span = self.span_from(start);
        let term = self.not_understood(&self.spelled_from(start), span, reason);
        self.scopes[self.scope.0].is_open = true;
        Field::new(None, self.complete(term), span)
    }
}
