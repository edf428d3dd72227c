#![no_main]

use argscope_core::{decode, permalink};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = decode::parse_dump(text);
    if let Ok(document) = permalink::decode(text) {
        assert_eq!(permalink::encode(&document).and_then(|link| permalink::decode(&link)), Ok(document));
    }
});
