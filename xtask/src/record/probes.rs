//! What llc makes of the probe that argscope exports, for sources, for bodies that read a part, and under options.

use anyhow::Result;
use argscope_testkit::signatures::{self, Signature, Tier, Vendor};
use argscope_testkit::{bodies, facts};
use fastrand::Rng;

use super::Job;
use super::llc::{Llc, RELEASES};

const FACTS: &[&str] = &["layout", "sequence", "pointer", "halves"];

/// Under every release. `declare`, so that each release is asked the same.
const OF_EVERY_RELEASE: [&str; 2] =
    ["declare amdgpu_kernel void @pointer(i32)", "declare amdgpu_kernel void @halves({i16, i16, i8, i8})"];

const FOURTEEN_DWORDS: &str =
    "declare amdgpu_kernel void @fourteen_dwords(ptr addrspace(4) byref([14 x i32]) align 16)";
const PACKED: &str = "#pragma pack(1)\nstruct Extent { int width, height; };\n__global__ void packed(char c, Extent extent) {}\n";
/// Each with its GPU, and with argscope's and llc's flags.
const CORNERS: [(&str, &str, &str, &str); 8] = [
    ("declare amdgpu_kernel void @fourteen_with_vector(<8 x i32>, <4 x i32>, i32, i32)", "gfx942", "", ""),
    (
        "declare amdgpu_kernel void @vector_ends_fourteen(ptr addrspace(4) byref([12 x i32]) align 16, <2 x i32>)",
        "gfx942",
        "",
        "",
    ),
    ("declare void @byte_before_misaligned(ptr byval(<{i8, double, i8}>) align 4)", "sm_90", "", ""),
    (
        "declare amdgpu_kernel void @joined_tail(ptr addrspace(4) byref({i8, [5 x i16]}) align 8)",
        "gfx1100",
        "",
        "",
    ),
    (
        "declare amdgpu_kernel void @misaligned_short(ptr addrspace(4) byref(<{i8, i16}>) align 1)",
        "gfx900",
        "--os mesa3d",
        "-mtriple=amdgcn-mesa-mesa3d",
    ),
    (
        "declare amdgpu_kernel void @three_at_end(i8, ptr addrspace(4) byref([3 x float]) align 4)",
        "gfx942",
        "--kernarg-lowering dag",
        "-amdgpu-ir-lower-kernel-arguments=0",
    ),
    ("declare void @misaligned_source(ptr byval({double, [8 x i8]}) align 1)", "sm_100", "", ""),
    (
        "declare void @gap_after_vector(ptr byval({<4 x i16>, [10 x i16]}) align 16)",
        "sm_90",
        "--unused 0.1[4]",
        "",
    ),
];
const OUT_ARGUMENTS: [(&str, &str); 3] = [
    ("declare void @two(ptr addrspace(5) %a, ptr addrspace(5) %b)", "--out a=i32 --out b=double"),
    (
        "declare i8 @three(ptr addrspace(5) %a, ptr addrspace(5) noalias %b, ptr addrspace(5) %c)",
        "--out a=i32 --out b=half --out c=double",
    ),
    (
        "define void @written(ptr addrspace(5) %a, ptr addrspace(5) %b) {\n  store i32 1, ptr addrspace(5) %a\n  store double 1.0, ptr addrspace(5) %b\n  ret void\n}",
        "",
    ),
];

pub fn record(job: &mut Job) -> Result<()> {
    sources(job)?;
    subsets(job)?;
    for release in RELEASES {
        let written = OF_EVERY_RELEASE.map(Signature::written);
        Llc::new("gfx900", release).keeping(FACTS).record(job, &written[..1])?;
        if release >= 15 {
            Llc::new("gfx1100", release).keeping(FACTS).record(job, &written)?;
            Llc::new(if release >= 18 { "gfx1200" } else { "gfx1030" }, release)
                .keeping(FACTS)
                .record(job, &written)?;
        }
    }
    Llc::new("gfx942", 22).keeping(FACTS).record(job, &[Signature::written(FOURTEEN_DWORDS)])?;
    for (text, gpu, flags, llc_flags) in CORNERS {
        Llc::new(gpu, 22).with(flags, llc_flags).keeping(FACTS).record(job, &[Signature::written(text)])?;
    }
    let packed = Signature { name: "packed".to_owned(), text: PACKED.to_owned() };
    Llc::new("sm_90", 22).with("--lang cuda", "").keeping(FACTS).record(job, &[packed])?;
    for gpu in ["sm_90", "gfx942"] {
        let kernel = Signature::written("declare kernel void @unused_out(ptr %p, i32 %n)");
        Llc::new(gpu, 22).with("--unused p --out p=i32", "").keeping(FACTS).record(job, &[kernel])?;
    }
    out_arguments(job)
}

