- id: mutagate-lint
  name: mutagate lint
  description: Check gate files and allowlists against the source. Runs no mutation tool.
  entry: mutagate lint
  language: python
  pass_filenames: false
  always_run: true # any edit of the source can make an entry stale
