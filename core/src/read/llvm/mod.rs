//! LLVM IR: a bare signature, a few declarations or a whole module.

mod header;
mod lexer;
mod outline;
mod shapes;
mod stores;
mod types;
mod uses;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hints;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::options::{Choice, CodeObject, Os, Pointers};
use crate::base::units::Align;
use crate::model::ir::{Signature, Ty, Type, Types};
use crate::model::shape::Shape;
use crate::model::unit::{Backing, Function, Kind, Unit, Value};
use header::Header;
use lexer::{Cursor, Kind as TokenKind};
use outline::Outline;
pub(crate) use shapes::Shapes;
use types::Resolver;

/// What a module says about its own target.
pub(crate) fn hints(text: &str) -> Hints {
    let quoted = |key: &str| {
        let start =
            memchr::memmem::find_iter(text.as_bytes(), key).find(|&at| !in_comment(text, at))? + key.len();
        let start = start + text[start..].find('"')? + 1;
        Some((text[start..].split(['"', '\n']).next()?, start))
    };
    let mut hints = Hints::default();
    let (triple, at) = quoted("target triple").unwrap_or_default();
    let layout = quoted("target datalayout").map_or("", |(layout, _)| layout);
    let arch = triple.split('-').next().unwrap_or_default();
    hints.gpu = quoted("\"target-cpu\"=").map(|(cpu, _)| cpu.to_owned());
    hints.default_gpu = match arch {
        "amdgcn" => Some("gfx942"),
        "r600" => Some("cypress"),
        "nvptx" | "nvptx64" => None,
        _ if layout.contains("-A5") || text.contains("amdgpu_kernel") => Some("gfx942"),
        _ => None,
    };
    match arch {
        "amdgcn" if triple.contains("mesa3d") => hints.os = Some(Os::Mesa3d),
        "amdgcn" if !triple.contains("amdhsa") => hints.os = Some(Os::None),
        "nvptx" => hints.pointers = Some(Pointers::Narrow),
        "nvptx64" if layout.contains("-p3:32:32") => hints.pointers = Some(Pointers::Short),
        "" | "amdgcn" | "r600" | "nvptx64" => {}
        _ => {
            let message = format!(
                "`{}` is not a GPU triple; its compiler passes arguments by other rules",
                excerpt(triple)
            );
            hints.warning =
                Some(Diagnostic::warning(Code::ForeignTriple, Span::new(at..at + triple.len()), message));
        }
    }
    let flag = text.split_once("code_object_version\", i32 ");
    hints.code_object = flag.and_then(|(_, value)| CodeObject::named(value.get(..1)?));
    hints
}

fn in_comment(text: &str, at: usize) -> bool {
    text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with(';'))
}

/// `find_out_arguments` is off where no back end would look at them.
pub(crate) fn read(text: &str, types: Types, find_out_arguments: bool) -> Unit {
    let mut outline = Outline::of(text);
    let mut resolver = Resolver::new(text, types, std::mem::take(&mut outline.types));
    let mut diagnostics = Vec::new();
    let mut headers = Vec::new();
    for range in &outline.functions {
        match header::parse(Cursor::new(text, range.clone()), &mut resolver) {
            Ok(header) => {
                headers.extend(header.map(|header| (header.body.map(|start| start..range.end), header)))
            }
            Err(error) => diagnostics.push(*error),
        }
    }
    annotate(&mut resolver, &outline, &mut headers);

    let mut shapes = Shapes::default();
    let mut groups: FxHashMap<&str, Vec<(String, String)>> = FxHashMap::default();
    let mut functions = Vec::with_capacity(headers.len());
    for (body, mut header) in headers {
        for name in header.groups.iter().filter(|name| outline.groups.contains_key(*name)) {
            let group =
                groups.entry(name).or_insert_with(|| attribute_group(text, outline.groups[name].clone()));
            header.signature.attributes.extend(group.iter().cloned());
        }
        let first = diagnostics.len();
        diagnostics.append(&mut header.errors);
        if let Some(body) = body {
            diagnostics.extend(unread_note(text, &header, body.clone()));
            if find_out_arguments && !header.signature.is_kernel {
                mark_out_arguments(&mut resolver, &mut header, &body);
            }
        }
        diagnostics[first..]
            .iter_mut()
            .for_each(|found| found.function = Some(header.signature.symbol.clone()));
        functions.push(function(header, &resolver, &mut shapes));
    }
    Unit { functions, diagnostics, ..Unit::new(resolver.types) }
}

fn attribute_group(text: &str, range: Range<usize>) -> Vec<(String, String)> {
    let (mut cursor, mut kept) = (Cursor::new(text, range), Vec::new());
    while !cursor.at_end() {
        match cursor.next.kind {
            TokenKind::Text => header::string_attribute(&mut cursor, &mut kept),
            _ => _ = cursor.take(),
        }
    }
    kept
}

type Defined<'a> = (Option<Range<usize>>, Header<'a>);

