//! Implicit conversions: whether there is one, and which of two is better ([over.best.ics], [over.ics.rank]).

use std::cmp::Ordering;

use super::overloads::Call;
use super::values::{Category, Operand, Value};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::classes::ClassId;
use crate::read::cxx::sema::declarations::functions::{FunctionId, FunctionKind, InstanceId};
use crate::read::cxx::sema::outcome::{Failure, Outcome, if_valid};
use crate::read::cxx::sema::types::{Kind, Qualifiers, Signature, Ty};
use crate::read::cxx::syntax::{Builtin, ReferenceKind};

/// From the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Exact,
    Promotion,
    Conversion,
    UserDefined,
    Ellipsis,
}

#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub rank: Rank,
    /// The constructor or conversion function.
    pub via: Option<InstanceId>,
    /// Within its rank: `T *` to `bool`, and a fixed enum to its promoted type, lose to the others.
    is_last_resort: bool,
    /// The base that a class, or a pointer to one, becomes.
    base: Option<ClassId>,
    is_to_void_pointer: bool,
    /// What a pointer's pointee gains.
    added: Qualifiers,
    binding: Option<Binding>,
}

#[derive(Clone, Copy)]
struct Binding {
    referred: Ty,
    /// `None` for the object of a method that has no `&` or `&&`.
    kind: Option<ReferenceKind>,
}

impl Conversion {
    pub fn of_rank(rank: Rank) -> Self {
        Self {
            rank,
            via: None,
            is_last_resort: false,
            base: None,
            is_to_void_pointer: false,
            added: Qualifiers::default(),
            binding: None,
        }
    }
}

impl<'a> Sema<'a> {
    /// The implicit conversion of `from` to `to`, which may be a reference.
    pub(crate) fn conversion(
        &mut self,
        from: Operand<'a>,
        to: Ty,
        allows_user: bool,
    ) -> Outcome<Option<Conversion>> {
        self.require_known(from.ty)?;
        self.require_known(self.without_reference(to))?;
        if let Kind::Reference(referred, kind) = self.kind(to) {
            return self.reference_binding(from, referred, Some(kind), allows_user);
        }
        if let Value::List(elements) = from.value {
            return self.list_conversion(elements, to, allows_user);
        }
        if let Some(standard) = self.standard_conversion(from, to)? {
            return Ok(Some(standard));
        }
        if !allows_user || (self.as_class(from.ty).is_none() && self.as_class(to).is_none()) {
            return Ok(None);
        }
        let via = self.nested(|sema| sema.user_conversion(from, to, false))?;
        Ok(via.map(|via| Conversion { via: Some(via), ..Conversion::of_rank(Rank::UserDefined) }))
    }

    /// Whether a `from` is a `to`, qualifiers aside.
    pub(crate) fn identity_or_base(&mut self, from: Ty, to: Ty) -> Outcome<Option<Conversion>> {
        if self.is_same_type(self.bare(from), self.bare(to))? {
            return Ok(Some(Conversion::of_rank(Rank::Exact)));
        }
        let (Some(derived), Some(base)) = (self.as_class(from), self.as_class(to)) else { return Ok(None) };
        Ok(self
            .base_path(derived, base)?
            .map(|_| Conversion { base: Some(base), ..Conversion::of_rank(Rank::Conversion) }))
    }

    /// [dcl.init.ref]. Without a `kind` it is the object of a method, to which rvalues bind too.
    pub(crate) fn reference_binding(
        &mut self,
        from: Operand<'a>,
        referred: Ty,
        kind: Option<ReferenceKind>,
        allows_user: bool,
    ) -> Outcome<Option<Conversion>> {
        let qualifiers = self.qualifiers(referred);
        let takes_rvalues =
            kind != Some(ReferenceKind::Lvalue) || (qualifiers.is_const && !qualifiers.is_volatile);
        let is_function = matches!(self.kind(referred), Kind::Function(_));
        let conversion = match self.identity_or_base(from.ty, referred)? {
            Some(_) if !qualifiers.includes(self.qualifiers(from.ty)) => None,
            Some(related) if from.category == Category::Lvalue => {
                (kind != Some(ReferenceKind::Rvalue) || is_function).then_some(related)
            }
            Some(related) => takes_rvalues.then_some(related),
            None if kind.is_none() => None,
            None if takes_rvalues => self.conversion(from, self.bare(referred), allows_user)?,
            None if allows_user && self.as_class(from.ty).is_some() => {
                let reference = self.reference_to(referred, ReferenceKind::Lvalue)?;
                let via = self.conversion_function(from, reference, false)?;
                via.map(|via| Conversion { via: Some(via), ..Conversion::of_rank(Rank::UserDefined) })
            }
            None => None,
        };
        Ok(conversion
            .map(|conversion| Conversion { binding: Some(Binding { referred, kind }), ..conversion }))
    }

