import functools
import gzip
import inspect
import select
import socket
import socketserver
import ssl
import struct
import threading

import anyio
import httpx
import pytest
import trustme

from tests.stage import audit, tool_result, typed, voiced
from tests.world import GUIDE, World, calls
from voiced.brake import Reason
from voiced.config import Site
from voiced.errors import VoicedError
from voiced.gateway import transport
from voiced.gateway.proxy import Proxies
from voiced.gateway.sites import SiteList
from voiced.networks import is_local

pytestmark = pytest.mark.anyio
PACKED = gzip.compress(GUIDE.encode())


async def test_a_hold_that_begins_during_the_tls_handshake_keeps_the_request(world, monkeypatch):
    authority, server_side, client_side = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.create_default_context(),
    )
    authority.issue_cert("127.0.0.1").configure_cert(server_side)
    authority.configure_trust(client_side)
    monkeypatch.setattr(transport, "_tls_context", lambda only_p256: client_side)
    with World(tls=server_side).running() as site:
        world.script.append(site.fetches("/guide"))
        async with typed(world) as stage:
            task, held_write, gate = stage.begin(), anyio.Event(), stage.brake.gate
            await site.until(lambda: site.connections)
            await anyio.wait_all_tasks_blocked()
            monkeypatch.setattr(stage.brake, "gate", lambda **how: held_write.set() or gate(**how))
            stage.brake.shut(Reason.VOICE)
            site.may_shake_hands.set()
            with anyio.fail_after(10):
                await held_write.wait()
            stage.core.stop()
            await task.done.wait()
        assert not site.requests
    assert audit("end")[0]["sent"] == {"model": 1}


