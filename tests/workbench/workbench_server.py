"""`htmlql serve` as a real process, and its calls as the browser makes them."""

import os
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import requests

COMMAND = [sys.executable, "-m", "htmlql"]
STOCK = """<title>Stock</title><table><tr><th>Name<th>Price
<tr><td>Mug<td>6<tr><td>Jug<td>10<tr><td>Bowl<td>8</table>"""
ROWS = "out : {{Name => $N, Price => $P}} :- $U : {*{Name => $N, Price => $P}}."
# Neither ends in any time that a test could wait.
ENDLESS_JOIN = f"""n : {{$N}} :- $N in {set(range(200))}.
out : {{$A}} :- n : {{$A}}, n : {{$B}}, n : {{$C}}, n : {{$D}}, n : {{$E}}, $A + $B + $C + $D + $E < 0."""
ENDLESS_REGEX = f'out : {{$T}} :- $T = "{"a" * 60}!", $T ~ /^(a+)+$/.'


def environment(folder):
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    authority = folder / "authority.pem"
    trusted = {"REQUESTS_CA_BUNDLE": str(authority)} if authority.exists() else {}
    return (
        kept | {"XDG_CACHE_HOME": str(folder / ".cache"), "XDG_STATE_HOME": str(folder / ".state")} | trusted
    )


def htmlql(folder, *words):
    done = subprocess.run(
        [*COMMAND, *words], cwd=folder, env=environment(folder), capture_output=True, text=True, timeout=120
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Server:
    def __init__(self, folder, *words, stdin=""):
        self.folder = folder
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(
            [*COMMAND, "serve", *words], cwd=folder, env=environment(folder), text=True, **pipes
        )
        self.process.stdin.write(stdin)
        self.process.stdin.close()
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        parts = urlsplit(self.url)
        self.origin, self.port = f"http://{parts.netloc}", parts.port
        self.token = parse_qs(parts.query)["token"][0]

    def request(self, method, path, **options):
        with requests.Session() as http:
            http.trust_env = False
            return http.request(method, self.origin + path, timeout=120, **options)

    def post(self, action, **arguments):
        return self.request("POST", f"/api/{action}", json=arguments, headers={"X-Token": self.token})

    def call(self, action, **arguments):
        reply = self.post(action, **arguments)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def refusal(self, action, **arguments):
        reply = self.post(action, **arguments)
        assert reply.status_code == 400, reply.text
        return reply.json()["message"]

    def cells(self, text, sources=(), **more):
        run = self.call("run", job="any", project={"text": text, "sources": sources, **more})
        return self.call("rows", run=run["key"], name=run["name"])["cells"]

    def stop(self):
        """The workers share the server's standard error, so reading it to the end waits for them too."""
        self.process.terminate()
        with self.process:
            messages = self.process.stderr.read()
        assert self.process.returncode == 0 and "Traceback" not in messages, messages
        return messages
