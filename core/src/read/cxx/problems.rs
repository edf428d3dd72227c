//! What stands between a function and its answer: unknown types, and what the compilers refuse.
//!
//! It takes a function whose types are laid out, and gives errors that name the cause and the way to supply it.

use crate::abi::layout::{Dialect, Layouts, Obstacle, OpenClRestriction};
use crate::base::diagnostics::{Code, Diagnostic, Remedy, Span, excerpt};
use crate::base::limits;
use crate::base::units::Size;
use crate::model::source::{
    AddressSpace, Function, FunctionKind, Handle, Indirection, MissingHeader, Model, Param, Scalar, TypeId,
    TypeKind, UnknownCause,
};
use crate::read::missing_type;

pub(super) struct Problems<'a> {
    pub model: &'a Model,
    pub layouts: &'a Layouts,
    pub dialect: Dialect,
    pub missing_headers: &'a [MissingHeader],
}

impl Problems<'_> {
    pub fn of_function(&self, function: &Function) -> Vec<Diagnostic> {
        let mut values: Vec<(TypeId, Span)> =
            function.params.iter().map(|param| (param.ty, param.span)).collect();
        if !matches!(self.model.bare(function.result), TypeKind::Void) {
            values.push((function.result, function.span));
        }
        let mut problems = Vec::new();
        let mut previous = None;
        for (ty, span) in values {
            let Some(obstacle) = &self.layouts[ty].obstacle else { continue };
            // Neighbours often share a type.
            let subject = Some((&self.model[ty].name, &obstacle.cause));
            if std::mem::replace(&mut previous, subject) == subject {
                continue;
            }
            let problem = self.explain(ty, obstacle, span);
            let lacks_arguments = function.is_generic && obstacle.cause == UnknownCause::TemplateParameter;
            problems.push(if lacks_arguments { ask_for_arguments(problem, function) } else { problem });
        }
        if function.kind == FunctionKind::Kernel && !self.dialect.is_host {
            for param in &function.params {
                let refusal = self.refusal(param);
                problems.extend(
                    refusal.map(|message| Diagnostic::error(Code::RefusedParameter, param.span, message)),
                );
            }
        }
        problems
    }

    /// The error for a type whose size is not known.
    pub fn of_type(&self, ty: TypeId, used_at: Span) -> Option<Diagnostic> {
        self.layouts[ty].obstacle.as_ref().map(|obstacle| self.explain(ty, obstacle, used_at))
    }

    fn explain(&self, ty: TypeId, obstacle: &Obstacle, used_at: Span) -> Diagnostic {
        let whole = self.model[ty].name.trim_start_matches("const ");
        let lacking = &self.model[obstacle.ty].name;
        let span =
            Some(self.model.span_of(obstacle.ty)).filter(|span| *span != Span::NOWHERE).unwrap_or(used_at);
        let because = || format!("the size of `{}` is not known, because {}", excerpt(whole), obstacle.cause);
        match &obstacle.cause {
            UnknownCause::TemplateParameter => {
                let message = format!("the layout depends on the template argument `{}`", excerpt(lacking));
                with_code(missing_type(lacking, used_at, message), Code::TemplateArgument)
            }
            UnknownCause::Undefined | UnknownCause::NoMember => {
                let mut message = format!("`{}` is not defined", excerpt(lacking));
                if whole != lacking {
                    message += &format!(", and `{}` needs it", excerpt(whole));
                }
                missing_type(lacking, span, message + &self.headers_not_found())
            }
            UnknownCause::MissingHeader(header) => {
                with_code(missing_type(whole, header.span, because()), Code::UnknownLayout)
                    .with_help("supply the header, or its folder with -I")
                    .with_remedy(Remedy::Header(header.name.to_string()))
            }
            UnknownCause::UndefinedName(name) | UnknownCause::UnknownAttribute(name) => {
                let message = because() + &self.headers_not_found();
                with_code(missing_type(whole, span, message), Code::UnknownLayout)
                    .with_help(format!(
                        "supply what defines it, or if it is a macro: -D '{}=...'",
                        excerpt(name)
                    ))
                    .with_remedy(Remedy::Macro(name.clone()))
            }
            UnknownCause::Limit(_) => with_code(missing_type(whole, span, because()), Code::Limit),
            _ => with_code(missing_type(whole, span, because()), Code::UnknownLayout).with_help(format!(
                "open the binary that `nvcc -G` or `clang -g` builds, which names every field; or give the size and \
                 alignment: --assume '{whole}=SIZE:ALIGN'"
            )),
        }
    }

    fn headers_not_found(&self) -> String {
        let names: Vec<&str> = self
            .missing_headers
            .iter()
            .take(limits::shown::MISSING_HEADERS)
            .map(|header| &*header.name)
            .collect();
        if names.is_empty() { String::new() } else { format!(" (not found: {})", excerpt(&names.join(", "))) }
    }

    fn refusal(&self, param: &Param) -> Option<String> {
        if param.grid_constant && !param.is_const {
            return Some("a `__grid_constant__` parameter must be const".to_owned());
        }
        if self.dialect.is_opencl() {
            let what = self.forbidden_in_opencl(param.ty)?;
            return Some(format!("OpenCL C does not allow {what} in a kernel's arguments"));
        }
        let name = excerpt(&self.model[param.ty].name);
        (self.dialect.is_nvcc_device() && self.is_refused_by_nvcc(param.ty))
            .then(|| format!("nvcc does not accept `{name}` as a kernel parameter; clang does"))
    }

    /// clang's `checkIsValidOpenCLKernelParameter`.
    fn forbidden_in_opencl(&self, ty: TypeId) -> Option<&'static str> {
        use AddressSpace::{Generic, Private, Unqualified};
        Some(match self.model.bare(ty) {
            TypeKind::Pointer(pointer) if matches!(pointer.space, Unqualified | Private | Generic) => {
                "a pointer that is not global, constant or local"
            }
            TypeKind::Handle(Handle::Event) => "an event",
            _ => match self.layouts[ty].forbidden_in_opencl? {
                OpenClRestriction::Bool => "`bool`",
                OpenClRestriction::PointerSizedInteger => "`size_t` or its relatives",
                OpenClRestriction::BitField => "a bit-field",
            },
        })
    }

    /// Measured with nvcc 12.9.
    fn is_refused_by_nvcc(&self, ty: TypeId) -> bool {
        match self.model.bare(ty) {
            TypeKind::Pointer(pointer) => pointer.kind == Indirection::RvalueReference,
            TypeKind::Scalar(Scalar::Half) | TypeKind::Vector { .. } => true,
            TypeKind::Scalar(Scalar::Float128) => self.dialect.target.gpu.sm() < 100,
            _ => {
                let class = self.model[self.model.unaliased(ty)].name.trim_start_matches("std::");
                class.starts_with("initializer_list<") || self.layouts[ty].shape.size() == Some(Size::ZERO)
            }
        }
    }
}

fn with_code(diagnostic: Diagnostic, code: Code) -> Diagnostic {
    Diagnostic { code: code.name().to_owned(), ..diagnostic }
}

fn ask_for_arguments(problem: Diagnostic, function: &Function) -> Diagnostic {
    let name = function.name.clone();
    let parameters = function.template_parameters.clone().unwrap_or_else(|| "...".to_owned());
    problem
        .with_help(format!("give the template's arguments: --instantiate '{name}<{parameters}>'"))
        .with_remedy(Remedy::Instantiate { name, parameters })
}
