"""A LangSmith and OTLP receiver on 127.0.0.1."""

import json
import threading
from collections import defaultdict
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from redraft.runs.tracing.outbox import flush


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = []
        self.status = 200
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.answering.set()
        flush(30)
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has left is no error here."""

    def received(self, path=""):
        flush(30)
        return [(headers, body) for at, headers, body in self.posts if at.endswith(path)]

    def runs(self):
        found = defaultdict(dict)
        for headers, body in self.received("/runs/multipart"):
            form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
            for part in form.get_payload():
                _, run, *field = part.get_param("name", header="Content-Disposition").split(".")
                data = json.loads(part.get_payload(decode=True))
                found[run].update({field[0]: data} if field else {k: v for k, v in data.items() if v})
        return sorted(found.values(), key=lambda run: run["dotted_order"])

    def spans(self):
        requests = [ExportTraceServiceRequest.FromString(body) for _, body in self.received("/v1/traces")]
        scopes = [scope for each in requests for group in each.resource_spans for scope in group.scope_spans]
        return [span for scope in scopes for span in scope.spans]


def attributes(span):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in span.attributes}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.path, self.headers, body))
        self.do_GET()

    def do_GET(self):
        self.server.answering.wait()
        body = b"" if self.path.endswith("/v1/traces") else b"{}"
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
