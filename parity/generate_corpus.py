"""Writes the inputs of scenarios/corpus.jsonl. `mutagate run parity --record` then adds the decisions."""

import json
import random
from pathlib import Path

CASES = 1000
OPS = ["acquire", "acquire", "renew", "release", "status", "status", "health", "jump"]
TOKENS = ["a", "a", "a", "a", "b", "b", "unknown"]


def case(rng: random.Random) -> dict[str, object]:
    # Small numbers, so that ties, and with them the boundaries, are common.
    start = now = rng.choice([-20, 0, 1000])
    interval, max_ttl = rng.choice([0, *[1, 2, 5, 10] * 10]), rng.choice([1, 4, 20])
    requests = []
    for _ in range(rng.randint(2, 7)):
        now += rng.choice([0, 0, 0, 1, 1, 2, interval, 3 * interval, -1, -2 * interval])
        ttl = rng.choice([0, 1, 2, max_ttl, max_ttl + 1])
        requests.append({"op": rng.choice(OPS), "token": rng.choice(TOKENS), "ttl": ttl, "now": now})
    settings = {"burst": rng.choice([0, *[1, 2, 3, 6] * 10]), "interval": interval, "max_ttl": max_ttl, "now": start}
    return {**settings, "users": {"a": "A", "b": "B"}, "requests": requests}


if __name__ == "__main__":
    rng = random.Random(1)
    lines = (json.dumps({"input": case(rng)}, separators=(",", ":")) + "\n" for _ in range(CASES))
    (Path(__file__).parent / "scenarios/corpus.jsonl").write_text("".join(lines))
