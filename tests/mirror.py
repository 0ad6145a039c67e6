#!/usr/bin/python3
"""A stand-in for NVIDIA's server of redistributable archives, on loopback.

    mirror.py build DIRECTORY [--libraries] [--uncompressed]
    mirror.py serve DIRECTORY [--port PORT]

`build` packs the lab's copy of Debian's CUDA 11.8 as NVIDIA packs it. All the libraries take 5 GB,
and need `scripts/make-lab --full`. `serve` prints the variables that point nvcc-safe at the mirror.
"""

import argparse
import contextlib
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import lab

# Debian's files in the archives' layout. Of the folders that hold a file, the first counts.
DEBIAN_FOLDERS = {
    "usr/lib/nvidia-cuda-toolkit/bin/cicc": "nvvm/bin/cicc",
    "usr/lib/nvidia-cuda-toolkit/bin": "bin",
    "usr/lib/nvidia-cuda-toolkit/libdevice": "nvvm/libdevice",
    "usr/lib/x86_64-linux-gnu": "lib",
    "usr/share/cmake": "lib/cmake",
    "usr/include": "include",
    "usr/bin": "bin",
}
# A file is in the first component that has a pattern for it.
COMPONENTS = {
    "libcublas": "include/cublas* include/nvblas* lib/*libcublas* lib/libnvblas*",
    "libcufft": "include/cufft* include/cudalibxt.h lib/*libcufft*",
    "libcurand": "include/curand* lib/*libcurand*",
    "libcusolver": "include/cusolver* lib/*libcusolver* lib/liblapack* lib/libmetis*",
    "libcusparse": "include/cusparse* lib/*libcusparse*",
    "libnpp": "include/npp* lib/*libnpp*",
    "libnvjpeg": "include/nvjpeg* lib/*libnvjpeg*",
    "cuda_nvrtc": "include/nvrtc* lib/*libnvrtc*",
    "cuda_nvtx": "include/nvToolsExt* include/nvtx3/* lib/libnvToolsExt*",
    "cuda_nvml_dev": "include/nvml.h lib/stubs/libnvidia-ml.so",
    "cuda_profiler_api": "include/cuda_profiler_api.h include/cudaProfiler.h",
    "cuda_cupti": "include/cupti* include/nvperf* include/generated_* include/cuda_stdint.h "
    "include/Open* lib/libcupti* lib/libnvperf*",
    "cuda_cccl": "include/thrust/* include/cub/* include/cuda/* include/nv/* lib/cmake/*",
    "cuda_cuobjdump": "bin/cuobjdump",
    "cuda_nvcc": "bin/nvcc* bin/crt/* bin/cudafe++ bin/ptxas bin/fatbinary bin/nvlink bin/bin2c "
    "bin/__nvcc* nvvm/* include/crt/* include/nvPTXCompiler.h lib/libnvptxcompiler*",
    "cuda_cudart": "include/* lib/libcudart* lib/libcudadevrt.a lib/libculibos.a "
    "lib/stubs/libcuda.so",
}
SMALL_COMPONENTS = "cuda_nvcc cuda_cudart cuda_cccl libnvjpeg cuda_nvml_dev cuda_profiler_api"
# Debian's own profile names the system's directories.
PROFILE = b"""TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/$(_NVVM_BRANCH_)/libdevice
PATH += $(TOP)/$(_NVVM_BRANCH_)/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs"
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
"""


def write_tar(path, members, is_compressed):
    """A member is a file, the bytes of one, or a TarInfo."""
    options = {"mode": "w:xz", "preset": 0} if is_compressed else {"mode": "w"}
    with tarfile.open(path, **options) as archive:
        for name, member in members.items():
            if isinstance(member, Path):
                archive.add(member, name)
                continue
            data = member if isinstance(member, bytes) else b""
            info = tarfile.TarInfo() if isinstance(member, bytes) else member
            info.name, info.size = name, len(data)
            archive.addfile(info, io.BytesIO(data))


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(name, member if isinstance(member, bytes) else member.read_bytes())


def sha256(path):
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


