"""leakwalk --ask, under both recorders."""

import gzip
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from asking import CACHE, COMMAND, LEAK, ask, needs_root

from harness import callgrind, live, massif, report, target
from harness.live import ERROR_PREFIX
from harness.recorders import NATIVE, VALGRIND
from harness.target import build

OWNER, STRANGER = 61001, 61002
MB = 1 << 20


def as_user(user):
    return {"user": user, "group": user, "extra_groups": []}


@pytest.fixture
def service(recorder):
    with recorder.start(build("service.c"), *live.POLL) as running:
        running.do("leak 100")
        running.do("cache 1000")
        yield running
        assert running.do("leak 0") == "0", "the program must run on"
        assert running.finish() == 0


def refusal(service, *words, **options):
    result = ask(service, *words, status=1, **options)
    assert not result.stdout and result.stderr.startswith(ERROR_PREFIX)
    return result.stderr


def figures(service):
    lines = [line.split(" ", 1) for line in ask(service, "figures").stdout.splitlines()]
    return {word: [rest for first, rest in lines if first == word] for word, _ in lines}


def address_of(pid):
    start = Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[-1].split()[19]
    return f"\0leakwalk-ask-{pid}-{start}"


@pytest.mark.portable
def test_a_sampled_heap_is_not_walked():
    with NATIVE.start("--sample=4K", build("service.c")) as running:
        running.do("cache 5000")

        for question in ("summary", "leak_check", "why top", "retainers"):
            answer = ask(running, question, status=None)
            text = answer.stdout + answer.stderr
            assert not re.search(r"(blocks?|is|definitely) lost|nothing is lost", text), text
            assert question == "summary" or "--sample records only some" in text


@pytest.mark.quick
def test_growth_and_what_holds_it(service):
    ask(service, "mark")
    service.do("cache 50")

    assert f"+15,000 B in +50 blocks from {CACHE}" in ask(service, "growth").stdout
    assert re.match(r"15,000 B in 50 .*\n +cached ", ask(service, "why", "growth").stdout)
    assert LEAK in ask(service, "summary").stdout
    assert re.search(r"315,000 B.* cached", ask(service, "retainers").stdout)


@pytest.mark.portable
def test_one_line_by_its_label_or_its_place(service):
    stacks = ask(service, "line", CACHE).stdout
    held = ask(service, "why line", target.place("service.c", "cache")).stdout

    assert stacks.startswith("300,000 B in 1,000 blocks\n")
    assert re.findall(r"0x\w+: (\w+)", stacks) == ["cache", "obey", "main"]
    assert (
        held.split() == f"300,000 B in 1,000 blocks from {CACHE}, held by cached (global)".split()
    )
    for question in "line ervice.c:60", "line service.c:6", "why line cache":
        assert "no live block is from the line" in refusal(service, question)


def test_figures(service):
    assert "mark" not in figures(service)
    ask(service, "mark", "here")
    service.do("drop")
    service.do("leak 7")
    service.do(f"map {32 * MB}")

    found = figures(service)

    lines = [line.split(" ", 2) for line in found["line"]]
    heap, blocks, peak = map(int, found["heap"][0].split())
    times, heaps, residents = zip(*(map(int, line.split()) for line in found["reading"]))
    assert lines[0] == ["107000", "107", LEAK] and CACHE not in str(lines)
    assert [heap, blocks] == [sum(int(line[i]) for line in lines) for i in (0, 1)]
    assert peak == pytest.approx(heap + 293000, rel=0.05) and heaps[-1] == heap
    assert list(times) == sorted(times) and residents[0] < 32 * MB < residents[-1]
    assert found["growth"] == [f"7000 7 {LEAK}", f"-300000 -1000 {CACHE}"]
    assert found["mark"][0].split()[1:] == ["-293000", "here"]


