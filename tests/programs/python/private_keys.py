"""Keeps blocks under keys that are data, in every way that can make a key look like a name.

The keys hold "hush", and one of them is hush_in_a_string. With an argument, it waits.
"""

import sys
import types


class Bag:
    def __init__(self):
        self.plain = {}


def block():
    return [bytearray(1000)]


def fill(key):
    module = sys.modules[__name__]
    bag.plain[key + "_key"] = [key + "_value"]
    bag.plain[sys.intern(key + "_interned")] = block()
    setattr(bag, key, block())
    vars(bag).update({key + "_updated": block()})
    setattr(Bag, key, block())
    setattr(block, key, block())
    setattr(module, key, block())
    setattr(types, key, block())
    globals()[key + "_global"] = block()
    others.extend([types.SimpleNamespace(**{key: block()}), Bag()])
    setattr(others[-1], key, block())


bag, others = Bag(), []
fill("hush_in_a_string")
fill("_".join(["hush", "in", "a", "comment"]))  # hush_in_a_comment
for number in range(200):
    fill(f"hush{number}")
if sys.argv[1:]:
    print("ready", flush=True)
    sys.stdin.readline()
