"""Toolkits from NVIDIA's archives, which a mirror on loopback serves."""

import json
import os
import pty
import random
import re
import tarfile
from pathlib import Path

import pytest

import lab
from machine import NVCC_SAFE, codes, message
from mirror import Mirror, mirror_of_debian, serving

SUPPLY = lab.BUILD / "tests/supply"
INSTALL = ("provision", "--yes", "--safe-toolkit-nvcc=11.8")
NOISE = random.Random(1).randbytes(50_000)


def use(m, mirror, server):
    lab.system_program("curl")
    if os.uname().machine != "x86_64":
        lab.missing("an x86-64 machine")
    m.own_cache()
    m.hide_system_places()
    m.set(gpu_targets="6.1", download_mirror=server.url, download_table=mirror.table)
    # Even if the mirror were ignored, nothing would leave this machine.
    m.env["https_proxy"] = server.url
    m.mirror, m.server = mirror, server
    m.data = m.root / "home/.local/share/nvcc-safe"
    m.prefix = m.data / "store/cuda-11.8"


def member(kind, target=""):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


def link(target):
    return member(tarfile.SYMTYPE, target)


@pytest.fixture
def small(m):
    """A machine with no toolkit, and a mirror that has the stand-in nvcc."""
    mirror = Mirror(m.root / "mirror")
    description = json.dumps({"version": "11.8", "sms": [35, 61], "gcc_max": 99}).encode()
    nvcc = lab.REPOSITORY / "tests/standins/old_nvcc.py"
    mirror.add("cuda_nvcc", {"bin/nvcc": nvcc, "bin/toolkit.json": description, "bin/noise": NOISE})
    for name, header in (("cublas", "cublas_v2"), ("cusparse", "cusparse"), ("npp", "npp")):
        files = {f"lib/lib{name}.so.11": b"code", f"lib/lib{name}.so": link(f"lib{name}.so.11")}
        mirror.add(f"lib{name}", {f"include/{header}.h": b"", **files})
    mirror.add("libcusolver", {"include/cusolverDn.h": b""})
    mirror.write_table()
    with serving(mirror.directory) as server:
        use(m, mirror, server)
        yield m


def replace(m, component, members):
    m.mirror.add(component, members)
    m.mirror.write_table()


def fetched(m):
    """The components that were requested since the last call."""
    names = [name for name, _ in m.server.requests]
    m.server.requests.clear()
    return names


def tree(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.rglob("*"))


def assert_nothing_installed(m):
    assert [*m.data.glob("cuda-*"), *m.data.glob("store/*")] == []


@pytest.mark.slow
def test_debians_11_8_is_installed_and_then_gets_its_libraries_one_by_one(m):
    mirror = mirror_of_debian(m.root / "mirror", is_compressed=False)
    m.write(
        "texture.cu", "texture<float> t;\n__global__ void k(float *p) { *p = tex1Dfetch(t, 0); }"
    )
    m.write("jpeg.cu", "#include <nvjpeg.h>\nint main() { int v; nvjpegGetProperty({}, &v); }")
    with serving(mirror.directory) as server:
        use(m, mirror, server)
        m.set(gpu_targets="3.5")
        done = m.succeeds(SUPPLY, "yes - 11.8", "yes - 11.8 NVML,the profiler API,CCCL")
        assert done.stdout == f"installed {m.prefix}\n" * 2
        assert fetched(m)[3:] == ["cuda_nvml_dev", "cuda_profiler_api"]
        for name in ("lib64/stubs/libnvidia-ml.so", "targets/x86_64-linux/lib/libcudart.so"):
            assert (m.prefix / name).is_file()

        assert "GCC 11" in m.choice("host_compiler", "-c", "texture.cu")
        advice = message(m.run("-c", "jpeg.cu"), "note", "NVS157")
        m.builds(*advice[advice.rindex("provision ") :].split(), "--yes")
        m.builds("jpeg.cu", "texture.cu", "-lnvjpeg")
        assert "sm_35" in m.images("a.out")
        m.succeeds("./a.out")


