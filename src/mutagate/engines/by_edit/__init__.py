"""Running mutants as a person would: edit the file, and start the project's own test command."""
