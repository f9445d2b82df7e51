package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/report"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

// Either pause is long enough for a used child to end and for a spare to start. In the longer one
// the machine's cores also go cold, which costs any reply a share of a millisecond.
const shortPause, pause = 15 * time.Millisecond, 40 * time.Millisecond

func (b bench) execute(ctx context.Context) (contest, error) {
	contenders := []contender{b.ours()}
	for _, name := range b.nodes {
		node, err := exec.LookPath(name)
		if err != nil {
			return contest{}, fmt.Errorf("%w; name a Node with -node, or leave this group out", err)
		}
		contenders = append(contenders, b.contender("Node "+output(ctx, node, "--version"), report.Peer, "nodehost", node))
	}
	latency := func(label string, program drive.Call) workload {
		return workload{timed(label + ", latency"), serving(drive.REST, latencyOf(b.batch, pause, program), contenders...)}
	}
	backToBack := drive.Load{InFlight: 1, Batch: 3 * b.batch, Settle: pause}
	method := fmt.Sprintf("POST /execute, one run at a time, beside a fresh Node child (permission model on, empty environment) whose host "+
		"validates nothing. Latency is the median with a pause of %v before each run, so ratstack has a warm spare. "+
		"CPU counts the server and its children over %v without pauses; the children's share comes in 10 ms ticks.", pause, backToBack.Batch)
	return contest{method, []workload{
		{timed(fmt.Sprintf("One call, latency after a pause of %v", shortPause)), serving(drive.REST, latencyOf(b.batch, shortPause, placingOrders(1)), contenders...)},
		latency("One call", placingOrders(1)),
		{timed("The same call over REST, with no program, latency"), serving(drive.REST, latencyOf(b.batch, pause, createOrder(3)), b.ours())},
		{timed("One call, CPU back to back"), serving(drive.REST, cpuOf(placingOrders(1), backToBack), contenders...)},
		latency("100 calls in sequence", placingOrders(100)),
		latency("Filter, sort and group 1 MB", shapingProducts()),
		latency("A loop of 2 million steps", computing(2_000_000)),
	}}, nil
}

// program expects the result, and a successful call of each of the tools.
func program[T any](code string, result T, tools ...string) drive.Call {
	type toolCall struct {
		Name string `json:"name"`
		OK   bool   `json:"ok"`
	}
	run := struct {
		Result T          `json:"result"`
		Logs   []string   `json:"logs"`
		Calls  []toolCall `json:"calls"`
	}{Result: result}
	for _, tool := range tools {
		run.Calls = append(run.Calls, toolCall{tool, true})
	}
	return call("execute", map[string]string{"code": code}, run)
}

func placingOrders(calls int) drive.Call {
	input, receipt := order(3)
	return program(fmt.Sprintf(`
		let total = 0;
		for (let i = 0; i < %d; i++) total += (await tools.createOrder(%s)).totalCents;
		return total;`, calls, input),
		calls*receipt.TotalCents, slices.Repeat([]string{"createOrder"}, calls)...)
}

func shapingProducts() drive.Call {
	type aisle struct {
		Count   int `json:"count"`
		Dearest int `json:"dearest"`
	}
	aisles := map[int]aisle{}
	for _, p := range shop.Products() {
		if p.PriceCents >= 1000 {
			aisles[p.Aisle] = aisle{aisles[p.Aisle].Count + 1, max(aisles[p.Aisle].Dearest, p.PriceCents)}
		}
	}
	return program(`
		const products = await tools.listProducts({limit: 10000});
		const aisles = {};
		for (const p of products.filter(p => p.priceCents >= 1000).sort((a, b) => b.priceCents - a.priceCents)) {
			(aisles[p.aisle] ??= {count: 0, dearest: p.priceCents}).count++;
		}
		return aisles;`, aisles, "listProducts")
}

func computing(steps int) drive.Call {
	hash := 0
	for i := range steps {
		hash = (hash*31 + i) % 1_000_003
	}
	return program(fmt.Sprintf(`
		let hash = 0;
		for (let i = 0; i < %d; i++) hash = (hash * 31 + i) %% 1000003;
		return hash;`, steps), hash)
}
