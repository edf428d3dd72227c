//! The tree. Nodes are `Copy`, live in an arena, and borrow the tokens that they were read from.
//!
//! Nothing is looked up: a name is only a name. Where the grammar cannot tell a type from an expression
//! without lookup, both readings are kept ([`TypeOrExpr::Either`]). What was not understood is an
//! [`Error`] in the place where it stood. A node's address is its identity.

mod declarations;
mod expressions;
mod statements;

pub(crate) use declarations::*;
pub(crate) use expressions::*;
pub(crate) use statements::*;

use crate::base::diagnostics::Span;
use crate::read::cxx::token::{self, Token};

/// The tokens of a node: its place, its spelling, its `#pragma pack` and the preprocessor's doubts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tokens<'a>(pub &'a [Token<'a>]);

impl Tokens<'_> {
    pub fn span(self) -> Span {
        match (self.0.first(), self.0.last()) {
            (Some(first), Some(last)) => first.span.to(last.span),
            _ => Span::NOWHERE,
        }
    }

    pub fn spell(self) -> String {
        token::spell(self.0)
    }
}

impl std::fmt::Debug for Tokens<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "`{}`", self.spell())
    }
}

/// Text that was not understood.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Error<'a> {
    pub kind: ErrorKind,
    /// Where reading stopped.
    pub span: Span,
    /// The token there; empty at the end of the input.
    pub found: &'a str,
    /// All that was passed over.
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ErrorKind {
    /// This punctuation or keyword is missing.
    ExpectedToken(&'static str),
    ExpectedName,
    ExpectedType,
    ExpectedExpression,
    ExpectedDeclaration,
    /// `NAME` or `NAME(...)` stands where only a macro could. It is the first of the error's tokens.
    UnknownMacro,
    /// The bracket that was found is never closed.
    Unclosed,
    /// Past `limits::NESTING`.
    TooDeep,
    /// Past `limits::PARSE_STEPS_PER_TOKEN`.
    TooAmbiguous,
}

// Names

/// `::a::b<int>::c`, `decltype(x)::type`, `operator+`, `~T`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a> {
    /// It starts with `::`.
    pub is_global: bool,
    /// Never empty.
    pub segments: &'a [Segment<'a>],
    pub tokens: Tokens<'a>,
}

impl<'a> Name<'a> {
    pub fn last(&self) -> &'a Segment<'a> {
        &self.segments[self.segments.len() - 1]
    }

    /// The segments before the last.
    pub fn qualifier(&self) -> &'a [Segment<'a>] {
        &self.segments[..self.segments.len() - 1]
    }

    /// The name, if it is one identifier with no qualifier and no template arguments.
    pub fn as_identifier(&self) -> Option<&'a str> {
        match self.segments {
            [only] if !self.is_global && only.arguments.is_none() => only.identifier(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment<'a> {
    pub kind: SegmentKind<'a>,
    /// `Some(&[])` for `<>`.
    pub arguments: Option<&'a [TemplateArgument<'a>]>,
}

