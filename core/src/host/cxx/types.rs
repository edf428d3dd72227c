//! The types of the walk: enough to pick overloads and members, and to spell a type for `shapes`.

use rustc_hash::FxHashMap;

use super::Cxx;
use super::index::{AliasId, ClassId, EnumId};
use super::rows::FUNCTORS;
use crate::base::limits;
use crate::model::shape::{Class, Form};
use crate::read::cxx::syntax::Builtin;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(super) struct Ty(pub u32);

impl Ty {
    pub const UNKNOWN: Self = Self(0);
    pub const OPEN: Self = Self(1);
    pub const AUTO: Self = Self(2);
    pub const INVALID: Self = Self(3);
    pub const FUNCTION: Self = Self(4);
    pub const VOID: Self = Self(5);
    pub const BOOL: Self = Self(6);
    pub const CHAR: Self = Self(7);
    pub const INT: Self = Self(8);
    pub const SIZE: Self = Self(9);
    pub const TEXT: Self = Self(10);
    pub const NULL: Self = Self(11);
    pub const STRING: Self = Self(12);
    pub const VOID_POINTER: Self = Self(13);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Kind<'a> {
    Unknown,
    /// A template's parameter, which only its callers know.
    Open,
    Auto,
    /// What `enable_if` gives for a false condition.
    Invalid,
    Function,
    Builtin(Builtin),
    Pointer(Ty),
    Reference(Ty),
    Array(Ty, Option<i64>),
    /// `outer` is the instance of the class that it is a member of.
    Class {
        class: ClassId,
        arguments: &'a [Ty],
        outer: Option<Ty>,
    },
    Enum(EnumId),
    /// One that nothing in sight declares, by its qualified name.
    Library(&'a str, &'a [Ty]),
    Alias(AliasId, Ty),
    /// It is so unless a missing header defines a macro. The number is for `Shapes::doubts`.
    Doubted(Ty, u32),
    /// A template's arguments that are no types.
    Constant(i64),
    Pack(&'a [Ty]),
}

/// What the walk knows of a library's class.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Library {
    String,
    /// A string stream, or a file that is read.
    Stream,
    File,
    List,
    Map,
    Pair,
    Pointer,
    /// `std::function`, `std::optional` and the like, which stand for what they hold.
    Holder,
    Kernel,
    Program,
    Functor,
    Buffer,
    Image,
    Sampler,
    LocalSpace,
    Other,
}

pub(super) struct Types<'a> {
    kinds: Vec<Kind<'a>>,
    /// Of types within types.
    depths: Vec<usize>,
    known: FxHashMap<Kind<'a>, Ty>,
}

/// A number's class and its size in bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    pub class: Class,
    pub bytes: u64,
}

