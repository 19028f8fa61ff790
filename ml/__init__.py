"""The mathematics: arrays in, arrays out. Nothing here knows the web or SQL."""
