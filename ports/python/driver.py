"""This port's parity driver. Run it with src/ on PYTHONPATH."""

import json
import socket
import socketserver
import sys
import threading
from typing import Any

from turnstile import Channel, Lease, TokenBucket

Json = dict[str, Any]


def open_channel(config: Json) -> Channel:
    bucket = TokenBucket(config["burst"], config["interval"], config["now"])
    return Channel(config["users"], bucket, Lease(config["max_ttl"]))


def handle(channel: Channel, request: Json) -> Json:
    reply = channel.handle(request["op"], request.get("token", ""), request.get("ttl", 0), request.get("now", 0))
    return {key: value for key, value in reply._asdict().items() if value is not None}


def decide(case: Json) -> Json | list[Json]:
    try:
        channel = open_channel(case)
    except ValueError as error:
        return {"refused": str(error)}
    return [handle(channel, request) for request in case["requests"]]


def serve(config: Json) -> Json:
    channel = open_channel(config)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            reply = handle(channel, json.loads(self.rfile.readline()))
            self.wfile.write(json.dumps(reply).encode() + b"\n")

    server = socketserver.TCPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"port": server.server_address[1]}


def call(port: int, request: Json) -> Any:
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as replies:
        connection.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(replies.readline())


def act(message: Json) -> Any:
    match message["op"]:
        case "hello":
            return {"protocol": 1, "capabilities": ["corpus", "client", "server"]}
        case "decide":
            return decide(message["input"])
        case "serve":
            return serve(message["config"])
        case "call":
            return call(message["port"], message["request"])
    raise ValueError(f"unknown op {message['op']}")


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"result": act(json.loads(line))}), flush=True)
