package hub

import "sync"

// memo does each fetch once, however many ask at a time. It forgets a failure. The zero value is ready.
type memo[T any] struct {
	mu    sync.Mutex
	slots map[string]*slot[T]
}

type slot[T any] struct {
	sync.Mutex
	value  T
	isFull bool
}

func (m *memo[T]) get(key string, fetch func() (T, error)) (T, error) {
	m.mu.Lock()
	if m.slots == nil {
		m.slots = map[string]*slot[T]{}
	}
	if m.slots[key] == nil {
		m.slots[key] = new(slot[T])
	}
	s := m.slots[key]
	m.mu.Unlock()

	s.Lock()
	defer s.Unlock()
	var err error
	if !s.isFull {
		s.value, err = fetch()
		s.isFull = err == nil
	}
	return s.value, err
}

// drain empties the memo, once no fetch is under way, and returns what it held.
func (m *memo[T]) drain() (values []T) {
	for _, s := range m.slots {
		if s.isFull {
			values = append(values, s.value)
		}
	}
	m.slots = nil
	return values
}
