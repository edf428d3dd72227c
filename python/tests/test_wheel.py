"""The installed wheel, with real NumPy. `cargo xtask test wheel` runs this outside the checkout."""

import subprocess
import sys
import tempfile
import typing
import unittest
from pathlib import Path
from typing import Any

import argscope
import numpy

SOURCE = """
struct Emitter { bool active; double time; float3 origin; short kinds[2][3]; float4 colour; };
extern "C" __global__ void spawn(int frame, Emitter emitter, float *out, char mode) {}
"""
SCRIPT = """
import cupy
scale = cupy.RawKernel('extern "C" __global__ void scale(float factor) {}', 'scale')
scale((1,), (1,), (2.0,))
"""


class WheelTest(unittest.TestCase):
    def assert_has_type(self, value: Any, wanted: Any) -> None:
        """Every key that the typed dicts declare is there, at any depth."""
        if typing.is_typeddict(wanted):
            for key, member in typing.get_type_hints(wanted).items():
                self.assertIn(key, value)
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

    def test_annotate(self) -> None:
        annotation = argscope.annotate("ld.param.f64 %fd1, [spawn_param_1+8];", SOURCE)
        self.assert_has_type(annotation, argscope.Annotation)
        self.assertEqual(annotation["functions"][0]["accesses"][0]["reads"], ["emitter.time"])

    def test_compare(self) -> None:
        comparison = argscope.compare(SOURCE, SOURCE.replace("int frame", "float frame"))
        self.assert_has_type(comparison, argscope.Comparison)
        self.assertEqual(comparison["verdict"], "mismatch")

    def test_check(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "run.py").write_text(SCRIPT)
            outcome = argscope.check(folder)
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

    def test_an_amd_block_leaves_out_the_hidden_arguments(self) -> None:
        block = argscope.dtype(SOURCE, "spawn", flags=["--lang", "hip", "--target", "gfx942"])
        self.assertEqual(block.names, ("frame", "emitter", "out", "mode"))

    def test_no_answer_is_an_error(self) -> None:
        with self.assertRaisesRegex(argscope.Error, "missing.cu"):
            argscope.analyze(Path("missing.cu"))
        with self.assertRaisesRegex(argscope.Error, "Hidden"):
            argscope.dtype("__global__ void k(Hidden value) {}", "k")
