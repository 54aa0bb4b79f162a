import { expect, test } from "vitest";
import { Lease } from "../src/lease.js";

function heldByA(): Lease {
  const lease = new Lease(500);
  lease.acquire("a", 100, 1000);
  return lease;
}

test.each([
  [1, 1001],
  [500, 1500],
  [501, 1500],
])("grants a ttl of %i until %i", (ttlMs, expiresAt) => {
  expect(new Lease(500).acquire("a", ttlMs, 1000)).toEqual({ code: "ok", expiresAt });
});

test("refuses a ttl below one", () => {
  const lease = new Lease(500);
  expect(lease.acquire("a", 0, 1000)).toEqual({ code: "bad_ttl" });
  expect(lease.holder(1000)).toBeUndefined();
});

test("runs out at its expiry", () => {
  expect(heldByA().holder(1099)).toBe("a");
  expect(heldByA().holder(1100)).toBeUndefined();
});

test("cannot be acquired while held", () => {
  expect(heldByA().acquire("b", 100, 1050)).toEqual({ code: "held" });
  expect(heldByA().acquire("a", 100, 1050)).toEqual({ code: "held" });
});

test("only the holder renews", () => {
  expect(heldByA().renew("b", 100, 1050)).toEqual({ code: "not_holder" });
  expect(heldByA().renew("a", 100, 1050)).toEqual({ code: "ok", expiresAt: 1150 });
});

test("only the holder releases", () => {
  const lease = heldByA();
  expect(lease.release("b", 1050)).toEqual({ code: "not_holder" });
  expect(lease.release("a", 1050)).toEqual({ code: "ok" });
  expect(lease.holder(1050)).toBeUndefined();
});
