//! CUDA, HIP, OpenCL and Rust: what is refused, what is warned about, and what is never guessed.

use argscope_core::{File, Language, analyze};

use crate::{first_slots, has, only, report, request, samples, slots};

#[test]
fn the_language_follows_the_content() {
    let languages = [
        ("cu", Language::Cuda),
        ("hip", Language::Hip),
        ("cl", Language::OpenCl),
        ("ll", Language::Llvm),
        ("rs", Language::Rust),
    ];
    for (name, text) in samples().into_iter().filter(|(name, _)| name != "compiled.cu") {
        let report = report(&text, "");
        assert_eq!(report.language, languages.iter().find(|own| name.ends_with(own.0)).unwrap().1, "{name}");
        assert!(!report.has_errors() && !report.functions.is_empty(), "{name}: {:#?}", report.diagnostics);
    }
}

#[test]
fn an_unknown_type_is_fine_behind_a_pointer_and_can_be_supplied() {
    let text = "#include \"gone.h\"\nstruct P { int n; at::Philox state; char c; };\n__global__ void k(Gone *a, P p, int b) {}";
    let report = report(text, "");
    assert_eq!(slots(&report.functions[0]), "0+8 ?+? ?+4");
    assert_eq!(
        report.functions[0].params[1].fields.iter().map(|field| field.offset).collect::<Vec<_>>(),
        [Some(0), None, None]
    );
    assert_eq!(only(&report, "unknown-type").missing_type.as_deref(), Some("at::Philox"));
    assert_eq!(first_slots(text, "--assume at::Philox=24:8"), "0+8 8+40 48+4");
    assert_eq!(first_slots(text, "--assume Philox=short"), "0+8 8+8 16+4");
}

#[test]
fn nothing_unread_is_guessed() {
    let bodies = [
        "int a; MEMBERS(x); int b;",
        "int a; MEMBERS",
        "ALIGNED(16) int a;",
        "int a ALIGNED(16);",
        "int a[GONE];",
        "int a : GONE;",
        "int a;\n#include \"members.h\"\n",
    ];
    let heads = [
        "struct ALIGNED(16) S { int a; };",
        "struct S { char c; int a; } PACKED;",
        "struct S : Gone {};",
        "enum S { A = GONE };",
    ];
    for definition in
        bodies.map(|body| format!("struct S {{ {body} }};")).iter().map(String::as_str).chain(heads)
    {
        let text = format!("{definition}\n__global__ void k(int n, S s) {{}}");
        assert_eq!(first_slots(&text, ""), "0+4 ?+?", "{definition}");
        assert!(report(&text, "").has_errors(), "{definition}");
    }
    assert_eq!(first_slots("__global__ void k(int n, float *p EXTRA_ARGS) {}", ""), "0+4 ?+?");
}

#[test]
fn harmless_unknown_macros_are_passed_over() {
    let text = "NAMESPACE_BEGIN\nstruct S { HOST_DEVICE int get() const { return a; } int a; };\nREGISTER(x)\n\
        static __global__ void BOUNDS(256) k(GRID_CONSTANT S const s, const float * RESTRICT p) {}\nNAMESPACE_END";
    assert_eq!(first_slots(text, ""), "0+4 8+8");
}

#[test]
fn a_member_that_hangs_on_a_missing_header_is_doubted() {
    let text = "#include \"config.h\"\nstruct S { int a;\n#ifdef WITH_B\nint b;\n#endif\n};\n__global__ void k(S s) {}";
    assert!(only(&report(text, ""), "doubtful-macro").message.contains("WITH_B"));
    let mut request = request(text, "");
    request.files.push(File::new("include/config.h", "#pragma once\n#define WITH_B"));
    let report = analyze(&request);
    assert_eq!((slots(&report.functions[0]).as_str(), report.diagnostics.len()), ("0+8", 0));
}

