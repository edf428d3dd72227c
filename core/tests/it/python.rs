//! Launches in Python. In each script, a comment `#: VERDICT` ends the first line of every launch.

use argscope_core::check::{Check, check};
use argscope_core::{Choice, File, Options};
use argscope_testkit::replay::{assert_agree, trials};
use argscope_testkit::{SEPARATOR, facts};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{only, report};

const KERNELS: &str = r#"
extern "C" __global__ void scale(float *data, float factor, int n) {}
extern "C" __global__ void clear(float *data) {}
"#;
const OPENCL: &str = "kernel void crop(global float *out, local float *tile, int x, float y) {}";
const CUPY: &str = "
import cupy as cp
import numpy as np
module = cp.RawModule(code=open('kernels.cu').read())
scale = module.get_function('scale')
x = cp.zeros(4, cp.float32)
G = (1,)
";
const PYOPENCL: &str = "
import numpy as np
import pyopencl as cl
program = cl.Program(context, open('crop.cl').read()).build()
out, tile = cl.Buffer(context, 0, 64), cl.LocalMemory(64)
";

fn run(files: &[(&str, &str)]) -> Check {
    let kernels = [("kernels.cu", KERNELS), ("crop.cl", OPENCL)];
    let files: Vec<File> = files.iter().chain(&kernels).map(|(name, text)| File::new(*name, *text)).collect();
    check(&files, &Options::default())
}

#[track_caller]
fn assert_project(files: &[(&str, &str)]) {
    let mut expected = Vec::new();
    for (name, text) in files {
        for (index, line) in text.lines().enumerate() {
            expected
                .extend(line.split_once("#: ").map(|(_, verdict)| format!("{name}:{} {verdict}", index + 1)));
        }
    }
    let outcome = run(files);
    let launches = outcome.launches.iter();
    let mut found: Vec<String> = launches
        .map(|launch| format!("{}:{} {}", launch.place.file, launch.place.line, launch.verdict.name()))
        .collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{}", serde_json::to_string(&outcome).unwrap());
}

#[track_caller]
fn assert_script(preamble: &str, script: &str) {
    assert_project(&[("run.py", &format!("{preamble}{script}"))]);
}

#[test]
fn layouts_are_those_of_numpy_and_ctypes() {
    assert_agree(trials("python"), |trial| {
        let report = report(&trial.input, &trial.setting);
        let record = &report.function(&trial.name).unwrap().params[0];
        let number = |value: Option<u64>| value.map_or("?".to_owned(), |value| value.to_string());
        let mut parts =
            vec![format!("size {}", number(record.size)), format!("align {}", number(record.align))];
        for field in record.fields.iter().filter(|field| !field.path.contains(['.', '['])) {
            parts.push(match field.bit_width {
                Some(width) => {
                    let start = field.offset.zip(field.bit_offset).map(|(byte, bit)| byte * 8 + bit);
                    format!("{} bits {}+{width}", field.path, number(start))
                }
                None => format!("{} {}+{}", field.path, number(field.offset), number(field.size)),
            });
        }
        facts([("layout", parts.join(SEPARATOR))])
    });
}

#[test]
fn a_layout_that_cannot_be_followed_is_unknown() {
    let scripts = [
        "import numpy as np\nS = np.dtype([('a', 'i4'), ('b', elsewhere), ('c', 'i4')])",
        "import numpy as np\nS = np.dtype([('a', 'i4'), ('b', '>i4')])",
        "from ctypes import *\nclass S(Structure):\n  _fields_ = [('a', c_char), ('b', c_int, 3)]",
    ];
    for script in scripts {
        let report = report(script, "");
        assert!(only(&report, "unknown-layout").message.contains("`b`"), "{script}");
        assert_eq!(report.function("S").unwrap().size, None, "{script}");
    }
}

#[test]
fn cupy_values() {
    assert_script(
        CUPY,
        "
scale(G, G, (x, np.float32(2), 4))  #: match
scale(G, G, (x, 2.0, 4))  #: mismatch
scale(G, G, (x, 1 / 2, 4))  #: mismatch
scale(G, G, (x, x.max(), 4))  #: mismatch
scale(G, G, (x, x.dtype.type(2), x.size))  #: match
scale(G, G, (x, np.float32(2) * 2.0, 4))  #: partial
scale(G, G, (x, np.float32(2), np.int16(4)))  #: mismatch
scale(G, G, (np.zeros(4, 'f4'), np.float32(2), 4))  #: mismatch
scale(grid=G, block=G, args=(None, np.ones(1, 'f4'), len(x)))  #: match
scale(G, G, (x, unknown, 4))  #: partial
scale(G, G, (x, *unknown))  #: partial
",
    );
}

