version: 1
entries:
  - file: "src/turnstile/bucket.py"
    scope: "TokenBucket._refill"
    line: "if now < self._earned_until:"
    mutator: "ConditionalBoundary"
    original: "<"
    replacement: "<="
    kind: "equivalent"
    reason: "At now == earned-until no time has passed, so the refill that now runs earns nothing and changes nothing."
    approved_by: "model-labelled"
    approved_on: "2026-12-25"
    anchor: {at: 5, above: "8bd469e6", below: "7187f067", body: "e52f664d"}
