"""Site readers are tested through the real client. Their replies are synthetic unless a test says otherwise."""

import pytest

from echolocate import AsyncClient
from tests.support.client import configure
from tests.support.network import PUBLIC, Internet, TlsServer, certificate

HOSTS = (
    *("github.com", "api.github.com", "raw.githubusercontent.com", "arxiv.org", "mp.weixin.qq.com"),
    *("stackoverflow.com", "api.stackexchange.com", "news.ycombinator.com", "hn.algolia.com"),
)


@pytest.fixture
def web(tmp_path, monkeypatch):
    """One loopback server that answers for all of the sites and their APIs."""
    path, context = certificate(tmp_path, *HOSTS)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    with TlsServer(context) as server:
        server.internet = Internet(monkeypatch, tls_server=server)
        server.internet.names = {host: [PUBLIC] for host in HOSTS}
        yield server


@pytest.fixture
async def read(web):
    configure({"cloudRead": "never", "proxy": "off", "cache": False})
    async with AsyncClient() as client:
        yield client.read
