"""A sample project for a target that needs files."""

import logging
import tempfile

from tests.support.world import World


def sample_world():
    logging.disable()
    return World(tempfile.mkdtemp())
