//! What rustc makes of names, constants and the GPU crates' types: the size and alignment of a type `S`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use argscope_testkit::facts;

use super::job::Job;
use crate::process;

/// cust is left out, since it builds only beside a CUDA toolkit.
const MANIFEST: &str = r#"
[package]
name = "layouts"
edition = "2021"
[workspace]
[dependencies]
glam = { version = "=0.30.10", features = FEATURES }
half = "=2.7.1"
num-complex = "=0.4.6"
ocl = { package = "ocl-core-vector", version = "=0.1.1" }
"#;

const GLAM_TYPES: &str = "Vec2 Vec3 Vec3A Vec4 Quat Mat3 Mat3A Mat4 Affine3A DVec2 DVec3 DVec4 DQuat DMat3 DMat4 \
    IVec2 IVec3 IVec4 UVec2 UVec3 UVec4";
const OTHER_TYPES: &str = "half::f16 half::bf16 num_complex::Complex32 num_complex::Complex64 ocl::Char3 ocl::Uchar16 \
    ocl::Short2 ocl::Ushort8 ocl::Int3 ocl::Uint4 ocl::Long2 ocl::Ulong ocl::Float3 ocl::Float16 ocl::Double4";

struct Case {
    name: String,
    text: String,
}

pub fn programs(job: &mut Job) -> Result<()> {
    let list = fs::read_to_string(argscope_testkit::repository().join("tests/inputs/rust-programs.txt"))?;
    let mut cases = Vec::new();
    for block in list.split("\n=== ").skip(1) {
        let (name, text) = block.split_once('\n').context("a case has a name and a text")?;
        cases.push(Case { name: name.to_owned(), text: format!("{}\n", text.trim_end()) });
    }
    let binary = job.scratch("layouts");
    job.tool("rustc")?.read(&["-Awarnings", "--edition=2021", "-o", &binary, "-"], &program(&cases))?;
    add(job, &cases, "--lang rust", &process::read(&mut Command::new(binary), "")?);
    Ok(())
}

pub fn crates(job: &mut Job) -> Result<()> {
    job.tool("rustc")?;
    let glam = GLAM_TYPES.split(' ').map(|name| format!("glam::{name}"));
    let paths = glam.chain(OTHER_TYPES.split(' ').map(str::to_owned));
    let cases: Vec<Case> =
        paths.map(|path| Case { text: format!("type S = {path};\n"), name: path }).collect();
    fs::create_dir(job.scratch("src"))?;
    fs::write(job.scratch("src/main.rs"), program(&cases))?;
    for (features, setting) in
        [("[]", "--lang rust"), (r#"["cuda"]"#, "--lang rust --defines feature=glam/cuda")]
    {
        let manifest = job.scratch("Cargo.toml");
        fs::write(&manifest, MANIFEST.replace("FEATURES", features))?;
        let output =
            process::read(Command::new("cargo").args(["run", "--quiet", "--manifest-path", &manifest]), "")?;
        add(job, &cases, setting, &output);
    }
    Ok(())
}

/// Each case in a module of its own. It prints one line for each.
fn program(cases: &[Case]) -> String {
    const PRINT: &str =
        r#"pub fn print() { println!("{:?}", [::std::mem::size_of::<S>(), ::std::mem::align_of::<S>()]); }"#;
    let mut modules = String::new();
    let mut calls = String::new();
    for (number, case) in cases.iter().enumerate() {
        modules += &format!("mod case{number} {{\n{}{PRINT}\n}}\n", case.text);
        calls += &format!("case{number}::print();\n");
    }
    format!("#![allow(warnings)]\n{modules}fn main() {{\n{calls}}}\n")
}

fn add(job: &mut Job, cases: &[Case], setting: &str, output: &str) {
    for (case, line) in cases.iter().zip(output.lines()) {
        let input = format!("{}extern \"C\" {{ fn k(s: S); }}\n", case.text);
        job.add(&case.name, &input, setting, facts([("size and align", line)]));
    }
}
