"""A data host on this machine, which tests can make misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = server.files.get(unquote(self.path), server.body)
        server.paths.append(unquote(self.path))
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(asked)
        start = asked if server.ranges else 0
        status = server.refusals.pop() if server.refusals else server.status
        self.send_response(status or (404 if not body else 206 if start else 200))
        self.send_header("Content-Length", len(body) - start)
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body[start : server.cut])

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(body=b""):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(
        body=body, files={}, cut=None, status=None, refusals=[], ranges=True, starts=[], paths=[]
    )
    server.address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
