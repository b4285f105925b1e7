package expr

import "sync"

// generationBytes is half of what the cache may hold.
const generationBytes = 1 << 20

// programs caches compiled expressions, as parsing is slow. An input repeats its conditions, and a new revision of a
// Composition repeats most of its expressions.
var programs cache

// A cache keeps the programs that were asked for in this generation or the one before.
type cache struct {
	mu         sync.Mutex
	young, old map[string]*Program
	youngBytes int
}

func (c *cache) get(text string) *Program {
	c.mu.Lock()
	young, old := c.young[text], c.old[text]
	c.mu.Unlock()
	if young == nil && old != nil {
		c.put(old)
		return old
	}
	return young
}

func (c *cache) put(p *Program) {
	if p.bytes > generationBytes/16 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.youngBytes += p.bytes; c.young == nil || c.youngBytes > generationBytes {
		c.young, c.old, c.youngBytes = map[string]*Program{}, c.young, p.bytes
	}
	c.young[p.text] = p
}
