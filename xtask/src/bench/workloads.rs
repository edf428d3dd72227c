//! The benchmark's inputs. All are generated, so that it needs no download.

use std::collections::BTreeMap;
use std::fmt::Write;

use argscope_testkit::signatures::{self, Tier, Vendor};

/// Texts by their paths.
pub type Files = BTreeMap<String, String>;

/// The texts for the numbers below `count`, one after another.
pub fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

pub fn declarations(count: usize, vendor: Vendor) -> String {
    let random = signatures::random(1, count, Tier::Everyday, vendor, 22);
    random.into_iter().map(|signature| signature.text).collect()
}

/// Shaped like clang's output at -O0: short signatures, and long bodies of loads, stores and calls.
pub fn module(functions: usize) -> String {
    let mut text =
        "target triple = \"nvptx64-nvidia-cuda\"\n%class.Object = type { ptr, i64, { i32, i8 } }\n"
            .to_owned();
    let copy = "ptr byval(%class.Object) align 8 %other";
    for number in 0..functions {
        _ = writeln!(
            text,
            "define linkonce_odr dso_local void @_ZN3app6Object6update{number}Em(ptr noundef %this, i64 noundef %n, {copy}) {{"
        );
        for step in 0..9 {
            _ = writeln!(
                text,
                "  %slot{step} = alloca ptr, align 8\n  store ptr %this, ptr %slot{step}, align 8"
            );
            _ = writeln!(text, "  %value{step} = load i64, ptr %slot{step}, align 8");
            let this = "ptr noundef nonnull align 8 dereferenceable(24) %this";
            _ = writeln!(
                text,
                "  call void @_ZN3app6Object6update{}Em({this}, i64 noundef %value{step}, {copy})",
                number / 2
            );
        }
        text += "  ret void\n}\n";
    }
    text
}

/// A source of at least this many bytes, which like a real one is mostly function bodies.
pub fn long_source(bytes: usize) -> String {
    let mut text = String::new();
    let mut number = 0;
    while text.len() < bytes {
        _ = writeln!(text, "struct Params{number} {{ float *data; int rows, columns; }};");
        _ = writeln!(text, "__global__ void scale{number}(Params{number} params, float factor) {{");
        for step in 0..20 {
            _ = writeln!(
                text,
                "  if (threadIdx.x + {step} < params.rows) params.data[threadIdx.x + {step}] *= factor;"
            );
        }
        text += "}\n";
        number += 1;
    }
    text
}

/// Kernels of about a thousand instructions each, with branches, that compile for both vendors.
pub fn kernels_with_bodies(count: usize) -> String {
    let mut text = "struct Params { float *data; int rows, columns; float weights[16]; };\n".to_owned();
    for number in 0..count {
        _ = writeln!(text, "extern \"C\" __global__ void k{number}(Params p, float bias) {{");
        for step in 0..40 {
            let (cell, weight) = (format!("p.data[p.columns * {step} + {number}]"), step % 16);
            _ = writeln!(text, "  if ({cell} > p.rows) {cell} = p.weights[{weight}] / ({cell} + bias);");
        }
        text += "}\n";
    }
    text
}

/// Kernels that each take their own instance of a nest of templates, as those of a tensor library do.
pub fn templates(kernels: usize) -> String {
    let mut text = "\
#include <array>
#include <tuple>
#include <type_traits>
template <int N> using Int = std::integral_constant<int, N>;
template <class... Extents> struct Shape : std::tuple<Extents...> {};
template <class T, class = void> struct Index { using type = long; };
template <class T> struct Index<T, std::enable_if_t<(sizeof(T) < 8)>> { using type = int; };
constexpr int stages(int bytes) { int count = 1; while (bytes * count < 4096 && count < 6) ++count; return count; }
template <class T, class Extents> struct Tensor { T *data; Extents shape; std::array<typename Index<T>::type, 3> strides; };
template <class T, int M, int Stage> struct Pipeline : Pipeline<T, M, Stage - 1> {
  Tensor<T, Shape<Int<M>, Int<Stage>, std::conditional_t<M % 2, int, long>>> tile;
};
template <class T, int M> struct Pipeline<T, M, 0> {};
template <class T, int M> struct Params { Pipeline<T, M, stages(M * sizeof(T))> pipeline; std::tuple<T, T, bool> epilogue; };
"
    .to_owned();
    for number in 1..=kernels {
        let element = ["float", "double", "short"][number % 3];
        _ = writeln!(text, "__global__ void k{number}(Params<{element}, {number}> params) {{}}");
    }
    text
}

/// Kernels whose second parameter has this type.
pub fn kernels(count: usize, second_type: &str) -> String {
    each(count, |number| format!("__global__ void k{number}(float *out, {second_type} n) {{}}\n"))
}

/// A project of kernels, each with a launch from C and one from Python.
pub fn project(kernels: usize) -> Files {
    let mut files = Files::new();
    for number in 0..kernels {
        let kernel =
            format!("extern \"C\" __global__ void scale{number}(float *data, int n, float factor) {{}}\n");
        let driver = format!(
            "void run{number}(CUmodule module, CUdeviceptr data, int n, float factor) {{\n  CUfunction scale;\n  \
             cuModuleGetFunction(&scale, module, \"scale{number}\");\n  void *args[] = {{ &data, &n, &factor }};\n  \
             cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, 0, args, 0);\n}}\n"
        );
        let script = format!(
            "import cupy\nscale = cupy.RawKernel('''{kernel}''', 'scale{number}')\n\
             scale((1,), (1,), (cupy.zeros(8, cupy.float32), cupy.int32(8), cupy.float32(2)))\n"
        );
        files.insert(format!("scale{number}.cu"), kernel);
        files.insert(format!("run{number}.c"), driver);
        files.insert(format!("run{number}.py"), script);
    }
    files
}
