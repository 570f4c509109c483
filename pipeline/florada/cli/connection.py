"""The command that says how other programs reach the views."""

import json
from typing import Annotated, Literal

import typer

from florada.cli.output import say
from florada.cli.servers import started

Client = Literal["psql", "r", "pandas", "grafana"]

POSTGRES_PORT = 5432


def connection(
    client: Annotated[
        Client, typer.Option("--for", case_sensitive=False, help="The program that will connect.")
    ] = "psql",
) -> None:
    """Print the read-only role's connection string, password included."""
    from florada.storage.reader import reader_url

    url = reader_url(started().database)
    parts = {
        "host": url.host,
        "port": url.port or POSTGRES_PORT,
        "dbname": url.database,
        "user": url.username,
        "password": url.password,
        **url.query,
    }
    parts = {name: value for name, value in parts.items() if value}
    match client:
        case "psql":
            say(url.render_as_string(hide_password=False))
        case "pandas":
            say(url.set(drivername="postgresql+psycopg2").render_as_string(hide_password=False))
        case "r":
            arguments = ", ".join(f"{name} = {json.dumps(value)}" for name, value in parts.items())
            say(f"DBI::dbConnect(RPostgres::Postgres(), {arguments})")
        case "grafana":
            say(f"Host URL:      {parts.get('host', 'localhost')}:{parts['port']}")
            say(f"Database name: {url.database}")
            say(f"Username:      {url.username}")
            say(f"Password:      {url.password}")
            say(f"TLS/SSL mode:  {parts.get('sslmode', 'disable')}")
