"""The one language-model client: a local hub model, or an OpenAI-compatible endpoint."""

from functools import lru_cache

from tenor.errors import InputError, needs_extra
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.messages import Chat


@lru_cache(maxsize=1)
def _local(model: HubModel, device: str) -> Chat:
    with needs_extra("torch", "--llm without --llm-url"):
        from tenor.models.local_chat import LocalChat
    return LocalChat(model, device)


def open_chat(model: str | None, url: str | None, hardware: Hardware) -> Chat | None:
    if model is None:
        if url:
            raise InputError("--llm-url needs the name of a model there. Give it with --llm.")
        return None
    if url:
        with needs_extra("ask", "--llm-url"):
            from tenor.models.endpoint import EndpointChat
        return EndpointChat(model, url)
    return _local(HubModel.named(model), hardware.device)
