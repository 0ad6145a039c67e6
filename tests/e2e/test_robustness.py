"""Killed calls, hangs, files of other users, and input that exceeds the limits."""

import os
import random
import resource
import shutil
import signal
import time

import pytest

import lab
from machine import NVCC_SAFE, codes, message

OTHER_USER = 12345
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root to give a file away")


@pytest.fixture
def cache(m):
    cache = m.quick_toolkit()
    m.driver("6.1 8.6")
    return cache


def temps(m):
    return sorted((m.root / "tmp").iterdir())


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("seed", range(2))
def test_64_cold_calls_of_which_some_are_killed(m, cache, seed):
    lab.gxx(11)
    generator = random.Random(seed)
    m.default_gcc(12)
    m.set(toolkit_nvcc=m.old_toolkit("11.4", [52, 61, 86], gcc_max=11))
    calls = [m.start(NVCC_SAFE, "-c", "k.cu", "-o", f"{number}.o") for number in range(64)]
    # The earliest calls are the most likely to hold the lock.
    for call in calls[:8] + generator.sample(calls[8:], 16):
        time.sleep(generator.uniform(0, 0.1))
        call.kill()

    survivors = 0
    for number, call in enumerate(calls):
        _, errors = call.communicate(timeout=240)
        if call.returncode != -signal.SIGKILL:
            survivors += 1
            made = (m.project / f"{number}.o").read_text()
            assert (call.returncode, errors) == (0, "")
            assert all(part in made for part in ("g++-11", "code=sm_61", "code=sm_86"))
    assert survivors >= 40

    m.log.unlink()
    assert m.builds("-c", "k.cu").stderr == "" and len(m.logged("")) == 1
    assert m.choice("smoke_kernel").count("passed") == 2
    # A call that is killed before it has marked its temporary directory leaves it there, empty.
    assert not [file for temp in temps(m) for file in temp.iterdir() if file.stat().st_size]


def test_only_a_killed_calls_temp_directory_is_removed(m, cache):
    m.spy_on_nvcc('case "$*" in *slow.cu) touch "$TMPDIR/begun"; exec sleep 600;; esac')
    m.builds("-c", "k.cu")
    calls = []
    for count in (1, 2, 3):
        calls.append(m.start(NVCC_SAFE, "-c", "slow.cu"))
        wait_for(lambda count=count: len(list(m.root.glob("tmp/*/begun"))) == count)
        if count == 1:
            (alive,) = temps(m)
    try:
        for call in calls[1:]:
            call.kill()
            call.communicate()
        _, elsewhere = [temp for temp in temps(m) if temp != alive]
        (elsewhere / "nvcc-safe.owner").write_text("another node, whose locks we may not see")
        users_own = m.write(m.root / "tmp/nvcc-safe-source/README", "").parent
        for temp in temps(m):
            os.utime(temp, (0, 0))
        m.builds("-c", "k.cu")
        assert temps(m) == sorted([alive, elsewhere, users_own])
    finally:
        calls[0].terminate()
        calls[0].communicate()


def test_a_signal_stops_a_smoke_kernel_that_runs_beside_nvcc(m, cache):
    m.env["STANDIN_SMOKE_0"] = "hang"
    with m.start(NVCC_SAFE, "-c", "k.cu") as call:
        wait_for(lambda: m.logged("^smoke") and (m.project / "k.o").exists())
        call.terminate()
        call.communicate(timeout=60)
    assert (call.returncode, temps(m)) == (-signal.SIGTERM, [])
    assert m.choice("smoke_kernel").count("not run yet") == 2


def test_another_versions_cache_is_not_read(m, cache):
    other = shutil.copy(NVCC_SAFE, m.root / "other-version")
    m.succeeds(other, "-c", "k.cu")
    m.log.unlink()
    m.builds("-c", "k.cu")
    assert m.logged("--version") and m.logged("smoke.cu")


@pytest.mark.parametrize("probe", ["--version", "--help", "__nvcc_safe_layout", "smoke.cu"])
def test_an_nvcc_that_crashes_in_a_probe(m, cache, probe):
    m.spy_on_nvcc(f'case "$*" in *{probe}*) kill -SEGV $$;; esac')
    m.builds("-c", "k.cu")
    assert (m.project / "k.o").exists()


@pytest.mark.parametrize("action", ["kill -SEGV $$", "head -c 99999999 /dev/zero"])
def test_a_compiler_that_goes_wrong_in_a_probe(m, cache, action):
    m.script("g++", f'case "$*" in *-v*) {action}; exit 1;; esac; exec {lab.gxx(12)} "$@"')
    m.builds("-c", "k.cu")
    assert "sm_86" in (m.project / "k.o").read_text()


@pytest.mark.slow
def test_an_nvcc_or_a_compiler_that_hangs_in_a_probe(m, cache):
    hang = 'case "$*" in *{}*) exec sleep 600;; esac; exec {} "$@"'
    nvcc = m.script(str(m.root / "stuck/nvcc"), hang.format("--version", m.nvcc))
    compiler = m.script("stuck++", hang.format("-v", lab.gxx(12)))
    flags = (f"--safe-toolkit-nvcc={nvcc}", f"--safe-host-compiler={compiler}")
    calls = [
        m.start(NVCC_SAFE, flag, f"--safe-cache-dir=cache{n}", "-c", "k.cu", "-o", f"{n}.o")
        for n, flag in enumerate(flags)
    ]
    for number, call in enumerate(calls):
        call.communicate(timeout=120)
        assert call.returncode == 0 and (m.project / f"{number}.o").exists()


