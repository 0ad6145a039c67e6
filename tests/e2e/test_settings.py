"""The layers, ownership and encodings of settings. tests/unit/test_settings.c tests the syntax."""

import os
import subprocess

import pytest

import lab
from machine import codes, message


def setting(m, name, *flags):
    found = m.explain(*flags, "--version")["settings"][name]
    return found["value"], found["origin"]


def test_each_layer_overrides_the_one_before(m):
    m.quick_toolkit()
    etc = m.root / "etc"
    etc.mkdir()
    m.mount("-t", "overlay", "-o", f"lowerdir={etc}:/etc", "none", "/etc")
    assert setting(m, "smoke.timeout") == ("20", "the default")

    profiles = {
        etc / "nvcc-safe.ini": "/etc/nvcc-safe.ini",
        m.root / "home/.config/nvcc-safe/nvcc-safe.ini": None,
        m.root / "nvcc-safe.ini": None,
        m.project / "nvcc-safe.ini": None,
    }
    for number, (path, shown) in enumerate(profiles.items(), 1):
        m.write(path, f"[smoke]\ntimeout = {number}\n")
        assert setting(m, "smoke.timeout") == (str(number), f"{shown or path}:2")

    m.env["NVCC_SAFE_PROFILE"] = str(m.write("named.ini", "[smoke]\ntimeout = 5\n"))
    assert setting(m, "smoke.timeout")[0] == "5"
    m.write("flagged.ini", "[smoke]\ntimeout = 6\n")
    assert setting(m, "smoke.timeout", "--safe-profile=flagged.ini")[0] == "6"
    m.set(smoke_timeout=7)
    assert setting(m, "smoke.timeout") == ("7", "NVCC_SAFE_SMOKE_TIMEOUT")
    assert setting(m, "smoke.timeout", "--safe-smoke-timeout=8") == ("8", "--safe-smoke-timeout")


def test_only_the_nearest_profile_counts(m):
    m.quick_toolkit()
    m.write("../nvcc-safe.ini", "[gpu]\ntargets = 6.1\n")
    m.write("nvcc-safe.ini", "[smoke]\nmode = off\n")
    assert setting(m, "gpu.targets")[0] == "auto"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root to give a file away")
def test_another_users_profile_counts_only_when_named_or_in_their_directory(m):
    m.quick_toolkit()
    profile = m.write(m.root / "nvcc-safe.ini", "[gpu]\ntargets = 6.1\n")
    os.chown(profile, 12345, 12345)
    assert str(profile) in message(m.builds("-c", "k.cu"), "warning", "NVS006")
    assert setting(m, "gpu.targets")[0] == "auto"
    assert setting(m, "gpu.targets", f"--safe-profile={profile}")[0] == "6.1"
    os.chown(m.project, 12345, 12345)
    assert setting(m, "gpu.targets")[0] == "6.1"


@pytest.mark.parametrize("name", ["workstation", "container", "cluster", "release"])
def test_the_named_profiles_are_built_in_and_valid(m, name):
    m.quick_toolkit()
    built_in = m.explain(f"--safe-profile={name}", "--version")
    from_file = m.explain(f"--safe-profile={lab.REPOSITORY}/conf/profiles/{name}.ini", "--version")
    assert built_in["messages"] == []
    values = [{k: v["value"] for k, v in e["settings"].items()} for e in (built_in, from_file)]
    assert values[0] == values[1]
    assert f"profile {name}:" in str(built_in["settings"])


def test_the_default_profile_spells_out_every_default(m):
    del m.env["NVCC_SAFE_DOWNLOAD_MIRROR"]
    m.old_toolkit("11.4", [52], root=m.bin.parent)
    written = m.explain(f"--safe-profile={lab.REPOSITORY}/conf/nvcc-safe.ini", "--version")
    for name, default in m.explain("--version")["settings"].items():
        assert written["settings"][name]["value"] == default["value"]
        assert written["settings"][name]["origin"] != default["origin"], name


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named(m, encoding):
    m.write("nvcc-safe.ini", "[gpu]\ntargets = 8.6\n".encode(encoding))
    assert "UTF-16" in m.refuses("NVS002", "--version", status=2)


