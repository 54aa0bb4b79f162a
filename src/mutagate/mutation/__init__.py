"""The steps of a mutation gate, from choosing what to test to the gate's record.

Private: it may change in any release.
"""
