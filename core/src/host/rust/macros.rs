//! Macro calls in a function: the project's own are expanded, and the standard library's are worked out.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::calls::Call;
use super::types::is_among;
use super::values::ERROR;
use super::{Rust, Typed};
use crate::base::diagnostics::Span;
use crate::host::engine::{Cause, Value};
use crate::read::rust::names::Namespace;
use crate::read::rust::program::{Definition, MacroId};
use crate::read::rust::syntax::{as_group, for_each_token, is_punct, last_name, name_of};

/// These only look at their arguments.
const LOOKING: &str = "anyhow assert assert_eq assert_ne debug debug_assert debug_assert_eq debug_assert_ne ensure eprint \
    eprintln error info print println trace warn";

impl Rust<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Typed {
        let sources = &self.program.sources;
        let Some(last) = call.path.segments.last() else { return self.unknown() };
        let span = sources.span_of(&call.path).to(sources.locate(call.delimiter.span().close()));
        let name = name_of(&last.ident);
        self.move_to(span);
        if name == "launch" {
            self.reached.insert(self.program.span(&last.ident));
        }
        let definition =
            if name == "bail" || is_among(&name, LOOKING) { None } else { self.macro_named(&call.path) };
        // cust's own source may be among the project's crates.
        let root = self.program[self.frame.context.scope].root;
        let is_own = definition.is_some_and(|id| self.program[self.program[id].scope].root == root);
        if name == "launch"
            && !is_own
            && let Some(result) = self.cust_launch(&call.tokens, span)
        {
            return result;
        }
        let result = match definition {
            // A project's own `launch!` may stand beside cust's.
            Some(id) => self.expand(id, call, span).or_else(|| self.cust_launch(&call.tokens, span)),
            None => self.standard_macro(&name, call, span),
        };
        result.unwrap_or_else(|| self.unparsed(&name, &call.tokens))
    }

    fn macro_named(&mut self, path: &syn::Path) -> Option<MacroId> {
        let found = self.resolver.names.resolve(self.frame.context.scope, path, Namespace::Macro);
        if let Ok(Definition::Macro(id)) = found.map(|prefix| prefix.definition) {
            return Some(id);
        }
        // `use` can export a macro that is in sight by its text alone, and a path to it is not followed that far.
        let name = last_name(path);
        let [only] = self.program.macros_by_name.get(&name)?[..] else { return None };
        if is_among(&name, "format vec write matches concat") { None } else { Some(only) }
    }

    fn expand(&mut self, id: MacroId, call: &syn::Macro, span: Span) -> Option<Typed> {
        let budget = self.run.macro_budget.get();
        let tokens = self.program[id].rules.expand(&call.tokens, &self.run.macro_budget);
        self.machine.spend((budget - self.run.macro_budget.get()) / 4);
        let statements = syn::Block::parse_within.parse2(tokens.ok()?.into_iter().collect()).ok()?;
        let outer = self.frame.macro_call;
        self.frame.macro_call = Some(self.written_at(span));
        let result = self.statements(&statements);
        self.frame.macro_call = outer;
        Some(result)
    }

    fn standard_macro(&mut self, name: &str, call: &syn::Macro, span: Span) -> Option<Typed> {
        match name {
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                self.machine.abort();
                return Some(self.never());
            }
            "bail" => return Some(self.return_with(self.untyped(ERROR))),
            "stringify" => return Some(self.string_literal(span, || call.tokens.to_string())),
            "cfg" => {
                let holds = self.is_configured(&call.parse_body().ok()?);
                return Some(self.boolean(holds));
            }
            "matches" => return self.matches(&call.tokens),
            "vec" | "smallvec" if let Ok(repeat) = repetition.parse2(call.tokens.clone()) => {
                return Some(self.repeated(&repeat.element, &repeat.count, false));
            }
            _ => {}
        }
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
        let arguments: Vec<&Expr> = arguments.iter().collect();
        Some(match (name, &arguments[..]) {
            ("vec" | "smallvec", _) => self.array(arguments, false),
            ("format" | "format_args" | "formatcp" | "formatdoc", [template, rest @ ..]) => {
                self.format(template, rest)
            }
            ("write" | "writeln", [target, rest @ ..]) => {
                let target = self.evaluate(target);
                let mut parts = vec![target.value.clone()];
                parts.extend(rest.split_first().map(|(template, rest)| self.format(template, rest).value));
                parts.extend((name == "writeln").then(|| Value::text("\n")));
                self.append(&target, &parts[1..])
            }
            ("concat" | "concatcp" | "indoc", _) => {
                let parts: Vec<Value> = arguments
                    .iter()
                    .map(|part| {
                        let part = self.evaluate(part);
                        self.displayed(&part)
                    })
                    .collect();
                self.string(&parts)
            }
            ("include_str" | "include_bytes", [path]) => {
                let path = self.evaluate(path).value;
                self.file_text(&path)
            }
            ("addr_of" | "addr_of_mut", [place]) => self.address_of_expression(place),
            ("dbg", [inner]) => self.evaluate(inner),
            _ => {
                // `name = value` names an argument, and assigns nothing.
                let values = arguments.into_iter().map(|argument| match argument {
                    Expr::Assign(named) => self.evaluate(&named.right),
                    _ => self.evaluate(argument),
                });
                let values: Vec<Typed> = values.collect();
                if is_among(name, LOOKING) {
                    return Some(self.unknown());
                }
                let lent =
                    values.into_iter().map(|value| Typed { references: value.references.max(1), ..value });
                self.unfollowed(
                    None,
                    &Call::implied(&format!("{name}!"), self.written_at(span), lent.collect()),
                    self.types.unknown,
                )
            }
        })
    }

    fn matches(&mut self, tokens: &TokenStream) -> Option<Typed> {
        let parser = |input: ParseStream<'_>| {
            let subject: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((subject, pattern, guard))
        };
        let (subject, pattern, guard) = parser.parse2(tokens.clone()).ok()?;
        let subject = self.evaluate(&subject);
        let fits = self.scoped(|walk| walk.fits(&pattern, guard.as_ref(), subject));
        Some(self.boolean(fits))
    }

    /// A macro that may do anything to the variables that it names.
    fn unparsed(&mut self, name: &str, tokens: &TokenStream) -> Typed {
        let mut named = Vec::new();
        for_each_token(tokens.clone(), |token, _| {
            if let TokenTree::Ident(word) = token {
                named.extend(self.variable(&name_of(word)));
            }
        });
        let cause: Cause = self.call_cause(&format!("{name}!"));
        if !is_among(name, LOOKING) {
            self.escape(&named.iter().map(|one| one.value.clone()).collect::<Vec<_>>(), cause);
            named.iter().filter(|one| one.is_mutable).for_each(|one| self.disturb(one, cause));
        }
        let value = self.machine.unknown(cause);
        self.untyped(value)
    }

    /// `launch!(module.name<<<..>>>(arguments))`, or with a handle in place of `module.name`.
    fn cust_launch(&mut self, tokens: &TokenStream, span: Span) -> Option<Typed> {
        let tokens: Vec<TokenTree> = tokens.clone().into_iter().collect();
        let chevrons =
            tokens.windows(3).position(|three| three.iter().all(|token| is_punct(Some(token), '<')))?;
        let handle: Expr = syn::parse2(tokens[..chevrons].iter().cloned().collect()).ok()?;
        let list = as_group(tokens.last(), Delimiter::Parenthesis)?.stream();
        let arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(list).ok()?;
        let row = self.rows.with_path("launch!")?;
        let span = self.written_at(span);
        let kernel = match &handle {
            Expr::Field(syn::ExprField { base, member: syn::Member::Named(name), .. }) => {
                let module = self.evaluate(base);
                let name = Typed::new(Value::text(&name_of(name)), self.types.str);
                let get = self.rows.with_path("Module::get_function")?;
                self.library_call(get, Some(&module), &Call::implied("get_function", span, vec![name]))?
            }
            _ => self.evaluate(&handle),
        };
        let mut operands = vec![kernel];
        operands.extend(arguments.iter().map(|argument| self.evaluate(argument)));
        let syntax = [&handle].into_iter().chain(&arguments).collect();
        self.library_call(row, None, &Call { syntax, ..Call::implied("launch!", span, operands) })
    }
}

struct Repetition {
    element: Expr,
    count: Expr,
}

/// `element; count`
fn repetition(input: ParseStream<'_>) -> syn::Result<Repetition> {
    let element = input.parse()?;
    input.parse::<Token![;]>()?;
    Ok(Repetition { element, count: input.parse()? })
}
