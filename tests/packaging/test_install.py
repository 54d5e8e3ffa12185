"""Installing, in each place and from each kind of package. --long adds those that take minutes."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import massif, target
from harness.board import make_archive
from harness.target import build

PREFIX = target.VALGRIND_BIN.parent
JOBS = f"-j{len(os.sched_getaffinity(0))}"
SLOW = 1200


def from_source(test):
    return pytest.mark.targets("amd64")(pytest.mark.once(test))


@pytest.fixture(autouse=True)
def as_a_new_shell(monkeypatch, real_home):
    for name in ("MAKEFLAGS", "MAKELEVEL", "PYTEST_FLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", real_home)  # For npm's settings.


def shell(script, **options):
    return target.run("bash", "-ec", script, timeout=SLOW, **options)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if not path.is_dir()}


def check_profiles(*command, program=None, **options):
    result = target.run(
        *command, "--massif-out-file=out", program or build("wrappers.c"), **options
    )

    assert massif.read("out").peak.names_of(10000) == ["xmalloc", "site_plain", "main"]
    assert "Warning" not in result.stderr


def with_files_of(ours, valgrinds):
    """An environment with our files from one folder, and Valgrind's from another."""
    Path("lib").mkdir()
    for path in [*ours.iterdir(), *valgrinds.iterdir()]:
        if ("leakwalk" in path.name) == (path.parent == ours):
            Path("lib", path.name).symlink_to(path)
    return os.environ | {"VALGRIND_LIB": os.path.abspath("lib")}


def x86_program():
    target.run("i686-linux-gnu-gcc", "-O2", "-g", target.PROGRAMS / "wrappers.c", "-o", "x86")
    return "./x86"


