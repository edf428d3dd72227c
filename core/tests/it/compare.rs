//! Finding the mismatch, and raising no false alarm.

use argscope_core::Severity;
use argscope_core::compare::{self, Cause, Comparison, Input, Settings, Transport, Verdict};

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
fn a_template_is_not_left_over_beside_its_instance() {
    let source = "template <bool B, int N> __global__ void flag(int n) {}\ntemplate __global__ void flag<true, 4>(int);";
    let compiled = "argscope-layout 1\ncode sm_80\nkernel _Z4flagILb1ELi4EEvi\narg offset=0 size=4";
    let comparison = compared((source, ""), (compiled, ""));
    assert_eq!((comparison.pairs.len(), comparison.only_left), (1, Vec::new()));
}

#[test]
fn an_unknown_type_is_neither_a_match_nor_a_mismatch() {
    assert_eq!(kernels("int n, Gone g", "int n, int m").verdict, Verdict::Unknown);
    assert_eq!(kernels("short n, Gone g", "int n, int m").verdict, Verdict::Mismatch);
}

/// A CUDA kernel against a Rust launcher.
fn launched(kernel: &str, launcher: &str, transport: Option<Transport>) -> Comparison {
    let requests = [request(kernel, "--lang cuda"), request(launcher, "--lang rust")];
    let reports = compare::analyze_pair(requests.each_ref(), &|_, _| None);
    let mut settings = Settings::default();
    settings.transport = transport;
    compare::compare_with(
        Input::new("k.cu", &reports[0], None),
        Input::new("host.rs", &reports[1], None),
        settings,
    )
}

fn structs(kernel_members: &str, host_members: &str) -> Comparison {
    let kernel = format!("struct S {{ {kernel_members} }}; __global__ void k(S s) {{}}");
    launched(
        &kernel,
        &format!("#[repr(C)] struct S {{ {host_members} }} extern \"C\" {{ fn k(s: S); }}"),
        None,
    )
}

fn lists(kernel_params: &str, host_params: &str, transport: Option<Transport>) -> Comparison {
    launched(
        &format!("__global__ void k({kernel_params}) {{}}"),
        &format!("extern \"C\" {{ fn k({host_params}); }}"),
        transport,
    )
}

/// The verdict, and the worst difference.
fn graded(comparison: &Comparison) -> (Verdict, Option<(Severity, Cause)>) {
    let worst = comparison.pairs[0].differences.first();
    (comparison.verdict, worst.map(|difference| (difference.severity, difference.cause)))
}

fn message(comparison: &Comparison) -> &str {
    &comparison.pairs[0].differences[0].message
}

#[test]
fn a_member_that_the_host_never_writes_is_a_mismatch_unless_plainly_filler() {
    for member in
        ["int padding", "int pad_h", "int _count", "unsigned char rgba[4]", "bool flip[3]", "int pad[1]"]
    {
        let comparison = structs(&format!("int n; {member}; double d;"), "n: i32, d: f64");
        assert_eq!(
            graded(&comparison),
            (Verdict::Mismatch, Some((Severity::Error, Cause::Missing))),
            "{member}"
        );
    }
    for member in ["char _pad[4]", "unsigned reserved"] {
        let comparison = structs(&format!("int n; {member}; double d;"), "n: i32, d: f64");
        assert_eq!(
            graded(&comparison),
            (Verdict::Match, Some((Severity::Warning, Cause::Missing))),
            "{member}"
        );
    }
}

#[test]
fn the_host_may_write_filler_over_padding_but_not_over_a_member() {
    for filler in ["_pad: [u8; 4]", "pad: u32", "__bindgen_padding_0: u32"] {
        let comparison = structs("int n; double d;", &format!("n: i32, {filler}, d: f64"));
        assert_eq!(graded(&comparison), (Verdict::Match, None), "{filler}");
    }
    assert_eq!(
        structs("int n, count; double d;", "n: i32, _pad: [u8; 4], d: f64").verdict,
        Verdict::Mismatch
    );
}

#[test]
fn structs_of_different_sizes_never_match() {
    let comparison = launched(
        "struct alignas(16) P { float x, y, z; };",
        "#[repr(C)] struct P { x: f32, y: f32, z: f32 }",
        None,
    );
    assert_eq!(graded(&comparison), (Verdict::Mismatch, Some((Severity::Error, Cause::Width))));
}

#[test]
fn bit_fields_may_be_kept_in_an_integer_or_in_bytes() {
    assert_eq!(structs("unsigned a : 3, b : 5; int n;", "bits: u32, n: i32").verdict, Verdict::Match);
    assert_eq!(structs("unsigned a : 3; int n;", "bits: [u8; 1], n: i32").verdict, Verdict::Match);
    assert_eq!(structs("unsigned a : 3, b : 5; int n;", "bits: f32, n: i32").verdict, Verdict::Mismatch);
}

