"""leakwalk --top under both recorders, read through tmux, as a terminal shows it."""

import re
import shlex
import subprocess
import time

import pytest
from asking import CACHE, COMMAND, LEAK

from harness import live, target
from harness.recorders import NATIVE
from harness.target import build

BARS = "[\u2581-\u2588]"
KEYS = "q quit"


class Terminal:
    """It runs dash, which has job control and leaves the modes as a command left them."""

    def __init__(self):
        shell = "env PS1='$ ' LC_ALL=C.UTF-8 NO_COLOR= dash -i"
        self.tmux("-u", "-f/dev/null", "new-session", "-d", "-x100", "-y30", shell)
        self.wait_for(r"^\$")
        self.usual_state = self.state()

    def tmux(self, *arguments):
        return target.run("tmux", "-S", "./tmux.socket", *arguments).stdout

    def state(self):
        device, *modes = self.tmux(
            "display", "-p", "#{pane_tty} #{alternate_on} #{cursor_flag} #{wrap_flag}"
        ).split()
        return modes, target.run("stty", "-g", "-F", device).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def start(self, service, variables=""):
        command = f"{variables} {shlex.quote(str(COMMAND))} --top={service.process.pid}"
        self.press(f"clear; {command}", "Enter")
        return self.wait_for(KEYS)

    def wait_for(self, pattern, *options):
        deadline = time.monotonic() + 60
        while not re.search(pattern, screen := self.tmux("capture-pane", "-p", *options), re.M):
            assert time.monotonic() < deadline, f"{pattern} is not in\n{screen}"
            time.sleep(0.05)
        return screen

    def wait_for_first(self, column, label):
        return self.wait_for(rf"\*{column}.*LINE\n.*  {re.escape(label)}")

    def assert_restored(self, status):
        live.wait_until(lambda: self.state() == self.usual_state)
        self.press("echo status $?; ", "Enter")
        self.wait_for(f"status {status}$")


@pytest.fixture
def terminal():
    opened = Terminal()
    yield opened
    opened.tmux("kill-server")


def serve(recorder, program=None):
    with recorder.start(program or build("service.c"), *live.POLL) as running:
        running.do("leak 1024")
        running.do("cache 2048")
        yield running


@pytest.fixture
def service(recorder):
    yield from serve(recorder)


@pytest.fixture
def any_service():
    """For what has nothing to do with the recorder. A short name fits the screen."""
    program = build("service.c", output="caf\u00e9\x1b[31m")
    yield from serve(NATIVE, f"./{program.name}")


def test_keys_sort_mark_and_explain(service, terminal):
    screen = terminal.start(service)
    assert re.search(rf"\*SIZE.*\n +1\.0 MiB .* 1,024  {re.escape(LEAK)}\n +600\.0 KiB ", screen)
    assert re.search(rf"^Heap 1\.6 MiB, .* Resident [\d.]+ MiB.*\n.*{BARS}", screen, re.M)

    terminal.press("Down", "Enter")
    terminal.wait_for(r"614,400 B in 2,048 blocks\n.*: cache .*\n.*: obey .*\n.*: main ")
    terminal.press("q", "w")
    terminal.wait_for(rf"from {re.escape(CACHE)}, held by\n +cached \(global\)")
    terminal.press("Left", "v")
    terminal.wait_for(rf"verdict so far(.|\n)*lost(.|\n)*{re.escape(LEAK)}")
    terminal.press("q", "b")
    terminal.wait_for_first("BLOCKS", CACHE)
    terminal.press("g")
    terminal.wait_for("There is no mark yet")

    terminal.press("m")
    terminal.wait_for(r"0 B since mark 'top'")
    service.do("cache 1024")
    assert f"+300.0 KiB  {CACHE}" in terminal.wait_for_first("SINCE MARK", CACHE)
    terminal.press("s")
    terminal.wait_for_first("SIZE", LEAK)
    terminal.press("r")
    service.do("cache 1024")
    terminal.wait_for_first("RATE", CACHE)

    terminal.press("q")
    terminal.assert_restored(0)
    assert service.finish() == 0


@pytest.mark.portable
def test_the_last_figures_stay_when_the_process_ends(service, terminal):
    terminal.start(service)

    assert service.finish() == 0

    terminal.wait_for(rf"The process has ended(.|\n)*600\.0 KiB .*{re.escape(CACHE)}")
    terminal.assert_restored(0)


def test_signals_put_the_terminal_back(any_service, terminal):
    terminal.start(any_service)
    assert terminal.state() != terminal.usual_state

    terminal.press("C-z")
    terminal.assert_restored(148)
    terminal.press("fg", "Enter")
    terminal.wait_for(KEYS)
    terminal.press("b")
    terminal.wait_for_first("BLOCKS", CACHE)
    terminal.press("C-c")
    terminal.assert_restored(130)


@pytest.mark.portable
def test_any_size_of_terminal(any_service, terminal):
    terminal.start(any_service)

    for columns, rows in (1, 1), (3, 2), (200, 60), (36, 6):
        terminal.tmux("resize-window", f"-x{columns}", f"-y{rows}")
        terminal.press("End", "?", "PageDown", "q", "Home")

    terminal.wait_for(rf"\*SIZE  LINE\n +1\.0 MiB  {re.escape(LEAK)}\n\? help  q quit$")
    terminal.press("j")
    terminal.wait_for(rf"\*SIZE  LINE\n +600\.0 KiB  {re.escape(CACHE)}\n\? help  q quit$")


@pytest.mark.portable
def test_colour_the_locale_and_the_programs_text(any_service, terminal):
    assert "caf\u00e9\\x1b[31m" in terminal.start(any_service)
    assert "\x1b[36m" in terminal.wait_for(BARS, "-e")
    terminal.press("q")
    terminal.assert_restored(0)

    assert "caf??\\x1b[31m" in terminal.start(any_service, "NO_COLOR=1 LC_ALL=C")
    screen = terminal.wait_for("###", "-e")
    assert screen.isascii() and not re.search(r"\x1b\[3[0-8]m", screen)


def test_with_no_terminal_it_prints_one_table_with_true_rates(service):
    command = [COMMAND, f"--top={service.process.pid}"]
    started = time.monotonic()
    leaked = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as top:
        while top.poll() is None:
            due = int((time.monotonic() - started) * 512)  # Blocks of 1000 bytes: 500 KiB/s.
            service.do(f"leak {due - leaked}")
            leaked = due
            time.sleep(0.01)
        table = top.stdout.read()

    assert top.returncode == 0 and "\x1b" not in table
    assert 250 < float(re.search(rf"\+([\d.]+) KiB/s .*{re.escape(LEAK)}", table)[1]) < 1000
    assert re.search(rf"600\.0 KiB +0 B/s +2,048  {re.escape(CACHE)}", table)
