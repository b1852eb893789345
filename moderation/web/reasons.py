"""Why a file was refused or not fully read, in the viewer's language.

Reasons are made and stored in English, which the API and the command line give. The site recognises each stored
sentence, takes the numbers from it, and shows its translation. Technical detail, such as the decoder's own message, is
left out. Old data keeps its wording, so a sentence that a release has stored must stay in the list.
"""

import re

from django.utils.translation import gettext, gettext_noop

SENTENCES = (
    # The file
    gettext_noop("The file is empty."),
    gettext_noop("The file cannot be opened."),
    gettext_noop("The file is a pipe or a device, which cannot be read twice."),
    gettext_noop("The file is not a video in a supported format, or its header is damaged."),
    gettext_noop("The file has sound but no picture."),
    gettext_noop("The file has no picture."),
    gettext_noop("The video's codec is not supported."),
    gettext_noop("No frame can be decoded."),
    # Limits
    gettext_noop("The file is larger than the limit of %(limit)s."),
    gettext_noop("The video is longer than the limit of %(limit)s."),
    gettext_noop("Frames of %(size)s pixels are larger than the limit of %(limit)s."),
    gettext_noop("Frames of %(size)s pixels are larger than the limit of %(limit)s at about %(time)s s."),
    gettext_noop("The picture is larger than the limit of %(limit)s pixels."),
    gettext_noop("Only the first %(limit)s of %(count)s pictures were read."),
    gettext_noop("Only the first %(limit)s of %(count)s video streams were read."),
    gettext_noop("From %(time)s s on there is too much changing text to read all."),
    gettext_noop("The rest was not read."),
    # Damage
    gettext_noop("The file is cut short."),
    gettext_noop("The file is cut short at about %(time)s s."),
    gettext_noop("The file is damaged: its index lists frames that are not there."),
    gettext_noop("The video is damaged or cut short."),
    gettext_noop("The video is damaged or cut short at about %(time)s s."),
    gettext_noop("The file holds %(held)s s of video, but shows only %(shown)s s."),
    gettext_noop("Video stream %(number)s was not read."),
    gettext_noop("The picture is damaged or cut short."),
    gettext_noop("Picture %(number)s was not read."),
    gettext_noop("The video in this picture was not read."),
    gettext_noop("A stream that begins midway through the file was not read."),
    gettext_noop("A picture in a subtitle track could not be read."),
    gettext_noop("A subtitle track is damaged or of an unknown kind."),
    gettext_noop("The file is damaged or cut short within a subtitle track."),
    # The server
    gettext_noop("The reader crashed on this video, in %(count)s tries."),
    gettext_noop("The reader crashed on this video %(count)s times."),  # Stored by 0.1.0.
    gettext_noop("The reader hung for %(time)s s on this video, in %(count)s tries."),
    gettext_noop("The reader needed more than its %(limit)s of memory on this video, in %(count)s tries."),
    gettext_noop("The reader was killed, perhaps for lack of memory, on this video, in %(count)s tries."),
    gettext_noop("The reader ran out of memory on this video."),
    gettext_noop("The reader met an internal error."),
    gettext_noop("The log has more."),
    gettext_noop("An internal error, which the server's log describes."),
    gettext_noop("The worker died %(count)s times while it read this video."),
    gettext_noop("The video's file is missing from the storage."),
    gettext_noop("The video could not be fetched."),
    # Fetching by address
    gettext_noop("The host is not listed in CAPTIONWATCH_FETCH_HOSTS."),
    gettext_noop("The server answered with status %(status)s."),
    gettext_noop("The server redirects too often."),
    gettext_noop("The server redirects to an invalid address."),
    gettext_noop("The server's answer ended early."),
    gettext_noop("No answer in time."),
    gettext_noop("The answer was not HTTP."),
    gettext_noop("The site's disk is full, or its storage does not answer."),
)
UNITS = (
    gettext_noop("bytes"),
    gettext_noop("hours"),
    gettext_noop("hour"),
    gettext_noop("minutes"),
    gettext_noop("minute"),
    gettext_noop("seconds"),
    gettext_noop("second"),
)
_UNIT = re.compile("|".join(UNITS))
_AMOUNT = rf"-?\d[\d.,×]*?(?: (?:GiB|MiB|{_UNIT.pattern}))?"
_BRACKETS = re.compile(r" \(.*\)", re.DOTALL)


def _pattern(sentence: str) -> re.Pattern[str]:
    """Matches the sentence with any amounts in it, and with any detail after a colon at its end."""
    words = re.escape(sentence.removesuffix("."))
    words = re.sub(r"%\\\((\w+)\\\)s", lambda field: f"(?P<{field[1]}>{_AMOUNT})", words)
    return re.compile(rf"{words}(?:: .*)?\.(?: |$)", re.DOTALL)


_PATTERNS = {sentence: _pattern(sentence) for sentence in SENTENCES}


def reason_words(reason: str) -> str:
    """A sentence that is not in the list is shown as it was stored."""
    if reason.startswith("EasyOCR "):  # The rest names the server's folders and commands.
        return gettext("EasyOCR is not installed correctly on the worker that read this video.")
    plain = _BRACKETS.sub("", reason)
    for sentence, pattern in _PATTERNS.items():
        if match := pattern.match(plain):
            amounts = {name: _UNIT.sub(lambda unit: gettext(unit[0]), text) for name, text in match.groupdict().items()}
            return f"{gettext(sentence) % amounts} {reason_words(plain[match.end() :])}".strip()
    return reason
