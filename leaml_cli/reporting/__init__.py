"""Tables, diagrams and the HTML page."""

from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.formats import render
from leaml_cli.reporting.tables.ranked import ranked_table
from leaml_cli.reporting.tables.significance import significance_tables

__all__ = ["Study", "ranked_table", "render", "significance_tables"]
