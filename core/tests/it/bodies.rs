//! The listing follows the body, and only what is sure is called unread.

use argscope_core::{Function, Site, render};
use argscope_testkit::bodies;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{has, report};

const STRUCTS: &str =
    "struct In { int x, y; };\nstruct P { float a; int b; In in; float t[4]; float *data; };\n";
const ALL_BUT_N: &str = "n";

fn unread_of(function: &Function) -> String {
    function.unread.as_ref().map_or("no body".to_owned(), |paths| paths.join(" "))
}

/// What the kernel `k(P p, int n)` with this body leaves unread, after these helpers.
#[track_caller]
fn unread(helpers: &str, body: &str) -> String {
    let text = format!("{STRUCTS}{helpers}\n__global__ void k(P p, int n) {{{body}}}");
    unread_of(report(&text, "--lang cuda").function("k").unwrap())
}

#[test]
fn members_are_read_one_by_one() {
    assert_eq!(unread("", "f(p.a, p.in.y, n);"), "p.b p.in.x p.t p.data");
    assert_eq!(unread("", "p.data[0] = p.t[n];"), "p.a p.b p.in");
    assert_eq!(unread("", "f(&p.data[1], n & p.b, (n + 1) & p.in.x, sizeof(p));"), "p.a p.in.y p.t");
    assert_eq!(unread("", "In copy = p.in; other.p = 1;"), "p.a p.b p.t p.data n");
    assert_eq!(unread("", "auto g = [=] { return p.b; };"), "p.a p.in p.t p.data n");
    assert_eq!(unread("", ""), "no body");
    assert_eq!(unread("", "return;"), "p n");
}

#[test]
#[cfg(feature = "rust")]
fn a_rust_kernel_reads_the_fields_that_it_names() {
    let unread = |items: &str, body: &str| {
        let text = format!(
            "#[repr(C)] struct In(i32, i32); #[repr(C)] struct P {{ a: f32, b: i32, inner: In, t: [f32; 4] }} {items}
            pub unsafe extern \"ptx-kernel\" fn k(p: P, n: i32) {{{body}}}"
        );
        unread_of(report(&text, "--lang rust").function("k").unwrap())
    };
    assert_eq!(unread("", "f(p.a, p.inner.1, 0..n);"), "p.b p.inner.0 p.t");
    assert_eq!(unread("", "if !(p.t[1] > 0.0) { p.inner.sum(); other.n; }"), "p.a p.b n");
    assert_eq!(unread("macro_rules! stop { () => {} }", "stop!(); f(p.b);"), "p.a p.inner p.t n");
    assert_eq!(unread("", ""), "no body");
    for body in [
        "f(p);",
        "f(&p.a);",
        "f(&raw const (p.a));",
        "p.b();",
        "addr_of!(p.a);",
        "println!(\"{p:?}\");",
        "P { a: 0.0, ..p };",
    ] {
        assert_eq!(unread("", body), ALL_BUT_N, "{body}");
    }
    assert_eq!(unread("impl Drop for P {}", "f(p.a);"), ALL_BUT_N);
    assert_eq!(unread("", "include!(\"body.rs\");"), "");
}

#[test]
fn an_address_reads_all_that_it_can_reach() {
    let bodies = [
        "f((&p.a)[1]);",
        "f(*(float4 *)&p.a);",
        "f((uintptr_t)&p.b);",
        "f(&(p.in));",
        "f(reinterpret_cast<float4 &>(p.a));",
        "f((float4 &)p.a);",
        "f(p.t);",
        "f(p.t[4]);",
        "f(&p.t[1]);",
        "return &p.a;",
        "P q = p;",
        "p.method();",
        "asm(\"\" :: \"l\"(&p));",
    ];
    for body in bodies {
        assert_eq!(unread("", body), ALL_BUT_N, "{body}");
    }
}

