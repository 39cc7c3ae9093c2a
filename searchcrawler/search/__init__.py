"""From typed text to ranked hits with snippets, written once above the index back ends."""
