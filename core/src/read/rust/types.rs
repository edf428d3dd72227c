//! From a Rust type to its shape, where the language guarantees one.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syn::{GenericArgument, GenericParam, PathSegment, Type};

use super::items::{Definition, Items};
use super::span_of;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::limits;
use crate::base::options::{Host, Options};
use crate::base::target::Target;
use crate::base::units::Align;
use crate::base::units::Size;
use crate::model::ir::Float;
use crate::model::shape::{Class, Extent, Form, Shape};
use crate::model::unit::Function;
use crate::read::assumption;

/// Types and constants looked at beyond one for each byte, which bounds generics that double at each level.
const SPARE_STEPS: usize = 1 << 16;

#[derive(Clone)]
pub(super) enum Binding {
    Type(Arc<Shape>),
    Constant(Option<i128>),
}

type Bindings = FxHashMap<String, Binding>;

/// A name with its generic arguments. Types count by address, so the bindings are kept alive beside it.
type Instance = (String, Vec<Option<i128>>);

pub(super) struct Resolver<'a> {
    pub items: &'a Items,
    pub diagnostics: Vec<Diagnostic>,
    /// The generic parameters of the item being laid out.
    pub bindings: Bindings,
    text: &'a str,
    host: Host,
    assumed: &'a [String],
    /// None while a type's own definition is being laid out.
    known: FxHashMap<Instance, Option<(Arc<Shape>, Bindings)>>,
    depth: usize,
    steps: usize,
}

const WRAPPERS: [&str; 6] = ["MaybeUninit", "ManuallyDrop", "Cell", "UnsafeCell", "Wrapping", "NonZero"];
const POINTERS: [&str; 4] = ["NonNull", "Box", "DevicePointer", "AtomicPtr"];

impl<'a> Resolver<'a> {
    pub fn new(items: &'a Items, text: &'a str, target: &Target, options: &'a Options) -> Self {
        let (diagnostics, bindings, known, depth) = Default::default();
        Self {
            items,
            diagnostics,
            bindings,
            text,
            host: target.host,
            assumed: &options.assume,
            known,
            depth,
            steps: SPARE_STEPS + text.len(),
        }
    }

