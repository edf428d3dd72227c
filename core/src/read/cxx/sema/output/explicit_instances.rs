//! The instances that are named outright: by an explicit instantiation, or by the `instantiate` option.

use rustc_hash::FxHashSet;

use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::model::source::Doubts;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::Site;
use crate::read::cxx::sema::declarations::functions::InstanceId;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::Outcome;
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::syntax::{DeclarationKind, Expr, ExprKind, Name, Record, Simple, TypeKind, TypeOrExpr};
use crate::read::cxx::token;

/// An instance to list.
pub(crate) struct Entry {
    pub instance: InstanceId,
    /// As the user spelled it, if they did.
    pub name: Option<String>,
    pub doubts: Doubts,
    /// The launch that names it, if nothing else does.
    pub launch: Option<Span>,
}

impl<'a> Sema<'a> {
    pub(crate) fn explicit_instances(&mut self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut defined_elsewhere = Vec::new();
        for (whole, env) in std::mem::take(&mut self.listing.explicit_instantiations) {
            let DeclarationKind::Instantiation { is_extern, declaration } = whole.kind else { continue };
            let DeclarationKind::Simple(simple) = declaration.kind else { continue };
            self.renew_steps();
            let (found, doubts) = self.isolated(|sema| {
                sema.doubt(sema.stream.doubts_in(declaration.tokens.0));
                sema.explicit_instantiation(simple, Site::new(env, declaration.tokens))
            });
            let name =
                simple.declarators.first().and_then(|declarator| declarator.name).and_then(spelled_instance);
            for instance in found.unwrap_or_default() {
                let list = if is_extern { &mut defined_elsewhere } else { &mut entries };
                list.push(Entry { instance, name: name.clone(), doubts, launch: None });
            }
        }
        // `extern template` makes no kernel here, but it is all that a header may have to go by.
        let defined: FxHashSet<_> = entries.iter().map(|entry| self[entry.instance].function).collect();
        defined_elsewhere.retain(|entry| !defined.contains(&self[entry.instance].function));
        entries.append(&mut defined_elsewhere);
        entries
    }

    /// `template void k<int>(int);` gives that instance, and `template struct A<int>;` its methods.
    fn explicit_instantiation(&mut self, simple: &'a Simple<'a>, site: Site<'a>) -> Outcome<Vec<InstanceId>> {
        let Some(declarator) = simple.declarators.first() else {
            let TypeKind::Record(&Record { name: Some(name), .. }) = simple.specifiers.ty.kind else {
                return Ok(Vec::new());
            };
            let ty = self.named_type(name, site.env, None)?;
            let Some(class) = self.as_class(ty) else { return Ok(Vec::new()) };
            self.open_class(class)?;
            let methods: Vec<_> =
                self[class].methods.iter().copied().filter(|&method| !self[method].is_template()).collect();
            return Ok(methods.into_iter().filter_map(|method| self.instantiate(method, &[]).ok()).collect());
        };
        let (TypeKind::Function(written), Some(name)) = (declarator.ty.kind, declarator.name) else {
            return Ok(Vec::new());
        };
        let functions = match self.find_name(name, site.env, Wanted::Any) {
            Ok(Entity::Functions(functions)) => functions,
            _ => &[],
        };
        // After a qualified name, the parameters are looked up in its scope.
        let home = match functions.first() {
            Some(&function) if !name.qualifier().is_empty() => self[function].home,
            _ => site.env.scope,
        };
        let declaration = self.new_function(
            &simple.specifiers,
            declarator,
            written,
            Site { env: Env { scope: home, ..site.env }, ..site },
        );
        match self.declared_instance(functions, declaration, site.env) {
            Ok(Some(instance)) => Ok(vec![instance]),
            // Its template is in a header that we lack, and it says enough itself.
            _ if self[declaration].is_kernel => Ok(vec![self.instantiate(declaration, &[])?]),
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn asked_instances(&mut self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for text in &self.options.instantiate {
            self.renew_steps();
            let (found, doubts) = self.isolated(|sema| sema.asked_instance(text));
            if found.is_empty() && !self.list_asked_type(text) {
                let message = format!(
                    "`{}` names no type, and no template kernel or device function with valid arguments",
                    excerpt(text)
                );
                self.diagnostics.push(Diagnostic::error(Code::BadInstance, Span::NOWHERE, message));
            }
            entries.extend(found.into_iter().map(|(instance, name)| Entry {
                instance,
                name,
                doubts,
                launch: None,
            }));
        }
        entries
    }

    /// The name is read as if at the end of the text. Failing that, it is read in each template's own namespace.
    fn asked_instance(&mut self, text: &str) -> Vec<(InstanceId, Option<String>)> {
        let name = match self.parse_option(text) {
            TypeOrExpr::Expr(Expr { kind: ExprKind::Name(name), .. })
            | TypeOrExpr::Either(_, Expr { kind: ExprKind::Name(name), .. }) => *name,
            TypeOrExpr::Type(ty) if let TypeKind::Named(name) = ty.kind => name,
            _ => return Vec::new(),
        };
        let named = self
            .listing
            .functions
            .iter()
            .filter(|&&function| name.last().identifier() == Some(self[function].name));
        let mut places = vec![Env::GLOBAL];
        places.extend(named.map(|&function| Env { scope: self[function].home, ..Env::GLOBAL }));
        let mut instances = Vec::new();
        let mut fallback = Vec::new();
        for env in places {
            let Ok(Meaning::Functions(functions)) = self.resolve_name(name, env) else { continue };
            for instance in self.named_instances(functions, name, env).unwrap_or_default() {
                let function = self[instance].function;
                let is_new = instances.iter().all(|&earlier: &InstanceId| self[earlier].function != function);
                if is_new && (self[function].is_template() || self[self[function].home].is_templated) {
                    let is_known = self.contents_of(self[instance].arguments).unknown.is_none();
                    if is_known { instances.push(instance) } else { fallback.push(instance) }
                }
            }
        }
        if instances.is_empty() {
            instances.extend(fallback.first());
        }
        instances.into_iter().map(|instance| (instance, spelled_instance(name))).collect()
    }
}

/// The last segment as written, if it has template arguments.
pub(crate) fn spelled_instance(name: &Name<'_>) -> Option<String> {
    let (Some(identifier), Some(_)) = (name.last().identifier(), name.last().arguments) else { return None };
    let start = name.tokens.0.windows(2).position(|pair| pair[0].is(identifier) && pair[1].is("<"))?;
    Some(token::spell(&name.tokens.0[start..]))
}
