"""Requests through `wasi:http`. A handle must be dropped before the one that it came from."""

import re
from collections.abc import Callable

from componentize_py_types import Err, Ok
from prompthost import Error, _host
from prompthost.http import Request, Response
from prompthost_wit.imports.wasi.http_v0_2 import outgoing_handler, types
from prompthost_wit.imports.wasi.io_v0_2 import streams

from .values import data, optional, text, u64

# The most that `blocking-write-and-flush` takes.
_WRITE_CHUNK = 4096
_READ_CHUNK = 64 << 10
_URL = re.compile(r"(?is)(https?)://([^/?#]*)/?([^#]*)")

# What each of WASI's codes says of the backend.
_SLOW = "is too slow: it timed out"
_PROBLEMS = {
    "DnsError": "is down: its name does not resolve",
    "DestinationNotFound": "is down: its name does not resolve",
    "ConnectionRefused": "is down: it refused the connection",
    "ConnectionTerminated": "is down: it broke off the connection",
    "HttpResponseIncomplete": "is down: it broke off the connection",
    "TlsProtocolError": "is down: TLS failed",
    "TlsAlertReceived": "is down: TLS failed",
    "TlsCertificateError": "is down: its certificate is not trusted",
    "LoopDetected": "returned nonsense: too many redirects",
    "HttpProtocolError": "returned nonsense: not valid HTTP",
    "HttpResponseTransferCoding": "returned nonsense: not valid HTTP",
    "HttpResponseContentCoding": "returned nonsense: not valid HTTP",
    "HttpResponseHeaderSize": "returned nonsense: oversized headers",
    "HttpResponseHeaderSectionSize": "returned nonsense: oversized headers",
    "HttpResponseBodySize": "sent an answer that is too large for the host's size limit",
}
# The codes that blame a part of the request.
_INVALID_PARTS = {
    "HttpRequestUriInvalid": "URL",
    "HttpRequestUriTooLong": "URL",
    "HttpRequestMethodInvalid": "method",
    "HttpRequestBodySize": "body size",
    "HttpRequestLengthRequired": "body size",
    "HttpRequestHeaderSize": "header size",
    "HttpRequestHeaderSectionSize": "header size",
}


def start(request: Request) -> Callable[[], Response]:
    payload, limit = data(request.body), optional(u64, request.limit)
    outgoing = _outgoing(request, len(payload))
    body = outgoing.body()
    try:
        answer = outgoing_handler.handle(outgoing, None)
    except Err as error:
        raise _explain(error.value, request) from None
    try:
        with body.write() as stream:
            for at in range(0, len(payload), _WRITE_CHUNK):
                stream.blocking_write_and_flush(payload[at : at + _WRITE_CHUNK])
        types.OutgoingBody.finish(body, None)
    except Err:
        # The host has given up on the request, and the answer says why.
        pass
    return lambda: _finish(answer, request, limit)


def _outgoing(request: Request, length: int) -> types.OutgoingRequest:
    if not (parts := _URL.match(text(request.url))):
        raise _invalid(request, "scheme; use http:// or https://")
    scheme = types.Scheme_Http() if parts[1].lower() == "http" else types.Scheme_Https()
    headers = {text(name).lower(): text(it).encode() for name, it in request.headers.items()}
    if length:
        headers["content-length"] = b"%d" % length
    part = "header"
    try:
        outgoing = types.OutgoingRequest(types.Fields.from_list(list(headers.items())))
        part = "method"
        outgoing.set_method(types.Method_Other(text(request.method)))
        part = "URL"
        outgoing.set_scheme(scheme)
        outgoing.set_authority(parts[2])
        outgoing.set_path_with_query(f"/{parts[3]}")
    except Err:
        raise _invalid(request, part) from None
    return outgoing


def _finish(answer: types.FutureIncomingResponse, request: Request, limit: int | None) -> Response:
    with answer.subscribe() as ready:
        ready.block()
    match answer.get():
        case Ok(Ok(incoming)):
            pass
        case Ok(Err(code)):
            raise _explain(code, request)
        case _:
            raise RuntimeError("this request has failed already")
    headers: dict[str, str] = {}
    with answer, incoming:
        with incoming.headers() as fields:
            for name, raw in fields.entries():
                value = raw.decode(errors="replace")
                headers[name] = f"{headers[name]}, {value}" if name in headers else value
        with incoming.consume() as body, body.stream() as stream:
            payload = _read(stream, request, limit)
        return Response(incoming.status(), payload, headers)


def _read(stream: streams.InputStream, request: Request, limit: int | None) -> bytes:
    payload = bytearray()
    try:
        while limit is None or len(payload) <= limit:
            payload += stream.blocking_read(_READ_CHUNK)
    except Err as error:
        if isinstance(error.value, streams.StreamError_LastOperationFailed):
            code = types.http_error_code(error.value.value)
            raise _explain(code or types.ErrorCode_HttpResponseIncomplete(), request) from None
    return bytes(payload)


def _invalid(request: Request, part: str) -> Error:
    return Error("invalid-argument", f"the request to {request.place} has an invalid {part}")


def _explain(code: types.ErrorCode, request: Request) -> Error:
    name = type(code).__name__.removeprefix("ErrorCode_")
    if name == "HttpRequestDenied":
        return _host.request_not_granted(request.place)
    if name == "DestinationIpProhibited":
        why = (
            "because the name leads to a private address; set `private = true` in its `http` grant"
        )
        return Error("denied", f"the request to {request.place} is denied, {why}")
    if name in _INVALID_PARTS:
        return _invalid(request, _INVALID_PARTS[name])
    cause = code.value if isinstance(code, types.ErrorCode_InternalError) else None
    other = _SLOW if name.endswith("Timeout") else f"is down: {cause or 'it cannot be reached'}"
    return Error("unavailable", f"the backend at {request.place} {_PROBLEMS.get(name, other)}")
