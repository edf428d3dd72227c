//! Whether a change that could be advised makes the machine code any smaller: each is compiled before and after.

use std::fs;

use anyhow::Result;
use argscope_testkit::facts;

use super::Job;
use super::nvptx::cubin_slots;
use super::source::MARKERS;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Instructions,
    /// Loads and stores of local memory.
    StackAccesses,
    /// Of the kernel `k`.
    ParameterBytes,
    /// On AMD, loads of any kind.
    Loads,
}

struct Case {
    name: String,
    code: &'static str,
    measure: Measure,
    /// What argscope is asked about.
    before: String,
    /// With the change made.
    after: String,
    /// What each is compiled with, and argscope does not see: the bodies behind prototypes, and their callers.
    rest: [String; 2],
    /// argscope's flags for AMD, and clang's. None for nvcc.
    amd: Option<[&'static str; 2]>,
}

fn case(name: &str, code: &'static str, measure: Measure, text: &str, [old, new]: [&str; 2]) -> Case {
    assert!(text.contains(old), "{name} has no `{old}`");
    let (before, after) = (text.to_owned(), text.replace(old, new));
    Case { name: name.to_owned(), code, measure, before, after, rest: Default::default(), amd: None }
}

fn kernel(count: usize, body: &str) -> String {
    format!(
        "struct S {{ float a[{count}]; }};\nextern \"C\" __global__ void k(S p, float *out, int n) {{ {body} }}\n"
    )
}

fn local_copies() -> Vec<Case> {
    let in_place = |name: &str, text: &str| {
        case(name, "local-copy", Measure::Instructions, text, ["k(S p", "k(const __grid_constant__ S p"])
    };
    let helper = |attribute: &str, index: &str| {
        let definition =
            format!("}};\n__device__ {attribute} float at(const S &s, int n) {{ return s.a[{index}]; }}");
        kernel(28, "*out = at(p, n);").replacen("};", &definition, 1)
    };
    vec![
        in_place("constant_index", &kernel(28, "*out = p.a[3];")),
        in_place("unrolled_index", &kernel(8, "for (int i = 0; i < 8; ++i) out[i] = p.a[i];")),
        in_place("indexed_16", &kernel(4, "*out = p.a[threadIdx.x];")),
        in_place("indexed_128", &kernel(32, "int i = blockIdx.x * 2; *out = p.a[i];")),
        in_place("indexed_132", &kernel(33, "*out = p.a[n];")),
        in_place("indexed_in_loop", &kernel(28, "for (int i = 0; i < n; ++i) out[i] = p.a[i];")),
        in_place("not_inlined", &helper("__noinline__", "n")),
        in_place("not_inlined_constant", &helper("__noinline__", "1")),
        in_place("inlined_by_thread", &helper("", "threadIdx.x")),
        case(
            "written",
            "local-copy",
            Measure::Instructions,
            &kernel(64, "p.a[n] = 1; *out = p.a[threadIdx.x];"),
            ["p.a[n] = 1; *out = p.a[threadIdx.x];", "*out = threadIdx.x == n ? 1 : p.a[threadIdx.x];"],
        ),
    ]
}

/// A prototype that takes a struct of so many floats, with its definition and a caller beside it.
fn device_function(name: &str, code: &'static str, count: usize) -> Case {
    let each = |pattern: &str, separator| {
        (0..count).map(|index| pattern.replace('#', &index.to_string())).collect::<Vec<_>>().join(separator)
    };
    let rest = |parameters: &str, member: &str, arguments: &str| {
        format!(
            "extern \"C\" __device__ __attribute__((noinline)) float f({parameters}) {{ float r = 1; {} return r; }}\n\
             extern \"C\" __global__ void k(float *out) {{ S s = {{ {} }}; *out = f({arguments}); }}\n",
            each(&format!("r = r * {member} + 1;"), " "),
            each("out[#]", ", "),
        )
    };
    let text =
        format!("struct S {{ float {}; }};\nextern \"C\" __device__ float f(S s);\n", each("m#", ", "));
    let whole = rest("S s", "s.m#", "s");
    if code == "raise-alignment" {
        let aligned = case(name, code, Measure::StackAccesses, &text, ["struct S", "struct alignas(16) S"]);
        return Case { rest: [whole.clone(), whole], ..aligned };
    }
    let members = each("float m#", ", ");
    let split = case(name, code, Measure::StackAccesses, &text, ["S s", &members]);
    Case { rest: [whole, rest(&members, "m#", &each("s.m#", ", "))], ..split }
}

fn cases() -> Vec<Case> {
    let all_read = "for (int i = 0; i < 16; ++i) out[i] = p.a[i];";
    let unread = "struct S { float dt; float table[32]; };\nextern \"C\" __global__ void k(S p, float *out) { *out = p.dt; }\n";
    let padded = "struct S { char a; double d; char b; };\nextern \"C\" __global__ void k(S s) {}\n";
    let unordered = "extern \"C\" __global__ void k(int a, int *p, int b, int *q) {}\n";
    let misaligned = "struct __attribute__((packed)) S { char c; int n; };\nextern \"C\" __global__ void k(S s, int *out) { *out = s.n; }\n";
    let interrupted =
        "struct S { int a, b; };\nextern \"C\" __global__ void k(int *p, S s, int n) { *p = n; }\n";
    let on_amd = |case: Case, flags| Case { amd: Some(flags), ..case };
    let mut all = local_copies();
    all.extend([
        case(
            "aligned_kernel",
            "raise-alignment",
            Measure::Instructions,
            &kernel(16, all_read),
            ["struct S", "struct alignas(16) S"],
        ),
        device_function("aligned_16", "raise-alignment", 4),
        device_function("aligned_48", "raise-alignment", 12),
        device_function("aligned_64", "raise-alignment", 16),
        device_function("aligned_160", "raise-alignment", 40),
        device_function("twelve_floats", "stack-argument", 12),
        device_function("thirteen_floats", "stack-argument", 13),
        on_amd(device_function("sixteen_floats", "stack-argument", 16), ["", ""]),
        on_amd(device_function("seventeen_floats", "stack-argument", 17), ["", ""]),
        case("unread", "unread-members", Measure::ParameterBytes, unread, [" float table[32];", ""]),
        case(
            "members",
            "member-order",
            Measure::ParameterBytes,
            padded,
            ["char a; double d;", "double d; char a;"],
        ),
        case(
            "parameters",
            "parameter-order",
            Measure::ParameterBytes,
            unordered,
            ["int a, int *p, int b, int *q", "int *p, int *q, int a, int b"],
        ),
        on_amd(
            case(
                "misaligned",
                "vector-memory",
                Measure::Loads,
                misaligned,
                ["packed)) S { char c; int n;", "packed, aligned(4))) S { int n; char c;"],
            ),
            ["", ""],
        ),
        on_amd(
            case("interrupted", "preload-order", Measure::Loads, interrupted, ["S s, int n", "int n, S s"]),
            [" --preload 3", "-mllvm -amdgpu-kernarg-preload-count=3"],
        ),
    ]);
    all
}

pub fn record(job: &mut Job) -> Result<()> {
    for case in cases() {
        let settings: Vec<(&str, String)> = match case.amd {
            Some([flags, _]) => vec![("gfx942", format!("--lang hip --target gfx942{flags}"))],
            None => {
                ["sm_80", "sm_90", "sm_120"].map(|gpu| (gpu, format!("--lang cuda --target {gpu}"))).into()
            }
        };
        for (gpu, setting) in settings {
            let before = measure(job, &case, &format!("{}{}", case.before, case.rest[0]), gpu)?;
            let after = measure(job, &case, &format!("{}{}", case.after, case.rest[1]), gpu)?;
            let answer = [
                ("code", case.code.to_owned()),
                ("before", before.to_string()),
                ("after", after.to_string()),
            ];
            job.add(&case.name, &case.before, &setting, facts(answer));
        }
    }
    Ok(())
}

fn measure(job: &mut Job, case: &Case, text: &str, gpu: &str) -> Result<usize> {
    if let Some([_, flags]) = case.amd {
        let command = format!(
            "-x hip --offload-arch={gpu} --offload-device-only -nogpuinc -nogpulib -O2 -S -o - - {flags}"
        );
        let listing = job
            .llvm("clang", 22)?
            .read(&command.split_whitespace().collect::<Vec<_>>(), &format!("{MARKERS}{text}"))?;
        if case.measure == Measure::StackAccesses {
            return Ok(listing.matches("\tscratch_").count());
        }
        // What comes before the last alignment is for old firmware, which does not preload.
        let code = listing.split("s_endpgm").next().unwrap_or_default();
        let run = code.rsplit(".p2align\t8").next().unwrap_or_default();
        // A vector load counts double, since it is what is to be avoided.
        return Ok(run.matches("_load_").count() + run.matches("global_load_").count());
    }
    let (source, cubin) = (job.scratch("k.cu"), job.scratch("k.cubin"));
    fs::write(&source, text)?;
    // Separate compilation makes a call follow the ABI.
    let linkage = if case.measure == Measure::StackAccesses { "-rdc=true" } else { "-rdc=false" };
    job.tool("nvcc")?.read(&["-w", &format!("-arch={gpu}"), linkage, "-cubin", &source, "-o", &cubin], "")?;
    if case.measure == Measure::ParameterBytes {
        let slots = cubin_slots(job, &cubin)?.pop().unwrap_or_default().1;
        return Ok(slots
            .rsplit(' ')
            .next()
            .unwrap_or_default()
            .split('+')
            .filter_map(|number| number.parse::<usize>().ok())
            .sum());
    }
    let listing = job.tool("nvdisasm")?.read(&["-c", &cubin], "")?;
    let instructions = listing.lines().filter(|line| line.contains(';') && !line.contains("NOP"));
    Ok(instructions
        .filter(|line| {
            case.measure == Measure::Instructions || line.contains(" STL") || line.contains(" LDL")
        })
        .count())
}
