"""Which tracks are copies of one another.

It takes two steps. The excerpts that a scan has described are `matching`, which costs next to
nothing and forms clusters. A clean edit matches its original there, so `confirming` decodes the
whole of each track and divides the cluster. Until then its tracks count as one recording, unless
there is cause for doubt.
"""
