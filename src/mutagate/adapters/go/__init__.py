"""Go: our own engine, which docs/go.md describes, and gremlins."""
