//! The mentions that are known to be safe in C, C++ and their GPU dialects.
//!
//! A struct's layout may change if it is plain data, and each mention of it is one of these:
//!
//! - an alias, or a member of another plain struct. That name is then held to the same rules;
//! - a variable or a parameter with no initialiser but `{}` or another such value;
//! - `sizeof` in a call that allocates or copies such values.
//!
//! Each mention of those values must in turn reach a member by its name without taking the address, be assigned
//! to another of them, or be passed where one is declared. Names count without their scopes, so a namesake of another
//! type stops the edit.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::tokens::Tokens;
use super::{Mention, Safety};
use crate::base::diagnostics::Span;
use crate::model::shape::{Form, Shape};
use crate::report::Function;

const QUALIFIERS: [&str; 7] = ["*", "&", "const", "volatile", "restrict", "__restrict", "__restrict__"];
/// The runtime's calls that treat memory as bytes, with how many of their first arguments are that memory.
const BYTEWISE: [(&str, usize); 10] = [
    ("cudaMalloc", 1),
    ("cudaMallocManaged", 1),
    ("cudaFree", 1),
    ("cudaMemcpy", 2),
    ("cudaMemcpyAsync", 2),
    ("hipMalloc", 1),
    ("hipMallocManaged", 1),
    ("hipFree", 1),
    ("hipMemcpy", 2),
    ("hipMemcpyAsync", 2),
];

/// The kernel's one mention is this declaration, and no parameter's type names another parameter.
pub(super) fn are_parameters_free(tokens: &Tokens<'_>, kernel: &Function, spans: &[Span]) -> Safety {
    tokens.are_plain()?;
    let start = Mention { text: 0, offset: spans[0].start as usize };
    let list = tokens.at(0, start.offset).and_then(|first| tokens.opener(first)).ok_or(start)?;
    let name = kernel.plain_name();
    if tokens.text(list - 1) != name {
        return Err(start);
    }
    tokens.is_unquoted(name)?;
    if let Some(&other) = tokens.mentions(name)?.iter().find(|&&index| index != list - 1) {
        return Err(tokens.place(other));
    }
    let inside = list..tokens.partner(list);
    for param in &kernel.params {
        if let Some(again) = inside.clone().filter(|&index| tokens.text(index) == param.name).nth(1) {
            return Err(tokens.place(again));
        }
    }
    inside
        .into_iter()
        .find(|&index| tokens.is_macro(index) && tokens.text(index + 1) == "(")
        .map_or(Ok(()), |index| Err(tokens.place(index)))
}

/// `edited` is in the struct's definition.
pub(super) fn is_layout_free(tokens: &Tokens<'_>, record: &Shape, edited: Span) -> Safety {
    tokens.are_plain()?;
    let start = Mention { text: 0, offset: edited.start as usize };
    let keyword = record.keyword.filter(|keyword| keyword.is_in_main_file());
    let keyword = keyword.and_then(|keyword| tokens.at(0, keyword.start as usize)).ok_or(start)?;
    let mut uses = Uses {
        tokens,
        types: Vec::new(),
        values: Vec::new(),
        functions: Vec::new(),
        explained: FxHashSet::default(),
    };
    uses.add_record(keyword)?;
    uses.are_members_inert(record)?;

    // An alias or a holder adds a name to the end of the list.
    let mut next = 0;
    while let Some(&name) = uses.types.get(next) {
        for &index in tokens.mentions(name)? {
            uses.add_type_mention(index)?;
        }
        next += 1;
    }
    for &name in &uses.values {
        tokens
            .mentions(name)?
            .iter()
            .try_for_each(|&index| uses.require(uses.is_safe_value(index), index))?;
    }
    for &(name, position) in &uses.functions {
        tokens.is_unquoted(name)?;
        tokens
            .mentions(name)?
            .iter()
            .try_for_each(|&index| uses.require(uses.is_safe_function(index, position), index))?;
    }
    for &name in &uses.types {
        tokens.is_unquoted(name)?;
        for &index in tokens.mentions(name)?.iter().filter(|&&index| uses.is_in_sizeof(index)) {
            let call = tokens.opener(index - 1).filter(|&call| uses.bytewise_operands(call).is_some());
            uses.require(call.is_some(), index)?;
        }
    }
    Ok(())
}

