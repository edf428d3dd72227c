//! Expressions, other than operators and calls.

use super::Cxx;
use super::names::Meaning;
use super::resolve::PackSize;
use super::rows;
use super::terms::{Element, Held, Native, Term, Written};
use super::types::{Kind, Ty};
use crate::base::limits;
use crate::host::engine::{Cause, Guard, Sort, Value, branch};
use crate::model::launch::TypingKind;
use crate::read::cxx::syntax::{
    BinaryOperator, CastKind, Designator, Expr, ExprKind, Lambda, Name, Statement, StatementKind,
    TemplateArgument, Tokens, Type, TypeOrExpr,
};

impl<'a> Cxx<'a> {
    pub(super) fn evaluate(&mut self, expr: &'a Expr<'a>) -> Term<'a> {
        let tokens = expr.tokens;
        self.machine.spend(1);
        if self.is_too_deep() {
            return Term::default();
        }
        match expr.kind {
            ExprKind::Number(text) => self.number(text, tokens),
            ExprKind::Character(text) => self.character(text, tokens),
            ExprKind::String => {
                let text = Value::Text(self.literal_text(tokens));
                self.term(Ty::TEXT, text, tokens)
            }
            ExprKind::Bool(truth) => self.constant_term(Ty::BOOL, Value::Bool(truth), tokens),
            ExprKind::Null => self.constant_term(Ty::NULL, Value::Null, tokens),
            ExprKind::This => self.this(tokens),
            ExprKind::Name(name) => {
                let meaning = self.meaning(name);
                self.named(meaning, name)
            }
            ExprKind::Paren(inner) => self.evaluate(inner),
            ExprKind::Unary { operator, operand } => self.unary(operator, operand, tokens),
            ExprKind::Binary { .. } => self.binary_chain(expr),
            ExprKind::Assign { operator, target, value } => self.assignment(operator, target, value, tokens),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, tokens)
            }
            ExprKind::Call { callee, arguments } => self.call(callee, arguments, tokens),
            ExprKind::Index { base, index } => {
                let operands = [self.evaluate(base), self.evaluate(index)];
                self.subscript(&operands[0], &operands[1], tokens)
            }
            ExprKind::Member { base, is_arrow, member } => {
                let object = self.object_before(base, is_arrow);
                self.member_of(&object, member.last(), tokens)
            }
            ExprKind::Cast { kind, ty, operand } => self.cast(kind, ty, operand, tokens),
            ExprKind::Construct { ty, arguments, is_braced } => {
                self.construction(ty, arguments, is_braced, tokens)
            }
            ExprKind::Braced(elements) => self.braces(elements, tokens),
            ExprKind::Sizeof(operand) => self.sizeof(operand, tokens),
            ExprKind::Lambda(lambda) => self.lambda(lambda, tokens),
            ExprKind::New { ty, initializer } => self.allocate_written(ty, initializer, tokens),
            _ => self.rare(expr),
        }
    }

    /// Apart from the others, to keep their frames small.
    fn rare(&mut self, expr: &'a Expr<'a>) -> Term<'a> {
        let tokens = expr.tokens;
        match expr.kind {
            ExprKind::SizeofPack(_) => {
                let size = match self.pack_size(tokens) {
                    PackSize::Known(size) => Value::Integer(size as i128),
                    PackSize::Open(why) => why,
                };
                return self.term(Ty::SIZE, size, tokens);
            }
            ExprKind::Alignof(operand) => {
                let ty = self.type_of_either(operand);
                if let Some(extent) = self.shape_of(ty).extent {
                    return self.term(Ty::SIZE, Value::Integer(extent.align.bytes().into()), tokens);
                }
            }
            ExprKind::Offsetof { ty, designators: [Designator::Field(field)] } => {
                let ty = self.resolve(ty);
                if let Some(offset) = self.shape_of(ty).member_offset(field) {
                    return self.term(Ty::SIZE, Value::Integer((offset.count() / 8).into()), tokens);
                }
            }
            ExprKind::Trait { name: "va_arg" | "__builtin_va_arg", arguments: [list, ty] } => {
                return self.next_variadic(list, ty, tokens);
            }
            ExprKind::Fold { operator, left, right } => return self.fold(operator, [left, right], tokens),
            ExprKind::AssignmentFold => self.lose_named(tokens),
            ExprKind::Throw(_) => {
                self.machine.abort();
                return self.term(Ty::UNKNOWN, Value::Never, tokens);
            }
            ExprKind::Statements([Statement { kind: StatementKind::Expr(last), .. }]) => {
                return self.evaluate(last);
            }
            ExprKind::Statements(statements) => self.run_block(statements),
            ExprKind::Launch(launch) => _ = self.operands(launch.arguments),
            ExprKind::Error(error) => self.pass_over(error),
            _ => {}
        }
        self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens)
    }

    /// Something that only the callers of a template or of a variadic function know.
    pub(super) fn open_value(&mut self, name: &str) -> Value {
        let name = self.machine.name(name);
        self.machine.unknown(Cause::Parameter(name))
    }

    /// The terms of a list of expressions, with its packs expanded.
    pub(super) fn operands(&mut self, list: &'a [Expr<'a>]) -> Vec<Term<'a>> {
        let mut terms = Vec::with_capacity(list.len());
        for expr in list {
            match expr.kind {
                ExprKind::Expansion(pattern) => terms.append(&mut self.expand(pattern)),
                _ => terms.push(self.evaluate(expr)),
            }
        }
        terms
    }

    fn expand(&mut self, pattern: &'a Expr<'a>) -> Vec<Term<'a>> {
        match self.pack_size(pattern.tokens) {
            PackSize::Known(size) => self.for_pack(size, |walk| walk.evaluate(pattern)),
            PackSize::Open(why) => {
                // Once for all its elements, to see what the function does with them.
                self.for_pack(1, |walk| walk.evaluate(pattern));
                self.lose_named(pattern.tokens);
                vec![Term { ty: Ty::OPEN, held: Held::Several(why), written: self.written(pattern.tokens) }]
            }
        }
    }

    fn fold(
        &mut self,
        operator: BinaryOperator,
        sides: [Option<&'a Expr<'a>>; 2],
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let mut terms = Vec::new();
        for side in sides.into_iter().flatten() {
            let is_pack = |word: &str| matches!(self.frame.env.local(word), Some(Meaning::Pack(_)));
            match side.tokens.0.iter().any(|token| is_pack(token.text())) {
                true => terms.append(&mut self.expand(side)),
                false => terms.push(self.evaluate(side)),
            }
        }
        let result = terms.into_iter().reduce(|left, right| self.binary(operator, &left, &right, tokens));
        result.unwrap_or_else(|| self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens))
    }

    pub(super) fn named(&mut self, meaning: Meaning<'a>, name: &'a Name<'a>) -> Term<'a> {
        let tokens = name.tokens;
        match meaning {
            Meaning::Term(term) if term.written.is_forwarded => term,
            Meaning::Term(term) => {
                let Written { typing, is_constant, is_element, .. } = term.written;
                Term { written: Written { typing, is_constant, is_element, ..self.written(tokens) }, ..term }
            }
            Meaning::Variable(variable, owner) => self.declared_variable(variable, owner, tokens),
            Meaning::Enumerator(id, position) => {
                let (ty, value) = (self.types.intern(Kind::Enum(id)), self.enumerator(id, position));
                self.constant_term(ty, value, tokens)
            }
            Meaning::Functions(functions, through) => {
                let arguments = self.template_arguments(name.last().arguments);
                let arguments = self.arena.alloc_slice_copy(&arguments);
                let value = self.native(Native::Functions { functions, arguments, through });
                self.term(Ty::FUNCTION, value, tokens)
            }
            Meaning::Undeclared(word) => self.undeclared(word, name),
            Meaning::Type(ty) | Meaning::Dependent(ty) => match self.types.kind(ty) {
                Kind::Constant(value) => self.constant_term(Ty::INT, Value::Integer(value.into()), tokens),
                Kind::Open => {
                    // One symbol for each use of the parameter, so that conditions on it agree.
                    let name = self.machine.name(&tokens.spell());
                    let value =
                        self.machine.derive(&tokens.spell(), &[], Some(Cause::Parameter(name)), Sort::Any);
                    self.term(Ty::OPEN, value, tokens)
                }
                _ => self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens),
            },
            _ => self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens),
        }
    }

    fn undeclared(&mut self, word: &'a str, name: &'a Name<'a>) -> Term<'a> {
        let tokens = name.tokens;
        if let Some(value) = rows::constant(word) {
            let ty = if word == "NULL" || word.contains("LAUNCH_PARAM") { Ty::NULL } else { Ty::INT };
            return self.constant_term(ty, Value::Integer(value), tokens);
        }
        if word.ends_with("_v") && name.last().arguments.is_some() {
            let ty = self.library_type(word, name.last());
            return self.named(Meaning::Dependent(ty), name);
        }
        if let Some(model) = self.rows.named(word) {
            let value = self.native(Native::Row(model));
            return self.term(Ty::FUNCTION, value, tokens);
        }
        // It may be a variable of a header that is missing, or a member of a base that is.
        self.move_to(tokens);
        let interned = self.machine.name(word);
        let cell = self.machine.global(interned);
        if self.machine.peek(cell).is_none() && (word.contains("::") || !word.contains(char::is_lowercase)) {
            let value = self.machine.derive(word, &[], Some(Cause::Undeclared(interned)), Sort::Any);
            self.named_constants.extend(value.first_unknown());
            return self.term(Ty::UNKNOWN, value, tokens);
        }
        self.place(Ty::UNKNOWN, super::terms::address(cell), tokens)
    }

    /// Two constants of a missing header are taken to differ, as the values of one enum do.
    pub(super) fn equals(&mut self, left: &Value, right: &Value) -> Guard {
        match (left, right) {
            (Value::Unknown(left), Value::Unknown(right))
                if left != right && [left, right].iter().all(|one| self.named_constants.contains(one)) =>
            {
                Guard::NEVER
            }
            _ => self.machine.equals(left, right),
        }
    }

    pub(super) fn truth(&mut self, term: &Term<'a>) -> Guard {
        if let Held::Value(Value::Choice(alternatives)) = &term.held
            && let [holds, fails] = &alternatives[..]
            && (&holds.value, &fails.value) == (&Value::Bool(true), &Value::Bool(false))
        {
            return self.machine.guards.simplified(holds.guard);
        }
        let value = self.scalar_value(term);
        let value = self.unerased(&value);
        if matches!(value, Value::Unknown(symbol) if self.sizes.contains(&symbol)) {
            return Guard::ALWAYS;
        }
        let holds = self.machine.truth(&value);
        self.machine.guards.simplified(holds)
    }

    fn conditional(
        &mut self,
        condition: &'a Expr<'a>,
        then: Option<&'a Expr<'a>>,
        otherwise: &'a Expr<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let tested = self.evaluate(condition);
        let holds = self.truth(&tested);
        let [mut first, mut second] = [None, None];
        let arm = |walk: &mut Self, expr: Option<&'a Expr<'a>>, ty: &mut Option<Ty>| {
            let term = expr.map_or_else(|| tested.clone(), |expr| walk.evaluate(expr));
            *ty = Some(walk.types.decayed(term.ty));
            walk.load(&term)
        };
        let value = branch(
            self,
            holds,
            |walk| arm(walk, then, &mut first),
            |walk| arm(walk, Some(otherwise), &mut second),
        );
        let first = first.unwrap_or_else(|| then.map_or(tested.ty, |then| self.type_of(then)));
        let second = second.unwrap_or_else(|| self.type_of(otherwise));
        let ty = match self.is_same(first, second) {
            Some(true) => first,
            _ if self.scalar(first).is_some() && self.scalar(second).is_some() => {
                self.common_type(first, second)
            }
            _ if [first, second].contains(&Ty::OPEN) => Ty::OPEN,
            // A number and something unknown may have any type in common.
            None if self.scalar(first).is_some() || self.scalar(second).is_some() => Ty::UNKNOWN,
            _ if [Ty::UNKNOWN, Ty::NULL, Ty::INT, Ty::TEXT].contains(&first) => second,
            _ => first,
        };
        let value = if self.scalar(ty).is_some() { self.plain_number(value) } else { value };
        self.term(ty, value, tokens)
    }

    fn cast(
        &mut self,
        kind: CastKind,
        written: &'a Type<'a>,
        operand: &'a Expr<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let ty = self.resolve(written);
        let term = self.evaluate(operand);
        if self.types.is_reference(ty) && !matches!(term.held, Held::Braces(_)) {
            let ty = self.types.referent(ty);
            let is_same = self.is_same(ty, term.ty) != Some(false);
            return Term { ty, written: if is_same { term.written } else { self.written(tokens) }, ..term };
        }
        let mut value = self.initial_value(ty, &term);
        if kind == CastKind::Dynamic && !matches!(value, Value::Unknown(_)) {
            let spelled = written.tokens.spell();
            let fits = self.derived(&spelled, std::slice::from_ref(&value));
            let fits = self.machine.truth(&fits);
            value = self.machine.either(fits, value, Value::Null);
        }
        self.converted_term(ty, value, &term, written.tokens, tokens)
    }

    pub(super) fn converted_term(
        &mut self,
        ty: Ty,
        value: Value,
        from: &Term<'a>,
        typing: Tokens<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let mut term = self.term(ty, value, tokens);
        term.written.is_constant = from.written.is_constant;
        term.written.typing = Some((typing, TypingKind::Cast));
        term
    }

    fn construction(
        &mut self,
        written: &'a Type<'a>,
        arguments: &'a [Expr<'a>],
        is_braced: bool,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let ty = self.resolve(written);
        if is_braced {
            let braces = self.braces(arguments, tokens);
            let value = self.initial_value(ty, &braces);
            return self.term(ty, value, tokens);
        }
        let operands = self.operands(arguments);
        self.constructed(ty, &operands, written.tokens, tokens)
    }

    pub(super) fn constructed(
        &mut self,
        ty: Ty,
        operands: &[Term<'a>],
        typing: Tokens<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let value = self.construct(ty, operands, tokens);
        match operands {
            [only] => self.converted_term(ty, value, only, typing, tokens),
            _ => self.term(ty, value, tokens),
        }
    }

    fn braces(&mut self, list: &'a [Expr<'a>], tokens: Tokens<'a>) -> Term<'a> {
        if list.len() > limits::cxx::ELEMENTS {
            return self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens);
        }
        let mut elements = Vec::new();
        for expr in list {
            match expr.kind {
                ExprKind::Designated { designators, value } => {
                    elements.push(Element { designators, term: self.evaluate(value) })
                }
                _ => {
                    let terms = self.operands(std::slice::from_ref(expr));
                    elements.extend(terms.into_iter().map(|term| Element { designators: &[], term }));
                }
            }
        }
        Term { ty: Ty::UNKNOWN, held: Held::Braces(elements.into()), written: self.written(tokens) }
    }

    fn sizeof(&mut self, operand: TypeOrExpr<'a>, tokens: Tokens<'a>) -> Term<'a> {
        let ty = self.type_of_either(operand);
        let size = match self.size_of(self.types.referent(ty)) {
            Some(size) => Value::Integer(size.bytes().into()),
            None if self.types.bare(ty) == Ty::OPEN => self.open_value(&tokens.spell()),
            None => {
                let size = self.derived("sizeof", &[Value::Integer(self.types.bare(ty).0.into())]);
                self.sizes.extend(size.first_unknown());
                size
            }
        };
        self.constant_term(Ty::SIZE, size, tokens)
    }

    fn lambda(&mut self, lambda: &'a Lambda<'a>, tokens: Tokens<'a>) -> Term<'a> {
        let outer = self.frame.env.clone();
        for capture in lambda.captures {
            if let (Some(name), Some(initializer)) = (capture.name, capture.initializer) {
                let term = self.initializer_terms(initializer).pop().unwrap_or_default();
                self.frame.env.bind(name.text(), Meaning::Term(term));
            }
        }
        let env = std::mem::replace(&mut self.frame.env, outer);
        let value = self.native(Native::Lambda { lambda, env, this: self.frame.this.clone() });
        if let (Value::Native(tag), true) = (&value, self.machine.is_reachable()) {
            self.frame.idle_lambdas.push(*tag);
        }
        self.term(Ty::FUNCTION, value, tokens)
    }

    /// `va_arg(list, T)`. The list is a variable that holds the arguments which are left.
    fn next_variadic(
        &mut self,
        list: &'a TemplateArgument<'a>,
        ty: &'a TemplateArgument<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let ty = self.template_argument(ty.value);
        let (TypeOrExpr::Expr(list) | TypeOrExpr::Either(_, list)) = list.value else {
            return self.unknown_term(ty, Cause::Expression, tokens);
        };
        let list = self.evaluate(list);
        let left = self.stored(&list);
        let mut written = self.written(tokens);
        let value = crate::host::engine::for_each(self, &left, &mut |walk, left| {
            let terms = match left {
                Value::Native(tag) if let Native::Variadic(terms) = &walk.natives[tag.0 as usize] => {
                    terms.clone()
                }
                _ => return walk.machine.derive_anew(left),
            };
            let Some((first, rest)) = terms.split_first() else {
                return walk.machine.unknown(Cause::Expression);
            };
            let rest = walk.native(Native::Variadic(rest.into()));
            walk.store(&list, &rest);
            written = Written { is_forwarded: true, ..first.written };
            walk.initial_value(ty, first)
        });
        Term { ty, held: Held::Value(value), written }
    }
}
