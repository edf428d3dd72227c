//! Input that is huge in what it describes is answered; input past a limit is refused by name.

use argscope_core::query::{self, Overlay};
use argscope_core::render;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::report;

fn doubling(first: &str, next: impl Fn(usize) -> String, levels: usize) -> String {
    (1..=levels).fold(first.to_owned(), |text, level| text + "\n" + &next(level))
}

#[test]
#[cfg(feature = "rust")]
fn a_rust_cuda_struct_is_spelled_once() {
    let next = |n| format!("#[repr(C)] struct T{n}(T{0}, T{0});", n - 1);
    let text = doubling("#[repr(C)] struct T0(u8);", next, 30) + "\n#[kernel] pub unsafe fn k(t: T30) {}";
    assert!(render::probe(&report(&text, "--lang rust")).len() < 1 << 20);
}

#[test]
fn cost_does_not_follow_the_element_count() {
    let nested = |gap: &str| {
        doubling("%t0 = type { i16 }", |n| format!("%t{n} = type {{ %t{0}, {gap}%t{0} }}", n - 1), 40)
            + "\ndeclare ptx_kernel void @k(%t40)"
    };
    let structs =
        doubling("struct T0 { short s; };", |n| format!("struct T{n} {{ T{0} a, b; }};", n - 1), 40)
            + "\n__global__ void k(T40 t) {}";
    let cases = [
        ("declare ptx_kernel void @k([1000000 x i8])".to_owned(), 1_000_000),
        (nested(""), 1 << 40),
        (nested("i8, "), (1 << 41) - 1),
        (structs, 1 << 40),
    ];
    for (text, pieces) in cases {
        for flags in ["--target sm_90", "--target gfx942"] {
            let report = report(&text, flags);
            assert_eq!(report.functions[0].piece_count, Some(pieces));
            assert!(
                query::diagram(&report, &report.functions[0], Overlay::default()).sections[0].rows.len()
                    < 100
            );
            assert!(
                render::assembly(&report).len() + render::probe(&report).len() + render::text(&report).len()
                    < 1 << 20
            );
        }
    }
}

#[test]
fn unions_and_generics_that_double_are_answered() {
    let unions = doubling("union U0 { int i; };", |n| format!("union U{n} {{ U{0} a, b; }};", n - 1), 55)
        + "\n__global__ void k(U55 u) {}";
    assert!(render::text(&report(&unions, "")).contains("4 bytes"));
    let generics = doubling(
        "#[repr(C)] struct G0<T>(T);",
        |n| format!("#[repr(C)] struct G{n}<T>(G{0}<T>, G{0}<T>);", n - 1),
        30,
    );
    assert_eq!(
        report(&(generics + "extern \"C\" { fn k(g: G30<u8>); }"), "").functions[0].size,
        Some(1 << 30)
    );
}

#[test]
fn each_limit_is_named() {
    let deep = |open: &str, close: &str| open.repeat(5000) + "i8" + &close.repeat(5000);
    let kernel = "\n__global__ void k(S s) {}";
    let cases = [
        (format!("declare void @f({})", deep("{", "}")), "nesting"),
        (
            doubling("%t0 = type i8", |n| format!("%t{n} = type {{ %t{} }}", n - 1), 5000)
                + "\ndeclare void @f(%t5000)",
            "nesting",
        ),
        ("declare void @f([4294967296 x [4294967296 x i8]])".to_owned(), "object size"),
        ("declare void @f(<5000 x i8>)".to_owned(), "lanes"),
        (
            doubling("#define M0 x x", |n| format!("#define M{n} M{0} M{0}", n - 1), 50) + "\nM50" + kernel,
            "macro expansion",
        ),
        (format!("#define F(x) x\n{}{kernel}", deep("F(", ")")), "macro"),
        (
            format!("template <int N> struct R {{ R<N + 1> a, b; R<N + 2> c; }}; typedef R<0> S;{kernel}"),
            "nesting",
        ),
        (
            format!("template <class T> struct R {{ R<R<T>> a; R<T *> b; }}; typedef R<int> S;{kernel}"),
            "nesting",
        ),
        (format!("struct S {{ char a[{}]; }};{kernel}", deep("(", ")")), "nesting"),
        (format!("struct S {{ {} }};{kernel}", deep("struct {", "};")), "nesting"),
        (format!("struct S {{ char a[1ll << 40][1ll << 40]; }};{kernel}"), "object size"),
        (format!("#[repr(C)] struct S({});", deep("[", "; 1]")), "nesting"),
        (format!("#[repr(C)] struct S({});", deep("Option<", ">")), "nesting"),
    ];
    for (text, limit) in cases {
        let found = report(&text, "").diagnostics;
        assert!(
            found.iter().any(|found| found.code == "limit" && found.message.contains(limit)),
            "{limit}: {:?}",
            &found[..found.len().min(3)]
        );
    }
}

#[test]
fn an_include_cycle_ends() {
    let mut request = crate::request("#include \"a.h\"", "--lang cuda");
    request.files.push(argscope_core::File::new("a.h", "#include \"a.h\"\n#include \"a.h\""));
    assert!(argscope_core::analyze(&request).diagnostics[0].message.ends_with("does `a.h` include itself?"));
}

#[test]
#[cfg(not(target_arch = "wasm32"))]
fn decompression_is_bounded() {
    let mut bundle =
        std::fs::read(argscope_testkit::recording::folder().join("binaries/compressed.hipfb")).unwrap();
    bundle[16..24].copy_from_slice(&(1u64 << 40).to_le_bytes());
    assert!(argscope_core::read_binary(&bundle).unwrap_err().to_string().contains("over the limit"));
}

#[test]
fn a_method_cut_off_at_its_parenthesis_is_an_error() {
    assert!(report("struct S { int f(};", "").has_errors());
}

#[test]
fn thousands_of_using_directives_stay_within_the_steps() {
    let mut text = String::new();
    for number in 0..3000 {
        text += &format!("namespace n{number} {{ typedef short T{number}; }}\nusing namespace n{number};\n");
    }
    // `Far` is reached through another directive, and `Late` comes into sight only after the first kernel.
    text += "namespace far { typedef double Far; } namespace n7 { using namespace far; }
        namespace late { typedef long Late; }
        __global__ void early(Late unseen) {}
        using namespace late;
        __global__ void k(T0 first, ::T2999 last, Far far, Late late) {}";
    let report = report(&text, "");
    assert_eq!(crate::slots(&report.functions[0]), "?+?");
    assert_eq!(crate::slots(&report.functions[1]), "0+2 2+2 8+8 16+8");
}

#[test]
fn what_a_view_leaves_out_is_named() {
    let remarks = |text: &str| {
        let report = report(text, "");
        argscope_core::query::diagram(&report, &report.functions[0], Default::default()).remarks.join(" ")
    };
    let listed = |count: usize, item: &str, separator: &str| {
        (0..count).map(|number| format!("{item}{number}")).collect::<Vec<_>>().join(separator)
    };
    let union = |count| format!("union U {{ {}; }};\n__global__ void k(U u);", listed(count, "int m", "; "));
    assert!(!remarks(&union(8)).contains("lanes"));
    assert!(remarks(&union(9)).contains("at most 8 lanes"));
    assert!(
        remarks(&format!("__global__ void k({});", listed(513, "int p", ", "))).contains("the first 512")
    );

    let text = format!("define void @f({}) {{\n  ret void\n}}", listed(65, "ptr addrspace(5) %p", ", "));
    let report = report(&text, "--target gfx942");
    assert!(report.functions[0].params[64].passing.as_ref().unwrap().contains("first 64 private pointers"));
}
