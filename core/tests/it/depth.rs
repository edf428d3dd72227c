//! Every kind of nesting, from shallow to far past its limit, is answered or refused by name. The last depth before a
//! limit takes the most stack, and in wasm an overflow is a trap.

use argscope_core::{File, Report, analyze, render};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{has, report, request};

/// Just under each limit, and under a half, a third and a quarter of it, since a level of text may count as several.
const DEPTHS: [usize; 11] = [8, 20, 30, 41, 62, 84, 126, 150, 254, 510, 1500];
const KERNEL: &str = "\n__global__ void k(S s) {}";

fn nest(open: &str, innermost: &str, close: &str, depth: usize) -> String {
    format!("{}{innermost}{}", open.repeat(depth), close.repeat(depth))
}

/// A line for each level from 1, which may name the level before.
fn chain(depth: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=depth).map(|level| line(level, level - 1) + "\n").collect()
}

#[track_caller]
fn assert_answered_or_refused(read: impl Fn(usize) -> Vec<Report>) {
    for depth in DEPTHS {
        for (case, report) in read(depth).iter().enumerate() {
            let entry = report.functions.first().or(report.records.last());
            let is_answered = entry.is_some_and(|entry| entry.size.is_some());
            let is_refused = depth > DEPTHS[0] && has(report, "limit");
            assert!(is_answered || is_refused, "case {case} at {depth}: {:?}", report.diagnostics.first());
            assert_eq!(render::text(report).is_empty(), entry.is_none());
        }
    }
}

fn cuda(texts: &[String]) -> Vec<Report> {
    texts.iter().map(|text| report(&format!("{text}{KERNEL}"), "--lang cuda")).collect()
}

#[test]
fn the_preprocessor() {
    assert_answered_or_refused(|depth| {
        let mut reports = cuda(&[
            format!("#define F(x) x\ntypedef {} S;", nest("F(", "int", ")", depth)),
            format!(
                "#define M0 int\n{}typedef M{depth} S;",
                chain(depth, |n, m| format!("#define M{n} M{m}"))
            ),
            format!("#if {}\ntypedef int S;\n#endif", nest("(1 ? -", "1", " : 0)", depth)),
            nest("#if 1\n", "typedef int S;\n", "#endif\n", depth),
        ]);
        let mut including = request(&format!("#include \"{depth}.h\"{KERNEL}"), "--lang cuda");
        including.files.push(File::new("0.h", "typedef int S;"));
        for level in 1..=depth {
            including.files.push(File::new(format!("{level}.h"), format!("#include \"{}.h\"", level - 1)));
        }
        reports.push(analyze(&including));
        reports
    });
}

#[test]
fn cxx_syntax() {
    assert_answered_or_refused(|depth| {
        cuda(&[
            format!("struct S {{ char a[{}]; }};", nest("(0 + ", "1", ")", depth)),
            format!("struct S {{ char a[1{}]; }};", " * 1".repeat(depth)),
            format!("struct S {{ {} }};", nest("struct { ", "int i;", " } m;", depth)),
            format!("typedef int {};", nest("(*", "S", ")", depth)),
            format!("template <class T> struct W {{ T t; }}; typedef {} S;", nest("W<", "int", ">", depth)),
            format!(
                "constexpr int f() {{ {} }} struct S {{ char a[f()]; }};",
                nest("if (true) { ", "return 1;", " }", depth)
            ),
        ])
    });
}

#[test]
fn cxx_templates_and_constants() {
    assert_answered_or_refused(|depth| {
        cuda(&[
            format!(
                "template <int N> struct R {{ R<N - 1> r; }}; template <> struct R<0> {{ int i; }}; typedef R<{depth}> S;"
            ),
            format!(
                "template <int N> struct R : R<N - 1> {{}}; template <> struct R<0> {{ int i; }}; typedef R<{depth}> S;"
            ),
            format!(
                "constexpr int f(int n) {{ return n ? f(n - 1) : 1; }} struct S {{ char a[f({depth})]; }};"
            ),
            format!(
                "struct T0 {{ int i; }};\n{}typedef T{depth} S;",
                chain(depth, |n, m| format!("struct T{n} {{ T{m} t; }};"))
            ),
            format!(
                "typedef int T0;\n{}typedef T{depth} S;",
                chain(depth, |n, m| format!("typedef T{m} T{n};"))
            ),
        ])
    });
}

#[test]
fn llvm_types() {
    assert_answered_or_refused(|depth| {
        let types = chain(depth, |n, m| format!("%t{n} = type {{ i8, %t{m} }}"));
        vec![
            report(&format!("declare ptx_kernel void @k({})", nest("{ i8, ", "i32", " }", depth)), ""),
            report(&format!("declare amdgpu_kernel void @k({})", nest("[1 x ", "i32", "]", depth)), ""),
            report(&format!("%t0 = type {{ i32 }}\n{types}declare ptx_kernel void @k(%t{depth})"), ""),
        ]
    });
}

#[test]
#[cfg(feature = "rust")]
fn rust_types() {
    // Unoptimised, syn's native frames take over 2 MiB at the limit. An optimised build needs under 512 KiB.
    #[cfg(not(target_arch = "wasm32"))]
    std::thread::Builder::new().stack_size(8 << 20).spawn(read_nested_rust).unwrap().join().unwrap();
    #[cfg(target_arch = "wasm32")]
    read_nested_rust();
}

#[cfg(feature = "rust")]
fn read_nested_rust() {
    assert_answered_or_refused(|depth| {
        let structs = chain(depth, |n, m| format!("#[repr(C)] struct T{n}(T{m});"));
        let texts = [
            format!("type S = {};", nest("[", "u8", "; 1]", depth)),
            format!("#[repr(C)] struct W<T>(T); type S = {};", nest("W<", "u8", ">", depth)),
            format!("type S = [u8; {}];", nest("(0 + ", "1", ")", depth)),
            format!("type T0 = u8;\n{structs}type S = T{depth};"),
        ];
        texts.map(|text| report(&format!("{text} extern \"C\" {{ fn k(s: S); }}"), "--lang rust")).into()
    });
}
