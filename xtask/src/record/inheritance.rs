//! Where clang puts the members of classes with virtual bases, on each host.

use std::fmt::Write;

use anyhow::{Context, Result};
use argscope_testkit::facts;
use argscope_testkit::hierarchies::hierarchy;

use super::Job;

pub fn record(job: &mut Job) -> Result<()> {
    let cases: Vec<_> = (0..job.count(60)).map(|number| hierarchy(job.seed, number)).collect();
    let mut program = String::new();
    for (text, names) in &cases {
        program += text;
        for name in names {
            writeln!(program, "int size_{name} = sizeof({name});")?;
        }
    }
    for (host, triple) in [("linux", "x86_64-linux-gnu"), ("windows", "x86_64-pc-windows-msvc")] {
        let flags = format!("-x c++ --target={triple} -w -fsyntax-only -Xclang -fdump-record-layouts -");
        let dump = job.llvm("clang", 22)?.read(&flags.split(' ').collect::<Vec<_>>(), &program)?;
        for (number, (text, names)) in cases.iter().enumerate() {
            let mut answer = Vec::new();
            for name in names {
                answer
                    .push((name, layout(&dump, name).with_context(|| format!("clang did not dump {name}"))?));
            }
            job.add(&format!("H{number}"), text, &format!("--lang c++ --host {host}"), facts(answer));
        }
    }
    Ok(())
}

/// `SIZE/ALIGN`, and the offsets of all data members in ascending order.
fn layout(dump: &str, name: &str) -> Option<String> {
    let is_of_class = |block: &&str| {
        let head = block.lines().nth(1).unwrap_or_default();
        head.split_whitespace().nth(3) == Some(name)
    };
    let block = dump.split("*** Dumping AST Record Layout").find(is_of_class)?;
    let number_after = |key: &str| block.split_once(key)?.1.split([',', ']']).next();
    let mut offsets = Vec::new();
    for (offset, description) in block.lines().filter_map(|line| line.split_once(" | ")) {
        if description.rsplit(' ').next()?.starts_with('m') {
            offsets.push(offset.trim().parse::<u64>().ok()?);
        }
    }
    offsets.sort_unstable();
    Some(format!("{}/{} {offsets:?}", number_after("[sizeof=")?, number_after(" align=")?))
}
