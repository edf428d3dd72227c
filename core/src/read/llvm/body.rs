//! What a body reads of its parameters.
//!
//! Only the lines that mention a parameter, or an address that comes from one, are parsed. A parameter in memory
//! is followed through `getelementptr`, casts, `phi` and `select`, and into the functions that the module defines.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::header::Header;
use super::lexer::{Cursor, Token, TokenKind};
use super::steps::{self, Action, Step};
use super::types::Resolver;
use super::uses::{is_debug_operand, mentions};
use crate::base::{limits, threads};
use crate::model::body::{Address, Base, Body, FrameStore, FrameUse, FrameUseKind, Precision, Read};
use crate::model::definitions::Definitions;
use crate::model::ir::Types;

const SEGMENT_POINTER: &str = "@llvm.amdgcn.kernarg.segment.ptr(";
const HIDDEN_POINTER: &str = "@llvm.amdgcn.implicitarg.ptr(";
/// These say something about an address, and read nothing through it.
const MARKERS: [&str; 4] = ["@llvm.lifetime.", "@llvm.invariant.", "@llvm.dbg.", "@llvm.is.constant."];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Enough to tell which bytes of the parameters are read.
    Bytes,
    /// Also every use of a scalar, the hidden arguments, and copies to local memory.
    Accesses,
}

/// So many functions are read with one memory of their helpers, and a module is cut into no more runs than these.
const SHORTEST_RUN: usize = 512;
const RUNS: usize = 16;

/// Each function's body, in order. What a helper in a cycle reads turns on where the cycle was entered, so the runs
/// that are read apart are the same for any number of threads.
pub(super) fn read_all<'a>(
    resolver: &Resolver<'a>,
    headers: &[Header<'a>],
    detail: Detail,
    threads: usize,
) -> Vec<Option<Body>> {
    if headers.iter().all(|header| header.body.is_none()) {
        return headers.iter().map(|_| None).collect();
    }
    let by_symbol: FxHashMap<&str, usize> =
        headers.iter().enumerate().map(|(index, header)| (header.signature.symbol.as_str(), index)).collect();
    let read_run = |(): &mut (), run: &[Header<'a>]| {
        let mut reader = BodyReader {
            header_types: &resolver.types,
            resolver: resolver.apart(),
            headers,
            by_symbol: &by_symbol,
            summaries: FxHashMap::default(),
            depth: 0,
        };
        run.iter().map(|header| reader.read(header, detail)).collect::<Vec<_>>()
    };
    let runs = headers.chunks(headers.len().div_ceil(RUNS).max(SHORTEST_RUN));
    threads::map(threads, runs, || (), read_run).into_iter().flatten().collect()
}

struct BodyReader<'r, 'a> {
    header_types: &'r Types,
    /// For the types that bodies name.
    resolver: Resolver<'a>,
    headers: &'r [Header<'a>],
    by_symbol: &'r FxHashMap<&'r str, usize>,
    /// By function and parameter, what a helper reads through a pointer. None while that is being found out.
    summaries: FxHashMap<(usize, usize), Option<Rc<[Read]>>>,
    depth: usize,
}

