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

_OFFLINE = "tenor needs huggingface.co once for each model, and works offline after that."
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
            content = hashlib.sha256("".join(map(digest, model_files(folder))).encode()).hexdigest()
            return cls(str(folder.resolve()), content)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        with _explained(name := str(name), "config.json"):
            cached = try_to_load_from_cache(name, "config.json")
            path = cached if isinstance(cached, str) else hf_hub_download(name, "config.json")
        return cls(name, Path(path).parent.name)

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
            return (
                path
                if (path := DELIVERED.get(self.revision, Path(self.name)) / filename).is_file()
                else None
            )
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        # The cache also remembers which files a commit lacks, so neither case needs a request.
        if known := try_to_load_from_cache(self.name, filename, revision=self.revision):
            return Path(known) if isinstance(known, str) else None
        # It does not remember a mirror's plain 404, so that is noted here.
        absent = cache_folder() / "absent" / self.revision / filename
        if absent.exists():
            return None
        with _explained(self.name, filename):
            try:
                return Path(hf_hub_download(self.name, filename, revision=self.revision))
            except EntryNotFoundError as error:
                if _status(error) != 404 or filename == "config.json":
                    raise
        with suppress(OSError):
            absent.mkdir(parents=True)
        return None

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

    def weights(self, wanted: Callable[[str], bool] = bool) -> dict[str, NDArray[Any]]:
        path = self.file("model.safetensors")
        with self.readable(), safe_open(path, "numpy") as file:
            names = list(filter(wanted, file.keys()))
            if any(file.get_slice(name).get_dtype() == "BF16" for name in names):
                raise InputError(
                    f"{self.name} is in bfloat16. Save it to a folder in float32, and name that."
                )
            return {name: file.get_tensor(name) for name in names}

    @contextmanager
    def readable(self) -> Iterator[None]:
        try:
            yield
        except (SafetensorError, ValueError) as error:
            raise damaged(self.name, error) from error


def model_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))


def damaged(name: str, error: Exception) -> TenorError:
    mend = f"Remove its cached copy with `hf cache rm model/{name}`, and tenor will fetch it again."
    return TenorError(
        f"A file of the model {name} is damaged ({error}).\n"
        + ("Save the model again." if Path(name).is_absolute() else mend)
    )


@contextmanager
def _explained(name: str, filename: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise InputError(
            f"{name} is gated. Accept its terms at https://huggingface.co/{name}, "
            "then run `hf auth login`."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"There is no folder {name}, and no public model of that name on huggingface.co.\n"
            "Check the name. For a private model, run `hf auth login`."
        ) from error
    except (OSError, errors.EntryNotFoundError) as error:
        cause = error.__cause__ or error
        if _status(error) in (401, 403, 404):
            raise InputError(
                f"huggingface.co does not give out {name}: it is missing, private or gated.\n"
                "Check the name, or accept the model's terms and run `hf auth login`."
            ) from error
        raise TenorError(f"Could not download {filename} of {name}: {cause}\n{_OFFLINE}") from error


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    return getattr(response, "status_code", None)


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
