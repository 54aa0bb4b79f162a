import { expect, test } from "vitest";
import { TokenBucket } from "../src/bucket.js";
import { Channel } from "../src/channel.js";
import { Lease } from "../src/lease.js";

const open = (burst: number) => new Channel(new Map([["token-a", "a"]]), new TokenBucket(burst, 100, 0), new Lease(500));

test("health needs no token", () => {
  expect(open(1).handle("health", "", 0, 0)).toEqual({ code: "ok" });
});

test("an unknown token is refused and not charged", () => {
  const channel = open(1);
  expect(channel.handle("status", "other", 0, 0)).toEqual({ code: "unauthorized" });
  expect(channel.handle("status", "token-a", 0, 0)).toEqual({ code: "ok" });
});

test("an unknown operation is refused and charged", () => {
  const channel = open(1);
  expect(channel.handle("jump", "token-a", 0, 0)).toEqual({ code: "unknown_op" });
  expect(channel.handle("status", "token-a", 0, 99)).toEqual({ code: "rate_limited", retryAfterMs: 1 });
});

test("carries a lease through its life", () => {
  const channel = open(5);
  expect(channel.handle("acquire", "token-a", 200, 0)).toEqual({ code: "ok", expiresAt: 200 });
  expect(channel.handle("status", "token-a", 0, 10)).toEqual({ code: "ok", holder: "a" });
  expect(channel.handle("renew", "token-a", 300, 20)).toEqual({ code: "ok", expiresAt: 320 });
  expect(channel.handle("release", "token-a", 0, 30)).toEqual({ code: "ok" });
  expect(channel.handle("status", "token-a", 0, 40)).toEqual({ code: "ok" });
});