def test_files_go_to_the_askers_folder(service):
    pid = service.process.pid
    mine = Path("100% mine").absolute()
    mine.mkdir()
    questions = ["profile", "prof", "detailed_snapshot a b.gz", "xtmemory", "leak_check xtleak"]

    answers = [ask(service, question, cwd=mine).stdout for question in questions]
    piped = subprocess.check_output([COMMAND, f"--ask={pid}", "profile", "/dev/stdout"])
    Path("piped.lw").write_bytes(piped)

    names = [f"leakwalk.out.{pid}.1", f"leakwalk.out.{pid}.2", "a b.gz"]
    names += [f"xtmemory.kcg.{pid}.1", f"xtleak.kcg.{pid}.1"]
    assert [answer.splitlines()[-1] for answer in answers] == [f"Wrote {mine / n}" for n in names]
    assert sorted(os.listdir(mine)) == sorted(names)
    for path in mine / names[0], "piped.lw":
        assert f"300,000 B in 1,000 blocks from {CACHE}, held" in report.run("why", path).stdout
    Path("plain.ms").write_bytes(gzip.decompress((mine / "a b.gz").read_bytes()))
    assert massif.read("plain.ms", whole_run=False).last.names_of(300000)[0] == "cache"
    assert callgrind.costs(callgrind.annotate(mine / names[3]), "service.c:cache")["curBk"] == 1000


@pytest.mark.portable
def test_mistakes_fail(service):
    assert "'tpo' is not a command" in refusal(service, "tpo")
    assert "there is no mark" in refusal(service, "growth")
    assert "name a line" in refusal(service, "line")
    assert "too long" in refusal(service, "why", "x" * 9000)
    assert "missing/out: No such file" in refusal(service, "snapshot missing/out")
    assert "cannot write %z" in refusal(service, "profile %z")
    assert "'\\x1b[2J' is not a command" in refusal(service, "\x1b[2J")
    assert "no live block" in refusal(service, "line", "x" * 7900)


@pytest.mark.parametrize("option", ["--ask", "--top"])
def test_a_process_that_cannot_be_asked(option):
    def error(pid):
        return target.run(COMMAND, f"{option}={pid}", status=1).stderr

    with subprocess.Popen(["true"]) as ended:
        os.waitid(os.P_PID, ended.pid, os.WEXITED | os.WNOWAIT)
        assert f"process {ended.pid} has ended" in error(ended.pid)
    assert f"there is no process {ended.pid}" in error(ended.pid)
    assert f"is not recording process {os.getpid()}" in error(os.getpid())


@pytest.mark.portable
def test_askers_take_turns(service):
    command = [COMMAND, f"--ask={service.process.pid}", "top 1"]
    askers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]

    assert all(CACHE in asker.communicate(timeout=target.TIMEOUT)[0] for asker in askers)


@pytest.mark.portable
def test_an_asker_that_is_killed_does_no_harm(service, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").absolute()))
    command = [COMMAND, f"--ask={service.process.pid}", "summary"]

    for seconds in 0.02, 0.05, 0.1, 0.2:
        target.run("timeout", "-sKILL", str(seconds), *command, status=None)

    assert CACHE in ask(service, "top").stdout
    live.wait_until(lambda: not os.listdir("temporary"))


@pytest.mark.portable
def test_the_tool_says_why_it_cannot_answer():
    with VALGRIND.start("--vgdb=no", build("service.c")) as service:
        assert "has no pipes for vgdb" in refusal(service, "top")
        service.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, service.process.pid, os.WSTOPPED)
        assert "is stopped" in refusal(service, "top")


@pytest.mark.portable
def test_vgdb_is_not_led_to_another_file():
    with VALGRIND.start(build("service.c")) as service:
        (shared,) = Path().glob("vgdb-shared-mem-*")
        shared.rename("other")
        shared.symlink_to("other")
        before = Path("other").read_bytes()

        assert "has no pipes for vgdb" in refusal(service, "top")
        assert Path("other").read_bytes() == before


