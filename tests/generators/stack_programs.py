"""Seeded random programs that know their own true stack at each allocation.

Every call passes on a path: the list of lines that led to it. So no longjmp, exception or switch
of coroutine can put the program's record out of step. It prints "SIZE LINE LINE..." for each block.
"""

import random
from dataclasses import dataclass

SIGNAL_LINE = 0  # In a path: a handler was called here.

STEPS = {
    "allocate": "ALLOCATE(record(HERE));",
    "call": "{callee}(HERE);",
    "pointer": "functions[pick({count})](HERE);",
    "alloca": "{{ USE(alloca(pick(3000) + 1)); {callee}(HERE); }}",
    "setjmp": "{{ sigjmp_buf landing; if (!sigsetjmp(landing, 0)) "
    "{callee}(with_landing(HERE, &landing)); }}",
    "longjmp": "if (paths[path].landing && !pick(3)) siglongjmp(*paths[path].landing, 1);",
    "catch": "try {{ {callee}(with_catch(HERE)); }} catch (int) {{ AFTERWARDS(); }}",
    "throw": "if (paths[path].can_throw && !pick(3)) throw 1;",
    "signal": "raise(prepare_signal(HERE));",
    "resume": "resume_some_coroutine(path);",
    "yield": "yield_if_possible(path);",
}
WEIGHTS = {"allocate": 5, "call": 4, "pointer": 2}


@dataclass
class Program:
    source: str
    function_of_line: dict[int, str]


def function_body(rng: random.Random, index: int, count: int) -> list[str]:
    kinds = rng.choices(list(STEPS), [WEIGHTS.get(kind, 1) for kind in STEPS], k=rng.randint(3, 7))
    lines = []
    for kind in kinds:
        step = STEPS[kind].format(callee=f"f{rng.randrange(count)}", count=count)
        lines.append(f"    if (go_on(path)) {step}")
    lines.append("    ALLOCATE(record(HERE));")
    if rng.random() < 0.5:
        other = (index + rng.randrange(1, count)) % count
        callee = rng.choice([f"f{other}", f"functions[{other}]"])
        lines.append(f"    if (may_tail_call(path)) return {callee}(by_tail_call(HERE));")
    return [*lines, "    AFTERWARDS();"]


def generate(seed: int, count: int = 24) -> Program:
    rng = random.Random(seed)
    kinds = [
        rng.choice(["OPAQUE static", "OPAQUE", "static", "static inline"]) for _ in range(count)
    ]
    lines = [f"#define SEED {seed}", '#include "random_stacks.h"']
    lines += [f"{kind} void f{i}(int path);" for i, kind in enumerate(kinds)]
    names = ", ".join(f"f{i}" for i in range(count))
    lines.append(f"static void (*volatile functions[])(int) = {{{names}}};")

    call_any = f"functions[pick({count})](HERE); AFTERWARDS();"
    definitions = {
        f"f{i}": (f"void f{i}(int path)", function_body(rng, i, count)) for i in range(count)
    }
    definitions["handler"] = ("void handler(int)", [f"int path = signal_path; {call_any}"])
    definitions["coroutine"] = ("void coroutine(int path)", [call_any])
    main = ["SET_UP();", f"while (next_round()) {{ {call_any} }}"]
    definitions["main"] = ("int main()", main)

    function_of_line = {}
    for name, (heading, body) in definitions.items():
        lines += [heading, "{"]
        for line in body:
            lines.append(line)
            function_of_line[len(lines)] = name
        lines.append("}")
    return Program("\n".join(lines) + "\n", function_of_line)
