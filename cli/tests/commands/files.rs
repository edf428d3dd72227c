//! The plain command on several files, a compile line's flags, committed layouts, and links with headers.

use std::fs;

use crate::{argscope, folder};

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
        [("unsigned int n", "float n"), ("double d", "double d, int n"), ("float x;", "float x, y;")]
    {
        fs::write(project.path().join("k.cu"), kernels.replace(before, after)).unwrap();
        assert_eq!(argscope(project.path(), "compare k.cu k.layout").0, 1, "{after}");
    }
}
