"""Allowlist files: reading them, and editing them without disturbing a byte that need not change.

Private: it may change in any release.
"""
