//! The names of a Triton kernel's parameters, from its Python or from its Triton IR.
//!
//! Triton's compiled code has no names. Its IR lists the parameters that the code has. Its Python lists those that a
//! launch is given, and the two differ: an integer that was 1, or a `None`, is compiled in, and a tuple or a tensor
//! descriptor becomes several parameters. Both lack the pointers to scratch memory that Triton appends.

use rustc_hash::FxHashSet;

use crate::base::diagnostics::Span;
use crate::base::options::Language;

pub(crate) struct Kernel {
    pub name: String,
    pub span: Span,
    pub params: Vec<Parameter>,
    pub is_from_python: bool,
}

pub(crate) struct Parameter {
    pub name: String,
    pub span: Span,
    /// In bytes, where its type is stated.
    pub size: Option<u64>,
    /// The body treats it as a tuple or a descriptor may be.
    pub may_be_several: bool,
}

pub(crate) fn kernels(language: Language, text: &str) -> Vec<Kernel> {
    match language {
        #[cfg(feature = "python")]
        Language::Python => python::kernels(text),
        _ => ir_kernels(text),
    }
}

fn ir_kernels(text: &str) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if let Some(rest) = line.trim_start().strip_prefix("tt.func public @") {
            kernels.extend(ir_kernel(rest, start + line.len() - rest.len()));
        }
        start += line.len();
    }
    kernels
}

/// `scale(%x: !tt.ptr<f32> loc("x"(#loc)), %n: i32 loc("n"(#loc)))`, which starts at `start`. None if a parameter has no
/// name, as in the IR of older releases.
fn ir_kernel(line: &str, start: usize) -> Option<Kernel> {
    let (name, _) = line.split_once('(')?;
    let mut params = Vec::new();
    let mut names = FxHashSet::default();
    let mut position = start;
    for (index, part) in line.split('%').enumerate() {
        if index > 0 {
            let (register, rest) = part.split_once(": ")?;
            let (own_name, _) = rest.split_once("loc(\"")?.1.split_once("\"(")?;
            let size = match rest.split([' ', '<']).next()? {
                "i1" | "i8" => Some(1),
                "i16" | "f16" | "bf16" => Some(2),
                "i32" | "f32" => Some(4),
                "i64" | "f64" | "!tt.ptr" => Some(8),
                _ => None,
            };
            let span = Span::new(position..position + register.len());
            // A descriptor's shape is passed twice under one name. The registers differ.
            let name = if names.insert(own_name) { own_name } else { register };
            params.push(Parameter { name: name.to_owned(), span, size, may_be_several: false });
        }
        position += part.len() + 1;
    }
    Some(Kernel {
        name: name.to_owned(),
        span: Span::new(start..start + name.len()),
        params,
        is_from_python: false,
    })
}

#[cfg(feature = "python")]
mod python {
    use ruff_python_ast::visitor::{self, Visitor};
    use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};
    use ruff_text_size::Ranged;
    use rustc_hash::FxHashSet;

    use super::{Kernel, Parameter};
    use crate::base::diagnostics::Span;
    use crate::read::python::script::Script;

    /// What a scalar or a pointer has. Any other attribute is a descriptor's or a named tuple's.
    const PLAIN_ATTRIBUTES: [&str; 4] = ["to", "cast", "dtype", "type"];

    pub(super) fn kernels(text: &str) -> Vec<Kernel> {
        if !text.contains("jit") {
            return Vec::new();
        }
        let script = Script::parse(text);
        let mut found = Jitted::default();
        found.visit_body(&script.body);
        found.0.into_iter().map(|definition| kernel(definition, &script)).collect()
    }

    fn kernel(definition: &StmtFunctionDef, script: &Script) -> Kernel {
        let mut taken_apart = TakenApart::default();
        taken_apart.visit_body(&definition.body);
        let mut params = Vec::new();
        for parameter in definition.parameters.iter() {
            let annotation = parameter.annotation().map_or("", |annotation| &script.code[annotation.range()]);
            if !annotation.contains("constexpr") {
                let name = parameter.name();
                params.push(Parameter {
                    name: name.to_string(),
                    span: Span::new(script.in_file(name.range)),
                    size: None,
                    may_be_several: parameter.is_variadic() || taken_apart.0.contains(name.as_str()),
                });
            }
        }
        let span = Span::new(script.in_file(definition.name.range));
        Kernel { name: definition.name.to_string(), span, params, is_from_python: true }
    }

    /// The functions under `@triton.jit` or `@jit(...)`.
    #[derive(Default)]
    struct Jitted<'a>(Vec<&'a StmtFunctionDef>);

    impl<'a> Visitor<'a> for Jitted<'a> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            let is_jit =
                |decorator: &Expr| match decorator.as_call_expr().map_or(decorator, |call| &call.func) {
                    Expr::Name(name) => name.id == "jit",
                    Expr::Attribute(path) => {
                        path.attr.as_str() == "jit"
                            && path
                                .value
                                .as_name_expr()
                                .is_some_and(|module| module.id == "triton" || module.id == "gluon")
                    }
                    _ => false,
                };
            match statement {
                Stmt::FunctionDef(definition)
                    if definition.decorator_list.iter().any(|decorator| is_jit(&decorator.expression)) =>
                {
                    self.0.push(definition);
                }
                _ => visitor::walk_stmt(self, statement),
            }
        }
    }

    /// The names that are indexed, unpacked or asked for a member.
    #[derive(Default)]
    struct TakenApart<'a>(FxHashSet<&'a str>);

    impl<'a> TakenApart<'a> {
        fn add(&mut self, whole: &'a Expr) {
            self.0.extend(whole.as_name_expr().map(|name| name.id.as_str()));
        }
    }

    impl<'a> Visitor<'a> for TakenApart<'a> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            match statement {
                Stmt::For(each) => self.add(&each.iter),
                Stmt::Assign(assignment) if assignment.targets.iter().any(Expr::is_tuple_expr) => {
                    self.add(&assignment.value)
                }
                _ => {}
            }
            visitor::walk_stmt(self, statement);
        }

        fn visit_expr(&mut self, expression: &'a Expr) {
            match expression {
                Expr::Subscript(element) => self.add(&element.value),
                Expr::Starred(all) => self.add(&all.value),
                Expr::Attribute(member) if !PLAIN_ATTRIBUTES.contains(&member.attr.as_str()) => {
                    self.add(&member.value)
                }
                _ => {}
            }
            visitor::walk_expr(self, expression);
        }
    }
}