class Mirror:
    """The archives of one release, with a manifest like NVIDIA's and nvcc-safe's table of it."""

    def __init__(self, directory, release="11.8", platform="linux-x86_64"):
        self.directory, self.release, self.platform = directory, release, platform
        self.table = directory / "archives.tsv"
        self.manifest = {}

    def path(self, component):
        suffix = "zip" if self.platform.startswith("windows") else "tar.xz"
        name = f"{component}-{self.platform}-{self.release}.0-archive.{suffix}"
        return self.directory / component / self.platform / name

    def add(self, component, members, is_compressed=True):
        """Packs the members under a top folder, except for those with an absolute name."""
        path = self.path(component)
        path.parent.mkdir(parents=True, exist_ok=True)
        top = re.sub(r"\.(zip|tar\.xz)$", "", path.name)
        members = {"LICENSE": component.encode(), **members}
        members = {os.path.join(top, name): member for name, member in members.items()}
        if path.suffix == ".zip":
            write_zip(path, members)
        else:
            write_tar(path, members, is_compressed)
        self.record(component)

    def record(self, component):
        path = self.path(component)
        self.manifest[component] = {
            "version": f"{self.release}.0",
            self.platform: {
                "relative_path": str(path.relative_to(self.directory)),
                "sha256": sha256(path),
                "size": str(path.stat().st_size),
            },
        }

    def write_table(self):
        manifest = self.directory / f"redistrib_{self.release}.0.json"
        manifest.write_text(json.dumps(self.manifest))
        script = lab.REPOSITORY / "scripts/archive-table.py"
        self.table.write_bytes(subprocess.check_output([sys.executable, script, manifest]))


def debian_files(roots):
    files = {"bin/nvcc.profile": PROFILE}
    for folder, place in DEBIAN_FOLDERS.items():
        for top in (root / folder for root in roots):
            for path in [top, *top.rglob("*")]:
                # Debian's links to absolute paths and to other folders have no place here.
                if "/" not in os.readlink(path) if path.is_symlink() else path.is_file():
                    files.setdefault(str(Path(place, path.relative_to(top))), path)
    return files


def mirror_of_debian(directory, has_libraries=False, is_compressed=True):
    if has_libraries:
        roots = [lab.extra("cuda-11.8"), lab.extra("cuda-11.8-libraries")]
    else:
        roots = [lab.part("debian"), lab.part("debian-dev")]
    files = debian_files(roots)
    mirror = Mirror(directory)
    for component, patterns in COMPONENTS.items():
        names = [name for name in files if any(fnmatch(name, each) for each in patterns.split())]
        members = {name: files.pop(name) for name in sorted(names)}
        if has_libraries or component in SMALL_COMPONENTS.split():
            mirror.add(component, members, is_compressed)
    mirror.write_table()
    return mirror


class Handler(BaseHTTPRequestHandler):
    """It also answers as a proxy would, but only ever from its own directory."""

    def do_GET(self):
        server = self.server
        name = urlsplit(self.path).path
        path = Path(server.directory, name.lstrip("/"))
        start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
        server.requests.append((path.name.split("-")[0], start))
        if ".." in name or not path.is_file():
            self.send_error(404)
            return
        start, size = start if server.can_resume else 0, path.stat().st_size
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", size - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.end_headers()
        with path.open("rb") as file, contextlib.suppress(ConnectionError):
            file.seek(start)
            if server.cuts:
                self.wfile.write(file.read(server.cuts.pop(0)))
            else:
                shutil.copyfileobj(file, self.wfile)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, directory, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.directory, self.url = directory, f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # the component and the first byte of each
        self.cuts = []  # the next answers break off after these many bytes
        self.can_resume = True


@contextlib.contextmanager
def serving(directory):
    with Server(directory) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=("build", "serve"))
    parser.add_argument("directory", type=Path)
    parser.add_argument("--libraries", action="store_true")
    parser.add_argument("--uncompressed", action="store_true", help="plain tar, which is faster")
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    directory = options.directory.resolve()
    if options.action == "build":
        mirror_of_debian(directory, options.libraries, not options.uncompressed)
        return
    with Server(directory, options.port) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"export NVCC_SAFE_DOWNLOAD_MIRROR={server.url}")
        print(f"export NVCC_SAFE_DOWNLOAD_TABLE={Mirror(directory).table}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
