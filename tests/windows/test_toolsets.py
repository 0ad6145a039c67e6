"""How the toolkit and MSVC are chosen, from each kind of prompt."""

from machine import codes, message


def test_its_own_prompt_is_left_as_it_is(pc):
    pc.usual()
    explained = pc.explain("-arch=sm_86 -c k.cu")
    assert explained["command"][1:] == ["-arch=sm_86", "-c", "k.cu"]
    assert set(explained["environment"]) == {"TMPDIR", "TMP", "TEMP"}
    del pc.env["VCINSTALLDIR"]  # as under MSBuild, whose toolset nvcc must not replace
    assert pc.explain("-arch=sm_86 -c k.cu")["command"][1] == "--use-local-env"


def test_a_plain_prompt_gets_the_newest_toolset_in_range(pc):
    pc.toolkit("11.8")
    pc.studio(1929, root=r"D:\Студия 2019")
    pc.studio(1938)
    pc.studio(1944)
    assert "Cannot find compiler" in pc.nvcc("-c k.cu").stdout
    assert pc.builds("-c k.cu").stderr == ""
    assert pc.object()[1] == "cl 1938 x64" and "--use-local-env" in pc.object()
    assert pc.builds("k.obj").stderr == "" and pc.path("a.exe").exists()


def test_the_stls_minimum_cuda_counts_as_well_as_the_range(pc):
    pc.toolkit("12.1")
    pc.studio(1939, floor=(11, 6))
    pc.prompt(pc.studio(1944, floor=(12, 4)))
    assert "STL1002" in pc.nvcc("-c k.cu").stdout
    pc.builds("-c k.cu")
    assert pc.object()[1] == "cl 1939 x64"
    assert "requires CUDA 12.4" in pc.explain("-c k.cu")["choices"]["host_compiler"]["reason"]


def test_an_x86_prompt_builds_for_either_width(pc):
    pc.toolkit("11.8")
    pc.studio(1939)
    pc.prompt(pc.studio(1929), "x86")
    pc.env["LIB"] += r";D:\mine"
    assert "ACCESS_VIOLATION" in pc.nvcc("-c k.cu").stdout
    assert pc.builds("-c k.cu").stderr == ""
    assert pc.object()[1] == "cl 1929 x64"
    libraries = pc.explain("-c k.cu")["environment"]["LIB"].split(";")
    assert r"D:\mine" in libraries and not [path for path in libraries if path.endswith("x86")]
    pc.builds("--machine 32 -c k.cu")
    assert pc.object()[1] == "cl 1929 x86"


def test_a_named_toolset_gets_its_own_environment(pc):
    pc.toolkit("11.8")
    named = pc.studio(1929)
    pc.prompt(pc.studio(1939))
    line = f'-ccbin "{named.compilers["x64"]}" -c k.cu'
    assert "in PATH different" in pc.nvcc(line).stdout
    assert pc.builds(line).stderr == ""
    assert pc.object()[1] == "cl 1929 x64"


def test_compiles_and_device_links_are_repaired_alike(pc):
    pc.toolkit("11.8")
    pc.studio(1929)
    too_new = pc.studio(1944)
    pc.prompt(too_new)
    named = f'--use-local-env -ccbin "{too_new.compilers["x64"]}"'
    reported = message(pc.builds(f"{named} -rdc=true -c k.cu"), "warning", "NVS032")
    assert (
        "MSVC 19.44" in reported
        and "unsupported Microsoft" in reported
        and "MSVC 19.29" in reported
    )
    for flags in (named, ""):
        pc.builds(f"{flags} -dlink k.obj -o linked.obj")
        assert pc.object("linked.obj")[1] == pc.object()[1] == "cl 1929 x64"


def test_with_no_toolset_in_range_the_fix_is_named(pc):
    pc.toolkit("11.0")
    pc.prompt(pc.studio(1944, floor=(12, 4)))
    done = pc.run("-c k.cu")
    assert done.returncode == 2 and "C1189" in done.stdout
    assert "MSVC v142 build tools, no newer than v14.29" in message(done, "error", "NVS030")


