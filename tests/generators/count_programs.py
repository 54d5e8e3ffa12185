"""Random programs that count references, and know their own mistakes.

A program is a row of scenes that share nothing. Each has its own kind of count, its own uses of it
and at most one mistake. It prints how often each scene's mistake was made.
"""

import random
from dataclasses import dataclass, field

HEADING = """#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
static unsigned seed = 1;
static volatile int sink;
/* As a call to other code would, this keeps the compiler from merging steps, or functions. */
#define OPAQUE(value) __asm__ volatile("" :: "r"(value), "i"(__LINE__) : "memory")
APART static int one_in(unsigned n) {
OPAQUE(seed = seed * 1103515245 + 12345); return (seed >> 16) % n == 0; }
"""

# The statement that takes a reference, and the condition that releases one and is true at the last.
STEPS = [
    ("o->count++;", "--o->count == 0"),
    ("o->count += 1;", "o->count-- == 1"),
    ("++o->count;", "o->count > 1 ? (o->count--, 0) : 1"),
    ("__atomic_fetch_add(&o->count, 1, 0);", "__atomic_sub_fetch(&o->count, 1, 4) == 0"),
    (
        "{ __typeof__(o->count) n = o->count; "
        "while (!__atomic_compare_exchange_n(&o->count, &n, n + 1, 1, 4, 0)); }",
        "__sync_fetch_and_sub(&o->count, 1) == 1",
    ),
]

# What else goes up and down by one in an object.
DECOYS = [
    "o->hits++;",
    "o->depth++; sink = one_in(2); o->depth--;",
    "if (o->length < 4) o->items[o->length++] = 1;",
    "if (o->length > 0 && one_in(2)) sink = o->items[--o->length];",
    "for (o->index = 0; o->index < 3; o->index++) sink = one_in(2);",
    "for (o->index = 2; --o->index;) sink = one_in(2);",
]


@dataclass
class Scene:
    """`blamed` has the lines that an answer may name, and is empty if there is no mistake."""

    name: str
    summary: str = ""
    lines: range = range(0)
    blamed: set[int] = field(default_factory=set)
    is_creators: bool = False


