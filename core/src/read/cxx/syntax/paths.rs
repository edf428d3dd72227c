//! Qualified names and template arguments, and so the question of whether a `<` is a bracket.

use super::ast::{
    BinaryOperator, ErrorKind, ExprKind, Name, Qualifiers, Segment, SegmentKind, TemplateArgument, Type,
    TypeKind, TypeOrExpr,
};
use super::names::{Entry, Meaning, ScopeId};
use super::parser::{Mode, Parsed, Parser};
use super::words::{self, Class};

/// Where a name stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// No operator can follow, so `<` is a bracket.
    Declaration,
    /// It is a type, unless all of this turns out to be an expression.
    PossibleType,
    Expression,
    /// After `.` or `->`.
    Member,
}

/// How likely it is that a name is a template.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Odds {
    Never,
    Unlikely,
    Even,
    Likely,
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn starts_name_at(&self, position: usize) -> bool {
        self.is_identifier_at(position) || self.text_at(position) == "::"
    }

    /// Stops before `::*`.
    pub(super) fn name(&mut self, place: Place) -> Parsed<&'a Name<'a>> {
        let start = self.position;
        let is_global = self.eat("::");
        let mut segments = Vec::new();
        loop {
            let may_be_marked = is_global || !segments.is_empty() || place == Place::Member;
            let is_marked_template = may_be_marked && self.eat_keyword("template");
            let kind = self.segment_kind()?;
            let arguments = match kind {
                _ if self.text() != "<" || !self.is_cxx() => None,
                SegmentKind::Identifier(text) if place != Place::Declaration && !is_marked_template => {
                    let odds = self.odds_of_template(is_global, &segments, text, place);
                    self.possible_template_arguments(odds, place)?
                }
                _ => Some(self.template_arguments()?),
            };
            segments.push(Segment { kind, arguments });
            if self.text() != "::" || !self.continues_name(kind) {
                break;
            }
            self.advance();
        }
        Ok(self.alloc(Name { is_global, segments: self.slice(&segments), tokens: self.since(start) }))
    }

    fn continues_name(&self, previous: SegmentKind<'a>) -> bool {
        let is_segment =
            self.is_identifier_at(self.position + 1) || matches!(self.peek(1), "template" | "operator" | "~");
        is_segment && matches!(previous, SegmentKind::Identifier(_) | SegmentKind::Decltype(_))
    }

    fn segment_kind(&mut self) -> Parsed<SegmentKind<'a>> {
        if let Some(token) = self.eat_identifier() {
            return Ok(SegmentKind::Identifier(token.text()));
        }
        if self.eat("~") {
            self.expect_identifier()?;
            return Ok(SegmentKind::Destructor);
        }
        if self.eat("decltype") || self.eat("__decltype") {
            return Ok(SegmentKind::Decltype(self.parenthesized()?));
        }
        if self.eat("operator") {
            return self.operator_name();
        }
        self.fail(ErrorKind::ExpectedName)
    }

    fn operator_name(&mut self) -> Parsed<SegmentKind<'a>> {
        let length = match (self.text(), self.peek(1), self.peek(2)) {
            ("new" | "delete", "[", "]") | (">", ">", "=") => 3,
            ("(", ")", _) | ("[", "]", _) | (">", ">" | "=", _) => 2,
            ("\"\"", suffix, _) if suffix != "(" => 2,
            _ if self.class().is_specifier() || self.starts_name_at(self.position) => {
                return Ok(SegmentKind::Conversion(self.nested(Self::conversion_type)?));
            }
            ("" | "(" | "[" | "{" | ";", ..) => return self.fail(ErrorKind::ExpectedName),
            _ => 1,
        };
        let parts = &self.tokens[self.position..self.position + length];
        self.position += length;
        let spelling: String = parts.iter().map(|token| token.text()).collect();
        Ok(SegmentKind::Operator(self.syntax.arena.alloc_str(&spelling)))
    }

    /// What a name was declared as, where that can be followed from here.
    pub(super) fn resolve(&self, name: &Name<'a>) -> Option<Entry> {
        self.resolve_in(name.is_global, name.qualifier(), name.last().identifier()?)
    }

    /// The namespace or class that a name's qualifier names.
    pub(super) fn scope_of_qualifier(&self, name: &Name<'a>) -> Option<ScopeId> {
        let (last, outer) = name.qualifier().split_last()?;
        self.resolve_in(name.is_global, outer, last.identifier()?)?.members
    }

    fn resolve_in(&self, is_global: bool, qualifier: &[Segment<'a>], last: &'a str) -> Option<Entry> {
        let names = self.syntax.names.borrow();
        let mut path = qualifier.iter().map(Segment::identifier).chain([Some(last)]);
        let first = path.next()??;
        let mut entry =
            if is_global { names.member(ScopeId::GLOBAL, first)? } else { names.find(self.locals, first)? };
        for segment in path {
            entry = names.member(entry.members?, segment?)?;
        }
        Some(entry)
    }

    /// Whether a name is a type, by its declaration or else by its spelling.
    pub(super) fn is_type_name(&self, name: &Name<'a>) -> bool {
        match (self.resolve(name), name.last().identifier()) {
            (Some(entry), _) => entry.meaning.is_type(),
            // Without `typename`, a member of a template's parameter is a value.
            (None, Some(_)) if self.is_dependent(name.qualifier()) => false,
            (None, Some(text)) => self.seems_type(text),
            (None, None) => false,
        }
    }

    pub(super) fn is_value_name(&self, name: &Name<'a>) -> bool {
        self.resolve(name).is_some_and(|entry| entry.meaning.is_value())
    }

    fn seems_type(&self, word: &str) -> bool {
        let uses = self.syntax.names.borrow().uses(word);
        (uses.as_type || words::looks_like_type(word)) && !uses.as_variable && !uses.as_function
    }

    fn is_dependent(&self, qualifier: &[Segment<'a>]) -> bool {
        qualifier.first().and_then(Segment::identifier).is_some_and(|first| self.locals.find(first).is_some())
    }

    fn odds_of_template(
        &self,
        is_global: bool,
        qualifier: &[Segment<'a>],
        word: &'a str,
        place: Place,
    ) -> Odds {
        let is_plain = !is_global && qualifier.is_empty() && place != Place::Member;
        if is_plain && let Some(meaning) = self.locals.find(word) {
            return if meaning.takes_arguments() { Odds::Likely } else { Odds::Never };
        }
        if place != Place::Member
            && let Some(entry) = self.resolve_in(is_global, qualifier, word)
        {
            return match entry.meaning {
                Meaning::Variable => Odds::Unlikely,
                _ => Odds::Likely,
            };
        }
        let uses = self.syntax.names.borrow().uses(word);
        let is_of_class = place == Place::Member || self.is_class_qualifier(is_global, qualifier);
        match (uses.as_template, uses.as_variable) {
            _ if self.is_dependent(qualifier) => Odds::Unlikely,
            (true, false) if place != Place::Member => Odds::Likely,
            (_, true) if is_of_class => Odds::Unlikely,
            (false, true) if is_plain => Odds::Unlikely,
            _ if self.mode.prefers_less => Odds::Unlikely,
            _ => Odds::Even,
        }
    }

    fn is_class_qualifier(&self, is_global: bool, qualifier: &[Segment<'a>]) -> bool {
        let Some((last, outer)) = qualifier.split_last() else {
            return false;
        };
        let entry = last.identifier().and_then(|word| self.resolve_in(is_global, outer, word));
        last.arguments.is_some() || entry.is_some_and(|entry| entry.meaning.is_type())
    }

    fn possible_template_arguments(
        &mut self,
        odds: Odds,
        place: Place,
    ) -> Parsed<Option<&'a [TemplateArgument<'a>]>> {
        if odds == Odds::Never {
            return Ok(None);
        }
        let start = self.position;
        match self.attempt(Self::template_arguments) {
            Ok(arguments) if self.are_plausible(arguments, odds, place) => return Ok(Some(arguments)),
            Err(failure) if failure.is_limit() => return Err(failure),
            _ => self.position = start,
        }
        Ok(None)
    }

    /// Whether `<arguments>`, which was just read, is more likely that than two comparisons.
    fn are_plausible(&self, arguments: &[TemplateArgument<'a>], odds: Odds, place: Place) -> bool {
        let is_type = |argument: &TemplateArgument<'a>| match argument.value {
            TypeOrExpr::Type(_) => true,
            TypeOrExpr::Either(Type { kind: TypeKind::Named(name), .. }, _) => {
                self.resolve(name).is_some_and(|entry| entry.meaning.is_type())
            }
            _ => false,
        };
        if odds == Odds::Likely || arguments.first().is_none_or(is_type) {
            return true;
        }
        let has_logic = arguments.iter().any(|argument| match argument.value {
            TypeOrExpr::Expr(value) => matches!(
                value.kind,
                ExprKind::Binary { operator: BinaryOperator::And | BinaryOperator::Or, .. }
                    | ExprKind::Conditional { .. }
            ),
            _ => false,
        });
        // Nobody writes `a < b > c`.
        let is_single = arguments.len() == 1 && !has_logic;
        match self.text() {
            _ if odds == Odds::Unlikely && self.mode.is_in_angles => false,
            "(" if odds == Odds::Unlikely => is_single,
            "(" => !has_logic,
            "::" | "{" | "<<" => true,
            _ if odds == Odds::Unlikely => place == Place::PossibleType && is_single,
            _ if place == Place::PossibleType => true,
            "+" | "-" | "*" | "&" => is_single,
            // `a < b >> c` and `a < b || c >= d`.
            ">" => self.mode.is_in_angles,
            "=" => false,
            "&&" | "[" => true,
            _ => !self.starts_operand_at(self.position),
        }
    }

    pub(super) fn template_arguments(&mut self) -> Parsed<&'a [TemplateArgument<'a>]> {
        let start = self.position;
        let mode = Mode { is_in_angles: true, is_template: false, ..self.mode };
        let failure = match self.in_mode(mode, Self::angle_list) {
            Err(failure) if !self.mode.is_tentative && !failure.is_limit() => failure,
            result => return result,
        };
        self.position = start;
        self.in_mode(Mode { prefers_less: true, ..mode }, Self::angle_list).map_err(|_| failure)
    }

    fn angle_list(&mut self) -> Parsed<&'a [TemplateArgument<'a>]> {
        self.expect("<")?;
        let mut arguments = Vec::new();
        while !self.eat(">") {
            if !arguments.is_empty() && !self.eat(",") {
                return self.fail(ErrorKind::ExpectedToken(">"));
            }
            arguments.push(self.template_argument()?);
        }
        Ok(self.slice(&arguments))
    }

    pub(super) fn template_argument(&mut self) -> Parsed<TemplateArgument<'a>> {
        let value = self.type_or_expr()?;
        Ok(TemplateArgument { value, is_expansion: self.eat("...") })
    }

    /// Reads up to a `,`, a `...`, a closing `>` or the end of the brackets.
    pub(super) fn type_or_expr(&mut self) -> Parsed<TypeOrExpr<'a>> {
        let key = (self.position, self.mode.prefers_less);
        let read = match self.remembered.get(&key) {
            // What was read after a `,` in supposed template arguments says nothing of other lists.
            Some(&read) if self.mode.is_in_angles => read,
            _ => self.nested(Self::both_readings),
        };
        if self.mode.is_in_angles {
            self.remembered.insert(key, read);
        }
        let (value, end) = read?;
        self.position = end;
        Ok(value)
    }

    fn both_readings(&mut self) -> Parsed<(TypeOrExpr<'a>, usize)> {
        let start = self.position;
        let as_type = self.attempt(|parser| {
            let ty = parser.type_id_at(Place::PossibleType)?;
            parser.expect_argument_end().map(|()| ty)
        });
        let type_end = self.position;
        if let Ok(ty) = as_type
            && self.is_only_type(start, ty)
        {
            return Ok((TypeOrExpr::Type(ty), type_end));
        }
        self.position = start;
        let as_expr = self.attempt(|parser| {
            let value = parser.initializer_clause()?;
            parser.expect_argument_end().map(|()| value)
        });
        match (as_type, as_expr) {
            (Ok(ty), Ok(value)) if type_end == self.position && !self.is_local_variable_at(start) => {
                Ok((TypeOrExpr::Either(ty, value), type_end))
            }
            (Ok(ty), Ok(_)) if type_end > self.position => Ok((TypeOrExpr::Type(ty), type_end)),
            (_, Ok(value)) => Ok((TypeOrExpr::Expr(value), self.position)),
            (Ok(ty), Err(failure)) if !failure.is_limit() => Ok((TypeOrExpr::Type(ty), type_end)),
            (Ok(_), Err(failure)) => Err(failure),
            (Err(of_type), Err(of_expr)) => Err(of_expr.or_further(of_type)),
        }
    }

    fn expect_argument_end(&self) -> Parsed<()> {
        match self.text() {
            "" | "," | "..." => Ok(()),
            ">" if self.mode.is_in_angles => Ok(()),
            _ => self.fail(ErrorKind::ExpectedToken(if self.mode.is_in_angles { ">" } else { ")" })),
        }
    }

    fn is_local_variable_at(&self, position: usize) -> bool {
        self.text_at(position + 1) != "::"
            && self.locals.find(self.text_at(position)) == Some(Meaning::Variable)
    }

    /// Whether the type that was read from `start` needs no second reading as an expression.
    fn is_only_type(&self, start: usize, ty: &Type<'a>) -> bool {
        match ty.kind {
            _ if ty.qualifiers != Qualifiers::default() => true,
            TypeKind::Named(name) => match name.as_identifier() {
                Some(word) => self.locals.find(word).is_some_and(Meaning::is_type),
                None => self.text_at(start) == "typename",
            },
            // `bool(traits<T>::Flags & Bit)` is a cast, unless `Flags` is a type.
            TypeKind::Function(function)
                if let [parameter] = function.parameters
                    && self.starts_name_at(start + 2)
                    && !parameter.is_pack
                    && self.text_at(start) != "void"
                    && self
                        .locals
                        .find(self.text_at(start + 2))
                        .is_none_or(|_| self.text_at(start + 3) == "::") =>
            {
                false
            }
            TypeKind::Function(_) | TypeKind::Array { .. } => {
                self.class_at(start) != Class::Identifier && !matches!(self.text_at(start), "::" | "decltype")
            }
            _ => true,
        }
    }
}
