//! Functions: their declarations and their parameters. `instances` gives each parameter a type.
//!
//! Each declaration is a function of its own. A prototype and its definition meet only when a call needs a body.
//! A function that is no template has one instance, with no arguments.

use super::attributes::has_attribute;
use super::classes::ClassId;
use super::{Site, bare_declarator};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::source::Doubts;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::values::{Operand, Value};
use crate::read::cxx::sema::outcome::{Failure, Memo, Outcome, UnknownId, invalid};
use crate::read::cxx::sema::scopes::{BindingId, Entity, Env, Local, ScopeId, ScopeKind};
use crate::read::cxx::sema::types::resolve::{base_of, has_auto, qualifiers_of};
use crate::read::cxx::sema::types::{Argument, Kind, Ty};
use crate::read::cxx::syntax::{
    Body, Declarator, Definition, Flags, FunctionType, Lambda, Parameter, ReferenceKind, SegmentKind, Simple,
    Specifiers, TemplateHeader, TemplateParameter, Tokens, Type, TypeKind,
};

table!(FunctionId, functions, Function<'a>);
table!(InstanceId, instances, Instance<'a>);

pub(crate) struct Function<'a> {
    /// An operator's is its punctuation.
    pub name: &'a str,
    pub span: Span,
    pub(crate) kind: FunctionKind,
    pub specifiers: &'a Specifiers<'a>,
    pub declarator: &'a Declarator<'a>,
    pub written: &'a FunctionType<'a>,
    pub(crate) header: Option<&'a TemplateHeader<'a>>,
    pub(crate) definition: Option<Definition<'a>>,
    pub(crate) env: Env,
    /// The namespace or class that it is a member of.
    pub(crate) home: ScopeId,
    pub class: Option<ClassId>,
    pub is_kernel: bool,
    pub(crate) is_static: bool,
    pub(crate) is_virtual: bool,
    pub(crate) is_public: bool,
    /// Of the conditions that it stands in.
    pub(crate) doubts: Doubts,
    /// Its parameters with placeholders, if it is a template.
    pub(crate) pattern: Memo<Pattern<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FunctionKind {
    Plain,
    Operator,
    Constructor,
    Destructor,
    Conversion,
}

/// What a method is to its class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    Constructor,
    CopyConstructor,
    MoveConstructor,
    CopyAssignment,
    MoveAssignment,
    Destructor,
}

#[derive(Clone, Copy)]
pub(crate) struct Pattern<'a> {
    pub id: u32,
    pub list: ParameterList<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct ParameterList<'a> {
    /// With the parameters in scope.
    pub env: Env,
    pub slots: &'a [Slot<'a>],
    pub is_variadic: bool,
}

/// A parameter, or one element of a parameter pack.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    /// Never an array or a function.
    pub ty: Ty,
    pub written: &'a Parameter<'a>,
    pub pack_index: Option<usize>,
    /// It stands for any number of parameters.
    pub is_open: bool,
    /// Those of naming its type.
    pub(crate) doubts: Doubts,
}

pub(crate) struct Instance<'a> {
    pub function: FunctionId,
    /// One for each template parameter, and then one for each `auto` parameter.
    pub(crate) arguments: &'a [Argument<'a>],
    /// With the template's parameters in scope.
    pub(crate) env: Env,
    pub(crate) list: ParameterList<'a>,
    /// Why we cannot tell that the substitution succeeds.
    pub(crate) uncertain: Option<UnknownId>,
    pub(crate) result: Memo<Ty>,
    pub(crate) definition: Memo<Option<InstanceId>>,
}

impl<'a> Function<'a> {
    pub(crate) fn template_parameters(&self) -> &'a [TemplateParameter<'a>] {
        self.header.map_or(&[], |header| header.parameters)
    }

    /// The parameters whose `auto` makes it a template.
    pub(crate) fn auto_parameters(&self) -> impl Iterator<Item = &'a Parameter<'a>> + use<'a> {
        self.written.parameters.iter().filter(|parameter| has_auto(parameter.ty))
    }

    pub fn is_template(&self) -> bool {
        !self.template_parameters().is_empty() || self.auto_parameters().next().is_some()
    }

    pub(crate) fn is_specialization(&self) -> bool {
        self.header.is_some_and(|header| header.parameters.is_empty())
    }

    pub(crate) fn takes_this(&self) -> bool {
        self.class.is_some() && !self.is_static
    }

    pub fn body(&self) -> Option<&'a Body<'a>> {
        match self.definition {
            Some(Definition::Body(body)) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        [self.specifiers.attributes, self.declarator.attributes, self.written.result.attributes]
            .iter()
            .any(|list| has_attribute(list, name))
    }

    pub(crate) fn written_result(&self) -> &'a Type<'a> {
        match self.declarator.name.map(|name| name.last().kind) {
            Some(SegmentKind::Conversion(ty)) => ty,
            _ => self.written.result,
        }
    }
}

