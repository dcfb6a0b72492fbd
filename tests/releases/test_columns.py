from pathlib import Path

from reeltext.steps.inventory import TABLES


def test_every_released_table_keeps_its_columns():
    """Each line of `columns.txt` is a table's name, then its columns. More may be added."""
    for line in Path(__file__).with_name("columns.txt").read_text().splitlines():
        name, *columns = line.split()
        assert set(columns) <= set(TABLES[name].schema), name
