//! Which members let a derived class reuse a base's tail padding, in each compiler and edition.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use argscope_testkit::facts;

use super::Job;
use super::prelude::initial_value;

/// `B` is the base. Each is tried as it stands, and deleted.
const FUNCTIONS: &[&str] = &[
    "B(int)",
    "explicit B(int)",
    "template <class T> B(T)",
    "B &operator=(B)",
    "template <class T> B &operator=(const T &)",
];
/// These are tried defaulted too.
const SPECIAL_FUNCTIONS: &[&str] = &[
    "B()",
    "explicit B()",
    "B(const B &)",
    "explicit B(const B &)",
    "B(B &&)",
    "B &operator=(const B &)",
    "B &operator=(B &&)",
    "~B()",
];
const OTHERS: &[&str] = &[
    "B() = default; B(B &&) = default;",
    "B() = delete; B(const B &) = default;",
    "B() = default; B(int) = delete;",
    "private: B() = default; public:",
    "private: int : 3; public:",
    "private: union { char u; }; public:",
    "union { char u = 1; };",
    "const char k;",
    "[[no_unique_address]] char n;",
];

pub fn record(job: &mut Job) -> Result<()> {
    let mut members: Vec<String> = OTHERS.iter().map(|&member| member.to_owned()).collect();
    for function in FUNCTIONS.iter().chain(SPECIAL_FUNCTIONS) {
        members.extend([format!("{function};"), format!("{function} = delete;")]);
    }
    members.extend(SPECIAL_FUNCTIONS.iter().map(|function| format!("{function} = default;")));

    let mut text = String::new();
    for (number, member) in members.iter().enumerate() {
        let base = format!("struct B {{ double d; {member} char c; }};").replace('B', &format!("B{number}"));
        writeln!(text, "{base} struct S{number} : B{number} {{ char e; }};")?;
    }
    let judges = [
        ("--lang cuda", job.tool("nvcc")?, "-arch=sm_90 -ptx", "__device__"),
        ("--lang hip", job.llvm("clang", 22)?, "-x c++ -S -emit-llvm", ""),
        ("--lang c++", job.tool("g++")?, "-x c++ -S", ""),
    ];
    let source = job.scratch("bases.cu");
    for (setting, compiler, flags, space) in judges {
        let mut program = text.clone();
        for number in 0..members.len() {
            writeln!(program, "{space} int S{number}_is = sizeof(S{number});")?;
        }
        fs::write(&source, program)?;
        for edition in ["c++17", "c++20"] {
            let flags = format!("{flags} -std={edition} -w {source} -o -");
            // GCC's assembly, in the form that the others have.
            let listing =
                compiler.read(&flags.split(' ').collect::<Vec<_>>(), "")?.replace(":\n\t.long\t", " = ");
            let mut sizes = Vec::new();
            for name in (0..members.len()).map(|number| format!("S{number}")) {
                let size =
                    initial_value(&listing, &name).with_context(|| format!("the listing lacks {name}"))?;
                sizes.push((name, size));
            }
            job.add("bases", &text, &format!("{setting} --std {edition}"), facts(sizes));
        }
    }
    Ok(())
}
