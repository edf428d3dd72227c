//! `macro_rules!`: matches a call against the rules, and writes out the first that fits.
//!
//! Repetitions are matched greedily, without backtracking into them, which is all that rustc allows in practice.
//! Hygiene is kept for the variables that a rule declares with `let`, by giving them names of their own.

use std::cell::Cell;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

use super::{depth, for_each_token, is_punct, is_word};

pub(crate) struct Macro {
    rules: Vec<Rule>,
}

struct Rule {
    pattern: Vec<Part>,
    body: Vec<Part>,
    /// The variables that the body declares.
    variables: Vec<Ident>,
}

/// A piece of a pattern or of a body.
enum Part {
    Token(TokenTree),
    Group {
        delimiter: Delimiter,
        span: proc_macro2::Span,
        parts: Vec<Part>,
    },
    /// `$name:fragment` in a pattern; `$name`, with no fragment, in a body.
    Variable {
        name: Ident,
        fragment: String,
    },
    Repetition {
        parts: Vec<Part>,
        separator: Vec<TokenTree>,
        at_most_once: bool,
    },
}

enum Capture {
    Tokens { tokens: Vec<TokenTree>, count: usize },
    Repeated(Vec<Capture>),
}

type Captures = FxHashMap<Ident, Capture>;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Failure {
    NoRuleFits,
    /// The budget of tokens ran out, or the tokens nest too deeply.
    Limit,
}

impl Macro {
    /// Reads what is between the braces of a definition, whose depth has been checked.
    pub fn new(definition: TokenStream) -> Self {
        let groups: Vec<Group> = definition
            .into_iter()
            .filter_map(|token| if let TokenTree::Group(group) = token { Some(group) } else { None })
            .collect();
        let rule = |pair: &[Group]| Rule {
            pattern: parts(pair[0].stream(), true),
            body: parts(pair[1].stream(), false),
            variables: declared_variables(pair[1].stream()),
        };
        Self { rules: groups.chunks_exact(2).map(rule).collect() }
    }

    /// `budget` counts the tokens that are read and written. The depth of `arguments` has been checked.
    pub fn expand(&self, arguments: &TokenStream, budget: &Cell<usize>) -> Result<Vec<TokenTree>, Failure> {
        for rule in &self.rules {
            spend(budget, count_tokens(arguments.clone()) + 1)?;
            let mut captures = Captures::default();
            if match_all(&rule.pattern, arguments.clone(), &mut captures).is_err() {
                continue;
            }
            // What is left of the budget is different for every expansion.
            let writer = Writer { rule, captures, mark: budget.get(), budget };
            let mut output = Vec::new();
            writer.write(&rule.body, &mut Vec::new(), &mut output)?;
            depth::check(&output).map_err(|_| Failure::Limit)?;
            return Ok(output);
        }
        Err(Failure::NoRuleFits)
    }
}

fn spend(budget: &Cell<usize>, tokens: usize) -> Result<(), Failure> {
    budget.set(budget.get().saturating_sub(tokens));
    if budget.get() == 0 { Err(Failure::Limit) } else { Ok(()) }
}

fn count_tokens(tokens: TokenStream) -> usize {
    let mut count = 0;
    for_each_token(tokens, |_, _| count += 1);
    count
}

fn parts(stream: TokenStream, is_pattern: bool) -> Vec<Part> {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut result = Vec::new();
    let mut rest = tokens.as_slice();
    while let [first, after @ ..] = rest {
        rest = after;
        let is_dollar = is_punct(Some(first), '$');
        result.push(match (first, after) {
            (_, [TokenTree::Ident(name), _, TokenTree::Ident(fragment), tail @ ..])
                if is_dollar && is_pattern =>
            {
                rest = tail;
                Part::Variable { name: name.clone(), fragment: fragment.to_string() }
            }
            (_, [TokenTree::Ident(name), tail @ ..]) if is_dollar => {
                rest = tail;
                Part::Variable { name: name.clone(), fragment: String::new() }
            }
            (_, [TokenTree::Group(group), tail @ ..]) if is_dollar => {
                let is_operator =
                    |token: &TokenTree| ['*', '+', '?'].iter().any(|&mark| is_punct(Some(token), mark));
                let mut length = tail.iter().position(is_operator).unwrap_or(tail.len());
                // In `$(..)+*` the first is the separator.
                if length == 0 && !is_punct(tail.first(), '?') && tail.get(1).is_some_and(is_operator) {
                    length = 1;
                }
                rest = tail.get(length + 1..).unwrap_or_default();
                let mut separator = tail[..length].to_vec();
                if let Some(TokenTree::Punct(last)) = separator.last_mut() {
                    *last = Punct::new(last.as_char(), Spacing::Alone);
                }
                let at_most_once = is_punct(tail.get(length), '?');
                Part::Repetition { parts: parts(group.stream(), is_pattern), separator, at_most_once }
            }
            (TokenTree::Group(group), _) => Part::Group {
                delimiter: group.delimiter(),
                span: group.span(),
                parts: parts(group.stream(), is_pattern),
            },
            // An operator is not joined to what a variable stands for.
            (TokenTree::Punct(punct), _) if punct.as_char() != '\'' && is_punct(after.first(), '$') => {
                let mut alone = Punct::new(punct.as_char(), Spacing::Alone);
                alone.set_span(punct.span());
                Part::Token(alone.into())
            }
            _ => Part::Token(first.clone()),
        });
    }
    result
}

