"""Keeps what a release promised in `tests/stored/release-COMMIT.zip`, for `test_releases.py`.

usage: PYTHON tests/releases/freeze.py CHECKOUT, where PYTHON has the release in CHECKOUT installed.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS))

TEAS = "out : {{Tea => $T, Price => $P}} :- $U : {*$T<$L>}, $L : {*Price => $P}."
CARDS = 'examples/site/catalogue-1.html "name=Spring Sencha" price=9.80 badge=New'
ACME = "-e 'out : {$X => $W} :- acme : {{Part => \"29021\", Price => $X, Weight => $W}}.' --set Portal=PORTAL"
STORED = {
    "repository": (
        f"htmlql run -e '{TEAS}' SHOP/catalogue-1.html --cache kept",
        f"htmlql run -e '{TEAS}' SHOP/catalogue-1.html --cache kept --offline",
    ),
    "archive": (
        f"htmlql run -e '{TEAS}' SHOP/catalogue-1.html --no-cache --record shop.warc.gz",
        f"htmlql run -e '{TEAS}' shop.warc.gz",
    ),
    "cm": (
        "htmlql show SHOP/teas/assam.html SHOP/shipping.html --no-cache -o shop.cm",
        "htmlql show shop.cm",
    ),
    "wrapper": (
        "htmlql learn examples/site/teas --example examples/site/teas/assam.html "
        '"name=Assam Breakfast" price=6.50 origin=India -o fields.hql',
        "htmlql run fields.hql examples/site/teas --format csv",
    ),
    "wrapper of records": (
        f"htmlql learn --records --example {CARDS} -o records.hql",
        "htmlql run records.hql 'examples/site/catalogue-*.html' --format csv",
    ),
    "site map": (
        f"htmlql run --site examples/portal/acme.toml {ACME} --no-cache --record acme.warc.gz",
        f"htmlql run --site examples/portal/acme.toml {ACME} acme.warc.gz",
    ),
    "standalone script": (
        f"htmlql compile -e '{TEAS}' --standalone SHOP/catalogue-1.html --no-cache -o teas.py",
        "python teas.py",
    ),
    "benchmark run": (
        "htmlql bench q1 --only auto --repeat 1 --json bench.json",
        "htmlql bench --load bench.json | grep '^q1'",
    ),
}
"""For each format, a command that stores it while the servers run, and one that opens it without them."""


def serve(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def stored_answers():
    from functools import partial
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    from manual_examples import run_command

    shop = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="examples/site"))
    servers = {
        "SHOP": serve(shop),
        "PORTAL": serve(runpy.run_path("examples/portal/server.py")["make_server"]()),
    }

    def addressed(command):
        return re.sub("SHOP|PORTAL", lambda name: f"http://127.0.0.1:{servers[name[0]].server_port}", command)

    for storing, _ in STORED.values():
        run_command(addressed(storing))
    for server in servers.values():
        server.shutdown()
        server.server_close()
    return {
        name: [addressed(opening), run_command(addressed(opening)).replace(Path.cwd().as_uri(), "...")]
        for name, (_, opening) in STORED.items()
    }


def freeze(checkout):
    import public_interface

    commit = subprocess.check_output(
        ["git", "rev-parse", "--short=7", "HEAD"], cwd=checkout, text=True
    ).strip()
    manual = [checkout / "README.rst", *(checkout / "docs").glob("*.rst")]
    words = set(
        re.findall(r"\w+", " ".join(re.findall(r"(?s)``.+?``", "".join(map(Path.read_text, manual)))))
    )

    def is_promised(name):
        """An attribute that the manual does not name is not public."""
        return "." not in name or name.rpartition(".")[2] in words

    with TemporaryDirectory() as folder:
        os.chdir(folder)
        shutil.copytree(checkout / "examples", "examples", ignore=shutil.ignore_patterns("__pycache__"))
        os.mkdir("manual")
        for page in manual:
            shutil.copy(page, "manual")
        promises = {
            "names": sorted(filter(is_promised, public_interface.names())),
            "signatures": {
                name: found for name, found in public_interface.signatures().items() if is_promised(name)
            },
            "stored": stored_answers(),
        }
        Path("promises.json").write_text(json.dumps(promises, indent=1))
        shutil.make_archive(str(TESTS / f"stored/release-{commit}"), "zip")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve())
