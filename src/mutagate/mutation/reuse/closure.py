"""Reachability in a large graph, for thousands of starting points. A set of nodes is an integer with a bit for each."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache


class Closures:
    """Some nodes are reached only once two others both are."""

    def __init__(self, successors: Callable[[str], Iterable[str]], joint: Mapping[str, tuple[str, str]]) -> None:
        self._successors = cache(lambda node: tuple(successors(node)))
        self._nodes: list[str] = []
        self._bits: dict[str, int] = {}
        self._plain: dict[str, int] = {}
        self._joint = [(node, self.bits_of(conditions)) for node, conditions in joint.items()]

    def bits_of(self, nodes: Iterable[str]) -> int:
        bits = 0
        for node in nodes:
            if node not in self._bits:
                self._bits[node] = 1 << len(self._nodes)
                self._nodes.append(node)
            bits |= self._bits[node]
        return bits

    def nodes_of(self, bits: int) -> set[str]:
        return {self._nodes[digit.start()] for digit in re.finditer("1", f"{bits:b}"[::-1])}

    def reached_from(self, starts: Iterable[str]) -> int:
        reached = 0
        for start in starts:
            for successor in self._successors(start):  # tests share these, and so their results
                self._plain_closure(successor)
            reached |= self._plain_closure(start)
        waiting = self._joint
        while True:
            still_waiting = []
            for node, conditions in waiting:
                if reached & conditions == conditions:
                    reached |= self._plain_closure(node)
                else:
                    still_waiting.append((node, conditions))
            if len(still_waiting) == len(waiting):
                return reached
            waiting = still_waiting

    def _plain_closure(self, start: str) -> int:
        if start not in self._plain:
            known = 0
            seen = {start}
            pending = [start]
            while pending:
                for node in self._successors(pending.pop()):
                    if node in self._plain:
                        known |= self._plain[node]
                    elif node not in seen:
                        seen.add(node)
                        pending.append(node)
            self._plain[start] = known | self.bits_of(seen)
        return self._plain[start]
