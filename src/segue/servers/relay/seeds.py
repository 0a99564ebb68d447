"""What the id in a call stands for: a song, an album, an artist or a folder."""

from segue.servers.catalogue import Seed
from segue.servers.relay.call import Call
from segue.servers.relay.visible import Visible
from segue.track import Track

_MOST_FOLDERS = 20


def seed_of(visible: Visible, call: Call, on: Track | None = None) -> Seed | None:
    """Return it, if Segue knows some of its songs."""
    catalogue, its_id = visible.catalogue, call.get("id")
    song, group = catalogue.seed(its_id, "song"), catalogue.seed(its_id, "artist", "album")
    # Where ids are numbers, one may be of each kind. The calls that end in 2 are meant for artists.
    means_song = call.name == "getsimilarsongs" or (song and on and on.id in song.track_ids)
    if song and (means_song or not group) and visible.track(its_id):
        return song
    if group:
        return group
    if song:
        return None
    if not (seed := _artist(visible, its_id) or _folder(visible, its_id)):
        catalogue.doubt()
    return seed


def _artist(visible: Visible, its_id: str) -> Seed | None:
    """Some servers name the artists of albums only, and not those of songs."""
    artist = visible.wait(visible.caller.get("getArtist", "artist", id=its_id))
    albums = artist.children("album") if artist else []
    found = filter(None, (visible.catalogue.seed(album["id"], "album") for album in albums))
    track_ids = [track_id for album in found for track_id in album.track_ids]
    return Seed(its_id, False, track_ids) if track_ids else None


def _folder(visible: Visible, its_id: str) -> Seed | None:
    """Apps that browse by folder ask about those, which a sync does not list."""
    folders, track_ids = [its_id], list[int]()
    for _ in range(2):  # An artist's folder, and those of the albums.
        asking = visible.caller.get_each("getMusicDirectory", "directory", folders[:_MOST_FOLDERS])
        children = [c for found in visible.wait(asking) if found for c in found.children("child")]
        folders = [child["id"] for child in children if child["isDir"] == "true"]
        for child in children:
            if child["isDir"] != "true" and (song := visible.catalogue.seed(child["id"], "song")):
                track_ids += song.track_ids
    return Seed(its_id, False, track_ids) if track_ids else None
