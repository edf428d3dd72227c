//! What a function's body may read of its parameters.
//!
//! It goes by tokens, so nothing that the parser or the type checker fails on can hide a read. Each mention of a
//! parameter's name reads the member that the tokens after it lead to. A mention that takes an address reads the
//! whole parameter, unless it is an argument of a helper that is in sight, whose body is then read in the same way.
//! A local that shadows a parameter only adds reads.

mod helpers;
mod mention;
mod words;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sema;
use super::declarations::functions::{FunctionId, InstanceId};
use crate::base::byte_set::ByteSet;
use crate::base::limits;
use crate::model::body::{Address, Base, Body, CopyNeed, FrameUseKind, Read};
use crate::model::shape::Shape;
use crate::model::source::Param;
use crate::read::cxx::token::Token;
use mention::{Mention, Target};

/// What is worked out once for all bodies.
#[derive(Default)]
pub(super) struct Bodies<'a> {
    is_ready: bool,
    by_name: FxHashMap<&'a str, Vec<FunctionId>>,
    /// Every name that the text declares outside a body.
    declared: FxHashSet<&'a str>,
    /// None while it is being worked out, and where the helper cannot be followed.
    summaries: FxHashMap<helpers::Key, Option<Rc<Uses>>>,
    is_open: FxHashMap<FunctionId, bool>,
    tokens_left: usize,
    depth: usize,
}

/// What a body does with one value.
#[derive(Default)]
struct Uses {
    bytes: Vec<Range<u64>>,
    /// An address is taken, which reaches all of the parameter that the value lies in.
    escapes: bool,
    has_index: bool,
    /// `param` is filled in by the function whose parameter it is.
    copy_needs: Vec<CopyNeed>,
}

/// A value that a body knows by name.
#[derive(Clone, Copy)]
struct Followed<'s> {
    shape: &'s Arc<Shape>,
    /// The name is that of a pointer to it.
    is_behind_pointer: bool,
    /// Copying it runs no code that could read other members.
    is_trivial: bool,
}

impl<'a> Sema<'a> {
    /// None without a body, for an empty one, and where it is not known which body an instance has.
    pub(super) fn body_reads(
        &mut self,
        instance: InstanceId,
        params: &[Param],
        has_this: bool,
    ) -> Option<Body> {
        let function = self[instance].function;
        let slots = self[instance].list.slots;
        let tokens = self[function].body()?.tokens.0;
        if self.dialect.is_host || tokens.len() <= 2 || slots.len() != params.len() {
            return None;
        }
        self.prepare_bodies();
        let overloads = self.bodies.by_name.get(self[function].name)?;
        let is_specialized = overloads.iter().any(|&other| self[other].is_specialization());
        if self[function].is_template() && is_specialized {
            return None;
        }

        let mut body = Body::default();
        let whole = |index| Read::new(0, Address::start_of(Base::Param(index)), None);
        body.reads.extend(has_this.then(|| whole(0)));
        let is_open = self.is_open_body(function);
        let mentions = words::positions(tokens, slots.iter().filter_map(|slot| slot.written.name));
        for (index, (slot, param)) in (usize::from(has_this)..).zip(slots.iter().zip(params)) {
            let positions = slot.written.name.and_then(|name| mentions.get(&name.symbol));
            if slot.written.name.is_some()
                && (is_open || (slot.pack_index.is_some() || slot.is_open) && positions.is_some())
            {
                body.reads.push(whole(index));
                continue;
            }
            let layout = &self.layouts[param.ty];
            let (shape, is_trivial) = (layout.shape.clone(), !layout.facts.is_non_trivial);
            let followed = Followed { shape: &shape, is_behind_pointer: false, is_trivial };
            let uses = self.uses_at(function, positions.map_or(&[], Vec::as_slice), followed);
            body.reads.extend(uses.escapes.then(|| whole(index)));
            for bytes in uses.bytes {
                let address = Address::start_of(Base::Param(index)).plus(bytes.start as i64);
                body.reads.push(Read::new(0, address, Some(bytes.end - bytes.start)));
            }
            body.copy_needs.extend(uses.copy_needs.into_iter().map(|need| CopyNeed { param: index, ..need }));
        }
        body.is_open = is_open;
        Some(body)
    }

