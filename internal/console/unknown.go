package console

// isDamaged reports whether a source could not be read in full. What it lacks is then unknown, and not absent.
func isDamaged[T any](r *request, source *cache[T]) bool {
	_, err := readOnce(r, source)
	return err != nil
}

// isLatest reports whether a value is what the source last gave, with no newer reading under way.
func isLatest[T comparable](source *cache[T], value T) bool {
	source.mu.Lock()
	defer source.mu.Unlock()
	return source.running == nil && source.current.value == value
}
