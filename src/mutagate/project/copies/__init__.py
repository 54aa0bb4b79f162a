"""The places in which tests run: private copies of the repository and, as a last resort, the user's own tree."""
