//! Which of several functions a call means, and the template arguments that it has there ([over.match], [temp.deduct]).

use super::Cxx;
use super::names::Env;
use super::resolve::base_of;
use super::terms::{Held, Term};
use super::types::{Kind, Library, Ty, last_part};
use crate::host::engine::{FunctionId, Role};
use crate::read::cxx::syntax::{
    Expr, ExprKind, Name, Parameter, TemplateArgument, TemplateParameter, TemplateParameterKind, Type,
    TypeKind, TypeOrExpr,
};

/// A function, with all that is needed to read its declaration.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub function: FunctionId,
    /// The instance of its class.
    pub owner: Option<Ty>,
    pub arguments: &'a [Ty],
}

/// What converting one operand costs. A sum of these stands for the standard's ordering.
const EXACT: u32 = 0;
const PROMOTION: u32 = 1;
const CONVERSION: u32 = 2;
const BY_CLASS: u32 = 8;
const ELLIPSIS: u32 = 16;

/// The better of two candidates is the lesser.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
struct Fit {
    cost: u32,
    is_template: bool,
    has_pack: bool,
    /// Parameters that take any type at all.
    bare_parameters: usize,
}

struct Deduction<'a> {
    parameters: &'a [TemplateParameter<'a>],
    found: Vec<Option<Ty>>,
    /// Something that it rests on is not known.
    is_unsure: bool,
}

impl<'a> Deduction<'a> {
    fn new(parameters: &'a [TemplateParameter<'a>]) -> Self {
        Self { parameters, found: vec![None; parameters.len()], is_unsure: false }
    }

    fn position(&self, name: &Name<'_>) -> Option<usize> {
        let word = name.as_identifier()?;
        self.parameters.iter().position(|parameter| parameter.name.is_some_and(|name| name.is(word)))
    }

    fn position_of_type(&self, written: &Type<'_>) -> Option<usize> {
        if let TypeKind::Named(name) = written.kind { self.position(name) } else { None }
    }

    fn is_in(&self, written: &Type<'_>) -> bool {
        let is_parameter =
            |word| self.parameters.iter().any(|parameter| parameter.name.is_some_and(|name| name.is(word)));
        base_of(written).tokens.0.iter().any(|token| is_parameter(token.text()))
    }
}

/// Whether a parameter of this type takes its operand as it is, whatever that is.
pub(super) fn takes_any_type(written: &Type<'_>, parameters: &[TemplateParameter<'_>]) -> bool {
    let written = match written.kind {
        TypeKind::LvalueReference(inner) | TypeKind::RvalueReference(inner) => inner,
        _ => written,
    };
    match written.kind {
        TypeKind::Named(name) => parameters
            .iter()
            .any(|one| one.name.map(|name| name.text()) == name.as_identifier() && one.name.is_some()),
        kind => matches!(kind, TypeKind::Auto { .. }),
    }
}

fn is_several(term: &Term<'_>) -> bool {
    matches!(term.held, Held::Several(_))
}

