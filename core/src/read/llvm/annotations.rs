//! Adds to each signature what only the rest of the module says: its attribute groups, `nvvm.annotations`, whether
//! its address is taken, and what a call passes to its `...`.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::attributes;
use super::header::Header;
use super::lexer::{Cursor, TokenKind};
use super::outline::Outline;
use super::types::Resolver;
use super::uses::{self, Mention};
use crate::base::units::Align;
use crate::model::ir::Signature;

type Signatures<'s> = FxHashMap<Cow<'s, str>, &'s mut Signature>;

pub(super) fn apply<'a>(resolver: &mut Resolver<'a>, outline: &Outline<'a>, headers: &mut [Header<'a>]) {
    let text = resolver.text;
    add_attribute_groups(text, outline, headers);

    // These two lists only keep a function from being dropped (LLVM's `Function::hasAddressTaken`).
    let is_used_list = |range: &Range<usize>| {
        ["@llvm.used", "@llvm.compiler.used"].iter().any(|name| text[range.clone()].starts_with(name))
    };
    let mut users: Vec<Range<usize>> = headers.iter().filter_map(|header| header.body.clone()).collect();
    users.extend(outline.globals.iter().filter(|range| !is_used_list(range)).cloned());

    let mut signatures: Signatures<'_> = FxHashMap::default();
    for header in headers {
        signatures.insert(header.signature.symbol.clone().into(), &mut header.signature);
    }
    for node in &outline.metadata {
        if let Some(mention) = uses::mentions(text, node.clone(), b'@').next()
            && let Some(signature) = signatures.get_mut(&mention.name)
        {
            add_nvvm_annotation(Cursor::new(text, mention.end..node.end), signature);
        }
    }
    // Uses matter only to these two kinds of function, and finding them costs a pass over every body.
    if signatures.values().any(|signature| signature.is_local || signature.variadic.is_some()) {
        for mention in users.into_iter().flat_map(|range| uses::mentions(text, range, b'@')) {
            if let Some(signature) = signatures.get_mut(&mention.name) {
                add_use(resolver, &mention, signature);
            }
        }
    }
}

fn add_attribute_groups(text: &str, outline: &Outline<'_>, headers: &mut [Header<'_>]) {
    let mut parsed: FxHashMap<&str, Vec<(String, String)>> = FxHashMap::default();
    for header in headers {
        for name in &header.attribute_groups {
            if let Some(range) = outline.attribute_groups.get(name) {
                let group =
                    parsed.entry(name).or_insert_with(|| attribute_group(Cursor::new(text, range.clone())));
                header.signature.attributes.extend(group.iter().cloned());
            }
        }
    }
}

fn attribute_group(mut cursor: Cursor<'_>) -> Vec<(String, String)> {
    let mut kept = Vec::new();
    while !cursor.at_end() {
        if cursor.next.kind == TokenKind::String {
            kept.extend(attributes::function_attribute(&mut cursor));
        } else {
            cursor.advance();
        }
    }
    kept
}

/// Reads the `, !"key", i32 value` pairs that follow a function in a node of `nvvm.annotations`.
fn add_nvvm_annotation(mut cursor: Cursor<'_>, signature: &mut Signature) {
    while cursor.eat(",") && cursor.eat("!") {
        let key = cursor.advance().text;
        cursor.eat(",");
        let value: Option<u32> = if cursor.eat("i32") { cursor.number("a value").ok() } else { None };
        match (key, value) {
            ("\"kernel\"", Some(1)) => signature.is_kernel = true,
            // The upper half is the position, with 0 for the result (NVVM IR, "Supported Properties").
            ("\"align\"", Some(packed)) => {
                let param = match packed >> 16 {
                    0 => signature.result.as_mut(),
                    position => signature.params.get_mut(position as usize - 1),
                };
                if let Some(param) = param {
                    param.stack_align = Align::new(u64::from(packed & 0xffff));
                }
            }
            _ => cursor.skip_operand(),
        }
    }
}

/// A variadic function is shown with the extra arguments of the first call that has any.
fn add_use(resolver: &mut Resolver<'_>, mention: &Mention<'_>, signature: &mut Signature) {
    let is_call = resolver.text[mention.end..].starts_with('(');
    if !is_call {
        signature.address_taken = true;
    } else if let Some(extra) = signature.variadic.as_mut().filter(|extra| extra.is_empty()) {
        let arguments = uses::call_arguments(resolver, mention.end).unwrap_or_default();
        extra.extend(arguments.into_iter().skip(signature.params.len()));
    }
}
