"""Keeps a Record for each request in a dict. With an argument, it keeps only the latest hundred."""

import json
import sys


class Record:
    def __init__(self, number: int) -> None:
        self.name = f"user-{number}"
        self.tags = [number, number + 1]


CACHE = {}
for number in range(40000):
    CACHE[number % 100 if sys.argv[1:] else number] = Record(number)
    json.loads('{"a": [1, 2, 3]}')