#[test]
fn template_kernels() {
    let text = "template <class T, int N> __global__ void k(T *p, int n) {}\ntemplate <class T, class... Ts> __global__ void v(char c, T value, Ts... rest) {}";
    let open = report(text, "");
    assert_eq!(open.functions.iter().map(slots).collect::<Vec<_>>(), ["0+8 8+4", "0+1 ?+? ?+?"]);
    assert!(open.diagnostics[0].help.as_ref().unwrap().contains("--instantiate 'v<class T, class... Ts>'"));
    let given = report(text, "--instantiate v<double, char, int>");
    assert_eq!(
        (slots(given.function("v<double, char, int>").unwrap()).as_str(), given.has_errors()),
        ("0+1 8+8 16+1 20+4", false)
    );
    let explicit = report(
        "template <class T> __global__ void k(T value) {}\ntemplate __global__ void k<short>(short);",
        "",
    );
    let [only] = &explicit.functions[..] else { panic!("the open template is listed too") };
    assert_eq!((only.name.as_str(), only.params[0].name.as_str(), only.size), ("k<short>", "value", Some(2)));
}

#[test]
fn an_undecided_specialisation_is_not_guessed() {
    let text = "template <class T> struct B { T *p; }; template <> struct B<int> { char c; };\ntemplate <class T> __global__ void k(B<T> b) {}";
    assert_eq!(first_slots(text, ""), "?+?");
}

#[test]
fn the_hosts_view_is_checked() {
    let warning = |members: &str, flags| {
        let report =
            report(&format!("struct E {{}}; struct S {{ {members} }};\n__global__ void k(S s) {{}}"), flags);
        only(&report, "host-device-mismatch").message.clone()
    };
    assert_eq!(
        warning("int a;\n#ifdef __CUDA_ARCH__\nint b;\n#endif\nfloat w;", ""),
        "`s.b` is at offset 4 on the device, but the host lacks it"
    );
    assert_eq!(
        warning("double d; int a;\n#ifdef __CUDA_ARCH__\nint b;\n#endif\n", ""),
        "`s.b` is at offset 12 on the device, but the host lacks it"
    );
    assert_eq!(
        warning("char c; long double d;", "--lang hip"),
        "`s.d` is 8 bytes on the device, but 16 bytes on the host"
    );
    assert_eq!(
        warning("[[no_unique_address]] E e; int i;", "--host windows"),
        "`s.i` is at offset 0 on the device, but at offset 4 on the host"
    );
    assert!(!has(
        &report("#ifdef __CUDA_ARCH__\n#endif\nstruct S { int a; };\n__global__ void k(S s) {}", ""),
        "host-device-mismatch"
    ));
}

#[test]
fn packing_on_windows_spares_only_built_in_types_that_state_an_alignment() {
    for (name, size) in [("double3", 25), ("float1", 5), ("dim3", 13), ("cudaExtent", 25), ("float2", 16)] {
        let text = format!("#pragma pack(1)\nstruct S {{ char c; {name} v; }};\n__global__ void k(S s) {{}}");
        assert_eq!(first_slots(&text, "--host windows --compiler clang"), format!("0+{size}"), "{name}");
    }
}

#[test]
fn what_the_compilers_refuse() {
    for param in ["bool b", "size_t n", "float *p", "struct S s"] {
        only(
            &report(&format!("struct S {{ bool b; }};\n__kernel void k({param}) {{}}"), ""),
            "refused-parameter",
        );
    }
    let rvalue = "__global__ void k(int &&n) {}";
    assert!(
        has(&report(rvalue, ""), "refused-parameter")
            && !has(&report(rvalue, "--compiler clang"), "refused-parameter")
    );
    let large = report("struct B { int n; float *items[5000]; };\n__global__ void k(B b) {}", "");
    assert!(only(&large, "parameter-limit").help.as_ref().unwrap().contains("`b.items` (40000 bytes)"));
    only(&report("struct S { char c; int i; }; static_assert(sizeof(S) == 5);", ""), "static-assert");
}

#[test]
fn opencl_address_spaces_and_handles() {
    let text = "kernel void k(int n, float3 v, local float *a, constant int *c, read_only image2d_t i, sampler_t s) {}";
    assert_eq!(first_slots(text, "--lang opencl"), "0+4 16+16 32+4 40+8 48+8 56+8");
    assert_eq!(first_slots(text, "--lang opencl --target sm_80"), "0+4 16+16 32+8 40+8 48+8 56+8");
}

