"""From text to tokens: words, languages and stop words."""
