//! The operands of constant expressions: names, casts, `sizeof` and simple `constexpr` calls.

use super::Parser;
use super::names::{Entity, Found};
use super::terms::{Term, TermId};
use crate::model::shape::{Class, Form};
use crate::model::source::Scalar;
use crate::read::cxx::expression::{Evaluator, Int, Mode, NotUnderstood, Outcome};
use crate::read::cxx::old_token::{Kind, Token};

impl<'a> Evaluator<'a> for Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        let end = (self.at..self.at + ahead).find(|&index| self.tokens[index].kind == Kind::End);
        self.tokens[end.unwrap_or(self.at + ahead)]
    }

    fn advance(&mut self, count: usize) {
        (0..count).for_each(|_| _ = self.take());
    }

    fn descend(&mut self, inner: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.nested(inner).unwrap_or(Err(NotUnderstood))
    }

    fn operand(&mut self, mode: Mode) -> Outcome {
        let token = self.peek(0);
        match token.text {
            _ if matches!(token.kind, Kind::Number | Kind::Character) => Ok(Int::literal(
                &self.take(),
                self.dialect.size(crate::model::source::Scalar::Long).to_bits().count() as u32,
            )),
            "true" | "false" => Ok(Some(Int::fitted((self.take().text == "true").into()))),
            "sizeof" | "alignof" | "_Alignof" | "__alignof" | "__alignof__" => self.measure(),
            "offsetof" | "__builtin_offsetof" => self.offset_of(),
            "static_cast" => {
                self.advance(2);
                let ty = self.try_type(&[">"]).ok_or(NotUnderstood)?;
                self.take();
                self.cast(ty, mode)
            }
            "(" => {
                self.take();
                let ty = self.try_type(&[")"]);
                let value =
                    ty.map_or_else(|| self.expression(Mode { in_angles: false, ..mode }), |_| Ok(None))?;
                self.require(")")?;
                ty.map_or(Ok(value), |ty| self.cast(ty, mode))
            }
            _ if self.is_type_keyword() => {
                let ty =
                    self.specifiers().ok().and_then(|specifiers| specifiers.base).ok_or(NotUnderstood)?;
                self.cast(ty, mode)
            }
            _ if token.is_word() || token.text == "::" => self.named_operand(mode),
            _ => Err(NotUnderstood),
        }
    }
}

impl Parser<'_> {
    /// Reads an expression that ends at one of `stops`. Whatever it is, that is where the cursor ends.
    pub(super) fn constant(&mut self, stops: &[&str]) -> Option<Int> {
        let start = self.at;
        match self.expression(Mode { in_angles: stops.contains(&">"), is_live: true }) {
            Ok(value) if stops.contains(&self.next()) => value,
            _ => {
                self.at = start;
                self.skip_until(stops);
                None
            }
        }
    }

    /// What follows a constant's name: `= 4`, `{4}` or `= {4}`.
    pub(super) fn initializer(&mut self) -> Option<Int> {
        self.eat("=");
        if self.eat("{") { self.constant(&["}"]) } else { self.constant(&[";", ","]) }
    }

    /// To an integer type. `auto`, which is held as `void`, keeps the value.
    pub(super) fn convert(&mut self, int: Int, ty: TermId) -> Option<Int> {
        match self.terms.bare(ty) {
            Term::Void => return Some(int),
            Term::Scalar(Scalar::Bool) => return Some(Int::fitted((int.value != 0).into())),
            Term::Class(class) if !self.classes[class.0].is_defined() => return Some(int),
            _ => {}
        }
        let done = self.complete(ty);
        self.layouts.catch_up(&self.model);
        match self.layouts[done].shape.form {
            Form::Scalar { class: class @ (Class::Signed | Class::Unsigned | Class::Bool), bits } => {
                Some(Int::new(int.value, bits as u32, class == Class::Signed))
            }
            _ => None,
        }
    }

    fn cast(&mut self, ty: TermId, mode: Mode) -> Outcome {
        let value = match self.eat("{") {
            true => self
                .expression(Mode { in_angles: false, ..mode })
                .and_then(|value| self.require("}").map(|()| value))?,
            false => self.descend(|this| this.unary(mode))?,
        };
        Ok(value.and_then(|int| self.convert(int, ty)))
    }

    fn measure(&mut self) -> Outcome {
        let (is_size, is_pack) = (self.take().text == "sizeof", self.eat("..."));
        let end = self.after(self.at);
        self.require("(")?;
        let value = match is_pack {
            true => match self.qualified_name() {
                Found::Entity(Entity::Pack(arguments))
                    if !arguments.iter().any(|argument| self.is_open_argument(argument)) =>
                {
                    Some(arguments.len() as u64)
                }
                _ => None,
            },
            false => self
                .try_type(&[")"])
                .and_then(|ty| self.extent_of(ty))
                .map(|extent| if is_size { extent.size.bytes() } else { extent.align.bytes() }),
        };
        self.at = end;
        Ok(value.map(Int::size))
    }

    fn offset_of(&mut self) -> Outcome {
        self.take();
        let end = self.after(self.at);
        self.require("(")?;
        let offset = self.try_type(&[","]).and_then(|ty| {
            let done = self.complete(ty);
            self.layouts.catch_up(&self.model);
            let (mut shape, mut bits) = (self.layouts[done].shape.clone(), 0);
            while self.eat(",") || self.eat(".") {
                let found = shape.member(self.take().text)?;
                let offset = found.offset.count();
                let member = found.shape;
                (shape, bits) = (member, bits + offset);
            }
            (self.next() == ")").then_some(bits / 8)
        });
        self.at = end;
        Ok(offset.map(Int::size))
    }

    fn named_operand(&mut self, mode: Mode) -> Outcome {
        match self.qualified_name() {
            Found::Entity(Entity::Value(value)) => Ok(value),
            Found::Entity(Entity::Type(ty)) if matches!(self.next(), "(" | "{") => self.cast(ty, mode),
            Found::Entity(Entity::Formula(formula)) if self.eat("(") => {
                let (params, body) = &*formula;
                let mut values = Vec::new();
                while !self.eat(")") {
                    values.push(self.expression(Mode { in_angles: false, ..mode })?);
                    self.eat(",");
                }
                if !mode.is_live || values.len() != params.len() {
                    return Ok(None);
                }
                let scope = self.new_scope(body.scope, None);
                self.scopes[scope.0]
                    .names
                    .extend(params.iter().copied().zip(values.into_iter().map(Entity::Value)));
                Ok(self.revisit(body.at, scope, |this| this.constant(&[";"])).flatten())
            }
            _ => {
                while matches!(self.next(), "(" | "[") {
                    self.skip();
                }
                Ok(None)
            }
        }
    }
}
