from florada.storage.database import SQL

QUERIES = sorted(SQL.glob("queries/*.sql"))


def test_each_query_gives_the_answer_that_it_shows(example, cli):
    assert len(QUERIES) >= 12
    texts = {file.name: file.read_text() for file in QUERIES}
    shown = {name: text.split("farm:\n\n")[1].split("*/")[0] for name, text in texts.items()}
    given = {name: cli("sql", text).out for name, text in texts.items()}
    assert given == shown
    assert all(len(answer.splitlines()) > 2 for answer in given.values())