async def test_a_site_gets_no_cookies_credentials_or_model_key(world, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    world.pages["/moved"] = (302, {"Location": "/guide", "Set-Cookie": "id=1"}, b"")
    world.url = world.url.replace("//", "//name:word@")
    reply = world.fetches("/moved")
    world.url = world.url.replace("name:word@", "")
    assert "年满十六周岁" in await tool_result(world, reply)
    assert world.requests[0].headers["authorization"] == "Bearer secret"
    assert not any({"cookie", "authorization"} & request.headers.keys() for request in world.requests[1:-1])


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((302, {"Location": "/page"}, b""), "redirects in a loop"),
        ((302, {"Location": "file:///etc/hostname"}, b""), "not an http"),
        ((403, {}, b""), "needs a login"),
        ((500, {}, b""), "HTTP 500"),
        ((200, {"Content-Type": "image/png"}, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), "can be read"),
        ((200, {"Content-Type": "text/html"}, b"<html><script>go()</script></html>"), "no readable text"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(6_000_000))), "larger than 5 MB"),
        ((200, {"Content-Encoding": "gzip"}, PACKED[:-40]), "broke off"),
        ((200, {"Content-Encoding": "gzip"}, PACKED + PACKED[:1]), "compressed reply broke off"),
        ((200, {"Content-Encoding": "gzip"}, PACKED[:-8] + bytes(8)), "is damaged"),
        ((200, {"Content-Encoding": "br"}, GUIDE.encode()), "not asked for"),
        ((206, {"Content-Range": "bytes 0-499/900"}, GUIDE.encode()[:500]), "only a part"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_model_is_told_why_a_page_failed(world, page, cause):
    world.pages["/page"] = page
    assert cause in await tool_result(world, world.fetches("/page"))


@pytest.mark.parametrize(
    "page",
    [
        (200, {"Content-Encoding": "gzip"}, b"".join(gzip.compress(line.encode()) for line in GUIDE.splitlines())),
        (200, {"Content-Encoding": "gzip"}, PACKED + b"\r\n\0"),
        (206, {"Content-Range": f"bytes 0-{len(GUIDE.encode()) - 1}/{len(GUIDE.encode())}"}, GUIDE.encode()),
    ],
    ids=["members", "padding", "range"],
)
async def test_a_page_in_an_odd_wrapping_is_read_to_its_end(world, page):
    world.pages["/page"] = page
    assert "政务服务中心" in await tool_result(world, world.fetches("/page"))


async def test_a_slow_page_times_out_and_is_closed(world):
    assert "did not finish" in await tool_result(world, world.fetches("/slow"), budget={"request_timeout_s": 0.2})
    await world.until(lambda: world.hung_up)


@pytest.mark.parametrize(
    ("address", "is_listed"),
    [
        ("http://www.gov.cn", True),
        ("https://RSJ.Beijing.GOV.cn.:8443/a", True),
        ("http://政务.gov.cn", True),
        ("http://evilgov.cn", False),
        ("http://www.gov.cn.example.test", False),
        ("http://www.gov.cn@example.test", False),
    ],
)
def test_hosts_match_by_label(address, is_listed):
    assert bool(SiteList([Site(host="*.gov.cn")]).find(httpx.URL(address))) == is_listed


async def unknown(host):
    raise socket.gaierror


def public_site(port):
    """A reply that fetches from a site which only the proxy can find, and the settings for it."""
    sites = [{"host": "city.test", "level": "S1", "min_interval_s": 0}]
    return calls(("fetch_page", {"url": f"http://city.test:{port}/guide"})), {"sites": sites, "resolve": unknown}


async def test_a_site_is_reached_through_the_proxy_and_the_log_says_so_but_loopback_never_is(world):
    reply, changes = public_site(8000)
    with World().running() as proxy:
        await tool_result(world, reply, proxies={"http": proxy.url.replace("//", "//me:hunter2@")}, **changes)
    assert [request.target for request in proxy.requests] == [
        f"http://city.test:8000/{path}" for path in ("robots.txt", "guide")
    ]
    assert [entry.get("proxy") for entry in audit("sent")] == [None, proxy.url, proxy.url, None]
    assert f"/guide through the proxy {proxy.url}" in voiced("log").stdout


@pytest.mark.parametrize(
    "host", "127.0.0.1 localhost ::1 192.168.1.9 10.0.0.1 100.64.0.1 fe80::1 nas ha.local pi.home.arpa".split()
)
def test_the_users_own_network_needs_no_entry_in_no_proxy(host):
    assert Proxies({"all": "127.0.0.1:1"}).choose("https", host, 443) is None


@pytest.mark.parametrize(("address", "is_own"), [("192.168.1.9", True), ("198.18.0.7", False), ("0.0.0.0", False)])
async def test_a_model_with_a_public_name_is_known_as_the_users_own_by_its_address(world, monkeypatch, address, is_own):
    connect = anyio.connect_tcp

    async def resolve(host):
        return [address]

    monkeypatch.setattr(
        anyio, "connect_tcp", lambda remote_host, remote_port, **options: connect("127.0.0.1", remote_port)
    )
    llm = {"base_url": f"http://gpu.family.test:{world.server_port}/v1", "model": "scripted", "api_key_env": None}
    with World().running() as proxy:
        async with typed(world, proxies={"http": proxy.url}, resolve=resolve, llm=llm) as stage:
            await stage.ask()
    assert (len(world.chats), len(proxy.chats)) == (is_own, not is_own)


class Socks5(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        client.recv(16)
        client.sendall(b"\5\0")
        (port,) = struct.unpack(">H", client.recv(64)[-2:])
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as target:
            client.sendall(b"\5\0\0\1" + bytes(6))
            while data := (source := select.select([client, target], [], [])[0][0]).recv(65536):
                (target if source is client else client).sendall(data)


async def test_requests_go_through_a_socks_proxy(world):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks5) as proxy:
        proxy.ports = []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        reply, changes = public_site(world.server_port)
        proxies = {"all": f"socks://127.0.0.1:{proxy.server_address[1]}"}
        assert "年满十六周岁" in await tool_result(world, reply, proxies=proxies, **changes)
        proxy.shutdown()
    assert proxy.ports == [world.server_port] * 2


@pytest.mark.parametrize(
    ("bypass", "is_direct"),
    [
        ("gov.cn", True),
        (".gov.cn", True),
        ("*.gov.cn", True),
        ("a, www.gov.cn:80", True),
        ("*", True),
        ("ov.cn", False),
    ],
)
def test_the_bypass_list(bypass, is_direct):
    assert (Proxies({"http": "127.0.0.1:1", "no": bypass}).choose("http", "www.gov.cn", 80) is None) == is_direct


def test_a_bad_proxy_is_named_without_its_password():
    with pytest.raises(VoicedError, match="HTTPS_PROXY") as caught:
        Proxies({"https": "ftp://me:secret@127.0.0.1"})
    assert "secret" not in str(caught.value)


async def test_a_gzipped_page_is_read(world):
    world.pages["/page"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(GUIDE.encode()))
    assert "年满十六周岁" in await tool_result(world, world.fetches("/page"))


async def test_an_endless_body_is_cut_off_at_the_limit(world):
    assert "larger than 5 MB" in await tool_result(world, world.fetches("/endless"))


async def test_a_chain_of_redirects_ends_after_five(world):
    world.pages |= {f"/{step}": (302, {"Location": f"/{step + 1}"}, b"") for step in range(20)}
    assert "more than 5 times" in await tool_result(world, world.fetches("/0"))
    assert len(world.paths) == 6


@pytest.mark.parametrize(
    ("lists", "cause"),
    [
        ({"deny": {"hosts": ["127.0.0.1"]}}, "deny list"),
        ({"deny": {"tools": ["fetch_page"]}}, "forbids the tool"),
        ({"allow": {"tools": ["search_public_info"]}}, "forbids the tool"),
        ({"deny": {"kinds": ["read"]}}, "of the kind"),
        ({"allow": {"kinds": ["search"]}}, "of the kind"),
        ({"sites": [{"host": "*", "level": "S1"}]}, "not on the site list"),
    ],
)
async def test_the_users_lists_refuse_and_the_model_is_told_why(world, lists, cause):
    assert cause in await tool_result(world, world.fetches("/guide"), **lists)
    assert len(world.requests) == len(world.chats)
    assert "denied" in [entry["status"] for entry in audit("result")]


async def test_a_misspelt_tool_in_a_list_is_an_error(world):
    with pytest.raises(VoicedError, match="unknown tool, fetchpage"):
        await tool_result(world, [], deny={"tools": ["fetchpage"]})


async def test_a_public_name_that_leads_to_a_private_address_is_refused(world):
    async def resolve(host):
        return ["127.0.0.1"]

    reply = calls(("fetch_page", {"url": f"http://city.test:{world.server_port}/guide"}))
    sites = [{"host": "city.test", "level": "S1", "min_interval_s": 0}]
    assert "private address 127.0.0.1" in await tool_result(world, reply, resolve=resolve, sites=sites)
    assert world.connections == len(world.chats)
    # A proxy looks names up itself, and is on a private address as a rule.
    with World().running() as proxy:
        await tool_result(world, reply, resolve=resolve, sites=sites, proxies={"http": proxy.url, "no": "127.0.0.1"})
    assert proxy.paths == ["/guide"]


@pytest.mark.parametrize("address", ["198.18.0.7", "fc00::7"])
async def test_fake_ip_dns_works_and_the_checked_address_is_the_one_dialled(world, monkeypatch, address):
    dialled, connect = [], anyio.connect_tcp

    async def resolve(host):
        return [address]

    def to_loopback(remote_host, remote_port, **options):
        dialled.append(remote_host)
        return connect("127.0.0.1", world.server_port)

    monkeypatch.setattr(anyio, "connect_tcp", to_loopback)
    reply, sites = (
        calls(("fetch_page", {"url": "http://city.test/guide"})),
        [{"host": "city.test", "level": "S1", "min_interval_s": 0}],
    )
    assert "年满十六周岁" in await tool_result(world, reply, resolve=resolve, sites=sites)
    assert dialled[1:3] == [address] * 2


@pytest.mark.parametrize(
    "host", "10.0.0.1 100.64.0.1 ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 fd00::1 nas nas.local 127.1 0x7f.0x1".split()
)
def test_hosts_on_the_users_own_network_are_known_by_their_spelling(host):
    assert is_local(host)
    assert not is_local("www.gov.cn")


@pytest.mark.parametrize(
    ("budget", "cause", "pages"), [({"max_pages": 2}, "max_pages", 2), ({"max_bytes": 1000}, "max_bytes", 2)]
)
async def test_out_of_pages_or_bytes_the_model_must_sum_up(world, budget, cause, pages):
    reply = world.fetches(*(f"/guide?{number}" for number in range(4)))
    assert cause in await tool_result(world, reply, budget={**budget, "max_parallel_calls": 1})
    assert (len(world.paths), world.requests[-1].json["tool_choice"]) == (pages, "none")


async def test_a_site_that_garbles_its_key_share_is_tried_again_on_p256_and_still_verified(
    world, monkeypatch, tmp_path
):
    authority, server_side, start_tls = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        anyio.streams.tls.TLSStream.wrap,
    )
    authority.issue_cert("127.0.0.1").configure_cert(server_side)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    # No server that Python can build sends a bad point, so the first handshake's error is put in.
    async def wrap(stream, **options):
        if options["ssl_context"] is transport._tls_context(False):
            raise anyio.BrokenResourceError("[SSL: BAD_ECPOINT] bad ecpoint")
        return await start_tls(stream, **options)

    monkeypatch.setattr(anyio.streams.tls.TLSStream, "wrap", wrap)
    with World(tls=server_side).running() as site:
        site.may_shake_hands.set()
        for told in ("CERTIFICATE_VERIFY_FAILED", "五个工作日"):
            monkeypatch.setattr(transport, "_tls_context", functools.cache(inspect.unwrap(transport._tls_context)))
            assert told in await tool_result(world, site.fetches("/guide"))
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))


