"""Runs in a Python process under `nvcc-safe exec`, just before it first imports PyTorch.

It reports what the process does, and carries out the answers of src/exec/python_questions.c.
"""

from __future__ import annotations

import contextlib
import importlib.machinery
import json
import os
import subprocess
import sys
import types
from collections.abc import Sequence
from typing import Any

DIRECTORY: str  # exec's own, which the preloaded library has defined
PYTORCH_PACKAGES = ("torch", "torchgen", "functorch")


def ask(question: str) -> dict[str, Any]:
    torch: list[str] = getattr(sys.modules.get("torch"), "__path__", [])
    search_path = [os.path.dirname(path) for path in torch] + [
        str(path) for path in sys.path if path
    ]
    program = os.path.join(DIRECTORY, "nvcc-safe")  # noqa: F821
    try:
        words = [program, "--safe-exec-python", question, sys.executable, *search_path]
        done = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        answer: dict[str, Any] = json.loads(done.stdout)
    except (OSError, ValueError):  # the build has ended, or was interrupted
        return {}
    if answer.get("refuses"):
        raise SystemExit(1)
    return answer


def is_in_setup_script() -> bool:
    frame: types.FrameType | None = sys._getframe()
    while frame and os.path.basename(str(frame.f_globals.get("__file__"))) != "setup.py":
        frame = frame.f_back
    return frame is not None


def answer_for_declared_gpus(cuda: types.ModuleType) -> None:
    """A set-up script runs no kernels. PyTorch itself, and every other caller, gets the truth."""
    is_available = cuda.is_available
    gpus: list[types.SimpleNamespace] = []

    def gpu(device: object = None) -> types.SimpleNamespace:
        return gpus[device if isinstance(device, int) else 0]

    def wrap(name: str, declared: Any) -> None:
        real = getattr(cuda, name)

        def function(*arguments: Any, **options: Any) -> Any:
            caller = str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0]
            if caller != "torch" and is_in_setup_script() and not is_available():
                gpus[:] = (types.SimpleNamespace(**each) for each in ask("gpus").get("gpus", []))
                if gpus:
                    build_extensions_afresh()
                    return declared(*arguments, **options)
            return real(*arguments, **options)

        setattr(cuda, name, function)

    wrap("is_available", lambda: True)
    wrap("device_count", lambda: len(gpus))
    wrap("current_device", lambda: 0)
    wrap("get_device_capability", lambda device=None: (gpu(device).major, gpu(device).minor))
    wrap("get_device_name", lambda device=None: gpu(device).name)
    wrap("get_device_properties", gpu)


def build_extensions_afresh() -> None:
    """An earlier build for the CPU alone would look up to date."""
    with contextlib.suppress(ImportError):
        command = importlib.import_module("setuptools.command.build_ext").build_ext
        command.force = property(lambda _: True, lambda _, value: None)


class CudaLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        super().exec_module(module)
        answer_for_declared_gpus(module)


class Watcher:
    """Sees each import before the usual finders do."""

    def __init__(self, installed: list[str]) -> None:
        self.installed = installed
        self.is_setup = is_in_setup_script()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name == "torch.utils.cpp_extension":
            os.environ.update(ask("setup" if self.is_setup else "build").get("variables", {}))
        if name == "torch.cuda" and self.is_setup:
            spec = importlib.machinery.PathFinder.find_spec(name, path)
            if spec and spec.origin:
                spec.loader = CudaLoader(name, spec.origin)
            return spec
        if name in PYTORCH_PACKAGES and self.installed:
            return importlib.machinery.PathFinder.find_spec(name, self.installed)
        return None


def start() -> None:
    # An isolated build keeps its own requirements, and finds the installed packages after those.
    installed = ask("import").get("search_path", [])
    if not any(f"python{sys.version_info[0]}.{sys.version_info[1]}" in path for path in installed):
        installed = []
    sys.path += [path for path in installed if path not in sys.path]
    sys.meta_path.insert(0, Watcher(installed))


start()
