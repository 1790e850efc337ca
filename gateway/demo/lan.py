"""This machine's address on its network, read from its interfaces. Nothing is sent or looked up."""

from __future__ import annotations

import fcntl
import socket
import struct
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import IPv4Address

from gateway.errors import HitlError

# SIOCGIFFLAGS and SIOCGIFADDR, on Linux and on macOS and the BSDs.
_GET_FLAGS, _GET_ADDRESS = (0x8913, 0x8915) if sys.platform == "linux" else (0xC0206911, 0xC0206921)
_RUNNING = 0x40
# Ethernet and Wi-Fi. Tunnels and the bridges of containers have private addresses too, which no phone can reach.
_PHYSICAL = ("en", "eth", "wl")


def interfaces() -> Iterator[tuple[str, str]]:
    """The name and IPv4 address of each interface that is running."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            query = struct.pack("16s240x", name.encode())
            with suppress(OSError):
                if struct.unpack_from("H", fcntl.ioctl(handle, _GET_FLAGS, query), 16)[0] & _RUNNING:
                    yield name, socket.inet_ntoa(fcntl.ioctl(handle, _GET_ADDRESS, query)[20:24])


def lan_address(found: Mapping[str, str]) -> str:
    """The address that a phone nearby is likeliest to reach."""
    addresses = {name: IPv4Address(text) for name, text in found.items()}
    usable = [name for name, address in addresses.items() if not (address.is_loopback or address.is_link_local)]
    if not usable:
        cure = "Join the phone's Wi-Fi, or give this machine's address with --listen."
        raise HitlError("This machine does not seem to be on a network.", cure)
    return found[min(usable, key=lambda name: (not name.startswith(_PHYSICAL), not addresses[name].is_private))]
