"""A thread fills a dict with objects after the main thread has ended. It prints their size."""

import sys
import threading


class Record:
    def __init__(self, number: int):
        self.tags = [number, Record]


class Slotted:
    __slots__ = ("value",)


def fill() -> None:
    threading.main_thread().join()
    for number in range(int(sys.argv[1])):
        CACHE[number] = Record(number), Slotted()
        Record(number)
    print(*map(sys.getsizeof, CACHE[0]))


CACHE: dict[int, tuple[Record, Slotted]] = {}
threading.Thread(target=fill).start()
