//! Why a launch is neither a match nor a mismatch: what is not known, where its trail was lost, and what to do.

use std::fmt;

use super::guesses::GuessedHeader;
use super::places::Places;
use crate::base::diagnostics::excerpt;
use crate::base::limits;
use crate::model::launch::{HOLE, KernelName, Loss, Lost, Variant};
use crate::tools::judge::listed;

/// What is taken for granted about which kernel is launched.
#[derive(Clone)]
pub(super) enum Assumption {
    OnlyKernel {
        name: String,
    },
    NeverLoaded {
        name: String,
    },
    Prelude {
        file: String,
    },
    Header(GuessedHeader),
    /// Past [`limits::KERNEL_TEXTS`].
    UnreadSources,
    /// Past [`limits::KERNEL_MACROS`].
    UntriedMacros {
        count: usize,
    },
}

impl fmt::Display for Assumption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnlyKernel { name } => {
                write!(formatter, "it launches `{}`, the only kernel among the inputs", excerpt(name))
            }
            Self::NeverLoaded { name } => {
                write!(
                    formatter,
                    "names that no source defines, such as `{}`, are never loaded",
                    excerpt(name)
                )
            }
            Self::Header(GuessedHeader { name, file }) => write!(formatter, "`{}` is {file}", excerpt(name)),
            Self::UnreadSources => write!(
                formatter,
                "its kernel is not in a source past the limit of {}",
                limits::KERNEL_TEXTS_NAME
            ),
            Self::UntriedMacros { count } => write!(
                formatter,
                "of the {count} macros that its kernel turns on, those past the limit of {} change nothing when defined alone",
                limits::KERNEL_MACROS
            ),
            Self::Prelude { file } => {
                write!(formatter, "{file}, which defines the kernel's keyword, is put before its source")
            }
        }
    }
}

#[derive(Clone)]
pub(super) enum Reason {
    NotFound {
        name: KernelName,
        lost: Option<Lost>,
    },
    UnknownArguments {
        lost: Option<Lost>,
    },
    /// So many agree, and the launch may send more.
    UnknownCount {
        known: usize,
        lost: Option<Lost>,
    },
    /// So many agree, and the kernel's list goes on in a macro or a pack.
    OpenParameters {
        known: usize,
    },
    UnknownValues {
        parameters: Vec<String>,
        lost: Option<Lost>,
    },
    UnknownParameters {
        parameters: Vec<String>,
        type_name: String,
    },
    Surplus {
        argument: String,
    },
    /// Some of its kernels or branches fit, and this one does not.
    FitsSome {
        kernel: String,
        parameter: Option<String>,
    },
    FitsFurther {
        file: String,
    },
    FitsWithMacros {
        macros: Vec<String>,
    },
    /// It fits, but would not with these, which the build may define.
    FitsWithoutMacros {
        macros: Vec<String>,
    },
    /// The same, where the header that may define them was only guessed.
    FitsWithGuess {
        macros: Vec<String>,
        guess: GuessedHeader,
    },
    /// It fits one of the two, and not the other.
    Stale {
        binary: String,
        source: String,
        fits_source: bool,
    },
    FitsNone {
        count: usize,
        closest: String,
    },
    /// It is wrong on one path and right on another.
    WrongOnOnePath {
        kernel: String,
    },
    /// Another reason, which what lies past a limit might have settled.
    PastLimit {
        reason: Box<Reason>,
        lost: Lost,
    },
}

const HOW_TO_PAIR: &str = "name it in a comment, `argscope: kernel NAME`";
const HOW_TO_DECLARE: &str =
    "add the code that is missing to the inputs, or declare its wrapper in argscope.toml";
const HOW_TO_SETTLE: &str = "say which with -D or -U, or list the builds in argscope.toml";