impl Scalar {
    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float(_))
    }
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl<'a> Types<'a> {
    pub fn new() -> Self {
        let mut types = Self { kinds: Vec::new(), depths: Vec::new(), known: FxHashMap::default() };
        let constants = [
            Kind::Unknown,
            Kind::Open,
            Kind::Auto,
            Kind::Invalid,
            Kind::Function,
            Kind::Builtin(Builtin::Void),
            Kind::Builtin(Builtin::Bool),
            Kind::Builtin(Builtin::Char),
            Kind::Builtin(Builtin::Int),
            Kind::Library("size_t", &[]),
            Kind::Pointer(Ty::CHAR),
            Kind::Library("std::nullptr_t", &[]),
            Kind::Library("std::string", &[]),
            Kind::Pointer(Ty::VOID),
        ];
        for kind in constants {
            types.intern(kind);
        }
        types
    }

    pub fn intern(&mut self, kind: Kind<'a>) -> Ty {
        if let Some(&known) = self.known.get(&kind) {
            return known;
        }
        let depth = |ty: &Ty| self.depths[ty.0 as usize];
        let inner = match &kind {
            Kind::Pointer(ty)
            | Kind::Reference(ty)
            | Kind::Array(ty, _)
            | Kind::Alias(_, ty)
            | Kind::Doubted(ty, _) => depth(ty),
            Kind::Class { arguments, .. } | Kind::Library(_, arguments) | Kind::Pack(arguments) => {
                arguments.iter().map(depth).max().unwrap_or(0)
            }
            _ => 0,
        };
        if inner >= limits::cxx::TYPE_DEPTH {
            return Ty::UNKNOWN;
        }
        let ty = Ty(self.kinds.len() as u32);
        self.kinds.push(kind);
        self.depths.push(inner + 1);
        self.known.insert(kind, ty);
        ty
    }

    pub fn pointer_to(&mut self, ty: Ty) -> Ty {
        self.intern(Kind::Pointer(ty))
    }

    /// With its aliases.
    pub fn written_kind(&self, ty: Ty) -> Kind<'a> {
        self.kinds[ty.0 as usize]
    }

    /// The type, and those that it is another name for.
    pub fn layers(&self, ty: Ty) -> impl Iterator<Item = Ty> {
        std::iter::successors(Some(ty), |&ty| match self.written_kind(ty) {
            Kind::Alias(_, inner) | Kind::Doubted(inner, _) => Some(inner),
            _ => None,
        })
    }

    pub fn bare(&self, ty: Ty) -> Ty {
        self.layers(ty).last().unwrap_or(ty)
    }

    pub fn kind(&self, ty: Ty) -> Kind<'a> {
        self.written_kind(self.bare(ty))
    }

    pub fn referent(&self, ty: Ty) -> Ty {
        if let Kind::Reference(inner) = self.kind(ty) { inner } else { ty }
    }

    pub fn is_reference(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Reference(_))
    }

    pub fn is_unknown(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Unknown | Kind::Open | Kind::Auto)
    }

    pub fn class(&self, ty: Ty) -> Option<ClassId> {
        if let Kind::Class { class, .. } = self.kind(ty) { Some(class) } else { None }
    }

    pub fn arguments(&self, ty: Ty) -> &'a [Ty] {
        match self.kind(ty) {
            Kind::Class { arguments, .. } | Kind::Library(_, arguments) => arguments,
            _ => &[],
        }
    }

    pub fn argument(&self, ty: Ty, position: usize) -> Ty {
        self.arguments(ty).get(position).copied().unwrap_or_default()
    }

    pub fn library(&self, ty: Ty) -> Option<Library> {
        let Kind::Library(name, arguments) = self.kind(ty) else { return None };
        if let Some(class) = name.strip_prefix("cl::").map(last_part) {
            match class {
                "Kernel" => return Some(Library::Kernel),
                "Program" => return Some(Library::Program),
                "Sampler" => return Some(Library::Sampler),
                "LocalSpaceArg" => return Some(Library::LocalSpace),
                "Sources" | "Binaries" => return Some(Library::List),
                "Buffer" | "BufferGL" | "Memory" | "Pipe" => return Some(Library::Buffer),
                _ if class.starts_with("Image") && class != "ImageFormat" => return Some(Library::Image),
                _ if FUNCTORS.contains(&class) => return Some(Library::Functor),
                _ => {}
            }
        }
        Some(match last_part(name) {
            "string" | "string_view" | "basic_string" | "path" => Library::String,
            "stringstream" | "ostringstream" | "istringstream" | "ostream" | "istream" => Library::Stream,
            "ifstream" | "fstream" => Library::File,
            "vector" | "array" | "deque" | "queue" | "list" | "set" | "unordered_set"
            | "initializer_list" | "span" => Library::List,
            "map" | "unordered_map" => Library::Map,
            "pair" | "tuple" => Library::Pair,
            "shared_ptr" | "unique_ptr" | "weak_ptr" | "auto_ptr" | "scoped_ptr" => Library::Pointer,
            "function" | "optional" | "atomic" | "reference_wrapper" if !arguments.is_empty() => {
                Library::Holder
            }
            _ => Library::Other,
        })
    }

    /// What `*` gives, for a pointer, an array or a smart pointer.
    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        match self.kind(ty) {
            Kind::Pointer(pointee) | Kind::Array(pointee, _) => Some(pointee),
            _ if self.library(ty) != Some(Library::Pointer) => None,
            _ => match self.kind(self.argument(ty, 0)) {
                Kind::Array(element, _) => Some(element),
                _ => Some(self.argument(ty, 0)),
            },
        }
    }

    pub fn is_void_pointer(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Pointer(pointee) if self.bare(pointee) == Ty::VOID)
    }

    /// A string of either language, or a list of them.
    pub fn is_textual(&self, ty: Ty) -> bool {
        match self.library(ty) {
            Some(Library::String | Library::Stream) => true,
            Some(Library::List) => self.is_textual(self.argument(ty, 0)),
            _ => self
                .pointee(ty)
                .is_some_and(|pointee| self.bare(pointee) == Ty::CHAR || self.is_textual(pointee)),
        }
    }

    /// Its value is an object with cells, which is made when it is first needed.
    pub fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Class { .. } | Kind::Array(..))
            || matches!(self.library(ty), Some(Library::List | Library::Map | Library::Pair))
    }

    /// What a parameter of this type is, and what a template deduces for a copy.
    pub fn decayed(&mut self, ty: Ty) -> Ty {
        if let Kind::Array(element, _) = self.kind(ty) { self.pointer_to(element) } else { ty }
    }
}

/// The types that stand for a kernel, a program or a module.
pub(super) const HANDLES: [&str; 15] = [
    "cl_kernel",
    "cl_program",
    "CUfunction",
    "CUkernel",
    "CUmodule",
    "CUlibrary",
    "cudaKernel_t",
    "cudaFunction_t",
    "hipFunction_t",
    "hipKernel_t",
    "hipModule_t",
    "nvrtcProgram",
    "ze_kernel_handle_t",
    "ol_kernel_handle_t",
    "ol_symbol_handle_t",
];

