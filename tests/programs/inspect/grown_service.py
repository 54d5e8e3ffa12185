"""An HTTP service on a socket in its folder, which keeps every request's session."""

import http.server
import socketserver


class Session:
    def __init__(self, path):
        self.path = path
        self.history = [f"{path} step {step}" for step in range(300)]


sessions = {}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        sessions[self.path] = Session(self.path)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


with socketserver.ThreadingUnixStreamServer("socket", Handler) as server:
    print("ready", flush=True)
    server.serve_forever()
