use bumpalo::Bump;

use super::{Files, Findings};
use crate::abi::layout::Dialect;
use crate::base::diagnostics::Code;
use crate::base::options::{Choice, File, Host, Language, Release, Request, Standard};
use crate::model::source::Doubt;
use crate::read::Hints;
use crate::read::cxx::token::{GapKind, Interner};
use crate::report::resolve;

/// The tokens with a space between each two. A token's doubts follow it in braces, where `!` marks those
/// that a missing header could settle, and its packing after `@`. A gap is `<gap>` or `<header>`.
fn run(request: &Request) -> Result<(String, Findings), String> {
    let arena = Bump::new();
    let interner = Interner::new(&arena);
    let language = request.options.lang.unwrap_or(Language::Cuda);
    let target = resolve::target(&request.options, language, &Hints::default()).unwrap();
    let dialect = Dialect::new(language, target, request.options.std);
    let mut files = Files::new(request, &|_, _| None, &arena);
    let done = super::run(&mut files, &interner, dialect, &request.options).map_err(|error| error.message)?;
    let mut words = Vec::new();
    for (index, token) in done.stream.list.iter().enumerate() {
        words.extend(done.stream.gaps.iter().filter(|gap| gap.before == index).map(|gap| match &gap.kind {
            GapKind::MissingHeader(header) => format!("<{}>", header.name),
            GapKind::Skipped(_) => "<gap>".to_owned(),
        }));
        let mut doubts: Vec<String> =
            done.stream.doubts.members(token.doubts()).iter().map(|doubt| describe(doubt)).collect();
        doubts.dedup();
        let doubts = if doubts.is_empty() { String::new() } else { format!("{{{}}}", doubts.join(",")) };
        let pack = token.pack().map(|pack| format!("@{}", pack.bytes())).unwrap_or_default();
        words.push(format!("{}{doubts}{pack}", token.text()));
    }
    Ok((words.join(" "), done.findings))
}

fn describe(doubt: &Doubt) -> String {
    match doubt {
        Doubt::Pragma { text, .. } => format!("#{text}"),
        Doubt::UndefinedMacro { name, header, .. } => {
            format!("{name}{}", if header.is_some() { "!" } else { "" })
        }
        Doubt::Specialization { header, .. }
        | Doubt::Redeclaration { header, .. }
        | Doubt::Packing { header } => format!("{}!", header.name),
        Doubt::UnknownFeature { question, .. } | Doubt::Undecided { question, header: None, .. } => {
            format!("{question}?")
        }
        Doubt::Undecided { question, .. } => format!("{question}!"),
        Doubt::AssumedType { name, .. }
        | Doubt::LoneName { name, .. }
        | Doubt::UnseenMacro { name, .. }
        | Doubt::UnseenSpecifier { name, .. }
        | Doubt::NvccLayout { record: name, .. } => name.clone(),
    }
}

/// `;;` stands for a line break.
fn request(text: &str) -> Request {
    Request::new(text.replace(" ;; ", "\n"))
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(run(&request(text)).unwrap().0, expected, "from {text}");
}

fn holds(condition: &str, adjust: impl FnOnce(&mut Request)) -> String {
    let mut request =
        request(&format!("#include <stdint.h> ;; #if {condition} ;; yes ;; #else ;; no ;; #endif"));
    adjust(&mut request);
    run(&request).unwrap().0
}

#[test]
fn lexing() {
    check("a\\\nb /* c\n */ 1.e+3f x>>=y <<<z // d \\\n e", "ab 1.e+3f x > > = y << < z");
    check("R\"x(a\n#define )\" )x\" u8'a' L\"\\\"\" 1'000", "R\"x(a\n#define )\" )x\" u8'a' L\"\\\"\" 1'000");
    check("<% a<::b> %> not\u{a0}größe\r\n%:define A 1\r\nA", "{ a < :: b > } ! größe 1");
    check("#if 0 ;; don't ;; #endif ;; ok", "ok");
}

#[test]
fn rescanning_stops_at_a_macro_within_itself() {
    check("#define f(a) a*g ;; #define g(a) f(a) ;; f(2)(9)", "2 * 9 * g");
    check("#define a b a ;; #define b a b ;; #define id(x) x ;; id(a) id(id)(1)", "a b a id ( 1 )");
    check("#define f(x) [x] ;; #define g f ;; g ;; (1) f ;; #define y ;; (2)", "[ 1 ] f ( 2 )");
    check(
        "#define E() ;; #define D(m) m E() ;; #define X(a) a ;; #define A() 1 ;; D(A)() X(D(A)())",
        "A ( ) 1",
    );
}

