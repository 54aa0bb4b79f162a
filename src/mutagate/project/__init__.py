"""The user's repository: its gate files, ports and folders.

Private: it may change in any release.
"""
