"""One run of the sample orchestrator: `python -m gateway.demo SETTINGS SLUG`. It exits as `hitl check` does."""

import sys
from pathlib import Path

from gateway.demo import refunds
from gateway.demo.orchestrator import Orchestrator
from gateway.demo.sample import Sample
from gateway.errors import HitlError
from gateway.integrations.errors import GatewayError
from gateway.store.settings_file import SettingsSource


def main(config: str, slug: str) -> int:
    try:
        if slug == refunds.SLUG:
            return refunds.run(Path(config), _tell)
        return Orchestrator(SettingsSource(config=Path(config)).load(), slug, Sample(slug).work, _tell).run()
    except (HitlError, GatewayError, OSError) as error:
        _tell(f"Cannot go on. {error}")
        return 1


def _tell(text: str) -> None:
    print(text, flush=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
