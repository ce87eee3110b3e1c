"""One spelling for each URL, and the form of it that may leave the run."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv6Address
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urljoin, urlsplit

import idna

MAX_URL_CHARACTERS = 8192

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
_LEFT_AS_WRITTEN = "%/:?@!$&'()*+,;=[]"
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid)=")
# No list of the names that secrets go by is complete, so only these parameters are published.
_PUBLIC_PARAMETER = re.compile(
    r"(doc|document|file|article|attachment|item|report)?[_-]?(id|name|no|number)?"
    r"|download|format|lang|language|page|type|v|version|year",
    re.IGNORECASE,
)
# A long id may itself be the key to a shared file.
_PUBLIC_VALUE = re.compile(r"[\w ./()-]{1,24}|[\w ./()-]{1,200}\.pdf", re.IGNORECASE)


def is_url(text: str) -> bool:
    return text.lstrip()[:8].lower().startswith(("http://", "https://"))


def normalize(url: str) -> str | None:
    """Without login, fragment and default port. None for what is no http(s) URL."""
    try:
        parts = urlsplit(url.strip())
        host, port = _ascii_host(parts.hostname or ""), parts.port
        path = quote(parts.path, _LEFT_AS_WRITTEN) or "/"
        if "/." in path:  # or /open/../closed would pass robots.txt
            path = urlsplit(urljoin("http://host/", f".{path}")).path
        kept = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
        query = quote(kept, _LEFT_AS_WRITTEN)
    except ValueError:
        return None
    if parts.scheme not in _PORTS or not _HOST.fullmatch(host) or len(url) > MAX_URL_CHARACTERS:
        return None
    place = f"[{host}]" if ":" in host else host
    if port not in (None, _PORTS[parts.scheme]):
        place += f":{port}"
    return f"{parts.scheme}://{place}{path}" + (f"?{query}" if query else "")


def _ascii_host(host: str) -> str:
    if ":" in host:
        return str(IPv6Address(host))
    host = (host if host.isascii() else idna.encode(host, uts46=True).decode()).rstrip(".")
    with suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(host))  # 2130706433, 0x7f.1, 0177.0.0.1
    return host


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def origin_of(url: str) -> str:
    """Of a normalized URL: its scheme, host and port."""
    return url[: url.index("/", len("https://"))]


def site_of(url: str) -> str:
    return origin_of(url).partition("://")[2].removeprefix("www.")


def login_of(url: str) -> tuple[str, str] | None:
    parts = urlsplit(url.strip())
    if parts.username is None:
        return None
    return unquote(parts.username), unquote(parts.password or "")


def public_url(url: str) -> str:
    """Of a normalized URL: without signatures, tokens and session ids."""
    parts = urlsplit(url)
    pairs = [
        (name, value)
        for name, value in parse_qsl(parts.query)
        if name and _PUBLIC_PARAMETER.fullmatch(name) and _PUBLIC_VALUE.fullmatch(value)
    ]
    # Servlets append ;jsessionid=... to a segment, and ASP.NET inserts a segment (S(...)).
    path = re.sub(r";\w+=[^/]*|/\([A-Z]\([^/]*", "", parts.path)
    return SplitResult(parts.scheme, parts.netloc, path, urlencode(pairs, safe="/"), "").geturl()


def file_name(url: str, content: str) -> str:
    segments = re.split(r"[/\\]", unquote(urlsplit(public_url(url)).path).rstrip("/"))
    name = "".join(filter(str.isprintable, segments[-1]))[-200:]
    return name if name.lower().endswith(".pdf") else f"{name or 'document'}-{content[:8]}.pdf"