/// All that is known to hold the struct.
struct Uses<'t, 'a> {
    tokens: &'t Tokens<'a>,
    types: Vec<&'a str>,
    values: Vec<&'a str>,
    /// With the position of the parameter that takes it.
    functions: Vec<(&'a str, usize)>,
    /// The names in the definitions and declarations that have been understood.
    explained: FxHashSet<usize>,
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl<'a> Uses<'_, 'a> {
    fn text(&self, index: usize) -> &'a str {
        self.tokens.text(index)
    }

    fn require(&self, is_safe: bool, index: usize) -> Safety {
        if is_safe { Ok(()) } else { Err(self.tokens.place(index)) }
    }

    fn add_type(&mut self, name: usize) {
        self.explained.insert(name);
        add(&mut self.types, self.tokens.text(name));
    }

    /// The `{` of `struct NAME {` or `struct {`, with no template, attribute or base.
    fn plain_body(&self, keyword: usize) -> Result<usize, Mention> {
        let body = keyword + 1 + usize::from(self.tokens.is_word(keyword + 1));
        let is_plain = matches!(self.text(keyword), "struct" | "class")
            && matches!(self.text(keyword - 1), ";" | "}" | "{" | "typedef")
            && self.text(body) == "{";
        self.require(is_plain, keyword)?;
        // A function or an initialiser in it could rely on the order, and a macro could write either.
        for index in body + 1..self.tokens.partner(body) {
            let is_length = self.tokens.opener(index).is_some_and(|opener| self.text(opener) == "[");
            let is_code = matches!(self.text(index), "(" | "{" | "=" | "static" | "friend")
                || self.tokens.is_macro(index);
            self.require(is_length || !is_code, index)?;
        }
        Ok(body)
    }

    /// Whether making and destroying the members does nothing, so that their order cannot show.
    fn are_members_inert(&self, record: &Shape) -> Safety {
        let mut seen: FxHashSet<*const Shape> = FxHashSet::default();
        let mut pending = vec![record];
        while let Some(shape) = pending.pop() {
            if !seen.insert(shape) {
                continue;
            }
            // The built-in types have no place.
            if let Some(keyword) = shape.keyword.filter(|keyword| keyword.file != Span::NOWHERE.file) {
                let text = keyword.file.included_index().map_or(0, |index| index + 1);
                self.plain_body(
                    self.tokens.at(text, keyword.start as usize).ok_or(Mention { text: 0, offset: 0 })?,
                )?;
            }
            pending.extend(shape.members().iter().map(|member| &*member.shape));
            if let Form::Array { element, .. } = &shape.form {
                pending.push(element);
            }
        }
        Ok(())
    }

    fn add_record(&mut self, keyword: usize) -> Safety {
        let body = self.plain_body(keyword)?;
        let end = self.tokens.partner(body);
        // A last array of no length, or of one, may be meant to run on past the end.
        let runs_on = self.text(end - 2) == "]" && matches!(self.text(end - 3), "[" | "0" | "1");
        self.require(!runs_on, end - 2)?;
        self.require(
            self.tokens.opener(keyword).is_none_or(|outer| self.record_of(outer).is_none()),
            keyword,
        )?;
        if body > keyword + 1 {
            self.add_type(keyword + 1);
        }
        let has_alias = self.text(keyword - 1) == "typedef" && self.tokens.is_word(end + 1);
        if has_alias {
            self.add_type(end + 1);
        }
        self.require(self.text(end + 1 + usize::from(has_alias)) == ";", end)
    }

    /// The keyword of the struct, class or union whose body this is.
    fn record_of(&self, brace: usize) -> Option<usize> {
        if self.text(brace) != "{" {
            return None;
        }
        let head = (0..brace).rev().take_while(|&index| !matches!(self.text(index), ";" | "{" | "}"));
        let keyword = head.filter(|&index| self.tokens.opener(index) == self.tokens.opener(brace));
        keyword.filter(|&index| matches!(self.text(index), "struct" | "class" | "union")).last()
    }

    fn is_in_sizeof(&self, index: usize) -> bool {
        index >= 2
            && self.text(index - 2) == "sizeof"
            && self.text(index - 1) == "("
            && self.text(index + 1) == ")"
    }

