//! Runs `constexpr` functions and constructors ([expr.const]).
//!
//! A body is interpreted as it is written, so each call resolves its names again. Loops and recursion end at
//! the limits on steps and depth.

use super::overloads::Call;
use super::values::{Category, Operand, Value};
use crate::model::source::{Doubts, UnknownCause};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::{Instance, InstanceId, Role};
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Context, Failure, Memo, Outcome};
use crate::read::cxx::sema::scopes::{Entity, Env, ScopeKind, Wanted};
use crate::read::cxx::sema::types::resolve::has_auto;
use crate::read::cxx::sema::types::{Kind, Length, Ty};
use crate::read::cxx::syntax::{
    Body, Condition, Declaration, DeclarationKind, Definition, Expr, For, If, MemberInitializer, RangeFor,
    Statement, StatementKind, Test, Tokens,
};

/// How a statement ends.
enum Flow<'a> {
    Next,
    Break,
    Continue,
    Return(Option<Operand<'a>>),
}

const RUNNING: Context = Context {
    is_evaluating: true,
    is_probing: false,
    may_throw: None,
    expansion: None,
    independent_scope: None,
};

impl<'a> Sema<'a> {
    /// The value that a call returns, or for a reference the address.
    pub(crate) fn run(
        &mut self,
        instance: InstanceId,
        object: Option<Operand<'a>>,
        arguments: &[Operand<'a>],
    ) -> Outcome<Value<'a>> {
        let function = self[instance].function;
        let this = match (object, self.object_type(function)) {
            (Some(object), Some(class)) => {
                let object = self.materialize(object);
                self.base_address(object.value, object.ty, class)?
            }
            _ => Value::Runtime,
        };
        if self[function].is_virtual {
            return self.unsupported("a virtual call in a constant");
        }
        let closure = self[function].class.and_then(|class| self[class].closure);
        if closure.is_some_and(|lambda| lambda.captures.iter().any(|capture| !capture.is_reference)) {
            return self.unsupported("a lambda that copies its captures, in a constant");
        }
        let arguments = self.pass_arguments(instance, arguments)?;
        // A function of numbers alone always gives the same result, which keeps recursion from doubling.
        let is_pure = closure.is_none() && !self[function].takes_this() && arguments.iter().all(is_number);
        let key =
            is_pure.then(|| (instance, arguments.iter().map(|argument| argument.value).collect::<Vec<_>>()));
        if let Some(&(value, doubts)) = key.as_ref().and_then(|key| self.call_results.get(key)) {
            self.doubt(doubts);
            return Ok(value);
        }
        let (outcome, doubts) = self.isolated(|sema| {
            sema.within(RUNNING, |sema| sema.nested(|sema| sema.run_body(instance, this, &arguments)))
        });
        self.doubt(doubts);
        let value = self.must(outcome, self[function].span)?;
        if let (Some(key), Value::Integer(_) | Value::Float(_)) = (key, value) {
            self.call_results.insert(key, (value, doubts));
        }
        Ok(value)
    }

    /// One operand for each parameter, converted.
    fn pass_arguments(
        &mut self,
        instance: InstanceId,
        arguments: &[Operand<'a>],
    ) -> Outcome<Vec<Operand<'a>>> {
        let list = self[instance].list;
        let mut passed = Vec::with_capacity(list.slots.len());
        for (index, slot) in list.slots.iter().enumerate() {
            let argument = match (arguments.get(index), slot.written.default) {
                (Some(argument), _) => *argument,
                (None, Some(default)) => self.within(RUNNING, |sema| sema.evaluate(default, list.env))?,
                (None, None) => return self.unsupported("a call with too few arguments"),
            };
            passed.push(self.convert(argument, slot.ty)?);
        }
        Ok(passed)
    }