#[test]
fn lists_of_arguments_are_followed() {
    assert_script(
        CUPY,
        "
def built():
    args = [x]
    args.append(np.float32(1))
    scale(G, G, tuple(args))  #: mismatch
    args += [4]
    scale(G, G, tuple(args))  #: match
def by_a_loop(values):
    args = [x]
    for value in values:
        args.append(value)
    scale(G, G, tuple(args))  #: partial
def through_an_alias():
    args = [x]
    alias = args
    alias.extend([np.float32(1), 4])
    scale(G, G, tuple(args))  #: unknown
def complete(args):
    args.extend([np.float32(1), 4])
def by_a_callee():
    args = [x]
    complete(args)
    scale(G, G, tuple(args))  #: unknown
def by_a_library():
    import elsewhere
    args = [x]
    elsewhere.complete(args)
    scale(G, G, tuple(args))  #: unknown
",
    );
}

#[test]
fn branches_loops_and_dead_code() {
    assert_script(
        CUPY,
        "
def either(flag):
    kernel = module.get_function('clear' if flag else 'scale')
    kernel(G, G, (x,))  #: partial
    kernel(G, G, ())  #: mismatch
def converted(flag):
    factor = 2.0
    if flag:
        factor = np.float32(factor)
    scale(G, G, (x, factor, 4))  #: partial
def stepping(steps):
    time = 0
    for step in range(steps):
        scale(G, G, (x, np.float32(time), step))  #: match
        scale(G, G, (x, time + 0.5, step))  #: mismatch
        time += 0.1
def dead():
    if False:
        scale(G, G, ())
    with pytest.raises(TypeError):
        scale(G, G, ())
    return
    scale(G, G, ())
",
    );
}

#[test]
fn fallbacks_and_expected_failures_raise_no_alarm() {
    assert_script(
        CUPY,
        "
try:
    import cupy as xp
except ImportError:
    import numpy as xp
scale(G, G, (xp.zeros(4, 'f4'), xp.float32(1), 4))  #: match
try:
    scale(G, G, ([1], 1.0))
    raise AssertionError('accepted')
except TypeError:
    pass
",
    );
}

#[test]
fn names_have_scopes() {
    assert_script(
        CUPY,
        "
factor = 2.0
def shadowed(factor):
    scale(G, G, (x, factor, 4))  #: partial
def from_the_module():
    scale(G, G, (x, factor, 4))  #: mismatch
def enclosing():
    factor = 2.0
    def inner():
        scale(G, G, (x, factor, 4))  #: partial
    factor = np.float32(factor)
    inner()
def other_meaning(scale):
    scale(1, 2, 3)
",
    );
}

#[test]
fn handles_in_attributes_globals_and_tables() {
    assert_script(
        CUPY,
        "
class Base:
    def __init__(self):
        self.kernel = None
        self.table = {name: module.get_function(name) for name in ('scale', 'clear')}
    def load(self):
        self.kernel = module.get_function('scale')
class Solver(Base):
    def step(self):
        self.kernel(G, G, (x, 1.0, 4))  #: mismatch
        self.table['clear'](G, G, (x,))  #: match
lazy = None
cache = {}
def setup():
    global lazy
    lazy = module.get_function('scale')
def cached(name):
    if name not in cache:
        cache[name] = module.get_function(name)
    return cache[name]
def step():
    lazy(G, G, (x,))  #: mismatch
    cached('scale')(G, G, (x,))  #: mismatch
    cached('clear')(G, G, (x,))  #: match
",
    );
}

#[test]
fn a_wrapper_s_launch_belongs_to_each_call_of_it() {
    assert_script(
        CUPY,
        "
def launch(name, *args):
    module.get_function(name)(G, G, args)
class Launcher:
    def __init__(self, name):
        self.kernel = module.get_function(name)
    def __call__(self, *args):
        self.kernel(G, G, args)
launch('scale', x, 2.0, 4)  #: mismatch
launch('clear', x)  #: match
Launcher('scale')(x)  #: mismatch
Launcher('clear')(x)  #: match
",
    );
}