async def test_a_long_hold_while_connecting_skips_no_address(world, monkeypatch):
    dialled, connect = [], anyio.connect_tcp

    async def resolve(host):
        if not dialled:
            stage.brake.shut(Reason.VOICE)
        return ["198.18.0.7", "198.18.0.8", "198.18.0.9"]

    def to_loopback(remote_host, remote_port, **options):
        dialled.extend([remote_host] if remote_host != "127.0.0.1" else [])
        return connect("127.0.0.1", world.server_port)

    monkeypatch.setattr(anyio, "connect_tcp", to_loopback)
    monkeypatch.setattr(transport, "NEXT_ADDRESS_S", 0.3)
    world.script.append(calls(("fetch_page", {"url": "http://city.test/guide"})))
    async with typed(
        world, resolve=resolve, sites=[{"host": "city.test", "level": "S1", "min_interval_s": 0}]
    ) as stage:
        task = stage.begin()
        await stage.until(lambda: not stage.brake.is_open)
        await anyio.sleep(3 * transport.NEXT_ADDRESS_S)
        stage.brake.clear(Reason.VOICE)
        await task.done.wait()
    assert (set(dialled), world.paths) == ({"198.18.0.7"}, ["/guide"])
    assert {entry["state"] for entry in audit("sent")} == {"running"}
    assert [entry["status"] for entry in audit("result")] == ["done"] * len(audit("action"))
