//! The reads in PTX bodies.
//!
//! `ld.param` names a parameter, or a register that holds its address. Addresses are followed through the few
//! instructions that copy and offset them, and escape through any other.

mod text;

use rustc_hash::FxHashMap;

use super::{BlindSpot, CompiledFunction, Listing, integer, operands};
use crate::model::body::{Address, Base, Body, FrameStore, FrameUse, FrameUseKind, Precision, Read};
use crate::model::definitions::{Addresses, Definitions};
use crate::read::compiled::{self, Compiled};
use text::{Instruction, PlainText, words};

/// How compilers name the one array that is a function's local memory.
const DEPOT: &str = "__local_depot";
const GENERATED_NAME: &str = "_param_";

pub(super) fn identifies_form(line: &str) -> bool {
    [".version ", ".entry ", ".visible .", ".func ", ".weak .", "ld.param."]
        .iter()
        .any(|start| line.starts_with(start))
}

pub(super) fn read(original: &str) -> Listing {
    let text = PlainText::of(original).0;
    let mut declared = compiled::ptx::parse(&text);
    let mut functions = Vec::new();
    let mut starts: Vec<usize> = declared
        .images
        .iter()
        .flat_map(|image| &image.routines)
        .map(|header| header.span.start as usize)
        .collect();
    starts.push(text.len());
    let mut ends = starts.into_iter().skip(1);
    for image in &mut declared.images {
        for header in &mut image.routines {
            header.symbol = original[header.span.range()].to_owned();
            let header_end = header.arguments.last().map_or(header.span, |argument| argument.span).end;
            let until_next = &text[..ends.next().unwrap_or(text.len())];
            let Some(body) = text::body(until_next, header_end as usize) else { continue };
            if body.is_closed && body.instructions.is_empty() {
                continue;
            }
            let names = header.arguments.iter().map(|argument| declared_name(&text[argument.span.range()]));
            functions.push(CompiledFunction {
                symbol: header.symbol.clone(),
                position: header.span.start as usize,
                end: body.instructions.last().map_or(header_end as usize, |last| last.position),
                gpu: image.gpu.clone(),
                is_device: header.is_device,
                body: trace(&body.instructions, names.zip(0..).collect()),
                blind_spot: (!body.is_closed).then_some(BlindSpot::Excerpt),
                ..CompiledFunction::default()
            });
        }
    }
    if functions.is_empty() && declared.diagnostics.is_empty() {
        return Listing { functions: excerpt(&text).into_iter().collect(), declared: Compiled::default() };
    }
    Listing { functions, declared }
}

/// The name in `.param .align 8 .b8 name[16]`.
fn declared_name(declaration: &str) -> &str {
    words(declaration.split('[').next().unwrap_or_default()).last().unwrap_or_default()
}

/// Instructions without a header. A compiler's name for a parameter, `step_param_2`, tells its function and position.
fn excerpt(text: &str) -> Option<CompiledFunction> {
    let (symbol, _) = words(text).find_map(|word| word.rsplit_once(GENERATED_NAME))?;
    let position_of =
        |word: &str| word.strip_prefix(symbol)?.strip_prefix(GENERATED_NAME)?.parse::<u16>().ok();
    let params = words(text).filter_map(|word| Some((word, position_of(word)?.into()))).collect();
    let instructions = text::instructions(text, 0).instructions;
    Some(CompiledFunction {
        symbol: symbol.to_owned(),
        position: instructions.first()?.position,
        end: instructions.last()?.position,
        body: trace(&instructions, params),
        blind_spot: Some(BlindSpot::Excerpt),
        ..CompiledFunction::default()
    })
}

fn trace<'a>(instructions: &[Instruction<'a>], params: FxHashMap<&'a str, usize>) -> Body {
    let mut roots: Vec<(&str, Address)> =
        params.iter().map(|(&name, &index)| (name, Address::start_of(Base::Param(index)))).collect();
    let mut definitions = Definitions::new();
    for instruction in instructions {
        let depots = words(instruction.operands).filter(|word| word.starts_with(DEPOT));
        roots.extend(depots.map(|depot| (depot, Address::start_of(Base::Frame))));
        define(instruction, &mut definitions);
    }
    let mut tracer =
        Tracer { addresses: definitions.solve(roots), loaded: FxHashMap::default(), body: Body::default() };
    for instruction in instructions {
        tracer.visit(instruction);
    }
    tracer.body
}

/// Whether all that it does with an address is to compute another, or to compare it.
fn is_followed(instruction: &Instruction<'_>) -> bool {
    let is_arithmetic = matches!(
        instruction.name(),
        "mov" | "cvta" | "cvt" | "add" | "sub" | "selp" | "or" | "and" | "mad" | "setp" | "isspacep"
    );
    is_arithmetic && !instruction.operands.contains('{')
}

