#![no_main]

use argscope_core::annotate::overlay;
use argscope_core::{Request, query, render};

const SOURCE: &str = include_str!("../../tests/inputs/annotate/kernels.cu");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let code = Request::new(String::from_utf8_lossy(data));
    let mut source = Request::new(SOURCE);
    source.name = "kernels.cu".to_owned();
    // The text stands beside itself too, so that the readers of Triton's sources get it.
    let beside = [source, code.clone()];
    let overlaid = overlay(&code, &beside[..data.len() % 3], &|_, _| None);
    render::annotated(&code.text, &overlaid.annotation);
    for report in overlaid.beside.iter().flatten().chain([&overlaid.own]) {
        for function in report.functions.iter().take(2) {
            query::diagram(report, function, Default::default());
            query::listings(report, function);
        }
    }
});
