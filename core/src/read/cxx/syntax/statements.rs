//! Statements, and the choice between a declaration and an expression.

use super::ast::{
    Condition, Declaration, ErrorKind, Expr, ExprKind, For, If, RangeFor, Statement, StatementKind, Test,
};
use super::parser::{Context, Failure, Mode, Parsed, Parser};
use super::paths::Place;
use super::words::{Class, looks_like_macro};

impl<'a> Parser<'_, 'a> {
    /// All up to the end of the braces.
    pub(super) fn statements(&mut self) -> &'a [Statement<'a>] {
        let mut statements = Vec::new();
        while !self.is_at_end() {
            self.forget_readings();
            statements.push(self.statement());
        }
        self.slice(&statements)
    }

    pub(super) fn block(&mut self) -> Parsed<&'a [Statement<'a>]> {
        self.scoped(|parser| {
            parser.context = Context::Block;
            parser.within("{", |parser| Ok(parser.statements()))
        })
    }

    fn statement(&mut self) -> Statement<'a> {
        let start = self.position;
        let read = self.in_mode(Mode::default(), |parser| parser.nested(Self::statement_kind));
        let kind = read.unwrap_or_else(|failure| StatementKind::Error(self.recover(start, failure)));
        Statement { kind, tokens: self.since(start) }
    }

    /// The body of a branch or a loop. Labels, and macros such as `UNROLL`, make a block with what follows.
    fn substatement(&mut self) -> &'a Statement<'a> {
        let start = self.position;
        self.scoped(|parser| {
            let mut statements = vec![parser.statement()];
            while !parser.is_at_end() && statements.last().is_some_and(is_prefix) && parser.text() != "else" {
                statements.push(parser.statement());
            }
            match statements[..] {
                [only] => parser.alloc(only),
                _ => {
                    let kind = StatementKind::Block(parser.slice(&statements));
                    parser.alloc(Statement { kind, tokens: parser.since(start) })
                }
            }
        })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind<'a>> {
        let keyword = self.after_attributes(self.position);
        let word = self.text_at(keyword);
        if self.is_identifier_at(keyword) {
            return self.identifier_statement();
        }
        let starts_declaration = matches!(word, "using" | "namespace" | "static_assert" | "_Static_assert");
        if starts_declaration || !(self.class_at(keyword) == Class::Reserved || matches!(word, "{" | ";")) {
            return self.simple_statement();
        }
        self.position = keyword;
        match word {
            "{" => return self.block().map(StatementKind::Block),
            "if" => return self.scoped(Self::if_chain),
            "asm" | "__asm" | "__asm__" => return self.asm().map(|()| StatementKind::Asm),
            _ => self.advance(),
        }
        match word {
            ";" => Ok(StatementKind::Empty),
            "for" => self.scoped(Self::for_loop),
            "while" => self.scoped(|parser| {
                Ok(StatementKind::While { condition: parser.condition()?, body: parser.substatement() })
            }),
            "switch" => self.scoped(|parser| {
                Ok(StatementKind::Switch { condition: parser.condition()?, body: parser.substatement() })
            }),
            "do" => {
                let body = self.substatement();
                self.expect("while")?;
                let condition = self.parenthesized()?;
                self.terminated(StatementKind::DoWhile { body, condition })
            }
            "case" => {
                let value = self.conditional()?;
                let last = if self.eat("...") { Some(self.conditional()?) } else { None };
                self.expect(":").map(|()| StatementKind::Case { value, last })
            }
            "default" => self.expect(":").map(|()| StatementKind::Default),
            "break" => self.terminated(StatementKind::Break),
            "continue" => self.terminated(StatementKind::Continue),
            "goto" => self.expression().and_then(|_| self.terminated(StatementKind::Goto)),
            "return" | "co_return" => {
                let value = match self.text() {
                    ";" => None,
                    "{" => Some(self.braced()?),
                    _ => Some(self.expression()?),
                };
                self.terminated(StatementKind::Return(value))
            }
            "try" => self.try_block(),
            _ => Err(Failure { kind: ErrorKind::ExpectedExpression, position: keyword }),
        }
    }

    fn terminated(&mut self, kind: StatementKind<'a>) -> Parsed<StatementKind<'a>> {
        self.expect(";").map(|()| kind)
    }

    pub(super) fn asm(&mut self) -> Parsed<()> {
        self.advance();
        while matches!(self.class(), Class::Qualifier | Class::Specifier) || self.text() == "goto" {
            self.advance();
        }
        if self.text() == "{" {
            return self.skip_brackets("{");
        }
        self.skip_brackets("(")?;
        self.expect(";")
    }

    fn try_block(&mut self) -> Parsed<StatementKind<'a>> {
        let body = self.substatement();
        let mut handlers = Vec::new();
        while self.eat("catch") {
            handlers.push(self.scoped(Self::handler)?);
        }
        Ok(StatementKind::Try { body, handlers: self.slice(&handlers) })
    }

    /// A block that declares the exception, if that has a name, and then holds the handler's own.
    fn handler(&mut self) -> Parsed<Statement<'a>> {
        let start = self.position;
        let Ok(kind) = self.attempt(|parser| parser.within("(", Self::unterminated_declaration)) else {
            self.position = start;
            self.parameters()?;
            return Ok(*self.substatement());
        };
        let tokens = self.since(start);
        let exception =
            Statement { kind: StatementKind::Declaration(self.alloc(Declaration { kind, tokens })), tokens };
        let body = *self.substatement();
        Ok(Statement {
            kind: StatementKind::Block(self.slice(&[exception, body])),
            tokens: self.since(start),
        })
    }

    /// A label, a macro that needs no `;`, or else a declaration or an expression.
    fn identifier_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let start = self.position;
        let word = self.text();
        if self.class() != Class::Identifier {
            return self.simple_statement();
        }
        if self.peek(1) == ":" {
            self.position += 2;
            return Ok(StatementKind::Label);
        }
        let end = self.after_macro(start);
        let has_arguments = end > start + 1;
        let is_macro = match self.text_at(end) {
            "{" => has_arguments || !matches!(self.text_at(self.after(end)), ";" | "." | "(" | ","),
            "" => looks_like_macro(word),
            _ if self.class_at(end) == Class::Reserved => true,
            _ => has_arguments && looks_like_macro(word) && self.starts_statement_after_macro(end),
        };
        if !is_macro || self.find(word).is_some() {
            return self.simple_statement();
        }
        if self.text_at(end) == "{" {
            let call = self.up_to(end, "{", Self::expression)?;
            return Ok(StatementKind::MacroBlock { call, body: self.substatement() });
        }
        if has_arguments {
            // Its arguments are still worth reading: `CHECK(launch(kernel))`.
            return self.up_to(end, ";", Self::expression).map(StatementKind::Expr);
        }
        self.position = end;
        Ok(StatementKind::Error(
            self.error(start, Failure { kind: ErrorKind::UnknownMacro, position: start }),
        ))
    }

    /// In `ALIGNED(16) float a[4];` and `VECTOR(float) a;` the macro is part of a declaration.
    fn starts_statement_after_macro(&self, position: usize) -> bool {
        self.is_identifier_at(position)
            && matches!(self.text_at(position + 1), "(" | "." | "->" | "<<" | "+=")
    }

    fn simple_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let start = self.position;
        let mut as_declaration = None;
        if self.starts_declaration(false) {
            match self.declaration() {
                Ok(declaration) => return Ok(StatementKind::Declaration(self.alloc(declaration))),
                Err(failure) if failure.is_limit() => return Err(failure),
                Err(failure) => as_declaration = Some(failure),
            }
            self.position = start;
        }
        self.position = self.after_attributes(start).min(self.end);
        let read = self.expression().and_then(|value| self.terminated(StatementKind::Expr(value)));
        read.map_err(|failure| as_declaration.map_or(failure, |first| first.or_further(failure)))
    }

    /// In a condition `a && b` and `a * b` are values, so there it takes an initialiser to tell.
    fn starts_declaration(&mut self, needs_initializer: bool) -> bool {
        let mut first = self.after_attributes(self.position);
        if self.text_at(first) == "__extension__" {
            first += 1;
        }
        match self.class_at(first) {
            Class::Arithmetic if matches!(self.text_at(first + 1), "(" | "{") => {
                return !needs_initializer && self.is_parenthesized_declarator(first + 1);
            }
            Class::Reserved => return true,
            class if class.is_specifier() => return true,
            _ if !self.starts_name_at(first) => return false,
            _ => {}
        }
        let read = |parser: &mut Self| Ok((parser.name(Place::PossibleType)?, parser.position));
        let Some((name, mut next)) = self.look_at(first, read) else {
            return false;
        };
        if self.is_identifier_at(next) || self.class_at(next).is_specifier() {
            return true;
        }
        if self.is_value_name(name) {
            return false;
        }
        if self.text_at(next) == "(" {
            let after = self.after(next);
            let follows_macro = self.is_identifier_at(after) || self.class_at(after).is_specifier();
            return follows_macro || (self.is_type_name(name) && self.is_parenthesized_declarator(next));
        }
        let name_end = next;
        while matches!(self.text_at(next), "*" | "&" | "&&") || self.class_at(next) == Class::Qualifier {
            next += 1;
        }
        if next == name_end {
            return false;
        }
        match self.text_at(next + 1) {
            _ if self.text_at(next) == "(" => self.is_type_name(name),
            _ if !self.is_identifier_at(next) => false,
            "=" => true,
            _ if needs_initializer => false,
            "(" => self.is_type_name(name) || self.text_at(name_end) != "&&",
            following => matches!(following, ";" | "," | "[" | "{" | ":") || self.is_identifier_at(next + 1),
        }
    }

    /// `(*f)(int)`, `(&a)[3]`, `(*p) = ..`.
    fn is_parenthesized_declarator(&self, opener: usize) -> bool {
        self.text_at(opener) == "("
            && (matches!(self.text_at(opener + 1), "*" | "&") || self.text_at(opener + 2) == "::")
            && matches!(self.text_at(self.after(opener)), "(" | "[" | "=")
    }

    /// Read in a loop, because generated chains are long.
    fn if_chain(&mut self) -> Parsed<StatementKind<'a>> {
        let mut arms = Vec::new();
        let mut otherwise = None;
        loop {
            let start = self.position;
            self.advance();
            let is_constexpr = self.eat("constexpr");
            let condition = self.if_condition()?;
            arms.push((start, If { is_constexpr, condition, then: self.substatement(), otherwise: None }));
            if !self.eat("else") {
                break;
            }
            if self.text() != "if" {
                otherwise = Some(self.substatement());
                break;
            }
        }
        for (start, arm) in arms.into_iter().rev() {
            let kind = StatementKind::If(self.alloc(If { otherwise, ..arm }));
            otherwise = Some(self.alloc(Statement { kind, tokens: self.since(start) }));
        }
        Ok(otherwise.map_or(StatementKind::Empty, |first| first.kind))
    }

    /// `if consteval` and `if MACRO(x)` have no parentheses of their own.
    fn if_condition(&mut self) -> Parsed<&'a Condition<'a>> {
        let start = self.position;
        if self.text() == "(" {
            return self.condition();
        }
        let failure = Failure { kind: ErrorKind::ExpectedToken("("), position: start };
        self.eat("!");
        if self.class() != Class::Identifier && self.text() != "consteval" {
            return Err(failure);
        }
        self.position = self.after_macro(self.position);
        let test = Test::Expr(self.expr(start, ExprKind::Error(self.error(start, failure))));
        Ok(self.alloc(Condition { setup: None, test }))
    }

    /// Where `text` first stands outside any brackets.
    fn find_outermost(&self, text: &str) -> Option<usize> {
        let positions = std::iter::successors(Some(self.position), |&position| Some(self.after(position)));
        positions.take_while(|&position| position < self.end).find(|&position| self.text_at(position) == text)
    }

    fn setup(&mut self) -> Option<&'a Statement<'a>> {
        self.find_outermost(";")?;
        let statement = self.statement();
        Some(self.alloc(statement))
    }

    fn condition(&mut self) -> Parsed<&'a Condition<'a>> {
        self.within("(", |parser| {
            let setup = parser.setup();
            let test = parser.test(")")?;
            Ok(parser.alloc(Condition { setup, test }))
        })
    }

    fn test(&mut self, closer: &'static str) -> Parsed<Test<'a>> {
        if self.starts_declaration(true)
            && let Ok(declaration) = self.attempt(Self::variable)
        {
            return Ok(Test::Declaration(declaration));
        }
        self.expr_or_error(closer, Self::expression).map(Test::Expr)
    }

    /// A declaration with no `;` of its own.
    fn variable(&mut self) -> Parsed<&'a Declaration<'a>> {
        let start = self.position;
        let kind = self.unterminated_declaration()?;
        if !matches!(self.text(), "" | ";" | ":") {
            return self.fail(ErrorKind::ExpectedToken(")"));
        }
        Ok(self.alloc(Declaration { kind, tokens: self.since(start) }))
    }

    fn for_loop(&mut self) -> Parsed<StatementKind<'a>> {
        let header = self.within("(", Self::for_header)?;
        let body = self.substatement();
        Ok(match header {
            ForHeader::Counted { setup, test, step } => {
                StatementKind::For(self.alloc(For { setup, test, step, body }))
            }
            ForHeader::Range { setup, variable, range } => {
                StatementKind::RangeFor(self.alloc(RangeFor { setup, variable, range, body }))
            }
        })
    }

    fn for_header(&mut self) -> Parsed<ForHeader<'a>> {
        let setup = self.setup();
        if let Some(setup) = setup
            && self.find_outermost(";").is_some()
        {
            let test = if self.text() == ";" { None } else { Some(self.test(";")?) };
            self.expect(";")?;
            let step = if self.is_at_end() { None } else { Some(self.expr_or_error(")", Self::expression)?) };
            return Ok(ForHeader::Counted { setup, test, step });
        }
        let variable = self.variable()?;
        self.expect(":")?;
        Ok(ForHeader::Range { setup, variable, range: self.expr_or_error(")", Self::initializer_clause)? })
    }
}

enum ForHeader<'a> {
    Counted { setup: &'a Statement<'a>, test: Option<Test<'a>>, step: Option<&'a Expr<'a>> },
    Range { setup: Option<&'a Statement<'a>>, variable: &'a Declaration<'a>, range: &'a Expr<'a> },
}

/// Whether it belongs with the statement after it.
fn is_prefix(statement: &Statement<'_>) -> bool {
    match statement.kind {
        StatementKind::Case { .. } | StatementKind::Default | StatementKind::Label => true,
        StatementKind::Error(error) => error.kind == ErrorKind::UnknownMacro,
        _ => false,
    }
}
