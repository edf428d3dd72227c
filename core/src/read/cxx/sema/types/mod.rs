//! C++ types and template arguments, interned. Naming a type costs nothing; `lower` gives it a size.
//!
//! A type keeps the typedefs that it was written with, for its name and for their `aligned`. Two types are the
//! same if their canonical forms are equal. There an array's qualifiers are outside it, not on its element.

pub(super) mod resolve;
mod spell;
mod traits;

use rustc_hash::FxHashMap;

use super::Sema;
use super::declarations::classes::ClassId;
use super::declarations::enums::EnumId;
use super::expressions::values::Value;
use super::outcome::{Outcome, UnknownId, invalid};
use super::templates::TemplateId;
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::source::{AddressSpace, Handle, SourceLimit, UnknownCause};
use crate::read::cxx::syntax::{Builtin, ReferenceKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Ty(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Kind<'a> {
    Builtin(Builtin),
    NullPointer,
    Handle(Handle),
    Qualified(Ty, Qualifiers),
    Pointer(Ty),
    Reference(Ty, ReferenceKind),
    MemberPointer {
        class: Ty,
        pointee: Ty,
    },
    Array(Ty, Length),
    Vector(Ty, u32),
    Complex(Ty),
    Atomic(Ty),
    BitInt {
        bits: u32,
        is_signed: bool,
    },
    Function(&'a Signature<'a>),
    Class(ClassId),
    Enum(EnumId),
    /// A typedef. Without a name it only carries `aligned`, in bytes.
    Alias {
        name: &'a str,
        target: Ty,
        align: Option<u64>,
    },
    /// The `assume` option gave its size and alignment, in bytes.
    Opaque {
        name: &'a str,
        size: u64,
        align: u64,
    },
    Unknown(UnknownId),
    /// What `{1, 2}` has in place of a type.
    BracedList,
    /// In a pattern, a type parameter.
    Placeholder(Placeholder),
    /// In a pattern, a template template parameter with its arguments.
    Applied(Placeholder, &'a [Argument<'a>]),
    /// In a pattern, something that nothing is deduced from ([temp.deduct.type]).
    Dependent,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub space: Option<AddressSpace>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Length {
    Known(u64),
    Unbounded,
    Unknown(UnknownId),
    Placeholder(Placeholder),
    Dependent,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Signature<'a> {
    pub result: Ty,
    /// Canonical types, and in a pattern their expansions.
    pub parameters: &'a [Argument<'a>],
    pub is_variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: Option<ReferenceKind>,
    pub is_noexcept: bool,
}

/// A template parameter in a pattern. To every other pattern it is a type or a value of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Placeholder {
    pub pattern: u32,
    pub index: u32,
}

/// A template argument. Its types are canonical.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Argument<'a> {
    Type(Ty),
    Value(Ty, &'a Value<'a>),
    Template(TemplateId),
    /// What a parameter pack is bound to. Lists that were written out are flat.
    Pack(&'a [Argument<'a>]),
    /// A value, a template or a whole pack that is not known.
    Unknown(UnknownId),
    /// In a pattern, a value or template parameter.
    Placeholder(Placeholder),
    /// In a pattern, `argument...`.
    Expansion(&'a Argument<'a>),
    Dependent,
}

/// What a type or an argument is made from, at any depth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub unknown: Option<UnknownId>,
    /// A placeholder, or something that depends on one.
    pub is_pattern: bool,
    pub has_undeducible: bool,
    depth: u32,
}

impl Contents {
    const PATTERN: Self = Self { unknown: None, is_pattern: true, has_undeducible: false, depth: 0 };
    const DEPENDENT: Self = Self { has_undeducible: true, ..Self::PATTERN };

    fn of_unknown(unknown: UnknownId) -> Self {
        Self { unknown: Some(unknown), ..Self::default() }
    }

    fn join(self, other: Self) -> Self {
        Self {
            unknown: self.unknown.or(other.unknown),
            is_pattern: self.is_pattern || other.is_pattern,
            has_undeducible: self.has_undeducible || other.has_undeducible,
            depth: self.depth.max(other.depth),
        }
    }
}

impl Qualifiers {
    pub const CONST: Self = Self { is_const: true, is_volatile: false, space: None };

    pub fn with(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            space: self.space.or(other.space),
        }
    }

    pub fn without(self, other: Self) -> Self {
        Self {
            is_const: self.is_const && !other.is_const,
            is_volatile: self.is_volatile && !other.is_volatile,
            space: if other.space.is_none() { self.space } else { None },
        }
    }

    pub fn includes(self, other: Self) -> bool {
        self.with(other) == self
    }
}

struct Entry<'a> {
    kind: Kind<'a>,
    canonical: Ty,
    contents: Contents,
}

#[derive(Default)]
pub(super) struct Types<'a> {
    entries: Vec<Entry<'a>>,
    interned: FxHashMap<Kind<'a>, Ty>,
}

