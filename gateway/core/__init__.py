"""The rules. Nothing here touches a file, a socket or the clock: bytes and time are passed in."""
