//! A function's parameter declarations and accesses as PTX.

use super::{Detail, Entry, Line, Subject, entries, repeat_line, symbol};
use crate::folded::Folded;
use crate::ir::Types;
use crate::plan::{Access, Declaration, Op, Slot, Why};
use crate::report::Lowered;

pub(crate) fn callee(lowered: &Lowered, detail: Detail) -> Vec<Line> {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let param_name = |index| format!("{name}_param_{index}");
    let linkage = if signature.is_local { "" } else { ".visible " };
    let head = format!("{linkage}{}", if signature.is_kernel { ".entry" } else { ".func" });
    let result = lowering.result.as_ref();
    let returned =
        result.map(|slot| format!("(.param {}) ", declaration(slot, "func_retval0"))).unwrap_or_default();
    let subject = result.and_then(|slot| Subject::of(slot, 0, slot.size));
    let mut lines = vec![Line { head, ..Line::plain(format!("{returned}{name}(")) }.about(subject)];
    for (index, slot) in lowering.slots.iter().enumerate() {
        let comma = if index + 1 < lowering.slots.len() { "," } else { "" };
        lines.push(declare(slot, &param_name(index), comma));
    }
    let mut body = Body::default();
    for (index, slot) in lowering.slots.iter().enumerate() {
        body.accesses(slot, &slot.callee, &param_name(index), detail);
    }
    result.into_iter().for_each(|slot| body.accesses(slot, &slot.callee, "func_retval0", detail));
    lines.push(Line::plain(")"));
    body.close(lines)
}

/// A function that calls it. Kernels have no call site.
pub(crate) fn caller(lowered: &Lowered, types: &Types, detail: Detail) -> Vec<Line> {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let mut body = Body::default();
    for (offset, ty) in &lowering.variadic {
        body.lines.push(Line::comment(format!(
            "the buffer of extra arguments holds {} at {offset}",
            types.spell(*ty, false)
        )));
    }
    body.lines.push(Line::instruction("", "{"));
    let names: Vec<_> = (0..lowering.slots.len()).map(|index| format!("param{index}")).collect();
    for (slot, name) in lowering.slots.iter().zip(&names) {
        body.lines.push(declare(slot, name, ";"));
        body.accesses(slot, &slot.caller, name, detail);
    }
    body.lines.extend(lowering.result.iter().map(|slot| declare(slot, "retval0", ";")));
    let returned = if lowering.result.is_some() { "(retval0), " } else { "" };
    body.lines.push(Line::instruction("call.uni", format!("{returned}{name}, ({});", names.join(", "))));
    lowering.result.iter().for_each(|slot| body.accesses(slot, &slot.caller, "retval0", detail));
    body.lines.push(Line::instruction("", "}"));
    body.close(vec![Line { head: ".visible .func".to_owned(), ..Line::plain(format!("{name}_caller()")) }])
}

fn declare(slot: &Slot, name: &str, end: &str) -> Line {
    Line::instruction(".param", declaration(slot, name) + end).about(Subject::of(slot, 0, slot.size))
}

fn declaration(slot: &Slot, name: &str) -> String {
    match slot.declaration {
        Declaration::Scalar { class, bits } => format!(".{class}{bits} {name}"),
        Declaration::Pointer { bits, space, align } => {
            let space = [(1, " .global"), (3, " .shared"), (4, " .const"), (5, " .local")]
                .iter()
                .find(|own| own.0 == space);
            format!(".u{bits} .ptr{} .align {} {name}", space.map_or("", |own| own.1), align.bytes())
        }
        _ => format!(".align {} .b8 {name}[{}]", slot.align.bytes(), slot.size),
    }
}

const REGISTER_FILES: [(&str, u32); 3] = [("%rs", 16), ("%r", 32), ("%rd", 64)];

#[derive(Default)]
struct Body {
    lines: Vec<Line>,
    used: [u64; 3],
}

impl Body {
    fn accesses(&mut self, slot: &Slot, accesses: &Folded<Access>, name: &str, detail: Detail) {
        for entry in entries(accesses, detail) {
            let line = match entry {
                Entry::Repeat(bytes) => repeat_line(slot, bytes),
                Entry::Item(access) => {
                    self.access(&access, name).about(Subject::of(slot, access.offset, access.size))
                }
            };
            self.lines.push(line);
        }
    }

    fn access(&mut self, access: &Access, name: &str) -> Line {
        let Op::Ptx { is_store, lanes, bits, .. } = access.op else { return Line::default() };
        let file = REGISTER_FILES.iter().position(|file| file.1 >= bits).unwrap_or(2);
        let mut register = |_| {
            self.used[file] += 1;
            format!("{}{}", REGISTER_FILES[file].0, self.used[file])
        };
        let registers = match lanes {
            1 => register(0),
            _ => format!("{{{}}}", (0..lanes).map(register).collect::<Vec<_>>().join(", ")),
        };
        let address = match access.offset {
            _ if access.why == Why::CopyLoop => "[%rd0]".to_owned(),
            0 => format!("[{name}]"),
            offset => format!("[{name}+{offset}]"),
        };
        self.used[2] = self.used[2].max((access.why == Why::CopyLoop).into());
        let operands =
            if is_store { format!("{address}, {registers};") } else { format!("{registers}, {address};") };
        Line { why: Some((access.why, access.offset)), ..Line::instruction(access.op.mnemonic(), operands) }
    }

    fn close(self, mut lines: Vec<Line>) -> Vec<Line> {
        lines.push(Line::plain("{"));
        for ((name, bits), used) in REGISTER_FILES.iter().zip(self.used).filter(|(_, used)| *used > 0) {
            lines.push(Line::instruction(".reg", format!(".b{bits} {name}<{}>;", used + 1)));
        }
        lines.extend(self.lines);
        lines.extend([Line::instruction("ret;", ""), Line::plain("}")]);
        lines
    }
}
