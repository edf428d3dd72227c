//! What the search for launches asks about host code: the layout of a type, by its text.
//!
//! Each question has steps of its own, and one that fails has no answer rather than an error.

use std::sync::Arc;

use super::Sema;
use super::scopes::{Entity, Env, ScopeKind, Wanted};
use crate::model::assumption::Assumption;
use crate::model::shape::Shape;
use crate::read::cxx::syntax::TypeOrExpr;

impl<'a> Sema<'a> {
    /// Runs `work` as a question of its own.
    fn ask<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.renew_steps();
        self.isolated(work).0
    }

    /// A function's body within these namespaces and classes, from the outermost.
    fn env_within(&mut self, scopes: &[&str]) -> Env {
        let mut env = Env::GLOBAL;
        for name in scopes {
            let name = &*self.arena.alloc_str(name);
            let inside = match self.ask(|sema| sema.look_up(name, env, Wanted::TypeOrNamespace)) {
                Ok(Some(Entity::Namespace(scope))) => Some(scope),
                Ok(Some(Entity::Tag(ty))) => {
                    self.as_class(ty).and_then(|class| self.ask(|sema| sema.class_scope(class).ok()))
                }
                _ => None,
            };
            env.scope = inside.unwrap_or(env.scope);
        }
        self.enter(ScopeKind::Function, env)
    }

    /// With what it takes for granted.
    pub(crate) fn shape_of_text(&mut self, scopes: &[&str], text: &str, pack: Option<u8>) -> Arc<Shape> {
        let env = self.env_within(scopes);
        let tokens = (self.lex)(text).into_iter().map(|token| token.with_pack(pack));
        let tokens = self.arena.alloc_slice_fill_iter(tokens);
        let (TypeOrExpr::Type(written) | TypeOrExpr::Either(written, _)) = self.syntax.type_or_expr(tokens)
        else {
            return Shape::unknown(text);
        };
        self.ask(|sema| {
            let ty = sema.type_or_unknown(written, env);
            let id = sema.lower(sema.unqualified(sema.without_reference(ty)));
            sema.layouts.catch_up(&sema.model);
            let table = &sema.model.doubts;
            let doubts = table.members(table.union(sema.doubts, sema.layouts[id].doubts));
            let assumptions: Vec<Assumption> = doubts.iter().filter_map(|doubt| doubt.assumption()).collect();
            Arc::new(Shape::clone(&sema.layouts[id].shape).with_assumptions(&assumptions))
        })
    }
}
