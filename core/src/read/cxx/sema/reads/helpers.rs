//! Follows a struct, or its address, into the helpers that are in sight.
//!
//! Overloads are not resolved: all functions of the callee's name that could take the argument are read. So each
//! must have a body, and must take the struct as it is, since a conversion could read any member.

use std::rc::Rc;
use std::sync::Arc;

use super::mention::{Mention, Target};
use super::words::{self, is_operand_end, nesting};
use super::{Followed, Uses};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::body::{CopyNeed, FrameUseKind};
use crate::model::shape::{Form, Shape};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::{FunctionId, FunctionKind};
use crate::read::cxx::syntax::{Parameter, TemplateParameter, Type, TypeKind};
use crate::read::cxx::token::Token;

/// A helper, the position of its parameter, and the struct that it gets.
pub(super) type Key = (FunctionId, usize, *const Shape);

/// A call that has a mention as one whole argument.
pub(super) struct Call<'a> {
    name: &'a str,
    position: usize,
    /// At least as many as it states, as in `f<A, B>(p)`.
    template_arguments: usize,
}

pub(super) fn call_around<'a>(tokens: &[Token<'a>], mention: &Mention<'_>) -> Option<Call<'a>> {
    let (Target::Value { shape: Some(shape), .. } | Target::Address { shape, .. }) = mention.target else {
        return None;
    };
    let is_whole_argument = matches!(tokens[mention.tokens.start.checked_sub(1)?].text(), "(" | ",")
        && matches!(tokens.get(mention.tokens.end)?.text(), ")" | ",");
    if !is_whole_argument || !matches!(shape.form, Form::Record { .. }) {
        return None;
    }
    let mut position = 0;
    let mut depth = 0;
    let mut is_position_sure = true;
    let open = (0..mention.tokens.start).rev().take(limits::BRACKET_TOKENS).find(|&index| {
        let token = &tokens[index];
        if depth == 0 {
            position += usize::from(token.is(","));
            // A comma may stand between template arguments, and a pack may stand for any number.
            is_position_sure &= !token.is("<") && !token.is("...");
        }
        depth += nesting(token);
        depth > 0
    })?;
    if !tokens[open].is("(") || !is_position_sure {
        return None;
    }

    let mut name = open.checked_sub(1)?;
    let mut template_arguments = 0;
    if tokens[name].is(">") {
        let close = name;
        let mut angles = 0;
        let start = (0..=close).rev().take(limits::BRACKET_TOKENS).find(|&index| {
            angles += i32::from(tokens[index].is(">")) - i32::from(tokens[index].is("<"));
            angles == 0
        })?;
        template_arguments = 1 + tokens[start..close].iter().filter(|token| token.is(",")).count();
        if tokens[start..close].iter().any(|token| token.is("...")) {
            return None;
        }
        name = start.checked_sub(1)?;
    }
    // `object.f(p)` may call a member that is an object, and `Type f(p)` declares one.
    let previous = tokens[name.checked_sub(1)?];
    let is_free_call = !matches!(previous.text(), "." | "->" | ">") && !is_operand_end(previous);
    (tokens[name].is_word() && is_free_call).then_some(Call {
        name: tokens[name].text(),
        position,
        template_arguments,
    })
}

impl<'a> Sema<'a> {
    /// What the callee does with the argument. None where that is not known.
    pub(super) fn passed_to(
        &mut self,
        caller: FunctionId,
        call: &Call<'a>,
        mention: &Mention<'_>,
    ) -> Option<Rc<Uses>> {
        let (shape, is_behind_pointer) = match mention.target {
            Target::Value { shape, .. } => (shape?, false),
            Target::Address { shape, .. } => (shape, true),
            Target::Anything => return None,
        };
        let mut callees = self.bodies.by_name.get(call.name)?.clone();
        let cost = callees.len() * callees.len() + self[caller].body()?.tokens.0.len() / 16;
        self.bodies.tokens_left = self.bodies.tokens_left.checked_sub(cost)?;
        if self.may_be_local(caller, call.name) {
            return None;
        }
        callees.retain(|&callee| {
            let written = self[callee].written;
            call.position < written.parameters.len()
                || written.is_variadic
                || written.parameters.iter().any(|parameter| parameter.is_pack)
        });

        let followed = Followed { shape, is_behind_pointer, is_trivial: true };
        let mut all = Uses::default();
        for &callee in &callees {
            let parameter = self.receiving_parameter(callee, call, followed)?;
            let takes_address = !matches!(
                parameter.ty.kind,
                TypeKind::Named(_) | TypeKind::Record(_) | TypeKind::Auto { .. }
            );
            let keeps_address = CopyNeed { param: 0, kind: FrameUseKind::Escape, span: Span::NOWHERE };
            if self[callee].body().is_none() {
                let is_defined = |&other: &FunctionId| {
                    self[other].body().is_some()
                        && self[other].home == self[callee].home
                        && type_spellings(self[other].written.parameters)
                            .eq(type_spellings(self[callee].written.parameters))
                };
                if !callees.iter().any(is_defined) {
                    all.bytes.push(0..shape.size()?.bytes());
                    all.escapes |= is_behind_pointer;
                    let is_external = takes_address && callees.len() == 1 && self.missing_headers.is_empty();
                    all.copy_needs.extend(is_external.then_some(keeps_address));
                }
                continue;
            }
            let uses = self.summary(callee, call.position, parameter, followed)?;
            all.bytes.extend(uses.bytes.iter().cloned());
            all.escapes |= uses.escapes;
            all.has_index |= uses.has_index;
            if callees.len() > 1 {
                continue;
            }
            // A compiler passes the members themselves to a function that reads only fixed ones.
            if !self[callee].has_attribute("noinline") {
                all.copy_needs.extend(uses.copy_needs.first());
            } else if takes_address && uses.has_index {
                all.copy_needs.push(keeps_address);
            }
        }
        (!callees.is_empty()).then(|| Rc::new(all))
    }

