"""The help, the manual pages and the shell completions agree with the table of commands."""

import re
import shlex

import pytest

import lab
from machine import NVCC_SAFE
from recipes import chapter

COMPLETIONS = lab.REPOSITORY / "conf/completions"


def commands(m):
    return re.findall(r"(?m)^  nvcc-safe ([a-z]+)", m.builds("help").stdout)


def terms(m, command):
    return re.findall(r"(?m)^  (\S+)", m.builds("help", command).stdout)


def test_the_help_names_each_option_that_a_command_reads(m):
    assert {"check", "init"} < set(commands(m))
    for command in commands(m):
        source = (lab.REPOSITORY / f"src/commands/{command}.c").read_text()
        read = set(re.findall(r'option_value\(invocation, "(--[a-z-]+)"', source))
        told = {re.split(r"[=\[]", term)[0] for term in terms(m, command) if term[0] == "-"}
        assert told == read, command


def test_the_help_starts_every_summary_in_one_column(m):
    usage = m.builds("help").stdout
    columns = set()
    for command in commands(m):
        summary = m.builds("help", command).stdout.splitlines()[1].strip()
        (before,) = re.findall(rf"(?m)^(.*  ){re.escape(summary)}$", usage)
        columns.add(len(before))
    assert len(columns) == 1


def test_every_command_takes_help(m):
    for command in set(commands(m)) - {"help"}:
        assert m.builds(command, "--help").stdout == m.builds("help", command).stdout
    m.refuses("NVS009", "doctor", "--json=yes", status=2)
    m.refuses("NVS009", "init", "--output", status=2)


def test_the_commands_page_has_every_command_and_option(m):
    page = (lab.REPOSITORY / "docs/commands.md").read_text()
    assert set(re.findall(r"(?m)^\| \[`([a-z]+)\b", page)) == set(commands(m))
    for command in commands(m):
        # The page says once, at the top, that every command takes --help.
        options = {term for term in terms(m, command) if term[0] == "-"} - {"--help"}
        rows = re.findall(r"(?m)^\| `(--[^`]+)` \|", chapter("commands.md", command))
        assert options == set(rows), command


def test_the_commands_page_has_every_kind_of_init(m):
    page = chapter("commands.md", "init")
    kinds = [term for term in terms(m, "init") if term[0] != "-"]
    assert re.findall(r"(?m)^\| `([a-z][a-z-]*)` \|", page) == kinds


def manual_page(m, name):
    mandoc, page = lab.system_program("mandoc"), lab.BUILD / "packaging" / name
    m.succeeds(mandoc, "-Tlint", "-Wwarning", page)
    text = re.sub(".\b", "", m.succeeds(mandoc, "-Tascii", "-Owidth=1000", page).stdout)
    assert m.builds("--safe-version").stdout.strip() in text and "@" not in text
    return " ".join(text.split())


def test_the_manual_pages_hold_the_tables(m):
    page = manual_page(m, "nvcc-safe.1")
    for command in commands(m):
        assert m.builds("help", command).stdout.splitlines()[0] in page
        assert command == "help" or all(f" {term} " in page for term in terms(m, command))

    page = manual_page(m, "nvcc-safe.ini.5")
    entries = re.findall(
        r"\w+\.(\w+)  (\S+)  (\S+)\n((?:    .*\n)+)", m.builds("help", "settings").stdout
    )
    assert len(entries) >= 26
    for *spellings, text in entries:
        assert " ".join([", ".join(spellings), *text.split()]) in page


# Maps the text that is typed before Tab to the words that the command has after it.
TYPED = {
    "doc": "doctor",
    "mai": "main.cu",
    "init cla": "init clangd",
    "check --str": "check --strict",
    "env --sh\tpo": "env --shell=powershell",
    "check mai": "check main.cu",
    "check two": "check 'two words.o'",
    "doctor mai": "doctor mai",
    "-c k.cu doc": "-c k.cu doc",
    "-c k.cu --safe-smoke-m\tr": "-c k.cu --safe-smoke-mode=require",
    "explain --safe-profile=clu": "explain --safe-profile=cluster",
    "--safe-gpu-targets=all": "--safe-gpu-targets=all-major",
    "--safe-temp-dir=scr": "--safe-temp-dir=scratch/",
    "--safe-smoke-mode=mai": "--safe-smoke-mode=mai",
    "run ./app --safe-smoke-m": "run ./app --safe-smoke-m",
}

SHELLS = {
    "bash": ("--norc", "source {}/nvcc-safe.bash"),
    "zsh": (
        "-f",
        "mkdir f; cp {}/nvcc-safe.zsh f/_nvcc-safe; fpath+=($PWD/f); unsetopt auto_remove_slash;"
        " autoload compinit; compinit -u -D",
    ),
    "fish": ("--no-config", "source {}/nvcc-safe.fish"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_completes(m, shell):
    m.write("two words.o", "")
    m.write("scratch/file", "")
    m.script(
        "nvcc-safe",
        f'[ "$1" = --safe-complete ] && exec {NVCC_SAFE} "$@"\n'
        'printf "[%s]" "$@" >>"$STANDIN_LOG"; echo >>"$STANDIN_LOG"; echo DONE',
    )
    option, setup = SHELLS[shell]
    environment = m.env | {"TERM": "xterm"}
    program = str(lab.system_program(shell))
    pexpect = lab.python_module("pexpect")
    with pexpect.spawn(program, [option], cwd=m.project, env=environment, timeout=120) as terminal:
        terminal.sendline(setup.format(shlex.quote(str(COMPLETIONS))) + "; nvcc-safe ready")
        terminal.expect("DONE")
        for typed in TYPED:
            terminal.send(f"nvcc-safe {typed}\t\n")
            terminal.expect("DONE")
    wanted = ["".join(f"[{word}]" for word in shlex.split(line)) for line in TYPED.values()]
    assert m.logged("")[1:] == wanted


def test_every_setting_has_its_flag_offered(m):
    offered = re.findall(r"(?m)^(\S+)\t", m.builds("--safe-complete", "-c", "--").stdout)
    flags = re.findall(r"--safe-\S+=", m.builds("help", "settings").stdout)
    assert offered == ["--safe-profile=", *flags]


def test_a_list_of_targets_goes_on_from_its_last_comma(m):
    offered = m.builds("--safe-complete", "--safe-gpu-targets=8.0,sm_7").stdout.split()
    assert offered == [f"--safe-gpu-targets=8.0,sm_{sm}" for sm in (70, 72, 75)]