#[test]
fn stringizing_and_pasting() {
    check(
        "#define s(x) #x ;; #define N 4 ;; #define t(x) s(x) ;; s( N  +\"\\n\") t(N)",
        "\"N +\\\"\\\\n\\\"\" \"4\"",
    );
    check(
        "#define c(x,y,z) x ## y ## z ;; c(1,2,3) c(,4,5) c(6,,7) c(8,9,) c(,,) c(,a b,c)",
        "123 45 67 89 a bc",
    );
    check("#define N 4 ;; #define v(n) float##n ;; #define w(n) v(n) ;; v(N) w(N)", "floatN float4");
}

#[test]
fn variable_arguments() {
    check(
        "#define F(a,...) f(a __VA_OPT__(,) __VA_ARGS__) ;; #define E ;; F(1) F(1,E) F(1,2,3)",
        "f ( 1 ) f ( 1 ) f ( 1 , 2 , 3 )",
    );
    check("#define H(x,...) x ## __VA_OPT__(a (b)) #__VA_OPT__(x) ;; H(p) H(p,1)", "p \"\" pa ( b ) \"p\"");
    check("#define G(a,rest...) g(a,##rest) ;; G(1) G(1,) G(1,2)", "g ( 1 ) g ( 1 , ) g ( 1 , 2 )");
}

#[test]
fn directives_among_arguments_are_run() {
    check("#define F(a,b) b a ;; F(1, ;; #if 0 ;; 2 ;; #else ;; 3 ;; #endif ;; )", "3 1");
}

#[test]
fn conditions_have_c_arithmetic() {
    let truths = [
        "-1 > 0u",
        "-1 < 0",
        "(1 ? -1 : 0u) > 0",
        "-7 / 2 == -3",
        "-8 >> 1 == -4",
        "1 << 63 < 0",
        "18446744073709551615 == -1",
        "!(0 && 1 / 0)",
        "'\\377' < 0 and '\\n' == 012",
        "0b11 + 0x1'0 >= 19",
        "true",
    ];
    for condition in truths {
        assert_eq!(holds(condition, |_| {}), "yes", "{condition}");
    }
    assert_eq!(holds("1 / 0", |_| {}), "<gap> no{1 / 0?}");
}

#[test]
fn macros_follow_the_toolchain() {
    let windows = |request: &mut Request| request.options.host = Host::Windows;
    let on = |gpu: &'static str, language: Language| {
        move |request: &mut Request| {
            request.options.target = Some(gpu.to_owned());
            request.options.lang = Some(language);
        }
    };
    assert_eq!(holds("ULONG_MAX == UINTPTR_MAX && __GNUC_MINOR__", |_| {}), "yes");
    assert_eq!(holds("ULONG_MAX == UINTPTR_MAX || defined(__GNUC__)", windows), "no");
    assert_eq!(holds("defined(__CUDA_ARCH_FEAT_SM90_ALL)", on("sm_90", Language::Cuda)), "no");
    assert_eq!(holds("defined(__CUDA_ARCH_FEAT_SM90_ALL)", on("sm_90a", Language::Cuda)), "yes");
    assert_eq!(
        holds("__gfx9_4_generic__ && __HIP_PLATFORM_AMD__", on("gfx9-4-generic", Language::Hip)),
        "yes"
    );
    assert_eq!(holds("__OPENCL_C_VERSION__ == 200 && cl_khr_fp64", on("gfx942", Language::OpenCl)), "yes");
    assert_eq!(holds("__cplusplus == 202002", |request| request.options.std = Some(Standard::Cxx20)), "yes");
    assert_eq!(holds("__has_attribute(__aligned__) && __has_include(<cuda_fp16.h>)", |_| {}), "yes");
    assert_eq!(holds("__has_builtin(__builtin_new)", |_| {}), "<gap> no{__has_builtin(__builtin_new)?}");
    let older = |request: &mut Request| {
        request.options.lang = Some(Language::Hip);
        request.options.llvm = Release::named("20").unwrap();
    };
    assert_eq!(holds("__clang_major__ == 20", older), "yes");
}

#[test]
fn a_header_defines_its_macros_only_once_it_is_included() {
    check(
        "#ifdef CUDA_VERSION ;; a ;; #endif ;; #include <cuda.h> ;; #ifdef CUDA_VERSION ;; b ;; #endif",
        "<gap> b",
    );
}

