//! Buffers, in the forms that people have them.

use argscope_core::decode::{DumpError, decode, parse_dump};

use crate::report;

#[test]
fn every_kind_of_dump_gives_the_same_bytes() {
    let dumps = [
        "0102abcd 41424344",
        "{0x01, 0x2, 0xAB, 0xcd, 0x44434241}",
        "00000000: 0102 abcd 4142 4344                      ....ABCD",
        "00000000  01 02 ab cd 41 42 43 44                           |....ABCD|\n00000008",
        "(gdb) x/2xw args\r\n0x7ffe10 <ns::args+4>:\t0xcdab0201\t0x44434241",
    ];
    for dump in dumps {
        assert_eq!(parse_dump(dump).unwrap(), b"\x01\x02\xab\xcdABCD", "{dump}");
    }
    let decimal = parse_dump("01\n0x7ffe10:\t12\t34").unwrap_err();
    assert_eq!(decimal, DumpError::NotHexadecimal { line: 2, word: "12".to_owned() });
    assert!(decimal.to_string().starts_with("line 2: `12` is not hexadecimal"));
    assert!(parse_dump("abc").is_err());
}

#[test]
fn values_follow_their_types() {
    let report = report(
        "struct S { int a : 3; unsigned b : 6; _Float16 h; };\n__global__ void k(S s, float f, bool on) {}",
        "--lang hip",
    );
    let decoded = decode(&report.functions[0], &parse_dump("4f01 00be 0000c03f 01").unwrap());
    let values: Vec<_> =
        decoded.values.iter().map(|value| format!("{}={}", value.path, value.value)).collect();
    assert_eq!(
        (values.join(" ").as_str(), decoded.length_error),
        ("s.a=-1 s.b=41 s.h=-1.5 f=1.5 on=true", None)
    );
}

#[test]
fn a_wrong_length_is_flagged() {
    let report = report("__global__ void k(double *p, int n, char mode) {}", "");
    let error = |length| decode(&report.functions[0], &vec![0; length]).length_error;
    assert_eq!(error(12).unwrap(), "the buffer has 12 bytes, but `k` takes 13: it ends before `mode` does");
    assert!(error(16).unwrap().contains("tail padding"), "{:?}", error(16));
    assert_eq!(error(13), None);
}

#[test]
fn a_text_column_may_hold_anything() {
    let dumps = [
        ("00000000: 3e3a 7c20 2061 627c                      >:|  ab|", ">:|  ab|"),
        ("00000000: 6162 2020 6364                           ab  cd", "ab  cd"),
        ("00000000: 6162 2020                                ab", "ab  "),
        ("00000000  7c 3e 3a 7c                                       ||>:||\n00000004", "|>:|"),
    ];
    for (dump, bytes) in dumps {
        assert_eq!(parse_dump(dump).unwrap(), bytes.as_bytes(), "{dump}");
    }
}

#[test]
fn little_endian_groups_are_read_as_such_or_refused() {
    assert_eq!(parse_dump("00000000: 44434241     4645                     ABCDEF").unwrap(), b"ABCDEF");
    assert_eq!(parse_dump("00000000: 41424344 4546                         ABCDEF").unwrap(), b"ABCDEF");
    let ambiguous = parse_dump("00000000: 00000001 00000002                     ........");
    assert_eq!(ambiguous, Err(DumpError::UnknownOrder));
}

#[test]
fn a_prefix_or_an_address_is_not_taken_for_data() {
    let bytes = b"\x01\x02\xab\xcdABCDE";
    for dump in [
        "0x0102abcd4142434445",
        "0x0102abcd41424344\n45\n",
        "0000000 01 02 ab cd 41 42 43 44 45\n0000011\n",
        "000000 01 02 ab cd 41 42 43 44 45  >....ABCDE<\n000009\n",
        " 01 02 ab cd 41 42 43 44 45\n",
    ] {
        assert_eq!(parse_dump(dump).unwrap(), bytes, "{dump}");
    }
    assert_eq!(parse_dump("0x3fc00000").unwrap(), 1.5_f32.to_le_bytes());
    for dump in [
        "0x0102abcd41424344",
        "000000 cdab0201 44434241\n000008",
        "0000000 001001 146653\n0000004",
        " cdab0201 44434241\n",
    ] {
        assert!(parse_dump(dump).is_err(), "{dump}");
    }
}
