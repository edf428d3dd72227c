//! Turns the chosen routines into functions. Stated offsets are kept, and PTX is placed.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::select::{Chosen, Selection};
use super::{Argument, Compiled, Format, Image, Routine, ptx};
use crate::abi::nvptx::bank;
use crate::abi::placement;
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::target::{Gpu, Target};
use crate::base::units::{Align, Size};
use crate::model::ir::{Float, Types};
use crate::model::linkage::{Declared, Element, Linkage, Prototype};
use crate::model::shape::{Class, Extent, Form, Nature, Resource, Shape};
use crate::model::unit::{Backing, Function, Kind, Placement, Reached, Route, Unit, Value};
use crate::read::debug::mangled::{self, MangledType};
use crate::read::demangle;

impl Compiled {
    pub fn to_unit(&self, selection: &Selection, target: &Target, types: Types) -> Unit {
        let mut unit = Unit::new(types);
        let (chosen, note) = self.choose(selection);
        unit.diagnostics.extend(self.diagnostics.iter().cloned().chain(note));
        let mut described: Vec<&Image> = Vec::new();
        for Chosen { image, routine, runs } in chosen {
            let built_for = image.gpu.as_deref().unwrap_or("another GPU");
            let placement = if image.format == Format::Ptx && !routine.is_device {
                let gpu = if runs { selection.unknown_name().unwrap_or(target.gpu.name) } else { built_for };
                place(routine, gpu, target, &mut unit.diagnostics)
            } else {
                stated_placement(routine, image.format)
            };
            let mut function = function(routine, placement);
            if !runs {
                function
                    .remarks
                    .push(format!("This kernel is built only for {built_for}, and is shown for that."));
            }
            for param in &function.params {
                let Some(pointee) =
                    param.shape.pointee.as_ref().filter(|pointee| !pointee.members().is_empty())
                else {
                    continue;
                };
                let record = pointee.name.trim_start_matches("const ").to_owned();
                if image.records.iter().any(|listed| listed.name == record) {
                    let size = pointee.known_size().bytes();
                    function.reached.push(Reached {
                        path: param.name.clone(),
                        route: Route::Pointer,
                        record,
                        size,
                    });
                }
            }
            unit.functions.push(function);
            if !described.iter().any(|earlier| std::ptr::eq(*earlier, image)) {
                described.push(image);
            }
        }
        if described.is_empty() {
            described.extend(&self.images);
        }
        let mut listed = FxHashSet::default();
        for record in described.iter().flat_map(|image| &image.records) {
            if listed.insert((&record.name, record.size())) {
                // Debug information seldom states an alignment.
                let placement = Placement {
                    offsets: vec![Some(0)],
                    size: record.size().map(Size::bytes),
                    lacks_alignments: true,
                    ..Placement::default()
                };
                unit.functions.push(Function {
                    backing: Backing::Placed(placement),
                    ..Function::record(Span::NOWHERE, record.clone())
                });
            }
        }
        for variable in self.choose_variables(selection) {
            let symbol = variable.name.as_deref().unwrap_or_default();
            let name = demangle(symbol).unwrap_or_else(|| symbol.to_owned());
            unit.variables.push(Function::variable(&name, variable.span, shape(variable, None)));
        }
        unit
    }
}

fn stated_placement(routine: &Routine, format: Format) -> Placement {
    let (hidden, explicit): (Vec<_>, Vec<_>) =
        routine.arguments.iter().partition(|argument| argument.is_hidden());
    let describe =
        |argument: &Argument| Some((argument.kind.clone(), argument.offset?.bytes(), argument.size.bytes()));
    Placement {
        offsets: explicit.iter().map(|argument| argument.offset.map(Size::bytes)).collect(),
        size: routine.size.map(Size::bytes),
        align: routine.align.map(Align::bytes),
        hidden: hidden.into_iter().filter_map(describe).collect(),
        lacks_alignments: format == Format::MachineCode,
    }
}

/// Places a PTX kernel as ptxas does for `gpu`.
fn place(routine: &Routine, gpu: &str, target: &Target, diagnostics: &mut Vec<Diagnostic>) -> Placement {
    let extent = |argument: &Argument| Some(Extent { size: argument.size, align: argument.align? });
    let mut extents: Vec<Option<Extent>> = routine.arguments.iter().map(extent).collect();
    let lacks_alignments = extents.contains(&None);
    let known_gpu = Gpu::named(gpu);
    match known_gpu {
        Some(gpu) => {
            let known: Vec<Extent> = extents.iter().flatten().copied().collect();
            let found = bank::check_size(&Target { gpu, ..*target }, &known, routine.span);
            diagnostics.extend(found.map(|found| found.concerning(&routine.symbol)));
        }
        // Every known bank starts at a multiple of 16. Beyond that, an offset depends on where it starts.
        None => {
            let is_over_aligned =
                |extent: &Option<Extent>| extent.is_some_and(|extent| extent.align > Align::SIXTEEN);
            if let Some(first) = extents.iter().position(is_over_aligned) {
                extents[first] = None;
                let message =
                    format!("{gpu} is not a known GPU, and where this parameter goes depends on the GPU");
                let warning =
                    Diagnostic::warning(Code::UnknownTarget, routine.arguments[first].span, message);
                diagnostics.push(
                    warning.with_help("give its cubin, or name a later GPU").concerning(&routine.symbol),
                );
            }
        }
    }
    let mut placement =
        placement::pack(&Target { gpu: known_gpu.unwrap_or(target.gpu), ..*target }, &extents);
    for (offset, argument) in placement.offsets.iter_mut().zip(&routine.arguments) {
        if argument.is_reference() {
            *offset = None;
        }
    }
    Placement { lacks_alignments, ..placement }
}

