package change

// All returns the value of each extra trailer with this key.
func (h Header) All(key string) (values []string) {
	for _, trailer := range h.Extra {
		if trailer.Key == key {
			values = append(values, trailer.Value)
		}
	}
	return values
}
