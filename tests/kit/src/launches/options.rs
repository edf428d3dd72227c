//! Launches of a kernel whose parameter's type depends on the options of a run-time compiler: NVRTC's or PoCL's.

use fastrand::Rng;

use super::python::{function, launch_by_bindings};
use super::scalar::{DOUBLE, FLOAT, INT, LONG, Scalar};
use crate::sources::{chance, pick};

/// Negative, so that an integer that is too narrow shows.
pub(super) const VALUE: i32 = -5;

struct Build {
    /// It defines the type `real`. That is a macro, since PoCL checks no size behind a typedef.
    declaration: String,
    options: Vec<String>,
    sent: Scalar,
}

/// Some are not valid for the compiler at hand. It is the compiler that says so.
fn definition(rng: &mut Rng, macro_text: &str, is_nvrtc: bool) -> Vec<String> {
    match rng.u32(0..if is_nvrtc { 6 } else { 4 }) {
        0..3 => vec![format!("-D{macro_text}")],
        3 => vec!["-D".to_owned(), macro_text.to_owned()],
        4 => vec![format!("-D {macro_text}")],
        _ => vec![format!("--define-macro={macro_text}")],
    }
}

fn draw(rng: &mut Rng, is_nvrtc: bool) -> Build {
    let spell = |scalar: Scalar| if is_nvrtc { scalar.c } else { scalar.opencl };
    let [wide, narrow] = pick(rng, &[[DOUBLE, FLOAT], [DOUBLE, FLOAT], [LONG, INT], [FLOAT, INT]]);
    let either = |condition: &str| {
        format!(
            "#if {condition}\\n#define real {}\\n#else\\n#define real {}\\n#endif\\n",
            spell(wide),
            spell(narrow)
        )
    };
    let (declaration, mut options) = match rng.u32(0..10) {
        0 => (either("defined(WIDE)"), Vec::new()),
        1 => (either("defined(WIDE)"), definition(rng, "WIDER", is_nvrtc)),
        2 | 3 => (either("defined(WIDE)"), definition(rng, "WIDE", is_nvrtc)),
        4 => {
            let bits = pick(rng, &["BITS=32", "BITS=64", "BITS"]);
            (either("BITS == 64"), definition(rng, bits, is_nvrtc))
        }
        5 | 6 => {
            let chosen = format!("REAL={}", spell(pick(rng, &[wide, narrow])));
            (
                format!("#ifndef REAL\\n#define REAL {}\\n#endif\\n#define real REAL\\n", spell(narrow)),
                definition(rng, &chosen, is_nvrtc),
            )
        }
        7 if is_nvrtc => {
            let undefinition = pick(rng, &["-UWIDE", "--undefine-macro=WIDE", "-UOTHER"]).to_owned();
            (either("defined(WIDE)"), vec!["-DWIDE".to_owned(), undefinition])
        }
        8 if is_nvrtc => {
            let condition = pick(rng, &["defined(__CUDACC_RTC__)", "__CUDA_ARCH__ >= 900"]);
            let gpu = pick(
                rng,
                &["--gpu-architecture=compute_80", "--gpu-architecture=compute_90", "-arch=compute_90"],
            );
            (either(condition), vec![gpu.to_owned()])
        }
        _ if is_nvrtc => (
            either("__cplusplus >= 202002L"),
            vec![pick(rng, &["--std=c++17", "--std=c++20", "-std=c++20"]).to_owned()],
        ),
        7 => (
            either("defined(__FAST_RELAXED_MATH__)"),
            vec![pick(rng, &["-cl-fast-relaxed-math", "-cl-mad-enable"]).to_owned()],
        ),
        _ => (
            either("__OPENCL_C_VERSION__ >= 200"),
            vec![pick(rng, &["-cl-std=CL1.2", "-cl-std=CL3.0"]).to_owned()],
        ),
    };
    if chance(rng, 30) {
        options.insert(0, if is_nvrtc { "--use_fast_math" } else { "-cl-no-signed-zeros" }.to_owned());
    }
    Build { declaration, options, sent: pick(rng, &[wide, narrow]) }
}

pub(super) fn nvrtc(rng: &mut Rng, number: usize) -> String {
    let Build { declaration, options, sent } = draw(rng, true);
    let quoted: Vec<String> = options.iter().map(|option| format!("b\"{option}\"")).collect();
    let lines = [
        format!("source = b'{declaration}extern \"C\" __global__ void k{number}(real gain) {{}}'"),
        "error, program = nvrtc.nvrtcCreateProgram(source, b\"kernel.cu\", 0, [], [])".to_owned(),
        format!("options = [{}]", quoted.join(", ")),
        "nvrtc.nvrtcCompileProgram(program, len(options), options)".to_owned(),
        "error, size = nvrtc.nvrtcGetPTXSize(program)".to_owned(),
        "ptx = b\" \" * size".to_owned(),
        "nvrtc.nvrtcGetPTX(program, ptx)".to_owned(),
        "error, module = driver.cuModuleLoadData(ptx)".to_owned(),
        format!("error, kernel = driver.cuModuleGetFunction(module, b\"k{number}\")"),
        launch_by_bindings(&format!("(({},), (ctypes.{},))", sent.literal(VALUE), sent.ctypes)),
    ];
    function(number, &lines)
}

pub(super) fn pocl(rng: &mut Rng, number: usize) -> String {
    let Build { declaration, options, sent } = draw(rng, false);
    let quoted: Vec<String> = options.iter().map(|option| format!("\"{option}\"")).collect();
    let options = pick(rng, &[format!("[{}]", quoted.join(", ")), format!("\"{}\"", options.join(" "))]);
    let lines = [
        format!(
            "source = '{declaration}__kernel void k{number}(__global double *out, real gain) {{ out[0] = gain; }}'"
        ),
        format!("program = cl.Program(context, source).build(options={options})"),
        format!("program.k{number}(queue, (1,), None, out, {}({VALUE}))", sent.numpy()),
    ];
    function(number, &lines)
}
