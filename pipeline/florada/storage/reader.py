"""The database role that can read the views and do nothing else."""

import secrets

from psycopg2.errors import InsufficientPrivilege
from sqlalchemy import URL, Engine
from sqlalchemy.exc import ProgrammingError

from florada.errors import FloradaError
from florada.storage.database import lock, run


def reader_url(engine: Engine) -> URL:
    """Its address, with its password. The role is made the first time."""
    with engine.begin() as connection:
        lock(connection, "reader")
        quote = engine.dialect.identifier_preparer.quote_identifier
        known = "SELECT name, password FROM reader JOIN pg_roles ON rolname = name"
        if reader := run(connection, known).first():
            name, password = reader
        else:
            name, password = f"florada_reader_{secrets.token_hex(3)}", secrets.token_hex(16)
            try:
                run(connection, f"CREATE ROLE {name} LOGIN PASSWORD :secret", secret=password)
            except ProgrammingError as error:
                if not isinstance(error.orig, InsufficientPrivilege):
                    raise
                raise FloradaError(
                    f"cannot make the read-only role: grant CREATEROLE to {engine.url.username}"
                ) from None
            run(connection, f"ALTER ROLE {name} SET default_transaction_read_only = on")
            run(
                connection, "INSERT INTO reader VALUES (:name, :secret)", name=name, secret=password
            )
        # Granted each time, to take in the views that an upgrade has added.
        ungranted = """
            SELECT relname FROM pg_class
            WHERE relnamespace = 'public'::regnamespace AND relkind = 'v'
                AND pg_get_userbyid(relowner) = current_user
                AND NOT has_table_privilege(:name, oid, 'SELECT')
        """
        for view in run(connection, ungranted, name=name).scalars().all():
            run(connection, f"GRANT SELECT ON public.{quote(view)} TO {quote(name)}")
    # A login after the "?" would win over the reader's, and be printed with it.
    address = engine.url.difference_update_query(["user", "password", "passfile", "sslpassword"])
    return address.set(drivername="postgresql", username=name, password=password)
