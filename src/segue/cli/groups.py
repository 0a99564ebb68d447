"""Options that several commands share, and that reach each of them as one object."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def option(name: str, kind: Any, *short: str, **details: Any) -> Parameter:
    declared = typer.Option(*short, f"--{name.replace('_', '-')}", **details)
    default = False if kind is bool else None
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def option_group(
    name: str, build: Callable[..., object], options: Sequence[Parameter]
) -> Callable[[Command], Command]:
    """Return a decorator, to go below `@app.command()`, that replaces a parameter by options.

    The command gets what `build` makes of the options that are not None.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            values = {each.name: arguments.pop(each.name) for each in options}
            given = {key: value for key, value in values.items() if value is not None}
            command(**arguments, **{name: build(**given)})

        own = signature(command)
        parameters = [*(each for each in own.parameters.values() if each.name != name), *options]
        vars(run)["__signature__"] = own.replace(parameters=parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate
