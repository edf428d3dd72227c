//! `macro_rules!`, and the calls of macros that stand for items.

use proc_macro2::{TokenStream, TokenTree};
use syn::Token;
use syn::parse::ParseStream;

use super::{Collector, Error, Item, Place, parse};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::limits;
use crate::read::project::join_path;
use crate::read::rust::program::{Definition, MacroDefinition, MacroId, Target};
use crate::read::rust::syntax::depth;
use crate::read::rust::syntax::macros::{Failure, Macro};
use crate::read::rust::syntax::{for_each_token, is_word, last_name, name_of};

impl Collector<'_, '_> {
    pub(super) fn macro_rules(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let [_, _, TokenTree::Ident(name), TokenTree::Group(body), ..] = item.tokens else { return Ok(()) };
        depth::check(item.tokens).map_err(Error::TooDeep)?;
        let id = MacroId(self.program.macros.len());
        let is_exported = item.configured.find("macro_export").is_some();
        let rules = Macro::new(body.stream());
        self.program.macros.push(MacroDefinition {
            scope: place.scope,
            is_exported,
            rules,
            tokens: body.clone(),
        });
        self.program.macros_by_name.entry(name_of(name)).or_default().push(id);
        if is_exported {
            self.bind(
                self.program[place.scope].root,
                name_of(name),
                Target::Item(Definition::Macro(id)),
                true,
            );
        }
        Ok(())
    }

    pub(super) fn macro_call(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let parser = |input: ParseStream<'_>| {
            let call = input.parse::<syn::Macro>()?;
            input.parse::<Option<Token![;]>>()?;
            Ok(call)
        };
        let call = parse(item.tokens, parser)?;
        let name = last_name(&call.path);
        if name == "include"
            && let Ok(path) = call.parse_body::<syn::LitStr>()
            && let Some(index) = self.unread_file(&join_path(&place.file_folder, &path.value()))
        {
            self.file(index, &place.inside(place.scope, place.container));
            return Ok(());
        }
        // Items are read in order, so the last definition is the one in force.
        match self.program.macros_in_sight(place.scope, &name).pop() {
            Some(definition) => self.expand(Some(definition), &call, place),
            None => self.postponed.push((call, place.clone())),
        }
        Ok(())
    }

    /// Imports are not resolved yet, so this is the only macro of the call's name, if a path or a `use` may lead to it.
    pub(super) fn imported_macro(&self, call: &syn::Macro, place: &Place) -> Option<MacroId> {
        let name = last_name(&call.path);
        let scope = &self.program[place.scope];
        let may_be_imported =
            call.path.segments.len() > 1 || scope.names.contains_key(&name) || !scope.globs.is_empty();
        match self.program.macros_by_name.get(&name)?.as_slice() {
            [only] if may_be_imported => Some(*only),
            _ => None,
        }
    }

    pub(super) fn expand(&mut self, definition: Option<MacroId>, call: &syn::Macro, place: &Place) {
        let span = self.program.sources.span_of(&call.path);
        match definition.map(|id| (id, self.program[id].rules.expand(&call.tokens, &self.macro_budget))) {
            Some((id, Ok(tokens))) => {
                let mut inner = place.inside(place.scope, place.container);
                inner.is_in_macro |= !self.program.is_built_in(self.program[id].scope);
                return self.items(tokens.into_iter().collect(), &inner);
            }
            Some((_, Err(Failure::Limit))) => {
                let limit = format!("{} tokens and {} levels", limits::MACRO_TOKENS, limits::RUST_NESTING);
                let message = limits::exceeded("what macros expand to", limit);
                self.program.diagnostics.push(Diagnostic::error(Code::Limit, span, message));
            }
            _ if may_declare_kernel(call.tokens.clone()) => {
                let message =
                    format!("`{}!` could not be expanded, and may declare a kernel", last_name(&call.path));
                let warning = Diagnostic::warning(Code::Unsupported, span, message);
                self.program
                    .diagnostics
                    .push(warning.with_help("paste its definition, or the output of `cargo expand`"));
            }
            _ => {}
        }
        self.open(place.scope);
    }
}

pub(super) fn may_declare_kernel(tokens: TokenStream) -> bool {
    let mut is_found = false;
    for_each_token(tokens, |token, next| {
        let is_marker = is_word(Some(token), "kernel") && next.is_none();
        is_found |= is_marker || (is_word(Some(token), "extern") && !is_word(next, "crate"));
    });
    is_found
}
