package mcp

import (
	"context"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// requests are those of one stdio connection that have no response yet, the front's and the SDK's alike.
type requests struct {
	write      func(message []byte)
	unanswered sync.WaitGroup

	mu       sync.Mutex
	inFlight map[jsonrpc.ID]request
}

type request struct {
	batch    *batch
	cancel   context.CancelFunc
	canceled bool
}

// A batch gathers responses that must go out together.
type batch struct {
	awaited   int
	responses []jsontext.Value
}

// idOf is the SDK's form of an id.
func idOf(raw jsontext.Value) jsonrpc.ID {
	var id jsonrpc.ID // These are the types that MakeID takes, so it cannot fail.
	if raw.Kind() == '"' {
		id, _ = jsonrpc.MakeID(rawjson.Text(raw))
	} else if number, err := strconv.ParseFloat(string(raw), 64); err == nil {
		id, _ = jsonrpc.MakeID(number)
	}
	return id
}

// open records a request, unless its id is in use.
func (r *requests) open(id jsonrpc.ID, b *batch, cancel context.CancelFunc) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, inUse := r.inFlight[id]; inUse {
		return false
	}
	r.inFlight[id] = request{batch: b, cancel: cancel}
	r.unanswered.Add(1)
	if b != nil {
		b.awaited++
	}
	return true
}

func (r *requests) cancel(id jsonrpc.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if req, ok := r.inFlight[id]; ok {
		req.cancel()
		req.canceled = true
		r.inFlight[id] = req
	}
}

// close sends a request's response, unless the client has canceled it. It reports whether the request was open.
func (r *requests) close(id jsonrpc.ID, response []byte) bool {
	r.mu.Lock()
	req, ok := r.inFlight[id]
	delete(r.inFlight, id)
	r.mu.Unlock()
	if !ok {
		return false
	}
	defer r.unanswered.Done()
	if req.cancel(); req.canceled {
		response = nil
	}
	r.send(req.batch, response, 1)
	return true
}

// send writes a response, if there is one. In a batch it counts as so many of those awaited.
func (r *requests) send(b *batch, response []byte, awaited int) {
	if b != nil {
		r.mu.Lock()
		if response != nil {
			b.responses = append(b.responses, response)
		}
		if b.awaited, response = b.awaited-awaited, nil; b.awaited == 0 && b.responses != nil {
			response = rawjson.Array(b.responses...)
		}
		r.mu.Unlock()
	}
	if response != nil {
		r.write(response)
	}
}

// refuse answers a message that was never opened.
func (r *requests) refuse(b *batch, response []byte) { r.send(b, response, 0) }
