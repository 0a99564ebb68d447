"""What "similar" means. A new method is one module and one line in the table below."""

from functools import cache
from pkgutil import resolve_name

from segue.analysis.methods.contract import Method
from segue.errors import InputError

QUICK_METHOD = "facets"
"""It works at once. Copies are found by it, and it is the default until the next is ready."""

MODEL_METHOD = "neural"

# Named, not imported, so that a query loads only the method that it uses.
METHODS = {
    "facets": "segue.analysis.methods.facets:Facets",
    "neural": "segue.analysis.methods.neural:Neural",
    "moc": "segue.analysis.methods.moc:Moc",
    "moc-auto": "segue.analysis.methods.moc:MocAuto",
    "gaertner": "segue.analysis.methods.gaertner:Gaertner",
    "gaertner-mfcc": "segue.analysis.methods.gaertner:GaertnerMfcc",
    "gaertner-mflc": "segue.analysis.methods.gaertner:GaertnerMflc",
}


@cache
def method_named(name: str) -> Method:
    """Return the method of that name, in any letter case."""
    if name.lower() not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    method: Method = resolve_name(METHODS[name.lower()])()
    return method
