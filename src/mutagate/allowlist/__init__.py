"""Allowlist files: reading them, and editing them without disturbing a byte that need not change."""
