//! The tree. Nodes are `Copy`, live in an arena, and borrow the tokens that they were read from.
//!
//! Nothing is looked up: a name is only a name. Where the grammar cannot tell a type from an expression
//! without lookup, both readings are kept ([`TypeOrExpr::Either`]). What was not understood is an
//! [`Error`] in the place where it stood. A node's address is its identity.

use super::names::Locals;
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

// Declarations

/// In a namespace, a class or a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration<'a> {
    pub kind: DeclarationKind<'a>,
    /// All of it, a function's body included.
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeclarationKind<'a> {
    /// Variables, fields, typedefs, functions with or without a body, and `struct S {..};` (no declarators).
    Simple(&'a Simple<'a>),
    /// `using name = ty;`
    Alias {
        name: &'a Token<'a>,
        attributes: &'a [Attribute<'a>],
        ty: &'a Type<'a>,
    },
    /// `using a::b, c::d;`
    Using(&'a [UsingName<'a>]),
    UsingNamespace(&'a Name<'a>),
    UsingEnum(&'a Name<'a>),
    /// `namespace a::b {}` is one within the other.
    Namespace {
        name: Option<&'a Token<'a>>,
        is_inline: bool,
        members: &'a [Declaration<'a>],
    },
    NamespaceAlias {
        name: &'a Token<'a>,
        target: &'a Name<'a>,
    },
    /// `extern "C"`, with or without braces.
    Linkage {
        members: &'a [Declaration<'a>],
    },
    /// `template <..> declaration`. No parameters: an explicit specialisation. Several headers nest.
    Template {
        header: &'a TemplateHeader<'a>,
        declaration: &'a Declaration<'a>,
    },
    /// `template void k<int>(int);`
    Instantiation {
        is_extern: bool,
        declaration: &'a Declaration<'a>,
    },
    /// Within a [`DeclarationKind::Template`].
    Concept {
        name: &'a Token<'a>,
        value: &'a Expr<'a>,
    },
    /// `auto [a, b] = value;`
    Bindings {
        ty: &'a Type<'a>,
        names: &'a [&'a Token<'a>],
        initializer: Option<Initializer<'a>>,
    },
    StaticAssert(&'a Expr<'a>),
    Access(Access),
    /// A lone `;`, an attribute declaration or an `asm` block.
    Empty,
    Error(&'a Error<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct UsingName<'a> {
    pub name: &'a Name<'a>,
    pub is_expansion: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Simple<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Specifiers<'a> {
    /// The type that every declarator's type is built on.
    pub ty: &'a Type<'a>,
    pub flags: Flags,
    /// They apply to every declarator.
    pub attributes: &'a [Attribute<'a>],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) struct Flags {
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_inline: bool,
    /// Also for `consteval`.
    pub is_constexpr: bool,
    pub is_virtual: bool,
    pub is_explicit: bool,
    /// It is `explicit(condition)`, and the condition is not read.
    pub has_explicit_condition: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator<'a> {
    /// `None` for an unnamed bit-field.
    pub name: Option<&'a Name<'a>>,
    /// The whole type. A function's is a [`TypeKind::Function`].
    pub ty: &'a Type<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub bit_width: Option<&'a Expr<'a>>,
    pub initializer: Option<Initializer<'a>>,
    pub requires: Option<&'a Expr<'a>>,
    /// `override` or `final`, so it is virtual.
    pub is_override: bool,
    pub definition: Option<Definition<'a>>,
    /// Without the specifiers, the initialiser and the body.
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Initializer<'a> {
    /// `= value`, where the value may be an [`ExprKind::Braced`].
    Equals(&'a Expr<'a>),
    /// `(a, b)`
    Parenthesized(&'a [Expr<'a>]),
    /// `{a, b}`: an [`ExprKind::Braced`].
    Braced(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition<'a> {
    Body(&'a Body<'a>),
    Defaulted,
    Deleted,
    /// `= 0`
    Pure,
}

/// Not yet read: see `Syntax::statements` and `Syntax::member_initializers`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body<'a> {
    /// What follows a constructor's `:`; else empty.
    pub initializers: Tokens<'a>,
    /// With its braces.
    pub tokens: Tokens<'a>,
    pub(super) locals: Locals<'a>,
}

