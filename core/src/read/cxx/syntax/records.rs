//! Classes, unions and enumerations.

use super::ast::{
    Access, Attribute, Base, Enum, Enumerator, ErrorKind, ExprKind, Flags, Name, Record, RecordKey, TypeKind,
};
use super::names::{Entry, Meaning, ScopeId};
use super::parser::{Context, Mode, Parsed, Parser};
use super::paths::Place;
use super::specifiers::Purpose;
use super::words::Class;

impl<'a> Parser<'_, 'a> {
    pub(super) fn record(&mut self, purpose: Purpose, flags: Flags) -> Parsed<TypeKind<'a>> {
        let start = self.position;
        let key = match self.text() {
            "struct" => RecordKey::Struct,
            "class" => RecordKey::Class,
            _ => RecordKey::Union,
        };
        self.advance();
        let mut attributes = Vec::new();
        let name = self.tag_name(purpose, &mut attributes)?;
        let is_final = matches!(self.text(), "final" | "__final") && matches!(self.peek(1), "{" | ":");
        if is_final {
            self.advance();
        }
        let has_bases = self.text() == ":" && purpose == Purpose::Declaration;
        let mut record = Record {
            key,
            name,
            attributes: &[],
            is_final,
            bases: &[],
            members: None,
            tokens: self.since(start),
        };
        if has_bases || self.text() == "{" {
            let scope = self.declare_tag(name);
            self.scoped(|parser| {
                parser.locals.scope = scope;
                if has_bases {
                    record.bases = parser.bases()?;
                }
                parser.context = Context::Class { name: name.and_then(|name| name.last().identifier()) };
                record.members = Some(parser.within("{", |parser| Ok(parser.declarations()))?);
                Ok(())
            })?;
            self.attributes_after_body(flags, name.is_some(), &mut attributes)?;
        } else if name.is_none() {
            return self.fail(ErrorKind::ExpectedName);
        } else if self.text() == ";" && !flags.is_friend {
            self.declare_tag(name);
        }
        record.attributes = self.slice(&attributes);
        if record.members.is_none() {
            self.note_mention(name, record.attributes);
        }
        record.tokens = self.since(start);
        Ok(TypeKind::Record(self.alloc(record)))
    }

    fn note_mention(&self, name: Option<&'a Name<'a>>, attributes: &'a [Attribute<'a>]) {
        if !attributes.is_empty()
            && let Some(tag) = name.and_then(|name| name.last().identifier())
        {
            self.syntax.mentions.borrow_mut().entry(tag).or_default().push(attributes);
        }
    }

    fn tag_name(
        &mut self,
        purpose: Purpose,
        attributes: &mut Vec<Attribute<'a>>,
    ) -> Parsed<Option<&'a Name<'a>>> {
        self.attributes(attributes)?;
        while purpose == Purpose::Declaration
            && self.class() == Class::Identifier
            && self.is_macro_before_tag()
        {
            attributes.push(self.unknown_macro());
            self.attributes(attributes)?;
        }
        if self.starts_name_at(self.position) { self.name(Place::Declaration).map(Some) } else { Ok(None) }
    }

    /// Gives the scope of its members.
    fn declare_tag(&mut self, name: Option<&'a Name<'a>>) -> ScopeId {
        let meaning = if self.mode.is_template { Meaning::TypeTemplate } else { Meaning::Type };
        let outer = name.and_then(|name| self.scope_of_qualifier(name)).unwrap_or(self.locals.scope);
        match name.and_then(|name| name.last().identifier()) {
            Some(word) if self.context != Context::Block => {
                return self.syntax.names.borrow_mut().open(outer, word, meaning);
            }
            Some(word) => self.declare_local(word, meaning),
            None => {}
        }
        self.syntax.names.borrow_mut().open_nameless(outer)
    }

    /// Only GNU's spelling belongs to the class here; the others belong to what is declared.
    fn attributes_after_body(
        &mut self,
        flags: Flags,
        is_named: bool,
        into: &mut Vec<Attribute<'a>>,
    ) -> Parsed<()> {
        loop {
            let starts_declaration = self.class_at(self.after_attributes(self.position)).starts_type();
            match self.text() {
                "__attribute__" | "__attribute" | "__align__" | "__builtin_align__"
                    if !starts_declaration =>
                {
                    self.attribute(into)?;
                }
                _ if self.is_macro_after_body(flags.is_typedef, is_named) => into.push(self.unknown_macro()),
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn access(&self) -> Option<Access> {
        match self.text() {
            _ if !self.is_cxx() => None,
            "public" => Some(Access::Public),
            "protected" => Some(Access::Protected),
            "private" => Some(Access::Private),
            _ => None,
        }
    }

    fn bases(&mut self) -> Parsed<&'a [Base<'a>]> {
        self.expect(":")?;
        let mut bases = vec![self.base()?];
        while self.eat(",") {
            bases.push(self.base()?);
        }
        Ok(self.slice(&bases))
    }

    fn base(&mut self) -> Parsed<Base<'a>> {
        self.position = self.after_attributes(self.position).min(self.end);
        let mut is_virtual = self.eat("virtual");
        let access = self.access();
        if access.is_some() {
            self.advance();
        }
        is_virtual |= self.eat("virtual");
        let mode = Mode { is_template: false, ..self.mode };
        let ty = self.in_mode(mode, |parser| parser.specifiers(Purpose::TypeId(Place::Declaration)))?.ty;
        Ok(Base { ty, access, is_virtual, is_expansion: self.eat("...") })
    }

    pub(super) fn enumeration(&mut self, purpose: Purpose, flags: Flags) -> Parsed<TypeKind<'a>> {
        let start = self.position;
        self.advance();
        let is_scoped = self.eat_keyword("class") || self.eat("struct");
        let mut attributes = Vec::new();
        let name = self.tag_name(purpose, &mut attributes)?;
        // In `enum E : 3;` the colon starts a width.
        let has_underlying = self.text() == ":"
            && (self.class_at(self.position + 1).is_specifier() || self.starts_name_at(self.position + 1));
        let mut underlying = None;
        if has_underlying {
            self.advance();
            underlying =
                Some(self.nested(|parser| parser.specifiers(Purpose::TypeId(Place::Declaration)))?.ty);
        }
        let mut enumerators = None;
        if matches!(self.text(), "{" | ";") {
            self.declare_tag(name);
        }
        if self.text() == "{" {
            let read = |parser: &mut Self| parser.comma_separated(|parser| parser.enumerator(is_scoped));
            enumerators = Some(self.within("{", read)?);
            self.attributes_after_body(flags, name.is_some(), &mut attributes)?;
        } else if name.is_none() {
            return self.fail(ErrorKind::ExpectedName);
        }
        let attributes = self.slice(&attributes);
        if enumerators.is_none() {
            self.note_mention(name, attributes);
        }
        let tokens = self.since(start);
        Ok(TypeKind::Enum(self.alloc(Enum { name, is_scoped, attributes, underlying, enumerators, tokens })))
    }

    fn enumerator(&mut self, is_scoped: bool) -> Parsed<Enumerator<'a>> {
        let start = self.position;
        let name = &self.tokens[start];
        let read = |parser: &mut Self| {
            parser.expect_identifier()?;
            // No attribute changes an enumerator's value.
            parser.attributes(&mut Vec::new())?;
            if parser.eat("=") { parser.assignment().map(Some) } else { Ok(None) }
        };
        let value = self
            .item_or_error(",", read)?
            .unwrap_or_else(|error| Some(self.expr(start, ExprKind::Error(error))));
        if !is_scoped {
            self.declare(name.text(), Entry { meaning: Meaning::Variable, members: None });
        }
        Ok(Enumerator { name, value, tokens: self.since(start) })
    }
}
