"""A scratch machine for one test: a project, a home, a PATH, and whatever is installed on it."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import lab

NVCC_SAFE = lab.BUILD / "nvcc-safe"
KERNEL = "__global__ void add(int *sum, int a, int b) { *sum = a + b; }\n"
PROGRAM = KERNEL + "int main() { return 0; }\n"
OLD_SHUFFLE = "__global__ void shift(int *p) { *p = __shfl_down(*p, 1); }\n"
CALLEE = "__device__ int next(int x) { return x + 1; }\n"
CALLER = """extern __device__ int next(int);
__global__ void step(int *p) { *p = next(*p); }
int main() { step<<<1, 1>>>(0); }
"""

# The directories where the real machine may have toolkits and compilers installed.
SYSTEM_PLACES = ("/usr/local", "/opt", "/usr/lib/nvidia-cuda-toolkit")
# Programs that tests run by name, and that building nvcc-safe does not need.
OPTIONAL_PROGRAMS = ("ccache", "clang", "clang++", "cmake", "git", "make", "strace")
# A cached toolkit is examined again, and so are its trials, once one of these changes.
WATCHED_FILES = (
    "nvcc",
    "nvcc.profile",
    "host_config.h",
    "cuda_runtime_api.h",
    "libcudart_static.a",
)


def link_or_copy(source, destination):
    """A new hard link changes the original's ctime, so the files that are watched are copied."""
    if os.path.basename(source) not in WATCHED_FILES:
        with contextlib.suppress(OSError):
            return os.link(source, destination)
    return shutil.copy2(source, destination)


class Child(subprocess.Popen):
    """A process that is killed if its `with` block fails. Popen would wait for it forever."""

    def __exit__(self, failure, *details):
        if failure:
            self.kill()
        super().__exit__(failure, *details)


