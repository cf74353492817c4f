"""An experiment runner for label enhancement and multi-label learning."""

__version__ = "0.3.0"