fn declared_variables(body: TokenStream) -> Vec<Ident> {
    let mut variables = Vec::new();
    let mut follows_let = false;
    for_each_token(body, |token, next| {
        follows_let = is_word(Some(token), "let") || (follows_let && is_word(Some(token), "mut"));
        if follows_let
            && let Some(TokenTree::Ident(name)) = next
            && name != "mut"
            && name != "ref"
            && name != "_"
            && !name.to_string().starts_with(char::is_uppercase)
        {
            variables.push(name.clone());
        }
    });
    variables
}

fn match_all(pattern: &[Part], tokens: TokenStream, captures: &mut Captures) -> syn::Result<()> {
    (|input: ParseStream<'_>| match_parts(pattern, input, captures)).parse2(tokens)
}

fn match_parts(pattern: &[Part], input: ParseStream<'_>, captures: &mut Captures) -> syn::Result<()> {
    for part in pattern {
        match part {
            Part::Token(wanted) => match_token(wanted, input)?,
            Part::Group { delimiter, parts, .. } => match input.parse()? {
                TokenTree::Group(group) if group.delimiter() == *delimiter => {
                    match_all(parts, group.stream(), captures)?;
                }
                _ => return Err(input.error("another group")),
            },
            Part::Variable { name, fragment } => {
                let tokens = match_fragment(fragment, input)?;
                let count = count_tokens(tokens.iter().cloned().collect());
                captures.insert(name.clone(), Capture::Tokens { tokens, count });
            }
            Part::Repetition { parts, separator, at_most_once } => {
                let mut rounds: Vec<Captures> = Vec::new();
                while !input.is_empty() && (rounds.is_empty() || !at_most_once) {
                    let ahead = input.fork();
                    let mut round = Captures::default();
                    let is_separated =
                        rounds.is_empty() || separator.iter().all(|token| match_token(token, &ahead).is_ok());
                    if !is_separated
                        || match_parts(parts, &ahead, &mut round).is_err()
                        || ahead.cursor() == input.cursor()
                    {
                        break;
                    }
                    input.advance_to(&ahead);
                    rounds.push(round);
                }
                for name in variables_in(parts) {
                    let each = rounds.iter_mut().filter_map(|round| round.remove(name)).collect();
                    captures.insert(name.clone(), Capture::Repeated(each));
                }
            }
        }
    }
    Ok(())
}

fn match_token(wanted: &TokenTree, input: ParseStream<'_>) -> syn::Result<()> {
    let found: TokenTree = input.parse()?;
    let is_same = !matches!(found, TokenTree::Group(_)) && found.to_string() == wanted.to_string();
    if is_same { Ok(()) } else { Err(input.error("another token")) }
}

fn match_fragment(fragment: &str, input: ParseStream<'_>) -> syn::Result<Vec<TokenTree>> {
    let mut cursor = input.cursor();
    match fragment {
        "expr" | "expr_2021" => input.parse::<syn::Expr>().map(drop),
        "ty" => input.parse::<syn::Type>().map(drop),
        "path" => input.parse::<syn::Path>().map(drop),
        "ident" => input.call(Ident::parse_any).map(drop),
        "lifetime" => input.parse::<syn::Lifetime>().map(drop),
        "literal" => input.parse::<syn::Lit>().map(drop),
        "meta" => input.parse::<syn::Meta>().map(drop),
        "vis" => input.parse::<syn::Visibility>().map(drop),
        "block" => input.parse::<syn::Block>().map(drop),
        "item" => input.parse::<syn::Item>().map(drop),
        "pat" => syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        "pat_param" => syn::Pat::parse_single(input).map(drop),
        "tt" => match_tree(input),
        _ => Err(input.error("a fragment that is not read")),
    }?;
    let mut tokens = Vec::new();
    while cursor < input.cursor()
        && let Some((token, next)) = cursor.token_tree()
    {
        tokens.push(token);
        cursor = next;
    }
    // `$a * 2` doubles the whole of `$a`.
    if fragment.starts_with("expr") && tokens.len() > 1 {
        let span = tokens[0].span().join(tokens[tokens.len() - 1].span()).unwrap_or(tokens[0].span());
        let mut whole = Group::new(Delimiter::None, tokens.into_iter().collect());
        whole.set_span(span);
        return Ok(vec![whole.into()]);
    }
    Ok(tokens)
}

/// To rustc, a lifetime and an operator of several characters are each one token.
fn match_tree(input: ParseStream<'_>) -> syn::Result<()> {
    const OPERATORS: &str = "..= ... <<= >>= :: -> => == != <= >= && || += -= *= /= %= ^= &= |= << >> ..";
    if input.peek(syn::Lifetime) {
        return input.parse::<syn::Lifetime>().map(drop);
    }
    let mut spelled = String::new();
    let mut cursor = input.cursor();
    while spelled.len() < 3
        && let Some((TokenTree::Punct(punct), next)) = cursor.token_tree()
    {
        spelled.push(punct.as_char());
        cursor = next;
        if punct.spacing() == Spacing::Alone {
            break;
        }
    }
    let length = OPERATORS.split(' ').find(|operator| spelled.starts_with(operator)).map_or(1, str::len);
    (0..length).try_for_each(|_| input.parse::<TokenTree>().map(drop))
}

fn variables_in(parts: &[Part]) -> Vec<&Ident> {
    let mut names = Vec::new();
    for part in parts {
        match part {
            Part::Variable { name, .. } => names.push(name),
            Part::Group { parts, .. } | Part::Repetition { parts, .. } => names.extend(variables_in(parts)),
            Part::Token(_) => {}
        }
    }
    names
}

struct Writer<'a> {
    rule: &'a Rule,
    captures: Captures,
    /// Sets this expansion's variables apart from every other's.
    mark: usize,
    budget: &'a Cell<usize>,
}