class Machine:
    """Starts with no toolkit, and no GPU even where the real machine has one."""

    def __init__(self, root, shared_cache):
        self.root, self.project, self.log = root, root / "project", root / "log"
        self.mounts, self.shared_cache = [], shared_cache
        for name in ("project", "home", "tmp"):
            (root / name).mkdir()
        self.env = {
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            # Tests share one cache, so that trials run once, unless they call own_cache().
            "XDG_CACHE_HOME": str(shared_cache),
            "PATH": "/usr/bin:/bin",
            "LC_ALL": "C.UTF-8",
            "STANDIN_LOG": str(self.log),
            # No test may reach NVIDIA's server.
            "NVCC_SAFE_DOWNLOAD_MIRROR": (root / "no-mirror").as_uri(),
            "UBSAN_OPTIONS": "halt_on_error=1",
        }
        if Path("/proc/driver/nvidia").exists() or Path("/dev/dxg").exists():
            self.env["CUDA_VISIBLE_DEVICES"] = ""
        self.write("k.cu", KERNEL)
        self.write("main.cu", PROGRAM)

    # Methods that set the machine up.

    def write(self, name, contents):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def set(self, **settings):
        """set(gpu_targets="8.6") sets NVCC_SAFE_GPU_TARGETS."""
        self.env.update({f"NVCC_SAFE_{name.upper()}": str(v) for name, v in settings.items()})

    def own_cache(self):
        del self.env["XDG_CACHE_HOME"]
        return self.root / "home/.cache/nvcc-safe/facts"

    def share_data(self):
        """Shares exec's folders of links, and so their trials. Not for a test that downloads."""
        self.env["XDG_DATA_HOME"] = str(self.shared_cache.parent / "data")

    @property
    def bin(self):
        """A directory that belongs to this test and is first on PATH."""
        path = self.root / "bin"
        if not path.exists():
            path.mkdir()
            self.env["PATH"] = f"{path}:{self.env['PATH']}"
        return path

    def script(self, name, body):
        """Writes an executable script. If the name has no directory, the script goes on PATH."""
        path = Path(name) if os.path.isabs(name) else self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def add_to_path(self, directory):
        """Adds a directory after those added earlier, and before the system's directories."""
        self.env["PATH"] = self.env["PATH"].replace("/usr/bin:/bin", f"{directory}:/usr/bin:/bin")

    def install(self):
        """Lays nvcc-safe out under the machine's root as it is installed under a prefix."""
        (self.bin / "nvcc-safe").symlink_to(NVCC_SAFE)
        (self.root / "libexec/nvcc-safe").mkdir(parents=True)
        (self.root / "libexec/nvcc-safe/nvcc").symlink_to(NVCC_SAFE)
        for place in ("share/nvcc-safe/cmake", "share/cmake/NvccSafe"):
            shutil.copytree(lab.REPOSITORY / "conf/cmake", self.root / place)
        shutil.copy(lab.REPOSITORY / "kernels/vector_add.cu", self.project)

    def toolkit(self, version, targets=None, driver="13.2", pinned=True, any_release=False):
        """Puts a real toolkit on PATH, and declares the targets if there are any.

        With `any_release`, the machine's own toolkit is used where there is no lab.
        """
        self.nvcc = lab.any_nvcc(version) if any_release else lab.nvcc(version)
        self.add_to_path(self.nvcc.parent)
        if pinned:
            self.set(toolkit_nvcc=self.nvcc)
        if targets:
            self.set(gpu_targets=targets, gpu_driver=driver)
        return self.nvcc

    def private_toolkit(self, version, targets):
        """A copy of a real toolkit, in which files may be removed or replaced, but not edited."""
        root = self.root / f"cuda-{version}"
        shutil.copytree(lab.nvcc(version).parents[1], root, True, copy_function=link_or_copy)
        self.nvcc = root / "bin/nvcc"
        self.add_to_path(self.nvcc.parent)
        self.set(toolkit_nvcc=self.nvcc, gpu_targets=targets, gpu_driver="13.2")
        return root

    def standard_toolkit(self, version):
        """A real toolkit under a root of its own, in the layout of NVIDIA's installer."""
        home, root = lab.nvcc(version).parents[1], self.root / f"local/cuda-{version}"
        target = next(home.glob("targets/*"))
        (root / "bin").mkdir(parents=True)
        for name, real in (("include", "include"), ("lib64", "lib")):
            (root / name).symlink_to(target / real)
        for name in ("nvcc", "ptxas"):
            (root / "bin" / name).symlink_to(home / "bin" / name)
        return root

    def host_wording(self, host):
        """Makes the host compiler's errors those of "gcc", of "clang", or of GCC in a language."""
        if host == "clang":
            self.default_clang(14)
        elif host != "gcc":
            self.translate_gcc(host)

    def translate_gcc(self, language):
        """Makes GCC print its messages in another language."""
        if not Path(f"/usr/share/locale/{language}/LC_MESSAGES/gcc-12.mo").exists():
            lab.missing("gcc-12-locales")
        localedef = lab.system_program("localedef")
        subprocess.run(
            [localedef, "-i", "en_US", "-f", "UTF-8", self.root / "en_US.UTF-8"], check=True
        )
        self.env.update(LOCPATH=str(self.root), LC_ALL="en_US.UTF-8", LANGUAGE=language)

    def old_toolkit(self, version, sms, gcc_max=99, root=None):
        """Installs the stand-in for a toolkit that is not available. It is not put on PATH."""
        directory = Path(root or self.root / f"cuda-{version}") / "bin"
        directory.mkdir(parents=True, exist_ok=True)
        shutil.copy(lab.REPOSITORY / "tests/standins/old_nvcc.py", directory / "nvcc")
        description = {"version": version, "sms": sms, "gcc_max": gcc_max}
        (directory / "toolkit.json").write_text(json.dumps(description))
        return directory / "nvcc"

    def quick_toolkit(self):
        """Selects the stand-in for 11.4, whose trials are fast, for tests not about nvcc."""
        self.nvcc = self.old_toolkit("11.4", [35, 50, 52, 60, 61, 70, 75, 80, 86, 87])
        self.set(toolkit_nvcc=self.nvcc)
        return self.own_cache()

    def old_gcc(self, name, version):
        """Installs a stand-in GCC that only reports its version, for the stand-in nvcc."""
        major, minor = version.split(".")
        macros = (f"__GNUC__ {major}", f"__GNUC_MINOR__ {minor}", "__linux__ 1")
        macros += (f"__{os.uname().machine}__ 1",)
        return self.script(name, "\n".join(f"echo '#define {macro}'" for macro in macros))

    def default_gcc(self, version):
        driver = lab.gxx(version)
        for name in ("g++", "gcc"):
            (self.bin / name).unlink(missing_ok=True)
            (self.bin / name).symlink_to(driver.with_name(driver.name.replace("g++", name)))

    def default_clang(self, version):
        for name, real in (("gcc", "clang"), ("g++", "clang++")):
            (self.bin / name).symlink_to(lab.system_program(f"{real}-{version}"))

    def glibc(self, sysroot, version=12):
        """Makes the default compiler use the C library of this sysroot."""
        for name in ("g++", "gcc"):
            driver = lab.gxx(version).with_name(f"{name}-{version}")
            self.script(name, f'exec {driver} --sysroot={sysroot} "$@"')

    def hide_other_compilers(self):
        """Hides every compiler except those that the test has put on PATH."""
        self.hide_system_places()
        for real in {path.resolve() for path in Path("/usr/bin").glob("*++*")}:
            if "filt" not in real.name:
                self.mount("--bind", "/dev/null", real)

    def driver(self, gpus, cuda="13.2", libraries=("libcuda.so.1", "libnvidia-ml.so.1"), fault=""):
        """Installs the stand-in driver, or replaces it."""
        directory = self.root / "driver"
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        for name in libraries:
            shutil.copy(lab.BUILD / "tests/libstandin-driver.so", directory / name)
        major, minor = map(int, cuda.split("."))
        self.env.pop("CUDA_VISIBLE_DEVICES", None)
        self.env.update(
            LD_LIBRARY_PATH=str(directory),
            STANDIN_GPUS=gpus,
            STANDIN_CUDA=str(major * 1000 + minor * 10),
            STANDIN_FAULT=fault,
        )
        return directory

    def mount(self, *arguments):
        """Runs every later command in a mount namespace in which `mount ARGUMENTS` was run."""
        trial = [lab.system_program("unshare"), "-Urm", "true"]
        if not self.mounts and subprocess.run(trial, check=False).returncode:
            lab.missing("user namespaces")
        self.mounts.append(shlex.join(["mount", *map(str, arguments)]))

    def hide_system_places(self):
        """Hides the system's toolkit directories behind a directory that the test can fill."""
        shadow = self.root / "system"
        for place in filter(os.path.isdir, SYSTEM_PLACES):
            (shadow / place[1:]).mkdir(parents=True)
            self.mount("--bind", shadow / place[1:], place)
        if shutil.which("nvcc", path="/usr/bin"):
            self.mount("--bind", "/dev/null", "/usr/bin/nvcc")
        return shadow

    # Methods that run commands.

    def command(self, *words):
        words = [word if isinstance(word, bytes) else str(word) for word in words]
        for name in OPTIONAL_PROGRAMS:
            if name in words and not shutil.which(name, path=self.env.get("PATH")):
                lab.system_program(name)
        if not self.mounts:
            return words
        setup = " && ".join([*self.mounts, 'exec "$@"'])
        setup = setup.replace("mount ", f"{lab.system_program('mount')} ")
        return [lab.system_program("unshare"), "-Urm", "/bin/sh", "-c", setup, "sh", *words]

    def start(self, *words, **options):
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        options = {"cwd": self.project, **streams, **options}
        return Child(self.command(*words), env=self.env, text=True, errors="replace", **options)

    def execute(self, *words, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        with self.start(*words, **options) as child:
            stdout, stderr = child.communicate(input, timeout=300)
        assert not re.search("Sanitizer|runtime error:", stderr or ""), stderr
        return subprocess.CompletedProcess(words, child.returncode, stdout, stderr)

    def succeeds(self, *words, **options):
        done = self.execute(*words, **options)
        assert done.returncode == 0, f"{done.stdout}{done.stderr}"
        return done

    def run(self, *arguments, **options):
        return self.execute(NVCC_SAFE, *arguments, **options)

    def builds(self, *arguments, **options):
        return self.succeeds(NVCC_SAFE, *arguments, **options)

    def under_exec(self, *words, status=0, **options):
        """Runs a command under `nvcc-safe exec`. The result's `report` is the summary as JSON."""
        report = self.root / "report.json"
        done = self.run("exec", f"--report={report}", "--", *words, **options)
        assert done.returncode == status, f"{done.stdout}{done.stderr}"
        done.report = json.loads(report.read_text())
        return done

    def refuses(self, code, *arguments, status=1):
        """Asserts that the call is refused with this code, and returns the message and fix."""
        done = self.run(*arguments)
        assert done.returncode == status, done.stderr
        return message(done, "error", code)

    def explain(self, *arguments):
        return json.loads(self.run("explain", "--json", *arguments).stdout)

    def choice(self, topic, *arguments):
        return self.explain(*arguments)["choices"][topic]["value"]

    # Methods that inspect the results.

    def images(self, name):
        """The device code in a file, as names such as sm_90a and compute_75."""
        listing = self.succeeds(lab.BUILD / "tests/list-images", name).stdout
        return set(re.findall(r"\b(?:sm|compute|lto)_\d+[af]?\b", listing))

    def logged(self, pattern):
        """Returns the matching lines from the log that stand-ins and spies write."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line for line in lines if re.search(pattern, line)]

    def spy_on_nvcc(self, before=""):
        """Puts a script in front of the real nvcc that logs each call and then runs `before`."""
        body = f'echo "nvcc $*" >>"$STANDIN_LOG"\n{before}\nexec {self.nvcc} "$@"'
        self.set(toolkit_nvcc=self.script(str(self.root / "spy/nvcc"), body))

    def log_nvcc_calls(self):
        """The same, with a script that all tests share, so that its trials run only once."""
        spy = self.shared_cache.parent / "spies" / str(self.nvcc).replace("/", "_")
        body = f'echo "nvcc $*" >>"$STANDIN_LOG"\nexec {self.nvcc} "$@"'
        if not spy.exists():
            spy.parent.mkdir(exist_ok=True)
            with contextlib.suppress(FileExistsError):
                os.link(self.script(str(self.root / "spy/nvcc"), body), spy)
        self.set(toolkit_nvcc=spy)
        return spy


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def message(done, severity, code):
    """Returns nvcc-safe's only message with this code, together with its fix."""
    stderr = done.stderr.replace("run:\n    ", "run: ")
    found = re.findall(rf"^nvcc-safe: {severity} {code}: .*\n  fix: .*$", stderr, re.M)
    assert len(found) == 1, f"wanted one {severity} {code} in:\n{done.stderr}"
    return found[0]


def cure(done):
    """The last command that nvcc-safe has printed on a line of its own."""
    return re.findall(r"run:\n    (.*)", done.stderr)[-1]


def codes(done):
    return re.findall(r"^nvcc-safe: \w+ (NVS\d+):", done.stderr, re.M)


def reported(done, section):
    """The codes in one section of exec's report, each with its count."""
    return [(entry["code"], entry["count"]) for entry in done.report[section]]


def without_our_messages(stderr):
    """Returns stderr without nvcc-safe's messages."""
    return re.sub(r"(?m)^nvcc-safe: .*\n  fix: .*\n(    .*\n)*", "", stderr)
