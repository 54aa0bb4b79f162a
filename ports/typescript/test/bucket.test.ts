import { expect, test } from "vitest";
import { TokenBucket } from "../src/bucket.js";

const takeAt = (bucket: TokenBucket, ...times: number[]) => times.map((now) => bucket.take(now));

test.each([
  [0, 1],
  [1, 0],
])("rejects a burst of %i with an interval of %i", (burst, intervalMs) => {
  expect(() => new TokenBucket(burst, intervalMs, 0)).toThrow("burst and interval must be at least 1");
});

test("accepts the smallest settings", () => {
  expect(takeAt(new TokenBucket(1, 1, 0), 0, 0, 1)).toEqual([0, 1, 0]);
});

test("starts full and says how long to wait", () => {
  expect(takeAt(new TokenBucket(2, 100, 1000), 1000, 1000, 1000, 1030)).toEqual([0, 0, 100, 70]);
});

test("keeps the part of an interval already waited", () => {
  expect(takeAt(new TokenBucket(2, 100, 1000), 1000, 1000, 1150, 1150, 1200)).toEqual([0, 0, 0, 50, 0]);
});

test("never holds more than the burst", () => {
  expect(takeAt(new TokenBucket(2, 100, 1000), 9000, 9000, 9000)).toEqual([0, 0, 100]);
});

test("a clock that goes back earns and costs nothing", () => {
  expect(takeAt(new TokenBucket(2, 100, 1000), 500, 500, 500)).toEqual([0, 0, 600]);
});
