//! What stands between a struct's braces.

use super::Parser;
use super::cursor::Glance;
use super::records::ClassId;
use crate::base::diagnostics::Fallible;
use crate::model::source::{Declared, Field, Record, RecordKind};
use crate::read::cxx::expression::Evaluator;

impl Parser<'_> {
    pub(super) fn members(&mut self, class: ClassId, record: &mut Record) {
        let mut non_public = record.kind == RecordKind::Class;
        loop {
            let start = self.at;
            let doubt = self.doubts.get(&start).map(|name| (name.text.to_owned(), name.span));
            if self.is_at_close() {
                record.doubt = record.doubt.take().or(doubt);
                return;
            }
            if matches!(self.next(), "public" | "private" | "protected") && self.peek(1).text == ":" {
                non_public = self.take().text != "public";
                self.take();
                continue;
            }
            let (glance, first) = (self.glance(), record.fields.len());
            if glance.parameters.is_none() {
                record.doubt = record.doubt.take().or(doubt);
            }
            if self.member(class, glance, record).is_err() || self.at == start {
                self.at = glance.end.max(self.after(start));
                let reason = format!(
                    "the member `{}` is not understood",
                    self.spelled_from(start).trim_end_matches(';')
                );
                record.fields.push(self.unread_member(start, reason));
            }
            record.fields[first..].iter_mut().for_each(|field| field.non_public = non_public);
        }
    }

    fn member(&mut self, class: ClassId, glance: Glance, record: &mut Record) -> Fallible<()> {
        let has = |word: &str| {
            self.tokens[self.at..glance.parameters.unwrap_or(self.at + 1)]
                .iter()
                .any(|token| token.text == word)
        };
        match (self.next(), glance.parameters) {
            (";", _) => _ = self.take(),
            _ if has("friend") => self.at = glance.end,
            ("using" | "static_assert" | "_Static_assert", _) => self.declaration(),
            ("template", _) => {
                let name = glance.parameters.map(|open| self.tokens[open - 1].text);
                if name == Some(self.classes[class.0].plain_name) {
                    record.special.constructor = Declared::Provided;
                }
                self.declaration();
            }
            (_, Some(open)) if !has("typedef") && !self.is_macro_in_head(open) => {
                self.method(class, glance, open, record)?;
            }
            _ => self.fields(record)?,
        }
        Ok(())
    }

    fn method(&mut self, class: ClassId, glance: Glance, open: usize, record: &mut Record) -> Fallible<()> {
        let (head, own) = (&self.tokens[self.at..open], self.classes[class.0].plain_name);
        let (name, before) =
            (self.tokens[open - 1].text, head.len().checked_sub(2).map_or("", |index| head[index].text));
        let (list, close) =
            (self.tokens.get(open + 1..self.after(open) - 1).unwrap_or_default(), self.after(open));
        let is_operator = head.iter().any(|token| token.text == "operator");
        // `MEMBERS(x);` and `int x ALIGNED(16);` only look like functions.
        let takes_number =
            list.first().is_some_and(|first| !first.is_word() && !matches!(first.text, "::" | "[" | "..."));
        if name != own && !is_operator && (head.len() == 1 || takes_number) {
            return self.unexpected("a member");
        }
        let tail = &self.tokens[close..glance.end];
        let declared = match tail
            .iter()
            .rev()
            .take(2)
            .map(|token| token.text)
            .find(|word| matches!(*word, "default" | "delete"))
        {
            Some("default") => Declared::Defaulted,
            Some(_) => Declared::Deleted,
            None => Declared::Provided,
        };
        let first: Vec<&str> = list
            .iter()
            .map(|token| token.text)
            .filter(|word| !matches!(*word, "const" | "volatile" | "struct"))
            .collect();
        let reference = first.iter().position(|word| matches!(*word, "&" | "&&"));
        let is_own = |at: &usize| {
            first[0] == own
                && (*at == 1 || (first[1] == "<" && first[at - 1] == ">"))
                && !first[*at..].contains(&",")
        };
        // With other arguments than its own, `Box<U> &` makes a converting constructor.
        let reference = reference.filter(is_own).map(|at| first[at]);
        let special = &mut record.special;
        special.virtual_functions |= head.iter().any(|token| token.text == "virtual");
        let slot = match (name, before, reference) {
            (_, "~", _) if !is_operator => Some(&mut special.destructor),
            ("=", "operator", Some("&&")) => Some(&mut special.move_assignment),
            ("=", "operator", _) if first.first() == Some(&own) => Some(&mut special.copy_assignment),
            _ if name != own || is_operator => None,
            (_, _, Some("&")) => Some(&mut special.copy_constructor),
            (_, _, Some(_)) => Some(&mut special.move_constructor),
            _ => Some(&mut special.constructor),
        };
        match slot {
            Some(slot) => *slot = declared.max(*slot),
            None if !is_operator => self.note_function(glance, Some(class)),
            None => {}
        }
        self.at = glance.end;
        Ok(())
    }

    fn fields(&mut self, record: &mut Record) -> Fallible<()> {
        let start = self.at;
        let specifiers = self.specifiers()?;
        if specifiers.is_typedef || specifiers.is_static {
            return self.named_declarators(&specifiers);
        }
        if let (";", Some(base)) = (self.next(), specifiers.base) {
            // A lone name that is no type is a macro that is not defined here.
            if self.terms.is_dependent(base) || specifiers.attributes.doubt.is_some() {
                return self.unexpected("a name");
            }
            let anonymous = specifiers
                .is_nameless_record
                .then(|| Field::new(None, self.complete(base), self.span_from(start)));
            record
                .fields
                .extend(anonymous.map(|field| Field { align: specifiers.attributes.align, ..field }));
            return self.expect(";");
        }
        let first = record.fields.len();
        loop {
            let own_start = self.at;
            let mut declarator = self.declarator(&specifiers)?;
            let name = declarator.name.map(|name| name.text.to_owned());
            let bit_width = self.eat(":").then(|| {
                self.constant(&[",", ";", "=", "{", "__attribute__"])
                    .and_then(|int| u64::try_from(int.value).ok())
            });
            self.attributes(&mut declarator.attributes);
            let has_initializer = matches!(self.next(), "=" | "{");
            if has_initializer {
                self.skip_until(&[","]);
            }
            let (attributes, span) = (declarator.attributes, self.span_from(start));
            let doubt = attributes
                .doubt
                .or((bit_width == Some(None)).then(|| "the width of a bit-field is not known".to_owned()));
            let ty = doubt.map_or(declarator.ty, |reason| {
                self.not_understood(name.as_deref().unwrap_or_default(), span, reason)
            });
            if name.is_none() && bit_width.is_none() {
                return self.unexpected("a name");
            }
            // Members that share a declaration are linked by their own names.
            let is_alone = record.fields.len() == first && self.next() == ";";
            record.fields.push(Field {
                bit_width: bit_width.flatten(),
                align: attributes.align,
                packed: attributes.packed,
                no_unique_address: attributes.no_unique_address,
                msvc_no_unique_address: attributes.msvc_no_unique_address,
                has_initializer,
                is_alone,
                ..Field::new(name, self.complete(ty), if is_alone { span } else { self.span_from(own_start) })
            });
            if !self.eat(",") {
                return self.expect(";").inspect_err(|_| _ = record.fields.pop());
            }
        }
    }
}
