"""Bytes to descriptions. Nothing here touches the network, the disk or the database."""
