"""The flags that several skill commands share."""

import click

offline = click.option("--offline", is_flag=True, help="Use the cache, and no network.")
source = click.option(
    "--from", "source", metavar="SOURCE", help="A git URL, OWNER/REPO, a folder or a registry."
)
allow_hidden = click.option(
    "--allow-hidden", is_flag=True, help="Accept bidirectional controls and tag characters."
)
allow_run = click.option(
    "--allow-run", is_flag=True, help="Accept hooks, servers and all else that runs by itself."
)
full = click.option("--full", is_flag=True, help="Print all of a long diff or report.")