fn as_flags(macros: &[String]) -> String {
    let flag = |definition: &String| match definition.strip_suffix(HOLE) {
        Some("") => "a macro whose value is not known".to_owned(),
        Some(name) => format!("-D{name}…"),
        None => format!("-D{definition}"),
    };
    macros.iter().map(flag).collect::<Vec<_>>().join(" ")
}

/// A clause that starts with a colon, or nothing.
fn trail(lost: Option<&Lost>, places: &mut Places<'_>) -> String {
    let Some(Lost { location, loss }) = lost else { return String::new() };
    let what = match loss {
        Loss::Parameter { name } => {
            format!("the parameter `{}`, which no caller in sight settles", excerpt(name))
        }
        Loss::Receiver => "the object that the method is called on".to_owned(),
        Loss::Stored { name } => {
            format!("`{}`, which no code in sight settles", excerpt(name.split('@').next().unwrap_or(name)))
        }
        Loss::Call { name, limit: None } => format!("a call of `{}`, which is not followed", excerpt(name)),
        Loss::Call { name, limit: Some(limit) } => {
            format!("a call of `{}`, which is not followed past the limit of {limit}", excerpt(name))
        }
        Loss::Undeclared { name } if name.is_empty() => "a type that is not declared in sight".to_owned(),
        Loss::Undeclared { name } => format!("`{}`, which is not declared in sight", excerpt(name)),
        Loss::Loop => "a loop whose count is not known".to_owned(),
        Loss::Expression => "an expression that is not worked out".to_owned(),
        Loss::Unreached => "code that no path was found to".to_owned(),
        Loss::Limit { limit } => format!("the limit of {limit}"),
    };
    let place = places.place(location);
    match place.file.as_str() {
        "" => format!(": the trail ends on line {}, at {what}", place.line),
        file => format!(": the trail ends in {file}:{}, at {what}", place.line),
    }
}

fn agreeing(known: usize) -> String {
    match known {
        0 => "no argument could be compared".to_owned(),
        1 => "the first argument agrees".to_owned(),
        _ => format!("the first {known} agree"),
    }
}

impl Reason {
    /// Names a limit that one of these variants met, where this reason may be due to it.
    pub fn with_limit(mut self, variants: &[Variant]) -> Self {
        let unasked = variants.iter().find_map(|variant| variant.unasked_callers.as_ref());
        match &mut self {
            Self::NotFound { lost: Some(lost), .. }
            | Self::UnknownArguments { lost: Some(lost) }
            | Self::UnknownCount { lost: Some(lost), .. }
            | Self::UnknownValues { lost: Some(lost), .. } => {
                if let (Loss::Parameter { .. } | Loss::Receiver | Loss::Stored { .. }, Some(unasked)) =
                    (&lost.loss, unasked)
                {
                    *lost = unasked.clone();
                }
            }
            // These come of not knowing the kernel's name, its source or its options.
            Self::FitsSome { .. }
            | Self::FitsFurther { .. }
            | Self::FitsWithMacros { .. }
            | Self::FitsWithoutMacros { .. } => {
                let mut names = variants.iter().filter_map(|variant| variant.lost_kernel.as_ref());
                let is_limit = |lost: &&Lost| {
                    matches!(lost.loss, Loss::Limit { .. } | Loss::Call { limit: Some(_), .. })
                };
                if let Some(lost) = names.find(is_limit).or(unasked) {
                    return Self::PastLimit { reason: Box::new(self), lost: lost.clone() };
                }
            }
            _ => {}
        }
        self
    }

