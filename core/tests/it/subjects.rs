//! Any struct as a subject: named by the user, or reached by a kernel behind a pointer or as a constant. The sizes
//! are nvcc 12.9's, with OptiX's real headers.

use argscope_core::pack::{HostLanguage, pack};
use argscope_core::{Report, analyze_named, render};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{first_slots, only, report, request};

const RAYS: &str = "#include <optix.h>
struct Light { float3 at; int kind; };
struct Params { Light *lights; OptixTraversableHandle scene; unsigned frame; };
struct HitData { float4 colour; char flags; };
template <class T> struct Record { __align__(OPTIX_SBT_RECORD_ALIGNMENT) char header[OPTIX_SBT_RECORD_HEADER_SIZE]; T data; };
typedef Record<int> MissRecord;
extern \"C\" { __constant__ Params params; }
__constant__ HitData unused;
__global__ void trace(const Record<HitData> *hits) { use(params.frame, hits->data.unused); }";

fn named(text: &str, name: &str) -> Report {
    let mut report = analyze_named(&mut request(text, ""), &|_, _| None, name);
    report.keep_only(name);
    report
}

#[test]
fn a_struct_a_typedef_an_instance_or_a_constant_can_be_named() {
    for (name, size) in [
        ("Light", 16),
        ("MissRecord", 48),
        ("Record<HitData>", 64),
        ("Record< double4 >", 64),
        ("params", 24),
    ] {
        let report = named(RAYS, name);
        assert_eq!(
            report.records.iter().map(|record| record.size).collect::<Vec<_>>(),
            [Some(size)],
            "{name}"
        );
        assert!(
            pack(&report, &report.records, HostLanguage::NumPy)
                .unwrap()
                .contains(&format!("\"itemsize\": {size}"))
        );
    }
    let report = named(RAYS, "Nobody");
    assert!(report.records.is_empty() && !report.has_errors());
}

#[test]
fn a_kernel_leads_to_the_structs_that_it_reaches() {
    let report = report(RAYS, "");
    let reached = report.functions[0].reaches.iter();
    let reached: Vec<_> = reached
        .map(|reached| (reached.path.as_str(), report.function(&reached.record).unwrap().size))
        .collect();
    assert_eq!(reached, [("params", Some(24)), ("hits", Some(64)), ("params.lights", Some(16))]);
    assert!(report.function("MissRecord").is_some());
}

#[test]
fn a_typedef_of_a_listed_struct_is_not_listed_again() {
    let text = "typedef struct ray_s { float t; } ray_t;";
    assert_eq!(report(text, "").records.len(), 1);
    assert_eq!(named(text, "ray_t").records[0].size, Some(4));
}

#[test]
fn cupy_and_pycuda_align_their_complex_numbers_differently() {
    assert_eq!(
        first_slots("#include <cupy/complex.cuh>\n__global__ void k(int n, complex<float> z) {}", ""),
        "0+4 8+8"
    );
    let pycuda = "#include <pycuda-complex.hpp>\n__global__ void k(int n, pycuda::complex<float> z) {}";
    assert_eq!(first_slots(pycuda, ""), "0+4 4+8");
}

#[test]
fn order_advice_covers_bases_pointers_and_shared_declarations() {
    let text = "struct Base { double d; }; struct S : Base { int a, b, c; void *p; int e; }; __global__ void k(S *s) {}";
    assert!(
        only(&report(text, ""), "member-order")
            .message
            .contains("40 bytes, and would take 32 in the order p, a, b, c, e")
    );
    let text = "struct Base { Base(); double d; int i; }; struct S : Base { double e; int j; }; __global__ void k(S s) {}";
    assert!(
        only(&report(text, ""), "member-order")
            .message
            .contains("32 bytes, and would take 24 in the order j, e")
    );
}

#[test]
fn every_hole_is_listed() {
    let members: String = (0..300).map(|number| format!("char c{number}; short s{number}; ")).collect();
    let text =
        render::without_colours(&render::text(&report(&format!("struct S {{ {members} char last; }};"), "")));
    assert_eq!((text.matches("(hole)").count(), text.matches("(padding)").count()), (300, 1));
}

#[test]
fn a_member_keeps_its_name_unless_the_language_forbids_it() {
    let report = report("struct S { float delta_t; int n, N, in, in_, _x; }; __global__ void k(S s) {}", "");
    let code = |language| pack(&report, &report.functions, language).unwrap();
    assert!(code(HostLanguage::NumPy).contains(r#"["delta_t", "n", "N", "in", "in_", "_x"]"#));
    assert!(
        code(HostLanguage::C).contains("float delta_t;") && code(HostLanguage::C).contains("int32_t in;")
    );
    assert!(code(HostLanguage::Rust).contains("pub r#in: i32"));
    let ctypes = code(HostLanguage::Python);
    assert!(
        ctypes.contains("(\"delta_t\",")
            && ctypes.contains("# `in` is `in_")
            && ctypes.contains("S_abi.in_.offset == 16")
    );
}
