//! Expressions.

use super::*;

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
