//! What the C++ reader once passed over: each is now followed, or takes the number away. The numbers are those of
//! nvcc 12.9 and clang 22.

use argscope_core::{Kind, Severity};
use argscope_testkit::replay::trials;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{first_slots, has, report, slots};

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
fn a_source_that_invites_a_guess_gets_the_right_number_or_none() {
    /// So that answering nothing cannot pass.
    const MIN_RIGHT: usize = 175;
    let mut right = 0;
    let mut wrong = Vec::new();
    for trial in trials("traps") {
        let report = report(&trial.input, &trial.setting);
        let ours = report.functions.iter().find(|function| function.kind == Kind::Kernel).map(slots);
        let (key, expected) = trial.expected.first_key_value().unwrap();
        let has_warned = report.diagnostics.iter().any(|found| found.severity != Severity::Note);
        let has_number = ours.as_ref().is_some_and(|ours| !ours.contains('?'));
        // What only an unseen header could tell may be assumed, with a warning.
        let is_admitted = has_warned && (!has_number || key.contains("unseen"));
        if ours.as_ref() == Some(expected) {
            right += 1;
        } else if !is_admitted {
            wrong.push(format!("{}: the compiler has {expected}, and argscope {ours:?}", trial.name));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(right >= MIN_RIGHT, "only {right} are right");
}

#[test]
fn a_name_that_is_used_is_not_taken_for_a_macro() {
    for text in [
        "struct S { int i; } shared; void f() { shared.i = 1; } __global__ void k(S s) {}",
        "__global__ void k(unsigned WIDTH, int *out) { *out = WIDTH; }",
        "#include \"a.h\"\n__global__ void k(FLOAT *in, FLOAT *out) {}",
        "#include \"a.h\"\nstruct S { int LDA, LDB; float beta; }; __global__ void k(S s) {}",
        "#include \"a.h\"\nenum { RED, GREEN, COUNT }; struct S { int i[COUNT]; }; __global__ void k(S s) {}",
        "template <class T> __global__ void k(T t) {} void f(float x) { CHECK(x); k<<<1, 1>>>(x); }",
    ] {
        assert_eq!(assumptions(text, ""), "", "{text}");
    }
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

#[test]
fn an_attribute_counts_on_every_declaration() {
    let hip = "--lang hip";
    let box_of_int = "template <class T> struct W { char c; T t; }; typedef W<int> S;";
    assert_slot(&format!("template <class T> struct __attribute__((packed)) W; {box_of_int}"), hip, "1+5");
    assert_slot(&format!("{box_of_int} template struct __attribute__((packed)) W<int>;"), hip, "?+?");
    let aligned = "typedef int T __attribute__((aligned(16)));";
    assert_slot(&format!("{aligned} typedef int T; struct S {{ char c; T t; }};"), "", "16+32");
    assert_slot("typedef struct __attribute__((aligned(16))) Tag S; struct Tag { int i; };", "", "?+?");
    assert_slot("struct S { char c; int i; }; struct __attribute__((packed)) S;", hip, "?+?");
    assert_slot("struct alignas(16) S { int i; }; struct alignas(16) S;", hip, "16+16");
    assert_slot("enum __attribute__((aligned(8))) S : char; enum S : char { A };", hip, "?+?");
    assert_slot("struct S { float * __attribute__((aligned(32))) *p; };", hip, "?+?");
    assert_slot("typedef __attribute__((opencl_local)) float Shared; typedef Shared *S;", hip, "4+4");
    assert_slot("struct S { __attribute__((address_space(7))) float *p; };", hip, "?+?");
    assert_slot("enum S { A } __attribute__((mode(QI)));", hip, "?+?");
    assert_slot("struct S { char c; alignas(16) union { int i; }; };", hip, "?+?");
    let hidden = "__global__ void k(void *const p __attribute__((pass_object_size(0))), char z) {}";
    assert_eq!(first_slots(hidden, hip), "?+? ?+1");
}

#[test]
fn where_nvcc_and_clang_read_an_alignment_differently_nvcc_gets_no_number() {
    for (declarations, by_clang) in [
        ("struct __attribute__((aligned(16), aligned(4))) S { int i; };", "16+16"),
        (
            "typedef int T __attribute__((aligned(16))); template <class U> struct W { U u; }; typedef W<T> S;",
            "4+4",
        ),
    ] {
        assert_slot(declarations, "--compiler clang", by_clang);
        assert_slot(declarations, "", "?+?");
    }
}

#[test]
fn an_odd_pack_is_followed_or_takes_the_number_away() {
    let record = "\nstruct S { char c; int i; };";
    let unmatched = format!("#pragma pack(push, 1)\n#pragma pack(pop, nobody){record}");
    assert_slot(&unmatched, "", "4+8");
    assert_slot(&unmatched, "--lang hip", "1+5");
    for odd in [" 1", "(1 + 1)", "(32)", "(push, 1, label)", "(push, 1)\n#include <array>\n#pragma pack(pop)"]
    {
        assert_slot(&format!("#pragma pack{odd}{record}"), "", "?+?");
    }
}

#[test]
fn text_that_is_not_in_sight_marks_what_rests_on_it() {
    for (declarations, named) in [
        ("ALIGN16 typedef float S;", "ALIGN16"),
        ("WIRE_ON\nstruct First { int i; }; struct S { char c; int i; };", "WIRE_ON"),
        ("LAYOUT(1); void f(); struct S { char c; int i; };", "LAYOUT"),
        ("struct O { TIGHT struct I { char c; int i; }; }; typedef O::I S;", "TIGHT"),
        ("struct S { inline MAYBE void f(); int i; };", "MAYBE"),
        ("struct S { LIB_HOST_DEVICE void f(); int i; };", "LIB_HOST_DEVICE"),
        ("#include \"a.h\"\n#ifndef REAL_H\n#define REAL_H\ntypedef float S;\n#endif", "a.h"),
        ("#include <thrust/pair.h>\n#ifdef EINVAL\ntypedef int S;\n#else\ntypedef char S;\n#endif", "pair.h"),
    ] {
        assert!(assumptions(&format!("{declarations}{KERNEL}"), "").contains(named), "{declarations}");
    }
    assert_eq!(
        assumptions(&format!("DECLARE_FLAG(verbose); void f(); struct S {{ int i; }};{KERNEL}"), ""),
        ""
    );
    assert_eq!(first_slots("__global__ void k(float *WITH_LENGTH(a), char z) {}", ""), "?+? ?+1");
    assert!(has(&report("__global__ void k ARGUMENTS(char c) {}", ""), "doubtful-macro"));
}

#[test]
fn a_struct_may_be_called_like_an_image() {
    let text =
        "typedef struct { int width, height, depth; } image_info_t; kernel void k(image_info_t info) {}";
    assert_eq!(first_slots(text, ""), "0+12");
}

#[test]
fn the_idioms_of_expression_templates_are_followed() {
    let traits = "template <class T> struct traits { enum { Flags = 2 }; }; const unsigned Bit = 2;
        template <bool B> struct Pick { char c[B ? 3 : 5]; };";
    let cast =
        "template <class T> struct Select : Pick<bool(traits<T>::Flags & Bit)> {}; typedef Select<int> S;";
    assert_slot(&format!("{traits} {cast}"), "", "1+3");
    let rivals = "struct A { A(int); }; struct B { B(int); }; bool operator==(A, A); bool operator==(B, B);";
    assert_slot(&format!("{traits} {rivals} typedef Pick<traits<int>::Flags == 2> S;"), "", "1+3");
}

#[test]
fn a_specialisation_is_chosen_past_a_string_or_an_empty_pack() {
    assert_slot(
        "template <class T> struct W { T t; }; template <> struct W<std::string> {}; typedef W<int> S;",
        "",
        "4+4",
    );
    let lists = "template <class...> struct List; template <class> struct W;
        template <class A> struct W<List<A>> { A a; }; template <class A, class... R> struct W<List<A, R...>> { A a[2]; };";
    assert_slot(&format!("{lists} typedef W<List<int>> S;"), "", "4+4");
}
