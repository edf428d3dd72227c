#![no_main]

use argscope_core::{File, Language, Options, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    argscope_fuzz::exercise(text, &[Language::Cuda, Language::Hip, Language::OpenCl, Language::Cxx]);
    // Each file may call the other's wrappers, and one is C.
    check::check(&[File::new("host.cu", text), File::new("other.c", text)], &Options::default());
});
