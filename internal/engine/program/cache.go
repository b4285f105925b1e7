package program

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// DefaultCacheBytes holds the programs of about a thousand ordinary Compositions.
const DefaultCacheBytes = 48 << 20

// keptSorterBytes is the largest input whose scratch memory is pooled.
const keptSorterBytes = 4 << 20

// sortByteCost is the work of sorting one byte of an input. It makes an input of more than a megabyte heavy.
const sortByteCost = 10

var sorters = sync.Pool{New: func() any { return new(value.Sorter) }}

// CacheStats is what a cache has done and holds.
type CacheStats struct {
	Hits, Misses, Evictions uint64
	Programs, Bytes         int
}

// A Cache compiles each input once, within a bound on memory.
//
// Its key is the whole input with its maps in key order, so Crossplane's changing order does not matter and no input
// can get another's program. Once it is half full it takes in only inputs that it has missed before, so a flood of
// distinct ones evicts nothing. Beyond that it evicts by second chance.
type Cache struct {
	maxBytes int
	seed     maphash.Seed

	mu      sync.Mutex
	entries map[string]*cached
	queue   []*cached
	// compiling has the inputs that some request is compiling. Each key is that request's memory.
	compiling map[string]*compilation
	// missed remembers recent misses by hash. A collision only changes when a program is taken in.
	missed [4096]uint64
	stats  CacheStats
}

type cached struct {
	input   string
	program *Program
	err     error
	bytes   int
	used    bool
}

// A compilation is one request's compiling of an input, which others with that input wait for.
type compilation struct {
	// heavy is closed if it turns out to be heavy work, and done when it ends.
	heavy, done chan struct{}
	// result is nil if its request was interrupted.
	result *cached
}

// NewCache returns an empty cache that holds about maxBytes at most.
func NewCache(maxBytes int) *Cache {
	return &Cache{maxBytes: maxBytes, seed: maphash.MakeSeed(), entries: map[string]*cached{}, compiling: map[string]*compilation{}}
}

// Get returns what Compile gives for an input, or the error of a request that is interrupted. It keeps no part of the
// string.
//
// The request pays for sorting, which it needs on a hit too. Compiling has a budget of its own, so that a miss changes
// no answer, but it ends with the request, and makes the request heavy if it is.
func (c *Cache) Get(input string, request *limit.Budget) (*Program, error) {
	if problems := checkSize(input); problems != nil {
		return nil, problems
	}
	if err := request.Spend(sortByteCost * len(input)); err != nil {
		return nil, err
	}
	sorter := sorters.Get().(*value.Sorter)
	if len(input) <= keptSorterBytes {
		defer sorters.Put(sorter)
	}
	key, err := sorter.Sort(input)
	if err != nil {
		key = input // Compiling can say where the fault is.
	}
	for {
		e, job, own := c.lookUp(key)
		if own {
			e = c.compile(key, job, request)
		} else if job != nil {
			e = c.await(job, request)
		}
		if e != nil {
			return e.program, e.err
		}
		if err := request.Interrupted(); err != nil {
			return nil, err
		}
	}
}

// Stats returns the cache's figures.
func (c *Cache) Stats() CacheStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Programs = len(c.entries)
	return stats
}

// lookUp returns an input's entry, or else its compilation. If there was none, it is the caller's own to carry out.
func (c *Cache) lookUp(key string) (e *cached, job *compilation, own bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		c.stats.Hits++
		e.used = true
		return e, nil, false
	}
	if job := c.compiling[key]; job != nil {
		c.stats.Hits++
		return nil, job, false
	}
	c.stats.Misses++
	job = &compilation{heavy: make(chan struct{}), done: make(chan struct{})}
	c.compiling[key] = job
	return nil, job, true
}

// compile carries out a compilation, and returns its result.
func (c *Cache) compile(key string, job *compilation, request *limit.Budget) *cached {
	defer func() { // After a panic too.
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.compiling, key)
		close(job.done)
	}()
	budget := limit.NewBudget(request.Context(), 0)
	budget.AskBeforeHeavy(func() bool {
		if request.Heavy(); request.Busy() {
			return false
		}
		close(job.heavy)
		return true
	})
	e := &cached{input: strings.Clone(key)}
	p, problems := compile(e.input, budget)
	switch {
	case request.Interrupted() != nil:
		return nil
	case problems != nil:
		e.err, e.bytes = problems, len(key)+problems.bytes()
	default:
		e.program, e.bytes = p, p.bytes
	}
	c.offer(e)
	job.result = e
	return e
}

// await returns the result of another request's compilation, or nil if either is interrupted. Waiting for heavy work
// counts as heavy, or the requests that wait could keep all light ones from running.
func (c *Cache) await(job *compilation, request *limit.Budget) *cached {
	for heavy := job.heavy; request.Interrupted() == nil; {
		select {
		case <-request.Context().Done():
		case <-heavy:
			heavy = nil
			request.Heavy()
		case <-job.done:
			return job.result
		}
	}
	return nil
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
	if e.bytes > c.maxBytes || !seen && c.stats.Bytes+e.bytes > c.maxBytes/2 {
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
