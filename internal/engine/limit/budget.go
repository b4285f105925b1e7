package limit

import "context"

// pollEvery is how much work passes between two looks at the request's context.
const pollEvery = 1_000_000

// lightWork is the most that a request may do without asking. It is far more than most need, and takes about 12 MiB at
// worst, where all of Work may take 250.
const lightWork = Work / 100

// ErrBusy stops a request that has turned out to be heavy while too many others are. It is to be run again later.
var ErrBusy = Errorf("too many expensive requests are running")

// A Budget meters the work of one request. Callers charge it before they spend the time or the memory.
type Budget struct {
	ctx      context.Context
	maxBytes int
	spent    int64
	nextPoll int64
	// mayBeHeavy is nil once it has been asked, and busy says that it said no.
	mayBeHeavy func() bool
	busy       bool
}

// NewBudget returns a full budget. No value may be larger than maxBytes; zero means DefaultResponseBytes.
func NewBudget(ctx context.Context, maxBytes int) Budget {
	if maxBytes <= 0 {
		maxBytes = DefaultResponseBytes
	}
	return Budget{ctx: ctx, maxBytes: maxBytes}
}

// AskBeforeHeavy makes the budget ask for permission, once, before it allows more than light work.
func (b *Budget) AskBeforeHeavy(mayBeHeavy func() bool) { b.mayBeHeavy = mayBeHeavy }

// Heavy asks for that permission now, if it has not yet. Busy gives the answer.
func (b *Budget) Heavy() {
	if b.mayBeHeavy != nil {
		b.busy, b.mayBeHeavy, b.nextPoll = !b.mayBeHeavy(), nil, 0
	}
}

// Context returns the request's context.
func (b *Budget) Context() context.Context { return b.ctx }

// Interrupted returns the error of a request that is cancelled or busy. Unlike that of a limit, it says nothing about
// what the request asked for.
func (b *Budget) Interrupted() error {
	if err := b.ctx.Err(); err != nil || !b.busy {
		return err
	}
	return ErrBusy
}

// Busy reports whether permission for heavy work was denied, in which case whatever the request has made of it is void.
func (b *Budget) Busy() bool { return b.busy }

// MaxBytes returns the size limit of a response, and so of any value.
func (b *Budget) MaxBytes() int { return b.maxBytes }

// Spend charges some work. It fails once the budget is used up or busy, or the request is cancelled, and from then on.
func (b *Budget) Spend(units int) error {
	b.spent += int64(min(units, Work+1))
	if b.spent < b.nextPoll {
		return nil
	}
	return b.poll()
}

func (b *Budget) poll() error {
	if b.spent > Work {
		return Errorf("the cost of one request's patches, transforms and expressions may be about a second of work")
	}
	if b.spent > lightWork {
		b.Heavy()
	}
	if err := b.Interrupted(); err != nil {
		return err
	}
	b.nextPoll = min(b.spent+pollEvery, Work+1)
	return nil
}

// Fits fails if a value of this many bytes could not be part of a response.
func (b *Budget) Fits(bytes int) error {
	if bytes > b.maxBytes {
		return Errorf("a value of %d bytes does not fit in a response of %d (--max-response-size)", bytes, b.maxBytes)
	}
	return nil
}