#[test]
fn a_default_that_may_be_replaced_is_not_trusted() {
    assert_script(
        CUPY,
        r#"
import dataclasses
@dataclasses.dataclass
class Settings:
    factor: float = 1.0
scale(G, G, (x, Settings(np.float32(2)).factor, 4))  #: partial
SOURCE = '#ifndef T\n#define T float\n#endif\nextern "C" __global__ void k(T a) {}'
cp.RawKernel(SOURCE, 'k', options=unknown)(G, G, (np.float32(1),))  #: partial
cp.RawKernel(SOURCE, 'k')(G, G, (np.float32(1),))  #: match
"#,
    );
}

#[test]
fn each_subclass_has_its_own_handles() {
    assert_script(
        CUPY,
        "
class Base:
    def run(self):
        self.step()
class Scaling(Base):
    def __init__(self):
        self.kernel = module.get_function('scale')
    def step(self):
        self.kernel(G, G, (x, np.float32(1), 4))  #: match
class Clearing(Base):
    def __init__(self):
        self.kernel = module.get_function('clear')
    def step(self):
        self.kernel(G, G, (x,))  #: match
",
    );
}

#[test]
fn callers_give_the_types_of_parameters() {
    assert_script(
        CUPY,
        "
def wrong(factor):
    scale(G, G, (x, factor, 4))  #: mismatch
def guarded(factor, is_single):
    if is_single:
        scale(G, G, (x, factor, 4))  #: partial
wrong(2.0)
guarded(2.0, unknown)
",
    );
}

#[test]
fn handles_cross_modules() {
    assert_project(&[
        ("package/__init__.py", "from .loading import load"),
        (
            "package/loading.py",
            "
import os, cupy
def load(name):
    with open(os.path.join(os.path.dirname(__file__), '..', 'kernels.cu')) as file:
        return cupy.RawKernel(file.read(), name)
",
        ),
        (
            "main.py",
            "
import package
from package import load as kernel_named
package.load('scale')((1,), (1,), (None, 1.0, 4))  #: mismatch
kernel_named('clear')((1,), (1,), (None,))  #: match
",
        ),
    ]);
}

#[test]
fn sources_are_built_as_python_builds_them() {
    assert_script(
        CUPY,
        r#"
from string import Template
def single(code):
    return cp.RawKernel('extern "C" __global__ void k(' + code, 'k')
single('%s a) {}' % 'float')(G, G, (1.0,))  #: mismatch
single('%(t)s a) {}' % {'t': 'double'})(G, G, (1.0,))  #: match
single('{t} a) {{}}'.format(t='float'))(G, G, (1.0,))  #: mismatch
single(Template('$t a) {}').substitute(t='double'))(G, G, (1.0,))  #: match
single('T a) {}'.replace('T', 'float'))(G, G, (1.0,))  #: mismatch
single(f'{unknown} a) {{}}')(G, G, (1.0,))  #: partial
single(f'{unknown} a, int n) {{}}')(G, G, (1.0,))  #: mismatch
single(f'double a, {unknown}) {{}}')(G, G, (1.0,))  #: unknown
cp.RawKernel('extern "C" __global__ void k(T a) {}', 'k', options=('-DT=float',))(G, G, (1.0,))  #: mismatch
"#,
    );
}

#[test]
fn pycuda_packs_one_buffer() {
    assert_script(
        "",
        "
import numpy as np
import pycuda.driver as cuda
from pycuda.compiler import SourceModule
scale = SourceModule(open('kernels.cu').read()).get_function('scale')
data = cuda.mem_alloc(64)
scale(data, np.float32(2), np.int32(4), block=(1, 1, 1))  #: match
scale(data, np.float32(2), 4, block=(1, 1, 1))  #: mismatch
scale(cuda.In(np.ones(4, 'f4')), np.float64(2), np.int32(4), block=(1, 1, 1))  #: mismatch
scale.prepare([np.intp, np.float32, 'i'])
scale.prepared_call((1, 1), (1, 1, 1), data, 2.0, 4)  #: match
scale.prepared_call((1, 1), data, 2.0, 4)  #: match
scale.prepared_async_call((1, 1), (1, 1, 1), stream, data, 2.0)  #: mismatch
old = SourceModule(open('kernels.cu').read()).get_function('scale')
old.prepare('Pfi', (1, 1, 1))
old.prepared_call((1, 1), anything, 2.0, 4)  #: match
",
    );
}

