//! What a number takes for granted. Such a number is shown, with a mark that every view and tool carries on.

use std::fmt;

use crate::base::diagnostics::Span;
use crate::base::limits;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Assumption {
    /// A condition at `span` tested a macro that nothing in sight defines, but that a missing header may.
    UndefinedMacro { name: String, header: String, span: Span },
    /// A missing header does not specialize this class template.
    NoSpecialization { template: String, header: String },
    /// A missing header has no type of its own under this built-in name.
    NoRedeclaration { name: String, header: String },
    /// A missing header leaves no `#pragma pack` behind it.
    NoPacking { header: String },
    /// A question of an `#if` that could not be answered is false.
    FalseCondition { question: String },
    /// A macro whose definition is not in sight leaves this type, or else the parameters, as written.
    HarmlessMacro { name: String, changed: Option<String> },
    /// A name that could be a macro is what it seems.
    PlainName { name: String, role: NameRole },
    /// The `assume` option said what a type is: `SIZE:ALIGN`, or another type.
    GivenType { name: String, value: String },
    /// nvcc's device code follows the usual rules for a record of a kind for which it does not always.
    RegularInNvcc { record: String },
    /// A Rust pointer's pointee is not in sight. Were it unsized, the pointer would be two words.
    SizedPointee { name: String },
    /// A Cargo feature of a built-in crate changes a layout, and the options do not set it.
    FeatureOff { name: String },
    /// A Rust kernel takes a type whose layout the language leaves to the compiler.
    RustcLayout,
}

/// What a name is taken for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum NameRole {
    Variable,
    Member,
    Parameter,
    Enumerator,
    Type,
    /// A type, to which a pointer has the usual size.
    Pointee,
}

impl fmt::Display for Assumption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RustcLayout => {
                formatter.write_str("types without #[repr(C)] are laid out as by rustc 1.95")
            }
            Self::RegularInNvcc { record } => {
                write!(formatter, "nvcc follows its usual rules for `{record}`")
            }
            Self::SizedPointee { name } => write!(formatter, "`{name}` is sized"),
            Self::FeatureOff { name } => write!(formatter, "the Cargo feature `{name}` is off"),
            Self::UndefinedMacro { name, header, .. } => {
                write!(formatter, "the missing `{header}` does not define `{name}`")
            }
            Self::NoSpecialization { template, header } => {
                write!(formatter, "the missing `{header}` does not specialize `{template}`")
            }
            Self::NoRedeclaration { name, header } => {
                write!(formatter, "the missing `{header}` does not declare its own `{name}`")
            }
            Self::NoPacking { header } => write!(formatter, "the missing `{header}` sets no `#pragma pack`"),
            Self::FalseCondition { question } => write!(formatter, "`{question}` is false"),
            Self::HarmlessMacro { name, changed: Some(changed) } => {
                write!(formatter, "the macro `{name}` does not change `{changed}`")
            }
            Self::HarmlessMacro { name, changed: None } => {
                write!(formatter, "the macro `{name}` is only a qualifier")
            }
            Self::PlainName { name, role } => {
                let meaning = match role {
                    NameRole::Variable => "a variable, and no macro for an attribute",
                    NameRole::Member => "a member, and no macro",
                    NameRole::Parameter => "a parameter, and no macro for the rest of its type",
                    NameRole::Enumerator => "one enumerator, and no macro for a list",
                    NameRole::Type => "one type, and no macro for more",
                    NameRole::Pointee => "in the usual address space",
                };
                write!(formatter, "`{name}` is {meaning}")
            }
            Self::GivenType { name, value } => match value.split_once(':') {
                Some((size, align)) if size.trim().parse::<u64>().is_ok() => {
                    write!(formatter, "`{name}` is {} bytes aligned to {}", size.trim(), align.trim())
                }
                _ => write!(formatter, "`{name}` is `{value}`"),
            },
        }
    }
}

/// Adds those of `more` that `assumptions` lacks, up to a number that still marks the result and can be read.
pub(crate) fn merge<'a>(assumptions: &mut Vec<Assumption>, more: impl IntoIterator<Item = &'a Assumption>) {
    for assumption in more {
        if assumptions.len() < limits::shown::ASSUMPTIONS && !assumptions.contains(assumption) {
            assumptions.push(assumption.clone());
        }
    }
}
