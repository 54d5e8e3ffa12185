"""keeper.py CASE COUNT [wait]: keeps something from each of COUNT requests, in one of many ways.

With `wait`, it says "ready" once it has them all, and reads a line.
"""

import functools
import sys

CASE, COUNT = sys.argv[1], int(sys.argv[2])


def payload(number):
    return b"%d" % number * 400


def pause():
    if sys.argv[3:]:
        print("ready", flush=True)
        sys.stdin.readline()


def serve(handle):
    for number in range(COUNT):
        handle(number)
    pause()


class Session:
    def __init__(self, number):
        self.number = number
        self.token = payload(number)


class Journal:
    shared = []

    def __init__(self):
        self.errors = [payload(0)]
        self.entries = []


class Slotted:
    __slots__ = ["before", "größen"]


def recorder():
    import numpy

    unit, history = 1.0, []

    def remember(number):
        history.append(numpy.full(300, number * unit)[:10])

    return remember


@functools.lru_cache(maxsize=None)
def render(number):
    return payload(number)


def with_default(number, seen=[]):
    seen.append(payload(number))


def with_local():
    counter, batch = 0, []
    serve(lambda number, add=batch.append: add(payload(number)))
    return counter


async def respond(event, number):
    body = payload(number)
    await event.wait()
    return body


async def accept():
    import asyncio

    event = asyncio.Event()
    for number in range(COUNT):
        PENDING.add(asyncio.create_task(respond(event, number)))
        await asyncio.sleep(0)
    pause()


async def accept_and_forget():
    import asyncio

    for number in range(COUNT):
        asyncio.create_task(asyncio.sleep(3600, payload(number)))
        await asyncio.sleep(0)
    pause()


if CASE == "dict":
    SESSIONS = {}  # No function has this name, and this code is freed before the end.
    for each in range(COUNT):
        SESSIONS[each] = Session(each)
    pause()
elif CASE == "attribute":
    JOURNAL = Journal()
    serve(lambda number: JOURNAL.entries.append(payload(number)))
elif CASE == "materialised":
    JOURNAL = Journal()
    vars(JOURNAL)
    serve(lambda number: JOURNAL.entries.append(payload(number)))
elif CASE == "class":
    serve(lambda number: Journal.shared.append(payload(number)))
elif CASE == "slot":
    SLOTTED = Slotted()
    SLOTTED.größen = []
    serve(lambda number: SLOTTED.größen.append(payload(number)))
elif CASE == "closure":
    record = recorder()
    serve(record)
elif CASE == "lru_cache":
    serve(render)
elif CASE == "default":
    serve(with_default)
elif CASE == "local":
    with_local()
elif CASE == "weak":
    import weakref

    JOURNAL, WATCHED = Journal(), weakref.WeakSet()
    JOURNAL.entries.append([[[]]])
    for each in range(COUNT):
        JOURNAL.entries[0][0][0].append(Session(each))
        WATCHED.add(JOURNAL.entries[0][0][0][-1])
    pause()
else:
    import asyncio

    PENDING = set()
    asyncio.run({"tasks": accept, "sleepers": accept_and_forget}[CASE]())
