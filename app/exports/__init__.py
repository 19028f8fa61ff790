"""Taking data out, in files that an import reads back."""
