//! The few instructions that do something known with an address. Any other lets it escape.

use std::ops::Range;

use super::lexer::{Cursor, Token, TokenKind};
use super::types::{self, Resolver};
use crate::model::ir::{Ty, Type, Types};

/// One line of a body.
pub(super) struct Step<'a> {
    pub position: usize,
    pub action: Action<'a>,
    /// The local names that `action` does not account for.
    pub others: Vec<Token<'a>>,
}

pub(super) enum Action<'a> {
    /// The result is one of the sources, plus an offset.
    Derive {
        result: Token<'a>,
        sources: Vec<Token<'a>>,
        offset: Offset,
    },
    Load {
        address: Token<'a>,
        size: u64,
    },
    Store {
        address: Token<'a>,
    },
    /// A member of an aggregate that is a value.
    Extract {
        aggregate: Token<'a>,
        offset: i64,
        size: u64,
    },
    Call {
        callee: Token<'a>,
        arguments: Vec<Token<'a>>,
    },
    /// It only compares or allocates, or is not understood.
    None,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Offset {
    pub constant: i64,
    pub has_index: bool,
}

pub(super) fn parse<'a>(resolver: &mut Resolver<'a>, line: Range<usize>) -> Step<'a> {
    // A debug record names a value, and is no use of it.
    let is_debug_record = resolver.text[line.clone()].trim_start().starts_with("#dbg_");
    let start = Cursor::new(resolver.text, line);
    if is_debug_record {
        return Step { position: start.next.span.start as usize, action: Action::None, others: Vec::new() };
    }
    let mut cursor = start.clone();
    let mut others = Vec::new();
    let action = action(resolver, &mut cursor, &mut others).unwrap_or_else(|| {
        cursor = start.clone();
        Action::None
    });
    while !cursor.at_end() {
        others.extend(Some(cursor.advance()).filter(|token| token.kind == TokenKind::Local));
    }
    Step { position: start.next.span.start as usize, action, others }
}

fn action<'a>(
    resolver: &mut Resolver<'a>,
    cursor: &mut Cursor<'a>,
    others: &mut Vec<Token<'a>>,
) -> Option<Action<'a>> {
    let result = (cursor.next.kind == TokenKind::Local).then(|| cursor.advance());
    cursor.eat("=");
    _ = cursor.eat("tail") || cursor.eat("musttail") || cursor.eat("notail");
    let opcode = cursor.advance().text;
    if opcode == "alloca" {
        return Some(Action::None);
    }
    if opcode == "call" {
        return call(cursor);
    }
    // Flags, such as `inbounds` and `volatile`.
    while cursor.next.kind == TokenKind::Word && !types::starts_type(&cursor.next) {
        cursor.advance();
    }
    let derive = |sources, offset| Some(Action::Derive { result: result?, sources, offset });
    match opcode {
        "load" => {
            let ty = resolver.read(cursor).ok()?;
            cursor.expect(",").ok()?;
            Some(Action::Load { address: value(cursor)?, size: resolver.types.store_size(ty) })
        }
        "store" => {
            others.push(operand(cursor));
            Some(Action::Store { address: value(cursor)? })
        }
        "getelementptr" => {
            let ty = resolver.read(cursor).ok()?;
            cursor.expect(",").ok()?;
            let base = operand(cursor);
            let mut offset = element_offset(&resolver.types, ty, cursor);
            // Indices that go on in the next line are not in sight.
            offset.has_index |= resolver.text[cursor.previous_span.range()] == *"," && cursor.at_end();
            derive(vec![base], offset)
        }
        "bitcast" | "addrspacecast" | "freeze" => derive(vec![value(cursor)?], Offset::default()),
        "select" => {
            others.push(operand(cursor));
            derive(vec![operand(cursor), operand(cursor)], Offset::default())
        }
        "phi" => {
            types::parse(cursor).ok()?;
            let mut sources = Vec::new();
            while cursor.eat("[") {
                sources.push(operand(cursor));
                operand(cursor);
                cursor.eat("]");
                cursor.eat(",");
            }
            derive(sources, Offset::default())
        }
        "extractvalue" => {
            let mut ty = resolver.read(cursor).ok()?;
            let aggregate = cursor.advance();
            let mut offset = 0_i64;
            while cursor.eat(",") && cursor.next.kind == TokenKind::Number {
                let member = member(&resolver.types, ty, cursor.advance().text.parse().ok()?)?;
                offset = offset.wrapping_add(member.offset);
                ty = member.ty;
            }
            Some(Action::Extract { aggregate, offset, size: resolver.types.store_size(ty) })
        }
        "icmp" => {
            operand(cursor);
            cursor.advance();
            Some(Action::None)
        }
        _ => None,
    }
}

/// Passes a type and the value after it.
fn value<'a>(cursor: &mut Cursor<'a>) -> Option<Token<'a>> {
    types::parse(cursor).ok()?;
    Some(cursor.advance())
}

/// Passes an operand and its comma, and gives its last token, which is the value.
fn operand<'a>(cursor: &mut Cursor<'a>) -> Token<'a> {
    let mut last = cursor.next;
    let mut depth = 0;
    while !cursor.at_end() && (depth != 0 || !matches!(cursor.next.text, "," | ")" | "]" | "}")) {
        last = cursor.advance();
        depth += i32::from(matches!(last.text, "(" | "[" | "{" | "<"))
            - i32::from(matches!(last.text, ")" | "]" | "}" | ">"));
    }
    cursor.eat(",");
    last
}

/// None for a call through a pointer.
fn call<'a>(cursor: &mut Cursor<'a>) -> Option<Action<'a>> {
    while cursor.next.kind != TokenKind::Global {
        if cursor.at_end() {
            return None;
        }
        // A local name before `(` is the callee, or the result of a function's type.
        if cursor.advance().kind == TokenKind::Local && cursor.is("(") {
            return None;
        }
    }
    let callee = cursor.advance();
    cursor.expect("(").ok()?;
    let mut arguments = Vec::new();
    while !cursor.eat(")") {
        if cursor.at_end() || cursor.is("]") || cursor.is("}") {
            return None;
        }
        arguments.push(operand(cursor));
    }
    Some(Action::Call { callee, arguments })
}

struct Member {
    ty: Ty,
    offset: i64,
}

fn member(types: &Types, ty: Ty, index: i64) -> Option<Member> {
    match &types[ty] {
        Type::Struct { fields, .. } => {
            let index = usize::try_from(index).ok()?;
            Some(Member { ty: *fields.get(index)?, offset: types.offsets(ty)[index] as i64 })
        }
        &(Type::Array { element, .. } | Type::Vector { element, .. }) => {
            Some(Member { ty: element, offset: index.wrapping_mul(types.size(element) as i64) })
        }
        _ => None,
    }
}

/// What the indices of a `getelementptr` add. The first steps over whole values of `ty`.
fn element_offset(types: &Types, mut ty: Ty, cursor: &mut Cursor<'_>) -> Offset {
    let mut offset = Offset::default();
    let mut is_first = true;
    while types::starts_type(&cursor.next) {
        let index = operand(cursor).text.parse::<i64>().ok();
        offset.has_index |= index.is_none();
        let index = index.unwrap_or(0);
        let step = if is_first {
            Some(Member { ty, offset: index.wrapping_mul(types.size(ty) as i64) })
        } else {
            member(types, ty, index)
        };
        let Some(step) = step else { return Offset { has_index: true, ..offset } };
        offset.constant = offset.constant.wrapping_add(step.offset);
        ty = step.ty;
        is_first = false;
    }
    offset
}
