kind: live
description: An unknown token is refused, and is not charged.
server: {burst: 1, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - request: {op: acquire, token: stranger, ttl: 100}
    must: {code: unauthorized}
  - request: {op: status}
    must: {code: unauthorized}
  - request: {op: status, token: token-a}
    must: {code: ok, holder: {$present: false}}