def test_one_process_installs_adds_and_finds(small):
    m = small
    done = m.succeeds(SUPPLY, "ask - 11.8 cuBLAS")
    assert done.stdout == "NVS044\n" and "--yes" in message(done, "error", "NVS044")
    assert "cuBLAS for CUDA 11.8 from NVIDIA's archives, a download of 1 MB" in done.stderr
    assert not m.data.exists() and not fetched(m)

    done = m.succeeds(SUPPLY, "yes - 11.8 cuBLAS", "yes - 11.8 cuSOLVER", "ask - 11.8 cuSPARSE")
    assert done.stdout == f"installed {m.prefix}\n" * 2 + f"found {m.prefix}\n"
    assert all(line.startswith("nvcc-safe: ") for line in done.stderr.splitlines())
    assert fetched(m) == ["cuda_nvcc", "libcublas", "libcusolver", "libcusparse"]
    assert (m.prefix / "lib64/libcusparse.so").read_text() == "code"
    assert (m.prefix / "LICENSE.libcusparse").read_text() == "libcusparse"
    assert sorted(os.listdir(m.data)) == ["cuda-11.8", "lock", "store"]
    m.builds("-c", "k.cu")

    builds = m.logged("test_build.cu")
    m.succeeds(SUPPLY, "ask - 11.8 cuBLAS")
    assert builds and m.logged("test_build.cu") == builds


@pytest.mark.parametrize("can_resume, starts", [(True, [0, 1000, 3000]), (False, [0, 1000, 0])])
def test_a_broken_download_is_resumed_or_else_restarted(small, can_resume, starts):
    small.server.cuts, small.server.can_resume = [1000, 2000], can_resume
    small.builds(*INSTALL)
    assert [start for _, start in small.server.requests] == starts


@pytest.mark.parametrize("is_spoiled", [False, True])
def test_a_later_run_continues_a_download(small, is_spoiled):
    m = small
    m.server.cuts = [1000, 0]
    m.refuses("NVS192", *INSTALL)
    assert_nothing_installed(m)
    assert m.builds("provision", "--list").stdout.startswith("downloads ")
    if is_spoiled:
        next(m.data.glob("downloads/*")).write_bytes(bytes(1000))
    m.builds(*INSTALL)
    assert [start for _, start in m.server.requests[2:]] == [1000] + [0] * is_spoiled


@pytest.mark.parametrize("growth", [0, -1, 1])
def test_a_wrong_hash_is_refused(small, growth):
    path = small.mirror.path("cuda_nvcc")
    path.write_bytes(bytes(path.stat().st_size + growth))
    small.refuses("NVS193", *INSTALL)
    assert_nothing_installed(small)
    assert not list(small.data.glob("downloads/*"))


def test_a_missing_file_is_reported_without_the_mirrors_password(small):
    small.mirror.path("cuda_nvcc").unlink()
    small.set(download_mirror=small.server.url.replace("//", "//ann:hunter2@"))
    done = small.run(*INSTALL)
    assert "404" in message(done, "error", "NVS192") and len(fetched(small)) == 1
    assert "hunter2" not in done.stdout + done.stderr


UNSAFE = {
    "dots": lambda out: {"../../../outside/file": b""},
    "absolute": lambda out: {f"{out}/file": b""},
    "absolute link": lambda out: {"lib/a": link(str(out))},
    "climbing link": lambda out: {"lib/a": link("../../../outside")},
    "chain of links": lambda out: {"lib/up": link(".."), "lib/a": link("up/../../outside")},
    "behind a link": lambda out: {"a/b/up": link("../.."), "a/b/up/c": link("../../outside")},
    "hard link": lambda out: {"lib/a": member(tarfile.LNKTYPE, "../../outside/file")},
    "pipe": lambda out: {"lib/a": member(tarfile.FIFOTYPE)},
}


def test_an_unsafe_or_damaged_library_changes_nothing(small):
    m = small
    m.builds(*INSTALL)
    outside = m.data / "outside"
    outside.mkdir()
    before = tree(m.data / "store")
    for kind, members in UNSAFE.items():
        replace(m, "libnpp", {"include/npp.h": b"", **members(outside)})
        assert "has a member" in m.refuses("NVS194", *INSTALL, "--libraries=cublas,npp"), kind
        assert tree(m.data / "store") == before and tree(outside) == [], kind

    replace(m, "libnpp", {"include/npp.h": NOISE})
    os.truncate(m.mirror.path("libnpp"), 30_000)
    m.mirror.record("libnpp")
    m.mirror.write_table()
    assert "cannot be read" in m.refuses("NVS194", *INSTALL, "--libraries=npp")
    assert tree(m.data / "store") == before
    m.builds("provision", "--remove=downloads")
    assert "downloads" not in m.builds("provision", "--list").stdout


