//! The type traits that clang and GCC build in, on which `<type_traits>` rests ([meta.unary], [meta.rel]).

use super::{Argument, Kind, Length, Qualifiers, Ty};
use crate::model::source::{Declared, SpecialMembers};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::classes::ClassId;
use crate::read::cxx::sema::declarations::functions::FunctionId;
use crate::read::cxx::sema::expressions::values::{Operand, Value};
use crate::read::cxx::sema::outcome::{Failure, Outcome, if_valid, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::syntax::{Definition, ReferenceKind, TemplateArgument};

/// Which of a class's special members a trait asks to be trivial.
type Members = fn(&SpecialMembers) -> Vec<Declared>;

const DESTRUCTOR: Members = |special| vec![special.destructor];
const COPYING: Members = |special| {
    vec![
        special.copy_constructor,
        special.move_constructor,
        special.copy_assignment,
        special.move_assignment,
        special.destructor,
    ]
};

impl<'a> Sema<'a> {
    pub(crate) fn type_trait(
        &mut self,
        name: &'a str,
        written: &'a [TemplateArgument<'a>],
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let arguments = self.template_arguments(written, env)?;
        if self.contents_of(&arguments).is_pattern {
            self.require_concrete(&arguments)?;
        }
        let mut types = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Type(ty) => types.push(ty),
                Argument::Unknown(unknown) => return Err(Failure::Unknown(unknown)),
                _ => return self.unsupported("this builtin"),
            }
        }
        let name = name.trim_start_matches('_');
        if let ("is_same" | "is_same_as", &[first, second]) = (name, &types[..]) {
            return self.is_same_type(first, second).map(|truth| self.boolean(truth));
        }
        for &ty in &types {
            self.require_known(ty)?;
        }
        let truth = self.probing(|sema| match types[..] {
            [ty] if let Some(truth) = sema.category_trait(name, ty) => Ok(truth),
            [ty, ref rest @ ..] if name.ends_with("constructible") => sema.is_constructible(name, ty, rest),
            [ty] => sema.property_trait(name, ty),
            [first, second] => sema.relation_trait(name, first, second),
            _ => sema.unsupported("this builtin"),
        })?;
        Ok(self.boolean(truth))
    }

    /// The traits that need no class to be complete.
    fn category_trait(&mut self, name: &str, ty: Ty) -> Option<bool> {
        let kind = self.kind(ty);
        let is_union = self.as_class(ty).is_some_and(|class| self.is_declared_union(class));
        let is_fundamental = matches!(kind, Kind::Builtin(_) | Kind::NullPointer);
        let is_method_pointer = matches!(kind, Kind::MemberPointer { pointee, .. } if matches!(self.kind(pointee), Kind::Function(_)));
        Some(match name {
            "is_void" => self.is_void(ty),
            "is_null_pointer" | "is_nullptr" => kind == Kind::NullPointer,
            "is_integral" => self.integer_type(ty).is_some(),
            "is_floating_point" => self.is_floating(ty),
            "is_arithmetic" => self.is_arithmetic(ty),
            "is_signed" => {
                self.is_floating(ty) || self.integer_type(ty).is_some_and(|integer| integer.is_signed)
            }
            "is_unsigned" => self.integer_type(ty).is_some_and(|integer| !integer.is_signed),
            "is_fundamental" => is_fundamental,
            "is_compound" => !is_fundamental,
            "is_array" => matches!(kind, Kind::Array(..)),
            "is_bounded_array" => matches!(kind, Kind::Array(_, length) if length != Length::Unbounded),
            "is_unbounded_array" => matches!(kind, Kind::Array(_, Length::Unbounded)),
            "is_pointer" => matches!(kind, Kind::Pointer(_)),
            "is_reference" => matches!(kind, Kind::Reference(..)),
            "is_lvalue_reference" => matches!(kind, Kind::Reference(_, ReferenceKind::Lvalue)),
            "is_rvalue_reference" => matches!(kind, Kind::Reference(_, ReferenceKind::Rvalue)),
            "is_function" => matches!(kind, Kind::Function(_)),
            "is_member_pointer" => matches!(kind, Kind::MemberPointer { .. }),
            "is_member_function_pointer" => is_method_pointer,
            "is_member_object_pointer" => matches!(kind, Kind::MemberPointer { .. }) && !is_method_pointer,
            "is_enum" => matches!(kind, Kind::Enum(_)),
            "is_scoped_enum" => self.is_scoped_enum(ty),
            "is_class" => matches!(kind, Kind::Class(_)) && !is_union,
            "is_union" => is_union,
            "is_const" => self.qualifiers(ty).is_const,
            "is_volatile" => self.qualifiers(ty).is_volatile,
            "is_object" => self.is_object(ty),
            "is_scalar" => {
                self.is_object(ty) && !matches!(kind, Kind::Class(_) | Kind::Array(..) | Kind::Vector(..))
            }
            "is_referenceable" => self.reference_to(ty, ReferenceKind::Lvalue).is_ok(),
            _ => return None,
        })
    }

    fn is_declared_union(&self, class: ClassId) -> bool {
        let primary = self[class].origin.map(|origin| self[origin.template].primary.body);
        self.is_union(class)
            || matches!(primary, Some(crate::read::cxx::sema::templates::Body::Class(record)) if record.key == crate::read::cxx::syntax::RecordKey::Union)
    }

    fn is_object(&self, ty: Ty) -> bool {
        !self.is_void(ty) && !matches!(self.kind(ty), Kind::Reference(..) | Kind::Function(_))
    }

    pub(crate) fn innermost_element(&mut self, mut ty: Ty) -> Ty {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    fn property_trait(&mut self, name: &str, ty: Ty) -> Outcome<bool> {
        let class = self.as_class(ty);
        if let Some(class) = class {
            let opened = self.open_class(class);
            self.must(opened, self[class].span)?;
        }
        let is_reference = matches!(self.kind(ty), Kind::Reference(..));
        match (name, class) {
            ("is_empty" | "is_polymorphic", Some(class)) => self.class_is(name, class),
            ("is_final", Some(class)) => {
                Ok(self[class].definition.is_some_and(|definition| definition.record.is_final))
            }
            ("is_abstract" | "has_virtual_destructor", Some(class))
                if self.class_is("is_polymorphic", class)? =>
            {
                let is_pure =
                    |&method: &FunctionId| matches!(self[method].definition, Some(Definition::Pure));
                if name == "is_abstract" && self[class].methods.iter().any(is_pure) {
                    Ok(true)
                } else {
                    self.unsupported("this trait of a polymorphic class")
                }
            }
            ("is_empty" | "is_polymorphic" | "is_final" | "is_abstract" | "has_virtual_destructor", _) => {
                Ok(false)
            }
            ("is_aggregate", Some(class)) => self.is_aggregate(class),
            ("is_aggregate", None) => Ok(self.as_array(ty).is_some()),
            ("is_trivially_copyable", _) => Ok(self.is_object(ty) && self.are_trivial(ty, COPYING, false)?),
            ("is_trivial", _) => Ok(self.is_object(ty) && self.are_trivial(ty, COPYING, true)?),
            ("is_standard_layout", _) => Ok(self.is_object(ty) && self.is_standard_layout(ty)?),
            ("is_pod", _) => Ok(self.is_object(ty)
                && self.are_trivial(ty, COPYING, true)?
                && self.is_standard_layout(ty)?),
            ("is_trivially_destructible" | "has_trivial_destructor", _) => {
                Ok(is_reference || (self.is_object(ty) && self.are_trivial(ty, DESTRUCTOR, false)?))
            }
            ("is_destructible" | "is_nothrow_destructible", _) => {
                let is_deleted = class
                    .map(|class| self.special_members(class))
                    .transpose()?
                    .is_some_and(|special| special.destructor == Declared::Deleted);
                Ok(is_reference || (self.is_object(ty) && !is_deleted))
            }
            _ => self.unsupported("this builtin"),
        }
    }

    fn class_is(&mut self, name: &str, class: ClassId) -> Outcome<bool> {
        let mut is_polymorphic = false;
        let mut has_data = self.is_union(class);
        for class in [vec![class], self.all_bases(class)?].concat() {
            is_polymorphic |= self[class].methods.iter().any(|&method| self[method].is_virtual);
            has_data |=
                !self[class].fields.is_empty() || self[class].bases.iter().any(|base| base.is_virtual);
            if let Some(&(_, unknown)) = self[class].unreadable.first() {
                return Err(Failure::Unknown(unknown));
            }
        }
        if name == "is_polymorphic" {
            return Ok(is_polymorphic);
        }
        if !has_data && self[class].closure.is_none() {
            return Ok(!is_polymorphic);
        }
        // A field may take no room.
        self.extent_of(self[class].ty)?;
        let id = self.lower(self[class].ty);
        Ok(self.layouts[id].facts.is_empty && !self.is_union(class))
    }

    /// Whether none of these members runs code, in it or in its parts, nor its default constructor if that is asked.
    fn are_trivial(&mut self, ty: Ty, members: Members, with_default_constructor: bool) -> Outcome<bool> {
        let ty = self.innermost_element(ty);
        self.require_known(ty)?;
        let Some(class) = self.as_class(ty) else { return Ok(true) };
        let parts = self.parts(class)?;
        let special = self.special_members(class)?;
        let asked = members(&special);
        let is_dynamic = special.virtual_functions || self[class].bases.iter().any(|base| base.is_virtual);
        if asked.contains(&Declared::Provided) || (is_dynamic && asked.len() > 1) {
            return Ok(false);
        }
        if with_default_constructor {
            let constructors = self.constructors(class)?;
            let is_defaulted = |&function: &FunctionId| {
                self[function].written.parameters.is_empty()
                    && matches!(self[function].definition, Some(Definition::Defaulted))
            };
            let has_initializer = self[class].fields.iter().any(|&field| self[field].initializer().is_some());
            if has_initializer || !(constructors.is_empty() || constructors.iter().any(is_defaulted)) {
                return Ok(false);
            }
        }
        for part in parts {
            if !self.nested(|sema| sema.are_trivial(part.ty, members, with_default_constructor))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// [class.prop]
    fn is_standard_layout(&mut self, ty: Ty) -> Outcome<bool> {
        let ty = self.innermost_element(ty);
        self.require_known(ty)?;
        let Some(class) = self.as_class(ty) else { return Ok(!matches!(self.kind(ty), Kind::Reference(..))) };
        let bases = self.all_bases(class)?;
        let with_fields: Vec<_> =
            bases.iter().chain([&class]).filter(|&&class| !self[class].fields.is_empty()).copied().collect();
        let mut access: Vec<_> = self[class]
            .fields
            .iter()
            .map(|&field| self[field].field.is_some_and(|field| field.is_public))
            .collect();
        access.dedup();
        let has_virtual_base = self[class].bases.iter().any(|base| base.is_virtual);
        if self.class_is("is_polymorphic", class)?
            || has_virtual_base
            || with_fields.len() > 1
            || access.len() > 1
        {
            return Ok(false);
        }
        for part in self.parts(class)? {
            let is_first_field = part.field.is_some() && part.field == self[class].fields.first().copied();
            let repeats_base =
                is_first_field && self.as_class(part.ty).is_some_and(|member| bases.contains(&member));
            if repeats_base || !self.nested(|sema| sema.is_standard_layout(part.ty))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `std::declval<T>()`.
    fn declval(&mut self, ty: Ty) -> Outcome<Operand<'a>> {
        let reference = self.reference_to(ty, ReferenceKind::Rvalue)?;
        Ok(self.operand_of_type(reference, Value::Runtime))
    }

    /// Whether `operation` is valid, and as the trait's `name` asks, cannot throw or runs no code of `subject`'s.
    fn can(
        &mut self,
        name: &str,
        subject: Ty,
        operation: impl FnOnce(&mut Self) -> Outcome<Operand<'a>>,
    ) -> Outcome<bool> {
        if !name.contains("nothrow") && !name.contains("trivially") {
            return Ok(if_valid(operation(self))?.is_some());
        }
        let Some((_, calls_function)) = if_valid(self.watching_throws(operation))? else { return Ok(false) };
        match name {
            _ if name.contains("nothrow") => Ok(!calls_function),
            _ if calls_function => Ok(false),
            _ if self.are_trivial(subject, COPYING, true)? => Ok(true),
            _ => self.unsupported("whether an operation of this class is trivial"),
        }
    }

    fn is_constructible(&mut self, name: &str, ty: Ty, arguments: &[Ty]) -> Outcome<bool> {
        if self.is_void(ty) || matches!(self.kind(ty), Kind::Function(_) | Kind::Array(_, Length::Unbounded))
        {
            return Ok(false);
        }
        if self.property_trait("is_abstract", ty) == Ok(true) {
            return Ok(false);
        }
        self.can(name, ty, |sema| {
            let operands =
                arguments.iter().map(|&argument| sema.declval(argument)).collect::<Outcome<Vec<_>>>()?;
            if operands.is_empty() {
                sema.initialize_by_default(ty)
            } else {
                sema.initialize_directly(ty, &operands)
            }
        })
    }

    fn relation_trait(&mut self, name: &str, first: Ty, second: Ty) -> Outcome<bool> {
        match name {
            "is_base_of" => match (self.as_class(first), self.as_class(second)) {
                (Some(base), Some(derived)) if !self.is_declared_union(base) => {
                    Ok(self.base_path(derived, base)?.is_some())
                }
                _ => Ok(false),
            },
            "is_convertible" | "is_convertible_to" | "is_nothrow_convertible" => {
                if self.is_void(second) || matches!(self.kind(second), Kind::Array(..) | Kind::Function(_)) {
                    return Ok(self.is_void(first) && self.is_void(second));
                }
                self.can(name, second, |sema| {
                    sema.declval(first).and_then(|operand| sema.convert(operand, second))
                })
            }
            _ if name.ends_with("assignable") => self.can(name, self.without_reference(first), |sema| {
                let target = sema.declval(first)?;
                let value = sema.declval(second)?;
                sema.assign(None, target, value, Env::GLOBAL)
            }),
            _ => self.unsupported("this builtin"),
        }
    }

    /// `__remove_cv(T)` and the like ([meta.trans]).
    pub(crate) fn transform(&mut self, name: &str, ty: Ty) -> Outcome<Ty> {
        if name == "_Atomic" {
            return Ok(self.intern(Kind::Atomic(ty)));
        }
        if self.contents(ty).is_pattern {
            return Err(Failure::Dependent);
        }
        self.require_known(ty)?;
        let qualifiers = self.qualifiers(ty);
        let bare = self.bare(ty);
        Ok(match (name.trim_start_matches('_'), self.kind(ty)) {
            ("underlying_type", Kind::Enum(enumeration)) => self.underlying_type(enumeration)?,
            ("underlying_type", _) => return invalid("it asks for the underlying type of what is no enum"),
            ("remove_cv", _) => bare,
            ("remove_const", _) => self.qualify(bare, Qualifiers { is_const: false, ..qualifiers }),
            ("remove_volatile", _) => self.qualify(bare, Qualifiers { is_volatile: false, ..qualifiers }),
            ("remove_reference" | "remove_reference_t", _) => self.without_reference(ty),
            ("remove_cvref", _) => self.bare(self.without_reference(ty)),
            ("remove_pointer", Kind::Pointer(pointee)) => pointee,
            ("remove_pointer", _) => ty,
            ("remove_extent", _) => self.as_array(ty).map_or(ty, |(element, _)| element),
            ("remove_all_extents", _) => self.innermost_element(ty),
            ("decay", _) => self.decayed(ty),
            ("add_pointer", _) => self.pointer_to(self.without_reference(ty)).unwrap_or(ty),
            ("add_lvalue_reference", _) => self.reference_to(ty, ReferenceKind::Lvalue).unwrap_or(ty),
            ("add_rvalue_reference", _) => self.reference_to(ty, ReferenceKind::Rvalue).unwrap_or(ty),
            (name @ ("make_signed" | "make_unsigned"), kind) => {
                let is_signed = name == "make_signed";
                let converted = match kind {
                    Kind::Enum(_) => self
                        .extent_of(ty)
                        .map(|extent| self.integer_of_size(extent.size.bytes(), is_signed))?,
                    _ => self.with_signedness(ty, is_signed),
                };
                let Some(converted) = converted else {
                    return invalid("it asks for the signedness of what is no integer");
                };
                self.qualify(converted, qualifiers)
            }
            _ => return self.unsupported("this builtin"),
        })
    }
}
