#![no_main]

use argscope_core::{File, Language, Options, check};

const KERNELS: &str = r#"extern "C" __global__ void k(float *data, float factor, int n) {}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    argscope_fuzz::exercise(text, &[Language::Rust]);
    // The comment names each crate, so that the reader of launches always runs.
    let rust = format!("// cudarc cust:: ocl:: opencl3\n{text}");
    check::check(&[File::new("k.cu", KERNELS), File::new("src/main.rs", rust)], &Options::default());
});
