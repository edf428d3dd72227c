//! The three results of asking a question, and how answers are remembered and bounded.
//!
//! A question has an answer, a *substitution failure* (the compiler would drop the specialisation or the
//! overload), or is *unknown* (we cannot tell which). Only a failure lets another candidate win.

use super::Sema;
use super::scopes::ScopeId;
use super::templates::packs::Expansion;
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::source::{Doubts, SourceLimit, UnknownCause};
use crate::read::cxx::syntax::{Error, ErrorKind, Tokens};

pub(crate) type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Failure {
    /// The compiler finds it invalid. The operand is a clause that follows "because".
    Substitution(&'static str),
    Unknown(UnknownId),
    /// It depends on a placeholder. This arises only while a pattern is built for deduction.
    Dependent,
    /// The pack that is being expanded is empty. This never leaves the expansion.
    EmptyPack,
}

table!(UnknownId, unknowns, Unknown);

impl UnknownId {
    /// The first in the table, which is there before any step can be spent.
    pub(super) const OUT_OF_STEPS: Self = Self(0);
}

/// Something that was not seen or not understood.
pub(crate) struct Unknown {
    pub name: String,
    pub cause: UnknownCause,
    pub span: Span,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Memo<T> {
    #[default]
    Pending,
    Running,
    Done(Outcome<T>, Doubts),
}

/// What the question at hand inherits from the one that asked it. A remembered answer must not depend on it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// Values are wanted, and side effects happen. It is off within `decltype` and `sizeof`.
    pub is_evaluating: bool,
    /// Whether the construct is valid is the question, so nothing unknown may be passed over.
    pub is_probing: bool,
    /// Whether something was called that is not `noexcept`, where that is asked.
    pub may_throw: Option<bool>,
    pub expansion: Option<Expansion>,
    /// The scope of the base specifier that is being read, until a name in it proves dependent.
    pub independent_scope: Option<ScopeId>,
}

pub(super) fn invalid<T>(reason: &'static str) -> Outcome<T> {
    Err(Failure::Substitution(reason))
}

/// Turns a substitution failure into `None`.
pub(super) fn if_valid<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Substitution(_)) => Ok(None),
        Err(failure) => Err(failure),
    }
}

impl<'a> Sema<'a> {
    pub(super) fn new_unknown(&mut self, name: &str, span: Span, cause: UnknownCause) -> UnknownId {
        UnknownId::push(self, Unknown { name: name.to_owned(), cause, span })
    }

    pub(super) fn unknown<T>(&mut self, tokens: Tokens<'a>, cause: UnknownCause) -> Outcome<T> {
        Err(Failure::Unknown(self.new_unknown(&tokens.spell(), tokens.span(), cause)))
    }

    /// `what` is a noun phrase.
    pub(super) fn unsupported<T>(&mut self, what: &'static str) -> Outcome<T> {
        self.unknown(Tokens::default(), UnknownCause::Unsupported(what))
    }

    pub(super) fn syntax_error(&mut self, error: &Error<'a>) -> UnknownId {
        let cause = match (error.kind, error.tokens.0.first()) {
            (ErrorKind::TooDeep, _) => {
                UnknownCause::Limit(SourceLimit::Nesting("declarations and expressions"))
            }
            (ErrorKind::UnknownMacro, Some(name)) => UnknownCause::UndefinedName(name.text().to_owned()),
            _ => UnknownCause::Syntax(error.to_string()),
        };
        let shown = &error.tokens.0[..error.tokens.0.len().min(16)];
        self.new_unknown(&Tokens(shown).spell(), error.span, cause)
    }

    /// What a failure means where nothing may fail: the program is ill-formed, or we misread it.
    pub(super) fn harden(&mut self, failure: Failure, span: Span) -> UnknownId {
        let cause = match failure {
            Failure::Unknown(unknown) => return unknown,
            Failure::Substitution(reason) => UnknownCause::IllFormed(reason),
            Failure::Dependent | Failure::EmptyPack => {
                UnknownCause::Unsupported("this use of a template parameter")
            }
        };
        self.new_unknown("", span, cause)
    }

    /// For what is outside the immediate context of a substitution ([temp.deduct.general]).
    pub(super) fn must<T>(&mut self, outcome: Outcome<T>, span: Span) -> Outcome<T> {
        outcome.map_err(|failure| Failure::Unknown(self.harden(failure, span)))
    }

