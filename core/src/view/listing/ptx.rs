//! A function's parameter declarations and accesses as PTX that ptxas accepts.
//!
//! The registers are made up: each access gets the next free ones of its width.

use std::ops::Range;

use super::{Detail, Entry, Sheet, for_each_entry, repeat_line, symbol, variadic_lines};
use crate::abi::plan::{Access, Op, Slot, Why};
use crate::base::folded::Folded;
use crate::base::text::push_number;
use crate::model::ir::Types;
use crate::report::Lowered;

pub(crate) const COMMENT: &str = "//";

pub(crate) fn callee(sheet: &mut Sheet, lowered: &Lowered, detail: Detail) {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let head = match (signature.is_local, signature.is_kernel) {
        (true, true) => ".entry",
        (true, false) => ".func",
        (false, true) => ".visible .entry",
        (false, false) => ".visible .func",
    };
    if let Some(result) = &lowering.result {
        let declaration = result.ptx_declaration("func_retval0");
        sheet.directive(head, format_args!("(.param {declaration}) {name}(")).about_whole(result);
    } else {
        sheet.directive(head, format_args!("{name}("));
    }
    let mut params = NumberedNames::new(&name, "_param_");
    for (index, slot) in lowering.slots.iter().enumerate() {
        declare(sheet, slot, params.get(index), if index + 1 < lowering.slots.len() { "," } else { "" });
    }
    sheet.fixed(")");
    let all_slots = lowering.slots.iter().chain(&lowering.result);
    let mut body = Body::open(sheet, detail, &mut all_slots.map(|slot| &slot.callee));
    for (index, slot) in lowering.slots.iter().enumerate() {
        body.accesses(slot, &slot.callee, params.get(index));
    }
    if let Some(result) = &lowering.result {
        body.accesses(result, &result.callee, "func_retval0");
    }
    body.close();
}

/// A function that calls it. Kernels have no call site.
pub(crate) fn caller(sheet: &mut Sheet, lowered: &Lowered, types: &Types, detail: Detail) {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    sheet.directive(".visible .func", format_args!("{name}_caller()"));
    let all_slots = lowering.slots.iter().chain(&lowering.result);
    let mut body = Body::open(sheet, detail, &mut all_slots.map(|slot| &slot.caller));
    variadic_lines(body.sheet, lowering, types);
    body.sheet.instruction("", format_args!("{{"));
    let mut params = NumberedNames::new("", "param");
    let mut arguments = String::with_capacity(8 * lowering.slots.len());
    for (index, slot) in lowering.slots.iter().enumerate() {
        let param = params.get(index);
        declare(body.sheet, slot, param, ";");
        body.accesses(slot, &slot.caller, param);
        if index > 0 {
            arguments.push_str(", ");
        }
        arguments.push_str(param);
    }
    if let Some(result) = &lowering.result {
        declare(body.sheet, result, "retval0", ";");
        body.sheet.instruction("call.uni", format_args!("(retval0), {name}, ({arguments});"));
        body.accesses(result, &result.caller, "retval0");
    } else {
        body.sheet.instruction("call.uni", format_args!("{name}, ({arguments});"));
    }
    body.sheet.instruction("", format_args!("}}"));
    body.close();
}

fn declare(sheet: &mut Sheet, slot: &Slot, name: &str, separator: &str) {
    let line = sheet.instruction_with(".param", |text| {
        slot.write_ptx_declaration(name, text);
        text.push_str(separator);
    });
    line.about_whole(slot);
}

/// `step_param_0`, `step_param_1` and so on, one at a time.
struct NumberedNames {
    text: String,
    stem_length: usize,
}

impl NumberedNames {
    fn new(function: &str, suffix: &str) -> Self {
        let stem_length = function.len() + suffix.len();
        let mut text = String::with_capacity(stem_length + 4);
        text.extend([function, suffix]);
        Self { text, stem_length }
    }

    fn get(&mut self, index: usize) -> &str {
        self.text.truncate(self.stem_length);
        push_number(&mut self.text, index as u64);
        &self.text
    }
}

/// The virtual registers of one width, named as llc names them and counted from 1.
struct RegisterFile {
    prefix: &'static str,
    bits: u32,
    used: u64,
}

