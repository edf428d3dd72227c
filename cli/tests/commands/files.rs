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

const KERNEL: &[u8] = b"kernel void k(int n) {}";

#[test]
fn files_are_read_as_they_are_named_and_saved() {
    let script = b"#!/usr/bin/python3\nimport cupy\ncupy.RawKernel('extern \"C\" __global__ void k(int n) {}', 'k')((1,), (1,), ())";
    let project = folder(&[
        ("A.CU", b"// \x1b[1m\r__global__ void k(int n) {}\r"),
        ("b.cu.in", b"__global__ void k(int n) {}"),
        ("c.ocl", KERNEL),
        ("d.opencl", KERNEL),
        ("e.ptx", b".version 8.0\n.target sm_90\n.visible .entry k(.param .u32 n) { ret; }\n\0"),
        ("bin/run", script),
        ("shader.metal", KERNEL),
    ]);
    assert_holds(&argscope(project.path(), ".").1, &["A.CU:2 ", "5 kernels in 5 files"]);
    assert_holds(&argscope(project.path(), "check .").1, &["bin/run", "1 mismatch"]);
    assert_holds(&argscope(project.path(), "check shader.metal").2, &["shader.metal is not read", "Metal"]);
    let (status, out, errors) = argscope(project.path(), "shader.metal");
    assert_eq!((status, out.as_str()), (1, ""));
    assert_holds(&errors, &["Metal"]);
}

#[test]
fn a_tracked_file_is_read_though_it_fits_an_ignore_pattern() {
    let project = folder(&[(".gitignore", b"gen/\n"), ("gen/kept.cl", KERNEL), ("gen/built.cl", KERNEL)]);
    for arguments in ["init -q", "add -f gen/kept.cl"] {
        assert_eq!(crate::run("git", project.path(), arguments).0, 0);
    }
    assert_holds(&argscope(project.path(), ".").1, &["gen/kept.cl", "1 kernel in 1 file"]);
}

#[cfg(unix)]
#[test]
fn nothing_from_outside_the_project_is_given_away() {
    let machine = folder(&[("secret.h", b"#error hunter2"), ("project/own.h", b"typedef int Own;")]);
    let secret = machine.path().join("secret.h");
    let project = machine.path().join("project");
    let includes = format!("#include \"own.h\"\n#include \"alias.h\"\n#include \"{}\"\n", secret.display());
    fs::write(project.join("k.cu"), includes + "__global__ void k(Own n) {}").unwrap();
    std::os::unix::fs::symlink(&secret, project.join("alias.h")).unwrap();
    assert_eq!(crate::run("mkfifo", &project, ".gitignore").0, 0);

    let held = |arguments| {
        let (_, link, errors) = argscope(&project, arguments);
        let document = argscope_core::permalink::decode(link.split_once('#').unwrap().1).unwrap();
        (document.main.request.files.len(), errors)
    };
    let (count, errors) = held("link k.cu");
    assert_eq!(count, 1);
    assert_holds(&errors, &["holds k.cu", "holds own.h", "left out alias.h", "secret.h"]);
    assert_eq!(held("link k.cu -I ..").0, 3);
    let (_, out, errors) = argscope(&project, "check .");
    assert!(!(errors + &out).contains("hunter2"));
}

#[cfg(unix)]
#[test]
fn control_characters_reach_no_terminal() {
    let name = "a\n::error::\u{9b}\x1b.py";
    let script = "import cupy\ncupy.RawKernel('extern \"C\" __global__ void k(int n) {}', 'k')((1,), (1,), ()) # \u{9b}\x1b[2J\nx = 07";
    let kernel = "#error \u{9b}2J\n__global__ void k(Gone n) {} // \u{9b} \x1b]0;x\x07";
    let project = folder(&[(name, script.as_bytes()), ("::error::\u{9b}.cu", kernel.as_bytes())]);
    let commands = [".", ". --format json", "check .", "check . --format json", "check . --format github"];
    for arguments in commands.into_iter().chain(["::error::\u{9b}.cu", "link ::error::\u{9b}.cu"]) {
        let (_, out, errors) = argscope(project.path(), arguments);
        let all = out + &errors;
        assert!(!all.contains(|next: char| next.is_control() && next != '\n'), "{arguments}: {all:?}");
        assert!(!all.lines().any(|line| line.trim_start().starts_with("::error::")), "{arguments}: {all}");
    }
}

#[test]
fn host_code_that_a_notebook_saves_is_checked() {
    let cells = [
        "%%writefile k.cl\nkernel void k(int n) {}",
        "%%writefile main.c\n#include <CL/cl.h>\nvoid run(cl_program p, cl_command_queue q) { double d;
            cl_kernel k = clCreateKernel(p, \"k\", 0); clSetKernelArg(k, 0, sizeof(d), &d); clEnqueueTask(q, k, 0, 0, 0); }",
        "import pyopencl as cl\ncl.Program(context, open('k.cl').read())",
    ];
    let cells = cells.map(|source| serde_json::json!({ "cell_type": "code", "source": source }));
    let project = folder(&[("n.ipynb", serde_json::json!({ "cells": cells }).to_string().as_bytes())]);
    assert_holds(&argscope(project.path(), "check .").1, &["n.ipynb/main.c:3", "1 mismatch"]);
}

#[test]
fn compiled_code_takes_its_names_from_the_source_beside_it() {
    let ptx = b".version 8.0\n.target sm_90\n.visible .entry k(.param .align 2 .b8 k_param_0[2]) { ret; }";
    let project = folder(&[("k.ptx", ptx), ("k.cu", b"extern \"C\" __global__ void k(__half scale) {}")]);
    let (_, out, errors) = argscope(project.path(), "decode k.ptx 003e");
    assert_holds(&out, &["scale", "1.5"]);
    assert_holds(&errors, &["k.cu"]);
    fs::write(project.path().join("k.cu"), "extern \"C\" __global__ void k(float scale) {}").unwrap();
    assert!(!argscope(project.path(), "decode k.ptx 003e").1.contains("scale"));
}
