kind: live
description: A refusal is a code and nothing else, but for the wait of a rate limit.
server: {burst: 2, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - request: {op: jump, token: token-a}
    must: {"": {code: unknown_op}}
  - request: {op: acquire, token: token-a, ttl: 0}
    must: {"": {code: bad_ttl}}
  - request: {op: status, token: token-a}
    must: {code: rate_limited, retry_after_ms: {$type: number}}
    should: {code: {$matches: "^[a-z_]+$"}}
