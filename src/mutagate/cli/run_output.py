"""Printing a run in the chosen format, and telling GitHub Actions about it."""

import os
from pathlib import Path

from mutagate.actions.run import SavedRun
from mutagate.cli.terminal import Terminal
from mutagate.render import github, markdown, text
from mutagate.render.formats import FORMATS


def show_new_run(saved: SavedRun, output_format: str, terminal: Terminal) -> int:
    """Returns the run's exit code."""
    show_run(saved, output_format, terminal)
    if os.environ.get("GITHUB_ACTIONS") == "true" and output_format != "github":
        terminal.write(github.render(saved.record, saved.sources), to_stderr=output_format != "text")
        _add_job_summary(saved)
    return saved.record.exit_code


def show_run(saved: SavedRun, output_format: str, terminal: Terminal) -> None:
    if output_format == "text":
        terminal.show(text.render(saved.record, os.path.relpath(saved.path)))
        return
    for gate in saved.record.gates:
        if not gate.has_verdict:
            terminal.warn(f"{gate.name}: {gate.status}: {gate.reason}")
    terminal.write(FORMATS[output_format](saved.record, saved.sources))
    if output_format == "github":
        _add_job_summary(saved)


def _add_job_summary(saved: SavedRun) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(markdown.render(saved.record, saved.sources, markdown.MOST_BYTES - summary.tell()) + "\n")
