//! Constant evaluation. Each expected value is clang 22's, as a `static_assert` on x86-64 Linux.

use bumpalo::Bump;

use super::outcome::Failure;
use super::{Env, Sema};
use crate::abi::layout::Dialect;
use crate::base::options::{Language, Options};
use crate::model::source::UnknownCause;
use crate::read::Hints;
use crate::read::cxx::lexer;
use crate::read::cxx::syntax::TypeOrExpr;
use crate::read::cxx::token::{Interner, TokenStream};
use crate::report::resolve;

#[derive(PartialEq, Debug)]
enum Answer {
    Value(i128),
    /// A substitution failure.
    Invalid,
    Unknown,
    OverLimit,
}

/// Evaluates `expression` after `declarations`, as a substitution would.
fn evaluate(language: Language, declarations: &str, expression: &str) -> Answer {
    let arena = Bump::new();
    let interner = Interner::new(&arena);
    let stream = TokenStream { list: lexer::lex(declarations, &interner), ..TokenStream::default() };
    let options = Options::default();
    let target = resolve::target(&options, language, &Hints::default()).unwrap();
    let dialect = Dialect::new(language, target, None);
    let mut sema = Sema::new(&stream, &interner, dialect, &options);
    let (TypeOrExpr::Expr(expr) | TypeOrExpr::Either(_, expr)) = sema.parse_option(expression) else {
        panic!("`{expression}` is no expression");
    };
    sema.renew_steps();
    match sema.probing(|sema| sema.integer_constant(expr, Env::GLOBAL)) {
        Ok(value) => Answer::Value(value),
        Err(Failure::Unknown(unknown)) if matches!(sema[unknown].cause, UnknownCause::Limit(_)) => {
            Answer::OverLimit
        }
        Err(Failure::Unknown(_)) => Answer::Unknown,
        Err(_) => Answer::Invalid,
    }
}

#[track_caller]
fn check(declarations: &str, cases: &[(&str, i128)]) {
    for &(expression, value) in cases {
        assert_eq!(evaluate(Language::Cxx, declarations, expression), Answer::Value(value), "{expression}");
    }
}

#[test]
fn literals_have_types() {
    check(
        "",
        &[
            ("sizeof(2147483647)", 4),
            ("sizeof(2147483648)", 8),
            ("sizeof(0xffffffff)", 4),
            ("-0x80000000 > 0", 1),
            ("0b1'01 + 017", 20),
            ("'\\xff'", -1),
            ("u'\\xff'", 255),
            ("sizeof('a')", 1),
            ("sizeof(\"a\\n\" \"b\")", 4),
            ("int(1e2f)", 100),
        ],
    );
    assert_eq!(evaluate(Language::C, "", "sizeof('a')"), Answer::Value(4));
}

#[test]
fn arithmetic_follows_the_operands_types() {
    check(
        "",
        &[
            ("1u - 2 > 0", 1),
            ("1u - 2L > 0", 0),
            ("-1 < 0u", 0),
            ("~0u >> 28", 15),
            ("-7 / 2", -3),
            ("-7 % 2", -1),
            ("(unsigned char)300", 44),
            ("(signed char)200", -56),
            ("bool(6)", 1),
            ("1 << 31", -(1 << 31)),
            ("sizeof(char(1) + char(1))", 4),
            ("(true ? -1 : 0u) > 0", 1),
            ("int(5.f / 2 * 2)", 5),
            ("0.1f + 0.2f == 0.3f", 1),
            ("0.1 + 0.2 == 0.3", 0),
            ("0 && 1 / 0", 0),
            ("0xffffffffffffffff * 0xffffffffffffffff", 1),
        ],
    );
}

#[test]
fn an_enumerator_has_one_type_inside_its_enum_and_another_after() {
    let declarations =
        "enum A { a = 1u, b = a - 2 > 0, c }; enum B : unsigned char { d = 255 }; enum C { e = 1 };";
    check(declarations, &[("b", 1), ("c", 2), ("d + 1", 256), ("e - 2 > 0", 0), ("sizeof(d)", 1)]);
}

#[test]
fn functions_run_their_statements() {
    let declarations = "
        constexpr int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        constexpr int falls(int n) { int r = 0; switch (n) { case 1: r += 1; default: r += 10; break; case 2: r = 2; } return r; }
        constexpr void twice(int &n) { n *= 2; }
        constexpr int loops() { int a[3] = {1, 2}; for (int &x : a) twice(x); int i = 0; do { ++i; } while (a[i]); return a[1] + i; }
        constexpr unsigned char narrow(int n) { return n; }
        constexpr int later(int = 4);
        constexpr int later(int n) { return n + 1; }";
    check(
        declarations,
        &[
            ("fibonacci(20)", 6765),
            ("falls(1)", 11),
            ("falls(2)", 2),
            ("falls(3)", 10),
            ("loops()", 6),
            ("narrow(257)", 1),
            ("later()", 5),
        ],
    );
}

#[test]
fn classes_are_values() {
    let declarations = "
        struct Base { int a = 3; };
        struct Point : Base { int b; constexpr Point(int b) : b(a + b) {} };
        struct Pair { int first, second[2]; };
        constexpr Pair pair = {1, 2};";
    check(declarations, &[("Point(4).b", 7), ("pair.second[0]", 2), ("pair.second[1]", 0)]);
}

#[test]
fn what_the_compiler_refuses_is_told_from_what_is_not_known() {
    let declarations = "struct Whole {}; struct Partly : Gone {}; int runtime(); int variable;";
    let cases = [
        ("1 / 0", Answer::Invalid),
        ("2147483647 + 1", Answer::Invalid),
        ("1 << 32", Answer::Invalid),
        ("Whole::value", Answer::Invalid),
        ("sizeof(Whole{} + 1)", Answer::Invalid),
        ("Partly::value", Answer::Unknown),
        ("GONE + 1", Answer::Unknown),
        ("sizeof(Partly)", Answer::Unknown),
        ("runtime()", Answer::Unknown),
        ("variable + 1", Answer::Unknown),
    ];
    for (expression, expected) in cases {
        assert_eq!(evaluate(Language::Cxx, declarations, expression), expected, "{expression}");
    }
}

#[test]
fn endless_evaluation_ends_at_a_limit() {
    let declarations = "
        constexpr int spins() { while (true) {} }
        constexpr int dives(int n) { return dives(n + 1); }
        template <int N> struct Chain { static constexpr int value = Chain<N + 1>::value; };
        template <int N> struct Tower : Tower<N + 1> {};
        template <class T> auto grows(T t) { return grows(&t); }";
    for expression in ["spins()", "dives(0)", "Chain<0>::value", "sizeof(Tower<0>)", "sizeof(grows(1))"] {
        assert_eq!(evaluate(Language::Cxx, declarations, expression), Answer::OverLimit, "{expression}");
    }
}
