#![no_main]

use argscope_core::Language;

libfuzzer_sys::fuzz_target!(|text: &str| argscope_fuzz::exercise(text, &[Language::Rust]));
