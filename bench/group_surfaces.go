package main

import (
	"context"
	"fmt"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/report"
)

var orderSizes = []int{3, 50}

func (b bench) httpLoad() string {
	return fmt.Sprintf("Server CPU per call, over %d keep-alive HTTP/1.1 connections with one call in flight on each.", b.inFlight)
}

func (b bench) rest(context.Context) (contest, error) {
	floor := b.contender("empty net/http", report.Floor, "nethttp")
	row := func(label string, call drive.Call) workload {
		return workload{timed(label), append(
			serving(drive.REST, cpuOf(call, b.load(), orderProofs()...), b.ours(), b.huma()),
			serving(drive.REST, cpuOf(edited(call, drive.Gives(struct{}{})), b.load()), floor)...)}
	}
	c := contest{method: b.httpLoad() + " huma runs without its schema links, which would slow it."}
	for _, items := range orderSizes {
		c.workloads = append(c.workloads, row(fmt.Sprintf("createOrder, %d items", items), createOrder(items)))
	}
	c.workloads = append(c.workloads, row("createOrder, refused with 3 problems", failingOrder()))
	return c, nil
}

func (b bench) rpc(context.Context) (contest, error) {
	c := contest{method: b.httpLoad() + " Connect decodes with the JSON library that ratstack uses, and validates nothing."}
	for _, items := range orderSizes {
		call := createOrder(items)
		c.workloads = append(c.workloads, workload{timed(fmt.Sprintf("createOrder, %d items", items)), append(
			serving(drive.RPC, cpuOf(call, b.load(), orderProofs()...), b.ours()),
			serving(drive.RPC, cpuOf(call, b.load()), b.contender("connect", report.Peer, "connect"))...)})
	}
	return c, nil
}

func (b bench) mcp(context.Context) (contest, error) {
	c := contest{method: fmt.Sprintf("Server CPU per tools/call of createOrder in revision %s, with %d calls in flight: "+
		"in one session on stdio, and each on its own keep-alive connection on stateless HTTP. All three validate.", drive.MCPRevision, b.inFlight)}
	add := func(transport string, protocol drive.Protocol) {
		for _, items := range orderSizes {
			c.workloads = append(c.workloads, workload{
				timed(fmt.Sprintf("%s, %d items", transport, items)),
				serving(protocol, cpuOf(createOrder(items), b.load(), orderProofs()...), b.mcpServers()...),
			})
		}
	}
	add("stdio", drive.MCPOverStdio)
	add("HTTP", drive.MCPOverHTTP)
	return c, nil
}
