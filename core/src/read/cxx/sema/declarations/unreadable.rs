//! What an undefined macro or a syntax error among declarations may have done to those around it.

use super::{Site, declared_name};
use crate::model::source::Doubt;
use crate::read::cxx::conventions::{self, PackingEffect};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::UnknownId;
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::syntax::{Declaration, DeclarationKind, Error, ErrorKind, Simple, Tokens};

impl<'a> Sema<'a> {
    /// `is_alone` is for one that is no specifier of a function or a variable.
    pub(super) fn note_macro(&mut self, invocation: Tokens<'a>, is_alone: bool) {
        let Some(name) = invocation.0.first() else { return };
        let before = &mut self.macros_before;
        if let Some(effect) = conventions::packing_of_macro(name.text()) {
            before.packing = (effect == PackingEffect::Sets).then_some(name.text());
        }
        // One with a block, as `TEST(a, b) {..}`, is a function.
        if !is_alone || invocation.0.last().is_some_and(|last| last.is("}")) {
            return;
        }
        let words: Vec<&str> =
            invocation.0.iter().take(conventions::MAX_SETTING_TOKENS).map(|token| token.text()).collect();
        match conventions::lasting_effect(&words) {
            Some(PackingEffect::Sets) => before.opening = Some(name),
            Some(PackingEffect::Restores) => before.opening = None,
            None => {}
        }
        before.adjacent = Some(name);
    }

    /// Undefined macros with arguments that follow a class template are the usual way to specialize it.
    pub(super) fn doubt_specializations(
        &mut self,
        template: &'a Declaration<'a>,
        invocation: Tokens<'a>,
        env: Env,
    ) {
        let DeclarationKind::Template { declaration, .. } = template.kind else { return };
        let DeclarationKind::Simple(Simple { declarators: [], .. }) = declaration.kind else { return };
        let [name, _, _, _, ..] = invocation.0 else { return };
        let Some(changed) = declared_name(declaration).and_then(|name| name.last().identifier()) else {
            return;
        };
        if let Ok(Some(Entity::Template(template))) =
            self.isolated(|sema| sema.look_up(changed, env, Wanted::Any)).0
        {
            let doubt = Doubt::UnseenMacro {
                name: name.text().to_owned(),
                span: name.span,
                changed: Some(changed.to_owned()),
            };
            let doubts = self.stream.doubts.single(doubt);
            self[template].doubts = self.stream.doubts.union(self[template].doubts, doubts);
        }
    }

    /// What could not be parsed may still hide a name, specialise a template or be a data member.
    pub(super) fn declare_unreadable(&mut self, error: &'a Error<'a>, site: Site<'a>) {
        let unknown = self.syntax_error(error);
        if let Some(class) = self.class_of_scope(site.env.scope) {
            self.add_unreadable_member(class, unknown);
        } else if self.is_namespace(site.env.scope) {
            self.listing.unreadable.push(error);
        }
        match error.kind {
            ErrorKind::UnknownMacro => self.note_macro(error.tokens, self.is_namespace(site.env.scope)),
            _ => self.poison_names(error.tokens, unknown, site),
        }
    }

    fn poison_names(&mut self, tokens: Tokens<'a>, unknown: UnknownId, site: Site<'a>) {
        let head = tokens.0.split(|token| token.is("{") || token.is("(")).next().unwrap_or_default();
        for window in head.windows(3) {
            let [keyword, name, next] = window else { continue };
            let introduces = match keyword.text() {
                "struct" | "class" | "union" => next.is("<") || next.is(":"),
                "using" => next.is("="),
                _ => false,
            };
            if !introduces || !name.is_word() {
                continue;
            }
            match self.look_up(name.text(), site.env, Wanted::Any) {
                Ok(Some(Entity::Template(template))) if next.is("<") => {
                    self[template].unreadable = Some(unknown)
                }
                _ => self.bind_at(site, name.text(), Entity::Unknown(unknown)),
            }
        }
        match tokens.0 {
            [first, .., name, last] if first.is("typedef") && name.is_word() && last.is(";") => {
                self.bind_at(site, name.text(), Entity::Unknown(unknown));
            }
            [first, name, brace, ..]
                if matches!(first.text(), "struct" | "class" | "union" | "enum") && brace.is("{") =>
            {
                self.bind_at(site, name.text(), Entity::Unknown(unknown));
            }
            _ => {}
        }
    }
}
