version: 1
entries:
  - file: "src/mutagate/core/identity.py"
    scope: "distance"
    line: "if offset < start:"
    mutator: "ConditionalBoundary"
    original: "<"
    replacement: "<="
    kind: "equivalent"
    reason: "At offset == start both branches count the characters of an empty text, and -0 is 0."
    approved_by: "model-labelled"
    approved_on: "2026-12-25"
    anchor: {at: 8, above: "00a60e47", below: "3ad9c8ee", body: "7f0f48ee"}
