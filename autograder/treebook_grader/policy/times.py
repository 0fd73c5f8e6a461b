"""Reading a time as a download or a spreadsheet gives it, and showing one."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

from treebook_grader.policy.rules import Policy

# Whatever a text leaves out is taken from these, which differ in every part down to the hour.
_DEFAULTS = (datetime(2000, 1, 1, 1), datetime(2004, 3, 3, 3))


def read_time(text: str, policy: Policy) -> datetime | None:
    """None unless the text can mean only one moment. 03/04/2030 can mean two, and a day alone many."""
    named: set[str] = set()

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is None and name:
            named.add(name)
        return None if offset is None else tz.tzoffset(name, offset) if offset else UTC

    text = text.strip()
    with suppress(ValueError, OverflowError):
        orders = (False,) if text[:4].isdigit() else (False, True)
        [moment] = {
            parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=zone)
            for default in _DEFAULTS
            for dayfirst in orders
        }
        moment = policy.local(moment)
        # Letters such as CST name several zones, so only the course's own are understood.
        return moment if named <= {moment.tzname()} else None
    return None


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''} {moment:%Z}"