impl<'a> Sema<'a> {
    pub(crate) fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub(crate) fn new_function(
        &mut self,
        specifiers: &'a Specifiers<'a>,
        declarator: &'a Declarator<'a>,
        written: &'a FunctionType<'a>,
        site: Site<'a>,
    ) -> FunctionId {
        let is_home = |&scope: &ScopeId| !matches!(self[scope].kind, ScopeKind::Template { .. });
        let home = self.enclosing(site.env.scope).find(is_home).unwrap_or(site.env.scope);
        let class = if specifiers.flags.is_friend { None } else { self.class_of_scope(home) };
        let has_no_result = matches!(written.result.kind, TypeKind::Absent);
        let (name, kind) = match declarator.name.map(|name| name.last().kind) {
            Some(SegmentKind::Identifier(name)) if has_no_result && class.is_some() => {
                (name, FunctionKind::Constructor)
            }
            Some(SegmentKind::Identifier(name)) => (name, FunctionKind::Plain),
            Some(SegmentKind::Operator(name)) => (name, FunctionKind::Operator),
            Some(SegmentKind::Destructor) => ("~", FunctionKind::Destructor),
            Some(SegmentKind::Conversion(_)) => ("operator", FunctionKind::Conversion),
            Some(SegmentKind::Decltype(_)) | None => ("()", FunctionKind::Operator),
        };
        let name_token =
            declarator.name.and_then(|written| written.tokens.0.iter().rfind(|token| token.is(name)));
        let is_static =
            specifiers.flags.is_static || (site.is_out_of_line && self.is_declared_static(home, name));
        let mut function = Function {
            name,
            span: name_token.map_or(declarator.tokens.span(), |token| token.span),
            kind,
            specifiers,
            declarator,
            written,
            header: site.header,
            definition: declarator.definition,
            env: self.here(site.env),
            home,
            class,
            is_kernel: false,
            is_static,
            is_virtual: specifiers.flags.is_virtual || declarator.is_override,
            is_public: site.is_public,
            doubts: site.tokens.0.first().map_or(Doubts::NONE, |token| token.doubts()),
            pattern: Memo::Pending,
        };
        function.is_kernel = function.has_attribute("global") || function.has_attribute("kernel");
        function.is_static |= function.is_kernel;
        FunctionId::push(self, function)
    }

    fn is_declared_static(&self, class: ScopeId, name: &'a str) -> bool {
        self.bindings_of(class, name).any(
            |binding| matches!(binding.entity, Entity::Functions([function]) if self[*function].is_static),
        )
    }

    pub(crate) fn declare_function(
        &mut self,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        written: &'a FunctionType<'a>,
        site: Site<'a>,
    ) {
        let id = self.new_function(&simple.specifiers, declarator, written, site);
        let Function { name, kind, home, class, .. } = self[id];
        let is_deduction_guide = class.is_none()
            && written.has_trailing_result
            && matches!(simple.specifiers.ty.kind, TypeKind::Absent);
        if is_deduction_guide {
            return self.declare_guide(id);
        }
        if kind == FunctionKind::Plain && matches!(written.result.kind, TypeKind::Absent) && !self.is_c() {
            return;
        }
        if self[id].body().is_some() || self[id].is_specialization() {
            self.definitions_by_name.entry((home, name)).or_default().push(id);
        }
        if !site.is_built_in()
            && self.is_declared_for_good(home)
            && (!self[home].is_templated || self[id].is_kernel)
        {
            self.listing.functions.push(id);
        }
        if self[id].is_specialization() || (site.is_out_of_line && class.is_some()) {
            return;
        }
        if let Some(class) = class {
            self[class].methods.push(id);
        }
        if matches!(kind, FunctionKind::Plain | FunctionKind::Operator) {
            self.bind_at(site, name, Entity::Functions(self.arena.alloc([id])));
        }
    }

