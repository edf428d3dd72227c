//! Declarations that are written outside their scope, with a qualified name.
//!
//! Their qualifier is the one thing that is resolved while declarations are entered.

use super::{Site, declared_name};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::names::Qualifier;
use crate::read::cxx::sema::outcome::{Failure, Outcome};
use crate::read::cxx::sema::scopes::{Env, ScopeId};
use crate::read::cxx::syntax::{Declaration, DeclarationKind, Name, Simple, TypeKind};

impl<'a> Sema<'a> {
    /// `struct A::B {..}`, `void n::f() {..}` or `template <class T> int A<T>::f() {..}`.
    pub(super) fn declare_out_of_line(&mut self, declaration: &'a Declaration<'a>, site: Site<'a>) {
        let Some(name) = declared_name(declaration) else { return };
        let env = self.here(site.env);
        let class_arguments = name.qualifier().iter().filter(|segment| segment.arguments.is_some()).count();
        let mut member = declaration;
        for _ in 0..class_arguments {
            let DeclarationKind::Template { header, declaration: inner } = member.kind else { break };
            if !header.parameters.is_empty() {
                return self.add_out_of_line_member(header, inner, name, env);
            }
            member = inner;
        }
        let scope = match self.isolated(|sema| sema.scope_of_qualifier(name, env)).0 {
            Ok(scope) => scope,
            Err(_) => return self.declare_in_unknown_scope(member, site),
        };
        let is_namespace = self.is_namespace(scope);
        let is_specialization = class_arguments > 0 && !std::ptr::eq(member, declaration);
        let env = Env { scope, ..if is_namespace { site.env } else { env } };
        self.declare_member_elsewhere(member, Site { env, ..site }, is_specialization);
    }

    /// Declares in `site`'s scope what was written outside it.
    pub(crate) fn declare_member_elsewhere(
        &mut self,
        member: &'a Declaration<'a>,
        site: Site<'a>,
        replaces_definition: bool,
    ) {
        let site = Site { is_out_of_line: true, ..site };
        if let (true, Some(name)) = (replaces_definition, declared_name(member)) {
            self.forget_definition(site.env.scope, name);
        }
        self.declare(member, site);
    }

    fn scope_of_qualifier(&mut self, name: &'a Name<'a>, env: Env) -> Outcome<ScopeId> {
        match self.resolve_qualifier(name, env)? {
            Qualifier::Namespace(namespace) => Ok(namespace),
            Qualifier::Type(ty) if let Some(class) = self.as_class(ty) => self.class_scope(class),
            _ => Err(Failure::Substitution("what stands before `::` is no class or namespace")),
        }
    }

    /// A function of a class or a namespace that we lack is still a kernel, or may still launch one.
    fn declare_in_unknown_scope(&mut self, member: &'a Declaration<'a>, site: Site<'a>) {
        let mut inner = member;
        while let DeclarationKind::Template { declaration, .. } = inner.kind {
            inner = declaration;
        }
        if let DeclarationKind::Simple(Simple { declarators: [declarator], .. }) = inner.kind
            && matches!(declarator.ty.kind, TypeKind::Function(_))
        {
            self.declare(member, Site { is_out_of_line: true, ..site });
        }
    }
}
