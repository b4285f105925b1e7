package plan

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/function-patchwork/function-patchwork/internal/value"
)

// DefaultCacheBytes holds the plans of about a thousand ordinary Compositions.
const DefaultCacheBytes = 48 << 20

// keptSorterBytes is the largest input whose scratch memory is pooled.
const keptSorterBytes = 4 << 20

var sorters = sync.Pool{New: func() any { return new(value.Sorter) }}

// CacheStats is what a cache has done and holds.
type CacheStats struct {
	Hits, Misses, Evictions uint64
	Plans, Bytes            int
}

// A Cache compiles each input once, within a bound on memory.
//
// Its key is the whole input with its maps in key order, so Crossplane's changing order does not matter and no input
// can get another's plan. Once it is half full it takes in only inputs that it has missed before, so a flood of
// distinct ones evicts nothing. Beyond that it evicts by second chance.
type Cache struct {
	maxBytes int
	seed     maphash.Seed

	mu      sync.Mutex
	entries map[string]*cached
	queue   []*cached
	// missed remembers recent misses by hash. A collision only changes when a plan is taken in.
	missed [4096]uint64
	stats  CacheStats
}

type cached struct {
	input string
	plan  *Plan
	err   error
	bytes int
	used  bool
}

// NewCache returns an empty cache that holds about maxBytes at most.
func NewCache(maxBytes int) *Cache {
	return &Cache{maxBytes: maxBytes, seed: maphash.MakeSeed(), entries: map[string]*cached{}}
}

// Get returns what Compile gives for an input. It keeps no part of the string.
func (c *Cache) Get(input string) (*Plan, error) {
	sorter := sorters.Get().(*value.Sorter)
	if len(input) <= keptSorterBytes {
		defer sorters.Put(sorter)
	}
	key, err := sorter.Sort(input)
	if err != nil {
		return Compile(strings.Clone(input)) // Which can say where the fault is.
	}
	e := c.lookUp(key)
	if e == nil {
		e = &cached{input: strings.Clone(key)}
		if e.plan, e.err = Compile(e.input); e.err == nil {
			e.bytes = e.plan.bytes
		} else {
			e.bytes = len(key) + e.err.(Problems).bytes() //nolint:errorlint // Compile returns it unwrapped.
		}
		c.offer(e)
	}
	return e.plan, e.err
}

// Stats returns the cache's figures.
func (c *Cache) Stats() CacheStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Plans = len(c.entries)
	return stats
}

func (c *Cache) lookUp(key string) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		c.stats.Misses++
		return nil
	}
	c.stats.Hits++
	e.used = true
	return e
}

func (c *Cache) offer(e *cached) {
	const overhead = 512
	e.bytes += overhead
	hash := maphash.String(c.seed, e.input)

	c.mu.Lock()
	defer c.mu.Unlock()
	slot := &c.missed[hash%uint64(len(c.missed))]
	seen := *slot == hash
	*slot = hash
	if e.bytes > c.maxBytes || !seen && c.stats.Bytes+e.bytes > c.maxBytes/2 || c.entries[e.input] != nil {
		return
	}
	for c.stats.Bytes+e.bytes > c.maxBytes {
		c.evictOrSpare()
	}
	c.entries[e.input], c.queue = e, append(c.queue, e)
	c.stats.Bytes += e.bytes
}

// evictOrSpare evicts the oldest entry, unless it has been used since it was last asked.
func (c *Cache) evictOrSpare() {
	oldest := c.queue[0]
	c.queue[0], c.queue = nil, c.queue[1:]
	if oldest.used {
		oldest.used, c.queue = false, append(c.queue, oldest)
		return
	}
	delete(c.entries, oldest.input)
	c.stats.Bytes -= oldest.bytes
	c.stats.Evictions++
}
