//! Links that were once made must open for ever.

use argscope_core::permalink::{Document, PermalinkError, decode, encode};
use serde_json::Value;

/// Later releases may add keys, so only the stored ones are compared.
fn holds(whole: &Value, stored: &Value) -> bool {
    match stored {
        Value::Object(map) => map.iter().all(|(key, value)| holds(&whole[key], value)),
        _ => whole == stored,
    }
}

#[test]
fn version_1_links_open_whole() {
    let stored =
        std::fs::read_to_string(argscope_testkit::repository().join("tests/permalinks/v1.jsonl")).unwrap();
    assert!(stored.lines().count() >= 3);
    for line in stored.lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let document = decode(entry["link"].as_str().unwrap()).unwrap();
        assert!(holds(&serde_json::to_value(&document).unwrap(), &entry["document"]), "{line}");
        assert!(!argscope_core::analyze(&document.main.request).functions.is_empty());
    }
}

#[test]
fn any_document_comes_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = || {
        (0..rng.usize(0..200))
            .map(|_| if rng.bool() { rng.char(..) } else { rng.char('\0'..'\u{80}') })
            .collect::<String>()
    };
    for _ in 0..100 {
        let mut document = Document::default();
        (document.main.request.text, document.main.request.options.defines, document.buffer) =
            (text(), vec![text()], text());
        document.other = Some(document.main.clone());
        assert_eq!(decode(&format!("https://example.org/#{}", encode(&document).unwrap())), Ok(document));
    }
}

#[test]
fn a_damaged_or_newer_link_says_so() {
    let link = encode(&Document::default()).unwrap();
    (0..link.len()).for_each(|length| assert_eq!(decode(&link[..length]), Err(PermalinkError::Damaged)));
    assert_eq!(decode(&link.replacen("v1", "v2", 1)), Err(PermalinkError::Newer));
}

#[test]
fn a_link_cannot_unpack_without_bound() {
    use base64::Engine;
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; 17 << 20], 1);
    let link = format!("v1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bomb));
    assert!(decode(&link).unwrap_err().to_string().contains("16 MiB"));
}

#[test]
fn punctuation_after_a_link_is_not_part_of_it() {
    let mut document = Document::default();
    document.tab = Some("decode".to_owned());
    document.launch = Some(2);
    let link = encode(&document).unwrap();
    for ending in [".", ")", ").", ",", "\">"] {
        assert_eq!(decode(&format!("{link}{ending}")).as_ref(), Ok(&document), "{ending}");
    }
}
