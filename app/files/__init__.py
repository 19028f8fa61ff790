"""The one reader of users' files: from bytes to text cells, and from cells to values."""
