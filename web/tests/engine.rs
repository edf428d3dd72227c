//! The worker's engine, in wasm: 32-bit sizes, a small stack and UTF-16 offsets.

use argscope_core::permalink::Document;
use argscope_web::engine::{Answer, Question, View, Viewport};
use wasm_bindgen_test::wasm_bindgen_test;

/// Goes through the bytes that the page and the worker exchange.
fn view(text: &str) -> View {
    let mut document = Document::default();
    text.clone_into(&mut document.main.request.text);
    let question =
        postcard::to_allocvec(&Question::View(Some(Box::new(document)), Viewport::default())).unwrap();
    let Ok(Ok(Answer::View(view))) =
        argscope_web::answer(&question).map(|bytes| postcard::from_bytes(&bytes))
    else {
        panic!("no view")
    };
    *view
}

#[wasm_bindgen_test]
fn offsets_count_utf_16_units() {
    let view = view("; é😀\nvoid f(flaot)");
    assert_eq!((view.sides[0].problems[0].range, view.is_half_typed), (Some((13, 18)), true));
}

#[wasm_bindgen_test]
fn sizes_pass_32_bits() {
    let drawing = view("declare amdgpu_kernel void @k([5000000000 x i16], i8)").drawing.unwrap();
    assert_eq!(drawing.diagram.legend[1].place, "10000000000");
}

#[wasm_bindgen_test]
fn the_nesting_limits_fit_the_stack() {
    let deep = |open: &str, close: &str| open.repeat(2000) + "i8" + &close.repeat(2000);
    let texts = [
        format!("declare void @f({})", deep("{", "}")),
        format!("#[repr(C)] struct S({});", deep("[", "; 1]")),
        "template <int N> struct R { R<N + 1> a; };\n__global__ void k(R<0> r) {}".to_owned(),
    ];
    for text in texts {
        assert!(view(&text).sides[0].problems.iter().any(|problem| problem.diagnostic.code == "limit"));
    }
}
