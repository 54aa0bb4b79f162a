"""The run record, report.json: its format, its storage, and what is derived from it.

Private: it may change in any release.
"""