def test_profiles_that_cannot_be_read(m):
    assert "workstation" in m.refuses("NVS001", "--safe-profile=relase", status=2)
    os.mkfifo(m.project / "pipe")
    m.refuses("NVS001", "--safe-profile=pipe", status=2)
    m.write("nvcc-safe.ini", ";" * (2 << 20))
    assert "1 MiB" in m.refuses("NVS001", "--version", status=2)


def test_mistyped_flags_and_variables(m):
    m.quick_toolkit()
    assert "--safe-gpu-targets?" in m.refuses("NVS004", "--safe-gpu-target=8.6", status=2)
    assert "=VALUE" in m.refuses("NVS009", "--safe-gpu-targets", "8.6", status=2)
    m.env.update(NVCC_SAFE_GPU_TARGET="8.6", NVCC_SAFE_VERSION="1")
    done = m.builds("-arch=sm_86", "-c", "k.cu")
    assert codes(done) == ["NVS004"] and "NVCC_SAFE_GPU_TARGETS?" in done.stderr
    m.set(smoke_mode="of\n#$ TOP=")
    assert "NVCC_SAFE_SMOKE_MODE" in m.refuses("NVS005", "--version", status=2)


@pytest.mark.parametrize(
    "language, charset, name", [("zh_CN", "GBK", "工具"), ("ru_RU", "CP1251", "Инструменты")]
)
def test_a_path_in_a_profile_works_in_a_legacy_locale(m, language, charset, name):
    locale = f"{language}.{charset}"
    localedef = lab.system_program("localedef")
    subprocess.run([localedef, "-i", language, "-f", charset, m.root / locale], check=True)
    m.env.update(LOCPATH=str(m.root), LC_ALL=locale)
    m.env["ASAN_OPTIONS"] = "detect_leaks=0"  # glibc leaks its copy of LOCPATH
    m.old_toolkit("11.4", [52, 86], root=m.project / os.fsdecode(name.encode(charset)))
    m.write("nvcc-safe.ini", f"[toolkit]\nnvcc = {name}\n[gpu]\ntargets = 8.6\n")
    m.builds("-c", "k.cu")
    assert m.explain("-c", "k.cu")["command"][0] == f"{m.project}/{name}/bin/nvcc"

    m.write("nvcc-safe.ini", "[toolkit]\nnvcc = 🙂\n")
    assert "nvcc-safe.ini:2" in m.refuses("NVS002", "--version", status=2)


def test_a_path_in_a_profile_works_in_the_c_locale(m):
    m.env["LC_ALL"] = "C"
    m.old_toolkit("11.4", [52], root=m.project / "工具")
    m.write("nvcc-safe.ini", "[toolkit]\nnvcc = 工具\n")
    assert "11.4" in m.builds("--version").stdout


def test_flags_and_the_launcher_reach_compiles_but_not_queries(m):
    m.quick_toolkit()
    m.script("cache", 'echo "launched $*"')
    m.write(
        "nvcc-safe.ini", '[build]\nlauncher = cache\nflags = -DA="b c" -arch=sm_86\nthreads = 2\n'
    )
    assert (
        m.builds("-c", "k.cu").stdout
        == f"launched {m.nvcc} --threads=2 -DA=b c -arch=sm_86 -c k.cu\n"
    )
    assert "launched" not in m.builds("--version").stdout
    m.refuses("NVS016", "--safe-build-launcher=gone", "-c", "k.cu")


def test_a_word_for_off_is_a_folder_only_if_there_is_one(m):
    cache = m.quick_toolkit()
    m.write("nvcc-safe.ini", "[cache] dir = off\n[temp] dir = $HOME/t\n")
    m.builds("-c", "k.cu")
    assert {p.name for p in m.project.iterdir()} == {"k.cu", "k.o", "main.cu", "nvcc-safe.ini"}
    assert (m.root / "home/t").is_dir() and not cache.exists()
    for name in ("off", "none", "$UNSET"):
        (m.project / name).mkdir()
        for flag in ("cache", "temp"):
            value, _ = setting(m, f"{flag}.dir", f"--safe-{flag}-dir={name}")
            assert value == str(m.project / name)


def test_a_string_is_defined_as_in_a_makefile(m):
    m.toolkit("12.4", "8.6", any_release=True)
    m.write("nvcc-safe.ini", '[build]\nflags = -DV=\\"1.2\\" -DW="\\"a b\\""\n')
    m.write("v.cpp", "V W\n")
    assert '"1.2" "a b"' in m.builds("-E", "v.cpp").stdout
