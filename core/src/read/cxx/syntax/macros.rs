//! Tells where an identifier can only be a macro whose header is missing: `API void f(IN float *x) NOTHROW;`.
//!
//! Valid code is never taken for one, with a single exception: `struct S {..} NAME;`. A wrong guess about
//! *which* identifier is the macro is harmless, because the macro stays in the tree as a doubt.

use super::ast::{Name, SegmentKind};
use super::parser::{Context, Parser};
use super::paths::Place;
use super::words::{Class, looks_like_macro};

/// What an identifier is, where a declaration's type is still to come.
#[derive(PartialEq, Eq)]
pub(super) enum Leading {
    Type,
    Macro,
    /// `VECTOR(float, 4) x`
    MacroForType,
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn after_macro(&self, position: usize) -> usize {
        if self.text_at(position + 1) == "(" { self.after(position + 1) } else { position + 1 }
    }

    /// An identifier that is not one of the words that may follow a declarator.
    pub(super) fn is_plain_identifier_at(&self, position: usize) -> bool {
        self.is_identifier_at(position)
            && !matches!(self.text_at(position), "override" | "final" | "requires")
    }

    fn after_modifiers(&self, mut position: usize) -> usize {
        loop {
            position = self.after_attributes(position);
            if !matches!(self.class_at(position), Class::Qualifier | Class::Specifier) {
                return position;
            }
            position += 1;
        }
    }

    /// Whether `name`, followed by `(`, declares something that has no return type.
    pub(super) fn is_special_member(&self, name: &Name<'a>) -> bool {
        let SegmentKind::Identifier(last) = name.last().kind else {
            return matches!(name.last().kind, SegmentKind::Destructor | SegmentKind::Conversion(_));
        };
        match name.qualifier().last() {
            Some(class) => class.identifier() == Some(last),
            None => self.context == Context::Class { name: Some(last) },
        }
    }

    /// Judges the identifier that is next.
    pub(super) fn leading_identifier(&mut self) -> Leading {
        let word = self.text();
        let has_arguments = self.peek(1) == "(";
        let next = self.after_modifiers(self.after_macro(self.position));
        let is_pointer = matches!(self.text_at(next), "*" | "&" | "&&");
        let may_follow_macro = self.class_at(next).starts_type()
            || self.is_plain_identifier_at(next)
            || matches!(self.text_at(next), "~" | "operator")
            || (has_arguments && (is_pointer || self.text_at(next) == "::"));
        if !may_follow_macro || self.find(word).is_some_and(|entry| entry.meaning.is_type()) {
            return Leading::Type;
        }
        if self.class_at(next).starts_type() || (!is_pointer && self.is_followed_by_type(word, next)) {
            return Leading::Macro;
        }
        if has_arguments && looks_like_macro(word) { Leading::MacroForType } else { Leading::Type }
    }

    /// Whether the name at `position` is the declaration's type, or needs none, so that `first` is a macro.
    fn is_followed_by_type(&mut self, first: &str, position: usize) -> bool {
        let read = |parser: &mut Self| Ok((parser.name(Place::Declaration)?, parser.position));
        let Some((second, second_end)) = self.look_at(position, read) else {
            return false;
        };
        if self.text_at(second_end) == "(" && self.is_special_member(second) {
            return true;
        }
        let Some(word) = second.last().identifier() else {
            return false;
        };
        let is_second_macro = second.as_identifier().is_some() && looks_like_macro(word);
        let third =
            self.after_modifiers(if is_second_macro { self.after_macro(position) } else { second_end });
        if self.class_at(third).starts_type() {
            return looks_like_macro(first) || is_second_macro;
        }
        let is_declarator = self.is_plain_identifier_at(third)
            || matches!(self.text_at(third), "*" | "&" | "&&" | "operator" | "~");
        if !is_declarator {
            return false;
        }
        let is_other_macro = is_second_macro || looks_like_macro(self.text_at(third));
        looks_like_macro(first) || self.is_type_name(second) || !is_other_macro
    }