impl<'a> Body<'a> {
    /// The block that ends `TEST(a, b) { .. }`, which is an [`ErrorKind::UnknownMacro`].
    pub fn after_macro(tokens: Tokens<'a>) -> Option<Self> {
        tokens.0.last().filter(|last| last.is("}"))?;
        let mut depth = 0;
        let opener = tokens.0.iter().rposition(|token| {
            depth += i32::from(token.is("}")) - i32::from(token.is("{"));
            depth == 0
        })?;
        Some(Self {
            initializers: Tokens::default(),
            tokens: Tokens(&tokens.0[opener..]),
            locals: Locals::GLOBAL,
        })
    }
}

/// `member(1)` or `Base<T>{}` before a constructor's body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemberInitializer<'a> {
    pub name: &'a Name<'a>,
    pub initializer: Initializer<'a>,
    pub is_expansion: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TemplateHeader<'a> {
    pub parameters: &'a [TemplateParameter<'a>],
    pub requires: Option<&'a Expr<'a>>,
    /// From `template` to `>`.
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TemplateParameter<'a> {
    pub kind: TemplateParameterKind<'a>,
    pub name: Option<&'a Token<'a>>,
    pub is_pack: bool,
    pub default: Option<TypeOrExpr<'a>>,
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TemplateParameterKind<'a> {
    /// `class T`, `typename T`.
    Type,
    /// `int N`. Also `Concept T`: a type parameter, if lookup finds that the type's name is a concept.
    Value(&'a Type<'a>),
    /// `template <..> class T`.
    Template,
}

// Expressions

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub tokens: Tokens<'a>,
}

