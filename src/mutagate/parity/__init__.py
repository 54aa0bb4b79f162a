"""The parity gate: whether the ports agree. docs/parity.md has the file formats and the drivers' protocol.

Private: it may change in any release.
"""
