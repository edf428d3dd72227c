//! Expressions, but for calls.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{
    self as ast, BoolOp, ConversionFlag, Expr, FStringPart, InterpolatedStringElement, Number,
};
use ruff_text_size::{Ranged, TextRange};

use super::Python;
use super::natives::Native;
use super::scopes::Mentions;
use super::sequences::{Arguments, Item, Placed, Rest, Sequence, Way};
use crate::host::engine::{self, Alternative, Cause, Cell, Guard, Kind, ObjectId, Sort, Text, Value};

impl<'a> Python<'a> {
    pub(super) fn evaluate(&mut self, expression: &'a Expr) -> Value {
        if !self.step() {
            return Value::Never;
        }
        match expression {
            Expr::Name(name) => self.look_up(name),
            Expr::Attribute(attribute) => self.evaluate_attribute(attribute),
            Expr::Call(call) => self.evaluate_call(call),
            Expr::BinOp(operation) => self.evaluate_binary(operation),
            Expr::Subscript(subscript) => self.evaluate_subscript(subscript),
            _ => self.evaluate_other(expression),
        }
    }

    /// Apart from [`Self::evaluate`], whose frame is on the stack once for each link of a chain.
    fn evaluate_other(&mut self, expression: &'a Expr) -> Value {
        match expression {
            Expr::NoneLiteral(_) => Value::Null,
            Expr::BooleanLiteral(literal) => Value::Bool(literal.value),
            Expr::NumberLiteral(literal) => match &literal.value {
                Number::Int(value) if let Some(value) = value.as_u64() => Value::Integer(value.into()),
                Number::Int(_) => Value::Unknown(self.machine.symbol(Cause::Expression, Sort::Integer)),
                Number::Float(_) => self.typed(Native::Float),
                Number::Complex { .. } => self.typed(Native::Complex),
            },
            Expr::StringLiteral(literal) => {
                self.literal(literal.range, literal.range, literal.value.to_str())
            }
            Expr::BytesLiteral(literal) => {
                let bytes: Vec<u8> = literal.value.bytes().collect();
                self.literal(literal.range, literal.range, &String::from_utf8_lossy(&bytes))
            }
            Expr::FString(string) => self.evaluate_f_string(string),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                let ways = self.evaluate_items(elts);
                self.new_sequences(
                    if expression.is_set_expr() { &Native::List } else { &Native::Tuple },
                    ways,
                )
            }
            Expr::List(list) => {
                let ways = self.evaluate_items(&list.elts);
                self.new_sequences(&Native::List, ways)
            }
            Expr::Dict(dict) => self.evaluate_dict(dict),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehend(generators, &mut |walk| walk.evaluate_passed_on(elt))
            }
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                let pairs = self.comprehend(generators, &mut |walk| {
                    let pair = [walk.evaluate(key), walk.evaluate(value)];
                    walk.tuple(pair).into()
                });
                self.dict_of(Some(&pairs), &Arguments::default())
            }
            Expr::UnaryOp(operation) => {
                let operand = self.evaluate(&operation.operand);
                self.unary(operation.op, &operand)
            }
            Expr::BoolOp(operation) => self.evaluate_logical(operation),
            Expr::Compare(comparison) => self.evaluate_comparison(comparison),
            Expr::If(choice) => {
                let holds = self.test(&choice.test);
                engine::branch(
                    self,
                    holds,
                    |walk| walk.evaluate(&choice.body),
                    |walk| walk.evaluate(&choice.orelse),
                )
            }
            Expr::Lambda(lambda) => self.close_over(lambda.range),
            Expr::Named(named) => {
                let value = self.evaluate(&named.value);
                self.assign(&named.target, value.clone().into());
                value
            }
            Expr::Await(awaited) => self.evaluate(&awaited.value),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.evaluate_yield(expression),
            _ => {
                self.move_to(expression.range());
                self.machine.unknown(Cause::Expression)
            }
        }
    }

    /// A generator is run to its end at once, and gives a list.
    fn evaluate_yield(&mut self, expression: &'a Expr) -> Value {
        match (expression, self.frame.yielded) {
            (Expr::Yield(ast::ExprYield { value: Some(value), .. }), Some(list)) => {
                let item = self.evaluate_item(value);
                self.push(list, item);
            }
            (Expr::YieldFrom(more), Some(list)) => {
                let more = self.evaluate(&more.value);
                self.extend(list, &more);
            }
            _ => {}
        }
        self.machine.unknown(Cause::Expression)
    }

    pub(super) fn evaluate_item(&mut self, expression: &'a Expr) -> Item {
        let value = self.evaluate(expression);
        Item {
            value,
            placed: Some(Placed {
                place: self.place(expression.range()),
                time: self.machine.now(),
                choice: None,
            }),
        }
    }

    /// An item that is made of a loop's variable stands where the loop's own item was written.
    pub(super) fn evaluate_passed_on(&mut self, expression: &'a Expr) -> Item {
        let mut item = self.evaluate_item(expression);
        if !self.frame.loop_places.is_empty() {
            let mut names = Mentions::default();
            names.visit_expr(expression);
            let places = names.0.iter().filter_map(|name| self.frame.loop_places.get(name));
            let source = places.min_by_key(|placed| (placed.time, placed.place.range.start()));
            item.placed = source.copied().or(item.placed);
        }
        item
    }

    /// `piece` is the part of the string at `whole` that has this text.
    fn literal(&mut self, piece: TextRange, whole: TextRange, text: &str) -> Value {
        let (place, whole) = (self.place(piece), self.place(whole));
        let modules = self.modules;
        Value::Text(
            self.literals
                .entry(place)
                .or_insert_with(|| Text::new(text, Some(modules.location(whole))))
                .clone(),
        )
    }

    fn evaluate_attribute(&mut self, attribute: &'a ast::ExprAttribute) -> Value {
        let receiver = self.evaluate(&attribute.value);
        self.move_to(attribute.range);
        self.attribute(&receiver, &attribute.attr)
    }

    fn evaluate_binary(&mut self, operation: &'a ast::ExprBinOp) -> Value {
        // `a + b + c` nests to the left, and may be long.
        let mut chain = vec![operation];
        while let Some(Expr::BinOp(inner)) = chain.last().map(|last| &*last.left) {
            chain.push(inner);
        }
        let mut value = self.evaluate(&chain[chain.len() - 1].left);
        for operation in chain.into_iter().rev() {
            let right = self.evaluate(&operation.right);
            self.move_to(operation.range);
            value = self.binary(&value, operation.op, &right);
        }
        value
    }

    fn evaluate_f_string(&mut self, string: &'a ast::ExprFString) -> Value {
        let mut parts = Vec::new();
        for part in &string.value {
            let elements = match part {
                FStringPart::FString(formatted) => &formatted.elements,
                FStringPart::Literal(literal) => {
                    parts.push(self.literal(literal.range, string.range, &literal.value));
                    continue;
                }
            };
            for element in elements {
                parts.push(match element {
                    InterpolatedStringElement::Literal(literal) => {
                        self.literal(literal.range, string.range, &literal.value)
                    }
                    InterpolatedStringElement::Interpolation(field) => {
                        let value = self.evaluate(&field.expression);
                        let format = field
                            .format_spec
                            .as_ref()
                            .map_or("", |format| self.modules.code(self.place(format.range)));
                        let is_plain = matches!(format, "" | "s" | "d")
                            && field.debug_text.is_none()
                            && matches!(field.conversion, ConversionFlag::None | ConversionFlag::Str);
                        if is_plain { self.printed(&value) } else { self.opaque("format", &[value]) }
                    }
                });
            }
        }
        self.machine.concatenate(&parts)
    }

    /// The items of a tuple, a list or a call: one sequence for each way that its `*` parts may go.
    pub(super) fn evaluate_items(&mut self, expressions: &'a [Expr]) -> Vec<Way> {
        self.evaluate_items_by(expressions, Self::evaluate_item)
    }

    pub(super) fn evaluate_items_by(
        &mut self,
        expressions: &'a [Expr],
        evaluate: fn(&mut Self, &'a Expr) -> Item,
    ) -> Vec<Way> {
        let mut ways = vec![Way { guard: Guard::ALWAYS, sequence: Sequence::default() }];
        for expression in expressions {
            if let Expr::Starred(starred) = expression {
                let spread = self.evaluate(&starred.value);
                let tails = self.ways(&spread);
                ways = self.joined(ways, tails);
                continue;
            }
            let item = evaluate(self, expression);
            for way in &mut ways {
                self.append_sequence(&mut way.sequence, Sequence { items: vec![item.clone()], rest: None });
            }
        }
        ways
    }

    fn evaluate_dict(&mut self, display: &'a ast::ExprDict) -> Value {
        let dict = self.new_dict(display.items.is_empty());
        for item in &display.items {
            let key = item.key.as_ref().map(|key| self.evaluate(key));
            let value = self.evaluate(&item.value);
            match key {
                Some(key) => self.set_entry(dict, &key, &value),
                None => self.update(dict, &value),
            }
        }
        Value::Object(dict)
    }

    /// A list of what `operation` makes of each item.
    pub(super) fn map_items(
        &mut self,
        iterable: &Value,
        operation: &mut dyn FnMut(&mut Self, Item) -> Item,
    ) -> Value {
        let list = self.new_sequence(Native::List, Sequence::default());
        if let Some(list) = self.as_list(&list) {
            self.collect(list, iterable, &mut |walk, list, item| {
                let item = operation(walk, item);
                walk.push(list, item);
            });
        }
        list
    }

    /// Lets `add` add to a list for each item. What it adds for one of unknown number is of unknown number too.
    fn collect(&mut self, list: ObjectId, iterable: &Value, add: &mut dyn FnMut(&mut Self, ObjectId, Item)) {
        for Way { guard, sequence } in self.ways(iterable) {
            let run = |walk: &mut Self| {
                for item in sequence.items {
                    if walk.step() {
                        add(walk, list, item);
                    }
                }
                if let Some(rest) = sequence.rest {
                    let sample = walk.machine.new_list(Vec::new(), None);
                    add(walk, sample, rest.item.into());
                    let added = walk.sequence(&Value::Object(sample));
                    let item = walk.as_rest(added).item;
                    walk.push_rest(list, Rest { item, why: rest.why });
                }
                Value::Null
            };
            engine::branch(self, guard, run, |_| Value::Null);
        }
    }

    /// What a comprehension yields. Its variables hide those of the frame only while it runs.
    fn comprehend(
        &mut self,
        generators: &'a [ast::Comprehension],
        element: &mut dyn FnMut(&mut Self) -> Item,
    ) -> Value {
        let list = self.new_sequence(Native::List, Sequence::default());
        let class_body = self.frame.class_body.take();
        let outer_names = self.frame.inner_names.len();
        if let Some(list) = self.as_list(&list) {
            self.generate(list, generators, element);
        }
        for (name, _) in self.frame.inner_names.drain(outer_names..) {
            self.frame.loop_places.remove(name);
        }
        self.frame.class_body = class_body;
        list
    }

    fn generate(
        &mut self,
        list: ObjectId,
        generators: &'a [ast::Comprehension],
        element: &mut dyn FnMut(&mut Self) -> Item,
    ) {
        let Some((generator, inner)) = generators.split_first() else {
            let item = element(self);
            return self.push(list, item);
        };
        let iterable = self.evaluate(&generator.iter);
        let mut names = Mentions::default();
        names.visit_expr(&generator.target);
        self.collect(list, &iterable, &mut |walk, list, item| {
            let outer_names = walk.frame.inner_names.len();
            let object = walk.machine.new_object(Kind::Record, None);
            for &name in &names.0 {
                let cell = Cell { object, key: walk.index.variable(name) };
                walk.frame.inner_names.push((name, cell));
            }
            walk.assign(&generator.target, item);
            let mut passes = Guard::ALWAYS;
            for condition in &generator.ifs {
                let holds = walk.test(condition);
                passes = walk.machine.guards.and(passes, holds);
            }
            let run = |walk: &mut Self| {
                walk.generate(list, inner, element);
                Value::Null
            };
            engine::branch(walk, passes, run, |_| Value::Null);
            for (name, _) in walk.frame.inner_names.drain(outer_names..) {
                walk.frame.loop_places.remove(name);
            }
        });
    }

    fn evaluate_logical(&mut self, operation: &'a ast::ExprBoolOp) -> Value {
        let mut results = Vec::new();
        let mut undecided = Guard::ALWAYS;
        for (index, operand) in operation.values.iter().enumerate() {
            let value = engine::branch(self, undecided, |walk| walk.evaluate(operand), |_| Value::Never);
            let truth = self.under(undecided, |walk| walk.truth(&value));
            let guards = &mut self.machine.guards;
            let decides = match operation.op {
                _ if index + 1 == operation.values.len() => undecided,
                BoolOp::Or => guards.and(undecided, truth),
                BoolOp::And => guards.and_not(undecided, truth),
            };
            undecided = guards.and_not(undecided, decides);
            results.push(Alternative { guard: decides, value });
        }
        let value = self.machine.choose(results);
        self.machine.narrowed(value)
    }

    fn evaluate_comparison(&mut self, comparison: &'a ast::ExprCompare) -> Value {
        let mut left = self.evaluate(&comparison.left);
        let mut result = Value::Never;
        for (&operator, right) in comparison.ops.iter().zip(&comparison.comparators) {
            let right = self.evaluate(right);
            let answer = self.compare(&left, operator, &right);
            result = if result == Value::Never {
                answer
            } else {
                let (earlier, this) = (self.truth(&result), self.truth(&answer));
                let both = self.machine.guards.and(earlier, this);
                self.machine.boolean(both)
            };
            left = right;
        }
        result
    }

    fn evaluate_subscript(&mut self, subscript: &'a ast::ExprSubscript) -> Value {
        let container = self.evaluate(&subscript.value);
        if let Expr::Slice(slice) = &*subscript.slice {
            let bounds = [&slice.lower, &slice.upper, &slice.step]
                .map(|bound| bound.as_ref().map_or(Value::Null, |bound| self.evaluate(bound)));
            self.move_to(subscript.range);
            return self.slice(&container, &bounds);
        }
        let index = self.evaluate(&subscript.slice);
        self.move_to(subscript.range);
        if !container.possibilities().any(|one| matches!(self.native(one), Native::Instance(_))) {
            return self.subscript(&container, &index);
        }
        let site = self.locate(subscript.range);
        engine::for_each(self, &container, &mut |walk, container| match walk.native(container) {
            Native::Instance(_) => {
                walk.call_special(container, "__getitem__", &Arguments::of([index.clone()]), &site)
            }
            _ => walk.subscript(container, &index),
        })
    }
}
