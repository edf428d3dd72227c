//! Enumerations.

use super::Parser;
use super::attributes::Attributes;
use super::names::Entity;
use super::terms::{Term, TermId};
use crate::base::diagnostics::Fallible;
use crate::model::source::{Enum, Scalar, TypeKind, Unknown, UnknownCause};
use crate::read::cxx::expression::{Evaluator, Int};

impl Parser<'_> {
    pub(super) fn enum_specifier(&mut self) -> Fallible<TermId> {
        let keyword = self.take();
        let is_scoped = self.eat("class") || self.eat("struct");
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes);
        let is_bit_field = self.peek(1).text == ":" && !self.peek(2).is_word();
        if self.peek(0).is_word() && !is_scoped && (!matches!(self.peek(1).text, "{" | ":") || is_bit_field) {
            return Ok(self.tagged_type());
        }
        let name = self.take_word();
        let stated = self.eat(":").then(|| self.type_or_unknown());
        let fixed = stated.or_else(|| is_scoped.then(|| self.term(Term::Scalar(Scalar::Int))));
        let (class, term) = self.class_to_define(name, "enum");
        let (outer, scope) = (self.scope, self.new_scope(self.scope, name.map(|name| name.text)));
        self.classes[class.0].scope = Some(scope);
        let (mut range, mut next) = (Some((0, 0)), Some(0));
        if self.next() == "{" {
            let end = self.after(self.at);
            self.take();
            self.scope = scope;
            while let Some(enumerator) = self.take_word() {
                self.attributes(&mut Attributes::default());
                let value =
                    if self.eat("=") { self.constant(&[",", "}"]).map(|int| int.value) } else { next };
                range = range.zip(value).map(|((least, most), value)| (value.min(least), value.max(most)));
                next = value.and_then(|value| value.checked_add(1));
                for scope in [scope, outer].into_iter().take(if is_scoped { 1 } else { 2 }) {
                    self.scopes[scope.0].names.insert(enumerator.text, Entity::Value(value.map(Int::fitted)));
                }
                // A macro that is not defined here may stand for more enumerators, and shift those after it.
                if !self.eat(",") && self.next() != "}" {
                    self.skip_until(&[","]);
                    self.eat(",");
                    next = None;
                }
            }
            (self.at, self.scope) = (end, outer);
            self.attributes(&mut attributes);
        }
        let kind = match (fixed, range) {
            (Some(fixed), _) => TypeKind::Enum(Enum::Fixed(self.complete(fixed))),
            (None, Some((min, max))) => TypeKind::Enum(Enum::Fitted { min, max, packed: attributes.packed }),
            (None, None) => {
                let cause = UnknownCause::Other(
                    "its size follows its values, and one of them is not known".to_owned(),
                );
                TypeKind::Unknown(Unknown { cause, span: name.unwrap_or(keyword).span })
            }
        };
        self.define_class(class, kind);
        Ok(term)
    }
}
