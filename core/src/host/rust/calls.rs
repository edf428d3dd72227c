//! What a call means: a row of a library, a function of the project, the standard library, or something out of sight.

use syn::Expr;

use super::patterns::Constructor;
use super::types::is_among;
use super::values::Origin;
use super::{Rust, Typed};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::host::engine::{Sort, Value};
use crate::read::rust::names::Namespace;
use crate::read::rust::program::{Definition, FunctionId};
use crate::read::rust::resolver::{Candidate, Context, given_arguments};
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::TypeId;

/// Methods of the standard library and of its like that leave their receiver as it is.
const LOOKING: &str = "all any capacity contains ends_with eq find fold inline_size max min ne position product spilled \
    starts_with sum to_owned";

/// A call whose operands have been evaluated.
pub(super) struct Call<'s> {
    pub name: String,
    /// From the name to the closing parenthesis.
    pub span: Span,
    /// Without the receiver.
    pub arguments: Vec<Typed>,
    /// Of each argument, or empty if the call is not written out.
    pub syntax: Vec<&'s Expr>,
    pub receiver_syntax: Option<&'s Expr>,
    /// Those after `::<`.
    pub type_arguments: Vec<TypeId>,
}

impl Call<'_> {
    /// One that the language or the standard library makes.
    pub fn implied(name: &str, span: Span, arguments: Vec<Typed>) -> Self {
        Self {
            name: name.to_owned(),
            span,
            arguments,
            syntax: Vec::new(),
            receiver_syntax: None,
            type_arguments: Vec::new(),
        }
    }
}

