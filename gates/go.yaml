tool: go
path: ports/go
exclude: [driver]