fn sources(job: &mut Job) -> Result<()> {
    let functions = (0..job.count(24)).map(|number| bodies::function(job.seed, number));
    let drawn: Vec<Signature> =
        functions.map(|function| Signature { name: function.name, text: function.text }).collect();
    let cuda = |gpu, release| Llc::new(gpu, release).with("--lang cuda", "");
    let hip = |gpu, release| Llc::new(gpu, release).with("--lang hip", "");
    let ways = [
        cuda("sm_90", 22),
        cuda("sm_100", 22).with("--compiler clang", ""),
        cuda("sm_90", 23),
        hip("gfx942", 22),
        hip("gfx942", 22).with("--preload 3", "-amdgpu-kernarg-preload-count=3"),
        hip("gfx90a", 22).with("--preload 8", "-amdgpu-kernarg-preload-count=8"),
        hip("gfx900", 22).with("--os mesa3d", "-mtriple=amdgcn-mesa-mesa3d"),
        hip("gfx942", 22).with("--kernarg-lowering dag", "-amdgpu-ir-lower-kernel-arguments=0"),
        hip("gfx1100", 22),
        hip("gfx1201", 23),
        hip("gfx900", 19),
        hip("gfx900", 16),
    ];
    ways.into_iter().try_for_each(|way| way.keeping(FACTS).record(job, &drawn))
}

/// Random signatures, with random fields marked as unused.
fn subsets(job: &mut Job) -> Result<()> {
    let ways = [
        ("sm_90", Vendor::Nvidia),
        ("sm_100", Vendor::Nvidia),
        ("gfx942", Vendor::Amd),
        ("gfx1200", Vendor::Amd),
    ];
    for (gpu, vendor) in ways {
        for tier in [Tier::Everyday, Tier::Memory] {
            let way = Llc::new(gpu, 22).keeping(FACTS);
            let rng = &mut Rng::with_seed(job.seed);
            for signature in signatures::random(job.seed + 2, job.count(24), tier, vendor, 22) {
                let report: serde_json::Value =
                    serde_json::from_str(&way.argscope(&job.cli()?, "json", &signature.text)?)?;
                let marks: Vec<String> = field_paths(&report)
                    .filter(|_| rng.u32(0..3) == 0)
                    .map(|path| format!("--unused {path}"))
                    .collect();
                if !marks.is_empty() {
                    way.clone().with(&marks.join(" "), "").record(job, &[signature])?;
                }
            }
        }
    }
    Ok(())
}

/// The scalars and arrays in the first function's parameters. Of an array of scalars, its last element.
fn field_paths(report: &serde_json::Value) -> impl Iterator<Item = String> {
    let params = report["functions"][0]["params"].as_array().into_iter().flatten().enumerate();
    params.flat_map(|(position, param)| {
        let fields =
            param["fields"].as_array().into_iter().flatten().filter(|field| !field["class"].is_null());
        fields.map(move |field| {
            let element =
                field["dimensions"][0].as_u64().map(|count| format!("[{}]", count.saturating_sub(1)));
            format!(
                "{position}.{}{}",
                field["path"].as_str().unwrap_or_default(),
                element.unwrap_or_default()
            )
        })
    })
}

/// The struct that `opt` makes the exported probe return.
fn out_arguments(job: &mut Job) -> Result<()> {
    for (text, marks) in OUT_ARGUMENTS {
        let signature = Signature::written(text);
        let way = Llc::new("gfx942", 22).with(marks, "");
        let probe = way.probe(&job.cli()?, text)?;
        let flags = ["-S", "-mtriple=amdgcn-amd-amdhsa", "-amdgpu-rewrite-out-arguments"];
        let module = job.llvm("opt", 22)?.read(&flags, &probe)?;
        let prefix = format!("%{} = type ", signature.name);
        let returned = module.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or("none");
        job.add(&signature.name, text, way.setting.trim_end(), facts([("rewritten", returned)]));
    }
    Ok(())
}
