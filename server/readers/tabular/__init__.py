"""Tables that are text on disk, and what all tables share: finding the header, and naming a field."""
