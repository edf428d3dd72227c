//! The rules: each behaviour that some LLVM releases have and others lack.
//!
//! A row is `Name: releases, "LLVM function", "suite case", "what holds"`. The ranges are measured: the
//! `rules` suite is recorded under every release, and a test checks that each case turns on its rule.

use super::Description;
use crate::base::target::Releases;

macro_rules! rules {
    ($($name:ident: $range:ident($($release:literal),+), $source:literal, $case:literal, $summary:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Debug)]
        pub(crate) enum Rule { $(#[doc = $summary] $name,)* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn description(self) -> &'static Description {
                const DESCRIPTIONS: &[Description] = &[$(Description {
                    name: stringify!($name),
                    releases: Releases::$range($($release),+),
                    source: $source,
                    #[cfg(test)]
                    case: $case,
                    summary: $summary,
                }),*];
                &DESCRIPTIONS[self as usize]
            }
        }
    };
}

rules! {
    // Types and attributes.
    ByRef: since(12), "AMDGPULowerKernelArguments", "rules by_reference",
        "A kernel's argument can be `byref`, and is then read where it lies.";
    Bfloat: since(17), "NVPTXTargetLowering::NVPTXTargetLowering", "rules brain",
        "`bfloat` can be passed.";
    AlignedI256: since(22), "computeNVPTXDataLayout", "rules aligned_i256",
        "An `i256` is aligned to 32 bytes, where it was aligned to 16.";
    TensorMemoryPointers: since(21), "computeNVPTXDataLayout", "rules tensor_memory",
        "Pointers to tensor memory have 32 bits, as have short pointers to cluster memory.";
    BufferPointers: since(17), "computeAMDDataLayout", "rules buffer_resource",
        "Pointers in address spaces 7 and 8 have 160 and 128 bits.";
    StridedBufferPointers: since(18), "computeAMDDataLayout", "rules strided_buffer",
        "Pointers in address space 9 have 192 bits.";

    // NVPTX: declarations.
    RaisedLocalAlignment: since(15), "NVPTXTargetLowering::getFunctionParamOptimizedAlign", "rules local",
        "The aggregates of a function that only its own module can call are aligned to 16.";
    ByValKeepsTypeAlignment: since(15), "NVPTXTargetLowering::getFunctionByValParamAlign", "rules underaligned",
        "A `byval` is at least as aligned as its type, whatever `align` says.";
    ByValAlignedToFour: until(16), "NVPTXAsmPrinter::emitFunctionParamList", "rules byval_byte",
        "A device function's `byval` is aligned to at least 4.";
    AlignmentCap: since(19), "NVPTXTargetLowering::getFunctionParamOptimizedAlign", "rules huge_vector",
        "No type's own alignment counts for more than 128.";
    AlignStack: since(19), "NVPTXTargetLowering::getFunctionArgumentAlignment", "rules stated",
        "`alignstack` sets the alignment of a parameter.";
    RoundedScalars: since(15), "promoteScalarArgumentSize", "rules rounded",
        "A device function's integer of 33 to 63 bits is declared with 64.";
    HalfAsBytes: since(17), "shouldPassAsArray", "rules lone_half",
        "A lone `half` is declared as an array of two bytes.";
    WideIntegersAsBytes: since(22), "shouldPassAsArray", "rules wide_integer",
        "An integer of more than 128 bits is declared as an array of bytes.";
    DescribedPointers: since(20), "NVPTXAsmPrinter::emitFunctionParamList", "rules pointer",
        "A kernel's pointers are declared with `.ptr`, their state space and their alignment.";
    VariadicArray: between(16, 18), "NVPTXTargetLowering::LowerCall", "nvptx-cases variadic",
        "A variadic call packs its extra arguments in one more `.param` array.";
    VariadicBuffer: since(19), "ExpandVariadics", "rules variadic",
        "A variadic call passes a pointer to a buffer that holds its extra arguments.";
    EmptyParameterIsError: since(17), "NVPTXTargetLowering::LowerFormalArguments", "rules empty",
        "A parameter with no bytes is refused.";

    // NVPTX: pieces.
    PackedShorts: since(18), "ComputePTXValueVTs", "rules shorts",
        "Two `i16` lanes share a 32-bit register.";
    PackedBytes: since(18), "ComputePTXValueVTs", "rules bytes",
        "Four `i8` lanes share a 32-bit register.";
    BytePairAsShorts: between(19, 20), "ComputePTXValueVTs", "rules byte_pair",
        "A `<2 x i8>` is moved as a `<2 x i16>`, which is twice its size.";
    BytePairByLane: between(21, 21), "NVPTXTargetLowering::LowerFormalArguments", "rules passed_byte_pair",
        "A `<2 x i8>` argument is loaded as two bytes, although it is stored as two shorts.";
    BytePairAsOnePiece: since(21), "ComputePTXValueVTs", "rules byte_pairs",
        "A `<2 x i8>` is one piece of two bytes.";
    PackedFloatsEverywhere: between(21, 21), "ComputePTXValueVTs", "rules floats",
        "Two `float` lanes share a 64-bit register, on every GPU.";
    PackedWordsFromSm100: since(22), "NVPTXSubtarget::hasF32x2Instructions", "rules words",
        "From sm_100 on, two 32-bit lanes share a 64-bit register.";
    OnlyPowersOfTwoPack: since(20), "ComputePTXValueVTs", "rules six_halves",
        "Lanes share registers only in a vector whose length is a power of two.";
    SplitI128InArrays: since(20), "ComputePTXValueVTs", "rules wide_array",
        "An `i128` within an array is cut into two halves, like any other.";
    RegisterSizedPieces: since(22), "ComputePTXValueVTs", "rules two_bits",
        "An integer of any width is cut into the registers that the type legaliser gives it.";
    PlanningByRegisters: since(22), "VectorizePTXValueVTs", "rules odd_pair",
        "Odd integers are grouped as the registers that hold them, not by their own widths.";

    // NVPTX: accesses.
    UntypedAccesses: since(21), "NVPTXDAGToDAGISel::tryLoad", "rules word",
        "Loads and stores are untyped: `.b32` for what was `.u32` or `.f32`.";
    PlainArgumentLoads: since(21), "NVPTXTargetLowering::LowerFormalArguments", "rules misaligned_argument",
        "Arguments are read by ordinary loads, each with the alignment that it really has.";
    LoadsUseDeclaredAlignment: since(19), "NVPTXTargetLowering::LowerFormalArguments", "rules local",
        "The callee plans its loads by the alignment that is declared, not by that of the type.";
    WholeRegisterLoads: since(22), "NVPTXTargetLowering::LowerFormalArguments", "rules odd_kernel",
        "An integer of an odd width is loaded as its whole register, not in powers of two.";
    PlainResultStores: since(21), "NVPTXTargetLowering::LowerReturn", "rules three_halves",
        "Results are written by ordinary stores, which are legalised like any other.";
    PlainCallAccesses: since(22), "NVPTXTargetLowering::LowerCall", "rules three_halves",
        "A caller uses ordinary loads and stores, which are legalised like any other.";
    OffsetLimitsLoadAlignment: since(19), "NVPTXTargetLowering::LowerFormalArguments", "rules nested_packed",
        "The load of a member is split where its offset is not aligned for it.";
    BytewiseMisalignedAccesses: since(19), "LowerUnalignedStoreParam", "rules packed",
        "A misaligned store, or load of a result, is split, where it was left to fault.";
    MergedCopies: since(15), "NVPTXTargetLowering::LowerCall", "rules copied",
        "The stores that copy a `byval` are merged like those of any other argument.";
    CopiesByLeaf: since(22), "NVPTXTargetLowering::LowerCall", "rules copied_odd",
        "A `byval` is copied leaf by leaf, not piece by piece.";

    // NVPTX: reading a `byval` in place.
    CopyLoop: since(13), "NVPTXLowerAggrCopies", "rules large_vector",
        "A value of 128 bytes or more that is only copied out of a `byval` is read by a loop.";
    CopyLoopNeedsLocalMemory: since(21), "NVPTXLowerArgs", "rules large_vector",
        "A device function reads a `byval` that a loop copies as local memory.";
    UnderalignedReadInParts: between(12, 12), "NVPTXLowerArgs::handleByValParam", "rules underaligned",
        "A `byval` that is less aligned than its type is read in parts of that alignment.";
    RaisedLoadAlignment: since(15), "adjustByValArgAlignment", "rules underaligned",
        "Where llc raises a `byval`'s alignment, the loads from it learn that, and can merge.";
    PropagatedLoadAlignment: since(23), "NVPTXSetByValParamAlign", "rules copied",
        "Every load from a `byval` learns the parameter's alignment, and can merge.";
    WideLoads: since(21), "NVPTXTargetLowering::ReplaceNodeResults", "rules wide_member",
        "A 128-bit value is loaded as one vector of two 64-bit lanes.";
    MaskedLoads: since(22), "NVPTXTTIImpl::isLegalMaskedLoad", "rules masked",
        "The vectoriser reads over small gaps, and on past the end, to fill one aligned load.";
    EightBfloatLoads: since(18), "ReplaceLoadVector", "rules eight_brains",
        "Eight `bfloat` lanes are loaded by one instruction.";
    PackedVectorLoads: since(20), "getVectorLoweringShape", "rules eight_bytes",
        "A vector of small lanes is loaded as a vector of 32-bit registers.";
    FourShortsAsTwoWords: since(21), "getVectorLoweringShape", "rules four_shorts",
        "Four 16-bit lanes are loaded as two 32-bit registers.";

    // AMDGPU: the kernarg segment.
    CodeObject4: since(13), "AMDGPU::getDefaultAMDHSACodeObjectVersion", "rules hidden_version_4",
        "Code object version 4 can be written, and is the default until version 5 is.";
    CodeObject5: since(15), "MetadataStreamerMsgPackV5::emitHiddenKernelArgs", "rules hidden_version_5",
        "Code object version 5 can be written, with its 256 bytes of hidden arguments.";
    CodeObject6: since(19), "AMDGPU::getAMDHSACodeObjectVersion", "rules hidden_version_6",
        "Code object version 6 can be written.";
    DefaultCodeObject5: since(18), "AMDGPU::getDefaultAMDHSACodeObjectVersion", "rules hidden_used",
        "The default code object is version 5 or later, with 256 bytes of hidden arguments.";
    HiddenByDefault: since(14), "AMDGPUSubtarget::getImplicitArgNumBytes", "rules hidden_used",
        "A kernel has hidden arguments unless an attribute says that it needs none.";
    InfersUnusedHidden: between(14, 18), "AMDGPUAttributor", "rules hidden_unused",
        "llc itself drops the hidden arguments of a kernel whose body does not need them.";
    HiddenAlignsSegment: since(14), "AMDGPUSubtarget::getKernArgSegmentSize", "rules hidden_used",
        "Hidden arguments count towards the alignment of the segment.";
    MultigridArgument: since(9), "MetadataStreamerMsgPackV4::emitHiddenKernelArgs", "rules hidden_stated",
        "`hidden_multigrid_sync_arg` exists.";
    HostcallByDefault: since(15), "MetadataStreamerMsgPackV4::emitHiddenKernelArgs", "rules hidden_used",
        "A kernel has `hidden_hostcall_buffer` unless an attribute waives it.";
    DefaultQueueByDefault: since(16), "MetadataStreamerMsgPackV4::emitHiddenKernelArgs", "rules hidden_used",
        "A kernel has `hidden_default_queue` unless an attribute waives it.";
    CompletionActionByDefault: since(17), "MetadataStreamerMsgPackV4::emitHiddenKernelArgs", "rules hidden_used",
        "A kernel has `hidden_completion_action` unless an attribute waives it.";
    DynamicLdsArgument: since(18), "MetadataStreamerMsgPackV5::emitHiddenKernelArgs", "rules hidden_lds",
        "A kernel that uses dynamic LDS has `hidden_dynamic_lds_size`.";
    Preload: since(18), "SITargetLowering::allocatePreloadKernArgSGPRs", "rules preloaded",
        "Leading `inreg` arguments of a kernel arrive in SGPRs.";
    PreloadOnGfx90a: since(19), "SITargetLowering::LowerFormalArguments", "rules preloaded_gfx90a",
        "gfx90a preloads arguments too.";
    PreloadFillsSgprs: since(20), "SITargetLowering::allocatePreloadKernArgSGPRs", "rules preloaded",
        "Preloading goes on until the last user SGPR is taken.";
    HalfRegistersOnGfx11: since(21), "GCNSubtarget::useRealTrue16Insts", "probes halves",
        "On gfx11 a value of 16 bits or fewer is loaded into one half of a VGPR.";
    HalfRegistersOnGfx12: since(23), "GCNSubtarget::useRealTrue16Insts", "probes halves",
        "gfx1200 and gfx1201 load into halves of a VGPR too.";
    QueuePointerByDefault: since(20), "GCNUserSGPRUsageInfo", "rules preloaded",
        "Two user SGPRs hold the queue's address under every code object, unless an attribute waives it.";
    FlatScratchByDefault: since(21), "GCNUserSGPRUsageInfo", "rules preloaded_gfx90a",
        "Two user SGPRs set up flat scratch, unless an attribute waives it.";

    // AMDGPU: a kernel's loads.
    ThreeDwordTypes: since(9), "SITargetLowering::SITargetLowering", "rules three_dwords",
        "Vectors of 3 and 5 dwords are legal types.";
    CheckedWidening: since(12), "AMDGPUTargetLowering::WidenOrSplitVectorLoad", "rules last_three_dwords",
        "Three dwords are loaded as four only where the fourth is known to exist.";
    WideningOnlyNearEntry: since(23), "AMDGPUTargetLowering::WidenOrSplitVectorLoad", "rules unwidened",
        "Far into a kernel, three dwords are no longer loaded as four, even where the fourth exists.";
    SixDwordTypes: since(13), "SITargetLowering::SITargetLowering", "rules three_longs",
        "Vectors of 6 and 7 dwords, and of three 64-bit lanes, are legal types.";
    TwelveDwordTypes: since(16), "SITargetLowering::SITargetLowering", "rules nine_dwords",
        "Vectors of 9 to 12 dwords are legal types.";
    WideLongVectors: since(11), "SITargetLowering::SITargetLowering", "rules four_longs",
        "Vectors of four or more 64-bit lanes are legal types, and are loaded whole.";
    WideShortVectors: since(14), "SITargetLowering::SITargetLowering", "rules seven_shorts",
        "Vectors of more than four 16-bit lanes are legal types.";
    UnwidenedBfloatVectors: between(17, 17), "SITargetLowering::SITargetLowering", "rules five_brains",
        "An odd vector of `bfloat` is split, where one of `half` is widened.";
    NarrowedDagVectors: since(21), "DAGCombiner::visitEXTRACT_SUBVECTOR", "rules three_longs_dag",
        "The DAG drops the fourth lane that it adds to three 64-bit ones.";
    WidenedSmallLoads: since(12), "AMDGPULateCodeGenPrepare::visitLoadInst", "rules by_reference",
        "A small, aligned load from the segment becomes a scalar load of its dword.";
    VectorizedVectors: since(14), "LoadStoreVectorizer", "rules two_vectors",
        "The vectoriser also joins loads of vectors.";
    GreedyVectorizer: since(17), "Vectorizer::splitChainByAlignment", "rules mixed_lanes",
        "The vectoriser joins any loads with lanes of one width, taking as many as fit from the left.";
    VectorizedOverlaps: since(22), "Vectorizer::splitChainByContiguity", "rules shared_dword",
        "The vectoriser also joins loads that overlap.";
    MergedScalarLoads: since(16), "SILoadStoreOptimizer::mergeSMemLoadImmPair", "rules merged",
        "Adjacent scalar loads are merged after selection.";

    // AMDGPU: device functions.
    FixedCallAbi: since(14), "SITargetLowering::allocateSpecialInputVGPRsFixed", "amdgpu-registers many",
        "v31 always holds the work-item ids, so it carries no argument.";
    ScavengerSlot: until(8), "SITargetLowering::LowerFormalArguments", "amdgpu-registers copied",
        "The first four bytes of the stack are kept for the register scavenger.";
    WholeStackValues: until(9), "CC_AMDGPU_Func", "amdgpu-registers many",
        "A 64-bit value goes to the stack whole, not dword by dword.";
    DwordsOfWideIntegers: since(10), "SITargetLowering::getNumRegistersForCallingConv", "amdgpu-registers wide",
        "A wide integer takes as many registers as it has dwords, where it took whole pairs.";
    SgprArguments: since(18), "CC_AMDGPU_Func", "amdgpu-registers scalar",
        "`inreg` arguments of a device function go in SGPRs.";
    FixedSgprArguments: since(20), "SITargetLowering::LowerFormalArguments", "amdgpu-registers scalar",
        "s4 to s15 are always kept for the kernel's pointers and ids, so `inreg` arguments follow them.";
    RewriteByStoredType: since(15), "AMDGPURewriteOutArguments::getStoredType", "amdgpu-out f1",
        "An out-argument is returned as the type that is stored, whatever the pointer's type.";
}
