//! The plain command on several files, a compile line's flags, committed layouts, and links with headers.

use std::fs;

use crate::{argscope, assert_holds, folder};

#[test]
fn a_folder_gives_one_line_for_each_kernel() {
    let project = folder(&[
        ("src/a.cu", b"#include \"pair.h\"\n__global__ void first(Pair pair, char c) {}"),
        ("src/b.cl", b"kernel void second(global float *p) {}"),
        ("include/pair.h", b"struct Pair { int a, b; };"),
    ]);
    let (status, out, _) = argscope(project.path(), ".");
    let expected = "src/a.cu:2  first   2 parameters, 9 bytes\nsrc/b.cl:1  second  1 parameter, 8 bytes\n2 kernels in 2 files.\n";
    assert_eq!((status, out.as_str()), (0, expected));
    assert_eq!(argscope(project.path(), "src/a.cu src/b.cl --format svg").0, 2);
}

#[test]
fn strict_fails_on_a_warning() {
    let project = folder(&[(
        "k.cu",
        b"struct S {\n#ifdef __CUDA_ARCH__\nint extra;\n#endif\nint n; };\n__global__ void k(S s) {}",
    )]);
    assert_eq!(argscope(project.path(), "k.cu").0, 0);
    assert_eq!(argscope(project.path(), "k.cu --strict").0, 1);
}

#[test]
fn a_committed_layout_notices_a_change() {
    let kernels = "struct P { int n; float x; };
        __global__ void k(float *p, P q, unsigned int n) {} __global__ void k(double d) {}
        namespace ns { template <class T> __global__ void t(T x) {} template __global__ void t<unsigned int>(unsigned int); }";
    let project = folder(&[("k.cu", kernels.as_bytes())]);
    fs::write(project.path().join("k.layout"), argscope(project.path(), "k.cu --format layout").1).unwrap();
    assert_eq!(argscope(project.path(), "compare k.cu k.layout").1, "No mismatch in 3 pairs.\n");
    for (before, after) in
        [("unsigned int n", "float n"), ("double d", "double d, int n"), ("float x;", "int x;")]
    {
        fs::write(project.path().join("k.cu"), kernels.replace(before, after)).unwrap();
        assert_eq!(argscope(project.path(), "compare k.cu k.layout").0, 1, "{after}");
    }
}

#[test]
fn a_compile_lines_flags_are_taken_as_they_are() {
    let kernel = b"#include <far.h>\n#if defined(OFF) || __cplusplus < 202002L\n#error\n#endif\n__global__ void k(First a, Far b) {}";
    let project = folder(&[
        ("k.cu", kernel),
        ("first.h", b"typedef char First;"),
        ("lib/far.h", b"typedef short Far;"),
    ]);
    let (status, out, errors) = argscope(
        project.path(),
        "k.cu -DOFF -UOFF -isystem lib -include first.h -std=gnu++20 -arch=compute_80 --strict",
    );
    assert_eq!(status, 0, "{errors}");
    assert_holds(&out, &["4 bytes", "sm_80"]);
}

#[test]
fn a_link_keeps_two_headers_of_one_name_apart() {
    let project = folder(&[
        ("k.cu", b"#include \"a/outer.h\"\n#include \"b/outer.h\"\n__global__ void k(A a, B b) {}"),
        ("a/outer.h", b"#include \"types.h\""),
        ("a/types.h", b"typedef char A;"),
        ("b/outer.h", b"#include \"types.h\"\n"),
        ("b/types.h", b"typedef double B;"),
    ]);
    let link = argscope(project.path(), "link k.cu").1;
    let document = argscope_core::permalink::decode(link.split_once('#').unwrap().1).unwrap();
    assert_eq!(argscope_core::analyze(&document.main.request).functions[0].size, Some(16));
    assert_eq!(argscope(project.path(), "link k.cu --function nobody").0, 1);
}

#[test]
fn includes_are_searched_as_a_compiler_does() {
    let project = folder(&[
        ("k.cu", b"#include <real.h>\n__global__ void k(real a, wide b) {}"),
        ("real.h", b"typedef char real, wide;"),
        ("first/real.h", b"#include_next <real.h>\ntypedef real wide[2];\n#define wide double2"),
        ("second/real.h", b"typedef double real;"),
    ]);
    assert_holds(&argscope(project.path(), "k.cu -I first -I second").1, &["32 bytes"]);
    assert_holds(&argscope(project.path(), ". -I first -I second").1, &["32 bytes"]);
    assert_holds(&argscope(project.path(), "k.cu").2, &["real.h"]);
}
