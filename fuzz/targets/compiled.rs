#![no_main]

use argscope_core::{Language, is_binary, read_binary};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = if is_binary(data) {
        read_binary(data).unwrap_or_default()
    } else {
        String::from_utf8_lossy(data).into_owned()
    };
    for language in [Language::Layout, Language::Ptx, Language::Metadata] {
        argscope_fuzz::exercise(&text, &[language]);
    }
});
