//! The items of `impl`s and traits: `Tile::N`, `T::Scalar`, `<u8 as Lanes>::COUNT`, and methods.
//!
//! An `impl` applies if its type matches; its bounds are not checked. So an item is taken only where exactly one
//! `impl` offers it, and in a program that compiles, that is the one.

use rustc_hash::FxHashMap;
use syn::PathSegment;

use super::{Context, Omitted, Resolver, parameter_names, where_bounds};
use crate::read::rust::names::{Namespace, Prefix};
use crate::read::rust::program::{Definition, Function, Member, OwnerId};
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Type, TypeId};

/// The type that each `impl` is for, with a variable for each of its parameters.
pub(super) type Patterns = FxHashMap<OwnerId, TypeId>;

/// An associated item, with `Self` and its `impl`'s parameters bound.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub definition: Definition,
    pub context: Context,
}

impl Resolver<'_> {
    /// The `Trait` of `<T as Trait>::Item`, if it is in sight.
    pub fn qualifying_trait(
        &mut self,
        qualifier: &syn::QSelf,
        path: &syn::Path,
        context: &Context,
    ) -> Option<OwnerId> {
        match self
            .names
            .resolve_first(context.scope, path, qualifier.position, Namespace::Type)
            .ok()?
            .definition
        {
            Definition::Trait(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn associated_type(
        &mut self,
        ty: TypeId,
        of_trait: Option<OwnerId>,
        segment: &PathSegment,
        context: &Context,
    ) -> Option<TypeId> {
        let mut found = self.trait_item(ty, of_trait, &name_of(&segment.ident), Namespace::Type)?;
        let Definition::Alias(id) = found.definition else { return None };
        let alias = &self.program[id];
        let arguments =
            self.arguments(&alias.generics, alias.scope, segment, Omitted::Defaults, context).ok()?;
        found.context.generics.extend(parameter_names(&alias.generics).zip(arguments));
        Some(self.lower(alias.ty.as_ref()?, &found.context))
    }

    /// The constant or function `ty::name`. An inherent one hides any trait's.
    pub fn associated_value(&mut self, ty: TypeId, name: &str) -> Option<Candidate> {
        let mut inherent = self.candidates(ty, name, Namespace::Value, |resolver, owner| {
            resolver.program[owner].implemented.is_none()
        });
        match inherent.len() {
            0 => self.trait_item(ty, None, name, Namespace::Value),
            1 => inherent.pop(),
            _ => None,
        }
    }

    /// The item `name` of a trait that `ty` implements: from the `impl`, or else the trait's default.
    pub fn trait_item(
        &mut self,
        ty: TypeId,
        of_trait: Option<OwnerId>,
        name: &str,
        namespace: Namespace,
    ) -> Option<Candidate> {
        let program = self.program;
        let mut stated = self.candidates(ty, name, namespace, |resolver, owner| {
            program[owner].implemented.is_some()
                && (of_trait.is_none() || resolver.implemented_trait(owner) == of_trait)
        });
        let declarations: Vec<Member> = self
            .members_named(name, namespace)
            .filter(|member| {
                program[member.owner].self_type.is_none() && of_trait.is_none_or(|id| id == member.owner)
            })
            .collect();
        // Two traits with an item of this name may both apply, one of them by its default.
        let mut defaults = Vec::new();
        if stated.is_empty() || declarations.len() > 1 {
            for declaration in declarations {
                if self.takes_default(ty, declaration.owner, name) {
                    let mut context = Context::new(program[declaration.owner].scope);
                    for parameter in parameter_names(&program[declaration.owner].generics) {
                        context.generics.push((parameter, self.inferred()));
                    }
                    context.generics.push(("Self".to_owned(), ty));
                    defaults.push(Candidate { definition: declaration.definition, context });
                }
            }
        }
        stated.append(&mut defaults);
        if stated.len() == 1 { stated.pop() } else { None }
    }

    /// Whether `ty` has an `impl` of the trait that leaves `name` out. Of a generic parameter, any trait may hold.
    fn takes_default(&mut self, ty: TypeId, of_trait: OwnerId, name: &str) -> bool {
        if matches!(self.types[ty], Type::Parameter { .. }) {
            return true;
        }
        let program = self.program;
        let states =
            |owner| program.members.get(name).into_iter().flatten().any(|member| member.owner == owner);
        (0..program.owners.len()).map(OwnerId).any(|owner| {
            program[owner].implemented.is_some()
                && self.implemented_trait(owner) == Some(of_trait)
                && !states(owner)
                && self.match_impl(owner, ty).is_some()
        })
    }

    fn members_named(&self, name: &str, namespace: Namespace) -> impl Iterator<Item = Member> {
        let members = self.program.members.get(name).into_iter().flatten().copied();
        members.filter(move |member| {
            matches!(member.definition, Definition::Alias(_)) == (namespace == Namespace::Type)
        })
    }

    fn candidates(
        &mut self,
        ty: TypeId,
        name: &str,
        namespace: Namespace,
        is_wanted: impl Fn(&mut Self, OwnerId) -> bool,
    ) -> Vec<Candidate> {
        let members: Vec<Member> = self.members_named(name, namespace).collect();
        let mut found = Vec::new();
        for member in members {
            if let Some(context) = self.match_impl(member.owner, ty)
                && is_wanted(self, member.owner)
            {
                found.push(Candidate { definition: member.definition, context });
            }
        }
        found
    }

    /// The traits that a function's and its `impl`'s parameters are bound by, and the one that it is written in.
    pub fn bounds_of(&mut self, function: &Function) -> Vec<OwnerId> {
        let mut traits: Vec<OwnerId> = function.owner.into_iter().collect();
        traits.extend(function.owner.and_then(|owner| self.implemented_trait(owner)));
        traits.extend(self.trait_bounds(function).into_iter().map(|(id, _)| id));
        traits
    }

    /// The traits that bound a function's generics and those of its `impl`, each as it is written.
    pub fn trait_bounds(&mut self, function: &Function) -> Vec<(OwnerId, syn::Path)> {
        let program = self.program;
        let mut traits = Vec::new();
        let owners = function.owner.map(|owner| &program[owner].generics);
        for generics in owners.into_iter().chain([&function.signature.generics]) {
            let direct = generics.type_params().flat_map(|parameter| &parameter.bounds);
            for bound in direct.chain(where_bounds(generics)) {
                if let syn::TypeParamBound::Trait(bound) = bound
                    && let Ok(Prefix { definition: Definition::Trait(id), .. }) =
                        self.names.resolve(function.scope, &bound.path, Namespace::Type)
                {
                    traits.push((id, bound.path.clone()));
                }
            }
        }
        traits
    }

    pub fn implemented_trait(&mut self, id: OwnerId) -> Option<OwnerId> {
        let owner = &self.program[id];
        *self.implemented_traits.entry(id).or_insert_with(|| {
            let path = owner.implemented.as_ref()?;
            match self.names.resolve(owner.scope, path, Namespace::Type).ok()?.definition {
                Definition::Trait(implemented) => Some(implemented),
                _ => None,
            }
        })
    }

    /// The context of an `impl`'s items, if it is for `ty`.
    fn match_impl(&mut self, id: OwnerId, ty: TypeId) -> Option<Context> {
        let owner = &self.program[id];
        let pattern = match self.impl_patterns.get(&id) {
            Some(known) => *known,
            None => {
                let mut context = Context::new(owner.scope);
                self.add_variables(&owner.generics, &mut context);
                let pattern = self.lower(owner.self_type.as_ref()?, &context);
                self.impl_patterns.insert(id, pattern);
                pattern
            }
        };
        let mut found = FxHashMap::default();
        if self.types.is_unknown(ty) || self.types.is_unknown(pattern) || !self.unify(pattern, ty, &mut found)
        {
            return None;
        }
        let mut context = Context::new(owner.scope);
        for name in parameter_names(&owner.generics) {
            let argument = found.get(&name).copied().unwrap_or_else(|| self.inferred());
            context.generics.push((name, argument));
        }
        context.generics.push(("Self".to_owned(), ty));
        Some(context)
    }

    pub fn add_variables(&mut self, generics: &syn::Generics, context: &mut Context) {
        for name in parameter_names(generics) {
            context.generics.push((name.clone(), self.types.intern(Type::Variable(name))));
        }
    }

    /// Whether `ty` may be an instance of `pattern`. What that makes of the variables is added to `found`.
    pub fn unify(&mut self, pattern: TypeId, ty: TypeId, found: &mut FxHashMap<String, TypeId>) -> bool {
        let is_same_kind = match (&self.types[pattern], &self.types[ty]) {
            (Type::Unknown(_), _) | (_, Type::Unknown(_)) => return true,
            (Type::Variable(name), _) => return *found.entry(name.clone()).or_insert(ty) == ty,
            _ if pattern == ty => return true,
            (Type::Data { id: first, .. }, Type::Data { id: second, .. }) => first == second,
            (Type::Pointer { is_reference: first, .. }, Type::Pointer { is_reference: second, .. }) => {
                first == second
            }
            (Type::Tuple(first), Type::Tuple(second)) => first.len() == second.len(),
            (Type::Array { .. }, Type::Array { .. }) | (Type::Slice(_), Type::Slice(_)) => true,
            _ => false,
        };
        if !is_same_kind {
            return false;
        }
        let mut pairs = self.types[pattern].parts().into_iter().zip(self.types[ty].parts());
        self.nested(|resolver| pairs.all(|(pattern, ty)| resolver.unify(pattern, ty, found))).unwrap_or(false)
    }
}
