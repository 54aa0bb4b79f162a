"""A parity driver for a counter, with the fault that its first argument names."""

import json
import os
import socket
import sys
import threading
import time

fault = sys.argv[1]


def answer(number):
    reply = {"next": number + 1 + (fault == "off by one" and number == 2), "ok": 1 if fault == "one for true" else True}
    return reply | {"id": os.getpid()} | ({"extra": None} if fault == "extra field" else {})


def serve(listener):
    while True:
        with listener.accept()[0] as connection:
            connection.sendall(json.dumps(answer(int(connection.recv(99)))).encode())


for line in sys.stdin:
    message = json.loads(line)
    if message["op"] == "hello":
        result = {"protocol": 1, "capabilities": ["corpus", "client", *["server"] * (fault != "no server")]}
    elif fault == "crash":
        sys.exit("the driver's last words")
    elif fault == "chatter":
        print("starting", flush=True)
    elif message["op"] == "decide":
        result = answer(message["input"])["next"]
    elif message["op"] == "serve":
        time.sleep(300 * (fault == "never comes up"))
        listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        result = {"port": listener.getsockname()[1]}
    else:
        with socket.create_connection(("127.0.0.1", message["port"])) as connection:
            connection.sendall(str(message["request"]).encode())
            result = json.loads(connection.recv(999))
    print(json.dumps({"result": result}), flush=True)
