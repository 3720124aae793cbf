"""Which hosts are on the public internet, and which on the user's own network."""

import ipaddress

# Proxies that answer DNS themselves (Clash, sing-box) hand these out for public names.
_FAKE = [ipaddress.ip_network(network) for network in ("198.18.0.0/15", "fc00::/18", "fdfe:dcba:9876::/64")]
_LOCAL_DOMAINS = ("local", "lan", "localhost", "localdomain", "home", "internal", "arpa")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address) and (parsed.ipv4_mapped or parsed in _NAT64):
        parsed = ipaddress.IPv4Address(parsed.packed[-4:])
    return (parsed.is_global and not parsed.is_multicast) or any(parsed in network for network in _FAKE)


def is_local(host: str) -> bool:
    """Whether the name itself says that the host is on the user's own network."""
    try:
        return not is_public(host)
    except ValueError:
        # No public name ends in a number, but resolvers read 127.1 and 0x7f.0x1 as addresses.
        last = host.rpartition(".")[2]
        return "." not in host or last[:1].isdigit() or last in _LOCAL_DOMAINS