/// The registers of one access.
struct RegisterRun {
    prefix: &'static str,
    numbers: Range<u64>,
}

impl RegisterRun {
    /// Appends the register, or several in braces.
    fn write(&self, text: &mut String) {
        let is_vector = self.numbers.end - self.numbers.start > 1;
        if is_vector {
            text.push('{');
        }
        for number in self.numbers.clone() {
            if number > self.numbers.start {
                text.push_str(", ");
            }
            text.push_str(self.prefix);
            push_number(text, number);
        }
        if is_vector {
            text.push('}');
        }
    }
}

struct Registers([RegisterFile; 3]);

impl Registers {
    /// The index of the file that holds addresses.
    const WIDEST: usize = 2;

    fn new() -> Self {
        let file = |prefix, bits| RegisterFile { prefix, bits, used: 0 };
        Self([file("%rs", 16), file("%r", 32), file("%rd", 64)])
    }

    /// The next free ones. None if it is no PTX access.
    fn take(&mut self, access: &Access) -> Option<RegisterRun> {
        let Op::Ptx { is_store, lanes, lane_bits, .. } = access.op else { return None };
        let is_through_register = access.why == Why::CopyLoop;
        if is_through_register && is_store {
            self.declare_address();
        }
        let narrower = self.0[..Self::WIDEST].iter().filter(|file| file.bits < lane_bits).count();
        let file = &mut self.0[narrower];
        let first = file.used + 1;
        file.used += u64::from(lanes);
        let run = RegisterRun { prefix: file.prefix, numbers: first..file.used + 1 };
        if is_through_register {
            self.declare_address();
        }
        Some(run)
    }

    /// `%rd0` exists only if its file is declared.
    fn declare_address(&mut self) {
        let addresses = &mut self.0[Self::WIDEST];
        addresses.used = addresses.used.max(1);
    }
}

struct Body<'a> {
    sheet: &'a mut Sheet,
    detail: Detail,
    registers: Registers,
}

impl<'a> Body<'a> {
    /// Declares the registers of these accesses, which are then to be listed in the same order.
    fn open(
        sheet: &'a mut Sheet,
        detail: Detail,
        all_accesses: &mut dyn Iterator<Item = &Folded<Access>>,
    ) -> Self {
        let mut needed = Registers::new();
        for accesses in all_accesses {
            for_each_entry(accesses, detail, &mut |entry| {
                if let Entry::Item(access) = entry {
                    needed.take(access);
                }
            });
        }
        sheet.fixed("{");
        for file in needed.0.iter().filter(|file| file.used > 0) {
            sheet.instruction_with(".reg", |text| {
                text.push_str(".b");
                push_number(text, file.bits);
                text.push(' ');
                text.push_str(file.prefix);
                text.push('<');
                push_number(text, file.used + 1);
                text.push_str(">;");
            });
        }
        Self { sheet, detail, registers: Registers::new() }
    }

    fn accesses(&mut self, slot: &Slot, accesses: &Folded<Access>, name: &str) {
        for_each_entry(accesses, self.detail, &mut |entry| match entry {
            Entry::Repeat(bytes) => repeat_line(self.sheet, slot, bytes),
            Entry::Item(access) => self.access(slot, access, name),
        });
    }

    fn access(&mut self, slot: &Slot, access: &Access, name: &str) {
        let Some(registers) = self.registers.take(access) else { return };
        let line = self.sheet.access(access, |text| {
            if matches!(access.op, Op::Ptx { is_store: true, .. }) {
                write_address(access, name, text);
                text.push_str(", ");
                registers.write(text);
            } else {
                registers.write(text);
                text.push_str(", ");
                write_address(access, name, text);
            }
            text.push(';');
        });
        line.about(slot, access.offset..access.end());
    }

    fn close(self) {
        self.sheet.instruction("ret;", format_args!(""));
        self.sheet.fixed("}");
    }
}

fn write_address(access: &Access, name: &str, text: &mut String) {
    if access.why == Why::CopyLoop {
        text.push_str("[%rd0]");
        return;
    }
    text.push('[');
    text.push_str(name);
    if access.offset != 0 {
        text.push('+');
        push_number(text, access.offset);
    }
    text.push(']');
}