    fn add_type_mention(&mut self, index: usize) -> Safety {
        let is_forward = matches!(self.text(index - 1), "struct" | "class") && self.text(index + 1) == ";";
        if self.explained.contains(&index) || is_forward || self.is_in_sizeof(index) {
            return Ok(());
        }
        let mut name = index + 1;
        while QUALIFIERS.contains(&self.text(name)) {
            name += 1;
        }
        let mut first = index;
        while self.tokens.is_word(first - 1) {
            first -= 1;
        }
        if first >= 3
            && self.text(first - 1) == "="
            && self.text(first - 3) == "using"
            && self.text(name) == ";"
        {
            self.add_type(first - 2);
            return Ok(());
        }
        let is_named = self.tokens.is_word(name);
        let end = if is_named { self.after_indices(name + 1) } else { name };
        let is_declaration = (first..index).all(|word| {
            !matches!(self.text(word), "new" | "return" | "operator" | "throw" | "friend" | "case")
        });
        self.require(is_declaration, index)?;
        match self.tokens.opener(index).filter(|&opener| self.text(opener) != "{") {
            Some(list) => self.add_parameter(index, list, first..end)?,
            None if (first..index).any(|word| self.text(word) == "typedef") => {
                self.require(is_named && self.text(end) == ";", index)?;
                self.add_type(name);
                return Ok(());
            }
            None => {
                let is_zeroed =
                    |at: usize| self.text(at) == "{" && self.text(at + 1) == "}" && self.text(at + 2) == ";";
                let is_copied = self.text(end) == "=" && !is_zeroed(end + 1);
                let is_bare =
                    self.text(end) == ";" || is_zeroed(end) || is_zeroed(end + 1) && self.text(end) == "=";
                self.require(
                    is_named && matches!(self.text(first - 1), ";" | "{" | "}") && (is_bare || is_copied),
                    index,
                )?;
                if let Some(holder) = self.tokens.opener(index).and_then(|brace| self.record_of(brace)) {
                    self.add_record(holder)?;
                }
                // It is then judged as an assignment, once all the values are known.
                if is_copied {
                    add(&mut self.values, self.tokens.text(name));
                    self.explained.insert(index);
                    return Ok(());
                }
            }
        }
        if is_named {
            add(&mut self.values, self.tokens.text(name));
            self.explained.insert(name);
        }
        Ok(())
    }

    /// `written` must be one whole parameter of a function that has a name and a result.
    fn add_parameter(&mut self, index: usize, list: usize, written: Range<usize>) -> Safety {
        let position = self.tokens.items(list).iter().position(|item| *item == written);
        let function = list - 1;
        let has_result = function > 0
            && (self.tokens.is_word(function - 1) || matches!(self.text(function - 1), "*" | "&"));
        let is_declared = self.text(list) == "("
            && self.tokens.is_word(function)
            && has_result
            && !matches!(self.text(function - 1), "operator" | "return" | "else" | "explicit")
            && self
                .tokens
                .opener(function)
                .is_none_or(|outer| self.text(outer) == "{" && self.record_of(outer).is_none())
            && !matches!(
                self.text(function),
                "sizeof" | "alignof" | "alignas" | "decltype" | "typeid" | "catch"
            )
            && matches!(self.text(self.tokens.partner(list) + 1), "{" | ";");
        let position = match position {
            Some(position) if is_declared => position,
            _ => return Err(self.tokens.place(index)),
        };
        add(&mut self.functions, (self.tokens.text(function), position));
        self.explained.insert(function);
        Ok(())
    }

    fn after_indices(&self, mut index: usize) -> usize {
        while self.text(index) == "[" {
            index = self.tokens.partner(index) + 1;
        }
        index
    }

    /// The path around a name, such as `all[i].inner->s`, and the last name in it.
    fn path(&self, index: usize) -> (Range<usize>, &'a str) {
        let mut start = index;
        while matches!(self.text(start - 1), "." | "->") {
            let mut before = start - 2;
            while self.text(before) == "]" {
                before = self.tokens.partner(before) - 1;
            }
            if !self.tokens.is_word(before) {
                break;
            }
            start = before;
        }
        let mut last = index;
        let mut end = self.after_indices(index + 1);
        while matches!(self.text(end), "." | "->") && self.tokens.is_word(end + 1) {
            last = end + 1;
            end = self.after_indices(end + 2);
        }
        (start..end, self.text(last))
    }

