"""Lets in only the holder of the token, on this machine, from this page."""

import hashlib
import hmac

from flask import Flask, Response, abort, request

LOOPBACK = ("127.0.0.1", "localhost")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# For pages that hold a student's own markup: whatever slips past the cleaning can neither run nor fetch.
INERT = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def protect(app: Flask, token: str) -> None:
    # Cookies ignore ports, so each server needs a name of its own.
    cookie = f"review-{hashlib.sha256(token.encode()).hexdigest()[:8]}"

    def is_token(text: str) -> bool:
        return hmac.compare_digest(text.encode(), token.encode())

    @app.before_request
    def check() -> None:
        # Any port will do, for the sake of SSH tunnels. Any other name could be DNS rebinding.
        if request.host.partition(":")[0] not in LOOPBACK:
            abort(403, "This page answers only as 127.0.0.1 or localhost. From another machine, use an SSH tunnel.")
        reading = request.method in ("GET", "HEAD")
        if reading and is_token(request.args.get("token", "")):
            return
        if not is_token(request.cookies.get(cookie, "")):
            abort(403, "Open the address that `autograder review` printed, with its token.")
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if foreign or not (reading or request.origin == f"http://{request.host}"):
            abort(403, "This request came from another site, so it was refused.")

    @app.after_request
    def restrict(response: Response) -> Response:
        if is_token(request.args.get("token", "")) and response.status_code != 403:
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response
