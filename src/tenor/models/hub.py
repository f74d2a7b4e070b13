"""Find a model's files: in a folder, in the local cache if they are there, else on the hub."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from tenor.errors import InputError, TenorError
from tenor.home import cache_folder
from tenor.storage import digest, write_whole

_WEIGHTS = "model.safetensors"
# On a cluster's worker: where the copy of a model's folder is, by its revision.
DELIVERED: dict[str, Path] = {}


@dataclass(frozen=True)
class HubModel:
    """A model on the Hugging Face hub at one commit, or in a folder with a digest of its files."""

    name: str
    revision: str

    @classmethod
    def named(cls, name: "str | os.PathLike[str] | HubModel") -> "HubModel":
        """Pin a model that the user named. A hub model stays at the commit that is cached."""
        if isinstance(name, HubModel):
            return name
        if (folder := Path(name)).is_dir():
            if not (folder / "config.json").is_file():
                raise InputError(f"{folder} is not a model's folder: it has no config.json.")
            digests = "".join(map(digest, model_files(folder).values()))
            content = hashlib.sha256(digests.encode()).hexdigest()
            return cls(str(folder.resolve()), content)
        from huggingface_hub import try_to_load_from_cache

        from tenor.models.downloads import download

        cached = None
        with suppress(ValueError):  # The download explains a name that no model can have.
            cached = try_to_load_from_cache(str(name), "config.json")
        path = cached if isinstance(cached, str) else download(str(name), "config.json")
        return cls(str(name), Path(str(path)).parent.name)

    @property
    def is_folder(self) -> bool:
        return Path(self.name).is_absolute()

    def check_unchanged(self) -> None:
        """What was built on a folder's weights is wrong under any others."""
        if self.is_folder and (not Path(self.name).is_dir() or self.named(self.name) != self):
            raise InputError(
                f"The model in {self.name} has been moved or changed since this was built on it.\n"
                "Put it back, or build this again."
            )

    def file(self, filename: str) -> Path:
        if (found := self.optional_file(filename)) is None:
            raise InputError(
                f"{self.name} has no {filename}, which tenor needs.\n"
                "Choose another model, or save this one to a folder with save_pretrained."
            )
        return found

    def optional_file(self, filename: str) -> Path | None:
        if self.is_folder:
            local = DELIVERED.get(self.revision, Path(self.name)) / filename
            return local if local.is_file() else None
        from huggingface_hub import try_to_load_from_cache

        if known := try_to_load_from_cache(self.name, filename, revision=self.revision):
            return Path(known) if isinstance(known, str) else None
        # What a commit lacks is noted, so that it needs no request either.
        absent = cache_folder() / "absent" / self.revision / filename
        if absent.exists():
            return None
        from tenor.models.downloads import download

        if (path := download(self.name, filename, self.revision)) is None:
            with suppress(OSError):
                absent.mkdir(parents=True)
        return path

    def settings(self, filename: str) -> Any:
        """The content of a JSON file that the model may lack."""
        with self.readable():
            return json.loads(path.read_bytes()) if (path := self.optional_file(filename)) else {}

    def config(self) -> dict[str, Any]:
        return self.settings("config.json")

    def tokenizer(self) -> str:
        path = self.file("tokenizer.json")
        with self.readable():
            return path.read_text("utf-8")

    def weight_files(self) -> list[Path]:
        """One, or all the shards. They are fetched if they are not here yet."""
        if not self.optional_file(_WEIGHTS) and (index := self.settings(f"{_WEIGHTS}.index.json")):
            return list(map(self.file, sorted(set(index["weight_map"].values()))))
        return [self.file(_WEIGHTS)]

    def weights(self, wanted: Callable[[str], bool] = bool) -> dict[str, NDArray[Any]]:
        with self.readable():
            parts = (read_weights(path, wanted) for path in self.weight_files())
            return {name: each for part in parts for name, each in part.items()}

    @contextmanager
    def readable(self) -> Iterator[None]:
        try:
            yield
        except (SafetensorError, ValueError) as error:
            raise damaged(self.name, error) from error


def model_files(folder: Path) -> dict[str, Path]:
    """By their names within the folder."""
    paths = sorted([*folder.iterdir(), *folder.glob("*Dense/*")])
    own = (path for path in paths if path.suffix in (".json", ".safetensors"))
    return {path.relative_to(folder).as_posix(): path for path in own}


def read_weights(path: Path, wanted: Callable[[str], bool] = bool) -> dict[str, NDArray[Any]]:
    """Those in bfloat16 are widened."""
    # NumPy knows that type only once this is imported.
    from ml_dtypes import bfloat16

    with safe_open(path, "numpy") as file:
        arrays = ((name, file.get_tensor(name)) for name in filter(wanted, file.keys()))
        return {name: a.astype("f4") if a.dtype == bfloat16 else a for name, a in arrays}


def damaged(name: str, error: Exception) -> TenorError:
    mend = f"Remove its cached copy with `hf cache rm model/{name}`, and tenor will fetch it again."
    return TenorError(
        f"A file of the model {name} is damaged ({error}).\n"
        + ("Save the model again." if Path(name).is_absolute() else mend)
    )


def cached_array(name: str, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """An array that takes a while to derive from a model. If it cannot be kept, it is rebuilt."""
    path = cache_folder() / f"{name}.safetensors"
    with suppress(OSError, SafetensorError):
        return load_file(path)["array"]
    array = build()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, lambda to: to.write_bytes(save({"array": array})))
    return array