@pytest.mark.parametrize("command", ["explain", "doctor", "help"])
def test_our_own_commands_fail_on_a_closed_stdout(m, cache, command):
    m.hide_system_places()
    assert m.execute("sh", "-c", f"exec {NVCC_SAFE} {command} >&-").returncode > 0


def make_untrusted(directory, how):
    directory.mkdir(parents=True, exist_ok=True)
    if how == "writable":
        directory.chmod(0o777)
    else:
        os.chown(directory, OTHER_USER, OTHER_USER)


HOWS = ["writable", pytest.param("theirs", marks=as_root)]


@pytest.mark.parametrize("how", HOWS)
def test_no_temp_where_another_user_could_swap_the_smoke_program(m, cache, how):
    make_untrusted(m.root / "shared", how)
    (m.root / "shared/tmp").mkdir()
    m.env["TMPDIR"] = str(m.root / "shared/tmp")
    assert "tamper" in m.explain()["choices"]["temp"]["reason"]
    assert not m.choice("temp").startswith(m.env["TMPDIR"])


def test_a_sticky_temp_is_used_and_a_world_writable_one_is_the_last_resort(m, cache):
    (m.root / "tmp").chmod(0o1777)
    assert m.choice("temp").startswith(m.env["TMPDIR"])
    (m.root / "tmp").chmod(0o777)
    for place in ("/var/tmp", "/dev/shm"):
        m.mount("-t", "tmpfs", "-o", "size=64m", "none", place)
    m.mounts.append("mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp")
    m.mounts.insert(0, f"mount --bind {m.root} {m.root}")
    assert m.choice("temp").startswith(m.env["TMPDIR"])


@pytest.mark.parametrize("how", HOWS)
@pytest.mark.parametrize("where", ["xdg", "xdg/nvcc-safe", "xdg/nvcc-safe/facts"])
def test_no_cache_or_overlay_where_another_user_could_write(m, cache, how, where):
    make_untrusted(m.root / where, how)
    m.env["XDG_CACHE_HOME"] = str(m.root / "xdg")
    assert m.choice("cache") == str(cache)


def test_nothing_is_written_or_removed_through_a_link(m, cache):
    precious = m.write(m.root / "precious/file", "kept")
    m.builds("-c", "k.cu")
    for entry in list(cache.iterdir()):
        entry.unlink()
        entry.symlink_to(precious)
    (m.root / "xdg").mkdir()
    (m.root / "xdg/nvcc-safe").symlink_to(precious.parent)
    m.env["XDG_CACHE_HOME"] = str(m.root / "xdg")
    (m.root / "tmp/nvcc-safe-theirs").symlink_to(precious.parent)
    m.spy_on_nvcc(f'ln -sfn {precious.parent} "$TMPDIR/link"')
    m.builds("-c", "k.cu")
    assert (list(precious.parent.iterdir()), precious.read_text()) == ([precious], "kept")


@as_root
def test_another_users_link_to_a_trusted_profile_does_not_count(m, cache):
    link = m.root / "nvcc-safe.ini"
    link.symlink_to(m.write("ours.ini", "[build]\nlauncher = false\n"))
    os.lchown(link, OTHER_USER, OTHER_USER)
    message(m.builds("-c", "k.cu"), "warning", "NVS006")


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


def sparse(m, name):
    with m.write(name, "").open("wb") as huge:
        huge.truncate(1 << 34)


def chain(m, length, each):
    for number in range(length):
        m.write(f"flags{number or ''}", f"-optf flags{number + 1}\n" * each)
    m.write(f"flags{length}", "-O2")


PAST_A_LIMIT = {
    "profile": ("NVS001", lambda m: sparse(m, "nvcc-safe.ini")),
    "options file": ("NVS008", lambda m: sparse(m, "flags")),
    "response file": ("NVS008", lambda m: sparse(m, "response")),
    "cycle": ("NVS008", lambda m: m.write("flags", "-optf flags")),
    "response cycle": ("NVS008", lambda m: m.write("response", "@response")),
    "depth": ("NVS008", lambda m: chain(m, 100, 1)),
    "fan": ("NVS008", lambda m: chain(m, 12, 10)),
    "words": ("NVS008", lambda m: m.write("flags", "a " * (7 << 20))),
}


@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(m, cache, kind):
    if b"__asan_init" in NVCC_SAFE.read_bytes():
        pytest.skip("the sanitizer cannot start under a memory cap")
    code, make = PAST_A_LIMIT[kind]
    m.write("flags", "")
    m.write("response", "")
    make(m)
    done = m.run("-optf", "flags", "@response", "-c", "k.cu", preexec_fn=cap_memory)
    assert (done.returncode, codes(done)) == (2, [code])
