"""The date and the time, as records and allowlists spell them."""

import datetime


def today() -> str:
    return datetime.date.today().isoformat()


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
