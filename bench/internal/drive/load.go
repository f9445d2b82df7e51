package drive

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Step does one checked piece of work, and says how long it waited for the answer.
type Step func() (time.Duration, error)

// Step opens a line for the call.
func (s *Server) Step(call Call) (Step, error) {
	send, err := s.dial(call)
	check := call.Check.remembering()
	return func() (time.Duration, error) {
		start := time.Now()
		reply, err := send()
		if err != nil {
			return 0, err
		}
		waited := time.Since(start)
		return waited, check(reply)
	}, err
}

// Once sends the call one time.
func (s *Server) Once(call Call) (time.Duration, error) {
	step, err := s.Step(call)
	if err != nil {
		return 0, err
	}
	return step()
}

// Steps opens a line for each call.
func (s *Server) Steps(calls ...Call) ([]Step, error) {
	steps := make([]Step, len(calls))
	for i, call := range calls {
		var err error
		if steps[i], err = s.Step(call); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// warmUp is the unmeasured time before a batch.
func warmUp(batch time.Duration) time.Duration { return batch / 4 }

// Latencies takes the steps in turn for the length of a batch, one at a time, with a pause before each.
func Latencies(batch, pause time.Duration, steps ...Step) ([]time.Duration, error) {
	if _, err := inTurn(warmUp(batch), pause, steps); err != nil {
		return nil, err
	}
	return inTurn(batch, pause, steps)
}

func inTurn(length, pause time.Duration, steps []Step) ([]time.Duration, error) {
	var waits []time.Duration
	for start := time.Now(); len(waits) < len(steps) || time.Since(start) < length; {
		time.Sleep(pause)
		waited, err := steps[len(waits)%len(steps)]()
		if err != nil {
			return nil, err
		}
		waits = append(waits, waited)
	}
	return waits, nil
}

// A Load is a closed loop: each of its lines sends again as soon as it has its reply.
type Load struct {
	InFlight int
	Batch    time.Duration
	// Settle is the wait before each reading of the CPU, for a server whose children end after its reply.
	Settle time.Duration
}

// CPUPerCall is the user and system time of the server and its children over a batch, for each call.
func (s *Server) CPUPerCall(call Call, load Load) (time.Duration, error) {
	steps, err := s.Steps(slices.Repeat([]Call{call}, load.InFlight)...)
	if err != nil {
		return 0, err
	}
	run := func(length time.Duration) (calls int64, cpu time.Duration, err error) {
		if calls, err = together(length, steps); err == nil {
			time.Sleep(load.Settle)
			cpu, err = cpuTime(s.cmd.Process.Pid)
		}
		return calls, cpu, err
	}
	_, before, err := run(warmUp(load.Batch))
	if err != nil {
		return 0, err
	}
	calls, after, err := run(load.Batch)
	if err != nil {
		return 0, err
	}
	return (after - before) / time.Duration(calls), nil
}

func together(length time.Duration, steps []Step) (int64, error) {
	var calls atomic.Int64
	var lines sync.WaitGroup
	errs := make([]error, len(steps))
	for i, step := range steps {
		lines.Go(func() {
			waits, err := inTurn(length, 0, []Step{step})
			calls.Add(int64(len(waits)))
			errs[i] = err
		})
	}
	lines.Wait()
	return calls.Load(), cmp.Or(errs...)
}
