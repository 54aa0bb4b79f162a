"""Run records in each output format. A renderer takes a record and its sources, and gives text.

Private: it may change in any release.
"""
