"""A server on loopback that videos are fetched from, and the ways in which it can answer."""

import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIGNATURE = "s3cr3t-5ignature"


def answer(body=b"", status=200, **headers):
    """A whole HTTP answer. `Content_Length=None` leaves that header out."""
    headers = {"Content_Length": len(body)} | headers
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items() if value is not None]
    return f"HTTP/1.1 {status} X\r\n{''.join(lines)}\r\n".encode() + body


def chunked(body, end=b"0\r\n\r\n"):
    return answer(b"%x\r\n%s\r\n%s" % (len(body), body, end), Content_Length=None, Transfer_Encoding="chunked")


class Origin(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.asked, self.closing = {}, Counter(), threading.Event()

    def offer(self, *answers):
        """A signed address that gives these answers in turn, and then repeats the last.

        Each is bytes, or a function that is given the connection.
        """
        path = f"/{SIGNATURE}/{len(self.answers)}.mp4?signature={SIGNATURE}"
        self.answers[path] = answers
        return f"http://127.0.0.1:{self.server_port}{path}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answers = self.server.answers[self.path]
        chosen = answers[min(self.server.asked[self.path], len(answers) - 1)]
        self.server.asked[self.path] += 1
        with suppress(ConnectionError):
            if callable(chosen):
                chosen(self.wfile)
            else:
                self.wfile.write(chosen)


@contextmanager
def offering(tls=None):
    with Origin() as origin:
        if tls:
            origin.socket = tls.wrap_socket(origin.socket, server_side=True)
        threading.Thread(target=origin.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield origin
        finally:
            origin.closing.set()
            origin.shutdown()
