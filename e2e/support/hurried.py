"""`hitl serve` with a short grace before a message in doubt is sent again, so that a test can outwait it."""

from datetime import timedelta

from gateway.cli import main
from gateway.core.delivery import effects

if __name__ == "__main__":
    effects.GRACE = timedelta(seconds=3)
    main()
