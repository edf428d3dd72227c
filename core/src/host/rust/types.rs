//! Static types, as far as a launch depends on them.
//!
//! References and wrappers are seen through: an `Arc<Mutex<Option<T>>>` counts as a `T`. A type that is not known is
//! a [`Type::Unknown`], which says why.

use rustc_hash::FxHashMap;

use super::Rust;
use crate::base::limits;
use crate::base::text::lists;
use crate::read::rust::names::Namespace;
use crate::read::rust::problem::{Cause, Problem};
use crate::read::rust::program::{DataId, Definition, FunctionId};
use crate::read::rust::resolver::{Candidate, Context, Resolver, given_arguments, parameter_names};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

/// What these hold is what counts.
const WRAPPERS: &str = "Option Result Arc Rc Box Pin Cow Mutex RwLock RefCell OnceLock OnceCell LazyLock Lazy MutexGuard ManuallyDrop";
const STRINGS: &str = "String CString CStr OsStr Path PathBuf";
/// The types that are a kernel, or that kernels are loaded from.
const HANDLES: &str = "CudaFunction CudaModule Ptx LaunchArgs Function Module Kernel KernelBuilder KernelCmd \
    ExecuteKernel Program ProgramBuilder ProQue ProQueBuilder";
/// The same in the C libraries, whose bindings are seldom in sight.
const C_HANDLES: &str =
    "CUfunction CUkernel CUmodule CUlibrary hipFunction_t hipModule_t cl_kernel cl_program";

/// `names` has a space between each name and the next.
pub(super) fn is_among(name: &str, names: &str) -> bool {
    lists(names, name)
}

/// The types that the walk gives often, and what it has found out about others.
pub(super) struct Known {
    pub unknown: TypeId,
    pub unit: TypeId,
    pub bool: TypeId,
    pub usize: TypeId,
    pub str: TypeId,
    /// Of a number whose type nothing has decided, so that it is an `i32` or an `f64`.
    pub integer_literal: TypeId,
    pub float_literal: TypeId,
    /// By the type, and how many levels down it was searched.
    holds_handle: FxHashMap<(TypeId, usize), bool>,
    members: FxHashMap<(TypeId, String), Option<Candidate>>,
    targets: FxHashMap<TypeId, Option<TypeId>>,
}

impl Known {
    pub fn new(resolver: &mut Resolver<'_>) -> Self {
        Self {
            unknown: resolver.inferred(),
            unit: resolver.types.intern(Type::Tuple(Vec::new())),
            bool: resolver.types.intern(Type::Primitive(Primitive::Bool)),
            usize: resolver.types.integer(Integer::USIZE),
            str: resolver.types.intern(Type::Str),
            integer_literal: resolver.types.intern(Type::Variable("{integer}".to_owned())),
            float_literal: resolver.types.intern(Type::Variable("{float}".to_owned())),
            holds_handle: FxHashMap::default(),
            members: FxHashMap::default(),
            targets: FxHashMap::default(),
        }
    }
}

/// The type of the branches that have given a value so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Joined(pub Option<TypeId>);

