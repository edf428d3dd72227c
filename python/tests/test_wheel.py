"""The installed wheel, with real NumPy. `cargo xtask test wheel` runs this outside the checkout."""

import ctypes
import json
import pickle
import subprocess
import sys
import tempfile
import typing
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import argscope
import numpy

SOURCE = """
struct Emitter { bool active; double time; float3 origin; short kinds[2][3]; float4 colour; };
extern "C" __global__ void spawn(int frame, Emitter emitter, float *out, char mode) {}
"""
CUBIN = Path(__file__).parents[2] / "tests/recorded/binaries/sm_90.cubin"
SCRIPT = """
import cupy
scale = cupy.RawKernel('extern "C" __global__ void scale(float factor) {}', 'scale')
scale((1,), (1,), (2.0,))
"""


class WheelTest(unittest.TestCase):
    def assert_has_type(self, value: Any, wanted: Any) -> None:
        """The keys are exactly those that the typed dicts declare, at any depth."""
        if typing.is_typeddict(wanted):
            members = typing.get_type_hints(wanted)
            self.assertEqual(value.keys(), members.keys())
            for key, member in members.items():
                self.assert_has_type(value[key], member)
        elif typing.get_origin(wanted) is list:
            for item in value:
                self.assert_has_type(item, typing.get_args(wanted)[0])
        elif type(None) in typing.get_args(wanted):
            if value is not None:
                present = [option for option in typing.get_args(wanted) if option is not type(None)]
                self.assert_has_type(value, present[0] if len(present) == 1 else tuple(present))
        elif typing.get_origin(wanted) is typing.Literal:
            self.assertIn(value, typing.get_args(wanted))
        else:
            self.assertIsInstance(value, wanted)

    def test_analyze(self) -> None:
        report = argscope.analyze(SOURCE, flags=["--target", "sm_80"])
        self.assert_has_type(report, argscope.Report)
        self.assertEqual([param["offset"] for param in report["functions"][0]["params"]], [0, 16, 80, 88])

    def test_keywords_are_flags(self) -> None:
        source = "struct S { REAL r[N]; };\n#if ON && !OFF && BARE\n__global__ void k(S s, long n) {}\n#endif"
        macros = {"REAL": "float", "N": 4, "ON": True, "OFF": False, "BARE": None}
        report = argscope.analyze(source, target="sm_80", llvm=18, host="windows", defines=macros, std=None)
        self.assertEqual((report["target"], report["llvm"]), ("sm_80", "18"))
        self.assertEqual(report["functions"][0]["size"], 20)

    def test_every_option_of_core_has_its_flag(self) -> None:
        values: dict[str, Any] = {"target": "gfx942", "hidden": "none", "preload": 1, "every_field": True}
        for keyword, wanted in typing.get_type_hints(argscope.results.Options).items():
            literals = [wanted, *typing.get_args(wanted)]
            choices = [
                typing.get_args(one)[0] for one in literals if typing.get_origin(one) is typing.Literal
            ]
            value = values.get(keyword, choices[0] if choices else ["name"])
            with self.subTest(keyword):
                self.assertEqual(argscope.analyze("", **{keyword: value})["version"], 1)

    def test_a_wrong_keyword_or_value_is_refused(self) -> None:
        with self.assertRaisesRegex(TypeError, "'taget'.*target"):
            argscope.analyze(SOURCE, taget="sm_80")  # type: ignore[call-arg]
        with self.assertRaisesRegex(argscope.Error, "sm_9"):
            argscope.analyze(SOURCE, target="sm_9")

    def test_bytes_are_a_file_s_content(self) -> None:
        self.assertEqual(argscope.analyze(CUBIN.read_bytes()), argscope.analyze(CUBIN))
        self.assertEqual(
            argscope.compare(CUBIN.read_bytes(), bytearray(CUBIN.read_bytes()))["verdict"], "match"
        )

    def test_assembly(self) -> None:
        self.assertIn("ld.param", argscope.assembly(SOURCE, "spawn"))
        self.assertIn("s_load", argscope.assembly(SOURCE, lang="hip", target="gfx942"))

    def test_pack(self) -> None:
        self.assertIn("struct spawn_args", argscope.pack(SOURCE, "rust"))

    def test_decode_takes_any_buffer(self) -> None:
        source = "union U { float f; int i; }; __global__ void k(int n, U u) {}"
        block = numpy.zeros(1, argscope.dtype(source, "k"))
        block["u"]["f"] = 1.5
        for buffer in (block, block[0], block.tobytes(), (ctypes.c_float * 2)(0, 1.5), "00000000 0000c03f"):
            decoded = argscope.decode(source, buffer)
            self.assert_has_type(decoded, argscope.Decoded)
            self.assertEqual((decoded["values"][1]["path"], decoded["values"][1]["value"]), ("u.f", "1.5"))
        self.assertIn("has 4 bytes", argscope.decode(source, bytes(4))["length_error"] or "")
        with self.assertRaisesRegex(argscope.Error, "Hidden"):
            argscope.decode("__global__ void k(int n, Hidden value) {}", bytes(8))

    def test_a_function_draws_itself_in_a_notebook(self) -> None:
        report = argscope.analyze(SOURCE + "__global__ void other(int n) {}", target="sm_80")
        kernel: Any = pickle.loads(pickle.dumps(report))["functions"][0]
        drawn = "".join(ElementTree.fromstring(kernel._repr_svg_()).itertext())
        self.assertIn("colour", drawn)
        self.assertNotIn("other", drawn)
        self.assertEqual(kernel._repr_svg_(), argscope.diagram(SOURCE, target="sm_80")._repr_svg_())
        self.assertEqual(json.loads(json.dumps(report)), report)

    def test_no_diagram_is_drawn_of_a_file_that_has_changed(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "k.cu")
            path.write_text(SOURCE)
            kernel: Any = argscope.analyze(path, "spawn")["functions"][0]
            self.assertIsNotNone(kernel._repr_svg_())
            path.write_text(SOURCE.replace("int frame", "double frame"))
            self.assertIsNone(kernel._repr_svg_())

    def test_annotate(self) -> None:
        annotation = argscope.annotate("ld.param.f64 %fd1, [spawn_param_1+8];", SOURCE)
        self.assert_has_type(annotation, argscope.Annotation)
        self.assertEqual(annotation["functions"][0]["accesses"][0]["reads"], ["emitter.time"])

    def test_compare(self) -> None:
        comparison = argscope.compare(SOURCE, SOURCE.replace("int frame", "float frame"))
        self.assert_has_type(comparison, argscope.Comparison)
        self.assertEqual(comparison["verdict"], "mismatch")

    def test_compare_under_two_toolchains(self) -> None:
        source = "__global__ void k(long n) {}"
        self.assertEqual(argscope.compare(source, source, host="windows")["verdict"], "match")
        self.assertEqual(argscope.compare(source, source, vs={"host": "windows"})["verdict"], "mismatch")

    def test_check(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "run.py").write_text(SCRIPT)
            outcome = argscope.check(folder)
            self.assertEqual(argscope.check(folder, exclude=["run.py"])["launches"], [])
            command = subprocess.run([sys.executable, "-m", "argscope", "check", folder], capture_output=True)
        self.assert_has_type(outcome, argscope.Check)
        self.assertEqual(
            [(found["line"], found["verdict"]) for found in outcome["launches"]], [(4, "mismatch")]
        )
        self.assertEqual(command.returncode, 1)

    def test_a_dtype_may_be_that_of_a_template_s_instance(self) -> None:
        source = "struct Hit { float4 colour; }; template <class T> struct Record { char tag; T data; };"
        record = argscope.dtype(source, "Record<Hit>")
        self.assertEqual((record.itemsize, record["data"].names), (32, ("colour",)))

    def test_a_dtype_has_the_layout_of_its_kernel(self) -> None:
        kernel = argscope.analyze(SOURCE)["functions"][0]
        block = argscope.dtype(SOURCE, "spawn")
        self.assertEqual(block.itemsize, kernel["size"])
        offsets = {name: field[1] for name, field in (block.fields or {}).items()}
        self.assertEqual(offsets, {param["name"]: param["offset"] for param in kernel["params"]})

        value = numpy.zeros(1, block)
        value["emitter"]["kinds"][0, 1, 2] = 1
        value["emitter"]["colour"]["y"] = numpy.float32(2)
        self.assertEqual([index for index, byte in enumerate(value.tobytes()) if byte], [54, 71])

    def test_a_dtype_is_that_of_the_name_that_was_asked_for(self) -> None:
        source = "struct inner_args { char c; }; typedef inner_args Pair[2]; struct S { Pair p; int n; };"
        self.assertEqual(argscope.dtype(source, "S").names, ("p", "n"))

    def test_a_dtype_that_rests_on_an_assumption_warns(self) -> None:
        source = '#include "config.h"\nstruct S {\n#ifdef WIDE\nint pad;\n#endif\nint n; };'
        with self.assertWarnsRegex(argscope.AssumptionWarning, "WIDE"):
            argscope.dtype(source, "S")

    def test_an_amd_block_leaves_out_the_hidden_arguments(self) -> None:
        block = argscope.dtype(SOURCE, "spawn", flags=["--lang", "hip", "--target", "gfx942"])
        self.assertEqual(block.names, ("frame", "emitter", "out", "mode"))

    def test_no_answer_is_an_error(self) -> None:
        with self.assertRaisesRegex(argscope.Error, "missing.cu"):
            argscope.analyze(Path("missing.cu"))
        with self.assertRaisesRegex(argscope.Error, "Hidden"):
            argscope.dtype("__global__ void k(Hidden value) {}", "k")
