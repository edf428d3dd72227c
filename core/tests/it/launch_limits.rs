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
