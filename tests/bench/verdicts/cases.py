"""What a case is, and which are set aside."""

from dataclasses import dataclass
from pathlib import Path
from typing import Callable

HERE = Path(__file__).parent
REQUESTS, SIZE = 4000, 1000
SPEEDS = {"fast": 1, "slow": 20}  # One request in so many leaks.


# No rule may be chosen on the cases whose names start so. Once their misses have been read, they
# need to be replaced.
SET_ASIDE = {
    *("mruby", "jimsh", "mksh", "busybox", "neovim", "swipl", "ecl", "slsh"),
    *("gearmand", "ngircd", "Xvfb"),
    *("session", "compressor", "pane", "entry", "layout", "pattern", "tree", "iterator"),
    *("caption", "button", "bitmap", "toast"),
    *("dc", "gnuplot", "ed", "dot", "rsync", "find"),
}


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]
    kept: int = 0  # The bytes or descriptors that it leaks,
    line: str = ""  # or a pattern for the line that does.
    client: Callable[[], None] | None = None  # For a server, which is then told to end.

    @property
    def leaks(self) -> bool:
        return bool(self.kept or self.line)

    @property
    def is_set_aside(self) -> bool:
        return self.name.split(",")[0] in SET_ASIDE


def filled(script: str, slots: int = 0, every: int = 1, count: int = REQUESTS) -> str:
    values = {"COUNT": count, "SIZE": SIZE, "SLOTS": slots or count + 1, "EVERY": every}
    for word, value in values.items():
        script = script.replace(word, str(value))
    return script


def write_rows() -> Path:
    path = Path("rows")
    path.write_text("".join(f"{n * 7919 % 10007} item {n} {'z' * 40}\n" for n in range(10000)))
    return path
