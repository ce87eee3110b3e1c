"""Bytes to text, in the encodings that people save files in."""

import re

from datagen.errors import UsageError

# Unrestricted, the detector reads German and Spanish cp1252 as cp1250. With ASCII listed it
# settles on plausible UTF-8 at once, instead of weighing it against cp932.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "cp949", "cp932", "gb18030"]
# The detector looks at five short stretches, which in mostly English text miss every accent.
# An even number of bytes is cut, for the sake of UTF-16.
_LONG_ASCII = re.compile(rb"[\0-\x7f]{82,}")


def encoding_of(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    sample = _LONG_ASCII.sub(lambda run: run[0][: 40 + len(run[0]) % 2] + run[0][-40:], data)
    match = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UsageError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return "utf_8_sig" if match.encoding in ("ascii", "utf_8") else match.encoding


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name))
