//! Finds the pointer parameters that a body only stores through: candidates for out-argument rewriting.

use std::ops::Range;

use super::lexer::{Cursor, Kind};
use super::types::{self, Resolver};
use super::uses;
use crate::model::ir::{OutUse, Ty};

/// What one instruction does with the pointer.
enum Effect<'a> {
    Store { ty: Ty, is_simple: bool },
    Bitcast(std::borrow::Cow<'a, str>),
    Other,
}

struct Mention<'a> {
    line: Range<usize>,
    effect: Effect<'a>,
}

/// `others` lists the private pointer parameters, with their positions.
pub(super) fn classify<'a>(
    resolver: &mut Resolver<'a>,
    body: Range<usize>,
    name: &str,
    others: &[(usize, &str)],
) -> OutUse {
    let mut found = mentions(resolver, &body, name);
    let mut through_bitcast = false;
    if let [Mention { effect: Effect::Bitcast(cast), line }] = &found[..] {
        found = mentions(resolver, &(line.end..body.end), cast);
        through_bitcast = true;
    }
    let mut stored = None;
    for mention in &found {
        match mention.effect {
            Effect::Store { is_simple: false, .. } => {
                return OutUse::Other("a store to it is volatile or atomic");
            }
            Effect::Store { ty, .. } if stored.is_none_or(|earlier| earlier == ty) => stored = Some(ty),
            Effect::Store { .. } => return OutUse::Other("its stores have different types"),
            _ => return OutUse::Other("the body does more with it than store to it"),
        }
    }
    let Some(ty) = stored else { return OutUse::Other("the body never stores to it") };
    let text = resolver.text;
    let (mut returns, mut is_undecided, mut later) = (false, false, Vec::new());
    // Whether the block has touched unknown memory since its last store to the pointer, if it has had one.
    let mut since_store: Option<bool> = None;
    let mut siblings = Vec::new();
    let mut stores = found.iter().map(|mention| mention.line.start).peekable();
    let mut at = body.start;
    for line in text[body.clone()].split_inclusive('\n') {
        let code = line.split(';').next().unwrap_or(line).trim();
        let opcode = code.rsplit(" = ").next().unwrap_or(code).split(' ').next().unwrap_or_default();
        if stores.next_if_eq(&at).is_some() {
            since_store = Some(false);
            siblings.clear();
        } else if code.ends_with(':') || opcode == "br" {
            since_store = None;
        } else if opcode == "ret" {
            match since_store {
                None => return OutUse::Other("a block returns without storing to it first"),
                Some(is_clobbered) => (returns, is_undecided) = (true, is_undecided || is_clobbered),
            }
            later.append(&mut siblings);
        } else if ["store", "load", "call", "tail", "atomicrmw", "cmpxchg", "fence"].contains(&opcode) {
            let address = uses::names(text, at..at + line.len(), b'%').last().filter(|_| opcode == "store");
            let sibling = address.and_then(|(name, _)| others.iter().find(|other| other.1 == name));
            siblings.extend(sibling.map(|other| other.0));
            since_store = since_store.map(|is_clobbered| is_clobbered || sibling.is_none());
        }
        at += line.len();
    }
    match (returns, is_undecided) {
        (false, _) => OutUse::Other("the function never returns"),
        (true, true) => OutUse::Undecided,
        (true, false) => OutUse::Stored { ty, through_bitcast, later },
    }
}

fn mentions<'a>(resolver: &mut Resolver<'a>, body: &Range<usize>, name: &str) -> Vec<Mention<'a>> {
    let text = resolver.text;
    let mut found = Vec::new();
    for (_, end) in uses::names(text, body.clone(), b'%').filter(|(other, _)| other == name) {
        let start = text[body.start..end].rfind('\n').map_or(body.start, |at| body.start + at + 1);
        let line = start..text[end..body.end].find('\n').map_or(body.end, |at| end + at + 1);
        if text[line.clone()].contains("#dbg_") || text[line.clone()].contains("@llvm.dbg.") {
            continue;
        }
        let effect = effect(resolver, line.clone(), end).unwrap_or(Effect::Other);
        let settles = matches!(effect, Effect::Other);
        found.push(Mention { line, effect });
        if settles {
            break;
        }
    }
    found
}

/// `end` is where the pointer's name ends.
fn effect<'a>(resolver: &mut Resolver<'a>, line: Range<usize>, end: usize) -> Option<Effect<'a>> {
    let mut cursor = Cursor::new(resolver.text, line);
    if let Some(result) = cursor.eat_kind(Kind::Local) {
        return (cursor.eat("=") && cursor.eat("bitcast")).then(|| Effect::Bitcast(result.name()));
    }
    cursor.expect("store").ok()?;
    let is_simple = !(cursor.eat("atomic") | cursor.eat("volatile"));
    let ty = resolver.resolve(&types::parse(&mut cursor, 0).ok()?).ok()?;
    cursor.skip_operand();
    (cursor.next.span.start < end as u32).then_some(Effect::Store { ty, is_simple })
}
