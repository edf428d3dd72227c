//! Enters variables and data members, with the anonymous structs and unions that stand for them.

use super::classes::ClassId;
use super::variables::{FieldOf, Variable, VariableId};
use super::{Site, bare_declarator};
use crate::model::source::UnknownCause;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::scopes::Entity;
use crate::read::cxx::sema::types::Ty;
use crate::read::cxx::syntax::{
    DeclarationKind, Declarator, Initializer, Record, Simple, Specifiers, Type, TypeKind,
};

impl<'a> Sema<'a> {
    pub(super) fn declare_variable(
        &mut self,
        name: &'a str,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        site: Site<'a>,
    ) {
        let env = self.here(site.env);
        let variable = Variable::new(name, &simple.specifiers, Some(declarator), site.tokens, env);
        if site.is_out_of_line {
            return self.define_static_member(variable);
        }
        let variable = VariableId::push(self, variable);
        if let (Some(Initializer::Equals(value) | Initializer::Braced(value)), true) =
            (declarator.initializer, self.is_namespace(env.scope))
        {
            self.listing.initializers.push((value, env));
        }
        if self.is_namespace(env.scope) && !site.is_built_in() && self[variable].is_in_device_memory() {
            self.listing.variables.push(variable);
        }
        if let (Some(class), false) = (self.class_of_scope(env.scope), simple.specifiers.flags.is_static) {
            self.add_field(class, variable, site.is_public, simple.declarators.len() == 1);
        }
        if !name.is_empty() {
            self.bind_at(site, name, Entity::Variable(variable));
        }
    }

    pub(super) fn declare_unnamed_variable(
        &mut self,
        ty: &'a Type<'a>,
        initializer: Option<Initializer<'a>>,
        site: Site<'a>,
    ) -> VariableId {
        let specifiers = self.arena.alloc(Specifiers { ty, flags: Default::default(), attributes: &[] });
        let declarator = self.arena.alloc(Declarator { initializer, ..bare_declarator(ty, site.tokens) });
        let env = self.here(site.env);
        VariableId::push(self, Variable::new("", specifiers, Some(declarator), site.tokens, env))
    }

    fn define_static_member(&mut self, definition: Variable<'a>) {
        let mut homes = self.enclosing(definition.env.scope).take(2);
        let declared = homes
            .find_map(|scope| self.bindings_of(scope, definition.name).next())
            .map(|binding| binding.entity);
        drop(homes);
        if let (Some(Entity::Variable(variable)), Some(_)) = (declared, definition.initializer()) {
            self[variable] = definition;
        }
    }

    fn add_field(&mut self, class: ClassId, variable: VariableId, is_public: bool, is_alone: bool) {
        let index = self[class].fields.len() as u32;
        self[variable].field = Some(FieldOf { class, index, is_public, is_alone });
        self[class].fields.push(variable);
    }

    /// Outside a class, its members are variables. They are not followed, but hide others of their names.
    pub(super) fn declare_anonymous_union(&mut self, ty: &'a Type<'a>, site: Site<'a>) {
        let TypeKind::Record(&Record { name: None, members: Some(members), .. }) = ty.kind else { return };
        for member in members {
            let DeclarationKind::Simple(simple) = member.kind else { continue };
            for name in simple.declarators.iter().filter_map(|declarator| declarator.name?.as_identifier()) {
                let cause = UnknownCause::Unsupported("a member of an anonymous union outside a class");
                let unknown = self.new_unknown(name, member.tokens.span(), cause);
                self.bind_at(site, name, Entity::Unknown(unknown));
            }
        }
    }

    /// A member declaration with no declarator.
    pub(super) fn declare_anonymous_member(
        &mut self,
        class: ClassId,
        simple: &'a Simple<'a>,
        tag: Option<Ty>,
        site: Site<'a>,
    ) {
        let is_anonymous =
            matches!(simple.specifiers.ty.kind, TypeKind::Record(record) if record.name.is_none());
        if let (true, Some(inner)) =
            (is_anonymous && !simple.specifiers.flags.is_typedef, tag.and_then(|tag| self.as_class(tag)))
        {
            let env = self.here(site.env);
            let variable =
                VariableId::push(self, Variable::new("", &simple.specifiers, None, site.tokens, env));
            self.add_field(class, variable, site.is_public, false);
            self[inner].anonymous_member = Some(variable);
            self[class].anonymous_members.push(inner);
        } else if let TypeKind::Named(name) = simple.specifiers.ty.kind {
            // A lone name is a macro that is not defined here, or Microsoft's anonymous member.
            let unknown = self.new_unknown(
                &name.tokens.spell(),
                name.tokens.span(),
                UnknownCause::UndefinedName(name.tokens.spell()),
            );
            self.add_unreadable_member(class, unknown);
        } else if let TypeKind::Error(error) = simple.specifiers.ty.kind {
            let unknown = self.syntax_error(error);
            self.add_unreadable_member(class, unknown);
        }
    }
}
