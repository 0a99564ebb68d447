"""What `Library` hands out beyond tracks, for the front ends that name it."""

from segue.maps import Map
from segue.playlists.mixes import Mix
from segue.playlists.saved import SavedPlaylist
from segue.radio.evaluation import Evaluation
from segue.radio.evaluation.retrieval import Scores
from segue.radio.evaluation.simulation import PLAYLIST, TOO_FEW, Skips
from segue.radio.history import Play
from segue.radio.list_session import ListSession
from segue.radio.session import Session
from segue.radio.strategies import STRATEGIES, strategy_named
from segue.radio.verdicts import Step
from segue.store.albums import AlbumSummary
from segue.store.artists import ArtistSummary
from segue.store.playlists import Summary
from segue.store.plays import Verdict
from segue.store.radios import Station
from segue.store.ratings import Rating
from segue.store.sessions import Progress

__all__ = [
    "PLAYLIST",
    "STRATEGIES",
    "TOO_FEW",
    "AlbumSummary",
    "ArtistSummary",
    "Evaluation",
    "ListSession",
    "Map",
    "Mix",
    "Play",
    "Progress",
    "Rating",
    "SavedPlaylist",
    "Scores",
    "Session",
    "Skips",
    "Station",
    "Step",
    "Summary",
    "Verdict",
    "strategy_named",
]
