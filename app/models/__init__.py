"""Named, versioned models on users' own tables."""
