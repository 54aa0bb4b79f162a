"""The user's repository: its gate files, ports and folders."""
