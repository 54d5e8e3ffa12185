"""node, the JVM and Go: a leak in C is put down to a function in the program's own language."""

import re
from pathlib import Path

import pytest

from harness import recorders, target, verdict

pytestmark = [pytest.mark.once, pytest.mark.targets("amd64"), pytest.mark.unemulated]

# The runtimes take long to start under Valgrind.
WAYS = [recorders.NATIVE, pytest.param(recorders.VALGRIND, marks=pytest.mark.long)]
NODE_FLAGS = ["--perf-basic-prof", "--interpreted-frames-native-stack"]
JAVA_FLAGS = [
    "-XX:+PreserveFramePointer",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DumpPerfMapAtExit",
]


def log_of(way, *command):
    log = way.run(*command, timeout=900).stderr
    Path(f"/tmp/perf-{re.match(r'==([0-9]+)==', log)[1]}.map").unlink(missing_ok=True)
    return log


def run_node(way, *flags):
    addon = target.build("leaky_addon.c", "-shared", "-fPIC", output="addon.node")
    return log_of(way, "node", *flags, target.PROGRAMS / "uploads.js", addon, "300")


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_an_addons_leak_has_its_callers_in_javascript(way):
    log = run_node(way, *NODE_FLAGS)

    first = verdict.findings(log)[0]
    verify, serve = (target.place("uploads.js", tag) for tag in ("verify", "serve"))
    assert f"lost, from checksum ({target.place('leaky_addon.c', 'lost')})" in first
    assert re.search(
        rf"alled by (\.\.\. <- )?verifyUpload \({verify}\) <- .*serve \({serve}\)", first
    )
    assert "--perf-basic-prof" not in verdict.opening(log)


def test_node_with_no_map_is_told_the_options():
    remarks = verdict.opening(run_node(recorders.NATIVE))

    assert all(flag in remarks for flag in NODE_FLAGS)


def run_java(way, *flags):
    """With -Xbatch a method is compiled before its next call, so the 200th is the last without."""
    target.run("javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", target.PROGRAMS / "Archiver.java")
    usual = ["-Xbatch", "-Xmx64m", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
    return log_of(way, "java", *usual, *flags, "Archiver", "1000")


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_a_deflater_that_is_never_ended_is_put_down_to_its_method(way):
    log = run_java(way, *JAVA_FLAGS)

    first = verdict.findings(log)[0]
    assert re.match(
        r".* from Archiver.compress\(\) \(in Java\)\n +Allocated in deflateInit2_", first
    )
    assert "PreserveFramePointer" not in verdict.opening(log)


@pytest.mark.long
def test_java_with_no_map_is_told_the_options():
    remarks = verdict.opening(run_java(recorders.NATIVE))

    assert all(flag in remarks for flag in JAVA_FLAGS)


@pytest.mark.parametrize("way", recorders.BOTH, ids=str)
def test_a_c_string_is_put_down_to_its_line_of_go(way, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "go"
    target.run("env", f"GOCACHE={cache}", "go", "build", target.PROGRAMS / "c_strings.go")

    first = verdict.findings(way.run("./c_strings").stderr)[0]

    assert f"from main.lookUp ({target.place('c_strings.go', 'lost')})" in first
    assert re.search(r"alled by main.main \(c_strings.go:", first)