class Writer:
    """In its text, $ stands for the scene's name, and a line that starts with ! takes a reference
    that the mistake keeps."""

    def __init__(self, chance: random.Random, lines: list[str], scene: Scene) -> None:
        self.chance, self.lines, self.scene = chance, lines, scene
        self.uses = 0

    def add(self, *lines: str, is_faulty: bool = False) -> None:
        for line in lines:
            self.lines.append(line.lstrip("!").replace("$", self.scene.name))
            if is_faulty and line.startswith("!"):
                self.scene.blamed.add(len(self.lines))

    def release(self, is_faulty: bool) -> str:
        if not is_faulty:
            return "$_release(o);"
        return f"if (one_in({self.chance.choice([1, 3, 3, 10])})) $_made++; else $_release(o);"

    def function(self, heading: str) -> str:
        form = self.chance.choice(["APART static", "APART static", "static"])
        return f"{form} {heading} {{ OPAQUE(0);"

    def work(self) -> str:
        return self.chance.choice([*DECOYS, "sink++;", "sink++;"])

    def define_count(self, is_faulty: bool) -> None:
        chance = self.chance
        rise, fall = chance.choice(STEPS)
        starts_at_zero = "?" not in fall and chance.random() < 0.25
        form = chance.choice(["APART static", "APART static", "INLINE", "macro"])
        fields = ["int hits;", "int depth;", "int length;", "long index;", "int items[4];"]
        fields.append(f"{chance.choice(['int', 'unsigned', 'long', 'short'])} count;")
        chance.shuffle(fields)
        self.scene.summary = f"{form}, {fall}, from {int(not starts_at_zero)}"
        self.add(f"typedef struct {{ {' '.join(fields)} }} $;", "static int $_made;")
        for name, body in ("retain", rise), ("release", f"if ({fall}) free(o);"):
            if form == "macro":
                self.add(f"#define $_{name}(o) do {{ {body} }} while (0)")
            else:
                self.add(f"{form} void $_{name}($ *o) {{", body, "}")
        self.add(
            "APART static $ *$_new(void) {", "!$ *o = calloc(1, sizeof *o);", is_faulty=is_faulty
        )
        self.add("!$_retain(o);" if starts_at_zero else "o->count = 1;", is_faulty=is_faulty)
        self.add("OPAQUE(o); return o; }")

    def borrow(self, name: str, is_faulty: bool) -> tuple[str, str]:
        """One function takes it and releases it."""
        lines = [self.function(f"void {name}($ *o)"), "!$_retain(o);", self.work(), "one_in(2);"]
        lines[1] += " OPAQUE(0);"  # Or one instruction may store for this line and the next.
        self.add(*lines, self.release(is_faulty), "}", is_faulty=is_faulty)
        return f"{name}(o);", ""

    def getter(self, name: str, is_faulty: bool) -> tuple[str, str]:
        """A function returns a new one, which its caller releases."""
        get = [self.function(f"$ *{name}_get($ *o)"), self.work(), "!$_retain(o);", "return o; }"]
        use = [self.function(f"void {name}($ *in)"), f"!$ *o = {name}_get(in);", "one_in(2);"]
        self.add(*get, *use, self.release(is_faulty), "}", is_faulty=is_faulty)
        return f"{name}(o);", ""

    def queue(self, name: str, is_faulty: bool) -> tuple[str, str]:
        """One function stores it, and another releases it later."""
        self.add(f"static $ *{name}_slots[200]; static int {name}_count;")
        put = ["!$_retain(o);", f"{name}_slots[{name}_count++] = o;"]
        self.chance.shuffle(put)
        self.add(self.function(f"void {name}($ *o)"), *put, "}", is_faulty=is_faulty)
        self.add(
            self.function(f"void {name}_flush(void)"),
            f"while ({name}_count) {{",
            f"$ *o = {name}_slots[--{name}_count];",
            f"*($ *volatile *)&{name}_slots[{name}_count] = 0;",
            self.release(is_faulty),
            "} }",
        )
        return f"{name}(o);", f"{name}_flush();"

    def use(self, is_faulty: bool) -> tuple[str, str]:
        """Gives the statement that makes use of an object, and one that may come any time later."""
        self.uses += 1
        name = f"$_use{self.uses}"
        kind = self.chance.choice([self.borrow, self.borrow, self.getter, self.queue])
        call, later = kind(name, is_faulty)
        self.scene.summary += f", {kind.__name__}{'!' * is_faulty}"
        for level in range(self.chance.choice([0, 0, 1, 2])):
            self.add(self.function(f"void {name}_{level}($ *o)"), self.work(), call, "}")
            call = f"{name}_{level}(o);"
        often = self.chance.choice(
            ["", "if (one_in(2))", "if (one_in(3))", "for (int n = 0; n < 2; n++)"]
        )
        return f"{often} {call}", later

    def write(self, has_mistake: bool) -> None:
        count = self.chance.randint(1, 5)
        faulty = self.chance.randint(0, count) if has_mistake else -1
        self.scene.is_creators = faulty == count
        self.define_count(self.scene.is_creators)
        uses = [self.use(number == faulty) for number in range(count)]
        calls, laters = [call for call, _ in uses], [later for _, later in uses]
        self.add(
            "APART static void $_handle(void) {", "!$ *o = $_new();", is_faulty=faulty == count
        )
        self.add(*calls, self.release(self.scene.is_creators), "}")
        self.add("APART static void $_run(void) {", "for (int n = 0; n < 60; n++) {", "$_handle();")
        for later in filter(None, laters):
            self.add(f"if (one_in({self.chance.choice([1, 4])})) {later}")
        self.add("}", *laters, 'printf("$ %d\\n", $_made); }')


def generate(seed: int, scenes: int, share_with_mistakes: float) -> tuple[str, list[Scene]]:
    chance = random.Random(seed)
    lines = HEADING.splitlines()
    written = [Scene(f"s{number}") for number in range(scenes)]
    for scene in written:
        first = len(lines) + 1
        Writer(chance, lines, scene).write(chance.random() < share_with_mistakes)
        scene.lines = range(first, len(lines) + 1)
    lines += ["int main(void) {", *[f"{scene.name}_run();" for scene in written], "}"]
    return "\n".join(lines) + "\n", written