#[test]
fn pyopencl_sets_each_argument() {
    assert_script(
        PYOPENCL,
        "
program.crop(queue, (4,), None, out, tile, np.int32(1), np.float32(1))  #: match
program.crop(queue, (4,), None, out, tile, 1, np.float32(1))  #: mismatch
program.crop(queue, (4,), None, out, tile, np.float32(1), np.float32(1))  #: mismatch
",
    );
    assert_script(
        PYOPENCL,
        "
crop = cl.Kernel(program, 'crop')
crop.set_scalar_arg_dtypes([None, None, np.int32, np.float32])
crop(queue, (4,), None, out, tile, 1, 1.0)  #: match
",
    );
    assert_script(
        PYOPENCL,
        "
crop = program.crop
def prepare():
    for index, value in enumerate([out, tile, np.int64(1)]):
        crop.set_arg(index, value)
def draw():
    crop.set_arg(3, np.float32(1))
    cl.enqueue_nd_range_kernel(queue, crop, (4,), None)  #: mismatch
",
    );
}

#[test]
fn cuda_core_and_bindings() {
    assert_script(
        "",
        "
import ctypes
import numpy as np
from cuda.bindings import driver
from cuda.core import Program, launch
scale = Program(open('kernels.cu').read(), code_type='c++').compile('cubin').get_kernel('scale')
launch(stream, config, scale, data.data.ptr, np.float32(2), 4)  #: match
launch(stream, config, scale, data.data.ptr, 2.0, 4)  #: mismatch
function = checked(driver.cuModuleGetFunction(module, b'scale'))
types = (ctypes.c_void_p, ctypes.c_float, ctypes.c_int)
driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, ((data, 2.0, 4), types), 0)  #: match
values = [np.array([data], np.uint64), np.array([2.0]), np.array(4, np.int32)]
table = np.array([value.ctypes.data for value in values], dtype=np.uint64)
driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, table.ctypes.data, 0)  #: mismatch
",
    );
}

#[test]
fn a_notebook_s_launch_has_its_place_in_the_json() {
    let cell = |source: &str| serde_json::json!({ "cell_type": "code", "source": source.split_inclusive('\n').collect::<Vec<_>>() });
    let cells = [
        cell("!pip install cupy\n# é"),
        cell(CUPY),
        cell("broken ("),
        cell("%timeit -n 3 scale(G, G, (x, 2.0, 4))"),
    ];
    let notebook = serde_json::to_string_pretty(&serde_json::json!({ "cells": cells })).unwrap();
    let outcome = run(&[("run.ipynb", &notebook)]);
    assert_eq!(outcome.launches.len(), 1);
    assert_eq!(&notebook[outcome.launches[0].place.byte_range()], "scale(G, G, (x, 2.0, 4))");
    assert_eq!(&notebook[outcome.launches[0].differences[0].sent.byte_range()], "2.0");
    assert_eq!(outcome.diagnostics[0].code, "syntax");
}

#[test]
fn deep_code_is_refused_by_name() {
    let scripts = [
        format!("x = {}1{}", "(".repeat(300), ")".repeat(300)),
        format!("x = 1{}", " + 1".repeat(20_000)),
        format!("x = a{}", ".b()".repeat(20_000)),
        format!("x = {}1", "-".repeat(20_000)),
        (0..400).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect(),
    ];
    for script in scripts {
        only(&report(&script, "--lang python"), "limit");
    }
}

#[test]
fn values_that_grow_without_end_become_unknown() {
    let doubling = "text = text + text\npair = (pair, pair)\ntable = {1: table, 2: table}\n".repeat(64);
    let recursion = "def again(n):\n    return again(n) + again(n)\n";
    let launch = "scale(G, G, (x, again(1), 4))  #: partial\n";
    assert_script(CUPY, &format!("text, pair, table = 'a', (), {{}}\n{doubling}{recursion}{launch}"));
}

#[test]
fn magics_are_passed_over_and_a_deleted_item_moves_the_rest() {
    let script = "
%matplotlib inline
!echo \"don't\" \\
    stop
files = !ls
scale?
if files:
    %time print(f'{files=!r}')
factor = (7
    % 4
    / 2)
scale(G, G, (x, factor, 4))  #: mismatch
arguments = [2.0, x, np.float32(2), 4]
del arguments[0]
scale(G, G, arguments)  #: unknown
";
    assert_project(&[("run.py", &format!("{CUPY}{script}"))]);
}

#[test]
fn half_typed_code_is_a_syntax_error() {
    let text = "import numpy {s nstep\"W\n        , x, n, dt):\n";
    assert_eq!(report(text, "--lang python").diagnostics[0].code, "syntax");
}
