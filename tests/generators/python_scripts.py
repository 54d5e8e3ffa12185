"""Seeded random Python scripts, for comparing leakwalk with tracemalloc.

A script puts objects in a list of SLOTS items, by way of calls, generators, threads, coroutines and
code that it compiles as it runs. In between it makes objects that die, and so fills the free lists.
With an argument it runs under tracemalloc, and prints each kept object's type and traceback.
"""

import random
import textwrap

SLOTS = 7777  # No other list has so many.

PRELUDE = f"""\
import asyncio, functools, gc, json, sys, threading
if sys.argv[1:]:
    import tracemalloc
    tracemalloc.start(200)
    gc.collect()  # It empties the free lists, whose blocks have no trace.
KEPT = [None] * {SLOTS}
PLACES = iter(range({SLOTS}))
class Thing:
    __slots__ = "part",
    def __init__(self, n):
        self.part = keep(bytes(n + 2))
    def __add__(self, function):
        return function(3)
def keep(thing):
    KEPT[next(PLACES)] = thing
"""

ENDING = """\
if sys.argv[1:]:
    kept = [thing for thing in KEPT if thing is not None]
    stacks = [tracemalloc.get_object_traceback(thing) for thing in kept]
    print(json.dumps([
        [type(thing).__name__, [[frame.filename, frame.lineno] for frame in reversed(stack)]]
        for thing, stack in zip(kept, stacks)
    ]))
"""

OBJECTS = [
    "Thing(n)",
    "bytes(n + 40)",
    "bytes(n + 900)",
    "'text %d' % n",
    "(n, None)",
    "tuple(range(n + 2))",
    "[n]",
    "{n: n}",
    "{n}",
    "n + 100000",
    "n + 0.5",
    "(n + 0.5) * 1.5 + (n + 0.25) * 2.5",
    "lambda: n",
    "[\n  n,\n\n  keep(bytearray(n)),\n]",
    "str(\n  n + 10\n).join(\n  'ab'\n)",
]

# CALLEE is a later function, so every script ends.
CALLS = [
    "CALLEE(n + 1)",
    "Thing(n) + CALLEE",
    "functools.partial(CALLEE, 2)()",
    "sorted([1], key=CALLEE)",
    "[CALLEE(k) for k in range(2)]",
    "list(CALLEE(k) for k in [n])",
    "try:\n  1 / 0\nexcept ZeroDivisionError:\n  CALLEE(n)",
    "def steps():\n  keep(OBJECT)\n  yield\n  yield CALLEE(n)\ndef outer():\n"
    "  yield from steps()\nfor _ in outer():\n  keep(OBJECT)",
    "thread = threading.Thread(target=CALLEE, args=[n])\nthread.start()\nthread.join()",
    "exec(compile('\\n' * (n % 7) + 'keep(bytes(n + 2)); CALLEE(1)', '<made>', 'exec'))",
    "json.loads('{}', object_hook=lambda _: CALLEE(n))",
]

COROUTINES = """\
async def task(n):
    keep(OBJECT)
    await asyncio.sleep(0)
    keep(OBJECT)
    CALLEE(n)
async def tasks():
    await asyncio.gather(task(1), task(2))
    await task(3)
asyncio.run(tasks())
"""

FUNCTIONS = 12


def filled(text: str, choose: random.Random, first_callee: int) -> str:
    while "OBJECT" in text:
        text = text.replace("OBJECT", choose.choice(OBJECTS), 1)
    callee = choose.randrange(min(first_callee, FUNCTIONS - 1), FUNCTIONS)
    return text.replace("CALLEE", f"f{callee}")


def function(number: int, choose: random.Random) -> str:
    """Long gaps and long lines make the line tables use all their forms."""
    steps = ["keep(OBJECT)", "OBJECT", "keep(OBJECT)", "for k in range(20):\n  OBJECT"]
    steps += ["\n" * choose.choice([1, 2, 140, 300]), "; ".join(["k = n"] * choose.choice([1, 90]))]
    steps += choose.sample(CALLS, 2) if number + 1 < FUNCTIONS else []
    choose.shuffle(steps)
    body = "\n".join(filled(step, choose, number + 2) for step in steps)
    return f"def f{number}(n):\n{textwrap.indent(body, '    ')}\n"


def script(seed: int) -> str:
    choose = random.Random(seed)
    functions = "".join(function(number, choose) for number in range(FUNCTIONS))
    # Often enough for the interpreter to specialise the code.
    main = "for n in range(12):\n    f0(n)\n    f1(n)\n" + filled(COROUTINES, choose, 6)
    return PRELUDE + functions + main + ENDING
