//! Calls and constants on a type that is not settled: a generic parameter, a `dyn`, or a receiver of unknown type.
//!
//! `T::NAME` is that of any `impl` of its trait. Which one is a condition like any other, so a name that is made from
//! `T` goes with the argument of type `T` that belongs to it.

use super::calls::Call;
use super::functions::Worth;
use super::types::Joined;
use super::{Rust, Typed};
use crate::base::limits;
use crate::host::engine::{Cases, Cause, Guard, Sort, Value};
use crate::read::rust::problem::{self, Problem};
use crate::read::rust::program::{Definition, Member, OwnerId};
use crate::read::rust::resolver::{Candidate, Context, parameter_names};
use crate::read::rust::types::{Type, TypeId};

/// The types that a generic parameter may be, once one of its trait's items has been used.
pub(super) type Instances = Vec<(Guard, TypeId)>;

/// One `impl`'s item.
struct Implementation {
    found: Candidate,
    owner: OwnerId,
    /// The type that picks it.
    for_type: TypeId,
}

/// The `E` of `Kernels<E>`.
fn first_type_argument(path: &syn::Path) -> Option<&syn::Type> {
    let syn::PathArguments::AngleBracketed(list) = &path.segments.last()?.arguments else { return None };
    list.args
        .iter()
        .find_map(|argument| if let syn::GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

impl Rust<'_> {
    pub(super) fn is_abstract(&self, ty: TypeId) -> bool {
        matches!(self.resolver.types[ty], Type::Parameter { .. } | Type::TraitObject)
    }

    /// Whether it has a name, and no definition in sight.
    pub(super) fn is_missing(&self, ty: TypeId) -> bool {
        matches!(
            self.resolver.types[ty],
            Type::Unknown(Problem { cause: problem::Cause::Missing { .. }, .. })
        )
    }

    fn members_named(&self, name: &str) -> Vec<Member> {
        let mut members = self.program.members.get(name).cloned().unwrap_or_default();
        members.retain(|member| !self.program.is_built_in(self.program[member.owner].scope));
        members
    }

    /// Whether a trait of the project has this method, which is the only way to add one to a library's type.
    pub(super) fn is_extension_method(&self, name: &str) -> bool {
        self.members_named(name).iter().any(|member| self.program[member.owner].self_type.is_none())
    }

    /// The one trait's declaration of `name` that can be meant.
    fn declaration(&mut self, name: &str, parameter_count: Option<usize>) -> Option<Member> {
        let mut declarations = self.members_named(name);
        declarations.retain(|member| {
            let count = match member.definition {
                Definition::Function(id) => Some(self.program[id].signature.inputs.len()),
                _ => None,
            };
            self.program[member.owner].self_type.is_none() && count == parameter_count
        });
        if declarations.len() > 1 {
            let bounds = self.resolver.bounds_of(&self.program[self.frame.function?]);
            declarations.retain(|member| bounds.contains(&member.owner));
        }
        if let [only] = declarations[..] { Some(only) } else { None }
    }

    pub(super) fn member_context(&mut self, owner: OwnerId, self_type: Option<TypeId>) -> Context {
        let owner = &self.program[owner];
        let generics = parameter_names(&owner.generics).map(|name| (name, self.types.unknown)).collect();
        let mut context = Context { scope: owner.scope, generics };
        let written = owner.self_type.as_ref().map(|written| self.resolver.lower(written, &context));
        context.generics.push(("Self".to_owned(), written.or(self_type).unwrap_or(self.types.unknown)));
        context
    }

    /// What each `impl` of the trait has for `name`: its own item, or the trait's default.
    fn implementations(&mut self, declaration: Member, name: &str) -> Vec<Implementation> {
        let members = self.members_named(name);
        let owners = self.impls.entry(declaration.owner).or_insert_with(|| {
            let all = (0..self.program.owners.len()).map(OwnerId);
            all.filter(|&owner| self.resolver.implemented_trait(owner) == Some(declaration.owner)).collect()
        });
        let mut found = Vec::new();
        // One more than the limit shows that there are too many.
        for owner in owners.iter().copied().take(limits::rust::IMPLEMENTATIONS + 1).collect::<Vec<_>>() {
            let own = self.member_context(owner, None);
            let for_type = own.generic("Self").unwrap_or(self.types.unknown);
            let item = match members.iter().find(|member| member.owner == owner) {
                Some(member) => Candidate { definition: member.definition, context: own },
                None => Candidate {
                    definition: declaration.definition,
                    context: self.member_context(declaration.owner, own.generic("Self")),
                },
            };
            found.push(Implementation { found: item, owner, for_type });
        }
        found
    }

    /// Does `work` for each implementation, on the paths on which `subject` is of its type.
    fn dispatch(
        &mut self,
        ty: TypeId,
        subject: &Value,
        all: Vec<Implementation>,
        work: &mut dyn FnMut(&mut Self, Candidate) -> Typed,
    ) -> Typed {
        let mut cases = Cases::default();
        let mut joined = Joined::default();
        let mut instances = Instances::new();
        let count = all.len();
        for (position, Implementation { found, for_type: own, .. }) in all.into_iter().enumerate() {
            let test = if position + 1 == count {
                Guard::ALWAYS
            } else {
                self.machine.is_picked(subject, &Value::text(&self.resolver.spell(own)))
            };
            let taken = instances
                .iter()
                .fold(Guard::NEVER, |taken, (guard, _)| self.machine.guards.or(taken, *guard));
            instances.push((self.machine.guards.and_not(test, taken), own));
            let result = if cases.enter(&mut self.machine, test) { work(self, found) } else { self.never() };
            self.join(&mut joined, &result);
            cases.leave(&mut self.machine, result.value);
        }
        if matches!(self.resolver.types[ty], Type::Parameter { .. }) {
            self.run.instances.entry(ty).or_insert(instances);
        }
        let value = cases.close(&mut self.machine);
        self.joined(value, joined)
    }

    /// Stands for the type that the callers give a generic parameter.
    pub(super) fn type_symbol(&mut self, ty: TypeId) -> Value {
        let cause = Cause::Parameter(self.machine.name(&self.resolver.spell(ty)));
        self.run.generic_symbols.entry(ty).or_insert_with(|| self.machine.unknown(cause)).clone()
    }

    /// The `N` of `fn f<const N: usize>()`.
    pub(super) fn const_parameter(&mut self, argument: TypeId, name: &str) -> Typed {
        let function = self.frame.function.map(|id| &self.program[id]);
        let owners = function.and_then(|function| function.owner).map(|owner| &self.program[owner].generics);
        let lists = owners.into_iter().chain(function.map(|function| &function.signature.generics));
        let declared = lists.flat_map(syn::Generics::const_params).find(|parameter| parameter.ident == name);
        let ty = declared.map_or(self.types.unknown, |parameter| self.local_type(&parameter.ty));
        match self.resolver.types[argument] {
            Type::Constant(value) if ty == self.types.bool => Typed::new(Value::Bool(value != 0), ty),
            Type::Constant(value) => Typed::new(Value::Integer(value), ty),
            Type::Parameter { .. } => Typed::new(self.type_symbol(argument), ty),
            _ => self.unknown_of(ty),
        }
    }

    /// The `E` of a bound such as `Self: Kernels<E>` on the function at hand, which picks among one type's `impl`s.
    fn bound_argument(&mut self, of_trait: OwnerId) -> Option<TypeId> {
        let program = self.program;
        let bounds = self.resolver.trait_bounds(&program[self.frame.function?]);
        let (_, path) = bounds.into_iter().find(|(id, _)| *id == of_trait)?;
        Some(self.local_type(first_type_argument(&path)?))
    }

    /// `T::NAME`, where `T` is not settled, or has an `impl` for each argument of the trait.
    pub(super) fn constant_of_any(&mut self, ty: TypeId, name: &str) -> Option<Typed> {
        let declaration = self.declaration(name, None)?;
        let Definition::Constant(id) = declaration.definition else { return None };
        let context = self.member_context(declaration.owner, Some(ty));
        let declared = self.written_type(&self.program[id].ty, &context);
        let bound = if self.is_abstract(ty) { None } else { Some(self.bound_argument(declaration.owner)?) };
        let mut all = self.implementations(declaration, name);
        if let Some(argument) = bound {
            for one in &mut all {
                let written = self.program[one.owner].implemented.as_ref().and_then(first_type_argument)?;
                one.for_type = self.written_type(written, &one.found.context);
            }
            if !self.is_abstract(argument) && all.iter().any(|one| one.for_type == argument) {
                all.retain(|one| one.for_type == argument);
            }
        }
        let ty = bound.unwrap_or(ty);
        let subject = self.type_symbol(ty);
        if all.len() > limits::rust::IMPLEMENTATIONS {
            let cause = Cause::Limit(limits::rust::IMPLEMENTATIONS_NAME);
            return Some(Typed::new(self.machine.derive(name, &[subject], Some(cause), Sort::Any), declared));
        }
        if all.is_empty() {
            return Some(Typed::new(self.derived(name, &subject), declared));
        }
        let result = self.dispatch(ty, &subject, all, &mut |walk, found| match found.definition {
            Definition::Constant(id) => walk.constant(id, found.context),
            _ => walk.unknown(),
        });
        Some(Typed::new(result.value, declared))
    }

    /// `T::name(..)`, or with a receiver, `t.name(..)`.
    pub(super) fn function_of_any(
        &mut self,
        ty: TypeId,
        receiver: Option<&Typed>,
        call: &Call<'_>,
    ) -> Option<Typed> {
        if !self.is_abstract(ty) {
            return None;
        }
        let count = call.arguments.len() + usize::from(receiver.is_some());
        let declaration = self.declaration(&call.name, Some(count))?;
        let Definition::Function(id) = declaration.definition else { return None };
        let declared = Candidate {
            definition: declaration.definition,
            context: self.member_context(declaration.owner, Some(ty)),
        };
        let is_overridden = self
            .members_named(&call.name)
            .iter()
            .any(|member| self.resolver.implemented_trait(member.owner) == Some(declaration.owner));
        if !is_overridden {
            return Some(self.call_function(declared, receiver.cloned(), call));
        }
        let arguments: Vec<Typed> = receiver.into_iter().chain(&call.arguments).cloned().collect();
        let context = self.infer_generics(id, declared.context, &call.type_arguments, &arguments);
        let returned = self.return_type(id, &context);
        let all = self.implementations(declaration, &call.name);
        let is_worth = |walk: &mut Self, found: &Candidate| {
            walk.own_function(found)
                .is_some_and(|own| walk.worth_of(own, &arguments, returned) != Worth::None)
        };
        if all.len() > limits::rust::IMPLEMENTATIONS
            || self.is_number(returned)
            || !all.iter().any(|one| is_worth(self, &one.found))
        {
            return Some(self.unfollowed(receiver, call, returned));
        }
        let subject = match (receiver, &self.resolver.types[ty]) {
            (Some(receiver), Type::TraitObject) => self.derived("type", &receiver.value),
            _ => self.type_symbol(ty),
        };
        let result = self.dispatch(ty, &subject, all, &mut |walk, found| {
            walk.call_function(found, receiver.cloned(), call)
        });
        Some(Typed::new(result.value, returned))
    }

    /// A method of the project's own, for a receiver whose type does not lead to it.
    pub(super) fn method_of_any(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        if self.is_abstract(receiver.ty) {
            return self.function_of_any(receiver.ty, Some(receiver), call);
        }
        let mut namesakes = self.members_named(&call.name);
        // One that the project adds to `Result`, to change its error, leaves the value alone.
        let is_of_result = |member: &Member| {
            self.self_name(member.owner).is_some_and(|name| name.ends_with("Result") || name == "Option")
        };
        if namesakes.iter().any(is_of_result) {
            return Some(receiver.clone());
        }
        let is_builder = self.machine.is_builder(&receiver.value);
        let may_be_own = self.is_unknown(receiver.ty) || (is_builder && self.is_extension_method(&call.name));
        if !may_be_own {
            return None;
        }
        namesakes.retain(|member| match member.definition {
            Definition::Function(id) => {
                let function = &self.program[id];
                function.body.is_some()
                    && function.signature.receiver().is_some()
                    && function.signature.inputs.len() == call.arguments.len() + 1
            }
            _ => false,
        });
        // With only one of its name, it is taken to be meant if it concerns kernels.
        let [Member { owner, definition: definition @ Definition::Function(id) }] = namesakes[..] else {
            return None;
        };
        let context = self.member_context(owner, Some(receiver.ty));
        let returned = self.return_type(id, &context);
        let arguments: Vec<Typed> = [receiver].into_iter().chain(&call.arguments).cloned().collect();
        let is_meant =
            self.worth_of(id, &arguments, returned) == Worth::Needed || self.shows_handle(returned);
        is_meant.then(|| self.call_function(Candidate { definition, context }, Some(receiver.clone()), call))
    }

    /// The project's own `PushKernelArg` for a type, which may push anything.
    pub(super) fn own_push(&mut self, ty: TypeId) -> Option<Candidate> {
        let wanted = self.own_data(ty)?;
        for member in self.members_named("arg") {
            let Definition::Function(id) = member.definition else { continue };
            let Some(syn::FnArg::Typed(input)) = self.program[id].signature.inputs.get(1) else { continue };
            let implemented = self.program[member.owner].implemented.as_ref();
            let context = self.member_context(member.owner, None);
            let taken = self.written_type(&input.ty, &context);
            if implemented.is_some_and(|path| crate::read::rust::syntax::last_name(path) == "PushKernelArg")
                && self.own_data(taken) == Some(wanted)
            {
                return Some(Candidate { definition: member.definition, context });
            }
        }
        None
    }
}
