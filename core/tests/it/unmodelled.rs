//! What the C++ reader once passed over: each is now followed, or takes the number away. The numbers are those of
//! nvcc 12.9 and clang 22.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{first_slots, has, report};

const KERNEL: &str = "\n__global__ void k(char c, S s) {}";

#[track_caller]
fn assert_slot(declarations: &str, flags: &str, expected: &str) {
    assert_eq!(
        first_slots(&format!("{declarations}{KERNEL}"), flags),
        format!("0+1 {expected}"),
        "{declarations}"
    );
}

fn assumptions(text: &str, flags: &str) -> String {
    report(text, flags).functions[0].assumptions.join("; ")
}

#[test]
fn an_attribute_is_followed_or_harmless_or_takes_the_number_away() {
    let windows = "--compiler clang --host windows";
    assert_slot("__declspec(align(16)) struct S { char c; };", windows, "16+16");
    assert_slot("struct S { __declspec(property(get = f)) int p; int f(); char c; };", windows, "1+1");
    assert_slot(
        "using A = int __attribute__((aligned(16))); struct S { char c; A a; };",
        "--lang hip",
        "4+8",
    );
    assert_slot("struct [[deprecated]] __attribute__((visibility(\"default\"))) S { int i; };", "", "4+4");
    assert_slot("struct __attribute__((some_new_layout)) S { int i; };", "", "?+?");
    assert_slot("struct S { int i __attribute__((some_new_layout)); };", "", "?+?");
}

#[test]
fn so_is_a_pragma() {
    let record = "\nstruct S { char c; int i; };";
    for (pragmas, expected) in [
        ("#pragma options align=packed", "1+5"),
        ("#pragma options align=packed\n#pragma options align=reset", "4+8"),
        ("#pragma ms_struct on", "?+?"),
        ("#pragma ms_struct on\n#pragma ms_struct off", "4+8"),
        ("#pragma clang attribute push(__attribute__((ms_struct)), apply_to = record)", "?+?"),
        ("#pragma some_new_layout", "?+?"),
        ("#pragma GCC diagnostic push\n#pragma nv_diag_suppress 1", "4+8"),
        ("void f() {\n#pragma some_loop_hint\nfor (;;); }", "4+8"),
    ] {
        assert_slot(&format!("{pragmas}{record}"), "--lang hip", expected);
    }
}

#[test]
fn an_undefined_macro_marks_what_it_could_change() {
    assert!(assumptions("__global__ void k(EXTRA_ARGS float *p) {}", "").contains("`EXTRA_ARGS`"));
    for before in ["WIRE_FORMAT", "BEGIN_WIRE struct First { int i; };"] {
        assert!(
            assumptions(&format!("{before}\nstruct S {{ char c; int i; }};{KERNEL}"), "").contains("WIRE")
        );
    }
    assert_eq!(assumptions(&format!("LIB_API void f();\nstruct S {{ int i; }};{KERNEL}"), ""), "");
    assert_slot("struct S { char c; float ALIGNED(v, 16); };", "", "?+?");
    assert_slot("struct S { int i; float DOT(S); };", "", "4+4");
}

#[test]
fn the_toolchains_headers_define_their_macros() {
    let holds = |includes: &str, condition: &str, flags: &str| {
        let text =
            format!("{includes}\n#if {condition}\ntypedef char S;\n#else\ntypedef short S;\n#endif{KERNEL}");
        first_slots(&text, flags) == "0+1 1+1"
    };
    assert!(holds(
        "",
        "BYTE_ORDER != BIG_ENDIAN && defined(M_PI) && defined(NULL) && defined(__VECTOR_TYPES_H__)",
        ""
    ));
    assert!(holds("#include <cuda_bf16.h>", "defined(__CUDA_BF16_TYPES_EXIST__)", ""));
    assert!(!holds("", "defined(__CUDA_BF16_TYPES_EXIST__) || defined(O_RDONLY)", ""));
    assert!(holds("", "__has_builtin(__builtin_amdgcn_permlane64)", "--lang hip --target gfx1100"));
    assert!(!holds("", "__has_builtin(__builtin_amdgcn_permlane64)", "--lang hip --target gfx942"));
    assert_slot("#include <stdio.h>\nstruct S { char line[BUFSIZ / 64]; };", "", "1+128");

    let unrecorded =
        format!("#include <sys/socket.h>\nstruct S {{ int i;\n#ifdef AF_INET\nint j;\n#endif\n}};{KERNEL}");
    assert!(assumptions(&unrecorded, "").contains("sys/socket.h"));
    let on_windows = format!("struct S {{ int i;\n#ifdef M_PI\nint j;\n#endif\n}};{KERNEL}");
    assert!(assumptions(&on_windows, "--host windows").contains("M_PI"));
}

#[test]
fn small_rules_of_the_languages() {
    assert_slot("#line 40\nstruct S { char c[__LINE__]; };", "", "1+40");
    let launch =
        |host: &str| first_slots(&format!("template <class T> __global__ void k(T t) {{}}\n{host}"), "");
    assert_eq!(launch("struct F { unsigned long a : 3; }; void f(F v) { k<<<1, 1>>>(v.a + 1); }"), "0+4");
    assert_eq!(launch("void f(float e) { try {} catch (double e) { k<<<1, 1>>>(e); } }"), "0+8");
    let private = "typedef struct { char a[sizeof(float *)]; } S; kernel void k(S s) {}";
    assert_eq!(first_slots(private, "--std cl1.2"), "0+4");
    assert_eq!(first_slots("#if (-1UL >> 63) == 1\n#else\nkernel void k(int n) {}\n#endif", ""), "0+4");
}

#[test]
fn a_typedef_does_not_hide_a_long() {
    assert!(has(&report("typedef long idx_t; __global__ void k(idx_t n) {}", ""), "host-dependent"));
}
