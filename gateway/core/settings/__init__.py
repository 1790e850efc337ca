"""The operator's settings: the only place that says who may approve."""

from gateway.core.settings.model import Endpoint, Person, Rule, Section, Settings, Value
from gateway.core.settings.reader import read_settings
from gateway.core.settings.strict_map import SettingsError

__all__ = ["Endpoint", "Person", "Rule", "Section", "Settings", "SettingsError", "Value", "read_settings"]