    fn prepare_bodies(&mut self) {
        if self.bodies.is_ready {
            return;
        }
        let mut by_name: FxHashMap<&str, Vec<FunctionId>> = FxHashMap::default();
        for function in self.function_ids() {
            by_name.entry(self[function].name).or_default().push(function);
        }
        self.bodies = Bodies {
            is_ready: true,
            by_name,
            declared: self.names.keys().map(|&(_, name)| name).collect(),
            tokens_left: limits::HELPER_TOKENS_PER_TOKEN * self.stream.list.len(),
            ..Bodies::default()
        };
    }

    /// Whether text that is not in sight may be a part of the body, and so may name any parameter.
    fn is_open_body(&mut self, function: FunctionId) -> bool {
        if let Some(&known) = self.bodies.is_open.get(&function) {
            return known;
        }
        let own = &self[function];
        let tokens = own.body().map_or(&[][..], |body| body.tokens.0);
        let lacks_header = !self.missing_headers.is_empty();
        // A header that is missing may define the macro that an `#if` in the body found undefined.
        let rests_on_macro = || {
            !self.stream.gaps_in(tokens).is_empty() || tokens.iter().any(|token| token.doubts() != own.doubts)
        };
        let header = own.header.map_or(&[][..], |header| header.tokens.0);
        let is_open = !tokens.last().is_some_and(|last| last.is("}"))
            || self.stream.missing_header_in(tokens).is_some()
            || (lacks_header && rests_on_macro())
            || words::may_hold_macro(
                tokens,
                &[header, own.declarator.tokens.0],
                &self.bodies.declared,
                lacks_header,
            );
        self.bodies.is_open.insert(function, is_open);
        is_open
    }

    /// What the mentions at these positions of a function's body do with a value.
    fn uses_at(&mut self, function: FunctionId, positions: &[usize], followed: Followed<'_>) -> Uses {
        let tokens: &'a [Token<'a>] = self[function].body().map_or(&[], |body| body.tokens.0);
        let mut uses = Uses::default();
        for &position in positions {
            let Some(mention) = Mention::at(tokens, position, followed) else { continue };
            let span = tokens[position].span.to(tokens[mention.tokens.end - 1].span);
            if let Some(index) = mention.index.clone() {
                uses.has_index = true;
                if words::varies_at_run_time(
                    tokens,
                    index,
                    self[function].is_kernel.then_some(self[function].written),
                ) {
                    let kind = if mention.is_assigned {
                        FrameUseKind::IndexedWrite
                    } else {
                        FrameUseKind::IndexedRead
                    };
                    uses.copy_needs.push(CopyNeed { param: 0, kind, span });
                }
            }
            let call = if followed.is_trivial { helpers::call_around(tokens, &mention) } else { None };
            let passed = call.and_then(|call| self.passed_to(function, &call, &mention));
            match (passed, &mention.target) {
                (Some(passed), Target::Value { bytes, .. } | Target::Address { bytes, .. }) => {
                    let moved = |inner: &Range<u64>| bytes.start + inner.start..bytes.start + inner.end;
                    uses.bytes.extend(passed.bytes.iter().map(moved));
                    uses.escapes |= passed.escapes;
                    uses.has_index |= passed.has_index;
                    uses.copy_needs.extend(passed.copy_needs.first().map(|need| CopyNeed { span, ..*need }));
                }
                (None, Target::Value { bytes, .. }) => uses.bytes.push(bytes.clone()),
                (_, Target::Address { .. } | Target::Anything) => uses.escapes = true,
            }
        }
        uses.bytes = uses.bytes.into_iter().collect::<ByteSet>().runs().to_vec();
        uses
    }
}