#[test]
fn helpers_in_sight_are_followed() {
    let only_b = "p.a p.in p.t p.data n";
    let cases = [
        ("__device__ int h(const P &s) { return s.b; }", "h(p);", only_b),
        (
            "__device__ int h(int, P s);\n__device__ int h(int m, P s) { return s.b; }",
            "h(f(1, 2), p);",
            only_b,
        ),
        (
            "__device__ int h(const P *s) { return s->b; }\n__device__ int g(const P *s) { return h(s); }",
            "g(&p);",
            only_b,
        ),
        ("template <int N, class T> __device__ int h(T &s) { return s.b; }", "h<2>(p);", only_b),
        ("__device__ int h(In in) { return in.y; }", "h(p.in);", "p.a p.b p.in.x p.t p.data n"),
        (
            "__device__ int h(P s, int) { return s.b; }\n__device__ int h(P s, float) { return s.a; }",
            "h(p, 1);",
            "p.in p.t p.data n",
        ),
        ("__device__ int h(const P &s);", "h(p);", ALL_BUT_N),
        ("__device__ int h(const P &s) { return h(s); }", "h(p);", ALL_BUT_N),
        ("__device__ int h(const In *s) { return s[1].x; }", "h(&p.in);", ALL_BUT_N),
        ("__device__ int h(const P &s) { return s.b; }", "auto h = g; h(p);", ALL_BUT_N),
        (
            "struct Q { int b; __device__ Q(P p) : b(p.a) {} };\n__device__ int h(Q s) { return s.b; }",
            "h(p);",
            ALL_BUT_N,
        ),
        ("struct Q;\ntemplate <class T> __device__ int h(T s) { return s.b; }", "h<Q>(p);", ALL_BUT_N),
    ];
    for (helpers, body, expected) in cases {
        assert_eq!(unread(helpers, body), expected, "{helpers} {body}");
    }
}

#[test]
fn text_that_is_out_of_sight_may_read_anything() {
    assert_eq!(unread("", "LOAD_ALL; f(p.a);"), "");
    assert_eq!(unread("", "\n#include \"body.inc\"\n"), "no body");
    assert_eq!(unread("", "f(p.a);\n#include \"body.inc\"\n"), "");
    assert_eq!(unread("#include \"missing.h\"", "step(p.a);"), "");
    assert_eq!(unread("#include \"missing.h\"", "p.a = 1;\n#ifdef MORE\np.b = 1;\n#endif\n"), "");
    assert_eq!(
        unread("#include \"missing.h\"", "int i = threadIdx.x; p.data[i] = sqrtf(p.a);"),
        "p.b p.in p.t n"
    );
    assert_eq!(unread("#define LOAD p.b", "f(LOAD);"), "p.a p.in p.t p.data n");
    let specialized = "template <int N> __global__ void k(int a, int b) { f(a); }\n\
                       template <> __global__ void k<1>(int a, int b) { f(b); }";
    for function in &report(specialized, "--lang cuda").functions {
        assert!(!function.unread.iter().flatten().any(|path| path == "b"), "{}", function.name);
    }
}