#[test]
fn options_define_undefine_and_include() {
    let mut request = request("A B F(2) __NVCC__ C");
    request.options.defines = ["A", "B=x", "F(n)=n+1"].map(str::to_owned).to_vec();
    request.options.undefines = ["B", "__NVCC__"].map(str::to_owned).to_vec();
    request.options.include = ["a.h", "b.h"].map(str::to_owned).to_vec();
    request.files = vec![File::new("a.h", "first\n#define C 3"), File::new("b.h", "second")];
    assert_eq!(run(&request).unwrap().0, "first second 1 B 2 + 1 __NVCC__ 3");
}

#[test]
fn doubt_follows_dependence() {
    check("#ifdef D ;; a ;; #else ;; b ;; #endif ;; c", "<gap> b{D} c");
    check("#include \"m.h\" ;; #ifndef N ;; #define N 4 ;; #endif ;; a N", "<m.h> a 4{N!}");
    check("#include <vector> ;; #if D ;; #define N 8 ;; #endif ;; N", "N{D}");
    check(
        "#if D ;; #define A alignas(8) ;; #else ;; #define A ;; #endif ;; x; struct A S",
        "x ; struct{D} S{D}",
    );
    check("#if D ;; #define H __device__ ;; #else ;; #define H ;; #endif ;; H int", "int");
    check("#if D && defined(_WIN32) ;; a ;; #elif E || 1 ;; b ;; #else ;; c ;; #endif", "b");
    check("#ifndef S_H ;; #define S_H ;; a ;; #endif ;; #undef U ;; #ifndef U ;; b ;; #endif", "a b");
    check("#if D ;; template <> struct T<int>; ;; #endif ;; T", "<gap> T{D}");
}

#[test]
fn a_skipped_group_casts_doubt_on_what_it_declares() {
    let after = |group: &str| run(&request(&format!("#if D ;; {group} ;; #endif ;; x T"))).unwrap().0;
    for group in [
        "typedef unsigned long x;",
        "typedef struct { int T; } x;",
        "using x = T;",
        "namespace n { struct alignas(8) x final : T {}; }",
        "constexpr T x(int) { return 1; }",
        "template <class T = int> constexpr int x<T *> = 4;",
    ] {
        assert_eq!(after(group), "<gap> x{D} T", "{group}");
    }
    for group in ["struct x;", "x(T);", "void x() { int T; }", "template struct x<T>;", "using namespace x;"]
    {
        assert_eq!(after(group), "<gap> x T", "{group}");
    }
    check("f ( ) { ;; #if D ;; int x; ;; #endif ;; } x", "f ( ) { <gap> } x");
}

#[test]
fn only_a_guard_of_a_header_is_no_choice() {
    check("x ;; #ifndef S_H ;; #define S_H ;; a ;; #endif", "x a");
    check("x ;; #ifndef HAS_REAL ;; #define HAS_REAL ;; a ;; #endif", "x a{HAS_REAL}");
}

#[test]
fn packing_is_in_doubt_until_the_same_condition_undoes_it() {
    let under = |condition: &str, operands: &str| {
        format!("#if {condition} ;; #pragma pack({operands}) ;; #endif ;; struct ;; ")
    };
    let always = |operands: &str| format!("#pragma pack({operands}) ;; ");
    check(&(under("D", "push, 1") + &under("D", "pop")), "struct{D} struct");
    check(&(under("!D", "push, 1") + &under("!D", "pop")), "struct{D}@1 struct");
    check(&(under("D", "1") + &under("D", "")), "struct{D} struct");
    check(&(under("!D", "1") + &under("!D", "")), "struct{D}@1 struct");
    check(&(under("D", "push, 1") + &under("E", "pop")), "struct{D} struct{D,E}");
    check(&(always("1") + &under("D", "")), "struct{D}@1");
    check(&(always("1") + &under("!D", "")), "struct{D}");
    check(&(always("push, 1") + &under("!D", "pop")), "struct{D}");
    check(
        &(under("D", "push, 1") + &under("D", "push, 2") + &under("D", "pop")),
        "struct{D} struct{D} struct{D}",
    );
    check(&(under("D", "1") + &always("") + "struct"), "struct{D} struct");
}

#[test]
fn a_projects_header_is_missing_though_it_is_called_like_a_toolchains() {
    for name in ["hip/config.h", "sys/config.h", "features.h"] {
        check(&format!("#include \"{name}\" ;; x"), &format!("<{name}> x"));
    }
    check("#include \"hip/hip_runtime.h\" ;; #include \"sys/time.h\" ;; #include <features.h> ;; x", "x");
}

