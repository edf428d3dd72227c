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
    let definitions = [
        "struct S { char a; double d; char b; char rest[]; };",
        "struct S { char a; double d; char rest[1]; };",
        "struct S { char a; double d; char b; auto operator<=>(const S &) const = default; };",
        "struct S { char a; double d; char b; } first = { 1, 2, 3 };",
        "template <class T> struct R { char a; T d; char b; }; using S = R<double>;",
    ];
    for definition in definitions {
        let text = format!("{definition}\n__global__ void k(S s) {{}}");
        let report = report(&text, "--lang cuda");
        assert!(report.diagnostics.iter().all(|found| found.edits().next().is_none()), "{definition}");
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

#[test]
fn a_mention_in_another_file_stops_the_edit_and_is_named() {
    let kernel = "struct S { char a; double d; char b; };\n__global__ void k(int a, S *p, int b, int *q) {}";
    let others = [
        ("k.h", "\n__global__ void k(int, struct S *, int, int *);", "line 2 of k.h"),
        ("run.cu", "void run(int *q) { k<<<1, 1>>>(1, 0, 2, q); }", "line 1 of run.cu"),
        ("run.py", "module.get_function('k')", "line 1 of run.py"),
        (
            "run.c",
            "void run(void) { cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, args, 0); }",
            "run.c may launch",
        ),
    ];
    for (name, text, words) in others {
        let mut request = crate::request(kernel, "--lang cuda");
        request.files.push(argscope_core::File::new(name, text));
        let report = argscope_core::analyze(&request);
        let note = only(&report, "parameter-order");
        assert_eq!(note.edits().count(), 0, "{name}");
        assert!(note.help.as_ref().unwrap().contains(words), "{:?}", note.help);
    }
}

#[test]
fn an_alignment_is_added_only_to_a_plain_struct() {
    let texts = [
        "template <int N> struct V { float a[N]; };\n__device__ void f(V<16> v);",
        "struct __align__(4) V { float a[16]; };\n__device__ void f(V v);",
        "struct V { float a[16]; };\n__device__ void f(V v);\n__device__ void g(char *bytes) { f(*(V *)bytes); }",
    ];
    for text in texts {
        assert_eq!(applied(text, "raise-alignment"), None, "{text}");
    }
}

#[test]
fn in_ir_and_rust_too_only_known_mentions_allow_an_edit() {
    let has_edits = |text: &str| only(&report(text, ""), "member-order").edits().next().is_some();
    let ir = "%S = type { i8, double, i8 }\ndeclare ptx_kernel void @k(%S %s)\n";
    assert!(has_edits(ir));
    assert!(!has_edits(&format!("{ir}@first = global %S {{ i8 1, double 2.0, i8 3 }}")));

    let rust = "#[repr(C)] pub struct S { a: u8, d: f64, b: u8 }\n";
    assert!(has_edits(rust));
    assert!(!has_edits(&format!("#[derive(Debug)] {rust}")));
    assert!(!has_edits(&format!("{rust}extern \"C\" {{ fn k(s: S); }}")));
    assert!(!has_edits(&format!(
        "{rust}fn bytes(s: S) -> [u8; 24] {{ unsafe {{ core::mem::transmute(s) }} }}"
    )));
}
