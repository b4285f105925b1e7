package value

import (
	"sync"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

const (
	chunkLen = 512
	// keptChunks bounds the memory that a pooled arena holds on to, at about 14 MiB. That serves a loop of 1000 items.
	keptChunks = 256
	// memberBytes is the memory of a member and its node, which is what it is charged.
	memberBytes = 100
)

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// An Arena holds the containers that one request decodes and builds, and recycles their memory for the next, which
// keeps the garbage collector out of the request path. A nil Arena allocates on the heap.
type Arena struct {
	nodes   slab[node]
	members slab[Member]
	// used counts members, and irregular the bytes that were regularized.
	used, irregular int
	budget          *limit.Budget
}

// NewArena returns an empty arena.
func NewArena() *Arena { return arenas.Get().(*Arena) }

// ChargeTo makes the arena charge a budget for what it hands out.
func (a *Arena) ChargeTo(budget *limit.Budget) { a.budget = budget }

// Release recycles the arena. No value that it gave out may be used afterwards.
func (a *Arena) Release() {
	a.nodes.reset()
	a.members.reset()
	a.used, a.irregular, a.budget = 0, 0, nil
	arenas.Put(a)
}

// Adopt returns v such that what is decoded of it is remembered. Without that, each access decodes it again.
func (a *Arena) Adopt(v Value) Value {
	if v.IsContainer() && v.node == nil {
		v.node = a.newNode()
	}
	return v
}

// IsAdopted reports whether v is a container that remembers what is decoded of it.
func (v Value) IsAdopted() bool { return v.node != nil }

// arena returns the arena that a container belongs to, if any.
func (v Value) arena() *Arena {
	if v.node == nil {
		return nil
	}
	return v.node.arena
}

func (a *Arena) newNode() *node {
	if a == nil {
		return new(node)
	}
	n := &a.nodes.take(1)[0]
	n.arena = a
	return n
}

var errMembers = limit.Errorf("a request may read and build %d fields and items", limit.Members)

func (a *Arena) newMembers(capacity int) []Member {
	switch {
	case capacity > limit.Members || a != nil && a.used+capacity > limit.Members:
		panic(fault{errMembers})
	case a == nil:
		return make([]Member, 0, capacity)
	case a.budget != nil:
		if err := a.budget.Spend(memberBytes * capacity); err != nil {
			panic(fault{err})
		}
	}
	a.used += capacity
	return a.members.take(capacity)[:0]
}

// A slab hands out zeroed runs of T from chunks that it keeps.
type slab[T any] struct {
	chunks [][]T
	inUse  int
	free   []T
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		if n > chunkLen/4 {
			return make([]T, n)
		}
		if s.inUse == len(s.chunks) {
			s.chunks = append(s.chunks, make([]T, chunkLen))
		}
		s.free = s.chunks[s.inUse]
		s.inUse++
	}
	run := s.free[:n:n]
	s.free = s.free[n:]
	return run
}

func (s *slab[T]) reset() {
	if s.inUse > keptChunks {
		*s = slab[T]{}
		return
	}
	for i, chunk := range s.chunks[:s.inUse] {
		if i == s.inUse-1 {
			chunk = chunk[:chunkLen-len(s.free)]
		}
		clear(chunk)
	}
	s.inUse, s.free = 0, nil
}
