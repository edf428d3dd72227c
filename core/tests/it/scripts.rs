//! Python as it is saved: with statements that Python 3 refuses, and in notebooks.

use argscope_core::Report;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{only, report};

fn sizes(report: &Report) -> Vec<Option<u64>> {
    report.records.iter().map(|record| record.size).collect()
}

#[test]
fn a_bad_statement_costs_only_itself() {
    let statements = [
        "mode = 0755",
        "big = 10L",
        "exec 'f()' in scope",
        "text = `value`",
        "def make(path, mode=0644):\n    pass",
        "def swap((a, b)):\n    pass",
        "if a <> b:\n    pass\nelse:\n    pass",
        "raise Error, 'message'",
        "name = 'unclosed",
    ];
    for statement in statements {
        let script =
            format!("import numpy as np\n{statement}\nPair = np.dtype([('a', 'f4'), ('b', 'f8')])\n");
        let report = report(&script.replace("\nraise", "\nif x: pass\nelse:\n  raise"), "--lang python");
        assert_eq!(sizes(&report), [Some(12)], "{statement}");
        assert_eq!(only(&report, "syntax").line.map(|line| line >= 2), Some(true), "{statement}");
    }
}

#[test]
fn what_a_bad_statement_assigns_is_unknown() {
    for value in ["010", "1 <> 2"] {
        let script = format!("import numpy as np\nn = 2\nn = {value}\nRow = np.dtype([('a', 'f4', n)])\n");
        assert_eq!(sizes(&report(&script, "--lang python")), [None], "{value}");
    }
}

#[test]
fn cells_are_read_as_ipython_runs_them() {
    let cells = [
        "  import numpy as np\n  A = np.dtype([('a', 'i1')])",
        "%%timeit -n 3 count = 2\nB = np.dtype([('a', 'i1', count)])",
        "%%timeit -r3\nC = np.dtype([('a', 'i1', 3)])",
        "%%writefile -a types.py\nimport numpy\nD = numpy.dtype([('a', 'i4')])",
    ];
    let cells = cells.map(|source| serde_json::json!({ "cell_type": "code", "source": source }));
    let report = report(&serde_json::json!({ "cells": cells }).to_string(), "--lang python");
    assert_eq!(sizes(&report), [1, 2, 3, 4].map(Some));
}