impl<'a> Cxx<'a> {
    /// None if none fits, or if which one does turns on a type that is not known.
    pub(super) fn choose_overload(
        &mut self,
        functions: &[FunctionId],
        through: Option<Ty>,
        explicit: &[Ty],
        operands: &[Term<'a>],
    ) -> Option<Callee<'a>> {
        let candidates: Vec<FunctionId> =
            functions.iter().copied().filter(|&one| self.takes_count(one, operands)).collect();
        let mut fitting: Vec<(Fit, Callee<'a>)> = Vec::new();
        for &function in &candidates {
            let class = self.index[self.index[function].site.scope].class;
            let owner = class.map(|class| {
                through.and_then(|ty| self.as_base(ty, class)).unwrap_or_else(|| self.open_instance(class))
            });
            let mut callee = Callee { function, owner, arguments: &[] };
            let is_template = !self.index[function].parameters.is_empty();
            if is_template {
                let Some(arguments) = self.deduce_call(callee, explicit, operands) else { continue };
                callee.arguments = arguments;
            } else if !explicit.is_empty() {
                continue;
            }
            if candidates.len() == 1 {
                return Some(callee);
            }
            fitting.extend(self.fit(callee, operands).map(|fit| (fit, callee)));
        }
        let best = fitting.iter().map(|(fit, _)| *fit).min()?;
        let first = fitting.iter().find(|(fit, _)| *fit == best)?.1;
        let is_unsure =
            operands.iter().any(|term| term.ty == Ty::UNKNOWN && !matches!(term.held, Held::Braces(_)));
        let has_rival = fitting.iter().any(|(fit, other)| {
            *fit == best && is_unsure && !self.has_same_parameters(first, other.function)
        });
        // A template that does nothing takes a value of any type, and one of the setters beside it may take this one.
        let may_hide_setter = operands
            .iter()
            .any(|term| self.types.is_unknown(term.ty) && !matches!(term.held, Held::Braces(_)))
            && best.is_template
            && self.index[first.function].body.is_some_and(|body| !self.may_launch(body.tokens))
            && self.machine.role(first.function) == Role::Plain
            && fitting.iter().any(|(_, other)| self.machine.role(other.function) == Role::Wrapper);
        (!has_rival && !may_hide_setter).then_some(first)
    }

    fn takes_count(&self, function: FunctionId, operands: &[Term<'a>]) -> bool {
        let signature = self.index[function].signature;
        let needed = signature
            .parameters
            .iter()
            .filter(|parameter| parameter.default.is_none() && !parameter.is_pack)
            .count();
        let is_open = signature.is_variadic || signature.parameters.iter().any(|parameter| parameter.is_pack);
        let is_unprototyped = signature.parameters.is_empty()
            && !self.units[self.index[self.index[function].site.origin]].is_cxx;
        (operands.len() >= needed || operands.iter().any(is_several))
            && (is_open || is_unprototyped || operands.len() <= signature.parameters.len())
    }

    /// Where its declaration is read.
    pub(super) fn callee_env(&mut self, callee: Callee<'a>) -> Env<'a> {
        let function = &self.index[callee.function];
        let (site, of_class, own) = (function.site, function.class_parameters, function.parameters);
        let mut env = self.env_at(site, callee.owner);
        env.bind_parameters(of_class, callee.owner.map_or(&[], |owner| self.types.arguments(owner)));
        env.bind_parameters(own, callee.arguments);
        env
    }

    pub(super) fn parameter_type(&mut self, parameter: &'a Parameter<'a>) -> Ty {
        let ty = self.resolve(parameter.ty);
        self.types.decayed(ty)
    }

    pub(super) fn parameter_types(&mut self, callee: Callee<'a>) -> Vec<Ty> {
        let parameters = self.index[callee.function].signature.parameters;
        let env = self.callee_env(callee);
        let pack_index = self.frame.pack_index.take();
        let types = self
            .within(env, |walk| parameters.iter().map(|parameter| walk.parameter_type(parameter)).collect());
        self.frame.pack_index = pack_index;
        types
    }

    pub(super) fn result_type(&mut self, callee: Callee<'a>) -> Ty {
        let function = &self.index[callee.function];
        let written = if let super::index::Special::Conversion(ty) = function.role {
            ty
        } else {
            function.signature.result
        };
        if function.signature.has_trailing_result && matches!(written.kind, TypeKind::Decltype(_)) {
            return Ty::AUTO;
        }
        let env = self.callee_env(callee);
        self.within(env, |walk| walk.resolve(written))
    }

    /// Whether another declaration may be of the same function, or of an overrider.
    pub(super) fn has_same_parameters(&mut self, callee: Callee<'a>, other: FunctionId) -> bool {
        let [first, second] = [callee.function, other].map(|function| &self.index[function]);
        let is_pack = |function: &super::index::Function<'_>| {
            function.signature.parameters.iter().any(|one| one.is_pack)
        };
        if first.signature.parameters.len() != second.signature.parameters.len()
            || is_pack(first) != is_pack(second)
        {
            return false;
        }
        let class = self.index[second.site.scope].class;
        let owner = callee.owner.filter(|&owner| self.types.class(owner) == class);
        let (own, others) =
            (self.parameter_types(callee), self.parameter_types(Callee { function: other, owner, ..callee }));
        own.into_iter().zip(others).all(|(own, other)| self.is_same(own, other) != Some(false))
    }

    fn fit(&mut self, callee: Callee<'a>, operands: &[Term<'a>]) -> Option<Fit> {
        let (parameters, template) =
            (self.index[callee.function].signature.parameters, self.index[callee.function].parameters);
        let types = self.parameter_types(callee);
        if types.contains(&Ty::INVALID) {
            return None;
        }
        let has_pack = parameters.iter().any(|parameter| parameter.is_pack);
        let mut cost = 0;
        for (position, operand) in operands.iter().enumerate() {
            cost += match parameters.get(position) {
                _ if has_pack && position + 1 >= parameters.len() => EXACT,
                Some(_) if is_several(operand) && !has_pack => CONVERSION,
                Some(_) => self.cost(self.types.referent(types[position]), operand, true)?,
                None => ELLIPSIS,
            };
        }
        let bare_parameters =
            parameters.iter().filter(|parameter| takes_any_type(parameter.ty, template)).count();
        Some(Fit { cost, is_template: !template.is_empty(), has_pack, bare_parameters })
    }

    /// None if there is no conversion.
    fn cost(&mut self, to: Ty, operand: &Term<'a>, may_construct: bool) -> Option<u32> {
        if let Held::Braces(_) = operand.held {
            let is_list = self.types.library(to) == Some(Library::List);
            return Some(if is_list {
                PROMOTION
            } else if self.types.is_aggregate(to) {
                CONVERSION
            } else {
                BY_CLASS
            });
        }
        let from = if self.types.is_aggregate(to) { operand.ty } else { self.types.decayed(operand.ty) };
        match self.is_same(to, from) {
            Some(true) => return Some(EXACT),
            None if to == from => return Some(EXACT),
            None => return Some(CONVERSION),
            Some(false) => {}
        }
        let (wanted, given) = (self.scalar(to), self.scalar(from));
        let is_opaque = |walk: &mut Self, ty| {
            walk.types.library(ty) == Some(Library::Other)
                && walk.scalar(ty).is_none()
                && !walk.is_handle(ty)
                && !walk.is_named(ty, &["cl_mem", "nullptr_t"])
        };
        let is_null = from == Ty::NULL
            || (operand.written.is_constant && given.is_some() && self.stored(operand).is_null());
        match (self.types.kind(to), self.types.kind(from)) {
            (Kind::Enum(_), _) if given.is_some() => None,
            _ if let (Some(wanted), Some(given)) = (wanted, given) => {
                let is_promotion = (self.types.bare(to) == Ty::INT
                    && !given.is_float()
                    && given.bytes <= 4
                    && given.bytes < 4
                    || matches!(self.types.kind(from), Kind::Enum(_)) && self.types.bare(to) == Ty::INT)
                    || (wanted.is_float() && given.is_float() && wanted.bytes == 8);
                Some(if is_promotion { PROMOTION } else { CONVERSION })
            }
            (Kind::Pointer(wanted), Kind::Pointer(given)) => match self.types.class(wanted) {
                Some(class) => self.as_base(given, class).map(|_| PROMOTION),
                None => (self.types.bare(wanted) == Ty::VOID || self.is_same(wanted, given).is_none())
                    .then_some(CONVERSION),
            },
            (Kind::Pointer(_) | Kind::Library(..), _) if is_null && wanted.is_none() => Some(CONVERSION),
            (_, Kind::Pointer(_)) if self.types.bare(to) == Ty::BOOL => Some(CONVERSION),
            (Kind::Pointer(_), Kind::Library(..)) if self.types.is_void_pointer(to) && given.is_none() => {
                (self.types.library(from) == Some(Library::Other)).then_some(CONVERSION)
            }
            (Kind::Class { class, .. }, _) if self.as_base(from, class).is_some() => Some(PROMOTION),
            (Kind::Library(..), Kind::Class { .. })
                if self.ancestry(from).into_iter().any(|base| self.is_same(base, to) == Some(true)) =>
            {
                Some(PROMOTION)
            }
            _ if !may_construct => None,
            (Kind::Class { class, .. }, _) => {
                for function in self.index[class].constructors.clone() {
                    let callee = Callee { function, owner: Some(self.types.bare(to)), arguments: &[] };
                    if !self.index[function].flags.is_explicit
                        && self.takes_count(function, std::slice::from_ref(operand))
                    {
                        let first = self.parameter_types(callee).first().map(|&ty| self.types.referent(ty));
                        if first.is_some_and(|first| self.cost(first, operand, false).is_some()) {
                            return Some(BY_CLASS);
                        }
                    }
                }
                self.has_conversions(from).then_some(BY_CLASS + 1)
            }
            _ if self.has_conversions(from) => Some(BY_CLASS),
            _ => match (self.types.library(to), self.types.library(from)) {
                (Some(Library::String), _) => (self.types.is_textual(from)
                    && self.types.library(from) != Some(Library::List))
                .then_some(BY_CLASS),
                (Some(Library::Buffer), Some(Library::Buffer | Library::Image)) => Some(PROMOTION),
                (Some(Library::Holder), _) => Some(BY_CLASS),
                (Some(Library::List), _)
                    if self.is_named(to, &["span"]) && self.types.is_aggregate(operand.ty) =>
                {
                    Some(BY_CLASS)
                }
                (Some(Library::Pointer), Some(Library::Pointer)) => {
                    let class = self.types.class(self.types.argument(to, 0))?;
                    self.as_base(self.types.argument(from, 0), class).map(|_| BY_CLASS)
                }
                (Some(first), Some(second))
                    if first == second && first != Library::Other && first != Library::List =>
                {
                    Some(BY_CLASS)
                }
                // What a type converts to cannot be told without its header.
                _ => (is_opaque(self, to) || is_opaque(self, from)).then_some(BY_CLASS + 2),
            },
        }
    }

    fn has_conversions(&mut self, ty: Ty) -> bool {
        self.ancestry(ty)
            .into_iter()
            .filter_map(|one| self.types.class(one))
            .any(|class| !self.index[class].conversions.is_empty())
    }

    /// None if the template does not take these operands.
    fn deduce_call(
        &mut self,
        callee: Callee<'a>,
        explicit: &[Ty],
        operands: &[Term<'a>],
    ) -> Option<&'a [Ty]> {
        let (template, signature) =
            (self.index[callee.function].parameters, self.index[callee.function].signature);
        let mut deduction = Deduction::new(template);
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let given = operands.get(position..).unwrap_or_default();
            if parameter.is_pack {
                self.deduce_pack(&mut deduction, parameter.ty, given)?;
            } else if let Some(operand) =
                given.first().filter(|operand| !matches!(operand.held, Held::Braces(_)))
            {
                let is_given = deduction
                    .position_of_type(base_of(parameter.ty))
                    .is_some_and(|position| position < explicit.len());
                if !is_given && !self.deduce_operand(&mut deduction, parameter.ty, operand.ty) {
                    return None;
                }
            } else if !given.is_empty() && takes_any_type(parameter.ty, template) && explicit.is_empty() {
                return None;
            }
        }
        let mut env = self.env_at(self.index[callee.function].site, callee.owner);
        let mut arguments = Vec::new();
        for (position, parameter) in template.iter().enumerate() {
            let given = explicit.get(position..).unwrap_or_default();
            let argument = match (given.first(), deduction.found[position], parameter.default) {
                (Some(_), ..) if parameter.is_pack => self.pack_of(given),
                (Some(&ty), ..) | (_, Some(ty), _) => ty,
                (_, _, Some(default)) => self.within(env.clone(), |walk| walk.template_argument(default)),
                _ if parameter.is_pack => self.pack_of(&[]),
                _ if operands.iter().any(|operand| operand.ty == Ty::OPEN) => Ty::OPEN,
                _ => Ty::UNKNOWN,
            };
            let constraint = match parameter.kind {
                TemplateParameterKind::Value(ty) => self.within(env.clone(), |walk| walk.resolve(ty)),
                _ => Ty::UNKNOWN,
            };
            if argument == Ty::INVALID || constraint == Ty::INVALID {
                return None;
            }
            env.bind_parameters(std::slice::from_ref(parameter), &[argument]);
            arguments.push(argument);
        }
        let arguments = &*self.arena.alloc_slice_copy(&arguments);
        (self.result_type(Callee { arguments, ..callee }) != Ty::INVALID).then_some(arguments)
    }

