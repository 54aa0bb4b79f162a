# Runs in the environment that holds the dev extra.
tool: mutmut
path: .
mutate: [src/mutagate/identity.py, src/mutagate/matching.py, src/mutagate/judge.py]
