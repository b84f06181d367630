"""Warp's side of the mode warp-loaded. `wrp` embeds this file, and warp_session.c is the other end.

Importing Warp is slow, and a process cannot safely load one capture twice. So this imports it once, and
forks for each session. Its one argument is the descriptor of the socket on which sessions are asked for.
"""

import ctypes
import enum
import os
import selectors
import signal
import socket
import struct
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import warp as wp

FORMAT = 15
PR_SET_PDEATHSIG = 1
REQUEST = struct.Struct("=QQQ")  # a verb, and the sizes of the name and the bytes that follow
REPLY = struct.Struct("=QQ")  # whether it was done, and the size of the bytes or the error that follow


class Verb(enum.IntEnum):
    """What a session asks. The name is a path for the first, and a binding for the next two."""

    LOAD = 0
    SET = 1
    GET = 2
    LAUNCH = 3


class LoadedGraph:
    """A capture in Warp, reached through Warp's public calls alone."""

    def __init__(self, path: str) -> None:
        """Load it."""
        self.graph = wp.capture_load(path, device="cpu")
        self.sizes: dict[str, int] = {name: about["size"] for name, about in self.graph.params.items()}
        self.arrays: dict[int, wp.array] = {}

    def array_holding(self, contents: bytes) -> wp.array:
        """Return an array with these bytes. Each size has one, since making them takes most of a round."""
        if len(contents) not in self.arrays:
            self.arrays[len(contents)] = wp.empty(len(contents), dtype=wp.uint8, device="cpu")
        array = self.arrays[len(contents)]
        ctypes.memmove(array.ptr, contents, len(contents))
        return array

    def answer(self, verb: Verb, name: str, contents: bytes) -> bytes:
        """Set, get or launch, and return what was got."""
        if verb == Verb.GET:
            # A get that does nothing must not show what an earlier call left there.
            array = self.array_holding(b"\xee" * self.sizes[name])
            self.graph.get_param(name, array)
            return ctypes.string_at(array.ptr, self.sizes[name])
        if verb == Verb.SET:
            self.graph.set_param(name, self.array_holding(contents))
        else:
            wp.capture_launch(self.graph)
        return b""


def run_session(channel: socket.socket) -> None:
    """Answer requests until the other end closes."""
    requests = channel.makefile("rb")
    loaded = None
    while header := requests.read(REQUEST.size):
        verb, name_size, size = REQUEST.unpack(header)
        name, contents = os.fsdecode(requests.read(name_size)), requests.read(size)
        done, reply = True, b""
        try:
            if loaded and verb != Verb.LOAD:
                reply = loaded.answer(Verb(verb), name, contents)
            else:
                loaded = LoadedGraph(name)
        except (RuntimeError, KeyError, UnicodeError) as error:
            done, reply = False, f"{type(error).__name__}: {error}".encode(errors="replace")
        channel.sendall(REPLY.pack(done, len(reply)) + reply)


def become_session(channel: int, log: int) -> NoReturn:
    """Run a session in a fork, with what Warp prints as errors going to `log`."""
    try:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(log, sys.stderr.fileno())
        run_session(socket.socket(fileno=channel))
    except Exception as error:  # noqa: BLE001 - whatever it is, a fork must not return to the server's loop
        print(repr(error), file=sys.stderr, flush=True)
    os._exit(1)


def end_session(process: int, leash: int) -> None:
    """Kill its process if that still runs, and tell how it ended."""
    os.kill(process, signal.SIGKILL)
    status = os.waitpid(process, 0)[1]
    with socket.socket(fileno=leash) as listener:
        # One that has crashed waits for this. One that is done, or was stopped for a hang, has gone.
        if listener.recv(1):
            listener.send(struct.pack("=i", status))


def serve(requests: socket.socket) -> None:
    """Start a session for each request, which brings a channel, a leash and a log.

    The session lasts until its leash is written to or closed, and the server until `requests` is closed.
    """
    watched = selectors.DefaultSelector()
    watched.register(requests, selectors.EVENT_READ)
    while True:
        for ready, _ in watched.select():
            if ready.fileobj is not requests:
                watched.unregister(ready.fd)
                end_session(ready.data, ready.fd)
                continue
            message, descriptors, _, _ = socket.recv_fds(requests, 1, 3)
            if not message:
                return
            channel, leash, log = descriptors
            process = os.fork()
            if process == 0:
                become_session(channel, log)
            os.close(channel)
            os.close(log)
            watched.register(leash, selectors.EVENT_READ, process)


def empty_capture() -> bytes:
    """Return a capture of nothing. It owes nothing to the engine, whose faults must not turn into a skip."""
    sections = [struct.pack("<7I", FORMAT, 0, 0, 0, 0, 0, 0), bytes(4), bytes(4)]
    header = struct.pack("<4s3IQB39x", b"WRP1", FORMAT, 0, len(sections), 64, 1)
    table, offset = b"", len(header) + 32 * len(sections)
    for kind, section in enumerate(sections, 1):
        table += struct.pack("<I4x3Q", kind, offset, len(section), len(section))
        offset += len(section)
    return header + table + b"".join(sections)


def start_warp() -> None:
    """Exit with the reason unless this Warp reads our format."""
    with tempfile.TemporaryDirectory() as folder:
        wp.config.kernel_cache_dir = folder
        wp.init()
        path = Path(folder, "empty.wrp")
        path.write_bytes(empty_capture())
        try:
            LoadedGraph(str(path))
        except (RuntimeError, AttributeError):
            sys.exit(f"Warp {wp.__version__} does not read format {FORMAT}")


def main() -> None:
    """Send the name of this Warp, and then serve."""
    # Python's own handler would wait for a kernel that never returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests = socket.socket(fileno=int(sys.argv[1]))
    start_warp()
    requests.send(f"Warp {wp.__version__}".encode())
    serve(requests)


if __name__ == "__main__":
    main()
