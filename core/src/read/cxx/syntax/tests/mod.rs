//! Each line of a case is read on its own, and its tree is printed on a line.

mod print;

use bumpalo::Bump;
use expect_test::{Expect, expect};

use super::*;
use crate::read::cxx::lexer::lex;
use crate::read::cxx::token::Interner;

fn print(grammar: Grammar, text: &str) -> String {
    let arena = Bump::new();
    let tokens = lex(text, &Interner::new(&arena));
    let mut syntax = Syntax::new(&arena, grammar);
    let declarations = syntax.parse(&tokens);
    print::Printer(&syntax).declarations(declarations)
}

fn check_as(grammar: Grammar, lines: &str, expected: Expect) {
    let trees: String = lines.trim().lines().map(|line| print(grammar, line) + "\n").collect();
    expected.assert_eq(&trees);
}

fn check(lines: &str, expected: Expect) {
    check_as(Grammar::Cxx, lines, expected);
}

fn check_statements(lines: &str, expected: Expect) {
    let mut trees = String::new();
    for line in lines.trim().lines() {
        let tree = print(Grammar::Cxx, &format!("void f() {{ {line} }}"));
        trees += &tree["f: fn() Void {".len()..tree.len() - 1];
        trees.push('\n');
    }
    expected.assert_eq(&trees);
}

fn first_error(text: &str) -> Option<String> {
    let arena = Bump::new();
    let tokens = lex(text, &Interner::new(&arena));
    Syntax::new(&arena, Grammar::Cxx).parse(&tokens).iter().find_map(|declaration| match declaration.kind {
        DeclarationKind::Error(error) => Some(error.to_string()),
        _ => None,
    })
}

