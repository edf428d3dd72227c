//! The host's side in Rust: `#[repr(C)]` types and the signatures of `extern` functions.
//!
//! A function's arguments are placed as a launcher would pack them: each at its own alignment, as the same
//! types declared in C would be.

mod constants;
mod guard;
mod items;
mod records;
mod types;

use syn::spanned::Spanned;

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::options::Options;
use crate::base::target::Target;
use crate::model::ir::Types;
use crate::model::unit::{Backing, Function, Kind, Unit, Value};
use items::{Items, Signature};
use types::Resolver;

pub(crate) fn read(text: &str, target: &Target, options: &Options, types: Types) -> Unit {
    let mut unit = Unit::new(types);
    let mut items = Items::default();
    match guard::parse(text) {
        Ok(file) => items.collect(file, 0, false, &mut unit.diagnostics),
        Err(error) => unit.diagnostics.push(*error),
    }
    let mut resolver = Resolver::new(&items, text, target, options);
    unit.functions.extend(items.functions.iter().map(|signature| function(signature, &mut resolver, target)));
    unit.functions.extend(items.records.iter().filter_map(|name| resolver.viewable(name)));
    unit.diagnostics.append(&mut resolver.diagnostics);
    // Spans index a table of every text that this thread has parsed, which would otherwise only grow.
    drop(resolver);
    drop(items);
    proc_macro2::extra::invalidate_current_thread_spans();
    unit
}

fn span_of(node: &impl Spanned) -> Span {
    Span::new(node.span().byte_range())
}

fn function(signature: &Signature, resolver: &mut Resolver<'_>, target: &Target) -> Function {
    let value = |(index, (name, span, ty)): (usize, &(Option<String>, Span, syn::Type))| {
        Value::new(name.clone().unwrap_or_else(|| index.to_string()), *span, resolver.shape(ty))
    };
    let params: Vec<Value> =
        signature.params.iter().take(crate::base::limits::PARAMETERS).enumerate().map(value).collect();
    let (name, span) = (signature.name.to_string(), span_of(&signature.name));
    let is_plain =
        |param: &Value| matches!(param.shape.form, crate::model::shape::Form::Scalar { bits: ..=64, .. });
    if let Some(param) = params
        .iter()
        .find(|param| signature.abi.ends_with("-kernel") && !target.gpu.is_nvidia() && !is_plain(param))
    {
        let message = format!(
            "rustc does not pass `{}` to an AMDGPU kernel as C would: it may split it, realign it or pass a pointer",
            param.name
        );
        let warning = Diagnostic::warning(Code::RustKernelAbi, param.span, message)
            .with_help("compare with the compiled code object");
        resolver.diagnostics.push(Diagnostic { function: Some(name.clone()), ..warning });
    }
    let remarks = vec!["The offsets are those of the same types packed by a launcher, as in C.".to_owned()];
    Function { remarks, ..Function::new(name, Kind::Kernel, span, params, Backing::Packed) }
}
