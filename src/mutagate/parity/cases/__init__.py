"""The cases of a corpus, which are read from the repository's own data files, and appended to them."""