def clone():
    """Of the checkout as it stands, committed or not."""
    listed = target.run("git", "-C", target.SOURCE, "ls-files", "-z", "-co", "--exclude-standard")
    for name in filter(None, listed.stdout.split("\0")):
        if (target.SOURCE / name).exists():
            Path("origin", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(target.SOURCE / name, Path("origin", name))
    shell(
        "cd origin && git init -q && git add -A && "
        "git -c user.name=test -c user.email=test@test.invalid commit -qm test"
    )
    shell(f"git clone -q file://{os.getcwd()}/origin clone && cd clone && autoreconf --install")
    return Path("clone").absolute()


@pytest.mark.quick
@pytest.mark.unemulated
def test_a_staged_install_goes_beside_valgrinds_tools_and_uninstalls():
    staged = Path("staged").absolute()
    target.run("make", "-C", target.BUILD, "install", f"DESTDIR={staged}")
    tools = PREFIX / "libexec" / "valgrind"
    ours = [f"leakwalk-{target.NAME}-linux", f"vgpreload_leakwalk-{target.NAME}-linux.so"]
    if (target.BUILD / "leakwalk-native").exists():  # It is not built for each Valgrind.
        ours += ["leakwalk-native"]
        ours += [f"leakwalk-native-{kind}{target.NAME}.so" for kind in ("", "new-")]
    others = ["bin/leakwalk", "include/leakwalk.h", "share/man/man1/leakwalk.1"]
    others += [f"share/bash-completion/completions/leakwalk{end}" for end in ("", "-report")]
    others += ["share/zsh/site-functions/_leakwalk"]

    assert {f"/{name}" for name in files_in(staged)} == {
        *(f"{tools}/{name}" for name in ours),
        *(f"/usr/local/{name}" for name in others),
    }
    environment = with_files_of(Path(f"{staged}{tools}"), tools)
    check_profiles(target.VALGRIND_BIN / "valgrind", "--tool=leakwalk", env=environment)

    target.run("make", "-C", target.BUILD, "uninstall", f"DESTDIR={staged}")
    assert files_in(staged) == set()


@from_source
@pytest.mark.long
def test_a_clone_built_with_clang_installs_in_a_home_folder_for_both_targets():
    home = Path("home").absolute()
    hardened = "-O1 -fstack-protector-strong -fPIE -D_FORTIFY_SOURCE=2 -Werror"
    source = clone()

    shell(
        f"./configure --prefix={home} --enable-x86 --enable-report CC=clang CFLAGS='{hardened}' "
        f"LDFLAGS='-pie -Wl,-z,now' && make {JOBS} && make install",
        cwd=source,
    )
    source.rename("moved")

    check_profiles(home / "bin/leakwalk", "--profile-file=out.lw")
    assert "site_plain" in target.run(home / "bin/leakwalk-report", "folded", "out.lw").stdout
    check_profiles(home / "bin/leakwalk", program=x86_program())
    Path("moved").rename(source)
    shell("make uninstall", cwd=source)
    assert files_in(home) == set()


@from_source
@pytest.mark.parametrize(
    "options, status, message",
    [
        ("--with-valgrind=/nowhere", 1, "valgrind.pc is missing (Debian package: valgrind"),
        ("--with-valgrind=here", 1, "needs an absolute path"),
        ("--enable-report PKG_CONFIG_LIBDIR=/nowhere", 1, "libdw-dev libglib2.0-dev"),
        ("--with-valgrind=/usr PKG_CONFIG_LIBDIR=/nowhere", 0, "leaving out leakwalk-report"),
    ],
)
def test_configure_names_what_is_missing(options, status, message):
    assert message in shell(f"{target.SOURCE}/configure {options}", status=status).stderr


@from_source
def test_configure_leaves_out_only_the_native_recorder_without_glibc():
    configure = f"{target.SOURCE}/configure --disable-report --disable-x86 CC=musl-gcc"

    assert "leaving out --native, which needs glibc 2.28" in shell(configure).stderr
    plan = shell("make --dry-run").stdout
    assert "leakwalk-amd64-linux" in plan and "leakwalk-native" not in plan
    assert "--native needs glibc" in shell(f"{configure} --enable-native", status=1).stderr


def other_valgrind(version="{}.{}.0".format(*target.VERSION)):
    """A prefix, ./other, of links to this Valgrind's files, which claims to be of a version."""
    (pc,) = PREFIX.glob("lib/*/pkgconfig/valgrind.pc")
    Path("other/lib/pkgconfig").mkdir(parents=True)
    text = re.sub(r"(?m)^libdir=.*", "libdir=${prefix}/lib", pc.read_text())
    text = re.sub(r"(?m)^Version:.*", f"Version: {version}", text)
    Path("other/lib/pkgconfig/valgrind.pc").write_text(text)
    for name in ("bin", "include", "libexec"):
        Path("other", name).symlink_to(PREFIX / name)
    shutil.copytree(pc.parents[1] / "valgrind", "other/lib/valgrind", copy_function=os.symlink)
    others = "--disable-report --disable-native --disable-x86"
    return f"{target.SOURCE}/configure --with-valgrind=$PWD/other {others}"


@from_source
@pytest.mark.parametrize(
    "version, option, message",
    [
        ("3.16.1", "--enable-untested-valgrind", "3.16.1 is too old"),
        ("3.28.0.GIT", "", "go on with --enable-untested-valgrind"),
        ("4.0.0", "", "tested with Valgrind 3.17 to 3.27, and this is 4.0.0"),
    ],
)
def test_configure_stops_at_an_untested_valgrind(version, option, message):
    assert message in shell(f"{other_valgrind(version)} {option}", status=1).stderr


@from_source
@pytest.mark.parametrize("version, is_tested", [("3.27.9", True), ("3.28.0", False)])
def test_an_untested_valgrind_gets_only_the_wraps_that_the_tool_needs(version, is_tested):
    needed = [
        "redir_do_lookup",
        "gdbserver_report_signal",
        "am_mmap_anon_float_valgrind",
        "show_all_errors",
    ]
    every = (target.BUILD / "tool.wraps").read_text().split()

    result = shell(f"{other_valgrind(version)} --enable-untested-valgrind && make tool.wraps")

    assert ("leaving out the patches" in result.stderr) != is_tested
    wraps = Path("tool.wraps").read_text().split()
    assert wraps == (every if is_tested else [f"--wrap=vgPlain_{name}" for name in needed])


@from_source
@pytest.mark.long
def test_the_tool_works_without_its_patches():
    shell(f"{other_valgrind('3.28.0')} --enable-untested-valgrind CFLAGS=-Werror && make {JOBS}")

    assert target.run("nm", "tool").stdout.count("__wrap_") == 4
    check_profiles("./run-in-place", "--tool=leakwalk")


@from_source
def test_configure_refuses_a_compiler_that_cannot_link_valgrind():
    configure = other_valgrind()
    Path("start.c").write_text("void _start(void) {}")
    core = "other/lib/valgrind/libcoregrind-amd64-linux.a"
    shell(f"clang -flto -c start.c && rm {core} && ar rc {core} start.o")

    error = shell(f"{configure} CC=gcc", status=1).stderr

    assert "gcc cannot link the libraries of Valgrind" in error and "libcoregrind" in error


@pytest.mark.targets("arm")
@pytest.mark.parametrize(
    "setting", ["PKG_CONFIG_SYSROOT_DIR={}", "CC='{1}-gcc --sysroot={0}' LDFLAGS=--sysroot=/"]
)
def test_a_cross_build_takes_its_sysroot_as_yocto_and_buildroot_give_it(setting):
    given = setting.format(target.SYSROOT, target.HOST)

    hosts = f"--build=x86_64-linux-gnu --host={target.HOST}"
    shell(f"{given} {target.SOURCE}/configure {hosts} --prefix=/usr")

    settings = Path("Makefile").read_text()
    assert f"\nVG_INCLUDE = {target.SYSROOT}/usr/include/valgrind\n" in settings
    assert "\nvgtooldir = /usr/libexec/valgrind\n" in settings


def test_the_board_archive_runs_wherever_it_is_unpacked():
    made = make_archive(Path("board.tar.gz"))
    board = Path("some where: else" if not target.EMULATOR else "somewhere").absolute()
    board.mkdir()

    target.run("tar", "xf", made, "-C", board, "--strip-components=1")

    assert not any(path.is_symlink() for path in board.rglob("*"))
    gpl = 3 if target.VERSION >= (3, 26) else 2
    assert f"Version {gpl}, " in (board / f"licences/GPL-{gpl}").read_text()
    assert f"GPL-{gpl}.0-or-later" in (board / "licences/NOTICE").read_text()
    assert "vgdb" in target.alone(board / "bin/vgdb", "--help", status=None).stderr
    if target.EMULATOR:  # The launcher needs a real kernel; see test_board.py.
        folders = {"VALGRIND_LIB": f"{board}/libexec", "VALGRIND_LAUNCHER": f"{board}/bin/valgrind"}
        tool = [board / f"libexec/leakwalk-{target.NAME}-linux", "--tool=leakwalk"]
        check_profiles(target.EMULATOR, "-L", target.SYSROOT, *tool, env=os.environ | folders)
    else:
        Path("link").symlink_to(board / "bin/leakwalk")
        check_profiles("./link")
        if (target.BUILD / "leakwalk-native").exists():
            (board / "bin/valgrind").unlink()
            log = target.run("./link", "--native", target.build("one_leak.c")).stderr
            assert "definitely lost: 700 bytes" in log and "from lose_list" in log


@pytest.mark.foreign_valgrind
def test_another_valgrinds_files_get_a_warning():
    theirs = target.run("/usr/bin/valgrind", "--version").stdout.strip().removeprefix("valgrind-")

    result = target.run(
        *["/usr/bin/valgrind", "--tool=leakwalk", "-q", "/bin/true"],
        env=with_files_of(target.BUILD / "lib", Path("/usr/libexec/valgrind")),
        status=None,
    )

    assert "built for Valgrind {}.{}.".format(*target.VERSION) in result.stderr
    assert f"are Valgrind {theirs}'s" in result.stderr


def on_scratch_system(script):
    """As root, with whatever it changes in the system thrown away."""
    mounts = "".join(
        f"mkdir scratch/{name} scratch/{name}.work; mount -t overlay overlay /{name} "
        f"-o lowerdir=/{name},upperdir=$PWD/scratch/{name},workdir=$PWD/scratch/{name}.work; "
        for name in ("usr", "var", "etc")
    )
    setup = "mkdir -p scratch; mount -t tmpfs tmpfs scratch; " + mounts
    root = [] if os.geteuid() == 0 else ["sudo"]
    return target.run(*root, "unshare", "--mount", "bash", "-ec", setup + script, timeout=SLOW)


def check_system_install(install, uninstall):
    build("wrappers.c")
    x86_program()

    result = on_scratch_system(
        f"""{install}
        valgrind --tool=leakwalk --massif-out-file=plain --profile-file=out.lw ./wrappers
        leakwalk --massif-out-file=second ./x86
        leakwalk-report html -o page.html out.lw
        man -w leakwalk leakwalk-report
        {uninstall}
        if ls /usr/libexec/valgrind /usr/bin /usr/local/bin | grep leakwalk; then exit 1; fi"""
    )

    for path in ("plain", "second"):
        assert massif.read(path).peak.names_of(10000) == ["xmalloc", "site_plain", "main"]
    assert "uplot" in Path("page.html").read_text() and "Warning" not in result.stderr


@from_source
@pytest.mark.long
def test_the_release_passes_distcheck_and_installs_with_no_npm():
    shell(f"cd {clone()} && ./configure && make {JOBS} distcheck")
    Path("bin").mkdir()
    Path("bin/npm").symlink_to("/bin/false")

    shell(
        "tar xf clone/leakwalk-*.tar.gz && mv leakwalk-* release && rm -rf clone origin && "
        f"PATH=$PWD/bin:$PATH && cd release && ./configure && make {JOBS}"
    )

    check_system_install("make -C release install", "make -C release uninstall")


@from_source
@pytest.mark.long
def test_the_debian_package_installs():
    packages = "debhelper build-essential esbuild"
    shell(f"source {target.SOURCE}/tests/setup.sh && need_packages {packages}")

    shell(f"cd {clone()} && ./configure && make deb && mv *.deb .. && cd .. && rm -rf clone origin")

    check_system_install("dpkg -i leakwalk_*.deb", "dpkg -P leakwalk")
