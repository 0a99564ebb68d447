"""What a file's name suggests. Content decides; the name only says whether to look or complain."""

AUDIO = frozenset(
    b"""aa3 aac ac3 aif aifc aiff alac amr ape au caf dff dsf dts eac3 fla flac m4a m4b m4p m4r mka
    mlp mp+ mp1 mp2 mp3 mpc mpga mpp ofr oga ogg oma opus ra rf64 shn spx tak thd tta voc w64 wav
    wave weba wma wv""".split()
)
"""A file with one of these extensions is a listed failure if it cannot be read."""

MODULES = frozenset(
    b"""669 ahx amf ams dbm digi dmf dsm far gdm hvl it itz j2b mdl mdz med mo3 mod mptm mt2 mtm okt
    psm ptm s3m s3z stm ult umx xm xmz ay gbs gym hes kss nsf nsfe sap sid spc vgm vgz""".split()
)
"""Tracker modules and chiptunes: music, but as notes for a synthesiser. They are listed too."""

NOT_AUDIO = frozenset(
    b"""7z accurip asd asx avif backup bak bmp crdownload csv db doc docx download ds_store exe ffp
    gif gz heic htm html ico index ini iso itc itl jpeg jpg json lnk lock log lrc m3u m3u8 md md5
    mid midi mpcpl nfo part partial pdf pls png psd rar rtf sfk sfv sha1 sha256 sqlite sqlite-shm
    sqlite-wal srt st5 svg tar tif tiff tmp toc toml torrent txt url webp wpl wvc xml xmp xspf yaml
    zip""".split()
)
"""A file with one of these is never opened. Any other is tried, and passed over if not audio."""

SHEET = b"cue"


def extension(name: bytes) -> bytes:
    """Return what follows the last dot of a name or a path, in lower case."""
    return name.rpartition(b".")[2].lower()
