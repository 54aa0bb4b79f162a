version: 1
entries:
  - file: "src/bucket.ts"
    scope: "TokenBucket.refill"
    line: "if (now < this.earnedUntil) {"
    mutator: "EqualityOperator"
    original: "now < this.earnedUntil"
    replacement: "now <= this.earnedUntil"
    kind: "equivalent"
    reason: "At now == earned-until no time has passed, so the refill that now runs earns nothing and changes nothing."
    approved_by: "model-labelled"
    approved_on: "2026-12-25"
    anchor: {at: 3, above: "04d1345e", below: "8beaabe2", body: "369b20f0", tokens: {statement: "aa7cd583", at: 1, span: "94c73c1b", above: "e419336a", below: "7187f067", body: "86a5f536", fields: "d49bdafe"}}