fn define<'a>(instruction: &Instruction<'a>, definitions: &mut Definitions<&'a str>) {
    let mut list = operands(instruction.operands);
    let Some(result) = list.next().filter(|first| !first.starts_with('[')) else { return };
    if !is_followed(instruction) {
        for value in words(result) {
            definitions.add_exact(value, None, 0);
        }
        return;
    }
    let sources: Vec<&str> = list.collect();
    match (instruction.name(), &sources[..]) {
        ("setp" | "isspacep", _) => {}
        ("mov" | "cvta" | "cvt", [source]) if let Some((name, added)) = name_and_offset(source) => {
            definitions.add_exact(result, Some(name), added);
        }
        ("add", [source, constant] | [constant, source])
            if let Some(added) = integer(constant)
                && let Some((name, offset)) = name_and_offset(source) =>
        {
            definitions.add_exact(result, Some(name), offset.wrapping_add(added));
        }
        ("sub", [source, constant])
            if let Some(taken) = integer(constant)
                && let Some((name, offset)) = name_and_offset(source) =>
        {
            definitions.add_exact(result, Some(name), offset.wrapping_sub(taken));
        }
        ("selp", [first, second, _]) => {
            definitions.add_exact(result, Some(first), 0);
            definitions.add_exact(result, Some(second), 0);
        }
        _ => {
            for source in sources.into_iter().flat_map(words) {
                definitions.add_indexed(result, source, 0);
            }
        }
    }
}

/// The parts of `[%rd4+-20]`, or of `name+8`. None for any other expression, such as `[name+4*3]`.
fn name_and_offset(operand: &str) -> Option<(&str, i64)> {
    let inner = operand.trim_start_matches('[').split(']').next().unwrap_or_default().trim();
    let offset = inner.trim_start_matches(|next| text::is_in_word(next) || next == '.');
    let name = &inner[..inner.len() - offset.len()];
    Some((name, if offset.is_empty() { 0 } else { integer(&offset.replace([' ', '\t'], ""))? }))
}

struct Tracer<'a> {
    addresses: Addresses<&'a str>,
    /// Where the value in a register was loaded from, if that was a known place in a parameter.
    loaded: FxHashMap<&'a str, Address>,
    body: Body,
}

impl<'a> Tracer<'a> {
    fn visit(&mut self, instruction: &Instruction<'a>) {
        if is_followed(instruction) {
            return;
        }
        let list: Vec<&str> = operands(instruction.operands).collect();
        match (instruction.name(), &list[..], instruction.bytes()) {
            ("ld" | "ldu", [result, place, ..], Some(size)) => self.load(instruction, result, place, size),
            ("st", [place, value, ..], Some(size)) => {
                self.store(instruction, place, value, size);
                self.escape(instruction, value);
            }
            _ => self.escape(instruction, instruction.operands),
        }
    }

    fn addresses_in(&self, place: &str) -> Vec<Address> {
        let addresses = |name| self.addresses.get(name).into_iter().flatten();
        match name_and_offset(place) {
            Some((name, offset)) => addresses(name).map(|address| address.plus(offset)).collect(),
            None => {
                words(place).flat_map(addresses).map(|address| address.at_best(Precision::Indexed)).collect()
            }
        }
    }

    fn load(&mut self, instruction: &Instruction<'a>, result: &'a str, place: &str, size: u64) {
        for address in self.addresses_in(place) {
            if address.base == Base::Frame {
                self.use_frame(instruction, address, FrameUseKind::IndexedRead);
                continue;
            }
            let registers: Vec<&str> = words(result).collect();
            if address.precision == Precision::Exact {
                for (register, lane) in registers.iter().zip(0..) {
                    self.loaded.insert(register, address.plus(lane * (size / registers.len() as u64) as i64));
                }
            }
            let registers = registers.into_iter().map(str::to_owned).collect();
            self.body.reads.push(Read { registers, ..Read::new(instruction.position, address, Some(size)) });
        }
    }

    fn store(&mut self, instruction: &Instruction<'a>, place: &str, value: &str, size: u64) {
        let Some(address) = self.addresses_in(place).into_iter().find(|address| address.base == Base::Frame)
        else {
            return;
        };
        self.use_frame(instruction, address, FrameUseKind::IndexedWrite);
        if address.precision != Precision::Exact {
            return;
        }
        let lane_size = size / words(value).count().max(1) as u64;
        for (register, lane) in words(value).zip(0..) {
            if let Some(&source) = self.loaded.get(register) {
                let frame_offset = address.plus(lane * lane_size as i64).offset;
                let position = instruction.position;
                self.body.frame_stores.push(FrameStore { position, source, size: lane_size, frame_offset });
            }
        }
    }

    fn use_frame(&mut self, instruction: &Instruction<'_>, address: Address, kind: FrameUseKind) {
        if kind == FrameUseKind::Escape || address.precision == Precision::Indexed {
            let position = instruction.position;
            self.body.frame_uses.push(FrameUse { position, kind, frame_offset: Some(address.offset) });
        }
    }

    fn escape(&mut self, instruction: &Instruction<'_>, text: &str) {
        for word in words(text) {
            for address in self.addresses_in(word) {
                if address.base == Base::Frame {
                    self.use_frame(instruction, address, FrameUseKind::Escape);
                } else {
                    self.body.reads.push(Read::new(instruction.position, address, None));
                }
            }
        }
    }
}
