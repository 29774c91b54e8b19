"""A stand-in for Grafana Pyroscope's push API on loopback, written from its documentation.

    pyroscope.py FOLDER

It prints its port, and then a line of JSON for each request. The profiles go to files in FOLDER.
While FOLDER/answer exists it says what to do: answer with that status, or "hang".
"""
import json
import re
import sys
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])


def fields(message):
    """The fields of a protobuf message in which all are length-delimited, as {number: [bytes]}."""
    found = {}
    position = 0

    def varint():
        nonlocal position
        value = shift = 0
        while True:
            byte = message[position]
            position += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    while position < len(message):
        tag = varint()
        assert tag & 7 == 2, "a field is not length-delimited"
        size = varint()
        assert position + size <= len(message), "a field is cut short"
        found.setdefault(tag >> 3, []).append(message[position:position + size])
        position += size
    return found


def read_series(message):
    series = fields(message)
    pairs = [(pair[1][0].decode(), pair[2][0].decode()) for pair in map(fields, series[1])]
    labels = dict(pairs)
    assert len(labels) == len(pairs) <= 30, "labels repeat, or are too many"
    assert all(re.fullmatch("[a-zA-Z_][a-zA-Z0-9_]*", name) for name in labels), "a bad name"
    assert all(0 < len(value.encode()) <= 2048 for value in labels.values()), "a bad value"
    assert "__name__" in labels and "service_name" in labels, "a required label is missing"
    (sample,) = map(fields, series[2])
    path = FOLDER / f"{uuid.UUID(sample[2][0].decode())}.pb.gz"
    path.write_bytes(sample[1][0])
    return {"labels": labels, "profile": str(path)}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        order = (FOLDER / "answer").read_text() if (FOLDER / "answer").exists() else "200"
        entry = {"headers": dict(self.headers), "path": self.path}
        try:
            assert self.path.endswith("/push.v1.PusherService/Push"), "no such endpoint"
            assert self.headers["Content-Type"] == "application/proto", "an unknown codec"
            entry["series"] = [read_series(series) for series in fields(body)[1]]
        except (AssertionError, LookupError, ValueError) as error:
            entry["error"] = repr(error)
            order = "400"
        sys.stdout.write(json.dumps(entry | {"answer": order}) + "\n")
        sys.stdout.flush()
        if order == "hang":
            time.sleep(600)
        # Some proxies do repeat the request in their errors.
        answer = b"" if order == "200" else f"refused {self.headers['Authorization']}".encode()
        self.send_response(int(order))
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *arguments):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
