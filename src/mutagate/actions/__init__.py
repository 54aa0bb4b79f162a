"""What each command does, with typed arguments and a typed result. Nothing here prints.

Private: it may change in any release.
"""
