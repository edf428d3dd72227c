//! The part of a declaration around its name: `*name[4]`.

use super::Parser;
use super::attributes::Attributes;
use super::specifiers::Specifiers;
use super::terms::{Term, TermId};
use crate::base::diagnostics::{Code, Fallible, fail};
use crate::base::limits;
use crate::model::source::{AddressSpace, Indirection};
use crate::read::cxx::expression::Evaluator;
use crate::read::cxx::old_token::Token;

pub(super) struct Declarator<'a> {
    pub name: Option<Token<'a>>,
    /// For a function, its result.
    pub ty: TermId,
    /// The specifiers' and its own.
    pub attributes: Attributes,
    pub is_restrict: bool,
}

impl<'a> Parser<'a> {
    /// Stops at the `(` after a function's name.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Fallible<Declarator<'a>> {
        let Some(base) = specifiers.base else { return self.unexpected("a type") };
        let mut attributes = specifiers.attributes.clone();
        let ty = self.vectorize(base, &mut attributes);
        let mut declarator = Declarator { name: None, ty, attributes, is_restrict: false };
        self.derive(&mut declarator)?;
        self.attributes(&mut declarator.attributes);
        declarator.ty = self.vectorize(declarator.ty, &mut declarator.attributes);
        Ok(declarator)
    }

    fn vectorize(&mut self, element: TermId, attributes: &mut Attributes) -> TermId {
        let count = match (attributes.vector_lanes.take(), attributes.vector_bytes.take()) {
            (None, None) => return element,
            (lanes, bytes) => lanes.or_else(|| bytes?.checked_div(self.extent_of(element)?.size.bytes())),
        };
        match count.filter(|count| (1..=limits::VECTOR_LANES).contains(count)) {
            Some(count) => self.term(Term::Vector { element, count: count as u32 }),
            None => {
                self.not_understood("vector", self.span(), "its number of lanes is not known or not valid")
            }
        }
    }

    fn derive(&mut self, declarator: &mut Declarator<'a>) -> Fallible<()> {
        self.pointers(declarator);
        if self.next() == "("
            && (matches!(self.peek(1).text, "*" | "&" | "&&")
                || self.member_pointer_at(self.at + 1).is_some())
        {
            // What follows the parentheses binds first.
            let inside = self.at + 1;
            self.skip();
            declarator.ty = self.suffixes(declarator.ty, true)?;
            let end = std::mem::replace(&mut self.at, inside);
            self.nested(|this| this.derive(declarator))
                .unwrap_or_else(|| fail(Code::Limit, self.span(), limits::too_deep("declarators")))?;
            self.at = end;
            return Ok(());
        }
        self.eat("...");
        declarator.name = self.take_word();
        self.attributes(&mut declarator.attributes);
        declarator.ty = self.suffixes(declarator.ty, false)?;
        Ok(())
    }

    /// If `Class::*` starts at `index`, the index after it.
    fn member_pointer_at(&self, mut index: usize) -> Option<usize> {
        while self.tokens[index].is_word() && self.tokens[index + 1].text == "::" {
            index += 2;
            if self.tokens[index].text == "*" {
                return Some(index + 1);
            }
        }
        None
    }

    fn pointers(&mut self, declarator: &mut Declarator<'a>) {
        loop {
            let to = declarator.ty;
            let term = match self.next() {
                mark @ ("*" | "&" | "&&") => {
                    let kind = [Indirection::Pointer, Indirection::Reference, Indirection::RvalueReference]
                        [mark.matches('&').count()];
                    Term::Pointer {
                        to,
                        kind,
                        space: declarator.attributes.space.take().unwrap_or(AddressSpace::Unqualified),
                    }
                }
                "const" => Term::Const(to),
                word if word == "volatile"
                    || word.starts_with("__restrict")
                    || (word == "restrict" && !matches!(self.peek(1).text, ";" | "=" | "[")) =>
                {
                    declarator.is_restrict |= self.take().text != "volatile";
                    continue;
                }
                _ if let Some(space) = self.address_space() => {
                    declarator.attributes.space = Some(space);
                    self.take();
                    continue;
                }
                _ if let Some(after) = self.member_pointer_at(self.at) => {
                    self.at = after - 1;
                    Term::MemberPointer { to_function: *self.terms.bare(to) == Term::Function }
                }
                _ if self.attributes(&mut declarator.attributes)
                    || self.skip_unknown_macro(true, &mut declarator.attributes) =>
                {
                    continue;
                }
                _ => return,
            };
            self.take();
            declarator.ty = self.term(term);
        }
    }

    fn suffixes(&mut self, mut ty: TermId, takes_parameters: bool) -> Fallible<TermId> {
        if takes_parameters && self.next() == "(" {
            self.skip();
            while matches!(self.next(), "const" | "noexcept") {
                self.take();
            }
            return Ok(self.term(Term::Function));
        }
        let mut bounds = Vec::new();
        while self.next() == "[" && self.peek(1).text != "[" {
            let start = self.at;
            self.take();
            let count = if self.next() == "]" {
                Some(None)
            } else {
                self.constant(&["]"]).and_then(|int| u64::try_from(int.value).ok()).map(Some)
            };
            self.expect("]")?;
            bounds.push(count.ok_or_else(|| (self.spelled_from(start), self.span_from(start))));
        }
        for bound in bounds.into_iter().rev() {
            ty = match bound {
                Ok(count) => self.term(Term::Array { element: ty, count }),
                Err((text, span)) => {
                    let name = format!("{}{text}", self.terms.name(ty));
                    self.not_understood(
                        &name,
                        span,
                        format!("the array bound `{}` is not known", text.trim_matches(['[', ']'])),
                    )
                }
            };
        }
        Ok(ty)
    }
}
