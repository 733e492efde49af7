"""Plays lttng-relayd on loopback, for one session whose streams follow scripts."""

import contextlib
import socket
import struct
import threading
from collections import deque

from ctf_trace import metadata

CONNECT, LIST, ATTACH, INDEX, PACKET, METADATA, NEWS, CREATE = range(1, 9)
OK, RETRY, HUNG_UP, INACTIVE = 1, 2, 3, 5
NEW_METADATA, NEW_STREAM = 1, 2


class Trace:
    """Its metadata is sent a piece at a time, with "nothing new" between the pieces."""

    def __init__(self, *pieces, folder=b"box/demo"):
        self.folder = folder
        self.pieces = deque()
        self.declare(*pieces or [metadata()])

    def declare(self, *pieces):
        for piece in pieces:
            self.pieces += [piece.encode(), b""]


class Relay:
    """A script says what a stream has, each time that the viewer asks for its next packet:

    bytes       that packet
    a number    nothing before that time
    None        nothing yet
    an Event    nothing until it is set
    a function  is called, and the script goes on

    The stream ends with its script, and the session with its last stream.
    """

    def __init__(self, minor=13):
        self.minor = minor
        self.sessions = [(1, 1000, "box", "demo")]  # id, timer in us, host, name
        self.replies = {}  # by command: bytes to send instead of the right ones
        self.seek = None
        self.byte_limit = None  # it hangs up after so many
        self.sent_count = 0
        self.streams, self.news, self.scripts, self.files = [], [], {}, {}
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"net://127.0.0.1:{self.listener.getsockname()[1]}"
        self.url = f"{self.address}/host/box/demo"
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()

    def add(self, trace, *script):
        if trace not in self.streams:
            self.announce(trace, is_metadata=True)
        self.scripts[self.announce(trace, is_metadata=False)] = deque(script)

    def announce(self, trace, is_metadata):
        number = len(self.streams)
        self.streams.append(trace)
        name = "metadata" if is_metadata else f"chan_{number}"
        head = struct.pack(">QQI", number, self.streams.index(trace), is_metadata)
        self.news.append(head + struct.pack("4096s255s", trace.folder, name.encode()))
        return number

    def hang_up(self):
        raise ConnectionAbortedError

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                viewer = self.listener.accept()[0]
                with viewer, contextlib.suppress(ConnectionError):
                    self.converse(viewer)

    def converse(self, viewer):
        answers = [self.greet, self.list, self.attach, self.index, self.packet, self.metadata]
        answers += [self.take_news, lambda _: struct.pack(">I", OK)]
        while head := viewer.recv(16, socket.MSG_WAITALL):
            size, command, _ = struct.unpack(">QII", head)
            request = viewer.recv(size, socket.MSG_WAITALL) if size else b""
            reply = self.replies.get(command) or answers[command - 1](request)
            if self.byte_limit is not None and self.sent_count + len(reply) > self.byte_limit:
                viewer.sendall(reply[: self.byte_limit - self.sent_count])
                return
            self.sent_count += len(reply)
            viewer.sendall(reply)

    def greet(self, _):
        return struct.pack(">QIII", 7, 2, self.minor, 1)

    def list(self, _):
        reply = struct.pack(">I", len(self.sessions))
        for number, timer, host, name in self.sessions:
            reply += struct.pack(">QIII", number, timer, 0, 3)
            if self.minor < 15:
                reply += struct.pack("64s255s", host.encode(), name.encode())
            else:
                reply += struct.pack(">III", len(host), len(name), 0) + (host + name).encode()
        return reply

    def attach(self, request):
        self.seek = struct.unpack(">QQI", request)[2]
        return self.send_news()

    def send_news(self):
        news, self.news = self.news, []
        return struct.pack(">II", OK, len(news)) + b"".join(news)

    def take_news(self, _):
        if self.news:
            return self.send_news()
        return struct.pack(">II", 2 if any(self.scripts.values()) else 4, 0)

    def metadata(self, request):
        pieces = self.streams[struct.unpack(">Q", request)[0]].pieces
        piece = pieces.popleft() if pieces else b""
        return struct.pack(">QI", len(piece), OK if piece else 2) + piece

    def next_step(self, script):
        """Returns the status, the packet and the time."""
        while script:
            step = script[0]
            if isinstance(step, threading.Event) and not step.is_set():
                return RETRY, b"", 0
            script.popleft()
            if isinstance(step, bytes):
                return OK, step, 0
            if isinstance(step, int):
                return INACTIVE, b"", step
            if step is None:
                return RETRY, b"", 0
            if callable(step):
                step()
        return HUNG_UP, b"", 0

    def index(self, request):
        number = struct.unpack(">Q", request)[0]
        status, data, time = self.next_step(self.scripts[number])
        before = self.files.get(number, b"")
        self.files[number] = before + data
        flags = NEW_METADATA * any(self.streams[number].pieces) | NEW_STREAM * bool(self.news)
        bits = 8 * len(data)
        return struct.pack(">7Q2I", len(before), bits, bits, 0, time, 0, 0, status, flags)

    def packet(self, request):
        number, offset, size = struct.unpack(">QQI", request)
        data = self.files[number][offset : offset + size]
        return struct.pack(">III", OK, len(data), 0) + data
