"""Modules that run in the port's own Python, as pytest plugins.

They import only pytest, the standard library of Python 3.9, and each other. They are copied to a temporary folder
as the package `mutagate_plugins`, so they import each other by relative names.
"""
