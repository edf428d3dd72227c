//! Types as the parser holds them. Naming one costs nothing; it enters the model when its size is needed.

use rustc_hash::FxHashMap;

use super::Parser;
use super::records::ClassId;
use crate::base::diagnostics::{Span, excerpt};
use crate::model::source::{
    AddressSpace, Handle, Indirection, Pointer, Scalar, TypeId, TypeKind, Unknown, UnknownCause,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct TermId(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Void,
    Scalar(Scalar),
    Handle(Handle),
    Const(TermId),
    Pointer {
        to: TermId,
        kind: Indirection,
        space: AddressSpace,
    },
    MemberPointer {
        to_function: bool,
    },
    /// No count makes it a flexible array member.
    Array {
        element: TermId,
        count: Option<u64>,
    },
    Vector {
        element: TermId,
        count: u32,
    },
    Complex(TermId),
    Function,
    /// A struct, class, union or enum.
    Class(ClassId),
    Alias {
        name: String,
        target: TermId,
        align: Option<u64>,
    },
    Opaque {
        name: String,
        size: u64,
        align: u64,
    },
    Unknown {
        name: String,
        cause: UnknownCause,
        span: Span,
    },
    /// A parameter of the partial specialisation being matched.
    Placeholder(usize),
}

struct Entry {
    term: Term,
    name: String,
    /// The same type without aliases.
    canonical: TermId,
    /// It is, or is made from, something unknown.
    is_dependent: bool,
    depth: usize,
    completed: Option<TypeId>,
}

#[derive(Default)]
pub(super) struct Terms {
    entries: Vec<Entry>,
    ids: FxHashMap<Term, TermId>,
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.entries[id.0 as usize].term
    }
}

impl Terms {
    pub fn name(&self, id: TermId) -> &str {
        &self.entries[id.0 as usize].name
    }

    pub fn canonical(&self, id: TermId) -> TermId {
        self.entries[id.0 as usize].canonical
    }

    pub fn is_dependent(&self, id: TermId) -> bool {
        self.entries[id.0 as usize].is_dependent
    }

    pub fn is_const(&self, id: TermId) -> bool {
        matches!(self[self.canonical(id)], Term::Const(_))
    }

    /// What it is, under its aliases and `const`.
    pub fn bare(&self, id: TermId) -> &Term {
        match &self[self.canonical(id)] {
            Term::Const(inner) => &self[*inner],
            term => term,
        }
    }

    pub fn rename(&mut self, id: TermId, name: &str) {
        name.clone_into(&mut self.entries[id.0 as usize].name);
    }
}

impl Term {
    /// The one type that it is built on.
    fn inner(&mut self) -> Option<&mut TermId> {
        match self {
            Self::Const(inner)
            | Self::Complex(inner)
            | Self::Pointer { to: inner, .. }
            | Self::Alias { target: inner, .. } => Some(inner),
            Self::Array { element, .. } | Self::Vector { element, .. } => Some(element),
            _ => None,
        }
    }
}