impl<'a> Sema<'a> {
    fn entry(&self, ty: Ty) -> &Entry<'a> {
        &self.types.entries[ty.0 as usize]
    }

    /// As written.
    pub(super) fn written(&self, ty: Ty) -> Kind<'a> {
        self.entry(ty).kind
    }

    pub(crate) fn canonical(&self, ty: Ty) -> Ty {
        self.entry(ty).canonical
    }

    /// Canonical, and without its qualifiers.
    pub(crate) fn bare(&self, ty: Ty) -> Ty {
        match self.written(self.canonical(ty)) {
            Kind::Qualified(inner, _) => inner,
            _ => self.canonical(ty),
        }
    }

    /// What it is, under its typedefs and qualifiers.
    pub(crate) fn kind(&self, ty: Ty) -> Kind<'a> {
        self.written(self.bare(ty))
    }

    /// The same, but what it is made from keeps its typedefs.
    pub(super) fn desugared(&self, mut ty: Ty) -> Kind<'a> {
        loop {
            match self.written(ty) {
                Kind::Qualified(inner, _) | Kind::Alias { target: inner, .. } => ty = inner,
                kind => return kind,
            }
        }
    }

    pub(super) fn qualifiers(&self, ty: Ty) -> Qualifiers {
        match self.written(self.canonical(ty)) {
            Kind::Qualified(_, qualifiers) => qualifiers,
            _ => Qualifiers::default(),
        }
    }

    pub(super) fn contents(&self, ty: Ty) -> Contents {
        self.entry(ty).contents
    }

    pub(super) fn contents_of(&self, arguments: &[Argument<'a>]) -> Contents {
        let mut contents = Contents::default();
        for argument in arguments {
            contents = contents.join(match *argument {
                Argument::Type(ty) | Argument::Value(ty, _) => self.contents(ty),
                Argument::Template(_) => Contents::default(),
                Argument::Pack(elements) => self.contents_of(elements),
                Argument::Unknown(unknown) => Contents::of_unknown(unknown),
                Argument::Placeholder(_) => Contents::PATTERN,
                Argument::Expansion(pattern) => Contents::PATTERN.join(self.contents_of(&[*pattern])),
                Argument::Dependent => Contents::DEPENDENT,
            });
        }
        contents
    }

    pub(super) fn intern(&mut self, kind: Kind<'a>) -> Ty {
        if let Some(&ty) = self.types.interned.get(&kind) {
            return ty;
        }
        let mut contents = self.contents_of_kind(kind);
        contents.depth += 1;
        if contents.depth as usize > limits::TYPE_DEPTH {
            let limit = SourceLimit::Count("the nesting of types", limits::TYPE_DEPTH as u64);
            let unknown = self.new_unknown("", Span::NOWHERE, UnknownCause::Limit(limit));
            return self.intern(Kind::Unknown(unknown));
        }
        let canonical = self.canonical_form(kind);
        let ty = Ty(self.types.entries.len() as u32);
        self.types.entries.push(Entry { kind, canonical: canonical.unwrap_or(ty), contents });
        self.types.interned.insert(kind, ty);
        ty
    }

    fn contents_of_kind(&self, kind: Kind<'a>) -> Contents {
        match kind {
            Kind::Qualified(inner, _)
            | Kind::Pointer(inner)
            | Kind::Reference(inner, _)
            | Kind::Vector(inner, _)
            | Kind::Complex(inner)
            | Kind::Atomic(inner)
            | Kind::Alias { target: inner, .. } => self.contents(inner),
            Kind::MemberPointer { class, pointee } => self.contents(class).join(self.contents(pointee)),
            Kind::Array(element, length) => self.contents(element).join(match length {
                Length::Known(_) | Length::Unbounded => Contents::default(),
                Length::Unknown(unknown) => Contents::of_unknown(unknown),
                Length::Placeholder(_) => Contents::PATTERN,
                Length::Dependent => Contents::DEPENDENT,
            }),
            Kind::Function(signature) => {
                self.contents(signature.result).join(self.contents_of(signature.parameters))
            }
            Kind::Class(class) => {
                self[class].origin.map_or_else(Contents::default, |origin| self.contents_of(origin.arguments))
            }
            Kind::Unknown(unknown) => Contents::of_unknown(unknown),
            Kind::Placeholder(_) => Contents::PATTERN,
            Kind::Applied(_, arguments) => Contents::PATTERN.join(self.contents_of(arguments)),
            Kind::Dependent => Contents::DEPENDENT,
            _ => Contents::default(),
        }
    }

    /// `None` if `kind` is canonical itself.
    fn canonical_form(&mut self, kind: Kind<'a>) -> Option<Ty> {
        let plain = match kind {
            Kind::Alias { target, .. } => return Some(self.canonical(target)),
            Kind::Qualified(inner, added) => {
                Kind::Qualified(self.bare(inner), added.with(self.qualifiers(inner)))
            }
            Kind::Array(element, length) if self.qualifiers(element) != Qualifiers::default() => {
                Kind::Qualified(
                    self.intern(Kind::Array(self.bare(element), length)),
                    self.qualifiers(element),
                )
            }
            Kind::Array(element, length) => Kind::Array(self.canonical(element), length),
            Kind::Pointer(pointee) => Kind::Pointer(self.canonical(pointee)),
            Kind::Reference(referred, reference) => Kind::Reference(self.canonical(referred), reference),
            Kind::MemberPointer { class, pointee } => {
                Kind::MemberPointer { class: self.bare(class), pointee: self.canonical(pointee) }
            }
            Kind::Vector(element, count) => Kind::Vector(self.bare(element), count),
            Kind::Atomic(value) => Kind::Atomic(self.bare(value)),
            _ => kind,
        };
        (plain != kind).then(|| self.intern(plain))
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> Ty {
        self.intern(Kind::Builtin(builtin))
    }

    pub(super) fn size_type(&mut self) -> Ty {
        self.builtin(if self.dialect.is_microsoft() {
            Builtin::UnsignedLongLong
        } else {
            Builtin::UnsignedLong
        })
    }

    pub(super) fn is_builtin(&self, ty: Ty, builtin: Builtin) -> bool {
        self.kind(ty) == Kind::Builtin(builtin)
    }

    pub(super) fn is_void(&self, ty: Ty) -> bool {
        self.is_builtin(ty, Builtin::Void)
    }

    pub(crate) fn as_class(&self, ty: Ty) -> Option<ClassId> {
        match self.kind(ty) {
            Kind::Class(class) => Some(class),
            _ => None,
        }
    }

    /// References and functions take no qualifiers.
    pub(super) fn qualify(&mut self, ty: Ty, qualifiers: Qualifiers) -> Ty {
        if self.qualifiers(ty).includes(qualifiers)
            || matches!(self.kind(ty), Kind::Reference(..) | Kind::Function(_))
        {
            return ty;
        }
        self.intern(Kind::Qualified(ty, qualifiers))
    }

    /// Without its qualifiers, and with as many of its typedefs as that leaves.
    pub(super) fn unqualified(&self, mut ty: Ty) -> Ty {
        while self.qualifiers(ty) != Qualifiers::default() {
            ty = match self.written(ty) {
                Kind::Qualified(inner, _) | Kind::Alias { target: inner, .. } => inner,
                _ => self.bare(ty),
            };
        }
        ty
    }

    pub(super) fn pointer_to(&mut self, pointee: Ty) -> Outcome<Ty> {
        match self.kind(pointee) {
            Kind::Reference(..) => invalid("it forms a pointer to a reference"),
            Kind::Function(signature) if signature.is_member_only() => {
                invalid("it points to a qualified function")
            }
            _ => Ok(self.intern(Kind::Pointer(pointee))),
        }
    }

    /// With the collapsing of [dcl.ref].
    pub(super) fn reference_to(&mut self, referred: Ty, reference: ReferenceKind) -> Outcome<Ty> {
        match self.desugared(referred) {
            Kind::Builtin(Builtin::Void) => invalid("it forms a reference to `void`"),
            Kind::Function(signature) if signature.is_member_only() => {
                invalid("it refers to a qualified function")
            }
            Kind::Reference(_, ReferenceKind::Lvalue) => Ok(referred),
            Kind::Reference(inner, ReferenceKind::Rvalue) => {
                Ok(self.intern(Kind::Reference(inner, reference)))
            }
            _ => Ok(self.intern(Kind::Reference(referred, reference))),
        }
    }

    pub(crate) fn without_reference(&self, ty: Ty) -> Ty {
        match self.desugared(ty) {
            Kind::Reference(referred, _) => referred,
            _ => ty,
        }
    }

    /// An array's element with the array's qualifiers, and its length.
    pub(crate) fn as_array(&mut self, ty: Ty) -> Option<(Ty, Length)> {
        let Kind::Array(element, length) = self.desugared(ty) else { return None };
        Some((self.qualify(element, self.qualifiers(ty)), length))
    }

    /// Arrays and functions become pointers. Qualifiers stay.
    pub(super) fn adjusted(&mut self, ty: Ty) -> Ty {
        match (self.as_array(ty), self.kind(ty)) {
            (Some((element, _)), _) => self.intern(Kind::Pointer(element)),
            (None, Kind::Function(_)) => self.intern(Kind::Pointer(ty)),
            (None, _) => ty,
        }
    }

    /// The type of a copy of it, as `std::decay` gives.
    pub(crate) fn decayed(&mut self, ty: Ty) -> Ty {
        let adjusted = self.adjusted(self.without_reference(ty));
        self.unqualified(adjusted)
    }
}

impl Signature<'_> {
    fn is_member_only(&self) -> bool {
        self.qualifiers != Qualifiers::default() || self.reference.is_some()
    }
}
