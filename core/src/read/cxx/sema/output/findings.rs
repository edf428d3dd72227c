//! The diagnostics that belong to no listed function: kernels that may be lost, and assertions that fail.

use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::model::source::UnknownCause;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::attributes::unknown_macro;
use crate::read::cxx::sema::declarations::functions::FunctionId;
use crate::read::cxx::sema::outcome::{Failure, Unknown, UnknownId};
use crate::read::cxx::sema::scopes::ScopeId;
use crate::read::cxx::syntax::{Attribute, Builtin, DeclarationKind, ErrorKind, Tokens, TypeKind};
use crate::read::cxx::token::Token;

impl<'a> Sema<'a> {
    /// A kernel is never dropped in silence.
    pub(crate) fn report_unlisted(&mut self, function: FunctionId, failure: Failure) {
        if self[function].is_kernel {
            let unknown = self.harden(failure, self[function].span);
            let code = if matches!(self[unknown].cause, UnknownCause::Limit(_)) {
                Code::Limit
            } else {
                Code::UnknownLayout
            };
            let message = format!(
                "the parameters of `{}` are not known, because {}",
                self[function].name, self[unknown].cause
            );
            self.diagnostics.push(Diagnostic::error(code, self[function].span, message));
        }
    }

    pub(crate) fn report_unlisted_launch(&mut self, launch: Span, kernel: FunctionId, unknown: UnknownId) {
        let Unknown { name, cause, .. } = &self[unknown];
        let reason = match cause {
            // It is in a host template that nothing instantiates.
            UnknownCause::TemplateParameter => return,
            UnknownCause::Undefined | UnknownCause::NoMember => format!("`{}` is not defined", excerpt(name)),
            _ => cause.to_string(),
        };
        let name = self[kernel].name;
        let message = format!("this instance of `{name}` is not listed, because {reason}");
        let help = format!("give the template's arguments: --instantiate '{name}<...>'");
        self.diagnostics.push(Diagnostic::note(Code::TemplateArgument, launch, message).with_help(help));
    }

    pub(crate) fn check_assertions(&mut self) {
        for (declaration, env) in std::mem::take(&mut self.listing.assertions) {
            let DeclarationKind::StaticAssert(condition) = declaration.kind else { continue };
            let span = Tokens(&declaration.tokens.0[..1]).span().to(condition.tokens.span());
            if !span.is_in_main_file() {
                continue;
            }
            self.renew_steps();
            if self.isolated(|sema| sema.boolean_constant(condition, env)).0 == Ok(false) {
                let spelled = excerpt(&condition.tokens.spell());
                let message = format!("by argscope's layout this assertion fails: `{spelled}`");
                let help = "if the compiler accepts it, a macro or the host differs from your build's, and these \
                    offsets are wrong";
                self.diagnostics.push(Diagnostic::error(Code::StaticAssert, span, message).with_help(help));
            }
        }
    }

    /// Text that was not understood matters to the user if it may be, or hide, a kernel.
    pub(crate) fn report_unreadable(&mut self) {
        for error in std::mem::take(&mut self.listing.unreadable) {
            let is_alone = self.model.functions.is_empty() && self.missing_headers.is_empty();
            let is_kernel = mentions_kernel(error.tokens);
            match error.kind {
                ErrorKind::UnknownMacro => self.report_macro(error.tokens),
                ErrorKind::TooDeep if error.span.is_in_main_file() => {
                    self.diagnostics.push(Diagnostic::error(Code::Limit, error.span, error.to_string()))
                }
                _ if is_kernel || (error.span.is_in_main_file() && is_alone) => {
                    self.diagnostics.push(Diagnostic::error(Code::Syntax, error.span, error.to_string()))
                }
                _ if error.span.is_in_main_file() => {
                    self.diagnostics.push(Diagnostic::note(Code::Syntax, error.span, error.to_string()))
                }
                _ => {}
            }
        }
        for function in self.listing.functions.clone() {
            let function = &self[function];
            let returns_void = matches!(function.written.result.kind, TypeKind::Builtin(Builtin::Void));
            let has_space =
                function.is_kernel || function.has_attribute("device") || function.has_attribute("host");
            let marker = unknown_macro(function.specifiers.attributes).filter(|marker| {
                let name = marker.name.to_ascii_lowercase();
                name.contains("kernel") || name.contains("global")
            });
            if let (Some(marker), true) =
                (marker, returns_void && !has_space && function.span.is_in_main_file())
            {
                let message = format!(
                    "`{}` may be a kernel: the macro `{}` is not defined",
                    function.name, marker.name
                );
                self.diagnostics.push(hidden_kernel(marker.tokens.span(), message, true));
            }
        }
    }

    /// `__global__ void k ARGUMENTS(n) {}`
    pub(crate) fn report_hidden_parameters(&mut self, kernel: &str, marker: &Attribute<'a>) {
        let message =
            format!("the kernel `{kernel}` is not listed: the macro `{}` is not defined", marker.name);
        self.diagnostics.push(hidden_kernel(marker.tokens.span(), message, true));
    }

    /// A macro that is given a name and a type, as `DEFINE(fill_f32, float)` is, is likely to define a kernel.
    fn report_macro(&mut self, tokens: Tokens<'a>) {
        let [name, _, arguments @ .., _] = tokens.0 else { return };
        if !name.span.is_in_main_file() || self.missing_headers.is_empty() {
            return;
        }
        let is_type =
            |token: &Token<'a>| matches!(token.text(), "float" | "double" | "half" | "__half" | "int");
        let is_declared =
            |token: &Token<'a>| self.bindings_of(ScopeId::GLOBAL, token.text()).next().is_some();
        let is_likely = arguments.iter().any(is_type)
            && arguments
                .first()
                .is_some_and(|first| first.is_word() && !is_type(first) && !is_declared(first));
        let message = format!("the macro `{}` is not defined, and may define a kernel", name.text());
        self.diagnostics.push(hidden_kernel(name.span, message, is_likely));
    }
}

fn hidden_kernel(span: Span, message: String, is_likely: bool) -> Diagnostic {
    let diagnostic = if is_likely {
        Diagnostic::warning(Code::DoubtfulMacro, span, message)
    } else {
        Diagnostic::note(Code::DoubtfulMacro, span, message)
    };
    diagnostic.with_help("supply the header that defines it, or define it with -D")
}

pub(crate) fn mentions_kernel(tokens: Tokens<'_>) -> bool {
    tokens.0.iter().any(|token| matches!(token.text(), "__global__" | "__kernel"))
}
