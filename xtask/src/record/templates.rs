//! What clang makes of random programs of templates, constants and name lookup.
//!
//! A program is a few of the idioms in `tests/inputs/idioms.txt`, each of which may use the ones before it, and a
//! struct whose members use them. The answer is the struct's size and alignment. Programs that clang refuses are
//! left out.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use argscope_testkit::facts;
use fastrand::Rng;

use super::Job;

const HEADERS: [&str; 8] =
    ["algorithm", "array", "cstddef", "cstdint", "limits", "tuple", "type_traits", "utility"];
const INTEGERS: [&str; 8] = ["char", "uint8_t", "short", "uint16_t", "int", "unsigned", "long", "uint64_t"];
const OTHER_SCALARS: [&str; 3] = ["bool", "float", "double"];
const IDIOMS_IN_A_PROGRAM: usize = 2;

#[derive(Default)]
struct Idiom<'a> {
    name: &'a str,
    declarations: String,
    uses: Vec<Use>,
}

#[derive(Clone)]
struct Use {
    is_type: bool,
    text: String,
}

struct Program {
    name: String,
    text: String,
}

struct Writer {
    rng: Rng,
    /// Of the idioms so far, with their names filled in.
    uses: Vec<Use>,
}

pub fn record(job: &mut Job) -> Result<()> {
    let file = fs::read_to_string("tests/inputs/idioms.txt")?;
    let idioms: Vec<_> = file.split("\n=== ").skip(1).map(parse_idiom).collect();
    let mut programs: Vec<_> =
        (0..job.count(6 * idioms.len())).map(|number| program(&idioms, job.seed, number)).collect();
    let clang = job.llvm("clang", 22)?;
    let flags = [
        "-x",
        "c++",
        "-std=c++20",
        "-w",
        "-ferror-limit=0",
        "-ftemplate-backtrace-limit=0",
        "-S",
        "-emit-llvm",
        "-o",
        "-",
    ];
    let path = job.scratch("programs.cpp");
    let module = loop {
        fs::write(&path, whole_text(&programs))?;
        let output = clang.command().args(flags).arg(&path).output()?;
        if output.status.success() {
            break String::from_utf8(output.stdout)?;
        }
        // `#line` makes each program a file of its own name.
        let complaints = String::from_utf8_lossy(&output.stderr).into_owned();
        let refused: BTreeSet<_> = complaints.lines().filter_map(|line| line.split(':').next()).collect();
        let count = programs.len();
        programs.retain(|program| !refused.contains(program.name.as_str()));
        anyhow::ensure!(programs.len() < count, "clang refuses the headers: {complaints}");
    };
    for Program { name, text } in &programs {
        let number = |prefix: &str| {
            let line = module.lines().find(|line| line.starts_with(&format!("@{prefix}_{name} = ")))?;
            line.split_once("i64 ")?.1.split(',').next()
        };
        let size = number("size").context("clang left a size out")?;
        let align = number("align").context("clang left an alignment out")?;
        let input = format!("{text}__global__ void k(S s) {{}}\n");
        job.add(
            name,
            &input,
            "--lang cuda --compiler clang --std c++20",
            facts([("size", size), ("align", align)]),
        );
    }
    Ok(())
}

fn whole_text(programs: &[Program]) -> String {
    let mut whole: String = HEADERS.iter().map(|header| format!("#include <{header}>\n")).collect();
    for Program { name, text } in programs {
        whole += &format!("#line 1 \"{name}\"\nnamespace {name} {{\n{text}}}\n");
        whole += &format!("long size_{name} = sizeof({name}::S), align_{name} = alignof({name}::S);\n");
    }
    whole
}

fn parse_idiom(text: &str) -> Idiom<'_> {
    let mut lines = text.lines();
    let mut idiom = Idiom { name: lines.next().unwrap_or_default(), ..Idiom::default() };
    for line in lines.filter(|line| !line.is_empty()) {
        match line.split_once(": ") {
            Some((kind @ ("type" | "value"), text)) => {
                idiom.uses.push(Use { is_type: kind == "type", text: text.to_owned() })
            }
            _ => idiom.declarations += &format!("{line}\n"),
        }
    }
    idiom
}

/// The idioms take turns at being the last, so that a small sample has them all.
fn program(idioms: &[Idiom<'_>], seed: u64, number: usize) -> Program {
    let mut writer = Writer { rng: Rng::with_seed(seed << 32 | number as u64), uses: Vec::new() };
    let last = &idioms[number % idioms.len()];
    let mut text = String::new();
    let mut members = String::new();
    for index in 0..IDIOMS_IN_A_PROGRAM {
        let idiom =
            if index + 1 == IDIOMS_IN_A_PROGRAM { last } else { &idioms[writer.rng.usize(..idioms.len())] };
        let prefix = format!("x{index}");
        text += &writer.fill(&idiom.declarations.replace('@', &prefix), 1);
        for (position, usage) in idiom.uses.iter().enumerate() {
            let usage = Use { text: usage.text.replace('@', &prefix), ..*usage };
            let filled = writer.fill(&usage.text, 1);
            members += &match usage.is_type {
                true => format!("  Sized<{filled}> m{index}{position};\n"),
                false => format!("  char m{index}{position}[16 * (1 + size_t({filled}) % 251)];\n"),
            };
            writer.uses.push(usage);
        }
    }
    // Each member is scaled, so that padding cannot hide a wrong size.
    text += "template <class T> struct Sized { T items[16]; };\n";
    text += &format!("struct S {{\n{members}}};\n");
    Program { name: format!("{}_{number}", last.name.replace('-', "_")), text }
}

impl Writer {
    /// `depth` is how many more uses may nest.
    fn fill(&mut self, text: &str, depth: usize) -> String {
        let Some((before, rest)) = text.split_once('$') else { return text.to_owned() };
        let (hole, mut after) = rest.split_at(1);
        let filling = match hole {
            "(" => {
                let choices = split_choices(&mut after);
                let choice = choices[self.rng.usize(..choices.len())];
                self.fill(choice, depth)
            }
            "T" => self.earlier_use(true, depth).unwrap_or_else(|| self.fill("$S", depth)),
            "N" => match self.earlier_use(false, depth) {
                Some(value) => format!("int(1 + size_t({value}) % 9)"),
                None => self.rng.u8(1..=9).to_string(),
            },
            "S" if self.rng.u8(..4) == 0 => OTHER_SCALARS[self.rng.usize(..OTHER_SCALARS.len())].to_owned(),
            _ => INTEGERS[self.rng.usize(..INTEGERS.len())].to_owned(),
        };
        format!("{before}{filling}{}", self.fill(after, depth))
    }

    fn earlier_use(&mut self, is_type: bool, depth: usize) -> Option<String> {
        let uses: Vec<_> = self.uses.iter().filter(|usage| usage.is_type == is_type && depth > 0).collect();
        let text = self.rng.choice(uses)?.text.clone();
        self.rng.bool().then(|| self.fill(&text, depth - 1))
    }
}

/// Takes `a$|b$)` from the start of `text`.
fn split_choices<'a>(text: &mut &'a str) -> Vec<&'a str> {
    let whole = *text;
    let mut choices = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (position, _) in whole.match_indices('$') {
        match (&whole[position + 1..position + 2], depth) {
            ("(", _) => depth += 1,
            (")", 1..) => depth -= 1,
            (mark @ ("|" | ")"), 0) => {
                choices.push(&whole[start..position]);
                start = position + 2;
                if mark == ")" {
                    break;
                }
            }
            _ => {}
        }
    }
    *text = &whole[start..];
    choices
}
