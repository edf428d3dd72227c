//! Macro definitions and their expansion.

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;
use crate::read::cxx::old_token::{self as token, Kind, Token};

struct Macro<'a> {
    /// None for an object-like macro.
    params: Option<Vec<&'a str>>,
    is_variadic: bool,
    body: Vec<Token<'a>>,
}

pub(super) struct Macros<'a> {
    arena: &'a Bump,
    defined: FxHashMap<&'a str, Rc<Macro<'a>>>,
    active: FxHashSet<&'a str>,
    /// The tokens that expansion may still produce.
    pub budget: usize,
}

/// A macro's arguments, as written and, once needed, expanded.
struct Call<'a, 'm> {
    definition: &'m Macro<'a>,
    span: Span,
    written: Vec<Vec<Token<'a>>>,
    expanded: Vec<Option<Vec<Token<'a>>>>,
}

impl<'a> Macros<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            arena,
            defined: FxHashMap::default(),
            active: FxHashSet::default(),
            budget: limits::MACRO_TOKENS,
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Takes what follows `#define`.
    pub fn define(&mut self, line: &[Token<'a>]) {
        let (params, body) = match line {
            [_, open, rest @ ..] if open.text == "(" && !open.follows_space => {
                let close = rest.iter().position(|token| token.text == ")").unwrap_or(rest.len());
                (Some(&rest[..close]), rest.get(close + 1..).unwrap_or_default())
            }
            [_, body @ ..] => (None, body),
            [] => return,
        };
        let name = |param: &[Token<'a>]| {
            param.first().map(|first| if first.text == "..." { "__VA_ARGS__" } else { first.text })
        };
        let is_variadic = params.and_then(<[_]>::last).is_some_and(|last| last.text == "...");
        let params = params.map(|params| params.split(|token| token.text == ",").filter_map(name).collect());
        self.defined.insert(line[0].text, Rc::new(Macro { params, is_variadic, body: body.to_vec() }));
    }

    pub fn expand(
        &mut self,
        mut input: Vec<Token<'a>>,
        depth: usize,
        output: &mut Vec<Token<'a>>,
    ) -> Fallible<()> {
        input.reverse();
        while let Some(token) = self.next(&mut input) {
            let definition =
                self.defined.get(token.text).filter(|_| token.is_word() && !token.is_frozen).cloned();
            let written = match &definition {
                Some(own) if own.params.is_some() => self.arguments(own, &mut input),
                _ => Some(Vec::new()),
            };
            let (Some(definition), Some(written)) = (definition, written) else {
                output.push(token);
                continue;
            };
            if depth > limits::NESTING {
                return fail(Code::Limit, token.span, limits::too_deep("macro arguments"));
            }
            self.spend(written.iter().map(Vec::len).sum::<usize>() + 1, token.span)?;
            let mut call = Call {
                definition: &definition,
                span: token.span,
                expanded: vec![None; written.len()],
                written,
            };
            let mut replacement = Vec::new();
            self.substitute(&definition.body, &mut call, depth, &mut replacement)?;
            replacement.first_mut().into_iter().for_each(|first| first.follows_space = token.follows_space);
            self.active.insert(token.text);
            input.push(Token { kind: Kind::EndOfMacro, ..token });
            input.extend(replacement.into_iter().rev());
        }
        Ok(())
    }

    fn next(&mut self, input: &mut Vec<Token<'a>>) -> Option<Token<'a>> {
        while let Some(end) = input.pop_if(|token| token.kind == Kind::EndOfMacro) {
            self.active.remove(end.text);
        }
        input.pop().map(|token| Token {
            is_frozen: token.is_frozen || (!self.active.is_empty() && self.active.contains(token.text)),
            ..token
        })
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Fallible<()> {
        let Some(left) = self.budget.checked_sub(tokens) else {
            return fail(
                Code::Limit,
                span,
                limits::exceeded("macro expansion", format_args!("{} tokens", limits::MACRO_TOKENS)),
            );
        };
        self.budget = left;
        Ok(())
    }

    /// None unless a `(` is next.
    fn arguments(
        &mut self,
        definition: &Macro<'a>,
        input: &mut Vec<Token<'a>>,
    ) -> Option<Vec<Vec<Token<'a>>>> {
        input.iter().rfind(|token| token.kind != Kind::EndOfMacro).filter(|token| token.text == "(")?;
        self.next(input);
        let count = definition.params.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.next(input).filter(|token| token.text != ")" || depth > 0) {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            if token.text == "," && depth == 0 && !(definition.is_variadic && arguments.len() + 1 >= count) {
                arguments.push(std::mem::take(&mut current));
            } else {
                current.push(token);
            }
        }
        arguments.push(current);
        arguments.resize(count, Vec::new());
        Some(arguments)
    }

    fn substitute(
        &mut self,
        mut body: &[Token<'a>],
        call: &mut Call<'a, '_>,
        depth: usize,
        out: &mut Vec<Token<'a>>,
    ) -> Fallible<()> {
        let definition = call.definition;
        let position =
            |token: &Token<'_>| definition.params.iter().flatten().position(|param| *param == token.text);
        // Whether a `##` came last, and whether the operand before it had any token.
        let (mut is_pasting, mut has_left) = (false, false);
        while let [token, rest @ ..] = body {
            body = rest;
            let mut operand = match (token.text, position(token)) {
                ("##", _) => {
                    is_pasting = true;
                    continue;
                }
                ("#", _) if let Some(index) = rest.first().and_then(position) => {
                    body = &rest[1..];
                    vec![self.made(
                        Kind::Text,
                        &format!("{:?}", token::spell(&call.written[index])),
                        call.span,
                    )?]
                }
                ("__VA_OPT__", _)
                    if depth <= limits::NESTING
                        && let Some(close) = closing(rest) =>
                {
                    let mut optional = Vec::new();
                    if call.written.last().is_some_and(|extra| !extra.is_empty()) {
                        self.substitute(&rest[1..close], call, depth + 1, &mut optional)?;
                    }
                    body = &rest[close + 1..];
                    optional
                }
                (_, Some(index)) if is_pasting || rest.first().is_some_and(|next| next.text == "##") => {
                    call.written[index].clone()
                }
                (_, Some(index)) => {
                    if call.expanded[index].is_none() {
                        self.expand(
                            call.written[index].clone(),
                            depth + 1,
                            call.expanded[index].insert(Vec::new()),
                        )?;
                    }
                    call.expanded[index].clone().unwrap_or_default()
                }
                _ => vec![Token { span: call.span, ..*token }],
            };
            self.spend(operand.len().max(1), call.span)?;
            operand.first_mut().into_iter().for_each(|first| first.follows_space = token.follows_space);
            let is_empty = operand.is_empty();
            match (out.last().copied().filter(|_| is_pasting && has_left), operand.first_mut()) {
                // GNU's `, ## __VA_ARGS__` drops the comma when there is no argument.
                (Some(left), None) if left.text == "," => _ = out.pop(),
                (Some(left), Some(right)) if left.text != "," => {
                    let kind = if left.kind == Kind::Mark || right.kind == Kind::Text {
                        right.kind
                    } else {
                        left.kind
                    };
                    *right = Token {
                        follows_space: left.follows_space,
                        ..self.made(kind, &[left.text, right.text].concat(), call.span)?
                    };
                    out.pop();
                }
                _ => {}
            }
            has_left = !is_empty || (std::mem::take(&mut is_pasting) && has_left);
            is_pasting = false;
            out.append(&mut operand);
        }
        Ok(())
    }

    /// Long tokens count as several, so that pasting cannot double its way past the limit.
    fn made(&mut self, kind: Kind, text: &str, span: Span) -> Fallible<Token<'a>> {
        self.spend(text.len() / 16, span)?;
        Ok(Token::new(kind, self.arena.alloc_str(text), span))
    }
}

/// The index of the `)` that closes the `(` at the start.
pub(super) fn closing(tokens: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0;
    tokens.first().filter(|open| open.text == "(")?;
    tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0
    })
}
