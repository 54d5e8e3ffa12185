import os
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import recorders, target  # noqa: E402

ENVIRONMENT = dict(os.environ)  # With the real HOME, which rustup needs.


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="also run the long matrices and the packages"
    )
    parser.addoption(
        "--brief-versions",
        action="store_true",
        help="with a Valgrind that is not the system's, run only a selection",
    )


def is_in_versions_selection(item):
    """Valgrind's versions differ most in their reader of debug info, and in memcheck's formats."""
    is_marked = any(map(item.get_closest_marker, ["quick", "foreign_valgrind"]))
    return is_marked or item.path.name in ("test_debug_files.py", "test_xml.py")


def recorder_has_what_it_needs(item):
    chosen = item.callspec.params.get("recorder") if hasattr(item, "callspec") else None
    needs = [name for marker in item.iter_markers("needs") for name in marker.args]
    return all(map((chosen or recorders.VALGRIND).has, needs))


def applies(item):
    if not recorder_has_what_it_needs(item):
        return False
    only = item.get_closest_marker("targets")
    if only and target.NAME not in only.args:
        return False
    is_repeat = target.EMULATOR and item.get_closest_marker("portable")
    if (is_repeat or item.get_closest_marker("long")) and not item.config.getoption("long"):
        return False
    is_systems = target.VALGRIND_BIN == Path("/usr/bin")
    if item.get_closest_marker("host") and (target.HOST or not is_systems):
        return False
    is_brief = not is_systems and item.config.getoption("brief_versions")
    if is_brief and not is_in_versions_selection(item):
        return False
    if item.get_closest_marker("foreign_valgrind" if is_systems else "once"):
        return False
    return not (item.get_closest_marker("unemulated") and target.EMULATOR)


def pytest_collection_modifyitems(items):
    items[:] = filter(applies, items)


def pytest_terminal_summary(terminalreporter):
    """Leaves the counts for tests/run to add up."""
    kinds = [["passed"], ["failed", "error"], ["skipped"]]
    counts = [sum(len(terminalreporter.stats.get(k, [])) for k in kind) for kind in kinds]
    (target.BUILD / "test-counts").write_text(" ".join(map(str, counts)) + "\n")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))  # Away from any .valgrindrc.
    monkeypatch.delenv("VALGRIND_OPTS", raising=False)
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)


@pytest.fixture
def open_folder():
    """One that any user can write, unlike the test's own. An observer outlives a program that the
    test has killed, and may still be writing here."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o1777)
        yield Path(folder)


@pytest.fixture(params=target.INSTRUCTION_SETS)
def isa(request):
    """The compiler's flags for each of the target's instruction sets."""
    return target.INSTRUCTION_SETS[request.param]


@pytest.fixture(
    params=[recorders.VALGRIND, pytest.param(recorders.NATIVE, marks=pytest.mark.once)],
    ids=str,
)
def recorder(request):
    """Each recorder that has what the test `needs`."""
    return request.param


@pytest.fixture
def rust_program(tmp_path):
    def build(level, name="blame.rs"):
        source = target.PROGRAMS / name
        command = ["rustc", "-g", f"-Copt-level={level}", source, "-o", tmp_path / "rust"]
        target.run(*command, env=ENVIRONMENT)
        return tmp_path / "rust"

    return build


@pytest.fixture
def real_home():
    return ENVIRONMENT["HOME"]