/// Adds what only the rest of the module says: annotations, taken addresses and variadic calls.
fn annotate<'a>(resolver: &mut Resolver<'a>, outline: &Outline<'a>, headers: &mut [Defined<'a>]) {
    let text = resolver.text;
    let is_used_list = |range: &Range<usize>| {
        ["@llvm.used", "@llvm.compiler.used"].iter().any(|name| text[range.clone()].starts_with(name))
    };
    let bodies = headers.iter().filter_map(|(body, _)| body.clone());
    let users: Vec<_> =
        bodies.chain(outline.globals.iter().filter(|range| !is_used_list(range)).cloned()).collect();
    let mut by_name: FxHashMap<Cow<'_, str>, &mut Signature> = FxHashMap::default();
    by_name.extend(
        headers.iter_mut().map(|(_, header)| (header.signature.symbol.clone().into(), &mut header.signature)),
    );

    for range in &outline.metadata {
        if let Some((name, end)) = uses::names(text, range.clone(), b'@').next()
            && let Some(signature) = by_name.get_mut(&name)
        {
            nvvm_annotation(Cursor::new(text, end..range.end), signature);
        }
    }
    if by_name.values().all(|signature| !signature.is_local && signature.variadic.is_none()) {
        return;
    }
    for (name, end) in users.into_iter().flat_map(|range| uses::names(text, range, b'@')) {
        let Some(signature) = by_name.get_mut(&name) else { continue };
        if !text[end..].starts_with('(') {
            signature.address_taken = true;
        } else if let Some(extra) = signature.variadic.as_mut().filter(|extra| extra.is_empty()) {
            extra.extend(
                uses::call_arguments(resolver, end).into_iter().flatten().skip(signature.params.len()),
            );
        }
    }
}

/// Reads the `, !"key", i32 value` pairs that follow a function in a node of `nvvm.annotations`.
fn nvvm_annotation(mut cursor: Cursor<'_>, signature: &mut Signature) {
    while cursor.eat(",") && cursor.eat("!") {
        let key = cursor.take().text;
        cursor.eat(",");
        let value: Option<u32> = cursor.eat("i32").then(|| cursor.number("").ok()).flatten();
        match (key, value) {
            ("\"kernel\"", Some(1)) => signature.is_kernel = true,
            ("\"align\"", Some(packed)) => {
                let param = match packed >> 16 {
                    0 => signature.result.as_mut(),
                    position => signature.params.get_mut(position as usize - 1),
                };
                param
                    .into_iter()
                    .for_each(|param| param.stack_align = Align::new(u64::from(packed & 0xffff)));
            }
            _ => cursor.skip_operand(),
        }
    }
}

/// Each parameter's name in the body. Unnamed ones count up from 0.
fn local_names<'a>(header: &Header<'a>) -> Vec<Cow<'a, str>> {
    let mut next = 0u64;
    let name = |written: &header::Written<'a>| {
        let name = written.name.map_or_else(|| next.to_string().into(), |name| name.name());
        next = name.parse::<u32>().map_or(next, |number| u64::from(number) + 1);
        name
    };
    header.written.iter().map(name).collect()
}

fn unread_note<'a>(text: &'a str, header: &Header<'a>, body: Range<usize>) -> Option<Diagnostic> {
    let names = local_names(header);
    let unread = uses::unread(text, body, names.iter().cloned().collect::<FxHashSet<_>>());
    let dead: Vec<_> = names.iter().zip(&header.written).filter(|(name, _)| unread.contains(*name)).collect();
    let list: Vec<_> = dead.iter().map(|(name, _)| format!("`%{}`", excerpt(name))).collect();
    let note = Diagnostic::note(
        Code::UnusedArgument,
        dead.first()?.1.span,
        format!("the body never reads {}", list.join(", ")),
    );
    Some(note.with_help("the listing loads every argument; mark one as unused to leave it out"))
}

fn mark_out_arguments<'a>(resolver: &mut Resolver<'a>, header: &mut Header<'a>, body: &Range<usize>) {
    const PRIVATE: Type = Type::Pointer(5);
    /// Each candidate costs a pass over the body, and no more than this many fit the return registers.
    const CANDIDATES: usize = 64;
    let names = local_names(header);
    let params = &mut header.signature.params;
    let private =
        (0..params.len()).filter(|&index| resolver.types[params[index].ty] == PRIVATE).take(CANDIDATES);
    let private: Vec<(usize, &str)> = private.map(|index| (index, &*names[index])).collect();
    for &(index, name) in &private {
        params[index].out = Some(stores::classify(resolver, body.clone(), name, &private));
    }
}

/// One type with no names in it, as an option gives it.
pub(crate) fn read_type(text: &str, types: &mut Types) -> Option<Ty> {
    let mut resolver =
        Resolver::new(text, std::mem::replace(types, Types::new(types.layout)), FxHashMap::default());
    let mut cursor = Cursor::new(text, 0..text.len());
    let ty = types::parse(&mut cursor, 0).and_then(|syntax| resolver.resolve(&syntax));
    *types = resolver.types;
    ty.ok().filter(|_| cursor.at_end())
}

fn function(header: Header<'_>, resolver: &Resolver<'_>, shapes: &mut Shapes) -> Function {
    let mut shape = |ty: Ty| shapes.of(&resolver.types, &resolver.field_spans, ty);
    let params = header.written.iter().enumerate().map(|(index, written)| {
        let name = written.name.map_or_else(|| index.to_string(), |name| name.name().into_owned());
        let unknown = || Shape::unknown(excerpt(&resolver.text[written.type_span.range()]));
        Value::new(name, written.span, written.ty.map_or_else(unknown, &mut shape))
    });
    let params = params.collect();
    let signature = header.signature;
    let result = signature.result.as_ref().map(|result| Value::new("result", result.span, shape(result.ty)));
    let kind = if signature.is_kernel { Kind::Kernel } else { Kind::Device };
    let (name, span) = (signature.symbol.clone(), signature.span);
    Function {
        result,
        demangled: super::demangle(&name),
        ..Function::new(name, kind, span, params, Backing::Ir(Box::new(signature)))
    }
}
