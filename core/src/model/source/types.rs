//! Source types. A type refers only to types added before it.

use super::{Doubts, MissingHeader, Record};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::Align;
use crate::model::assumption::Assumption;
use crate::model::shape::Extent;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct TypeId(pub(super) u32);

impl TypeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Type {
    pub(crate) name: String,
    /// That of a typedef, or of a class that is no template's instance.
    pub(crate) identifier: Option<String>,
    pub(crate) kind: TypeKind,
    pub(crate) doubts: Doubts,
}

pub(crate) enum TypeKind {
    Void,
    Scalar(Scalar),
    /// Also a function pointer, `nullptr_t` and a reference.
    Pointer(Pointer),
    MemberPointer {
        to_function: bool,
    },
    /// No count makes it a flexible array member. A bound that was not understood makes it `Unknown`.
    Array {
        element: TypeId,
        count: Option<u64>,
    },
    /// `ext_vector_type`, `vector_size` or an OpenCL vector. CUDA's and HIP's vectors are records.
    Vector {
        element: TypeId,
        count: u32,
    },
    /// `_Complex`.
    Complex(TypeId),
    /// `_Atomic`.
    Atomic(TypeId),
    /// `_BitInt`.
    BitInt {
        bits: u32,
        is_signed: bool,
    },
    Enum(Enum),
    Record(Box<Record>),
    /// A typedef, or another spelling of a type, such as `const T`. `align` is its `aligned` attribute.
    Alias {
        target: TypeId,
        align: Option<Align>,
    },
    Handle(Handle),
    /// A type known only by its size and alignment, usually because the user gave them.
    Opaque {
        extent: Extent,
        assumption: Assumption,
    },
    Unknown(Unknown),
}

/// The arithmetic types. Their widths follow the language and the host.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Scalar {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    WideChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
    /// `_Float16`, `__fp16` and OpenCL's `half`.
    Half,
    /// `__bf16`.
    BFloat,
    Float,
    Double,
    LongDouble,
    /// `__float128`.
    Float128,
}

#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub(crate) kind: Indirection,
    /// `None` unless it was complete where the pointer was.
    pub(crate) pointee: Option<TypeId>,
    pub(crate) space: AddressSpace,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Indirection {
    Pointer,
    Reference,
    RvalueReference,
}

/// Where a pointer points.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum AddressSpace {
    Unqualified,
    Generic,
    Global,
    Constant,
    Local,
    Private,
    /// `__attribute__((address_space(N)))`.
    Numbered(u32),
}

#[derive(Clone, Copy)]
pub(crate) enum Enum {
    /// `enum E : T`, or `enum class E` with `int`.
    Fixed(TypeId),
    /// The compiler picks a type that holds every enumerator.
    Fitted { min: i128, max: i128, packed: bool },
}

/// OpenCL's opaque types.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Handle {
    Image,
    Sampler,
    Pipe,
    Queue,
    /// `event_t`, `clk_event_t` and `reserve_id_t`, which no kernel may take.
    Event,
}

/// A type whose size cannot be told from the text.
pub(crate) struct Unknown {
    pub(crate) cause: UnknownCause,
    pub(crate) span: Span,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum UnknownCause {
    /// Never declared, or declared and not defined. The user can supply it under the type's name.
    Undefined,
    /// A class that is known whole has no member of this name.
    NoMember,
    /// A template parameter that has no argument.
    TemplateParameter,
    /// An `#include` inside its definition was not found.
    MissingHeader(MissingHeader),
    /// Its declaration could not be parsed. The operand is the parser's message.
    Syntax(String),
    /// A name that an expression needs is not declared, so it may be a macro.
    UndefinedName(String),
    /// The expression, as written, has no value that can be worked out.
    NotConstant(String),
    /// The name, as written, stands for something else.
    NotAType(String),
    /// An attribute or a word that may be a macro, and could change the layout.
    UnknownAttribute(String),
    /// It rests on a condition, as written, that is not understood.
    Condition(String),
    /// The class of this name holds itself.
    ContainsItself(String),
    /// Valid C++ that is not modelled, as a noun phrase: "a lambda's captures".
    Unsupported(&'static str),
    /// The compilers refuse it, as a clause that follows "because": "an array's bound is negative".
    IllFormed(&'static str),
    Limit(SourceLimit),
}

/// The limits of `base::limits` that a type can pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum SourceLimit {
    /// The operand is what is nested, in the plural.
    Nesting(&'static str),
    ObjectSize,
    /// The operands are what is counted, and the limit.
    Count(&'static str, u64),
}

/// A clause that follows "because".
impl std::fmt::Display for UnknownCause {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let clause = match self {
            Self::Undefined => "a type is not defined".to_owned(),
            Self::NoMember => "a class lacks a member".to_owned(),
            Self::TemplateParameter => "a template argument is not given".to_owned(),
            Self::MissingHeader(header) => format!("`{}` was not found", header.name),
            Self::Syntax(message) => format!("a declaration is not understood: {message}"),
            Self::UndefinedName(name) => format!("`{name}` is not defined"),
            Self::NotConstant(text) => format!("`{text}` is not a known constant"),
            Self::NotAType(name) => format!("`{name}` is not a type"),
            Self::UnknownAttribute(name) => format!("`{name}` may change it, and is not known"),
            Self::Condition(text) => format!("the condition `{text}` is not understood"),
            Self::ContainsItself(name) => format!("`{name}` contains itself"),
            Self::Unsupported(what) => format!("{what} is not modelled"),
            Self::IllFormed(reason) => (*reason).to_owned(),
            Self::Limit(SourceLimit::Nesting(what)) => limits::too_deep(what),
            Self::Limit(SourceLimit::ObjectSize) => limits::too_large(),
            Self::Limit(SourceLimit::Count(what, limit)) => limits::exceeded(what, limit),
        };
        formatter.write_str(&clause)
    }
}

impl Scalar {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::WideChar => "wchar_t",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
            Self::Half => "_Float16",
            Self::BFloat => "__bf16",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
            Self::Float128 => "__float128",
        }
    }
}

impl AddressSpace {
    /// What stands before a pointee's name.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Global => "global ",
            Self::Constant => "constant ",
            Self::Local => "local ",
            Self::Private => "private ",
            Self::Unqualified | Self::Generic | Self::Numbered(_) => "",
        }
    }
}

impl Handle {
    /// As AMDGPU metadata names it.
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Sampler => "sampler",
            Self::Pipe => "pipe",
            Self::Queue => "queue",
            Self::Event => "global_buffer",
        }
    }
}
