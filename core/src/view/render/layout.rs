//! Kernels in the layout text that binaries are read to, so that a project can commit it and compare against it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::units::Size;
use crate::model::ir::Float;
use crate::model::shape::{Class, Form, Shape};
use crate::model::unit::Kind;
use crate::read::compiled::{Argument, Format, Image, Routine, layout};
use crate::report::{Function, Param, Report};
use crate::tools::judge::identity::Identity;

/// The offset, size, kind and members of every parameter of these reports' kernels. A kernel of unknown size is left out.
pub fn layout<'a>(reports: impl IntoIterator<Item = &'a Report>) -> String {
    let mut images: Vec<Image> = Vec::new();
    let mut written = FxHashSet::default();
    for report in reports {
        let is_known =
            |function: &&Function| function.kind == Kind::Kernel && function.explicit_end().is_some();
        let kernels: Vec<_> =
            report.functions.iter().filter(is_known).map(|kernel| (kernel, Identity::of(kernel))).collect();
        let instance = |identity: &Identity| format!("{}{}", identity.qualified, identity.template_arguments);
        let mut overloads: FxHashMap<String, usize> = FxHashMap::default();
        for (_, identity) in &kernels {
            *overloads.entry(instance(identity)).or_default() += 1;
        }
        for (kernel, identity) in &kernels {
            let mut symbol = instance(identity);
            if overloads[&symbol] > 1 {
                symbol += &identity.parameters;
            }
            if !written.insert((&report.target, symbol.clone())) {
                continue;
            }
            let position = images
                .iter()
                .position(|image| image.gpu.as_ref() == Some(&report.target))
                .unwrap_or(images.len());
            if position == images.len() {
                images.push(Image::new(Some(report.target.clone()), Format::MachineCode));
            }
            let arguments = kernel.params.iter().map(argument).collect();
            images[position].routines.push(Routine {
                symbol,
                size: kernel.size.map(Size::from_bytes),
                arguments,
                ..Routine::default()
            });
        }
    }
    layout::write(&images)
}

fn argument(param: &Param) -> Argument {
    let kind = match param.shape.form {
        Form::Scalar { class: Class::Pointer, .. } => "pointer".to_owned(),
        Form::Scalar { class: Class::Float(Float::Single | Float::Double), bits } => format!("f{bits}"),
        Form::Scalar { class: Class::Signed, bits } => format!("s{bits}"),
        Form::Scalar { class: Class::Unsigned | Class::Bool, bits } => format!("u{bits}"),
        _ => String::new(),
    };
    let is_named = !param.name.starts_with(|first: char| first.is_ascii_digit());
    let name = is_named.then(|| param.name.clone());
    let has_members = |shape: &Shape| shape.extent.is_some() && !shape.members().is_empty();
    let is_worth_listing =
        has_members(&param.shape) || param.shape.pointee.as_deref().is_some_and(has_members);
    let is_passed_whole = param.shape.size().map(Size::bytes) == param.size;
    Argument {
        declared_type: (is_worth_listing && is_passed_whole).then(|| param.shape.clone()),
        name,
        offset: param.offset.map(Size::from_bytes),
        size: Size::from_bytes(param.known_size()),
        kind,
        ..Argument::default()
    }
}
