"""Running mutants of Go code behind a switch in the test binary."""
