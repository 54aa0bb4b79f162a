# Runs in the environment that holds the dev extra.
edition: 2
tool: mutmut
path: .
mutate: [src/mutagate/core]
args: [tests/core, -m, not slow]
