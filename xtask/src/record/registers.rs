//! The registers and stack slots that llc gives each argument of an AMD device function.
//!
//! Machine IR lists a function's live-in registers without saying whose they are. So each signature is also
//! compiled with every shorter list of its parameters, and a parameter's places are those that it adds.

use anyhow::Result;
use argscope_testkit::Facts;
use argscope_testkit::signatures::{self, Signature, Tier, Vendor};

use super::Job;
use super::llc::{FIRST_WITHOUT_LLC, Llc, RELEASES};

const WRITTEN: [&str; 5] = [
    "declare void @many([30 x i32], i64, i16)",
    "declare [33 x i32] @large(i32)",
    "declare void @scalar(i32 inreg, <4 x i32> inreg, i32, i64 inreg)",
    "declare void @copied(i32, {i32, i64} addrspace(5)* byval align 8, [32 x i32])",
    "declare void @wide(i96, i32)",
];

pub fn record(job: &mut Job) -> Result<()> {
    // LLVM 23 is packaged without llc, and clang does not print machine IR.
    let with_llc = RELEASES.filter(|release| *release < FIRST_WITHOUT_LLC).map(|release| ("gfx900", release));
    for (target, release) in with_llc.chain([("gfx700", 22), ("gfx942", 22), ("gfx1200", 22)]) {
        let count = if matches!(release, 8 | 14 | 22) { job.count(24) } else { 0 };
        let mut all = signatures::random(job.seed, count, Tier::Exotic, Vendor::Nvidia, release);
        all.retain(|signature| !signature.text.contains("_kernel"));
        all.extend(WRITTEN.map(Signature::written));
        // LLVM 9 renamed the last pass of instruction selection.
        let stop = if release == 8 { "-stop-after=amdgpu-isel" } else { "-stop-after=finalize-isel" };
        let way = Llc::new(target, release).with("", stop);
        let llc = way.compiler(job)?;
        for signature in all {
            let probe = way.probe(&job.cli()?, &prefixes(&signature))?;
            let Ok(machine_ir) = way.compile(&llc, &probe) else { continue };
            job.add(&signature.name, &signature.text, way.setting.trim_end(), places(&machine_ir));
        }
    }
    Ok(())
}

/// The declaration with none of its parameters, with the first, and so on up to all of them.
fn prefixes(signature: &Signature) -> String {
    let marker = format!("@{}(", signature.name);
    let (head, list) = signature.text.split_once(&marker).expect("a signature holds its name");
    let mut ends = vec![0];
    let mut depth = 0;
    for (index, character) in list.char_indices() {
        match character {
            ',' | ')' if depth == 0 => ends.push(index),
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
    }
    ends.iter().map(|&end| format!("{head}@up_to_{end}({})\n", &list[..end])).collect()
}

/// Reads the machine IR of `prefixes`.
fn places(machine_ir: &str) -> Facts {
    // Before LLVM 15 the return address is a live-in too.
    let machine_ir = machine_ir.replace("sgpr30_sgpr31", "");
    let functions: Vec<&str> = machine_ir.split("\nname:").skip(1).collect();
    let mut facts = Facts::new();
    for (index, pair) in functions.windows(2).enumerate() {
        let before = argument_places(pair[0]);
        let mut added = argument_places(pair[1]);
        added.retain(|place| !before.contains(place));
        facts.insert(format!("argument {index}"), added.join(" "));
    }
    let returns = functions[0].lines().filter(|line| line.contains("SI_RETURN") || line.contains("S_SETPC"));
    facts.insert("result".to_owned(), returns.flat_map(registers_in).collect::<Vec<_>>().join(" "));
    facts
}

/// Registers in the order in which they were handed out, then stack slots from the lowest.
fn argument_places(function: &str) -> Vec<String> {
    let mut places: Vec<String> = section(function, "\nliveins:").flat_map(registers_in).collect();
    let mut offsets = Vec::new();
    for line in section(function, "\nfixedStack:") {
        let number = |key| line.split_once(key)?.1.split(',').next()?.parse::<u64>().ok();
        let Some(offset) = number("offset: ") else { continue };
        offsets.push(offset);
        // LLVM 8 gives a 64-bit value one slot, where later releases give each half its own.
        if number("size: ") == Some(8) {
            offsets.push(offset + 4);
        }
    }
    offsets.sort_unstable();
    places.extend(offsets.iter().map(|offset| format!("stack+{offset}")));
    places
}

/// The indented lines under a key.
fn section<'a>(function: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    let rest = function.split_once(key).map_or("", |(_, rest)| rest);
    rest.lines().skip(1).take_while(|line| line.starts_with(' '))
}

/// `$vgpr0_vgpr1` gives `v0` and `v1`.
fn registers_in(line: &str) -> Vec<String> {
    let register = |word: &str| {
        let (file, number) = word.split_once("gpr")?;
        Some(format!("{file}{}", number.trim().parse::<u32>().ok()?))
    };
    line.split(['$', '\'', ',', '_']).filter_map(register).collect()
}
