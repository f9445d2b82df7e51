package quickjs

import (
	"context"
	"sync"
	"time"
)

const (
	// lull delays the start and the end of children, each of which costs far more than a short
	// run, until that run's answer is on its way.
	lull = 2 * time.Millisecond
	// retryAfter spaces out the attempts where children cannot start.
	retryAfter = time.Second
)

// A keeper is the state of one call to KeepWarm.
type keeper struct {
	spare    chan *child
	retiring sync.WaitGroup
	done     chan struct{}
}

// KeepWarm keeps one child ready until ctx ends, and lets Run return without waiting for its
// child to exit. Those children are gone when it returns. Of several calls, one works at a time.
func (s *Sandbox) KeepWarm(ctx context.Context) {
	k := &keeper{spare: make(chan *child), done: make(chan struct{})}
	for other := s.appoint(k); other != nil; other = s.appoint(k) {
		select {
		case <-other.done:
		case <-ctx.Done():
			return
		}
	}
	for ctx.Err() == nil {
		select {
		case <-time.After(s.offerSpare(ctx, k)):
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	s.keeper = nil
	s.mu.Unlock()
	k.retiring.Wait()
	close(k.done)
}

// appoint makes k the keeper, or returns the one that already is.
func (s *Sandbox) appoint(k *keeper) (other *keeper) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if other = s.keeper; other == nil {
		s.keeper = k
	}
	return other
}

// offerSpare starts a child and holds it until a run takes it. It returns the pause before the next.
func (s *Sandbox) offerSpare(ctx context.Context, k *keeper) time.Duration {
	c, err := s.start()
	if err != nil {
		return retryAfter // A run will meet the same error, and report it.
	}
	select {
	case k.spare <- c:
		return lull
	case <-c.exited:
	case <-ctx.Done():
	}
	c.stop()
	return retryAfter
}

// take returns the spare if there is one, and otherwise a new child.
func (s *Sandbox) take() (*child, error) {
	s.mu.Lock()
	k := s.keeper
	s.mu.Unlock()
	if k != nil {
		select {
		case c := <-k.spare:
			return c, nil
		default:
		}
	}
	return s.start()
}

// retire ends a used child, and only then gives its place to the next program.
func (s *Sandbox) retire(c *child, idle bool) {
	end := func() {
		c.stop()
		s.release()
	}
	s.mu.Lock()
	k := s.keeper
	if k != nil {
		k.retiring.Go(func() {
			if idle {
				time.Sleep(lull)
			}
			end()
		})
	}
	s.mu.Unlock()
	if k == nil {
		end()
	}
}
