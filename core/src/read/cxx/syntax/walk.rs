//! Lists the statements, declarations and expressions directly within a node, in source order.
//!
//! Types and template arguments are not entered. Nor is a lambda's body, which is still tokens.

use super::ast::{
    Condition, Declaration, DeclarationKind, Expr, ExprKind, Initializer, Statement, StatementKind, Test,
};

#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Statement(&'a Statement<'a>),
    Declaration(&'a Declaration<'a>),
    Expr(&'a Expr<'a>),
}

pub(crate) fn children<'a>(node: Node<'a>, into: &mut Vec<Node<'a>>) {
    match node {
        Node::Statement(statement) => of_statement(statement, into),
        Node::Declaration(declaration) => of_declaration(declaration, into),
        Node::Expr(value) => of_expr(value, into),
    }
}

fn of_statement<'a>(statement: &'a Statement<'a>, into: &mut Vec<Node<'a>>) {
    match statement.kind {
        StatementKind::Block(statements) => into.extend(statements.iter().map(Node::Statement)),
        StatementKind::Declaration(declaration) => into.push(Node::Declaration(declaration)),
        StatementKind::Expr(value) | StatementKind::Return(Some(value)) => into.push(Node::Expr(value)),
        StatementKind::If(branch) => {
            of_condition(branch.condition, into);
            into.push(Node::Statement(branch.then));
            into.extend(branch.otherwise.map(Node::Statement));
        }
        StatementKind::Switch { condition, body } | StatementKind::While { condition, body } => {
            of_condition(condition, into);
            into.push(Node::Statement(body));
        }
        StatementKind::DoWhile { body, condition } => {
            into.extend([Node::Statement(body), Node::Expr(condition)])
        }
        StatementKind::For(counted) => {
            into.push(Node::Statement(counted.setup));
            into.extend(counted.test.map(of_test));
            into.extend(counted.step.map(Node::Expr));
            into.push(Node::Statement(counted.body));
        }
        StatementKind::RangeFor(ranged) => {
            into.extend(ranged.setup.map(Node::Statement));
            into.extend([Node::Declaration(ranged.variable), Node::Expr(ranged.range)]);
            into.push(Node::Statement(ranged.body));
        }
        StatementKind::Try { body, handlers } => {
            into.push(Node::Statement(body));
            into.extend(handlers.iter().map(Node::Statement));
        }
        StatementKind::MacroBlock { call, body } => into.extend([Node::Expr(call), Node::Statement(body)]),
        _ => {}
    }
}

fn of_condition<'a>(condition: &Condition<'a>, into: &mut Vec<Node<'a>>) {
    into.extend(condition.setup.map(Node::Statement));
    into.push(of_test(condition.test));
}

fn of_test(test: Test<'_>) -> Node<'_> {
    match test {
        Test::Expr(value) => Node::Expr(value),
        Test::Declaration(declaration) => Node::Declaration(declaration),
    }
}

fn of_declaration<'a>(declaration: &Declaration<'a>, into: &mut Vec<Node<'a>>) {
    match declaration.kind {
        DeclarationKind::Simple(simple) => {
            for declarator in simple.declarators {
                of_initializer(declarator.initializer, into);
            }
        }
        DeclarationKind::Bindings { initializer, .. } => of_initializer(initializer, into),
        _ => {}
    }
}

fn of_initializer<'a>(initializer: Option<Initializer<'a>>, into: &mut Vec<Node<'a>>) {
    match initializer {
        Some(Initializer::Equals(value) | Initializer::Braced(value)) => into.push(Node::Expr(value)),
        Some(Initializer::Parenthesized(values)) => into.extend(values.iter().map(Node::Expr)),
        None => {}
    }
}

fn of_expr<'a>(value: &Expr<'a>, into: &mut Vec<Node<'a>>) {
    match value.kind {
        ExprKind::Paren(only)
        | ExprKind::Unary { operand: only, .. }
        | ExprKind::Member { base: only, .. }
        | ExprKind::Cast { operand: only, .. }
        | ExprKind::Designated { value: only, .. }
        | ExprKind::Expansion(only)
        | ExprKind::Delete(only)
        | ExprKind::Throw(Some(only)) => into.push(Node::Expr(only)),
        ExprKind::Binary { left, right, .. }
        | ExprKind::Assign { target: left, value: right, .. }
        | ExprKind::Index { base: left, index: right } => into.extend([left, right].map(Node::Expr)),
        ExprKind::Conditional { condition, then, otherwise } => {
            into.extend([Some(condition), then, Some(otherwise)].into_iter().flatten().map(Node::Expr));
        }
        ExprKind::Fold { left, right, .. } => into.extend(left.into_iter().chain(right).map(Node::Expr)),
        ExprKind::Call { callee, arguments } => {
            into.push(Node::Expr(callee));
            into.extend(arguments.iter().map(Node::Expr));
        }
        ExprKind::Launch(launch) => {
            into.push(Node::Expr(launch.kernel));
            into.extend(launch.configuration.iter().chain(launch.arguments).map(Node::Expr));
        }
        ExprKind::Construct { arguments, .. } | ExprKind::Braced(arguments) => {
            into.extend(arguments.iter().map(Node::Expr));
        }
        ExprKind::Lambda(lambda) => {
            for capture in lambda.captures {
                of_initializer(capture.initializer, into);
            }
        }
        ExprKind::New { initializer, .. } => of_initializer(initializer, into),
        ExprKind::Statements(statements) => into.extend(statements.iter().map(Node::Statement)),
        _ => {}
    }
}