impl Writer<'_> {
    /// `rounds` holds the round that each enclosing repetition is in.
    fn write(
        &self,
        parts: &[Part],
        rounds: &mut Vec<usize>,
        output: &mut Vec<TokenTree>,
    ) -> Result<(), Failure> {
        for (position, part) in parts.iter().enumerate() {
            spend(self.budget, 1)?;
            // In `let vec = vec![..]` only the first is a variable.
            let names_macro = matches!(&parts[position + 1..], [Part::Token(mark), Part::Group { .. }, ..] if is_punct(Some(mark), '!'));
            match part {
                Part::Token(TokenTree::Ident(name))
                    if self.rule.variables.contains(name)
                        && !names_macro
                        && !is_punct(output.last(), '.') =>
                {
                    output.push(Ident::new(&format!("{}__{}", name.unraw(), self.mark), name.span()).into());
                }
                Part::Token(token) => output.push(token.clone()),
                Part::Group { delimiter, span, parts } => {
                    let mut inner = Vec::new();
                    self.write(parts, rounds, &mut inner)?;
                    let mut group = Group::new(*delimiter, inner.into_iter().collect());
                    group.set_span(*span);
                    output.push(group.into());
                }
                Part::Variable { name, .. } => match self.capture(name, rounds) {
                    Some(Capture::Tokens { tokens, count }) => {
                        spend(self.budget, *count)?;
                        output.extend_from_slice(tokens);
                    }
                    Some(Capture::Repeated(_)) => return Err(Failure::NoRuleFits),
                    None if name == "crate" => output.push(name.clone().into()),
                    // It belongs to a macro that this one defines.
                    None => {
                        output.extend([Punct::new('$', Spacing::Alone).into(), TokenTree::from(name.clone())])
                    }
                },
                Part::Repetition { parts, separator, .. } => {
                    let count =
                        variables_in(parts).into_iter().find_map(|name| match self.capture(name, rounds) {
                            Some(Capture::Repeated(each)) => Some(each.len()),
                            _ => None,
                        });
                    for round in 0..count.ok_or(Failure::NoRuleFits)? {
                        if round > 0 {
                            output.extend_from_slice(separator);
                        }
                        rounds.push(round);
                        self.write(parts, rounds, output)?;
                        rounds.pop();
                    }
                }
            }
        }
        Ok(())
    }

    fn capture(&self, name: &Ident, rounds: &[usize]) -> Option<&Capture> {
        let mut capture = self.captures.get(name)?;
        for &round in rounds {
            if let Capture::Repeated(each) = capture {
                capture = each.get(round)?;
            }
        }
        Some(capture)
    }
}
