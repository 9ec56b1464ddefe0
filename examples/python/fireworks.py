#!/usr/bin/env python3
"""Schedules a row of fireworks on a Sparkwire server, through its control port."""

import argparse
import json
import socket
import sys
from pathlib import Path
from typing import Any


class Refusal(Exception):
    """The server would not follow a command."""


class ControlPort:
    """Sends one command at a time over a connection, and waits for its answer."""

    def __init__(self, connection: socket.socket) -> None:
        self._lines = connection.makefile("rw", encoding="utf-8", newline="\n")

    def send(self, op: str, **fields: object) -> dict[str, Any]:
        print(json.dumps({"op": op, **fields}), file=self._lines, flush=True)
        line = self._lines.readline()
        if not line:
            raise ConnectionError("the server closed the connection")
        answer: dict[str, Any] = json.loads(line)
        if not answer["ok"]:
            raise Refusal(answer["error"])
        return answer


def schedule_show(server: ControlPort, secret: str, effect: str) -> None:
    """Plays the effect five times from west to east, half a second apart."""
    clock = server.send("hello", secret=secret)
    for shot in range(5):
        tick = clock["tick"] + (shot + 1) * clock["tick_rate"] // 2
        answer = server.send("emit", effect=effect, at=[10 * (shot - 2), 8, 0], tick=tick)
        print(f"{effect} at tick {answer['tick']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int, help="the control port, on this machine")
    parser.add_argument("secret", type=Path, help="the file that holds the port's secret")
    parser.add_argument("--effect", default="fireworks")
    options = parser.parse_args()
    try:
        secret = options.secret.read_text(encoding="utf-8").strip()
        with socket.create_connection(("127.0.0.1", options.port)) as connection:
            schedule_show(ControlPort(connection), secret, options.effect)
    except (OSError, Refusal) as error:
        sys.exit(f"fireworks: {error}")


if __name__ == "__main__":
    main()
