// This port's parity driver. It runs what `npm run build` leaves in dist/.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { TokenBucket } from "./dist/bucket.js";
import { Channel } from "./dist/channel.js";
import { Lease } from "./dist/lease.js";

const open = ({ users, burst, interval, now, max_ttl }) =>
  new Channel(new Map(Object.entries(users)), new TokenBucket(burst, interval, now), new Lease(max_ttl));

function handle(channel, { op, token = "", ttl = 0, now = 0 }) {
  const { expiresAt, retryAfterMs, ...rest } = channel.handle(op, token, ttl, now);
  return { ...rest, expires_at: expiresAt, retry_after_ms: retryAfterMs };
}

async function readJson(socket) {
  const [line] = await once(createInterface({ input: socket }), "line");
  return JSON.parse(line);
}

const actions = {
  hello: () => ({ protocol: 1, capabilities: ["corpus", "client", "server"] }),

  decide({ input }) {
    try {
      const channel = open(input);
      return input.requests.map((request) => handle(channel, request));
    } catch (error) {
      if (error instanceof RangeError) return { refused: error.message };
      throw error;
    }
  },

  async serve({ config }) {
    const channel = open(config);
    const server = createServer(async (socket) => socket.end(`${JSON.stringify(handle(channel, await readJson(socket)))}\n`));
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return { port: server.address().port };
  },

  call({ port, request }) {
    const socket = connect(port, "127.0.0.1");
    socket.write(`${JSON.stringify(request)}\n`);
    return readJson(socket);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  console.log(JSON.stringify({ result: await actions[message.op](message) }));
}
