//! C++ templates: clang's answers for random programs, and which instances of a kernel are listed.

use argscope_core::Report;
use argscope_testkit::facts;
use argscope_testkit::replay::{assert_agree, trials};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{first_slots, only, report, slots};

/// Each function as `name: slots`.
fn listed(report: &Report) -> Vec<String> {
    let functions = report.functions.iter().filter(|function| !function.params.is_empty());
    functions.map(|function| format!("{}: {}", function.name, slots(function))).collect()
}

#[test]
fn random_programs_agree_with_clang() {
    assert_agree(trials("templates"), |trial| {
        let report = report(&trial.input, &trial.setting);
        let value = &report.function("k").unwrap().params[0];
        facts([("size", value.size.unwrap_or(0)), ("align", value.align.unwrap_or(0))])
    });
}

#[test]
fn a_kernel_is_instantiated_by_each_way_of_naming_it() {
    let kernel = "template <class T> __global__ void k(T value, char last) {}\n";
    let uses = [
        "void f() { k<short><<<1, 1>>>(0, 0); }",
        "void f(const short &n) { k<<<1, 1>>>(n, 0); }",
        "void f(short n) { hipLaunchKernelGGL(k, 1, 1, 0, 0, n, 0); }",
        "void f() { cudaLaunchKernel((void *)&k<short>, 1, 1, nullptr); }",
        "void *table[] = {(void *)k<short>};",
        "template <class T> void run(T t) { k<<<1, 1>>>(t, 0); } void f() { run(short(1)); }",
        "template <class T> void run() { k<T><<<1, 1>>>(0, 0); } template void run<short>();",
        "template <class T> void unused() { k<short><<<1, 1>>>(0, 0); }",
        "template <class T> struct Op { void operator()() { k<T><<<1, 1>>>(0, 0); } }; void f() { Op<short>()(); }",
        "void f() { auto go = [](auto tag) { k<<<1, 1>>>(tag, 0); }; go(short(1)); }",
        "void f() { if constexpr (false) k<int><<<1, 1>>>(0, 0); else k<short><<<1, 1>>>(0, 0); }",
        "template <> __global__ void k<short>(short, char) {}",
    ];
    for text in uses {
        assert_eq!(listed(&report(&format!("{kernel}{text}"), "")), ["k<short>: 0+2 2+1"], "{text}");
    }
}

#[test]
fn launches_of_one_layout_are_listed_once() {
    let text = "template <class T> __global__ void k(T *p, int n) {}
        void f() { k<int><<<1, 1>>>(0, 0); k<double><<<1, 1>>>(0, 0); }";
    assert_eq!(listed(&report(text, "")), ["k: 0+8 8+4"]);
}

#[test]
fn instances_that_are_spelled_alike_stay_apart() {
    let text = "template <class T> __global__ void k(T value) {}
        namespace a { struct P { char c; }; } namespace b { struct P { short s; }; }
        void f() { struct L { int i; }; k<<<1, 1>>>(L{}); k<<<1, 1>>>(a::P{}); }
        void g() { struct L { double d; }; k<<<1, 1>>>(L{}); k<<<1, 1>>>(b::P{}); }";
    let mut kernels = listed(&report(text, ""));
    kernels.retain(|kernel| kernel.starts_with("k<"));
    assert_eq!(kernels, ["k<L>: 0+4", "k<a::P>: 0+1", "k<L> #2: 0+8", "k<b::P>: 0+2"]);
}

#[test]
fn a_launch_whose_instance_is_not_known_is_mentioned() {
    let text = "template <class T> __global__ void k(T value) {}
        void f(Gone g) { k<<<1, 1>>>(1);\nk<<<1, 1>>>(g); }";
    let report = report(text, "");
    assert_eq!(listed(&report), ["k<int>: 0+4"]);
    assert_eq!(only(&report, "template-argument").line, Some(3));
}

#[test]
fn a_static_member_kernel_is_listed_for_its_class() {
    let text = "template <class T> struct A { static __global__ void k(T t, char c) {} };
        void f() { A<double>::k<<<1, 1>>>(0, 0); }";
    assert_eq!(listed(&report(text, "--lang hip")), ["k: 0+8 8+1"]);
}

#[test]
fn what_is_not_known_never_lets_another_specialisation_win() {
    let traits = "template <class...> using void_t = void;
        template <class T, class = void> struct Box { char c; };
        template <class T> struct Box<T, void_t<typename T::tag>> { double d; };";
    let cases = [
        ("struct A {};", "0+1"),
        ("struct A { using tag = int; };", "0+8"),
        ("struct A : Gone {};", "?+?"),
        ("struct A { MEMBERS(x) };", "?+?"),
        ("typedef Gone A;", "?+?"),
    ];
    for (argument, expected) in cases {
        let text = format!("{traits}\n{argument}\n__global__ void k(Box<A> box) {{}}");
        assert_eq!(first_slots(&text, ""), expected, "{argument}");
    }
}

#[test]
fn many_specialisations_and_kernels_are_all_answered() {
    let mut text = "template <int N> struct S;\n".to_owned();
    for number in 1..=600 {
        text += &format!("template <> struct S<{number}> {{ char c[{number}]; }};\n");
        text += &format!("__global__ void k{number}(S<{number}> s) {{}}\n");
    }
    let sizes: Vec<_> = report(&text, "").functions.iter().map(|function| function.size).collect();
    assert_eq!(sizes, (1..=600).map(Some).collect::<Vec<_>>());
}

#[test]
fn an_endless_template_costs_no_other_kernel_its_answer() {
    let text = "template <class T> struct R { R<R<T>> a; R<T *> b; };
        __global__ void endless(R<int> r) {}
        __global__ void plain(short n) {}";
    assert_eq!(listed(&report(text, "")), ["endless: ?+?", "plain: 0+2"]);
}

#[test]
fn a_class_that_was_probed_before_its_definition_is_not_guessed() {
    let text = "template <class T, class = void> struct Has { char c; };
        template <class T> struct Has<T, decltype(void(sizeof(T)))> { double d; };
        struct Late; Has<Late> early; struct Late {};
        __global__ void k(Has<Late> has) {}";
    assert_eq!(first_slots(text, ""), "?+?");
}

#[test]
fn a_conversion_function_gives_an_operator_its_operand() {
    let text = "struct Count { int n; constexpr operator int() const { return n + 3; } };
        struct S { char bytes[Count{1} * 2]; };
        __global__ void k(S s) {}";
    assert_eq!(crate::first_slots(text, ""), "0+8");
}