#[test]
fn rust_promises_only_some_layouts() {
    let text = "const N: usize = 2 * 3;\ntype Id = u16;\nmod ffi { #[repr(C)] pub struct B<T, const M: usize> { t: [T; M] } }\n\
        struct Loose { a: u8 }\nimpl Loose { fn f(&self) { let _ = |x| x < 1; } }\n\
        unsafe extern \"C\" { pub fn k(a: ffi::B<Id, { N + 1 }>, p: Option<&u8>, l: Loose, n: i32); }";
    let report = report(text, "--lang rust");
    assert_eq!(slots(&report.functions[0]), "0+14 16+8 ?+? ?+4");
    assert!(only(&report, "no-guaranteed-layout").message.contains("`Loose`") && !report.has_errors());
}

#[test]
fn a_missing_semicolon_costs_no_kernel() {
    let report = report("struct A { int x; }\n__global__ void k(A a) {}", "");
    assert_eq!((only(&report, "syntax").line, slots(&report.functions[0]).as_str()), (Some(2), "0+4"));
}

#[test]
fn a_later_declaration_hides_nothing() {
    assert_eq!(
        first_slots(
            "struct S { int a; };\nnamespace n { __global__ void k(S s) {} struct S { double d; }; }",
            ""
        ),
        "0+4"
    );
}

const PRECISION: &str = "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n\
    struct S { real x; };\n__global__ void by_value(S s) {}\n__global__ void by_pointer(real *p, int n) {}";

#[test]
fn only_what_depends_on_a_missing_header_is_assumed() {
    let text = format!("#include <cstdio>\n#include \"config.h\"\n{PRECISION}");
    let doubted = report(&text, "");
    assert_eq!(doubted.missing_headers, ["config.h"]);
    assert_eq!(doubted.functions[0].assumptions, ["the missing `config.h` does not define `WIDE`"]);
    assert_eq!(doubted.functions[1].assumptions, [""; 0]);
    assert_eq!(only(&doubted, "doubtful-macro").function.as_deref(), Some("by_value"));
}

#[test]
fn a_macro_that_nothing_defines_is_a_switch() {
    let report = report(PRECISION, "");
    assert_eq!(report.switches, ["WIDE"]);
    assert_eq!(report.functions[0].assumptions, [""; 0]);
    only(&report, "macro-switch");
}

#[test]
fn a_condition_around_a_whole_kernel_casts_no_doubt_unless_it_has_another_form() {
    let text = |other: &str| {
        format!(
            "#include \"config.h\"\n#ifdef OLD\n{other}\n#else\nstruct S {{ int n; }};\n__global__ void k(S s) {{}}\n#endif"
        )
    };
    assert_eq!(report(&text(""), "").functions[0].assumptions.len(), 0);
    assert_eq!(report(&text("__global__ void k(long n) {}"), "").functions[0].assumptions.len(), 1);
    assert!(only(&report(&text("__global__ void old() {}"), ""), "hidden-kernel").message.contains("`old`"));
}

#[test]
fn host_code_is_laid_out_as_its_own_compiler_does() {
    let text = "#include <CL/cl.h>\nstruct S { char c; long double d; cl_float4 v; };\nvoid launch(char c, struct S s);";
    assert_eq!(first_slots(text, "--lang c"), "0+1 16+48");
    assert_eq!(first_slots(text, "--lang c++ --host windows"), "0+1 8+32");
}

#[test]
fn the_edition_decides_whether_a_defaulted_constructor_lends_tail_padding() {
    let text =
        "struct B { B() = default; double d; char c; }; struct S : B { char e; };\n__global__ void k(S s) {}";
    assert_eq!(first_slots(text, ""), "0+24");
    assert_eq!(first_slots(text, "--std c++20"), "0+16");
    assert_eq!(first_slots(text, "--std c++20 --compiler clang"), "0+24");
}