impl<'a> BodyReader<'_, 'a> {
    /// None for a declaration, and for a body that does nothing but return, which only stands in for one.
    fn read(&mut self, header: &Header<'a>, detail: Detail) -> Option<Body> {
        let text = self.resolver.text;
        let range = header
            .body
            .clone()
            .filter(|range| detail == Detail::Accesses || !is_empty(text, range.clone()))?;
        let mut roots = Vec::new();
        let mut values = FxHashMap::default();
        for (index, (name, parameter)) in header.local_names().into_iter().zip(&header.parameters).enumerate()
        {
            let types = self.header_types;
            let is_in_memory =
                header.signature.params.get(index).is_some_and(|param| param.in_memory().is_some());
            if is_in_memory || parameter.ty.is_some_and(|ty| types.is_aggregate(ty)) {
                roots.push((name, Address::start_of(Base::Param(index))));
            } else {
                values.insert(name, (index, parameter.ty.map(|ty| types.store_size(ty))));
            }
        }
        let mut add_roots = |marker: &str, address: &dyn Fn(i64) -> Address| {
            roots.extend(
                defined_by(text, range.clone(), marker).zip(0..).map(|(name, count)| (name, address(count))),
            );
        };
        add_roots(SEGMENT_POINTER, &|_| Address::start_of(Base::Block));
        if detail == Detail::Accesses {
            add_roots(HIDDEN_POINTER, &|_| Address::start_of(Base::Hidden));
            // Each `alloca` gets a stretch of the frame to itself.
            add_roots("= alloca ", &|count| Address::start_of(Base::Frame).plus(count << 32));
        }

        let mut body = self.trace(range.clone(), roots);
        for mention in mentions(text, range, b'%') {
            if values.is_empty() {
                break;
            }
            if let Some(&(index, size)) = values.get(&mention.name)
                && !is_debug_operand(&text[..mention.end])
            {
                body.reads.push(Read::new(mention.end - 1, Address::start_of(Base::Param(index)), size));
                if detail == Detail::Bytes {
                    values.remove(&mention.name);
                }
            }
        }
        Some(body)
    }

    fn trace(&mut self, range: Range<usize>, roots: Vec<(Cow<'a, str>, Address)>) -> Body {
        if roots.is_empty() {
            return Body::default();
        }
        let mut numbers: FxHashMap<Cow<'a, str>, usize> = FxHashMap::default();
        for (name, _) in &roots {
            let next = numbers.len();
            numbers.entry(name.clone()).or_insert(next);
        }
        let Some(steps) = self.steps_from(range.clone(), &mut numbers) else {
            let escapes = roots.iter().filter(|(_, address)| address.base != Base::Frame);
            let reads = escapes.map(|(_, address)| Read::new(range.start, *address, None)).collect();
            return Body { reads, ..Body::default() };
        };
        let number = |token: &Token<'a>| {
            if token.kind == TokenKind::Local { numbers.get(&token.name()).copied() } else { None }
        };
        let mut definitions = Definitions::new();
        for step in &steps {
            let Action::Derive { result, sources, offset } = &step.action else { continue };
            let Some(result) = number(result) else { continue };
            for source in sources {
                match number(source) {
                    Some(source) if offset.has_index => {
                        definitions.add_indexed(result, source, offset.constant)
                    }
                    source => definitions.add_exact(result, source, offset.constant),
                }
            }
        }
        let addresses = definitions.solve(roots.iter().map(|(name, address)| (numbers[name], *address)));
        let held = |token: &Token<'a>| {
            number(token).and_then(|number| addresses.get(&number)).cloned().unwrap_or_default()
        };

        let mut body = Body::default();
        for step in &steps {
            self.add_step(step, &held, &mut body);
        }
        body
    }

    /// The lines that mention one of the names, to which it adds those that are derived from them. A `phi` can use
    /// a name before it is defined, so it goes over the text until no name is new. None if that takes too long.
    fn steps_from(
        &mut self,
        range: Range<usize>,
        numbers: &mut FxHashMap<Cow<'a, str>, usize>,
    ) -> Option<Vec<Step<'a>>> {
        let text = self.resolver.text;
        // By where their lines end.
        let mut steps: BTreeMap<usize, Step<'a>> = BTreeMap::new();
        for _ in 0..limits::IR_BODY_PASSES {
            let known = numbers.len();
            let mut line = range.start..range.start;
            for mention in mentions(text, range.clone(), b'%') {
                if mention.end <= line.end
                    || !numbers.contains_key(&mention.name)
                    || is_debug_operand(&text[..mention.end])
                {
                    continue;
                }
                line = line_around(text, mention.end - 1, &range);
                let step =
                    steps.entry(line.end).or_insert_with(|| steps::parse(&mut self.resolver, line.clone()));
                if let Action::Derive { result, .. } = &step.action {
                    let next = numbers.len();
                    numbers.entry(result.name()).or_insert(next);
                }
            }
            if numbers.len() == known {
                return Some(steps.into_values().collect());
            }
        }
        None
    }

    fn add_step(&mut self, step: &Step<'a>, held: &dyn Fn(&Token<'a>) -> Vec<Address>, body: &mut Body) {
        let position = step.position;
        match &step.action {
            Action::Derive { .. } | Action::None => {}
            Action::Load { address, size } => {
                held(address)
                    .into_iter()
                    .for_each(|address| add_read(body, Read::new(position, address, Some(*size))));
            }
            Action::Extract { aggregate, offset, size } => {
                for address in held(aggregate) {
                    add_read(body, Read::new(position, address.plus(*offset), Some(*size)));
                }
            }
            Action::Store { address } => {
                for address in
                    held(address).into_iter().filter(|address| address.precision == Precision::Indexed)
                {
                    let frame_offset = (address.base == Base::Frame).then_some(address.offset);
                    body.frame_uses.push(FrameUse {
                        position,
                        kind: FrameUseKind::IndexedWrite,
                        frame_offset,
                    });
                }
            }
            Action::Call { callee, arguments } => self.add_call(position, callee, arguments, held, body),
        }
        for address in step.others.iter().flat_map(held) {
            add_read(body, Read::new(position, address, None));
        }
    }

    fn add_call(
        &mut self,
        position: usize,
        callee: &Token<'a>,
        arguments: &[Token<'a>],
        held: &dyn Fn(&Token<'a>) -> Vec<Address>,
        body: &mut Body,
    ) {
        if MARKERS.iter().any(|marker| callee.text.starts_with(marker)) {
            return;
        }
        let is_copy = callee.text.starts_with("@llvm.memcpy.") || callee.text.starts_with("@llvm.memmove.");
        if let ([destination, source, length, ..], true) = (arguments, is_copy) {
            let size = length.text.parse().ok();
            for source in held(source) {
                add_read(body, Read::new(position, source, size));
                let frame = held(destination).into_iter().find(|address| address.base == Base::Frame);
                if let (Some(frame), Some(size), Precision::Exact) = (frame, size, source.precision) {
                    body.frame_stores.push(FrameStore { position, source, size, frame_offset: frame.offset });
                }
            }
            return;
        }
        for (index, argument) in arguments.iter().enumerate() {
            for address in held(argument) {
                let summary = if address.base == Base::Frame { None } else { self.summary(callee, index) };
                let Some(summary) = summary else {
                    add_read(body, Read::new(position, address, None));
                    continue;
                };
                for read in summary.iter() {
                    let address = address.plus(read.address.offset).at_best(read.address.precision);
                    add_read(body, Read::new(position, address, read.size));
                }
            }
        }
    }

    /// What a function of the module reads through one of its parameters. None where that is not known.
    fn summary(&mut self, callee: &Token<'a>, index: usize) -> Option<Rc<[Read]>> {
        let function = *self.by_symbol.get(&*callee.name())?;
        if let Some(known) = self.summaries.get(&(function, index)) {
            return known.clone();
        }
        let header = &self.headers[function];
        let range = header.body.clone().filter(|range| !is_empty(self.resolver.text, range.clone()))?;
        // A call copies the whole of a `byval`, whatever the callee then reads.
        if self.depth >= limits::HELPER_DEPTH || header.signature.params.get(index)?.in_memory().is_some() {
            return None;
        }
        self.summaries.insert((function, index), None);
        self.depth += 1;
        let root = (header.local_names().swap_remove(index), Address::start_of(Base::Param(index)));
        let mut reads = self.trace(range, vec![root]).reads;
        self.depth -= 1;
        let mut seen = FxHashSet::default();
        reads.retain(|read| seen.insert((read.address.offset, read.address.precision as u8, read.size)));
        let summary = (reads.len() <= limits::FIELDS).then(|| Rc::from(reads));
        self.summaries.insert((function, index), summary.clone());
        summary
    }
}

fn add_read(body: &mut Body, read: Read) {
    let mut use_frame = |kind| {
        body.frame_uses.push(FrameUse {
            position: read.position,
            kind,
            frame_offset: Some(read.address.offset),
        });
    };
    match (read.address.base, read.size) {
        (Base::Frame, None) => use_frame(FrameUseKind::Escape),
        (Base::Frame, _) if read.address.precision == Precision::Indexed => {
            use_frame(FrameUseKind::IndexedRead)
        }
        (Base::Frame, _) => {}
        _ => body.reads.push(read),
    }
}

fn line_around(text: &str, position: usize, body: &Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memchr::memrchr(b'\n', &bytes[body.start..position])
        .map_or(body.start, |found| body.start + found + 1);
    start..memchr::memchr(b'\n', &bytes[position..body.end]).map_or(body.end, |length| position + length)
}

/// The names that are defined by the lines which hold `marker`.
fn defined_by<'a>(text: &'a str, body: Range<usize>, marker: &str) -> impl Iterator<Item = Cow<'a, str>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    for found in memmem::find_iter(text[body.clone()].as_bytes(), marker).map(|found| body.start + found) {
        if lines.last().is_none_or(|last| last.end < found) {
            lines.push(line_around(text, found, &body));
        }
    }
    let firsts = lines.into_iter().map(move |line| Cursor::new(text, line).next);
    firsts.filter(|first| first.kind == TokenKind::Local).map(|first| first.name())
}

/// Whether it is no more than a label and a return of nothing in particular.
fn is_empty(text: &str, body: Range<usize>) -> bool {
    let mut cursor = Cursor::new(text, body);
    let mut after_label = cursor.clone();
    after_label.advance();
    if after_label.eat(":") {
        cursor = after_label;
    }
    if cursor.eat("ret") && !cursor.is("void") {
        _ = super::types::parse(&mut cursor);
        return cursor.next.kind != TokenKind::Local;
    }
    cursor.is("void") || cursor.is("unreachable") || cursor.is("}") || cursor.at_end()
}
