"""Seeded random programs that know where they lose their blocks.

A program is many stories. In each, a block of the story's own size is allocated, goes from hand to
holder and back a few times, and is freed, or on some rounds lost by one function's mistake.
"""

import random
from dataclasses import dataclass, field

ROUNDS = 6  # Every other one makes the mistake.

PRELUDE = """\
#define _GNU_SOURCE
#include "testing.h"
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
struct box { long id; char *data; long more[6]; };
struct pair { char *data; long size; };
struct node { struct node *next; char *data; };
static jmp_buf way_out;
volatile long total;
volatile size_t box_bytes = sizeof(struct box);
OPAQUE static void *xmalloc(size_t size) { void *p = calloc(1, size); REQUIRE(p); return p; }
OPAQUE static void xfree(void *p) { free(p); total++; }
OPAQUE static void look(const char *p) { total += p[0]; }
OPAQUE static void fill(char *p) { memset(p, 1, 16); }
OPAQUE static void busy(void) { char *p = xmalloc(3); look(p); xfree(p); }
OPAQUE static void give_up_if(int bad) { if (bad) longjmp(way_out, 1); }
"""


@dataclass
class Holder:
    """C statements. The last three take the pointer from `p`, or leave it there."""

    place: str
    make: str = ""
    unmake: str = ""
    mistakes: list[str] = field(default_factory=list)


@dataclass
class Program:
    source: str
    culprits: dict[int, str]  # By the size of the blocks that are lost.


