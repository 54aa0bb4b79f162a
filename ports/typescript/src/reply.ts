/** The answer to one request. `code` is "ok" or names the refusal. */
export interface Reply {
  code: string;
  expiresAt?: number;
  retryAfterMs?: number;
  holder?: string;
}
