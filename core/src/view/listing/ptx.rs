//! A function's parameter declarations and accesses as PTX that ptxas accepts.
//!
//! The registers are made up: each access gets the next free ones of its width.

use super::{Detail, Entry, Sheet, for_each_entry, repeat_line, symbol, variadic_lines};
use crate::abi::plan::{Access, Op, Slot, Why};
use crate::base::folded::Folded;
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
    let mut body = Body::new(detail);
    for (index, slot) in lowering.slots.iter().enumerate() {
        let param = [&*name, "_param_", itoa::Buffer::new().format(index)].concat();
        declare(sheet, slot, &param, if index + 1 < lowering.slots.len() { "," } else { "" });
        body.accesses(slot, &slot.callee, &param);
    }
    if let Some(result) = &lowering.result {
        body.accesses(result, &result.callee, "func_retval0");
    }
    sheet.plain(format_args!(")"));
    body.close(sheet);
}

/// A function that calls it. Kernels have no call site.
pub(crate) fn caller(sheet: &mut Sheet, lowered: &Lowered, types: &Types, detail: Detail) {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let mut body = Body::new(detail);
    variadic_lines(&mut body.sheet, lowering, types);
    body.sheet.instruction("", format_args!("{{"));
    let mut params = Vec::with_capacity(lowering.slots.len());
    for (index, slot) in lowering.slots.iter().enumerate() {
        let param = ["param", itoa::Buffer::new().format(index)].concat();
        declare(&mut body.sheet, slot, &param, ";");
        body.accesses(slot, &slot.caller, &param);
        params.push(param);
    }
    let params = params.join(", ");
    if let Some(result) = &lowering.result {
        declare(&mut body.sheet, result, "retval0", ";");
        body.sheet.instruction("call.uni", format_args!("(retval0), {name}, ({params});"));
        body.accesses(result, &result.caller, "retval0");
    } else {
        body.sheet.instruction("call.uni", format_args!("{name}, ({params});"));
    }
    body.sheet.instruction("", format_args!("}}"));
    sheet.directive(".visible .func", format_args!("{name}_caller()"));
    body.close(sheet);
}

fn declare(sheet: &mut Sheet, slot: &Slot, name: &str, separator: &str) {
    sheet.instruction(".param", format_args!("{}{separator}", slot.ptx_declaration(name))).about_whole(slot);
}

/// The virtual registers of one width, named as llc names them and counted from 1.
struct RegisterFile {
    prefix: &'static str,
    bits: u32,
    used: u64,
}

impl RegisterFile {
    /// Appends the next register, or so many of them in braces.
    fn take(&mut self, count: u32, text: &mut String) {
        if count > 1 {
            text.push('{');
        }
        for lane in 0..count {
            self.used += 1;
            text.extend([
                if lane > 0 { ", " } else { "" },
                self.prefix,
                itoa::Buffer::new().format(self.used),
            ]);
        }
        if count > 1 {
            text.push('}');
        }
    }
}

/// It is written apart, because the registers that it uses are declared before it.
struct Body {
    sheet: Sheet,
    detail: Detail,
    files: [RegisterFile; 3],
    /// Room for one line's operands, which saves an allocation for each.
    operands: String,
}

impl Body {
    /// The index of the file that holds addresses.
    const WIDEST: usize = 2;

    fn new(detail: Detail) -> Self {
        let file = |prefix, bits| RegisterFile { prefix, bits, used: 0 };
        let files = [file("%rs", 16), file("%r", 32), file("%rd", 64)];
        Self { sheet: Sheet::new(COMMENT), detail, files, operands: String::new() }
    }

    fn accesses(&mut self, slot: &Slot, accesses: &Folded<Access>, name: &str) {
        for_each_entry(accesses, self.detail, &mut |entry| match entry {
            Entry::Repeat(bytes) => repeat_line(&mut self.sheet, slot, bytes),
            Entry::Item(access) => self.access(slot, access, name),
        });
    }

    fn access(&mut self, slot: &Slot, access: &Access, name: &str) {
        let Op::Ptx { is_store, lanes, lane_bits, .. } = access.op else { return };
        let file = self.files.iter().position(|file| file.bits >= lane_bits).unwrap_or(Self::WIDEST);
        self.operands.clear();
        if is_store {
            self.write_address(access, name);
            self.operands.push_str(", ");
            self.files[file].take(lanes, &mut self.operands);
        } else {
            self.files[file].take(lanes, &mut self.operands);
            self.operands.push_str(", ");
            self.write_address(access, name);
        }
        self.operands.push(';');
        self.sheet.access(access, &self.operands).about(slot, access.offset..access.end());
    }

    fn write_address(&mut self, access: &Access, name: &str) {
        if access.why == Why::CopyLoop {
            let addresses = &mut self.files[Self::WIDEST];
            addresses.used = addresses.used.max(1);
            self.operands.push_str("[%rd0]");
        } else if access.offset == 0 {
            self.operands.extend(["[", name, "]"]);
        } else {
            self.operands.extend(["[", name, "+", itoa::Buffer::new().format(access.offset), "]"]);
        }
    }

    fn close(self, sheet: &mut Sheet) {
        sheet.plain(format_args!("{{"));
        for file in self.files.iter().filter(|file| file.used > 0) {
            sheet.instruction(".reg", format_args!(".b{} {}<{}>;", file.bits, file.prefix, file.used + 1));
        }
        sheet.append(self.sheet);
        sheet.instruction("ret;", format_args!(""));
        sheet.plain(format_args!("}}"));
    }
}
