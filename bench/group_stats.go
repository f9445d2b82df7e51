package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/report"
)

func (b bench) stats(ctx context.Context) (contest, error) {
	if err := b.build(ctx, "..", "./cmd/ratstack"); err != nil {
		return contest{}, err
	}
	large, largeErr := b.textFile(b.textBytes)
	small, smallErr := b.textFile(1000)
	size := report.Bytes(float64(large.Bytes))
	method := fmt.Sprintf("The starter's `stats FILE --json` beside `wc -lwmc` in C.UTF-8, from %s, on seeded Latin, Cyrillic, CJK and emoji "+
		"in the page cache. Both must give the generator's own counts. Memory is VmHWM, read every 5 ms.", firstLine(output(ctx, "wc", "--version")))
	return contest{method, []workload{
		{
			[]figure{{size + ", wall time", report.Nanoseconds}, {size + ", peak memory", report.Bytes}},
			[]entry{b.starterOn(large).once(), wcOn(large).once()},
		},
		{
			timed("1 kB, wall time"),
			[]entry{b.starterOn(small).repeatedly(b.batch), b.emptyCobra().repeatedly(b.batch)},
		},
	}}, errors.Join(largeErr, smallErr)
}

type textFile struct {
	path string
	counts
}

func (b bench) textFile(size int) (textFile, error) {
	file, err := os.CreateTemp(b.dir, "*.txt")
	if err != nil {
		return textFile{}, err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	written := writeText(buffered, size)
	// Unsynced, it would be written back during a measurement.
	return textFile{file.Name(), written}, errors.Join(buffered.Flush(), file.Sync(), file.Close())
}

// A command is a contender that runs to its end.
type command struct {
	contender
	check func(stdout []byte) error
}

func (b bench) starterOn(file textFile) command {
	return command{b.contender("ratstack", report.Ours, "ratstack", "stats", file.path, "--json"), func(stdout []byte) error {
		var got counts
		err := json.Unmarshal(stdout, &got)
		return errors.Join(err, expect("counts", got, file.counts))
	}}
}

func wcOn(file textFile) command {
	program := drive.Program{Path: "wc", Args: []string{"-lwmc", file.path}, Env: []string{"LC_ALL=C.UTF-8"}}
	return command{contender{report.Contender{Name: "wc"}, program}, func(stdout []byte) error {
		var got counts
		_, err := fmt.Sscan(string(stdout), &got.Lines, &got.Words, &got.Characters, &got.Bytes)
		return errors.Join(err, expect("counts", got, file.counts))
	}}
}

func (b bench) emptyCobra() command {
	return command{b.contender("empty cobra", report.Peer, "cobra"), func(stdout []byte) error {
		return expect("output", string(stdout), "")
	}}
}

func (c command) run(ctx context.Context) (drive.Finish, error) {
	finish, err := c.program.Run(ctx)
	if err != nil {
		return finish, err
	}
	return finish, c.check(finish.Stdout)
}

// once gives the wall time and the peak memory of one run.
func (c command) once() entry {
	return entry{c.Contender, func(ctx context.Context) ([]float64, error) {
		finish, err := c.run(ctx)
		return []float64{float64(finish.Wall), float64(finish.PeakBytes)}, err
	}}
}

// repeatedly gives the median wall time of a batch of runs.
func (c command) repeatedly(batch time.Duration) entry {
	return entry{c.Contender, func(ctx context.Context) ([]float64, error) {
		median, err := medianOf(drive.Latencies(batch, 0, func() (time.Duration, error) {
			finish, err := c.run(ctx)
			return finish.Wall, err
		}))
		return nanoseconds(median...), err
	}}
}
