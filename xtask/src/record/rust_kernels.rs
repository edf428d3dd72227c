//! How rustc passes random parameters to `extern "gpu-kernel"` functions, on both vendors.
//!
//! The crate is `no_core`, so no target's library is needed. For NVPTX it records each parameter's size and
//! alignment from the PTX, and for AMDGPU its offset and size from the metadata.

use std::process::Command;

use anyhow::{Context, Result};
use argscope_testkit::facts;
use fastrand::Rng;

use super::job::Job;
use crate::process;

const PRELUDE: &str = r#"#![feature(no_core, lang_items, abi_gpu_kernel)]
#![no_core]
#![allow(warnings)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
impl Copy for u8 {} impl Copy for u32 {} impl Copy for f64 {}
"#;

const LEAVES: &[&str] = &[
    "bool",
    "u8",
    "i8",
    "u16",
    "i16",
    "u32",
    "i32",
    "f32",
    "u64",
    "f64",
    "usize",
    "u128",
    "char",
    "*mut f32",
    "&'static u16",
    "&'static [f32]",
    "*const str",
    "()",
    "[u8; 3]",
    "[f32; 1]",
    "[u16; 4]",
    "[u32; 0]",
];

pub fn record(job: &mut Job) -> Result<()> {
    job.tool("rustc")?;
    let mut random = Rng::with_seed(job.seed);
    let cases: Vec<String> =
        (0..job.count(200)).map(|number| Generator::kernel(&mut random, number)).collect();
    let source = format!("{PRELUDE}{}", cases.concat());
    for (triple, gpu) in [("nvptx64-nvidia-cuda", "sm_80"), ("amdgcn-amd-amdhsa", "gfx942")] {
        let mut rustc = Command::new("rustc");
        rustc.env("RUSTC_BOOTSTRAP", "1").args([
            "--edition=2021",
            "--crate-type=lib",
            "--emit=asm",
            "-o",
            "-",
            "-",
        ]);
        let assembly =
            process::read(rustc.args(["--target", triple, &format!("-Ctarget-cpu={gpu}")]), &source)?;
        for (number, text) in cases.iter().enumerate() {
            let name = format!("k{number}");
            let parameters =
                if gpu == "sm_80" { in_ptx(&assembly, &name) } else { in_metadata(&assembly, &name) };
            let parameters = parameters.with_context(|| format!("`{name}` is not in rustc's output"))?;
            job.add(
                &name,
                text,
                &format!("--lang rust --target {gpu}"),
                facts([("parameters", parameters.join(" "))]),
            );
        }
    }
    Ok(())
}

/// Each as `size/align`.
fn in_ptx(ptx: &str, name: &str) -> Option<Vec<String>> {
    let list = ptx.split_once(&format!(".entry {name}("))?.1.split(')').next()?;
    let mut parameters = Vec::new();
    for declaration in list.split(".param ").skip(1) {
        parameters.push(match declaration.strip_prefix(".align ") {
            Some(array) => format!("{}/{}", array.split(['[', ']']).nth(1)?, array.split(' ').next()?),
            None => {
                let bytes = declaration.split(' ').next()?.get(2..)?.parse::<u32>().ok()? / 8;
                format!("{bytes}/{bytes}")
            }
        });
    }
    Some(parameters)
}

/// Each explicit one as `offset+size`.
fn in_metadata<'a>(assembly: &'a str, name: &str) -> Option<Vec<String>> {
    let kernels = assembly.split_once("amdhsa.kernels:")?.1;
    let kernel = kernels.split("\n  - ").find(|kernel| kernel.contains(&format!(" {name}.kd\n")))?;
    let value = |argument: &'a str, key| argument.split_once(key)?.1.split_whitespace().next();
    let explicit = kernel
        .split("\n      - ")
        .skip(1)
        .filter(|argument| argument.contains(".offset:") && !argument.contains("hidden_"));
    explicit
        .map(|argument| Some(format!("{}+{}", value(argument, ".offset:")?, value(argument, ".size:")?)))
        .collect()
}

struct Generator<'r> {
    random: &'r mut Rng,
    number: usize,
    definitions: Vec<String>,
}

impl Generator<'_> {
    fn kernel(random: &mut Rng, number: usize) -> String {
        let mut generator = Generator { random, number, definitions: Vec::new() };
        let count = generator.random.usize(1..5);
        let parameters: String =
            (0..count).map(|index| format!("p{index}: {}, ", generator.ty(2, true))).collect();
        let kernel =
            format!("#[no_mangle] pub extern \"gpu-kernel\" fn k{number}({parameters}last: u8) {{}}\n");
        generator.definitions.concat() + &kernel
    }

    /// rustc refuses an aligned type within a packed one.
    fn ty(&mut self, depth: usize, may_align: bool) -> String {
        if depth == 0 || self.random.usize(..5) < 2 {
            return LEAVES[self.random.usize(..LEAVES.len())].to_owned();
        }
        let (head, body) = match self.random.usize(..12) {
            0 => ("#[repr(u8)] pub enum", "{ A, B }".to_owned()),
            1 => ("#[repr(C)] pub enum", "{ A, B, C }".to_owned()),
            2 => (
                "#[repr(C)] pub union",
                ["{ a: u32 }", "{ a: u8, b: f64 }"][self.random.usize(..2)].to_owned(),
            ),
            3 => ("#[repr(transparent)] pub struct", format!("({});", self.ty(depth - 1, may_align))),
            4 => ("#[repr(C, packed)] pub struct", self.fields(depth, false)),
            5 => ("#[repr(C, packed(4))] pub struct", self.fields(depth, false)),
            6 if may_align => ("#[repr(C, align(8))] pub struct", self.fields(depth, true)),
            _ => ("#[repr(C)] pub struct", self.fields(depth, may_align)),
        };
        let name = format!("T{}_{}", self.number, self.definitions.len());
        self.definitions.push(format!("{head} {name} {body}\n"));
        name
    }

    fn fields(&mut self, depth: usize, may_align: bool) -> String {
        let count = [1, 2, 2, 2, 3][self.random.usize(..5)];
        let types: Vec<String> = (0..count).map(|_| self.ty(depth - 1, may_align)).collect();
        format!("({});", types.join(", "))
    }
}
