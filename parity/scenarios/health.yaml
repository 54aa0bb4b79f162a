kind: live
description: Health needs no token and costs none.
server: {burst: 1, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - request: {op: health}
    must: {code: ok}
  - request: {op: status, token: token-a}
    must: {code: ok}
  - request: {op: health, token: token-a}
    must: {code: ok}
