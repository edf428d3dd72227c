//! Compiled kernels, which carry the true answer: PTX, AMDGPU metadata, and the text that binaries are read to.

pub(crate) mod layout;
pub(crate) mod metadata;
pub(crate) mod ptx;

use std::sync::Arc;

use super::Hints;
use crate::abi::nvptx::bank;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span};
use crate::base::options::Language;
use crate::base::target::{Gpu, Target};
use crate::base::units::Align;
use crate::base::units::Size;
use crate::model::ir::Types;
use crate::model::shape::{Class, Extent, Form, Shape};
use crate::model::unit::{Backing, Function, Kind, Placement, Unit, Value};

/// The code of one input, for one or more GPUs.
#[derive(Default)]
pub(crate) struct Compiled {
    pub images: Vec<Image>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
pub(crate) struct Image {
    /// Empty if the input does not say.
    pub gpu: String,
    /// PTX holds no offsets, and serves any later GPU too.
    pub is_ptx: bool,
    pub routines: Vec<Routine>,
}

#[derive(Default)]
pub(crate) struct Routine {
    pub symbol: String,
    pub span: Span,
    pub is_device: bool,
    pub size: Option<u64>,
    pub align: Option<u64>,
    pub arguments: Vec<Argument>,
    pub result: Option<Argument>,
}

#[derive(Default)]
pub(crate) struct Argument {
    pub name: Option<String>,
    pub span: Span,
    pub offset: Option<u64>,
    pub size: u64,
    pub align: Option<u64>,
    /// A PTX type such as `f32`, an AMD value kind, or `pointer`. Empty for plain bytes.
    pub kind: String,
}

/// None for a language that is not compiled code.
pub(crate) fn parse(language: Language, text: &str) -> Option<Fallible<Compiled>> {
    match language {
        Language::Ptx => Some(Ok(ptx::parse(text))),
        Language::Metadata => Some(metadata::parse(text)),
        Language::Layout => Some(layout::parse(text)),
        _ => None,
    }
}

impl Compiled {
    pub fn targets(&self) -> Vec<String> {
        let mut gpus: Vec<String> = Vec::new();
        for image in self.images.iter().filter(|image| !image.gpu.is_empty()) {
            if !gpus.contains(&image.gpu) {
                gpus.push(image.gpu.clone());
            }
        }
        gpus
    }

    pub fn hints(&self) -> Hints {
        let known = || self.images.iter().filter(|image| Gpu::named(&image.gpu).is_some());
        let image = known().rfind(|image| !image.is_ptx).or_else(|| known().next_back());
        Hints { gpu: image.map(|image| image.gpu.clone()), ..Hints::default() }
    }

    pub fn into_unit(mut self, target: &Target, types: Types) -> Fallible<Unit> {
        let gpu = target.gpu;
        let own = |image: &Image| Gpu::named(&image.gpu);
        // The closest fit wins: machine code for this very GPU, for its number, then the newest PTX.
        let fit = |image: &Image| match (image.is_ptx, own(image)) {
            (false, Some(own)) if own.name == gpu.name => Some(2000),
            (false, Some(own)) => (own.arch == gpu.arch).then_some(1000),
            (false, None) => (image.gpu.is_empty() && !gpu.is_nvidia()).then_some(0),
            (true, own) => Some(own.map_or(0, Gpu::sm)).filter(|&sm| gpu.is_nvidia() && sm <= gpu.sm()),
        };
        let Some(best) = self.images.iter().filter_map(fit).max().or(self.images.is_empty().then_some(0))
        else {
            let error = Diagnostic::error(
                Code::UnknownTarget,
                Span::NOWHERE,
                format!("the input holds no code for {}", gpu.name),
            );
            return Err(Box::new(
                error.with_help(format!("it holds code for {}", self.targets().join(", "))),
            ));
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut functions = Vec::new();
        for image in self.images.into_iter().filter(|image| fit(image) == Some(best)) {
            for mut routine in
                image.routines.into_iter().filter(|routine| seen.insert(routine.symbol.clone()))
            {
                if image.is_ptx && !routine.is_device {
                    self.diagnostics.extend(routine.place(gpu.sm()));
                }
                functions.push(routine.into_function(image.is_ptx));
            }
        }
        Ok(Unit { functions, diagnostics: self.diagnostics, ..Unit::new(types) })
    }
}

impl Routine {
    fn place(&mut self, sm: u32) -> Option<Diagnostic> {
        let params: Vec<_> =
            self.arguments.iter().map(|own| (own.size, Align::covering(own.align.unwrap_or(1)))).collect();
        let (offsets, end) = bank::place(sm, &params);
        self.arguments.iter_mut().zip(offsets).for_each(|(argument, offset)| argument.offset = Some(offset));
        (self.size, self.align) =
            (Some(end), Some(params.iter().map(|param| param.1.bytes()).max().unwrap_or(1)));
        bank::check_size(sm, false, &params, self.span)
            .map(|found| Diagnostic { function: Some(self.symbol.clone()), ..found })
    }

    fn into_function(self, is_ptx: bool) -> Function {
        let (hidden, explicit): (Vec<_>, Vec<_>) =
            self.arguments.into_iter().partition(|own| own.kind.starts_with("hidden_"));
        let placement = Placement {
            offsets: explicit.iter().map(|own| own.offset).collect(),
            size: self.size,
            align: self.align,
            hidden: hidden.into_iter().filter_map(|own| Some((own.kind, own.offset?, own.size))).collect(),
            lacks_alignments: !is_ptx,
        };
        let value = |name: String, own: &Argument| {
            Value::new(own.name.clone().unwrap_or(name), own.span, own.shape())
        };
        let params = explicit.iter().enumerate().map(|(index, own)| value(index.to_string(), own)).collect();
        let kind = if self.is_device { Kind::Device } else { Kind::Kernel };
        let result = self.result.map(|own| value("result".to_owned(), &own));
        let demangled = super::demangle(&self.symbol);
        Function {
            result,
            demangled,
            ..Function::new(self.symbol, kind, self.span, params, Backing::Placed(placement))
        }
    }
}

impl Argument {
    fn shape(&self) -> Arc<Shape> {
        let (size, kind) = (self.size, self.kind.as_str());
        let class = match (kind, size) {
            ("f32", 4) => Some(Class::Float(crate::model::ir::Float::Single)),
            ("f64", 8) => Some(Class::Float(crate::model::ir::Float::Double)),
            ("u8" | "u16" | "u32" | "u64", ..=8) => Some(Class::Unsigned),
            ("s8" | "s16" | "s32" | "s64", ..=8) => Some(Class::Signed),
            ("pointer" | "global_buffer" | "dynamic_shared_pointer", ..=8) => Some(Class::Pointer),
            (_, 1 | 2 | 4 | 8) => Some(Class::Bits),
            _ => None,
        };
        let name = if matches!(kind, "" | "by_value") { format!("b8[{size}]") } else { kind.to_owned() };
        let extent = Extent { size: Size::from_bytes(size), align: Align::covering(self.align.unwrap_or(1)) };
        Shape::new(
            name,
            Some(extent),
            class.map_or(Form::Opaque, |class| Form::Scalar { class, bits: size * 8 }),
        )
    }
}
