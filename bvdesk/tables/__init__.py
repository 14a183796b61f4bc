"""Parsing of delimited text and workbooks into a `Table`."""
