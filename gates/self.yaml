# Runs in the environment that holds the dev extra.
edition: 3
tool: mutmut
path: .
mutate: [src/mutagate/core, src/mutagate/lab]
# These tests need neither the shared fixtures nor a plugin, and each fork that imports anew is quicker without.
args: [tests/core, tests/lab, -m, not slow, --noconftest]
env: {PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1"}
