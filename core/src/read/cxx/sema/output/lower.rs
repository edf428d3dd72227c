//! From a [`Ty`] to a type of the source model, which `abi::layout` then gives a size.
//!
//! This never fails: what is not known becomes an unknown type in its place, so the members before it keep
//! their offsets.

use rustc_hash::FxHashSet;

use crate::abi::layout::Obstacle;
use crate::base::diagnostics::Span;
use crate::base::units::{Align, Bits, Size};
use crate::model::assumption::{Assumption, NameRole};
use crate::model::shape::Extent;
use crate::model::source::{
    self, AddressSpace, Declared, Doubt, Doubts, Field, Indirection, Pointer, Record, RecordKind,
    SpecialMembers, TypeId, TypeKind, UnknownCause,
};
use crate::read::cxx::conventions::{self, MethodPrefix};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::attributes::{Placement, layout_attribute, unknown_macro};
use crate::read::cxx::sema::declarations::classes::{ClassId, Definition, MacrosBefore};
use crate::read::cxx::sema::declarations::enums::{Enum, EnumId};
use crate::read::cxx::sema::declarations::functions::{self, Role};
use crate::read::cxx::sema::declarations::variables::VariableId;
use crate::read::cxx::sema::expressions::arithmetic::scalar_of;
use crate::read::cxx::sema::outcome::{Failure, Memo, Outcome, Unknown, UnknownId, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::resolve::is_indirect;
use crate::read::cxx::sema::types::{Kind, Length, Ty};
use crate::read::cxx::syntax::{self, Builtin, DeclarationKind, RecordKey, ReferenceKind, Tokens};
use crate::read::cxx::token::{Gap, GapKind};

impl<'a> Sema<'a> {
    /// The answer that is being worked out takes on the type's doubts.
    pub(crate) fn lower(&mut self, ty: Ty) -> TypeId {
        if let Some(&(id, doubts)) = self.lowered.get(&ty) {
            self.doubt(doubts);
            return id;
        }
        let (lowered, doubts) = self.isolated(|sema| sema.nested(|sema| sema.lower_new(ty)));
        self.doubt(doubts);
        let id = lowered.unwrap_or_else(|failure| {
            let unknown = self.harden(failure, Span::NOWHERE);
            self.lower_unknown(unknown, ty)
        });
        self.layouts.catch_up(&self.model);
        // A class may yet be defined, and a pointer may yet learn its pointee.
        let lacks_pointee = matches!(self.model.bare(id), TypeKind::Pointer(Pointer { pointee: None, .. }));
        if self.layouts[id].extent.is_some() && !lacks_pointee {
            self.lowered.insert(ty, (id, doubts));
        }
        id
    }

    /// `sizeof` and `alignof`.
    pub(crate) fn extent_of(&mut self, ty: Ty) -> Outcome<Extent> {
        let ty = self.without_reference(ty);
        let mut element = ty;
        while let Some((inner, length)) = self.as_array(element) {
            if length == Length::Unbounded {
                return invalid("an array has no bound");
            }
            element = inner;
        }
        match self.kind(element) {
            _ if self.contents(ty).is_pattern => return Err(Failure::Dependent),
            Kind::Builtin(Builtin::Void) | Kind::Function(_) | Kind::BracedList => {
                return invalid("it asks for the size of what has none");
            }
            Kind::Class(class) if self.context.is_probing && self.may_be_probed_early(class)? => {
                return self.unsupported("whether a class is complete where it is first asked about");
            }
            Kind::Class(class) if self.options.assume.is_empty() => _ = self.open_class(class)?,
            _ => {}
        }
        let id = self.lower(ty);
        if let Some(extent) = self.layouts[id].extent {
            return Ok(extent);
        }
        let Some(Obstacle { ty: root, cause }) = self.layouts[id].obstacle.clone() else {
            return self.unsupported("the size of this type");
        };
        let name = self.model[root].name.clone();
        Err(Failure::Unknown(self.new_unknown(&name, self.model.span_of(root), cause)))
    }

    fn lower_unknown(&mut self, unknown: UnknownId, whole: Ty) -> TypeId {
        let id = self.add_unknown(unknown);
        let name = self.type_name(whole);
        if name == self.model[id].name {
            id
        } else {
            self.model.add(name, TypeKind::Alias { target: id, align: None })
        }
    }

    fn add_unknown(&mut self, unknown: UnknownId) -> TypeId {
        let Unknown { name, cause, span } = &self[unknown];
        let name = if name.is_empty() { "?".to_owned() } else { crate::base::diagnostics::excerpt(name) };
        let kind = TypeKind::Unknown(source::Unknown { cause: cause.clone(), span: *span });
        self.model.add(name, kind)
    }

    fn lower_new(&mut self, ty: Ty) -> Outcome<TypeId> {
        let kind = match self.written(ty) {
            Kind::Class(class) => return self.lower_class(class),
            Kind::Enum(enumeration) => return self.lower_enum(enumeration, ty),
            Kind::Builtin(builtin) => scalar_of(builtin).map_or(TypeKind::Void, TypeKind::Scalar),
            Kind::Handle(handle) => TypeKind::Handle(handle),
            Kind::Qualified(target, _) => TypeKind::Alias { target: self.lower(target), align: None },
            Kind::Alias { target, align, .. } => {
                TypeKind::Alias { target: self.lower(target), align: align.map(Align::covering) }
            }
            Kind::NullPointer => self.lower_pointer(ty, Indirection::Pointer),
            // clang's `sizeof` gives these 8 bytes (`AMDGPUTargetInfo::getPointerWidthV`), and its code does not.
            Kind::Pointer(pointee)
                if let Some(space @ AddressSpace::Numbered(2 | 6..)) = self.qualifiers(pointee).space
                    && self.dialect.pointer_size(space)
                        != self.dialect.pointer_size(AddressSpace::Global) =>
            {
                return self.unsupported("a pointer into this address space");
            }
            Kind::Pointer(pointee) => self.lower_pointer(pointee, Indirection::Pointer),
            Kind::Reference(referred, ReferenceKind::Lvalue) => {
                self.lower_pointer(referred, Indirection::Reference)
            }
            Kind::Reference(referred, ReferenceKind::Rvalue) => {
                self.lower_pointer(referred, Indirection::RvalueReference)
            }
            Kind::MemberPointer { pointee, .. } => match self.kind(pointee) {
                Kind::Unknown(unknown) => return Err(Failure::Unknown(unknown)),
                pointee => TypeKind::MemberPointer { to_function: matches!(pointee, Kind::Function(_)) },
            },
            Kind::Array(element, Length::Known(count)) => {
                TypeKind::Array { element: self.lower(element), count: Some(count) }
            }
            Kind::Array(element, Length::Unbounded) => {
                TypeKind::Array { element: self.lower(element), count: None }
            }
            Kind::Vector(element, count) => TypeKind::Vector { element: self.lower(element), count },
            Kind::Complex(part) => TypeKind::Complex(self.lower(part)),
            Kind::Atomic(value) => TypeKind::Atomic(self.lower(value)),
            Kind::BitInt { bits, is_signed } => TypeKind::BitInt { bits, is_signed },
            Kind::Opaque { name, size, align } => TypeKind::Opaque {
                extent: Extent { size: Size::from_bytes(size), align: Align::covering(align) },
                assumption: Assumption::GivenType { name: name.to_owned(), value: format!("{size}:{align}") },
            },
            Kind::Array(_, Length::Unknown(unknown)) | Kind::Unknown(unknown) => {
                return Err(Failure::Unknown(unknown));
            }
            Kind::Function(_) | Kind::BracedList => return invalid("a function has no size"),
            Kind::Array(..) | Kind::Placeholder(_) | Kind::Applied(..) | Kind::Dependent => {
                return Err(self.contents(ty).unknown.map_or(Failure::Dependent, Failure::Unknown));
            }
        };
        let id = self.model.add(self.type_name(ty), kind);
        if let Kind::Alias { name, .. } = self.written(ty) {
            self.model.set_identifier(id, name);
        }
        Ok(id)
    }

    fn lower_pointer(&mut self, pointee: Ty, kind: Indirection) -> TypeKind {
        // Completing a class here could instantiate without end.
        let is_ready = match self.kind(pointee) {
            Kind::Class(class) => matches!(self[class].lowered, Memo::Done(Ok(_), _)),
            kind => {
                matches!(kind, Kind::Builtin(_) | Kind::Vector(..) | Kind::Complex(_))
                    && !self.is_void(pointee)
            }
        };
        if let Kind::Unknown(unknown) = self.kind(pointee)
            && self.qualifiers(pointee).space.is_none()
            && !self.dialect.target.gpu.is_nvidia()
            && conventions::may_have_address_space(&self[unknown].name)
        {
            self.doubt_name(&self[unknown].name.clone(), self[unknown].span, NameRole::Pointee);
        }
        let space = self.qualifiers(pointee).space.unwrap_or(self.dialect.default_pointee_space());
        let pointee = is_ready.then(|| self.isolated(|sema| sema.lower(pointee)).0);
        TypeKind::Pointer(Pointer { kind, pointee, space })
    }

    fn lower_enum(&mut self, enumeration: EnumId, ty: Ty) -> Outcome<TypeId> {
        let name = self.type_name(ty);
        let described = self
            .enum_definition(enumeration)
            .and_then(|definition| Ok((definition, self.enum_placement(enumeration)?)));
        let (definition, placement) = match described {
            Ok(described) => described,
            Err(failure) => return self.stand_in(&name).ok_or(failure),
        };
        let Enum { written, env, .. } = self[enumeration];
        if written.enumerators.is_some() {
            self.doubt_name_after_body(written.tokens, written.name.is_some(), env);
        }
        let id = self.model.add_with_doubts(name.clone(), TypeKind::Enum(definition), self.doubts);
        Ok(match placement.align {
            Some(align) => {
                self.model.add(name, TypeKind::Alias { target: id, align: Some(Align::covering(align)) })
            }
            None => id,
        })
    }

    /// What the `assume` option gives for a type that we could not work out.
    fn stand_in(&mut self, name: &str) -> Option<TypeId> {
        let assumed = self.assumed(name, Env::GLOBAL)?;
        Some(self.lower(assumed))
    }

    fn lower_class(&mut self, class: ClassId) -> Outcome<TypeId> {
        if matches!(self[class].lowered, Memo::Running) {
            let name = self.type_name(self[class].ty);
            return Err(Failure::Unknown(self.new_unknown(
                &name,
                self[class].span,
                UnknownCause::ContainsItself(name.clone()),
            )));
        }
        let lowered = self
            .open_class(class)
            .and_then(|_| self.memoized(|sema| &mut sema[class].lowered, |sema| sema.add_record(class)));
        if self.options.assume.is_empty() {
            return lowered;
        }
        self.layouts.catch_up(&self.model);
        if lowered.is_ok_and(|id| self.layouts[id].extent.is_some()) {
            return lowered;
        }
        let name = self.type_name(self[class].ty);
        self.stand_in(&name).map_or(lowered, Ok)
    }

    fn add_record(&mut self, class: ClassId) -> Outcome<TypeId> {
        let name = self.type_name(self[class].ty);
        if let Some(lambda) = self[class].closure {
            if !lambda.captures.is_empty() {
                return self.unsupported("a lambda's captures");
            }
            return Ok(self.model.add(name, TypeKind::Record(Box::default())));
        }
        let Some(definition) = self[class].definition else { return invalid("a class is not defined") };
        let written = definition.record;
        let placement = self.class_placement(class, definition)?;
        let brace = written.tokens.0.iter().find(|token| token.is("{"));
        let mut record = Record {
            kind: match written.key {
                RecordKey::Struct => RecordKind::Struct,
                RecordKey::Class => RecordKind::Class,
                RecordKey::Union => RecordKind::Union,
            },
            span: self[class].span,
            keyword: written.tokens.0.first().map_or(Span::NOWHERE, |token| token.span),
            align: placement.align.map(Align::covering),
            packed: placement.packed,
            pack: brace.and_then(|brace| brace.pack()),
            empty_bases: placement.empty_bases,
            trivial_abi: placement.trivial_abi,
            special: self.special_members(class)?,
            ..Record::default()
        };
        for base in self[class].bases.clone() {
            // A typedef's `aligned` does not reach a base.
            let ty = self.lower(if self.as_class(base.ty).is_some() { self.bare(base.ty) } else { base.ty });
            record.bases.push(source::Base { ty, span: base.span, is_virtual: base.is_virtual });
        }
        record.fields = self.lower_fields(class, written);
        self.check_empty_subobjects(class, &record)?;
        let id = self.model.add_with_doubts(name, TypeKind::Record(Box::new(record)), self.doubts);
        let is_named = written.name.is_some() || self[class].typedef.is_some();
        if is_named && self[class].origin.is_none() {
            self.model.set_identifier(id, self[class].name);
        }
        Ok(id)
    }

    fn class_placement(&mut self, class: ClassId, definition: Definition<'a>) -> Outcome<Placement> {
        let MacrosBefore { packing, opening, adjacent } = definition.macros_before;
        if let Some(name) = packing {
            let cause = UnknownCause::UnknownAttribute(name.to_owned());
            return Err(Failure::Unknown(self.new_unknown(name, self[class].span, cause)));
        }
        if let Some(name) = adjacent.or(opening) {
            let changed = self.type_name(self[class].ty);
            self.doubt_macro(name.text(), name.span, Some(changed));
        }
        self.doubt_name_after_body(
            definition.record.tokens,
            definition.record.name.is_some(),
            definition.env,
        );
        self.doubt_odd_member(class);
        let keyword = definition.record.tokens.0.first();
        for doubt in self.stream.doubts.members(keyword.map_or(Doubts::NONE, |keyword| keyword.doubts())) {
            if let Doubt::Pragma { text, span } = &*doubt {
                let name = self.type_name(self[class].ty);
                let cause = UnknownCause::UnknownAttribute(format!("#pragma {text}"));
                return Err(Failure::Unknown(self.new_unknown(&name, *span, cause)));
            }
        }
        let mut placement = Placement::default();
        let mut declarations = self[class].declarations.clone();
        declarations.push(definition);
        let followed: Vec<_> = declarations.iter().map(|declared| declared.record.attributes).collect();
        self.reject_attributes_elsewhere(self[class].name, &followed)?;
        for Definition { record, env, .. } in declarations {
            for attribute in record.attributes {
                self.depend_on(attribute.tokens)?;
            }
            self.add_tag_placement(record.attributes, env, &mut placement)?;
        }
        Ok(placement)
    }

    /// An unknown type in place of `ty`, if its `doubts` have a condition that cannot be decided. One that the whole
    /// declaration stands in, as `around` tells, decides whether that exists and not how it is laid out.
    pub(super) fn unless_undecided(&mut self, ty: TypeId, doubts: Doubts, around: Doubts) -> TypeId {
        let table = &self.stream.doubts;
        let Some(doubt) = table.undecided(doubts) else { return ty };
        let Doubt::Undecided { question, span, header } = &*doubt else { return ty };
        if table.undecided(around).is_some() || self.layouts[ty].extent.is_none() {
            return ty;
        }
        let cause = match header {
            Some(header) => UnknownCause::MissingHeader(header.clone()),
            None => UnknownCause::Condition(question.clone()),
        };
        let unknown = self.new_unknown(&self.model[ty].name.clone(), *span, cause);
        self.add_unknown(unknown)
    }

    /// Takes for granted that an undefined macro leaves `changed` as it is written.
    pub(crate) fn doubt_macro(&mut self, name: &str, span: Span, changed: Option<String>) {
        self.doubt(self.stream.doubts.single(Doubt::UnseenMacro { name: name.to_owned(), span, changed }));
    }

    /// Two empty subobjects may share an address only if their types differ, which unknown arguments hide.
    fn check_empty_subobjects(&mut self, class: ClassId, record: &Record) -> Outcome<()> {
        let base_types = self[class].bases.iter().map(|base| base.ty);
        let unknown = base_types.chain([self[class].ty]).find_map(|ty| self.contents(ty).unknown);
        let Some(unknown) = unknown else { return Ok(()) };
        let overlapping = record.fields.iter().filter(|field| field.no_unique_address).map(|field| field.ty);
        let has_empty = record
            .bases
            .iter()
            .map(|base| base.ty)
            .chain(overlapping)
            .any(|ty| self.layouts[ty].facts.is_empty);
        let parts = record.bases.iter().map(|base| base.ty).chain(record.fields.iter().map(|field| field.ty));
        let classes = parts.filter(|&ty| self.layouts[ty].record.is_some()).count();
        if has_empty && classes > 1 { Err(Failure::Unknown(unknown)) } else { Ok(()) }
    }

    pub(crate) fn special_members(&mut self, class: ClassId) -> Outcome<SpecialMembers> {
        let mut special = SpecialMembers::default();
        for method in self[class].methods.clone() {
            special.virtual_functions |= self[method].is_virtual;
            let declared = match self[method].definition {
                Some(syntax::Definition::Defaulted) => Declared::Defaulted,
                Some(syntax::Definition::Deleted) => Declared::Deleted,
                _ => Declared::Provided,
            };
            let role = self.role_of(method)?;
            if role != Role::Ordinary || self[method].is_virtual {
                self.doubt(self[method].doubts);
            }
            if matches!(role, Role::Constructor | Role::CopyConstructor | Role::MoveConstructor) {
                let parameters = self[method].written.parameters;
                special.has_default_constructor |=
                    parameters.iter().all(|parameter| parameter.default.is_some());
                let flags = self[method].specifiers.flags;
                special.has_explicit_constructor |= flags.is_explicit && !flags.has_explicit_condition;
                special.may_have_explicit_constructor |= flags.has_explicit_condition;
            }
            let slot = match role {
                Role::Constructor => &mut special.constructor,
                Role::CopyConstructor => &mut special.copy_constructor,
                Role::MoveConstructor => &mut special.move_constructor,
                Role::CopyAssignment => &mut special.copy_assignment,
                Role::MoveAssignment => &mut special.move_assignment,
                Role::Destructor => &mut special.destructor,
                Role::Ordinary => continue,
            };
            *slot = declared.max(*slot);
        }
        Ok(special)
    }

    fn lower_fields(&mut self, class: ClassId, written: &'a syntax::Record<'a>) -> Vec<Field> {
        let mut unknowns = self[class].unreadable.clone();
        unknowns.extend(self.gaps_among_members(class, written));
        unknowns.extend(self.macros_before_methods(class, written));
        unknowns.extend(self.macros_as_declarators(class));
        unknowns.sort_by_key(|(position, _)| std::cmp::Reverse(*position));
        let mut fields = Vec::new();
        for position in 0..=self[class].fields.len() {
            while let Some((_, unknown)) = unknowns.pop_if(|(before, _)| *before == position) {
                fields.push(Field::new(None, self.add_unknown(unknown), self[unknown].span));
            }
            if let Some(&variable) = self[class].fields.get(position) {
                fields.push(self.lower_field(variable));
            }
        }
        self.layouts.catch_up(&self.model);
        fields
    }

    /// How many of the class's fields are declared before `token`.
    fn fields_before(&self, class: ClassId, token: &crate::read::cxx::token::Token<'a>) -> usize {
        self[class].fields.partition_point(|&field| self[field].tokens.0.as_ptr() < std::ptr::from_ref(token))
    }

    /// A missing header between members makes the rest unknown, and a skipped group puts it in doubt.
    fn gaps_among_members(
        &mut self,
        class: ClassId,
        written: &'a syntax::Record<'a>,
    ) -> Vec<(usize, UnknownId)> {
        let stream = self.stream;
        let members = written.members.unwrap_or_default();
        let mut unknowns = Vec::new();
        for Gap { before, kind } in stream.gaps_in(written.tokens.0) {
            let token = &stream.list[*before];
            let started =
                members.partition_point(|member| member.tokens.0.as_ptr() < std::ptr::from_ref(token));
            let is_within_member =
                started > 0 && members[started - 1].tokens.0.element_offset(token).is_some();
            match kind {
                _ if is_within_member => {}
                GapKind::Skipped(doubts) => self.doubt(*doubts),
                GapKind::MissingHeader(header) => {
                    let unknown = self.new_unknown(
                        &header.name,
                        header.span,
                        UnknownCause::MissingHeader(header.clone()),
                    );
                    unknowns.push((self.fields_before(class, token), unknown));
                }
            }
        }
        unknowns
    }

    /// An unknown macro on a method is nearly always `__host__ __device__`, but it may be `virtual` or declare members.
    fn macros_before_methods(
        &mut self,
        class: ClassId,
        written: &'a syntax::Record<'a>,
    ) -> Vec<(usize, UnknownId)> {
        let mut unknowns = Vec::new();
        let mut doubted = FxHashSet::default();
        for member in written.members.unwrap_or_default() {
            let DeclarationKind::Simple(simple) = member.kind else { continue };
            if let [first, ..] = simple.declarators {
                self.doubt_leading_type(member.tokens, first.ty);
            }
            let lists = simple.declarators.iter().map(|declarator| declarator.attributes);
            let marker = [simple.specifiers.attributes].into_iter().chain(lists).find_map(unknown_macro);
            let (Some(marker), Some(first)) = (marker, member.tokens.0.first()) else { continue };
            let is_field = self[class]
                .fields
                .iter()
                .any(|&field| self[field].tokens.0.as_ptr() == member.tokens.0.as_ptr());
            let is_leading = marker.tokens.0.as_ptr() == member.tokens.0.as_ptr();
            let is_method =
                matches!(simple.declarators, [only] if matches!(only.ty.kind, syntax::TypeKind::Function(_)));
            if is_field || !(is_leading || is_method) {
                continue;
            }
            let name = marker.name.to_owned();
            let span = marker.tokens.span();
            match conventions::method_prefix(marker.name, marker.tokens.0.len() > 1) {
                MethodPrefix::Anything if is_leading => {
                    let unknown = self.new_unknown(marker.name, span, UnknownCause::UndefinedName(name));
                    unknowns.push((self.fields_before(class, first), unknown));
                }
                // One doubt serves for all of the class's methods.
                _ if !doubted.insert(marker.name) => {}
                MethodPrefix::Specifier => {
                    self.doubt(self.stream.doubts.single(Doubt::UnseenSpecifier { name, span }));
                }
                MethodPrefix::LikelySpecifier | MethodPrefix::Anything => {
                    let changed = self.type_name(self[class].ty);
                    self.doubt_macro(marker.name, span, Some(changed));
                }
            }
        }
        unknowns
    }

    /// `float ALIGNED(v, 16);` reads as a method whose parameters have no types, and is a macro that declares a member.
    fn macros_as_declarators(&mut self, class: ClassId) -> Vec<(usize, UnknownId)> {
        let mut unknowns = Vec::new();
        for method in self[class].methods.clone() {
            let functions::Function { name, declarator, written, env, kind, definition, .. } = self[method];
            let Some(first) = declarator.tokens.0.first() else { continue };
            if kind != functions::FunctionKind::Plain || definition.is_some() || self[method].is_template() {
                continue;
            }
            let mut is_macro = false;
            for parameter in written.parameters.iter().filter(|parameter| parameter.name.is_none()) {
                is_macro |= match parameter.ty.kind {
                    syntax::TypeKind::Error(_) => true,
                    syntax::TypeKind::Named(_) if !name.contains(char::is_lowercase) => {
                        self.isolated(|sema| sema.reads_as_type(parameter.ty, env)).0 != Ok(true)
                    }
                    _ => false,
                };
            }
            if is_macro {
                let unknown =
                    self.new_unknown(name, first.span, UnknownCause::UndefinedName(name.to_owned()));
                unknowns.push((self.fields_before(class, first), unknown));
            }
        }
        unknowns
    }

    fn lower_field(&mut self, variable: VariableId) -> Field {
        let declared = &self[variable];
        let name = (!declared.name.is_empty()).then(|| declared.name.to_owned());
        let is_alone = declared.field.is_some_and(|field| field.is_alone);
        let non_public = declared.field.is_some_and(|field| !field.is_public);
        let has_initializer = declared.initializer().is_some();
        // Members that share a declaration are linked by their own names.
        let without_semicolon = Tokens(declared.tokens.0.split_last().map_or(&[], |(_, rest)| rest));
        let span = if is_alone { without_semicolon.span() } else { declared.span() };
        let field = self.try_lower_field(variable, span).unwrap_or_else(|failure| {
            let unknown = self.harden(failure, span);
            let ty = self.variable_type(variable).unwrap_or_else(|_| self.intern(Kind::Unknown(unknown)));
            Field::new(None, self.lower_unknown(unknown, ty), span)
        });
        Field { name, non_public, has_initializer, is_alone, ..field }
    }

    fn try_lower_field(&mut self, variable: VariableId, span: Span) -> Outcome<Field> {
        let env = self[variable].env;
        let written = self[variable].written_type();
        let (ty, type_doubts) = self.isolated(|sema| sema.variable_type(variable));
        let ty = ty?;
        if is_indirect(written) {
            // Whatever it points to, it is a pointer.
            self.doubt(written.tokens.0.first().map_or(Doubts::NONE, |token| token.doubts()));
        } else {
            self.doubt(type_doubts);
            self.depend_on_declaration(self[variable].tokens, written)?;
        }
        // clang drops `alignas` before an anonymous union, and keeps `aligned`.
        if let Some(attribute) = layout_attribute(self[variable].specifiers.attributes)
            .filter(|attribute| self[variable].declarator.is_none() && attribute.name == "alignas")
        {
            return self.unknown_attribute(attribute);
        }
        let mut placement = Placement::default();
        for list in self[variable].attributes() {
            self.add_placement(list, env, &mut placement)?;
        }
        if let Some(marker) = unknown_macro(written.attributes)
            .filter(|marker| !marker.name.to_ascii_lowercase().contains("restrict"))
        {
            return self.unknown(marker.tokens, UnknownCause::UnknownAttribute(marker.name.to_owned()));
        }
        if matches!(self.kind(ty), Kind::Function(_)) {
            return self.unsupported("a method that is declared with a typedef");
        }
        let bit_width = match self[variable].declarator.and_then(|declarator| declarator.bit_width) {
            Some(width) => Some(
                u64::try_from(self.integer_constant(width, env)?)
                    .or(invalid("a bit-field's width is negative"))?,
            ),
            None => None,
        };
        Ok(Field {
            bit_width: bit_width.map(Bits::new),
            align: placement.align.map(Align::covering),
            packed: placement.packed,
            no_unique_address: placement.no_unique_address,
            msvc_no_unique_address: placement.msvc_no_unique_address,
            ..Field::new(None, self.lower(ty), span)
        })
    }
}
