//! Attributes, in all their spellings. Their meaning is left to the reader of the tree.

use super::ast::{Attribute, AttributeSyntax, ErrorKind, ExprKind, TemplateArgument, TypeOrExpr};
use super::parser::{Mode, Parsed, Parser};
use super::words::Class;

impl<'a> Parser<'_, 'a> {
    pub(super) fn starts_attribute_at(&self, position: usize) -> bool {
        self.class_at(position) == Class::Attribute || self.starts_standard_attribute_at(position)
    }

    fn starts_standard_attribute_at(&self, position: usize) -> bool {
        self.text_at(position) == "["
            && self.text_at(position + 1) == "["
            && self.after(position + 1) + 1 == self.after(position)
    }

    /// The position after the attribute that starts at `position`.
    pub(super) fn after_attribute(&self, position: usize) -> usize {
        if takes_operand(self.text_at(position)) { self.after(position + 1) } else { self.after(position) }
    }

    pub(super) fn after_attributes(&self, mut position: usize) -> usize {
        while self.starts_attribute_at(position) {
            position = self.after_attribute(position);
        }
        position
    }

    /// Takes every attribute that is next.
    pub(super) fn attributes(&mut self, into: &mut Vec<Attribute<'a>>) -> Parsed<()> {
        while self.starts_attribute_at(self.position) {
            self.attribute(into)?;
        }
        Ok(())
    }

    /// Takes one `__attribute__`, `[[..]]` or keyword, which may hold several attributes.
    pub(super) fn attribute(&mut self, into: &mut Vec<Attribute<'a>>) -> Parsed<()> {
        let start = self.position;
        let word = self.text();
        if word == "[" {
            return self.attribute_list("[", AttributeSyntax::Standard, into);
        }
        self.advance();
        match word {
            "__attribute__" | "__attribute" => self.attribute_list("(", AttributeSyntax::Gnu, into),
            "__declspec" => {
                self.within("(", |parser| parser.attribute_items(AttributeSyntax::Declspec, into))
            }
            _ => {
                let arguments = if takes_operand(word) { self.attribute_arguments()? } else { &[] };
                let name = if word == "_Alignas" { "alignas" } else { word.trim_matches('_') };
                let tokens = self.since(start);
                into.push(Attribute {
                    syntax: AttributeSyntax::Keyword,
                    namespace: "",
                    name,
                    arguments,
                    tokens,
                });
                Ok(())
            }
        }
    }

    fn attribute_list(
        &mut self,
        opener: &'static str,
        syntax: AttributeSyntax,
        into: &mut Vec<Attribute<'a>>,
    ) -> Parsed<()> {
        self.within(opener, |parser| parser.within(opener, |parser| parser.attribute_items(syntax, into)))
    }

    fn attribute_items(&mut self, syntax: AttributeSyntax, into: &mut Vec<Attribute<'a>>) -> Parsed<()> {
        let mut common_namespace = "";
        if self.eat("using") {
            common_namespace = self.attribute_word()?;
            self.expect(":")?;
        }
        while !self.is_at_end() {
            if self.eat(",") || self.eat("...") {
                continue;
            }
            // `__attribute__((__noinline__))`, where `__noinline__` is itself a macro for an attribute.
            if self.text() == "__attribute__" {
                self.nested(|parser| parser.attribute(into))?;
                continue;
            }
            let start = self.position;
            let mut namespace = common_namespace;
            let mut name = self.attribute_word()?;
            if self.eat("::") {
                namespace = name;
                name = self.attribute_word()?;
            }
            let arguments = if self.text() == "(" { self.attribute_arguments()? } else { &[] };
            into.push(Attribute { syntax, namespace, name, arguments, tokens: self.since(start) });
        }
        Ok(())
    }

    fn attribute_word(&mut self) -> Parsed<&'a str> {
        if matches!(self.class(), Class::Punctuation | Class::Literal | Class::End) {
            return self.fail(ErrorKind::ExpectedName);
        }
        let word = self.text();
        self.advance();
        Ok(word.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(word))
    }

    /// An attribute's arguments can be any tokens, so these never fail a reading.
    fn attribute_arguments(&mut self) -> Parsed<&'a [TemplateArgument<'a>]> {
        self.in_mode(Mode { is_tentative: false, ..self.mode }, |parser| {
            parser.within("(", |parser| parser.comma_separated(Self::attribute_argument))
        })
    }

    fn attribute_argument(&mut self) -> Parsed<TemplateArgument<'a>> {
        let start = self.position;
        Ok(self.item_or_error(",", Self::template_argument)?.unwrap_or_else(|error| TemplateArgument {
            value: TypeOrExpr::Expr(self.expr(start, ExprKind::Error(error))),
            is_expansion: false,
        }))
    }

    /// Takes the identifier that is next, with its arguments if it has any, as a macro that is not defined.
    pub(super) fn unknown_macro(&mut self) -> Attribute<'a> {
        let start = self.position;
        let name = self.text();
        self.position = self.after_macro(start);
        let tokens = self.since(start);
        Attribute { syntax: AttributeSyntax::UnknownMacro, namespace: "", name, arguments: &[], tokens }
    }

    /// Takes `asm("label")` after a declarator.
    pub(super) fn asm_label(&mut self, into: &mut Vec<Attribute<'a>>) -> Parsed<()> {
        let start = self.position;
        self.advance();
        let arguments = self.attribute_arguments()?;
        let tokens = self.since(start);
        into.push(Attribute {
            syntax: AttributeSyntax::Keyword,
            namespace: "",
            name: "asm",
            arguments,
            tokens,
        });
        Ok(())
    }
}

fn takes_operand(word: &str) -> bool {
    matches!(
        word,
        "__attribute__"
            | "__attribute"
            | "__declspec"
            | "alignas"
            | "_Alignas"
            | "__align__"
            | "__builtin_align__"
            | "__launch_bounds__"
            | "__maxnreg__"
            | "__cluster_dims__"
            | "__block_size__"
    )
}
