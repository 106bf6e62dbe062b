"""A bare connection to a host, direct or through an HTTP or SOCKS5 proxy. It also tells why wreq could make none."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from socksio import SOCKSError, socks5

from echolocate.core.failure import Failure
from echolocate.net import errors, network, tls
from echolocate.net.network import Stream
from echolocate.net.policy import Destination
from echolocate.net.url import Url

_DIAGNOSIS_SECONDS = 1.5


async def open_stream(destination: Destination, addresses: Sequence[str], head: bytes = b"") -> Stream:
    """`addresses` are the host's, or behind a proxy the proxy's. Raises only `Failure`.

    `head` starts a plain HTTP request, and is sent first. An HTTP proxy gets it with no tunnel, which Squid refuses.
    """
    proxy = destination.proxy.locate() if destination.proxy.url else None
    stream = None
    try:
        try:
            stream = await network.connect(addresses, (proxy or destination.url).port)
            if proxy and proxy.scheme == "https":
                await _start_tls(stream, proxy.host)
        except OSError as error:
            if proxy:
                raise errors.proxy_failure(destination.proxy, errors.cause_of(error)) from None
            raise
        if proxy and proxy.scheme == "socks5h":
            await _ask_socks(stream, proxy, destination)
        elif proxy and head:
            head = _for_proxy(head, proxy, destination.url)
        elif proxy:
            await _ask_http(stream, proxy, destination)
        stream.writer.write(head)
        return stream
    except BaseException as error:
        if stream:
            stream.close()
        if isinstance(error, OSError | EOFError | asyncio.LimitOverrunError):
            raise errors.explain(error, destination) from None
        raise


async def diagnose(destination: Destination, addresses: Sequence[str]) -> Failure | None:
    """What goes wrong in connecting, if that shows quickly. No request is sent.

    wreq tells neither a proxy's status nor what is wrong with a certificate, so the steps are taken again here.
    """
    try:
        async with asyncio.timeout(_DIAGNOSIS_SECONDS):
            stream = await open_stream(destination, addresses)
            try:
                if destination.url.scheme == "https":
                    await _start_tls(stream, destination.url.host)
            finally:
                stream.close()
    except Failure as failure:
        return failure
    except TimeoutError:
        return None
    except OSError as error:
        return errors.explain(error, destination)
    return None


async def _start_tls(stream: Stream, host: str) -> None:
    await stream.writer.start_tls(await asyncio.to_thread(tls.context), server_hostname=host)


def _for_proxy(head: bytes, proxy: Url, site: Url) -> bytes:
    login = "".join(f"{name}: {value}\r\n" for name, value in proxy.basic_auth("Proxy-Authorization").items())
    return head.replace(b" /", f" {site.origin}/".encode(), 1).replace(b"\r\n", f"\r\n{login}".encode(), 1)


async def _ask_http(stream: Stream, proxy: Url, destination: Destination) -> None:
    place = destination.url.host_and_port
    headers = {"Host": place, **proxy.basic_auth("Proxy-Authorization")}
    lines = [f"CONNECT {place} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    stream.writer.write("\r\n".join(lines).encode())
    answer = re.match(rb"HTTP/\S+ +(\d{3})", await stream.reader.readuntil(b"\r\n\r\n"))
    if not answer:
        raise errors.proxy_failure(destination.proxy, "did not answer in HTTP")
    status = int(answer[1])
    if status in (401, 407):
        raise errors.login_failure(destination.proxy)
    if not 200 <= status < 300:
        raise errors.host_failure(destination, f"could not be reached: HTTP {status}")


async def _ask_socks(stream: Stream, proxy: Url, destination: Destination) -> None:
    conversation = socks5.SOCKS5Connection()

    async def ask(request: Any) -> Any:
        conversation.send(request)
        stream.writer.write(conversation.data_to_send())
        return conversation.receive_data(await stream.reader.read(4096))

    methods = [socks5.SOCKS5AuthMethod.NO_AUTH_REQUIRED]
    if proxy.credentials:
        methods.append(socks5.SOCKS5AuthMethod.USERNAME_PASSWORD)
    place = destination.url.host, destination.url.port
    try:
        method = (await ask(socks5.SOCKS5AuthMethodsRequest(methods))).method
        if method not in methods:
            raise errors.login_failure(destination.proxy)
        if proxy.credentials and method == socks5.SOCKS5AuthMethod.USERNAME_PASSWORD:
            login = await ask(socks5.SOCKS5UsernamePasswordRequest(*proxy.credentials))
            if not login.success:
                raise errors.login_failure(destination.proxy)
        reply = await ask(socks5.SOCKS5CommandRequest.from_address(socks5.SOCKS5Command.CONNECT, place))
    except SOCKSError:
        raise errors.proxy_failure(destination.proxy, "did not answer in SOCKS5") from None
    if reply.reply_code != socks5.SOCKS5ReplyCode.SUCCEEDED:
        raise errors.host_failure(destination, "could not be reached")
