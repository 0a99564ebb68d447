"""The OpenSubsonic project's schema, which lies outside the checkout."""

import json
import os
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from jsonschema import Draft4Validator
from referencing import Registry
from referencing.jsonschema import DRAFT4

from tests.programs import cannot_run

_SHARED = Path(os.environ.get("SEGUE_SHARED") or Path(__file__).parents[3] / "shared")


def endpoint(call):
    """Return a call's file. Without the schema a test is skipped, but never in CI."""
    if not (folder := _SHARED.absolute() / "opensubsonic" / "openapi" / "endpoints").is_dir():
        cannot_run(f"the OpenSubsonic schema is not in {_SHARED}")
    return folder / f"{call}.json"


def validate(call, answer):
    """Raise ValidationError unless this JSON is an answer to that call."""
    file = endpoint(call)
    uri, response = f"{file.as_uri()}#/get/responses/200", _read(file)["get"]["responses"]["200"]
    if "$ref" in response:
        uri = f"{(file.parent / response['$ref']).resolve().as_uri()}#"
    schema = {"$ref": f"{uri}/content/application~1json/schema"}
    Draft4Validator(schema, registry=Registry(retrieve=_resource)).validate(answer)


def parameters(call):
    """Return whether each parameter of a call is required."""
    return {
        it["name"]: it.get("required", False)
        for it in _read(endpoint(call))["get"].get("parameters", [])
    }


@cache
def _read(file):
    return json.loads(file.read_bytes())


def _resource(uri):
    return DRAFT4.create_resource(_read(Path(url2pathname(urlsplit(uri).path))))
