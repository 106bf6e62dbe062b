import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate.net import system_proxy
from echolocate.net.policy import Policy
from echolocate.net.proxy import ProxyChoice, describe, ignored_pac, proxy_for
from echolocate.net.system_proxy import SystemProxy, from_macos, from_windows

A, B = "http://a.lan:1", "http://b.lan:2"


@pytest.fixture(autouse=True)
def system(monkeypatch):
    def use(settings):
        monkeypatch.setattr(system_proxy, "current", lambda: settings)

    use(SystemProxy())
    return use


@pytest.mark.parametrize(
    ("setting", "environ", "expected"),
    [
        ("", {}, ("", "")),
        (A, {"https_proxy": B}, (A, "the proxy setting")),
        (" OFF ", {"https_proxy": B}, ("", "the proxy setting")),
        ("", {"https_proxy": A, "HTTPS_PROXY": B}, (A, "https_proxy")),
        ("", {"https_proxy": "", "HTTPS_PROXY": B, "all_proxy": A}, (B, "HTTPS_PROXY")),
        ("", {"http_proxy": A, "ALL_PROXY": "socks5://b.lan"}, ("socks5://b.lan", "ALL_PROXY")),
        ("", {"http_proxy": A}, ("", "")),
        ("", {"https_proxy": ' "a.lan:1" '}, (A, "https_proxy")),
    ],
)
def test_precedence(setting, environ, expected):
    assert describe(setting, environ) == expected
    assert proxy_for("https://example.com/", setting, environ) == expected[0]


@pytest.mark.parametrize("host", ["localhost", "app.localhost", "127.9.9.9", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"])
def test_loopback_is_never_proxied(host):
    assert proxy_for(f"http://{host}:8080/", A, {}) == ""


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("localhost,127.0.0.1,::1,[::1], Example.com", "www.example.com", "notexample.com"),
        (".example.com", "example.com", "example.com.cn"),
        ("*.example.com", "a.b.example.com", "example.org"),
        ("example.com:8443", "example.com:8443", "example.com"),
        ("https://example.com/", "example.com", "example.org"),
        ("10.0.0.0/8", "10.2.3.4", "11.2.3.4"),
        ("169.254/16", "169.254.1.1", "169.255.1.1"),
        ("192.168.*;<local>", "192.168.1.5", "192.169.1.5"),
        ("192.168.*;<local>", "nas", "nas.example.com"),
        ("fd00::/8", "[fd00::5]", "[fe00::5]"),
        ("[fd00::5]:8443", "[fd00:0::5]:8443", "[fd00::5]"),
    ],
)
def test_no_proxy(no_proxy, direct, proxied):
    environ = {"https_proxy": A, "no_proxy": no_proxy, "NO_PROXY": "*"}
    assert proxy_for(f"https://{direct}/", "", environ) == ""
    assert proxy_for(f"https://{proxied}/", "", environ) == A


@pytest.mark.parametrize("host", ["example.com", "10.0.0.1", "[fd00::1]"])
def test_a_star_exempts_everything(host):
    assert proxy_for(f"https://{host}/", A, {"NO_PROXY": "*"}) == ""


@given(st.text("ab1.:[]/*?-, ²<>"), st.sampled_from(["a.b", "1.1.1.1", "[a::b]"]))
def test_no_bypass_list_breaks_the_choice(no_proxy, host):
    assert proxy_for(f"https://{host}/", A, {"no_proxy": no_proxy}) in (A, "")


@pytest.mark.parametrize(
    ("server", "expected"),
    [
        ("127.0.0.1:7890", "http://127.0.0.1:7890"),
        ("http://127.0.0.1:7890", "http://127.0.0.1:7890"),
        ("http=a.lan:1;https=b.lan:2;socks=c.lan:3", B),
        ("socks=127.0.0.1:10808", "socks5://127.0.0.1:10808"),
        ("ftp=a.lan:1", ""),
    ],
)
def test_windows_settings(system, server, expected):
    system(from_windows({"ProxyEnable": 1, "ProxyServer": server, "ProxyOverride": "*.cn;10.*;<local>"}))
    assert proxy_for("https://example.com/", "", {}) == expected
    assert proxy_for("https://example.cn/", "", {}) == ""
    assert proxy_for("https://example.com/", "off", {}) == ""
    assert proxy_for("https://example.cn/", "", {"https_proxy": A}) == A


def test_a_windows_proxy_that_is_switched_off(system):
    system(from_windows({"ProxyEnable": 0, "ProxyServer": "127.0.0.1:7890"}))
    assert describe("", {}) == ("", "")


def test_macos_settings(system):
    system(from_macos({"http": A, "socks": B}, lambda host: host.endswith(".local")))
    assert describe("", {}) == ("socks5://b.lan:2", "the macOS proxy settings")
    assert [proxy_for(f"http://{host}/", "", {}) for host in ("example.com", "nas.local")] == [A, ""]
    assert proxy_for("http://nas.local/", B, {}) == B


def test_a_pac_script_is_reported_only_while_nothing_else_chooses(monkeypatch):
    listing = "<dictionary> {\n  ProxyAutoConfigEnable : 1\n  ProxyAutoConfigURLString : http://a.lan/p.pac\n}"
    assert system_proxy.pac_in_scutil(listing.replace(": 1", ": 0")) == ""
    monkeypatch.setattr(system_proxy, "pac_url", lambda: system_proxy.pac_in_scutil(listing))
    assert ignored_pac("", {}) == "http://a.lan/p.pac"
    assert ignored_pac("off", {}) == ignored_pac("", {"https_proxy": A}) == ""


def test_a_policys_name_tells_the_guard_and_the_proxy_and_no_password():
    policies = [
        Policy("", {}),
        Policy("", {}, guarded=True),
        Policy("", {"http_proxy": "http://me:SECRET@a.lan"}, guarded=True),
        Policy("", {"http_proxy": "http://me:SECRET@a.lan", "no_proxy": "example.com"}, guarded=True),
        Policy(B, {}, guarded=True),
    ]
    names = {policy.name for policy in policies}
    assert len(names) == len(policies)
    assert "SECRET" not in str(names)


@given(st.sampled_from(["", "http://", "socks5://", "bad://"]), st.text("@:/#?%x "))
def test_a_password_is_never_described(scheme, marks):
    assert describe(f"{scheme}me:S3{marks}CRET@a.lan:1", {})[0] == f"{scheme or 'http://'}a.lan:1"


@pytest.mark.parametrize(("url", "port"), [("socks5://a.lan", 1080), ("socks://a.lan:80", 80), ("https://a.lan/", 443)])
def test_default_ports(url, port):
    assert ProxyChoice(url).locate().port == port