    fn pack_of(&mut self, types: &[Ty]) -> Ty {
        self.types.intern(Kind::Pack(self.arena.alloc_slice_copy(types)))
    }

    fn deduce_pack(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: &'a Type<'a>,
        operands: &[Term<'a>],
    ) -> Option<()> {
        let is_pack_of_pattern = |parameter: &TemplateParameter<'_>| {
            parameter.is_pack
                && parameter
                    .name
                    .is_some_and(|name| base_of(pattern).tokens.0.iter().any(|token| token.is(name.text())))
        };
        let Some(position) = deduction.parameters.iter().position(is_pack_of_pattern) else {
            return Some(());
        };
        let mut types = Vec::new();
        for operand in operands {
            deduction.found[position] = None;
            self.deduce_operand(deduction, pattern, operand.ty).then_some(())?;
            types.push(deduction.found[position].unwrap_or_default());
        }
        deduction.found[position] =
            Some(if operands.iter().any(is_several) { Ty::OPEN } else { self.pack_of(&types) });
        Some(())
    }

    fn deduce_operand(&mut self, deduction: &mut Deduction<'a>, pattern: &'a Type<'a>, ty: Ty) -> bool {
        match pattern.kind {
            _ if !deduction.is_in(pattern)
                && !matches!(
                    pattern.kind,
                    TypeKind::LvalueReference(Type { kind: TypeKind::Array { .. }, .. })
                ) =>
            {
                true
            }
            TypeKind::LvalueReference(inner) | TypeKind::RvalueReference(inner) => {
                self.deduce(deduction, inner, ty)
            }
            _ => {
                let ty = self.types.decayed(ty);
                self.deduce(deduction, pattern, ty)
            }
        }
    }

