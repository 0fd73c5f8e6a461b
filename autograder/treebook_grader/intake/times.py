"""Read a time as a download or a worksheet writes it, in the site's language. Nothing is guessed."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime
from functools import cache

from dateutil import parser

LANGUAGES = "ar ca cs da de el es et fi fr he hr hu id it lt lv nb nl pl pt ro ru sk sl sv tr uk"
JOINING_WORDS = "t de del à às a las alle ore um uhr om uur kl klo г р"
# Hours from UTC. CST, BST and IST each mean several zones.
ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
ZONES |= {"UTC": 0, "GMT": 0, "Z": 0, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
WORD = re.compile(r"([^\W\d_]+)\.?")
ENGLISH = parser.parserinfo()


@cache
def iso_time(text: str) -> str:
    """Return ISO 8601, with any zone. Empty for what is no time, and for 04/03/2030, which is two."""
    text = re.sub(r"(?i)\b([ap])\. ?m\.?", r"\1m", " ".join(unicodedata.normalize("NFKC", text).split()))
    text = re.sub(r"(?<=\d) ?h ?(?=\d\d)", ":", text)
    # Chinese, Japanese and Korean count the month, and may put a weekday or a half of the day before the clock.
    text = re.sub(r"(\d{4}) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 ", text)
    text = re.sub(r"\(?(?:.曜日|星期.|.요일)\)?", "", text)
    text = re.sub(
        r"(?:(下午|午後|오후)|上午|午前|오전) ?([\d:]+)", lambda m: m[2] + ("pm" if m[1] else "am"), text
    )
    try:
        text = WORD.sub(lambda word: f" {_in_english(word[1])} ", text)
        is_year_first = bool(re.match(r"\W*\d{4}", text))
        # What differs between these readings was ambiguous, or was not there at all.
        [when] = {
            parser.parse(
                text,
                dayfirst=day_first and not is_year_first,
                default=datetime(2000 + day_first, 1 + 2 * day_first, 1 + day_first, day_first),
                tzinfos={name: hours * 3600 for name, hours in ZONES.items()},
            )
            for day_first in (False, True)
        }
        return when.isoformat() if str(when.year) in text else ""
    except (ValueError, OverflowError):
        return ""


def _in_english(word: str) -> str:
    if word in ZONES or ENGLISH.month(word) or ENGLISH.ampm(word) is not None:
        return word
    if word.casefold() in JOINING_WORDS.split() or ENGLISH.weekday(word) is not None or ENGLISH.jump(word):
        return ""
    # Raises ValueError for an unknown word, and for listopad, which is October or November.
    [meaning] = _calendar_words().get(word.casefold(), set())
    return meaning


@cache
def _calendar_words() -> dict[str, set[str]]:
    """Return each month's names with the English one, and each weekday's with nothing."""
    from babel import Locale

    meanings = defaultdict(set)
    for locale in map(Locale, LANGUAGES.split()):
        for use in ("format", "stand-alone"):
            months = locale.months[use]
            for number, name in (*months["wide"].items(), *months["abbreviated"].items()):
                if words := WORD.findall(name.casefold()):
                    meanings[words[-1]].add(ENGLISH.MONTHS[number - 1][0])
            for name in locale.days[use]["wide"].values():
                for word in WORD.findall(name.casefold()):
                    meanings[word].add("")
    return dict(meanings)
