//! Names in valid code that may be macros all the same.
//!
//! `struct S {..} Tight;` declares a variable, unless a header out of sight makes `Tight` an attribute. What is really
//! declared is nearly always used. So a name that the text has only once, where a macro would fit and would change a
//! layout, is read as it stands and marked as an assumption.

use super::classes::ClassId;
use crate::base::diagnostics::Span;
use crate::model::assumption::NameRole;
use crate::model::source::Doubt;
use crate::read::cxx::conventions;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::resolve::base_of;
use crate::read::cxx::syntax::{Parameter, Tokens, Type, TypeKind};
use crate::read::cxx::token::Token;

impl<'a> Sema<'a> {
    /// The one name between the closing brace of a class or an enum and the `;`, where the declaration is whole without it.
    pub(crate) fn doubt_name_after_body(&mut self, definition: Tokens<'a>, is_named: bool, env: Env) {
        let list = &self.stream.list;
        let Some(start) = definition.0.first().and_then(|first| list.element_offset(first)) else { return };
        let [name, end, ..] = &list[start + definition.0.len()..] else { return };
        if !name.is_word() || !end.is(";") {
            return;
        }
        // Typedefs and members often go unused, and so they must look like macros too.
        let (may_be_macro, role) = match list[..start].last() {
            Some(before) if before.is("typedef") => {
                (is_named && conventions::speaks_of_layout(name.text()), NameRole::Type)
            }
            Some(before) if before.is_word() || before.is(")") => return,
            _ if self.is_namespace(env.scope) => (is_named, NameRole::Variable),
            _ => (conventions::is_in_capitals(name.text()), NameRole::Member),
        };
        if may_be_macro {
            self.doubt_if_lone(name, role);
        }
    }

    /// After a missing header, the one member in capitals of its class may stand for `payload[16]` or `flags : 4`.
    pub(crate) fn doubt_odd_member(&mut self, class: ClassId) {
        let fields = &self[class].fields;
        let mut in_capitals = fields.iter().filter(|&&field| conventions::is_in_capitals(self[field].name));
        if let (Some(&odd), None) = (in_capitals.next(), in_capitals.next())
            && fields.len() > 1
            && !self.missing_headers.is_empty()
            && let [.., name, end] = self[odd].tokens.0
            && name.is(self[odd].name)
            && end.is(";")
        {
            self.doubt_if_lone(name, NameRole::Member);
        }
    }

    /// `unsigned WIDE` may have no name, and `EXTRA *p` may be several parameters.
    pub(crate) fn doubt_names_of_parameter(&mut self, written: &'a Parameter<'a>) {
        if let [.., before, last] = written.tokens.0
            && matches!(before.text(), "unsigned" | "signed")
            && written.name.is_some()
            && conventions::is_in_capitals(last.text())
        {
            self.doubt_if_lone(last, NameRole::Parameter);
        }
        self.doubt_leading_type(written.tokens, written.ty);
    }

    /// A type in capitals that starts a declaration may bring whole declarations before it. That matters where the type
    /// itself need not be known: behind a pointer, or as a method's result.
    pub(crate) fn doubt_leading_type(&mut self, declaration: Tokens<'a>, written: &'a Type<'a>) {
        let is_needed = matches!(written.kind, TypeKind::Named(_));
        if let TypeKind::Named(name) = base_of(written).kind
            && let [word] = name.tokens.0
            && declaration.0.first().is_some_and(|first| std::ptr::eq(first, word))
            && conventions::is_in_capitals(word.text())
            && !is_needed
        {
            self.doubt_if_lone(word, NameRole::Type);
        }
    }

    pub(crate) fn doubt_if_lone(&mut self, name: &Token<'a>, role: NameRole) {
        let is_given = |option: &String| option.split('=').next() == Some(name.text());
        if name.span != Span::NOWHERE && self.is_lone(name) && !self.options.assume.iter().any(is_given) {
            self.doubt_name(name.text(), name.span, role);
        }
    }

    pub(crate) fn doubt_name(&mut self, name: &str, span: Span, role: NameRole) {
        self.doubt(self.stream.doubts.single(Doubt::LoneName { name: name.to_owned(), span, role }));
    }

    fn is_lone(&mut self, name: &Token<'a>) -> bool {
        let counts = &mut self.mention_counts;
        if counts.is_empty() {
            for token in self.stream.prelude.iter().chain(&self.stream.list) {
                let index = token.symbol.index();
                counts.resize(counts.len().max(index + 1), 0);
                counts[index] = counts[index].saturating_add(1);
            }
        }
        counts.get(name.symbol.index()) == Some(&1)
    }
}