    /// False if the type cannot have that form.
    fn deduce(&mut self, deduction: &mut Deduction<'a>, pattern: &'a Type<'a>, ty: Ty) -> bool {
        if let Some(position) = deduction.position_of_type(pattern) {
            let earlier = deduction.found[position].filter(|&earlier| !self.types.is_unknown(earlier));
            deduction.found[position] = earlier.or(Some(ty));
            return earlier.is_none_or(|earlier| self.is_same(earlier, ty) != Some(false));
        }
        if self.types.is_unknown(ty) {
            deduction.is_unsure = true;
            return true;
        }
        match (pattern.kind, self.types.kind(ty)) {
            (TypeKind::Pointer(inner) | TypeKind::Array { element: inner, .. }, Kind::Pointer(pointee))
            | (
                TypeKind::LvalueReference(inner) | TypeKind::RvalueReference(inner),
                Kind::Reference(pointee),
            ) => self.deduce(deduction, inner, pointee),
            (TypeKind::Array { element, length }, Kind::Array(inner, count)) => {
                if let (Some(Expr { kind: ExprKind::Name(name), .. }), Some(count)) = (length, count)
                    && let Some(position) = deduction.position(name)
                {
                    deduction.found[position] = Some(self.types.intern(Kind::Constant(count)));
                }
                self.deduce(deduction, element, inner)
            }
            (TypeKind::Pointer(inner), Kind::Function) => matches!(inner.kind, TypeKind::Function(_)),
            (
                TypeKind::Pointer(_)
                | TypeKind::Array { .. }
                | TypeKind::LvalueReference(_)
                | TypeKind::RvalueReference(_),
                _,
            ) => false,
            (TypeKind::Named(name), _) => self.deduce_instance(deduction, name, ty),
            _ => true,
        }
    }