    /// Whether the caller has a parameter or a local of this name, such as a lambda, or a template parameter.
    fn may_be_local(&self, caller: FunctionId, name: &str) -> bool {
        let caller = &self[caller];
        let body = caller.body().map_or(&[][..], |body| body.tokens.0);
        let is_no_call = |pair: &[Token<'_>]| pair[0].is(name) && !pair[1].is("(") && !pair[1].is("<");
        let header = caller.header.map_or(&[][..], |header| header.tokens.0);
        [body, header, caller.declarator.tokens.0].iter().any(|tokens| tokens.windows(2).any(is_no_call))
    }

    /// The callee's parameter, if it takes the struct with no conversion.
    fn receiving_parameter(
        &self,
        callee: FunctionId,
        call: &Call<'_>,
        followed: Followed<'_>,
    ) -> Option<&'a Parameter<'a>> {
        let callee = &self[callee];
        let parameters = callee.written.parameters.get(..=call.position)?;
        if callee.kind != FunctionKind::Plain || parameters.iter().any(|parameter| parameter.is_pack) {
            return None;
        }
        let parameter = parameters.last()?;
        let ty: &Type<'_> = match (parameter.ty.kind, followed.is_behind_pointer) {
            (TypeKind::Pointer(pointee), true) => pointee,
            (_, true) => return None,
            (TypeKind::LvalueReference(referred) | TypeKind::RvalueReference(referred), false) => referred,
            (_, false) => parameter.ty,
        };
        let name = match ty.kind {
            TypeKind::Auto { .. } => return Some(parameter),
            TypeKind::Named(name) => name,
            TypeKind::Record(record) => record.name?,
            _ => return None,
        };
        if name.last().arguments.is_some() {
            return None;
        }
        let word = name.last().identifier()?;
        let is_it = |template: &TemplateParameter<'_>| template.name.is_some_and(|own| own.is(word));
        let is_same = match callee.template_parameters().iter().position(is_it) {
            Some(position) => position >= call.template_arguments && name.segments.len() == 1,
            None => followed.shape.is_declared_as(word),
        };
        is_same.then_some(parameter)
    }

    fn summary(
        &mut self,
        callee: FunctionId,
        position: usize,
        parameter: &'a Parameter<'a>,
        followed: Followed<'_>,
    ) -> Option<Rc<Uses>> {
        let key = (callee, position, Arc::as_ptr(followed.shape));
        if let Some(known) = self.bodies.summaries.get(&key) {
            return known.clone();
        }
        let tokens = self[callee].body()?.tokens.0;
        self.bodies.tokens_left = self.bodies.tokens_left.checked_sub(tokens.len())?;
        if self.bodies.depth >= limits::HELPER_DEPTH || self.is_open_body(callee) {
            return None;
        }
        self.bodies.summaries.insert(key, None);
        self.bodies.depth += 1;
        let positions =
            words::positions(tokens, parameter.name.into_iter()).into_values().next().unwrap_or_default();
        let uses = Rc::new(self.uses_at(callee, &positions, followed));
        self.bodies.depth -= 1;
        self.bodies.summaries.insert(key, Some(uses.clone()));
        Some(uses)
    }
}

/// Each parameter's words without its name, by which a prototype is known to be that of a definition.
fn type_spellings<'a>(parameters: &'a [Parameter<'a>]) -> impl Iterator<Item = &'a str> {
    parameters.iter().flat_map(|parameter| {
        let before_default = parameter.tokens.0.iter().take_while(|token| !token.is("="));
        let words =
            before_default.filter(|token| !parameter.name.is_some_and(|name| std::ptr::eq(name, *token)));
        words.map(|token| token.text()).chain([","])
    })
}