class Story:
    def __init__(self, rng: random.Random, number: int):
        self.rng, self.number, self.size = rng, number, 1000 + 16 * number
        self.lines: list[str] = []
        self.drivers: list[str] = []
        self.body: list[str] = []
        self.count = 0
        self.culprit = ""

    def name(self, kind: str) -> str:
        self.count += 1
        return f"{kind}_{self.number}_{self.count}"

    def define(self, result: str, kind: str, parameters: str, body: str) -> str:
        name = self.name(kind)
        self.lines += [f"OPAQUE static {result} {name}({parameters})", "{", f"    {body}", "}"]
        return name

    def release(self, pointer: str) -> str:
        return f"{self.rng.choice(['free', 'free', 'xfree'])}({pointer});"

    def noise(self) -> str:
        return self.rng.choice(["", "", "busy();", "total += bad;"])

    def through_function(self, get: str) -> str:
        """Statements that leave in `p` what the statements `get` do, by way of a call."""
        way = self.rng.randrange(3)
        if way == 0:
            return f"p = {self.define('char *', 'get', 'void', f'char *p; {get} return p;')}();"
        if way == 1:
            name = self.define("void", "get", "char **out", f"char *p; {get} *out = p;")
            return f"{{ char *got; {name}(&got); p = got; }}"
        body = f"char *p; {get} return (struct pair){{p, total}};"
        return f"p = {self.define('struct pair', 'get', 'void', body)}().data;"

    def get(self, statements: str) -> None:
        for _ in range(self.rng.randrange(3)):
            statements = self.through_function(statements + self.rng.choice(["", " fill(p);"]))
        self.body += [statements, self.noise(), self.rng.choice(["look(p);", "fill(p);"])]

    def new_holder(self) -> Holder:
        name = self.name("holder")
        kind = self.rng.choice(["global", "struct", "box", "box", "array", "list", "mapping"])
        declaration, holder = {
            "global": ("char *", Holder(name)),
            "struct": (
                "struct box ",
                Holder(
                    f"{name}.data",
                    mistakes=[f"memset(&{name}, 0, box_bytes);", f"{name} = (struct box){{7}};"],
                ),
            ),
            "box": (
                "struct box *",
                Holder(
                    f"{name}->data",
                    f"{name} = xmalloc(sizeof *{name});",
                    f"{self.release(name)} {name} = NULL;",
                    [f"{{ struct box b = {{3}}; USE(&b); memcpy({name}, &b, box_bytes); }}", ""],
                ),
            ),
            "array": (
                "char **",
                Holder(
                    f"{name}[9]",
                    f"{name} = xmalloc({10 + self.number} * sizeof *{name});",
                    f"{self.release(name)} {name} = NULL;",
                    [f"{name} = realloc({name}, 2 * sizeof *{name}); USE({name});", ""],
                ),
            ),
            "list": (
                "struct node *",
                Holder(
                    f"{name}->data",
                    f"{{ struct node *n = xmalloc(sizeof *n); n->next = {name}; {name} = n; }}",
                    f"{{ struct node *n = {name}; {name} = n->next; {self.release('n')} }}",
                    [""],
                ),
            ),
            "mapping": (
                "char **",
                Holder(
                    f"{name}[5]",
                    f"{name} = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);",
                    f"munmap({name}, 4096);",
                    [""],
                ),
            ),
        }[kind]
        self.lines.append(f"{declaration}{name};")
        return holder

    def put(self) -> Holder:
        holder = self.new_holder()
        statements = f"{holder.make} {holder.place} = p; AFTERWARDS();"
        if self.rng.randrange(3):
            statements = f"{self.define('void', 'put', 'char *p', statements)}(p);"
        self.body += [statements, self.noise()]
        if self.rng.randrange(2):
            self.end_driver()
        return holder

    def take(self, holder: Holder) -> None:
        empty = holder.unmake or f"{holder.place} = NULL;"
        if self.rng.randrange(3) == 0:
            empty = f"{self.define('void', 'empty', 'void', empty)}();"
        self.get(f"p = {holder.place}; AFTERWARDS(); {empty}")

    def end_driver(self) -> str:
        body = " ".join(["char *p = NULL;", *self.body])
        self.drivers.append(self.define("void", "drive", "int bad", body))
        self.body = []
        return self.drivers[-1]

    def end_in_hand(self) -> None:
        leave = ["if (bad) return;", "give_up_if(bad);", "if (bad) pthread_exit(NULL);"]
        self.body += [self.rng.choice(leave[:1] * 3 + leave), self.noise(), self.release("p")]
        self.culprit = self.end_driver()

    def end_in_holder(self, holder: Holder) -> None:
        mistake = self.rng.choice([f"{holder.place} = NULL;", *holder.mistakes])
        tidy = f"{self.release(holder.place)} {holder.place} = NULL;"
        body = f"if (bad) {{ {mistake} }} else {{ {tidy} }} AFTERWARDS(); {holder.unmake}"
        self.culprit = name = self.define("void", "finish", "int bad", body)
        for _ in range(self.rng.randrange(2)):
            name = self.define("void", "via", "int bad", f"{self.noise()} {name}(bad);")
        self.body += [f"{name}(bad);", self.noise()]
        self.end_driver()

    def tell(self) -> None:
        self.get(f"p = {self.rng.choice(['malloc', 'xmalloc'])}({self.size}); USE(p);")
        for _ in range(self.rng.randrange(3)):
            self.take(self.put())
        if self.rng.randrange(2):
            self.end_in_hand()
        else:
            self.end_in_holder(self.put())
        calls = " ".join(f"{driver}(bad != NULL);" for driver in self.drivers)
        self.lines.append(
            f"OPAQUE static void *story_{self.number}(void *bad) "
            f"{{ if (!setjmp(way_out)) {{ {calls} }} return NULL; }}"
        )


def generate(seed: int, stories: int = 40) -> Program:
    """With an argument, the program makes no mistake."""
    rng = random.Random(seed)
    lines, culprits, calls = [PRELUDE], {}, []
    for number in range(stories):
        story = Story(rng, number)
        story.tell()
        lines += story.lines
        culprits[story.size] = story.culprit
        calls.append(
            f"pthread_create(&thread, NULL, story_{number}, bad); pthread_join(thread, NULL);"
            if "pthread_exit" in "".join(story.lines) or rng.randrange(8) == 0
            else f"story_{number}(bad);"
        )
    lines += ["int main(int count, char **words)", "{", "    pthread_t thread;"]
    lines += [f"    for (int round = 0; round < {ROUNDS}; round++) {{"]
    lines += ["        void *bad = count == 1 && round % 2 == 0 ? words : NULL;"]
    lines += [f"        {call}" for call in calls] + ["    }", "    wipe_stack();", "}"]
    return Program("\n".join(lines) + "\n", culprits)
