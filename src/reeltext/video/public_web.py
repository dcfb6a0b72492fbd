"""Keeps the downloads that someone else's file names off this machine and its network."""

import ipaddress
import socket
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request

from yt_dlp.networking._urllib import HTTPHandler, UrllibRH
from yt_dlp.networking.exceptions import RequestError

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public_address(text: str) -> bool:
    """Whether an IP address is on the open internet, and not loopback, private or link-local."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):  # It may carry an IPv4 address.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


class PublicWeb:
    """The rule for one download: only public hosts, and the private ones that the user names."""

    def __init__(self, private_hosts: Collection[str]) -> None:
        self._allowed = {host.lower().strip("[]") for host in private_hosts}
        self.refused: str | None = None
        """The last host that was turned away. yt-dlp words errors anew, or hides them."""

    def addresses_of(self, host: str) -> list[str]:
        """A host's IP addresses. Raises RequestError if one is private and it is not allowed."""
        found = [str(one[4][0]) for one in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
        if host.lower() not in self._allowed and not all(map(is_public_address, found)):
            self.refused = host
            raise RequestError(f"{host} is a private host")
        return found

    def connect(self, address: tuple[str, int], *options: Any) -> socket.socket:
        """Connects to the very addresses that were checked, since a second look-up may differ."""
        host, port = address
        *others, last = self.addresses_of(host)
        for each in others:
            with suppress(OSError):
                return socket.create_connection((each, port), *options)
        return socket.create_connection((last, port), *options)

    def request_handler(self, **options: Any) -> UrllibRH:
        """A handler for yt-dlp that applies the rule to every request and every redirect."""
        return _PublicWebRH(self, **options)


class _PublicWebRH(UrllibRH):  # type: ignore[misc]
    def __init__(self, rule: PublicWeb, **options: Any) -> None:
        super().__init__(**options)
        self._rule = rule

    def _create_instance(self, **options: Any) -> Any:
        opener = super()._create_instance(**options)
        context = self._make_sslcontext(legacy_ssl_support=options.get("legacy_ssl_support"))
        opener.add_handler(_CheckedConnections(self._rule, context))
        return opener


class _CheckedConnections(HTTPHandler):  # type: ignore[misc]
    """Opens connections in place of yt-dlp's own handler, which comes later in the order."""

    handler_order = 400

    def __init__(self, rule: PublicWeb, context: object) -> None:
        super().__init__(context=context)
        self._rule = rule

    def http_request(self, request: Request) -> Request:
        # Behind a proxy the connection is the user's own, so the name is all that can be checked.
        with suppress(socket.gaierror):
            self._rule.addresses_of(urlsplit(request.full_url).hostname or "")
        return request

    https_request = http_request

    def ftp_open(self, request: Request) -> None:
        raise RequestError(f"unsupported URL: {request.full_url}")

    def do_open(self, connection_of: Callable[..., Any], request: Request, **options: Any) -> Any:
        def checked(*arguments: Any, **more: Any) -> Any:
            connection = connection_of(*arguments, **more)
            connection._create_connection = self._rule.connect
            return connection

        is_direct = request.host == Request(request.full_url).host
        return super().do_open(checked if is_direct else connection_of, request, **options)
