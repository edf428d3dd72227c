//! Class template argument deduction ([over.match.class.deduct]): `Pair(1, 2.0)` and `Pair p{1, 2.0}`.
//!
//! Each constructor of the primary template becomes a function template that takes the class's parameters too.
//! Those and the written guides then go through overload resolution.

use super::packs::flatten;
use super::{Body, Declared, TemplateId};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::Site;
use crate::read::cxx::sema::declarations::functions::FunctionId;
use crate::read::cxx::sema::expressions::overloads::Call;
use crate::read::cxx::sema::expressions::values::Operand;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::Outcome;
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::types::Ty;
use crate::read::cxx::sema::types::resolve::base_of;
use crate::read::cxx::syntax::{
    Declaration, DeclarationKind, Declarator, FunctionType, Parameter, Simple, TemplateHeader, Type, TypeKind,
};

impl<'a> Sema<'a> {
    /// The class template that `ty` names without arguments, if it does.
    pub(crate) fn template_to_deduce(&mut self, ty: &'a Type<'a>, env: Env) -> Option<TemplateId> {
        let TypeKind::Named(name) = ty.kind else { return None };
        if name.segments.iter().any(|segment| segment.arguments.is_some()) {
            return None;
        }
        match self.find_name(name, env, Wanted::Any) {
            Ok(Entity::Template(template)) => Some(template),
            _ => None,
        }
    }

    pub(crate) fn declare_guide(&mut self, guide: FunctionId) {
        let (name, env) = (self[guide].name, self[guide].env);
        if let (Ok(Some(Entity::Template(template))), _) =
            self.isolated(|sema| sema.look_up(name, env, Wanted::Any))
        {
            self[template].written_guides.push(guide);
        }
    }

    pub(crate) fn deduce_class(&mut self, template: TemplateId, operands: &[Operand<'a>]) -> Outcome<Ty> {
        if let [only] = operands
            && let Some(class) = self.as_class(only.ty)
            && self[class].origin.is_some_and(|origin| origin.template == template)
        {
            return Ok(self[class].ty);
        }
        let written = self[template].written_guides.clone();
        // The prelude has neither the library's guides nor all its constructors.
        if written.is_empty() && self[template].span == crate::base::diagnostics::Span::NOWHERE {
            return self.unsupported("deducing the arguments of a library's class");
        }
        let all = [written.clone(), self.implicit_guides(template)].concat();
        let call = Call::new(operands);
        let viable = self.evaluating(false, |sema| sema.viable_candidates(&all, &call))?;
        let instance = match self.best_viable(viable, &call) {
            Ok(Some(best)) => best.instance,
            // Of two that are as good, the written one wins.
            Err(_) if !written.is_empty() => self.resolve_call(&written, &call)?,
            _ => return self.unsupported("deducing this class template's arguments"),
        };
        if written.contains(&self[instance].function) {
            return self.result_type(instance);
        }
        let count = self[template].primary.header.parameters.len();
        match self.apply_template(template, &flatten(&self[instance].arguments[..count]))? {
            Meaning::Type(ty) => Ok(ty),
            _ => self.unsupported("deducing an alias template's arguments"),
        }
    }

    fn implicit_guides(&mut self, template: TemplateId) -> Vec<FunctionId> {
        if let Some(guides) = &self[template].implicit_guides {
            return guides.clone();
        }
        let primary = self[template].primary;
        let Body::Class(record) = primary.body else { return Vec::new() };
        let members = record.members.unwrap_or_default();
        let mut guides: Vec<_> =
            members.iter().filter_map(|member| self.constructor_guide(template, member)).collect();
        if guides.is_empty() && record.bases.is_empty() && self[template].written_guides.is_empty() {
            guides.extend(self.aggregate_guide(primary, members));
        }
        self[template].implicit_guides = Some(guides.clone());
        guides
    }

    fn constructor_guide(&mut self, template: TemplateId, member: &'a Declaration<'a>) -> Option<FunctionId> {
        let primary = self[template].primary;
        let (header, member) = match member.kind {
            DeclarationKind::Template { header, declaration } => {
                let parameters =
                    self.arena.alloc_slice_copy(&[primary.header.parameters, header.parameters].concat());
                (&*self.arena.alloc(TemplateHeader { parameters, ..*header }), declaration)
            }
            _ => (primary.header, member),
        };
        let DeclarationKind::Simple(Simple { specifiers, declarators: [declarator] }) = member.kind else {
            return None;
        };
        let TypeKind::Function(written) = declarator.ty.kind else { return None };
        let name = Some(self[template].name);
        let is_copy = |parameter: &Parameter<'a>| matches!(base_of(parameter.ty).kind, TypeKind::Named(named) if named.as_identifier() == name);
        if declarator.name?.last().identifier() != name || written.parameters.iter().any(is_copy) {
            return None;
        }
        Some(self.new_function(
            specifiers,
            declarator,
            written,
            Site { header: Some(header), ..Site::new(primary.env, member.tokens) },
        ))
    }

    /// A function that takes the data members.
    fn aggregate_guide(
        &mut self,
        primary: Declared<'a>,
        members: &'a [Declaration<'a>],
    ) -> Option<FunctionId> {
        let mut fields = Vec::new();
        for member in members {
            let DeclarationKind::Simple(simple) = member.kind else { continue };
            let flags = simple.specifiers.flags;
            let is_field = |declarator: &&Declarator<'a>| {
                !flags.is_static && !flags.is_typedef && !matches!(declarator.ty.kind, TypeKind::Function(_))
            };
            fields.extend(simple.declarators.iter().filter(is_field).map(|declarator| (simple, declarator)));
        }
        let &(simple, first) = fields.first()?;
        let parameters = self.arena.alloc_slice_fill_iter(fields.iter().map(|(_, field)| Parameter {
            name: None,
            ty: field.ty,
            attributes: &[],
            is_pack: false,
            default: None,
            tokens: field.tokens,
        }));
        let written = self.arena.alloc(FunctionType {
            result: self.arena.alloc(Type { kind: TypeKind::Absent, ..*first.ty }),
            has_trailing_result: false,
            parameters,
            is_variadic: false,
            reference: None,
            exceptions: crate::read::cxx::syntax::Exceptions::MayThrow,
        });
        let site = Site { header: Some(primary.header), ..Site::new(primary.env, primary.tokens) };
        Some(self.new_function(&simple.specifiers, first, written, site))
    }
}
