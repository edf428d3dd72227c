//! Namespaces, and the `using` forms that bring names from one scope into another ([namespace.udir], [namespace.udecl]).

use super::Site;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::directives::Directive;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::Memo;
use crate::read::cxx::sema::scopes::{Entity, ScopeId, ScopeKind, Using, UsingId, Wanted};
use crate::read::cxx::sema::types::Kind;
use crate::read::cxx::syntax::Name;

impl<'a> Sema<'a> {
    pub(super) fn open_namespace(&mut self, name: &'a str, is_inline: bool, site: Site<'a>) -> ScopeId {
        let parent = site.env.scope;
        let directives = self.directives_towards(parent, name);
        let inline_children = directives.iter().map(|directive| directive.target).filter(|&target| {
            matches!(self[target].kind, ScopeKind::Namespace { is_inline: true, .. }) && !name.is_empty()
        });
        let mut bindings =
            std::iter::once(parent).chain(inline_children).flat_map(|scope| self.bindings_of(scope, name));
        let existing = bindings.find_map(|binding| match binding.entity {
            Entity::Namespace(namespace) => Some(namespace),
            _ => None,
        });
        drop(bindings);
        existing.unwrap_or_else(|| {
            let namespace = self.enter(ScopeKind::Namespace { name, is_inline }, site.env).scope;
            let binding = self.bind(parent, name, Entity::Namespace(namespace));
            self[binding].is_built_in = site.is_built_in();
            if is_inline || name.is_empty() {
                self.add_directive(
                    parent,
                    Directive { target: namespace, position: 0, doubts: Default::default() },
                );
            }
            namespace
        })
    }

    /// `using namespace` or `using enum`. A namespace that we lack has nothing that lookup could find.
    pub(super) fn declare_directive(&mut self, name: &'a Name<'a>, site: Site<'a>) {
        let env = self.here(site.env);
        let found = self.find_name(name, env, Wanted::TypeOrNamespace);
        match found.and_then(|entity| self.meaning_of(entity, name.last().arguments, env)) {
            Ok(Meaning::Namespace(target)) if !self.has_directive(env.scope, target) => {
                // A binding of its own puts it between the declarations on either side.
                self.bind(env.scope, "using", Entity::Namespace(target));
                let position = self.bindings.len() as u32;
                let doubts = self.stream.doubts_in(site.tokens.0);
                self.add_directive(env.scope, Directive { target, position, doubts });
            }
            Ok(Meaning::Type(ty)) => {
                if let Kind::Enum(enumeration) = self.kind(ty) {
                    self.bind_enumerators(enumeration, site);
                }
            }
            _ => {}
        }
    }

    pub(super) fn declare_using(&mut self, name: &'a Name<'a>, is_expansion: bool, site: Site<'a>) {
        let Ok(key) = self.key_of(name.last()) else { return };
        let names_constructor =
            name.qualifier().last().is_some_and(|segment| segment.identifier() == Some(key));
        match self.class_of_scope(site.env.scope) {
            Some(class) if names_constructor => self[class].inherited_constructors.push(name),
            _ => self.bind_using(key, name, is_expansion, site),
        }
    }

    pub(super) fn bind_using(
        &mut self,
        key: &'a str,
        name: &'a Name<'a>,
        is_expansion: bool,
        site: Site<'a>,
    ) {
        let env = self.here(site.env);
        let using = UsingId::push(self, Using { name, env, is_expansion, target: Memo::Pending });
        self.bind_at(site, key, Entity::Using(using));
    }
}
