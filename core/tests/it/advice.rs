//! Advice is measured, and its edits do what it says.

use argscope_core::Report;

use crate::{has, only, report};

fn after_edits(text: &str, flags: &str, code: &str) -> Report {
    let (before, mut edited) = (report(text, flags), text.to_owned());
    let edits: Vec<_> = only(&before, code).edits().collect();
    edits.into_iter().rev().for_each(|(range, insert)| edited.replace_range(range, insert));
    report(&edited, flags)
}

#[test]
fn an_order_that_removes_padding() {
    let text = "struct S { char a; double d; char b; };\n__global__ void k(S s) {}";
    assert_eq!(
        only(&report(text, ""), "member-order").message,
        "`S` takes 24 bytes, and would take 16 in the order d, a, b"
    );
    assert_eq!(after_edits(text, "", "member-order").functions[0].size, Some(16));
    assert_eq!(
        after_edits("__global__ void k(int a, int *p, int b, int *q) {}", "", "parameter-order").functions[0]
            .size,
        Some(24)
    );
}

#[test]
fn no_saving_means_no_note() {
    assert_eq!(
        report("struct S { char a; double d; };\n__global__ void k(S s, int n) {}", "").diagnostics,
        []
    );
}

#[test]
fn an_alignment_that_merges_loads() {
    for text in [
        "struct V { float x, y, z, w; };\n__global__ void k(V v) {}",
        "declare void @f({ float, float, float, float } %v)",
    ] {
        assert_eq!(report(text, "").functions[0].load_count, Some(4));
        assert_eq!(after_edits(text, "", "raise-alignment").functions[0].load_count, Some(1));
    }
}

#[test]
fn amd_loads_and_preloading() {
    assert!(
        only(&report("declare amdgpu_kernel void @k({ i16, i16 } %s)", ""), "vector-memory")
            .message
            .contains("global_load_ushort")
    );
    let text = "struct S { int a, b; };\n__global__ void k(int *p, S s, int n) {}";
    assert_eq!(
        after_edits(text, "--lang hip --preload 3", "preload-order").functions[0].params[1].registers,
        ["s4"]
    );
}

#[test]
fn sizes_that_depend_on_the_host_or_the_vendor() {
    assert!(has(&report("__global__ void k(long n) {}", ""), "host-dependent"));
    assert!(has(&report("__global__ void k(double4 v) {}", ""), "vendor-dependent"));
    assert_eq!(report("__global__ void k(int64_t n, long long m, float4 v) {}", "").diagnostics, []);
}