    /// `Box<T>` against a type, or one of its bases.
    fn deduce_instance(&mut self, deduction: &mut Deduction<'a>, name: &'a Name<'a>, ty: Ty) -> bool {
        let (Some(word), Some(patterns)) = (name.last().identifier(), name.last().arguments) else {
            return true;
        };
        if word.ends_with("_t") || name.qualifier().iter().any(|segment| segment.arguments.is_some()) {
            return true;
        }
        for instance in self.ancestry(ty) {
            let is_instance = match self.types.kind(instance) {
                Kind::Class { class, .. } => self.index[class].name == word,
                Kind::Library(name, _) => last_part(name) == word,
                _ => false,
            };
            if is_instance {
                let mut arguments = Vec::new();
                for &argument in self.types.arguments(instance) {
                    match self.types.kind(argument) {
                        Kind::Pack(types) => arguments.extend(types),
                        _ => arguments.push(argument),
                    }
                }
                return self.deduce_list(deduction, patterns, &arguments, false);
            }
        }
        // It may be an alias of the template.
        let mut around = self.index.scopes_around(self.frame.env.site.scope);
        let unit = self.frame.env.unit;
        around.any(|scope| {
            matches!(self.index.declared(unit, scope, word)[..], [super::index::Entity::Alias(_), ..])
        })
    }

