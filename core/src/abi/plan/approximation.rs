//! Why a listing may differ from llc's although the layout holds. Each displays as a clause after "because".

use std::fmt;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Approximation {
    LlcCrashes,
    /// The release's IR lacks a type or an attribute of the signature.
    Unreadable,
    NoVariadicCalls,
    VariadicArray,
    InferredHiddenArguments,
    OddLanes,
    OddIntegerMember,
    MisalignedOddResult,
    MisalignedOddPairs,
    MisalignedSmallLanes,
    BytePairMember,
    MiscountedBytePair,
    CopyLoopBesideOddVector,
    CopyLoopBesidePair,
    MaskedAcrossPairs,
    MergedStructLoads,
    RepeatsLeftOut,
    SmallLaneScheduling,
    MisalignedWithoutHsa,
    MisalignedIllegalType,
    OddBfloatVector,
    OddIntegerMemberLoads,
    WholeStackValues,
    UnderalignedByVal,
    PreloadCount,
    TiedLoads,
    DistantWidening,
    SgprNumbers,
    PartlyUsedLoads,
    MisalignedMerge,
    LongChains,
    ByteBeforeMisaligned,
}

impl Approximation {
    /// Whether llc gives no listing at all.
    pub fn voids_listing(self) -> bool {
        matches!(self, Self::LlcCrashes | Self::Unreadable)
    }
}

impl fmt::Display for Approximation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::LlcCrashes => "llc crashes on it",
            Self::Unreadable => "this release cannot read the signature",
            Self::NoVariadicCalls => "this release has no variadic calls",
            Self::VariadicArray => "the array of a variadic call's extra arguments is left out",
            Self::InferredHiddenArguments => {
                "this release's llc drops the hidden arguments that the body does not need"
            }
            Self::PartlyUsedLoads => {
                "how a load shrinks when only some of its pieces are used is not modelled"
            }
            Self::MisalignedMerge => "whether misaligned loads of small lanes merge depends on the schedule",
            Self::ByteBeforeMisaligned => {
                "whether a byte is copied together with a misaligned member is not modelled"
            }
            Self::LongChains => "this release's vectoriser takes 64 loads at a time, which is not modelled",
            Self::OddLanes => "vectors with lanes of an unusual width are not modelled exactly",
            Self::OddIntegerMember => "odd integers within aggregates are modelled on LLVM 22",
            Self::MisalignedOddResult => {
                "which spare bytes of a misaligned odd integer move is not modelled exactly"
            }
            Self::MisalignedOddPairs => "how lanes pair up in a misaligned odd vector is not modelled",
            Self::MisalignedSmallLanes => "misaligned vectors of small lanes are modelled on LLVM 22",
            Self::MiscountedBytePair => {
                "this release miscounts a `<2 x i8>`, and can lose the arguments after it"
            }
            Self::SgprNumbers => "in this release the first SGPR of an `inreg` argument depends on the body",
            Self::TiedLoads => {
                "two loads start at one offset, and which of them merges depends on the schedule"
            }
            Self::DistantWidening => {
                "how far into a kernel this release loads three dwords as four is not modelled"
            }
            Self::UnderalignedByVal => {
                "this release reads an under-aligned `byval` in parts, which is not modelled"
            }
            Self::PreloadCount => "this release can stop preloading before the SGPRs run out",
            Self::BytePairMember => "this release can read past a `<2 x i8>` within an aggregate",
            Self::CopyLoopBesideOddVector => {
                "the loop that copies a large vector changes how odd ones are read"
            }
            Self::CopyLoopBesidePair => {
                "the loop that copies a large vector changes how a pair of halves is read"
            }
            Self::MaskedAcrossPairs => {
                "masked loads over both words and pairs of 16-bit lanes are not modelled"
            }
            Self::MergedStructLoads => "the merging of a struct's loads is modelled on LLVM 22",
            Self::RepeatsLeftOut => "the arguments are so large that repeats are left out",
            Self::SmallLaneScheduling => {
                "where loads of small lanes are scheduled before gfx8 is not modelled"
            }
            Self::MisalignedWithoutHsa => "how misaligned loads are split without HSA is not modelled",
            Self::MisalignedIllegalType => {
                "how misaligned wide integers and `bfloat` vectors merge is not modelled"
            }
            Self::OddBfloatVector => "how this release splits an odd vector of `bfloat` is not modelled",
            Self::OddIntegerMemberLoads => "odd integers within aggregates are modelled on later releases",
            Self::WholeStackValues => {
                "this release moves a 64-bit value to the stack whole, which is not modelled"
            }
        })
    }
}

/// All those of one function, each once, in the order in which they were found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Approximations(Vec<Approximation>);

impl Approximations {
    pub fn add(&mut self, approximation: Approximation) {
        if !self.0.contains(&approximation) {
            self.0.push(approximation);
        }
    }

    pub fn add_all(&mut self, others: &Self) {
        for &approximation in &others.0 {
            self.add(approximation);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn voids_listing(&self) -> bool {
        self.0.iter().any(|approximation| approximation.voids_listing())
    }

    /// A clause to follow "because", or none if the listing is exact. Where llc gives no listing, how ours
    /// might differ from it is beside the point.
    pub fn reason(&self) -> Option<String> {
        if let Some(void) = self.0.iter().find(|approximation| approximation.voids_listing()) {
            return Some(void.to_string());
        }
        let clauses: Vec<String> = self.0.iter().map(Approximation::to_string).collect();
        (!self.is_empty()).then(|| clauses.join(", and "))
    }
}
