edition: 2
tool: report
path: port
mutate: ["**/*.ts"]
exclude: [generated]
report: report.json
timeout: 600
timeouts: fail
recheck: fail
unmutated: warn
test: [node, --test]
verify: {share: 0.1, survivors: 2, kills: 1}
inputs: [scenarios]
ignore_changes: [docs]
ignore:
  - {mutator: String, call: "trace", reason: "The wording of a trace is not tested."}
limits: {no_kill: 30}
policy: {min_reason_length: 10, kinds: [equivalent, unreachable, debt], require_approver: true, suppressions: fail}
