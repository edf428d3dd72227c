//! One mention of a parameter: the member that it leads to, and whether its value or its address is taken.

use std::ops::Range;
use std::sync::Arc;

use super::Followed;
use super::words::{closer, is_operand_end, opener};
use crate::base::units::{BitRange, Bits};
use crate::model::shape::{Form, Shape};
use crate::read::cxx::token::Token;

pub(super) struct Mention<'s> {
    /// With its members and indices, and the `&` before it.
    pub tokens: Range<usize>,
    pub target: Target<'s>,
    /// The tokens of an index that is no literal. The target is then the whole array.
    pub index: Option<Range<usize>>,
    pub is_assigned: bool,
    /// It ends in a pointer, which the tokens after it go through.
    goes_through_pointer: bool,
}

pub(super) enum Target<'s> {
    /// The shape is none where the bytes are only a bound, as for a method's object or an indexed array.
    Value {
        bytes: Range<u64>,
        shape: Option<&'s Arc<Shape>>,
    },
    Address {
        bytes: Range<u64>,
        shape: &'s Arc<Shape>,
    },
    Anything,
}

/// These do not evaluate their operand.
const UNEVALUATED: [&str; 5] = ["sizeof", "decltype", "alignof", "typeof", "__typeof__"];

impl<'s> Mention<'s> {
    /// None where the word is not the parameter, or is not evaluated.
    pub fn at(tokens: &[Token<'_>], position: usize, followed: Followed<'s>) -> Option<Self> {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text());
        let before = |distance: usize| position.checked_sub(distance).map_or("", text);
        if matches!(before(1), "." | "->" | "::") {
            return None;
        }
        let mut mention = Self::follow(tokens, position, followed);
        let end = mention.tokens.end;
        if before(1) == "(" && UNEVALUATED.contains(&before(2)) && text(end) == ")" {
            return None;
        }

        // What comes before it applies to all of it, also through brackets: `&(p.x)`, `(float4 &)p.x`.
        let mut start = position;
        while start > 0 && text(start - 1) == "(" && !(start > 1 && is_operand_end(tokens[start - 2])) {
            start -= 1;
        }
        let is_cast_to_reference =
            start >= 2 && matches!(text(start - 1), ")" | ">") && matches!(text(start - 2), "&" | "&&");
        if (is_cast_to_reference && !mention.goes_through_pointer)
            || matches!(before(2), "addressof" | "__builtin_addressof")
        {
            mention.target = Target::Anything;
        } else if start > 0 && text(start - 1) == "&" && is_unary(tokens, start - 1) {
            mention.tokens.start = start - 1;
            mention.target = match mention.target {
                Target::Value { bytes, shape: Some(shape) } if start == position => {
                    Target::Address { bytes, shape }
                }
                // `&p.data[i]` points into what a member points to.
                Target::Value { bytes, .. } if mention.goes_through_pointer => {
                    Target::Value { bytes, shape: None }
                }
                _ => Target::Anything,
            };
        }
        Some(mention)
    }

    /// Goes along the members and the literal indices after the name.
    fn follow(tokens: &[Token<'_>], position: usize, followed: Followed<'s>) -> Self {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text());
        let mut mention = Self {
            tokens: position..position + 1,
            target: Target::Anything,
            index: None,
            is_assigned: false,
            goes_through_pointer: false,
        };
        let mut shape = followed.shape;
        let mut start = Bits::ZERO;
        let mut width = None;
        let mut accessor = if followed.is_behind_pointer { "->" } else { "." };
        if followed.is_behind_pointer && text(position + 1) != accessor {
            let Some(size) = shape.size() else { return mention };
            // Only a helper can make sense of the pointer itself.
            return Self { target: Target::Address { bytes: 0..size.bytes(), shape }, ..mention };
        }
        let is_exact = loop {
            let next = mention.tokens.end;
            match (&shape.form, text(next)) {
                (Form::Record { .. }, found) if found == accessor => {
                    let Some((offset, member)) = shape.member(text(next + 1)) else { break false };
                    (start, width, shape) = (start + offset, member.bit_width, &member.shape);
                    mention.tokens.end += 2;
                    accessor = ".";
                }
                (Form::Array { element, count }, "[") => {
                    let Some(close) = closer(tokens, next) else { return mention };
                    let literal = text(next + 1).trim_end_matches(['u', 'U']).parse::<u64>().ok();
                    let is_octal = text(next + 1).len() > 1 && text(next + 1).starts_with('0');
                    let is_plain = close == next + 2 && !is_octal;
                    match (literal, element.size()) {
                        (Some(index), Some(stride)) if is_plain && index < *count => {
                            (start, shape) = (start + stride.to_bits() * index, element);
                            mention.tokens.end = close + 1;
                        }
                        // Code that indexes past a short array means to reach what follows it.
                        (Some(_), _) => return mention,
                        _ if *count <= 1 => return mention,
                        _ => {
                            mention.index = Some(next + 1..close);
                            if !mention.skip_within_element(tokens, close + 1, element) {
                                return mention;
                            }
                            break false;
                        }
                    }
                }
                // An array on its own is the address of its first element. A vector's lanes are only bounded.
                (Form::Array { .. }, found) if found != "." => return mention,
                (Form::Scalar { .. }, "[" | "->") => {
                    mention.goes_through_pointer = true;
                    break false;
                }
                (_, found) => break !matches!(found, "." | "->" | "[" | "("),
            }
        };
        let Some(width) = width.or(shape.size().map(|size| size.to_bits())) else { return mention };
        let assignments = ["=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", "++", "--"];
        mention.is_assigned = assignments.contains(&text(mention.tokens.end));
        let bytes = BitRange::new(start, width).byte_range();
        Self { target: Target::Value { bytes, shape: is_exact.then_some(shape) }, ..mention }
    }

    /// Passes the members and indices that follow an unknown index. False if they end in an array, which is an address.
    fn skip_within_element(&mut self, tokens: &[Token<'_>], from: usize, mut shape: &Shape) -> bool {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text());
        self.tokens.end = from;
        loop {
            let next = self.tokens.end;
            match (&shape.form, text(next)) {
                (Form::Array { element, .. }, "[") if let Some(close) = closer(tokens, next) => {
                    shape = element;
                    self.tokens.end = close + 1;
                }
                (Form::Record { .. }, ".") if let Some((_, member)) = shape.member(text(next + 1)) => {
                    shape = &member.shape;
                    self.tokens.end += 2;
                }
                (form, found) => return !matches!(form, Form::Array { .. }) || found == ".",
            }
        }
    }
}

/// Whether the `&` at this position takes an address. After `)` it may be either, so it is taken to, unless what
/// the brackets hold is surely no type.
fn is_unary(tokens: &[Token<'_>], position: usize) -> bool {
    let Some(&previous) = position.checked_sub(1).and_then(|index| tokens.get(index)) else { return true };
    if !previous.is(")") {
        return !is_operand_end(previous);
    }
    let Some(open) = opener(tokens, position - 1) else { return true };
    let operators = ["+", "-", "/", "%", "|", "^", "==", "!=", ".", "->"];
    let last = tokens[position - 2];
    last.is("*") || !tokens[open..position].iter().any(|token| operators.contains(&token.text()))
}
