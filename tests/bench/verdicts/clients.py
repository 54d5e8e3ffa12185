"""Small clients of Debian's libraries, and programs with windows."""

from harness import target

from .cases import HERE, SIZE, Case


def both_ways(source: str, packages: str, *flags: str, **leaks: int) -> list[Case]:
    """A client of libraries, which takes a kind of leak and how many requests there are to one."""
    found = target.run("pkg-config", "--cflags", "--libs", *packages.split()).stdout.split()
    program = str(target.build(HERE / source, *flags, *found))
    lines = (HERE / source).read_text().splitlines()
    cases = []
    for name, every in leaks.items():
        tagged = [str(n) for n, line in enumerate(lines, 1) if f"/* @{name} */" in line]
        line = rf"\({source}:({'|'.join(tagged)})\)"
        cases.append(Case(f"{name}, one in {every} leaks", [program, name, str(every)], line=line))
        cases.append(Case(f"{name}, healthy", [program, name, "0"]))
    return cases


def window_cases() -> list[Case]:
    def xterm(saved: int) -> list[str]:
        return ["xterm", "-geometry", "80x10", "-sl", str(saved), "-e", "cat", "rows"]

    wx_flags = target.run("wx-config", "--cxxflags", "--libs", "core").stdout.split()
    wish = ["wish", str(HERE / "viewer.tcl")]
    return [
        *both_ways("windows.c", "gtk+-3.0", gtk=2),
        Case("Tk, images kept", [*wish, "images", "1000"], 300 * 64 * 64 * 4),
        Case("Tk, log kept", [*wish, "log", "1000"], 2 * 300 * SIZE),  # With its layout.
        Case("Tk, images replaced", [*wish, "images", "20"]),
        Case("Tk, log cut", [*wish, "log", "20"]),
        *both_ways("dashboard.cpp", "Qt5Widgets", "-fPIC", notice=2, row=25),
        *both_ways("monitor.cpp", "x11", "-lfltk", browser=1),
        Case("xterm, all lines saved", xterm(1000000), 16_000_000),  # By GNU time.
        Case("xterm, 500 lines saved", xterm(500)),
        *both_ways("sprites.c", "sdl2", texture=3, surface=50),
        *both_ways("forms.c", "xaw7", label=2),
        *both_ways("console.c", "xt", "-lXm", caption=10, button=2),
        *both_ways("inbox.cpp", "x11", *wx_flags, bitmap=20, toast=3),
    ]


def client_cases() -> list[Case]:
    converters = {"expat": 1, "yaml": 100, "statement": 5, "digest": 500, "zlib": 40, "rows": 3}
    handlers = {"match": 200, "badge": 3, "collator": 10, "reply": 4}
    events = {"table": 10, "signal": 1, "value": 300, "face": 25, "timer": 2, "power": 1000}
    streams = {"session": 30, "compressor": 100, "pane": 4, "entry": 1, "layout": 15}
    return [
        *both_ways("documents.c", "libxml-2.0 json-c", xml=50, json=1, registry=4),
        *both_ways("converters.c", "expat yaml-0.1 sqlite3 libcrypto zlib", **converters),
        *both_ways("handlers.c", "libpcre2-8 cairo icu-i18n libevent_core", **handlers),
        *both_ways("events.c", "gobject-2.0 jansson freetype2 libuv gmp", **events),
        *both_ways("streams.c", "gnutls libzstd ncurses libarchive pangocairo", **streams),
        *both_ways("reports.cpp", "jsoncpp yaml-cpp", history=5, merge=1),
        *both_ways("indexes.cpp", "re2 pugixml", "-lleveldb", pattern=8, tree=2, iterator=50),
        *window_cases(),
    ]
