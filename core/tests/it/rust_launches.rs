//! Launches in Rust: each case is checked as it is, and again with one argument of the wrong type.

use argscope_core::check::{Check, check};
use argscope_core::{Choice, File, Options};

const CUDA: &str = r#"
extern "C" __global__ void scale(float *data, float factor, int n) {}
extern "C" __global__ void fill_f32(float *data, float value) {}
extern "C" __global__ void fill_f64(double *data, double value) {}
extern "C" __global__ void clear(float *data) {}
"#;
const OPENCL: &str = "kernel void add(global float *data, float amount, local float *scratch) {}\n\
    kernel void zero(global float *data) {}";
const CUDARC: &str = "use cudarc::driver::*; use std::collections::HashMap;";

fn checked(rust: &str) -> Check {
    let files = [File::new("k.cu", CUDA), File::new("k.cl", OPENCL), File::new("src/main.rs", rust)];
    check(&files, &Options::default())
}

/// Each launch as `line verdict`.
fn verdicts(rust: &str) -> String {
    let launches = checked(rust).launches;
    let lines = launches.iter().map(|launch| format!("{} {}", launch.place.line, launch.verdict.name()));
    lines.collect::<Vec<_>>().join(", ")
}

/// `FLOAT` stands for a value that the kernel reads as a `float`. The one launch is on `line`.
#[track_caller]
fn assert_follows(rust: &str, line: u32) {
    assert_eq!(verdicts(&rust.replace("FLOAT", "2.0f32")), format!("{line} match"));
    assert_eq!(verdicts(&rust.replace("FLOAT", "2.0f64")), format!("{line} mismatch"));
}

/// The statements start on line 2.
fn in_cudarc_function(statements: &str) -> String {
    let signature =
        "fn run(module: &CudaModule, stream: &CudaStream, data: &CudaSlice<f32>, n: usize, flag: bool)";
    format!(
        "{CUDARC} {signature} {{ let f = module.load_function(\"scale\")?; let mut b = stream.launch_builder(&f);\n{statements} }}"
    )
}

#[test]
fn cudarc_builders_and_tuples() {
    assert_follows(&in_cudarc_function("b.arg(data).arg(&FLOAT).arg(&(n as i32)).launch(cfg)"), 2);
    let old = "use cudarc::driver::*; fn run(dev: &CudaDevice) { let data = dev.htod_copy(vec![1.0f32; 8])?;\n\
        let f = dev.get_func(\"m\", \"scale\").unwrap();\n";
    assert_follows(&format!("{old} f.launch(cfg, (&data, FLOAT, 8)) }}"), 3);
    let list = "let mut list = vec![(&data).as_kernel_param(), FLOAT.as_kernel_param()]; list.push(8.as_kernel_param());";
    assert_follows(&format!("{old} {list} f.launch(cfg, &mut list) }}"), 3);
}

#[test]
fn cust_takes_a_module_or_a_handle() {
    let start =
        "use cust::prelude::*; fn run(module: &Module) { let data = DeviceBuffer::from_slice(&[0.0f32])?;\n";
    let arguments = "<<<1, 1, 0, stream>>>(data.as_device_ptr(), FLOAT, 8)) }";
    assert_follows(&format!("{start} launch!(module.scale{arguments}"), 2);
    assert_follows(
        &format!("{start} let f = module.get_function(\"scale\")?; cust::launch!(f{arguments}"),
        2,
    );
}

#[test]
fn a_rust_cuda_kernel_takes_a_slice_as_two_arguments() {
    let kernel = "#[kernel] pub unsafe fn shift(input: &[f32], by: f32) {}";
    let launch = "launch!(module.shift<<<1, 1, 0, s>>>(data.as_device_ptr(), data.len(), FLOAT))";
    assert_follows(
        &format!("use cust::prelude::*; {kernel}\nfn run(data: DeviceBuffer<f32>) {{ {launch} }}"),
        2,
    );
}

#[test]
fn ocl_builders_and_later_settings() {
    let start = "use ocl::{Buffer, Kernel}; fn run(data: &Buffer<f32>) {\n\
        let k = Kernel::builder().program(&p).name(\"add\").queue(q).arg(data)";
    assert_follows(
        &format!("{start}.arg(FLOAT).arg_local::<f32>(4).build()?;\nk.cmd().queue(&q).enq() }}"),
        3,
    );
    let named = ".arg_named(\"amount\", 0f32).arg_local::<f32>(4).build()?; k.set_arg(\"amount\", FLOAT)?;";
    assert_follows(&format!("{start}{named}\nk.enq() }}"), 3);
}

#[test]
fn opencl3_builders_and_indices() {
    let start = "use opencl3::{kernel::*, memory::Buffer}; const NAME: &str = \"add\";\n\
        fn run(data: &Buffer<f32>) { let k = Kernel::create(&program, NAME)?;\n";
    let chain = "ExecuteKernel::new(&k).set_arg(data).set_arg(&FLOAT).set_arg_local_buffer(16).set_global_work_size(8)";
    assert_follows(&format!("{start}{chain}\n.enqueue_nd_range(&queue) }}"), 4);
    let settings = "k.set_arg(1, &FLOAT)?; k.set_arg(0, data)?; k.set_arg_local_buffer(2, 16)?;";
    assert_follows(&format!("{start}{settings} queue.enqueue_nd_range_kernel(k.get(), 1) }}"), 3);
}

