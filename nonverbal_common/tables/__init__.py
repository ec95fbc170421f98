"""The one reader and the one writer of tables: recordings, data sets and study logs alike."""

from nonverbal_common.tables.reading import Column, read_table
from nonverbal_common.tables.writing import csv_bytes

__all__ = ["Column", "csv_bytes", "read_table"]
