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
    anchor: {at: 5, above: "8bd469e6", below: "7187f067", body: "e52f664d", tokens: {statement: "7bde34e5", at: 2, span: "dabd3aff", above: "18d6dec6", below: "7187f067", body: "7c8fa1a7", fields: "24ab9295"}}
  - file: "src/turnstile/lease.py"
    scope: "Lease.__init__"
    line: "self._expires_at = 0"
    mutator: "NumberLiteral"
    original: "0"
    replacement: "1"
    kind: "equivalent"
    reason: "The first expiry is never seen: the owner is None until a grant, and a grant sets the expiry too."
    approved_by: "model-labelled"
    approved_on: "2026-12-25"
    anchor: {at: 17, above: "58b507c8", body: "91e1f419", tokens: {statement: "d5c8d10e", at: 4, span: "5feceb66", above: "9b39cf98", body: "4062465b", fields: "c903f108"}}
