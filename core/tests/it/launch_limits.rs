//! Host code that is too deep or too large to follow ends at a limit, and nothing is lost in silence.

use argscope_core::check::{Check, LaunchVerdict, check};
use argscope_core::{File, Options};

fn checked(name: &str, host: &str) -> Check {
    let kernel = "extern \"C\" __global__ void scale(float *data, float factor, int n) {}";
    check(&[File::new("k.cu", kernel), File::new(name, host)], &Options::default())
}

#[test]
fn calls_that_multiply_end_and_leave_the_launch_listed() {
    let mut text = "void f0(CUfunction f) { cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0); }".to_owned();
    for level in 1..40 {
        text += &format!("void f{level}(CUfunction f) {{ f{0}(f); f{0}(f); }}\n", level - 1);
    }
    let check = checked("host.c", &text);
    assert!(!check.launches.is_empty());
    assert!(
        check.launches.iter().all(|launch| launch.verdict != LaunchVerdict::Match),
        "{:#?}",
        check.launches
    );
}

#[test]
fn the_deepest_rust_that_is_read_fits_the_stack() {
    let start = "use cudarc::driver::*;
        fn run(module: &CudaModule, stream: &CudaStream, data: &CudaSlice<f32>, flag: bool) {
            let f = module.load_function(\"scale\")?;
            let mut b = stream.launch_builder(&f);";
    for depth in [20, 28, 60, 5000] {
        for (open, close) in [("if flag {", "}"), ("f(", ")"), ("g(|x| ", ")"), ("(1 + ", ")")] {
            let nested = format!("{} b.arg(data).launch(c) {}", open.repeat(depth), close.repeat(depth));
            let result = checked("src/main.rs", &format!("{start}{nested} }}"));
            assert_eq!(result.launches.len() + result.diagnostics.len(), 1, "{depth} of {open}");
        }
    }
}

#[test]
fn the_limits_on_sources_and_on_macros_are_named() {
    let host = "void run(cl_program p, cl_command_queue q, int n) {
        cl_kernel k = clCreateKernel(p, \"fill\", 0);
        clSetKernelArg(k, 0, sizeof n, &n);
        clEnqueueTask(q, k, 0, 0, 0); }";
    let assumptions = |kernels: Vec<File>| {
        let files = [kernels, vec![File::new("host.c", host)]].concat();
        check(&files, &Options::default()).launches[0].assumptions.join("; ")
    };
    let copies = (0..65).map(|number| File::new(format!("k{number}.cl"), "kernel void fill(int n) {}"));
    assert!(assumptions(copies.collect()).contains("limit of 64 sources"));
    let tests: Vec<String> = (0..13).map(|number| format!("defined(M{number})")).collect();
    let kernel =
        format!("kernel void fill(\n#if {}\nuint n\n#else\nint n\n#endif\n) {{}}", tests.join(" || "));
    assert!(assumptions(vec![File::new("k.cl", kernel)]).contains("of the 13 macros"));
}

#[test]
fn the_limit_on_a_traits_implementations_is_named() {
    let implementation =
        |number| format!("struct S{number}; impl Op for S{number} {{ const NAME: &str = \"scale\"; }}\n");
    let text = format!(
        "use cudarc::driver::*; trait Op {{ const NAME: &str; }} {}
        fn run<T: Op>(module: &CudaModule, stream: &CudaStream) {{
            stream.launch_builder(&module.load_function(&format!(\"a_{{}}\", T::NAME))?).launch(config); }}",
        (0..33).map(implementation).collect::<String>()
    );
    let reason = checked("src/main.rs", &text).launches[0].reason.clone().unwrap();
    assert!(reason.contains("32 implementations"), "{reason}");
}

/// The verdict and the reason of the only launch.
fn outcome(files: &[(&str, &str)]) -> (LaunchVerdict, String) {
    let files: Vec<File> = files.iter().map(|&(name, text)| File::new(name, text)).collect();
    let found = check(&files, &Options::default());
    assert_eq!((found.launches.len(), found.diagnostics.len()), (1, 0), "{files:?}");
    (found.launches[0].verdict, found.launches[0].reason.clone().unwrap_or_default())
}

#[track_caller]
fn assert_stops_at(limit: &str, (verdict, reason): (LaunchVerdict, String)) {
    assert!(matches!(verdict, LaunchVerdict::Partial | LaunchVerdict::Unknown), "{verdict:?}");
    assert!(reason.contains(&format!("limit of {limit}")), "{reason}");
}

/// A line for each level from 1 up, in which `THIS` and `INNER` are the names of two functions.
fn chain(levels: usize, line: &str) -> String {
    let at = |level: usize| {
        line.replace("THIS", &format!("f{level}")).replace("INNER", &format!("f{}", level - 1)) + "\n"
    };
    (1..=levels).map(at).collect()
}

const NARROW_AND_WIDE: (&str, &str) = (
    "k.cu",
    "extern \"C\" __global__ void narrow(float x) {}\nextern \"C\" __global__ void wide(double x) {}",
);

/// The launch matches unless `before` changes `name`, or `after` changes `f` or `args`.
fn in_cxx(helpers: &str, before: &str, after: &str) -> (LaunchVerdict, String) {
    let host = format!(
        "#include <cuda.h>
        int count; const char *name; struct Job {{ const char *entry; }};
        {helpers}
        void run(CUmodule module, float x, double y) {{
            CUfunction f, other;
            name = \"narrow\";
            {before}
            cuModuleGetFunction(&f, module, name);
            cuModuleGetFunction(&other, module, \"wide\");
            void *args[] = {{&x}};
            {after}
            cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, args, 0);
        }}"
    );
    outcome(&[NARROW_AND_WIDE, ("host.cpp", &host)])
}

#[test]
fn a_long_cxx_helper_takes_away_what_it_gives_or_stores() {
    let work = "count += 1; ".repeat(400);
    let pick = format!("const char *pick() {{ {work} return \"wide\"; }}");
    assert_stops_at("1,500 tokens", in_cxx(&pick, "name = pick();", ""));
    let swap = format!("void swap(CUfunction &to, CUfunction from) {{ {work} to = from; }}");
    assert_stops_at("1,500 tokens", in_cxx(&swap, "", "swap(f, other);"));

    let work = "count += 1; ".repeat(30);
    let global = format!("void widen() {{ {work} name = \"wide\"; }}");
    assert_stops_at("80 tokens", in_cxx(&global, "widen();", ""));
    let field = format!("void widen(Job *job) {{ {work} job->entry = \"wide\"; }}");
    assert_stops_at("80 tokens", in_cxx(&field, "Job job{name}; widen(&job); name = job.entry;", ""));
    assert_stops_at(
        "80 tokens",
        in_cxx("", "", &format!("std::call_once(once, [&] {{ {work} args[0] = &y; }});")),
    );
}

#[test]
fn a_long_helper_that_stores_nothing_of_a_launch_is_not_mentioned() {
    let work = "count += 1; ".repeat(400);
    let helper = format!("const char *log() {{ const char *name; {work} name = \"wide\"; return name; }}");
    assert_eq!(in_cxx(&helper, "log();", ""), (LaunchVerdict::Match, String::new()));
}

#[test]
fn a_long_function_that_assigns_a_name_is_run() {
    let host = format!(
        "int count; const char *name; const char *const WIDE = \"wide\";
        void widen() {{ {} name = WIDE; }}
        void run(CUmodule module, float x) {{
            CUfunction f;
            cuModuleGetFunction(&f, module, name);
            void *args[] = {{&x}};
            cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, args, 0);
        }}",
        "count += 1; ".repeat(400)
    );
    assert_eq!(outcome(&[NARROW_AND_WIDE, ("host.c", &host)]).0, LaunchVerdict::Mismatch);
}

#[test]
fn deep_cxx_helpers_take_away_what_they_store() {
    let functions = format!("void f0() {{ name = \"wide\"; }} {}", chain(9, "void THIS() { INNER(); }"));
    assert_eq!(in_cxx(&functions, "f5();", "").0, LaunchVerdict::Mismatch);
    assert_stops_at("6 helpers", in_cxx(&functions, "f9();", ""));
    let lambdas = format!("auto f0 = [&] {{ args[0] = &y; }}; {}", chain(9, "auto THIS = [&] { INNER(); };"));
    assert_eq!(in_cxx("", "", &format!("{lambdas} f5();")).0, LaunchVerdict::Mismatch);
    assert_stops_at("6 helpers", in_cxx("", "", &format!("{lambdas} f9();")));
}

#[test]
fn the_limit_on_cxx_callers_is_named_if_there_are_more() {
    let with_callers = |levels: usize| {
        let host = format!(
            "void f0(cl_command_queue queue, const char *source, float x) {{
                cl_kernel k = clCreateKernel(clCreateProgramWithSource(0, 1, &source, 0, 0), \"fill\", 0);
                clSetKernelArg(k, 0, sizeof x, &x);
                clEnqueueTask(queue, k, 0, 0, 0);
            }} {}",
            chain(
                levels,
                "void THIS(cl_command_queue queue, const char *source, float x) { INNER(queue, source, x); }"
            )
        );
        outcome(&[
            ("a.cl", "kernel void fill(float x) {}"),
            ("b.cl", "kernel void fill(double x) {}"),
            ("host.c", &host),
        ])
    };
    assert!(!with_callers(3).1.contains("limit"));
    assert_stops_at("3 callers", with_callers(4));
}

#[cfg(feature = "python")]
const PYTHON_START: &str = "import cupy as cp
module = cp.RawModule(code=open('k.cu').read())
narrow = module.get_function('narrow')
";

#[cfg(feature = "python")]
#[test]
fn a_long_python_helper_takes_away_what_it_gives_or_stores() {
    let with_helper = |work: &str, last: &str, sent: &str| {
        let script = format!(
            "{PYTHON_START}
class Job: pass
def wide(): return cp.float64(1)
def set_shared():
    global shared
    shared = wide()
def set_x(job): job.x = wide()
def set_both(job): set_x(job), set_shared()
def run(n):
    global shared
    job, items = Job(), [cp.float32(1)]
    job.x = shared = local = cp.float32(1)
    def helper(given, n):
        global shared
        nonlocal local
        {work}{last}
    result = helper(job, n)
    narrow((1,), (1,), ({sent},))
"
        );
        outcome(&[NARROW_AND_WIDE, ("run.py", &script)])
    };
    let long = "n = 1; ".repeat(1000);
    for (last, sent) in [
        ("return wide()", "result"),
        ("shared = wide()", "shared"),
        ("local = wide()", "local"),
        ("given.x = wide()", "job.x"),
        ("items[0] = wide()", "items[0]"),
        ("set_both(given)", "shared"),
        ("set_both(given)", "job.x"),
    ] {
        assert_eq!(with_helper("", last, sent).0, LaunchVerdict::Mismatch, "{last}");
        assert_stops_at("6,000 bytes", with_helper(&long, last, sent));
    }
    assert_eq!(with_helper(&long, "items.count(n)", "items[0]"), (LaunchVerdict::Match, String::new()));
    let long_string = format!("'{}'; ", "text ".repeat(2000));
    assert_eq!(with_helper(&long_string, "return wide()", "result").0, LaunchVerdict::Mismatch);
    assert_stops_at("800 steps", with_helper(&"n = 1 + n + 2; ".repeat(280), "return wide()", "result"));
}

#[cfg(feature = "python")]
#[test]
fn the_limit_on_python_callers_is_named() {
    let callers = chain(8, &format!("def THIS(x):\n    {}INNER(x)", "n = 1; ".repeat(1000)));
    let script = format!("{PYTHON_START}def f0(x): narrow((1,), (1,), (x,))\n{callers}");
    assert_stops_at("5 callers", outcome(&[NARROW_AND_WIDE, ("run.py", &script)]));
}

#[cfg(feature = "python")]
#[test]
fn a_launch_is_found_behind_any_number_of_imports() {
    let files = [
        NARROW_AND_WIDE,
        ("a.py", PYTHON_START),
        ("b.py", "from a import narrow"),
        ("c.py", "from b import narrow"),
        ("d.py", "from c import narrow"),
        ("run.py", "from d import narrow\ndef run(grid, block): sent = (2.0,); narrow(grid, block, sent)"),
    ];
    assert_eq!(outcome(&files).0, LaunchVerdict::Mismatch);
    // These do more than pass a name on, so only a call that looks like a launch is seen behind them.
    let files = [
        NARROW_AND_WIDE,
        ("a.py", PYTHON_START),
        ("b.py", "from a import narrow\nprint()"),
        ("c.py", "from b import narrow\nprint()"),
        ("run.py", "from c import narrow\ndef run(): narrow((1,), (1,), (2.0,))"),
    ];
    assert_eq!(outcome(&files).0, LaunchVerdict::Mismatch);
}

#[test]
fn the_limits_on_rust_helpers_and_callers_are_named() {
    let launch = "stream.launch_builder(&module.load_function(name)?).arg(&1f32).launch(config);";
    let text = format!(
        "use cudarc::driver::*;
        fn pick() -> &'static str {{ let mut n = 0; {} \"narrow\" }}
        fn run(module: &CudaModule, stream: &CudaStream) {{ let name = pick(); {launch} }}",
        "n = n + 1 + 2; ".repeat(1500)
    );
    assert_stops_at("5,000 steps", outcome(&[NARROW_AND_WIDE, ("src/main.rs", &text)]));

    let text = format!(
        "use cudarc::driver::*;
        fn f0(context: &CudaContext, stream: &CudaStream, source: &str) {{
            let (module, name) = (context.load_module(cudarc::nvrtc::compile_ptx(source)?)?, \"narrow\");
            {launch}
        }} {}",
        chain(7, "fn THIS(c: &CudaContext, s: &CudaStream, source: &str) { INNER(c, s, source) }")
    );
    let other = ("other.cu", "extern \"C\" __global__ void narrow(double x) {}");
    assert_stops_at("4 callers", outcome(&[NARROW_AND_WIDE, other, ("src/main.rs", &text)]));
}
