"""Permissions, worked out as Discord's reference describes it."""

REACT, VIEW, SEND, ATTACH, HISTORY = 1 << 6, 1 << 10, 1 << 11, 1 << 15, 1 << 16
MANAGE_THREADS, CREATE_THREADS, SEND_IN_THREADS = 1 << 34, 1 << 35, 1 << 38
MANAGE_SERVER = 1 << 5
ORDINARY = REACT | VIEW | SEND | ATTACH | HISTORY | CREATE_THREADS | SEND_IN_THREADS
ROLE, MEMBER = 0, 1


def overwrite(target, kind, allow=0, deny=0):
    return {"id": target, "type": kind, "allow": str(allow), "deny": str(deny)}


def granted(channel, user, roles):
    """`roles` maps the id of each role that the user has to its permissions. Everyone's has the server's id."""
    bits = 0
    for permissions in roles.values():
        bits |= permissions
    everyone = channel["guild_id"]
    for level in ({everyone}, set(roles) - {everyone}, {user}):
        overwrites = [each for each in channel["permission_overwrites"] if each["id"] in level]
        for each in overwrites:
            bits &= ~int(each["deny"])
        for each in overwrites:
            bits |= int(each["allow"])
    return bits if bits & VIEW else 0
