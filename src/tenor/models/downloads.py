"""Fetch one file from the Hugging Face hub, and say plainly why if that fails."""

from pathlib import Path

from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

from tenor.errors import InputError, TenorError

_OFFLINE = "tenor needs huggingface.co once for each model, and works offline after that."


def download(name: str, filename: str, revision: str | None = None) -> Path | None:
    """None if the model has no such file. Every model has a config.json."""
    try:
        # The download would try for half a minute, even with no network at all. This asks once.
        get_hf_file_metadata(hf_hub_url(name, filename, revision=revision))
        return Path(hf_hub_download(name, filename, revision=revision))
    # The hub's client lets the errors of its HTTP library through, and changes that library.
    except Exception as error:
        is_missing = _status(error) == 404 and not isinstance(error, errors.RepositoryNotFoundError)
        if is_missing and filename != "config.json":
            return None
        raise _explained(error, name, filename) from error


def _explained(error: Exception, name: str, filename: str) -> TenorError:
    if isinstance(error, errors.GatedRepoError):
        return InputError(
            f"{name} is gated. Accept its terms at https://huggingface.co/{name}, "
            "then run `hf auth login`."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return InputError(
            f"There is no folder {name}, and no public model of that name on huggingface.co.\n"
            "Check the name. For a private model, run `hf auth login`."
        )
    if _status(error) in (401, 403, 404):
        return InputError(
            f"huggingface.co does not give out {name}: it is missing, private or gated.\n"
            "Check the name, or accept the model's terms and run `hf auth login`."
        )
    failed, kind = f"Could not download {filename} of {name}", type(error).__name__
    if "proxy" in f"{kind} {error}".lower() or "socks" in type(error).__module__:
        # The library's own words may hold the proxy's password.
        said = f" It answered: {error}." if kind == "ProxyError" else ""
        return TenorError(
            f"{failed} through the proxy.{said}\nCheck HTTPS_PROXY and ALL_PROXY, which start with"
            f" http://, https:// or socks5://. {_OFFLINE}"
        )
    if kind in ("RemoteProtocolError", "ReadError"):
        return TenorError(f"{failed}: the connection keeps dropping.\nRun the command again.")
    return TenorError(f"{failed}: {error.__cause__ or error}\n{_OFFLINE}")


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    return getattr(response, "status_code", None)
