kind: live
description: Only the holder renews or releases, and nobody acquires a held lease.
server: {burst: 9, interval: 100, max_ttl: 500, now: 0, users: {token-a: a, token-b: b}}
steps:
  - request: {op: acquire, token: token-a, ttl: 200, now: 0}
    must: {code: ok}
  - request: {op: acquire, token: token-a, ttl: 200, now: 1}
    must: {code: held}
  - request: {op: acquire, token: token-b, ttl: 200, now: 1}
    must: {code: held}
  - request: {op: renew, token: token-b, ttl: 0, now: 2}
    must: {code: not_holder}
  - request: {op: renew, token: token-a, ttl: 0, now: 2}
    must: {code: bad_ttl}
  - request: {op: release, token: token-a, now: 200}
    must: {code: not_holder}