impl<'a> Segment<'a> {
    pub fn identifier(&self) -> Option<&'a str> {
        match self.kind {
            SegmentKind::Identifier(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SegmentKind<'a> {
    Identifier(&'a str),
    /// `decltype(x)` before `::`.
    Decltype(&'a Expr<'a>),
    Destructor,
    /// What follows `operator`, without spaces: `=`, `()`, `>>=`, `new[]`, `""_km`.
    Operator(&'a str),
    /// `operator T`.
    Conversion(&'a Type<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TemplateArgument<'a> {
    pub value: TypeOrExpr<'a>,
    /// `...` follows.
    pub is_expansion: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeOrExpr<'a> {
    Type(&'a Type<'a>),
    Expr(&'a Expr<'a>),
    /// `A::b`, `N`, `f(x)`, `a[3]`: the type if its leading name is one (or a template), else the expression.
    Either(&'a Type<'a>, &'a Expr<'a>),
}

// Attributes

/// One item of `__attribute__((..))`, `[[..]]` or `__declspec(..)`, an `alignas`, or a word that acts as one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute<'a> {
    pub syntax: AttributeSyntax,
    /// `gnu` in `[[gnu::packed]]`, else empty.
    pub namespace: &'a str,
    /// Without surrounding `__`, except that an unknown macro's name is as written.
    pub name: &'a str,
    /// One that is neither a type nor an expression is an [`ExprKind::Error`].
    pub arguments: &'a [TemplateArgument<'a>],
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum AttributeSyntax {
    Gnu,
    Standard,
    Declspec,
    /// `alignas` (also for `_Alignas`), `__global__`, `__device__`, `__host__`, `__shared__`, `__constant__`,
    /// `__managed__`, `__grid_constant__`, `__launch_bounds__(..)`, `__align__(..)`, OpenCL's `kernel`, calling
    /// conventions, `asm("label")` and the like.
    Keyword,
    /// `NAME` or `NAME(...)` among specifiers or after a declarator, where only a macro can stand. It may
    /// mean anything, `packed` and `__global__` included.
    UnknownMacro,
}

// Types

/// A declarator is folded into its type: `int *a[3]` is an array of pointers to `int`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub qualifiers: Qualifiers,
    /// Those after a `*`, and in a type-id those among its specifiers. A declaration's are in [`Specifiers`].
    pub attributes: &'a [Attribute<'a>],
    /// Of the specifiers for a base type; of the operator (`*const`, `[3]`) for a derived one.
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub is_atomic: bool,
    pub space: Option<Space>,
    pub access: Option<ImageAccess>,
    /// OpenCL's `pipe`.
    pub is_pipe: bool,
}

impl Qualifiers {
    pub const NONE: Self = Self {
        is_const: false,
        is_volatile: false,
        is_restrict: false,
        is_atomic: false,
        space: None,
        access: None,
        is_pipe: false,
    };
}

/// OpenCL's address spaces.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Space {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeKind<'a> {
    Builtin(Builtin),
    /// `_Complex float`.
    Complex(Builtin),
    BitInt {
        is_unsigned: bool,
        width: &'a Expr<'a>,
    },
    /// With or without `typename`. Builtins such as `__underlying_type(T)` are [`TypeKind::Transform`].
    Named(&'a Name<'a>),
    /// `struct S`, with or without a body. All declarators of a declaration share the one node.
    Record(&'a Record<'a>),
    Enum(&'a Enum<'a>),
    /// `auto`, `Concept auto`, `__auto_type`.
    Auto {
        constraint: Option<&'a Name<'a>>,
    },
    DecltypeAuto,
    /// `Types...[index]`.
    PackElement {
        pack: &'a Name<'a>,
        index: &'a Expr<'a>,
    },
    Decltype(&'a Expr<'a>),
    /// `typeof`, `__typeof__`.
    Typeof(TypeOrExpr<'a>),
    /// `__underlying_type(T)`, `__remove_cv(T)`, `__decay(T)`, `_Atomic(T)`.
    Transform {
        name: &'a str,
        operand: &'a Type<'a>,
    },
    Pointer(&'a Type<'a>),
    LvalueReference(&'a Type<'a>),
    RvalueReference(&'a Type<'a>),
    MemberPointer {
        class: &'a Name<'a>,
        pointee: &'a Type<'a>,
    },
    Array {
        element: &'a Type<'a>,
        length: Option<&'a Expr<'a>>,
    },
    /// Its qualifiers are those of `this`.
    Function(&'a FunctionType<'a>),
    /// What a constructor, a destructor, a conversion or a deduction guide has in place of a type.
    Absent,
    Error(&'a Error<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Builtin {
    Void,
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Char8,
    Char16,
    Char32,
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
    /// OpenCL's `half`. Elsewhere that is a name.
    Half,
    /// `_Float16`.
    Float16,
    /// `__fp16`.
    Fp16,
    /// `__bf16`.
    BFloat16,
    Float,
    Double,
    LongDouble,
    Float128,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FunctionType<'a> {
    /// The trailing return type, where there is one.
    pub result: &'a Type<'a>,
    pub has_trailing_result: bool,
    /// Empty for `(void)`.
    pub parameters: &'a [Parameter<'a>],
    /// It ends in C's `...`.
    pub is_variadic: bool,
    pub reference: Option<ReferenceKind>,
    pub exceptions: Exceptions<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum ReferenceKind {
    Lvalue,
    Rvalue,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Exceptions<'a> {
    MayThrow,
    Noexcept,
    NoexceptIf(&'a Expr<'a>),
}

/// One that was not understood has a [`TypeKind::Error`], and the others are still there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter<'a> {
    pub name: Option<&'a Token<'a>>,
    /// As written: arrays and functions have not decayed.
    pub ty: &'a Type<'a>,
    pub attributes: &'a [Attribute<'a>],
    /// `T... name`. For an unnamed `T...` where `T` holds no pack, the function is C-variadic instead.
    pub is_pack: bool,
    pub default: Option<&'a Expr<'a>>,
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record<'a> {
    pub key: RecordKey,
    /// A specialisation has arguments on its last segment.
    pub name: Option<&'a Name<'a>>,
    /// Those after the key, and the GNU ones and unknown macros straight after the closing brace.
    pub attributes: &'a [Attribute<'a>],
    pub is_final: bool,
    pub bases: &'a [Base<'a>],
    /// `None` without braces.
    pub members: Option<&'a [Declaration<'a>]>,
    /// From the key to the closing brace and its attributes.
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum RecordKey {
    Struct,
    Class,
    Union,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Base<'a> {
    pub ty: &'a Type<'a>,
    pub access: Option<Access>,
    pub is_virtual: bool,
    pub is_expansion: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Access {
    Public,
    Protected,
    Private,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Enum<'a> {
    pub name: Option<&'a Name<'a>>,
    pub is_scoped: bool,
    pub attributes: &'a [Attribute<'a>],
    pub underlying: Option<&'a Type<'a>>,
    /// `None` without braces.
    pub enumerators: Option<&'a [Enumerator<'a>]>,
    pub tokens: Tokens<'a>,
}

/// One that was not understood has an [`ExprKind::Error`] for its value, and its first token for a name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Enumerator<'a> {
    pub name: &'a Token<'a>,
    pub value: Option<&'a Expr<'a>>,
    pub tokens: Tokens<'a>,
}