/// `a + b + ...` and `a.b().c()...` are as deep as they are long, so recursion over these needs a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind<'a> {
    /// As written, with its suffix.
    Number(&'a str),
    /// As written, with its prefix and quotes.
    Character(&'a str),
    /// Adjacent string literals, which are the expression's tokens. See `string_value`.
    String,
    Bool(bool),
    /// `nullptr`, `__null`.
    Null,
    This,
    Name(&'a Name<'a>),
    Paren(&'a Expr<'a>),
    Unary {
        operator: UnaryOperator,
        operand: &'a Expr<'a>,
    },
    Binary {
        operator: BinaryOperator,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    /// `=`, or with an operator `+=` and the like.
    Assign {
        operator: Option<BinaryOperator>,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `then` is absent in GNU's `a ?: b`.
    Conditional {
        condition: &'a Expr<'a>,
        then: Option<&'a Expr<'a>>,
        otherwise: &'a Expr<'a>,
    },
    /// Also `T(x)` and `(T)(x)` where `T` is a name not known to be a type: lookup tells.
    Call {
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
    },
    /// `kernel<<<configuration>>>(arguments)`
    Launch(&'a Launch<'a>),
    Index {
        base: &'a Expr<'a>,
        index: &'a Expr<'a>,
    },
    Member {
        base: &'a Expr<'a>,
        is_arrow: bool,
        member: &'a Name<'a>,
    },
    /// A compound literal is a C-style cast of an [`ExprKind::Braced`].
    Cast {
        kind: CastKind,
        ty: &'a Type<'a>,
        operand: &'a Expr<'a>,
    },
    /// `int(x)`, `typename T::type()`, `T{1, 2}`.
    Construct {
        ty: &'a Type<'a>,
        arguments: &'a [Expr<'a>],
        is_braced: bool,
    },
    Braced(&'a [Expr<'a>]),
    /// `.a.b[2] = value`, within braces.
    Designated {
        designators: &'a [Designator<'a>],
        value: &'a Expr<'a>,
    },
    Sizeof(TypeOrExpr<'a>),
    SizeofPack(&'a str),
    Alignof(TypeOrExpr<'a>),
    Noexcept(&'a Expr<'a>),
    Typeid,
    /// `offsetof`, `__builtin_offsetof`.
    Offsetof {
        ty: &'a Type<'a>,
        designators: &'a [Designator<'a>],
    },
    /// A builtin that takes types: `__is_same(A, B)`, `__has_trivial_copy(T)`, `__builtin_bit_cast(T, x)`, `va_arg`.
    Trait {
        name: &'a str,
        arguments: &'a [TemplateArgument<'a>],
    },
    /// `pattern...`, in a list.
    Expansion(&'a Expr<'a>),
    /// `(left op ... op right)`, where one side may be absent.
    Fold {
        operator: BinaryOperator,
        left: Option<&'a Expr<'a>>,
        right: Option<&'a Expr<'a>>,
    },
    /// `(a += ...)` and the like, whose operands are not read.
    AssignmentFold,
    Lambda(&'a Lambda<'a>),
    Requires {
        parameters: &'a [Parameter<'a>],
        requirements: &'a [Requirement<'a>],
    },
    New {
        ty: &'a Type<'a>,
        initializer: Option<Initializer<'a>>,
    },
    Delete(&'a Expr<'a>),
    Throw(Option<&'a Expr<'a>>),
    /// GNU's `({ .. })`.
    Statements(&'a [Statement<'a>]),
    Error(&'a Error<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum UnaryOperator {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    /// `__real__`, `__imag__`, `co_await`, `co_yield` and GNU's `&&label`.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum BinaryOperator {
    /// `.*`
    MemberPointer,
    /// `->*`
    ArrowMemberPointer,
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    /// `<=>`
    Compare,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Comma,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum CastKind {
    CStyle,
    Static,
    Reinterpret,
    Const,
    Dynamic,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Designator<'a> {
    Field(&'a str),
    Index(&'a Expr<'a>),
    /// GNU's `[first ... last]`.
    Range,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch<'a> {
    pub kernel: &'a Expr<'a>,
    pub configuration: &'a [Expr<'a>],
    pub arguments: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lambda<'a> {
    pub captures: &'a [Capture<'a>],
    pub header: Option<&'a TemplateHeader<'a>>,
    /// Its result is `auto` unless one is written.
    pub function: &'a FunctionType<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub body: &'a Body<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Capture<'a> {
    /// `None` for the defaults, `=` and `&`. It may be `this`.
    pub name: Option<&'a Token<'a>>,
    pub is_reference: bool,
    pub initializer: Option<Initializer<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Requirement<'a> {
    /// `a + b;` or `{ a + b } noexcept -> Concept<T>;`. One that was not understood is an [`ExprKind::Error`].
    Expr {
        value: &'a Expr<'a>,
        is_noexcept: bool,
        constraint: Option<&'a Name<'a>>,
    },
    Type(&'a Type<'a>),
    /// `requires condition;`
    Nested(&'a Expr<'a>),
}

// Statements

#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StatementKind<'a> {
    Block(&'a [Statement<'a>]),
    Declaration(&'a Declaration<'a>),
    Expr(&'a Expr<'a>),
    If(&'a If<'a>),
    Switch {
        condition: &'a Condition<'a>,
        body: &'a Statement<'a>,
    },
    While {
        condition: &'a Condition<'a>,
        body: &'a Statement<'a>,
    },
    DoWhile {
        body: &'a Statement<'a>,
        condition: &'a Expr<'a>,
    },
    For(&'a For<'a>),
    RangeFor(&'a RangeFor<'a>),
    /// A label is a statement of its own, before the one that it labels. `last` is for GNU's `case 1 ... 3:`.
    Case {
        value: &'a Expr<'a>,
        last: Option<&'a Expr<'a>>,
    },
    Default,
    Label,
    Break,
    Continue,
    Goto,
    Return(Option<&'a Expr<'a>>),
    /// Each handler is a block.
    Try {
        body: &'a Statement<'a>,
        handlers: &'a [Statement<'a>],
    },
    /// `FOR_EACH(x) { .. }`: a macro that is not defined, and the block that it may run any number of times.
    MacroBlock {
        call: &'a Expr<'a>,
        body: &'a Statement<'a>,
    },
    Asm,
    Empty,
    Error(&'a Error<'a>),
}

/// An `else if` chain is as deep as it is long.
#[derive(Clone, Copy, Debug)]
pub(crate) struct If<'a> {
    pub is_constexpr: bool,
    pub condition: &'a Condition<'a>,
    pub then: &'a Statement<'a>,
    pub otherwise: Option<&'a Statement<'a>>,
}

/// `(setup; test)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition<'a> {
    pub setup: Option<&'a Statement<'a>>,
    pub test: Test<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test<'a> {
    Expr(&'a Expr<'a>),
    /// `if (int x = f())`
    Declaration(&'a Declaration<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct For<'a> {
    pub setup: &'a Statement<'a>,
    pub test: Option<Test<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: &'a Statement<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RangeFor<'a> {
    pub setup: Option<&'a Statement<'a>>,
    /// It has no initialiser.
    pub variable: &'a Declaration<'a>,
    pub range: &'a Expr<'a>,
    pub body: &'a Statement<'a>,
}
