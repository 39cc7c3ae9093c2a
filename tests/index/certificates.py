"""A CA as `openssl req -x509` makes it by default, and the repair that the docs give for it."""

import re
import subprocess
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs" / "elasticsearch.md"


def ca_without_key_usage(folder):
    """Writes ca.pem and ca.key, and returns a file with a certificate for 127.0.0.1 and its key."""
    new = "openssl req -x509 -newkey rsa:2048 -noenc"
    script = f"""
        {new} -subj /CN=old-ca -keyout ca.key -out ca.pem
        {new} -subj /CN=server -keyout server.key -out server.crt -CA ca.pem -CAkey ca.key \
            -addext basicConstraints=CA:false -addext subjectAltName=IP:127.0.0.1
        cat server.key server.crt >server.pem"""
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return folder / "server.pem"


def add_key_usage(folder):
    script = re.search(r"```sh\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1]
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return folder / "new-ca.pem"
