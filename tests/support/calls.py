"""The names under which a call is stored."""

from gateway.core.request.key import CallKey, key_named
from gateway.services.orchestrator.permits import permit_of
from gateway.services.reading.call import CallSnapshot


def name_of(call_id):
    return CallKey.of(call_id).name


def is_call(name):
    return isinstance(key_named(name), CallKey)


def key_of(name):
    return key_named(name).file_id


def standing(settings, slug, call_id):
    return permit_of(CallSnapshot(settings, slug, CallKey.of(call_id)))
