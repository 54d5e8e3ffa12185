"""The pools that need no description, each on its real library, and the language that has them."""

import os
import re
import socket
import subprocess
from pathlib import Path

import pytest

from harness import leaks, live, report, target
from harness.leaks import EVERYTHING
from harness.massif import profile
from harness.report import site
from harness.target import WORD, build, line_of

BUILT_IN = target.SOURCE / "leakwalk/valgrind/watch/pools"
APR = ["-I/usr/include/apr-1.0", "-lapr-1"]


def live_in(source):
    return {
        label: share for label, share in report.sites("--measure=live").items() if source in label
    }


def losses(log):
    return sorted((r.kind, r.direct, r.total, r.blocks) for r in leaks.records(log))


@pytest.mark.targets("amd64")
def test_aprs_pools():
    program = build("apr_tree.c", *APR)

    result = report.record("--why=5", *EVERYTHING, program)

    found = live_in("apr_tree.c")
    for tag, size in {"kept": 30, "copied": 10, "printed": 7}.items():
        assert found.pop(site("apr_tree.c", "serve", tag)) == (100 * size, 100)
    assert found[site("apr_tree.c", "main", "created")] == (15 * WORD, 1)
    assert not [label for label in found if label.startswith("serve")]
    assert result.peak.heap - result.last.heap in range(60000, 71000)
    assert leaks.chain(result.log, "5,002 B")[0] == "server (global)"
    for text in result.log, report.run("why", "profile.lw").stdout:
        assert re.search(r"5,001 B in 1 block from .*, kept only by a pool", text)
        assert f"In a pool from {site('apr_tree.c', 'main', 'server')} (100 blocks)" in text
    assert losses(result.log) == losses(
        target.valgrind(*EVERYTHING, program, tool="memcheck").stderr
    )


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_a_pool_is_turned_off_or_described_by_the_user():
    program = build("apr_tree.c", *APR)
    kept = line_of("apr_tree.c", "kept")
    own = ["--heap-fn=apr_palloc=alloc(pool,size)", "--heap-fn=apr_pool_destroy=destroy(pool)"]

    def run(*options):
        result = profile(*options, program)
        return result.last.by_top_line("apr_tree.c").get(kept), "Watching APR" in result.log

    assert run("--heaps=nginx,libc") == (None, False)
    assert run("--heaps=apr") == (3000, True)
    assert run("--heaps=none", f"--heap-fns-file={BUILT_IN}/apr.heap") == (3000, True)
    assert run(*own) == (3000, False)


@pytest.mark.targets("amd64")
def test_tallocs_tree():
    report.record(build("talloc_tree.c", "-ltalloc"))

    found = live_in("talloc_tree.c")
    header, _ = found.pop(site("talloc_tree.c", "main", "empty"))
    sizes = {"stolen": 200, "shared": 300, "child": 7}
    assert found == {
        site("talloc_tree.c", "serve", tag): (100 * (header + size), 100)
        for tag, size in sizes.items()
    }


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("setting", ["", "always-malloc"])
def test_glibs_slices(setting):
    program = build("slices.c", "-lglib-2.0")

    result = report.record(program, env={**os.environ, "G_SLICE": setting})

    assert live_in("slices.c") == {
        site("slices.c", "main", "small"): (5000, 100),
        site("slices.c", "main", "large"): (300000, 100),
    }
    assert ("Watching GLib's slices" in result.log) == (not setting)


def test_an_obstacks_chunks_count_for_the_line_that_needed_them():
    result = report.record(build("obstacks.c"))

    first, later = map(int, result.stdout.split())
    found = live_in("obstacks.c")
    assert found[site("obstacks.c", "main", "begun")][0] == first
    assert found[site("obstacks.c", "main", "grown")][0] == later
    assert result.last.names_of(later)[0] == "get_chunk"  # As in massif.


TABLE = (
    "pool: tables\ntable_get[0]=alloc(_,size)\ntable_get[1]=free(_,ptr)\ntable_is_usual=inspect()\n"
)


def test_an_allocator_behind_tables_and_inlined(isa):
    program = build("table_pool.c", *isa)
    Path("heap").write_text(TABLE)

    result = profile("--heap-fns-file=heap", program)

    own = [held for stack, held in result.last.stacks if stack[0].file == "table_pool.c"]
    assert sorted(own) == [101, 102, 103]
    assert result.stdout == target.alone(program).stdout


@pytest.mark.once
@pytest.mark.portable
@pytest.mark.parametrize(
    "text, problem",
    [
        ("signs: a", "line 1: the line pool: TITLE must come first"),
        ("pool: p\r\n\r\n colour : red", "line 3: a setting is pool, signs"),
        ("pool: p\nheader-words: -1", "header-words is a number"),
        ("get[100]=alloc(size)", "a table's slot is a number"),
        ("get[1]=wrap()", "a role that works on blocks"),
    ],
)
def test_a_bad_description_of_a_pool_is_refused(text, problem):
    Path("heap").write_text(text)

    assert (
        problem
        in target.valgrind("--heap-fns-file=heap", target.build("one_leak.c"), status=1).stderr
    )


NGINX_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server { listen unix:socket; return 200 hello; }
}
"""


def ask_nginx():
    with socket.socket(socket.AF_UNIX) as client:
        if client.connect_ex("socket"):
            return False
        client.sendall(b"GET / HTTP/1.0\r\n\r\n")
        return client.makefile("rb").read().endswith(b"hello")


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_debians_nginx_with_a_request_that_leaks_from_a_long_lived_pool():
    Path("conf").write_text(NGINX_CONFIGURATION)
    module = build("nginx_leak.c", "-shared", "-fPIC")
    nginx = [target.BUILD.parent / "nginx/usr/sbin/nginx", "-p", ".", "-c", "conf", "-e", "stderr"]
    command = target.valgrind_command(["--log-file=log", "--profile-file=profile.lw", *nginx])

    with subprocess.Popen(command, env={**os.environ, "LD_PRELOAD": module}) as server:
        try:
            live.wait_until(ask_nginx)
            assert all(ask_nginx() for _ in range(499))
        finally:
            # A signal is lost if it comes just before nginx sleeps.
            live.wait_until(lambda: server.terminate() or server.poll() is not None)

    leak = site("nginx_leak.c", "writev", "leak")
    peak = report.sites("--measure=peak")
    assert next(iter(peak)) == leak and f"from {leak}" in Path("log").read_text()
    assert peak.pop(leak) == (500 * 1000, 500)
    assert sum(blocks for _, blocks in report.sites("--measure=live").values()) < 500
    assert "writev" not in " ".join(peak)


@pytest.mark.targets("amd64")
def test_a_lost_pool_is_found_and_suppressed_as_by_memcheck():
    program = build("lost_pool.c")
    options = [*EVERYTHING, "--gen-suppressions=all"]
    memcheck = target.valgrind(*options, program, tool="memcheck").stderr
    Path("known").write_text("".join(leaks.suppressions(memcheck)))
    strict = ["--leak-check=full", "--error-exitcode=3"]

    result = report.record(*EVERYTHING, program)

    assert result.last.names_of(50) == ["fill", "main"]
    assert ("definitely lost", 1000, 3000, 1) in losses(result.log)
    assert losses(result.log) == losses(memcheck)
    target.valgrind(*strict, "--suppressions=known", program)
    report.run("leaks", "--suppressions=known", "profile.lw")
    assert "definitely lost" in report.run("leaks", "profile.lw", status=None).stdout
