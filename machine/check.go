package machine

import (
	"errors"
	"fmt"
	"slices"
)

// A rule is one way in which part of a definition can be wrong.
type rule struct {
	broken  bool
	problem string
}

// check returns every reason why the machine cannot work.
func (m *Machine[S, E, D]) check(transitions []Transition[S, E, D]) error {
	if len(m.states) == 0 {
		return errors.New("it has no states")
	}
	var problems []error
	report := func(subject string, rules []rule) {
		for _, r := range rules {
			if r.broken {
				problems = append(problems, fmt.Errorf("%s %s", subject, r.problem))
			}
		}
	}
	reachable, canFinish := m.paths(transitions)
	for i, s := range m.states {
		subject := fmt.Sprintf("state %q", s.Name)
		if m.indexOf[s.Name] != i {
			problems = append(problems, fmt.Errorf("%s is declared twice", subject))
			continue
		}
		report(subject, m.stateRules(s))
		report(subject, m.pathRules(s, reachable, canFinish))
	}
	for i, t := range transitions {
		report(fmt.Sprintf("transition from %q on %q to %q", t.From, t.On, t.To), m.transitionRules(t, transitions[:i]))
	}
	return errors.Join(problems...)
}

func (m *Machine[S, E, D]) stateRules(s State[S, D]) []rule {
	handles := func(event E) bool {
		return slices.ContainsFunc(m.leaving[s.Name], func(t Transition[S, E, D]) bool { return t.On == event })
	}
	works, retry := s.Work != nil, s.Retry
	return []rule{
		{s.Name == "", "has no name"},
		{s.Final && (works || s.Timeout != 0), "is final, so it can have no Work or Timeout"},
		{!s.Final && works && !handles(Done), "has Work but no transition on Done"},
		{!s.Final && s.Timeout > 0 && !handles(TimedOut), "has a Timeout but no transition on TimedOut"},
		{s.Timeout < 0, "has a negative Timeout"},
		{retry.isSet() && !works, "has a Retry but no Work"},
		{retry.isSet() && retry.Attempts < 1, "has a Retry without a positive number of Attempts"},
		{retry.Delay < 0 || retry.MaxDelay < 0, "has a Retry with a negative delay"},
	}
}

// pathRules let a machine with no final state cycle for ever, as a subscription does.
func (m *Machine[S, E, D]) pathRules(s State[S, D], reachable, canFinish map[S]bool) []rule {
	deadEnd := !s.Final && len(m.leaving[s.Name]) == 0
	return []rule{
		{!reachable[s.Name], fmt.Sprintf("is unreachable from %q", m.states[0].Name)},
		{deadEnd, "is a dead end: add a transition or make it Final"},
		{!deadEnd && len(canFinish) > 0 && !canFinish[s.Name], "has no path to a final state"},
	}
}

func (m *Machine[S, E, D]) transitionRules(t Transition[S, E, D], earlier []Transition[S, E, D]) []rule {
	from, err := m.state(t.From)
	_, knownTarget := m.indexOf[t.To]
	rules := []rule{
		{err != nil, "leaves an unknown state"},
		{!knownTarget, "leads to an unknown state"},
		{t.On == "", "has no event"},
		{t.Err != nil && t.On != Failed, "has an Err, which goes only with Failed"},
		{slices.ContainsFunc(earlier, t.hiddenBy), "is never taken: an earlier one has no Guard or Err"},
	}
	if err != nil {
		return rules
	}
	works := from.Work != nil
	return append(rules,
		rule{from.Final, "leaves a final state"},
		rule{(t.On == Done || t.On == Failed) && !works, "is never taken: the state has no Work"},
		rule{t.On == TimedOut && from.Timeout == 0, "is never taken: the state has no Timeout"},
		rule{t.Guard != nil && works && !builtIn(t.On), "has a Guard, which would read the data while Work writes it"},
	)
}

func (t Transition[S, E, D]) hiddenBy(earlier Transition[S, E, D]) bool {
	return earlier.From == t.From && earlier.On == t.On && earlier.Guard == nil && earlier.Err == nil
}

// paths finds the states that the initial one leads to, and those that lead to a final one.
func (m *Machine[S, E, D]) paths(transitions []Transition[S, E, D]) (reachable, canFinish map[S]bool) {
	forward, backward := map[S][]S{}, map[S][]S{}
	for _, t := range transitions {
		forward[t.From] = append(forward[t.From], t.To)
		backward[t.To] = append(backward[t.To], t.From)
	}
	reachable, canFinish = map[S]bool{}, map[S]bool{}
	flood(m.states[0].Name, forward, reachable)
	for _, s := range m.states {
		if s.Final {
			flood(s.Name, backward, canFinish)
		}
	}
	return reachable, canFinish
}

func flood[S ~string](from S, edges map[S][]S, seen map[S]bool) {
	if seen[from] {
		return
	}
	seen[from] = true
	for _, to := range edges[from] {
		flood(to, edges, seen)
	}
}
