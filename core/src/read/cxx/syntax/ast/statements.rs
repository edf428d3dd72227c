//! Statements.

use super::*;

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
