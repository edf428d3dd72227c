//! llc's kernarg segments, loads and registers, and opt's out-argument rewriting.

use anyhow::Result;
use argscope_testkit::facts;
use argscope_testkit::signatures::{self, Signature, Tier, Vendor};

use super::Job;
use super::llc::Llc;

/// The figures of the LLVM change that moved kernarg offsets to IR types, and rare shapes.
const WRITTEN: [&str; 16] = [
    "declare amdgpu_kernel void @nothing()",
    "declare amdgpu_kernel void @empty({})",
    "declare amdgpu_kernel void @flag(i8 addrspace(1)*, i1)",
    "declare amdgpu_kernel void @three(i8 addrspace(1)*, <3 x i8>)",
    "declare amdgpu_kernel void @odd(i8 addrspace(1)*, i65)",
    "declare amdgpu_kernel void @padded({i32, i64}, i8, {i32, i64})",
    "declare amdgpu_kernel void @packed(<{i32, i64}>, i8, <{i32, i64}>)",
    "declare amdgpu_kernel void @vector({i32, i64}, i8, {i32, i64}, i8, <4 x i32>)",
    "declare amdgpu_kernel void @half_dead_tail(i64, <2 x i32>, <3 x i32>)",
    "declare amdgpu_kernel void @dead_tail(i64, i64, i32, i64, <3 x i64>)",
    "declare amdgpu_kernel void @vectors(<4 x float>, <4 x float>, i32, <1 x i32>)",
    "declare amdgpu_kernel void @shared_dword(float, i16, half, i32)",
    "declare amdgpu_kernel void @bytes([112 x i8])",
    "declare amdgpu_kernel void @stated([112 x i8]) \"amdgpu-implicitarg-num-bytes\"=\"48\"",
    "declare amdgpu_kernel void @waived(i32, i8 addrspace(3)*) \"amdgpu-no-hostcall-ptr\" \"amdgpu-no-queue-ptr\" \"amdgpu-no-heap-ptr\"",
    "declare amdgpu_kernel void @restricted(i8 addrspace(1)* noalias, i8 addrspace(1)* noalias, i32, i8 addrspace(1)*, i64)",
];

pub fn random(job: &mut Job) -> Result<()> {
    let settings =
        [(22, &["gfx900", "gfx942", "gfx1100", "gfx1200"][..]), (20, &["gfx942"]), (8, &["gfx900"])];
    for tier in [Tier::Everyday, Tier::Memory, Tier::Exotic] {
        for (release, targets) in
            settings.into_iter().filter(|(release, _)| tier != Tier::Memory || *release > 8)
        {
            let drawn = signatures::random(job.seed, job.count(40), tier, Vendor::Amd, release);
            targets.iter().try_for_each(|target| Llc::new(target, release).record(job, &drawn))?;
        }
    }
    Ok(())
}

pub fn options(job: &mut Job) -> Result<()> {
    for (release, target) in [(22, "gfx942"), (20, "gfx942"), (8, "gfx900")] {
        let base = Llc::new(target, release);
        let mut ways = vec![
            base.clone(),
            base.clone().with("--os mesa3d", "-mtriple=amdgcn-mesa-mesa3d"),
            base.clone().with("--os none", "-mtriple=amdgcn--").keeping(&["sequence"]),
            base.clone().with("--hidden 48", ""),
            base.clone().with("--hidden none", ""),
            base.clone().with("--unused 1", ""),
            base.clone().with("--kernarg-lowering dag", "-amdgpu-ir-lower-kernel-arguments=0"),
        ];
        if release == 22 {
            ways.extend(["4", "5"].map(|version| base.clone().with(&format!("--code-object {version}"), "")));
            ways.extend(["gfx700", "gfx803", "gfx1030"].map(|old| Llc::new(old, release)));
            ways.extend(
                ["gfx942", "gfx90a"]
                    .map(|gpu| Llc::new(gpu, release).with("--preload 3", "-amdgpu-kernarg-preload-count=3")),
            );
        }
        let drawn = signatures::random(job.seed + 1, job.count(12), Tier::Everyday, Vendor::Amd, release);
        let all = [&WRITTEN.map(Signature::written)[..], &drawn].concat();
        ways.iter().try_for_each(|way| way.record(job, &all))?;
    }
    Ok(())
}

pub fn out_arguments(job: &mut Job) -> Result<()> {
    // The pointee, the stored type, and what else sets the case apart.
    let cases = [
        ("i32", "i32", ""),
        ("<3 x float>", "<4 x float>", ""),
        ("{ <3 x float> }", "<4 x float>", ""),
        ("[4 x i32]", "<4 x i32>", ""),
        ("{ i32, i32 }", "i64", ""),
        ("i32", "float", ""),
        ("i64", "i32", ""),
        ("[16 x i32]", "[16 x i32]", ""),
        ("[17 x i32]", "[17 x i32]", ""),
        ("i32", "i32", "global"),
        ("i32", "i32", "volatile"),
        ("i32", "i32", "read"),
        ("i32", "i32", "second"),
        ("i32", "i32", "second noalias"),
        ("i16", "i16", "returns"),
    ];
    for (number, (pointee, stored, twist)) in cases.into_iter().enumerate() {
        let has = |word| twist.contains(word);
        let space = format!(" addrspace({})*", if has("global") { 1 } else { 5 });
        let (cast, address) = if pointee == stored {
            (String::new(), "%p")
        } else {
            (format!("  %c = bitcast {pointee}{space} %p to {stored}{space}\n"), "%c")
        };
        let (result, value) = if has("returns") { ("double", " 0.0") } else { ("void", "") };
        let (noalias, volatile) =
            (if has("noalias") { " noalias" } else { "" }, if has("volatile") { "volatile " } else { "" });
        let second =
            if has("second") { format!("  store float 1.0, float{space} %q\n") } else { String::new() };
        let read =
            if has("read") { format!("  %r = load volatile i32, i32{space} %p\n") } else { String::new() };
        let text = format!(
            "define {result} @f{number}({pointee}{space}{noalias} %p, float{space}{noalias} %q, {stored} %v) {{\n\
             {cast}{read}  store {volatile}{stored} %v, {stored}{space} {address}\n{second}  ret {result}{value}\n}}\n"
        );
        for release in [22, 20, 8] {
            // With opaque pointers a front end emits no bitcast.
            let text = if release == 8 { text.clone() } else { text.replace(&cast, "").replace("%c", "%p") };
            let layout = "target datalayout = \"e-p5:32:32-i64:64-v96:128-A5\"\n";
            let module = job.llvm("opt", release)?.read(
                &["-S", "-mtriple=amdgcn-amd-amdhsa", "-amdgpu-rewrite-out-arguments"],
                &format!("{layout}{text}"),
            )?;
            let returned = module
                .lines()
                .find_map(|line| line.strip_prefix(&format!("%f{number} = type ")))
                .unwrap_or("none");
            job.add(
                &format!("f{number}"),
                &text,
                &format!("--target gfx900 --llvm {release}"),
                facts([("rewritten", returned)]),
            );
        }
    }
    Ok(())
}
