//! Expressions that start with no operator: literals, names, conversions and lambdas.

use super::ast::{Capture, CastKind, Designator, ErrorKind, Expr, ExprKind, Lambda, Tokens, Type, TypeKind};
use super::names::Meaning;
use super::parser::{Context, Mode, Parsed, Parser};
use super::paths::Place;
use super::specifiers::Purpose;
use super::words::{self, Class};
use crate::read::cxx::token::TokenKind;

impl<'a> Parser<'_, 'a> {
    pub(super) fn primary(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let kind = match (self.class(), self.text()) {
            (Class::Literal, _) => self.literal(),
            (Class::Identifier, _) => self.identifier_expression()?,
            (Class::Arithmetic | Class::TypeIntroducer, _) => self.conversion()?,
            (_, "::" | "operator") => self.named()?,
            (Class::Operand, _) => self.keyword_expression()?,
            (_, "(") if self.peek(1) == "{" && self.after(start + 1) + 1 == self.after(start) => {
                ExprKind::Statements(self.within("(", Self::block)?)
            }
            (_, "(") => self.within("(", |parser| {
                Ok(parser.item_or_error(")", Self::group)?.unwrap_or_else(ExprKind::Error))
            })?,
            (_, "[") => {
                self.in_mode(Mode { is_in_angles: false, ..self.mode }, |parser| parser.scoped(Self::lambda))?
            }
            _ => return self.fail(ErrorKind::ExpectedExpression),
        };
        Ok(self.expr(start, kind))
    }

    fn kind_at(&self, position: usize) -> Option<TokenKind> {
        (position < self.end).then(|| self.tokens[position].kind())
    }

    fn literal(&mut self) -> ExprKind<'a> {
        let token = &self.tokens[self.position];
        self.advance();
        match token.kind() {
            TokenKind::Number => ExprKind::Number(token.text()),
            TokenKind::Character => ExprKind::Character(token.text()),
            _ => self.rest_of_string(),
        }
    }

    /// A name among strings is a suffix, or a macro such as `PRIu64`.
    fn rest_of_string(&mut self) -> ExprKind<'a> {
        while self.kind_at(self.position) == Some(TokenKind::String) || self.class() == Class::Identifier {
            self.position = if self.class() == Class::Identifier {
                self.after_macro(self.position)
            } else {
                self.position + 1
            };
        }
        ExprKind::String
    }

    fn identifier_expression(&mut self) -> Parsed<ExprKind<'a>> {
        let word = self.text();
        if self.kind_at(self.position + 1) == Some(TokenKind::String) {
            return Ok(self.rest_of_string());
        }
        if self.starts_requires_expression() {
            return self.requires_expression();
        }
        if matches!(word, "true" | "false" | "nullptr") && self.find(word).is_none() {
            return self.keyword_expression();
        }
        if self.peek(1) != "(" {
            return self.named();
        }
        if matches!(word, "offsetof" | "__builtin_offsetof") {
            self.advance();
            return self.within("(", Self::offsetof_operands);
        }
        if words::may_take_types(word) && self.find(word).is_none() {
            let read = |parser: &mut Self| {
                parser.advance();
                parser.within("(", |parser| parser.comma_separated(Self::template_argument))
            };
            let arguments = self.attempt(read)?;
            return Ok(ExprKind::Trait { name: word, arguments });
        }
        self.named()
    }

    fn offsetof_operands(&mut self) -> Parsed<ExprKind<'a>> {
        let ty = self.type_id()?;
        self.expect(",")?;
        let first = Designator::Field(self.expect_identifier()?.text());
        Ok(ExprKind::Offsetof { ty, designators: self.designators(vec![first])? })
    }

    fn named(&mut self) -> Parsed<ExprKind<'a>> {
        let start = self.position;
        let name = self.name(Place::Expression)?;
        if self.text() == "{" && self.is_cxx() {
            let ty = self.plain_type(start, TypeKind::Named(name));
            return self.construction(ty);
        }
        Ok(ExprKind::Name(name))
    }

    /// `int(x)`, `typename T::type{}`; also `decltype(x)::value`.
    fn conversion(&mut self) -> Parsed<ExprKind<'a>> {
        if self.text() == "decltype" && self.text_at(self.after(self.position + 1)) == "::" {
            return self.named();
        }
        let ty = self.specifiers(Purpose::TypeId(Place::Declaration))?.ty;
        self.construction(ty)
    }

    fn construction(&mut self, ty: &'a Type<'a>) -> Parsed<ExprKind<'a>> {
        if self.text() == "{"
            && let ExprKind::Braced(arguments) = self.braced()?.kind
        {
            return Ok(ExprKind::Construct { ty, arguments, is_braced: true });
        }
        Ok(ExprKind::Construct { ty, arguments: self.arguments()?, is_braced: false })
    }

    fn keyword_expression(&mut self) -> Parsed<ExprKind<'a>> {
        let word = self.text();
        self.advance();
        let kind = match word {
            "true" | "false" => return Ok(ExprKind::Bool(word == "true")),
            "nullptr" | "__null" => return Ok(ExprKind::Null),
            "this" => return Ok(ExprKind::This),
            "noexcept" => return Ok(ExprKind::Noexcept(self.parenthesized()?)),
            "typeid" => {
                self.within("(", Self::type_or_full_expr)?;
                return Ok(ExprKind::Typeid);
            }
            "static_cast" => CastKind::Static,
            "reinterpret_cast" => CastKind::Reinterpret,
            "const_cast" => CastKind::Const,
            "dynamic_cast" => CastKind::Dynamic,
            _ => {
                self.position -= 1;
                return self.fail(ErrorKind::ExpectedExpression);
            }
        };
        self.expect("<")?;
        let ty = self.in_mode(Mode { is_in_angles: true, ..self.mode }, Self::type_id)?;
        self.expect(">")?;
        Ok(ExprKind::Cast { kind, ty, operand: self.parenthesized()? })
    }

    fn lambda(&mut self) -> Parsed<ExprKind<'a>> {
        self.context = Context::Block;
        let captures = self.within("[", |parser| parser.comma_separated(Self::capture))?;
        let header = if self.text() == "<" { Some(self.template_header(self.position)?) } else { None };
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        // `[=] DEVICE (int i)`: the parentheses are the lambda's.
        while self.class() == Class::Identifier {
            attributes.push(self.up_to(self.position + 1, "(", |parser| Ok(parser.unknown_macro()))?);
        }
        let auto = self.plain_type(self.position, TypeKind::Auto { constraint: None });
        let (function, _) = self.function_type(auto, &mut attributes)?;
        self.requires_clause()?;
        let body = self.body(Tokens::default())?;
        let function = self.alloc(function);
        let attributes = self.slice(&attributes);
        Ok(ExprKind::Lambda(self.alloc(Lambda { captures, header, function, attributes, body })))
    }

    fn capture(&mut self) -> Parsed<Capture<'a>> {
        let is_reference = self.eat("&");
        if self.eat("=") || self.is_at_end() || self.text() == "," {
            return Ok(Capture { name: None, is_reference, initializer: None });
        }
        let is_copy_of_object = self.eat("*");
        if self.eat("this") {
            let name = Some(&self.tokens[self.position - 1]);
            return Ok(Capture { name, is_reference: !is_copy_of_object, initializer: None });
        }
        self.eat("...");
        let name = self.expect_identifier()?;
        self.eat("...");
        let initializer = self.initializer()?;
        self.declare_local(name.text(), Meaning::Variable);
        Ok(Capture { name: Some(name), is_reference, initializer })
    }
}