def test_an_old_visual_studio_is_found_by_its_variable(pc):
    pc.toolkit("4.1")
    pc.gpu("2.0")
    pc.old_studio(9, 1500)
    pc.old_studio(10, 1600)
    pc.old_studio(14, 1900)
    pc.builds("-c k.cu")
    assert pc.object()[1] == "cl 1600 x64"
    assert "--use-local-env --cl-version 2010" in " ".join(pc.object())


def test_visual_studio_2015_gets_a_c_library_that_it_can_read_and_the_older_sdk(pc):
    pc.toolkit("11.0")
    pc.old_studio(14, 1900)
    del pc.env["WindowsSdkDir"]
    kits = r"D:\Program Files (x86)\Windows Kits"
    wanted = [r"10\Include\10.0.10240.0\ucrt", r"8.1\Include\um"]
    for name in [*wanted, r"10\Include\10.0.26100.0\ucrt", r"10\Include\10.0.26100.0\um"]:
        pc.write(rf"{kits}\{name}\kit.txt")
    pc.write(rf"{kits}\10\Lib\10.0.10240.0\ucrt\x64\kit.txt")
    headers = pc.explain("-c k.cu")["environment"]["INCLUDE"].split(";")
    assert headers[1:] == [rf"{kits}\{name}" for name in wanted]


def test_an_old_x86_prompts_sdk_libraries_stay_out_of_a_64_bit_link(pc):
    pc.toolkit("4.1")
    pc.gpu("2.0")
    pc.prompt(pc.old_studio(9, 1500), "x86")
    libraries = pc.explain("--machine 64 k.cu")["environment"]["LIB"].split(";")
    assert libraries[1:] == [pc.env["WindowsSdkDir"] + r"\Lib\x64"]


def test_cuda_path_is_only_a_default(pc):
    pc.studio(1929)
    pc.env["CUDA_PATH"] = pc.toolkit("11.0", root=r"D:\default", on_path=False)
    pc.env["CUDA_PATH_V11_8"] = pc.toolkit("11.8", root=r"D:\elsewhere", on_path=False)
    pc.toolkit("10.2", on_path=False)
    for flags, release in {
        "": "11.0",
        "--safe-gpu-targets=9.0": "11.8",
        "--safe-gpu-targets=3.0": "10.2",
    }.items():
        assert f"release {release}," in pc.builds(f"--version {flags}").stdout
    pc.env["CUDA_HOME"] = r"D:\default"
    assert "release 11.0," in pc.builds("--version --safe-gpu-targets=9.0").stdout


def test_a_project_keeps_the_toolkit_whose_headers_it_has(pc):
    projects = pc.toolkit("11.0", on_path=False)
    pc.toolkit("12.4")
    pc.prompt(pc.studio(1929))
    pc.gpu("7.5")
    assert pc.builds(rf'-I"{projects}\include" -c k.cu').stderr == ""
    pc.builds(rf'-L"{projects}\lib\x64" -dlink k.obj -o linked.obj')
    assert pc.object()[0] == pc.object("linked.obj")[0] == "cuda 1100"
    done = pc.run(rf'-I"{projects}\include" -c k.cu --safe-toolkit-nvcc=12.4')
    assert codes(done) == ["NVS103"] and done.returncode == 1


def test_msvc_flags_are_forwarded(pc):
    pc.usual()
    line = "/EHsc /W3 -nologo /DN=1 /std:c++17 -c k.cu"
    assert "Don't know what to do with '/EHsc'" in pc.nvcc(line).stdout
    assert codes(pc.builds(line)) == ["NVS036"]
    wanted = "-Xcompiler=/EHsc -Xcompiler=/W3 -Xcompiler=-nologo -DN=1 -std=c++17 -c"
    assert wanted in " ".join(pc.object())
