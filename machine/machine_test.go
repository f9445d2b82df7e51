package machine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ratstack/ratstack/machine"
)

func TestNewNamesEveryCause(t *testing.T) {
	_, err := machine.New(definition{
		States: []state{
			{Name: "start", Retry: machine.Retry{Delay: -1}},
			{Name: "busy", Work: succeed, Timeout: time.Second},
			{Name: "busy"},
			{Name: "loop", Timeout: -1},
			{Name: ""},
			{Name: "end", Final: true, Work: succeed},
		},
		Transitions: []transition{
			{From: "start", On: "go", To: "busy"},
			{From: "start", On: "go", To: "loop"},
			{From: "start", On: "", To: "nowhere"},
			{From: "start", On: machine.Done, To: "end", Err: machine.Is(errBusy)},
			{From: "start", On: machine.TimedOut, To: "end"},
			{From: "busy", On: "stop", To: "end", Guard: positive},
			{From: "loop", On: "spin", To: "loop"},
			{From: "ghost", On: "go", To: "end"},
			{From: "end", On: "go", To: "start"},
		},
	})
	const want = `machine cannot work:
state "start" has a Retry but no Work
state "start" has a Retry without a positive number of Attempts
state "start" has a Retry with a negative delay
state "busy" has Work but no transition on Done
state "busy" has a Timeout but no transition on TimedOut
state "busy" is declared twice
state "loop" has a negative Timeout
state "loop" has no path to a final state
state "" has no name
state "" is unreachable from "start"
state "" is a dead end: add a transition or make it Final
state "end" is final, so it can have no Work or Timeout
transition from "start" on "go" to "loop" is never taken: an earlier one has no Guard or Err
transition from "start" on "" to "nowhere" leads to an unknown state
transition from "start" on "" to "nowhere" has no event
transition from "start" on "(done)" to "end" has an Err, which goes only with Failed
transition from "start" on "(done)" to "end" is never taken: the state has no Work
transition from "start" on "(timed out)" to "end" is never taken: the state has no Timeout
transition from "busy" on "stop" to "end" has a Guard, which would read the data while Work writes it
transition from "ghost" on "go" to "end" leaves an unknown state
transition from "end" on "go" to "start" leaves a final state`
	if fmt.Sprint(err) != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
}

func TestMustPanicsOnARefusal(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "no states") {
			t.Errorf("recovered %s", got)
		}
	}()
	machine.Must(definition{})
}

func TestAMachineKeepsItsOwnCopy(t *testing.T) {
	d := definition{
		States:      []state{{Name: "a"}, {Name: "b", Final: true}},
		Transitions: []transition{{From: "a", On: "go", To: "b"}},
	}
	m := machine.Must(d)
	before := m.Mermaid()
	clear(d.States)
	clear(d.Transitions)
	if after := m.Mermaid(); after != before {
		t.Errorf("changed to:\n%s", after)
	}
}

func TestNextRunsNothing(t *testing.T) {
	m := task(state{Work: failWith(nil), Timeout: time.Second})
	for _, c := range []struct {
		from, event string
		n           int
		want        string
		err         error
	}{
		{"working", machine.Done, 0, "done", nil},
		{"working", machine.Failed, 0, "failed", nil},
		{"working", machine.TimedOut, 1, "late", nil},
		{"working", machine.TimedOut, 0, "working", machine.ErrRefused},
		{"done", "abort", 0, "done", machine.ErrRefused},
	} {
		data := counter{c.n}
		if got, err := m.Next(c.from, c.event, &data); got != c.want || !errors.Is(err, c.err) || data.n != c.n {
			t.Errorf("%+v: got %s, %v with data %d", c, got, err, data.n)
		}
	}
	if _, err := m.Next("lost", "abort", nil); err == nil || errors.Is(err, machine.ErrRefused) {
		t.Errorf("from an unknown state: %v", err)
	}
}

func TestMermaidEscapesNames(t *testing.T) {
	got := machine.Must(definition{
		States: []state{{Name: "say \"hi\"\n", Work: succeed, Retry: machine.Retry{Attempts: 3}}, {Name: "end", Final: true}},
		Transitions: []transition{
			{From: "say \"hi\"\n", On: machine.Done, To: "end", Guard: positive},
			{From: "say \"hi\"\n", On: machine.Failed, To: "end", Guard: positive, Label: "n > 0; é"},
		},
	}).Mermaid()
	const want = `stateDiagram-v2
    state "say #34;hi#34;#10;" as s0
    state "end" as s1
    [*] --> s0
    s0 --> s1: (done) (guarded)
    s0 --> s1: (failed, up to 3 attempts) if n #62; 0#59; é
    s1 --> [*]
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