#[test]
fn a_move_assignment_lends_tail_padding_in_nvccs_device_pass_alone() {
    let text = "struct B { B &operator=(B &&); double d; char c; }; struct S : B { char e; };\n\
        __global__ void k(S s) {}";
    assert_eq!(first_slots(text, ""), "0+16");
    assert!(has(&report(text, ""), "host-device-mismatch"));
    assert_eq!(first_slots(text, "--compiler clang"), "0+24");
}

#[test]
fn under_nvcc_a_stated_alignment_holds_for_an_enum_member_and_within_a_pragma_pack() {
    let of = |text: &str| first_slots(&format!("{text}\n__global__ void k(S s) {{}}"), "");
    assert_eq!(of("enum class alignas(8) E : char {}; struct S { char c; E e; };"), "0+16");
    assert_eq!(of("#pragma pack(4)\nstruct S { char c; double d __attribute__((aligned(2))); };"), "0+16");
}

#[test]
fn a_text_without_the_header_may_declare_a_standard_constant_itself() {
    let kernel = "struct S { char a[INT8_MAX]; };\n__global__ void k(S s) {}";
    assert_eq!(first_slots(kernel, ""), "0+127");
    assert_eq!(first_slots(&format!("const int INT8_MAX = 5;\n{kernel}"), ""), "0+5");
}

#[test]
fn a_type_that_is_only_a_size_has_no_loads() {
    let report = report("struct S { char c; Gone g; };\n__global__ void k(S s) {}", "--assume Gone=24:8");
    assert_eq!((report.functions[0].size, report.functions[0].load_count), (Some(32), None));
}

#[test]
fn a_conditional_explicit_is_not_taken_for_a_plain_one() {
    let text = "struct B { explicit(false) B() = default; double d; char c; }; struct S : B { char e; };\n\
        __global__ void k(S s) {}";
    assert_eq!(report(text, "").functions[0].size, None);
    assert_eq!(first_slots(text, "--std c++20"), "0+16");
    assert_eq!(first_slots(text, "--compiler clang"), "0+24");
}

#[test]
fn another_edition_that_moves_a_member_is_mentioned() {
    let text =
        "struct B { B() = default; double d; char c; }; struct S : B { char e; };\n__global__ void k(S s) {}";
    assert!(only(&report(text, ""), "edition-dependent").message.ends_with("16 bytes aligned to 8 in C++20"));
    assert!(!has(&report(text, "--std c++17"), "edition-dependent"));
    assert!(!has(&report(text, "--compiler clang"), "edition-dependent"));
}

#[test]
fn an_undefined_macro_that_could_change_a_type_is_assumed_not_to_or_makes_it_unknown() {
    let with_prefix = |prefix: &str| {
        report(&format!("struct P {{ {prefix} int get() const; int n; }};\n__global__ void k(P p) {{}}"), "")
    };
    let specified = with_prefix("LIB_HOST_DEVICE");
    assert_eq!(specified.functions[0].assumptions, ["the macro `LIB_HOST_DEVICE` is only a qualifier"]);
    assert_eq!(only(&specified, "doubtful-macro").severity, argscope_core::Severity::Note);
    assert_eq!(
        with_prefix("CUDA_FIELDS").functions[0].assumptions,
        ["the macro `CUDA_FIELDS` does not change `P`"]
    );
    assert_eq!(slots(&with_prefix("CUDA_FIELDS(float)").functions[0]), "?+?");

    let text = "template <class T> struct Sum { using type = T; };\nSPECIALIZE(float, double);\n\
        __global__ void k(Sum<float>::type x) {}";
    assert_eq!(report(text, "").functions[0].assumptions, ["the macro `SPECIALIZE` does not change `Sum`"]);
    assert_eq!(
        first_slots("ALIGN_PUSH(1)\nstruct P { char c; int n; };\n__global__ void k(P p) {}", ""),
        "?+?"
    );
}

#[test]
fn a_wide_opencl_enum_is_a_long() {
    assert_eq!(first_slots("enum E { BIG = 1UL << 40 }; kernel void k(char c, enum E e) {}", ""), "0+1 8+8");
}
