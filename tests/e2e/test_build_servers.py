"""A build under exec, with a real scheduler and build server of sccache-dist on loopback."""

import contextlib
import http.client
import json
import os
import secrets
import socket
import subprocess

import pytest

import lab
from machine import codes, wait_until
from recipes import follow

pytestmark = pytest.mark.slow

# main.cu needs a forced include, and both files need an overlay and another host compiler.
SOURCES = {
    "wave.cu": """__global__ void wave(double *p) { *p = pow(sinpi(*p), p[1]); }
        int launch() { wave<<<1, 1>>>(0); return 3; }
        """,
    "main.cu": """#include <cstdio>
        __global__ void fill(int *p) { *p = 7; }
        int launch();
        int main() { std::array<int, 1> one{{launch()}}; std::printf("%d\\n", one[0]); }
        """,
    # If two jobs send a server the same tool at once, sccache may run one of them locally.
    "Makefile": """.NOTPARALLEL:
app: main.o wave.o
\tnvcc $^ -o $@
%.o: %.cu
\tnvcc -ccbin $(TOO_NEW) -Xcompiler --sysroot=$(SYSROOT) -c $< -o $@
""",
}


def free_addresses(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]


def skip_unless_a_server_can_run(m):
    """Tries what the server does for each job."""
    if os.geteuid() != 0:
        pytest.skip("sccache-dist's build server runs only as root")
    for name in ("lower", "upper", "work", "merged"):
        (m.root / name).mkdir()
    layers = "lowerdir=lower,upperdir=upper,workdir=work"
    namespaces = [f"--unshare-{name}" for name in ("user", "cgroup", "ipc", "pid", "net", "uts")]
    mounts = ["--bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    for trial in (
        [
            lab.system_program("unshare"),
            "-m",
            "mount",
            "-t",
            "overlay",
            "-o",
            layers,
            "-",
            "merged",
        ],
        [lab.system_program("bwrap"), *namespaces, *mounts, "true"],
    ):
        done = m.execute(*trial, cwd=m.root)
        if done.returncode:
            pytest.skip(f"sccache-dist's build server cannot run here: {done.stderr.strip()}")


@contextlib.contextmanager
def running(m, role, address, configuration):
    path = m.root / f"{role}.toml"
    path.write_text(f'public_addr = "{address}"\n{configuration}')
    words = [lab.part("sccache-dist/sccache-dist"), role, "--config", path]
    with subprocess.Popen(words, env={**m.env, "SCCACHE_NO_DAEMON": "1"}) as child:

        def is_listening():
            assert child.poll() is None
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", int(address.split(":")[1]))) == 0

        try:
            wait_until(is_listening)
            yield
        finally:
            child.kill()


def servers_known_to(scheduler):
    with contextlib.closing(http.client.HTTPConnection(scheduler)) as connection:
        connection.request("GET", "/api/v1/scheduler/status", None, {"Accept": "application/json"})
        return json.load(connection.getresponse())["num_servers"]


@pytest.fixture
def server(m):
    """Starts a scheduler and one build server, and gives the server's address."""
    m.install()
    (m.bin / "sccache").symlink_to(lab.part("sccache-dist/sccache"))
    skip_unless_a_server_can_run(m)
    scheduler, server = free_addresses(2)
    token = secrets.token_hex()
    auth = f'{{ type = "token", token = "{token}" }}'
    m.env.update(SCHEDULER=f"http://{scheduler}", TOKEN=token)
    m.env.update(SCCACHE_SERVER_UDS=str(m.root / "socket"), SCCACHE_IDLE_TIMEOUT="120")
    m.env.update(SCCACHE_ERROR_LOG=str(m.log), SCCACHE_LOG="warn")
    for_server = f"""scheduler_url = "http://{scheduler}"
        scheduler_auth = {auth}
        cache_dir = "{m.root}/toolchains"
        [builder]
        type = "overlay"
        build_dir = "{m.root}/jobs"
        bwrap_path = "{lab.system_program("bwrap")}"
        """
    with (
        running(m, "scheduler", scheduler, f"client_auth = {auth}\nserver_auth = {auth}\n"),
        running(m, "server", server, for_server),
    ):
        wait_until(lambda: servers_known_to(scheduler) == 1)
        yield server
        m.execute("sccache", "--stop-server")


def machine_code(m, directory):
    (m.project / directory).mkdir()
    m.succeeds(lab.tool("cuobjdump"), "-xelf", "all", "../app", cwd=m.project / directory)
    return sorted(path.read_bytes() for path in (m.project / directory).iterdir())


def test_repaired_files_are_compiled_on_the_server(m, server):
    m.toolkit("12.4", "8.6")
    m.env.update(TOO_NEW=str(lab.gxx(14)), SYSROOT=str(lab.part("glibc-2.41")))
    m.own_cache()
    for name, text in SOURCES.items():
        m.write(name, text)

    done = follow(m, "integration.md", "Build servers")
    assert sorted(codes(done)) == ["NVS032", "NVS039", "NVS152"], done.stderr
    stats = json.loads(m.succeeds("sccache", "--show-stats", "--stats-format=json").stdout)["stats"]
    # cudafe++, cicc, ptxas and the host compiler for each file, and the attempt that failed.
    assert (stats["dist_compiles"], stats["dist_errors"]) == ({server: 9}, 0), m.logged("")
    assert m.succeeds("./app").stdout == "3\n"

    distributed = machine_code(m, "distributed")
    m.under_exec("make", "-B")
    assert machine_code(m, "local") == distributed
    assert all(kernel in b"".join(distributed) for kernel in (b"_Z4wavePd", b"_Z4fillPi"))
