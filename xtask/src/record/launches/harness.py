"""Runs the named functions of host.py, each in a process of its own, and prints what its kernel echoed."""

import ctypes
import importlib
import os
import runpy
import signal
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

SECONDS = 60
ECHOED = 64
UNWRITTEN = 0.5


def replace_devices_of_cuda_core() -> None:
    """Its devices and streams need a real driver. Its buffers and its packer, `ParamHolder`, stay its own."""
    core: Any = importlib.import_module("cuda.core")
    driver = importlib.import_module("cuda.bindings.driver")
    packer = importlib.import_module("cuda.core._kernel_arg_handler").ParamHolder

    def allocate(size: int, stream: None) -> Any:
        return core.Buffer.from_handle(int(driver.cuMemAlloc(size)[1]), size)

    def get_kernel(name: str) -> Any:
        return driver.cuModuleGetFunction(0, name.encode())[1]

    def launch(stream: None, config: Any, kernel: Any, *arguments: Any) -> None:
        packed = packer(arguments)
        driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, packed.ptr, 0)

    core.Device = lambda: SimpleNamespace(allocate=allocate, create_stream=lambda: None)
    core.ObjectCode = SimpleNamespace(from_cubin=lambda path: SimpleNamespace(get_kernel=get_kernel))
    core.LaunchConfig = SimpleNamespace
    core.launch = launch


def run(host: dict[str, Any], name: str) -> list[float]:
    if "cl" not in host:
        out = (ctypes.c_double * ECHOED).in_dll(ctypes.CDLL("libcuda.so.1"), "out")
        out[:] = [UNWRITTEN] * ECHOED
        host[name]()
        return list(out)
    echoed = np.full(ECHOED, UNWRITTEN)
    host["cl"].enqueue_copy(host["queue"], host["out"], echoed)
    host[name]()
    host["cl"].enqueue_copy(host["queue"], echoed, host["out"])
    return [float(value) for value in echoed]


def main() -> None:
    if "cuda.core" in Path("host.py").read_text():
        replace_devices_of_cuda_core()
    host = runpy.run_path("host.py")
    for index, name in enumerate(sys.argv[1:]):
        if os.fork() != 0:
            os.wait()
            continue
        signal.alarm(SECONDS)
        try:
            print("launch", index, *run(host, name), flush=True)
        except Exception as error:
            print("launch", index, "refused", flush=True)
            print(name, *traceback.format_exception_only(error), file=sys.stderr, flush=True)
        os._exit(0)


if __name__ == "__main__":
    main()
