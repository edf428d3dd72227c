//! Operators, by precedence climbing, and lists of expressions.

use super::ast::{
    BinaryOperator, CastKind, Designator, ErrorKind, Expr, ExprKind, Launch, Qualifiers, Type, TypeKind,
    TypeOrExpr, UnaryOperator,
};
use super::parser::{Parsed, Parser};
use super::paths::Place;
use super::words::Class;
use crate::base::limits;

/// An operator between two operands, as it is next.
#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOperator),
    Assign(Option<BinaryOperator>),
}

fn precedence(operator: BinaryOperator) -> u8 {
    use BinaryOperator::*;
    match operator {
        Comma => 0,
        Or => 1,
        And => 2,
        BitOr => 3,
        BitXor => 4,
        BitAnd => 5,
        Equal | NotEqual => 6,
        Less | LessEqual | Greater | GreaterEqual => 7,
        Compare => 8,
        ShiftLeft | ShiftRight => 9,
        Add | Subtract => 10,
        Multiply | Divide | Remainder => 11,
        MemberPointer | ArrowMemberPointer => 12,
    }
}

impl<'a> Parser<'_, 'a> {
    /// With commas.
    pub(super) fn expression(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let mut left = self.assignment()?;
        while self.text() == "," && self.peek(1) != "..." {
            self.advance();
            let right = self.assignment()?;
            left = self.expr(start, ExprKind::Binary { operator: BinaryOperator::Comma, left, right });
        }
        Ok(left)
    }

    pub(super) fn parenthesized(&mut self) -> Parsed<&'a Expr<'a>> {
        self.within("(", |parser| parser.expr_or_error(")", Self::expression))
    }

    pub(super) fn initializer_clause(&mut self) -> Parsed<&'a Expr<'a>> {
        if self.text() == "{" { self.braced() } else { self.assignment() }
    }

    pub(super) fn assignment(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let target = self.conditional()?;
        let Some((Infix::Assign(operator), length)) = self.infix() else {
            return Ok(target);
        };
        self.position += length;
        let value = self.nested(Self::initializer_clause)?;
        Ok(self.expr(start, ExprKind::Assign { operator, target, value }))
    }

    /// In `int a : N {1}` the braces are the member's value.
    pub(super) fn bit_width(&mut self) -> Parsed<&'a Expr<'a>> {
        if self.peek(1) == "{" {
            self.up_to(self.position + 1, "{", Self::conditional)
        } else {
            self.conditional()
        }
    }

    pub(super) fn conditional(&mut self) -> Parsed<&'a Expr<'a>> {
        // `a ? b : c ? d : e` can be long, so the chain is gathered and then built from its end.
        let mut arms = Vec::new();
        let mut start = self.position;
        let mut last = self.binary(1)?;
        while self.eat("?") {
            let then = if self.text() == ":" { None } else { Some(self.nested(Self::expression)?) };
            self.expect(":")?;
            arms.push((start, last, then));
            start = self.position;
            last = self.binary(1)?;
        }
        for (start, condition, then) in arms.into_iter().rev() {
            last = self.expr(start, ExprKind::Conditional { condition, then, otherwise: last });
        }
        Ok(last)
    }

    fn binary(&mut self, lowest: u8) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let mut left = self.unary()?;
        while let Some((Infix::Binary(operator), length)) = self.infix() {
            if precedence(operator) < lowest || self.peek(length) == "..." {
                break;
            }
            self.position += length;
            let right = self.nested(|parser| parser.binary(precedence(operator) + 1))?;
            left = self.expr(start, ExprKind::Binary { operator, left, right });
        }
        Ok(left)
    }

    /// The operator that is next, and how many tokens it has.
    fn infix(&self) -> Option<(Infix, usize)> {
        use BinaryOperator::*;
        if self.class() != Class::Punctuation {
            return None;
        }
        let binary = |operator, length| Some((Infix::Binary(operator), length));
        let assign = |operator, length| Some((Infix::Assign(Some(operator)), length));
        match (self.text(), self.peek(1)) {
            (">", "=") if !self.tokens[self.position + 1].follows_space() => binary(GreaterEqual, 2),
            (">", _) if self.mode.is_in_angles => None,
            (">", ">") if self.peek(2) == "=" => assign(ShiftRight, 3),
            (">", ">") => binary(ShiftRight, 2),
            (">", _) => binary(Greater, 1),
            ("<<=", _) => assign(ShiftLeft, 1),
            ("<<", _) => binary(ShiftLeft, 1),
            ("<=>", _) => binary(Compare, 1),
            ("<=", _) => binary(LessEqual, 1),
            ("<", _) => binary(Less, 1),
            (".*", _) => binary(MemberPointer, 1),
            ("->*", _) => binary(ArrowMemberPointer, 1),
            ("*", _) => binary(Multiply, 1),
            ("/", _) => binary(Divide, 1),
            ("%", _) => binary(Remainder, 1),
            ("+", _) => binary(Add, 1),
            ("-", _) => binary(Subtract, 1),
            ("==", _) => binary(Equal, 1),
            ("!=", _) => binary(NotEqual, 1),
            ("&", _) => binary(BitAnd, 1),
            ("^", _) => binary(BitXor, 1),
            ("|", _) => binary(BitOr, 1),
            ("&&", _) => binary(And, 1),
            ("||", _) => binary(Or, 1),
            (",", _) => binary(Comma, 1),
            ("=", _) => Some((Infix::Assign(None), 1)),
            ("*=", _) => assign(Multiply, 1),
            ("/=", _) => assign(Divide, 1),
            ("%=", _) => assign(Remainder, 1),
            ("+=", _) => assign(Add, 1),
            ("-=", _) => assign(Subtract, 1),
            ("&=", _) => assign(BitAnd, 1),
            ("^=", _) => assign(BitXor, 1),
            ("|=", _) => assign(BitOr, 1),
            _ => None,
        }
    }

    /// What is in parentheses: an expression, or a fold.
    pub(super) fn group(&mut self) -> Parsed<ExprKind<'a>> {
        let start = self.position;
        let failure = match self.expression_or_fold() {
            Err(failure) if !failure.is_limit() => failure,
            read => return read,
        };
        let is_assignment_fold = (self.text_at(failure.position) == "..."
            && self.text_at(failure.position - 1).ends_with('='))
            || (self.text_at(start) == "..." && matches!(self.infix(), Some((Infix::Assign(_), _))));
        if !is_assignment_fold {
            return Err(failure);
        }
        self.position = self.end;
        Ok(ExprKind::AssignmentFold)
    }

    fn expression_or_fold(&mut self) -> Parsed<ExprKind<'a>> {
        let left = if self.text() == "..." { None } else { Some(self.expression()?) };
        let mut operator = None;
        if let Some(left) = left {
            if self.is_at_end() {
                return Ok(ExprKind::Paren(left));
            }
            operator = Some(self.fold_operator()?);
        }
        self.expect("...")?;
        if let Some(operator) = operator
            && self.is_at_end()
        {
            return Ok(ExprKind::Fold { operator, left, right: None });
        }
        let operator = self.fold_operator()?;
        Ok(ExprKind::Fold { operator, left, right: Some(self.unary()?) })
    }

    fn fold_operator(&mut self) -> Parsed<BinaryOperator> {
        let Some((Infix::Binary(operator), length)) = self.infix() else {
            return self.fail(ErrorKind::ExpectedToken(")"));
        };
        self.position += length;
        Ok(operator)
    }

    pub(super) fn starts_operand_at(&self, position: usize) -> bool {
        match self.class_at(position) {
            Class::Identifier
            | Class::Literal
            | Class::Operand
            | Class::Arithmetic
            | Class::TypeIntroducer => true,
            _ => matches!(
                self.text_at(position),
                "(" | "[" | "::" | "+" | "-" | "*" | "&" | "&&" | "!" | "~" | "++" | "--" | "__extension__"
            ),
        }
    }

    pub(super) fn unary(&mut self) -> Parsed<&'a Expr<'a>> {
        self.nested(|parser| {
            while parser.eat("__extension__") {}
            let start = parser.position;
            match parser.prefixed()? {
                Some(kind) => Ok(parser.expr(start, kind)),
                None => parser.postfix(),
            }
        })
    }

    /// An expression that starts with an operator or a cast, if one is next.
    fn prefixed(&mut self) -> Parsed<Option<ExprKind<'a>>> {
        if !matches!(self.class(), Class::Punctuation | Class::Operand) {
            return Ok(None);
        }
        let operator = match self.text() {
            "+" => UnaryOperator::Plus,
            "-" => UnaryOperator::Minus,
            "!" => UnaryOperator::Not,
            "~" => UnaryOperator::Complement,
            "*" => UnaryOperator::Dereference,
            "&" => UnaryOperator::AddressOf,
            "++" => UnaryOperator::PreIncrement,
            "--" => UnaryOperator::PreDecrement,
            "&&" | "__real__" | "__imag__" | "__real" | "__imag" | "co_await" | "co_yield" => {
                UnaryOperator::Other
            }
            "(" => return self.cast(),
            "::" if !matches!(self.peek(1), "new" | "delete") => return Ok(None),
            "::" | "new" | "delete" => return self.allocation().map(Some),
            "sizeof" | "alignof" | "_Alignof" | "__alignof" | "__alignof__" => {
                return self.size_query().map(Some);
            }
            "throw" => {
                self.advance();
                let value =
                    if self.starts_operand_at(self.position) { Some(self.assignment()?) } else { None };
                return Ok(Some(ExprKind::Throw(value)));
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(ExprKind::Unary { operator, operand: self.unary()? }))
    }

    fn size_query(&mut self) -> Parsed<ExprKind<'a>> {
        let is_size = self.text() == "sizeof";
        self.advance();
        if self.eat("...") {
            return Ok(ExprKind::SizeofPack(self.within("(", Self::expect_identifier)?.text()));
        }
        // `sizeof (a)[0]` is of an element.
        let is_whole =
            self.text() == "(" && !matches!(self.text_at(self.after(self.position)), "[" | "." | "->" | "{");
        let operand = if is_whole {
            self.within("(", Self::type_or_full_expr)?
        } else {
            TypeOrExpr::Expr(self.unary()?)
        };
        Ok(if is_size { ExprKind::Sizeof(operand) } else { ExprKind::Alignof(operand) })
    }

    /// All that is left in the parentheses, where a comma is an operator.
    pub(super) fn type_or_full_expr(&mut self) -> Parsed<TypeOrExpr<'a>> {
        let start = self.position;
        match self.type_or_expr() {
            Ok(operand) if self.is_at_end() => return Ok(operand),
            Err(failure) if self.mode.is_tentative || failure.is_limit() => return Err(failure),
            _ => self.position = start,
        }
        self.expr_or_error(")", Self::expression).map(TypeOrExpr::Expr)
    }

    fn allocation(&mut self) -> Parsed<ExprKind<'a>> {
        self.eat("::");
        if self.eat("delete") {
            if self.text() == "[" {
                self.skip_brackets("[")?;
            }
            return Ok(ExprKind::Delete(self.unary()?));
        }
        self.advance();
        let after_first = self.after(self.position);
        let is_followed_by_type =
            self.class_at(after_first).is_specifier() || self.starts_name_at(after_first);
        if self.text() == "(" && is_followed_by_type {
            self.arguments()?;
        }
        let start = self.position;
        let mut ty =
            if self.text() == "(" { self.within("(", Self::type_id)? } else { self.conversion_type()? };
        let mut lengths = Vec::new();
        while self.text() == "[" && lengths.len() < limits::NESTING {
            lengths.push(self.within("[", Self::array_length)?);
        }
        for length in lengths.into_iter().rev() {
            ty = self.plain_type(start, TypeKind::Array { element: ty, length });
        }
        let initializer = if self.text() == "=" { None } else { self.initializer()? };
        Ok(ExprKind::New { ty, initializer })
    }

    fn cast(&mut self) -> Parsed<Option<ExprKind<'a>>> {
        let start = self.position;
        let next = self.after(start);
        let may_be_type = self.class_at(start + 1).is_specifier() || self.starts_name_at(start + 1);
        if !may_be_type
            || !(self.starts_operand_at(next) || self.text_at(next) == "{")
            || self.is_subscripted(start + 1)
        {
            return Ok(None);
        }
        let ty = match self
            .attempt(|parser| parser.within("(", |parser| parser.type_id_at(Place::PossibleType)))
        {
            Ok(ty) if self.is_cast_to(start + 1, ty) => ty,
            Err(failure) if failure.is_limit() => return Err(failure),
            _ => {
                self.position = start;
                return Ok(None);
            }
        };
        // OpenCL's `(float4)(0)` is a literal too, so `.xy` after it picks lanes of the whole.
        let is_vector = self.syntax.keywords.is_opencl
            && self.text() == "("
            && self.text_at(self.after(self.position)) == "."
            && ty
                .tokens
                .0
                .last()
                .is_some_and(|last| last.text().ends_with(|last: char| last.is_ascii_digit()));
        if self.text() != "{" && !is_vector {
            return Ok(Some(ExprKind::Cast { kind: CastKind::CStyle, ty, operand: self.unary()? }));
        }
        let operand = if is_vector { self.primary()? } else { self.braced()? };
        let literal = self.expr(start, ExprKind::Cast { kind: CastKind::CStyle, ty, operand });
        Ok(Some(self.postfix_operators(start, literal)?.kind))
    }

    /// `(a[i])` is a cast only in a compound literal. Not trying keeps nested subscripts linear.
    fn is_subscripted(&self, position: usize) -> bool {
        self.is_identifier_at(position)
            && self.text_at(position + 1) == "["
            && self.text_at(self.after(position - 1)) != "{"
    }

    /// Whether `(ty)`, which was read from `first` and is followed by a possible operand, is a cast.
    fn is_cast_to(&self, first: usize, ty: &Type<'a>) -> bool {
        let is_operator_next = matches!(self.text(), "(" | "[" | "+" | "-" | "*" | "&" | "&&" | "++" | "--");
        match ty.kind {
            TypeKind::Function(_) => false,
            TypeKind::Array { .. } => self.text() == "{",
            TypeKind::Named(name)
                if ty.qualifiers == Qualifiers::default() && self.text_at(first) != "typename" =>
            {
                let is_increment_of_name =
                    matches!(self.text(), "++" | "--") && self.is_identifier_at(self.position + 1);
                let after_group = self.class_at(self.after(self.position));
                let is_before_cast =
                    self.text() == "(" && matches!(after_group, Class::Identifier | Class::Literal);
                !is_operator_next
                    || is_increment_of_name
                    || is_before_cast
                    || (self.text() != "&&" && self.is_type_name(name))
            }
            _ => true,
        }
    }

    fn postfix(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let primary = self.primary()?;
        self.postfix_operators(start, primary)
    }

    fn postfix_operators(&mut self, start: usize, mut base: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        loop {
            let kind = match self.text() {
                "(" => ExprKind::Call { callee: base, arguments: self.arguments()? },
                "[" if !self.starts_attribute_at(self.position) => {
                    ExprKind::Index { base, index: self.within("[", Self::subscript)? }
                }
                text @ ("." | "->") => {
                    self.advance();
                    ExprKind::Member { base, is_arrow: text == "->", member: self.name(Place::Member)? }
                }
                text @ ("++" | "--") => {
                    self.advance();
                    let operator = if text == "++" {
                        UnaryOperator::PostIncrement
                    } else {
                        UnaryOperator::PostDecrement
                    };
                    ExprKind::Unary { operator, operand: base }
                }
                "<<" if self.peek(1) == "<" => self.launch(base)?,
                _ => return Ok(base),
            };
            base = self.expr(start, kind);
        }
    }

    fn subscript(&mut self) -> Parsed<&'a Expr<'a>> {
        self.expr_or_error("]", if self.text() == "{" { Self::braced } else { Self::expression })
    }

    /// The closer is found first, because the configuration may shift and compare: `<<<n >> 8, 256>>>`.
    fn launch(&mut self, kernel: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        self.position += 2;
        let mut closer = self.position;
        while (0..4).map(|offset| self.text_at(closer + offset)).ne([">", ">", ">", "("]) {
            if matches!(self.text_at(closer), "" | ";") {
                return self.fail(ErrorKind::ExpectedToken(">>>"));
            }
            closer = self.after(closer);
        }
        let configuration = self.up_to(closer, ">>>", Self::items)?;
        self.position += 3;
        let arguments = self.arguments()?;
        Ok(ExprKind::Launch(self.alloc(Launch { kernel, configuration, arguments })))
    }

    pub(super) fn arguments(&mut self) -> Parsed<&'a [Expr<'a>]> {
        self.within("(", Self::items)
    }

    pub(super) fn braced(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let items = self.nested(|parser| parser.within("{", Self::items))?;
        Ok(self.expr(start, ExprKind::Braced(items)))
    }

    fn items(&mut self) -> Parsed<&'a [Expr<'a>]> {
        self.comma_separated(|parser| parser.expr_or_error(",", Self::item).copied())
    }

    fn item(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        let is_designated = match self.text() {
            "." => true,
            "[" => matches!(self.text_at(self.after(start)), "=" | "." | "["),
            _ => false,
        };
        if is_designated {
            let designators = self.designators(Vec::new())?;
            self.eat("=");
            let value = self.initializer_clause()?;
            return Ok(self.expr(start, ExprKind::Designated { designators, value }));
        }
        let value = self.initializer_clause()?;
        Ok(if self.eat("...") { self.expr(start, ExprKind::Expansion(value)) } else { value })
    }

    pub(super) fn designators(
        &mut self,
        mut designators: Vec<Designator<'a>>,
    ) -> Parsed<&'a [Designator<'a>]> {
        loop {
            if self.eat(".") {
                designators.push(Designator::Field(self.expect_identifier()?.text()));
            } else if self.text() == "[" {
                designators.push(self.within("[", |parser| {
                    let first = parser.conditional()?;
                    Ok(if parser.eat("...") {
                        parser.conditional()?;
                        Designator::Range
                    } else {
                        Designator::Index(first)
                    })
                })?);
            } else {
                return Ok(self.slice(&designators));
            }
        }
    }
}