@needs_root
@pytest.mark.portable
def test_only_the_user_and_root_may_ask_and_files_are_the_askers(recorder, open_folder):
    program = shutil.copy(build("service.c"), open_folder)
    roots = open_folder / "roots"
    roots.mkdir()
    owner = {"cwd": open_folder, **as_user(OWNER)}
    with recorder.start(program, *live.POLL, pipes=open_folder, **owner) as service:
        assert "root" in refusal(service, "mark", cwd=open_folder, **as_user(STRANGER))
        assert "there is no mark" in refusal(service, "growth", **owner)
        assert "Permission denied" in refusal(service, "snapshot roots/denied", **owner)
        ask(service, "snapshot owners", **owner)
        service.wait_until_asleep()
        ask(service, "snapshot", cwd=roots)

    assert (open_folder / "owners").stat().st_uid == OWNER
    assert [path.stat().st_uid for path in roots.iterdir()] == [0]


@needs_root
@pytest.mark.portable
def test_a_process_that_has_dropped_root_keeps_its_contents_from_its_user(open_folder):
    with NATIVE.start(build("confined.c")) as service:
        service.do(f"user {OWNER}")
        service.do("keep 1")
        owner = {"cwd": open_folder, **as_user(OWNER)}

        assert "only root may see" in refusal(service, "samp keep", **owner)
        assert " B at 0x" in ask(service, "sample keep").stdout
        ask(service, "snapshot", **owner)

    assert (open_folder / "massif.vgdb.out").stat().st_uid == OWNER


@needs_root
@pytest.mark.portable
def test_root_asks_a_worker_that_has_dropped_root(recorder):
    with recorder.start(build("confined.c")) as service:
        worker = service.do("fork")
        service.do(f"user {OWNER}")
        service.do("keep 4321")

        assert "4,321 B" in target.run(COMMAND, f"--ask={worker}", "top").stdout
        target.run(COMMAND, f"--ask={worker}", "profile worker.lw")
        service.do("end")

    assert Path("worker.lw").stat().st_uid == 0


@contextmanager
def pretend_observer(user):
    """Holds the socket of a process that has no recorder."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        with socket.socket(socket.AF_UNIX) as server:
            own = os.geteuid()
            server.bind(address_of(process.pid))
            server.settimeout(target.TIMEOUT)
            os.seteuid(user)
            try:
                server.listen(500)
            finally:
                os.seteuid(own)
            yield process.pid, server


def answer_once(server, reply):
    """An asker may first connect only to see that there is an observer."""
    while not (connection := server.accept()[0]).recv(100):
        connection.close()
    with connection:
        connection.sendall(reply)


@needs_root
@pytest.mark.portable
def test_a_strangers_socket_is_not_trusted():
    with pretend_observer(STRANGER) as (pid, server):
        result = target.run(COMMAND, f"--ask={pid}", "top", status=1)

        assert f"is held by user {STRANGER}" in result.stderr
        assert server.accept()[0].recv(1) == b""


@pytest.mark.portable
@pytest.mark.parametrize(
    "question, reply, status, shown",
    [
        ("top", b"\x1b[2J\x07\xc2\x9b\n\x01fcontent\x01y", 0, "\\x1b[2J\\x07\\xc2\\x9b\n"),
        ("profile out", b"\x01fhalf", 1, ""),
    ],
    ids=["controls and a file unasked", "cut off"],
)
def test_a_reply_is_not_trusted(question, reply, status, shown):
    with pretend_observer(os.geteuid()) as (pid, server):
        command = [COMMAND, f"--ask={pid}", question]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as asker:
            answer_once(server, reply)

            assert (asker.communicate()[0], asker.returncode) == (shown, status)
    assert not os.listdir()


def test_figures_are_not_trusted():
    huge = b"9" * 30
    junk = b"line\nheap x\n\nreading -1\nmark\nnew 1 2\ncommand \x1b[2J\n"
    with pretend_observer(os.geteuid()) as (pid, server):
        with subprocess.Popen([COMMAND, f"--top={pid}"], stdout=subprocess.PIPE, text=True) as top:
            answer_once(server, junk + b"line -%s 1 a\x07\n\x01y" % huge)
            answer_once(server, junk + b"line %s 1 a\x07\nline 5 1 f (in /b/c.so)\n\x01y" % huge)
            table = top.communicate()[0]

    assert top.returncode == 0 and table.replace("\n", "").isprintable()
    assert re.search(r"PiB +\+[\d.]+ PiB/s +1  a\?\n +5 B .* f \(in c.so\)\n$", table)


def test_stalled_askers_hold_nobody_up():
    """The last never reads a reply that is larger than the socket's buffer."""
    with NATIVE.start(build("service.c")) as service, ExitStack() as stack:
        service.do("leak 300000")
        ask(service, "mark")
        for sent in [b"", b"to", b"x" * 20000] * 12 + [b"top\0", b"profile\0"]:
            stalled = stack.enter_context(socket.socket(socket.AF_UNIX))
            stalled.connect(address_of(service.process.pid))
            stalled.send(sent)
        assert stalled.recv(1, socket.MSG_PEEK)
        service.do("cache 50")

        assert f"+15,000 B in +50 blocks from {CACHE}" in ask(service, "growth").stdout
        reply = stalled.makefile("rb").read()
        assert len(reply) > stalled.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
        assert reply.endswith(b"\x01y") and service.finish() == 0


