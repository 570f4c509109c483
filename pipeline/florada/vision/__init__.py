"""Arrays in, arrays out: decoding, quality, regions and flower masks."""