    /// [over.ics.list]
    fn list_conversion(
        &mut self,
        elements: &'a [Operand<'a>],
        to: Ty,
        allows_user: bool,
    ) -> Outcome<Option<Conversion>> {
        let rank = match (self.kind(to), elements) {
            (Kind::Class(_), _) if !allows_user => return Ok(None),
            (Kind::Class(_), _) => Rank::UserDefined,
            (Kind::Array(..), _) | (_, []) => Rank::Exact,
            (_, [only]) => return self.conversion(*only, to, allows_user),
            _ => return Ok(None),
        };
        let initialized =
            self.evaluating(false, |sema| sema.nested(|sema| sema.initialize_from_list(to, elements)));
        Ok(if_valid(initialized)?.map(|_| Conversion::of_rank(rank)))
    }

    /// [conv]
    pub(crate) fn standard_conversion(&mut self, from: Operand<'a>, to: Ty) -> Outcome<Option<Conversion>> {
        if self.as_class(from.ty).is_some() || self.as_class(to).is_some() {
            return self.identity_or_base(from.ty, to);
        }
        let source = self.decayed(from.ty);
        let source = self.bare(source);
        let target = self.bare(to);
        let converted = Conversion::of_rank(Rank::Conversion);
        Ok(match (self.kind(source), self.kind(target)) {
            (Kind::Builtin(Builtin::Void), _) | (_, Kind::Array(..) | Kind::Function(_)) => None,
            _ if source == target => Some(Conversion::of_rank(Rank::Exact)),
            _ if self.is_arithmetic_or_plain_enum(source) && self.is_arithmetic(target) => {
                Some(self.arithmetic_conversion(source, target)?)
            }
            (_, Kind::Enum(_)) if self.is_c() && self.is_arithmetic_or_plain_enum(source) => Some(converted),
            (Kind::Pointer(_) | Kind::MemberPointer { .. }, Kind::Builtin(Builtin::Bool)) => {
                Some(Conversion { is_last_resort: true, ..converted })
            }
            (source, Kind::Pointer(_) | Kind::MemberPointer { .. } | Kind::NullPointer)
                if from.is_null_literal || source == Kind::NullPointer =>
            {
                Some(converted)
            }
            (Kind::Pointer(source), Kind::Pointer(target)) => self.pointer_conversion(source, target)?,
            (Kind::MemberPointer { .. }, Kind::MemberPointer { .. })
            | (Kind::Vector(..) | Kind::Complex(_) | Kind::Atomic(_), _)
            | (_, Kind::Vector(..) | Kind::Complex(_) | Kind::Atomic(_)) => {
                return self.unsupported("this conversion");
            }
            _ => None,
        })
    }

    fn arithmetic_conversion(&mut self, source: Ty, target: Ty) -> Outcome<Conversion> {
        let promotion = Conversion::of_rank(Rank::Promotion);
        let mut is_last_resort = false;
        if let Kind::Enum(enumeration) = self.kind(source)
            && let Some(fixed) = self.fixed_type(enumeration)?
        {
            if self.bare(fixed) == target {
                return Ok(promotion);
            }
            is_last_resort = true;
        }
        let promoted = match self.kind(source) {
            Kind::Builtin(Builtin::Float) => self.builtin(Builtin::Double),
            _ => self.promoted(source)?,
        };
        Ok(if promoted == target {
            Conversion { is_last_resort, ..promotion }
        } else {
            Conversion::of_rank(Rank::Conversion)
        })
    }

    /// From a pointer to `source` to a pointer to `target`.
    fn pointer_conversion(&mut self, source: Ty, target: Ty) -> Outcome<Option<Conversion>> {
        if self.is_void(target) && !self.is_void(source) && !matches!(self.kind(source), Kind::Function(_)) {
            let to_void = Conversion {
                is_to_void_pointer: true,
                added: self.qualifiers(target),
                ..Conversion::of_rank(Rank::Conversion)
            };
            return Ok(self.qualifiers(target).includes(self.qualifiers(source)).then_some(to_void));
        }
        if !self.qualifiers(target).includes(self.qualifiers(source)) {
            return Ok(None);
        }
        let added = self.qualifiers(target).without(self.qualifiers(source));
        let related = match (self.kind(source), self.kind(target)) {
            // Qualifiers are added further in only where every level above is const ([conv.qual]).
            (Kind::Pointer(source), Kind::Pointer(inner))
                if source != inner && self.qualifiers(target).is_const =>
            {
                self.nested(|sema| sema.pointer_conversion(source, inner))?
                    .filter(|inner| inner.rank == Rank::Exact)
            }
            (Kind::Function(source), Kind::Function(target))
                if (Signature { is_noexcept: false, ..*source }) == *target =>
            {
                Some(Conversion::of_rank(Rank::Exact))
            }
            _ => self.identity_or_base(source, target)?,
        };
        Ok(related.map(|related| Conversion { added: added.with(related.added), ..related }))
    }

    /// The constructor or the conversion function that makes a `to` of `from` ([over.match.copy]).
    pub(crate) fn user_conversion(
        &mut self,
        from: Operand<'a>,
        to: Ty,
        is_direct: bool,
    ) -> Outcome<Option<InstanceId>> {
        let mut by_constructor = None;
        if let Some(class) = self.as_class(to)
            && let Some(mut constructors) = if_valid(self.constructors(class))?
        {
            constructors.retain(|&constructor| is_direct || !self[constructor].specifiers.flags.is_explicit);
            let arguments = [from];
            let call = Call { allows_user_conversions: false, ..Call::new(&arguments) };
            by_constructor =
                if_valid(self.best_candidate(&constructors, &call))?.flatten().map(|best| best.instance);
        }
        let found = match by_constructor {
            Some(_) => by_constructor,
            None => self.conversion_function(from, to, is_direct)?,
        };
        let has_sketch =
            [from.ty, to].into_iter().any(|ty| self.as_class(ty).is_some_and(|class| self.is_sketch(class)));
        let is_library_or_scalar = |ty| self.as_class(ty).is_none_or(|class| self.is_built_in(class));
        if found.is_none() && has_sketch && is_library_or_scalar(from.ty) && is_library_or_scalar(to) {
            return self.unsupported("a conversion of a library's class");
        }
        Ok(found)
    }

    /// Its own and its bases'.
    pub(crate) fn conversion_functions(&mut self, class: ClassId) -> Outcome<Vec<FunctionId>> {
        let mut functions = Vec::new();
        for class in [vec![class], self.all_bases(class)?].concat() {
            if let Some(&(_, unknown)) = self[class].unreadable.first() {
                return Err(Failure::Unknown(unknown));
            }
            functions.extend(
                self[class].methods.iter().filter(|&&method| self[method].kind == FunctionKind::Conversion),
            );
        }
        Ok(functions)
    }

    /// [over.match.conv]
    fn conversion_function(
        &mut self,
        from: Operand<'a>,
        to: Ty,
        is_direct: bool,
    ) -> Outcome<Option<InstanceId>> {
        let Some(class) = self.as_class(from.ty) else { return Ok(None) };
        let call = Call { object: Some(from), converts_to: Some(to), ..Call::new(&[]) };
        let mut viable = Vec::new();
        for function in self.conversion_functions(class)? {
            let Some(mut candidate) = if_valid(self.candidate(function, &call))? else { continue };
            let result = self.result_type(candidate.instance)?;
            let Some(second) = self.conversion(self.operand_of_type(result, Value::Runtime), to, false)?
            else {
                continue;
            };
            if !self[function].specifiers.flags.is_explicit || (is_direct && second.rank == Rank::Exact) {
                candidate.conversions.push(Some(second));
                viable.push(candidate);
            }
        }
        Ok(if_valid(self.best_viable(viable, &call))?.flatten().map(|best| best.instance))
    }

    /// `Less` if `first` is the better one.
    pub(crate) fn compare_conversions(&mut self, first: Conversion, second: Conversion) -> Outcome<Ordering> {
        if first.rank != second.rank || first.via != second.via {
            return Ok(first.rank.cmp(&second.rank));
        }
        let by_kind = (first.is_last_resort, first.is_to_void_pointer)
            .cmp(&(second.is_last_resort, second.is_to_void_pointer));
        if by_kind != Ordering::Equal {
            return Ok(by_kind);
        }
        if let (Some(first), Some(second)) = (first.base, second.base)
            && first != second
        {
            let is_first_nearer = self.base_path(first, second)?.is_some();
            let is_second_nearer = self.base_path(second, first)?.is_some();
            return Ok(is_second_nearer.cmp(&is_first_nearer));
        }
        let fewer_qualifiers =
            |first: Qualifiers, second: Qualifiers| first.includes(second).cmp(&second.includes(first));
        let by_pointee = fewer_qualifiers(first.added, second.added);
        let (Some(first), Some(second), Ordering::Equal) = (first.binding, second.binding, by_pointee) else {
            return Ok(by_pointee);
        };
        Ok(match (first.kind, second.kind) {
            (Some(ReferenceKind::Rvalue), Some(ReferenceKind::Lvalue)) => Ordering::Less,
            (Some(ReferenceKind::Lvalue), Some(ReferenceKind::Rvalue)) => Ordering::Greater,
            _ if self.bare(first.referred) == self.bare(second.referred) => {
                fewer_qualifiers(self.qualifiers(first.referred), self.qualifiers(second.referred))
            }
            _ => Ordering::Equal,
        })
    }
}
