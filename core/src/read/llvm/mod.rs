//! LLVM IR: a bare signature, a few declarations or a whole module, of any release.
//!
//! ```text
//! text -outline-> items -header, types-> signatures -annotations, body, stores-> Unit
//! ```
//!
//! It gives a function for each `define` and `declare`, backed by its IR signature. Bodies are searched, and only
//! their lines that use a parameter are parsed, so the cost of a large module is that of a few passes over its text.
//! The module need not be valid: a mistake stays within its item.

mod annotations;
mod attributes;
mod body;
mod debug_names;
mod header;
mod hidden;
mod lexer;
mod outline;
mod shapes;
mod steps;
mod stores;
mod target;
mod types;
mod uses;

use rustc_hash::FxHashMap;

use crate::abi::rules;
use crate::base::diagnostics::{Diagnostic, excerpt};
use crate::base::target::Target;
use crate::base::threads;
use crate::model::body::Body;
use crate::model::ir::{Signature, Ty, Types};
use crate::model::shape::Shape;
use crate::model::unit::{Backing, Function, Kind, Unit, Value};
use body::Detail;
use header::Header;
use lexer::Cursor;
use outline::Outline;
use shapes::Shapes;
pub(crate) use target::hints;
use types::Resolver;

/// A module's functions, up to their bodies.
struct Module<'a> {
    resolver: Resolver<'a>,
    headers: Vec<Header<'a>>,
    diagnostics: Vec<Diagnostic>,
}

fn read_headers<'a>(text: &'a str, target: &Target, types: Types) -> Module<'a> {
    let mut outline = Outline::of(text);
    let mut resolver = Resolver::new(text, types, std::mem::take(&mut outline.types));
    resolver.data_layout = outline.data_layout.unwrap_or_else(|| target::default_address_spaces(target));
    let mut diagnostics = Vec::new();
    let mut headers = Vec::with_capacity(outline.functions.len());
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
    Module { resolver, headers, diagnostics }
}

/// Each function that is defined, with every access in its body.
pub(crate) fn bodies(text: &str, target: &Target) -> Vec<(Signature, Body)> {
    let Module { resolver, headers, .. } = read_headers(text, target, Types::new(rules::data_layout(target)));
    let bodies = body::read_all(&resolver, &headers, Detail::Accesses, 1);
    headers.into_iter().zip(bodies).filter_map(|(header, body)| Some((header.signature, body?))).collect()
}

pub(crate) fn read(text: &str, target: &Target, types: Types, threads: usize) -> Unit {
    let Module { mut resolver, mut headers, mut diagnostics } = read_headers(text, target, types);
    let bodies = body::read_all(&resolver, &headers, Detail::Bytes, threads);
    for header in &mut headers {
        // Only AMDGPU's back end rewrites out arguments.
        if !target.gpu.is_nvidia()
            && !header.signature.is_kernel
            && let Some(range) = header.body.clone()
        {
            stores::mark_out_arguments(&mut resolver, header, range);
        }
        diagnostics.extend(header.errors.drain(..).map(|found| found.concerning(&header.signature.symbol)));
    }
    let declared_parameters = super::debug::metadata::parameters(text);
    // A layout text lists each shape once, so all the threads must have the same ones.
    let shapes = Shapes::of_headers(&resolver, &headers);
    let describe = |(): &mut (), (header, body): (Header<'_>, Option<Body>)| {
        let demangled = super::demangle(&header.signature.symbol);
        let mut function = Function { body, demangled, ..function(header, text, &shapes) };
        if let Some(declared) = declared_parameters.get(function.name.as_str()) {
            debug_names::apply(&mut function, declared);
        }
        function
    };
    let threads = threads::for_functions(threads, headers.len());
    let functions = threads::map(threads, headers.into_iter().zip(bodies), || (), describe);
    Unit { functions, diagnostics, ..Unit::new(resolver.types) }
}

/// One type with no names in it, as an option gives it.
pub(crate) fn read_type(text: &str, types: &mut Types) -> Option<Ty> {
    let borrowed = std::mem::replace(types, Types::new(types.layout));
    let mut resolver = Resolver::new(text, borrowed, FxHashMap::default());
    let mut cursor = Cursor::new(text, 0..text.len());
    let ty = resolver.read(&mut cursor);
    *types = resolver.types;
    if cursor.at_end() { ty.ok() } else { None }
}

fn function(header: Header<'_>, text: &str, shapes: &Shapes) -> Function {
    let mut params = Vec::with_capacity(header.parameters.len());
    for (index, parameter) in header.parameters.iter().enumerate() {
        let name = parameter.name.map_or_else(|| index.to_string(), |name| name.name().into_owned());
        let shape = match parameter.ty {
            Some(ty) => shapes.get(ty),
            None => Shape::unknown(excerpt(&text[parameter.type_span.range()])),
        };
        params.push(Value::new(name, parameter.span, shape));
    }
    let signature = header.signature;
    let kind = if signature.is_kernel { Kind::Kernel } else { Kind::Device };
    Function {
        result: signature
            .result
            .as_ref()
            .map(|result| Value::new("result", result.span, shapes.get(result.ty))),

        ..Function::new(
            signature.symbol.clone(),
            kind,
            signature.span,
            params,
            Backing::Ir(Box::new(signature)),
        )
    }
}