    /// Makes the answer that is being worked out rest on `doubts`.
    pub(super) fn doubt(&mut self, doubts: Doubts) {
        if !doubts.is_empty() {
            self.doubts = self.stream.doubts.union(self.doubts, doubts);
        }
    }

    /// Makes it rest on these tokens. It is unknown if a header is missing among them.
    pub(super) fn depend_on(&mut self, tokens: Tokens<'a>) -> Outcome<()> {
        self.doubt(self.stream.doubts_in(tokens.0));
        match self.stream.missing_header_in(tokens.0) {
            Some(header) => {
                let cause = UnknownCause::MissingHeader(header.clone());
                Err(Failure::Unknown(self.new_unknown(&header.name, header.span, cause)))
            }
            None => Ok(()),
        }
    }

    /// Runs `work` in `context`, and then goes back to the present one.
    pub(super) fn within<T>(&mut self, context: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    /// Runs `work` with or without values. What it learns about the enclosing pack expansion is kept.
    pub(super) fn evaluating<T>(&mut self, is_evaluating: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context;
        self.context.is_evaluating = is_evaluating;
        let result = work(self);
        self.context.is_evaluating = outer.is_evaluating;
        self.context.may_throw = outer.may_throw;
        result
    }

    /// Also says whether `work` calls something that is not `noexcept`.
    pub(super) fn watching_throws<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(T, bool)> {
        let outer = self.context.may_throw.replace(false);
        let result = work(self);
        let may_throw = std::mem::replace(&mut self.context.may_throw, outer);
        Ok((result?, may_throw == Some(true)))
    }

    /// Runs `work` to learn whether it is valid.
    pub(super) fn probing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Context { is_probing: true, ..Context::default() }, work)
    }

    /// Runs `work` on its own, and gives its doubts rather than taking them on.
    pub(super) fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Doubts) {
        let outer = std::mem::take(&mut self.doubts);
        let result = self.within(Context::default(), work);
        (result, std::mem::replace(&mut self.doubts, outer))
    }

    /// Works out once what `slot` holds. Each asker takes on the answer's doubts.
    pub(super) fn memoized<T: Copy>(
        &mut self,
        slot: impl Fn(&mut Self) -> &mut Memo<T>,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let (outcome, doubts) = match *slot(self) {
            Memo::Done(outcome, doubts) => (outcome, doubts),
            Memo::Running => return self.unsupported("a definition that needs itself"),
            Memo::Pending => {
                *slot(self) = Memo::Running;
                let (outcome, doubts) = self.isolated(|sema| sema.nested(work));
                *slot(self) = Memo::Done(outcome, doubts);
                (outcome, doubts)
            }
        };
        self.doubt(doubts);
        outcome
    }

    /// Runs `work` one level deeper. Every cycle of calls passes through here.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(1)?;
        if self.depth == 0 {
            self.stack_base = limits::stack_address();
        }
        // Frames differ in size between builds, and an overflow of the stack cannot be caught.
        let is_stack_spent = self.stack_base.abs_diff(limits::stack_address()) > limits::SEMANTIC_STACK_BYTES;
        if self.depth >= limits::SEMANTIC_DEPTH || is_stack_spent {
            // A template that branches would reach this depth on every path until the steps ran out.
            self.steps_left = self.steps_left.min(limits::ORDINARY_SEMANTIC_STEPS);
            return self.over_limit("the nesting of templates, types and constants", limits::SEMANTIC_DEPTH);
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    pub(super) fn spend(&mut self, steps: usize) -> Outcome<()> {
        if steps > self.steps_left {
            self.steps_left = 0;
            return Err(Failure::Unknown(UnknownId::OUT_OF_STEPS));
        }
        self.steps_left -= steps;
        Ok(())
    }

    pub(super) fn over_limit<T>(&mut self, what: &'static str, limit: usize) -> Outcome<T> {
        self.unknown(Tokens::default(), UnknownCause::Limit(SourceLimit::Count(what, limit as u64)))
    }

    /// Starts on an unrelated question, so that one endless template does not cost the others their answers.
    /// Once the file's reserve is spent, each gets only what an ordinary declaration needs.
    pub(crate) fn renew_steps(&mut self) {
        self.steps_in_reserve += self.steps_left.saturating_sub(limits::ORDINARY_SEMANTIC_STEPS);
        let granted = self.steps_in_reserve.min(limits::SEMANTIC_STEPS - limits::ORDINARY_SEMANTIC_STEPS);
        self.steps_in_reserve -= granted;
        self.steps_left = granted + limits::ORDINARY_SEMANTIC_STEPS;
    }
}