    /// A lambda, as an object of a class whose call operator sees the variables around it.
    pub(crate) fn closure(
        &mut self,
        lambda: &'a Lambda<'a>,
        tokens: Tokens<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if self.is_in_pattern(env) {
            return Err(Failure::Dependent);
        }
        // Its type is asked for before its value, and both must be of one class.
        let key = (env.scope, tokens.0.as_ptr());
        if let (Some(&ty), None) = (self.definitions.get(&key), self.context.expansion) {
            return Ok(Operand::prvalue(ty, Value::Aggregate(&[])));
        }
        let class = self.new_class("lambda", tokens.span(), env.scope, None);
        self.definitions.insert(key, self[class].ty);
        self[class].closure = Some(lambda);
        let outside = self.here(env);
        let inside = self.open_closure(class, outside);
        let ty = &*self.arena.alloc(Type {
            kind: TypeKind::Function(lambda.function),
            qualifiers: Default::default(),
            attributes: &[],
            tokens,
        });
        let flags = Flags { is_static: true, is_constexpr: true, ..Flags::default() };
        let specifiers =
            self.arena.alloc(Specifiers { ty: lambda.function.result, flags, attributes: lambda.attributes });
        let definition = Some(Definition::Body(lambda.body));
        let declarator = self.arena.alloc(Declarator { definition, ..bare_declarator(ty, tokens) });
        let site = Site { header: lambda.header, ..Site::new(inside, tokens) };
        for name in lambda
            .captures
            .iter()
            .filter(|capture| capture.initializer.is_some())
            .filter_map(|capture| capture.name)
        {
            let unknown = self.new_unknown(
                name.text(),
                name.span,
                crate::model::source::UnknownCause::Unsupported("a lambda's captures"),
            );
            self.bind_at(site, name.text(), Entity::Unknown(unknown));
        }
        let function = self.new_function(specifiers, declarator, lambda.function, site);
        self[class].methods.push(function);
        self.bind_at(site, "()", Entity::Functions(self.arena.alloc([function])));
        Ok(Operand::prvalue(self[class].ty, Value::Aggregate(&[])))
    }

    pub(crate) fn role_of(&mut self, method: FunctionId) -> Outcome<Role> {
        let Function { kind, name, written, class, env, .. } = self[method];
        let is_constructor = kind == FunctionKind::Constructor;
        let otherwise = match kind {
            FunctionKind::Destructor => return Ok(Role::Destructor),
            FunctionKind::Constructor => Role::Constructor,
            FunctionKind::Operator if name == "=" => Role::Ordinary,
            _ => return Ok(Role::Ordinary),
        };
        let (Some((first, rest)), Some(class)) = (written.parameters.split_first(), class) else {
            return Ok(otherwise);
        };
        let may_name_class = matches!(base_of(first.ty).kind, TypeKind::Named(_) | TypeKind::Record(_));
        if self[method].is_template()
            || first.is_pack
            || !may_name_class
            || rest.iter().any(|parameter| parameter.default.is_none())
        {
            return Ok(otherwise);
        }
        // What its parameter's type rests on matters only if that type is the class.
        let (ty, _) =
            self.isolated(|sema| sema.type_or_unknown(first.ty, Env { local_horizon: u32::MAX, ..env }));
        let is_own_class = self.bare(self.without_reference(ty)) == self[class].ty;
        Ok(match self.kind(ty) {
            _ if !is_own_class => otherwise,
            Kind::Reference(_, ReferenceKind::Rvalue) if is_constructor => Role::MoveConstructor,
            Kind::Reference(_, ReferenceKind::Rvalue) => Role::MoveAssignment,
            _ if is_constructor => Role::CopyConstructor,
            _ => Role::CopyAssignment,
        })
    }

    /// `autos` are the arguments for the parameters that are declared `auto`.
    pub(crate) fn parameter_list(
        &mut self,
        function: &'a FunctionType<'a>,
        env: Env,
        autos: &[Argument<'a>],
    ) -> Outcome<ParameterList<'a>> {
        let list = self.parameters_in_scope(function.parameters, env, autos)?;
        Ok(ParameterList { is_variadic: list.is_variadic || function.is_variadic, ..list })
    }

