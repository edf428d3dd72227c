//! A function's signature with the attributes that change its lowering.
//!
//! Readers of IR fill it from the text, and `abi::classify` from a source function. Its types belong to the
//! unit's `Types`.

use super::Ty;
use crate::base::byte_set::ByteSet;
use crate::base::diagnostics::Span;
use crate::base::units::Align;

#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    pub symbol: String,
    pub span: Span,
    pub is_kernel: bool,
    /// `internal` or `private`.
    pub is_local: bool,
    pub address_taken: bool,
    pub params: Vec<Param>,
    pub result: Option<Param>,
    /// For a variadic function, the extra arguments of the call that the listing shows.
    pub variadic: Option<Vec<Ty>>,
    /// The `"key"="value"` attributes that start with `amdgpu-`.
    pub attributes: Vec<(String, String)>,
    /// Parameters are missing at the end, because one has a type that is not known.
    pub is_partial: bool,
    pub body: BodyFacts,
}

/// What a kernel's body and module say about its hidden arguments on AMD.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodyFacts {
    pub hidden_use: HiddenUse,
    /// It, or something that it calls, uses an LDS variable that has no size.
    pub uses_dynamic_lds: bool,
    /// The module has `llvm.printf.fmts`.
    pub module_has_printf: bool,
}

/// Whether a body reads any hidden argument.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub(crate) enum HiddenUse {
    /// The body is source, which is taken to read them all.
    #[default]
    Assumed,
    Possible,
    None,
}

impl Signature {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name == key)?;
        Some(value)
    }
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Param {
    pub ty: Ty,
    pub span: Span,
    /// In IR, where the type alone is written.
    pub type_span: Option<Span>,
    pub origin: Origin,
    pub passing: Passing,
    pub extend: Extend,
    /// The `align` attribute: of the memory that a pointer points to.
    pub align: Option<Align>,
    /// `alignstack`, which sets the alignment of a PTX parameter outright.
    pub stack_align: Option<Align>,
    /// `align` is the parameter's own whatever the type asks for, as under nvcc.
    pub is_align_exact: bool,
    /// The body's loads from it state the alignment that follows from `align`, as clang's do.
    pub has_aligned_reads: bool,
    pub in_reg: bool,
    pub no_alias: bool,
    pub grid_constant: bool,
    /// The kind of an OpenCL handle in the metadata, such as `image`.
    pub handle: Option<&'static str>,
    /// What a pointer points to, where the text says.
    pub pointee: Option<Ty>,
    pub is_used: bool,
    /// Of one that is used, the bytes whose leaves are. None for all of them.
    pub used_bytes: Option<ByteSet>,
    /// Set where the body, or the user, may make this an out-argument.
    pub out: Option<OutUse>,
}

impl Param {
    pub fn new(ty: Ty, span: Span, origin: Origin) -> Self {
        Self {
            ty,
            span,
            type_span: None,
            origin,
            passing: Passing::Direct,
            extend: Extend::None,
            align: None,
            stack_align: None,
            is_align_exact: false,
            has_aligned_reads: false,
            in_reg: false,
            no_alias: false,
            grid_constant: false,
            handle: None,
            pointee: None,
            is_used: true,
            used_bytes: None,
            out: None,
        }
    }

    /// Whether the probe uses the leaf that has these bytes.
    pub fn uses(&self, offset: u64, size: u64) -> bool {
        self.is_used && self.used_bytes.as_ref().is_none_or(|used| used.overlaps(&(offset..offset + size)))
    }

    /// The alignment that a load from `offset` within it states, if any.
    pub fn read_align(&self, offset: u64) -> Option<Align> {
        if !self.has_aligned_reads {
            return None;
        }
        self.align.map(|align| align.restrict_for_offset(offset))
    }

    /// The type of the bytes that travel, where a pointer only stands for them.
    pub fn in_memory(&self) -> Option<Ty> {
        match self.passing {
            Passing::ByVal(ty) | Passing::ByRef(ty) => Some(ty),
            Passing::Direct | Passing::StructReturn(_) => None,
        }
    }

    pub fn value_type(&self) -> Ty {
        self.in_memory().unwrap_or(self.ty)
    }
}

/// Which bytes of the function as written an IR parameter carries.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Origin {
    Param {
        index: usize,
        offset: u64,
    },
    Result,
    /// The address of a variadic call's extra arguments.
    Variadic,
    /// It carries the address of a parameter, or with no index of the result.
    AddressOf(Option<usize>),
}

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub(crate) enum Passing {
    #[default]
    Direct,
    ByVal(Ty),
    ByRef(Ty),
    StructReturn(Option<Ty>),
}

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub(crate) enum Extend {
    #[default]
    None,
    Sign,
    Zero,
}

/// What a body does with a pointer parameter.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum OutUse {
    /// Only plain stores of this type, one before each `ret`. `later` lists parameters stored to after it.
    Stored { ty: Ty, through_bitcast: bool, later: Vec<usize> },
    /// Something that rules out rewriting.
    Other(OtherUse),
    /// Whether the stored value survives until the `ret` depends on alias analysis.
    Undecided,
    /// It comes after `limits::OUT_CANDIDATES` other private pointers.
    Untried,
}

/// Why a pointer is not simply stored to before each `ret`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum OtherUse {
    VolatileStore,
    MixedTypes,
    NotOnlyStored,
    NeverStored,
    ReturnWithoutStore,
    NeverReturns,
    /// The user says that it is only stored to, but not with what.
    UnknownType,
}
