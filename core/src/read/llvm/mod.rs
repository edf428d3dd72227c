//! LLVM IR: a bare signature, a few declarations or a whole module, of any release.
//!
//! ```text
//! text -outline-> items -header, types-> signatures -annotations, uses, stores-> Unit
//! ```
//!
//! It gives a function for each `define` and `declare`, backed by its IR signature. Bodies are searched and never
//! parsed, so the cost of a large module is that of a few passes over its text. The module need not be valid: a
//! mistake stays within its item.

mod annotations;
mod attributes;
mod debug_names;
mod header;
mod hidden;
mod lexer;
mod outline;
mod shapes;
mod stores;
mod target;
mod types;
mod uses;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::diagnostics::{Code, Diagnostic, excerpt};
use crate::base::target::Target;
use crate::model::ir::{Ty, Types};
use crate::model::shape::Shape;
use crate::model::unit::{Backing, Function, Kind, Unit, Value};
use header::Header;
use lexer::Cursor;
use outline::Outline;
use shapes::Shapes;
pub(crate) use target::hints;
use types::Resolver;

pub(crate) fn read(text: &str, target: &Target, types: Types) -> Unit {
    let mut outline = Outline::of(text);
    let mut resolver = Resolver::new(text, types, std::mem::take(&mut outline.types));
    resolver.data_layout = outline.data_layout.unwrap_or_else(|| target::default_address_spaces(target));
    let mut diagnostics = Vec::new();
    let mut headers = Vec::new();
    for range in &outline.functions {
        match header::parse(range.clone(), target.gpu.is_nvidia(), &mut resolver) {
            Ok(header) => headers.extend(header),
            Err(error) => diagnostics.push(*error),
        }
    }
    annotations::apply(&mut resolver, &outline, &mut headers);
    if !target.gpu.is_nvidia() {
        hidden::apply(text, &outline, &mut headers);
    }

    let declared_parameters = super::debug::metadata::parameters(text);
    let mut shapes = Shapes::default();
    let mut functions = Vec::with_capacity(headers.len());
    for mut header in headers {
        let mut found = std::mem::take(&mut header.errors);
        if let Some(body) = header.body.clone() {
            found.extend(unread_note(text, &header, body.clone()));
            // Only AMDGPU's back end rewrites out arguments.
            if !target.gpu.is_nvidia() && !header.signature.is_kernel {
                stores::mark_out_arguments(&mut resolver, &mut header, body);
            }
        }
        diagnostics.extend(found.into_iter().map(|found| found.concerning(&header.signature.symbol)));
        let mut function = function(header, &resolver, &mut shapes);
        if let Some(declared) = declared_parameters.get(function.name.as_str()) {
            debug_names::apply(&mut function, declared);
        }
        functions.push(function);
    }
    Unit { functions, diagnostics, ..Unit::new(resolver.types) }
}

/// One type with no names in it, as an option gives it.
pub(crate) fn read_type(text: &str, types: &mut Types) -> Option<Ty> {
    let borrowed = std::mem::replace(types, Types::new(types.layout));
    let mut resolver = Resolver::new(text, borrowed, FxHashMap::default());
    let mut cursor = Cursor::new(text, 0..text.len());
    let ty = resolver.read(&mut cursor);
    *types = resolver.types;
    ty.ok().filter(|_| cursor.at_end())
}

fn unread_note<'a>(text: &'a str, header: &Header<'a>, body: Range<usize>) -> Option<Diagnostic> {
    let names = header.local_names();
    let unread = uses::unread(text, body, names.iter().cloned().collect());
    let first = names.iter().position(|name| unread.contains(name))?;
    let listed: Vec<String> = names
        .iter()
        .filter(|name| unread.contains(*name))
        .map(|name| format!("`%{}`", excerpt(name)))
        .collect();
    let message = format!("the body never reads {}", listed.join(", "));
    let note = Diagnostic::note(Code::UnusedArgument, header.parameters[first].span, message);
    Some(note.with_help("the listing loads every argument; mark one as unused to leave it out"))
}

fn function(header: Header<'_>, resolver: &Resolver<'_>, shapes: &mut Shapes) -> Function {
    let mut params = Vec::with_capacity(header.parameters.len());
    for (index, parameter) in header.parameters.iter().enumerate() {
        let name = parameter.name.map_or_else(|| index.to_string(), |name| name.name().into_owned());
        let shape = match parameter.ty {
            Some(ty) => shapes.of(resolver, ty),
            None => Shape::unknown(excerpt(&resolver.text[parameter.type_span.range()])),
        };
        params.push(Value::new(name, parameter.span, shape));
    }
    let signature = header.signature;
    let kind = if signature.is_kernel { Kind::Kernel } else { Kind::Device };
    Function {
        result: signature
            .result
            .as_ref()
            .map(|result| Value::new("result", result.span, shapes.of(resolver, result.ty))),
        demangled: super::demangle(&signature.symbol),
        ..Function::new(
            signature.symbol.clone(),
            kind,
            signature.span,
            params,
            Backing::Ir(Box::new(signature)),
        )
    }
}