#[test]
fn a_missing_header_may_pack_or_specialize() {
    check(
        "#include <pshpack1.h> ;; struct ;; #include <poppack.h> ;; struct",
        "<pshpack1.h> struct{pshpack1.h!} <poppack.h> struct",
    );
    check("#include \"packet.h\" ;; struct", "<packet.h> struct");
    check(
        "template <int> struct T; ;; #include \"more.h\" ;; T",
        "template < int > struct T ; <more.h> T{more.h!}",
    );
}

#[test]
fn pragmas() {
    check(
        "#pragma pack(push, a, 2) ;; x ;; #pragma pack(push, 4) ;; y ;; #pragma pack(pop, a) ;; z",
        "x@2 y@4 z",
    );
    check("#define P(t) _Pragma(#t) ;; P(pack(1)) x __pragma(pack(3)) y P(pack()) z", "x@1 y@1 z");
    check(
        "#define N 1 ;; #pragma push_macro(\"N\") ;; #undef N ;; N ;; #pragma pop_macro(\"N\") ;; N",
        "N 1",
    );
}

#[test]
fn a_guarded_file_is_read_once_however_often_it_is_included() {
    let filler = format!("/*{}*/", " ".repeat(1 << 20));
    let mut request = request(&"#include \"a.h\"\n#include \"b.h\"\n".repeat(100));
    request.files = vec![
        File::new("a.h", format!("#if !defined(A)\n#define A\na\n#endif\n{filler}")),
        File::new("b.h", format!("#pragma once\nb\n{filler}")),
    ];
    assert_eq!(run(&request).unwrap().0, "a b");
}

#[test]
fn text_after_a_guard_is_read_each_time() {
    let mut request = request("#include \"a.h\" ;; #include \"a.h\"");
    request.files = vec![File::new("a.h", "#ifndef A\n#define A\na\n#endif\nb")];
    assert_eq!(run(&request).unwrap().0, "a b b");
}

#[test]
fn skipped_kernels_and_missing_headers_are_noted() {
    let text = "#include <cstdio> ;; #include <x/y.h> ;; #if 0 ;; __global__ void __launch_bounds__(1) k(int a) {} ;; #endif";
    let findings = run(&request(text)).unwrap().1;
    assert_eq!(findings.missing_headers.iter().map(|header| &*header.name).collect::<Vec<_>>(), ["x/y.h"]);
    assert_eq!(findings.skipped_kernels.iter().map(|kernel| &kernel.name).collect::<Vec<_>>(), ["k"]);
}

#[test]
fn limits_are_named() {
    let failure = |text: &str| run(&request(text)).err().unwrap_or_default();
    let deep = format!("{}1{}", "(".repeat(200), ")".repeat(200));
    assert_eq!(
        failure(&format!("#if {deep} ;; #endif")),
        "the nesting of this condition is over the limit of 128 levels"
    );
    assert_eq!(
        failure(&format!("#define F(x) x ;; {}", deep.replace('(', "F("))),
        "the nesting of macro arguments is over the limit of 128 levels"
    );
    let (tokens, findings) =
        run(&request("#define A(x) x x x x x x x x x x ;; a A(A(A(A(A(A(A(1))))))) b")).unwrap();
    assert_eq!(tokens, "a A ( ) b");
    assert!(findings.diagnostics[0].is(Code::Limit));
}

#[test]
fn an_angled_include_never_means_its_includer() {
    let mut request = request("#include <sys/termios.h>");
    request.files = vec![File::new("sys/termios.h", "#include <termios.h>"), File::new("termios.h", "real")];
    assert_eq!(run(&request).unwrap().0, "real");
}

#[test]
fn include_next_goes_on_from_its_own_folder() {
    let mut request = request("#include <x.h>");
    let wrapper = |word: &str| format!("{word}\n#include_next <x.h>");
    request.files =
        vec![File::new("a/x.h", wrapper("a")), File::new("b/x.h", wrapper("b")), File::new("c/x.h", "c")];
    assert_eq!(run(&request).unwrap().0, "a b c");
}

#[test]
fn pragma_once_holds_for_another_path_to_the_file() {
    let mut request = request("#include \"a/x.h\" ;; #include \"link/x.h\" ;; #include \"b/x.h\"");
    for (folder, word) in [("a", "first"), ("link", "first"), ("b", "second")] {
        request.files.push(File::new(format!("{folder}/x.h"), "#pragma once\nx\n#include \"y.h\""));
        request.files.push(File::new(format!("{folder}/y.h"), word));
    }
    assert_eq!(run(&request).unwrap().0, "x first x second");
}
