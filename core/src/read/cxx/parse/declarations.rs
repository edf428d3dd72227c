//! Declarations at namespace scope.

use std::rc::Rc;

use super::Parser;
use super::attributes::Attributes;
use super::cursor::looks_like_macro;
use super::names::{Entity, Found};
use super::specifiers::Specifiers;
use super::terms::Term;
use crate::base::diagnostics::{Code, Diagnostic, Fallible};
use crate::read::cxx::expression::Evaluator;
use crate::read::cxx::old_token::Kind;

const STARTERS: [&str; 7] = ["namespace", "template", "using", "typedef", "struct", "class", "enum"];

impl Parser<'_> {
    /// Up to the end, or to the brace that closes a namespace.
    pub(super) fn declarations(&mut self) {
        // A stray brace at the top closes a namespace that a missing macro opened.
        while !self.next().is_empty() && (self.next() != "}" || self.depth == 0) {
            let start = self.at;
            self.declaration();
            self.at = self.at.max(self.after(start));
        }
    }

    /// Always gets past it, understood or not.
    pub(super) fn declaration(&mut self) {
        self.skip_leading_macros();
        let is_inline = self.next() == "inline" && self.peek(1).text == "namespace";
        if is_inline || self.next() == "namespace" {
            return self.namespace(is_inline);
        }
        if self.next() == "extern" && self.peek(1).kind == Kind::Text && self.peek(2).text == "{" {
            self.advance(2);
            return self.block();
        }
        let glance = self.glance();
        let outcome = match self.next() {
            "template" => self.template_declaration(glance),
            "extern" if self.peek(1).text == "template" => Ok(()),
            "using" => self.using(),
            "static_assert" | "_Static_assert" => self.static_assertion(),
            word if glance
                .parameters
                .is_some_and(|open| word != "typedef" && !self.is_macro_in_head(open)) =>
            {
                self.note_function(glance, None);
                Ok(())
            }
            // A struct that lacks its `;` must not take the next kernel with it.
            "struct" | "class" | "union" | "enum" if glance.is_kernel => {
                _ = if self.next() == "enum" {
                    self.enum_specifier()
                } else {
                    self.record_specifier(&mut false)
                };
                let span = self.tokens[self.at - 1].span;
                return self.diagnostics.push(Diagnostic::error(
                    Code::Syntax,
                    span,
                    "expected `;` after this",
                ));
            }
            _ if glance.is_kernel => self.unexpected("a kernel's name and parameters"),
            _ => self.specifiers().and_then(|specifiers| self.named_declarators(&specifiers)),
        };
        if let (Err(error), true) = (outcome, glance.is_kernel) {
            self.diagnostics.push(*error);
        }
        self.at = self.at.max(glance.end);
    }

    /// Skips macros from a missing header that stand before a declaration, such as `NAMESPACE_BEGIN`.
    fn skip_leading_macros(&mut self) {
        while self.peek(0).is_word() && looks_like_macro(self.next()) && !self.is_specifier_keyword() {
            let after = if self.peek(1).text == "(" { self.after(self.at + 1) } else { self.at + 1 };
            let next = self.tokens[after].text;
            let is_followed =
                STARTERS.contains(&next) || (after > self.at + 1 && self.tokens[after].is_word());
            if !is_followed || super::cursor::WITH_OPERAND.contains(&self.next()) {
                return;
            }
            self.at = after;
        }
    }

    fn block(&mut self) {
        let end = self.after(self.at);
        self.take();
        self.nested(Self::declarations);
        self.at = end;
    }

    fn namespace(&mut self, is_inline: bool) {
        self.advance(1 + usize::from(is_inline));
        self.attributes(&mut Attributes::default());
        if let (Some(name), "=") = (Some(self.peek(0)).filter(|name| name.is_word()), self.peek(1).text) {
            self.advance(2);
            if let Found::Entity(entity) = self.qualified_name() {
                self.declare(name.text, entity);
            }
            return;
        }
        let outer = self.scope;
        for _ in 0..crate::base::limits::NESTING {
            let Some(name) = self.take_word() else { break };
            let scope = match self.scopes[self.scope.0].names.get(name.text) {
                Some(Entity::Namespace(scope)) => *scope,
                _ => self.new_scope(self.scope, Some(name.text)),
            };
            self.declare(name.text, Entity::Namespace(scope));
            self.scopes[self.scope.0].sees.extend(is_inline.then_some(scope));
            self.scopes[scope.0].is_namespace = true;
            self.scope = scope;
            if !self.eat("::") {
                break;
            }
        }
        self.skip_until(&["{"]);
        if self.next() == "{" {
            self.block();
        }
        self.scope = outer;
    }

    fn using(&mut self) -> Fallible<()> {
        self.take();
        let (is_directive, start) = (self.eat("namespace"), self.at);
        let mut attributes = Attributes::default();
        if let Some(name) = self.take_word().filter(|_| !is_directive)
            && (self.attributes(&mut attributes) || self.next() == "=")
            && self.eat("=")
        {
            let mut entity = Entity::LazyType(Rc::new(self.lazy()));
            if attributes.align.is_some() {
                let target = self.type_or_unknown();
                entity = Entity::Type(self.alias(name.text, target, attributes.align));
            }
            self.declare(name.text, entity);
            return Ok(());
        }
        self.at = start;
        self.eat("typename");
        match self.qualified_name() {
            Found::Entity(Entity::Namespace(used)) if is_directive => {
                self.scopes[self.scope.0].sees.push(used)
            }
            Found::Entity(entity) => self.declare(self.tokens[self.at - 1].text, entity),
            Found::Nothing(_) => {}
        }
        Ok(())
    }

    /// One that fails although every size in it is known means that we, or the build's macros, are wrong.
    fn static_assertion(&mut self) -> Fallible<()> {
        let start = self.at;
        self.take();
        let is_about_layout = self.tokens[self.at..self.after(self.at)]
            .iter()
            .any(|token| ["sizeof", "alignof", "offsetof"].iter().any(|word| token.text.contains(word)));
        self.expect("(")?;
        if is_about_layout
            && !self.dialect.is_host
            && self.constant(&[",", ")"]).is_some_and(|int| int.value == 0)
        {
            let message =
                format!("by argscope's layout this assertion fails: `{}`", self.spelled_from(start + 2));
            let help = "if the compiler accepts it, a macro or the host differs from your build's, and these offsets are wrong";
            self.diagnostics
                .push(Diagnostic::error(Code::StaticAssert, self.span_from(start), message).with_help(help));
        }
        Ok(())
    }

    /// The declarators of typedefs, constants and variables, up to their `;`.
    pub(super) fn named_declarators(&mut self, specifiers: &Specifiers) -> Fallible<()> {
        while !self.eat(";") {
            let mut declarator = self.declarator(specifiers)?;
            let Some(name) = declarator.name else { return self.unexpected("a name") };
            if specifiers.is_typedef {
                if self.next() == "(" {
                    declarator.ty = self.term(Term::Function);
                } else if !matches!(self.next(), "," | ";") {
                    declarator.attributes.doubt = Some(format!("`{}` is not understood", self.next()));
                }
                let doubt = declarator.attributes.doubt.map(|reason| {
                    self.assumed(name.text)
                        .unwrap_or_else(|| self.not_understood(name.text, name.span, reason))
                });
                let alias =
                    self.alias(name.text, doubt.unwrap_or(declarator.ty), declarator.attributes.align);
                self.declare(name.text, Entity::Type(alias));
                if specifiers.is_nameless_record
                    && Some(declarator.ty) == specifiers.base
                    && self.is_viewable(name.span)
                {
                    self.terms.rename(declarator.ty, name.text);
                    let id = self.complete(alias);
                    self.model.viewable.push(id);
                }
            } else if specifiers.is_constant && matches!(self.next(), "=" | "{") {
                self.declare(name.text, Entity::LazyValue(Rc::new(self.lazy()), declarator.ty));
            }
            self.skip_until(&[","]);
            if !self.eat(",") {
                return self.expect(";");
            }
        }
        Ok(())
    }
}
