edition: 3
tool: go
path: ports/go
exclude: [driver]
