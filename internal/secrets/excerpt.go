package secrets

import "curator/internal/text"

// Excerpt returns s as one safe line of at most limit characters.
// It masks first, because a key that was cut would not be found.
func Excerpt(s string, limit int) string { return text.Cut(text.Line(Mask(s)), limit) }
