//! The struct that opt's out-argument rewriting makes a function return.

use anyhow::Result;
use argscope_testkit::facts;

use super::Job;

/// A function that stores a value of type `stored` through a pointer to `pointee`.
struct Case {
    pointee: &'static str,
    stored: &'static str,
    twist: Twist,
}

#[derive(Clone, Copy, PartialEq)]
enum Twist {
    None,
    GlobalPointer,
    Volatile,
    AlsoRead,
    SecondStore,
    SecondStoreNoAlias,
    ReturnsValue,
}

const fn case(pointee: &'static str, stored: &'static str, twist: Twist) -> Case {
    Case { pointee, stored, twist }
}

const CASES: [Case; 15] = [
    case("i32", "i32", Twist::None),
    case("<3 x float>", "<4 x float>", Twist::None),
    case("{ <3 x float> }", "<4 x float>", Twist::None),
    case("[4 x i32]", "<4 x i32>", Twist::None),
    case("{ i32, i32 }", "i64", Twist::None),
    case("i32", "float", Twist::None),
    case("i64", "i32", Twist::None),
    case("[16 x i32]", "[16 x i32]", Twist::None),
    case("[17 x i32]", "[17 x i32]", Twist::None),
    case("i32", "i32", Twist::GlobalPointer),
    case("i32", "i32", Twist::Volatile),
    case("i32", "i32", Twist::AlsoRead),
    case("i32", "i32", Twist::SecondStore),
    case("i32", "i32", Twist::SecondStoreNoAlias),
    case("i16", "i16", Twist::ReturnsValue),
];

impl Case {
    /// With opaque pointers a front end emits no bitcast.
    fn function(&self, name: &str, has_typed_pointers: bool) -> String {
        let Self { pointee, stored, twist } = *self;
        let pointer = if twist == Twist::GlobalPointer { " addrspace(1)*" } else { " addrspace(5)*" };
        let noalias = if twist == Twist::SecondStoreNoAlias { " noalias" } else { "" };
        let result = if twist == Twist::ReturnsValue { "double" } else { "void" };
        let mut text = format!(
            "define {result} @{name}({pointee}{pointer}{noalias} %p, float{pointer}{noalias} %q, {stored} %v) {{\n"
        );
        let mut address = "%p";
        if has_typed_pointers && pointee != stored {
            text += &format!("  %c = bitcast {pointee}{pointer} %p to {stored}{pointer}\n");
            address = "%c";
        }
        if twist == Twist::AlsoRead {
            text += &format!("  %r = load volatile i32, i32{pointer} %p\n");
        }
        let volatile = if twist == Twist::Volatile { "volatile " } else { "" };
        text += &format!("  store {volatile}{stored} %v, {stored}{pointer} {address}\n");
        if matches!(twist, Twist::SecondStore | Twist::SecondStoreNoAlias) {
            text += &format!("  store float 1.0, float{pointer} %q\n");
        }
        text + if twist == Twist::ReturnsValue { "  ret double 0.0\n}\n" } else { "  ret void\n}\n" }
    }
}

pub fn record(job: &mut Job) -> Result<()> {
    const LAYOUT: &str = "target datalayout = \"e-p5:32:32-i64:64-v96:128-A5\"\n";
    // The releases on both sides of opaque pointers, and the ends. LLVM 23 is packaged without opt.
    for release in [8, 14, 17, 20, 22] {
        let opt = job.llvm("opt", release)?;
        for (number, case) in CASES.iter().enumerate() {
            let name = format!("f{number}");
            let text = case.function(&name, release < 15);
            let flags = ["-S", "-mtriple=amdgcn-amd-amdhsa", "-amdgpu-rewrite-out-arguments"];
            let module = opt.read(&flags, &format!("{LAYOUT}{text}"))?;
            let prefix = format!("%{name} = type ");
            let returned = module.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or("none");
            job.add(
                &name,
                &text,
                &format!("--target gfx900 --llvm {release}"),
                facts([("rewritten", returned)]),
            );
        }
    }
    Ok(())
}
