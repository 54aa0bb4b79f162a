kind: corpus
description: Generated sequences of requests, each to a new channel.
cases: corpus.jsonl
known:
  - numbers_beyond: 2147483647
    reason: Sums of larger numbers leave the range in which Go, C# and TypeScript count exactly.
