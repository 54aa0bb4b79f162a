"""`tool: go`: our own engine. docs/go.md says how it works."""

from mutagate.adapters.go.adapter import GoEngine

__all__ = ["GoEngine"]