    /// With `is_strict`, an argument that names no parameter must be equal too.
    fn deduce_list(
        &mut self,
        deduction: &mut Deduction<'a>,
        patterns: &'a [TemplateArgument<'a>],
        given: &[Ty],
        is_strict: bool,
    ) -> bool {
        for (position, pattern) in patterns.iter().enumerate() {
            let written = if let TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _) = pattern.value {
                Some(ty)
            } else {
                None
            };
            let parameter = match pattern.value {
                TypeOrExpr::Expr(Expr { kind: ExprKind::Name(name), .. }) => deduction.position(name),
                _ => written.and_then(|written| deduction.position_of_type(written)),
            };
            let rest = given.get(position..).unwrap_or_default();
            match (parameter, written, rest.first()) {
                (Some(parameter), ..) if pattern.is_expansion => {
                    deduction.found[parameter] = Some(self.pack_of(rest))
                }
                (.., None) => {}
                (_, Some(written), Some(&ty)) if deduction.is_in(written) => {
                    let fits = self.deduce(deduction, written, ty);
                    if !fits {
                        return false;
                    }
                }
                (Some(parameter), _, Some(&ty)) => deduction.found[parameter] = Some(ty),
                (.., Some(&ty)) if is_strict => {
                    let wanted = self.template_argument(pattern.value);
                    match self.is_same(wanted, ty) {
                        Some(false) => return false,
                        answer => deduction.is_unsure |= answer.is_none(),
                    }
                }
                _ => {}
            }
        }
        true
    }

    /// The arguments of a specialisation, if it is for those that are given. None if that cannot be told.
    pub(super) fn match_pattern(
        &mut self,
        parameters: &'a [TemplateParameter<'a>],
        patterns: &'a [TemplateArgument<'a>],
        given: &[Ty],
    ) -> Option<Option<&'a [Ty]>> {
        let mut deduction = Deduction::new(parameters);
        let is_open = patterns.last().is_some_and(|last| last.is_expansion);
        let fits_count =
            if is_open { given.len() + 1 >= patterns.len() } else { given.len() <= patterns.len() };
        if !fits_count || !self.deduce_list(&mut deduction, patterns, given, true) {
            return Some(None);
        }
        // A pattern for an argument that is left out is a condition, such as `enable_if`.
        let is_sure = !deduction.is_unsure && (is_open || given.len() == patterns.len());
        let arguments: Vec<Ty> = deduction.found.iter().map(|found| found.unwrap_or_default()).collect();
        is_sure.then(|| Some(&*self.arena.alloc_slice_copy(&arguments)))
    }
}