impl Rust<'_> {
    /// None if no path gets past its operands.
    fn operands<'s>(
        &mut self,
        name: &proc_macro2::Ident,
        parentheses: &syn::token::Paren,
        generics: &syn::PathArguments,
        syntax: Vec<&'s Expr>,
    ) -> Option<Call<'s>> {
        let arguments = syntax.iter().map(|argument| self.evaluate(argument)).collect();
        let type_arguments = given_arguments(generics).map(|argument| match argument {
            syn::GenericArgument::Type(ty) if !matches!(ty, syn::Type::Infer(_)) => self.local_type(ty),
            syn::GenericArgument::Const(length) => {
                self.resolver.array_length(length, &self.frame.context.clone())
            }
            _ => self.types.unknown,
        });
        let type_arguments = type_arguments.collect();
        let name_span = self.program.span(name);
        let span = self.written_at(name_span.to(self.program.sources.locate(parentheses.span.close())));
        let name = name_of(name);
        if !self.step() {
            return None;
        }
        if self.rows.launching_api(&name).is_some() {
            self.reached.insert(name_span);
        }
        self.move_to(span);
        Some(Call { syntax, type_arguments, ..Call::implied(&name, span, arguments) })
    }

    /// The argument at `position`, with the place where it is written unless it has one already.
    pub(super) fn placed_argument(&self, call: &Call<'_>, position: usize) -> Typed {
        let mut argument = call.arguments[position].clone();
        if let (None, Some(syntax)) = (argument.origin, call.syntax.get(position)) {
            argument.origin = Some(Origin {
                span: self.argument_span(syntax),
                time: self.frame.closure_made.unwrap_or(self.machine.now()),
            });
        }
        argument
    }

    /// A chain of method calls and `?` is run in a loop, since a builder's can be long.
    pub(super) fn chain(&mut self, last: &Expr) -> Typed {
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
            let Expr::MethodCall(syntax) = link else {
                value = self.try_operator(value);
                continue;
            };
            let generics =
                syntax.turbofish.clone().map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed);
            let Some(call) =
                self.operands(&syntax.method, &syntax.paren_token, &generics, syntax.args.iter().collect())
            else {
                return self.never();
            };
            value = self.method(value, &Call { receiver_syntax: Some(first), ..call });
        }
        value
    }

    pub(super) fn method(&mut self, receiver: Typed, call: &Call<'_>) -> Typed {
        let receiver = self.with_object_type(receiver);
        if let Some(result) =
            self.own_row(Some(&receiver), receiver.ty, call).or_else(|| self.wrapper_method(&receiver, call))
        {
            return result;
        }
        // The receiver, and then what it derefs to.
        let mut ty = receiver.ty;
        for derefs in 0..limits::rust::TYPE_LEVELS {
            if let Some(result) = self.method_of_type(&receiver, derefs, ty, call) {
                return result;
            }
            let Some(target) = self.deref_target(ty) else { break };
            ty = target;
        }
        if let Some(result) =
            self.row_by_name(&receiver, call).or_else(|| self.standard_method(&receiver, call))
        {
            return result;
        }
        if ty != receiver.ty {
            let target = self.dereferenced(receiver.clone());
            if let Some(result) = self.standard_method(&target, call) {
                return result;
            }
        }
        self.method_of_any(&receiver, call).unwrap_or_else(|| self.unseen_method(receiver, call))
    }

    /// The call as one of a method of `ty`, to which the receiver leads through so many `Deref`s.
    fn method_of_type(
        &mut self,
        receiver: &Typed,
        derefs: usize,
        ty: TypeId,
        call: &Call<'_>,
    ) -> Option<Typed> {
        let found = self.member(ty, &call.name).filter(|found| self.takes(found, call));
        let is_own = found.as_ref().is_some_and(|found| self.own_function(found).is_some());
        let row = if is_own { None } else { self.row_of_type(ty, &call.name) };
        if (found.is_none() && row.is_none()) || self.is_abstract(ty) {
            return None;
        }
        let mut receiver = self.payload(receiver);
        for _ in 0..derefs {
            receiver = self.dereferenced(receiver);
        }
        match row {
            Some(row) => self.library_call(row, Some(&receiver), call),
            None => Some(self.call_function(found?, Some(receiver), call)),
        }
    }

    /// Whether a method can be given these arguments. The built-in library does not state all its parameters.
    fn takes(&self, found: &Candidate, call: &Call<'_>) -> bool {
        let Definition::Function(id) = found.definition else { return false };
        let signature = &self.program[id].signature;
        self.own_function(found).is_none()
            || (signature.receiver().is_some() && signature.inputs.len() == call.arguments.len() + 1)
    }

    pub(super) fn own_function(&self, found: &Candidate) -> Option<FunctionId> {
        let Definition::Function(id) = found.definition else { return None };
        Some(id).filter(|&id| !self.program.is_built_in(self.program[id].scope))
    }

    /// What the project's own `Deref` gives.
    pub(super) fn dereferenced(&mut self, typed: Typed) -> Typed {
        let ty = self.deref_target(typed.ty).unwrap_or(self.types.unknown);
        let Some(found) = self.member(typed.ty, "deref") else { return self.unknown_of(ty) };
        let is_mutable = typed.is_mutable;
        let target =
            self.call_function(found, Some(typed), &Call::implied("deref", Span::NOWHERE, Vec::new()));
        Typed { is_mutable, ..Typed::new(target.value, ty) }
    }

    /// A value where a type is declared for it, which is better than an inferred one and settles a literal's.
    pub(super) fn coerced(&mut self, mut typed: Typed, declared: TypeId) -> Typed {
        for _ in 0..limits::rust::TYPE_LEVELS {
            let is_other = self.own_data(declared) != self.own_data(typed.ty) && !self.is_unknown(declared);
            if !is_other || self.is_abstract(declared) || self.deref_target(typed.ty).is_none() {
                break;
            }
            typed = self.dereferenced(typed);
        }
        let typed = self.as_map(typed, declared);
        let mut typed = self.as_string(typed, declared);
        if self.pointee_type(declared).is_some() && typed.references > 0 && !self.is_string(typed.ty) {
            return self.address_of(typed);
        }
        if declared != typed.ty && !self.is_unknown(declared) {
            typed.typing = None;
        }
        // An array that is passed as a slice is still as long as it was.
        if self.array_length(typed.ty).is_some() && self.array_length(declared).is_none() {
            let list = self.spelled_out(&typed);
            if list != typed.value {
                (typed.value, typed.place) = (list, None);
            }
        }
        let ty = if self.is_missing(declared) { declared } else { self.merged(declared, typed.ty) };
        Typed { ty, ..typed }
    }

    pub(super) fn call(&mut self, syntax: &syn::ExprCall) -> Typed {
        let mut callee = &*syntax.func;
        while let Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) = callee
        {
            callee = expr;
        }
        let none = syn::PathArguments::None;
        let unnamed = proc_macro2::Ident::new("closure", syntax.paren_token.span.open());
        let (name, generics) = match callee {
            Expr::Path(path) if let Some(last) = path.path.segments.last() => (&last.ident, &last.arguments),
            Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => (name, &none),
            _ => (&unnamed, &none),
        };
        let value = match callee {
            Expr::Path(path) => path.path.get_ident().and_then(|name| self.variable(&name_of(name))),
            _ => Some(self.evaluate(callee)),
        };
        let Some(call) = self.operands(name, &syntax.paren_token, generics, syntax.args.iter().collect())
        else {
            return self.never();
        };
        match (value, callee) {
            // A function pointer is the library's function that it is named after.
            (Some(value), _) => self.c_call(&call).unwrap_or_else(|| self.call_value(&value, &call)),
            (None, Expr::Path(path)) => self.call_path(path, &self.frame.context.clone(), &call),
            (None, _) => self.unknown(),
        }
    }

    pub(super) fn call_path(&mut self, path: &syn::ExprPath, context: &Context, call: &Call<'_>) -> Typed {
        let owner = self.resolver.owner_of(path, context);
        let owner_type = owner.unwrap_or(self.types.unknown);
        if let Some(result) = self.own_row(None, owner_type, call).or_else(|| self.c_call(call)) {
            return result;
        }
        if let Some(result) = owner.and_then(|owner| self.function_of_any(owner, None, call)) {
            return result;
        }
        let found = self.resolver.value_named(path, context);
        if found.as_ref().and_then(|found| self.own_function(found)).is_none()
            && let Some(result) = self
                .function_row(owner, &path.path, call)
                .or_else(|| self.standard_function(owner, &path.path, call))
        {
            return result;
        }
        if let Some(found) = found.filter(|found| matches!(found.definition, Definition::Function(_))) {
            return self.call_function(found, None, call);
        }
        if call.name.starts_with(char::is_uppercase)
            && let Some(named) = self.tuple_constructor(&path.path, context)
        {
            let fields = call
                .arguments
                .iter()
                .enumerate()
                .map(|(position, field)| (position.to_string(), field.clone()));
            return self.construct(named, fields.collect(), None);
        }
        // A type's constructor is taken to give that type, even where it is derived or not in sight.
        let is_constructor = is_among(&call.name, "default new zeroed splat from");
        let ty = match owner {
            Some(owner) if is_constructor => self.seen_through(owner),
            _ => self.types.unknown,
        };
        self.unfollowed(None, call, ty)
    }

    fn tuple_constructor(&mut self, path: &syn::Path, context: &Context) -> Option<Constructor> {
        let named = self.constructor(path);
        let is_declared = self.resolver.names.resolve(context.scope, path, Namespace::Type).is_ok();
        (is_declared || named.variant.is_some() || last_name(path) == "Self").then_some(named)
    }

    fn unseen_method(&mut self, receiver: Typed, call: &Call<'_>) -> Typed {
        // A builder's other methods set its options, and give it back.
        let is_builder = self.resolver.built_in_name(receiver.ty).is_some_and(|name| {
            name.ends_with("Builder") || is_among(&name, "LaunchArgs ExecuteKernel KernelCmd")
        });
        if is_builder && !call.name.contains("arg") && !self.is_extension_method(&call.name) {
            return receiver;
        }
        let is_library_handle = receiver
            .value
            .possibilities()
            .any(|one| self.machine.is_kernel(one) || self.machine.is_program(one));
        if is_library_handle && !call.name.contains("arg") {
            return self.unfollowed(None, call, self.types.unknown);
        }
        let is_changed = receiver.is_mutable && !is_among(&call.name, LOOKING);
        let result = self.unfollowed(
            Some(&Typed { is_mutable: is_changed, ..receiver.clone() }),
            call,
            self.types.unknown,
        );
        if is_builder { receiver } else { result }
    }

    /// A call of code that is not in sight. It may run closures, change what it borrows, and set arguments.
    pub(super) fn unfollowed(&mut self, receiver: Option<&Typed>, call: &Call<'_>, ty: TypeId) -> Typed {
        let cause = self.call_cause(&call.name);
        let values: Vec<Value> =
            receiver.into_iter().chain(&call.arguments).map(|one| one.value.clone()).collect();
        self.escape(&values, cause);
        for argument in &call.arguments {
            self.call_from_outside(argument, call.span);
        }
        self.passed_over(receiver, call, ty)
    }

    /// What is left of a call that is not followed, once its closures and handles have been seen to.
    pub(super) fn passed_over(&mut self, receiver: Option<&Typed>, call: &Call<'_>, ty: TypeId) -> Typed {
        let result = self.unknown_result(receiver, call, ty);
        if call.name == "len" && call.arguments.is_empty() {
            self.run.counts.extend(result.value.first_unknown());
        }
        result
    }

    fn unknown_result(&mut self, receiver: Option<&Typed>, call: &Call<'_>, ty: TypeId) -> Typed {
        self.move_to(call.span);
        let cause = self.call_cause(&call.name);
        let lent = call.arguments.iter().filter(|argument| argument.references > 0);
        let mut is_pure = receiver.is_some() || !call.arguments.is_empty();
        for changed in receiver.into_iter().chain(lent).filter(|one| one.is_mutable) {
            self.disturb(changed, cause);
            is_pure = false;
        }
        for operand in receiver.into_iter().chain(&call.arguments) {
            self.disturb_pointee(&operand.value, cause);
        }
        let mut values: Vec<Value> =
            receiver.into_iter().chain(&call.arguments).map(|one| one.value.clone()).collect();
        values.extend(call.type_arguments.iter().map(|&ty| Value::text(&self.resolver.spell(ty))));
        // Asking the same twice gives the same answer, so that two tests of `x.rank()` go the same way.
        let value = if is_pure {
            self.machine.derive(&call.name, &values, Some(cause), Sort::Any)
        } else {
            self.machine.unknown(cause)
        };
        Typed::new(value, ty)
    }
}
