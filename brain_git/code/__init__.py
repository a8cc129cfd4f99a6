"""The code that pages are about: anchors, symbols, digests, confirmations and staleness."""
