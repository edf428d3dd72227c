//! Calls of the project's own functions and methods, and of those that the built-in library declares.
//!
//! A call's type comes from the callee's signature. Its body is stepped into only if a name, a handle or a
//! builder may pass through it, or if it is a wrapper.

use rustc_hash::FxHashMap;
use syn::{Expr, FnArg};

use super::interpreter::{Frame, Interpreter};
use super::value::{Closure, Content, Value};
use crate::base::diagnostics::Span;
use crate::read::rust::names::Namespace;
use crate::read::rust::program::{Definition, FunctionId};
use crate::read::rust::resolver::{Candidate, Context, given_arguments, parameter_names};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::{Type, TypeId};

/// Of calls within calls that are stepped into.
const DEEPEST_CALL: usize = 8;

/// A call whose operands have been evaluated.
pub(super) struct Call<'s> {
    pub name: String,
    /// From the name to the closing parenthesis.
    pub span: Span,
    /// Without the receiver.
    pub arguments: Vec<Value>,
    pub syntax: Vec<&'s Expr>,
    /// Those after `::<`.
    pub type_arguments: Vec<TypeId>,
}

impl Interpreter<'_> {
    fn operands<'s>(
        &mut self,
        name: &proc_macro2::Ident,
        parentheses: &syn::token::Paren,
        generics: Option<&syn::AngleBracketedGenericArguments>,
        arguments: impl IntoIterator<Item = &'s Expr>,
    ) -> Call<'s> {
        let syntax: Vec<&Expr> = arguments.into_iter().collect();
        let context = self.frame.context.clone();
        let generics = generics
            .map_or(syn::PathArguments::None, |list| syn::PathArguments::AngleBracketed(list.clone()));
        let type_arguments = given_arguments(&generics).map(|argument| match argument {
            syn::GenericArgument::Type(ty) => self.resolver.lower(ty, &context),
            _ => self.resolver.inferred(),
        });
        Call {
            type_arguments: type_arguments.collect(),
            name: name_of(name),
            span: self.program.span(name).to(self.program.sources.locate(parentheses.span.close())),
            arguments: syntax.iter().map(|argument| self.evaluate(argument)).collect(),
            syntax,
        }
    }

    /// A chain of method calls and `?` is run in a loop, since a builder's can be long.
    pub(super) fn chain(&mut self, last: &Expr) -> Value {
        let mut links = Vec::new();
        let mut first = last;
        while let Expr::MethodCall(syn::ExprMethodCall { receiver: inner, .. })
        | Expr::Try(syn::ExprTry { expr: inner, .. }) = first
        {
            links.push(first);
            first = inner;
        }
        let mut value = self.evaluate(first);
        for link in links.into_iter().rev() {
            value = match (link, &value.content) {
                (_, Content::Diverges) | (Expr::Try(_), Content::Error) => return Value::DIVERGES,
                (Expr::MethodCall(syntax), _) => {
                    let call = self.operands(
                        &syntax.method,
                        &syntax.paren_token,
                        syntax.turbofish.as_ref(),
                        &syntax.args,
                    );
                    self.nested(|interpreter| interpreter.method(value, &syntax.receiver, call))
                }
                _ => value,
            };
        }
        value
    }

    fn method(&mut self, receiver: Value, receiver_syntax: &Expr, call: Call<'_>) -> Value {
        let found = receiver.ty.and_then(|ty| self.method_of(ty, &call.name));
        let is_users = found.as_ref().is_some_and(|found| self.is_users(found));
        if !is_users && let Some(value) = self.api_method(&receiver, receiver_syntax, &call) {
            return value;
        }
        if found.is_none()
            && let Some(value) = self.standard_method(&receiver, receiver_syntax, &call)
        {
            return value;
        }
        if let Some(found) = found.or_else(|| self.only_method_named(&receiver, &call)) {
            if self.takes_mutable_self(&found) {
                self.forget(receiver_syntax);
            }
            let source = receiver.content.clone();
            let mut value = self.apply(found, Some(receiver), call);
            // A program's builder hands its source on to the program.
            if !is_users
                && matches!(source, Content::Text(_))
                && value.ty.is_some_and(|ty| self.holds_handle(ty))
            {
                value.content = source;
            }
            return value;
        }
        if self.extends_result(&call.name) {
            return receiver;
        }
        self.forget(receiver_syntax);
        self.unknown_call(&call.arguments);
        self.unknown_method(receiver, &call)
    }

    fn is_users(&self, found: &Candidate) -> bool {
        matches!(found.definition, Definition::Function(id) if !self.program.is_built_in(self.program[id].scope))
    }

    fn takes_mutable_self(&self, found: &Candidate) -> bool {
        let Definition::Function(id) = found.definition else { return false };
        self.program[id].signature.receiver().is_some_and(|receiver| receiver.mutability.is_some())
    }

    fn method_of(&mut self, ty: TypeId, name: &str) -> Option<Candidate> {
        if let Some(found) = self.resolver.associated_value(ty, name) {
            return Some(found);
        }
        let target = match self.element_of(&Value::of_type(Some(ty))).ty {
            Some(element) => self.resolver.types.intern(Type::Slice(element)),
            None => self.deref_target(ty)?,
        };
        self.resolver.associated_value(target, name)
    }

    pub(super) fn deref_target(&mut self, ty: TypeId) -> Option<TypeId> {
        let found = self.resolver.trait_item(ty, None, "Target", Namespace::Type)?;
        let Definition::Alias(id) = found.definition else { return None };
        self.written_type(self.program[id].ty.as_ref()?, &found.context)
    }

    /// Where the receiver's type is not known: the project's only method of this name, if it bears on a launch.
    fn only_method_named(&mut self, receiver: &Value, call: &Call<'_>) -> Option<Candidate> {
        let is_builder = |value: &Value| matches!(value.content, Content::Builder(_));
        if receiver.ty.is_some() && !(is_builder(receiver) && self.is_extension_method(&call.name)) {
            return None;
        }
        let program = self.program;
        let mut namesakes =
            program.members.get(&call.name)?.iter().filter_map(|member| match member.definition {
                Definition::Function(id) if program[id].body.is_some() => Some(id),
                _ => None,
            });
        let (Some(id), None) = (namesakes.next(), namesakes.next()) else { return None };
        let signature = &program[id].signature;
        if signature.receiver().is_none() || signature.inputs.len() != call.arguments.len() + 1 {
            return None;
        }
        let mut context = self.resolver.function_context(&program[id]);
        let returned = self.return_type(id, &context);
        let bears_on_launch = is_builder(receiver)
            || call.arguments.iter().any(is_builder)
            || self.wrappers.contains(&id)
            || returned.is_some_and(|ty| self.holds_handle(ty));
        // The `impl`'s parameters are not the caller's, whatever their names.
        for (_, ty) in context.generics.iter_mut().filter(|(name, _)| name != "Self") {
            *ty = self.resolver.inferred();
        }
        bears_on_launch.then_some(Candidate { definition: Definition::Function(id), context })
    }

    /// Whether a trait of the project has this method, which is the only way to add one to a library's type.
    pub(super) fn is_extension_method(&self, name: &str) -> bool {
        let mut members = self.program.members.get(name).into_iter().flatten();
        members.any(|member| self.program[member.owner].self_type.is_none())
    }

    /// Whether the project adds this method to `Result` to change its error, and so leaves its value alone.
    fn extends_result(&mut self, name: &str) -> bool {
        let Some(Definition::Data(id)) = self.resolver.names.built_in(&["std", "result", "Result"]) else {
            return false;
        };
        let value =
            self.resolver.types.intern(Type::Parameter { name: "the value".to_owned(), is_sized: true });
        let arguments = vec![value, self.resolver.inferred()];
        let result = self.resolver.types.intern(Type::Data { id, arguments });
        match self.resolver.associated_value(result, name) {
            Some(Candidate { definition: Definition::Function(id), context }) => {
                self.return_type(id, &context) == Some(value)
            }
            _ => false,
        }
    }

    pub(super) fn call(&mut self, syntax: &syn::ExprCall) -> Value {
        let (Expr::Path(path), None) = (&*syntax.func, self.variable_named_by(&syntax.func)) else {
            let callee = self.evaluate(&syntax.func);
            let arguments: Vec<Value> = syntax.args.iter().map(|argument| self.evaluate(argument)).collect();
            return match &callee.content {
                Content::Closure(closure) => self.call_closure(closure, &arguments),
                _ => self.unknown_call(&arguments),
            };
        };
        let Some(segment) = path.path.segments.last() else { return Value::UNKNOWN };
        let generics =
            if let syn::PathArguments::AngleBracketed(list) = &segment.arguments { Some(list) } else { None };
        let call = self.operands(&segment.ident, &syntax.paren_token, generics, &syntax.args);
        let context = self.frame.context.clone();
        let owner = self.resolver.owner_of(path, &context);
        let found = self.resolver.value_named(path, &context);
        if !found.as_ref().is_some_and(|found| self.is_users(found))
            && let Some(value) = self
                .api_function(owner, &path.path, &call)
                .or_else(|| self.standard_function(owner, &path.path, &call))
        {
            return value;
        }
        let positions = || {
            call.arguments
                .iter()
                .enumerate()
                .map(|(index, value)| (index.to_string(), value.clone()))
                .collect()
        };
        match found.as_ref().map(|found| found.definition) {
            Some(Definition::Function(_)) => {
                found.map_or(Value::UNKNOWN, |found| self.apply(found, None, call))
            }
            Some(definition @ (Definition::Data(id) | Definition::Variant(id, _))) => {
                let arguments = self.inferred_arguments(id);
                let ty = Some(self.resolver.types.intern(Type::Data { id, arguments }));
                if definition == Definition::Data(id) {
                    self.construct(ty, positions())
                } else {
                    Value { ty, ..self.unknown_call(&call.arguments) }
                }
            }
            _ if last_name(&path.path) == "Self" => self.construct(context.generic("Self"), positions()),
            _ => {
                self.unknown_call(&call.arguments);
                // A type's constructor is taken to give that type, even where it is derived or not in sight.
                let is_constructor =
                    ["default", "new", "zeroed", "splat", "from"].contains(&call.name.as_str());
                Value::of_type(owner.filter(|_| is_constructor).and_then(|ty| self.seen_through(ty)))
            }
        }
    }

    /// What code that is not followed may do with its arguments: call a closure, or add to a builder.
    pub(super) fn unknown_call(&mut self, arguments: &[Value]) -> Value {
        for argument in arguments {
            if let Content::Closure(closure) = &argument.content {
                self.repeatedly(|interpreter| interpreter.call_closure(closure, &[]));
            }
            self.escape(&argument.content);
        }
        Value::UNKNOWN
    }

    pub(super) fn call_closure(&mut self, closure: &Closure, arguments: &[Value]) -> Value {
        let mut frame = Frame::new(closure.function, closure.context.clone());
        frame.variables = closure.captured.clone();
        frame.macro_call = closure.macro_call;
        let outer = std::mem::replace(&mut self.frame, frame);
        // Its launches belong to the function that it is written in, not to the one that calls it.
        let inner_calls = self.calls.split_off(closure.call_depth.min(self.calls.len()));
        for (position, pattern) in closure.syntax.inputs.iter().enumerate() {
            self.bind(pattern, arguments.get(position).cloned().unwrap_or(Value::UNKNOWN));
        }
        let at_end = self.evaluate(&closure.syntax.body);
        let value = self.join_returns(at_end);
        self.calls.extend(inner_calls);
        self.frame = outer;
        value
    }

    fn return_type(&mut self, id: FunctionId, context: &Context) -> Option<TypeId> {
        let syn::ReturnType::Type(_, returned) = &self.program[id].signature.output else { return None };
        self.written_type(returned, context)
    }

    pub(super) fn apply(&mut self, found: Candidate, receiver: Option<Value>, call: Call<'_>) -> Value {
        let Definition::Function(id) = found.definition else { return self.unknown_call(&call.arguments) };
        let arguments: Vec<Value> = receiver.into_iter().chain(call.arguments).collect();
        let context = self.infer_generics(id, found.context, &call.type_arguments, &arguments);
        let ty = self.return_type(id, &context);
        let is_name =
            ty.is_some_and(|ty| self.resolver.types[ty] == Type::Str || self.is_built_in(ty, &["String"]));
        let passes =
            |test: fn(&Content) -> bool| arguments.iter().any(|argument| argument.content.any(&test));
        let is_worth_entering = self.wrappers.contains(&id)
            || passes(|content| matches!(content, Content::Builder(_) | Content::Kernel(_)))
            || is_name
            || ty.is_some_and(|ty| self.holds_handle(ty) || self.holds_name(ty));
        let may_enter = self.calls.len() < DEEPEST_CALL && !self.functions_in_progress.contains(&id);
        if !is_worth_entering || !may_enter || self.program[id].block().is_none() {
            self.unknown_call(&arguments);
            return Value::of_type(ty);
        }
        self.calls.push(self.written_at(call.span));
        let value = self.evaluate_body(id, context, arguments);
        self.calls.pop();
        self.with_declared_type(value, ty)
    }

    /// Whether it is a tuple with a string in it, such as a kernel's name beside its block size.
    fn holds_name(&self, ty: TypeId) -> bool {
        let Type::Tuple(elements) = &self.resolver.types[ty] else { return false };
        elements
            .iter()
            .filter_map(|&ty| self.seen_through(ty))
            .any(|ty| self.resolver.types[ty] == Type::Str || self.is_built_in(ty, &["String"]))
    }

    /// Binds a function's type parameters, and those of its `impl` that are still unknown, from a call.
    fn infer_generics(
        &mut self,
        id: FunctionId,
        mut context: Context,
        given: &[TypeId],
        arguments: &[Value],
    ) -> Context {
        let function = &self.program[id];
        for (position, name) in parameter_names(&function.signature.generics).enumerate() {
            let ty = given.get(position).copied().unwrap_or_else(|| self.resolver.inferred());
            context.generics.push((name, ty));
        }
        let mut open = context.clone();
        for (name, ty) in &mut open.generics {
            if self.resolver.types.is_unknown(*ty) {
                *ty = self.resolver.types.intern(Type::Variable(name.clone()));
            }
        }
        let mut found = FxHashMap::default();
        for (input, argument) in function.signature.inputs.iter().zip(arguments) {
            let (FnArg::Typed(input), Some(mut actual)) = (input, argument.ty) else { continue };
            let mut pattern = self.resolver.lower(&input.ty, &open);
            while let Type::Pointer { pointee, is_reference: true } = self.resolver.types[pattern] {
                pattern = pointee;
            }
            if matches!(self.resolver.types[pattern], Type::Slice(_))
                && let Some(element) = self.element_of(argument).ty
            {
                actual = self.resolver.types.intern(Type::Slice(element));
            }
            self.resolver.unify(pattern, actual, &mut found);
        }
        for (name, ty) in &mut context.generics {
            *ty = found.get(name).copied().unwrap_or(*ty);
        }
        let self_syntax = function.owner.and_then(|owner| self.program[owner].self_type.as_ref());
        if let Some(syntax) = self_syntax.filter(|_| !found.is_empty()) {
            let ty = self.resolver.lower(syntax, &context);
            context.generics.push(("Self".to_owned(), ty));
        }
        context
    }

    pub(super) fn evaluate_body(&mut self, id: FunctionId, context: Context, arguments: Vec<Value>) -> Value {
        let program = self.program;
        let Some(block) = program[id].block() else { return Value::UNKNOWN };
        let outer = std::mem::replace(&mut self.frame, Frame::new(Some(id), context.clone()));
        self.functions_in_progress.push(id);
        let inputs = &program[id].signature.inputs;
        // Where `cfg` decides which parameters there are, it also decides which argument is whose.
        let is_lined_up = inputs.iter().all(|input| match input {
            FnArg::Typed(typed) => program.config.exists(&typed.attrs) == Truth::Yes,
            FnArg::Receiver(_) => true,
        });
        let mut arguments = arguments.into_iter().filter(|_| is_lined_up);
        for input in inputs {
            let argument = arguments.next().unwrap_or(Value::UNKNOWN);
            match input {
                FnArg::Receiver(receiver) => {
                    let declared = self.written_type(&receiver.ty, &context);
                    let value = self.with_declared_type(argument, declared);
                    self.add_variable("self".to_owned(), receiver.mutability.is_some(), value);
                }
                FnArg::Typed(typed) => {
                    let declared = self.written_type(&typed.ty, &context);
                    // Given for a generic parameter, a literal keeps its default type.
                    let is_generic = declared.is_none() && is_generic_parameter(&typed.ty, &context);
                    let value =
                        if is_generic { argument } else { self.with_declared_type(argument, declared) };
                    self.bind(&typed.pat, value);
                }
            }
        }
        let at_end = self.nested(|interpreter| interpreter.block(block));
        let value = self.join_returns(at_end);
        self.functions_in_progress.pop();
        self.frame = outer;
        value
    }
}

fn is_generic_parameter(ty: &syn::Type, context: &Context) -> bool {
    match ty {
        syn::Type::ImplTrait(_) => true,
        syn::Type::Reference(reference) => is_generic_parameter(&reference.elem, context),
        syn::Type::Path(path) => {
            path.path.get_ident().is_some_and(|name| context.generic(&name_of(name)).is_some())
        }
        _ => false,
    }
}