    /// The body to run, and the scope in which the parameters have `arguments`.
    fn enter_call(
        &mut self,
        declared: InstanceId,
        this: Value<'a>,
        arguments: &[Operand<'a>],
    ) -> Outcome<(&'a Body<'a>, Env)> {
        let instance = self.definition_of(declared)?.unwrap_or(declared);
        let Instance { function, env, list, .. } = self[instance];
        let Some(body) = self[function].body() else {
            let name = self[function].name;
            return Err(Failure::Unknown(self.new_unknown(
                name,
                self[function].span,
                UnknownCause::NotConstant(format!("{name}(...)")),
            )));
        };
        self.depend_on(body.tokens)?;
        let env = self.enter(ScopeKind::Function, self.seeing_itself(function, env));
        let mut passed = list.slots.iter().zip(arguments).peekable();
        for written in self[function].written.parameters {
            let mut locals = Vec::new();
            while let Some((slot, argument)) = passed.next_if(|(slot, _)| std::ptr::eq(slot.written, written))
            {
                let address = self.materialize(*argument).value;
                locals.push(self.local(slot.ty, address));
            }
            self.bind_parameter(env, written, &locals);
        }
        if let Some(class) = self.object_type(function) {
            self.bind_this(env, class, this);
        }
        Ok((body, env))
    }

    fn run_body(
        &mut self,
        instance: InstanceId,
        this: Value<'a>,
        arguments: &[Operand<'a>],
    ) -> Outcome<Value<'a>> {
        let function = self[instance].function;
        if let (Some(Definition::Defaulted), "=", [source]) =
            (self[function].definition, self[function].name, arguments)
        {
            let value = self.read(source.value)?;
            return self.write(this, value).map(|()| this);
        }
        let (body, env) = self.enter_call(instance, this, arguments)?;
        let result = self.result_type(instance)?;
        let statements = self.statements(body);
        match self.execute_all(statements, env)? {
            Flow::Return(Some(operand)) if !self.is_void(result) => Ok(self.convert(operand, result)?.value),
            _ => Ok(Value::Runtime),
        }
    }

    /// Makes an object of class `ty`, which may be derived from the constructor's own.
    pub(crate) fn run_constructor(
        &mut self,
        instance: InstanceId,
        ty: Ty,
        arguments: &[Operand<'a>],
    ) -> Outcome<Operand<'a>> {
        self.check_callable(instance)?;
        let function = self[instance].function;
        let Some(class) = self[function].class.filter(|&class| self.as_class(ty) == Some(class)) else {
            return if self.context.is_evaluating {
                self.unsupported("an inherited constructor in a constant")
            } else {
                Ok(Operand::prvalue(ty, Value::Runtime))
            };
        };
        if self.context.is_probing && !self[function].is_public {
            return self.unsupported("whether a private constructor may be called");
        }
        if matches!(self[function].definition, Some(Definition::Defaulted)) {
            return match (self.role_of(function)?, arguments) {
                (Role::CopyConstructor | Role::MoveConstructor, [source]) => {
                    let source = self.convert(*source, self[instance].list.slots[0].ty)?;
                    self.copy_members(class, ty, source)
                }
                _ => self.construct_members(class, ty),
            };
        }
        if !self.context.is_evaluating {
            return Ok(Operand::prvalue(ty, Value::Runtime));
        }
        let arguments = self.pass_arguments(instance, arguments)?;
        let count = self[class].bases.len() + self[class].fields.len();
        let blank = Value::Aggregate(self.arena.alloc_slice_fill_copy(count, Value::Runtime));
        let this = self.materialize(Operand::prvalue(ty, blank)).value;
        let outcome = self.within(RUNNING, |sema| {
            sema.nested(|sema| {
                let (body, env) = sema.enter_call(instance, this, &arguments)?;
                sema.initialize_members(ty, this, body, env)?;
                let statements = sema.statements(body);
                sema.execute_all(statements, env)
            })
        });
        self.must(outcome, self[function].span)?;
        Ok(Operand::prvalue(ty, self.read(this)?))
    }

    /// [class.base.init]
    fn initialize_members(&mut self, ty: Ty, this: Value<'a>, body: &'a Body<'a>, env: Env) -> Outcome<()> {
        let written = self
            .syntax
            .member_initializers(body)
            .map_err(|error| Failure::Unknown(self.syntax_error(error)))?;
        let Some(class) = self.as_class(ty) else { return Ok(()) };
        let parts = self.parts(class)?;
        let mut initializers = vec![None; parts.len()];
        let class_env = self.open_class(class)?;
        for MemberInitializer { name, initializer, is_expansion } in written {
            if *is_expansion {
                return self.unsupported("a pack of bases in a constant");
            }
            // A parameter may have the member's name, so the class is searched first.
            let index = match self
                .resolve_name(name, if name.as_identifier().is_some() { class_env } else { env })?
            {
                Meaning::Type(named) if self.bare(named) == self.bare(ty) => {
                    let value = self.run_initializer(ty, Some(*initializer), env)?.value;
                    return self.write(this, value);
                }
                Meaning::Type(base) => parts
                    .iter()
                    .position(|part| part.field.is_none() && self.bare(part.ty) == self.bare(base)),
                Meaning::Variable(field) => parts.iter().position(|part| part.field == Some(field)),
                _ => None,
            };
            let Some(index) = index else { return self.unsupported("this member initialiser") };
            initializers[index] = Some(*initializer);
        }
        let mut values = Vec::new();
        for (index, (part, initializer)) in parts.into_iter().zip(initializers).enumerate() {
            let stated =
                if initializer.is_some() { None } else { self.default_member_value(part, &values, ty)? };
            let value = match stated {
                Some(value) => value,
                None => self.run_initializer(part.ty, initializer, env)?.value,
            };
            values.push(value);
            self.write(self.part_of(this, &[index as u32]), value)?;
        }
        Ok(())
    }

    fn execute_all(&mut self, statements: &'a [Statement<'a>], env: Env) -> Outcome<Flow<'a>> {
        for statement in statements {
            match self.execute(statement, env)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn execute(&mut self, statement: &'a Statement<'a>, env: Env) -> Outcome<Flow<'a>> {
        self.nested(|sema| match statement.kind {
            StatementKind::Return(value) => {
                Ok(Flow::Return(value.map(|value| sema.evaluate(value, env)).transpose()?))
            }
            StatementKind::Block(statements) => {
                let env = sema.enter_block(env);
                sema.execute_all(statements, env)
            }
            StatementKind::If(branch) => sema.execute_if(branch, env),
            _ => sema.execute_uncommon(statement, env),
        })
    }