#[test]
fn the_value_that_is_missing_gets_the_blame() {
    let by_name = lists("float *a, float *bias, float *out", "a: *mut f32, out: *mut f32", None);
    assert_eq!(by_name.pairs[0].differences[0].fix, "Add `bias` to host.rs as argument 2.");
    let member = structs("int m, n, k;", "m: i32, k: i32");
    assert_eq!(member.pairs[0].differences[0].fix, "Add `s.n` to host.rs at byte 4.");
    let either = lists("float *a, int rows, int cols, double d", "p: *mut f32, n: i32, x: f64", None);
    assert!(message(&either).contains("one of `rows`, `cols`"), "{}", message(&either));
}

#[test]
fn swapped_names_are_a_warning() {
    let swapped = (Verdict::Match, Some((Severity::Warning, Cause::Order)));
    assert_eq!(graded(&structs("int width, height;", "height: i32, width: i32")), swapped);
    assert_eq!(graded(&lists("int rows, int cols", "cols: i32, rows: i32", None)), swapped);
}

#[test]
fn the_transport_decides_what_is_harmless() {
    use Transport::{OpenCl, Packed, PointerArray};
    use Verdict::{Match, Mismatch, Unknown};
    // Not told, then a pointer array, a packed buffer and OpenCL.
    let cases = [
        ("int n, float *p", "n: i64, p: *mut f32", [Mismatch, Match, Match, Mismatch]),
        ("int n, int m", "n: i64, m: i32", [Mismatch, Match, Mismatch, Mismatch]),
        ("long long n, float *p", "n: i32, p: *mut f32", [Mismatch; 4]),
        ("float x, float *p", "x: f64, p: *mut f32", [Mismatch; 4]),
        ("int n, float4 v", "n: i32, v: [f32; 4]", [Mismatch, Match, Mismatch, Match]),
        ("int n, float4 v", "n: i32, _pad: [u8; 12], v: [f32; 4]", [Mismatch, Mismatch, Match, Mismatch]),
        ("int n", "n: i32, m: i32", [Mismatch, Unknown, Mismatch, Mismatch]),
        ("float *p", "p: u64", [Match, Match, Match, Mismatch]),
    ];
    for (kernel, host, expected) in cases {
        let verdicts = [None, Some(PointerArray), Some(Packed), Some(OpenCl)]
            .map(|way| lists(kernel, host, way).verdict);
        assert_eq!(verdicts, expected, "{kernel} against {host}");
    }
}

#[test]
fn a_raw_packet_must_hold_the_hidden_arguments() {
    let kernel = "argscope-layout 1\ncode gfx942\nkernel k size=12\narg offset=0 size=8 kind=pointer\narg offset=8 size=4 kind=hidden_block_count_x";
    let verdict = |members: &str, transport| {
        let requests = [request(kernel, ""), request(&format!("#[repr(C)] struct Args {{ {members} }}"), "")];
        let reports = compare::analyze_pair(requests.each_ref(), &|_, _| None);
        let mut settings = Settings::default();
        settings.transport = Some(transport);
        compare::compare_with(Input::new("", &reports[0], None), Input::new("", &reports[1], None), settings)
            .verdict
    };
    assert_eq!(verdict("p: u64", Transport::Packed), Verdict::Match);
    assert_eq!(verdict("p: u64", Transport::Hsa), Verdict::Mismatch);
    assert_eq!(verdict("p: u64, blocks: u32", Transport::Hsa), Verdict::Match);
}

fn sources(left: &str, right: &str) -> Verdict {
    let text = |kernels: &str| kernels.replace("void", "__global__ void");
    compared((&text(left), "--lang cuda"), (&text(right), "--lang cuda")).verdict
}

#[test]
fn the_order_of_declarations_does_not_change_the_pairs() {
    assert_eq!(
        sources("void k(float) {} void k(double) {}", "void k(double) {} void k(float) {}"),
        Verdict::Match
    );
    let scoped = |first: &str, second: &str| {
        format!("namespace {first} {{ void k(float) {{}} }} namespace {second} {{ void k(double) {{}} }}")
    };
    assert_eq!(sources(&scoped("a", "b"), &scoped("a", "b")), Verdict::Match);
    assert_eq!(sources(&scoped("a", "b"), &scoped("b", "a")), Verdict::Mismatch);
}

#[test]
fn a_match_with_a_binary_says_that_only_sizes_were_compared() {
    let source = "struct Camera { float fov; int width; };\nextern \"C\" __global__ void k(Camera camera) {}";
    let binary = "argscope-layout 1\ncode sm_90\nkernel k\narg offset=0 size=8";
    for sides in [[source, binary], [binary, source]] {
        let comparison = compared((sides[0], ""), (sides[1], ""));
        assert_eq!(comparison.verdict, Verdict::Match);
        assert!(comparison.pairs[0].unchecked[0].starts_with("all but the size of `camera`"));
    }
    assert!(compared((source, ""), (source, "")).pairs[0].unchecked.is_empty());
}

