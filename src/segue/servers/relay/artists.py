"""Similar artists, which Subsonic gives as a part of what it knows about one."""

from itertools import islice

from segue.servers.audience import Audience
from segue.servers.catalogue import Artist
from segue.servers.relay.call import Call
from segue.servers.relay.documents import Node
from segue.servers.relay.seeds import seed_of
from segue.servers.relay.visible import Visible

_MOST_ARTISTS = 100


def similar_artists(audience: Audience, visible: Visible, call: Call) -> Node | None:
    """The biography and the pictures stay the server's."""
    caller, part, count = visible.caller, "artistInfo" + call.suffix, call.count(20)
    if not (seed := seed_of(visible, call)):
        return None
    count = min(count, _MOST_ARTISTS)
    found = list(audience.catalogue.similar_artists(seed, 2 * count + 20))
    if call.suffix:
        artists = _by_tags(visible, found, count, seed.id)
    else:
        artists = _by_folder(visible, found)
    if count and not artists:
        return None
    info = visible.wait(caller.get("getArtistInfo" + call.suffix, part, id=seed.id))
    info = (info or Node.new(caller.is_xml)).put("similarArtist", artists[:count])
    return caller.envelope().put(part, info)


def _by_tags(visible: Visible, found: list[Artist], count: int, own: str) -> list[Node]:
    """Return those of whom the caller may see an album."""
    caller, artists = visible.caller, list[Node]()
    # Some servers name the artists of albums only.
    albums = [artist.album for artist in found if artist.album and not artist.id]
    named = filter(None, visible.wait(caller.get_each("getAlbum", "album", albums)))
    every = dict.fromkeys([*(artist.id for artist in found), *(it["artistId"] for it in named)])
    ids = (its_id for its_id in every if its_id and its_id != own)
    while some := list(islice(ids, count - len(artists))):
        for artist in visible.wait(caller.get_each("getArtist", "artist", some)):
            if artist and artist.children("album"):
                artists.append(artist.put("album", None))
    return artists


def _by_folder(visible: Visible, found: list[Artist]) -> list[Node]:
    """The older call names an artist by their folder, whose id need not be the artist's."""
    whole = visible.wait(visible.caller.get("getIndexes", "indexes"))
    letters = whole.children("index") if whole else []
    listed = {it["name"].casefold(): it for letter in letters for it in letter.children("artist")}
    return [listed[name] for artist in found if (name := artist.name.casefold()) in listed]
