//! From values to the launch model: what an argument sends, which kernels a name means, and the launch itself.

use std::sync::Arc;

use syn::Expr;

use super::interpreter::Interpreter;
use super::text::{self, Text};
use super::value::{Content, Entry, Kernel, Value};
use crate::base::diagnostics::Span;
use crate::model::launch::{
    self, Api, Argument, Arguments, Count, EmbeddedSource, KernelName, KernelRef, Launch, Location, Origin,
    Transport, Variant,
};
use crate::model::shape::Shape;
use crate::read::rust::types::{Integer, Primitive, TypeId};

/// Each of these sends one address, and no length.
const DEVICE_MEMORY: [&str; 5] = ["CudaSlice", "CudaView", "CudaViewMut", "UnifiedSlice", "Buffer"];

impl Interpreter<'_> {
    /// The place of an argument, without `&` or a cast. For a variable that a macro declares, that of what the user gave for it.
    pub(super) fn argument_span(&mut self, syntax: &Expr) -> Span {
        let mut inner = syntax;
        while let Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. }) = inner
        {
            inner = expr;
        }
        if let Some(span) = self.variable_named_by(inner).and_then(|variable| variable.stands_for) {
            return span;
        }
        self.written_at(self.program.sources.span_of(inner))
    }

    pub(super) fn entry(&self, span: Span, value: launch::Value) -> Entry {
        let location = self.location(span).unwrap_or_else(|| Location::new("", 0..0));
        Entry { argument: Argument::new(location, self.program.sources.quote(span), value), name: None }
    }

    pub(super) fn argument(&mut self, value: &Value, syntax: &Expr) -> Entry {
        let span = self.argument_span(syntax);
        let sent = self.sent(value);
        self.entry(span, sent)
    }

    pub(super) fn sent(&mut self, value: &Value) -> launch::Value {
        let ty = match (value.ty, &value.content) {
            (Some(ty), _) => Some(ty),
            (None, Content::Literal { is_float: true, .. }) => self.primitive(Primitive::Double),
            (None, Content::Literal { .. }) => self.primitive(Primitive::Integer(Integer::I32)),
            (None, _) => None,
        };
        let Some(ty) = ty else { return launch::Value::Unknown };
        if self.is_built_in(ty, &DEVICE_MEMORY) {
            let element =
                self.resolver.types[ty].parts().first().and_then(|&element| self.known_shape(element));
            return launch::Value::Buffer { element };
        }
        if self.is_built_in(ty, &["Image"]) {
            return launch::Value::Buffer { element: None };
        }
        if self.is_built_in(ty, &["Sampler"]) {
            return launch::Value::Sampler;
        }
        // A type that says itself how it is sent may send anything.
        if self.resolver.associated_value(ty, "as_kernel_param").is_some() {
            return launch::Value::Unknown;
        }
        match (self.known_shape(ty), value.content.integer()) {
            (Some(shape), Some(value)) => launch::Value::Integer { shape, value },
            (Some(shape), None) => launch::Value::Typed(shape),
            (None, _) => launch::Value::Unknown,
        }
    }

    /// None also where it rests on a guess, since a false alarm costs more than a miss.
    fn known_shape(&mut self, ty: TypeId) -> Option<Arc<Shape>> {
        let layout = self.resolver.layout(ty);
        let is_pointer = matches!(layout.shape.form, crate::model::shape::Form::Scalar { .. });
        if is_pointer && !layout.problems.is_empty() {
            return Some(Shape::scalar(&layout.shape.name, crate::model::shape::Class::Pointer, 8));
        }
        (layout.shape.extent.is_some() && layout.problems.is_empty()).then(|| layout.shape.clone())
    }

    /// The handle of the kernel `name` in `module`.
    pub(super) fn load(&mut self, api: Api, module: &Content, name: &Content) -> Kernel {
        let mut kernel = Kernel::new(api);
        kernel.program = self.origins(module);
        name_kernel(&mut kernel, name);
        kernel
    }

    /// Empty unless every source that the module may have is known.
    pub(super) fn origins(&self, module: &Content) -> Vec<Origin> {
        let Content::Text(sources) = module else { return Vec::new() };
        sources.iter().map(|source| self.origin(source)).collect::<Option<_>>().unwrap_or_default()
    }

    fn origin(&self, source: &Text) -> Option<Origin> {
        let location = match &source.file {
            Some(path) if source.defines.is_empty() || source.exact().is_none() => {
                return Some(Origin::File(path.clone()));
            }
            Some(path) => Location::new(path.as_str(), 0..0),
            None => self.location(source.span)?,
        };
        let text = Some(source.with_holes()).filter(|text| text::holds_kernels(text))?;
        let defines = source.defines.clone();
        Some(Origin::Embedded(Arc::new(EmbeddedSource {
            parts: Vec::new(),
            location,
            text,
            language: None,
            defines,
            instantiate: Vec::new(),
        })))
    }

    /// The kernel that a handle stands for. One that was not traced has no names.
    pub(super) fn kernel_of(&mut self, api: Api, handle: &Value) -> Kernel {
        let mut handle = handle.content.clone();
        // A struct that holds one handle gives it through `Deref`.
        if let Content::Fields(fields) = &handle {
            let mut inner =
                fields.values.iter().filter(|(_, value)| matches!(value.content, Content::Kernel(_)));
            if let (Some((_, only)), None) = (inner.next(), inner.next()) {
                handle = only.content.clone();
            }
        }
        match &handle {
            Content::Kernel(kernel) => Kernel { api, ..Kernel::clone(kernel) },
            _ => Kernel { is_from_caller: handle.is_from_caller(), is_fresh: false, ..Kernel::new(api) },
        }
    }

    pub(super) fn launch(&mut self, kernel: &Kernel, handle: &Expr, span: Span) -> Value {
        let transport = if matches!(kernel.api, Api::Ocl | Api::OpenCl3) {
            Transport::OpenCl
        } else {
            Transport::PointerArray
        };
        let mut kernels = kernel.names.clone();
        if kernels.is_empty() {
            let mut first = handle;
            while let Expr::MethodCall(call) = first {
                first = &call.receiver;
            }
            let written = self.program.sources.quote(self.program.sources.span_of(first));
            kernels.push(KernelRef {
                build: Default::default(),
                api: None,
                name: KernelName::Untraced(written),
                origins: kernel.program.clone(),
            });
        }
        let variant = |list: &super::value::List| Variant {
            last_arguments: Vec::new(),
            lost_kernel: None,
            lost_arguments: None,
            kernels: kernels.clone(),
            transport,
            arguments: Arguments::List {
                entries: list.entries.iter().map(|entry| entry.argument.clone()).collect(),
                count: if list.is_cut_short { Count::AtLeast } else { Count::Exact },
            },
        };
        let variants = kernel.lists.iter().map(variant).collect();
        self.report(span, kernel.is_from_caller, |location| Launch {
            paths: Vec::new(),
            location,
            api: kernel.api,
            variants,
        });
        Value::UNKNOWN
    }
}

/// Gives a handle every name that `name` may be, or none if one of them is wholly unknown.
pub(super) fn name_kernel(kernel: &mut Kernel, name: &Content) {
    let texts = name.texts();
    let named = |text: &Text| {
        Some(KernelRef {
            build: Default::default(),
            api: None,
            name: text.kernel_name()?,
            origins: kernel.program.clone(),
        })
    };
    kernel.names = texts.iter().map(named).collect::<Option<_>>().unwrap_or_default();
    kernel.is_from_caller |= name.is_from_caller();
}
