"""A network between a browser and a site on this machine, which can fail in the ways that real ones do."""

import re
import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Lock, Thread
from urllib.parse import urlsplit

FILE_REQUEST = re.compile(rb"POST \S+/files/ ")
REQUEST = re.compile(rb"(GET|HEAD|POST) /")


class Relay(ThreadingTCPServer):
    """Counts in `files` the requests that carry a file."""

    daemon_threads = True

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.site, self.address = urlsplit(site), f"http://127.0.0.1:{self.server_address[1]}"
        self.files, self.lock = 0, Lock()
        self.mend()

    def fail(self, fault, after=0):
        """Once so many more files have passed:

        down    every request is cut
        silent  no request gets through, and no connection ends
        held    the same, for files only
        lost    files arrive, and their answers are cut
        """
        self.fault, self.last_good = fault, self.files + after

    def mend(self):
        self.fail(None)

    def fault_for(self, request):
        with self.lock:
            is_file = bool(FILE_REQUEST.match(request))
            self.files += is_file
            applies = self.files > self.last_good and (is_file or self.fault in ("down", "silent"))
            return self.fault if applies else None


class _Connection(BaseRequestHandler):
    fault = None

    def handle(self):
        with suppress(OSError), socket.create_connection((self.server.site.hostname, self.server.site.port)) as site:
            Thread(target=self.pass_answers, args=[site], daemon=True).start()
            while data := self.request.recv(2**16):
                if REQUEST.match(data):
                    self.fault = self.server.fault_for(data)
                if self.fault == "down":
                    break
                if self.fault not in ("silent", "held"):
                    site.sendall(data)
            site.shutdown(socket.SHUT_RDWR)

    def pass_answers(self, site):
        with suppress(OSError):
            while (data := site.recv(2**16)) and self.fault != "lost":
                self.request.sendall(data)
            if self.fault not in ("silent", "held"):
                self.request.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay(site):
    with Relay(site) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
