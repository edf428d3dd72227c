//! Why a Rust type has no layout, or only a doubtful one.
//!
//! A problem travels with its type, and becomes a diagnostic only if that type's layout is shown.

use super::names::Absence;
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::read::missing_type;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Problem {
    /// Nowhere within the built-in library. It then takes the place of the use.
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Cause {
    Missing {
        name: String,
        absence: Absence,
    },
    GenericParameter(String),
    /// A kind of type that is not followed, or one that is left to inference.
    Unsupported(String),
    UnknownConstant,
    Recursive(String),
    InvalidRepr(String),
    /// Whether a field or a `repr` applies depends on a switch that is not settled.
    Conditional(String),
    /// No `repr`, or a tuple.
    Unspecified(String),
    Unsized(String),
    TooDeep,
    TooLarge,
    /// With this and what follows, there is a layout all the same.
    FatPointer(String),
    /// It is `Unspecified`, but a kernel takes it, so rustc's layout is shown.
    ChosenByRustc(String),
    PointeeTakenAsSized(String),
    FeatureTakenAsOff {
        feature: String,
        name: String,
    },
    AttributeMacro {
        attribute: String,
        name: String,
    },
}

impl Problem {
    /// Gives it the place of a use, if it has none.
    pub fn or_at(self, span: Span) -> Self {
        if self.span == Span::NOWHERE { Self { span, ..self } } else { self }
    }

    pub fn diagnostic(&self) -> Diagnostic {
        let span = self.span;
        let error = |code, message: String| Diagnostic::error(code, span, message);
        let unpromised = |message: String| Diagnostic::warning(Code::NoGuaranteedLayout, span, message);
        match &self.cause {
            Cause::Missing { name, absence } => {
                let what = match absence {
                    Absence::Undefined => "is not defined",
                    Absence::PerhapsUnseen => {
                        "is not defined here, and may come from a file or a macro that was not read"
                    }
                    Absence::Unseen => "is defined in something that was not read",
                    Absence::Ambiguous => "has more than one definition",
                };
                missing_type(name, span, format!("`{name}` {what}"))
            }
            Cause::GenericParameter(name) => {
                missing_type(name, span, format!("`{name}` is a generic parameter"))
            }
            Cause::Unsupported(name) => {
                error(Code::Unsupported, format!("the type `{name}` could not be worked out"))
            }
            Cause::UnknownConstant => {
                error(Code::UnknownConstant, "this constant could not be evaluated".to_owned())
            }
            Cause::Recursive(name) => error(Code::RecursiveType, format!("`{name}` contains itself")),
            Cause::InvalidRepr(name) => error(Code::Syntax, format!("the #[repr] of `{name}` is not valid")),
            Cause::Conditional(name) => {
                error(Code::Unsupported, format!("the layout of `{name}` depends on #[cfg]"))
            }
            Cause::Unspecified(name) => {
                unpromised(format!("Rust guarantees no layout for `{name}`, so it gets no offsets"))
                    .with_help("use a type with #[repr(C)]")
            }
            Cause::Unsized(name) => {
                unpromised(format!("`{name}` has no fixed size")).with_help("pass a pointer and a length")
            }
            Cause::TooDeep => error(Code::Limit, limits::too_deep("types")),
            Cause::TooLarge => error(Code::Limit, limits::too_large()),
            Cause::FatPointer(name) => {
                unpromised(format!("`{name}` is two words in today's rustc, but Rust does not guarantee it"))
                    .with_help("pass a pointer and a length")
            }
            Cause::ChosenByRustc(name) => {
                unpromised(format!("Rust guarantees no layout for `{name}`; the one shown is rustc 1.95's"))
                    .with_help("use a type with #[repr(C)]")
            }
            Cause::PointeeTakenAsSized(name) => {
                let message =
                    format!("`{name}` is not in sight; a pointer to it is 8 bytes unless it is unsized");
                let help =
                    format!("paste its definition, or say that it is sized: --assume '{name}=SIZE:ALIGN'");
                Diagnostic::warning(Code::UnknownType, span, message).with_help(help)
            }
            Cause::AttributeMacro { attribute, name } => {
                let message =
                    format!("`#[{attribute}]` is a macro, and is taken to leave `{name}` as it is written");
                Diagnostic::warning(Code::DoubtfulMacro, span, message)
                    .with_help("paste the output of `cargo expand`")
            }
            Cause::FeatureTakenAsOff { feature, name } => {
                let message = format!(
                    "the Cargo feature `{feature}` changes the alignment of `{name}`, and is taken as off"
                );
                Diagnostic::warning(Code::CfgSwitch, span, message)
                    .with_help(format!("if it is on, as it is with cust, say so: -D feature={feature}"))
            }
        }
    }
}
