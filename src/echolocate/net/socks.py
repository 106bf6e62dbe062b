"""Asking a SOCKS5 proxy for a connection. It is given the name, so it does the resolving."""

from __future__ import annotations

from typing import Any

from socksio import SOCKSError, socks5

from echolocate.net import errors
from echolocate.net.network import Stream
from echolocate.net.proxy import Choice


async def tunnel(stream: Stream, proxy: Choice, host: str, port: int) -> None:
    conversation = socks5.SOCKS5Connection()

    async def ask(request: Any) -> Any:
        conversation.send(request)
        stream.write(conversation.data_to_send())
        return conversation.receive_data(await stream.read(4096))

    credentials = proxy.locate().credentials
    methods = [socks5.SOCKS5AuthMethod.NO_AUTH_REQUIRED]
    methods += [socks5.SOCKS5AuthMethod.USERNAME_PASSWORD] if credentials else []
    try:
        method = (await ask(socks5.SOCKS5AuthMethodsRequest(methods))).method
        if method not in methods:
            raise errors.login_failure(proxy)
        if credentials and method == socks5.SOCKS5AuthMethod.USERNAME_PASSWORD:
            login = await ask(socks5.SOCKS5UsernamePasswordRequest(*credentials))
            if not login.success:
                raise errors.login_failure(proxy)
        reply = await ask(socks5.SOCKS5CommandRequest.from_address(socks5.SOCKS5Command.CONNECT, (host, port)))
    except SOCKSError:
        raise errors.proxy_failure(proxy, "did not answer in SOCKS5") from None
    if reply.reply_code != socks5.SOCKS5ReplyCode.SUCCEEDED:
        raise errors.host_failure(host, proxy, "could not be reached")
