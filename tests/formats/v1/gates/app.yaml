tool: report
path: port
mutate: ["**/*.ts"]
exclude: [generated]
report: report.json
timeout: 600
informational: false
timeouts: fail
recheck: fail
limits: {no_kill: 30}
policy: {min_reason_length: 10, kinds: [equivalent, unreachable, debt]}
