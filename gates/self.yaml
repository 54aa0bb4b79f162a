# Runs in the environment that holds the dev extra.
edition: 2
tool: mutmut
path: .
mutate: [src/mutagate/core]
# These tests need neither the shared fixtures nor a plugin, and each fork that imports anew is quicker without.
args: [tests/core, -m, not slow, --confcutdir, tests/core]
env: {PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1"}
