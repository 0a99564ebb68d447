"""Which file stands for a recording."""

from dataclasses import fields, replace

from segue.tags import Tags
from segue.track import Track

_LOSSLESS = (
    *("flac", "alac", "ape", "wavpack", "tta", "tak", "shorten", "wmalossless", "mlp", "truehd"),
    *("mp4als", "ralf", "dsd_", "dst", "pcm_s", "pcm_u", "pcm_f", "pcm_dvd", "pcm_bluray"),
)


def best_first(copies: list[Track]) -> list[Track]:
    """Order the files of a recording: lossless before lossy, then by bitrate, then by tags."""
    bitrates: dict[int, int] = {}

    def merit(file: Track) -> tuple[bool, int, int]:
        # Bitrates are measured, so those of one audio in two files can differ a little.
        bitrate = bitrates.setdefault(file.id, round((file.bitrate or 0) / 1000))
        return (file.codec or "").startswith(_LOSSLESS), bitrate, file.tagged

    return sorted(copies, key=merit, reverse=True) if copies[1:] else copies


def completed(file: Track, copies: list[Track]) -> Track:
    """Return a file with the tags that it lacks taken from the best tagged of its copies."""
    fullest = max(copies, key=lambda copy: copy.tagged)
    rating = file.rating or next((copy.rating for copy in copies if copy.rating), None)
    if fullest is file and rating == file.rating:
        return file
    lacking = [each.name for each in fields(Tags) if not getattr(file, each.name)]
    return replace(file, rating=rating, **{name: getattr(fullest, name) for name in lacking})
