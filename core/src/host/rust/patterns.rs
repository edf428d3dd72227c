//! Patterns: where a value fits one, and the variables that it declares.

use syn::Pat;

use super::places::member_name;
use super::types::reference_count;
use super::{Rust, Typed};
use crate::host::engine::{Guard, Value};
use crate::read::rust::names::Namespace;
use crate::read::rust::program::Definition;
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::Type;

impl Rust<'_> {
    /// Declares the pattern's variables, and gives the paths on which the value fits it.
    pub(super) fn bind(&mut self, pattern: &Pat, typed: Typed) -> Guard {
        match pattern {
            Pat::Ident(variable) => self.bind_name(variable, typed),
            Pat::Type(annotated) => {
                let declared = self.local_type(&annotated.ty);
                let typed =
                    Typed { references: reference_count(&annotated.ty), ..self.coerced(typed, declared) };
                self.bind(&annotated.pat, typed)
            }
            Pat::Reference(inner) => self.bind(&inner.pat, typed.detached()),
            Pat::Paren(inner) => self.bind(&inner.pat, typed),
            Pat::Or(cases) => self.bind_cases(cases, &typed),
            Pat::Lit(literal) => {
                let literal = self.literal(&literal.lit);
                self.equals(&typed, &literal)
            }
            Pat::Path(path) => self.is_named_value(path, &typed),
            Pat::Range(range) => self.is_within(range, &typed.value),
            Pat::Slice(slice) => self.bind_slice(slice, &typed),
            Pat::Tuple(tuple) => self.bind_positions(tuple.elems.iter().collect(), &typed, None),
            Pat::TupleStruct(constructor) => self.bind_constructor(constructor, typed),
            Pat::Struct(constructor) => {
                let (typed, variant, mut fits) = self.narrowed_to(&constructor.path, typed);
                for field in &constructor.fields {
                    let inner = self.part_of(&typed, variant.as_deref(), &member_name(&field.member));
                    let own = self.bind(&field.pat, inner);
                    fits = self.machine.guards.and(fits, own);
                }
                fits
            }
            Pat::Wild(_) | Pat::Rest(_) => Guard::ALWAYS,
            _ => self.machine.undecided(),
        }
    }

    fn bind_name(&mut self, variable: &syn::PatIdent, mut typed: Typed) -> Guard {
        let name = name_of(&variable.ident);
        if name == "None" {
            let is_some = self.is_some(&typed.value);
            return self.machine.guards.not(is_some);
        }
        if name.starts_with(char::is_uppercase) && variable.subpat.is_none() && variable.mutability.is_none()
        {
            let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: variable.ident.clone().into() };
            let scope = self.frame.context.scope;
            let is_item = [Namespace::Value, Namespace::Type]
                .into_iter()
                .any(|namespace| self.resolver.names.resolve(scope, &path.path, namespace).is_ok());
            // `let N = 4;` declares a variable, against the custom.
            if is_item
                || !(self.is_number(typed.ty) || self.element_type(typed.ty).is_some()) && name.len() > 1
            {
                return self.is_named_value(&path, &typed);
            }
        }
        let fits =
            variable.subpat.as_ref().map_or(Guard::ALWAYS, |(_, inner)| self.bind(inner, typed.clone()));
        typed.is_borrowed |= variable.by_ref.is_some();
        self.add_variable(name, variable.mutability.is_some(), typed);
        fits
    }

    /// Where a value equals a constant, or is a variant without fields.
    fn is_named_value(&mut self, path: &syn::ExprPath, typed: &Typed) -> Guard {
        let named = self.item(path);
        match self.variant_name(&named.value) {
            Some(name) => {
                let ty = self.merged(typed.ty, named.ty);
                self.is_variant(&Typed::new(typed.value.clone(), ty), &name)
            }
            None => self.equals(typed, &named),
        }
    }

    fn bind_cases(&mut self, cases: &syn::PatOr, typed: &Typed) -> Guard {
        let count = self.frame.variables.len();
        let mut fits = Guard::NEVER;
        let mut bound: Vec<(String, Typed)> = Vec::new();
        for case in &cases.cases {
            let own = self.bind(case, typed.clone());
            for variable in self.frame.variables.split_off(count) {
                let new = self.value_of(&variable).detached();
                match bound.iter_mut().find(|(name, _)| *name == variable.name) {
                    Some((_, earlier)) => {
                        earlier.value = self.machine.either(fits, earlier.value.clone(), new.value)
                    }
                    None => bound.push((variable.name, new)),
                }
            }
            fits = self.machine.guards.or(fits, own);
        }
        for (name, typed) in bound {
            self.add_variable(name, false, typed);
        }
        fits
    }

    fn is_within(&mut self, range: &syn::ExprRange, value: &Value) -> Guard {
        let mut fits = Guard::ALWAYS;
        if let Some(start) = &range.start {
            let start = self.evaluate(start).value;
            let is_below = self.machine.is_less(value, &start);
            fits = self.machine.guards.not(is_below);
        }
        if let Some(end) = &range.end {
            let end = self.range_end(end, range.limits).value;
            let is_below = self.machine.is_less(value, &end);
            fits = self.machine.guards.and(fits, is_below);
        }
        fits
    }

    fn bind_slice(&mut self, slice: &syn::PatSlice, typed: &Typed) -> Guard {
        let is_rest = |pattern: &Pat| match pattern {
            Pat::Ident(variable) => {
                variable.subpat.as_ref().is_some_and(|(_, inner)| matches!(**inner, Pat::Rest(_)))
            }
            _ => matches!(pattern, Pat::Rest(_)),
        };
        let rest = slice.elems.iter().position(is_rest);
        let length = self.length(typed);
        let count = slice.elems.len() as i128;
        let mut fits = match rest {
            Some(_) => self.machine.is_less(&Value::Integer(count - 2), &length),
            None => self.machine.equals(&length, &Value::Integer(count)),
        };
        for (position, pattern) in slice.elems.iter().enumerate() {
            let inner = match rest {
                Some(rest) if position == rest => {
                    let element = self.element_type(typed.ty).unwrap_or(self.types.unknown);
                    let ty = self.intern(Type::Slice(element));
                    self.unknown_of(ty)
                }
                Some(rest) if position > rest => {
                    let index = self.machine.offset(&length, position as i128 - count);
                    self.element(typed, &index)
                }
                _ => self.element(typed, &Value::Integer(position as i128)),
            };
            let own = self.bind(pattern, inner);
            fits = self.machine.guards.and(fits, own);
        }
        fits
    }

    fn bind_constructor(&mut self, constructor: &syn::PatTupleStruct, typed: Typed) -> Guard {
        let (fits, inner) = match last_name(&constructor.path).as_str() {
            "Some" => (self.is_some(&typed.value), self.payload(&typed)),
            "Ok" => (self.is_ok(&typed.value), self.payload(&typed)),
            "Err" => {
                let is_ok = self.is_ok(&typed.value);
                (self.machine.guards.not(is_ok), self.unknown())
            }
            _ => {
                let (typed, variant, fits) = self.narrowed_to(&constructor.path, typed);
                let own = self.bind_positions(constructor.elems.iter().collect(), &typed, variant.as_deref());
                return self.machine.guards.and(fits, own);
            }
        };
        let own = constructor.elems.first().map_or(Guard::ALWAYS, |pattern| self.bind(pattern, inner));
        self.machine.guards.and(fits, own)
    }

    /// The value with the type that a pattern's path shows, the variant that it names, and where the value is that.
    fn narrowed_to(&mut self, path: &syn::Path, mut typed: Typed) -> (Typed, Option<String>, Guard) {
        let named = self.constructor(path);
        typed.ty = self.merged(typed.ty, named.ty);
        let fits = named.variant.as_ref().map_or(Guard::ALWAYS, |name| self.is_variant(&typed, name));
        (typed, named.variant, fits)
    }

    /// What the path of a struct's literal or pattern names.
    pub(super) fn constructor(&mut self, path: &syn::Path) -> Constructor {
        let context = self.frame.context.clone();
        let name = last_name(path);
        if let Ok(prefix) = self.resolver.names.resolve(context.scope, path, Namespace::Type)
            && let Definition::Variant(id, _) = prefix.definition
        {
            return Constructor { ty: self.data_type(id), variant: Some(name) };
        }
        let omitted = crate::read::rust::resolver::Omitted::Inferred;
        let whole = self.resolver.lower_path(None, path, path.segments.len(), omitted, &context);
        let owner = path.segments.iter().nth_back(1);
        if self.is_unknown(whole)
            && owner.is_some_and(|owner| name_of(&owner.ident).starts_with(char::is_uppercase))
        {
            let ty = self.resolver.lower_path(None, path, path.segments.len() - 1, omitted, &context);
            return Constructor { ty, variant: Some(name) };
        }
        Constructor { ty: whole, variant: None }
    }

    fn bind_positions(&mut self, patterns: Vec<&Pat>, typed: &Typed, variant: Option<&str>) -> Guard {
        let mut fits = Guard::ALWAYS;
        let mut is_after_rest = false;
        for (position, pattern) in patterns.into_iter().enumerate() {
            is_after_rest |= matches!(pattern, Pat::Rest(_));
            let inner = if is_after_rest {
                self.unknown()
            } else {
                self.part_of(typed, variant, &position.to_string())
            };
            let own = self.bind(pattern, inner);
            fits = self.machine.guards.and(fits, own);
        }
        fits
    }

    /// A field that a pattern takes out. Through a reference, the pattern's variable is one too.
    fn part_of(&mut self, typed: &Typed, variant: Option<&str>, name: &str) -> Typed {
        let part = match variant {
            Some(variant) => self.variant_field(typed, variant, name),
            None => self.field(typed, name),
        };
        Typed { is_borrowed: part.is_borrowed || typed.is_borrowed || typed.references > 0, ..part }
    }
}

pub(super) struct Constructor {
    pub ty: crate::read::rust::types::TypeId,
    pub variant: Option<String>,
}
