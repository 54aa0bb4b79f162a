"""`init`: finding a repository's ports, writing their gates, and installing their tools."""
