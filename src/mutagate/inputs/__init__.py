"""Deriving new inputs from examples, and shrinking them. An input is any JSON value.

Private: it may change in any release.
"""
