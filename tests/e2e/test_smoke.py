"""The smoke test's logic. tests/gpu runs the kernel itself."""

import pytest

from machine import NVCC_SAFE, codes, message


@pytest.fixture
def gpus(m):
    m.quick_toolkit()
    m.driver("6.1 7.5 8.6")


def test_it_runs_on_each_gpu_once_and_shares_the_trials_compile(m, gpus):
    assert m.choice("smoke_kernel", "--safe-cache-dir=elsewhere").count("not run yet") == 3
    m.log.unlink()
    for _ in range(2):
        assert m.builds("-c", "k.cu").stderr == ""
    assert m.logged("^smoke") == ["smoke 0 1 2"]
    (compiled,) = m.logged("smoke.cu")
    assert "code=sm_61" in compiled and "code=sm_86" in compiled
    assert m.choice("smoke_kernel").count("passed") == 3


@pytest.fixture
def libcuda_answers_after_the_trial_starts(m, gpus):
    started = m.root / "trial-started"
    m.spy_on_nvcc(f'case "$*" in *smoke.cu*) touch {started};; esac; STANDIN_LOG=/dev/null')
    m.env["STANDIN_FAULT"] = str(started)


def test_the_trial_does_not_wait_for_libcuda(m, libcuda_answers_after_the_trial_starts):
    assert m.builds("-c", "k.cu").stderr == ""
    assert m.logged("^smoke") == ["smoke 0 1 2"]
    (compiled,) = m.logged("smoke.cu")
    assert "code=sm_61" in compiled and "code=sm_86" in compiled


def test_libcuda_overrules_what_nvml_predicted(m, libcuda_answers_after_the_trial_starts):
    # NVML cannot tell which of the three GPUs CUDA numbers first.
    m.env["CUDA_VISIBLE_DEVICES"] = "0"
    assert m.builds("-c", "k.cu").stderr == ""
    trial, *rest = m.logged(r"(smoke|k)\.cu")
    assert "code=sm_61" in trial
    assert [("code=sm_61" in call, "code=sm_86" in call) for call in rest] == [(False, True)] * 2
    assert m.logged("^smoke") == ["smoke 0"]


def test_it_runs_once_under_make_j64_from_cold(m, gpus):
    objects = " ".join(f"{number}.o" for number in range(64))
    m.write("Makefile", f".PHONY: all\nall: {objects}\n%.o:\n\t@{NVCC_SAFE} -c k.cu -o $@\n")
    assert m.succeeds("make", "-j64").stderr == ""
    assert [len(m.logged(mark)) for mark in ("^smoke", "cuInit", "k.cu")] == [1, 1, 64]
    # The smoke test reuses the trial's object only if the same call happens to run both.
    assert len(m.logged("smoke.cu")) in (1, 2)


@pytest.mark.parametrize(
    "answer, cause",
    [
        ("209 no kernel image", "209"),
        ("wrong values", "wrong values"),
        ("hang", "in time"),
        ("crash", "signal 11"),
    ],
)
def test_a_failure_names_its_gpu_and_spares_the_others(m, gpus, answer, cause):
    m.env["STANDIN_SMOKE_1"] = answer
    m.set(smoke_timeout=1)
    for _ in range(2):
        text = message(m.builds("-c", "k.cu"), "warning", "NVS050")
        assert cause in text and "GPU 1, Stand-in 7.5" in text
    assert m.choice("smoke_kernel").count("passed") == 2


def test_require_fails_the_build_before_it_has_an_output_and_tries_afresh(m, gpus):
    m.env["STANDIN_SMOKE_0"] = "wrong values"
    m.set(smoke_mode="require")
    m.refuses("NVS050", "-c", "k.cu")
    assert not (m.project / "k.o").exists()
    del m.env["STANDIN_SMOKE_0"]
    m.builds("-c", "k.cu")


def test_a_busy_gpu_is_skipped_not_failed(m, gpus):
    m.env["STANDIN_SMOKE_2"] = "46 busy"
    assert codes(m.builds("-c", "k.cu")) == ["NVS051"]
    m.refuses("NVS051", "--safe-smoke-mode=require", "-c", "k.cu")


def test_no_gpu_is_never_a_pass(m):
    m.quick_toolkit()
    assert "no GPU" in m.refuses("NVS051", "--safe-smoke-mode=require", "-c", "k.cu")
    m.builds("--safe-smoke-mode=require", "--version")


def test_it_does_not_run_when_off_or_when_nothing_is_built(m, gpus):
    for flag in ("--safe-smoke-mode=off", "-E", "--dryrun"):
        m.builds(flag, "-c", "k.cu")
    assert m.logged("^smoke") == []


def test_a_configure_step_waits_for_it_only_if_it_is_required(m, gpus):
    call = ("-c", m.write("CMakeCUDACompilerId.cu", "").name)
    m.builds(*call)
    assert m.logged("^smoke") == []
    m.builds("--safe-smoke-mode=require", *call)
    assert m.logged("^smoke") == ["smoke 0 1 2"]


@pytest.mark.slow
def test_the_real_kernel_reports_a_driver_that_cannot_run_it(m):
    """The stand-in driver lists a GPU, but lacks the other calls that the real runtime needs."""
    m.toolkit("12.4")
    m.driver("8.6")
    assert "CUDA error" in message(m.builds("-ccbin", "gcc", "-c", "k.cu"), "warning", "NVS050")
