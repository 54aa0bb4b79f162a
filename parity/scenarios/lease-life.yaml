kind: live
description: A lease is acquired, renewed up to the limit, and released.
server: {burst: 9, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - request: {op: acquire, token: token-a, ttl: 200, now: 0}
    must: {code: ok, expires_at: 200}
  - request: {op: renew, token: token-a, ttl: 9000, now: 199}
    must: {code: ok, expires_at: 699}
  - request: {op: release, token: token-a, now: 300}
    must: {code: ok}
  - request: {op: acquire, token: token-b, ttl: 1, now: 300}
    must: {code: ok, expires_at: 301}
