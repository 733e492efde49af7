"""Whom the viewer's server refuses, and what one request cannot do to the others."""

import contextlib
import fcntl
import os
import select
import socket
from pathlib import Path

from program import EXAMPLE
from viewer import ViewCase

MAX_CONNECTIONS = 64


class ServerCase(ViewCase):
    def setUp(self):
        super().setUp()
        self.viewer = self.view(EXAMPLE)
        self.proc = Path(f"/proc/{self.viewer.process.pid}")

    def status(self, path="api/source", **request):
        return self.viewer.fetch(path, **request).status

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.viewer.port), 60))


class Admission(ServerCase):
    def test_it_listens_on_loopback_alone(self):
        own = {os.readlink(fd) for fd in (self.proc / "fd").iterdir()}
        lines = [
            line
            for table in self.proc.glob("net/tcp*")
            for line in table.read_text().splitlines()[1:]
        ]
        addresses = [words[1] for words in map(str.split, lines) if f"socket:[{words[9]}]" in own]
        self.assertEqual(addresses, [f"{socket.htonl(0x7F000001):08X}:{self.viewer.port:04X}"])

    def test_host_and_origin(self):
        own = f"127.0.0.1:{self.viewer.port}"
        cases = [
            ({"Origin": f"http://{own}"}, 200),
            ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),  # through a tunnel
            ({"Host": f"elsewhere.invalid:{self.viewer.port}"}, 403),
            ({"Origin": "http://elsewhere.invalid"}, 403),
            ({"Origin": "null"}, 403),
        ]
        for headers, status in cases:
            for path in "", "app.js", "api/source":
                self.assertEqual(self.status(path, headers=headers), status, (path, headers))

    def test_the_token(self):
        token = self.viewer.root.strip("/")
        for path in "/", "/app.js", "/api/source", f"/{token}", f"/{token[:-1]}x/api/source":
            response = self.viewer.fetch(path)
            self.assertEqual(response.status, 403, path)
            self.assertNotIn(token, f"{response.headers}{response.body}")

    def test_it_serves_no_file_but_its_own(self):
        (self.folder / "secret.js").write_text("secret")
        paths = "secret.js", "../secret.js", "%2e%2e%2fsecret.js", "frame/../app.js", "frame/"
        for path in *paths, f".{self.folder}/secret.js", "package.json", "test/viewer.mjs", "api/":
            self.assertEqual(self.status(path), 404, path)

    def test_every_reply_has_the_strict_headers(self):
        for path in "", "app.js", "api/source", "api/table", "absent", "/":
            headers = self.viewer.fetch(path).headers
            policy = dict(
                it.split(maxsplit=1) for it in headers["Content-Security-Policy"].split(";")
            )
            self.assertEqual(set(policy.values()), {"'none'", "'self'", "'script'"})
            for directive in "default-src", "base-uri", "form-action", "frame-ancestors":
                self.assertEqual(policy[directive], "'none'")
            self.assertEqual(headers["X-Content-Type-Options"], "nosniff")
            self.assertEqual(headers["Referrer-Policy"], "no-referrer")
            self.assertEqual(headers["Cross-Origin-Resource-Policy"], "same-origin")
            self.assertEqual(headers["Cache-Control"] == "no-store", path not in ("", "app.js"))
            self.assertNotIn("Access-Control-Allow-Origin", headers)


class BadRequests(ServerCase):
    def test_methods_and_sizes(self):
        self.assertEqual(self.status(method="HEAD"), 200)
        for method in "POST", "PUT", "DELETE", "OPTIONS":
            self.assertEqual(self.status(method=method), 405)
        self.assertEqual(self.status(headers={"Content-Length": str(1 << 40)}), 413)
        self.assertEqual(self.status("api/source?x=" + "x" * 65000), 200)
        self.assertEqual(self.status("api/source?x=" + "x" * 66000), 414)
        self.assertEqual(self.status("api/source?" + "x=1&" * 256), 200)
        self.assertEqual(self.status("api/source?" + "x=1&" * 257), 400)

    def test_what_is_no_request(self):
        start = f"GET {self.viewer.root} HTTP/1.1\r\n".encode()
        heads = [
            start + b"\r\n",
            start + b"no colon\r\n\r\n",
            start + b"X: " + b"x" * 300000 + b"\r\n\r\n",
            b"GET /" + b"x" * 300000 + b" HTTP/1.1\r\n\r\n",
        ]
        for head in heads:
            link = self.connect()
            with self.subTest(head[:60]), contextlib.suppress(ConnectionError):
                link.sendall(head)  # the server may hang up before it has all
                self.assertRegex(link.recv(12), rb"HTTP/1.1 4\d\d")
        self.assertEqual(self.status(), 200)

    def test_more_arguments_than_a_connection_has_room_for(self):
        with contextlib.suppress(ConnectionError):
            self.assertEqual(self.status("api/source?" + "x&" * 30000) // 100, 4)
        self.assertEqual(self.status(), 200)

    def test_arguments(self):
        cases = [
            ({"name": ""}, "'name' is missing"),
            ({"name": "thread"}, "did you mean"),
            ({"name": "threads\0"}, "NUL"),
            ({"limit": 10001}, "from 0 to 10000"),
            ({"offset": -1}, "'offset' takes"),
            ({"begin": "1.5"}, "whole number"),
            ({"end": 2**63 - 9}, "'end' takes"),
            ({"begin": 5, "end": 5}, "range is empty"),
            ({"tid": "1,,2"}, "tid takes numbers"),
            ({"where": "tid"}, "tid"),
            ({"sort": b"\xff<b>"}, "\ufffd<b>"),
        ]
        for params, message in cases:
            self.assertIn(message, self.viewer.error("table", **{"name": "threads", **params}))

    def test_connections_take_a_bounded_number_of_threads(self):
        links = [self.connect() for _ in range(2 * MAX_CONNECTIONS)]
        self.assertEqual(links[-1].recv(1), b"")
        self.assertLessEqual(len(list((self.proc / "task").iterdir())), MAX_CONNECTIONS + 2)


class SlowQueries(ServerCase):
    """A query of `state` lasts for as long as the test plays another run that builds its index."""

    def setUp(self):
        super().setUp()
        self.viewer.get("table", name="state", limit=1)
        [index] = self.folder.glob(".cache/tracemill/*.tmlh")
        index.unlink()
        lock = self.enterContext(open(f"{index}-lock", "w"))  # noqa: SIM115
        fcntl.flock(lock, fcntl.LOCK_EX)
        self.slow = [self.viewer.send("api/table?name=state") for _ in range(5)]
        self.waiting = self.viewer.send("api/source")
        while select.select([self.waiting.sock], [], [], 0.5)[0]:
            self.waiting.close()
            self.waiting = self.viewer.send("api/source")

    def test_they_leave_the_page_and_its_timeline_free(self):
        for path in "", "api/progress", "api/rows":
            self.assertEqual(self.status(path), 200)

    def test_they_are_cancelled_when_their_clients_leave(self):
        for link in self.slow:
            link.close()
        self.assertEqual(self.waiting.getresponse().status, 200)
        self.assertEqual(len(self.viewer.records("cpus")), 4)

    def test_they_do_not_hold_up_the_exit(self):
        self.viewer.process.terminate()
        self.assertEqual(self.viewer.process.wait(timeout=60), 0)
