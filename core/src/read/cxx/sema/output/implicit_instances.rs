//! Finds the instances of template kernels that the text uses.
//!
//! It walks the functions that are no templates, and follows calls into host templates. Only functions that can
//! lead to a template kernel are entered, which their tokens tell without parsing them.

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::model::source::Doubts;
use crate::read::cxx::conventions;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::attributes::has_attribute;
use crate::read::cxx::sema::declarations::bodies::Met;
use crate::read::cxx::sema::declarations::functions::{FunctionId, InstanceId};
use crate::read::cxx::sema::expressions::calls::Callee;
use crate::read::cxx::sema::expressions::overloads::Call;
use crate::read::cxx::sema::expressions::values::Operand;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::Outcome;
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::types::Argument;
use crate::read::cxx::sema::types::resolve::has_auto;
use crate::read::cxx::syntax::walk::{self, Node};
use crate::read::cxx::syntax::{
    Body, Declaration, DeclarationKind, Definition, Expr, ExprKind, Name, Statement, TypeKind,
};
use crate::read::cxx::token::Token;

/// The launch macros and functions whose first argument is the kernel, with the place of the kernel's own.
const LAUNCHERS: [(&str, usize); 2] = [("hipLaunchKernelGGL", 5), ("hipExtLaunchKernelGGL", 8)];

/// An instance of a kernel, and what naming it rested on.
pub(crate) struct Use {
    pub instance: InstanceId,
    pub doubts: Doubts,
    /// Where it is named.
    pub span: Span,
}

impl Use {
    fn root(instance: InstanceId) -> Self {
        Self { instance, doubts: Doubts::NONE, span: Span::NOWHERE }
    }
}

#[derive(Default)]
struct Search<'a> {
    /// The names of template kernels, and of the templates that mention one, directly or not.
    leads: FxHashSet<&'a str>,
    pending: Vec<Use>,
    /// How many of those have been walked.
    searched: usize,
    seen: FxHashSet<InstanceId>,
    found: Vec<Use>,
    /// Those of the calls that led to the function being walked.
    inherited: Doubts,
    /// The names that a call of an undefined macro, earlier in that function, may have declared: `LOCAL(v);`.
    redeclared: FxHashMap<&'a str, &'a Token<'a>>,
    /// The undefined macro that a lambda is an argument of, and that may declare anything around it.
    wrappers: FxHashMap<*const Token<'a>, &'a Token<'a>>,
    /// That of the function being walked.
    wrapper: Option<&'a Token<'a>>,
}

/// A function in a template, as written.
struct Templated<'a> {
    name: &'a str,
    is_kernel: bool,
    body: Option<&'a Body<'a>>,
}

fn templated_functions<'a>(declarations: &'a [Declaration<'a>]) -> Vec<Templated<'a>> {
    let mut found = Vec::new();
    let mut pending: Vec<_> = declarations.iter().map(|declaration| (declaration, false)).collect();
    while let Some((declaration, is_templated)) = pending.pop() {
        let members = match declaration.kind {
            DeclarationKind::Template { declaration, .. } => {
                pending.push((declaration, true));
                continue;
            }
            DeclarationKind::Namespace { members, .. } | DeclarationKind::Linkage { members, .. } => members,
            DeclarationKind::Simple(simple) => {
                for declarator in simple.declarators {
                    let (TypeKind::Function(function), Some(name)) = (declarator.ty.kind, declarator.name)
                    else {
                        continue;
                    };
                    if !is_templated && !function.parameters.iter().any(|parameter| has_auto(parameter.ty)) {
                        continue;
                    }
                    let lists = [simple.specifiers.attributes, declarator.attributes];
                    found.push(Templated {
                        name: name.last().identifier().unwrap_or("()"),
                        is_kernel: lists.iter().any(|list| has_attribute(list, "global")),
                        body: if let Some(Definition::Body(body)) = declarator.definition {
                            Some(body)
                        } else {
                            None
                        },
                    });
                }
                let TypeKind::Record(record) = simple.specifiers.ty.kind else { continue };
                record.members.unwrap_or_default()
            }
            _ => continue,
        };
        pending.extend(members.iter().map(|member| (member, is_templated)));
    }
    found
}

/// The template kernels, and every template from which one can be reached by name.
fn leads<'a>(functions: &[Templated<'a>]) -> FxHashSet<&'a str> {
    let mut pending: Vec<_> =
        functions.iter().filter(|function| function.is_kernel).map(|function| function.name).collect();
    if pending.is_empty() {
        return FxHashSet::default();
    }
    let mut callers: FxHashMap<&str, Vec<&str>> =
        functions.iter().map(|function| (function.name, Vec::new())).collect();
    for function in functions {
        for pair in function.body.map_or(&[][..], |body| body.tokens.0).windows(2) {
            if (pair[1].is("<") || pair[1].is("(") || pair[1].is("<<"))
                && pair[0].is_word()
                && let Some(callers) = callers.get_mut(pair[0].text())
            {
                callers.push(function.name);
            }
        }
    }
    let mut leads = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if leads.insert(name) {
            pending.extend(callers.remove(name).unwrap_or_default());
        }
    }
    leads
}