    /// Whether the tokens are just a path to a whole value, perhaps after `&` or `*`.
    fn is_value(&self, written: Range<usize>) -> bool {
        let start = written.start + usize::from(matches!(self.text(written.start), "&" | "*"));
        if !self.tokens.is_word(start) {
            return false;
        }
        let (path, last) = self.path(start);
        path == (start..written.end) && self.values.contains(&last)
    }

    fn is_safe_value(&self, index: usize) -> bool {
        if self.explained.contains(&index) {
            return true;
        }
        let (path, last) = self.path(index);
        if !self.values.contains(&last) {
            let before = (0..path.start).rev().find(|&before| self.text(before) != "(").unwrap_or_default();
            return self.text(before) != "&"
                && !self.tokens.is_macro(before)
                && !matches!(self.text(path.end), "." | "->" | "(" | "::");
        }
        let list = self.tokens.opener(path.start).filter(|&opener| self.text(opener) == "(");
        let Some(list) = list else { return self.is_in_assignment(path) };
        let items = self.tokens.items(list);
        let Some(position) = items.iter().position(|item| item.contains(&index)) else { return false };
        let is_declared_there =
            self.callee(list).is_some_and(|callee| self.functions.contains(&(self.text(callee), position)));
        self.is_value(items[position].clone())
            && (is_declared_there || self.bytewise_operands(list).is_some_and(|count| position < count))
    }

    /// `a = b;`, or the `a = b;` that ends a declaration.
    fn is_in_assignment(&self, path: Range<usize>) -> bool {
        let start = (0..path.start)
            .rev()
            .find(|&index| matches!(self.text(index), ";" | "{" | "}" | ")"))
            .unwrap_or_default()
            + 1;
        let end = (path.end..).find(|&index| matches!(self.text(index), ";" | "")).unwrap_or_default();
        let Some(sign) = (start..end).find(|&index| self.text(index) == "=") else { return false };
        let is_declaration = (start..sign)
            .any(|index| self.explained.contains(&index) && self.types.contains(&self.text(index)));
        // After a `)`, only a condition's is known not to be a cast's.
        let is_statement = self.text(start - 1) != ")"
            || matches!(self.text(self.tokens.partner(start - 1) - 1), "if" | "for" | "while");
        is_statement && (is_declaration || self.is_value(start..sign)) && self.is_value(sign + 1..end)
    }

    /// The name before a list of arguments, or before the `<<< >>>` before it.
    fn callee(&self, list: usize) -> Option<usize> {
        if self.tokens.is_word(list - 1) {
            return Some(list - 1);
        }
        let mut statement = (0..list).rev().take_while(|&index| !matches!(self.text(index), ";" | "{" | "}"));
        let chevrons = statement.find(|&index| self.text(index) == "<<" && self.text(index + 1) == "<")?;
        (self.text(list - 1) == ">").then_some(chevrons - 1)
    }

    /// How many of a call's first arguments are memory, if it is the runtime's and all of those are such values.
    fn bytewise_operands(&self, list: usize) -> Option<usize> {
        let &(_, count) = BYTEWISE.iter().find(|(name, _)| *name == self.text(list - 1))?;
        let items = self.tokens.items(list);
        // A length that is not counted in whole values would copy other members afterwards.
        let is_whole = |length: &Range<usize>| {
            length.clone().any(|index| self.is_in_sizeof(index) && self.types.contains(&self.text(index)))
                && length.clone().all(|index| !matches!(self.text(index), "+" | "-" | "/" | ">"))
        };
        let are_values = items.get(..count)?.iter().all(|item| self.is_value(item.clone()));
        (are_values && items.get(count).is_none_or(is_whole)).then_some(count)
    }

    /// It is a declaration that takes the struct, or a call that passes a whole value there.
    fn is_safe_function(&self, index: usize, position: usize) -> bool {
        if self.explained.contains(&index) {
            return true;
        }
        let mut statement = (index + 1..).take_while(|&next| !matches!(self.text(next), ";" | "{" | ""));
        let list = statement.find(|&next| self.text(next) == "(" && self.callee(next) == Some(index));
        list.and_then(|list| self.tokens.items(list).get(position).cloned())
            .is_some_and(|item| self.is_value(item))
    }
}
