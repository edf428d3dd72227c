//! How rustc passes random parameters to `extern "gpu-kernel"` functions, on both vendors.
//!
//! The crate is `no_core`, so no target's library is needed. It records the kernel's IR signature, from which
//! the listing follows. For NVPTX it adds each parameter's size and alignment from the PTX, and the offsets of its
//! fields; for AMDGPU, each parameter's offset and size from the metadata.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use argscope_testkit::{facts, ir};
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
impl Copy for u8 {} impl Copy for u32 {} impl Copy for f64 {} impl Copy for bool {}
#[lang = "unsafe_cell"] #[repr(transparent)] pub struct UnsafeCell<T>(T);
pub enum Option<T> { None, Some(T) }
pub enum Result<T, E> { Ok(T), Err(E) }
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
    "[bool; 2]",
    "fn()",
    "UnsafeCell<bool>",
];

pub fn record(job: &mut Job) -> Result<()> {
    job.tool("rustc")?;
    let mut random = Rng::with_seed(job.seed);
    let kernels: Vec<Kernel> =
        (0..job.count(1000)).map(|number| Generator::kernel(&mut random, number)).collect();
    let source: String =
        [PRELUDE].into_iter().chain(kernels.iter().map(|kernel| kernel.text.as_str())).collect();
    for (triple, gpu) in [("nvptx64-nvidia-cuda", "sm_80"), ("amdgcn-amd-amdhsa", "gfx942")] {
        let assembly_path = job.scratch("kernels.s");
        let module_path = job.scratch("kernels.ll");
        let mut rustc = Command::new("rustc");
        rustc.env("RUSTC_BOOTSTRAP", "1").args([
            "-",
            "--edition=2021",
            "--crate-type=lib",
            "-Zprint-type-sizes",
        ]);
        rustc.args(["--target", triple, &format!("-Ctarget-cpu={gpu}"), "--out-dir", &job.scratch("")]);
        rustc.arg(format!("--emit=asm={assembly_path},llvm-ir={module_path}"));
        let type_sizes = process::read(&mut rustc, &source)?;
        let assembly = fs::read_to_string(assembly_path)?;
        let module = fs::read_to_string(module_path)?;

        for kernel in &kernels {
            let name = &kernel.name;
            let is_nvidia = gpu == "sm_80";
            let parameters = if is_nvidia { in_ptx(&assembly, name) } else { in_metadata(&assembly, name) };
            let missing = || format!("`{name}` is not in rustc's output");
            let mut found = facts([
                ("parameters", parameters.with_context(missing)?.join(" ")),
                ("ir", ir::signature(&module, name).with_context(missing)?),
            ]);
            let fields = field_offsets(&type_sizes, kernel);
            if is_nvidia && !fields.is_empty() {
                found.insert("fields".to_owned(), fields.join(" "));
            }
            job.add(name, &kernel.text, &format!("--lang rust --target {gpu}"), found);
        }
    }
    Ok(())
}

/// Each as `path=offset`, for the fields with a size of the parameters that are structs or enums of the kernel's own.
fn field_offsets(type_sizes: &str, kernel: &Kernel) -> Vec<String> {
    let bytes = |text: &str| text.split_whitespace().find_map(|word| word.parse::<u64>().ok()).unwrap_or(0);
    let mut found = Vec::new();
    for (index, ty) in kernel.parameter_types.iter().enumerate().filter(|(_, ty)| ty.starts_with('T')) {
        let Some((_, rest)) = type_sizes.split_once(&format!("type: `{ty}`")) else { continue };
        let mut prefix = format!("p{index}");
        let mut tag_size = 0;
        let mut offset = 0;
        for line in rest.lines().skip(1).take_while(|line| !line.contains(" type: `")) {
            let name = line.split('`').nth(1).unwrap_or_default();
            match line.split_whitespace().nth(1) {
                Some("discriminant:") => tag_size = bytes(line),
                Some("variant") => {
                    prefix = format!("p{index}.{name}");
                    offset = tag_size;
                }
                Some("padding:") => offset += bytes(line),
                Some("field") => {
                    offset = line.split_once("offset:").map_or(offset, |(_, stated)| bytes(stated));
                    if bytes(line) > 0 {
                        found.push(format!("{prefix}{name}={offset}"));
                    }
                    offset += bytes(line);
                }
                _ => {}
            }
        }
    }
    found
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

struct Kernel {
    name: String,
    /// With the definitions of its types.
    text: String,
    parameter_types: Vec<String>,
}

struct Generator<'r> {
    random: &'r mut Rng,
    number: usize,
    definitions: Vec<String>,
}