#[test]
fn random_bodies_leave_exactly_the_rest_unread() {
    for number in 0..100 {
        let drawn = bodies::function(1, number);
        let report = report(&drawn.text, "--lang hip");
        let Some(unread) = &report.function(&drawn.name).unwrap().unread else {
            assert_eq!(drawn.used, [""; 0]);
            continue;
        };
        for leaf in &drawn.leaves {
            let covers = |path: &String| {
                leaf.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            assert_eq!(unread.iter().any(covers), !drawn.used.contains(leaf), "{leaf} in {}", drawn.text);
        }
    }
}

#[test]
fn bodies_in_ir() {
    let unread = |body: &str| {
        let text = format!(
            "%S = type {{ i32, i32, [4 x float] }}\n\
             define i32 @second(ptr %s) {{\n %p = getelementptr i8, ptr %s, i64 4\n %v = load i32, ptr %p\n ret i32 %v\n}}\n\
             define ptx_kernel void @k(ptr byval(%S) %s, {{ i8, i64 }} %pair, i32 %n) {{\n{body}\n ret void\n}}"
        );
        unread_of(report(&text, "").function("k").unwrap())
    };
    assert_eq!(unread(""), "no body");
    assert_eq!(
        unread("%p = getelementptr %S, ptr %s, i32 0, i32 2, i32 1\n%v = load float, ptr %p"),
        "s.0 s.1 pair n"
    );
    assert_eq!(
        unread("%v = call i32 @second(ptr %s)\n%w = extractvalue { i8, i64 } %pair, 1"),
        "s.0 s.2 pair.0 n"
    );
    assert_eq!(unread("%p = getelementptr float, ptr %s, i32 %n\n%v = load float, ptr %p"), "pair");
    assert_eq!(
        unread(
            "%p = phi ptr [ %s, %0 ], [ %q, %l ]\n%v = load i32, ptr %p\n%q = getelementptr i8, ptr %p, i64 4"
        ),
        "pair n"
    );
    assert_eq!(unread("store ptr %s, ptr null"), "pair n");
    assert_eq!(unread("  #dbg_value(ptr %s, !1, !DIExpression(), !2)\n%m = add i32 %n, 1"), "s pair");
    assert_eq!(unread("call void @llvm.memcpy.p0.p0.i64(ptr null, ptr %s, i64 8, i1 false)"), "s.2 pair n");
    assert_eq!(
        unread(
            "%a = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()\n%v = load i32, ptr addrspace(4) %a"
        ),
        ""
    );
}

#[test]
fn the_listing_follows_the_body_unless_every_field_is_asked_for() {
    let text = format!("{STRUCTS}__global__ void k(P p, int n) {{ *p.data = p.t[1]; }}");
    let loads = |flags: &str| report(&text, &format!("--lang cuda {flags}")).functions[0].load_count;
    assert_eq!(loads(""), Some(2));
    assert_eq!(loads("--every-field"), Some(6));
    assert_eq!(loads("--unused p.data"), Some(1));
    assert_eq!(loads("--every-field --unused k:p.t --unused 0.in"), Some(3));
    assert!(has(&report(&text, "--lang cuda --unused p.absent"), "unknown-parameter"));

    let following = report(&text, "--lang cuda");
    assert_eq!(render::probe(&following).matches(" = load ").count(), 2);
    assert!(
        render::assembly(&following)
            .contains("// The listing is for one use of each field that the body may read.")
    );
}

#[test]
fn one_element_of_a_huge_array_costs_no_more_than_a_small_one() {
    let text = "struct H { float a[100000000], b[100000000]; };\n__global__ void k(H h, int n) { f(h.a[7], h.b[n]); }";
    assert_eq!(report(text, "--lang cuda").functions[0].load_count, Some(100_000_002));
    assert!(report(text, "--lang hip").functions[0].approximate.is_some());
}

#[test]
fn the_plan_is_data() {
    let device = report("declare void @f({ i32, i32, i8 } alignstack(8) %p)", "");
    let param = &device.functions[0].params[0];
    let pieces: Vec<_> = param.pieces().into_iter().map(|piece| (piece.offset, piece.type_name)).collect();
    assert_eq!(pieces, [(0, "i32".to_owned()), (4, "i32".to_owned()), (8, "i8".to_owned())]);
    let accesses = param.accesses();
    let listed: Vec<_> = accesses
        .iter()
        .map(|access| (access.site, access.offset, access.size, access.opcode.as_str()))
        .collect();
    assert_eq!(listed[..2], [(Site::Callee, 0, 8, "ld.param.v2.b32"), (Site::Callee, 8, 1, "ld.param.b8")]);
    assert_eq!(listed[2], (Site::Caller, 0, 8, "st.param.v2.b32"));
    assert!(accesses[0].reason.contains("a following piece is i8, not i32"));

    let kernel = report("declare amdgpu_kernel void @k(i32 %a, i32 %b)", "");
    let shared = &kernel.functions[0].params[1].accesses()[0];
    assert_eq!((shared.offset, shared.block_offset, shared.size), (-4, Some(0), 8));
    let text = render::without_colours(&render::explained_text(&kernel));
    assert!(text.contains("s_load_dwordx2  a, b: The vectoriser joined 2"), "{text}");
    assert!(render::plan_markdown(&kernel.functions[0]).contains("| 0 | 8 | `s_load_dwordx2` | a, b |"));
}

#[test]
fn preloaded_registers_are_neither_the_pointer_nor_overwritten() {
    let listing = render::assembly(&report(
        "__global__ void k(int *p, int a, int b, double c) {}",
        "--lang hip --preload 3",
    ));
    assert!(
        listing.contains("s5       i32    b+0") && listing.contains("s_load_dwordx2 s[8:9], s[0:1], 0x10"),
        "{listing}"
    );
}

#[test]
fn offsets_as_machine_code_has_them() {
    let table = |flags: &str| {
        render::without_colours(&render::text(&report("__global__ void k(int *p, int n) {}", flags)))
    };
    assert!(table("--offsets address").contains("c[0x0][0x218]"));
    assert!(table("--offsets address --target sm_75").contains("c[0x0][0x168]"));
    assert!(table("--offsets hex").contains(" 0x8 "));
    assert!(!table("--offsets address --target gfx942").contains("c[0x0]"));
}
