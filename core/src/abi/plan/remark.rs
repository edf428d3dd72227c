//! What is unusual in how one parameter travels. Each displays as a sentence.

use std::fmt;

use super::Location;
use crate::base::limits;
use crate::model::ir::OtherUse;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Remark {
    RaisedAlignment,
    /// A PTX `byval` that the callee does not read from parameter space.
    ReadAsLocalMemory,
    Preloaded {
        first: Location,
    },
    PreloadingEnds(PreloadObstacle),
    /// A result that does not fit in so many VGPRs.
    ReturnedInMemory {
        vgprs: u64,
    },
    Copied {
        to: Location,
    },
    OutArgument,
    NotRewritten(RewriteRefusal),
    RewriteUndecided,
    RewriteUntried,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum PreloadObstacle {
    ByReference,
    Aggregate,
    NoSgprs,
}

/// Why a pointer parameter does not become part of the result.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum RewriteRefusal {
    Body(OtherUse),
    Variadic,
    StructReturn,
    NotPrivate,
    ByVal,
    TooLarge { registers: u64 },
    BitcastToAggregate,
    BitcastFromAggregate,
    BitcastChangesSize,
    MayBeOverwritten,
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RaisedAlignment => out.write_str("Aligned to 16 because only this module can call the function."),
            Self::ReadAsLocalMemory => {
                out.write_str("It holds so large a vector that the callee reads it as local memory.")
            }
            Self::Preloaded { first } => write!(out, "Preloaded, from {first} on."),
            Self::PreloadingEnds(obstacle) => write!(out, "Preloading ends here, because {obstacle}."),
            Self::ReturnedInMemory { vgprs } => write!(
                out,
                "Too large for {vgprs} VGPRs: it is stored through a pointer that the caller passes in v0."
            ),
            Self::Copied { to } => write!(out, "Copied to the stack, at {to}."),
            Self::OutArgument => out.write_str("An out-argument: rewriting returns its value in registers."),
            Self::NotRewritten(refusal) => write!(out, "Not rewritten as an out-argument, because {refusal}."),
            Self::RewriteUntried => write!(out, "Only a function's first {} private pointers are tried as out-arguments.", limits::OUT_CANDIDATES),
Self::RewriteUndecided => out.write_str(
                "Whether it is rewritten as an out-argument depends on alias analysis, which is not modelled.",
            ),
        }
    }
}

impl fmt::Display for PreloadObstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::ByReference => "it is passed by reference",
            Self::Aggregate => "it is an aggregate",
            Self::NoSgprs => "no user SGPRs are left for it",
        })
    }
}

impl fmt::Display for RewriteRefusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::TooLarge { registers } => {
                return write!(out, "it does not fit in the {registers} return registers");
            }
            Self::Body(OtherUse::VolatileStore) => "a store to it is volatile or atomic",
            Self::Body(OtherUse::MixedTypes) => "its stores have different types",
            Self::Body(OtherUse::NotOnlyStored) => "the body does more with it than store to it",
            Self::Body(OtherUse::NeverStored) => "the body never stores to it",
            Self::Body(OtherUse::ReturnWithoutStore) => "a block returns without storing to it first",
            Self::Body(OtherUse::NeverReturns) => "the function never returns",
            Self::Body(OtherUse::UnknownType) => {
                "the type stored through it is not known: give it, as in `--out p=i32`"
            }
            Self::Variadic => "the function is variadic",
            Self::StructReturn => "the function has an sret parameter",
            Self::NotPrivate => "it is not a private pointer, in address space 5",
            Self::ByVal => "it is byval",
            Self::BitcastToAggregate => "the bitcast is to an aggregate",
            Self::BitcastFromAggregate => "the bitcast is from an array or a struct of several members",
            Self::BitcastChangesSize => "the bitcast changes the size",
            Self::MayBeOverwritten => "a later store may overwrite it",
        })
    }
}
