"""Remembers every visitor for good."""


class Visitor:
    def __init__(self, number: int) -> None:
        self.pages = [number] * 10


seen = {}
for number in range(20000):
    address = ".".join(str(number * part % 256) for part in range(1, 9))
    seen[f"{address}:{number}"] = Visitor(number)
