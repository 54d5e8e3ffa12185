"""Batch tools: with input that makes them keep what they need not, and at their ordinary work."""

from pathlib import Path

from .cases import HERE, SIZE, Case, write_rows


def both_forms(title: str, leaks: bool) -> list[Case]:
    def written(suffix: str, text: str) -> str:
        Path(f"{title}.{suffix}").write_text(text)
        return f"{title}.{suffix}"

    def case(name: str, kept: int, *command: str) -> Case:
        return Case(f"{name}, {title}", list(command), leaks * kept)

    rounds, page, rows = 2000, "y" * SIZE, Path("rows").stat().st_size
    kept = rounds * SIZE
    undo = "" if leaks else "popdef(`item')"
    m4 = written("m4", f"pushdef(`item', `{page}')len(item){undo}\n" * rounds)
    cmake = written(
        "cmake",
        f"foreach(n RANGE {rounds})\nstring(REPEAT y {SIZE} page)\n"
        f'set(kept{"${n}" * leaks} "${{page}}")\nendforeach()\n',
    )
    bc = written("bc", f"for (n = 0; n < {rounds}; n++) a[n * {leaks:d}] = 10 ^ {SIZE} + n\n")
    troff = written("tr", "".join(f".ds k{n * leaks} {page}\nrow {n}\n" for n in range(rounds)))
    dc = written("dc", f"[{page}] {'S' if leaks else 's'}a 2 3 * sb\n" * rounds)
    label = f'set label {"n" if leaks else 1} "{page}" at n, n'
    gnuplot = written("gp", f"do for [n = 1:{rounds}] {{ {label} }}\n")
    return [
        case("m4", kept, "m4", m4),
        case("sed", rows, "sed", "-n", f"s/item/entry/; {'H' if leaks else 'h'}", "rows"),
        case("cmake", kept, "cmake", "-P", cmake),
        case("bc", kept, "bc", "-q", bc),
        case("troff", kept, "troff", "-Tascii", troff),
        case("dc", kept, "dc", dc),
        case("gnuplot", kept, "gnuplot", gnuplot),
    ]


def batch_cases() -> list[Case]:
    source = str(HERE.parent.parent)
    rows = write_rows().read_text().splitlines()
    Path("other").write_text("\n".join(row[n % 50 == 0 :] for n, row in enumerate(rows)) + "\n")
    Path("rows.xml").write_text(f"<rows>{''.join(f'<row>{row}</row>' for row in rows)}</rows>")
    Path("table.s").write_text("".join(f"row{n}: .quad row{n // 2}\n" for n in range(5000)))
    Path("rules").write_text("".join(f"row{n}: row{n + 1}\n" for n in range(1000)) + "row1000:\n")
    links = "".join(f"n{n // 2} -> n{n}; " for n in range(1, 200))
    Path("tree.dot").write_text(f"digraph {{ {links} }}")
    choices = " | ".join(f"sum 'x' T{n} sum" for n in range(60))
    tokens = " ".join(f"T{n}" for n in range(60))
    Path("sums.y").write_text(f"%token {tokens}\n%%\nsum: 'n' | {choices};\n")
    return [
        *both_forms("leak", True),
        *both_forms("healthy", False),
        Case("sort", ["sort", "--parallel=1", "rows"]),
        Case("diff", ["diff", "rows", "other"]),
        Case("jq", ["jq", "-Rn", '[inputs | split(" ") | .[0]] | unique | length', "rows"]),
        Case("xmllint", ["xmllint", "--xpath", "count(//row)", "rows.xml"]),
        Case("git status", ["git", "-C", source, "status", "--short"]),
        Case("python imports", ["/usr/bin/python3", "-c", "import json, decimal, argparse"]),
        Case("perl modules", ["perl", "-MPOSIX", "-MGetopt::Long", "-e1"]),
        Case("ls -lR", ["ls", "-lR", source]),
        Case("as", ["as", "-o", "table.o", "table.s"]),
        Case("make", ["make", "-f", "rules"]),
        Case("grep", ["grep", "-cE", "([0-9]+) item .*\\1", "rows"]),
        Case("tar", ["tar", "-cf", "headers.tar", "-C", "/usr/include", "linux"]),
        Case("xz", ["xz", "-1c", "rows"]),
        Case("bison", ["bison", "-Wnone", "sums.y"]),
        Case("zstd", ["zstd", "-c", "rows"]),
        Case("ed", ["ed", "-s", "rows"]),
        Case("dot", ["dot", "-Tplain", "tree.dot"]),
        Case("rsync", ["rsync", "-r", "--list-only", "/usr/include/linux"]),
        Case("find", ["find", "/usr/include", "-name", "*.h", "-size", "+8"]),
    ]
