"""Runs in a Python process under `nvcc-safe exec`, just before it imports PyTorch or setuptools.

It reports what the process does, and carries out the answers of src/exec/python_questions.c.
"""

from __future__ import annotations

import contextlib
import fnmatch
import importlib.machinery
import json
import os
import subprocess
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

DIRECTORY: str  # exec's own, which the preloaded library has defined
PYTORCH_PACKAGES = ("torch", "torchgen", "functorch")
# Where pip, uv and `python -m build` put the packages of an isolated build.
ISOLATED_PATHS = ("*/pip-build-env-*", "*/builds-v[0-9]*/.tmp*", "*/build-env-*")

isolation: dict[str, str] = {}  # variables that tell later questions which environment it is for


def run_nvcc_safe(words: list[str], **options: Any) -> dict[str, Any]:
    program = [os.path.join(DIRECTORY, "nvcc-safe"), "--safe-exec-python"]  # noqa: F821
    try:
        done = subprocess.run(
            program + words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options
        )
        answer: dict[str, Any] = json.loads(done.stdout)
    except (OSError, ValueError):  # the build has ended, or was interrupted
        return {}
    if answer.get("refuses"):
        raise SystemExit(1)
    return answer


def ask(question: str) -> dict[str, Any]:
    torch: list[str] = getattr(sys.modules.get("torch"), "__path__", [])
    paths = [os.path.dirname(path) for path in torch] + [str(path) for path in sys.path if path]
    return run_nvcc_safe([question, sys.executable, *paths], env={**os.environ, **isolation})


def find_installed_packages() -> list[str]:
    """The search path that --fix adds to an isolated build. Its parent is pip or uv, and only that
    process shows which environment it installs into."""
    if not any(fnmatch.filter(map(str, sys.path), pattern) for pattern in ISOLATED_PATHS):
        return []
    parent = Path(f"/proc/{os.getppid()}")
    with contextlib.suppress(OSError):
        words, entries = (
            os.fsdecode((parent / name).read_bytes()).split("\0")[:-1]
            for name in ("cmdline", "environ")
        )
        environment = dict(entry.partition("=")[::2] for entry in entries)
        isolation.update(run_nvcc_safe(["installer", *words], env=environment, cwd=parent / "cwd"))
    paths: list[str] = ask("import").get("search_path", [])
    release = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    return paths if any(release in path for path in paths) else []


def is_in_setup_script() -> bool:
    pattern = "setup*.py" if "setuptools" in sys.modules else "setup.py"
    frame: types.FrameType | None = sys._getframe()
    while frame and not (
        frame.f_globals.get("__name__") == "__main__"
        and fnmatch.fnmatch(os.path.basename(str(frame.f_globals.get("__file__"))), pattern)
    ):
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
    """Sees each import, and each search for a module, before the usual finders do."""

    installed: list[str] | None = None

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] not in PYTORCH_PACKAGES:
            return None
        if self.installed is None:
            # An isolated build keeps its own requirements, and finds the others after those.
            self.installed = find_installed_packages()
            sys.path += [each for each in self.installed if each not in sys.path]
        if name == "torch.utils.cpp_extension":
            os.environ.update(
                ask("setup" if is_in_setup_script() else "build").get("variables", {})
            )
        if name == "torch.cuda" and is_in_setup_script():
            spec = importlib.machinery.PathFinder.find_spec(name, path)
            if spec and spec.origin:
                spec.loader = CudaLoader(name, spec.origin)
            return spec
        if name in PYTORCH_PACKAGES and self.installed:
            return importlib.machinery.PathFinder.find_spec(name, self.installed)
        return None


sys.meta_path.insert(0, Watcher())
