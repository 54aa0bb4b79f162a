# Runs in the environment that holds the dev extra.
tool: mutmut
path: .
mutate: [src/mutagate/core/identity.py, src/mutagate/core/matching.py, src/mutagate/core/judge.py]
