//! Call expressions: finds the candidates, with argument-dependent lookup, and gives the chosen one's result.

use rustc_hash::FxHashSet;

use super::overloads::{Call, Source};
use super::values::{Operand, Value};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::{FunctionId, InstanceId};
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Failure, Outcome, if_valid, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, ScopeId, ScopeKind, Wanted};
use crate::read::cxx::sema::templates::TemplateId;
use crate::read::cxx::sema::types::{Argument, Kind, Ty};
use crate::read::cxx::syntax::{Builtin, Definition, Expr, ExprKind, Name};

/// What stands before a call's parentheses.
pub(crate) enum Callee<'a> {
    Functions(Overloads<'a>),
    Type(Ty),
    /// A class template, whose arguments are deduced.
    Template(TemplateId),
    Operand(Operand<'a>),
}

pub(crate) struct Overloads<'a> {
    pub functions: Vec<FunctionId>,
    pub name: &'a Name<'a>,
    pub object: Option<Operand<'a>>,
    /// The arguments' namespaces are searched too.
    pub is_argument_dependent: bool,
}

impl<'a> Sema<'a> {
    pub(crate) fn call(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        env: Env,
    ) -> Outcome<Operand<'a>> {
        match self.callee(callee, env)? {
            Callee::Type(ty) => self.construct_from(ty, arguments, false, env),
            Callee::Template(template) => self.construct_deduced(template, arguments, false, env),
            Callee::Functions(overloads) => self.call_overloads(overloads, arguments, env),
            Callee::Operand(operand) => self.call_operand(operand, arguments, env),
        }
    }

    pub(crate) fn callee(&mut self, callee: &'a Expr<'a>, env: Env) -> Outcome<Callee<'a>> {
        let mut inner = callee;
        while let ExprKind::Paren(expr) = inner.kind {
            inner = expr;
        }
        let (name, object, meaning) = match inner.kind {
            ExprKind::Name(name) => {
                let is_unqualified =
                    name.segments.len() == 1 && !name.is_global && std::ptr::eq(inner, callee);
                let meaning = match name.last().identifier() {
                    Some(identifier) if is_unqualified => match self.look_up(identifier, env, Wanted::Any)? {
                        Some(entity) => self.meaning_of(entity, name.last().arguments, env)?,
                        None => Meaning::Functions(&[]),
                    },
                    _ => self.resolve_name(name, env).map_err(|failure| self.as_value_failure(failure))?,
                };
                if let Meaning::Functions(functions) = meaning {
                    let is_member = functions.iter().any(|&function| self[function].class.is_some());
                    let object = match self.this(env) {
                        Some(this) if is_member => self.dereference(this).ok(),
                        _ => None,
                    };
                    let is_argument_dependent = is_unqualified && !is_member;
                    return Ok(Callee::Functions(Overloads {
                        functions: functions.to_vec(),
                        name,
                        object,
                        is_argument_dependent,
                    }));
                }
                (name, None, meaning)
            }
            ExprKind::Member { base, is_arrow, member } => {
                let object = self.object_of(base, is_arrow, env)?;
                (member, Some(object), self.member_meaning(object, member, env)?)
            }
            _ => return self.evaluate(callee, env).map(Callee::Operand),
        };
        match (meaning, object) {
            (Meaning::Functions(functions), _) => Ok(Callee::Functions(Overloads {
                functions: functions.to_vec(),
                name,
                object,
                is_argument_dependent: false,
            })),
            (_, Some(object)) => self.member_of(object, meaning, name, env).map(Callee::Operand),
            (Meaning::Type(ty), None) => Ok(Callee::Type(ty)),
            (Meaning::Template(template), None) => Ok(Callee::Template(template)),
            (_, None) => self.operand_of(meaning, name, env).map(Callee::Operand),
        }
    }

    pub(crate) fn explicit_template_arguments(
        &mut self,
        name: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Option<Vec<Argument<'a>>>> {
        let Some(written) = name.last().arguments else { return Ok(None) };
        let arguments = self.template_arguments(written, env)?;
        if self.contents_of(&arguments).is_pattern {
            self.require_concrete(&arguments)?;
        }
        Ok(Some(arguments))
    }

    fn call_overloads(
        &mut self,
        overloads: Overloads<'a>,
        arguments: &'a [Expr<'a>],
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let operands = self.operands(arguments, env)?;
        if let (true, Some(name)) = (overloads.functions.is_empty(), overloads.name.as_identifier())
            && let Some(result) = self.builtin_function(name, &operands)?
        {
            return Ok(result);
        }
        let object = overloads.object;
        let instance = self.choose_overload(overloads, &operands, env)?;
        self.invoke(instance, &Call { object, ..Call::new(&operands) })
    }

    pub(crate) fn choose_overload(
        &mut self,
        overloads: Overloads<'a>,
        operands: &[Operand<'a>],
        env: Env,
    ) -> Outcome<InstanceId> {
        let Overloads { mut functions, name, object, is_argument_dependent } = overloads;
        let explicit = self.explicit_template_arguments(name, env)?;
        if let (true, Some(identifier)) = (is_argument_dependent, name.last().identifier()) {
            self.add_associated_functions(identifier, operands, env, &mut functions)?;
        }
        // Nothing declares it. That fails a substitution, unless a header that we lack or do not read declares it.
        let is_library_type = |sema: &Self, operand: &Operand<'a>| {
            sema.as_class(operand.ty).is_none_or(|class| sema.is_built_in(class))
        };
        let may_be_unseen = !self.context.is_probing
            || !self.missing_headers.is_empty()
            || operands.iter().all(|operand| is_library_type(self, operand));
        if functions.is_empty() && may_be_unseen {
            let unknown = self.undefined(name);
            return Err(self.as_value_failure(Failure::Unknown(unknown)));
        }
        let call = Call { object, template_arguments: explicit.as_deref(), ..Call::new(operands) };
        let instance = self.resolve_call(&functions, &call)?;
        let function = &self[self[instance].function];
        if !function.is_public
            && let Some(class) = function.class
            && self.context.is_probing
            && !self.may_access(class, env)?
        {
            return invalid("it calls a private method");
        }
        Ok(instance)
    }

    fn call_operand(
        &mut self,
        callee: Operand<'a>,
        arguments: &'a [Expr<'a>],
        env: Env,
    ) -> Outcome<Operand<'a>> {
        self.require_known(callee.ty)?;
        let operands = self.operands(arguments, env)?;
        if let Some(class) = self.as_class(callee.ty) {
            let Some(Entity::Functions(functions)) =
                self.find_member(class, "()", Wanted::Any)?.map(|found| found.entity)
            else {
                return match self.conversion_functions(class)?.is_empty() {
                    true => invalid("an object cannot be called"),
                    false => self.unsupported("a call through a conversion function"),
                };
            };
            let call = Call { object: Some(callee), ..Call::new(&operands) };
            let instance = self.resolve_call(functions, &call)?;
            return self.invoke(instance, &call);
        }
        let pointer = self.load(callee)?;
        let Kind::Pointer(pointee) = self.kind(pointer.ty) else {
            return invalid("an object cannot be called");
        };
        self.require_known(pointee)?;
        let Kind::Function(signature) = self.kind(pointee) else {
            return invalid("an object cannot be called");
        };
        if let Value::Function(instance) = pointer.value {
            return self.invoke(instance, &Call::new(&operands));
        }
        if operands.len() < signature.parameters.len()
            || (operands.len() > signature.parameters.len() && !signature.is_variadic)
        {
            return invalid("no function takes these arguments");
        }
        for (operand, parameter) in operands.iter().zip(signature.parameters) {
            if let (Argument::Type(ty), true) = (*parameter, self.context.is_probing) {
                self.convert(*operand, ty)?;
            }
        }
        self.context.may_throw = self.context.may_throw.map(|may_throw| may_throw || !signature.is_noexcept);
        Ok(self.operand_of_type(signature.result, Value::Runtime))
    }

    /// A name of functions that is not called.
    pub(crate) fn function_operand(
        &mut self,
        functions: &[FunctionId],
        name: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        match self.named_instances(functions, name, env)?[..] {
            [instance] => {
                let ty = self.instance_type(instance)?;
                Ok(Operand::lvalue(ty, Value::Function(instance)).declared_as(ty))
            }
            _ => self.unsupported("an overloaded function that is named and not called"),
        }
    }

    /// Those of `functions` that `name` gives all the template arguments of.
    pub(crate) fn named_instances(
        &mut self,
        functions: &[FunctionId],
        name: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Vec<InstanceId>> {
        let explicit = self.explicit_template_arguments(name, env)?;
        let mut instances: Vec<InstanceId> = Vec::new();
        for &function in functions.iter().rev() {
            let Some((instance, _)) =
                if_valid(self.deduce_instance(function, explicit.as_deref(), Source::Nothing))?
            else {
                continue;
            };
            let mut is_new = true;
            for &earlier in &instances {
                is_new &= self.redeclared_instance(earlier, function)?.is_none();
            }
            if is_new {
                instances.push(instance);
            }
        }
        Ok(instances)
    }

    /// The result of a call that overload resolution has settled.
    pub(crate) fn invoke(&mut self, instance: InstanceId, call: &Call<'_, 'a>) -> Outcome<Operand<'a>> {
        self.check_callable(instance)?;
        let result = self.result_type(instance)?;
        let value = match self.context.is_evaluating {
            true => {
                let (object, arguments) = call.split(&self[self[instance].function]);
                self.run(instance, object, arguments)?
            }
            false => Value::Runtime,
        };
        Ok(self.operand_of_type(result, value))
    }

    pub(crate) fn check_callable(&mut self, instance: InstanceId) -> Outcome<()> {
        let function = &self[self[instance].function];
        let written = function.written;
        match function.definition {
            Some(Definition::Deleted) => return invalid("it calls a deleted function"),
            Some(Definition::Defaulted) => {}
            _ if self.context.may_throw == Some(false) => {
                let env = self[instance].list.env;
                let is_noexcept = self.within(Default::default(), |sema| sema.is_noexcept(written, env));
                self.context.may_throw = Some(!self.must(is_noexcept, self[self[instance].function].span)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// [basic.lookup.argdep]
    pub(crate) fn add_associated_functions(
        &mut self,
        name: &'a str,
        operands: &[Operand<'a>],
        env: Env,
        functions: &mut Vec<FunctionId>,
    ) -> Outcome<()> {
        // A template is instantiated after whatever its arguments need is declared.
        let horizon = if self[env.scope].is_templated { u32::MAX } else { env.namespace_horizon };
        let mut namespaces: Vec<ScopeId> = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<_> = operands.iter().map(|operand| (self.bare(operand.ty), true)).collect();
        while let Some((ty, with_arguments)) = pending.pop() {
            if !seen.insert((ty, with_arguments)) {
                continue;
            }
            self.spend(1)?;
            let home = match self.kind(ty) {
                Kind::Pointer(inner) | Kind::Reference(inner, _) | Kind::Array(inner, _) => {
                    pending.push((self.bare(inner), with_arguments));
                    continue;
                }
                Kind::Enum(enumeration) => self[enumeration].env.scope,
                Kind::Class(class) => {
                    if with_arguments {
                        let bases = match self.all_bases(class) {
                            Err(Failure::Unknown(_)) if !self.context.is_probing => Vec::new(),
                            outcome => outcome?,
                        };
                        pending.extend(bases.into_iter().map(|base| (self[base].ty, false)));
                        for argument in self[class].origin.map_or(&[][..], |origin| origin.arguments) {
                            if let Argument::Type(argument) = *argument {
                                pending.push((self.bare(argument), true));
                            }
                        }
                    }
                    functions.extend(
                        self[class].friend_functions.iter().filter(|&&friend| self[friend].name == name),
                    );
                    self[class].home
                }
                _ => continue,
            };
            let mut namespace = self.enclosing_namespace(home);
            while let (ScopeKind::Namespace { is_inline: true, .. }, Some(parent)) =
                (self[namespace].kind, self[namespace].parent)
            {
                namespace = parent;
            }
            if !namespaces.contains(&namespace) {
                namespaces.push(namespace);
            }
        }
        while let Some(namespace) = namespaces.pop() {
            if let Some(Entity::Functions(found)) =
                self.find_declared(namespace, name, horizon, Wanted::Any)?.map(|found| found.entity)
            {
                functions.extend_from_slice(found);
            }
            let directives = self.directives_towards(namespace, name);
            let children = directives.iter().map(|directive| directive.target);
            namespaces.extend(
                children.filter(|&child| self[child].parent == Some(namespace) && self.is_inline(child)),
            );
        }
        Ok(())
    }

    /// The compilers' functions that constants use.
    fn builtin_function(&mut self, name: &str, operands: &[Operand<'a>]) -> Outcome<Option<Operand<'a>>> {
        let Some(name) = name.strip_prefix("__builtin_") else { return Ok(None) };
        let (operation, builtin) = match (name.strip_suffix("ll"), name.strip_suffix('l')) {
            (Some(operation), _) => (operation, Builtin::UnsignedLongLong),
            (None, Some(operation)) => (operation, Builtin::UnsignedLong),
            (None, None) => (name, Builtin::UnsignedInt),
        };
        Ok(Some(match (operation, operands) {
            ("is_constant_evaluated", []) => self.boolean(true),
            ("expect", [value, _]) => self.load(*value)?,
            ("addressof", [object]) => Operand::prvalue(self.pointer_to(object.ty)?, object.value),
            ("clz" | "ctz" | "popcount", [operand]) => {
                let ty = self.builtin(builtin);
                let width = self.integer_type(ty).map_or(0, |integer| integer.bits);
                let count = match (operation, self.convert(*operand, ty)?.value) {
                    ("popcount", Value::Integer(number)) => Value::Integer(number.count_ones().into()),
                    ("ctz", Value::Integer(number @ 1..)) => Value::Integer(number.trailing_zeros().into()),
                    ("clz", Value::Integer(number @ 1..)) => {
                        Value::Integer((width - 1 - number.ilog2()).into())
                    }
                    _ => Value::Runtime,
                };
                Operand::prvalue(self.builtin(Builtin::Int), count)
            }
            _ => return Ok(None),
        }))
    }
}
