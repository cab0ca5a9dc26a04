"""`recapture app`."""

from typing import Annotated

import typer

from recapture.extras import require_extra

Port = Annotated[
    int | None,
    typer.Option(min=1, max=65535, metavar="N", help="The port to use; any free one unless given."),
]


def app(
    port: Port = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
) -> None:
    """Explore a season, or two visits, on a page in your browser. Nothing leaves this computer."""
    require_extra("app", "shiny", "recapture app")

    from recapture.app.serving import serve

    serve(port, browser=not no_browser)
