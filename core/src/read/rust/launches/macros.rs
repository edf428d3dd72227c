//! Macro calls in a function: the project's own are expanded, and those that make strings are evaluated.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::interpreter::Interpreter;
use super::text::{self, Piece, Text};
use super::value::{Content, Value};
use crate::base::diagnostics::Span;
use crate::read::rust::names::Namespace;
use crate::read::rust::program::{Definition, MacroId};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::{for_each_token, last_name, name_of};
use crate::read::rust::types::{Primitive, Type};

impl Interpreter<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Value {
        let span = self
            .program
            .sources
            .span_of(&call.path)
            .to(self.program.sources.locate(call.delimiter.span().close()));
        let name = last_name(&call.path);
        let definition = self.macro_named(&call.path);
        // cust's own source may be among the project's crates.
        let root = self.program[self.frame.context.scope].root;
        let is_own = definition.is_some_and(|id| self.program[self.program[id].scope].root == root);
        if name == "launch"
            && !is_own
            && let Some(value) = self.cust_launch(&call.tokens, span)
        {
            return value;
        }
        if let Some(id) = definition {
            return self.nested(|interpreter| interpreter.expand(id, call, span));
        }
        match name.as_str() {
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => return Value::DIVERGES,
            "stringify" => return self.string(Content::text(Text::known(&call.tokens.to_string(), span))),
            "cfg" => {
                let predicate = &call.tokens;
                let content = match self.program.config.exists(&[syn::parse_quote!(#[cfg(#predicate)])]) {
                    Truth::Maybe => Content::Unknown,
                    settled => Content::Bool(settled == Truth::Yes),
                };
                return Value { ty: self.primitive(Primitive::Bool), content };
            }
            _ => {}
        }
        let Ok(arguments) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) else {
            return self.unparsed(&name, &call.tokens);
        };
        let arguments: Vec<&Expr> = arguments.iter().collect();
        match (name.as_str(), arguments.as_slice()) {
            ("vec", _) => self.array(arguments.into_iter(), false),
            ("format", [Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. }), rest @ ..]) => {
                self.format(format, rest)
            }
            ("concat", _) => {
                let mut texts = vec![Text::known("", Span::NOWHERE)];
                for argument in arguments {
                    texts = text::concatenate(&texts, &self.evaluate(argument).content.texts());
                }
                self.string(Content::Text(texts.into()))
            }
            ("include_str" | "include_bytes", [path]) => {
                let path = self.evaluate(path).content;
                let content = self.file_content(&path);
                self.string(content)
            }
            _ => {
                let values: Vec<Value> =
                    arguments.into_iter().map(|argument| self.evaluate(argument)).collect();
                self.unknown_call(&values)
            }
        }
    }

    fn macro_named(&mut self, path: &syn::Path) -> Option<MacroId> {
        let scope = self.frame.context.scope;
        if let Ok(Definition::Macro(id)) =
            self.resolver.names.resolve(scope, path, Namespace::Macro).map(|prefix| prefix.definition)
        {
            return Some(id);
        }
        // `use` can export a macro that is in sight by its text alone, and a path to it is not followed that far.
        let name = last_name(path);
        let [only] = self.program.macros_by_name.get(&name)?[..] else { return None };
        Some(only)
    }

    fn expand(&mut self, id: MacroId, call: &syn::Macro, span: Span) -> Value {
        let expansion = self.program[id].rules.expand(&call.tokens, &self.macro_budget).ok();
        let parsed =
            expansion.and_then(|tokens| syn::Block::parse_within.parse2(tokens.into_iter().collect()).ok());
        let Some(statements) = parsed else {
            // A project's own `launch!` may stand beside cust's.
            return self.cust_launch(&call.tokens, span).unwrap_or_else(|| self.unparsed("", &call.tokens));
        };
        let outer = self.frame.macro_call;
        self.frame.macro_call = Some(self.written_at(span));
        let value = self.statements(&statements);
        self.frame.macro_call = outer;
        value
    }

    /// `vec![element; count]`, or a macro that may do anything to the variables that it names.
    fn unparsed(&mut self, name: &str, tokens: &TokenStream) -> Value {
        let repeated = |input: syn::parse::ParseStream<'_>| {
            let element = input.parse::<Expr>()?;
            input.parse::<Token![;]>()?;
            input.parse::<Expr>().map(|_| element)
        };
        if name == "vec"
            && let Ok(element) = repeated.parse2(tokens.clone())
        {
            let element = self.evaluate(&element).ty.unwrap_or_else(|| self.resolver.inferred());
            return Value::of_type(Some(self.resolver.types.intern(Type::Slice(element))));
        }
        let mut named = Vec::new();
        for_each_token(tokens.clone(), |token, _| {
            if let TokenTree::Ident(word) = token {
                named.extend(
                    self.frame.variable(&name_of(word)).map(|variable| variable.value.content.clone()),
                );
            }
        });
        named.iter().for_each(|content| self.escape(content));
        Value::UNKNOWN
    }

    fn format(&mut self, format: &syn::LitStr, arguments: &[&Expr]) -> Value {
        let mut values: Vec<(Option<String>, Content)> = Vec::new();
        for argument in arguments {
            values.push(match argument {
                Expr::Assign(named) if let Expr::Path(name) = &*named.left => {
                    let value = self.evaluate(&named.right);
                    (Some(last_name(&name.path)), self.formatted(value))
                }
                _ => {
                    let value = self.evaluate(argument);
                    (None, self.formatted(value))
                }
            });
        }
        let span = self.program.sources.locate(format.span());
        let mut texts = vec![Text::known("", span)];
        let mut next_position = 0;
        for piece in text::format_pieces(&format.value()) {
            let content = match piece {
                Piece::Literal(literal) => Content::text(Text::known(&literal, span)),
                Piece::Placeholder { argument, is_plain } => {
                    let position =
                        if argument.is_empty() { Some(next_position) } else { argument.parse().ok() };
                    next_position += usize::from(argument.is_empty());
                    let given = match position {
                        Some(position) => values.get(position),
                        None => values.iter().find(|(name, _)| name.as_ref() == Some(&argument)),
                    };
                    match given {
                        _ if !is_plain => Content::Unknown,
                        Some((_, content)) => content.clone(),
                        None => self.captured_by_format(&argument),
                    }
                }
            };
            self.nested(|_| {
                texts = text::concatenate(&texts, &content.texts());
                Value::UNKNOWN
            });
        }
        self.string(Content::Text(texts.into()))
    }

    /// A number from the caller picks among a family of kernels, which does not make this function a wrapper.
    fn formatted(&self, value: Value) -> Content {
        match value.content {
            Content::FromCaller if self.as_primitive(&value).is_some() => Content::Unknown,
            content => content,
        }
    }

    /// The variable or constant that `{name}` names.
    fn captured_by_format(&mut self, name: &str) -> Content {
        let is_word = name.chars().all(|character| character.is_alphanumeric() || character == '_');
        match is_word.then(|| syn::parse_str::<syn::ExprPath>(name)) {
            Some(Ok(path)) => {
                let value = self.path(&path);
                self.formatted(value)
            }
            _ => Content::Unknown,
        }
    }

    /// The text of the file at a path, of which the end is enough: a build puts its own folder before it.
    pub(super) fn file_content(&mut self, path: &Content) -> Content {
        let from = self
            .frame
            .function
            .and_then(|id| self.location(self.program.span(&self.program[id].signature.ident)));
        let mut texts = Vec::new();
        for path in path.texts().iter() {
            let name =
                if path.exact().is_some() { path.ending() } else { path.ending().trim_start_matches('/') };
            if !name.contains('.') || name.starts_with('.') && !name.contains('/') {
                return if path.is_from_caller { Content::FromCaller } else { Content::Unknown };
            }
            let written_in = self.location(path.span).or(from.clone());
            let file = written_in.and_then(|place| self.project.find(&place.file, name));
            let mut text = file.map_or(Text::unknown(false), |file| Text::known(&file.text, path.span));
            text.file = Some(file.map_or(name, |file| &file.name).to_owned());
            texts.push(text);
        }
        Content::Text(texts.into())
    }
}
