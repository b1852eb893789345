"""Times /healthz and the queue page among slow uploads and silent connections: python -m benchmarks.slow_clients"""

import argparse
import resource
import socket
import time
from contextlib import ExitStack, suppress
from statistics import median

import psutil
import requests

from benchmarks.running_site import Site, site

UPLOADS, SILENT = 100, 200
UPLOAD_BYTES_A_TURN = 2048
TURN_SECONDS = 0.25
PATIENCE_SECONDS = 90
PAGES = ("/healthz", "/queue/")
QUIET_REQUESTS = 40
TRICKLING = b"GET / HTTP/1.1\r\nX-Long: "
# Silent before the first byte, in mid-header and in a form, or sending a header that never ends.
SILENT_STARTS = [
    b"",
    b"GET / HTTP/1.1\r\nHost: loc",
    b"POST /login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nusername=",
    TRICKLING,
]


def upload_start(running: Site) -> bytes:
    lines = [
        "POST /api/v1/videos HTTP/1.1",
        "Host: localhost",
        f"Authorization: {running.headers['Authorization']}",
        "Content-Type: multipart/form-data; boundary=boundary",
        f"Content-Length: {2**23}",
        "",
        "--boundary",
        'Content-Disposition: form-data; name="file"; filename="clip.mp4"',
        "",
    ]
    return "".join(f"{line}\r\n" for line in lines).encode()


def connect(stack: ExitStack, running: Site, start: bytes) -> socket.socket:
    client = stack.enter_context(socket.create_connection(("127.0.0.1", int(running.address.rpartition(":")[2]))))
    client.sendall(start)
    client.setblocking(False)
    return client


def still_open(client: socket.socket, more: bytes) -> bool:
    """Sends `more`, and drops any answer."""
    try:
        with suppress(BlockingIOError):
            client.send(more)
        while client.recv(4096):
            pass
    except BlockingIOError:
        return True
    except ConnectionError:
        pass
    return False


def time_pages(browser: requests.Session, address: str, times: dict[str, list[float]]) -> None:
    """Each on a new connection, which must find its way past the others."""
    for page in PAGES:
        began = time.perf_counter()
        browser.get(address + page, headers={"Connection": "close"}, timeout=PATIENCE_SECONDS).raise_for_status()
        times.setdefault(page, []).append(1000 * (time.perf_counter() - began))


def show(title: str, times: dict[str, list[float]]) -> None:
    figures = (f"{page} median {median(ms):.0f} ms, slowest {max(ms):.0f} ms" for page, ms in times.items())
    print(f"{title}: {'; '.join(figures)}")


def web_server_memory() -> int:
    processes = (child for child in psutil.Process().children(recursive=True) if "gunicorn" in child.cmdline())
    return sum(process.memory_full_info().pss for process in processes) // 2**20


def measure(running: Site, scale: int) -> None:
    browser, times = running.sign_in(), dict[str, list[float]]()
    while not browser.get(f"{running.address}/healthz").ok:
        time.sleep(TURN_SECONDS)
    running.settle()
    for _ in range(QUIET_REQUESTS):
        time_pages(browser, running.address, times)
    show(f"Alone ({web_server_memory()} MiB)", times)

    with ExitStack() as stack:
        began, times = time.perf_counter(), {}
        uploads = [connect(stack, running, upload_start(running)) for _ in range(scale * UPLOADS)]
        starts = SILENT_STARTS * (scale * SILENT // len(SILENT_STARTS))
        silent = {connect(stack, running, start): b"a" if start == TRICKLING else b"" for start in starts}
        while silent and time.perf_counter() - began < PATIENCE_SECONDS:
            time_pages(browser, running.address, times)
            uploads = [client for client in uploads if still_open(client, bytes(UPLOAD_BYTES_A_TURN))]
            silent = {client: more for client, more in silent.items() if still_open(client, more)}
            time.sleep(TURN_SECONDS)
        show(
            f"With {scale * UPLOADS} slow uploads and {len(starts)} silent connections ({web_server_memory()} MiB)",
            times,
        )
        print(f"After {time.perf_counter() - began:.0f} s, {len(silent)} silent connections are still open.")
        print(f"{len(uploads)} uploads are still arriving.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the numbers of clients")
    scale = parser.parse_args().scale
    with site(readers=1) as running:
        # Only now, so that the site starts with the usual limit.
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (scale * (UPLOADS + SILENT) + 256, hard))
        measure(running, scale)


if __name__ == "__main__":
    main()
