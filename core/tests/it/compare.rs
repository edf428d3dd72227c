//! Finding the mismatch, and raising no false alarm.

use argscope_core::compare::{self, Cause, Comparison, Input, Verdict};

use crate::request;

fn compared(left: (&str, &str), right: (&str, &str)) -> Comparison {
    let reports = compare::analyze_pair([&request(left.0, left.1), &request(right.0, right.1)], &|_, _| None);
    compare::compare(Input::new("", &reports[0], None), Input::new("", &reports[1], None))
}

fn kernels(left: &str, right: &str) -> Comparison {
    let text = |params| {
        format!(
            "struct P {{ short a; int b; }}; struct Q {{ short a; float b; }}; struct R {{ alignas(4) char bytes[8]; }};\n__global__ void k({params}) {{}}"
        )
    };
    compared((&text(left), ""), (&text(right), ""))
}

fn first(comparison: &Comparison) -> (u64, Cause) {
    let difference = &comparison.pairs[0].differences[0];
    (difference.byte, difference.cause)
}

#[test]
fn each_cause_is_named() {
    assert_eq!(first(&kernels("int *p, float gain", "int *p, double gain")), (8, Cause::Width));
    assert_eq!(first(&kernels("int *p, int n", "int *p, float n")), (8, Cause::Class));
    assert_eq!(first(&kernels("P p", "Q q")), (4, Cause::Class));
    assert_eq!(first(&kernels("int *p, int n", "int *p, int n, int *scratch")), (16, Cause::Trailing));
    assert_eq!(
        first(&kernels("int *p, short s, int *q, int n", "int *p, int *q, int n")),
        (8, Cause::Missing)
    );
    let packed = "#pragma pack(1)\nstruct D { int w, h; };\n__global__ void k(char c, D d) {}";
    let comparison = compared((packed, "--compiler nvcc"), (packed, "--compiler clang"));
    assert_eq!(first(&comparison), (1, Cause::Alignment));
    assert!(comparison.pairs[0].differences[0].message.contains("which is 1 with nvcc and 4 with clang"));
}

#[test]
fn names_signs_and_opaque_bytes_are_no_mismatch() {
    assert_eq!(
        kernels("int n, float *p, P q", "unsigned count, unsigned long long address, R raw").verdict,
        Verdict::Match
    );
}

#[test]
fn a_host_struct_stands_for_the_whole_block() {
    let kernel = "struct P { char c; unsigned a : 3, b : 5; float v[2]; };\n__global__ void k(char c, P p, double d) {}";
    let host = |last| {
        format!(
            "#[repr(C)] struct Args {{ c: u8, _pad: [u8; 3], tag: i8, bits: u8, x: f32, y: f32, d: {last} }}"
        )
    };
    assert_eq!(compared((kernel, ""), (&host("f64"), "")).verdict, Verdict::Match);
    assert_eq!(first(&compared((kernel, ""), (&host("i64"), ""))), (16, Cause::Class));
}

#[test]
fn source_takes_the_target_and_the_names_of_compiled_code() {
    let source = "struct alignas(64) M { int a; };\nnamespace app { __global__ void k(M m) {} __global__ void other() {} }";
    let comparison = compared(
        (source, ""),
        ("argscope-layout 1\ncode sm_80\nkernel _ZN3app1kE1M\narg offset=32 size=64", ""),
    );
    assert_eq!((comparison.verdict, comparison.only_left), (Verdict::Match, vec!["other".to_owned()]));
}

#[test]
fn an_unknown_type_is_neither_a_match_nor_a_mismatch() {
    assert_eq!(kernels("int n, Gone g", "int n, int m").verdict, Verdict::Unknown);
    assert_eq!(kernels("short n, Gone g", "int n, int m").verdict, Verdict::Mismatch);
}

#[test]
fn releases_that_differ_say_how() {
    let request = request("declare void @f(float)", "--target sm_70");
    let report = argscope_core::analyze(&request);
    let notes = compare::releases(&request, &report, &report.functions[0]);
    assert_eq!((notes.len(), notes[0].agrees), (2, false));
    assert_eq!(
        (notes[0].only_here[0].as_str(), notes[0].only_there[0].as_str()),
        ("ld.param.b32 [f_param_0]", "ld.param.f32 [f_param_0]")
    );
}
