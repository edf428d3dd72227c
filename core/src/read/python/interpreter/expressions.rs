//! Expressions, but for calls.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{
    self as ast, BoolOp, ConversionFlag, Expr, FStringPart, InterpolatedStringElement, Number,
};
use ruff_text_size::{Ranged, TextRange};

use super::assignments::shortcut;
use super::calls::concerns_kernels;
use super::statements::{MAX_UNROLLED, any_element};
use super::{Interpreter, MAX_DEPTH};
use crate::read::python::library::{builtins, formatting, operators};
use crate::read::python::object::{Dict, Item, Object, Sequence, Text};
use crate::read::python::scopes::Mentions;

/// How many texts one formatting may give, for the alternatives of its parts. Further parts become gaps.
pub(super) const MAX_TEXTS: usize = 8;

impl<'a> Interpreter<'a> {
    pub(super) fn evaluate(&mut self, expression: &'a Expr) -> Object {
        self.budget.spend(1);
        if self.depth >= MAX_DEPTH || self.budget.is_spent() {
            return Object::Unknown;
        }
        self.depth += 1;
        let object = match expression {
            Expr::Name(name) => self.look_up(&name.id),
            Expr::Attribute(attribute) => self.evaluate_attribute(attribute),
            Expr::Call(call) => self.evaluate_call(call),
            Expr::NoneLiteral(_) => Object::None,
            Expr::BooleanLiteral(literal) => Object::Bool(Some(literal.value)),
            Expr::NumberLiteral(literal) => match &literal.value {
                Number::Int(value) => Object::Int(value.as_u64().map(i128::from)),
                Number::Float(_) => Object::Float,
                Number::Complex { .. } => Object::Complex,
            },
            Expr::StringLiteral(literal) => self.literal(literal.value.to_str(), literal.range).into(),
            Expr::BytesLiteral(literal) => {
                let bytes: Vec<u8> = literal.value.bytes().collect();
                self.literal(&String::from_utf8_lossy(&bytes), literal.range).into()
            }
            Expr::FString(string) => self.evaluate_f_string(string),
            Expr::Tuple(tuple) => self.evaluate_display(&tuple.elts, false),
            Expr::List(list) => self.evaluate_display(&list.elts, true),
            Expr::Dict(dict) => self.evaluate_dict(dict),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehend(generators, &|interpreter| interpreter.evaluate_item(elt)).into_list().into()
            }
            Expr::DictComp(comprehension) => self.evaluate_dict_comprehension(comprehension),
            Expr::BinOp(operation) => self.evaluate_binary(operation),
            Expr::UnaryOp(operation) => {
                self.evaluate(&operation.operand).map(|operand| operators::unary(operation.op, operand))
            }
            Expr::BoolOp(operation) => self.evaluate_logical(operation),
            Expr::Compare(comparison) => self.evaluate_comparison(comparison),
            Expr::If(choice) => self.evaluate_choice(choice),
            Expr::Subscript(subscript) => self.evaluate_subscript(subscript),
            Expr::Lambda(lambda) => self.define_lambda(lambda),
            Expr::Named(named) => {
                let value = self.evaluate(&named.value);
                self.assign(&named.target, value.clone());
                value
            }
            Expr::Await(awaited) => self.evaluate(&awaited.value),
            Expr::Yield(ast::ExprYield { value: Some(value), .. }) => {
                self.evaluate(value);
                Object::Unknown
            }
            _ => Object::Unknown,
        };
        self.depth -= 1;
        if concerns_kernels(&object) {
            self.note_gpu_function();
        }
        object
    }

    pub(super) fn evaluate_item(&mut self, expression: &'a Expr) -> Item {
        Item { object: self.evaluate(expression), place: Some(self.place(expression.range())) }
    }

    fn literal(&mut self, value: &str, range: TextRange) -> Text {
        let text = Text::new(value, Some(Rc::new(self.modules.location(self.place(range)))));
        self.pay_for(&text.clone().into());
        text
    }

    fn evaluate_attribute(&mut self, attribute: &'a ast::ExprAttribute) -> Object {
        if let Some(value) = self.known_attribute(attribute) {
            return value;
        }
        let receiver = self.evaluate(&attribute.value);
        receiver.map(|receiver| self.attribute(receiver, &attribute.attr))
    }

    /// What this frame has just stored there.
    pub(super) fn known_attribute(&self, attribute: &ast::ExprAttribute) -> Option<Object> {
        self.frame.variables.get(&shortcut(attribute)?).cloned()
    }

    fn evaluate_f_string(&mut self, string: &'a ast::ExprFString) -> Object {
        let mut texts: Vec<Vec<Text>> = vec![Vec::new()];
        let mut append = |part: &Object| match part.alternatives() {
            [only] => texts.iter_mut().for_each(|text| text.push(formatting::to_text(only))),
            several if (1..=MAX_TEXTS).contains(&(several.len() * texts.len())) => {
                let extended = |text: &[Text], part| [text, &[formatting::to_text(part)]].concat();
                texts =
                    texts.iter().flat_map(|text| several.iter().map(|part| extended(text, part))).collect();
            }
            _ => texts.iter_mut().for_each(|text| text.push(Text::gap())),
        };
        for part in &string.value {
            let elements = match part {
                FStringPart::FString(formatted) => &formatted.elements,
                FStringPart::Literal(literal) => {
                    append(&self.literal(&literal.value, string.range).into());
                    continue;
                }
            };
            for element in elements {
                append(&match element {
                    InterpolatedStringElement::Literal(literal) => {
                        self.literal(&literal.value, string.range).into()
                    }
                    InterpolatedStringElement::Interpolation(field) => {
                        let value = self.evaluate(&field.expression);
                        let is_plain = field.format_spec.is_none()
                            && field.debug_text.is_none()
                            && matches!(field.conversion, ConversionFlag::None | ConversionFlag::Str);
                        if is_plain { value } else { Object::Unknown }
                    }
                });
            }
        }
        let result = Object::any(texts.iter().map(|parts| Text::concatenate(parts).into()));
        self.pay_for(&result);
        result
    }

    /// The items of a tuple, a list or a call: one sequence for each way that its `*` parts may go.
    pub(super) fn evaluate_items(&mut self, expressions: &'a [Expr]) -> Vec<Sequence> {
        let mut sequences = vec![Sequence::default()];
        for expression in expressions {
            let Expr::Starred(starred) = expression else {
                let item = self.evaluate_item(expression);
                sequences.iter_mut().for_each(|sequence| sequence.push(item.clone()));
                continue;
            };
            let spread = self.evaluate(&starred.value);
            self.pay_for(&spread);
            let mut tails: Vec<Sequence> = spread.alternatives().iter().map(Object::iterate).collect();
            if !(1..=MAX_TEXTS).contains(&(tails.len() * sequences.len())) {
                tails = vec![spread.iterate()];
            }
            for head in std::mem::take(&mut sequences) {
                for tail in &tails {
                    let mut sequence = head.clone();
                    sequence.extend(tail);
                    sequences.push(sequence);
                }
            }
        }
        sequences
    }

    fn evaluate_display(&mut self, expressions: &'a [Expr], is_list: bool) -> Object {
        let sequences = self.evaluate_items(expressions).into_iter();
        Object::any(
            sequences.map(|sequence| if is_list { sequence.into_list().into() } else { sequence.into() }),
        )
    }

    fn evaluate_dict(&mut self, display: &'a ast::ExprDict) -> Object {
        let mut dict = Dict::default();
        for item in &display.items {
            match &item.key {
                Some(key) => dict.insert(self.evaluate(key), self.evaluate(&item.value)),
                None => builtins::update(&mut dict, &self.evaluate(&item.value)),
            }
        }
        dict.into()
    }

    fn evaluate_dict_comprehension(&mut self, comprehension: &'a ast::ExprDictComp) -> Object {
        let Some(key) = &comprehension.key else { return Object::Unknown };
        let pairs = self.comprehend(&comprehension.generators, &|interpreter| {
            Object::from(Sequence::of([
                interpreter.evaluate(key),
                interpreter.evaluate(&comprehension.value),
            ]))
            .into()
        });
        let mut dict = Dict::default();
        builtins::update(&mut dict, &pairs.into());
        dict.into()
    }

    /// What a comprehension yields. Its variables hide those of the frame only while it runs.
    fn comprehend(
        &mut self,
        generators: &'a [ast::Comprehension],
        element: &dyn Fn(&mut Self) -> Item,
    ) -> Sequence {
        let mut yielded = Sequence::default();
        let Some((generator, inner)) = generators.split_first() else {
            yielded.push(element(self));
            return yielded;
        };
        if self.depth >= MAX_DEPTH || self.budget.is_spent() {
            return Sequence::repeating(Object::Unknown);
        }
        let source = self.evaluate(&generator.iter).iterate();
        let known = source.exact().filter(|items| items.len() <= MAX_UNROLLED);
        let values = match known {
            Some(items) => items.iter().map(|item| item.object.clone()).collect(),
            None => vec![any_element(&source)],
        };
        let mut names = Mentions::default();
        names.visit_expr(&generator.target);
        let hidden: Vec<_> =
            names.0.iter().map(|&name| (name, self.frame.variables.get(name).cloned())).collect();

        self.depth += 1;
        for value in values {
            self.assign(&generator.target, value);
            let conditions: Vec<_> =
                generator.ifs.iter().map(|condition| self.evaluate(condition).truth()).collect();
            if conditions.contains(&Some(false)) {
                continue;
            }
            let items = self.comprehend(inner, element);
            if known.is_some() && !conditions.contains(&None) {
                yielded.extend(&items);
            } else {
                yielded.extend(&Sequence::repeating(any_element(&items)));
            }
        }
        self.depth -= 1;

        for (name, value) in hidden {
            match value {
                Some(value) => self.frame.variables.set(name.into(), value),
                None => self.frame.variables.remove(name),
            }
        }
        yielded
    }

    fn evaluate_binary(&mut self, operation: &'a ast::ExprBinOp) -> Object {
        let left = self.evaluate(&operation.left);
        let mut right = self.evaluate(&operation.right);
        if left.alternatives().len() * right.alternatives().len() > 2 * MAX_TEXTS {
            right = Object::Unknown;
        }
        self.pay_for(&left);
        let result = left.map(|left| right.map(|right| operators::binary(left, operation.op, right)));
        self.pay_for(&result);
        result
    }

    fn evaluate_logical(&mut self, operation: &'a ast::ExprBoolOp) -> Object {
        let deciding_truth = operation.op == BoolOp::Or;
        let mut result = Object::Never;
        let open_branches = self.frame.open_branches;
        for (index, operand) in operation.values.iter().enumerate() {
            let value = self.evaluate(operand);
            let is_last = index + 1 == operation.values.len();
            // An operand is the result only where it decides.
            let deciding =
                value.alternatives().iter().filter(|value| is_last || value.truth() != Some(!deciding_truth));
            result = result.join(Object::any(deciding.cloned()));
            match value.truth() {
                Some(truth) if truth == deciding_truth => break,
                Some(_) => {}
                None => self.frame.open_branches += 1,
            }
        }
        self.frame.open_branches = open_branches;
        result
    }

    fn evaluate_comparison(&mut self, comparison: &'a ast::ExprCompare) -> Object {
        let left = self.evaluate(&comparison.left);
        let rights: Vec<Object> =
            comparison.comparators.iter().map(|operand| self.evaluate(operand)).collect();
        let ([operator], [right]) = (&*comparison.ops, &rights[..]) else { return Object::Unknown };
        self.budget.spend(left.alternatives().len() * right.weight() / 8);
        let context = self.context();
        left.map(|left| right.map(|right| operators::compare(left, *operator, right, context)))
    }

    fn evaluate_choice(&mut self, choice: &'a ast::ExprIf) -> Object {
        match self.evaluate(&choice.test).truth() {
            Some(true) => self.evaluate(&choice.body),
            Some(false) => self.evaluate(&choice.orelse),
            None => {
                self.frame.open_branches += 1;
                let either = self.evaluate(&choice.body).join(self.evaluate(&choice.orelse));
                self.frame.open_branches -= 1;
                either
            }
        }
    }

    fn evaluate_subscript(&mut self, subscript: &'a ast::ExprSubscript) -> Object {
        let container = self.evaluate(&subscript.value);
        self.pay_for(&container);
        if let Expr::Slice(slice) = &*subscript.slice {
            let mut bound = |bound: &'a Option<Box<Expr>>| match bound {
                _ if slice.step.is_some() => Object::Unknown,
                Some(bound) => self.evaluate(bound),
                None => Object::None,
            };
            let start = bound(&slice.lower);
            let end = bound(&slice.upper);
            return container.map(|container| operators::slice(container, &start, &end));
        }
        let index = self.evaluate(&subscript.slice);
        let place = self.place(subscript.range);
        container.map(|container| match container {
            Object::Instance(_) => self.call_special(container, "__getitem__", index.clone(), place),
            _ => index.map(|index| operators::subscript(container, index)),
        })
    }
}
