// Package once computes a value for each key at most once.
package once

import "sync"

// A Map is safe for concurrent use, and its zero value is empty.
type Map[K comparable, V any] struct{ entries sync.Map }

// Get returns what the first call for a key computed, and waits for it if need be. Other keys do not wait.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	get, ok := m.entries.Load(key)
	if !ok {
		get, _ = m.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return get.(func() (V, error))()
}
