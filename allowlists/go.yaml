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
    anchor: {at: 10, above: "0b9f8846", below: "15bb7e22", body: "bd378a36", tokens: {statement: "c8441762", at: 4, span: "62b67e1f", above: "f8204ec5", below: "f8fcfc1f", body: "edcab87d", fields: "dedab5e9"}}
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
    anchor: {at: 5, above: "7295c4b0", below: "7187f067", body: "bd378a36", tokens: {statement: "9b72b6d0", at: 2, span: "dabd3aff", above: "40c6f6c1", below: "7187f067", body: "edcab87d", fields: "dde28014"}}
