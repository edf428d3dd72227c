//! Inputs that have many of one thing. Ten times as many may take twelve times as long.

use std::fmt::Write;

use super::workloads::{self, Files, each};

pub struct Case {
    /// Of its folder.
    pub name: &'static str,
    /// What there are many of.
    pub things: &'static str,
    /// How many the smaller input has.
    pub count: usize,
    pub files: fn(count: usize) -> Files,
    /// Of the command, which runs in the folder.
    pub arguments: &'static str,
    pub status: i32,
}

/// With `--strict`, the status says that every launch was followed to a match.
const fn checked(name: &'static str, things: &'static str, count: usize, files: fn(usize) -> Files) -> Case {
    Case { name, things, count, files, arguments: "check --strict .", status: 0 }
}

pub const CASES: [Case; 12] = [
    checked("project", "kernels, each launched from C and Python", 100, workloads::project),
    checked("notebook-cells", "notebook cells", 300, notebook_cells),
    checked("get-function", "`get_function` calls on one module", 300, get_function_calls),
    checked("python-classes", "Python classes with launches", 200, python_classes),
    checked("using-namespace", "`using namespace` directives", 200, using_directives),
    checked("switch-cases", "switch cases that pick a kernel", 100, switch_cases),
    checked("same-kernel-name", "kernels with one name", 100, kernels_with_one_name),
    checked("same-header-name", "headers with one name", 100, headers_with_one_name),
    checked("repeated-launches", "launches of one OpenCL kernel", 200, repeated_launches),
    Case {
        name: "included-files",
        things: "included files",
        count: 1000,
        files: included_files,
        arguments: "--format json main.cu",
        status: 0,
    },
    Case {
        name: "missing-headers",
        things: "missing headers that each hide a type",
        count: 1000,
        files: missing_headers,
        arguments: "--format json main.cu",
        status: 1,
    },
    Case {
        name: "mismatches",
        things: "mismatching kernels in `compare`",
        count: 2000,
        files: mismatching_kernels,
        arguments: "compare int.cu long.cu",
        status: 1,
    },
];

const CUPY_ARGUMENTS: &str = "(1,), (1,), (cupy.zeros(8, cupy.float32), cupy.int32(8))";

fn kernel(name: &str) -> String {
    format!("extern \"C\" __global__ void {name}(float *data, int n) {{}}\n")
}

fn numbered_kernels(count: usize) -> String {
    each(count, |number| kernel(&format!("k{number}")))
}

/// The end of a C function that has `function`, `data` and `n`.
const DRIVER_LAUNCH: &str =
    "  void *args[] = { &data, &n };\n  cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, args, 0);\n}\n";

/// A C function that loads a module from a file, and launches one of its kernels.
fn driver_host(function: &str, module: &str, kernel: &str, count_type: &str) -> String {
    format!(
        "void {function}(CUdeviceptr data, {count_type} n) {{\n  CUmodule module;\n  CUfunction function;\n  \
         cuModuleLoad(&module, \"{module}\");\n  cuModuleGetFunction(&function, module, \"{kernel}\");\n{DRIVER_LAUNCH}"
    )
}

fn notebook_cells(count: usize) -> Files {
    let cell = |source: String| serde_json::json!({ "cell_type": "code", "source": source, "outputs": [] });
    let mut cells = vec![cell("import cupy\n".to_owned())];
    for number in 0..count {
        let name = format!("k{number}");
        let source = kernel(&name);
        cells.push(cell(format!(
            "{name} = cupy.RawKernel('''{source}''', '{name}')\n%time {name}({CUPY_ARGUMENTS})\n"
        )));
    }
    let notebook = serde_json::json!({ "nbformat": 4, "cells": cells });
    Files::from([("cells.ipynb".to_owned(), format!("{notebook:#}"))])
}

fn get_function_calls(count: usize) -> Files {
    let mut script =
        format!("import cupy\nmodule = cupy.RawModule(code='''{}''')\n", numbered_kernels(count));
    for number in 0..count {
        _ = writeln!(script, "k{number} = module.get_function('k{number}')\nk{number}({CUPY_ARGUMENTS})");
    }
    Files::from([("run.py".to_owned(), script)])
}

fn python_classes(count: usize) -> Files {
    let classes = each(count, |number| {
        let source = kernel(&format!("k{number}"));
        format!(
            "class Stage{number}:\n    def __init__(self):\n        \
             self.kernel = cupy.RawKernel('''{source}''', 'k{number}')\n    \
             def run(self):\n        self.kernel({CUPY_ARGUMENTS})\n"
        )
    });
    Files::from([("stages.py".to_owned(), format!("import cupy\n{classes}"))])
}

