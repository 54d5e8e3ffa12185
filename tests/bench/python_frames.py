"""Python's frames under the native recorder, against memray."""

import os
from pathlib import Path

from harness import inspecting, recorder, target

from .measure import Commands, in_turn, print_table

SCRIPTS = {
    "records": """
import json
class Record:
    def __init__(self, number):
        self.name = f"user-{number}"
        self.tags = [number, number + 1]
def handle(cache, number):
    cache[number % 50000] = Record(number)
    return json.loads('{"a": [1, 2, 3], "b": "text"}')
cache = {}
for number in range(1000000):
    handle(cache, number)
""",
    "syntax trees": """
import argparse, ast
source = open(argparse.__file__).read()
for _ in range(60):
    ast.unparse(ast.parse(source))
""",
    "asyncio": """
import asyncio
async def serve(queue):
    while True:
        request = await queue.get()
        request["reply"].set_result(request["text"].split())
async def ask(queue):
    for number in range(4000):
        reply = asyncio.get_running_loop().create_future()
        await queue.put({"text": f"get item {number}", "reply": reply})
        await reply
async def main():
    queue = asyncio.Queue()
    server = asyncio.create_task(serve(queue))
    await asyncio.gather(*(ask(queue) for _ in range(150)))
    server.cancel()
asyncio.run(main())
""",
}


def python(runs: int) -> None:
    inspecting.prepare("prepare_memray")
    interpreter = str(target.SOURCE / "build/memray/bin/python3")
    os.environ.pop("PYTHONMALLOC", None)
    memray = ["-m", "memray", "run", "-qf", "-omemray.bin", "--native", "--trace-python-allocators"]
    ours = ["-q", "--massif-out-file=out.ms", "--profile-file=out.lw"]
    alone = [interpreter, "script.py"]
    whole: Commands = {
        "alone": alone,
        "memray": [interpreter, *memray, "script.py"],
        "--native": recorder.command(*ours, *alone),
    }
    sampled = {"alone": alone, "sampled": recorder.command(*ours, "--sample=512K", *alone)}
    rows: list[list[object]] = []
    for name, text in SCRIPTS.items():
        Path("script.py").write_text(text)
        own, theirs, native = (cost.seconds for cost in in_turn(whole, runs).values())
        # It is a close race, and a short one.
        again, sample = (cost.seconds for cost in in_turn(sampled, 3 * runs).values())
        added = (native - own) / (theirs - own)
        rows.append([name, own, theirs / own, native / own, added, sample / again])
    heads = ["Script", "Alone (s)", "memray", "--native", "Time added", "--sample=512K"]
    print_table("Time against the script's own, and time added against memray's:", heads, rows)
