//! Declarations, and the templates and bodies in them.

use super::*;
use crate::read::cxx::syntax::names::Locals;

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
    pub(in crate::read::cxx::syntax) locals: Locals<'a>,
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
