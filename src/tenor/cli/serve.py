"""`tenor serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tenor.cli.options import Options, SavedEndpoint, shared_options
from tenor.errors import needs_extra


@shared_options
def serve(
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="PATH...", help="Analyses, an index, a classifier, a recommender."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs TENOR_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any free one.")] = 8000,
    uploads: Annotated[
        Path, Option(metavar="DIR", help="Where to keep the analyses of dropped files.")
    ] = Path("tenor-uploads"),
    *,
    embedder_url: SavedEndpoint = None,
    chat: Options,
    hardware: Options,
) -> None:
    """Open a workbench in the browser, and a JSON API."""
    with needs_extra("serve", "tenor serve"):
        from tenor.server.app import create_app, run
        from tenor.server.token import Token
    from tenor.models.hardware import Hardware
    from tenor.server.served import Served

    token = Token.for_host(host)
    served = Served.of(
        folders or [], Hardware(hardware.get("workers"), hardware.get("device")), chat, embedder_url
    )
    run(create_app(served, uploads, token), host, port, token)
