kind: corpus
description: Generated sequences of requests, each to a new channel.
cases: corpus.jsonl