    pub fn describe(&self, places: &mut Places<'_>) -> String {
        match self {
            Self::NotFound { name, lost } => {
                let trail = trail(lost.as_ref(), places);
                let missing = |name: &str| {
                    format!(
                        "no kernel `{}` is among the inputs{trail}; add its source, or {HOW_TO_PAIR}",
                        excerpt(name)
                    )
                };
                match name {
                    KernelName::Exact(name) => missing(name),
                    KernelName::Pattern(parts) if parts.iter().any(|part| !part.is_empty()) => {
                        missing(&parts.join("*"))
                    }
                    KernelName::Untraced(handle) if !handle.is_empty() => {
                        let handle = handle.split_whitespace().collect::<Vec<_>>().join(" ");
                        format!(
                            "`{}` could not be followed to a kernel{trail}; {HOW_TO_PAIR}",
                            excerpt(&handle)
                        )
                    }
                    _ => format!("its kernel could not be followed{trail}; {HOW_TO_PAIR}"),
                }
            }
            Self::UnknownArguments { lost } => {
                format!(
                    "its arguments could not be followed{}; {HOW_TO_DECLARE}",
                    trail(lost.as_ref(), places)
                )
            }
            Self::UnknownCount { known, lost } => {
                let remedy = match lost {
                    Some(Lost { loss: Loss::Loop, .. }) => "check the rest by hand",
                    _ => HOW_TO_DECLARE,
                };
                format!(
                    "{}, and more arguments may follow{}; {remedy}",
                    agreeing(*known),
                    trail(lost.as_ref(), places)
                )
            }
            Self::OpenParameters { known } => format!(
                "{}, and the kernel's other parameters are not known; define the macro or name the instance that makes them",
                agreeing(*known)
            ),
            Self::UnknownValues { parameters, lost } => format!(
                "the type of what is sent for {} is not known{}; convert it where it is sent",
                if parameters.is_empty() { "a parameter".to_owned() } else { listed(parameters) },
                trail(lost.as_ref(), places)
            ),
            Self::UnknownParameters { parameters, type_name } => {
                let remedy = match type_name.contains(HOLE) || type_name.contains('…') {
                    true => "its text is made at run time".to_owned(),
                    false => format!("say what `{}` is with -D, --assume or a prelude", excerpt(type_name)),
                };
                format!("the kernel's type for {} is not known; {remedy}", listed(parameters))
            }
            Self::Surplus { argument } => {
                format!(
                    "it sends more arguments than the kernel reads, from `{}` on; remove them",
                    excerpt(argument)
                )
            }
            Self::FitsSome { kernel, parameter } => {
                let at =
                    parameter.as_ref().map(|name| format!(" at `{}`", excerpt(name))).unwrap_or_default();
                format!(
                    "it fits some of the kernels or branches that it may have, but on one path not `{}`{at}; \
                     if that path is never taken, {HOW_TO_PAIR}",
                    excerpt(kernel)
                )
            }
            Self::FitsFurther { file } => {
                format!("it fits only a kernel of that name in {file}; if that is meant, check the two alone")
            }
            Self::FitsWithMacros { macros } => {
                format!("it fits only if the kernel is built with {}; {HOW_TO_SETTLE}", as_flags(macros))
            }
            Self::FitsWithoutMacros { macros } => format!(
                "it fits unless the kernel is built with {}, and the build's options are not all known; {HOW_TO_SETTLE}",
                as_flags(macros)
            ),
            Self::FitsWithGuess { macros, guess } => format!(
                "it fits unless the kernel is built with {}, and `{}` was found only by its name, as {}; \
                 give the build's include folders with -I",
                as_flags(macros),
                excerpt(&guess.name),
                guess.file
            ),
            Self::Stale { binary, source, fits_source } => {
                let [fitted, other] = if *fits_source { [source, binary] } else { [binary, source] };
                format!("it fits {fitted} but not {other}, so {binary} is stale; build it again")
            }
            Self::FitsNone { count, closest } => {
                format!("it fits none of {count} kernels; the differences are with `{}`", excerpt(closest))
            }
            Self::WrongOnOnePath { kernel } => {
                format!("it is wrong on one of its paths, which launches `{}`", excerpt(kernel))
            }
            Self::PastLimit { reason, lost } => {
                format!("{}. A limit may be the cause{}", reason.describe(places), trail(Some(lost), places))
            }
        }
    }
}