@contextmanager
def in_container(recorder, *namespaces):
    Path("private").mkdir()
    inside = 'mount -t tmpfs none private && TMPDIR=$PWD/private exec "$@"'
    command = ["unshare", *namespaces, "--net", "--mount", "--kill-child", "sh", "-c", inside]
    command += ["-", *recorder.command("--massif-out-file=out.ms", build("service.c"), *live.POLL)]
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as outer:
        try:
            service = live.Service(outer, "", Path("/dev/null"))
            assert service.answer() == "ready"
            service.do("cache 1000")
            yield service, int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
        finally:
            outer.kill()


@needs_root
@pytest.mark.portable
def test_root_asks_into_a_container(recorder):
    """It has its own network and /tmp. Natively it has its own pids too."""
    with in_container(recorder, *(["--pid", "--mount-proc"] if recorder == NATIVE else [])) as (
        _,
        pid,
    ):
        assert CACHE in target.run(COMMAND, f"--ask={pid}", "top").stdout


@needs_root
@pytest.mark.portable
def test_the_tool_is_not_asked_from_outside_its_pid_namespace():
    with in_container(VALGRIND, "--pid", "--mount-proc") as (service, pid):
        result = target.run(COMMAND, f"--ask={pid}", "top", status=1)

        assert "only from inside it, where its number is 1" in result.stderr
        assert service.do("leak 0") == "0"


@pytest.mark.targets("arm")
def test_a_sleeper_that_cannot_be_woken_runs_on():
    with VALGRIND.start(build("service.c")) as service:
        service.do("leak 0")
        service.wait_until_asleep()

        assert "vgdb cannot wake it" in refusal(service, "top")
        assert [service.do("leak 0") for _ in range(50)] == ["0"] * 50


@pytest.mark.targets("amd64")
def test_it_asks_again_when_vgdbs_handshake_fails():
    """The vgdb beside the commands comes first. This one meets a closing connection twice."""
    Path("vgdb").write_text(
        f"#!/bin/sh\necho >>{Path('tries').absolute()}\n"
        f'[ "$(/usr/bin/wc -l <{Path("tries").absolute()})" = 3 ] && '
        f'exec {target.VALGRIND_BIN}/vgdb "$@"\n'
        "echo 'no ack mode: unexpected buflen -1' >&2; exit 1\n"
    )
    Path("vgdb").chmod(0o755)
    beside = f"--report-program={Path('leakwalk-report').absolute()}"

    with VALGRIND.start(build("service.c"), *live.POLL) as service:
        service.do("cache 1000")
        assert CACHE in ask(service, beside, "top").stdout

    assert Path("tries").read_text() == "\n" * 3
