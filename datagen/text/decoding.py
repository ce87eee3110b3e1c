"""Bytes to text, in the encodings that people save files in."""

from datagen.errors import UsageError

# Unrestricted, the detector reads German and Spanish cp1252 as cp1250.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp949", "cp932", "gb18030"]


def encoding_of(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UsageError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name))
