"""musicnn, the music tagging networks of Jordi Pons and Xavier Serra (2019), in NumPy.

Their weights are under the ISC licence. They are no part of Segue: users install them.
"""