impl Rust<'_> {
    pub(super) fn intern(&mut self, ty: Type) -> TypeId {
        self.resolver.types.intern(ty)
    }

    pub(super) fn is_unknown(&self, ty: TypeId) -> bool {
        self.resolver.types.is_unknown(ty)
    }

    pub(super) fn is_literal(&self, ty: TypeId) -> bool {
        ty == self.types.integer_literal || ty == self.types.float_literal
    }

    pub(super) fn primitive(&self, ty: TypeId) -> Option<Primitive> {
        if let Type::Primitive(primitive) = self.resolver.types[ty] { Some(primitive) } else { None }
    }

    pub(super) fn is_number(&self, ty: TypeId) -> bool {
        self.is_literal(ty) || self.primitive(ty).is_some_and(|primitive| primitive != Primitive::Char)
    }

    /// What a raw pointer points at.
    pub(super) fn pointee_type(&self, ty: TypeId) -> Option<TypeId> {
        if let Type::Pointer { pointee, is_reference: false } = self.resolver.types[ty] {
            Some(pointee)
        } else {
            None
        }
    }

    pub(super) fn is_built_in(&self, ty: TypeId, names: &str) -> bool {
        self.resolver.built_in_name(ty).is_some_and(|name| is_among(&name, names))
    }

    pub(super) fn is_string(&self, ty: TypeId) -> bool {
        ty == self.types.str || self.is_built_in(ty, STRINGS)
    }

    pub(super) fn is_map(&self, ty: TypeId) -> bool {
        self.is_built_in(ty, "HashMap BTreeMap")
    }

    pub(super) fn is_iterator(&self, ty: TypeId) -> bool {
        self.is_built_in(ty, "Iter")
    }

    /// A struct or an enum of the project's own.
    pub(super) fn own_data(&self, ty: TypeId) -> Option<DataId> {
        let Type::Data { id, .. } = self.resolver.types[ty] else { return None };
        Some(id).filter(|&id| !self.program.is_built_in(self.program[id].scope))
    }

    pub(super) fn library_type(&mut self, path: &[&str], arguments: Vec<TypeId>) -> TypeId {
        match self.resolver.names.built_in(path) {
            Some(Definition::Data(id)) => self.intern(Type::Data { id, arguments }),
            _ => self.types.unknown,
        }
    }

    pub(super) fn vector_of(&mut self, element: TypeId) -> TypeId {
        self.library_type(&["std", "vec", "Vec"], vec![element])
    }

    pub(super) fn iterator_of(&mut self, element: TypeId) -> TypeId {
        self.library_type(&["std", "iter", "Iter"], vec![element])
    }

    pub(super) fn map_of(&mut self, key: TypeId, value: TypeId) -> TypeId {
        self.library_type(&["std", "collections", "HashMap"], vec![key, value])
    }

    /// With nothing known of its arguments.
    pub(super) fn data_type(&mut self, id: DataId) -> TypeId {
        let arguments = vec![self.types.unknown; parameter_names(&self.program[id].syntax.generics).count()];
        self.intern(Type::Data { id, arguments })
    }

    /// Of a sequence's elements or of a map's values. None if it is no collection, or is not known.
    pub(super) fn element_type(&self, ty: TypeId) -> Option<TypeId> {
        let element = match &self.resolver.types[ty] {
            Type::Array { element, .. } | Type::Slice(element) => *element,
            Type::Data { arguments, .. } => match self.resolver.built_in_name(ty)?.as_str() {
                "Vec" | "Iter" => *arguments.first()?,
                "HashMap" | "BTreeMap" => *arguments.get(1)?,
                "SmallVec" => self.element_type(*arguments.first()?).unwrap_or(self.types.unknown),
                _ => return None,
            },
            _ => return None,
        };
        Some(self.seen_through(element))
    }

    pub(super) fn array_length(&self, ty: TypeId) -> Option<usize> {
        let Type::Array { length, .. } = self.resolver.types[ty] else { return None };
        if let Type::Constant(length) = self.resolver.types[length] { length.try_into().ok() } else { None }
    }

    pub(super) fn seen_through(&self, mut ty: TypeId) -> TypeId {
        loop {
            ty = match &self.resolver.types[ty] {
                Type::Pointer { pointee, is_reference: true } => *pointee,
                Type::Data { arguments, .. } if !arguments.is_empty() && self.is_built_in(ty, WRAPPERS) => {
                    arguments[0]
                }
                _ => return ty,
            };
        }
    }

    /// A type that is written in the code at hand.
    pub(super) fn local_type(&mut self, written: &syn::Type) -> TypeId {
        self.written_type(written, &self.frame.context.clone())
    }

    pub(super) fn written_type(&mut self, written: &syn::Type, context: &Context) -> TypeId {
        let last = match written {
            syn::Type::Reference(syn::TypeReference { elem, .. })
            | syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Group(syn::TypeGroup { elem, .. }) => return self.written_type(elem, context),
            syn::Type::Slice(slice) => {
                let element = self.written_type(&slice.elem, context);
                return self.intern(Type::Slice(element));
            }
            syn::Type::Path(path) => path.path.segments.last(),
            _ => None,
        };
        let lowered = self.resolver.lower(written, context);
        let ty = self.seen_through(lowered);
        let Some(last) = last else { return ty };
        if !self.is_partial(ty) {
            return ty;
        }
        let mut arguments = given_arguments(&last.arguments).filter_map(|argument| match argument {
            syn::GenericArgument::Type(ty) => Some(ty),
            _ => None,
        });
        // Any crate's `Result<T>` or `Mutex<T>` holds a `T`, whether or not that crate is in sight.
        let name = name_of(&last.ident);
        let is_library = self.is_unknown(lowered) || self.resolver.built_in_name(lowered).is_some();
        match (arguments.next(), arguments.next()) {
            _ if !is_library => ty,
            (Some(inner), _) if is_among(&name, WRAPPERS) || name.ends_with("Result") => {
                self.written_type(inner, context)
            }
            (Some(element), None) if name == "Vec" || name == "VecDeque" => {
                let element = self.written_type(element, context);
                self.vector_of(element)
            }
            (Some(key), Some(value)) if name.ends_with("Map") => {
                let [key, value] = [key, value].map(|part| self.written_type(part, context));
                self.map_of(key, value)
            }
            _ => ty,
        }
    }

    fn has_part(&self, ty: TypeId, levels: usize, test: &impl Fn(TypeId) -> bool) -> bool {
        test(ty)
            || (levels > 0
                && self.resolver.types[ty].parts().iter().any(|&part| self.has_part(part, levels - 1, test)))
    }

    /// Whether it, or a type that it is made of, is not known.
    pub(super) fn is_partial(&self, ty: TypeId) -> bool {
        self.has_part(ty, limits::rust::TYPE_LEVELS, &|part| self.is_unknown(part))
    }

    pub(super) fn has_literal(&self, ty: TypeId) -> bool {
        self.has_part(ty, limits::rust::TYPE_LEVELS, &|part| self.is_literal(part))
    }

    pub(super) fn mentions_type(&self, ty: TypeId, wanted: TypeId) -> bool {
        self.has_part(ty, limits::rust::TYPE_LEVELS, &|part| part == wanted)
    }

    fn with_parts(&mut self, ty: TypeId, parts: Vec<TypeId>) -> TypeId {
        self.intern(match self.resolver.types[ty] {
            Type::Data { id, .. } => Type::Data { id, arguments: parts },
            Type::Tuple(_) => Type::Tuple(parts),
            Type::Array { .. } => Type::Array { element: parts[0], length: parts[1] },
            Type::Slice(_) => Type::Slice(parts[0]),
            Type::Pointer { is_reference, .. } => Type::Pointer { pointee: parts[0], is_reference },
            _ => return ty,
        })
    }

    /// The same, with a type that is not known for each literal's, as something out of sight decides those.
    pub(super) fn without_literals(&mut self, ty: TypeId) -> TypeId {
        if self.is_literal(ty) {
            return self.types.unknown;
        }
        if !self.has_literal(ty) {
            return ty;
        }
        let parts =
            self.resolver.types[ty].parts().into_iter().map(|part| self.without_literals(part)).collect();
        self.with_parts(ty, parts)
    }

    /// What two descriptions of one type say together. Where they differ, the first counts.
    pub(super) fn merged(&mut self, first: TypeId, second: TypeId) -> TypeId {
        self.merged_within(first, second, limits::rust::TYPE_LEVELS)
    }

    fn merged_within(&mut self, first: TypeId, second: TypeId, levels: usize) -> TypeId {
        if first == second {
            return first;
        }
        if self.is_unknown(second) {
            return self.without_literals(first);
        }
        if self.is_unknown(first) || self.is_literal(first) {
            let second = self.without_literals(second);
            return if self.is_unknown(second) && self.is_unknown(first) { first } else { second };
        }
        let (own, others) = (self.resolver.types[first].parts(), self.resolver.types[second].parts());
        let is_alike = match (&self.resolver.types[first], &self.resolver.types[second]) {
            (Type::Data { id, .. }, Type::Data { id: other, .. }) => id == other,
            (first, second) => std::mem::discriminant(first) == std::mem::discriminant(second),
        };
        if !is_alike || own.len() != others.len() || levels == 0 {
            return first;
        }
        let parts = own
            .into_iter()
            .zip(others)
            .map(|(own, other)| self.merged_within(own, other, levels - 1))
            .collect();
        self.with_parts(first, parts)
    }

    /// Adds a branch. One that gives `None`, an error or nothing at all says nothing of the type.
    pub(super) fn join(&mut self, joined: &mut Joined, branch: &super::Typed) {
        if self.is_unknown(branch.ty) && branch.value.possibilities().all(|one| self.is_empty(one)) {
            return;
        }
        joined.0 = Some(match joined.0 {
            // `&[a, b]` and `&[a]` are both slices.
            Some(earlier) if self.array_length(earlier) != self.array_length(branch.ty) => {
                let element = self.element_type(earlier).or(self.element_type(branch.ty));
                let element = self.without_literals(element.unwrap_or(self.types.unknown));
                self.intern(Type::Slice(element))
            }
            Some(earlier) => self.merged(earlier, branch.ty),
            None => branch.ty,
        });
    }

    pub(super) fn return_type(&mut self, function: FunctionId, context: &Context) -> TypeId {
        match &self.program[function].signature.output {
            syn::ReturnType::Type(_, returned) => self.written_type(returned, context),
            syn::ReturnType::Default => self.types.unit,
        }
    }

    /// The declaration of the field `name` among these, unless `cfg` leaves a choice of them.
    pub(super) fn field_among<'f>(&self, fields: &'f syn::Fields, name: &str) -> Option<&'f syn::Field> {
        let present = fields.iter().filter(|field| self.program.config.exists(&field.attrs) != Truth::No);
        let mut named = present.enumerate().filter(|(position, field)| match &field.ident {
            Some(ident) => ident == name || name_of(ident) == name,
            None => name.parse() == Ok(*position),
        });
        let (Some((_, field)), None) = (named.next(), named.next()) else { return None };
        Some(field)
    }

    /// Of a field of a tuple, of a struct or of an enum's `variant`. None if the type is not known to have it.
    pub(super) fn field_type(&mut self, owner: TypeId, variant: Option<&str>, name: &str) -> Option<TypeId> {
        let (id, arguments) = match self.resolver.types[owner].clone() {
            Type::Tuple(elements) => {
                return Some(self.seen_through(*elements.get(name.parse::<usize>().ok()?)?));
            }
            Type::Data { id, arguments } => (id, arguments),
            _ => return None,
        };
        let fields = match &self.program[id].syntax.data {
            syn::Data::Struct(syntax) => &syntax.fields,
            syn::Data::Enum(syntax) => {
                &syntax.variants.iter().find(|one| variant.is_some_and(|name| one.ident == name))?.fields
            }
            syn::Data::Union(_) => return None,
        };
        let field = self.field_among(fields, name)?;
        let context = self.resolver.data_context(id, &arguments);
        Some(self.written_type(&field.ty, &context))
    }

    /// The method, function or constant `ty::name`.
    pub(super) fn member(&mut self, ty: TypeId, name: &str) -> Option<Candidate> {
        if self.is_unknown(ty) || self.is_literal(ty) || !self.program.members.contains_key(name) {
            return None;
        }
        let key = (ty, name.to_owned());
        if let Some(known) = self.types.members.get(&key) {
            return known.clone();
        }
        let found = self.resolver.associated_value(ty, name).or_else(|| {
            if self.is_map(ty) {
                return None;
            }
            let element = self.element_type(ty)?;
            let slice = self.intern(Type::Slice(element));
            self.resolver.associated_value(slice, name)
        });
        self.types.members.insert(key, found.clone());
        found
    }

    pub(super) fn deref_target(&mut self, ty: TypeId) -> Option<TypeId> {
        self.own_data(ty)?;
        if let Some(known) = self.types.targets.get(&ty) {
            return *known;
        }
        let target = self.resolver.trait_item(ty, None, "Target", Namespace::Type).and_then(|found| {
            let Definition::Alias(id) = found.definition else { return None };
            Some(self.written_type(self.program[id].ty.as_ref()?, &found.context))
        });
        self.types.targets.insert(ty, target);
        target
    }

    /// Whether a kernel, a program or a builder may be found within a value of this type.
    pub(super) fn holds_handle(&mut self, ty: TypeId) -> bool {
        self.holds_handle_within(ty, limits::rust::TYPE_LEVELS)
    }

    /// Whether one is at its surface. A tensor that has a device that has modules is not what gives a launch its kernel.
    pub(super) fn shows_handle(&mut self, ty: TypeId) -> bool {
        self.holds_handle_within(ty, 2)
    }

    fn holds_handle_within(&mut self, ty: TypeId, levels: usize) -> bool {
        if let Some(known) = self.types.holds_handle.get(&(ty, levels)) {
            return *known;
        }
        let mut inner = self.resolver.types[ty].parts();
        let is_handle = match self.resolver.types[ty].clone() {
            Type::Unknown(Problem { cause: Cause::Missing { name, .. }, .. }) => {
                name.rsplit(':').next().is_some_and(|last| is_among(last, C_HANDLES))
            }
            Type::Pointer { is_reference: false, .. } => self.rows.has_c_calls,
            Type::Data { id, arguments } => {
                inner.extend(self.fields_of(id, &arguments));
                self.is_built_in(ty, HANDLES)
            }
            _ => false,
        };
        let holds = is_handle
            || (levels > 0
                && inner
                    .into_iter()
                    .any(|inner| self.holds_handle_within(self.seen_through(inner), levels - 1)));
        self.types.holds_handle.insert((ty, levels), holds);
        holds
    }

    /// The types of the fields of a struct of the project's own, or of all the variants of an enum.
    pub(super) fn fields_of(&mut self, id: DataId, arguments: &[TypeId]) -> Vec<TypeId> {
        let data = &self.program[id];
        let fields: Vec<&syn::Field> = match &data.syntax.data {
            _ if self.program.is_built_in(data.scope) => Vec::new(),
            syn::Data::Struct(syntax) => syntax.fields.iter().collect(),
            syn::Data::Enum(syntax) => syntax.variants.iter().flat_map(|variant| &variant.fields).collect(),
            syn::Data::Union(_) => Vec::new(),
        };
        let context = self.resolver.data_context(id, arguments);
        fields.into_iter().map(|field| self.written_type(&field.ty, &context)).collect()
    }
}

/// How many `&` a written type starts with.
pub(super) fn reference_count(written: &syn::Type) -> u8 {
    match written {
        syn::Type::Reference(reference) => reference_count(&reference.elem).saturating_add(1),
        syn::Type::Group(group) => reference_count(&group.elem),
        _ => 0,
    }
}