    /// Runs `inner` one level down. None past the limits.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps = self.steps.checked_sub(1).filter(|_| self.depth < limits::NESTING)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        Some(result)
    }

    /// A struct on its own. What is wrong with it matters only where a function takes it.
    pub fn viewable(&mut self, name: &str) -> Option<Function> {
        let [Definition::Data(syn::DeriveInput { ident, generics, .. })] =
            self.items.types.get(name)?.as_slice()
        else {
            return None;
        };
        let said = self.diagnostics.len();
        let is_generic = generics.type_params().count() + generics.const_params().count() > 0;
        let shape = (!is_generic).then(|| self.path(&ident.clone().into(), name, span_of(ident)))?;
        if !self.items.functions.is_empty() {
            self.diagnostics.truncate(said);
        }
        Some(Function::record(span_of(ident), shape))
    }

    pub fn shape(&mut self, ty: &Type) -> Arc<Shape> {
        let span = span_of(ty);
        let name = excerpt(
            &self.text.get(span.range()).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "),
        );
        self.nested(|resolver| resolver.resolve(ty, &name, span)).unwrap_or_else(|| {
            self.unknown(&name, Diagnostic::error(Code::Limit, span, limits::too_deep("types")))
        })
    }

    pub fn unknown(&mut self, name: &str, why: Diagnostic) -> Arc<Shape> {
        // Past the limits every enclosing level would say so again.
        if self.diagnostics.last().is_none_or(|last| last.code != "limit" || why.code != "limit") {
            self.diagnostics.push(why);
        }
        Shape::unknown(name)
    }

    pub fn unspecified(&mut self, name: &str, span: Span, help: &str) -> Arc<Shape> {
        let warning = Diagnostic::warning(
            Code::NoGuaranteedLayout,
            span,
            format!("Rust guarantees no layout for `{name}`, so it gets no offsets"),
        );
        self.unknown(name, warning.with_help(help))
    }

    fn resolve(&mut self, ty: &Type, name: &str, span: Span) -> Arc<Shape> {
        match ty {
            Type::Paren(inner) => self.shape(&inner.elem),
            Type::Ptr(syn::TypePtr { elem, .. }) | Type::Reference(syn::TypeReference { elem, .. }) => {
                self.pointer(Some(elem), name, span)
            }
            Type::BareFn(_) => self.pointer(None, name, span),
            Type::Tuple(tuple) if tuple.elems.is_empty() => empty(name),
            Type::Array(array) => {
                let element = self.shape(&array.elem);
                let Some(count) = self.constant(&array.len).and_then(|count| u64::try_from(count).ok())
                else {
                    return self.unknown(
                        name,
                        Diagnostic::error(
                            Code::UnknownConstant,
                            span_of(&array.len),
                            "this length could not be evaluated",
                        ),
                    );
                };
                match element.extent.map(|extent| Extent {
                    size: Size::from_bytes(extent.size.bytes().saturating_mul(count)),
                    ..extent
                }) {
                    Some(extent) if extent.size.bytes() > limits::OBJECT_BYTES => {
                        self.unknown(name, Diagnostic::error(Code::Limit, span, limits::too_large()))
                    }
                    extent => Shape::new(name, extent, Form::Array { element, count }),
                }
            }
            Type::Path(syn::TypePath { qself: None, path }) if let Some(last) = path.segments.last() => {
                self.path(last, name, span)
            }
            _ => self.unspecified(name, span, "use a #[repr(C)] struct"),
        }
    }

    fn pointer(&mut self, pointee: Option<&Type>, name: &str, span: Span) -> Arc<Shape> {
        match pointee {
            Some(Type::Slice(_) | Type::TraitObject(_)) => {
                self.unspecified(name, span, "pass a pointer and a length")
            }
            Some(Type::Path(path)) if path.path.is_ident("str") => {
                self.unspecified(name, span, "pass a pointer and a length")
            }
            _ => Shape::scalar(name, Class::Pointer, 8),
        }
    }

    pub fn first_argument(&mut self, segment: &PathSegment) -> Option<Arc<Shape>> {
        first_type(segment).map(|ty| self.shape(ty))
    }

    fn path(&mut self, segment: &PathSegment, name: &str, span: Span) -> Arc<Shape> {
        let word = segment.ident.to_string();
        match (self.bindings.get(&word).cloned(), self.items.types.get(&word).map(Vec::as_slice)) {
            (Some(Binding::Type(shape)), _) => shape,
            (_, Some([item])) => self.defined(item, segment, name, span),
            _ if let Some(extent) = assumption(self.assumed, &word).and_then(|assumed| assumed.extent()) => {
                Shape::new(name, Some(extent), Form::Opaque)
            }
            (_, Some(_)) => self.missing(&word, name, span, "is defined more than once"),
            _ if let Some((class, size)) = primitive(&word, self.host) => Shape::scalar(name, class, size),
            _ if WRAPPERS.contains(&word.as_str())
                && let Some(inner) = self.first_argument(segment) =>
            {
                inner
            }
            _ if POINTERS.contains(&word.as_str()) => self.pointer(first_type(segment), name, span),
            _ if word.starts_with("Phantom") => empty(name),
            _ if word == "Option"
                && let Some(inner) = first_type(segment).filter(|inner| has_null_niche(inner)) =>
            {
                self.shape(inner)
            }
            _ if ["Option", "Result", "Vec", "String"].contains(&word.as_str()) => {
                self.unspecified(name, span, "use a #[repr(C)] type")
            }
            _ => self.missing(&word, name, span, "is not defined"),
        }
    }

    fn missing(&mut self, word: &str, name: &str, span: Span, problem: &str) -> Arc<Shape> {
        self.unknown(name, crate::read::missing_type(word, span, format!("`{word}` {problem}")))
    }

    fn defined(&mut self, item: &Definition, segment: &PathSegment, name: &str, span: Span) -> Arc<Shape> {
        let (Definition::Data(syn::DeriveInput { generics, .. }) | Definition::Alias(generics, _)) = item;
        let (word, bindings) = (segment.ident.to_string(), self.bind(generics, segment));
        let identify = |param: &GenericParam| match param {
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => match bindings.get(&ident.to_string())? {
                Binding::Type(shape) => Some(Arc::as_ptr(shape) as i128),
                Binding::Constant(value) => *value,
            },
            GenericParam::Lifetime(_) => None,
        };
        let key = (word, generics.params.iter().map(identify).collect());
        match self.known.get(&key) {
            Some(Some((shape, _))) => return shape.clone(),
            Some(None) => {
                return self.unknown(
                    name,
                    Diagnostic::error(Code::RecursiveType, span, format!("`{name}` contains itself")),
                );
            }
            None => self.known.insert(key.clone(), None),
        };
        let outer = std::mem::replace(&mut self.bindings, bindings);
        let shape = self.lay_out(item, name);
        let bindings = std::mem::replace(&mut self.bindings, outer);
        self.known.insert(key, Some((shape.clone(), bindings)));
        shape
    }

    fn bind(&mut self, generics: &syn::Generics, segment: &PathSegment) -> Bindings {
        let mut given =
            arguments(segment).filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
        let bind_one = |param: &GenericParam| match param {
            GenericParam::Lifetime(_) => None,
            GenericParam::Type(param) => {
                let ty = if let Some(GenericArgument::Type(ty)) = given.next() {
                    Some(ty)
                } else {
                    param.default.as_ref()
                };
                Some((
                    param.ident.to_string(),
                    Binding::Type(
                        ty.map_or_else(|| Shape::unknown(param.ident.to_string()), |ty| self.shape(ty)),
                    ),
                ))
            }
            GenericParam::Const(param) => {
                let value = match given.next() {
                    Some(GenericArgument::Const(expression)) => self.constant(expression),
                    Some(GenericArgument::Type(Type::Path(path))) => {
                        path.path.get_ident().and_then(|name| self.named_constant(&name.to_string()))
                    }
                    _ => param.default.as_ref().and_then(|expression| self.constant(expression)),
                };
                Some((param.ident.to_string(), Binding::Constant(value)))
            }
        };
        generics.params.iter().filter_map(bind_one).collect()
    }

    pub fn primitive(&self, word: &str) -> Option<(Class, u64)> {
        primitive(word, self.host)
    }
}

fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = if let syn::PathArguments::AngleBracketed(list) = &segment.arguments {
        Some(&list.args)
    } else {
        None
    };
    list.into_iter().flatten()
}

fn first_type(segment: &PathSegment) -> Option<&Type> {
    arguments(segment)
        .find_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

/// Whether `Option` of it is guaranteed to have its layout.
fn has_null_niche(ty: &Type) -> bool {
    let is_non_null = |word: String| word == "NonNull" || word == "Box" || word.starts_with("NonZero");
    match ty {
        Type::Path(path) => path.path.segments.last().is_some_and(|last| is_non_null(last.ident.to_string())),
        _ => matches!(ty, Type::Reference(_) | Type::BareFn(_)),
    }
}

fn empty(name: &str) -> Arc<Shape> {
    Shape::new(
        name,
        Some(Extent { size: Size::from_bytes(0), align: Align::ONE }),
        Form::Record { members: Vec::new(), is_union: false },
    )
}

fn primitive(word: &str, host: Host) -> Option<(Class, u64)> {
    let long = if host == Host::Windows { 4 } else { 8 };
    let word = word
        .strip_prefix("NonZero")
        .or(word.strip_prefix("Atomic"))
        .map_or_else(|| word.to_owned(), str::to_lowercase);
    let sized = |prefix| {
        word.strip_prefix(prefix)?
            .parse()
            .ok()
            .filter(|bits| [8, 16, 32, 64, 128].contains(bits))
            .map(|bits: u64| bits / 8)
    };
    Some(match word.as_str() {
        "bool" => (Class::Bool, 1),
        "f16" => (Class::Float(Float::Half), 2),
        "bf16" => (Class::Float(Float::Brain), 2),
        "f32" | "c_float" => (Class::Float(Float::Single), 4),
        "f64" | "c_double" => (Class::Float(Float::Double), 8),
        "c_char" | "c_schar" => (Class::Signed, 1),
        "c_uchar" => (Class::Unsigned, 1),
        "c_short" => (Class::Signed, 2),
        "c_ushort" => (Class::Unsigned, 2),
        "c_int" => (Class::Signed, 4),
        "c_uint" | "char" => (Class::Unsigned, 4),
        "c_long" => (Class::Signed, long),
        "c_ulong" => (Class::Unsigned, long),
        "isize" | "c_longlong" => (Class::Signed, 8),
        "usize" | "c_ulonglong" | "size_t" => (Class::Unsigned, 8),
        "CUdeviceptr" | "hipDeviceptr_t" => (Class::Pointer, 8),
        _ => {
            sized('i').map(|size| (Class::Signed, size)).or(sized('u').map(|size| (Class::Unsigned, size)))?
        }
    })
}