#[test]
fn overloads_and_instances_find_their_symbols() {
    let source = "__global__ void k(float) {} __global__ void k(double) {}
        template <class T> __global__ void t(T) {}
        template __global__ void t<int64_t>(int64_t); template __global__ void t<uint8_t>(uint8_t);";
    let binary = "argscope-layout 1\ncode sm_90
        kernel _Z1tIhEvT_\narg offset=0 size=1\nkernel _Z1tIlEvT_\narg offset=0 size=8
        kernel _Z1kd\narg offset=0 size=8\nkernel _Z1kf\narg offset=0 size=4";
    let comparison = compared((source, ""), (binary, ""));
    assert_eq!((comparison.verdict, comparison.pairs.len()), (Verdict::Match, 4));
}

#[test]
fn kernels_that_were_not_compared_prevent_a_match() {
    assert_eq!(
        sources("void a(int) {} void b(float) {}", "void a(int) {} void c(double) {}"),
        Verdict::Unknown
    );
    let with_struct = |kernels: &str| format!("struct S {{ int n; }}; {kernels}");
    assert_eq!(
        sources(&with_struct("void a(int) {} void b(int) {}"), &with_struct("void c(int) {} void d(int) {}")),
        Verdict::Unknown
    );
    assert_eq!(sources("void a(int) {} void b(float) {}", "void b(float) {}"), Verdict::Match);
}

#[test]
fn a_headers_kernel_is_not_taken_for_the_argument_struct() {
    let mut host = request("#include \"util.h\"\nstruct Args { float *p; int n; };", "--lang hip");
    host.files.push(argscope_core::File::new("util.h", "__global__ void helper(double d) {}"));
    let kernel =
        request("argscope-layout 1\ncode gfx942\nkernel gemm\narg offset=0 size=8\narg offset=8 size=4", "");
    let reports = compare::analyze_pair([&host, &kernel], &|_, _| None);
    let comparison = compare::compare(Input::new("", &reports[0], None), Input::new("", &reports[1], None));
    assert_eq!((comparison.verdict, comparison.pairs[0].left.as_str()), (Verdict::Match, "Args"));
}

#[test]
fn the_setting_that_causes_a_difference_is_named() {
    let text = "__global__ void k(long n) {}";
    let requests = [request(text, "--target sm_80"), request(text, "--target sm_90 --host windows")];
    let reports = compare::analyze_pair(requests.each_ref(), &|_, _| None);
    let inputs = reports.each_ref().map(|report| Input::new("", report, None));
    let comparison =
        compare::compare_requests(requests.each_ref(), inputs, Settings::default(), &|_, _| None);
    assert!(message(&comparison).ends_with("The cause is `--host`."), "{}", message(&comparison));
    assert_eq!(comparison.right, "Windows");
}

#[test]
fn a_lone_struct_is_held_against_the_struct_that_it_mirrors() {
    let kernel = |params: &str| {
        format!("struct alignas(16) P {{ float rate, step, gain; }}; __global__ void k({params}) {{}}")
    };
    let host =
        |members: &str| format!("#[repr(C)] struct Mirror {{ rate: f32, step: f32, gain: f32, {members} }}");
    for params in ["P p", "float *out, P p", "const P *p"] {
        assert_eq!(
            graded(&launched(&kernel(params), &host(""), None)).1,
            Some((Severity::Error, Cause::Width)),
            "{params}"
        );
        assert_eq!(graded(&launched(&kernel(params), &host("_pad: u32"), None)).1, None, "{params}");
    }
}

#[test]
fn the_host_may_write_the_fourth_lane_of_an_opencl_vector_of_three() {
    let kernel = "struct S { float3 v; float x; }; kernel void k(struct S s) {}";
    let host = "#[repr(C)] struct S { v: [f32; 4], x: f32, _pad: [u8; 12] }";
    assert_eq!(graded(&compared((kernel, "--lang opencl"), (host, "--lang rust"))), (Verdict::Match, None));
}

#[test]
fn what_pointers_point_at_is_compared() {
    let warned = (Verdict::Match, Some((Severity::Warning, Cause::Pointee)));
    assert_eq!(graded(&lists("double *p", "p: *mut f32", None)), warned);
    assert_eq!(
        graded(&lists("float4 *p, char *bytes", "p: *mut f32, bytes: *mut f64", None)),
        (Verdict::Match, None)
    );
    let kernel = "struct alignas(16) P { float a, b, c; }; __global__ void k(const P *items) {}";
    let host = "#[repr(C)] struct P { a: f32, b: f32, c: f32 } extern \"C\" { fn k(items: *const P); }";
    assert_eq!(
        graded(&launched(kernel, host, None)),
        (Verdict::Mismatch, Some((Severity::Error, Cause::Width)))
    );
}
