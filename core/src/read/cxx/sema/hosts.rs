//! What the launch reader asks about host code: the scopes of a body, and the types and values in it.
//!
//! A body is entered by where it is written, not through an instance, so a template's parameters are unknown
//! types. Each question has steps of its own, and one that fails has no answer rather than an error.

use std::sync::Arc;

use super::Sema;
use super::names::Meaning;
use super::scopes::{Entity, Env, ScopeKind, Wanted};
use super::templates::TemplateId;
use super::types::{Kind, Ty};
use super::values::Value;
use crate::model::assumption::Assumption;
use crate::model::shape::Shape;
use crate::read::cxx::syntax::{
    Body, Declaration, Expr, MemberInitializer, Parameter, TemplateHeader, Tokens, Type, TypeOrExpr,
};

impl<'a> Sema<'a> {
    /// Those of the text, without the prelude's.
    pub(crate) fn declarations(&self) -> &'a [Declaration<'a>] {
        self.listing.declarations
    }

    pub(crate) fn member_initializers(&self, body: &Body<'a>) -> &'a [MemberInitializer<'a>] {
        self.syntax.member_initializers(body).unwrap_or_default()
    }

    /// Runs `work` as a question of its own.
    fn ask<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.renew_steps();
        self.isolated(work).0
    }

    /// The point within these namespaces and classes, from the outermost, and these templates.
    pub(crate) fn env_within(&mut self, scopes: &[&'a str], headers: &[&'a TemplateHeader<'a>]) -> Env {
        let mut env = Env::GLOBAL;
        let mut this = None;
        for name in scopes {
            let entity = self.ask(|sema| sema.look_up(name, env, Wanted::TypeOrNamespace));
            let class = match entity {
                Ok(Some(Entity::Namespace(scope))) => {
                    env.scope = scope;
                    continue;
                }
                Ok(Some(Entity::Tag(ty))) => Some(ty),
                Ok(Some(Entity::Template(template))) => {
                    self.ask(|sema| sema.open_instance(template, headers, env))
                }
                _ => None,
            };
            let inside = class
                .and_then(|ty| self.as_class(ty))
                .and_then(|class| self.ask(|sema| sema.class_scope(class).ok()));
            env.scope = inside.unwrap_or(env.scope);
            this = class;
        }
        env = self.env_of_templates(headers, env);
        env = self.enter(ScopeKind::Function, env);
        if let Some(class) = this {
            self.bind_this(env, class, Value::Runtime);
        }
        env
    }

    /// A class template with unknown arguments.
    fn open_instance(
        &mut self,
        template: TemplateId,
        headers: &[&'a TemplateHeader<'a>],
        env: Env,
    ) -> Option<Ty> {
        let arguments = self.open_parameters(headers.first()?.parameters, env);
        match self.apply_template(template, &arguments).ok()? {
            Meaning::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub(crate) fn env_of_templates(&mut self, headers: &[&'a TemplateHeader<'a>], mut env: Env) -> Env {
        for header in headers {
            let arguments = self.ask(|sema| sema.open_parameters(header.parameters, env));
            env = self.bind_parameters(header.parameters, &arguments, env);
        }
        env
    }

    pub(crate) fn env_of_parameters(&mut self, parameters: &'a [Parameter<'a>], outer: Env) -> Env {
        let env = self.enter(ScopeKind::Function, outer);
        for parameter in parameters {
            self.renew_steps();
            let (written, doubts) = self.isolated(|sema| sema.type_or_unknown(parameter.ty, env));
            let ty = self.adjusted(written);
            if let Some(binding) = self.bind_parameter(env, parameter, &[self.local(ty, Value::Runtime)]) {
                self[binding].doubts = doubts;
            }
        }
        env
    }

    pub(crate) fn declare_in_body(&mut self, declaration: &'a Declaration<'a>, env: Env) {
        self.ask(|sema| sema.declare_local(declaration, env));
    }

    /// With what it takes for granted. The conditions around `written` decide whether the launch exists, and not
    /// what it sends.
    fn shape(&mut self, ty: Ty, written: Tokens<'a>) -> Arc<Shape> {
        let id = self.lower(self.unqualified(self.without_reference(ty)));
        self.layouts.catch_up(&self.model);
        let table = &self.model.doubts;
        let around = table.members(self.stream.doubts_in(written.0));
        let mut doubts = table.members(table.union(self.doubts, self.layouts[id].doubts));
        doubts.retain(|doubt| !around.contains(doubt));
        let assumptions: Vec<Assumption> = doubts.iter().filter_map(|doubt| doubt.assumption()).collect();
        let shape = &self.layouts[id].shape;
        if assumptions.is_empty() {
            return shape.clone();
        }
        Arc::new(Shape::clone(shape).with_assumptions(&assumptions))
    }

    /// Without a reference. An unknown type has a name and no extent.
    pub(crate) fn shape_of_type(&mut self, written: &'a Type<'a>, env: Env) -> Arc<Shape> {
        self.ask(|sema| {
            let ty = sema.type_or_unknown(written, env);
            sema.shape(ty, written.tokens)
        })
    }

    pub(crate) fn shape_of_expr(&mut self, value: &'a Expr<'a>, env: Env) -> Arc<Shape> {
        self.ask(|sema| {
            let ty = sema.type_of(value, env);
            sema.shape(ty, value.tokens)
        })
    }

    fn pointee(&self, ty: Ty) -> Option<Ty> {
        match self.desugared(ty) {
            Kind::Pointer(pointee) | Kind::Array(pointee, _) => Some(pointee),
            _ => None,
        }
    }

    /// Of what a pointer points at, or of an array's element.
    pub(crate) fn shape_of_pointee(&mut self, pointer: &'a Expr<'a>, env: Env) -> Option<Arc<Shape>> {
        self.ask(|sema| {
            let ty = sema.type_of(pointer, env);
            let pointee = sema.pointee(ty)?;
            Some(sema.shape(pointee, pointer.tokens))
        })
    }

    /// The plain name of the class of an object, or of what a pointer points at.
    pub(crate) fn class_name_of(&mut self, value: &'a Expr<'a>, env: Env) -> Option<&'a str> {
        let ty = self.ask(|sema| sema.type_of(value, env));
        let class = self.as_class(self.pointee(ty).unwrap_or(ty))?;
        Some(self[class].name).filter(|name| !name.is_empty())
    }

    pub(crate) fn integer_in_body(&mut self, value: &'a Expr<'a>, env: Env) -> Option<i128> {
        self.ask(|sema| sema.constant_of(value, env))
    }

    /// As it could be written anywhere in the file. `None` if any of it is unknown.
    pub(crate) fn spell_template_argument(&mut self, written: TypeOrExpr<'a>, env: Env) -> Option<String> {
        let argument = self.ask(|sema| sema.template_argument(written, env)).ok()?;
        let list =
            self.contents_of(&[argument]).unknown.is_none().then(|| self.arguments_name(&[argument]))?;
        Some(list.strip_prefix('<')?.strip_suffix('>')?.to_owned())
    }
}
