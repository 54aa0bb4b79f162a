"""One module for each command, or for a few that share their steps. Each handler returns the exit code."""