impl Generator<'_> {
    fn kernel(random: &mut Rng, number: usize) -> Kernel {
        let mut generator = Generator { random, number, definitions: Vec::new() };
        let count = generator.random.usize(1..4);
        let parameter_types: Vec<String> = (0..count).map(|_| generator.ty(2, true)).collect();
        let list: String =
            parameter_types.iter().enumerate().map(|(index, ty)| format!("p{index}: {ty}, ")).collect();
        let name = format!("k{number}");
        let function = format!("#[no_mangle] extern \"gpu-kernel\" fn {name}({list}z: u8) {{}}");
        Kernel { name, text: generator.definitions.concat() + &function + "\n", parameter_types }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// rustc refuses an aligned type within a packed one.
    fn ty(&mut self, depth: usize, may_align: bool) -> String {
        if depth == 0 || self.random.usize(..2 + depth) < 2 {
            return self.pick(LEAVES).to_owned();
        }
        let inner = depth - 1;
        match self.random.usize(..16) {
            0 => format!("Option<{}>", self.ty(inner, may_align)),
            1 => format!("Result<{}, {}>", self.ty(inner, may_align), self.ty(inner, may_align)),
            2 => self.fields(inner, may_align),
            3 => {
                let repr = self.pick(&["", "#[repr(u8)] ", "#[repr(C)] ", "#[repr(i16)] "]);
                let variants = self.pick(&["{ A }", "{ A, B }", "{ A, B, C }", "{ A = 1, B = 200 }"]);
                self.define(repr, "enum T", variants)
            }
            4..=6 => {
                let repr = self.pick(&["", "", "", "#[repr(u8)] ", "#[repr(C)] ", "#[repr(u32)] "]);
                let first = self.fields(inner, may_align);
                let second = self.fields(inner, may_align);
                let variants = match self.random.usize(..4) {
                    0 => format!("{{ A{first} }}"),
                    1 => format!("{{ A, B{first} }}"),
                    2 => format!("{{ A{first}, B{second} }}"),
                    _ => format!("{{ A, B{first}, C{second} }}"),
                };
                self.define(repr, "enum T", &variants)
            }
            7 => {
                let repr = self.pick(&["", "#[repr(C)] "]);
                let fields = self.pick(&["{ a: u32 }", "{ a: u8, b: f64 }", "{ a: bool, b: u8 }"]);
                self.define(repr, "union U", fields)
            }
            8 => {
                let field = format!("({});", self.ty(inner, may_align));
                self.define("#[repr(transparent)] ", "struct T", &field)
            }
            9 => {
                let repr =
                    self.pick(&["#[repr(C, packed)] ", "#[repr(C, packed(4))] ", "#[repr(packed(2))] "]);
                let fields = self.fields(inner, false) + ";";
                self.define(repr, "struct T", &fields)
            }
            kind => {
                let aligned = kind == 10 && may_align;
                let reprs = if aligned {
                    ["#[repr(C, align(8))] ", "#[repr(align(8))] "]
                } else {
                    ["#[repr(C)] ", ""]
                };
                let repr = self.pick(&reprs);
                let fields = self.fields(inner, may_align) + ";";
                self.define(repr, "struct T", &fields)
            }
        }
    }

    /// `head` is the keyword and the first letter of the name.
    fn define(&mut self, repr: &str, head: &str, body: &str) -> String {
        let serial = format!("{}_{}", self.number, self.definitions.len());
        self.definitions.push(format!("{repr}{head}{serial}{body} "));
        format!("{}{serial}", &head[head.len() - 1..])
    }

    /// In brackets, each followed by a comma, so that they also make a tuple.
    fn fields(&mut self, depth: usize, may_align: bool) -> String {
        let count = [1, 1, 2, 2, 2, 3, 4][self.random.usize(..7)];
        let types: String = (0..count).map(|_| self.ty(depth, may_align) + ",").collect();
        format!("({types})")
    }
}
