"""Turns a failed connection to a search server into a message that names the cause and the fix."""

import socket
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

from urllib3.util.ssl_match_hostname import CertificateError

from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.index.elastic.access import PRIVATE_CA, URL, with_port

# OpenSSL's X509_V_ERR codes
_OUT_OF_DATE = (9, 10)
_WRONG_NAME = (62, 64)
_STRICT_CHECKS = range(78, 95)

_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")  # by OpenSSL's version
_PROBE_SECONDS = 5


def network_error(url: str, error: BaseException) -> StoreError:
    """Both clients wrap the socket's own error, which says what happened."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError | CertificateError):
        cause = cause.__cause__ or cause.__context__
    match cause:
        case socket.gaierror():  # it may pass: a container's name resolves only while it runs
            return StoreUnavailable(
                f"The search server's host name, {urlsplit(url).hostname}, does not resolve. Check {URL}."
            )
        case ssl.SSLCertVerificationError() | CertificateError():
            return StoreError(f"Cannot trust the search server at {url}. {_certificate_problem(url, cause)}")
        case ssl.SSLError() if getattr(cause, "reason", None) in _NOT_TLS:
            return StoreError(f"The port of {url} does not use TLS. Write http:// in {URL}, or another port.")
        case ssl.SSLError() if cause.errno == ssl.SSL_ERROR_SSL:  # and not a connection that was cut
            return StoreError(f"TLS with {url} failed: {cause.reason}. Check the server's TLS settings.")
        case ConnectionResetError() if wrong_scheme := tls_expected(url):
            return wrong_scheme
    return StoreUnavailable(f"The search server at {url} does not answer. Start it, or check {URL}.")


def tls_expected(url: str) -> StoreError | None:
    """A TLS port hangs up on plain HTTP, as a server that is stopping does. A handshake tells them apart."""
    parts = urlsplit(with_port(url))
    if parts.scheme == "http" and parts.hostname and parts.port:
        with suppress(OSError):
            ssl.get_server_certificate((parts.hostname, parts.port), timeout=_PROBE_SECONDS)
            return StoreError(f"The port of {url} expects TLS. Write https:// in {URL}.")
    return None


def _certificate_problem(url: str, error: ssl.SSLCertVerificationError | CertificateError) -> str:
    if (
        isinstance(error, CertificateError) or error.verify_code in _WRONG_NAME
    ):  # urllib3 checks some names itself
        return f"Its certificate is not for {urlsplit(url).hostname}. Use one of the certificate's names in {URL}."
    detail = error.verify_message
    if error.verify_code in _OUT_OF_DATE:
        return f"The {detail}. Renew it, or correct this machine's clock."
    if error.verify_code in _STRICT_CHECKS:
        return (
            f"A certificate fails the strict checks of Python 3.13 and later: {detail}. "
            "Issue it again as docs/elasticsearch.md shows, or use Python 3.12."
        )
    return f"Its certificate is not from a known CA ({detail}). Set {PRIVATE_CA} to its CA's PEM file."
