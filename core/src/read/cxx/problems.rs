//! What stands between a function and its answer: unknown types, and what the compilers refuse.

use super::parse::Parsed;
use crate::abi::layout::Dialect;
use crate::base::diagnostics::{Code, Diagnostic, Severity, Span, excerpt};
use crate::base::options::{Compiler, Language};
use crate::model::source::{
    AddressSpace, Function, FunctionKind, Handle, Indirection, Param, Pointer, Scalar, TypeId, TypeKind,
    UnknownCause,
};
use crate::read::missing_type;

/// `is_main_interest` is off for a device function beside kernels, whose unknown types are then only notes.
pub(super) fn of(
    function: &Function,
    parsed: &Parsed,
    dialect: Dialect,
    missing: &[String],
    is_main_interest: bool,
) -> Vec<Diagnostic> {
    let is_kernel = function.kind == FunctionKind::Kernel;
    let is_void = matches!(parsed.model.bare(function.result), TypeKind::Void);
    let values = function
        .params
        .iter()
        .map(|param| (param.ty, param.span))
        .chain((!is_void).then_some((function.result, function.span)));
    let mut found: Vec<_> = values.filter_map(|(ty, span)| unknown(ty, span, parsed, missing)).collect();
    found.dedup_by(|a, b| a.message == b.message);
    for own in &mut found {
        own.severity = if is_kernel || is_main_interest { Severity::Error } else { Severity::Note };
        if function.is_generic && own.code == "template-argument"
            || function.is_generic && own.message.contains("not known") && own.missing_type.is_none()
        {
            own.help = Some(format!("give the template's arguments: --instantiate '{}<...>'", function.name));
        }
    }
    for param in function.params.iter().filter(|_| is_kernel) {
        let refusal = refusal(param, parsed, dialect);
        found.extend(refusal.map(|why| Diagnostic::error(Code::RefusedParameter, param.span, why)));
    }
    found
}

/// The error for a type whose size is not known, naming what is missing.
pub(super) fn unknown(ty: TypeId, used_at: Span, parsed: &Parsed, missing: &[String]) -> Option<Diagnostic> {
    let (model, laid) = (&parsed.model, &parsed.layouts[ty]);
    let crate::abi::layout::Obstacle { ty: root, cause } = laid.obstacle.as_ref()?;
    let (whole, name) = (&model[ty].name, &model[*root].name);
    let (cause, span) = match &model[*root].kind {
        TypeKind::Unknown(unknown) => (&unknown.cause, unknown.span),
        _ => (cause, model.span_of(*root)),
    };
    let span = if span.file == Span::NOWHERE.file || *cause == UnknownCause::TemplateParameter {
        used_at
    } else {
        span
    };
    let needs = if whole.trim_start_matches("const ") == name {
        String::new()
    } else {
        format!(", and `{whole}` needs it")
    };
    Some(match cause {
        UnknownCause::TemplateParameter => Diagnostic {
            code: "template-argument".to_owned(),
            ..missing_type(name, span, format!("the layout depends on the template argument `{name}`"))
        },
        UnknownCause::Undefined | UnknownCause::NoMember => {
            let headers = if missing.is_empty() {
                String::new()
            } else {
                format!(" (not found: {})", excerpt(&missing.join(", ")))
            };
            missing_type(name, span, format!("`{name}` is not defined{needs}{headers}"))
        }
        other => {
            let reason =
                if let UnknownCause::Other(reason) = other { reason.clone() } else { format!("{other:?}") };
            let stand_in = whole.trim_start_matches("const ");
            Diagnostic {
                code: if reason.contains("over the limit") { "limit" } else { "unknown-layout" }.to_owned(),
                ..missing_type(
                    stand_in,
                    span,
                    format!("the size of `{whole}` is not known, because {reason}"),
                )
            }
        }
    })
}

fn refusal(param: &Param, parsed: &Parsed, dialect: Dialect) -> Option<String> {
    let (model, laid) = (&parsed.model, &parsed.layouts[param.ty]);
    let (name, kind) = (&model[param.ty].name, model.bare(param.ty));
    if param.grid_constant && !param.is_const {
        return Some("a `__grid_constant__` parameter must be const".to_owned());
    }
    if dialect.language == Language::OpenCl {
        let what = match kind {
            TypeKind::Pointer(Pointer {
                space: AddressSpace::Unqualified | AddressSpace::Private | AddressSpace::Generic,
                ..
            }) => "a pointer that is not global, constant or local",
            TypeKind::Handle(Handle::Event) => "an event",
            _ => laid.forbidden_in_opencl.map(|_| "this type")?,
        };
        return Some(format!("OpenCL C does not allow {what} in a kernel's arguments"));
    }
    let is_refused = match kind {
        TypeKind::Pointer(pointer) => pointer.kind == Indirection::RvalueReference,
        TypeKind::Scalar(Scalar::Half) | TypeKind::Vector { .. } => true,
        TypeKind::Scalar(Scalar::Float128) => dialect.target.gpu.sm() < 100,
        _ => {
            laid.extent.is_some_and(|extent| extent.size.bytes() == 0) || name.starts_with("initializer_list")
        }
    };
    (is_refused && dialect.target.compiler == Compiler::Nvcc)
        .then(|| format!("nvcc does not accept `{name}` as a kernel parameter; clang does"))
}