def test_links_that_stay_inside_are_kept(small):
    hard = member(tarfile.LNKTYPE, "top/lib/a")
    members = {"lib/a": b"code", "lib/stubs/b": link("../a"), "nvvm/lib64/c": hard}
    replace(small, "libnpp", {"include/npp.h": b"", **members})
    small.builds(*INSTALL, "--libraries=npp")
    assert [(small.prefix / name).read_text() for name in members] == ["code"] * 3


def test_an_addition_that_was_killed_is_completed_only_if_it_was_whole(small):
    m = small
    m.builds(*INSTALL, "--libraries=cublas")
    m.write(m.data / "store/cuda-11.8.ready/include/npp.h", "")
    m.write(m.data / "store/addition/include/cusparse.h", "")
    done = m.succeeds(SUPPLY, "ask - 11.8 NPP,cuBLAS", "ask - 11.8 cuSPARSE")
    assert done.stdout == f"found {m.prefix}\nNVS044\n"
    assert os.listdir(m.data / "store") == ["cuda-11.8"]


def test_a_toolkit_that_no_compiler_suits_is_not_kept_but_its_download_is(small):
    m = small
    m.mount("--bind", m.write("os-release", 'ID=ubuntu\nVERSION_ID="24.04"\n'), "/etc/os-release")
    for path in {path.resolve() for path in Path("/usr/bin").glob("*[gn]++*")}:
        m.mount("--bind", "/dev/null", path)
    for name in ("gcc", "g++"):
        m.old_gcc(name, "100.1")
    assert "run: sudo apt install g++-11" in m.refuses("NVS047", *INSTALL)
    assert_nothing_installed(m)
    m.old_gcc("g++-11", "11.4")
    m.builds(*INSTALL)
    assert fetched(m) == ["cuda_nvcc"]


def test_the_proxy_is_used(small):
    with serving(small.root / "empty") as unreachable:
        small.set(download_mirror=unreachable.url)
        small.env["http_proxy"] = small.server.url
        small.builds(*INSTALL)
    assert fetched(small) == ["cuda_nvcc"] and not unreachable.requests


def test_a_folder_can_be_the_mirror_and_a_terminal_sees_the_progress(small):
    small.set(download_mirror=small.mirror.directory.as_uri() + "/")
    screen, terminal = pty.openpty()
    with small.start(NVCC_SAFE, *INSTALL, stderr=terminal) as child:
        assert child.wait(60) == 0
    assert re.search(rb"### 100\.0%", os.read(screen, 1 << 16)) and not fetched(small)
    os.close(screen)
    os.close(terminal)


def test_offline_uses_only_what_is_installed(small):
    small.builds(*INSTALL)
    small.set(download_offline="on")
    done = small.succeeds(SUPPLY, "yes - 11.8", "yes - 11.8 NPP")
    assert done.stdout == f"found {small.prefix}\nNVS191\n" and fetched(small) == ["cuda_nvcc"]


@pytest.mark.parametrize("flags", [(), ("--safe-profile=nvcc-safe.ini",)])
def test_only_the_users_own_profile_may_name_the_mirror_and_the_hashes(small, flags):
    m = small
    del m.env["NVCC_SAFE_DOWNLOAD_MIRROR"], m.env["NVCC_SAFE_DOWNLOAD_TABLE"]
    own = f"[download]\nmirror = {m.server.url}\n"
    profile = m.write(m.root / "home/.config/nvcc-safe/nvcc-safe.ini", own)
    table = f"table = {m.mirror.table}\n"
    m.write("nvcc-safe.ini", f"[download]\nmirror = {m.server.url}/project\n{table}")
    done = m.run(*INSTALL, *flags)
    assert codes(done) == ["NVS190", "NVS190", "NVS192"]
    assert f"{m.server.url}/cuda_cccl/linux-x86_64/cuda_cccl-linux-x86_64-11.8.89-" in done.stderr
    profile.write_text(own + table)
    m.builds(*INSTALL, *flags)


def test_a_bad_table_is_refused_and_one_saved_on_windows_is_not(small):
    table = small.mirror.table
    good = table.read_text()
    for text in ("", good.replace("libnpp", "../npp"), good[:-5], good.replace("\t", " ")):
        table.write_text(text)
        small.refuses("NVS195", *INSTALL)
    table.write_text("\ufeff" + good, newline="\r\n")
    small.builds(*INSTALL)
