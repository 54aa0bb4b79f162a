kind: live
description: An empty bucket says how long to wait, and that wait is enough.
server: {burst: 1, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - request: {op: status, token: token-a, now: 0}
    must: {code: ok}
  - name: limited
    request: {op: status, token: token-b, now: 0}
    must: {code: rate_limited, retry_after_ms: 100}
  - request: {op: status, token: token-a, now: 99}
    must: {code: rate_limited, retry_after_ms: 1}
  - request: {op: status, token: token-a, now: "${limited.retry_after_ms}"}
    must: {code: ok}
