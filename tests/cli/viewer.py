"""Starts `tracemill view`, and asks it what its page would."""

import http.client
import json
from urllib.parse import urlencode, urlsplit

from ctf_case import TraceCase


class Viewer:
    def __init__(self, case, *args, **options):
        self.case = case
        self.process = case.spawn(case.program, "view", *args, **options)
        self.url = self.process.stdout.readline().strip()
        if not self.url:
            case.fail(self.process.stderr.read())
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path

    def send(self, path, method="GET", headers=None, body=None):
        """Returns the connection, without waiting. PATH is from the page's, unless it is whole."""
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.case.addCleanup(link.close)
        link.request(method, path if path[:1] == "/" else self.root + path, body, headers or {})
        return link

    def fetch(self, path, **request):
        """Returns the response, with its `body`."""
        link = self.send(path, **request)
        response = link.getresponse()
        response.body = response.read()
        link.close()
        return response

    def reply(self, route, status=200, **params):
        response = self.fetch(f"api/{route}?{urlencode(params, doseq=True)}")
        self.case.assertEqual(response.status, status, response.body)
        return json.loads(response.body)

    def get(self, route, **params):
        return self.reply(route, **params)["result"]

    def error(self, route, status=400, **params):
        return self.reply(route, status, **params)["error"]

    def records(self, name, **params):
        """A table, as a dictionary for each row."""
        table = self.get("table", name=name, **params)
        names = [column["name"] for column in table["columns"]]
        return [dict(zip(names, row, strict=True)) for row in table["rows"]]


class ViewCase(TraceCase):
    def view(self, *args, **options):
        return Viewer(self, *args, "--no-open", **options)
