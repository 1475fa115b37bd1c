"""Write a bot for a tenhertz server.

A whole one:

    import random

    import tenhertz
    from tenhertz import tictactoe

    class Anywhere(tictactoe.Bot):
        def act(self, view, context):
            return random.choice(view.free_cells())

    tenhertz.run(Anywhere())
"""

from .bot import Bot, Context
from .errors import (
    BadCredentialsError,
    BadUrlError,
    BadVersionError,
    CertificateError,
    RefusedError,
    ReplacedError,
    TenhertzError,
    UnreachableError,
)
from .messages import End, Result, Standing, Start
from .runner import play, run
from .settings import Settings

__all__ = [
    "BadCredentialsError",
    "BadUrlError",
    "BadVersionError",
    "Bot",
    "CertificateError",
    "Context",
    "End",
    "RefusedError",
    "ReplacedError",
    "Result",
    "Settings",
    "Standing",
    "Start",
    "TenhertzError",
    "UnreachableError",
    "play",
    "run",
]
