"""The operator's settings: the only place that says who may approve. `declaration.py` says how a key is added."""

from gateway.core.settings.channels import ChannelSection, Endpoint
from gateway.core.settings.entry import SettingsError, Value
from gateway.core.settings.model import Settings
from gateway.core.settings.people import Person
from gateway.core.settings.policies import Rule
from gateway.core.settings.reader import read_settings

__all__ = ["ChannelSection", "Endpoint", "Person", "Rule", "Settings", "SettingsError", "Value", "read_settings"]