    /// Whether the identifier that is next stands between a type and the name that is declared.
    pub(super) fn is_macro_before_name(&self) -> bool {
        let word = self.text();
        let has_arguments = self.peek(1) == "(";
        let end = self.after_macro(self.position);
        if has_arguments && !looks_like_macro(word) {
            return false;
        }
        let next = self.after_modifiers(end);
        match self.text_at(next) {
            "*" | "operator" => true,
            "&" | "&&" => self.is_plain_identifier_at(next + 1),
            following if self.is_plain_identifier_at(next) => {
                let is_last = self.class_at(self.after_macro(next)) == Class::Punctuation
                    || self.class_at(self.after_macro(next)) == Class::End;
                looks_like_macro(word) || (is_last && !looks_like_macro(following))
            }
            _ => false,
        }
    }

    /// Whether the identifier that is next follows a whole declarator.
    pub(super) fn is_macro_after_declarator(&self) -> bool {
        let mut position = self.position;
        while self.is_plain_identifier_at(position) && looks_like_macro(self.text_at(position)) {
            position = self.after_attributes(self.after_macro(position));
        }
        let is_end = matches!(
            self.text_at(position),
            "" | ";" | "," | "{" | "=" | ":" | "->" | "const" | "noexcept" | "override" | "final" | "["
        );
        position > self.position && is_end
    }

    /// Whether the identifier that is next stands between `struct` or `enum` and its name or its body.
    pub(super) fn is_macro_before_tag(&self) -> bool {
        if self.peek(1) == "(" {
            let next = self.after_macro(self.position);
            return self.text_at(next) == "{"
                || self.is_identifier_at(next)
                || self.starts_attribute_at(next);
        }
        let mut position = self.after_attributes(self.position + 1);
        if !self.is_plain_identifier_at(position) {
            return false;
        }
        while self.is_identifier_at(position) {
            position += 1;
        }
        // `struct S s{1};` and `for (struct S s : all)` declare variables.
        let is_declared = self.find(self.text()).is_some_and(|entry| entry.meaning.is_type());
        !is_declared && matches!(self.text_at(position), "{" | ":" | "<")
    }

    /// Whether the identifier after a class's closing brace may be `PACKED` rather than a variable.
    pub(super) fn is_macro_after_body(&self, is_typedef: bool, is_named: bool) -> bool {
        if self.class() != Class::Identifier || !looks_like_macro(self.text()) {
            return false;
        }
        let next = self.after_macro(self.position);
        if self.is_identifier_at(next) || self.text_at(next) == "*" {
            return true;
        }
        // Libraries name their own variables so.
        if self.text().starts_with("__") && self.text().bytes().any(|byte| byte.is_ascii_lowercase()) {
            return self.text().starts_with("__packed") || self.text().starts_with("__aligned");
        }
        if self.peek(1) == "(" {
            return true;
        }
        let word = self.text().to_ascii_lowercase();
        let speaks_of_layout = word.contains("pack") || word.contains("align") || word.contains("attr");
        let is_alone = is_named && self.context == Context::Namespace;
        self.text_at(next) == ";" && !is_typedef && (speaks_of_layout || is_alone)
    }

    /// Where a macro ends that stands for whole declarations, if one is next.
    pub(super) fn end_of_declaration_macro(&self) -> Option<usize> {
        if self.class() != Class::Identifier {
            return None;
        }
        let word = self.text();
        let has_arguments = self.peek(1) == "(";
        let end = self.after_macro(self.position);
        let mut next = end;
        // One after another, they are judged by the first few only.
        for _ in 0..8 {
            if !self.is_identifier_at(next) || !looks_like_macro(self.text_at(next)) {
                break;
            }
            next = self.after_macro(next);
        }
        let is_alone = match self.text_at(next) {
            "" | "}" | "template" | "namespace" | "using" | "typedef" | "static_assert" => true,
            "public" | "protected" | "private" => self.text_at(next + 1) == ":",
            "extern" => self.class_at(next + 1) == Class::Literal,
            ";" => next == end || has_arguments,
            "{" => has_arguments && next == end,
            "struct" | "class" | "union" | "enum" => {
                has_arguments && !word.to_ascii_lowercase().contains("align")
            }
            _ => has_arguments && self.text_at(end) == word,
        };
        let is_constructor = self.context == Context::Class { name: Some(word) };
        if !is_alone || is_constructor || self.find(word).is_some_and(|entry| entry.meaning.is_type()) {
            return None;
        }
        // `Unknown (x);` and `Unknown (*f);` are rare; `Unknown (f)(int);` never comes here.
        Some(if matches!(self.text_at(end), ";" | "{") { self.after(end) } else { end })
    }
}
