"""Which tracks are copies of one another.

It takes two steps. `clusters` compares the excerpts that a scan has described, which costs next to
nothing. A clean edit matches its original there, so `copies` decodes the whole of each track and
divides the cluster. Until then its tracks count as one recording, unless something speaks against.
"""