impl<'a> Cxx<'a> {
    /// Whether the type has one of these names, itself or through aliases.
    pub(super) fn is_named(&self, ty: Ty, names: &[&str]) -> bool {
        self.types.layers(ty).any(|layer| match self.types.written_kind(layer) {
            Kind::Alias(alias, _) => names.contains(&self.index[alias].name),
            Kind::Library(name, _) => names.contains(&last_part(name)),
            _ => false,
        })
    }

    pub(super) fn is_handle(&self, ty: Ty) -> bool {
        self.is_named(ty, &HANDLES)
            || matches!(self.types.library(ty), Some(Library::Kernel | Library::Program | Library::Functor))
    }

    pub(super) fn is_byte(&mut self, ty: Ty) -> bool {
        self.scalar(ty).is_some_and(|scalar| scalar.bytes == 1 && scalar.class != Class::Bool)
            || self.is_named(ty, &["byte"])
    }

    /// None for anything but a number. An enum counts as the `int` that it is promoted to.
    pub(super) fn scalar(&mut self, ty: Ty) -> Option<Scalar> {
        let ty = match self.types.kind(ty) {
            Kind::Enum(_) => Ty::INT,
            Kind::Builtin(_) => self.types.bare(ty),
            Kind::Library(_, []) if self.types.library(ty) == Some(Library::Other) => self.types.bare(ty),
            _ => return None,
        };
        let shape = self.shape_of(ty);
        match shape.form {
            Form::Scalar { class, .. } if class != Class::Pointer => {
                Some(Scalar { class, bytes: shape.size()?.bytes() })
            }
            _ => None,
        }
    }

    /// [expr.arith.conv]
    pub(super) fn common_type(&mut self, left: Ty, right: Ty) -> Ty {
        let (Some(first), Some(second)) = (self.scalar(left), self.scalar(right)) else {
            return if [left, right].contains(&Ty::OPEN) { Ty::OPEN } else { Ty::UNKNOWN };
        };
        let rank = |scalar: Scalar| (scalar.is_float(), scalar.bytes, scalar.class == Class::Unsigned);
        let (ty, scalar) = if rank(second) > rank(first) { (right, second) } else { (left, first) };
        let is_promoted =
            !scalar.is_float() && (scalar.bytes < 4 || matches!(self.types.kind(ty), Kind::Enum(_)));
        if is_promoted { Ty::INT } else { ty }
    }

    /// None if it cannot be told.
    pub(super) fn is_same(&mut self, left: Ty, right: Ty) -> Option<bool> {
        if self.types.is_unknown(left) || self.types.is_unknown(right) {
            return None;
        }
        if self.types.bare(left) == self.types.bare(right) {
            return Some(true);
        }
        // One header may declare a library's type for itself, and another unit lack the library's header.
        for (library, other) in [(left, right), (right, left)] {
            if let Kind::Library(name, []) = self.types.kind(library)
                && self.is_named(other, &[name])
            {
                return Some(true);
            }
        }
        let (first, second) = match (self.types.kind(left), self.types.kind(right)) {
            (Kind::Pointer(left), Kind::Pointer(right))
            | (Kind::Reference(left), Kind::Reference(right))
            | (Kind::Array(left, _), Kind::Array(right, _)) => return self.is_same(left, right),
            (Kind::Class { class, arguments, .. }, Kind::Class { class: other, arguments: others, .. })
                if self.class_key(class) == self.class_key(other) =>
            {
                (arguments, others)
            }
            // A class may be declared and not defined in one unit, and defined in another.
            (Kind::Class { class, .. }, Kind::Library(name, _))
            | (Kind::Library(name, _), Kind::Class { class, .. }) => {
                return Some(self.index[class].name == last_part(name));
            }
            (Kind::Library(name, arguments), Kind::Library(other, others))
                if last_part(name) == last_part(other) =>
            {
                (arguments, others)
            }
            (Kind::Pack(arguments), Kind::Pack(others)) if arguments.len() == others.len() => {
                (arguments, others)
            }
            (Kind::Library(..), Kind::Library(..) | Kind::Builtin(_))
            | (Kind::Builtin(_), Kind::Library(..)) => {
                let scalar = self.scalar(left);
                return Some(scalar.is_some() && scalar == self.scalar(right));
            }
            _ => return Some(false),
        };
        let mut answer = Some(true);
        for (&left, &right) in first.iter().zip(second) {
            match self.is_same(left, right) {
                Some(false) => return Some(false),
                None => answer = None,
                Some(true) => {}
            }
        }
        answer
    }
}