#[test]
fn handles_are_followed_through_fields_and_maps() {
    let launch = "fn go(&self, s: &CudaStream, d: &CudaSlice<f32>) { s.launch_builder(HANDLE).arg(d).arg(&FLOAT).launch(c); }";
    let field = "struct G { f: CudaFunction } impl G { fn new(m: &CudaModule, name: &str) -> Self { Self { f: m.load_function(name).unwrap() } }";
    let caller = "fn main() { G::new(&m, \"fill_f32\"); }";
    assert_follows(&format!("{CUDARC} {field}\n{} }} {caller}", launch.replace("HANDLE", "&self.f")), 2);
    let map = "struct G { all: HashMap<String, CudaFunction> } impl G { fn new(m: &CudaModule) -> Self { let mut all = HashMap::new();\
        for name in [\"fill_f32\", \"fill_f64\"] { all.insert(name.to_string(), m.load_function(name).unwrap()); } G { all } }";
    assert_follows(&format!("{CUDARC} {map}\n{} }}", launch.replace("HANDLE", "&self.all[\"fill_f32\"]")), 2);
}

#[test]
fn a_wrapper_is_reported_where_it_is_called() {
    let wrapper = "fn go<T>(m: &CudaModule, ty: &str, d: &CudaSlice<f32>, value: T) { let f = m.load_function(&format!(\"fill_{ty}\"))?;\
        s.launch_builder(&f).arg(d).arg(&value).launch(c); }";
    assert_follows(&format!("{CUDARC} {wrapper}\nfn main() {{ go(&m, \"f32\", &d, FLOAT); }}"), 2);
    let rules =
        "macro_rules! go { ($b:ident, $($a:expr),*) => {{ $(let n = $a; $b.arg(&n);)* $b.launch(c) }} }";
    assert_follows(&in_cudarc_function(&format!("{rules}\ngo!(b, data, FLOAT, n as i32)")), 3);
}

#[test]
fn a_generic_name_is_any_of_its_own_traits() {
    let traits = "mod a { use crate::b::name; pub trait Fill { const NAMES: [&str; 2]; } name!(f32, \"fill_f32\"); }\
        mod b { macro_rules! name { ($ty:ty, $name:tt) => { impl Fill for $ty { const NAMES: [&str; 2] = [$name, \"fill_f64\"]; } } } pub(crate) use name; }\
        trait Other { const NAMES: [&str; 2]; } impl Other for u8 { const NAMES: [&str; 2] = [\"fill_f64\", \"clear\"]; }";
    let launch = "fn run<T: a::Fill>(d: &CudaSlice<f32>) { let all = (d, FLOAT); dev.get_func(\"m\", T::NAMES[0])?.launch(c, all) }";
    assert_follows(&format!("{CUDARC} {traits}\n{launch}"), 2);
}

#[test]
fn a_family_need_not_have_every_member() {
    let name = "let ty = match kind { A => \"f32\", B => \"i16\" }; let g = module.load_function(&format!(\"fill_{ty}\"))?;";
    assert_follows(
        &in_cudarc_function(&format!("{name} stream.launch_builder(&g).arg(data).arg(&FLOAT).launch(c)")),
        2,
    );
}

#[test]
fn types_come_from_members_and_results() {
    let items = "struct P { gain: TYPE } impl P { fn get() -> anyhow::Result<Self> {} }";
    let text = in_cudarc_function("let p = P::get()?; b.arg(data).arg(&p.gain).arg(&1).launch(c)") + items;
    assert_eq!(verdicts(&text.replace("TYPE", "f32")), "2 match");
    assert_eq!(verdicts(&text.replace("TYPE", "u32")), "2 mismatch");
}

#[test]
fn a_literal_has_its_default_type_unless_another_use_may_decide() {
    let launch = "b.arg(data).arg(&x).arg(&1).launch(c)";
    assert_eq!(verdicts(&in_cudarc_function(&format!("let x = 2.0; {launch}"))), "2 mismatch");
    assert_eq!(verdicts(&in_cudarc_function(&format!("let x = 2.0; takes(x); {launch}"))), "2 partial");
}

#[test]
fn arguments_that_were_not_followed_raise_no_alarm() {
    for unseen in [
        "for x in xs { b.arg(x); }",
        "add_the_rest(&mut b);",
        "xs.iter().for_each(|x| { b.arg(x); });",
        "add_the_rest!(b => 2);",
        "if flag { b.arg(&1f32).arg(&1); }",
        "#[cfg(feature = \"x\")] b.arg(&1f32).arg(&1);",
    ] {
        assert_eq!(
            verdicts(&in_cudarc_function(&format!("b.arg(data); {unseen} b.launch(c)"))),
            "2 partial",
            "{unseen}"
        );
    }
    assert_eq!(
        verdicts(&in_cudarc_function("b.arg(data); if false { b.arg(&1f32).arg(&1); } b.launch(c)")),
        "2 mismatch"
    );
}

#[test]
fn a_kernel_in_a_string_comes_before_a_file_with_its_name() {
    let source = r##"const SOURCE: &str = r#"extern "C" __global__ void clear(REAL value) {}"#;"##;
    let compile = "compile_ptx_with_opts(SOURCE, CompileOptions { options: vec![\"-DREAL=float\".into()] })?";
    let launch = "stream.launch_builder(&module.load_function(\"clear\")?).arg(&FLOAT).launch(c)";
    assert_follows(
        &format!("{CUDARC} {source} fn main() {{ let module = context.load_module({compile})?;\n{launch} }}"),
        2,
    );
}

#[test]
fn the_deepest_code_that_is_read_fits_the_stack() {
    for depth in [20, 28, 60, 5000] {
        for (open, close) in [("if flag {", "}"), ("f(", ")"), ("g(|x| ", ")"), ("(1 + ", ")")] {
            let nested = format!("{} b.arg(data).launch(c) {}", open.repeat(depth), close.repeat(depth));
            let result = checked(&in_cudarc_function(&nested));
            assert_eq!(result.launches.len() + result.diagnostics.len(), 1, "{depth} of {open}");
        }
    }
}