fn function(routine: &Routine, placement: Placement) -> Function {
    let explicit: Vec<_> = routine.arguments.iter().filter(|argument| !argument.is_hidden()).collect();
    let demangled = demangle(&routine.symbol);
    // A device function's parameters may be widened, or be addresses of copies.
    let of_kernel = if routine.is_device { None } else { demangled.as_deref() };
    let sizes: Vec<Size> = explicit.iter().map(|argument| argument.size).collect();
    let mangled_types = of_kernel.and_then(|name| mangled::parameter_types(name, &sizes)).unwrap_or_default();
    let mut params = Vec::new();
    for (index, argument) in explicit.into_iter().enumerate() {
        params.push(value(argument, index.to_string(), mangled_types.get(index)));
    }
    let kind = if routine.is_device { Kind::Device } else { Kind::Kernel };
    Function {
        result: routine.result.as_ref().map(|result| value(result, "result".to_owned(), None)),
        demangled,
        linkage: Linkage {
            is_internal: routine.is_device && routine.is_internal,
            prototype: routine.is_device.then(|| prototype(routine)),
            ..Linkage::default()
        },
        ..Function::new(&routine.symbol, kind, routine.span, params, Backing::Placed(placement))
    }
}

fn prototype(routine: &Routine) -> Prototype {
    let declared = |argument: &Argument| {
        let name = argument.kind.trim_end_matches("[]");
        let bits = ptx::scalar_bytes(name).map(|bytes| 8 * bytes);
        let element = match bits {
            Some(bits) if matches!(name, "f32" | "f64") => Element::Float(bits),
            Some(bits) => Element::Bits(bits),
            None if name == "pointer" => return Declared::scalar(argument.size),
            None => return Declared::bytes(argument.size, argument.align),
        };
        let is_array = name != argument.kind || bits != Some(argument.size.to_bits().count());
        Declared { element, is_array, size: argument.size, align: argument.align }
    };
    Prototype {
        result: routine.result.as_ref().map(declared),
        params: routine.arguments.iter().map(declared).collect(),
    }
}

fn value(argument: &Argument, default_name: String, mangled: Option<&MangledType>) -> Value {
    let shape = argument.declared_type.clone().unwrap_or_else(|| shape(argument, mangled));
    let mut value = Value::new(argument.name.clone().unwrap_or(default_name), argument.span, shape);
    if argument.is_reference() {
        value.passing = Some("The driver binds it, so it has no place among the parameters.".to_owned());
    }
    value
}

/// For an argument that no debug information describes.
fn shape(argument: &Argument, mangled: Option<&MangledType>) -> Arc<Shape> {
    let kind = argument.kind.as_str();
    let class = match (kind, argument.size.bytes()) {
        ("f32", 4) => Some(Class::Float(Float::Single)),
        ("f64", 8) => Some(Class::Float(Float::Double)),
        ("u8" | "u16" | "u32" | "u64", ..=8) => Some(Class::Unsigned),
        ("s8" | "s16" | "s32" | "s64", ..=8) => Some(Class::Signed),
        ("pointer" | "global_buffer" | "dynamic_shared_pointer", ..=8) => Some(Class::Pointer),
        (_, 1 | 2 | 4 | 8) => Some(Class::Bits),
        _ => None,
    };
    let class = mangled.and_then(|mangled| mangled.class).or(class);
    let form =
        class.map_or(Form::Opaque, |class| Form::Scalar { class, bits: argument.size.to_bits().count() });
    let name = match mangled {
        Some(mangled) => mangled.name.clone(),
        None if matches!(kind, "" | "by_value") => format!("b8[{}]", argument.size),
        None => kind.to_owned(),
    };
    // Where the alignment is not stated, the placement says so, and none is reported.
    let extent = Extent { size: argument.size, align: argument.align.unwrap_or(Align::ONE) };
    let pointee = mangled.and_then(|mangled| mangled.pointee.clone());
    let resource = match kind {
        "image" => Some(Resource::Image),
        "sampler" => Some(Resource::Sampler),
        _ => None,
    };
    let nature = if kind == "u64" && mangled.is_none() { Nature::UntypedWord } else { Nature::Plain };
    Arc::new(
        Shape::unshared(name, Some(extent), form)
            .with_nature(nature)
            .with_pointee(pointee)
            .with_resource(resource),
    )
}
