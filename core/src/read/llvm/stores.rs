//! Finds the pointer parameters that a body only stores through, which LLVM's `AMDGPURewriteOutArguments` turns
//! into results.
//!
//! The pass wants plain stores of one type, and in each returning block a store that nothing may overwrite. It asks
//! alias analysis about that; here, memory that is touched after the store leaves the matter undecided. Bodies are
//! taken to have one instruction to a line, as LLVM prints them.

use std::borrow::Cow;
use std::ops::Range;

use super::header::Header;
use super::lexer::{Cursor, TokenKind};
use super::types::Resolver;
use super::uses;
use crate::base::limits;
use crate::model::ir::{OtherUse, OutUse, Ty, Type};

const PRIVATE_POINTER: Type = Type::Pointer(5);
const MEMORY_OPCODES: [&str; 7] = ["store", "load", "call", "tail", "atomicrmw", "cmpxchg", "fence"];

/// A parameter that points to private memory.
struct Candidate<'a> {
    index: usize,
    name: &'a str,
}

/// An instruction that mentions the pointer.
struct Use<'a> {
    line: Range<usize>,
    effect: Effect<'a>,
}

enum Effect<'a> {
    /// A simple store is neither volatile nor atomic.
    Store {
        ty: Ty,
        is_simple: bool,
    },
    Bitcast {
        result: Cow<'a, str>,
    },
    Other,
}

/// What has happened to the pointee in the current block.
#[derive(Clone, Copy, PartialEq)]
enum Pointee {
    NotStored,
    Stored,
    PerhapsOverwritten,
}

pub(super) fn mark_out_arguments<'a>(
    resolver: &mut Resolver<'a>,
    header: &mut Header<'a>,
    body: Range<usize>,
) {
    let names = header.local_names();
    let params = &mut header.signature.params;
    let mut candidates: Vec<Candidate<'_>> = (0..params.len())
        .filter(|&index| resolver.types[params[index].ty] == PRIVATE_POINTER)
        .map(|index| Candidate { index, name: &names[index] })
        .collect();
    for untried in candidates.split_off(candidates.len().min(limits::OUT_CANDIDATES)) {
        params[untried.index].out = Some(OutUse::Untried);
    }
    for candidate in &candidates {
        params[candidate.index].out = Some(classify(resolver, body.clone(), candidate.name, &candidates));
    }
}

fn classify(
    resolver: &mut Resolver<'_>,
    body: Range<usize>,
    name: &str,
    candidates: &[Candidate<'_>],
) -> OutUse {
    let mut uses = uses_of(resolver, body.clone(), name);
    let mut through_bitcast = false;
    if let [Use { effect: Effect::Bitcast { result }, line }] = uses.as_slice() {
        uses = uses_of(resolver, line.end..body.end, result);
        through_bitcast = true;
    }
    let mut stored_type = None;
    for Use { effect, .. } in &uses {
        match *effect {
            Effect::Store { is_simple: false, .. } => {
                return OutUse::Other(OtherUse::VolatileStore);
            }
            Effect::Store { ty, .. } if stored_type.is_none_or(|earlier| earlier == ty) => {
                stored_type = Some(ty)
            }
            Effect::Store { .. } => return OutUse::Other(OtherUse::MixedTypes),
            _ => return OutUse::Other(OtherUse::NotOnlyStored),
        }
    }
    let Some(ty) = stored_type else { return OutUse::Other(OtherUse::NeverStored) };
    let returns = returns(resolver.text, body, &uses, candidates);
    if returns.is_empty() {
        OutUse::Other(OtherUse::NeverReturns)
    } else if returns.iter().any(|exit| exit.pointee == Pointee::NotStored) {
        OutUse::Other(OtherUse::ReturnWithoutStore)
    } else if returns.iter().any(|exit| exit.pointee == Pointee::PerhapsOverwritten) {
        OutUse::Undecided
    } else {
        OutUse::Stored {
            ty,
            through_bitcast,
            later: returns.into_iter().flat_map(|exit| exit.stored_later).collect(),
        }
    }
}

/// How things stand at one `ret`.
struct Return {
    pointee: Pointee,
    /// The other candidates that were stored to since.
    stored_later: Vec<usize>,
}

fn returns(text: &str, body: Range<usize>, stores: &[Use<'_>], candidates: &[Candidate<'_>]) -> Vec<Return> {
    let mut returns = Vec::new();
    let mut pointee = Pointee::NotStored;
    let mut stored_later = Vec::new();
    let mut store_lines = stores.iter().map(|store| store.line.start).peekable();
    let mut line_start = body.start;
    for line in text[body].split_inclusive('\n') {
        let range = line_start..line_start + line.len();
        line_start = range.end;
        let code = line.split(';').next().unwrap_or(line).trim();
        let opcode = code.rsplit(" = ").next().unwrap_or(code).split(' ').next().unwrap_or_default();
        if store_lines.next_if_eq(&range.start).is_some() {
            pointee = Pointee::Stored;
            stored_later.clear();
        } else if code.ends_with(':') || opcode == "br" {
            pointee = Pointee::NotStored;
        } else if opcode == "ret" {
            returns.push(Return { pointee, stored_later: std::mem::take(&mut stored_later) });
        } else if MEMORY_OPCODES.contains(&opcode) {
            let address = if opcode == "store" { uses::mentions(text, range, b'%').last() } else { None };
            match address.and_then(|address| candidates.iter().find(|other| other.name == address.name)) {
                Some(other) => stored_later.push(other.index),
                None if pointee == Pointee::Stored => pointee = Pointee::PerhapsOverwritten,
                None => {}
            }
        }
    }
    returns
}

/// Stops at the first use that rules out rewriting.
fn uses_of<'a>(resolver: &mut Resolver<'a>, body: Range<usize>, name: &str) -> Vec<Use<'a>> {
    let text = resolver.text;
    let mut found = Vec::new();
    for mention in uses::mentions(text, body.clone(), b'%').filter(|mention| mention.name == name) {
        let start =
            text[body.start..mention.end].rfind('\n').map_or(body.start, |index| body.start + index + 1);
        let end = text[mention.end..body.end].find('\n').map_or(body.end, |index| mention.end + index + 1);
        if text[start..end].contains("#dbg_") || text[start..end].contains("@llvm.dbg.") {
            continue;
        }
        let effect = effect(resolver, start..end, mention.end).unwrap_or(Effect::Other);
        let rules_out = matches!(effect, Effect::Other);
        found.push(Use { line: start..end, effect });
        if rules_out {
            break;
        }
    }
    found
}

/// `name_end` is where the pointer's name ends on this line.
fn effect<'a>(resolver: &mut Resolver<'a>, line: Range<usize>, name_end: usize) -> Option<Effect<'a>> {
    let mut cursor = Cursor::new(resolver.text, line);
    if cursor.next.kind == TokenKind::Local {
        let result = cursor.advance().name();
        return (cursor.eat("=") && cursor.eat("bitcast")).then_some(Effect::Bitcast { result });
    }
    cursor.expect("store").ok()?;
    let is_atomic = cursor.eat("atomic");
    let is_volatile = cursor.eat("volatile");
    let ty = resolver.read(&mut cursor).ok()?;
    cursor.skip_operand();
    // Before the comma, the pointer is itself the value that is stored.
    let is_address = (cursor.next.span.start as usize) < name_end;
    is_address.then_some(Effect::Store { ty, is_simple: !is_atomic && !is_volatile })
}
