"""What taggers call each value, best name first. It follows MusicBrainz Picard's tag mapping.

Plain words are Vorbis comments, APEv2 items, ID3's TXXX frames, MP4's free-form atoms, the
commands of cue sheets, and FFmpeg's own names. Then come ID3 frames, MP4 atoms, ASF attributes
and those RIFF INFO chunks that FFmpeg does not rename.
"""

_SPELLINGS = {
    "artist": "artist TPE1 ©ART Author performer",
    "artists": "artists WM/ARTISTS",
    "title": "title TIT2 ©nam",
    "album": "album TALB ©alb WM/AlbumTitle",
    "album_artist": "album_artist TPE2 aART WM/AlbumArtist",
    "genre": "genre TCON ©gen WM/Genre",
    "year": """original_date original_year TDOR TORY WM/OriginalReleaseTime WM/OriginalReleaseYear
        date year TDRC TYER ©day WM/Year release_date date_released TDRL date_recorded""",
    "composer": "composer TCOM ©wrt WM/Composer IMUS songwriter",
    "track_number": "track_number track TRCK trkn WM/TrackNumber",
    "disc_number": "disc_number disc TPOS disk WM/PartOfSet",
    "work": "work ©wrk WM/Work",
    "movement": "movement_name MVNM ©mvn",
    "movement_number": "movement_number movement MVIN ©mvi",
    "artist_sort": "artist_sort TSOP soar WM/ArtistSortOrder sort_artist",
    "album_artist_sort": "album_artist_sort TSO2 soaa WM/AlbumArtistSortOrder sort_album_artist",
    "compilation": "compilation TCMP cpil WM/IsCompilation",
    "musicbrainz_recording": "musicbrainz_track_id",
    "musicbrainz_album": "musicbrainz_album_id",
    "bpm": "bpm TBPM tmpo WM/BeatsPerMinute IBPM",
    "rating_of_1": "FMPS_rating",
    "rating_of_255": "POPM",
    "rating_of_99": "WM/SharedUserRating",
    "rating": "rating rate",
    "track_gain": "replaygain_track_gain",
    "album_gain": "replaygain_album_gain",
    "r128_track_gain": "R128_track_gain",
    "r128_album_gain": "R128_album_gain",
}
_SEPARATORS = str.maketrans("", "", " _-/")


def plain(name: str) -> str:
    """Return a name without the case and the separators that taggers disagree on."""
    return name.lower().translate(_SEPARATORS)


NAMES = {value: [plain(name) for name in names.split()] for value, names in _SPELLINGS.items()}
KNOWN = frozenset(name for names in NAMES.values() for name in names)
