"""The operator's settings: the only place that says who may approve."""

from gateway.core.settings.model import ChannelSection, Endpoint, Person, Rule, Settings, Value
from gateway.core.settings.reader import read_settings
from gateway.core.settings.strict_map import SettingsError

__all__ = ["ChannelSection", "Endpoint", "Person", "Rule", "Settings", "SettingsError", "Value", "read_settings"]
