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
    for text in
        ["struct V { float a[16]; };\n__device__ void f(V v);", "declare void @f({ [16 x float] } %v)"]
    {
        assert_eq!(report(text, "").functions[0].load_count, Some(16));
        assert_eq!(after_edits(text, "", "raise-alignment").functions[0].load_count, Some(4));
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

/// The text after a note's edits, or `None` if it offers none.
fn applied(text: &str, code: &str) -> Option<String> {
    let report = report(text, "--lang cuda");
    let edits: Vec<_> = only(&report, code).edits().collect();
    edits.first()?;
    let mut edited = text.to_owned();
    for (range, replacement) in edits.into_iter().rev() {
        edited.replace_range(range, replacement);
    }
    Some(edited)
}

#[test]
fn comments_move_with_their_members() {
    let text = "struct S {\r\n  char a; // first\r\n  double d;\r\n  char b; // last\r\n};\r\n__global__ void k(S s) { if (s.a) { s.b = 1; } }";
    let expected = "struct S {\r\n  double d;\r\n  char a; // first\r\n  char b; // last\r\n};\r\n__global__ void k(S s) { if (s.a) { s.b = 1; } }";
    assert_eq!(applied(text, "member-order").as_deref(), Some(expected));
}

#[test]
fn no_edit_is_offered_that_could_change_the_meaning() {
    let structs = [
        "struct S { char a;\n#ifndef NARROW\ndouble d;\n#endif\nchar b; };",
        "struct S { char a; private: double d; char b; };",
        "struct S {\n// the tag\nchar a; double d; char b; };",
        "struct S { char a; /* tag */ double d; char b; };",
        "struct S { char a; double d; char b; }; S s = { 1, 2, 3 };",
        "struct S { char a; double d; char b; }; S make() { return { 1, 2, 3 }; }",
        "struct S { char a; double d; char b; }; void use(S); void f() { use({ 1, 2, 3 }); }",
        "struct S { char a; double d; char b; }; void f() { struct S s{ 1, 2, 3 }; }",
        "struct S { char a; double d; char b; }; void f(S s) { auto [x, y, z] = s; }",
    ];
    for definition in structs {
        let text = format!("{definition}\n__global__ void k(S s) {{}}");
        assert_eq!(applied(&text, "member-order"), None, "{definition}");
    }
    let kernels = [
        "__global__ void k(int a, int *p, int b, int *q = nullptr) {}",
        "__global__ void k(int a, // rows\nint *p, int b, int *q) {}",
        "__global__ void k(int a, int *p, int b, int *q) {}\nvoid run(int *p) { k<<<1, 1>>>(1, p, 2, p); }",
    ];
    for text in kernels {
        assert_eq!(applied(text, "parameter-order"), None, "{text}");
    }
}
