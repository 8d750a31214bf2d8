"""Why an exchange with a server failed, and whether to try again."""

from __future__ import annotations

import os
import socket
import ssl
from collections.abc import Iterator
from http.client import IncompleteRead

import requests
import urllib3

from htmlql.web.compression import CUT_OFF
from htmlql.web.messages import NoResponseError, failure

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def unusable_authorities(bundle: object) -> NoResponseError | None:
    """The libraries report a bad file of certificate authorities as they would a bad connection."""
    if not isinstance(bundle, str) or os.path.isdir(bundle):
        return None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(bundle)
    except OSError as fault:
        problem = "it holds no PEM certificates" if isinstance(fault, ssl.SSLError) else fault.strerror
        variables = (name for name in _BUNDLE_VARIABLES if os.environ.get(name) == bundle)
        setting = next(variables, "the session's `verify`")
        return failure(f"{setting} names {bundle}, which cannot be used: {problem}")
    return None


def explained(error: BaseException, timeout: float) -> NoResponseError:
    """The failure in our own words, since the libraries' messages quote the URL with its secrets."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return failure(f"the certificate is not trusted: {cause.verify_message}")
        if isinstance(cause, socket.gaierror):
            return failure("the host's name was not found", transient=cause.errno == socket.EAI_AGAIN)
        if isinstance(cause, TimeoutError | urllib3.exceptions.ReadTimeoutError):
            return failure(f"timed out after {timeout:g} s; see --timeout", transient=True)
        if isinstance(cause, IncompleteRead | urllib3.exceptions.InvalidChunkLength):
            return failure(CUT_OFF, transient=True)
        if isinstance(cause, urllib3.exceptions.DecodeError):
            return failure("the reply's compression is damaged", transient=True)
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return failure(CUT_OFF, transient=True)
    through = " to the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
    detail = getattr(causes[-1], "strerror", None) or type(causes[-1]).__name__
    return failure(f"the connection{through} failed: {detail}", transient=not isinstance(error, ValueError))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
