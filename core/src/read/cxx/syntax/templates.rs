//! Template headers, concepts and constraints.

use super::ast::{
    BinaryOperator, DeclarationKind, ErrorKind, Expr, ExprKind, Requirement, TemplateHeader,
    TemplateParameter, TemplateParameterKind, Type, TypeKind,
};
use super::names::{Entry, Meaning};
use super::parser::{Mode, Parsed, Parser};
use super::paths::Place;

impl<'a> Parser<'_, 'a> {
    pub(super) fn template_declaration(&mut self) -> Parsed<DeclarationKind<'a>> {
        let start = self.position;
        let is_extern = self.eat("extern");
        self.expect("template")?;
        if self.text() != "<" {
            let declaration = self.declaration()?;
            return Ok(DeclarationKind::Instantiation { is_extern, declaration: self.alloc(declaration) });
        }
        self.scoped(|parser| {
            let header = parser.template_header(start)?;
            let declaration = parser.in_mode(Mode { is_template: true, ..parser.mode }, Self::declaration)?;
            Ok(DeclarationKind::Template { header, declaration: parser.alloc(declaration) })
        })
    }

    /// From the `<` on. The parameters stay declared.
    pub(super) fn template_header(&mut self, start: usize) -> Parsed<&'a TemplateHeader<'a>> {
        self.expect("<")?;
        let mut parameters = Vec::new();
        while !self.eat(">") {
            if !parameters.is_empty() && !self.eat(",") {
                return self.fail(ErrorKind::ExpectedToken(">"));
            }
            let mode = Mode { is_in_angles: true, is_template: false, ..self.mode };
            parameters.push(self.in_mode(mode, |parser| parser.nested(Self::template_parameter))?);
        }
        let tokens = self.since(start);
        let requires = self.requires_clause()?;
        Ok(self.alloc(TemplateHeader { parameters: self.slice(&parameters), requires, tokens }))
    }

    fn template_parameter(&mut self) -> Parsed<TemplateParameter<'a>> {
        let start = self.position;
        let mut kind = TemplateParameterKind::Type;
        let mut meaning = Meaning::Type;
        if self.eat("template") {
            self.scoped(|parser| parser.template_header(start))?;
            kind = TemplateParameterKind::Template;
            meaning = Meaning::TypeTemplate;
        }
        let name;
        let is_pack;
        if self.is_type_parameter() {
            self.advance();
            is_pack = self.eat("...");
            name = self.eat_identifier();
        } else {
            let parameter = self.parameter()?;
            kind = TemplateParameterKind::Value(parameter.ty);
            meaning = self.meaning_of_parameter(parameter.ty);
            is_pack = parameter.is_pack;
            name = parameter.name;
        }
        let default = if self.eat("=") { Some(self.type_or_expr()?) } else { None };
        if let Some(name) = name {
            self.declare_local(name.text(), meaning);
        }
        Ok(TemplateParameter { kind, name, is_pack, default, tokens: self.since(start) })
    }

    /// `typename T`, but not `typename T::type N`.
    fn is_type_parameter(&self) -> bool {
        let next = if self.is_identifier_at(self.position + 1) { self.peek(2) } else { self.peek(1) };
        matches!(self.text(), "class" | "typename") && matches!(next, "," | ">" | "=" | "...")
    }

    fn meaning_of_parameter(&self, ty: &Type<'a>) -> Meaning {
        let TypeKind::Named(name) = ty.kind else {
            return Meaning::Variable;
        };
        match self.resolve(name) {
            Some(Entry { meaning: Meaning::Concept, .. }) => Meaning::Type,
            _ if self.is_type_name(name) => Meaning::Variable,
            _ => Meaning::TypeOrVariable,
        }
    }

    pub(super) fn concept(&mut self) -> Parsed<DeclarationKind<'a>> {
        self.advance();
        let name = self.expect_identifier()?;
        self.attributes(&mut Vec::new())?;
        self.declare(name.text(), Entry { meaning: Meaning::Concept, members: None });
        self.expect("=")?;
        let value = self.assignment()?;
        self.expect(";")?;
        Ok(DeclarationKind::Concept { name, value })
    }

    /// Only primary expressions, `&&` and `||` are allowed, which is what ends the clause.
    pub(super) fn requires_clause(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        if !self.is_cxx() || !self.eat("requires") {
            return Ok(None);
        }
        self.constraints(BinaryOperator::Or).map(Some)
    }

    fn constraints(&mut self, operator: BinaryOperator) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let is_disjunction = operator == BinaryOperator::Or;
        let operand = |parser: &mut Self| {
            if is_disjunction {
                parser.constraints(BinaryOperator::And)
            } else {
                parser.nested(Self::constraint)
            }
        };
        let spelling = if is_disjunction { "||" } else { "&&" };
        let mut left = operand(self)?;
        while self.eat(spelling) {
            let right = operand(self)?;
            left = self.expr(start, ExprKind::Binary { operator, left, right });
        }
        Ok(left)
    }

    fn constraint(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        if self.starts_name_at(start) && self.text() != "requires" && self.peek(1) != "(" {
            let name = self.name(Place::Declaration)?;
            return Ok(self.expr(start, ExprKind::Name(name)));
        }
        self.primary()
    }

    pub(super) fn starts_requires_expression(&self) -> bool {
        let body = if self.peek(1) == "(" { self.after(self.position + 1) } else { self.position + 1 };
        self.text() == "requires" && self.is_cxx() && self.text_at(body) == "{"
    }

    pub(super) fn requires_expression(&mut self) -> Parsed<ExprKind<'a>> {
        self.advance();
        self.scoped(|parser| {
            let parameters = if parser.text() == "(" { parser.parameters()?.0 } else { &[] };
            let requirements = parser.within("{", Self::requirements)?;
            Ok(ExprKind::Requires { parameters, requirements })
        })
    }

    fn requirements(&mut self) -> Parsed<&'a [Requirement<'a>]> {
        let mut requirements = Vec::new();
        while !self.is_at_end() {
            let start = self.position;
            let requirement = self.item_or_error(";", Self::requirement)?.unwrap_or_else(|error| {
                let value = self.expr(start, ExprKind::Error(error));
                Requirement::Expr { value, is_noexcept: false, constraint: None }
            });
            requirements.push(requirement);
            self.expect(";")?;
        }
        Ok(self.slice(&requirements))
    }

    fn requirement(&mut self) -> Parsed<Requirement<'a>> {
        if self.eat("requires") {
            return Ok(Requirement::Nested(self.assignment()?));
        }
        let as_type = |parser: &mut Self| {
            let ty = parser.conversion_type()?;
            if parser.text() == ";" { Ok(ty) } else { parser.fail(ErrorKind::ExpectedToken(";")) }
        };
        if self.text() == "typename"
            && let Ok(ty) = self.attempt(as_type)
        {
            return Ok(Requirement::Type(ty));
        }
        if self.text() != "{" {
            return Ok(Requirement::Expr { value: self.expression()?, is_noexcept: false, constraint: None });
        }
        let value = self.within("{", Self::expression)?;
        let is_noexcept = self.eat("noexcept");
        let constraint = if self.eat("->") { Some(self.name(Place::Declaration)?) } else { None };
        Ok(Requirement::Expr { value, is_noexcept, constraint })
    }
}
