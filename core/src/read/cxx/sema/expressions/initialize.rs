//! Initialisation ([dcl.init]): makes an object of a given type from operands, and checks that it can be made.

use super::overloads::Call;
use super::values::{Category, Operand, Value};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::classes::ClassId;
use crate::read::cxx::sema::declarations::functions::{FunctionId, FunctionKind, Role};
use crate::read::cxx::sema::declarations::variables::VariableId;
use crate::read::cxx::sema::names::Qualifier;
use crate::read::cxx::sema::outcome::{Failure, Outcome, if_valid, invalid};
use crate::read::cxx::sema::scopes::{Env, ScopeKind};
use crate::read::cxx::sema::types::{Kind, Length, Qualifiers, Ty};
use crate::read::cxx::syntax::{Builtin, Definition, Expr, ExprKind, Initializer};

/// A base or a field, as an aggregate's element.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub ty: Ty,
    pub field: Option<VariableId>,
}

const NO_CONVERSION: Failure = Failure::Substitution("there is no conversion between two types");

impl<'a> Sema<'a> {
    /// For a reference, the result is what it binds to.
    pub(crate) fn run_initializer(
        &mut self,
        ty: Ty,
        initializer: Option<Initializer<'a>>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        match initializer {
            Some(Initializer::Equals(value) | Initializer::Braced(value)) => {
                let operand = self.evaluate(value, env)?;
                self.convert(operand, ty)
            }
            Some(Initializer::Parenthesized(arguments)) => {
                let operands = self.operands(arguments, env)?;
                self.initialize_directly(ty, &operands)
            }
            None => self.initialize_by_default(ty),
        }
    }

    /// The bound of `element name[] = initializer`.
    pub(crate) fn initializer_length(
        &mut self,
        element: Ty,
        initializer: Initializer<'a>,
        env: Env,
    ) -> Outcome<u64> {
        let (Initializer::Equals(value) | Initializer::Braced(value)) = initializer else {
            return self.unsupported("this array's bound");
        };
        let is_scalar = self.as_class(element).is_none() && self.as_array(element).is_none();
        let is_plain = |expr: &Expr<'a>| match expr.kind {
            ExprKind::Expansion(_) | ExprKind::Designated { .. } | ExprKind::Error(_) => false,
            ExprKind::Braced(_) => true,
            _ => is_scalar,
        };
        match value.kind {
            ExprKind::Braced([Expr { kind: ExprKind::String, .. }])
                if self.integer_type(element).is_some() =>
            {
                self.unsupported("this array's bound")
            }
            ExprKind::Braced(elements) if elements.iter().all(is_plain) => Ok(elements.len() as u64),
            _ => self.evaluating(false, |sema| {
                let operand = sema.evaluate(value, env)?;
                match (operand.value, sema.as_array(operand.ty)) {
                    (Value::List(mut elements), _) => {
                        let mut count = 0;
                        while !elements.is_empty() {
                            sema.spend(1)?;
                            sema.next_element(element, &mut elements)?;
                            count += 1;
                        }
                        Ok(count)
                    }
                    (_, Some((_, Length::Known(count)))) => Ok(count),
                    _ => sema.unsupported("this array's bound"),
                }
            }),
        }
    }

    /// Copy-initialisation.
    pub(crate) fn convert(&mut self, from: Operand<'a>, to: Ty) -> Outcome<Operand<'a>> {
        self.nested(|sema| sema.convert_explicitly_if(false, from, to))
    }

    fn convert_explicitly_if(&mut self, is_direct: bool, from: Operand<'a>, to: Ty) -> Outcome<Operand<'a>> {
        self.require_known(from.ty)?;
        self.require_known(self.without_reference(to))?;
        match (from.value, self.desugared(to)) {
            (Value::Designated(..), _) => self.unsupported("this designated initialiser"),
            (Value::List(elements), _) => self.initialize_from_list(to, elements),
            (_, Kind::Reference(referred, _)) => self.bind_reference(from, to, referred),
            (_, Kind::Array(..)) => self.copy_string(from, to),
            (_, Kind::Class(class)) if self.identity_or_base(from.ty, to)?.is_some() => {
                self.construct(class, to, &[from])
            }
            _ if self.as_class(from.ty).or(self.as_class(to)).is_some() => {
                let via = self.user_conversion(from, to, is_direct)?.ok_or(NO_CONVERSION)?;
                if self[self[via].function].kind == FunctionKind::Constructor {
                    return self.run_constructor(via, to, &[from]);
                }
                let result = self.invoke(via, &Call { object: Some(from), ..Call::new(&[]) })?;
                self.convert(result, to)
            }
            _ => self.convert_scalar(from, to, is_direct),
        }
    }

    fn convert_scalar(&mut self, from: Operand<'a>, to: Ty, is_direct: bool) -> Outcome<Operand<'a>> {
        let is_numeric = self.is_arithmetic_or_plain_enum(from.ty) && self.is_arithmetic(to);
        let is_null_test =
            is_direct && self.kind(from.ty) == Kind::NullPointer && self.is_builtin(to, Builtin::Bool);
        if !is_numeric && !is_null_test && self.standard_conversion(from, to)?.is_none() {
            return Err(NO_CONVERSION);
        }
        let loaded = self.load(from)?;
        let value = match (self.kind(loaded.ty), self.kind(to)) {
            (_, Kind::Builtin(_) | Kind::Enum(_) | Kind::BitInt { .. }) => {
                self.cast_value(loaded.value, to)?
            }
            _ if from.is_null_literal => Value::Null,
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                self.base_address(loaded.value, source, target)?
            }
            _ => loaded.value,
        };
        Ok(Operand::prvalue(self.unqualified(to), value))
    }

    /// The address of the `base` within the `derived` at `address`.
    pub(crate) fn base_address(&mut self, address: Value<'a>, derived: Ty, base: Ty) -> Outcome<Value<'a>> {
        let (Some(derived), Some(base), Value::Address(_)) =
            (self.as_class(derived), self.as_class(base), address)
        else {
            return Ok(address);
        };
        Ok(self.base_path(derived, base)?.map_or(Value::Runtime, |steps| self.part_of(address, &steps)))
    }

    fn bind_reference(&mut self, from: Operand<'a>, to: Ty, referred: Ty) -> Outcome<Operand<'a>> {
        let conversion = self.conversion(from, to, true)?.ok_or(NO_CONVERSION)?;
        let object = match conversion.via {
            _ if self.identity_or_base(from.ty, referred)?.is_some() => from,
            Some(via) if self[self[via].function].kind == FunctionKind::Conversion => {
                let result = self.invoke(via, &Call { object: Some(from), ..Call::new(&[]) })?;
                return self.convert(result, to);
            }
            _ => self.convert(from, referred)?,
        };
        let object = self.materialize(object);
        let address = self.base_address(object.value, object.ty, referred)?;
        Ok(self.operand_of_type(to, address))
    }

    /// `char name[8] = "text"`, or an array that is copied as a member.
    fn copy_string(&mut self, from: Operand<'a>, to: Ty) -> Outcome<Operand<'a>> {
        let (Some(_), Some((_, Length::Known(count)))) = (self.as_array(from.ty), self.as_array(to)) else {
            return Err(NO_CONVERSION);
        };
        let source = self.materialize(from);
        let Value::Aggregate(characters) = self.read(source.value)? else {
            return Ok(Operand::prvalue(to, Value::Runtime));
        };
        self.spend(usize::try_from(count).unwrap_or(usize::MAX))?;
        let padded = self.arena.alloc_slice_fill_with(count as usize, |index| {
            characters.get(index).copied().unwrap_or(Value::Integer(0))
        });
        Ok(Operand::prvalue(to, Value::Aggregate(padded)))
    }

    /// `T name(operands)`.
    pub(crate) fn initialize_directly(&mut self, ty: Ty, operands: &[Operand<'a>]) -> Outcome<Operand<'a>> {
        self.require_known(ty)?;
        match (self.as_class(ty), operands) {
            (_, []) => self.initialize_from_list(ty, &[]),
            (Some(class), _) => self.nested(|sema| sema.construct(class, ty, operands)),
            (None, [operand]) => self.convert_explicitly_if(true, *operand, ty),
            (None, _) => invalid("a scalar is initialised with several values"),
        }
    }

    /// `T name;`
    pub(crate) fn initialize_by_default(&mut self, ty: Ty) -> Outcome<Operand<'a>> {
        self.require_known(ty)?;
        match (self.kind(ty), self.as_array(ty)) {
            (Kind::Class(class), _) => self.nested(|sema| sema.construct(class, ty, &[])),
            (Kind::Reference(..), _) => invalid("a reference is not initialised"),
            (_, Some((element, length))) => {
                let value = self.nested(|sema| sema.initialize_by_default(element))?.value;
                Ok(Operand::prvalue(ty, self.padded(Vec::new(), length, value)?))
            }
            _ => Ok(Operand::prvalue(ty, Value::Runtime)),
        }
    }

    fn padded(
        &mut self,
        mut values: Vec<Value<'a>>,
        length: Length,
        filler: Value<'a>,
    ) -> Outcome<Value<'a>> {
        let (Length::Known(count), true) = (length, self.context.is_evaluating) else {
            return Ok(Value::Runtime);
        };
        self.spend(usize::try_from(count).unwrap_or(usize::MAX))?;
        values.resize(count as usize, filler);
        Ok(Value::Aggregate(self.arena.alloc_slice_copy(&values)))
    }

    /// `T{elements}` ([dcl.init.list]).
    pub(crate) fn initialize_from_list(&mut self, ty: Ty, elements: &[Operand<'a>]) -> Outcome<Operand<'a>> {
        self.require_known(ty)?;
        let is_copy = match elements {
            [only] if self.as_class(self.without_reference(ty)).is_some() => {
                self.identity_or_base(only.ty, self.without_reference(ty))?.is_some()
            }
            _ => false,
        };
        match (self.desugared(ty), elements) {
            (_, [only]) if is_copy => self.convert(*only, ty),
            (Kind::Reference(referred, _), _) => {
                let temporary = self.initialize_from_list(referred, elements)?;
                self.convert(temporary, ty)
            }
            (Kind::Class(class), [_, ..]) if self.has_list_constructor(class)? => {
                self.unsupported("a constructor that takes an `initializer_list`")
            }
            (Kind::Class(class), _) if !self.is_aggregate(class)? => {
                self.nested(|sema| sema.construct(class, ty, elements))
            }
            (Kind::Class(_) | Kind::Array(..), _) => {
                let mut rest = elements;
                let value = self.nested(|sema| sema.fill_aggregate(ty, &mut rest))?;
                if rest.is_empty() {
                    Ok(Operand::prvalue(ty, value))
                } else {
                    invalid("there are too many initialisers")
                }
            }
            (Kind::Function(_), _) => Err(NO_CONVERSION),
            (Kind::Pointer(_) | Kind::NullPointer | Kind::MemberPointer { .. }, []) => {
                Ok(self.operand_of_type(ty, Value::Null))
            }
            (Kind::Builtin(Builtin::Void) | Kind::Vector(..) | Kind::Complex(_), []) => {
                Ok(self.operand_of_type(ty, Value::Runtime))
            }
            (_, []) => self.cast_value(Value::Integer(0), ty).map(|zero| self.operand_of_type(ty, zero)),
            (Kind::Enum(_), [only]) if self.integer_type(only.ty).is_some() => {
                let number = self.load(*only)?.value;
                self.cast_value(number, ty).map(|value| self.operand_of_type(ty, value))
            }
            (_, [only]) => {
                self.reject_narrowing(*only, ty)?;
                self.convert_explicitly_if(true, *only, ty)
            }
            (Kind::Vector(..) | Kind::Complex(_), _) => self.unsupported("a vector's lanes"),
            _ => invalid("a scalar is initialised with several values"),
        }
    }

    fn has_list_constructor(&mut self, class: ClassId) -> Outcome<bool> {
        let constructors = self.constructors(class)?;
        let mut first_parameters =
            constructors.iter().filter_map(|&constructor| self[constructor].written.parameters.first());
        Ok(first_parameters
            .any(|parameter| parameter.tokens.0.iter().any(|token| token.is("initializer_list"))))
    }

    /// Only a substitution asks: elsewhere the program is taken to be valid.
    fn reject_narrowing(&mut self, from: Operand<'a>, to: Ty) -> Outcome<()> {
        if !self.context.is_probing
            || !self.is_arithmetic(from.ty)
            || !self.is_arithmetic(to)
            || self.bare(from.ty) == self.bare(to)
        {
            return Ok(());
        }
        let is_widening = match (self.integer_type(from.ty), self.integer_type(to)) {
            (Some(from), Some(to)) => {
                (to.bits > from.bits && (to.is_signed || !from.is_signed))
                    || (to.bits == from.bits && to.is_signed == from.is_signed)
            }
            (None, Some(_)) => return invalid("a list narrows a float to an integer"),
            (None, None) => self.common_arithmetic_type(from.ty, to)? == self.bare(to),
            (Some(_), None) => false,
        };
        match self.load(from)?.value {
            _ if is_widening => Ok(()),
            Value::Integer(number)
                if self.integer_type(to).is_none_or(|integer| integer.wrap(number) == number) =>
            {
                Ok(())
            }
            Value::Float(_) => Ok(()),
            Value::Runtime if from.category != Category::Xvalue => {
                self.unsupported("whether a list narrows its value")
            }
            _ => invalid("a list narrows its value"),
        }
    }

    /// [dcl.init.aggr]
    pub(crate) fn is_aggregate(&mut self, class: ClassId) -> Outcome<bool> {
        self.open_class(class)?;
        let is_provided =
            |function: FunctionId| !matches!(self[function].definition, Some(Definition::Defaulted));
        let spoils = |&method: &FunctionId| {
            self[method].is_virtual || (self[method].kind == FunctionKind::Constructor && is_provided(method))
        };
        let class = &self[class];
        Ok(class.closure.is_none()
            && !class.methods.iter().any(spoils)
            && class.inherited_constructors.is_empty()
            && class.bases.iter().all(|base| base.is_public && !base.is_virtual)
            && class.fields.iter().all(|&field| self[field].field.is_some_and(|field| field.is_public)))
    }

    pub(crate) fn parts(&mut self, class: ClassId) -> Outcome<Vec<Part>> {
        self.open_class(class)?;
        if let Some(&(_, unknown)) = self[class].unreadable.first() {
            return Err(Failure::Unknown(unknown));
        }
        let mut parts: Vec<_> =
            self[class].bases.iter().map(|base| Part { ty: base.ty, field: None }).collect();
        for field in self[class].fields.clone() {
            parts.push(Part { ty: self.variable_type(field)?, field: Some(field) });
        }
        Ok(parts)
    }

    /// Takes from `elements` what an array or an aggregate class needs.
    fn fill_aggregate(&mut self, ty: Ty, elements: &mut &[Operand<'a>]) -> Outcome<Value<'a>> {
        let mut values = Vec::new();
        if let Some((element, length)) = self.as_array(ty) {
            while !elements.is_empty() && Length::Known(values.len() as u64) != length {
                self.spend(1)?;
                values.push(self.next_element(element, elements)?);
            }
            let is_full = Length::Known(values.len() as u64) == length;
            let filler =
                if is_full { Value::Runtime } else { self.initialize_from_list(element, &[])?.value };
            return self.padded(values, length, filler);
        }
        let class = self.as_class(ty).ok_or(NO_CONVERSION)?;
        let mut is_union_filled = false;
        for part in self.parts(class)? {
            let name = part.field.map_or("", |field| self[field].name);
            let is_unnamed_bit_field =
                part.field.is_some_and(|field| name.is_empty() && self[field].declarator.is_some());
            let value = match elements.first().map(|operand| operand.value) {
                _ if is_union_filled || is_unnamed_bit_field => Value::Runtime,
                Some(Value::Designated(designated, operand)) if designated == name => {
                    *elements = &elements[1..];
                    self.convert(*operand, part.ty)?.value
                }
                Some(Value::Designated(..)) if self.is_union(class) => {
                    values.push(Value::Runtime);
                    continue;
                }
                None | Some(Value::Designated(..)) => match self.default_member_value(part, &values, ty)? {
                    Some(value) => value,
                    None => self.initialize_from_list(part.ty, &[])?.value,
                },
                Some(_) => self.next_element(part.ty, elements)?,
            };
            values.push(value);
            is_union_filled = self.is_union(class);
        }
        Ok(Value::Aggregate(self.arena.alloc_slice_copy(&values)))
    }

    /// Braces may be left out around an element that is an aggregate itself.
    fn next_element(&mut self, ty: Ty, elements: &mut &[Operand<'a>]) -> Outcome<Value<'a>> {
        let first = elements[0];
        self.require_known(first.ty)?;
        let takes_several = match self.kind(ty) {
            _ if matches!(first.value, Value::List(_)) => false,
            Kind::Array(element, _) => {
                !(self.integer_type(element).is_some() && self.as_array(first.ty).is_some())
            }
            Kind::Class(class) => self.is_aggregate(class)? && self.conversion(first, ty, true)?.is_none(),
            _ => false,
        };
        if takes_several {
            let count = elements.len();
            let value = self.nested(|sema| sema.fill_aggregate(ty, elements))?;
            return if elements.len() < count { Ok(value) } else { Err(NO_CONVERSION) };
        }
        *elements = &elements[1..];
        self.reject_narrowing(first, ty)?;
        Ok(self.convert(first, ty)?.value)
    }

    /// The value of `int member = 3;`, which may read the `earlier` parts of an object of type `whole`.
    pub(crate) fn default_member_value(
        &mut self,
        part: Part,
        earlier: &[Value<'a>],
        whole: Ty,
    ) -> Outcome<Option<Value<'a>>> {
        let Some((field, initializer)) =
            part.field.and_then(|field| Some((field, self[field].initializer()?)))
        else {
            return Ok(None);
        };
        if !self.context.is_evaluating {
            return Ok(Some(Value::Runtime));
        }
        self.depend_on(self[field].tokens)?;
        let so_far =
            self.materialize(Operand::prvalue(whole, Value::Aggregate(self.arena.alloc_slice_copy(earlier))));
        let env = self.enter(ScopeKind::Function, self[field].env);
        self.bind_this(env, whole, so_far.value);
        Ok(Some(self.run_initializer(part.ty, Some(initializer), env)?.value))
    }

    /// Those that it declares or inherits.
    pub(crate) fn constructors(&mut self, class: ClassId) -> Outcome<Vec<FunctionId>> {
        let env = self.open_class(class)?;
        if let Some(&(_, unknown)) = self[class].unreadable.first() {
            return Err(Failure::Unknown(unknown));
        }
        let mut constructors = self[class].methods.clone();
        constructors.retain(|&method| self[method].kind == FunctionKind::Constructor);
        for name in self[class].inherited_constructors.clone() {
            let qualifier = self.within(Default::default(), |sema| sema.resolve_qualifier(name, env));
            let Qualifier::Type(base) = self.must(qualifier, name.tokens.span())? else {
                continue;
            };
            self.require_known(base)?;
            let Some(base) = self.as_class(base).filter(|&base| base != class) else { continue };
            for inherited in self.nested(|sema| sema.constructors(base))? {
                if self.role_of(inherited)? == Role::Constructor
                    && !self[inherited].written.parameters.is_empty()
                {
                    constructors.push(inherited);
                }
            }
        }
        Ok(constructors)
    }

    /// [over.match.ctor], with the constructors that the compiler would declare.
    fn construct(&mut self, class: ClassId, ty: Ty, operands: &[Operand<'a>]) -> Outcome<Operand<'a>> {
        if let [operand] = operands
            && operand.category == Category::Prvalue
            && self.bare(operand.ty) == self.bare(ty)
        {
            return Ok(Operand::prvalue(ty, operand.value));
        }
        let constructors = self.constructors(class)?;
        let special = self.special_members(class)?;
        let declares = |declared| declared != crate::model::source::Declared::No;
        let has_implicit_copy = !declares(special.copy_constructor)
            && !declares(special.move_constructor)
            && !declares(special.move_assignment);
        if let ([operand], true) = (operands, has_implicit_copy)
            && self.identity_or_base(operand.ty, ty)?.is_some()
        {
            return self.copy_members(class, ty, *operand);
        }
        if operands.is_empty()
            && !constructors.iter().any(|&constructor| self[constructor].class == Some(class))
        {
            return self.construct_members(class, ty);
        }
        if let Some(best) = self.best_candidate(&constructors, &Call::new(operands))? {
            return self.run_constructor(best.instance, ty, operands);
        }
        match operands {
            [operand] if has_implicit_copy && self.conversion(*operand, ty, true)?.is_some() => {
                self.convert(*operand, ty)
            }
            _ if self.is_sketch(class) => self.unsupported("a constructor of a library's class"),
            _ => invalid("no constructor takes these arguments"),
        }
    }

    /// What the implicit default constructor does. Scalars are zero, as after value-initialisation.
    pub(crate) fn construct_members(&mut self, class: ClassId, ty: Ty) -> Outcome<Operand<'a>> {
        let mut values = Vec::new();
        if self.context.is_evaluating || self.context.is_probing {
            for part in self.parts(class)? {
                values.push(match self.default_member_value(part, &values, ty)? {
                    Some(value) => value,
                    None if matches!(self.kind(part.ty), Kind::Reference(..)) => {
                        return invalid("a reference is not initialised");
                    }
                    None => self.initialize_from_list(part.ty, &[])?.value,
                });
            }
        }
        Ok(Operand::prvalue(ty, Value::Aggregate(self.arena.alloc_slice_copy(&values))))
    }

    /// What an implicit or defaulted copy or move constructor does.
    pub(crate) fn copy_members(
        &mut self,
        class: ClassId,
        ty: Ty,
        source: Operand<'a>,
    ) -> Outcome<Operand<'a>> {
        let source = self.materialize(source);
        let address = self.base_address(source.value, source.ty, ty)?;
        if !self.context.is_evaluating && !self.context.is_probing {
            return Ok(Operand::prvalue(ty, Value::Runtime));
        }
        let mut values = Vec::new();
        for (index, part) in self.parts(class)?.into_iter().enumerate() {
            let address = self.part_of(address, &[index as u32]);
            self.require_known(part.ty)?;
            values.push(match self.as_class(part.ty) {
                Some(_) if !self.is_union(class) => {
                    let qualifiers = if source.category == Category::Lvalue {
                        Qualifiers::CONST
                    } else {
                        self.qualifiers(source.ty)
                    };
                    let member = Operand { ty: self.qualify(part.ty, qualifiers), value: address, ..source };
                    self.convert(member, part.ty)?.value
                }
                _ => self.read(address)?,
            });
        }
        Ok(Operand::prvalue(ty, Value::Aggregate(self.arena.alloc_slice_copy(&values))))
    }

    /// Whether the compiler declares an `operator=` for it that is not deleted.
    pub(crate) fn has_implicit_assignment(&mut self, class: ClassId) -> Outcome<bool> {
        let special = self.special_members(class)?;
        let declared = [special.copy_assignment, special.move_assignment, special.move_constructor];
        if declared.iter().any(|&declared| declared != crate::model::source::Declared::No) {
            return Ok(false);
        }
        for Part { mut ty, .. } in self.parts(class)? {
            while let Some((element, _)) = self.as_array(ty) {
                ty = element;
            }
            let source = Operand::lvalue(self.qualify(ty, Qualifiers::CONST), Value::Runtime);
            let assigned = self.evaluating(false, |sema| {
                sema.nested(|sema| {
                    sema.assign(None, Operand::lvalue(ty, Value::Runtime), source, Env::GLOBAL)
                })
            });
            if matches!(self.kind(ty), Kind::Reference(..)) || if_valid(assigned)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