    fn execute_uncommon(&mut self, statement: &'a Statement<'a>, env: Env) -> Outcome<Flow<'a>> {
        match statement.kind {
            StatementKind::Declaration(declaration) => {
                self.execute_declaration(declaration, env).map(|_| Flow::Next)
            }
            StatementKind::Expr(expr) if is_assertion(expr) => Ok(Flow::Next),
            StatementKind::Expr(expr) => self.evaluate(expr, env).map(|_| Flow::Next),
            StatementKind::Switch { condition, body } => self.execute_switch(condition, body, env),
            StatementKind::While { condition, body } => {
                self.execute_loop(Some(condition.test), None, body, env)
            }
            StatementKind::DoWhile { body, condition } => match self.execute(body, env)? {
                Flow::Next | Flow::Continue => {
                    self.execute_loop(Some(Test::Expr(condition)), None, body, env)
                }
                Flow::Break => Ok(Flow::Next),
                flow => Ok(flow),
            },
            StatementKind::For(&For { setup, test, step, body }) => {
                let env = self.enter_block(env);
                self.execute(setup, env)?;
                self.execute_loop(test, step, body, env)
            }
            StatementKind::RangeFor(range) => self.execute_range(range, env),
            StatementKind::Break => Ok(Flow::Break),
            StatementKind::Continue => Ok(Flow::Continue),
            StatementKind::Case { .. }
            | StatementKind::Default
            | StatementKind::Label
            | StatementKind::Empty => Ok(Flow::Next),
            StatementKind::Error(error) => Err(Failure::Unknown(self.syntax_error(error))),
            _ => self.unknown(
                Tokens(&statement.tokens.0[..1]),
                UnknownCause::Unsupported("this statement in a constant"),
            ),
        }
    }

    /// Gives the last variable that it declares.
    fn execute_declaration(
        &mut self,
        declaration: &'a Declaration<'a>,
        env: Env,
    ) -> Outcome<Option<Operand<'a>>> {
        if let DeclarationKind::Error(error) = declaration.kind {
            return Err(Failure::Unknown(self.syntax_error(error)));
        }
        let mut last = None;
        for variable in self.declare_local(declaration, env) {
            let ty = self.variable_type(variable)?;
            let address = self.initialize_variable(variable, ty)?;
            self[variable].object = Memo::Done(Ok(address), Doubts::NONE);
            last = Some(Operand::lvalue(self.without_reference(ty), address));
        }
        Ok(last)
    }

    fn test_operand(&mut self, test: Test<'a>, env: Env) -> Outcome<(Operand<'a>, Tokens<'a>)> {
        match test {
            Test::Expr(expr) => Ok((self.evaluate(expr, env)?, expr.tokens)),
            Test::Declaration(declaration) => match self.execute_declaration(declaration, env)? {
                Some(variable) => Ok((variable, declaration.tokens)),
                None => self.not_constant(declaration.tokens),
            },
        }
    }

    fn passes(&mut self, test: Test<'a>, env: Env) -> Outcome<bool> {
        let (operand, tokens) = self.test_operand(test, env)?;
        self.truth(operand)?.map_or_else(|| self.not_constant(tokens), Ok)
    }

    fn enter_condition(&mut self, condition: &'a Condition<'a>, env: Env) -> Outcome<Env> {
        let env = self.enter_block(env);
        if let Some(setup) = condition.setup {
            self.execute(setup, env)?;
        }
        Ok(env)
    }

    fn execute_if(&mut self, branch: &'a If<'a>, env: Env) -> Outcome<Flow<'a>> {
        let env = self.enter_condition(branch.condition, env)?;
        let taken =
            if self.passes(branch.condition.test, env)? { Some(branch.then) } else { branch.otherwise };
        taken.map_or(Ok(Flow::Next), |statement| self.execute(statement, env))
    }

    fn execute_loop(
        &mut self,
        test: Option<Test<'a>>,
        step: Option<&'a Expr<'a>>,
        body: &'a Statement<'a>,
        env: Env,
    ) -> Outcome<Flow<'a>> {
        loop {
            let env = if matches!(test, Some(Test::Declaration(_))) { self.enter_block(env) } else { env };
            if let Some(test) = test
                && !self.passes(test, env)?
            {
                return Ok(Flow::Next);
            }
            match self.execute(body, env)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Ok(Flow::Next),
                flow => return Ok(flow),
            }
            if let Some(step) = step {
                self.evaluate(step, env)?;
            }
        }
    }

    fn execute_switch(
        &mut self,
        condition: &'a Condition<'a>,
        body: &'a Statement<'a>,
        env: Env,
    ) -> Outcome<Flow<'a>> {
        let env = self.enter_condition(condition, env)?;
        let (operand, tokens) = self.test_operand(condition.test, env)?;
        let selector = self.integer_value(operand, tokens)?;
        let StatementKind::Block(statements) = body.kind else {
            return self.unsupported("a `switch` without braces");
        };
        let is_label = |tokens: &[crate::read::cxx::token::Token<'a>]| {
            tokens.iter().filter(|token| token.is("case")).count()
        };
        let labels = statements
            .iter()
            .filter(|statement| matches!(statement.kind, StatementKind::Case { .. }))
            .count();
        let has_inner_switch = body.tokens.0.iter().any(|token| token.is("switch"));
        if labels != is_label(body.tokens.0) && !has_inner_switch {
            return self.unsupported("a `case` within another statement");
        }
        let mut start = None;
        for (index, statement) in statements.iter().enumerate() {
            match statement.kind {
                StatementKind::Default => start = Some(index),
                StatementKind::Case { value, last } => {
                    let lowest = self.integer_constant(value, env)?;
                    let highest = self.integer_constant(last.unwrap_or(value), env)?;
                    if (lowest..=highest).contains(&selector) {
                        start = Some(index);
                        break;
                    }
                }
                _ => {}
            }
        }
        Ok(match self.execute_all(&statements[start.unwrap_or(statements.len())..], env)? {
            Flow::Break => Flow::Next,
            flow => flow,
        })
    }

    fn execute_range(&mut self, range: &'a RangeFor<'a>, env: Env) -> Outcome<Flow<'a>> {
        let env = self.enter_block(env);
        if let Some(setup) = range.setup {
            self.execute(setup, env)?;
        }
        let operand = self.evaluate(range.range, env)?;
        for element in self.range_elements(operand, env)? {
            let env = self.enter_block(env);
            let [variable] = self.declare_local(range.variable, env)[..] else {
                return self.unsupported("a loop over this range");
            };
            let written = self[variable].written_type();
            let ty = if has_auto(written) {
                self.deduce_auto_from(written, element, env)?
            } else {
                self.resolve_type(written, env)?
            };
            let initial = self.convert(element, ty)?;
            let address = self.materialize(initial).value;
            self[variable].ty = Memo::Done(Ok(ty), Doubts::NONE);
            self[variable].object = Memo::Done(Ok(address), Doubts::NONE);
            match self.execute(range.body, env)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => break,
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    /// Of a list, an array, or a class whose `begin` and `end` give pointers.
    fn range_elements(&mut self, range: Operand<'a>, env: Env) -> Outcome<Vec<Operand<'a>>> {
        if let Value::List(elements) = range.value {
            return elements
                .iter()
                .map(|element| {
                    self.load(*element)
                        .map(|value| Operand { category: Category::Lvalue, ..self.materialize(value) })
                })
                .collect();
        }
        let range = Operand { category: Category::Lvalue, ..self.materialize(range) };
        let (first, count) = match self.as_array(range.ty) {
            Some((_, Length::Known(count))) => (self.load(range)?, Value::Integer(count.into())),
            _ => {
                let first = self.range_bound(range, "begin", env)?;
                let end = self.range_bound(range, "end", env)?;
                (
                    first,
                    self.binary(crate::read::cxx::syntax::BinaryOperator::Subtract, end, first, env)?.value,
                )
            }
        };
        let (Value::Integer(count), Kind::Pointer(_)) = (count, self.kind(first.ty)) else {
            return self.unsupported("a loop over this range");
        };
        let mut elements = Vec::new();
        for index in 0..count {
            self.spend(1)?;
            let offset = self.size_operand(index as u64);
            let pointer = self.binary(crate::read::cxx::syntax::BinaryOperator::Add, first, offset, env)?;
            elements.push(self.dereference(pointer)?);
        }
        Ok(elements)
    }

    fn range_bound(&mut self, range: Operand<'a>, name: &'a str, env: Env) -> Outcome<Operand<'a>> {
        let Entity::Functions(functions) = self.find_in_type(range.ty, name, env, Wanted::Any)? else {
            return self.unsupported("a loop over this range");
        };
        let call = Call { object: Some(range), ..Call::new(&[]) };
        let instance = self.resolve_call(functions, &call)?;
        self.invoke(instance, &call)
    }
}

fn is_number(operand: &Operand<'_>) -> bool {
    matches!(operand.value, Value::Integer(_) | Value::Float(_))
}

/// `<cassert>` is not read. In a valid constant, an assertion holds and does nothing.
fn is_assertion(expr: &Expr<'_>) -> bool {
    matches!(expr.kind, crate::read::cxx::syntax::ExprKind::Call { callee, .. } if matches!(callee.tokens.0, [name] if name.is("assert")))
}