impl Parser<'_> {
    pub(super) fn term(&mut self, term: Term) -> TermId {
        match (self.terms.ids.get(&term), &term) {
            (Some(&id), _) => return id,
            (_, Term::Const(inner)) if self.terms.is_const(*inner) => return *inner,
            _ => {}
        }
        let mut plain = term.clone();
        let inner = plain.inner().map(|inner| std::mem::replace(inner, self.terms.canonical(*inner)));
        let depth = inner.map_or(0, |inner| self.terms.entries[inner.0 as usize].depth + 1);
        if depth > crate::base::limits::NESTING {
            return self.not_understood("type", Span::NOWHERE, crate::base::limits::too_deep("types"));
        }
        let canonical = match plain {
            Term::Alias { target, .. } => Some(target),
            _ => (plain != term).then(|| self.term(plain)),
        };
        let is_dependent = match term {
            Term::Unknown { .. } | Term::Placeholder(_) => true,
            Term::Class(class) => self.classes[class.0].is_dependent,
            _ => inner.is_some_and(|inner| self.terms.is_dependent(inner)),
        };
        let (id, name) = (TermId(self.terms.entries.len() as u32), excerpt(&self.spell(&term)));
        self.terms.ids.insert(term.clone(), id);
        self.terms.entries.push(Entry {
            term,
            name,
            canonical: canonical.unwrap_or(id),
            is_dependent,
            depth,
            completed: None,
        });
        id
    }

    pub(super) fn unknown(&mut self, name: &str, span: Span, cause: UnknownCause) -> TermId {
        self.term(Term::Unknown { name: name.to_owned(), cause, span })
    }

    /// `reason` is a clause that follows "because".
    pub(super) fn not_understood(&mut self, name: &str, span: Span, reason: impl Into<String>) -> TermId {
        self.unknown(name, span, UnknownCause::Other(reason.into()))
    }

    fn spell(&self, term: &Term) -> String {
        let name = |id: &TermId| self.terms.name(*id);
        match term {
            Term::Void => "void".to_owned(),
            Term::Scalar(Scalar::Half) if self.is_opencl() => "half".to_owned(),
            Term::Scalar(scalar) => scalar.name().to_owned(),
            Term::Handle(handle) => handle.kind().to_owned(),
            Term::Const(inner) if matches!(self.terms[*inner], Term::Pointer { .. }) => {
                format!("{}const", name(inner))
            }
            Term::Const(inner) => format!("const {}", name(inner)),
            Term::Pointer { to, kind, space } => {
                let gap = if name(to).ends_with('*') { "" } else { " " };
                format!("{}{}{gap}{}", space.prefix(), name(to), ["*", "&", "&&"][*kind as usize])
            }
            Term::MemberPointer { .. } => "member pointer".to_owned(),
            Term::Array { element, count } => {
                let (stem, inner) = name(element).split_at(
                    name(element)
                        .find('[')
                        .filter(|_| name(element).ends_with(']'))
                        .unwrap_or(name(element).len()),
                );
                format!("{stem}[{}]{inner}", count.map(|count| count.to_string()).unwrap_or_default())
            }
            Term::Vector { element, count } => format!("{}{count}", name(element)),
            Term::Complex(inner) => format!("_Complex {}", name(inner)),
            Term::Function => "function".to_owned(),
            Term::Class(class) => self.classes[class.0].name.clone(),
            Term::Alias { name, .. } | Term::Opaque { name, .. } | Term::Unknown { name, .. } => name.clone(),
            Term::Placeholder(_) => "_".to_owned(),
        }
    }

    /// The type in the model, instantiating what that takes.
    pub(super) fn complete(&mut self, id: TermId) -> TypeId {
        if let Some(done) = self.terms.entries[id.0 as usize].completed {
            return done;
        }
        let (name, term) = (self.terms.name(id).to_owned(), self.terms[id].clone());
        let kind = match term {
            Term::Class(class) => return self.complete_class(class),
            Term::Void => TypeKind::Void,
            Term::Scalar(scalar) => TypeKind::Scalar(scalar),
            Term::Handle(handle) => TypeKind::Handle(handle),
            Term::Const(target) => TypeKind::Alias { target: self.complete(target), align: None },
            Term::Alias { target, align, .. } => TypeKind::Alias { target: self.complete(target), align },
            Term::Pointer { to, kind, space } => {
                // Completing a class here could instantiate without end, and only out-arguments need the pointee.
                let is_ready = match self.terms.bare(to) {
                    Term::Class(class) => self.classes[class.0].is_defined(),
                    term => matches!(term, Term::Scalar(_) | Term::Vector { .. }),
                };
                TypeKind::Pointer(Pointer { kind, space, pointee: is_ready.then(|| self.complete(to)) })
            }
            Term::MemberPointer { to_function } => TypeKind::MemberPointer { to_function },
            Term::Array { element, count } => TypeKind::Array { element: self.complete(element), count },
            Term::Vector { element, count } => TypeKind::Vector { element: self.complete(element), count },
            Term::Complex(part) => TypeKind::Complex(self.complete(part)),
            Term::Opaque { size, align, .. } => TypeKind::Opaque { size, align },
            Term::Unknown { cause, span, .. } => TypeKind::Unknown(Unknown { cause, span }),
            Term::Function | Term::Placeholder(_) => TypeKind::Unknown(Unknown {
                cause: UnknownCause::Other("a function has no size".to_owned()),
                span: Span::NOWHERE,
            }),
        };
        let done = self.model.add(name, kind);
        self.layouts.catch_up(&self.model);
        // A class that is only declared so far may yet be defined.
        self.terms.entries[id.0 as usize].completed = self.layouts[done].extent.map(|_| done);
        done
    }

    pub(super) fn extent_of(&mut self, id: TermId) -> Option<crate::model::shape::Extent> {
        let id = match *self.terms.bare(id) {
            Term::Pointer { to, kind: Indirection::Reference | Indirection::RvalueReference, .. } => to,
            _ => id,
        };
        let done = self.complete(id);
        self.layouts.catch_up(&self.model);
        self.layouts[done].extent
    }
}
