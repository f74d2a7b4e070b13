"""Chat with a hub model on this machine."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoTokenizer

from tenor.errors import InputError
from tenor.models.causal import check_loadable, folder_of, load_causal
from tenor.models.checkpoints import longest_input
from tenor.models.hub import HubModel
from tenor.models.messages import (
    THINKING_TOKENS,
    CutOffError,
    Message,
    Reply,
    TooLongError,
    without_thoughts,
)
from tenor.models.torch_backend import quietly

_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "generation_config.json",
)


class LocalChat:
    def __init__(self, model: HubModel, device: str) -> None:
        check_loadable(model, device)
        for name in _FILES:
            model.optional_file(name)
        self._tokenizer = AutoTokenizer.from_pretrained(folder_of(model), trust_remote_code=False)
        if not self._tokenizer.chat_template:
            raise InputError(f"{model.name} has no chat template. Name an instruction-tuned model.")
        self._model, self._network = model, load_causal(model, device)

    def replies(self, prompts: Sequence[list[Message]], most_tokens: int) -> list[Reply]:
        return [self._reply(each, most_tokens) for each in prompts]

    def _reply(self, messages: list[Message], most_tokens: int) -> Reply:
        plain = [each | {"content": self._without_marks(each["content"])} for each in messages]
        if "System role not supported" in str(self._tokenizer.chat_template):
            task, first, *rest = plain
            plain = [first | {"content": f"{task['content']}\n\n{first['content']}"}, *rest]
        inputs: Any = self._tokenizer.apply_chat_template(
            plain, add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
        )
        name, prompt = self._model.name, inputs["input_ids"][0]
        room = longest_input(self._model.config()) - len(prompt)
        if room < most_tokens:
            return TooLongError(f"A prompt of {len(prompt):,} tokens is too long for {name}.")
        # Not every model can be told not to think, and some templates start the thought.
        opening = (
            "<think>"
            if str(self._tokenizer.decode(prompt[-3:])).strip().endswith("<think>")
            else ""
        )
        reply = without_thoughts(opening + self._generated(inputs, most_tokens), name)
        if isinstance(reply, CutOffError):
            longer = self._generated(inputs, min(most_tokens + THINKING_TOKENS, room))
            return without_thoughts(opening + longer, name)
        return reply

    def _generated(self, inputs: Any, most_tokens: int) -> str:
        with torch.inference_mode(), quietly():
            tokens = self._network.generate(
                **inputs.to(self._network.device), max_new_tokens=most_tokens, do_sample=False
            )
        new = tokens[0, inputs["input_ids"].shape[1] :]
        return str(self._tokenizer.decode(new, skip_special_tokens=True))

    def _without_marks(self, text: str) -> str:
        """A turn's marker inside a document must not start a turn."""
        for token in self._tokenizer.added_tokens_decoder.values():
            if token.special:
                text = text.replace(token.content, " ")
        return text
