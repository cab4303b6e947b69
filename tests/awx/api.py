"""A double of as much of AWX's API as the role `awx` uses, on loopback."""

import base64
import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.awx import rules
from tests.awx.rules import RefusedError, require
from tests.awx.store import API, APPROVALS, EDGES, NODES, Store

VAULT_PASSWORD = secrets.token_hex()


class Api(HTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.store = Store(folder)
        self.password, self.token = secrets.token_hex(), secrets.token_hex()
        self.tokens = [self.token]  # every one that was ever issued; the id is the index
        self.revoked = set()
        self.writes = []

    def answer(self, method, address, authorization, body):
        parts = urlsplit(address)
        require(parts.path.startswith(API) and parts.path.endswith("/"), "detail", "not found", 404)
        kind, number, relation = (*parts.path.removeprefix(API).split("/"), "")[:3]
        if kind == "tokens":
            return self._log_in_or_out(authorization, number)
        valid = [f"Bearer {token}" for token in self.tokens if token not in self.revoked]
        require(authorization in valid, "detail", "not authenticated", 401)
        if method != "GET":
            self.writes.append((method, parts.path))

        items = self.store.all(kind)
        if not number:
            if method == "GET":
                return 200, _page(_matching(items, dict(parse_qsl(parts.query))))
            require(method == "POST" and kind != APPROVALS, "detail", "not allowed", 405)
            return 201, self.store.create(kind, body)
        item = next((item for item in items if item["id"] == int(number)), None)
        require(item, "detail", "not found", 404)
        if relation:
            return self._related(method, kind, item, relation, body)
        if kind == "project_updates":
            self.store.finish_sync(item)
        require(method in ("GET", "PATCH"), "detail", "not allowed", 405)
        return 200, item if method == "GET" else self.store.update(kind, item, body)

    def _related(self, method, kind, item, relation, body):
        store = self.store
        if relation == "survey_spec" and kind in ("job_templates", "workflow_job_templates"):
            if method == "POST":
                rules.check_survey(body)
                store.surveys[item["id"]] = body
            return 200, store.surveys.get(item["id"], {})
        if (kind, relation, method) == (NODES, "create_approval_template", "POST"):
            approval = store.create(APPROVALS, body)
            store.update(NODES, item, {"unified_job_template": approval["id"]})
            return 201, approval
        require(relation in {NODES: EDGES, "job_templates": ["credentials"]}.get(kind, ()), "detail", "not found", 404)
        if method == "GET":
            return 200, _page(store.linked(item, relation))
        store.link(item, relation, body["id"], remove=body.get("disassociate", False))
        return 204, None

    def _log_in_or_out(self, authorization, number):
        basic = base64.b64encode(f"admin:{self.password}".encode()).decode()
        require(authorization == f"Basic {basic}", "detail", "not authenticated", 401)
        if number:
            self.revoked.add(self.tokens[int(number)])
            return 204, None
        self.tokens.append(secrets.token_hex())
        return 201, {"id": len(self.tokens) - 1, "token": self.tokens[-1]}


def _matching(items, query):
    either = {field.removeprefix("or__"): value for field, value in query.items() if field.startswith("or__")}
    both = {field: value for field, value in query.items() if not field.startswith("or__")}
    return [
        item
        for item in items
        if all(str(item.get(field)) == value for field, value in both.items())
        and (not either or any(str(item.get(field)) == value for field, value in either.items()))
    ]


def _page(items):
    return {"count": len(items), "next": None, "previous": None, "results": items}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            status, reply = self.server.answer(self.command, self.path, self.headers["Authorization"], body)
        except RefusedError as refusal:
            status, reply = refusal.status, refusal.body
        self.send_response(status)
        self.send_header("X-API-Product-Name", "AWX")
        self.send_header("X-API-Product-Version", "24.6.1")
        self.end_headers()
        if reply is not None:
            self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = respond  # noqa: N815

    def log_message(self, *arguments):
        """`Api.writes` has what the tests need."""


@contextmanager
def serving(folder):
    """An AWX with an organization and its credentials, as an administrator would have left it."""
    with Api(folder) as api:
        organization = api.store.create("organizations", {"name": "Default"})["id"]
        for kind in ("ssh", "scm", "registry", "vault"):
            credential = {"name": f"lab {kind}", "kind": kind, "organization": organization}
            inputs = {"vault_password": VAULT_PASSWORD} if kind == "vault" else {}
            api.store.create("credentials", {**credential, "inputs": inputs})
        threading.Thread(target=api.serve_forever, daemon=True).start()
        try:
            yield api
        finally:
            api.shutdown()
