version: 1
entries:
  - file: "bucket.go"
    scope: "TokenBucket.refill"
    line: "if b.tokens > b.burst {"
    mutator: "ConditionalBoundary"
    original: ">"
    replacement: ">="
    kind: "equivalent"
    reason: "At tokens == burst the clamp assigns the value already held."
    approved_by: "model-labelled"
    approved_on: "2026-12-25"
    anchor: {at: 10, above: "0b9f8846", below: "15bb7e22", body: "bd378a36"}
  - file: "bucket.go"
    scope: "TokenBucket.refill"
    line: "if now < b.earnedUntil {"
    mutator: "ConditionalBoundary"
    original: "<"
    replacement: "<="
    kind: "equivalent"
    reason: "At now == earned-until no time has passed, so the refill that now runs earns nothing and changes nothing."
    approved_by: "model-labelled"
    approved_on: "2026-12-25"
    anchor: {at: 5, above: "7295c4b0", below: "7187f067", body: "bd378a36"}