fn using_directives(count: usize) -> Files {
    let namespaces = each(count, |number| {
        format!("namespace part{number} {{ typedef int Count{number}; }}\nusing namespace part{number};\n")
    });
    let kernels = each(count, |number| {
        format!("extern \"C\" __global__ void k{number}(float *data, Count{number} n) {{}}\n")
    });
    let hosts = each(count, |number| {
        driver_host(&format!("run{number}"), "kernels.ptx", &format!("k{number}"), &format!("Count{number}"))
    });
    Files::from([
        ("parts.h".to_owned(), namespaces),
        ("kernels.cu".to_owned(), format!("#include \"parts.h\"\n{kernels}")),
        ("run.cpp".to_owned(), format!("#include <cuda.h>\n#include \"parts.h\"\n{hosts}")),
    ])
}

fn switch_cases(count: usize) -> Files {
    let cases = each(count, |number| {
        format!("  case {number}: cuModuleGetFunction(&function, module, \"k{number}\"); break;\n")
    });
    let host = format!(
        "#include <cuda.h>\nvoid run(int kind, CUdeviceptr data, int n) {{\n  CUmodule module;\n  CUfunction function;\n  \
         cuModuleLoad(&module, \"kernels.ptx\");\n  switch (kind) {{\n{cases}  default: return;\n  }}\n{DRIVER_LAUNCH}"
    );
    Files::from([("kernels.cu".to_owned(), numbered_kernels(count)), ("run.c".to_owned(), host)])
}

/// As in a collection of samples.
fn kernels_with_one_name(count: usize) -> Files {
    let mut files = Files::new();
    for number in 0..count {
        let host = driver_host(&format!("run{number}"), "scale.ptx", "scale", "int");
        files.insert(format!("sample{number}/scale.cu"), format!("// Sample {number}\n{}", kernel("scale")));
        files.insert(format!("sample{number}/run.c"), format!("#include <cuda.h>\n{host}"));
    }
    files
}

/// Each is included from a folder beside its own, as a build with `-Iinclude` does.
fn headers_with_one_name(count: usize) -> Files {
    let mut files = Files::new();
    for number in 0..count {
        let (name, count_type) = (format!("k{number}"), format!("Count{number}"));
        let kernel = format!("extern \"C\" __global__ void {name}(float *data, {count_type} n) {{}}\n");
        let host = driver_host(&format!("run{number}"), &format!("{name}.ptx"), &name, &count_type);
        files.insert(format!("sample{number}/include/common.h"), format!("typedef int {count_type};\n"));
        files.insert(format!("sample{number}/src/{name}.cu"), format!("#include \"common.h\"\n{kernel}"));
        files.insert(
            format!("sample{number}/src/run.c"),
            format!("#include <cuda.h>\n#include \"common.h\"\n{host}"),
        );
    }
    files
}

fn repeated_launches(count: usize) -> Files {
    let launches = each(count, |number| {
        format!(
            "  n = {number};\n  clSetKernelArg(kernel, 0, sizeof(cl_mem), &data);\n  \
             clSetKernelArg(kernel, 1, sizeof(int), &n);\n  \
             if (clEnqueueNDRangeKernel(queue, kernel, 1, 0, &size, 0, 0, 0, 0) != CL_SUCCESS) return;\n"
        )
    });
    let host = format!(
        "#include <CL/cl.h>\nstatic const char *source = \"kernel void scale(global float *data, int n) {{}}\";\n\
         void run(cl_context context, cl_command_queue queue, cl_mem data, size_t size) {{\n  int n;\n  \
         cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);\n  \
         clBuildProgram(program, 0, 0, \"\", 0, 0);\n  \
         cl_kernel kernel = clCreateKernel(program, \"scale\", 0);\n{launches}}}\n"
    );
    Files::from([("run.c".to_owned(), host)])
}

/// Each kernel takes a type that only its own header defines.
fn missing_headers(count: usize) -> Files {
    let text = each(count, |number| {
        format!("#include \"type{number}.h\"\n__global__ void k{number}(Type{number} value) {{}}\n")
    });
    Files::from([("main.cu".to_owned(), text)])
}

fn included_files(count: usize) -> Files {
    let mut files = missing_headers(count);
    for number in 0..count {
        files.insert(format!("type{number}.h"), format!("struct Type{number} {{ int n; }};\n"));
    }
    files
}

fn mismatching_kernels(count: usize) -> Files {
    Files::from(["int", "long"].map(|second| (format!("{second}.cu"), workloads::kernels(count, second))))
}
