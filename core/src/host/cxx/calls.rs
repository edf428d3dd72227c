//! What a call expression calls: a row of the libraries, a function of the project, a lambda, or something unseen.

use super::Cxx;
use super::index::Special;
use super::names::Meaning;
use super::overloads::Callee;
use super::terms::{Held, Native, Term};
use super::types::{Kind, Library, Ty, last_part};
use crate::host::engine::{Cause, FunctionId, Role, Value, for_each};
use crate::read::cxx::syntax::{Expr, ExprKind, Name, SegmentKind, Tokens, UnaryOperator};

/// A call with its operands worked out.
pub(super) struct Call<'c, 'a> {
    /// The last part of the callee's name.
    pub word: &'a str,
    pub receiver: Option<&'c Term<'a>>,
    /// The template arguments that are written.
    pub explicit: &'c [Ty],
    pub operands: &'c [Term<'a>],
    pub tokens: Tokens<'a>,
}

fn word_of<'a>(name: &Name<'a>) -> &'a str {
    match name.last().kind {
        SegmentKind::Identifier(word) | SegmentKind::Operator(word) => word,
        _ => "~",
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn call(
        &mut self,
        mut callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let whole = callee;
        while let ExprKind::Paren(inner)
        | ExprKind::Unary { operator: UnaryOperator::Dereference, operand: inner } = callee.kind
        {
            callee = inner;
        }
        let is_plain = std::ptr::eq(whole, callee);
        match callee.kind {
            ExprKind::Name(name) if is_plain || self.rows.named_after(word_of(name)).is_some() => {
                self.call_name(name, arguments, tokens)
            }
            ExprKind::Member { base, is_arrow, member }
                if is_plain || self.rows.named_after(word_of(member)).is_some() =>
            {
                let object = self.object_before(base, is_arrow);
                let operands = self.operands(arguments);
                let explicit = self.template_arguments(member.last().arguments);
                let call = Call {
                    word: word_of(member),
                    receiver: Some(&object),
                    explicit: &explicit,
                    operands: &operands,
                    tokens,
                };
                self.call_member(&object, member, &call)
            }
            ExprKind::Name(name) if let Meaning::Type(ty) = self.meaning(name) => {
                let operands = self.operands(arguments);
                self.constructed(ty, &operands, name.tokens, tokens)
            }
            _ => {
                let function = self.evaluate(whole);
                let operands = self.operands(arguments);
                let word =
                    whole.tokens.0.iter().rfind(|token| token.is_word()).map_or("", |token| token.text());
                self.call_value(
                    &function,
                    &Call { word, receiver: None, explicit: &[], operands: &operands, tokens },
                )
            }
        }
    }

    fn call_name(&mut self, name: &'a Name<'a>, arguments: &'a [Expr<'a>], tokens: Tokens<'a>) -> Term<'a> {
        let meaning = self.meaning(name);
        let operands = self.operands(arguments);
        if let Meaning::Type(ty) = meaning {
            return self.constructed(ty, &operands, name.tokens, tokens);
        }
        let explicit = self.template_arguments(name.last().arguments);
        let mut call =
            Call { word: word_of(name), receiver: None, explicit: &explicit, operands: &operands, tokens };
        self.move_to(tokens);
        let is_method = matches!(meaning, Meaning::Functions(_, Some(_))) && self.frame.this.is_some();
        let this = is_method.then(|| self.own_object(tokens));
        call.receiver = this.as_ref();
        let is_function = matches!(&meaning, Meaning::Functions(functions, _) if self.is_defined(self.index[functions[0]].name));
        if let Some(result) = self.call_row_named(&call, is_function) {
            return result;
        }
        match meaning {
            Meaning::Functions(functions, through) => {
                let is_virtual = name.qualifier().is_empty();
                self.call_declared(&functions, through, is_virtual, &call)
            }
            Meaning::Undeclared(qualified) => self.call_undeclared(qualified, name, &call),
            Meaning::Dependent(_) => self.unseen_result(&call),
            _ => {
                let function = self.named(meaning, name);
                self.call_value(&function, &call)
            }
        }
    }

    fn call_undeclared(&mut self, qualified: &'a str, name: &'a Name<'a>, call: &Call<'_, 'a>) -> Term<'a> {
        // A member of a base that is a library's.
        if let (true, Some(_)) = (name.qualifier().is_empty(), &self.frame.this) {
            let this = self.own_object(call.tokens);
            if let Some(result) =
                self.as_library(&this).and_then(|base| self.call_library_method(&base, call))
            {
                return result;
            }
        }
        let functions = self.functions_without_declaration(call);
        if !functions.is_empty() {
            return self.call_declared(&functions, None, false, call);
        }
        if let Some(result) = self
            .call_standard(call)
            .or_else(|| self.call_c_library(call))
            .or_else(|| self.call_gpu_library(qualified, call))
        {
            return result;
        }
        let ty = self.library_type(qualified, name.last());
        let is_type = self.types.library(ty) != Some(Library::Other)
            || self.is_handle(ty)
            || (call.operands.len() != 1 || !self.is_defined(call.word)) && self.is_built_in_type(ty);
        if is_type {
            return self.constructed(ty, call.operands, name.tokens, call.tokens);
        }
        if qualified.starts_with("std::") {
            let value = self.call_other_standard(call);
            return self.term(Ty::UNKNOWN, value, call.tokens);
        }
        self.unseen_result(call)
    }

    /// Whether a name that is called is one of the types that need no header, as in `size_t(n)`.
    fn is_built_in_type(&mut self, ty: Ty) -> bool {
        let Kind::Library(name, _) = self.types.kind(ty) else { return false };
        let name = last_part(name);
        let may_be = name.ends_with("_t")
            || name.starts_with("cl_")
            || name.ends_with(|last: char| last.is_ascii_digit())
            || name.len() <= 6;
        (may_be || name == "CUdeviceptr") && self.size_of(ty).is_some()
    }

    /// Those of the project that a name may mean whose header is missing, or which its operands' namespaces have.
    fn functions_without_declaration(&self, call: &Call<'_, 'a>) -> Vec<FunctionId> {
        let is_free = |function: &FunctionId| {
            let function = &self.index[*function];
            matches!(function.role, Special::Ordinary)
                && !function.flags.is_static
                && self.index[function.site.scope].class.is_none()
        };
        let mut functions: Vec<FunctionId> =
            self.index.bodies.get(call.word).into_iter().flatten().copied().filter(is_free).collect();
        let is_of_search = |function: &FunctionId| self.machine.role(*function) != Role::Plain;
        let is_seen =
            |function: &FunctionId| self.index.sees(self.frame.env.unit, self.index[*function].site.origin);
        functions.retain(|function| {
            is_of_search(function)
                || (is_seen(function) && call.operands.iter().any(|term| self.types.class(term.ty).is_some()))
        });
        functions.sort_by_key(|&function| std::cmp::Reverse(self.closeness(function)));
        functions
    }

    fn call_member(&mut self, object: &Term<'a>, member: &'a Name<'a>, call: &Call<'_, 'a>) -> Term<'a> {
        self.move_to(call.tokens);
        let found = match member.qualifier() {
            [] => self.in_class(object.ty, member.last(), false),
            _ => Some(self.meaning(member)),
        };
        let is_function = matches!(&found, Some(Meaning::Functions(..))) && self.is_defined(call.word);
        if let Some(result) = self.call_row_named(call, is_function) {
            return result;
        }
        match found {
            Some(Meaning::Functions(functions, _)) => {
                self.call_summarised(&functions, call).unwrap_or_else(|| {
                    self.call_declared(&functions, Some(object.ty), member.qualifier().is_empty(), call)
                })
            }
            Some(Meaning::Variable(..)) => {
                let function = self.member_of(object, member.last(), member.tokens);
                self.call_value(&function, &Call { receiver: None, ..*call })
            }
            _ => {
                let base = self.as_library(object).unwrap_or_else(|| object.clone());
                let mut typed = None;
                if let ([ty], [.., value], Some([written])) =
                    (call.explicit, call.operands, member.last().arguments)
                {
                    typed = Some(self.converted_to(*ty, value, written.value));
                }
                let operands = match typed {
                    Some(value) => [&call.operands[..call.operands.len() - 1], &[value]].concat(),
                    None => call.operands.to_vec(),
                };
                let call = Call { operands: &operands, ..*call };
                self.call_library_method(&base, &call).unwrap_or_else(|| self.unseen_result(&call))
            }
        }
    }

    fn call_library_method(&mut self, object: &Term<'a>, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let call = Call { receiver: Some(object), ..*call };
        self.call_binding_method(object, &call).or_else(|| self.call_standard_method(object, &call))
    }

    fn call_declared(
        &mut self,
        functions: &[FunctionId],
        through: Option<Ty>,
        is_virtual: bool,
        call: &Call<'_, 'a>,
    ) -> Term<'a> {
        match self.choose_overload(functions, through, call.explicit, call.operands) {
            Some(callee) => self.call_function(callee, is_virtual, call),
            None => self.call_unresolved(functions, call),
        }
    }

    /// None if no method takes these operands.
    pub(super) fn call_method(
        &mut self,
        object: &Term<'a>,
        functions: &[FunctionId],
        explicit: &[Ty],
        operands: &[Term<'a>],
        tokens: Tokens<'a>,
    ) -> Option<Term<'a>> {
        let callee = self.choose_overload(functions, Some(object.ty), explicit, operands)?;
        let word = self.index[callee.function].name;
        Some(self.call_function(
            callee,
            true,
            &Call { word, receiver: Some(object), explicit, operands, tokens },
        ))
    }

    /// None unless the object's class has this operator.
    pub(super) fn call_operator(
        &mut self,
        object: &Term<'a>,
        operator: &'a str,
        operands: &[Term<'a>],
        tokens: Tokens<'a>,
    ) -> Option<Term<'a>> {
        let functions = self.methods_named(object.ty, operator)?;
        let result = self.call_method(object, &functions, &[], operands, tokens);
        let is_wrapper = |function: &FunctionId| self.machine.role(*function) == Role::Wrapper;
        if result.is_none() && operator == "<<" && functions.iter().any(is_wrapper) {
            // `arguments << a << b` goes on with the same object.
            let call = Call { word: operator, receiver: Some(object), explicit: &[], operands, tokens };
            self.call_unresolved(&functions, &call);
            return Some(object.clone());
        }
        result
    }

    pub(super) fn call_assignment(
        &mut self,
        place: &Term<'a>,
        source: &Term<'a>,
        tokens: Tokens<'a>,
    ) -> bool {
        let Some(functions) = self.methods_named(place.ty, "=") else { return false };
        let operands = std::slice::from_ref(source);
        let Some(callee) = self.choose_overload(&functions, Some(place.ty), &[], operands) else {
            return false;
        };
        let first = self.parameter_types(callee).first().map_or(Ty::UNKNOWN, |&ty| self.types.referent(ty));
        if self.is_same(first, place.ty) == Some(true) {
            return false;
        }
        self.call_function(
            callee,
            false,
            &Call { word: "=", receiver: Some(place), explicit: &[], operands, tokens },
        );
        true
    }

    /// The base whose constructors a class has by `using Base::Base`.
    fn constructing_base(&mut self, ty: Ty) -> Option<Ty> {
        let class = self.types.class(ty)?;
        let tokens = self.index[class].record.tokens.0;
        self.bases(ty).iter().copied().find(|&base| {
            let name = self.types.class(base).map_or("", |base| self.index[base].name);
            tokens.windows(3).any(|three| three[0].is("::") && three[1].is(name) && three[2].is(";"))
        })
    }

    pub(super) fn inherits_constructors(&mut self, ty: Ty) -> bool {
        self.constructing_base(ty).is_some()
    }

    /// Whether it was followed.
    pub(super) fn call_constructor(
        &mut self,
        this: &Term<'a>,
        operands: &[Term<'a>],
        tokens: Tokens<'a>,
    ) -> bool {
        let Some(class) = self.types.class(this.ty) else { return false };
        let mut constructors = self.index[class].constructors.clone();
        if let Some(base) = self.constructing_base(this.ty).and_then(|base| self.types.class(base)) {
            constructors.extend(&self.index[base].constructors);
        }
        let call =
            Call { word: self.index[class].name, receiver: Some(this), explicit: &[], operands, tokens };
        if self.call_own_row(&call).is_some() {
            return true;
        }
        match self.choose_overload(&constructors, Some(this.ty), &[], operands) {
            Some(Callee { function, .. }) if self.index[function].is_defaulted => true,
            Some(callee) => {
                self.consider_summary(this.ty, callee, tokens);
                self.follow(callee, false, &call).is_some() || {
                    self.pass_by(callee, &Call { receiver: None, ..call });
                    false
                }
            }
            None => {
                self.call_unresolved(&constructors, &Call { receiver: None, ..call });
                false
            }
        }
    }

    /// Calls a function pointer, a lambda or an object.
    pub(super) fn call_value(&mut self, function: &Term<'a>, call: &Call<'_, 'a>) -> Term<'a> {
        if let Some(functions) = self.methods_named(function.ty, "()") {
            let call = Call { word: "()", receiver: Some(function), ..*call };
            return self
                .call_own_row(&call)
                .unwrap_or_else(|| self.call_declared(&functions, Some(function.ty), true, &call));
        }
        if let Some(result) =
            self.as_library(function).and_then(|object| self.call_binding_object(&object, call))
        {
            return result;
        }
        let value = self.stored(function);
        if self.machine.is_kernel(&value) && call.operands.is_empty() {
            return function.clone();
        }
        let mut ty = Ty::UNKNOWN;
        let value = for_each(self, &value, &mut |walk, one| {
            let native = if let Value::Native(tag) = one {
                Some((*tag, walk.natives[tag.0 as usize].clone()))
            } else {
                None
            };
            let result = match native {
                Some((_, Native::Functions { functions, arguments, through })) => {
                    walk.call_declared(&functions, through, false, &Call { explicit: arguments, ..*call })
                }
                Some((tag, Native::Lambda { .. })) => walk.call_lambda(tag, Some(call.operands), call.tokens),
                Some((_, Native::Row(model))) if let Some(result) = walk.call_row(model, call) => result,
                _ if one.is_null() && value.possibilities().count() > 1 => return Value::Never,
                _ => walk.unseen_result(call),
            };
            ty = result.ty;
            walk.load(&result)
        });
        let value = if value == Value::Never { self.machine.unknown(Cause::Expression) } else { value };
        Term { ty: self.types.decayed(ty), held: Held::Value(value), written: self.written(call.tokens) }
    }
}
