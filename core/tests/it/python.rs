//! Python's layouts, notebooks and limits. Its launches are in `tests/launches`.

use argscope_core::check::{Check, LaunchVerdict, check};
use argscope_core::{File, Options};
use argscope_testkit::replay::{assert_agree, trials};
use argscope_testkit::{SEPARATOR, facts};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{only, report};

const CUPY: &str = "
import cupy as cp
scale = cp.RawKernel('extern \"C\" __global__ void scale(float *data, float factor, int n) {}', 'scale')
x = cp.zeros(4, cp.float32)
G = (1,)
";

fn checked(name: &str, text: &str) -> Check {
    check(&[File::new(name, text)], &Options::default())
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

/// In CPython 3.11 and NumPy 2.4, none of these has the size that its plain reading gives.
#[test]
fn packing_that_the_syntax_does_not_show_makes_a_layout_unknown() {
    let with_body = |body: &str| format!("class S(Structure):\n  {body}\n  _fields_ = F");
    let from_global = with_body("_pack_ = PACK");
    let scripts = [
        with_body("locals()['_pack_'] = 1"),
        with_body("x = exec('_pack_ = 1')"),
        with_body("_pack_ = 1; del _pack_"),
        with_body("try:\n    import absent\n    _pack_ = 1\n  except ImportError: pass"),
        format!("here = vars\n{}", with_body("here()['_pack_'] = 1")),
        format!("def tight(): sys._getframe(1).f_locals['_pack_'] = 1\n{}", with_body("_ = tight()")),
        format!("PACK = 8\nglobals()['PACK'] = 1\n{from_global}"),
        format!("PACK = 8\nexec('PACK = 1')\n{from_global}"),
        "class B(Structure):\n  def __init_subclass__(cls): cls._pack_ = 1\nclass S(B):\n  _fields_ = F".to_owned(),
        "class C(Structure):\n  _pack_ = 2\n  _fields_ = F\nS = np.dtype([('a', 'i1'), ('c', C)], align=True)".to_owned(),
    ];
    let size = |script: &str| {
        let head = "import sys, numpy as np\nfrom ctypes import *\nF = [('c', c_char), ('i', c_int)]\n";
        report(&format!("{head}{script}"), "--lang python").function("S").unwrap().size
    };
    for script in scripts {
        assert_eq!(size(&script), None, "{script}");
    }
    assert_eq!(size(&with_body("def fields(self): return vars(self)")), Some(8));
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
    let outcome = checked("run.ipynb", &notebook);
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
    let launch = "scale(G, G, (x, again(1), 4))\n";
    let script = format!("{CUPY}text, pair, table = 'a', (), {{}}\n{doubling}{recursion}{launch}");
    assert_eq!(checked("run.py", &script).launches[0].verdict, LaunchVerdict::Partial);
}

#[test]
fn half_typed_code_is_a_syntax_error() {
    let text = "import numpy {s nstep\"W\n        , x, n, dt):\n";
    assert_eq!(report(text, "--lang python").diagnostics[0].code, "syntax");
}