/// The name in `k<float>`, `(k<float>)`, `&k<float>` or `HIP_KERNEL_NAME(k<float>)`.
fn kernel_name<'a>(mut expr: &'a Expr<'a>) -> Option<&'a Name<'a>> {
    loop {
        expr = match expr.kind {
            ExprKind::Name(name) | ExprKind::Member { member: name, .. } => return Some(name),
            ExprKind::Paren(inner) | ExprKind::Unary { operand: inner, .. } => inner,
            ExprKind::Call { callee, arguments: [inner] } if matches!(callee.tokens.0, [name] if name.is("HIP_KERNEL_NAME")) => {
                inner
            }
            _ => return None,
        };
    }
}

impl<'a> Sema<'a> {
    /// `explicit` are the instances that the text or the options name outright, which may be host functions.
    pub(crate) fn launched_instances(&mut self, explicit: &[InstanceId]) -> Vec<Use> {
        let mut search =
            Search { leads: leads(&templated_functions(self.listing.declarations)), ..Search::default() };
        if search.leads.is_empty() {
            return Vec::new();
        }
        let has_functor = search.leads.contains("()");
        for function in self.listing.functions.clone() {
            let mentions_lead = |body: &Body<'a>| {
                body.tokens.0.iter().any(|token| token.is_word() && search.leads.contains(token.text()))
            };
            let is_root = self[function].body().is_some_and(|body| {
                (has_functor && self[function].span.is_in_main_file()) || mentions_lead(body)
            });
            if is_root && !self[function].is_template() {
                self.renew_steps();
                if let (Ok(instance), _) = self.isolated(|sema| sema.instantiate(function, &[])) {
                    search.pending.push(Use::root(instance));
                }
            }
        }
        search.pending.extend(explicit.iter().map(|&instance| Use::root(instance)));
        for (value, env) in std::mem::take(&mut self.listing.initializers) {
            if value.tokens.0.iter().any(|token| token.is_word() && search.leads.contains(token.text())) {
                self.renew_steps();
                self.search_expression(value, env, &mut search);
            }
        }
        self.search_pending(&mut search);
        // A host template that nothing here instantiates may still launch with arguments of its own.
        let reached: FxHashSet<_> = search.pending.iter().map(|used| self[used.instance].function).collect();
        for function in self.listing.functions.clone() {
            let is_lead = self[function].is_template() && search.leads.contains(self[function].name);
            if is_lead
                && !self[function].is_kernel
                && self[function].span.is_in_main_file()
                && !reached.contains(&function)
            {
                self.renew_steps();
                let (arguments, doubts) = self.isolated(|sema| sema.open_arguments(function));
                let instance = self.isolated(|sema| sema.instantiate(function, &arguments)).0;
                search.pending.extend(instance.map(|instance| Use { doubts, ..Use::root(instance) }));
            }
        }
        self.search_pending(&mut search);
        if search.searched < search.pending.len() {
            let message = limits::exceeded(
                "the number of host functions that lead to template kernels",
                limits::HOST_INSTANCES,
            );
            self.diagnostics.push(Diagnostic::error(Code::Limit, Span::NOWHERE, message));
        }
        search.found
    }

    fn search_pending(&mut self, search: &mut Search<'a>) {
        while search.searched < search.pending.len().min(limits::HOST_INSTANCES) {
            let Use { instance, doubts, .. } = search.pending[search.searched];
            search.searched += 1;
            search.inherited = doubts;
            self.renew_steps();
            self.search_body(instance, search);
        }
    }

    fn search_body(&mut self, instance: InstanceId, search: &mut Search<'a>) {
        // Most kernels launch nothing, and their bodies need not be parsed.
        let function = &self[self[instance].function];
        let launches =
            |body: &Body<'a>| body.tokens.0.windows(2).any(|pair| pair[0].is("<<") && pair[1].is("<"));
        if function.is_kernel && !function.body().is_some_and(launches) {
            return;
        }
        search.redeclared.clear();
        search.wrapper =
            function.body().and_then(|body| search.wrappers.get(&body.tokens.0.as_ptr())).copied();
        let (Some((statements, env)), _) = self.isolated(|sema| sema.enter_body(instance)) else { return };
        self.search_statements(statements, env, search);
    }

    fn search_statements(&mut self, statements: &'a [Statement<'a>], env: Env, search: &mut Search<'a>) {
        _ = self.isolated(|sema| {
            sema.walk_all(statements, env, &mut |sema, met, env| {
                if let Met::Expr(expr) | Met::Return(Some(expr)) = met {
                    sema.search_expression(expr, env, search);
                    sema.note_macro_call(expr, env, search);
                }
                ControlFlow::<()>::Continue(())
            })
        });
    }

    fn search_expression(&mut self, root: &'a Expr<'a>, env: Env, search: &mut Search<'a>) {
        let mut pending = vec![Node::Expr(root)];
        // These names are instantiated with their arguments, and not again alone.
        let mut launched = Vec::new();
        while let Some(node) = pending.pop() {
            let Node::Expr(expr) = node else { continue };
            // GNU's `({ .. })` has declarations of its own.
            if let ExprKind::Statements(statements) = expr.kind {
                let inside = self.enter_block(env);
                self.search_statements(statements, inside, search);
                continue;
            }
            walk::children(node, &mut pending);
            let (found, doubts) =
                self.isolated(|sema| sema.instances_at(expr, env, &search.leads, &mut launched));
            let doubts =
                [search.inherited, expr.tokens.0.first().map_or(Doubts::NONE, |token| token.doubts())]
                    .into_iter()
                    .fold(doubts, |all, more| self.stream.doubts.union(all, more));
            for instance in found.unwrap_or_default() {
                if !search.seen.insert(instance) {
                    continue;
                }
                let (_, hiding) = self.isolated(|sema| sema.doubt_outer_names(expr, env, search));
                let doubts = self.stream.doubts.union(doubts, hiding);
                if self[self[instance].function].is_kernel {
                    search.found.push(Use { instance, doubts, span: expr.tokens.span() });
                }
                search.pending.push(Use { instance, doubts, span: expr.tokens.span() });
            }
        }
    }

    /// Notes what a statement may declare, if it calls an undefined macro.
    fn note_macro_call(&mut self, statement: &'a Expr<'a>, env: Env, search: &mut Search<'a>) {
        let ExprKind::Call { callee, arguments } = statement.kind else { return };
        let [name] = callee.tokens.0 else { return };
        if !conventions::is_in_capitals(name.text())
            || self.look_up(name.text(), env, Wanted::Any) != Ok(None)
        {
            return;
        }
        for argument in arguments {
            match (argument.kind, argument.tokens.0) {
                (ExprKind::Lambda(lambda), _) => {
                    _ = search.wrappers.insert(lambda.body.tokens.0.as_ptr(), name)
                }
                (ExprKind::Name(_), [word]) => _ = search.redeclared.insert(word.text(), name),
                _ => {}
            }
        }
    }

    /// A typedef or a variable of a namespace, which `expr` names, may be hidden by one that a macro declares. Nobody
    /// writes a local only to hide it so.
    fn doubt_outer_names(&mut self, expr: &'a Expr<'a>, env: Env, search: &Search<'a>) {
        if matches!(expr.kind, ExprKind::Lambda(_)) {
            return;
        }
        for word in expr.tokens.0.iter().filter(|token| token.is_word()) {
            let Some(hider) = search.redeclared.get(word.text()).copied().or(search.wrapper) else {
                continue;
            };
            let (home, tokens) = match self.isolated(|sema| sema.look_up(word.text(), env, Wanted::Any)).0 {
                Ok(Some(Entity::Alias(alias))) => (self[alias].env, self[alias].tokens),
                Ok(Some(Entity::Variable(variable))) => (self[variable].env, self[variable].tokens),
                _ => continue,
            };
            if self.is_namespace(home.scope) && tokens.span() != Span::NOWHERE {
                self.doubt_macro(hider.text(), hider.span, Some(word.text().to_owned()));
            }
        }
    }

    /// The kernels that `expr` itself names, or the template or lambda that it leads into.
    fn instances_at(
        &mut self,
        expr: &'a Expr<'a>,
        env: Env,
        leads: &FxHashSet<&'a str>,
        launched: &mut Vec<*const Name<'a>>,
    ) -> Outcome<Vec<InstanceId>> {
        let is_lead = |name: &Name<'a>| name.last().identifier().is_some_and(|name| leads.contains(name));
        let (kernel, arguments) = match expr.kind {
            ExprKind::Launch(launch) => (launch.kernel, launch.arguments),
            ExprKind::Call { callee, arguments } => {
                match LAUNCHERS.iter().find(|(name, _)| matches!(callee.tokens.0, [word] if word.is(name))) {
                    Some(&(_, first)) if first <= arguments.len() => (&arguments[0], &arguments[first..]),
                    _ => {
                        launched.extend(kernel_name(callee).map(std::ptr::from_ref));
                        let is_followed = leads.contains("()")
                            || kernel_name(callee).is_some_and(is_lead)
                            || self.has_generic_lambda(callee, env);
                        return if is_followed {
                            self.called_instance(callee, arguments, env, leads)
                        } else {
                            Ok(Vec::new())
                        };
                    }
                }
            }
            ExprKind::Name(name) if is_lead(name) && !launched.contains(&std::ptr::from_ref(name)) => {
                let Meaning::Functions(functions) = self.resolve_name(name, env)? else {
                    return Ok(Vec::new());
                };
                return self.named_instances(functions, name, env);
            }
            ExprKind::Lambda(lambda)
                if lambda.body.tokens.0.iter().any(|token| leads.contains(token.text())) =>
            {
                let closure = self.evaluate(expr, env)?;
                return self.lambda_instance(closure);
            }
            _ => return Ok(Vec::new()),
        };
        let Some(name) = kernel_name(kernel).filter(|name| is_lead(name)) else { return Ok(Vec::new()) };
        launched.push(name);
        self.launched_kernels(name, arguments, env)
    }

    /// Whether `callee` is a local that may be a lambda, whose arguments then choose the instance.
    fn has_generic_lambda(&mut self, callee: &'a Expr<'a>, env: Env) -> bool {
        let Some(name) = kernel_name(callee).and_then(Name::as_identifier) else { return false };
        match self.look_up(name, env, Wanted::Any) {
            Ok(Some(Entity::Variable(variable))) => has_auto(self[variable].written_type()),
            Ok(Some(Entity::Local(local))) => {
                self.as_class(local.object.ty).is_some_and(|class| self[class].closure.is_some())
            }
            _ => false,
        }
    }

    /// A generic lambda gets unknown arguments, which serves for the launches that do not depend on them.
    fn lambda_instance(&mut self, closure: Operand<'a>) -> Outcome<Vec<InstanceId>> {
        let Some(&function) = self.as_class(closure.ty).and_then(|class| self[class].methods.first()) else {
            return Ok(Vec::new());
        };
        let arguments = self.open_arguments(function);
        Ok(vec![self.instantiate(function, &arguments)?])
    }

    fn called_instance(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        env: Env,
        leads: &FxHashSet<&'a str>,
    ) -> Outcome<Vec<InstanceId>> {
        let instance = match self.callee(callee, env)? {
            Callee::Functions(overloads)
                if overloads.name.last().identifier().is_none_or(|name| leads.contains(name)) =>
            {
                let operands = self.operands(arguments, env)?;
                self.choose_overload(overloads, &operands, env)?
            }
            Callee::Operand(object) if self.as_class(object.ty).is_some() => {
                let Entity::Functions(functions) = self.find_in_type(object.ty, "()", env, Wanted::Any)?
                else {
                    return Ok(Vec::new());
                };
                let operands = self.operands(arguments, env)?;
                self.resolve_call(functions, &Call { object: Some(object), ..Call::new(&operands) })?
            }
            _ => return Ok(Vec::new()),
        };
        let function = &self[self[instance].function];
        let is_templated = function.is_template() || self[function.home].is_templated;
        Ok(if is_templated { vec![instance] } else { Vec::new() })
    }

    /// The instance of the kernel `name` that takes `arguments`. Where we cannot tell, each that may.
    pub(crate) fn launched_kernels(
        &mut self,
        name: &'a Name<'a>,
        arguments: &'a [Expr<'a>],
        env: Env,
    ) -> Outcome<Vec<InstanceId>> {
        let Meaning::Functions(functions) = self.resolve_name(name, env)? else { return Ok(Vec::new()) };
        let functions: Vec<FunctionId> =
            functions.iter().copied().filter(|&function| self[function].is_kernel).collect();
        let explicit: Option<Vec<Argument<'a>>> = self.explicit_template_arguments(name, env)?;
        // What the launch's arguments rest on does not matter where nothing is deduced from them.
        if let ([function], Some(explicit)) = (&functions[..], &explicit)
            && self.pack_flags(*function).eq(std::iter::repeat_n(false, explicit.len()))
        {
            return self.named_instances(&functions, name, env);
        }
        let Ok(operands) = self.operands(arguments, env) else {
            return self.named_instances(&functions, name, env);
        };
        let call = Call { template_arguments: explicit.as_deref(), ..Call::new(&operands) };
        let viable = self.viable_candidates(&functions, &call)?;
        let all: Vec<_> = viable.iter().map(|candidate| candidate.instance).collect();
        match self.best_viable(viable, &call) {
            Ok(Some(best)) => Ok(vec![best.instance]),
            _ if all.is_empty() && explicit.is_some() => self.named_instances(&functions, name, env),
            _ => Ok(all),
        }
    }
}
