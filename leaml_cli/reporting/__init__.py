"""Tables, diagrams and the HTML page."""

from leaml_cli.reporting.formats import render
from leaml_cli.reporting.ranked import ranked_table
from leaml_cli.reporting.significance import significance_tables
from leaml_cli.reporting.study import Study

__all__ = ["Study", "ranked_table", "render", "significance_tables"]
