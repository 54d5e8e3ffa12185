"""Seeded random heap graphs, with the answers worked out by brute force.

Each block has a size of its own and a line of its own, so either tells which block a report means.
"""

import random
from dataclasses import dataclass

SLOTS = 3
ROOTS = 4
INSIDE = 40  # An offset for which no heuristic vouches.

Node = int | str  # A block's number, or a root's name.


@dataclass
class Graph:
    count: int
    edges: list[tuple[Node, int, bool]]  # From, to, and whether to the start.

    @staticmethod
    def size(block: int) -> int:
        return 1000 + block

    def reached(
        self, starts: set[Node], firm: bool = False, without: Node | None = None
    ) -> set[Node]:
        found = starts - {without}
        while more := {
            to
            for source, to, to_start in self.edges
            if source in found and to not in found and to != without and (to_start or not firm)
        }:
            found = found | more
        return found

    @property
    def roots(self) -> set[Node]:
        return {f"root{n}" for n in range(ROOTS)}

    def kinds(self) -> dict[int, str]:
        """Of a cycle that nothing enters, any one block may be the definitely lost one."""
        reachable, held = self.reached(self.roots, firm=True), self.reached(self.roots)
        lost = [block for block in range(self.count) if block not in held]
        leads_to = {block: self.reached({block}) for block in lost}
        kinds = {}
        for block in range(self.count):
            holders = [other for other in lost if other != block and block in leads_to[other]]
            if block in held:
                kinds[block] = "still reachable" if block in reachable else "possibly lost"
            elif any(other not in leads_to[block] for other in holders):
                kinds[block] = "indirectly lost"
            else:
                kinds[block] = f"cycle {min(holders + [block])}" if holders else "definitely lost"
        return kinds

    def retained(self, node: Node) -> int:
        """The bytes that would be lost with a node, for a graph with no interior pointers."""
        gone = self.reached(self.roots) - self.reached(self.roots, without=node)
        return sum(self.size(block) for block in gone if isinstance(block, int) and block != node)

    def source(self, main: str = "int main(void) { build(); return 0; }") -> str:
        lines = [
            '#include "testing.h"',
            *(f"void *{root}[{SLOTS}];" for root in sorted(map(str, self.roots))),
        ]
        lines += [f"static char *blocks[{self.count}];", "OPAQUE static void build(void)", "{"]
        lines += [
            f"blocks[{n}] = calloc(1, {self.size(n)}); USE(blocks[{n}]);" for n in range(self.count)
        ]
        used: dict[Node, int] = {}
        for source, to, to_start in self.edges:
            used[source] = used.get(source, -1) + 1
            holder = source if isinstance(source, str) else f"((void **)blocks[{source}])"
            lines.append(f"{holder}[{used[source]}] = blocks[{to}] + {0 if to_start else INSIDE};")
        lines += [f"for (int i = 0; i < {self.count}; i++) ((char *volatile *)blocks)[i] = 0;", "}"]
        return "\n".join([*lines, main, ""])


def generate(seed: int, interior_share: float, count: int = 120) -> Graph:
    rng = random.Random(seed)
    graph = Graph(count, [])
    for source in [*sorted(map(str, graph.roots)), *range(count)]:
        for _ in range(SLOTS if isinstance(source, str) else rng.choice([0, 0, 1, 1, 1, 2, SLOTS])):
            near = isinstance(source, int) and rng.random() < 0.6  # Makes chains and cycles.
            to = (int(source) + rng.randint(-2, 3)) % count if near else rng.randrange(count)
            graph.edges.append((source, to, rng.random() >= interior_share))
    return graph
