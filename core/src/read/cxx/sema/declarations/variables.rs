//! Typedefs, variables and data members. Each is read when it is first needed.

use super::attributes::{Placement, has_attribute};
use super::classes::ClassId;
use crate::base::diagnostics::Span;
use crate::model::source::{AddressSpace, UnknownCause};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::overloads::Call;
use crate::read::cxx::sema::expressions::values::{Operand, Value};
use crate::read::cxx::sema::outcome::{Failure, Memo, Outcome};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::resolve::{base_of, has_auto};
use crate::read::cxx::sema::types::{Kind, Length, Qualifiers, Ty};
use crate::read::cxx::syntax::{
    Attribute, Declarator, Expr, ExprKind, Initializer, Specifiers, Tokens, Type, TypeKind,
};
use crate::read::cxx::token::Token;

table!(AliasId, aliases, Alias<'a>);
table!(VariableId, variables, Variable<'a>);

pub(crate) struct Alias<'a> {
    pub(crate) name: &'a str,
    pub(crate) written: &'a Type<'a>,
    /// Those of the specifiers, and those of the declarator.
    pub(crate) attributes: [&'a [Attribute<'a>]; 2],
    /// An undefined macro directly before it, which may be one more.
    pub(crate) macro_before: Option<&'a Token<'a>>,
    pub(crate) tokens: Tokens<'a>,
    pub(crate) env: Env,
    pub(crate) ty: Memo<Ty>,
}

pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) specifiers: &'a Specifiers<'a>,
    /// `None` for an anonymous struct or union.
    pub(crate) declarator: Option<&'a Declarator<'a>>,
    /// Of the whole declaration.
    pub(crate) tokens: Tokens<'a>,
    pub(crate) env: Env,
    pub(crate) field: Option<FieldOf>,
    pub(crate) ty: Memo<Ty>,
    pub(crate) object: Memo<Value<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct FieldOf {
    pub class: ClassId,
    pub index: u32,
    pub is_public: bool,
    /// It has a declaration to itself.
    pub is_alone: bool,
}

/// One name of a structured binding.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Component {
    /// The variable without a name that holds the whole.
    pub whole: VariableId,
    pub index: usize,
    pub count: usize,
}

impl<'a> Variable<'a> {
    pub(crate) fn new(
        name: &'a str,
        specifiers: &'a Specifiers<'a>,
        declarator: Option<&'a Declarator<'a>>,
        tokens: Tokens<'a>,
        env: Env,
    ) -> Self {
        Self {
            name,
            specifiers,
            declarator,
            tokens,
            env,
            field: None,
            ty: Memo::Pending,
            object: Memo::Pending,
        }
    }

    pub(crate) fn written_type(&self) -> &'a Type<'a> {
        self.declarator.map_or(self.specifiers.ty, |declarator| declarator.ty)
    }

    pub(crate) fn attributes(&self) -> [&'a [Attribute<'a>]; 2] {
        [self.specifiers.attributes, self.declarator.map_or(&[], |declarator| declarator.attributes)]
    }

    /// Whether the host can write it. Libraries mark their `constexpr` objects `__device__` too.
    pub(crate) fn is_in_device_memory(&self) -> bool {
        let is_marked = |name: &&str| self.attributes().iter().any(|list| has_attribute(list, name));
        ["constant", "device", "managed"].iter().any(is_marked) && !self.specifiers.flags.is_constexpr
    }

    pub(crate) fn initializer(&self) -> Option<Initializer<'a>> {
        self.declarator?.initializer
    }

    pub(crate) fn span(&self) -> Span {
        self.declarator.map_or(self.tokens, |declarator| declarator.tokens).span()
    }
}

fn arguments_of<'a>(initializer: Initializer<'a>) -> &'a [Expr<'a>] {
    match initializer {
        Initializer::Parenthesized(arguments) => arguments,
        Initializer::Equals(value) | Initializer::Braced(value) => match value.kind {
            ExprKind::Braced(arguments) => arguments,
            _ => std::slice::from_ref(value),
        },
    }
}

impl<'a> Sema<'a> {
    /// The variables after the first `count`.
    pub(crate) fn variables_from(&self, count: usize) -> impl Iterator<Item = VariableId> + use<> {
        (count as u32..self.variables.len() as u32).map(VariableId)
    }

