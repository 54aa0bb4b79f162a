kind: live
description: What one step observed drives the next.
server: {burst: 5, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - name: grant
    request: {op: acquire, token: token-a, ttl: 200, now: 10}
    must: {code: ok}
  - name: before
    request: {op: status, token: token-b, now: 20}
    must: {holder: a}
  - name: renewal
    request: {op: renew, token: "token-${before.holder}", ttl: 300, now: 30}
    must: {expires_at: {$gt: "${grant.expires_at}"}}
  - request: {op: status, token: token-b, now: "${renewal.expires_at}"}
    must: {code: ok, holder: {$present: false}}
