/** Holds up to `burst` tokens and earns one every `intervalMs`. */
export class TokenBucket {
  private tokens: number;
  private earnedUntil: number;

  constructor(
    private readonly burst: number,
    private readonly intervalMs: number,
    now: number,
  ) {
    if (burst < 1 || intervalMs < 1) {
      throw new RangeError("burst and interval must be at least 1");
    }
    this.tokens = burst;
    this.earnedUntil = now;
  }

  /** Takes one token and returns 0, or returns the milliseconds until the next one. */
  take(now: number): number {
    this.refill(now);
    if (this.tokens === 0) {
      return this.earnedUntil + this.intervalMs - now;
    }
    this.tokens--;
    return 0;
  }

  private refill(now: number): void {
    if (now < this.earnedUntil) {
      return;
    }
    const earned = Math.floor((now - this.earnedUntil) / this.intervalMs);
    this.earnedUntil += earned * this.intervalMs;
    this.tokens = Math.min(this.tokens + earned, this.burst);
  }
}
