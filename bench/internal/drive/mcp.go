package drive

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MCPRevision is one that all the contenders speak, on both transports.
const MCPRevision = "2025-11-25"

// MCPOverHTTP is streamable HTTP without sessions.
var MCPOverHTTP = overHTTP(func(call Call) request {
	const headers = "Accept: application/json, text/event-stream\r\nMcp-Protocol-Version: " + MCPRevision + "\r\n"
	return request{http.MethodPost, "/mcp", headers, numbered(1, mcpMethod(call))}
}, func(reply Reply) (Reply, error) {
	var r response
	if err := json.Unmarshal(reply.Body, &r); err != nil {
		return Reply{}, fmt.Errorf("%w: %.300s", err, reply.Body)
	}
	return r.reply()
})

// MCPOverStdio is one session, whose lines share the two pipes.
var MCPOverStdio Protocol = func(ctx context.Context, program Program) (*exec.Cmd, dialer, error) {
	cmd := program.command(ctx, "mcp")
	s, err := openSession(ctx, cmd)
	return cmd, func(call Call) (sender, error) {
		method := mcpMethod(call)
		return func() (Reply, error) {
			r, err := s.ask(method)
			if err != nil {
				return Reply{}, err
			}
			return r.reply()
		}, nil
	}, err
}

func mcpMethod(call Call) string {
	if call.Name == "" {
		return `"method":"tools/list","params":{}`
	}
	return fmt.Sprintf(`"method":"tools/call","params":{"name":%q,"arguments":%s}`, call.Name, call.Input)
}

func numbered(id int64, method string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,%s}`+"\n", id, method)
}

type response struct {
	ID     int64          `json:"id"`
	Error  jsontext.Value `json:"error"`
	Result struct {
		Tools      jsontext.Value `json:"tools"`
		IsError    bool           `json:"isError"`
		Structured jsontext.Value `json:"structuredContent"`
		Content    []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"result"`
}

func (r response) reply() (Reply, error) {
	switch result := r.Result; {
	case r.Error != nil:
		return Reply{}, fmt.Errorf("protocol error %.300s", r.Error)
	case result.Tools != nil:
		return Reply{Body: result.Tools}, nil
	case len(result.Content) != 1:
		return Reply{}, fmt.Errorf("the result has %d content blocks, want 1", len(result.Content))
	case result.IsError:
		return Reply{Refused: true, Body: JSON(result.Content[0].Text)}, nil
	default:
		return Reply{Body: result.Structured}, nil
	}
}

// A session matches responses to requests by their ids.
type session struct {
	stdin   io.Writer
	lastID  atomic.Int64
	waiting sync.Map // From an id to its chan response.
	alive   context.Context
}

func openSession(ctx context.Context, cmd *exec.Cmd) (*session, error) {
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel = stdin.Close // This is how a client ends a session.
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	alive, end := context.WithCancelCause(ctx)
	s := &session{stdin: stdin, alive: alive}
	go func() { end(s.deliver(stdout)) }()
	return s, s.initialize()
}

func (s *session) initialize() error {
	const hello = `"method":"initialize","params":{"protocolVersion":"` + MCPRevision + `","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`
	if _, err := s.ask(hello); err != nil {
		return err
	}
	_, err := fmt.Fprintln(s.stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return err
}

func (s *session) deliver(stdout io.Reader) error {
	lines := bufio.NewReaderSize(stdout, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("reading its stdout: %w", err)
		}
		var r response
		if err := json.Unmarshal(line, &r); err != nil {
			return err
		}
		if waiter, ok := s.waiting.LoadAndDelete(r.ID); ok {
			waiter.(chan response) <- r
		}
	}
}

func (s *session) ask(method string) (response, error) {
	id, answer := s.lastID.Add(1), make(chan response, 1)
	s.waiting.Store(id, answer)
	if _, err := s.stdin.Write(numbered(id, method)); err != nil {
		return response{}, err
	}
	select {
	case r := <-answer:
		return r, nil
	case <-s.alive.Done():
		return response{}, context.Cause(s.alive)
	}
}