    pub(crate) fn alias_type(&mut self, alias: AliasId) -> Outcome<Ty> {
        self.memoized(
            |sema| &mut sema[alias].ty,
            |sema| {
                let Alias { name, written, attributes, macro_before, tokens, env, .. } = sema[alias];
                if let Some(marker) = macro_before {
                    sema.doubt_macro(marker.text(), marker.span, Some(name.to_owned()));
                }
                let resolved = sema.aliased_type(name, written, attributes, tokens, env);
                let ty = sema.or_unknown(resolved, tokens);
                if !matches!(sema.kind(ty), Kind::Unknown(_)) {
                    return Ok(ty);
                }
                Ok(sema
                    .assumed(name, env)
                    .unwrap_or_else(|| sema.intern(Kind::Alias { name, target: ty, align: None })))
            },
        )
    }

    pub(crate) fn aliased_type(
        &mut self,
        name: &'a str,
        written: &'a Type<'a>,
        attributes: [&'a [Attribute<'a>]; 2],
        tokens: Tokens<'a>,
        env: Env,
    ) -> Outcome<Ty> {
        self.depend_on_declaration(tokens, written)?;
        let mut target = self.resolve_type(written, env)?;
        let mut placement = Placement::default();
        for list in attributes {
            self.add_type_placement(list, env, &mut placement)?;
            target = self.apply_type_attributes(target, list, env)?;
        }
        Ok(self.intern(Kind::Alias { name, target, align: placement.align }))
    }

    /// Depends on a declaration, less the struct or enum that it defines, which answers for its own tokens.
    pub(crate) fn depend_on_declaration(&mut self, tokens: Tokens<'a>, written: &'a Type<'a>) -> Outcome<()> {
        let defined = match base_of(written).kind {
            TypeKind::Record(record) if record.members.is_some() => record.tokens,
            TypeKind::Enum(enumeration) if enumeration.enumerators.is_some() => enumeration.tokens,
            _ => return self.depend_on(tokens),
        };
        let Some(start) = defined.0.first().and_then(|first| tokens.0.element_offset(first)) else {
            return self.depend_on(tokens);
        };
        self.depend_on(Tokens(&tokens.0[..=start]))?;
        self.depend_on(Tokens(tokens.0.get(start + defined.0.len() - 1..).unwrap_or_default()))
    }

    /// As declared. It may be an unknown type.
    pub(crate) fn variable_type(&mut self, variable: VariableId) -> Outcome<Ty> {
        self.memoized(
            |sema| &mut sema[variable].ty,
            |sema| {
                let resolved = sema.declared_type(variable);
                Ok(sema.or_unknown(resolved, sema[variable].tokens))
            },
        )
    }

    pub(crate) fn declared_type(&mut self, variable: VariableId) -> Outcome<Ty> {
        let Variable { specifiers, tokens, env, field, .. } = self[variable];
        let written = self[variable].written_type();
        let initializer = self[variable].initializer();
        if field.is_none() {
            self.doubt(self.stream.doubts_in(written.tokens.0));
        }
        let mut ty = match initializer {
            Some(initializer) if has_auto(written) => {
                self.deduce_from_initializer(written, initializer, env)?
            }
            Some(initializer) if let Some(template) = self.template_to_deduce(written, env) => {
                let operands = self.operands(arguments_of(initializer), env)?;
                let deduced = self.deduce_class(template, &operands)?;
                self.resolve_with_auto(written, env, Some(deduced))?
            }
            _ => self.resolve_type(written, env)?,
        };
        for list in self[variable].attributes() {
            ty = self.apply_type_attributes(ty, list, env)?;
        }
        if let (Some((element, Length::Unbounded)), Some(initializer), None) =
            (self.as_array(ty), initializer, field)
        {
            self.depend_on(tokens)?;
            let length = self.initializer_length(element, initializer, env)?;
            ty = self.intern(Kind::Array(element, Length::Known(length)));
        }
        Ok(if specifiers.flags.is_constexpr { self.qualify(ty, Qualifiers::CONST) } else { ty })
    }

    fn deduce_from_initializer(
        &mut self,
        written: &'a Type<'a>,
        initializer: Initializer<'a>,
        env: Env,
    ) -> Outcome<Ty> {
        match initializer {
            Initializer::Equals(value)
            | Initializer::Parenthesized([value])
            | Initializer::Braced(Expr { kind: ExprKind::Braced([value]), .. }) => {
                self.deduce_auto(written, value, env, env)
            }
            _ => self.unsupported("deducing `auto` from a list"),
        }
    }

    /// The type `written`, whose `auto` is deduced from `value` ([dcl.type.auto.deduct]).
    pub(crate) fn deduce_auto(
        &mut self,
        written: &'a Type<'a>,
        value: &'a Expr<'a>,
        env: Env,
        value_env: Env,
    ) -> Outcome<Ty> {
        if matches!(written.kind, TypeKind::DecltypeAuto) {
            return self.decltype(value, value_env);
        }
        let operand = self.evaluating(false, |sema| sema.evaluate(value, value_env))?;
        self.deduce_auto_from(written, operand, env)
    }

    /// A variable that is no data member, as an lvalue.
    pub(crate) fn variable_operand(&mut self, variable: VariableId) -> Outcome<Operand<'a>> {
        let ty = self.variable_type(variable)?;
        let qualifiers = self.qualifiers(ty);
        let is_constant = self[variable].specifiers.flags.is_constexpr
            || (qualifiers.is_const && !qualifiers.is_volatile)
            || qualifiers.space == Some(AddressSpace::Constant);
        // A variable of a function that is running has its object already.
        let has_object = matches!(self[variable].object, Memo::Done(..));
        let address = if self.context.is_evaluating && (is_constant || has_object) {
            self.memoized(
                |sema| &mut sema[variable].object,
                |sema| {
                    let address = sema.evaluating(true, |sema| sema.initialize_variable(variable, ty));
                    sema.must(address, sema[variable].span())
                },
            )?
        } else {
            Value::Runtime
        };
        Ok(Operand::lvalue(self.without_reference(ty), address).declared_as(ty))
    }

    /// An element or a data member ([dcl.struct.bind]).
    pub(crate) fn component_operand(&mut self, component: Component) -> Outcome<Operand<'a>> {
        let whole = self.variable_operand(component.whole)?;
        self.require_known(whole.ty)?;
        if let Some((element, _)) = self.as_array(whole.ty) {
            return Ok(Operand::lvalue(element, self.part_of(whole.value, &[component.index as u32]))
                .declared_as(element));
        }
        let parts = self.as_class(whole.ty).map(|class| self.parts(class)).transpose()?.unwrap_or_default();
        let public: Vec<_> = parts
            .iter()
            .filter_map(|part| part.field)
            .filter(|&field| self[field].field.is_some_and(|field| field.is_public))
            .collect();
        if public.len() != component.count || parts.len() != component.count {
            return self.tuple_component(whole, component);
        }
        let member = self.field_of(whole, public[component.index])?;
        Ok(member.declared_as(member.ty))
    }

    /// `get<index>(whole)`, which is how a valid program binds a class that has no such members.
    fn tuple_component(&mut self, whole: Operand<'a>, component: Component) -> Outcome<Operand<'a>> {
        let mut functions = Vec::new();
        self.add_associated_functions("get", &[whole], self[component.whole].env, &mut functions)?;
        let index = self.size_operand(component.index as u64);
        let explicit = [self.value_argument(index.ty, index.value)];
        let arguments = [whole];
        let call = Call { template_arguments: Some(&explicit), ..Call::new(&arguments) };
        let Some(best) = self.best_candidate(&functions, &call)? else {
            return self.unsupported("this structured binding");
        };
        let element = self.invoke(best.instance, &call)?;
        let address = self.materialize(element).value;
        Ok(Operand::lvalue(element.ty, address).declared_as(element.ty))
    }

    /// Runs its initialiser, and gives its address.
    pub(crate) fn initialize_variable(&mut self, variable: VariableId, ty: Ty) -> Outcome<Value<'a>> {
        let Variable { name, specifiers, tokens, env, .. } = self[variable];
        self.depend_on(tokens)?;
        let initializer = self[variable].initializer();
        if initializer.is_none()
            && (specifiers.flags.is_extern || specifiers.flags.is_static)
            && self.as_class(ty).is_none()
        {
            let span = self[variable].span();
            return Err(Failure::Unknown(self.new_unknown(
                name,
                span,
                UnknownCause::NotConstant(name.to_owned()),
            )));
        }
        let initial = self.run_initializer(ty, initializer, env)?;
        Ok(self.materialize(initial).value)
    }
}
