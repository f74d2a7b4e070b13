"""From a form's or an address's fields to those of a model."""

from typing import Annotated, Any, get_origin

from fastapi import Depends, Request
from pydantic import BaseModel
from starlette.datastructures import FormData, ImmutableMultiDict


async def _form(request: Request) -> FormData:
    return await request.form(max_fields=10_000)


Fields = Annotated[FormData, Depends(_form)]


def fields_in(given: ImmutableMultiDict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    """Those that the model has, and that are not empty."""
    fields = {
        name: given.getlist(name) if get_origin(field.annotation) is list else given.get(name)
        for name, field in model.model_fields.items()
    }
    return {name: value for name, value in fields.items() if value}
