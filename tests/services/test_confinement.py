"""Daemons that fork workers, drop root, or enter a chroot."""

import os
import re
import resource
import signal
import socket
import stat
import urllib.request
from pathlib import Path

import pytest

from harness import live, massif, report, target
from harness.target import build

NOBODY = 65534
OWN_FOLDER = Path(f"leakwalk-uid-{NOBODY}")
KEEP = report.site("confined.c", "keep", "keep")

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user or root")


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))


def start(*options, **more):
    program = build("confined.c")
    return live.start("--profile-file=p.lw", *options, program, preexec_fn=few_descriptors, **more)


def kept(path):
    return report.sites(path=path)[KEEP][0]


def assert_tidy(service):
    assert not re.search("cannot write|could not unlink", service.log), service.log
    assert not list(Path().rglob(".leakwalk*"))
    assert not [path for path in Path().rglob("*") if path.stat().st_mode & stat.S_IWOTH]


@pytest.fixture
def roots_folder(open_folder):
    """One that any user can reach, and only root can write."""
    open_folder.chmod(0o755)
    return open_folder


@needs_root
@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([f"user {NOBODY}"], marks=pytest.mark.portable),
        pytest.param([f"effective {NOBODY}", "effective 0"] * 20, marks=pytest.mark.portable),
        pytest.param(["jail jail"], marks=pytest.mark.portable),
        ["jail jail", f"all {NOBODY}"],
    ],
    ids=["setuid", "seteuid", "chroot", "both"],
)
def test_a_confined_worker_has_its_own_profile_and_answers_vgdb(steps):
    Path("jail").mkdir()
    with start() as service:
        descriptors = service.do("open")
        worker = service.do("fork")
        for step in steps:
            service.do(step)
        service.monitor("mark", worker)
        service.do("keep 7001")

        assert "7,001 B" in service.monitor("growth", worker)
        assert " confined" in service.monitor("threads", worker).replace('"', "")
        asked = service.monitor("profile asked.lw", worker).split()[-1]
        assert service.do("open") == descriptors
        service.do("end")
        service.do("keep 7002")
        assert service.finish() == 0

    assert (kept(asked), kept(f"p.lw.{worker}"), kept("p.lw")) == (7001, 7001, 7002)
    assert massif.read(f"out.ms.{worker}").last.names_of(7001) == ["keep", "obey", "main"]
    assert not list(Path().glob("vgdb*")) and not list(Path("jail").iterdir())
    assert_tidy(service)


@needs_root
@pytest.mark.portable
@pytest.mark.parametrize("traced", ["no", "yes"])
def test_children_of_a_process_that_has_dropped_root_write_to_its_users_folder(traced):
    with start(f"--trace-children={traced}", "--log-file=log.%p", "--write-on=USR2") as service:
        service.do(f"user {NOBODY}")
        assert str(OWN_FOLDER) in Path(f"log.{service.process.pid}").read_text()
        child = service.do("fork")
        service.do("keep 7001")
        service.do("end")
        service.do("keep 7002")
        service.process.send_signal(signal.SIGUSR2)
        live.wait_until((OWN_FOLDER / "p.lw.1").exists)
        assert service.finish() == 0

    assert kept(OWN_FOLDER / f"p.lw.{child}") == 7001
    assert kept(OWN_FOLDER / "p.lw.1") == kept("p.lw") == 7002
    assert "vgdb cannot reach this process" in (OWN_FOLDER / f"log.{child}").read_text()
    assert (OWN_FOLDER.stat().st_uid, stat.S_IMODE(OWN_FOLDER.stat().st_mode)) == (NOBODY, 0o700)
    assert_tidy(service)


@needs_root
@pytest.mark.portable
def test_a_folder_that_the_user_owns_gets_nothing_extra_and_a_jailed_child_answers_vgdb():
    Path("jail").mkdir()
    build("confined.c", "-DPLUGIN", "-shared", "-fPIC", output="jail/plugin.so")
    os.chown(".", NOBODY, NOBODY)
    with start() as service:
        for step in ["jail jail", f"user {NOBODY}"]:
            service.do(step)
        assert not Path("p.lw").exists() and not OWN_FOLDER.exists()
        child = service.do("fork")
        service.do("load /plugin.so")

        assert "4,321 B" in service.monitor("top", child)
        service.do("end")
        assert service.finish() == 0

    assert massif.read(f"out.ms.{child}").last.names_of(4321)[:2] == ["keep", "in_plugin"]
    assert_tidy(service)


@needs_root
@pytest.mark.portable
def test_links_that_wait_for_the_change_of_user_give_nothing_away():
    Path("private").mkdir()
    Path("secret").write_text("root's")
    OWN_FOLDER.symlink_to("private")
    with start() as service:
        Path("p.lw").symlink_to("secret")
        service.do(f"user {NOBODY}")
        child = service.do("fork")

        assert f"this process cannot write {Path.cwd()}/p.lw.{child}" in service.log
        service.do("end")
        assert service.finish() == 0
    assert Path("private").stat().st_uid == 0 and Path("secret").read_text() == "root's"


@needs_root
@pytest.mark.portable
def test_an_output_that_is_lost_is_reported_at_once():
    Path("theirs").mkdir()
    os.chown("theirs", NOBODY, NOBODY)
    with start("-q", "--massif-out-file=theirs/out") as service:
        service.do("powerless")

        assert re.fullmatch(
            r".*cannot write \S+/theirs/out: Permission denied. Give --massif-out-file a .*\n",
            service.log,
        )


@needs_root
@pytest.mark.unemulated
def test_a_child_that_drops_root_to_run_a_command_leaves_no_empty_file():
    with start() as service:
        service.do("keep 7001")
        child = service.do("fork")
        service.do(f"user {NOBODY}")
        service.do("exec /bin/true")

        assert kept(f"p.lw.{child}") == 7001


@needs_root
@pytest.mark.portable
def test_a_stream_outlasts_the_change_of_user():
    options = ["-q", "--massif-out-file=/dev/stderr", "--vgdb=no", build("confined.c")]

    result = target.valgrind(*options, input=f"user {NOBODY}\nkeep 7001\n")

    Path("copy").write_text(result.stderr)
    assert massif.read("copy").last.by_top_line("confined.c") == {
        target.line_of("confined.c", "keep"): 7001
    }


@pytest.mark.portable
def test_workers_that_outlive_their_master_do_not_take_its_name():
    output = target.valgrind("--massif-out-file=out", build("orphans.c")).stdout

    sizes = dict(map(int, line.split()) for line in output.splitlines())
    assert sorted(sizes.values()) == [5000, 5001, 5002, 5003]
    for process, size in sizes.items():
        assert massif.read("out" if size == 5000 else f"out.{process}").last.heap == size


@pytest.mark.unemulated
def test_a_traced_child_does_not_take_its_parents_name():
    with start("--trace-children=yes") as service:
        child = service.do("fork")
        assert service.do(f"exec {Path('confined').absolute()}") == "ready"
        for step in ["keep 7001", "end", "keep 7002"]:
            service.do(step)
        assert service.finish() == 0

    assert (kept(f"p.lw.{child}"), kept("p.lw")) == (7001, 7002)


@needs_root
@pytest.mark.unemulated
def test_a_program_that_is_traced_after_root_is_dropped_is_not_ended(roots_folder):
    if not all(folder.stat().st_mode & stat.S_IXOTH for folder in target.BUILD.parents):
        pytest.skip("only root can reach this build")
    program = build("confined.c", output=str(roots_folder / "confined"))
    options = ["--trace-children=yes", "--log-file=log.%p", f"--vgdb-prefix={roots_folder}/vgdb"]
    steps = f"user {NOBODY}\nexec {program}\nkeep 7001\n"

    target.valgrind(*options, "--profile-file=p.lw", program, input=steps, cwd=roots_folder)

    (log,) = (roots_folder / OWN_FOLDER).glob("log.*")
    assert kept(roots_folder / "p.lw") == 7001 and "vgdb cannot reach" in log.read_text()


NGINX_CONFIGURATION = """
user www-data;
worker_processes 2;
pid nginx.pid;
error_log error.log;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server { listen 127.0.0.1:PORT; return 200 $pid; }
}
"""


def guides_commands(program):
    """The arguments of each command of that program that the guide gives for nginx."""
    text = (target.SOURCE / "docs/guide.md").read_text()
    return re.findall(rf"^    {program} (.*)", text, re.M)


@needs_root
@pytest.mark.targets("amd64")
def test_debians_nginx_works_by_the_guide(roots_folder):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (roots_folder / "conf").write_text(NGINX_CONFIGURATION.replace("PORT", str(port)))
    nginx = [target.BUILD.parent / "nginx/usr/sbin/nginx", "-p", roots_folder, "-c", "conf"]
    (recipe,) = [line.split() for line in guides_commands("leakwalk") if line.endswith(" nginx")]
    commands = guides_commands(r"leakwalk --ask=\$WORKER")
    prefix = f"--vgdb-prefix={Path.cwd()}/vgdb"
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open

    target.valgrind(prefix, *recipe[:-1], *nginx)
    try:
        worker = int(fetch(f"http://127.0.0.1:{port}/", timeout=target.TIMEOUT).read())
        master = int((roots_folder / "nginx.pid").read_text())
        for line in commands:
            assert target.run(target.BUILD / "run-in-place", f"--ask={worker}", line).stdout
    finally:
        target.run(*nginx, "-s", "quit")
    live.wait_until(lambda: "ERROR SUMMARY" in Path(f"log.{master}").read_text())

    assert len(commands) >= 4
    assert "exited" not in (roots_folder / "error.log").read_text()
    assert len(list(Path().glob("nginx.*.lw"))) == 4  # With the process that started the master.
    for path in [*Path().glob("nginx.*.lw"), "now.lw"]:
        assert any("ngx_" in site for site in report.sites(path=path))