#[test]
fn declarators_fold_into_types() {
    check(
        "int *a[3], (*b)[3], c[2][4], *const d;
         void (*signal(int, void (*handler)(int)))(int);
         long unsigned long int a; signed char b; long double c; unsigned __int128 d;
         int S::*a, (S::*b)(int) const;
         auto f(int (&a)[4], char const *, ...) -> int *;
         typedef struct { int a : 3, : 0; } S, *P;
         int n; dim3 grid(n, 2); Foo f(Bar); Foo g(n);
         enum class E : unsigned char { a, b = a + 1, }; enum E e;
         struct D final : public virtual A, B<int> { D() : A(1), b{2} {} ~D() = default; operator int *() const; };
         struct S { S &operator=(const S &) = delete; virtual void f() = 0; friend S operator>>(S, int); };
         template <class T> S<T>::S(int) {} template void k<int>(int); template <> struct S<int>;
         namespace a::b { extern \"C\" void f(); using T = int[2]; using ::c::d; }",
        expect![[r#"
            a: [3]*Int, b: *[3]Int, c: [2][4]Int, d: const *Int
            signal: fn(Int, handler: *fn(Int) Void) *fn(Int) Void
            a: UnsignedLongLong; b: SignedChar; c: LongDouble; d: UnsignedInt128
            a: S::*Int, b: S::*const fn(Int) Int
            f: fn(a: &[4]Int, *const Char, ...) *Int
            typedef S: Struct  {a: Int width 3, _: Int width 0}, P: *Struct  {a: Int width 3, _: Int width 0}
            n: Int; grid: dim3 = init(n, 2); f: fn(Bar) Foo; g: Foo = init(n)
            Enum E : UnsignedChar {a, b = (a Add 1)}; e: Enum E {}
            Struct D : virtual A : B<Int> {D: fn() none A = init(1) b = {2} {}; ~: fn() none Defaulted; operator *Int: const fn() none}
            Struct S {operator=: fn(&const S) &S Deleted; f: fn() Void Pure; operator>>: fn(S, Int) S}
            template<T: type> S<T>::S: fn(Int) none {}; instance k<Int>: fn(Int) Void; template<> Struct S<Int>
            namespace a {namespace b {linkage {f: fn() Void}; alias T = [2]Int; using ::c::d}}
        "#]],
    );
}

#[test]
fn attributes_keep_their_owner() {
    check(
        "struct alignas(16) S { int a __attribute__((__aligned__(8), packed)); } __attribute__((packed)) s;
         struct __declspec(align(32)) S { [[no_unique_address]] E e; alignas(T) char c[4]; };
         __global__ void __launch_bounds__(256, 2) k(const __grid_constant__ P p, int *__attribute__((aligned(4))) q);
         typedef float v4 __attribute__((vector_size(4 * sizeof(float))));
         struct S { int a; } __global__ void k(S s);",
        expect![[r#"
            s: Struct @alignas(16) @packed S {@aligned(8) @packed a: Int}
            Struct @align(32) S {@no_unique_address e: E; @alignas(?T) c: [4]Char}
            @global @launch_bounds(256, 2) k: fn(@grid_constant p: const P, q: @aligned(4) *Int) Void
            typedef @vector_size((4 Multiply sizeof(Float))) v4: Float
            Struct S {a: Int}; «»; @global k: fn(s: S) Void
        "#]],
    );
}

#[test]
fn a_less_than_sign_swallows_nothing() {
    check(
        "struct S { bool a = x < y; int b; bool c = z > w; };
         template <int N> struct S { C<N < 4, int, long> a; char b[N < 2 ? 1 : N >> 1]; };
         template <class T> using A = typename C<T::size < 4, int, long>::type;
         C<UNDEFINED < 4, int, long>::type a; int b;
         void f(bool a = x < y, int b = 2, bool c = z > 1);
         A<B<C<int>>, (1 > 2), N >= 2, f(x), T *, N * M> a;
         enum { a = 1, b = a < 2, c = a > (0) };",
        expect![[r#"
            Struct S {a: Bool = (x Less y); b: Int; c: Bool = (z Greater w)}
            template<N: Int> Struct S {a: C<(N Less 4), Int, Long>; b: [((N Less 2) ? 1 : (N ShiftRight 1))]Char}
            template<T: type> alias A = C<(T::size Less 4), Int, Long>::type
            a: C<(UNDEFINED Less 4), Int, Long>::type; b: Int
            f: fn(a: Bool = (x Less y), b: Int = 2, c: Bool = (z Greater 1)) Void
            a: A<?B<?C<Int>>, (1 Greater 2), (N GreaterEqual 2), ?f(x), *T, (N Multiply M)>
            Enum  {a = 1, b = (a Less 2), c = (a Greater 0)}
        "#]],
    );
    check_statements(
        "if (a < b || c > (d)) g<int>(1); h<N, 2>(x); t.template get<0>(); p->at<1>(2);
         x = a < b ? c > -1 : d; y = is_v<T> && z; w = a < b >> c; v >>= 1;
         for (int i = 0; i < n; ++i) s += i > 2;",
        expect![[r#"
            if ((a Less b) Or (c Greater d)) then g<Int>(1); h<?N, 2>(x); t.get<0>(); p.at<1>(2)
            (x = ((a Less b) ? (c Greater (Minus 1)) : d)); (y = (is_v<?T> And z)); (w = (a Less (b ShiftRight c))); (v ShiftRight= 1)
            for i: Int = 0; (i Less n); (PreIncrement i) (s Add= (i Greater 2))
        "#]],
    );
}

#[test]
fn templates_and_constraints() {
    check(
        "template <class T, int N = 2, template <class> class U, typename T::type V, class... R> struct S;
         template <class T> requires A<T> && (N > 1) || B<T> struct S { int a; };
         template <class T> void f(T t) requires A<T> { } int after;
         template <class T> concept C = requires(T t) { t + 1; typename T::a; { t.f() } -> D<int>; requires E<T>; };
         template <class... T> constexpr int v = (sizeof(T) + ... + 0) * (... && T::a) + f(T()...);
         template <class T> S(T) -> S<T *>; void f(Small auto x);
         static_assert(__is_same(int, T) && noexcept(f()), \"no\");",
        expect![[r#"
            template<T: type, N: Int = 2, U: template, V: T::type, R: type...> Struct S
            template<T: type> requires ((A<T> And (N Greater 1)) Or B<T>) Struct S {a: Int}
            template<T: type> f: fn(t: T) Void requires A<T> {}; after: Int
            template<T: type> concept C = requires {(t Add 1); type T::a; t.f(); nested E<T>}
            template<T: type...> v: Int = ((fold Add(sizeof(T)...0) Multiply fold And(...T::a)) Add f(T()...))
            template<T: type> S: fn(T) S<*T>; f: fn(x: auto) Void
            assert (trait __is_same(Int, ?T) And noexcept(f()))
        "#]],
    );
}

#[test]
fn casts_and_declarations_need_no_headers() {
    check_statements(
        "x = (Foo)y + (Foo *)&z + (n) - 1 + (size_t)-1 + (a[i]) * 2 + (f(x)) * 3;
         x = (Foo)(Bar)y; struct G { } __guard(this); typedef int T; x = (T)*p; T(1); T (*f)(int);
         Foo *a = 0; Foo b(1, c); Foo d(e); ns::Bar<int> &g = h; call(i); j * k + 1;
         if (a && b) ; else if (Foo *p = f(); p) return; else return {1, 2};
         for (auto &[k, v] : m) { } do x++; while (0); switch (x) { case 1: default: break; }
         S s = {.a = 1, .b = {2}, [3] = 4}; p = (S){1}.a; q = new (w) T[3]; r = sizeof(int) * sizeof x;
         auto f = [=, &y] __device__ (int i) mutable -> int { return i; }; z = ({ int t = 1; t; });
         k<float><<<n >> 8, dim3(1, 2), 0, s>>>(a, b); k << <1, 2 >> > ();
         try { asm volatile(\"\" ::: \"memory\"); } catch (const E &e) { throw; }",
        expect![[r#"
            (x = (((((((y as Foo) Add ((AddressOf z) as *Foo)) Add n) Subtract 1) Add ((Minus 1) as size_t)) Add (a[i] Multiply 2)) Add (f(x) Multiply 3)))
            (x = ((y as Bar) as Foo)); __guard: Struct G {} = init(this); typedef T: Int; (x = ((Dereference p) as T)); T(1); f: *fn(Int) T
            a: *Foo = 0; b: Foo = init(1, c); d: Foo = init(e); g: &ns::Bar<Int> = h; call(i); ((j Multiply k) Add 1)
            if (a And b) then  else if p: *Foo = f(); p then return else return {1, 2}
            for [k, v] in m {}; do (PostIncrement x) while 0; switch x {case 1:; default:; break}
            s: S = {1 designators = 1, 1 designators = {2}, 1 designators = 4}; (p = ({1} as S).a); (q = new [3]T); (r = (sizeof(Int) Multiply sizeof(x)))
            f: auto = lambda fn(i: Int) Int {return i}; (z = ({t: Int = 1; t}))
            launch k<Float> [(n ShiftRight 8), dim3(1, 2), 0, s] (a, b); launch k [1, 2] ()
            try {asm volatile("" ::: "memory")} catch {e: &const E; {throw}}
        "#]],
    );
}

#[test]
fn c_and_opencl_have_their_own_keywords() {
    check_as(
        Grammar::C,
        "struct S { int class, new, this; bool b; }; void f(float a[static restrict 4], int local);
         typedef int bool; bool b = true;",
        expect![[r#"
            Struct S {class: Int, new: Int, this: Int; b: Bool}; f: fn(a: [4]Float, local: Int) Void
            typedef bool: Int; b: bool = true
        "#]],
    );
    check_as(
        Grammar::OpenCl,
        "kernel void k(global const half *restrict a, __local int *new, read_only image2d_t i);
         template <class T> __kernel void k(__global T *a) { T b = (float2)(1, 2); }",
        expect![[r#"
            @kernel k: fn(a: *Global const Half, new: *Local Int, i: image2d_t) Void
            template<T: type> @kernel k: fn(a: *Global T) Void {b: T = float2(1, 2)}
        "#]],
    );
}

#[test]
fn unknown_macros_stay_in_the_tree() {
    check(
        "API void f(IN float *RESTRICT a, GLOBAL Foo *b, VECTOR(float, 4) c) NOTHROW;
         struct ALIGN(16) S { int a ALIGNED; DECLARE(x); HOST_DEVICE S(int); MORE_FIELDS } PACKED;
         typedef struct { int a; } PACKED T; typedef struct { int a; } NAME;
         BEGIN_NAMESPACE template <class T> struct S; END_NAMESPACE
         TEST(a, b) { int x; } INSTANTIATE(float) INSTANTIATE(int); __global__ void k(int a);
         EXPORT Foo make(); Foo CALL make(); ccl_device Foo *make();",
        expect![[r#"
            «API» «NOTHROW» f: fn(«IN» «RESTRICT» a: *Float, «GLOBAL» b: *Foo, c: «VECTOR(float, 4)») Void
            Struct «ALIGN(16)» «PACKED» S {«ALIGNED» a: Int; «DECLARE(x);»; «HOST_DEVICE» S: fn(Int) none; «MORE_FIELDS»}
            typedef T: Struct «PACKED»  {a: Int}; typedef NAME: Struct  {a: Int}
            «BEGIN_NAMESPACE»; template<T: type> Struct S; «END_NAMESPACE»
            «TEST(a, b) { int x; }»; «INSTANTIATE(float)»; «INSTANTIATE(int);»; @global k: fn(a: Int) Void
            «EXPORT» make: fn() Foo; «CALL» make: fn() Foo; «ccl_device» make: fn() *Foo
        "#]],
    );
    check_statements(
        "UNROLL for (;;) f(); FOR_EACH(x, all) { g(x); } CHECK(h()) i(); DISPATCH(int, j(1));
         if (a) UNROLL while (b) c(); else d(); printf(\"%\" PRIu64 \"!\", n);",
        expect![[r#"
            «UNROLL»; for ; ;  f(); macro FOR_EACH(x, all) {g(x)}; CHECK(h()); i(); DISPATCH(«int», j(1))
            if a then {«UNROLL»; while b c()} else d(); printf("%" PRIu64 "!", n)
        "#]],
    );
}

#[test]
fn errors_stay_in_their_place() {
    check(
        "struct S { int a; int b c d e; int f[1 +]; char g; }; int after;
         void f(int a, 3 + 4, float b); enum { a, 5, c = , d };
         int a = ; ) int b; } int c;
         this is prose __global__ void k(int a)
         __global__ void a(int x) __global__ void b(int y) {
         namespace n { struct S { int a; void k(int b;
         template <class T, 3> __global__ void k(T a) { } int after;",
        expect![[r#"
            Struct S {a: Int; «int b c d e;»; f: [«1 +»]Int; g: Char}; after: Int
            f: fn(a: Int, «3 + 4», b: Float) Void; Enum  {a, 5 = «5», c = «c =», d}
            «int a = ;»; «) int b;»; «}»; c: Int
            «this is prose»; @global k: fn(a: Int) Void
            @global a: fn(x: Int) Void; «»; @global b: fn(y: Int) Void; «{»
            namespace n {«{»; «struct S {»; a: Int; «void k(int b;»}
            «template <class T, 3> __global__ void k(T a) { }»; after: Int
        "#]],
    );
    check_statements(
        "a b c d; e(); x = = 1; if (1 +) f(); else g() return 1;",
        expect![[r#"
        «a» «b» d: c; e(); «x = = 1;»; if «1 +» then f() else g(); return 1
    "#]],
    );
}

#[test]
fn errors_say_what_was_expected() {
    assert_eq!(first_error("int a b c d;").as_deref(), Some("expected `;`, found `b`"));
    assert_eq!(first_error("void f(int").as_deref(), Some("this `(` is never closed"));
    assert_eq!(first_error("SETUP(1);").as_deref(), Some("`SETUP` seems to be a macro that is not defined"));
}

#[test]
fn deep_nesting_is_refused() {
    let nestings =
        [("int a = ", "-", "1", ""), ("int ", "(", "a", ")"), ("", "A<", "int", ">"), ("int ", "*", "a", "")];
    for (start, opener, middle, closer) in nestings {
        let text = format!("{start}{}{middle}{};", opener.repeat(5000), closer.repeat(5000));
        let message = first_error(&text).unwrap_or_default();
        assert!(message.contains("128 levels"), "{opener}: {message}");
    }
}

#[test]
fn nested_ambiguity_is_read_once() {
    let text = format!("{}x{} a;", "A<f(B<".repeat(15), ">::c)>".repeat(15));
    assert_eq!(first_error(&text), None);
}

#[test]
fn any_tokens_are_read_to_their_end() {
    let words: Vec<&str> = "( ) [ ] { } < > , ; : :: * & = ... . -> ~ ? << a B MACRO 1 \"s\" int struct enum template \
        typename operator requires namespace using sizeof new if else for do case try __attribute__ alignas extern decltype"
        .split_whitespace()
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: Vec<&str> = (0..random.usize(1..24)).map(|_| words[random.usize(..words.len())]).collect();
        let text = text.join(" ");
        print(Grammar::Cxx, &format!("void f() {{ {text} }} struct S {{ {text} }};"));
        let arena = Bump::new();
        let tokens = lex(&text, &Interner::new(&arena));
        let declarations = Syntax::new(&arena, Grammar::Cxx).parse(&tokens);
        let covered: usize = declarations.iter().map(|declaration| declaration.tokens.0.len()).sum();
        assert_eq!(covered, tokens.len(), "{text}");
    }
}

#[test]
fn strings_lose_their_escapes() {
    let arena = Bump::new();
    let tokens = lex(r#""a\n\x41\101\"" R"x(b\n)")x""#, &Interner::new(&arena));
    assert_eq!(string_value(Tokens(&tokens)).as_deref(), Some("a\nAA\"b\\n)\""));
}
