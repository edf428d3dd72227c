//! A function's parameter declarations and accesses as PTX.

use std::fmt::{self, Display};

use super::{Detail, Entry, Sheet, entries, repeat_line, symbol, variadic_lines};
use crate::abi::plan::{Access, Declaration, Op, Slot, Why};
use crate::base::folded::Folded;
use crate::model::ir::Types;
use crate::report::Lowered;

pub(crate) const COMMENT: &str = "//";

pub(crate) fn callee(sheet: &mut Sheet, lowered: &Lowered, detail: Detail) {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let linkage = if signature.is_local { "" } else { ".visible " };
    let head = format_args!("{linkage}{}", if signature.is_kernel { ".entry" } else { ".func" });
    if let Some(slot) = &lowering.result {
        let returned = declaration(slot, "func_retval0");
        sheet.line(head, format_args!("(.param {returned}) {name}("), "").about(slot, 0, slot.size);
    } else {
        sheet.line(head, format_args!("{name}("), "");
    }
    let mut body = Body::new();
    for (index, slot) in lowering.slots.iter().enumerate() {
        let param = [&*name, "_param_", itoa::Buffer::new().format(index)].concat();
        declare(sheet, slot, &param, if index + 1 < lowering.slots.len() { "," } else { "" });
        body.accesses(slot, &slot.callee, &param, detail);
    }
    lowering.result.iter().for_each(|slot| body.accesses(slot, &slot.callee, "func_retval0", detail));
    sheet.plain(format_args!(")"));
    body.close(sheet);
}

/// A function that calls it. Kernels have no call site.
pub(crate) fn caller(sheet: &mut Sheet, lowered: &Lowered, types: &Types, detail: Detail) {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let mut body = Body::new();
    variadic_lines(&mut body.sheet, lowering, types);
    body.sheet.instruction("", format_args!("{{"));
    let names: Vec<_> = (0..lowering.slots.len())
        .map(|index| ["param", itoa::Buffer::new().format(index)].concat())
        .collect();
    for (slot, name) in lowering.slots.iter().zip(&names) {
        declare(&mut body.sheet, slot, name, ";");
        body.accesses(slot, &slot.caller, name, detail);
    }
    lowering.result.iter().for_each(|slot| declare(&mut body.sheet, slot, "retval0", ";"));
    let returned = if lowering.result.is_some() { "(retval0), " } else { "" };
    body.sheet.instruction("call.uni", format_args!("{returned}{name}, ({});", names.join(", ")));
    lowering.result.iter().for_each(|slot| body.accesses(slot, &slot.caller, "retval0", detail));
    body.sheet.instruction("", format_args!("}}"));
    sheet.line(format_args!(".visible .func"), format_args!("{name}_caller()"), "");
    body.close(sheet);
}

fn declare(sheet: &mut Sheet, slot: &Slot, name: &str, end: &str) {
    sheet.instruction(".param", format_args!("{}{end}", declaration(slot, name))).about(slot, 0, slot.size);
}

fn declaration(slot: &Slot, name: &str) -> impl Display {
    fmt::from_fn(move |out| match slot.declaration {
        Declaration::Scalar { class, bits } => write!(out, ".{class}{bits} {name}"),
        Declaration::Pointer { bits, space, align } => {
            let space = match space {
                1 => " .global",
                3 => " .shared",
                4 => " .const",
                5 => " .local",
                _ => "",
            };
            write!(out, ".u{bits} .ptr{space} .align {} {name}", align.bytes())
        }
        _ => write!(out, ".align {} .b8 {name}[{}]", slot.align.bytes(), slot.size),
    })
}

const REGISTER_FILES: [(&str, u32); 3] = [("%rs", 16), ("%r", 32), ("%rd", 64)];

/// It is written apart, because the registers that it uses are declared before it.
struct Body {
    sheet: Sheet,
    used: [u64; 3],
}

impl Body {
    fn new() -> Self {
        Self { sheet: Sheet::new(COMMENT), used: [0; 3] }
    }

    fn accesses(&mut self, slot: &Slot, accesses: &Folded<Access>, name: &str, detail: Detail) {
        entries(accesses, detail, &mut |entry| match entry {
            Entry::Repeat(bytes) => repeat_line(&mut self.sheet, slot, bytes),
            Entry::Item(access) => self.access(slot, access, name),
        });
    }

    fn access(&mut self, slot: &Slot, access: &Access, name: &str) {
        let Op::Ptx { is_store, lanes, bits, .. } = access.op else { return };
        let file = REGISTER_FILES.iter().position(|file| file.1 >= bits).unwrap_or(2);
        let (prefix, first) = (REGISTER_FILES[file].0, self.used[file] + 1);
        self.used[file] += u64::from(lanes);
        self.used[2] = self.used[2].max((access.why == Why::CopyLoop).into());
        let registers = |text: &mut String| {
            for lane in 0..u64::from(lanes) {
                *text += if lane > 0 {
                    ", "
                } else if lanes > 1 {
                    "{"
                } else {
                    ""
                };
                *text += prefix;
                *text += itoa::Buffer::new().format(first + lane);
            }
            text.extend((lanes > 1).then_some('}'));
        };
        let address = |text: &mut String| match access.offset {
            _ if access.why == Why::CopyLoop => *text += "[%rd0]",
            0 => text.extend(["[", name, "]"]),
            offset => text.extend(["[", name, "+", itoa::Buffer::new().format(offset), "]"]),
        };
        let operands = |text: &mut String| {
            let [target, source]: [&dyn Fn(&mut String); 2] =
                if is_store { [&address, &registers] } else { [&registers, &address] };
            target(text);
            *text += ", ";
            source(text);
            text.push(';');
        };
        let opcode = |text: &mut String| {
            text.push('\t');
            access.op.write(text);
        };
        let line = self.sheet.compose(opcode, Some(operands), "");
        line.about(slot, access.offset, access.size).why = Some((access.why, access.offset));
    }

    fn close(self, sheet: &mut Sheet) {
        sheet.plain(format_args!("{{"));
        for ((name, bits), used) in REGISTER_FILES.iter().zip(self.used).filter(|(_, used)| *used > 0) {
            sheet.instruction(".reg", format_args!(".b{bits} {name}<{}>;", used + 1));
        }
        sheet.append(self.sheet);
        sheet.instruction("ret;", format_args!(""));
        sheet.plain(format_args!("}}"));
    }
}
