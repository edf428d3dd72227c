#![no_main]

use argscope_core::{File, Language, Options, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    argscope_fuzz::exercise(text, &[Language::Python]);
    // The second file lets the first import itself under another name.
    check::check(&[File::new("run.py", text), File::new("kernels.py", text)], &Options::default());
});
