//! Files with debug information, and the name and bit offset that llvm-dwarfdump gives each kernel's fields.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use argscope_testkit::Facts;

use super::Job;

const SOURCE: &str = "tests/inputs/debug/kernels.cu";
const FOLDER: &str = "tests/recorded/binaries";
const KERNELS: [&str; 4] = ["plain", "unmangled", "apply", "linked"];

pub fn record(job: &mut Job) -> Result<()> {
    let path = |name: &str| format!("{FOLDER}/{name}");
    // nvcc writes the folder that it runs in into the file, and has no flag for another.
    fs::copy(SOURCE, job.scratch("kernels.cu"))?;
    let nvcc = job.tool("nvcc")?;
    let flags = ["-w", "-G", "-cubin", "-arch=sm_90", "--extended-lambda", "kernels.cu", "-o", "debug.cubin"];
    crate::process::run(nvcc.command().current_dir(job.scratch("")).args(flags))?;
    fs::copy(job.scratch("debug.cubin"), path("debug.cubin"))?;

    let clang = job.llvm("clang", 22)?;
    let hip = "-x hip -O2 -w -g -fdebug-compilation-dir=. -nogpuinc -nogpulib --offload-device-only --offload-arch=gfx942";
    for (name, flags) in [("debug.hsaco", "-gz --no-gpu-bundle-output -c"), ("debug.ll", "-S -emit-llvm")] {
        let line = format!("{hip} {flags} {SOURCE} -o {}", path(name));
        clang.read(&line.split(' ').collect::<Vec<_>>(), "")?;
    }
    // An object that is not linked still has relocations in its debug sections.
    job.llvm("llc", 22)?.read(&["-filetype=obj", &path("debug.ll"), "-o", &path("debug-unlinked.o")], "")?;

    let dwarfdump = job.llvm("llvm-dwarfdump", 22)?;
    for (name, dumped) in [
        ("debug.cubin", "debug.cubin"),
        ("debug.hsaco", "debug.hsaco"),
        ("debug-unlinked.o", "debug-unlinked.o"),
        ("debug.ll", "debug-unlinked.o"),
    ] {
        let dump = Dump::parse(&dwarfdump.read(&["--debug-info", &path(dumped)], "")?);
        job.add(name, "", "", dump.kernels()?);
    }
    Ok(())
}

/// llvm-dwarfdump's entries, by offset.
struct Dump(BTreeMap<u64, Entry>);

#[derive(Default)]
struct Entry {
    tag: String,
    /// Without `DW_AT_`, and without the brackets around the value.
    attributes: BTreeMap<String, String>,
    children: Vec<u64>,
}

impl Entry {
    fn text(&self, attribute: &str) -> Option<&str> {
        Some(self.attributes.get(attribute)?.trim_matches('"'))
    }

    /// A constant, a reference, or the operand of `DW_OP_plus_uconst`.
    fn number(&self, attribute: &str) -> Option<i64> {
        let word = self.text(attribute)?.trim_start_matches("DW_OP_plus_uconst ").split(' ').next()?;
        match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
            // nvcc writes a negative bit offset as a 64-bit unsigned number.
            None => word.parse().ok().or(word.parse().ok().map(u64::cast_signed)),
        }
    }

    fn bit_offset(&self) -> i64 {
        let storage = 8 * self.number("data_member_location").unwrap_or(0);
        match [self.number("byte_size"), self.number("bit_offset"), self.number("bit_size")] {
            [Some(bytes), Some(from_top), Some(width)] => storage + 8 * bytes - from_top - width,
            _ => self.number("data_bit_offset").unwrap_or(storage),
        }
    }
}

impl Dump {
    fn parse(text: &str) -> Self {
        let mut entries: BTreeMap<u64, Entry> = BTreeMap::new();
        // The entries that enclose the current one, by the width of their indentation.
        let mut open: BTreeMap<usize, u64> = BTreeMap::new();
        for line in text.lines() {
            if let Some((head, tag)) = line.split_once("DW_TAG_")
                && let Some(digits) =
                    head.trim_end().strip_prefix("0x").and_then(|rest| rest.strip_suffix(':'))
                && let Ok(offset) = u64::from_str_radix(digits, 16)
            {
                open.retain(|&indentation, _| indentation < head.len());
                if let Some(parent) = open.values().last() {
                    entries.entry(*parent).or_default().children.push(offset);
                }
                open.insert(head.len(), offset);
                entries.insert(offset, Entry { tag: tag.to_owned(), ..Entry::default() });
            } else if let Some((name, value)) =
                line.trim().strip_prefix("DW_AT_").and_then(|rest| rest.split_once("\t("))
                && let Some(entry) = entries.values_mut().last()
            {
                entry.attributes.insert(name.to_owned(), value.strip_suffix(')').unwrap_or(value).to_owned());
            }
        }
        Self(entries)
    }

    fn children<'a>(&'a self, parent: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        parent.children.iter().map(|offset| &self.0[offset])
    }

    fn type_of(&self, entry: &Entry) -> Option<&Entry> {
        let ty = self.0.get(&entry.number("type")?.cast_unsigned())?;
        if matches!(ty.tag.as_str(), "typedef" | "const_type") { self.type_of(ty) } else { Some(ty) }
    }

    /// For each kernel's symbol, its parameters and their fields as `path@bit`.
    fn kernels(&self) -> Result<Facts> {
        let mut facts = Facts::new();
        for kernel in KERNELS {
            let is_kernel = |entry: &&Entry| {
                entry.tag == "subprogram"
                    && entry.text("name").is_some_and(|name| name.split('<').next() == Some(kernel))
            };
            let function =
                self.0.values().find(is_kernel).with_context(|| format!("no DWARF for {kernel}"))?;
            let mut items = Vec::new();
            for parameter in self.children(function).filter(|child| child.tag == "formal_parameter") {
                let name = parameter.text("name").context("a parameter has no name")?;
                items.push(name.to_owned());
                self.add_fields(parameter, name, 0, &mut items);
            }
            let symbol =
                function.text("linkage_name").or(function.text("MIPS_linkage_name")).unwrap_or(kernel);
            facts.insert(symbol.to_owned(), items.join(argscope_testkit::SEPARATOR));
        }
        Ok(facts)
    }

    fn add_fields(&self, holder: &Entry, path: &str, start: i64, items: &mut Vec<String>) {
        let Some(record) = self.type_of(holder) else { return };
        for member in
            self.children(record).filter(|child| matches!(child.tag.as_str(), "member" | "inheritance"))
        {
            let bit = start + member.bit_offset();
            match member.text("name").filter(|name| !name.starts_with("__b_")) {
                Some(name) => {
                    let path = format!("{path}.{name}");
                    items.push(format!("{path}@{bit}"));
                    self.add_fields(member, &path, bit, items);
                }
                None => self.add_fields(member, path, bit, items),
            }
        }
    }
}