    pub(crate) fn parameters_in_scope(
        &mut self,
        parameters: &'a [Parameter<'a>],
        env: Env,
        autos: &[Argument<'a>],
    ) -> Outcome<ParameterList<'a>> {
        let env = self.enter(ScopeKind::Function, env);
        let mut autos = autos.iter();
        let mut slots = Vec::with_capacity(parameters.len());
        let mut is_variadic = false;
        for written in parameters {
            let auto = has_auto(written.ty).then(|| autos.next().copied()).flatten();
            let read = |sema: &mut Self| sema.slot(written, auto, env);
            let first = slots.len();
            // `int...` is C's ellipsis without its comma.
            let is_ellipsis =
                written.is_pack && written.name.is_none() && auto.is_none() && !self[env.scope].is_templated;
            is_variadic |= is_ellipsis;
            if written.is_pack && !is_ellipsis {
                let expanded = self.expand(written.tokens, env, read)?.into_iter().enumerate();
                slots.extend(expanded.map(|(index, slot)| Slot {
                    pack_index: Some(index),
                    is_open: slot.is_open,
                    ..slot.item
                }));
            } else {
                slots.push(read(self)?);
            }
            if slots.len() > limits::PARAMETERS {
                return self.over_limit("the number of parameters", limits::PARAMETERS);
            }
            let locals: Vec<_> =
                slots[first..].iter().map(|slot| self.local(slot.ty, Value::Runtime)).collect();
            self.bind_parameter(env, written, &locals);
        }
        Ok(ParameterList { env, slots: self.arena.alloc_slice_copy(&slots), is_variadic })
    }

    fn slot(
        &mut self,
        written: &'a Parameter<'a>,
        auto: Option<Argument<'a>>,
        env: Env,
    ) -> Outcome<Slot<'a>> {
        let auto = match auto.map(|auto| self.element_of(auto)).transpose()? {
            Some(Argument::Type(ty)) => Some(ty),
            _ => None,
        };
        let outer_doubts = std::mem::take(&mut self.doubts);
        let ty = self
            .resolve_with_auto(written.ty, env, auto)
            .and_then(|ty| self.apply_type_attributes(ty, written.attributes, env));
        let doubts = std::mem::replace(&mut self.doubts, outer_doubts);
        self.doubt(doubts);
        let ty = match ty {
            Err(Failure::Unknown(unknown)) if !self.context.is_probing => self.intern(Kind::Unknown(unknown)),
            outcome => outcome?,
        };
        if self.is_void(ty) {
            return invalid("a parameter is `void`");
        }
        Ok(Slot { ty: self.adjusted(ty), written, pack_index: None, is_open: false, doubts })
    }

    pub(crate) fn local(&self, ty: Ty, address: Value<'a>) -> Local<'a> {
        Local { ty, object: Operand::lvalue(self.without_reference(ty), address) }
    }

    /// None for a parameter without a name.
    pub(crate) fn bind_parameter(
        &mut self,
        env: Env,
        written: &'a Parameter<'a>,
        locals: &[Local<'a>],
    ) -> Option<BindingId> {
        let name = written.name?;
        let entity = match &*self.arena.alloc_slice_copy(locals) {
            [only] if !written.is_pack => Entity::Local(only),
            locals => Entity::Locals(locals),
        };
        Some(self.bind(env.scope, name.text(), entity))
    }

    pub(crate) fn bind_this(&mut self, env: Env, class: Ty, address: Value<'a>) {
        let ty = self.intern(Kind::Pointer(class));
        self.bind(
            env.scope,
            "this",
            Entity::Local(self.arena.alloc(Local { ty, object: Operand::prvalue(ty, address) })),
        );
    }

    /// The type of `*this`.
    pub(crate) fn object_type(&mut self, function: FunctionId) -> Option<Ty> {
        let class = self[function].class?;
        if !self[function].takes_this() {
            return None;
        }
        Some(self.qualify(self[class].ty, qualifiers_of(self[function].declarator.ty.qualifiers)))
    }

    /// The parameters' types as a function type holds them.
    pub(crate) fn signature_parameters(&self, slots: &[Slot<'a>]) -> &'a [Argument<'a>] {
        self.arena.alloc_slice_fill_iter(slots.iter().map(|slot| match Argument::Type(self.bare(slot.ty)) {
            argument if slot.is_open => Argument::Expansion(self.arena.alloc(argument)),
            argument => argument,
        }))
    }
}
